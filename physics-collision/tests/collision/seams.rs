//! Meshes, compounds and tiles: no ghost contacts, and every real one.

use physics_collision::Shape;
use physics_collision::internal::{Manifold, Scratch, smooth_seam};
use physics_core::{LocalPose, Vector};

use crate::pairs::*;

/// Slides each solid over ground that is level at y = 0, a little sunk and tilted, as a solver leaves it.
fn glide(mut contacts: impl FnMut(&Shape, &LocalPose) -> Vec<Manifold>) {
    let mut dice = Dice(6);
    for solid in solids(0.5) {
        for step in 0..400 {
            let mut pose = turned([0.005 * step as f32 - 1.0, 0.0, dice.between(-0.3, 0.3)], dice.vector(0.003));
            let gap = dice.between(-0.002, 0.001);
            pose.translation.y = gap - solid.bounds(&pose.rotation).0.y;
            let found = contacts(&solid, &pose);
            assert!((least_gap(&found) - gap).abs() < 5e-4, "{solid:?} at {pose:?}: {gap} {found:?}");
            assert!(
                found.iter().all(|one| (one.normal - Vector::y()).norm() < 1e-4),
                "{solid:?} at {pose:?}: {found:?}"
            );
        }
    }
}

/// The contacts with separate static shapes, none of which is turned.
fn on_tiles(tiles: &[(LocalPose, Shape)], mover: &Shape, pose: &LocalPose) -> Vec<Manifold> {
    let placed = || tiles.iter().map(|(place, tile)| (tile, place.inverse() * pose));
    let mut all = Vec::new();
    for (index, (tile, within)) in placed().enumerate() {
        let mut found = manifolds(tile, mover, &within, 0.2);
        let others = placed().take(index).chain(placed().skip(index + 1));
        found.retain_mut(|one| smooth_seam(one, tile, mover, &within, 0.2, others.clone(), &mut Scratch::default()));
        all.extend(found);
    }
    all
}

fn tiled(tile: &Shape, y: f32) -> Vec<(LocalPose, Shape)> {
    (0..8).map(|i| (at([(i / 2) as f32 - 1.5, y, (i % 2) as f32 - 0.5]), tile.clone())).collect()
}

#[test]
fn a_level_mesh_gives_one_manifold() {
    let field = terrain(4.0, 16, |_, _| 0.0);
    let (vertices, triangles) = field.triangles();
    let corners = triangles.iter().flatten().map(|&vertex| vertices[vertex as usize]);
    let soup = Shape::mesh(corners, (0..triangles.len() as u32).map(|t| [3 * t, 3 * t + 1 + t % 2, 3 * t + 2 - t % 2]))
        .unwrap();
    for ground in [field, soup] {
        glide(|solid, pose| vec![only(&ground, solid, pose, 0.2)]);
    }
}

#[test]
fn a_t_junction_is_no_edge() {
    let corners = [[0, -3], [0, 3], [-6, 0], [0, 0], [6, 0]].map(|[x, z]| [x as f32, 0.0, z as f32]);
    let ground = Shape::mesh(corners, [[0, 2, 1], [0, 3, 4], [3, 1, 4]]).unwrap();
    glide(|solid, pose| manifolds(&ground, solid, pose, 0.2));
}

#[test]
fn flush_parts_of_a_compound_leave_no_mark() {
    let ground = Shape::compound(tiled(&cube(1.0), -0.5)).unwrap();
    glide(|solid, pose| manifolds(&ground, solid, pose, 0.2));
    glide(|solid, pose| {
        let found = manifolds(solid, &ground, &pose.inverse(), 0.2).into_iter();
        found.map(|one| Manifold { normal: -(pose.rotation * one.normal), ..one }).collect()
    });
}

#[test]
fn flush_tiles_leave_no_mark() {
    let hull = Shape::hull(cube(1.0).triangles().0).unwrap();
    for tiles in [tiled(&cube(1.0), -0.5), tiled(&hull, -0.5), tiled(&terrain(1.0, 2, |_, _| 0.0), 0.0)] {
        glide(|solid, pose| on_tiles(&tiles, solid, pose));
    }
}

#[test]
fn flush_tiles_of_closed_meshes_leave_no_mark() {
    let tiles = tiled(&as_mesh(&cube(1.0)), -0.5);
    glide(|solid, pose| on_tiles(&tiles, solid, pose));
}

#[test]
fn a_crate_slides_off_a_closed_table() {
    let table = as_mesh(&cube(2.0));
    for step in 0..100 {
        let found = manifolds(&table, &cube(0.5), &at([0.6 + 0.003 * step as f32, 1.249, 0.7]), 0.1);
        assert!(!found.is_empty() && found.iter().all(|one| one.normal.y > 0.9999), "{step}: {found:?}");
    }
    let inside = manifolds(&table, &cube(0.5), &at([0.74, -0.751, 0.7]), 0.02);
    assert!(inside.iter().any(|one| one.normal == -Vector::x() && one.len == 4), "{inside:?}");
}

