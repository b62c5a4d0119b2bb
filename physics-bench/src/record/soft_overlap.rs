//! How deep soft bodies are in colliders and in one another.
//!
//! A depth is the shortest move that would part one vertex, segment or triangle from what it is in. It is taken from
//! the surface as it is drawn, without the body's thickness. What is pinned or attached may lie anywhere.

use std::collections::HashSet;

use physics_world::collision::Placement;
use physics_world::math::{offset, perpendicular};
use physics_world::prelude::*;
use physics_world::scene::Simulation;
use physics_world::{ColliderSet, SoftBodyRef, SoftKind};

use super::SoftState;

/// A segment stands in a query as a capsule of this radius over its length.
const SLENDERNESS: f32 = 0.01;

type Bounds = (Point, Point);

/// One soft body, without the elements that are held.
struct Piece<'a> {
    body: SoftBodyRef<'a>,
    state: &'a SoftState,
    held: HashSet<u32>,
    bounds: Bounds,
}

/// Reports the place and the depth in m of each overlap, and of each vertex that rests within `margin` of a surface.
///
/// `states` say where the bodies are and how they have torn. The simulation gives all else.
pub(super) fn find(simulation: &Simulation, states: &[SoftState], margin: f32, found: &mut dyn FnMut(Point, f32)) {
    let world = simulation.world();
    let pieces = simulation.soft_bodies().iter().zip(states).filter_map(|((_, id), state)| {
        let body = world.soft_body(id).ok().filter(|body| body.is_enabled())?;
        let held = body.pins().iter().copied().chain(body.attachments().map(|(vertex, _)| vertex)).collect();
        Some(Piece { body, state, held, bounds: bounds(state.positions.iter().copied())? })
    });
    let pieces = Vec::from_iter(pieces);
    for (place, piece) in pieces.iter().enumerate() {
        let filter = QueryFilter::new().layers(piece.body.layers()).mask(piece.body.mask());
        let near = piece.colliders_near(world.colliders(), &filter, margin);
        piece.against(world.colliders(), &filter, &near, margin, found);

        let meets = |&(index, other): &(usize, &Piece)| {
            let layers_meet =
                piece.body.layers() & other.body.mask() != 0 && other.body.layers() & piece.body.mask() != 0;
            index != place && layers_meet && overlap(&piece.bounds, &other.bounds)
        };
        let others = Vec::from_iter(pieces.iter().enumerate().filter(meets).map(|(_, other)| other));
        let is_solid = piece.body.kind() == SoftKind::Solid;
        let centres = near.iter().filter(|_| is_solid).map(|(low, high)| low.lerp(high, 0.5));
        let centres = Vec::from_iter(centres.filter(|&centre| overlap(&piece.bounds, &(centre, centre))));
        let Some(surface) = (!others.is_empty() || !centres.is_empty()).then(|| piece.surface()).flatten() else {
            continue;
        };
        for other in &others {
            other.against(&surface, &QueryFilter::new(), &[piece.bounds], margin, found);
        }
        // What a solid has swallowed whole crosses none of its triangles.
        let vertices = others.iter().filter(|_| is_solid).flat_map(|other| other.free_vertices());
        let centres =
            centres.into_iter().filter(|&centre| matches!(world.colliders().at_point(centre, &filter), Ok(Some(_))));
        for point in vertices.chain(centres) {
            piece.depth_inside(&surface, point).into_iter().for_each(|depth| found(point, depth));
        }
    }
}

