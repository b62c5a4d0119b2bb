//! Meshes as compounds of hulls.

use physics_collision::{Geometry, Shape};
use physics_core::Vector;

use crate::pairs::*;

fn decomposed(shape: &Shape) -> Shape {
    let (vertices, triangles) = shape.triangles();
    Shape::convex_decomposition(vertices, triangles).unwrap()
}

fn part_count(shape: &Shape) -> usize {
    let Geometry::Compound { parts } = shape.geometry() else { panic!("{shape:?}") };
    parts.len()
}

fn touches(shape: &Shape, centre: Vector, radius: f32) -> bool {
    !manifolds(shape, &Shape::sphere(radius).unwrap(), &at(centre.into()), 0.0).is_empty()
}

/// A channel along z, with a floor and two walls that are `wall` thick, in a unit cube.
fn channel(wall: f32) -> (Vec<Vector>, Vec<[u32; 3]>) {
    let (near, far) = (wall, 1.0 - wall);
    let outline = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [far, 1.0], [far, near], [near, near], [near, 1.0], [0.0, 1.0]];
    let vertices = [0.0, 1.0].into_iter().flat_map(|z| outline.map(|[x, y]| Vector::new(x, y, z)));
    let cap = [[0, 1, 4], [1, 2, 4], [2, 3, 4], [0, 4, 5], [0, 5, 7], [5, 6, 7]];
    let caps = cap.into_iter().flat_map(|[a, b, c]| [[a, c, b], [a + 8, b + 8, c + 8]]);
    let sides = (0..8).map(|a| (a, (a + 1) % 8)).flat_map(|(a, b)| [[a, b, b + 8], [a, b + 8, a + 8]]);
    (vertices.collect(), caps.chain(sides).collect())
}

#[test]
fn a_convex_mesh_is_one_part() {
    for solid in solids(1.0) {
        let (whole, mesh) = (decomposed(&solid), as_mesh(&solid));
        assert_eq!((part_count(&whole), whole.mass_properties(1.0)), (1, mesh.mass_properties(1.0)), "{solid:?}");
    }
    assert!((decomposed(&cube(1.0)).mass_properties(1000.0).unwrap().mass() - 1000.0).abs() < 1e-9);
}

#[test]
fn each_convex_surface_of_a_mesh_is_a_part() {
    let legs = [([0.0; 3], [3.0, 1.0, 1.0]), ([-0.9, 1.5, 0.0], [1.0, 2.0, 0.8])];
    let bent =
        decomposed(&Shape::compound(legs.map(|(place, size)| (at(place), Shape::cuboid(size).unwrap()))).unwrap());
    assert_eq!(part_count(&bent), 2);
    assert!((bent.mass_properties(1.0).unwrap().mass() - 4.6).abs() < 1e-5);
    assert!(!touches(&bent, Vector::new(0.1, 1.1, 0.0), 0.2));
}

#[test]
fn a_concave_mesh_keeps_its_mass_its_hollow_and_all_of_its_surface() {
    for (wall, size, is_closed) in [(0.3, 1.0, true), (0.01, 0.002, true), (0.0, 300.0, false)] {
        let (mut vertices, triangles) = channel(wall);
        vertices.iter_mut().for_each(|vertex| *vertex *= size);
        let whole = Shape::convex_decomposition(vertices.clone(), triangles.clone()).unwrap();
        if is_closed {
            let volume = size.powi(3) * (1.0 - (1.0 - 2.0 * wall) * (1.0 - wall));
            assert!((whole.mass_properties(1.0).unwrap().mass() as f32 / volume - 1.0).abs() < 1e-4, "{wall}");
        }
        assert!(!touches(&whole, Vector::new(0.5, 0.7, 0.5) * size, 0.1 * size), "{wall}");
        for [a, b, c] in triangles.iter().map(|triangle| triangle.map(|vertex| vertices[vertex as usize])) {
            for (u, v) in (0..=8).flat_map(|u| (0..=8 - u).map(move |v| (u as f32 / 8.0, v as f32 / 8.0))) {
                let point = a + (b - a) * u + (c - a) * v;
                assert!(touches(&whole, point, 0.002 * size), "walls of {wall} have a hole at {point:?}");
            }
        }
    }
}

#[test]
fn a_ring_about_any_axis_is_cut_into_few_arcs_and_keeps_its_hole() {
    for axis in 0..3 {
        let turned = |parts: [f32; 3]| Vector::from_fn(|row, _| parts[(row + axis) % 3]);
        let vertex = |index: u32| {
            let [(sin, cos), (up, out)] = [index / 8, index % 8 * 3].map(|step| (step as f32 * 0.261_799_4).sin_cos());
            turned([0.2 * up, (1.0 + 0.2 * out) * sin, (1.0 + 0.2 * out) * cos])
        };
        let quad = |i: u32| [i, i / 8 * 8 + (i + 1) % 8].map(|near| [near, (near + 8) % 192]);
        let triangles = (0..192).map(quad).flat_map(|[[a, b], [c, d]]| [[a, b, d], [a, d, c]]);
        let ring = Shape::convex_decomposition((0..192).map(vertex), triangles).unwrap();
        assert!((4..=24).contains(&part_count(&ring)), "{} parts", part_count(&ring));
        assert!(!touches(&ring, Vector::zeros(), 0.65));
        assert!((0..192).all(|index| touches(&ring, vertex(index), 0.002)));
    }
}

#[test]
fn a_mirrored_part_adds_its_mass_a_cavity_takes_it_and_a_repeat_counts_once() {
    let (corners, faces) = Shape::cuboid([1.0; 3]).unwrap().triangles();
    let count = corners.len() as u32;
    for (place, repeats, volume) in [(3.0, 1, 1.125), (0.0, 1, 0.875), (3.0, 2, 1.125)] {
        let small = corners.iter().map(|corner| corner * 0.5 + Vector::x() * place);
        let inverted = faces.iter().map(|&[a, b, c]| [a + count, c + count, b + count]);
        let vertices = Vec::from_iter(corners.iter().copied().chain(small));
        let triangles = Vec::from_iter(faces.iter().copied().chain(inverted)).repeat(repeats);
        for shape in
            [Shape::mesh(vertices.clone(), triangles.clone()), Shape::convex_decomposition(vertices, triangles)]
        {
            let mass = shape.unwrap().mass_properties(1.0).unwrap().mass();
            assert!((mass - volume).abs() < 1e-5, "{mass}, not {volume}");
        }
    }
}
