//! Bodies, joints and a solver, with no world.

pub use physics_core::{Body, BodyId, BodySet, JointId, Point, Pose, RigidBody, Softness, Vector};
pub use physics_joints::*;
pub use physics_solvers::{Dynamics, SolverConfig};

pub const G: f32 = 9.81;
pub const STEP: f32 = 1.0 / 60.0;
pub const ORIGIN: [f64; 3] = [0.0; 3];
pub const X: [f32; 3] = [1.0, 0.0, 0.0];
pub const Y: [f32; 3] = [0.0, 1.0, 0.0];
pub const Z: [f32; 3] = [0.0, 0.0, 1.0];

pub struct Rig {
    pub bodies: BodySet,
    pub joints: JointSet,
    pub dynamics: Dynamics,
    solver: String,
}

/// A rig for each solver.
pub fn rigs() -> impl Iterator<Item = Rig> {
    ["pgs", "jacobi", "xpbd", "penalty"].into_iter().map(|name| Rig::new(SolverConfig::named(name)))
}

pub fn weightless_rigs() -> impl Iterator<Item = Rig> {
    rigs().map(|rig| Rig { dynamics: rig.dynamics.gravity([0.0; 3]).unwrap(), ..rig })
}

/// A body of 1 kg and 1 kg m².
pub fn rotor(at: [f64; 3]) -> Body {
    Body::dynamic().at(at).mass(1.0).inertia([1.0; 3])
}

impl Rig {
    pub fn new(solver: SolverConfig) -> Self {
        let (name, dynamics) = (solver.kind().into(), Dynamics::new(solver).unwrap().sleep(false).unwrap());
        Self { bodies: BodySet::new(), joints: JointSet::new(), dynamics, solver: name }
    }

    pub fn add(&mut self, body: Body) -> BodyId {
        self.bodies.insert(body).unwrap()
    }

    pub fn join(&mut self, joint: JointBuilder) -> JointId {
        self.joints.insert(joint, &mut self.bodies).unwrap()
    }

    pub fn step(&mut self, seconds: f32) {
        self.dynamics.step(seconds, &mut self.bodies, &mut [&mut self.joints]).unwrap();
    }

    pub fn run(&mut self, seconds: f32) {
        (0..(seconds / STEP).round() as u32).for_each(|_| self.step(STEP));
    }

    pub fn body(&self, id: BodyId) -> &RigidBody {
        self.bodies.get(id).unwrap()
    }

    pub fn joint(&self, id: JointId) -> JointRef<'_> {
        self.joints.get(id, &self.bodies).unwrap()
    }

    pub fn joint_mut(&mut self, id: JointId) -> JointMut<'_> {
        self.joints.get_mut(id, &mut self.bodies).unwrap()
    }

    #[track_caller]
    pub fn near(&self, what: &str, value: impl Into<f64>, answer: impl Into<f64>, tolerance: f64) {
        let (value, answer, solver) = (value.into(), answer.into(), &self.solver);
        assert!((value - answer).abs() <= tolerance, "{solver}: {what}: {value} is not within {tolerance} of {answer}");
    }
}