impl Piece<'_> {
    /// The bounds of the colliders that it could touch.
    fn colliders_near(&self, set: &ColliderSet, filter: &QueryFilter, margin: f32) -> Vec<Bounds> {
        let (low, high) = self.bounds;
        let around = Shape::cuboid(offset(low, high).add_scalar(self.body.thickness() + 2.0 * margin));
        let hits = around.and_then(|around| set.overlap_all(&around, Pose::at(low.lerp(&high, 0.5)), filter));
        hits.into_iter().flatten().filter_map(|hit| Some(set.get(hit.collider).ok()?.bounds())).collect()
    }

    /// Tests what reaches into any of the boxes `near`.
    fn against(
        &self,
        set: &ColliderSet,
        filter: &QueryFilter,
        near: &[Bounds],
        margin: f32,
        found: &mut dyn FnMut(Point, f32),
    ) {
        if near.is_empty() {
            return;
        }
        let reach = self.body.thickness() / 2.0 + margin;
        for hit in self.free_vertices().filter_map(|point| set.nearest(point, reach, filter).ok()?) {
            found(hit.point, -hit.distance);
        }
        let mut test = |shape: physics_world::Result<Shape>, pose: Pose, skin: f32| {
            let hits = shape.and_then(|shape| set.contacts(&shape, pose, 0.0, filter));
            hits.into_iter().flatten().for_each(|hit| found(hit.point, -hit.distance - skin));
        };
        let is_tested = |corners: &[u32]| {
            let own = bounds(corners.iter().map(|&corner| self.state.positions[corner as usize]));
            corners.iter().all(|corner| !self.held.contains(corner))
                && own.is_some_and(|own| near.iter().any(|other| overlap(&own, other)))
        };
        let triangles = Vec::from_iter(self.state.topology.triangles.iter().copied().filter(|own| is_tested(own)));
        if !triangles.is_empty() {
            test(self.mesh(triangles), Pose::at(self.bounds.0), 0.0);
        }
        for line in self.state.topology.lines.iter().filter(|own| is_tested(*own)) {
            let [from, to] = line.map(|end| self.state.positions[end as usize]);
            let Some(axis) = offset(from, to).try_normalize(0.0) else { continue };
            let (length, turn) = (offset(from, to).norm(), Rotation::face_towards(&perpendicular(axis), &axis));
            test(
                Shape::capsule(SLENDERNESS * length, length),
                Pose::new(from.lerp(&to, 0.5), turn),
                SLENDERNESS * length,
            );
        }
    }

    fn free_vertices(&self) -> impl Iterator<Item = Point> {
        (0..).zip(&self.state.positions).filter(|(vertex, _)| !self.held.contains(vertex)).map(|(_, &point)| point)
    }

    /// About the lowest corner of its bounds.
    fn mesh(&self, triangles: Vec<[u32; 3]>) -> physics_world::Result<Shape> {
        Shape::mesh(self.state.positions.iter().map(|&point| offset(self.bounds.0, point)), triangles)
    }

    /// Its triangles as the one collider of a set, if it has any.
    fn surface(&self) -> Option<ColliderSet> {
        let (mut set, mesh) = (ColliderSet::new(), self.mesh(self.state.topology.triangles.clone()).ok()?);
        set.insert(Collider::new(mesh), Placement::fixed(Pose::at(self.bounds.0))).ok().map(|_| set)
    }

    /// A point is inside a closed surface if a ray from it first meets the back of a triangle.
    fn depth_inside(&self, surface: &ColliderSet, point: Point) -> Option<f32> {
        // Along no axis or diagonal, where it would run through the edges of a regular mesh.
        let (direction, all) = (Vector::new(0.31, 0.83, 0.46), QueryFilter::new());
        let hit = surface.cast_ray(&Ray::new(point, direction), &all).ok()??;
        let [a, b, c] =
            self.state.topology.triangles.get(hit.part as usize)?.map(|corner| self.state.positions[corner as usize]);
        let is_inside = offset(a, b).cross(&offset(a, c)).dot(&direction) > 0.0;
        is_inside.then(|| Some(surface.nearest(point, f32::INFINITY, &all).ok()??.distance))?
    }
}

fn bounds(points: impl Iterator<Item = Point>) -> Option<Bounds> {
    points.map(|point| (point, point)).reduce(|a, b| (a.0.inf(&b.0), a.1.sup(&b.1)))
}

fn overlap(a: &Bounds, b: &Bounds) -> bool {
    (0..3).all(|axis| a.0[axis] <= b.1[axis] && b.0[axis] <= a.1[axis])
}