#[test]
fn a_real_step_stops_things() {
    let tiles = [(at([-0.5, -0.5, 0.0]), cube(1.0)), (at([0.5, -0.49, 0.0]), cube(1.0))];
    let whole = Shape::compound(tiles.clone()).unwrap();
    for (mover, x, lean) in [(cube(0.5), -0.25, -0.99), (Shape::sphere(0.25).unwrap(), -0.07, -0.27)] {
        let pose = at([x, 0.25, 0.0]);
        let stops =
            |found: Vec<Manifold>| found.iter().any(|one| one.normal.x < lean && least_gap(&[*one]).abs() < 1e-3);
        assert!(stops(on_tiles(&tiles, &mover, &pose)));
        assert!(stops(manifolds(&whole, &mover, &pose, 0.02)));
        assert!(stops(manifolds(&as_mesh(&whole), &mover, &pose, 0.02)));
    }
}

#[test]
fn a_ridge_and_a_peak_carry_things() {
    for ground in [terrain(4.0, 2, |x, _| -x.abs()), terrain(4.0, 2, |x, z| -x.abs() - z.abs())] {
        // The rock's lowest point is not below its origin.
        for solid in [0, 1, 2, 3, 5, 6].map(|kind| solids(1.0).swap_remove(kind)).iter() {
            let found = manifolds(&ground, solid, &at([0.0, -solid.bounds(&Default::default()).0.y, 0.0]), 0.01);
            assert!(
                found.iter().any(|one| one.normal.y > 0.9999) && least_gap(&found).abs() < 1e-4,
                "{solid:?} {found:?}"
            );
        }
    }
}

#[test]
fn a_fast_ball_sees_a_ramp_coming() {
    let ramp = terrain(4.0, 2, |x, _| 0.25 * x.max(0.0));
    let found = manifolds(&ramp, &Shape::sphere(0.1).unwrap(), &at([-0.1, 0.1, 0.5]), 0.2);
    assert!(found.iter().any(|one| (one.normal - Vector::new(-0.25, 1.0, 0.0).normalize()).norm() < 1e-5), "{found:?}");
}

#[test]
fn a_mesh_has_two_sides_and_holds_a_thin_slab() {
    let (ground, slab) = (terrain(140.0, 1, |_, _| 0.0), Shape::cuboid([2.0, 0.03, 2.0]).unwrap());
    for side in [1.0, -1.0] {
        let manifold = only(&ground, &slab, &at([0.1, 0.002 * side, 0.2]), 0.001);
        assert!(manifold.normal.y == side && manifold.len == 4 && (least_gap(&[manifold]) + 0.013).abs() < 1e-6);
    }
}

#[test]
fn materials_keep_coplanar_triangles_apart() {
    let ground = terrain(4.0, 1, |_, _| 0.0).with_material_indices([3, 7]).unwrap();
    let found = manifolds(&ground, &cube(1.0), &at([0.0, 0.5, 0.0]), 0.01);
    assert_eq!(found.iter().map(|one| ground.material_index(one.parts[0])).collect::<Vec<_>>(), [Some(3), Some(7)]);
}

#[test]
fn crossed_pallets_give_one_wide_manifold() {
    let slat = Shape::cuboid([0.15, 0.1, 0.8]).unwrap();
    let pallet = Shape::compound((0..8).map(|i| (at([0.15 * i as f32 - 0.525, 0.0, 0.0]), slat.clone()))).unwrap();
    let manifold = only(&pallet, &pallet, &turned([0.0, 0.0999, 0.0], [0.0, std::f32::consts::FRAC_PI_2, 0.0]), 0.003);
    assert!(
        manifold.len == 4 && manifold.points().iter().all(|point| point.position.xz().abs().min() > 0.39),
        "{manifold:?}"
    );
}

#[test]
fn a_mesh_rests_on_anything() {
    let hollow = as_mesh(&cube(1.0));
    for (ground, top) in [(terrain(4.0, 5, |_, _| 0.0), 0.0), (Shape::plane(), 0.0), (cube(4.0), 2.0)] {
        let manifold = only(&ground, &hollow, &turned([0.1, top + 0.499, 0.2], [0.0, 0.3, 0.0]), 0.02);
        assert!(manifold.normal.y > 0.9999 && manifold.len == 4, "{ground:?} {manifold:?}");
        assert!(manifold.points().iter().all(|point| (point.gap + 0.001).abs() < 1e-5), "{ground:?} {manifold:?}");
    }
}
