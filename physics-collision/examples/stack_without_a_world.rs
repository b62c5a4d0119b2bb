//! A stack of boxes with no world: a body set, a contact set and a solver.

use physics_collision::{Body, BodySet, Collider, ContactSet, Result};
use physics_solvers::{Dynamics, solver_names};

fn main() -> Result<()> {
    for solver in solver_names() {
        let (mut bodies, mut contacts) = (BodySet::new(), ContactSet::new());
        let floor = contacts.insert_body(Body::fixed().collider(Collider::plane()), &mut bodies)?;
        let mut top = floor;
        for level in 0..5 {
            let block = Body::dynamic().at([0.0, 0.5 + f64::from(level), 0.0]).mass(10.0);
            top = contacts.insert_body(block.collider(Collider::cuboid([1.0; 3])), &mut bodies)?;
        }

        let mut dynamics = Dynamics::new(solver.parse()?)?;
        for _ in 0..120 {
            // A joint set and a soft body set would go in the same list.
            dynamics.step(1.0 / 60.0, &mut bodies, &mut [&mut contacts])?;
        }
        let load: f32 = contacts.contacts_of(floor, &bodies).map(|contact| contact.impulse().y * 60.0).sum();
        println!("{solver}: the top box is at {:.4} m, and the floor bears {load:.1} N", bodies.get(top)?.position().y);
    }
    Ok(())
}
