//! Time of impact.

use std::f32::consts::{FRAC_PI_2, TAU};

use physics_collision::Shape;
use physics_collision::internal::{Impact, Motion, Sweep, time_of_impact};
use physics_core::math::rotation_by;
use physics_core::{Point, Pose, Vector};

use crate::luck::{Luck, tiled_floors};
use crate::queries::alone;
use crate::query_properties::distance;

fn moving(start: Pose, travel: [f32; 3], turn: [f32; 3]) -> Motion {
    Motion { start, centre: Vector::zeros(), travel: travel.into(), turn: turn.into() }
}

fn against_still(a: &Shape, motion: &Motion, b: &Shape, pose: Pose, gap: f32) -> Option<Impact> {
    time_of_impact(a, motion, b, &Motion::still(pose), Sweep::new(gap))
}

#[test]
fn tiny_fast_shapes_stop_at_a_vast_thin_wall() {
    let mut luck = Luck(1);
    let slab = Shape::cuboid([400.0, 0.01, 400.0]).unwrap();
    let sheet = Shape::heightfield([[0.005; 2]; 2], [400.0; 2]).unwrap();
    for wall in [Shape::cylinder(283.0, 0.01).unwrap(), slab, sheet] {
        for trial in 0..200 {
            let middle = Point::new(1e5, 1e5, 0.0) * f64::from(trial % 2);
            let (shape, mut start) = (luck.convex(0.005), luck.pose(middle, 150.0));
            start.position.y = middle.y + f64::from(luck.between(0.1, 4.9));
            let turn = luck.vector(if trial % 4 < 2 { 0.0 } else { 20.0 });
            let motion = moving(start, [luck.between(-5.0, 5.0), -5.0, 0.0], turn.into());
            let impact = against_still(&shape, &motion, &wall, Pose::at(middle), 1e-4).unwrap();
            let end = motion.at(impact.fraction);
            let gap = end.position.y - middle.y + f64::from(shape.bounds(&end.rotation).0.y) - 0.005;
            assert!((gap - 1e-4).abs() < 1e-5 && impact.normal.y < -0.9999, "{shape:?} at {wall:?}: {gap} {impact:?}");
            // From there on it touches, and must still not get through.
            let again = against_still(&shape, &Motion { start: end, ..motion }, &wall, Pose::at(middle), 1e-4).unwrap();
            assert!(again.fraction * 5.0 < 2.0 * shape.outer_radius(), "{shape:?} at {wall:?}: {again:?}");
        }
    }
}

#[test]
fn two_bullets_meet_in_the_middle() {
    let ball = Shape::sphere(0.005).unwrap();
    let [left, right] =
        [-1.0, 1.0].map(|side: f32| moving(Pose::at([2.005 * side, 0.0, 0.0]), [-5.0 * side, 0.0, 0.0], [0.0; 3]));
    let impact = time_of_impact(&ball, &left, &ball, &right, Sweep::new(0.0)).unwrap();
    assert!((impact.fraction - 0.4).abs() < 1e-5 && impact.normal == Vector::x() && impact.point.coords.norm() < 1e-5);
    assert_eq!(time_of_impact(&ball, &left, &ball, &right, Sweep { until: 0.39, ..Sweep::new(0.0) }), None);
}

#[test]
fn a_rod_that_makes_whole_turns_strikes_in_its_first() {
    let (rod, post) = (Shape::capsule(0.01, 2.0).unwrap(), Shape::sphere(0.01).unwrap());
    for turns in [1.0, 10.0, 200.0] {
        let spin = moving(Pose::default(), [0.0; 3], [0.0, 0.0, turns * TAU]);
        let impact = against_still(&rod, &spin, &post, Pose::at([0.8, 0.0, 0.0]), 0.0).unwrap();
        assert!((impact.fraction * turns * TAU - (FRAC_PI_2 - (0.02f32 / 0.8).asin())).abs() < 1e-4, "{impact:?}");
        assert_eq!(against_still(&rod, &spin, &post, Pose::at([0.8, 0.0, 0.03]), 0.0), None);
        assert_eq!(against_still(&rod, &spin, &post, Pose::at([1.025, 0.0, 0.0]), 0.0), None);
    }
}

