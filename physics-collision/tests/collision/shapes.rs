//! Building, weighing, bounding and scaling shapes.

use parry3d::shape::SharedShape;
use physics_collision::internal::{from_glam, to_glam_pose};
use physics_collision::{Geometry, Shape};
use physics_core::{MassProperties, Vector};

use crate::pairs::*;

#[track_caller]
fn assert_alike(a: MassProperties, b: MassProperties, share: f64) {
    assert!((a.mass() - b.mass()).abs() <= share * a.mass(), "{a:?} {b:?}");
    assert!((a.centre() - b.centre()).norm() <= share * a.mass().cbrt(), "{a:?} {b:?}");
    assert!((a.inertia() - b.inertia()).amax() <= share * a.inertia().amax(), "{a:?} {b:?}");
}

fn mass(shape: &Shape) -> MassProperties {
    shape.mass_properties(1.0).unwrap()
}

#[test]
fn bad_input_is_refused_by_name() {
    let flat = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 1.0]];
    let refusals = [
        (Shape::sphere(-1.0), "radius"),
        (Shape::cuboid([1.0, 0.0, 1.0]), "size"),
        (Shape::capsule(1.0, f32::NAN), "height"),
        (Shape::cone(f32::INFINITY, 1.0), "radius"),
        (Shape::hull(flat), "hull"),
        (Shape::hull([[0.0; 3]; 0]), "hull"),
        (Shape::mesh(flat, [[0, 1, 9]]), "9"),
        (Shape::mesh(flat, []), "triangles"),
        (Shape::heightfield([vec![0.0; 3], vec![0.0; 2]], [1.0; 2]), "heights"),
        (Shape::compound([]), "parts"),
        (Shape::compound([(at([0.0; 3]), Shape::plane())]), "convex"),
        (Shape::convex_decomposition(flat, [[0, 1, 2]]), "hull"),
        (cube(1.0).scaled([1.0, 0.0, 1.0]), "scale"),
        (as_mesh(&cube(1.0)).with_material_indices([1]), "material_indices"),
    ];
    for (result, word) in refusals {
        assert!(result.as_ref().is_err_and(|error| error.to_string().contains(word)), "{word}: {result:?}");
    }
}

#[test]
fn a_small_hull_weighs_what_the_box_does() {
    let brick = Shape::cuboid([0.02, 0.03, 0.06]).unwrap();
    assert!((brick.mass_properties(1000.0).unwrap().inertia().m33 - 0.036 * 13e-4 / 12.0).abs() < 1e-11);
    assert_alike(mass(&brick), mass(&Shape::hull(brick.triangles().0).unwrap()), 1e-9);
}

#[test]
fn every_solid_weighs_about_what_its_triangles_enclose() {
    for solid in solids(1.0) {
        // A sphere of 24 by 12 sides lacks 5% of the inertia.
        assert_alike(mass(&solid), mass(&as_mesh(&solid)), 0.06);
        let (ours, theirs) = (mass(&solid), solid.as_parry().mass_properties(1.0));
        assert!((ours.mass() / f64::from(theirs.mass()) - 1.0).abs() < 1e-5);
        assert!((ours.inertia().trace() / f64::from(theirs.principal_inertia().element_sum()) - 1.0).abs() < 1e-4);
        let (vertices, triangles) = solid.triangles();
        let outwards =
            |t: &[u32; 3]| vertices[t[0] as usize].cross(&vertices[t[1] as usize]).dot(&vertices[t[2] as usize]) > 0.0;
        assert!(triangles.iter().all(outwards), "{solid:?}");
    }
    let ground = terrain(2.0, 2, |x, _| x * x);
    assert!([Shape::plane(), as_mesh(&ground), ground].iter().all(|open| open.mass_properties(1.0).is_none()));
}

#[test]
fn bounds_are_tight() {
    let mut dice = Dice(7);
    for solid in solids(1.0) {
        let pose = dice.pose(0.0);
        let ((low, high), exact) = (solid.bounds(&pose.rotation), solid.as_parry().compute_aabb(&to_glam_pose(&pose)));
        assert!((low - from_glam(exact.mins)).norm() + (high - from_glam(exact.maxs)).norm() < 1e-5, "{solid:?}");
        assert!(solid.triangles().0.iter().all(|vertex| vertex.norm() <= solid.outer_radius() + 1e-6));
    }
}

#[test]
fn scaling_stretches_and_mirrors_turned_parts() {
    let mut dice = Dice(8);
    let whole = Shape::compound(solids(1.0).into_iter().map(|solid| (dice.pose(2.0), solid))).unwrap();
    for scale in [[2.0, 2.0, 2.0], [-1.0, 1.0, 1.0], [1.0, -1.0, 1.0], [0.5, -2.0, 3.0]] {
        assert_alike(mass(&whole.scaled(scale).unwrap()), mass(&as_mesh(&whole).scaled(scale).unwrap()), 0.02);
    }
    assert!(matches!(
        Shape::sphere(1.0).unwrap().scaled([-2.0, 2.0, 2.0]).unwrap().geometry(),
        Geometry::Sphere { radius: 2.0 }
    ));
}

#[test]
fn a_heightfield_has_rows_along_z_and_parrys_triangle_numbers() {
    let field =
        Shape::heightfield([[0.0, 1.0, 2.0], [3.0, 4.0, 5.0], [6.0, 7.0, 9.0], [1.0, 1.0, 1.0]], [4.0, 6.0]).unwrap();
    let (vertices, triangles) = field.triangles();
    assert!(vertices.contains(&Vector::new(2.0, 2.0, -3.0)));
    for (id, triangle) in (0..).zip(triangles) {
        let theirs = field.as_parry().as_heightfield().unwrap().triangle_at_id(id).unwrap();
        assert!((0..3).all(|i| (from_glam(theirs.vertices()[i]) - vertices[triangle[i] as usize]).norm() < 1e-5));
    }
}

