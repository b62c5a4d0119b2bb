//! The step and the solvers, with a contact set and no world.

mod boundary;
mod effort;
mod integration;

use physics_collision::{Body, BodySet, Collider, ContactSet};
use physics_core::{BodyId, RigidBody};
use physics_solvers::*;

const STEP: f32 = 1.0 / 60.0;
const G: f32 = 9.81;

struct Rig {
    bodies: BodySet,
    contacts: ContactSet,
    dynamics: Dynamics,
}

fn rigs() -> impl Iterator<Item = (&'static str, Rig)> {
    ["pgs", "jacobi", "xpbd", "penalty"].into_iter().map(|name| (name, Rig::new(SolverConfig::named(name))))
}

impl Rig {
    fn new(solver: SolverConfig) -> Self {
        let dynamics = Dynamics::new(solver).unwrap().sleep(false).unwrap();
        Self { bodies: BodySet::new(), contacts: ContactSet::new(), dynamics }
    }

    fn add(&mut self, body: Body) -> BodyId {
        self.contacts.insert_body(body, &mut self.bodies).unwrap()
    }

    /// A floor with a column of unit cubes of these masses. Returns the top one.
    fn column(&mut self, masses: &[f32]) -> BodyId {
        let floor = self.add(Body::fixed().collider(Collider::plane()));
        (0..).zip(masses).fold(floor, |_, (level, &mass)| {
            let block = Body::dynamic().at([0.0, 0.5 + f64::from(level), 0.0]).mass(mass);
            self.add(block.collider(Collider::cuboid([1.0; 3])))
        })
    }

    fn run(&mut self, steps: u32) {
        (0..steps).for_each(|_| self.dynamics.step(STEP, &mut self.bodies, &mut [&mut self.contacts]).unwrap());
    }

    fn body(&self, id: BodyId) -> &RigidBody {
        self.bodies.get(id).unwrap()
    }
}
