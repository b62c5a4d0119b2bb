//! Times a step of 1,024 joints of each kind, in chains of four: `cargo bench -p physics-joints`.

use criterion::{BatchSize, Criterion, Throughput};
use physics_core::{Body, BodyId, BodySet, Softness};
use physics_joints::{Ball, Distance, Fixed, Hinge, JointBuilder, JointSet, Motor, PoseMotor, Slider};
use physics_solvers::{Dynamics, SolverConfig};

const JOINTS: u32 = 1024;
const STEPS: u32 = 10;
const Z: [f32; 3] = [0.0, 0.0, 1.0];

type Make = fn([f64; 3], Option<BodyId>, BodyId) -> JointBuilder;

const KINDS: [(&str, Make); 7] = [
    ("ball", |at, a, b| Ball::new(at).between(a, b)),
    ("shoulder", |at, a, b| {
        let motor = PoseMotor::new([0.0f32, 0.0, 0.0, 1.0], Softness::frequency(2.0, 1.0));
        Ball::new(at).swing_limit(0.5).twist_limits(-0.3..=0.3).motor(motor).between(a, b)
    }),
    ("hinge", |at, a, b| Hinge::new(at, Z).between(a, b)),
    ("driven hinge", |at, a, b| Hinge::new(at, Z).limits(-1.0..=1.0).motor(Motor::speed(1.0, 50.0)).between(a, b)),
    ("slider", |at, a, b| Slider::new(at, Z).between(a, b)),
    ("fixed", |at, a, b| Fixed::new(at).between(a, b)),
    ("distance", |[x, y, z], a, b| Distance::new([x - 0.2, y, z], [x + 0.2, y, z]).between(a, b)),
];

fn chains(make: Make) -> (BodySet, JointSet) {
    let (mut bodies, mut joints, mut last) = (BodySet::new(), JointSet::new(), None);
    for index in 0..JOINTS {
        let (x, z) = (f64::from(index % 4), f64::from(index / 4));
        let link = bodies.insert(Body::dynamic().at([x + 0.5, 0.0, z]).mass(1.0).inertia([0.02, 0.1, 0.1])).unwrap();
        joints.insert(make([x, 0.0, z], last.replace(link).filter(|_| x > 0.0), link), &mut bodies).unwrap();
    }
    (bodies, joints)
}

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    let mut group = criterion.benchmark_group("joints");
    group.throughput(Throughput::Elements((JOINTS * STEPS).into()));
    for (name, make) in KINDS {
        let (start, mut dynamics) = (chains(make), Dynamics::new(SolverConfig::pgs().substeps(4)).unwrap());
        let mut run = |(bodies, joints): &mut (BodySet, JointSet)| {
            (0..STEPS).for_each(|_| dynamics.step(1.0 / 60.0, bodies, &mut [&mut *joints]).unwrap());
        };
        group.bench_function(name, |bencher| {
            bencher.iter_batched_ref(|| start.clone(), &mut run, BatchSize::LargeInput)
        });
    }
    group.finish();
    criterion.final_summary();
}
