//! Manifolds of convex shapes whose answers are known.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use parry3d::shape::SharedShape;
use physics_collision::Shape;
use physics_collision::internal::Manifold;
use physics_core::Vector;

use crate::luck::Luck;
use crate::pairs::*;

#[track_caller]
fn assert_rests(manifold: &Manifold, points: u8, gap: f32) {
    assert!((manifold.normal - Vector::y()).norm() < 1e-5 && manifold.len == points, "{manifold:?}");
    assert!(manifold.points().iter().all(|point| (point.gap - gap).abs() < 1e-5), "{manifold:?}");
}

fn ids(manifold: &Manifold) -> Vec<u32> {
    manifold.points().iter().map(|point| point.id).collect()
}

/// The least that the points reach from the y axis, in any direction.
fn support_radius(manifold: &Manifold) -> f32 {
    let directions = (0..64).map(|step| Vector::new((step as f32 * 0.1).cos(), 0.0, (step as f32 * 0.1).sin()));
    let reach =
        |direction: Vector| manifold.points().iter().map(|p| p.position.dot(&direction)).fold(f32::MIN, f32::max);
    directions.map(reach).fold(f32::MAX, f32::min)
}

#[test]
fn spheres_meet_midway() {
    let manifold = only(&Shape::sphere(1.0).unwrap(), &Shape::sphere(0.5).unwrap(), &at([0.0, 1.4, 0.0]), 0.0);
    assert_rests(&manifold, 1, -0.1);
    assert!((manifold.points[0].position.y - 0.95).abs() < 1e-6);
}

#[test]
fn tiny_twisted_dice_touch_where_their_edges_cross() {
    let manifold = only(&cube(0.015), &cube(0.015), &turned([0.0, 0.015, 0.0], [0.0, FRAC_PI_4, 0.0]), 4e-4);
    assert_rests(&manifold, 4, 0.0);
    assert!(support_radius(&manifold) > 0.005);
}

#[test]
fn round_faces_give_four_points_round_the_rim() {
    let coins = [prism(24, 0.5, 0.2), Shape::cylinder(0.5, 0.2).unwrap()];
    for (a, b) in coins.iter().flat_map(|a| coins.iter().map(move |b| (a, b))) {
        let manifold = only(a, b, &turned([0.02, 0.199, 0.0], [0.0, 0.12, 0.0]), 0.005);
        assert_rests(&manifold, 4, -0.001);
        assert!(support_radius(&manifold) > 0.28, "{a:?} {b:?} {manifold:?}");
    }
    assert_rests(&only(&coins[1], &Shape::cone(0.3, 0.6).unwrap(), &at([0.05, 0.4, 0.1]), 0.005), 4, 0.0);
}

#[test]
fn a_die_stands_at_the_rim_of_a_wide_drum() {
    let drum = Shape::cylinder(5.0, 1.0).unwrap();
    for angle in [0.1f32, 0.26, 0.8, 2.0] {
        assert_rests(&only(&drum, &cube(0.04), &at([4.95 * angle.cos(), 0.52, 4.95 * angle.sin()]), 0.001), 4, 0.0);
    }
}

#[test]
fn logs_side_by_side_get_two_points() {
    let logs = [Shape::capsule(0.2, 2.0).unwrap(), Shape::cylinder(0.2, 2.0).unwrap()];
    for (a, b) in logs.iter().flat_map(|a| logs.iter().map(move |b| (a, b))) {
        let manifold = only(a, b, &at([0.24, 0.3, 0.32]), 0.01);
        assert!(manifold.len == 2 && (manifold.normal - Vector::new(0.6, 0.0, 0.8)).norm() < 1e-4, "{manifold:?}");
        assert!(((manifold.points[0].position - manifold.points[1].position).norm() - 1.7).abs() < 1e-3);
    }
    for log in &logs {
        let along_an_edge = only(&cube(1.0), log, &at([0.62, 0.1, 0.66]), 0.01);
        assert!(along_an_edge.len == 2 && least_gap(&[along_an_edge]).abs() < 1e-4, "{along_an_edge:?}");
    }
}

