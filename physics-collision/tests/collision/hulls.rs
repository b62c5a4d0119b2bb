//! Hulls of points as modelling programs save them: coplanar, repeated, turned, thin and far too many.

use std::f32::consts::TAU;

use physics_collision::{Geometry, Shape};
use physics_core::{Rotation, Vector};

use crate::luck::Luck;
use crate::pairs::*;

fn corners(hull: &Shape) -> usize {
    let Geometry::Hull { vertices } = hull.geometry() else { panic!("{hull:?}") };
    vertices.len()
}

fn volume(shape: &Shape) -> f32 {
    shape.mass_properties(1.0).unwrap().mass() as f32
}

/// The gap to a ball of `radius` at `centre`.
fn gap(hull: &Shape, centre: Vector, radius: f32) -> f32 {
    least_gap(&manifolds(hull, &Shape::sphere(radius).unwrap(), &at(centre.into()), radius))
}

#[test]
fn a_prism_with_points_in_its_faces_has_only_its_corners_and_stops_a_ball_on_each_face() {
    let mut luck = Luck(1);
    for draw in 0..400 {
        let (sides, rings, radius) = ([3, 4, 6, 12, 32, 100][draw % 6], 2 + luck.below(8), luck.between(0.01, 50.0));
        let (height, turn) = (radius * 10f32.powf(luck.between(-3.5, 2.0)), luck.rotation());
        let rim = |side: f32| Vector::new((TAU * side / sides as f32).cos(), 0.0, (TAU * side / sides as f32).sin());
        let mut points = Vec::new();
        for (ring, side) in (0..rings).flat_map(|ring| (0..sides).map(move |side| (ring, side as f32))) {
            let up = Vector::y() * height * (ring as f32 / (rings - 1) as f32 - 0.5);
            let spokes = [rim(side), rim(side).lerp(&rim(side + 1.0), 0.5), rim(side) * 0.5, Vector::zeros()];
            points.extend(spokes.map(|spoke| turn * (spoke * radius + up)));
        }
        let hull = Shape::hull(points).unwrap();
        let what = format!("{sides} sides, radius {radius}, height {height}: {hull:?}");
        let expected = sides as f32 / 2.0 * radius * radius * (TAU / sides as f32).sin() * height;
        assert!((volume(&hull) / expected - 1.0).abs() < 1e-3, "{what}");
        assert!(corners(&hull) == 2 * sides || !(0.01..10.0).contains(&(height / radius)), "{what}");
        let walls = (0..sides).map(|side| rim(side as f32).lerp(&rim(side as f32 + 1.0), 0.5) * radius);
        for middle in walls.chain([0.5, -0.5].map(|end| Vector::y() * end * height)) {
            let found = gap(&hull, turn * (middle + middle.normalize() * 0.19 * radius), 0.2 * radius);
            assert!((found / radius + 0.01).abs() < 1e-3, "{what}: {found}");
        }
    }
}

#[test]
fn a_lattice_gives_a_box_whatever_the_noise_in_its_zeros() {
    let mut luck = Luck(2);
    for (side, noise) in [(2, 0.0), (3, 5e-18), (7, 1e-30), (7, 1e-9), (20, 0.0), (20, 3e-8)] {
        let lattice = (0..side * side * side)
            .map(|at| Vector::from([at % side, at / side % side, at / side / side].map(|x| x as f32)));
        let points = Vec::from_iter(lattice.map(|point| point / (side - 1) as f32 + luck.vector(noise)));
        let hull = Shape::hull(points.repeat(2)).unwrap();
        assert_eq!((corners(&hull), hull.triangles().1.len()), (8, 12), "{side}, {noise}");
        assert!((volume(&hull) - 1.0).abs() < 1e-6);
    }
}

#[test]
fn a_foil_has_its_mass_at_any_size() {
    for (size, thinness) in [(1.0, 1e-3), (1.0, 1e-5), (1e-6, 1e-4), (1e9, 1e-4)] {
        let foil = Shape::cuboid([size, size * thinness, size]).unwrap();
        let hull = Shape::hull(foil.triangles().0).unwrap();
        assert!((volume(&hull) / volume(&foil) - 1.0).abs() < 1e-6 && hull.inner_radius() == foil.inner_radius());
    }
}

#[test]
fn a_large_hull_is_reduced_within_its_tolerance_and_a_small_one_is_not() {
    let mut luck = Luck(3);
    for (count, stretch) in [(256, [1.0; 3]), (40_000, [1.0; 3]), (40_000, [5.0, 0.01, 1.0])] {
        let turn = Rotation::from_euler_angles(0.3, 0.5, 0.7);
        let point = |_| turn * luck.vector(1.0).normalize().component_mul(&Vector::from(stretch));
        let points = Vec::from_iter((0..count).map(point));
        let hull = Shape::hull(points.clone()).unwrap();
        assert!(if count == 256 { corners(&hull) == 256 } else { corners(&hull) < 5000 }, "{hull:?}");
        let (vertices, triangles) = hull.triangles();
        for triangle in triangles.iter().step_by(20) {
            let [a, b, c] = triangle.map(|vertex| vertices[vertex as usize].cast::<f64>());
            let normal = (b - a).cross(&(c - a));
            let reach = points.iter().map(|point| point.cast().dot(&normal)).fold(0.0, f64::max);
            // The hull's width is twice its reach, and bounds the depth of any centre.
            assert!(reach <= 1.002 * a.dot(&normal), "{count} points, stretched by {stretch:?}");
        }
    }
}