#[test]
fn parrys_shapes_become_ours() {
    let lying = Shape::from_parry(SharedShape::capsule_x(1.0, 0.5)).unwrap();
    assert!((lying.bounds(&Default::default()).1 - Vector::new(1.5, 0.5, 0.5)).norm() < 1e-6);
    assert!(Shape::from_parry(SharedShape::ball(-1.0)).is_err());
}

#[test]
fn a_heightfield_collides_as_its_triangles_do() {
    let mut dice = Dice(9);
    let heights: Vec<Vec<f32>> = (0..21).map(|_| (0..30).map(|_| dice.between(-0.6, 0.6).max(0.0)).collect()).collect();
    let field = Shape::heightfield(heights, [12.0, 9.0]).unwrap();
    let (mesh, mut touching) = (as_mesh(&field), 0);
    for solid in [solids(0.5), solids(3.0)].into_iter().flatten() {
        for _ in 0..40 {
            let pose =
                turned([dice.between(-7.0, 7.0), dice.between(0.0, 0.8), dice.between(-5.0, 5.0)], dice.vector(3.0));
            let found = manifolds(&field, &solid, &pose, 0.05);
            assert_eq!(found, manifolds(&mesh, &solid, &pose, 0.05), "{solid:?} at {pose:?}");
            touching += usize::from(!found.is_empty());
        }
    }
    assert!(touching > 100, "{touching}");
}

/// A cube as a soup of triangles, each corner changed by `alter`, which is told its number.
fn soup(alter: impl Fn(usize, Vector) -> Vector) -> (Vec<Vector>, Vec<[u32; 3]>) {
    let (vertices, triangles) = cube(1.0).triangles();
    let corners = triangles.iter().flatten().map(|&vertex| vertices[vertex as usize].add_scalar(0.5));
    (
        corners.enumerate().map(|(at, corner)| alter(at, corner)).collect(),
        (0..12).map(|at| [0, 1, 2].map(|i| 3 * at + i)).collect(),
    )
}

#[test]
fn a_mesh_is_closed_in_spite_of_round_off_turned_triangles_and_t_junctions() {
    let volume =
        |(vertices, triangles): (Vec<Vector>, Vec<[u32; 3]>)| mass(&Shape::mesh(vertices, triangles).unwrap()).mass();
    for noise in [5e-18, 1e-7, 2e-6] {
        assert!((volume(soup(|at, corner| corner.add_scalar(noise * (at % 3) as f32))) - 1.0).abs() < 1e-4, "{noise}");
    }
    let (vertices, mut triangles) = soup(|_, corner| corner);
    [0, 5, 6].into_iter().for_each(|turned| triangles[turned].swap(0, 1));
    assert!((volume((vertices, triangles)) - 1.0).abs() < 1e-9);

    let (mut vertices, mut triangles) = soup(|_, corner| corner);
    vertices.push(vertices[0].lerp(&vertices[1], 0.25));
    triangles[0] = [0, 36, 2];
    triangles.push([36, 1, 2]);
    assert!((volume((vertices, triangles)) - 1.0).abs() < 1e-9);
}

#[test]
fn an_open_mesh_says_where_it_is_open() {
    let (vertices, triangles) = soup(|_, corner| corner);
    let open = Shape::mesh(vertices, triangles[1..].to_vec()).unwrap();
    assert!(open.mass_properties(1.0).is_none());
    assert!(open.why_no_volume().unwrap().contains("open, with a hole of 3 edges"));
    let (vertices, triangles) = soup(|at, corner| corner.add_scalar(1e-3 * (at / 3 % 2) as f32));
    assert!(Shape::mesh(vertices, triangles).unwrap().why_no_volume().unwrap().contains("open"));
}

#[test]
fn every_one_of_parrys_shapes_collides_with_every_kind_of_ground() {
    let corners = || vec![[-0.4, -0.4, 0.0].into(), [0.4, -0.4, 0.0].into(), [0.0, 0.4, 0.3].into()];
    let theirs = [
        SharedShape::round_cuboid(0.3, 0.3, 0.3, 0.1),
        SharedShape::round_cylinder(0.3, 0.3, 0.1),
        SharedShape::round_cone(0.3, 0.3, 0.1),
        SharedShape::triangle(corners()[0], corners()[1], corners()[2]),
        SharedShape::segment(corners()[0], corners()[2]),
        SharedShape::polyline(corners(), None),
        SharedShape::voxels([0.4; 3].into(), &[[0, -1, 0].into(), [0, 0, 0].into()]),
    ];
    let field = terrain(4.0, 4, |_, _| 0.0);
    let slab = Shape::compound([(at([0.0, -0.5, 0.0]), Shape::cuboid([4.0, 1.0, 4.0]).unwrap())]).unwrap();
    for shape in theirs.map(|shape| Shape::from_parry(shape).unwrap()) {
        for ground in [&Shape::plane(), &field, &as_mesh(&field), &slab] {
            for (a, b, way) in [(ground, &shape, 1.0), (&shape, ground, -1.0)] {
                let gap = least_gap(&manifolds(a, b, &at([0.1 * way, 0.41 * way, 0.2 * way]), 0.05));
                assert!((gap - 0.01).abs() < 1e-3, "{a:?} and {b:?}: {gap}");
            }
        }
    }
}
