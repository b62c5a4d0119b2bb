//! A concave mesh as a compound of hulls.

use std::collections::BTreeMap;

use glamx::DVec3;
use parry3d::transformation::voxelization::{FillMode, Voxel, VoxelSet};
use physics_core::{LocalPose, MassProperties, Result, Vector};

use super::convert::{from_glam, to_glam};
use super::cuts::Piece;
use super::mass::{enclosed, solid};
use super::mesh::weld::{Topology, connected};
use super::{Geometry, Shape};

/// A closed surface that fills this share of its hull is convex.
const CONVEX_FILL: f64 = 0.995;
/// A piece that is only a sheet gets this share of a voxel on either side.
const SHEET: f32 = 0.02;
/// Voxels along the longest side.
const CELLS: u32 = 64;

/// The triangles' indices have been checked.
pub(super) fn decompose(vertices: &[Vector], triangles: &[[u32; 3]]) -> Result<Shape> {
    // A flat mesh is refused here.
    hull_of(vertices, triangles)?;
    let topology = Topology::new(vertices, triangles);
    let mass = topology.holes.is_empty().then(|| solid(vertices, topology.triangles.iter().copied())).flatten();
    let (mut parts, concave) = match mass {
        Some(whole) => convex_shells(vertices, topology.triangles, whole),
        None => (Vec::new(), topology.triangles),
    };
    if !concave.is_empty() {
        parts.extend(pieces(vertices, &concave)?);
    }
    Shape::of_convex_parts(parts.into_iter().map(|part| (LocalPose::identity(), part)).collect(), mass)
}

fn hull_of(vertices: &[Vector], triangles: &[[u32; 3]]) -> Result<Shape> {
    Shape::hull(used(triangles).into_iter().map(|vertex| vertices[vertex as usize]))
}

/// The vertices that the triangles use, rising.
fn used(triangles: &[[u32; 3]]) -> Vec<u32> {
    let mut used = triangles.concat();
    used.sort_unstable();
    used.dedup();
    used
}

/// The hulls of a closed mesh's connected surfaces that are convex already, and the triangles of the others.
fn convex_shells(vertices: &[Vector], triangles: Vec<[u32; 3]>, whole: MassProperties) -> (Vec<Shape>, Vec<[u32; 3]>) {
    let (mut hulls, mut concave, mut sum) = (Vec::new(), Vec::new(), 0.0);
    for shell in connected(vertices.len(), &triangles) {
        let volume = enclosed(vertices, shell.iter().copied()).map_or(0.0, |shell| shell.mass());
        let is_filled = |hull: &Shape| hull.at_unit_density().is_some_and(|hull| volume >= CONVEX_FILL * hull.mass());
        match hull_of(vertices, &shell).ok().filter(is_filled) {
            Some(hull) => hulls.push(hull),
            None => concave.extend(shell),
        }
        sum += volume;
    }
    // Volumes that add up to more than the whole mean that one surface is a cavity in another.
    if CONVEX_FILL * sum > whole.mass() { (Vec::new(), triangles) } else { (hulls, concave) }
}

/// Cuts a grid of voxels. A piece is the hull of the surface in its voxels and of those inside.
fn pieces(vertices: &[Vector], triangles: &[[u32; 3]]) -> Result<Vec<Shape>> {
    // The grid spans every vertex that it is given, so unused ones would make it coarse. It is laid about a unit box,
    // since parry's tolerances are absolute.
    let used = used(triangles);
    let corners = || used.iter().map(|&vertex| vertices[vertex as usize]);
    let low = corners().fold(Vector::repeat(f32::MAX), |low, corner| low.inf(&corner));
    let size = corners().map(|corner| (corner - low).max()).fold(0.0, f32::max);
    if size == 0.0 {
        return Ok(Vec::new());
    }
    let points: Vec<_> = corners().map(|corner| to_glam((corner - low) / size)).collect();
    let place = |vertex: u32| used.partition_point(|&other| other < vertex) as u32;
    let triangles: Vec<_> = triangles.iter().map(|triangle| triangle.map(place)).collect();

    let grid = VoxelSet::voxelize(&points, &triangles, CELLS, FillMode::FloodFill { detect_cavities: false }, false);
    let (origin, cell) = (grid.origin.as_dvec3(), f64::from(grid.scale));
    let in_cells = |vertex: u32| (points[vertex as usize].as_dvec3() - origin) / cell;
    let surface = triangles.iter().map(|triangle| triangle.map(in_cells).to_vec()).collect();
    let mut parts = Vec::new();
    for piece in (Piece { voxels: grid.voxels().to_vec(), surface }).cut_up() {
        let points = piece.surface.iter().flatten().copied().chain(inner_corners(&piece.voxels));
        let points: Vec<Vector> =
            points.map(|point| low + from_glam((origin + point * cell).as_vec3()) * size).collect();
        if !points.is_empty() {
            // The margin must also outgrow the round-off of a mesh that lies far from its origin.
            parts.push(solid_hull(&points, (SHEET * grid.scale * size).max(1e-5 * low.norm()))?);
        }
    }
    Ok(parts)
}

/// The outer corners of the first and the last voxel in each row that are wholly inside the mesh, in cells.
fn inner_corners(voxels: &[Voxel]) -> impl Iterator<Item = DVec3> {
    let mut rows: BTreeMap<[i32; 2], [i32; 2]> = BTreeMap::new();
    for [x, y, z] in voxels.iter().filter(|voxel| !voxel.is_on_surface).map(|voxel| voxel.coords.to_array()) {
        let ends = rows.entry([x, y]).or_insert([z; 2]);
        *ends = [ends[0].min(z), ends[1].max(z)];
    }
    rows.into_iter().flat_map(|([x, y], [first, last])| {
        let cells = (0..8).map(move |at| [x + (at & 1), y + (at >> 1 & 1), if at < 4 { first } else { last + 1 }]);
        cells.map(|cell| DVec3::from(cell.map(f64::from)) - 0.5)
    })
}

/// The hull of `points`, grown by `margin` m if they are flat: a sheet has no volume, but it must still stop things.
fn solid_hull(points: &[Vector], margin: f32) -> Result<Shape> {
    let steps = [Vector::x(), Vector::y(), Vector::z()].map(|axis| [axis * margin, axis * -margin]);
    let grown = || Shape::hull(points.iter().flat_map(|point| steps.iter().flatten().map(move |step| point + step)));
    let hull = Shape::hull(points.iter().copied()).ok().filter(|hull| hull.inner_radius() >= 0.1 * margin);
    let hull = hull.map_or_else(grown, Ok)?;
    // A hull keeps all the points that it is given, for snapshots.
    let Geometry::Hull { vertices } = hull.geometry() else { return Ok(hull) };
    Shape::hull(vertices.iter().copied())
}
