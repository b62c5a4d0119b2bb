//! Grids of cells as solids.

use std::collections::BTreeSet;

use physics_collision::{Collider, ColliderSet, Geometry, Placement, Pose, QueryFilter, Ray, Shape, Voxels};
use physics_core::Vector;

use crate::luck::Luck;
use crate::pairs::*;

/// Random fills and cuts across the borders of chunks, and the cells that they leave.
fn carved(luck: &mut Luck, size: [f32; 3]) -> (Voxels, BTreeSet<[i32; 3]>) {
    let (mut voxels, mut cells) = (Voxels::new(size).unwrap(), BTreeSet::new());
    for round in 0..12 {
        let low = [(); 3].map(|()| luck.below(30) as i32 - 20);
        let high = low.map(|at| at + luck.below(20) as i32);
        voxels.fill(low, high, round % 3 != 2).unwrap();
        for x in low[0]..=high[0] {
            for (y, z) in (low[1]..=high[1]).flat_map(|y| (low[2]..=high[2]).map(move |z| (y, z))) {
                _ = if round % 3 != 2 { cells.insert([x, y, z]) } else { cells.remove(&[x, y, z]) };
            }
        }
    }
    (voxels, cells)
}

#[test]
fn the_solid_is_the_filled_cells() {
    let mut luck = Luck(3);
    for _ in 0..4 {
        let (voxels, cells) = carved(&mut luck, [0.5, 0.25, 1.0]);
        assert_eq!((voxels.len(), voxels.cells().count()), (cells.len(), cells.len()));
        assert_eq!(voxels.cells().collect::<BTreeSet<_>>(), cells);

        let shape = Shape::voxels(&voxels).unwrap();
        let [solid, surface] = [&shape, &as_mesh(&shape)].map(|shape| shape.mass_properties(1.0).unwrap());
        assert!((solid.mass() - cells.len() as f64 / 8.0).abs() < 1e-6);
        assert!((solid.inertia() - surface.inertia()).amax() < 1e-6 * solid.inertia().amax());

        let mut set = ColliderSet::new();
        set.insert(Collider::new(shape), Placement::fixed(Pose::default())).unwrap();
        for _ in 0..200 {
            let point = luck.vector(20.0).component_mul(&voxels.cell_size());
            let [x, y, z] = voxels.cell_at(point);
            let is_inside = set.at_point(point, &QueryFilter::new()).unwrap().is_some();
            assert_eq!((is_inside, voxels.contains([x, y, z])), (cells.contains(&[x, y, z]), is_inside));
            let hit = set.cast_ray(&Ray::new([point.x, 99.0, point.z], [0.0, -1.0, 0.0]), &QueryFilter::new()).unwrap();
            let top = (-20..40).rev().find(|&y| cells.contains(&[x, y, z]));
            assert_eq!(hit.map(|hit| (4.0 * hit.point.y).round() as i32 - 1), top);
        }
    }
}

#[test]
fn an_edit_leaves_earlier_shapes_alone_and_may_empty_the_grid() {
    let mut voxels = Voxels::new([1.0; 3]).unwrap();
    voxels.set([0, -1, 0], true).unwrap();
    let before = Shape::voxels(&voxels).unwrap();
    voxels.set([0, -1, 0], false).unwrap();
    let after = Shape::voxels(&voxels).unwrap();
    let (ball, pose) = (Shape::sphere(0.2).unwrap(), at([0.1, 0.1, 0.1]));
    assert!((least_gap(&manifolds(&before, &ball, &pose, 0.0)) + 0.1).abs() < 1e-6);
    assert!(manifolds(&after, &ball, &pose, 1.0).is_empty() && after.mass_properties(1.0).is_none());
}

#[test]
fn scaling_mirrors_the_cells() {
    let (voxels, cells) = carved(&mut Luck(4), [1.0; 3]);
    let mirrored = Shape::voxels(&voxels).unwrap().scaled([-2.0, 1.0, 0.5]).unwrap();
    let Geometry::Voxels { voxels } = mirrored.geometry() else { panic!("{mirrored:?}") };
    assert_eq!(voxels.cell_size(), Vector::new(2.0, 1.0, 0.5));
    assert_eq!(voxels.cells().map(|[x, y, z]| [-1 - x, y, z]).collect::<BTreeSet<_>>(), cells);
}

#[test]
fn bad_grids_are_refused_by_name() {
    let mut voxels = Voxels::new([1.0; 3]).unwrap();
    let refusals = [
        (Voxels::new([1.0, 0.0, 1.0]).map(drop), "cell_size"),
        (voxels.set([i32::MAX, 0, 0], true), "2147483647"),
        (voxels.fill([1, 0, 0], [0, 0, 0], true), "lowest"),
        (voxels.fill([-999_999; 3], [999_999; 3], true), "chunks"),
    ];
    for (result, word) in refusals {
        assert!(result.as_ref().is_err_and(|error| error.to_string().contains(word)), "{word}: {result:?}");
    }
    assert!(voxels.is_empty());
}
