//! The time of one `collide`, for each kind of pair, over many poses near contact that drift as in a pile.

#[allow(dead_code, reason = "the tests use more of it")]
#[path = "../tests/collision/pairs.rs"]
mod pairs;

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use pairs::{Dice, as_mesh, cube, least_gap, manifolds, prism, terrain, turned};
use physics_collision::Shape;
use physics_collision::internal::{PairCache, Scratch, collide};
use physics_core::{LocalPose, Vector};

const MARGIN: f32 = 0.03;
/// Too many for the branch predictor to learn.
const PAIRS: usize = 4096;

/// Moves `pose` against `outwards` until the shapes just touch.
fn landed(a: &Shape, b: &Shape, mut pose: LocalPose, outwards: Vector) -> LocalPose {
    for step in 0..12 {
        let is_apart = least_gap(&manifolds(a, b, &pose, MARGIN)) > 0.0;
        pose.translation.vector += outwards * (if is_apart { -0.5 } else { 0.5 } / (1 << step) as f32);
    }
    pose
}

fn measure(
    criterion: &mut Criterion,
    name: &str,
    [a, b]: [&Shape; 2],
    start: impl Fn(&mut Dice) -> (LocalPose, Vector),
) {
    criterion.bench_function(name, |bencher| {
        let mut dice = Dice(1);
        let mut pair = |_| {
            let (pose, outwards) = start(&mut dice);
            let pose = landed(a, b, pose, outwards);
            ([pose, pose * turned(dice.vector(0.003), dice.vector(0.02))], PairCache::default())
        };
        let mut pairs: Vec<_> = (0..PAIRS).map(&mut pair).collect();
        let (mut scratch, mut out, mut call) = (Scratch::default(), Vec::new(), 0);
        bencher.iter(|| {
            let (poses, cache) = &mut pairs[call % PAIRS];
            out.clear();
            black_box(collide(a, b, &poses[call / PAIRS % 2], MARGIN, cache, &mut scratch, &mut out));
            call += 1;
        });
    });
}

fn every_pair(criterion: &mut Criterion) {
    let solids = [
        ("sphere", Shape::sphere(0.4).unwrap()),
        ("capsule", Shape::capsule(0.25, 0.5).unwrap()),
        ("cube", cube(0.6)),
        ("prism", prism(8, 0.4, 0.6)),
        ("cylinder", Shape::cylinder(0.4, 0.6).unwrap()),
    ];
    let hills = as_mesh(&terrain(50.0, 100, |x, z| 0.4 * (0.8 * x).sin() * (0.8 * z).cos()));
    for (index, (first, a)) in solids.iter().enumerate() {
        for (second, b) in &solids[index..] {
            measure(criterion, &format!("{first}-{second}"), [a, b], |dice| {
                let outwards = Vector::from(dice.vector(1.0)).normalize();
                (turned(outwards, dice.vector(3.0)), outwards)
            });
        }
        measure(criterion, &format!("mesh-{first}"), [&hills, a], |dice| {
            (turned([dice.between(-20.0, 20.0), 0.6, dice.between(-20.0, 20.0)], dice.vector(3.0)), Vector::y())
        });
    }
    let brick = cube(1.0);
    measure(criterion, "stacked-cubes", [&brick, &brick], |_| (turned([0.5, 1.0, 0.0], [0.0; 3]), Vector::y()));
}

criterion_group!(benches, every_pair);
criterion_main!(benches);
