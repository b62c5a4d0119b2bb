//! The core crate alone: the mass of a hammer from its parts, and where a blow on it does not sting the hand.

use physics_core::nalgebra::Translation3;
use physics_core::{Body, BodySet, MassProperties, Result};

/// A solid box with these edges in m, whose centre lies `x` m along the handle.
fn block(mass: f64, [a, b, c]: [f64; 3], x: f32) -> MassProperties {
    let moments = [b * b + c * c, a * a + c * c, a * a + b * b].map(|sum| mass * sum / 12.0);
    MassProperties::from_moments(mass, moments).placed(&Translation3::new(x, 0.0, 0.0).into())
}

fn main() -> Result<()> {
    let parts = [block(0.2, [0.3, 0.02, 0.02], 0.15), block(0.6, [0.04, 0.1, 0.04], 0.3)];
    let hammer: MassProperties = parts.into_iter().sum();
    println!("{:.2} kg, with its centre {:.3} m from the hand", hammer.mass(), hammer.centre().x);

    for x in [0.1, 0.2, 0.28, 0.29, 0.3] {
        let mut bodies = BodySet::new();
        let id = bodies.insert(Body::dynamic().mass_properties(hammer))?;
        bodies.get_mut(id)?.apply_impulse_at([0.0, 1.0, 0.0], [x, 0.0, 0.0])?;
        println!("a blow of 1 N s at {x:.2} m jerks the hand by {:5.2} m/s", bodies.get(id)?.velocity_at([0.0; 3]).y);
    }
    Ok(())
}
