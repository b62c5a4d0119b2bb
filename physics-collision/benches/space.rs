//! The broad phase, queries and sweeps.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use physics_collision::internal::{Motion, Sweep, time_of_impact};
use physics_collision::{Collider, ColliderSet, Placement, QueryFilter, Ray, Shape, ShapeCast};
use physics_core::math::rotation_by;
use physics_core::{Pose, Simd, Vector, Workers};

/// Spread evenly over -1..1 on each axis.
fn scatter(index: u32) -> Vector {
    let hash = |salt: u64| (u64::from(index) + 1).wrapping_mul(salt).wrapping_pow(2) >> 40;
    Vector::from(
        [0x9e37_79b9_7f4a_7c15, 0xbf58_476d_1ce4_e5b9, 0x94d0_49bb_1331_11eb]
            .map(|salt| hash(salt) as f32 / 8_388_608.0 - 1.0),
    )
}

/// Places in a cube of about `count` cells of 1 m.
fn lattice(count: u32) -> impl Iterator<Item = Pose> {
    let side = f64::from(count).cbrt().ceil() as u32;
    let cell = move |index: u32| [index % side, index / side % side, index / side / side].map(f64::from);
    (0..count).map(move |index| Pose::new(cell(index), rotation_by(3.0 * scatter(index))))
}

/// Colliders that fly through one another in a bin, each its own way. That is harder than a pile, which moves as one.
struct Swarm {
    set: ColliderSet,
    bodies: Vec<(Pose, Vector)>,
    side: f64,
    pairs: Vec<[u32; 2]>,
    new: Vec<[u32; 2]>,
}

impl Swarm {
    fn new(collider: &Collider, count: u32, speed: f32, sleepers: u32) -> Self {
        let mut set = ColliderSet::new();
        set.insert_all(lattice(count).map(|pose| (collider.clone(), Placement::moving(pose)))).unwrap();
        let apart = lattice(sleepers).map(|pose| Pose::at(pose.position.map(|x| -5.0 - 2.0 * x)));
        set.insert_all(apart.map(|pose| (collider.clone(), Placement::moving(pose)))).unwrap();
        set.insert(Collider::cuboid([99.0, 1.0, 99.0]), Placement::fixed(Pose::at([49.0, -1.0, 49.0]))).unwrap();
        let bodies = lattice(count).zip(count..).map(|(pose, index)| (pose, scatter(index) * speed / 60.0)).collect();
        Self { set, bodies, side: f64::from(count).cbrt().ceil(), pairs: Vec::new(), new: Vec::new() }
    }

    /// All that a world asks of the broad phase in a step.
    fn step(&mut self) {
        (0..).zip(&self.bodies).for_each(|(index, (_, travel))| self.set.reserve_motion(index, *travel, 0.02));
        self.set.find_pairs(&Workers::solo(Simd::default()), &mut self.new);
        self.pairs.extend(&self.new);
        self.pairs.retain(|&[a, b]| (!self.set.still_near(a, b)).then(|| self.set.forget_pair(a, b)).is_none());
        for (index, (pose, travel)) in (0..).zip(&mut self.bodies) {
            pose.position += travel.cast();
            for axis in (0..3).filter(|&axis| !(0.0..=self.side).contains(&pose.position[axis])) {
                travel[axis] = travel[axis].copysign(-pose.position[axis] as f32);
            }
            self.set.follow(index, pose);
        }
        self.set.finish_moves();
    }
}

fn broad_phase(criterion: &mut Criterion) {
    let capsule = Collider::capsule(0.25, 0.5);
    for (name, collider, count, speed, sleepers) in [
        ("5000 at 5 m/s", &capsule, 5000, 5.0, 0),
        ("5000 at 5 m/s beside 100000 asleep", &capsule, 5000, 5.0, 100_000),
        ("5000 at 0.5 m/s", &capsule, 5000, 0.5, 0),
        ("5000 still", &capsule, 5000, 0.0, 0),
        ("10000 with no mask", &Collider::sphere(0.4).mask(0), 10_000, 5.0, 0),
        ("100 alone", &capsule, 100, 5.0, 0),
        ("100 beside 100000 asleep", &capsule, 100, 5.0, 100_000),
    ] {
        let mut swarm = Swarm::new(collider, count, speed, sleepers);
        (0..100).for_each(|_| swarm.step());
        criterion.bench_function(&format!("broad phase/{name}"), |bencher| bencher.iter(|| swarm.step()));
    }
    for count in [1000, 100_000] {
        let (mut set, mut index) = (ColliderSet::new(), 0);
        set.insert_all(lattice(count).map(|pose| (capsule.clone(), Placement::fixed(pose)))).unwrap();
        let mut add_and_remove = || {
            index += 1;
            let place = Pose::at(scatter(index).abs() * (count as f32).cbrt());
            let id = set.insert(capsule.clone(), Placement::fixed(place)).unwrap();
            set.remove(id).unwrap()
        };
        criterion
            .bench_function(&format!("broad phase/add and remove among {count}"), |it| it.iter(&mut add_and_remove));
    }
}

fn queries(criterion: &mut Criterion) {
    let (person, cube) = (Shape::capsule(0.3, 1.2).unwrap(), Shape::cuboid([0.5; 3]).unwrap());
    let row =
        |z: u8| (0..=200u8).map(|x| 0.4 * (0.4 * f32::from(x)).sin() * (0.4 * f32::from(z)).cos()).collect::<Vec<_>>();
    let (vertices, triangles) = Shape::heightfield((0..=200).map(row), [100.0; 2]).unwrap().triangles();
    let hills = Shape::mesh(vertices, triangles).unwrap();
    let (mut boxes, mut terrain, all) = (ColliderSet::new(), ColliderSet::new(), QueryFilter::new());
    boxes.insert_all(lattice(100_000).map(|pose| (Collider::new(cube.clone()), Placement::fixed(pose)))).unwrap();
    terrain.insert(Collider::new(hills.clone()), Placement::fixed(Pose::default())).unwrap();
    let mut bench = |name: &str, ask: &dyn Fn(Vector, Vector) -> bool| {
        let mut starts =
            (0..).map(|index| (scatter(index).abs().component_mul(&Vector::new(40.0, 1.0, 40.0)), scatter(!index)));
        let mut next = || starts.next().map(|(from, way)| ask(from + Vector::y() * 1.5, way / 2.0 - Vector::y()));
        criterion.bench_function(name, |bencher| bencher.iter(|| black_box(next())));
    };
    for (name, set) in [("100000 boxes", &boxes), ("80000 triangles", &terrain)] {
        bench(&format!("ray/{name}"), &|from, way| set.cast_ray(&Ray::new(from, way), &all).unwrap().is_some());
        let cast = |from, way| set.cast_shape(&ShapeCast::new(&person, Pose::at(from), way), &all);
        bench(&format!("capsule cast/{name}"), &|from, way| cast(from, way).unwrap().is_some());
    }
    for (name, drop) in [("clear", 0.2), ("landing", 3.0)] {
        bench(&format!("sweep/turning capsule over triangles, {name}"), &|from, way| {
            let motion =
                Motion { start: Pose::at(from), centre: Vector::zeros(), travel: way * drop, turn: way.yzx() * 0.3 };
            time_of_impact(&person, &motion, &hills, &Motion::still(Pose::default()), Sweep::new(0.005)).is_some()
        });
    }
}

criterion_group!(benches, broad_phase, queries);
criterion_main!(benches);