#[test]
fn a_rolling_cylinder_touches_right_below_its_axis() {
    let wheel = Shape::cylinder(0.3, 1.0).unwrap();
    for (floor, top) in [(cube(10.0), 5.0), (Shape::plane(), 0.0), (terrain(4.0, 8, |_, _| 0.0), 0.0)] {
        let mut pair = Pair::default();
        for step in 0..200 {
            let x = 0.005 * step as f32;
            let pose = turned([x, top + 0.3, 0.03], [FRAC_PI_2, 0.0, 0.0]) * turned([0.0; 3], [0.0, x / 0.3, 0.0]);
            let found = pair.collide(&floor, &wheel, &pose, 0.05);
            assert_eq!(found.len(), 1);
            assert_rests(&found[0], 2, 0.0);
            assert!(found[0].points().iter().all(|point| (point.position.x - x).abs() < 1e-5));
        }
    }
}

#[test]
fn trembling_changes_no_normal_and_no_id() {
    let (brick, coin, mut dice) = (cube(1.0), prism(24, 0.5, 0.2), Dice(5));
    let places = [[0.0, 1.0, 0.0], [0.5, 1.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0]].map(|place| (&brick, at(place)));
    for (shape, pose) in places.into_iter().chain([(&coin, turned([0.02, 0.2, 0.0], [0.0, 0.12, 0.0]))]) {
        let mut pair = Pair::default();
        let first = pair.collide(shape, shape, &pose, 0.02)[0];
        for _ in 0..200 {
            let next = pair.collide(shape, shape, &(pose * turned(dice.vector(2e-5), dice.vector(2e-5))), 0.02)[0];
            assert!(next.normal == first.normal && ids(&next) == ids(&first), "{first:?} became {next:?}");
        }
    }
}

#[test]
fn the_order_of_the_shapes_only_turns_the_normal_round() {
    let pallet = Shape::compound([-0.5, 0.5].map(|x| (at([x, -0.5, 0.0]), cube(1.0)))).unwrap();
    for floor in [Shape::plane(), terrain(4.0, 4, |_, _| 0.0), pallet] {
        for solid in solids(1.0) {
            let pose = at([0.1, -solid.bounds(&Default::default()).0.y, 0.0]);
            let (forth, back) = (only(&floor, &solid, &pose, 0.01), only(&solid, &floor, &pose.inverse(), 0.01));
            assert!((forth.normal + back.normal).norm() < 1e-5 && forth.len == back.len, "{forth:?} {back:?}");
        }
    }
}

#[test]
fn other_parry_shapes_collide() {
    let soap = Shape::from_parry(SharedShape::round_cuboid(0.4, 0.4, 0.4, 0.1)).unwrap();
    let manifold = only(&cube(4.0), &soap, &at([0.0, 2.49, 0.0]), 0.02);
    assert!(manifold.len == 4 && manifold.normal.y > 0.999 && (least_gap(&[manifold]) + 0.01).abs() < 1e-3);
}

#[test]
fn a_blade_that_is_through_level_ground_at_a_slant_is_pushed_back_wherever_it_lies() {
    let tips = [[0.03, 0.0, 0.0], [0.0, 0.004, 0.0], [0.0, 0.0, 0.09]].map(Vector::from);
    let blade = Shape::hull(tips.into_iter().flat_map(|tip| [tip, -tip])).unwrap();
    let mut dice = Dice(17);
    for cells in [4, 16, 80] {
        let ground = terrain(4.0, cells, |_, _| 0.0);
        for _ in 0..200 {
            let ([x, heading, z], slant) = (dice.vector(1.0), 0.3);
            let pose = turned([x, 0.005, z], [0.0, 3.0 * heading, 0.0]) * turned([0.0; 3], [slant, 0.0, 0.0]);
            let found = Pair::default().collide(&ground, &blade, &pose, 0.001);
            // Only the triangles that it goes through feel it, and its tip may be under another.
            let depths = 1e-3..0.09 * f32::sin(slant) - 0.004;
            assert!(found.iter().any(|it| it.normal.y > 0.999 && depths.contains(&-it.gap())), "{pose}: {found:?}");
        }
    }
}