#[test]
fn sliding_rolling_and_leaving_are_no_impact() {
    let on_side = rotation_by([FRAC_PI_2, 0.0, 0.0]);
    let [mesh, field] = tiled_floors(40);
    let floors = [(mesh, 0.0), (field, 0.0), (Shape::plane(), 0.0), (Shape::cuboid([99.0, 1.0, 99.0]).unwrap(), -0.5)];
    let shapes = [Shape::cuboid([0.6; 3]), Shape::sphere(0.3), Shape::cylinder(0.3, 0.1), Shape::capsule(0.3, 1.0)];
    for (floor, level) in floors {
        for (number, shape) in shapes.iter().flatten().enumerate() {
            for height in [0.295, 0.3, 0.301] {
                let start = Pose::new([-3.0, height, 0.0], on_side);
                let roll = [0.0, 0.0, if number == 0 { 0.0 } else { -5.0 / 0.3 }];
                let motions = [
                    ([5.0, 0.0, 1.0], [0.0; 3]),
                    ([5.0, 0.0, 0.0], roll),
                    ([0.0; 3], [0.0, 30.0, 0.0]),
                    ([5.0, 1.0, 0.0], [0.0; 3]),
                ];
                let sweep = |travel, turn| {
                    against_still(shape, &moving(start, travel, turn), &floor, Pose::at([0.0, level, 0.0]), 0.001)
                };
                for (travel, turn) in motions {
                    assert_eq!(sweep(travel, turn), None, "{shape:?} on {floor:?} at {height}, {travel:?} {turn:?}");
                }
                let through = sweep([5.0, -3.0, 0.0], [0.0; 3]).unwrap();
                assert!(through.fraction * 3.0 < 0.16, "{shape:?} through {floor:?}: {through:?}");
            }
        }
    }
}

#[test]
fn a_shape_that_slides_on_a_mesh_stops_at_the_same_mesh_s_wall() {
    let vertices = [[-9.0, 0.0, -9.0], [-9.0, 0.0, 9.0], [2.0, 0.0, 9.0], [2.0, 0.0, -9.0], [2.0, 9.0, 0.0]];
    let room = Shape::mesh(vertices, [[0, 1, 2], [0, 2, 3], [2, 4, 3]]).unwrap();
    let slide = moving(Pose::at([-5.0, 0.499, 0.0]), [10.0, 0.0, 0.0], [0.0; 3]);
    let impact = against_still(&Shape::cuboid([1.0; 3]).unwrap(), &slide, &room, Pose::default(), 0.01).unwrap();
    assert!((impact.fraction - 0.649).abs() < 1e-4 && impact.parts == [0, 2] && impact.normal.x > 0.9999, "{impact:?}");
}

#[test]
fn a_resting_shape_passes_a_flush_tile_but_not_a_step() {
    let (cube, tile) = (Shape::cuboid([1.0; 3]).unwrap(), Shape::cuboid([4.0, 1.0, 4.0]).unwrap());
    let slide = moving(Pose::at([-5.0, 0.498, 0.0]), [10.0, 0.0, 0.0], [0.0; 3]);
    let sweep = Sweep { resting: Some(0.002), ..Sweep::new(0.0) };
    let at = |top: f64| time_of_impact(&cube, &slide, &tile, &Motion::still(Pose::at([0.0, top - 0.5, 0.0])), sweep);
    assert_eq!(at(0.0), None);
    assert!((at(0.4).unwrap().fraction - 0.25).abs() < 1e-4);
}

#[test]
fn random_sweeps_stop_at_the_gap_and_are_clear_until_then() {
    let (mut luck, mut impacts) = (Luck(2), 0);
    for trial in 0..1500 {
        let (a, b) = (luck.shape(0.6), if trial % 10 == 0 { Shape::plane() } else { luck.shape(1.0) });
        let mut motion = |reach: f32| {
            let (start, spin) = (luck.pose(Point::origin(), reach), [0.0, 1.0, 10.0][luck.below(3)]);
            let travel = luck.vector(0.5) - start.position.coords.cast::<f32>() * 1.5;
            Motion { start, centre: luck.vector(0.3), travel, turn: luck.vector(spin) }
        };
        let (motion_a, motion_b) = (motion(4.0), motion(1.0));
        let room = |time: f32| distance(&alone(&b, motion_b.at(time)), &a, motion_a.at(time)) - 0.01;
        if room(0.0) < 0.001 {
            continue;
        }
        let impact = time_of_impact(&a, &motion_a, &b, &motion_b, Sweep::new(0.01));
        let end = impact.map_or(1.0, |impact| impact.fraction);
        assert!((1..=30).all(|step| room(end * step as f32 / 30.0) > -2e-5), "{trial}: {a:?} passes into {b:?}");
        assert!(impact.is_none() || room(end) < 1.2e-4, "{trial}: {a:?} stops {} short of {b:?}", room(end));
        impacts += usize::from(impact.is_some());
    }
    assert!(impacts > 500);
}
