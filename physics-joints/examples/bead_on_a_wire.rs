//! A joint of your own, stepped with no world: a bead on a wire that is bent into a helix.
//!
//! `cargo run --release -p physics-joints --example bead_on_a_wire`

use physics_core::{Body, BodySet, Result, Vector};
use physics_joints::{Joint, JointSet, Rows};
use physics_solvers::{Dynamics, SolverConfig, solver_names};

/// Keeps a body's centre on `x = radius · cos(y / rise)`, `z = radius · sin(y / rise)`.
#[derive(Clone)]
struct Helix {
    /// In m.
    radius: f32,
    /// In m for each rad.
    rise: f32,
}

impl Joint for Helix {
    fn rows(&self, rows: &mut Rows<'_>) {
        let at: Vector = rows.body(0).centre_of_mass.coords.cast();
        let ((sin, cos), slope) = ((at.y / self.rise).sin_cos(), self.radius / self.rise);
        // Each row is an error that is to be zero, and its gradient.
        rows.add(at.x - self.radius * cos).linear(0, [1.0, slope * sin, 0.0]);
        rows.add(at.z - self.radius * sin).linear(0, [0.0, -slope * cos, 1.0]);
    }
}

fn main() -> Result<()> {
    let wire = Helix { radius: 0.5, rise: 0.25 };
    let share = wire.rise.powi(2) / (wire.rise.powi(2) + wire.radius.powi(2));
    println!("In 2 s the bead should come down {:.3} m.", 0.5 * 9.81 * share * 4.0);

    for solver in solver_names() {
        let (mut bodies, mut joints) = (BodySet::new(), JointSet::new());
        let mut dynamics = Dynamics::new(SolverConfig::named(&solver))?;
        let bead = bodies.insert(Body::dynamic().at([0.5, 0.0, 0.0]).mass(0.1).inertia([1e-5; 3]))?;
        let joint = joints.insert(wire.clone().joining([bead]), &mut bodies)?;
        for _ in 0..120 {
            dynamics.step(1.0 / 60.0, &mut bodies, &mut [&mut joints])?;
        }
        let (drop, force) = (-bodies.get(bead)?.position().y, joints.get(joint, &bodies)?.force().norm());
        println!("{solver:>8}: {drop:.3} m, pressing on the wire with {force:.2} N");
    }
    Ok(())
}