#[test]
fn a_deep_overlap_that_is_gone_leaves_no_trace_in_the_normal() {
    let tips = [[0.004, 0.0, 0.0], [0.0, 0.002, 0.0], [0.0, 0.0, 0.012]].map(Vector::from);
    let splinter = Shape::hull(tips.into_iter().flat_map(|tip| [tip, -tip])).unwrap();
    for (ground, top) in [(terrain(1.0, 1, |_, _| 0.0), 0.0), (Shape::cuboid([1.0, 0.002, 1.0]).unwrap(), 0.001)] {
        for slant in [0.4, 0.8, 1.2] {
            let mut pair = Pair::default();
            pair.collide(&ground, &splinter, &turned([0.3, -0.001, 0.1], [slant, 0.0, 0.0]), 0.001);
            let found = pair.collide(&ground, &splinter, &at([0.3, top + 0.0015, 0.1]), 0.001);
            assert!(matches!(found[..], [only] if only.normal.y > 0.999), "{top}, {slant}: {found:?}");
        }
    }
}

#[test]
fn a_flat_lens_has_points_on_both_sides_of_its_lowest_vertex() {
    let tips = [[0.03, 0.0, 0.0], [0.0, 0.001, 0.0], [0.0, 0.0, 0.02]].map(Vector::from);
    let lens = Shape::hull(tips.into_iter().flat_map(|tip| [tip, -tip])).unwrap();
    let manifold = only(&Shape::plane(), &lens, &turned([0.0, 0.001, 0.0], [0.01, 0.0, 0.01]), 0.005);
    let is_beyond = |x: f32, z: f32| manifold.points().iter().any(|it| it.position.x * x + it.position.z * z > 0.015);
    assert!(is_beyond(1.0, 0.0) && is_beyond(-1.0, 0.0) || is_beyond(0.0, 1.0) && is_beyond(0.0, -1.0), "{manifold:?}");
}

#[test]
fn a_compound_s_fifth_corner_is_not_dropped_for_one_that_is_farther_off() {
    let feet = [[0.05, 0.0, -0.84], [0.95, 0.001, 0.44], [0.52, 0.0, -1.17], [-0.03, 0.002, 0.38], [1.42, 0.004, 0.11]];
    let ball = Shape::sphere(0.1).unwrap();
    let stool = Shape::compound(feet.map(|foot| (at(foot), ball.clone()))).unwrap();
    let found = manifolds(&Shape::plane(), &stool, &at([0.0, 0.1, 0.0]), 0.02);
    for [x, _, z] in &feet[..4] {
        let is_there = |point: &Vector| (point.x - x).abs() + (point.z - z).abs() < 1e-4;
        assert!(found.iter().flat_map(Manifold::points).any(|point| is_there(&point.position)), "{x} {z}: {found:?}");
    }
}

#[test]
fn whichever_way_a_compound_tips_the_foot_that_lands_has_a_point() {
    let (luck, ball) = (&mut Luck(5), Shape::sphere(0.1).unwrap());
    for _ in 0..300 {
        let feet: Vec<_> = (0..5 + luck.below(3))
            .map(|_| [luck.between(-1.0, 1.0), luck.between(0.0, 0.008), luck.between(-1.0, 1.0)])
            .collect();
        let stool = Shape::compound(feet.iter().map(|&foot| (at(foot), ball.clone()))).unwrap();
        let found = manifolds(&Shape::plane(), &stool, &at([0.0, 0.1, 0.0]), 0.02);
        let slope = luck.vector(0.004);
        let height = |[x, gap, z]: [f32; 3]| gap + slope.x * x + slope.z * z;
        let points = found.iter().flat_map(Manifold::points).map(|it| [it.position.x, it.gap, it.position.z]);
        let missed =
            points.map(height).fold(f32::MAX, f32::min) - feet.iter().copied().map(height).fold(f32::MAX, f32::min);
        assert!(missed < 0.001, "{missed}: {feet:?}");
    }
}

#[test]
fn long_bars_whose_edges_cross_at_a_slight_angle_have_the_right_gap() {
    let (bar, ridge) = (Shape::cuboid([10.0, 0.1, 0.1]).unwrap(), turned([0.0; 3], [FRAC_PI_4, 0.0, 0.0]));
    for angle in [5e-4, 9.9e-4, 3e-3, 0.017, 0.018, 0.1] {
        let upper = turned([0.0, 0.02f32.sqrt() - 0.001, 0.0], [0.0, angle, 0.0]) * ridge;
        let gap = only(&bar, &bar, &ridge.inv_mul(&upper), 0.02).gap();
        assert!((gap + 0.001).abs() < 3.5e-4, "{angle}: {gap}");
    }
}
