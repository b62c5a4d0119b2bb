//! The convex pieces of a shape that lie in a region.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use parry3d::bounding_volume::Aabb as ParryAabb;
use parry3d::partitioning::{Bvh as ParryBvh, BvhNode};

use super::frame::widen;
use super::{Core, Frame, Solid, V};
use crate::Shape;
use crate::broad_phase::{Aabb, Traversal};
use crate::shape::Kind;
use crate::shape::convert::pack;
use crate::shape::mesh::{Index, Mesh};

/// A search that spreads out from a start, in a shape's own frame.
pub(crate) enum SearchVolume {
    /// A box that moves. It is measured in time.
    Cast { centre: V, half: V, inverse_travel: V },
    /// A ball that grows. It is measured in metres.
    Distance(V),
}

impl SearchVolume {
    pub fn cast(centre: V, half: V, travel: V) -> Self {
        // A huge factor stands for infinity, since zero times infinity is not a number.
        Self::Cast { centre, half, inverse_travel: travel.map(|x| x.recip().clamp(-1e100, 1e100)) }
    }

    /// When the search reaches a box, if it does so by `limit`.
    #[inline(always)]
    fn entry(&self, min: V, max: V, limit: f64) -> Option<f64> {
        // Plain comparisons are one instruction each, where `f64::max` has to look for NaN.
        let (larger, smaller) =
            (|a: f64, b: f64| if a > b { a } else { b }, |a: f64, b: f64| if a < b { a } else { b });
        let side = |axis: usize| {
            let slack = 1e-6 * larger(max[axis], -min[axis]);
            [min[axis] - slack, max[axis] + slack]
        };
        match self {
            Self::Cast { centre, half, inverse_travel } => {
                let (mut enter, mut leave) = (0.0, limit);
                for axis in 0..3 {
                    let [low, high] = side(axis);
                    let a = (low - half[axis] - centre[axis]) * inverse_travel[axis];
                    let b = (high + half[axis] - centre[axis]) * inverse_travel[axis];
                    (enter, leave) = (larger(enter, smaller(a, b)), smaller(leave, larger(a, b)));
                }
                (enter <= leave).then_some(enter)
            }
            Self::Distance(point) => {
                let gap = |axis: usize| larger(larger(side(axis)[0] - point[axis], point[axis] - side(axis)[1]), 0.0);
                Some(V::new(gap(0), gap(1), gap(2)).norm()).filter(|&gap| gap <= limit)
            }
        }
    }

    /// The same search in `f32`, which reaches everything no later.
    fn traversal(&self) -> Traversal {
        match self {
            Self::Cast { centre, half, inverse_travel } => {
                let start = Aabb::between((centre - half).into(), (centre + half).into());
                Traversal::Cast(start, pack(inverse_travel.map(|x| x.recip() as f32)))
            }
            &Self::Distance(point) => Traversal::Distance(Aabb::between(point.into(), point.into())),
        }
    }

    /// A box around all that is within `limit`, and within `bounds`.
    fn clipped(&self, limit: f64, bounds: ParryAabb) -> ParryAabb {
        let (min, max) = match self {
            Self::Cast { centre, half, inverse_travel } => {
                let end = centre + inverse_travel.map(|x| limit / x);
                (centre.inf(&end) - half, centre.sup(&end) + half)
            }
            Self::Distance(point) => (point.add_scalar(-limit), point.add_scalar(limit)),
        };
        let [min, max] = [min, max].map(|corner| parry3d::math::Vector::from_array(corner.map(|x| x as f32).into()));
        ParryAabb::new(min.clamp(bounds.mins, bounds.maxs), max.clamp(bounds.mins, bounds.maxs))
    }
}

/// The shape as one piece, if it is convex or a plane.
#[inline]
pub(crate) fn whole(shape: &Shape) -> Option<Solid<'_>> {
    let (core, convex_radius) = match *shape.kind() {
        Kind::Round { radius, half_height: 0.0 } => (Core::Point, radius),
        Kind::Cuboid { half } => (Core::Cuboid(widen(half.into())), 0.0),
        Kind::Plane => (Core::Plane(V::y()), 0.0),
        Kind::Mesh(_) | Kind::Compound(_) => return None,
        _ => return Solid::of_parry(&**shape.as_parry()),
    };
    Some(Solid { core, convex_radius: convex_radius.into(), frame: Frame::IDENTITY })
}

/// A box around a shape that is not a plane.
pub(crate) fn local_bounds(shape: &Shape) -> Solid<'static> {
    let bounds = shape.as_parry().compute_local_aabb();
    let (min, max) = (widen(bounds.mins), widen(bounds.maxs));
    Solid { core: Core::Cuboid((max - min) * 0.500_001), convex_radius: 0.0, frame: Frame::at((min + max) / 2.0) }
}

/// Visits the pieces that the search may reach by `limit`, roughly the nearer first. A visit can lower the limit.
pub(crate) fn visit_parts(
    shape: &Shape,
    volume: &SearchVolume,
    limit: &mut f64,
    visit: &mut dyn FnMut(u32, &Solid, &mut f64),
) {
    let parry = shape.as_parry();
    if let Some(solid) = whole(shape) {
        visit(0, &solid, limit);
    } else if let Kind::Mesh(mesh) = shape.kind() {
        let mut triangle = |part: u32, limit: &mut f64| visit_triangle(mesh, part, volume, limit, visit);
        match mesh.index {
            Index::Bvh(ref tree) => {
                let rounded_up = |limit: f64| (limit as f32).next_up();
                tree.nearest_first(volume.traversal(), &mut rounded_up(*limit), &mut |part| {
                    triangle(part, limit);
                    rounded_up(*limit)
                });
            }
            Index::Grid { rows, columns, .. } => {
                let bounds = parry.compute_local_aabb();
                let grid = Grid { mesh, rows, columns, volume, heights: [bounds.mins.y, bounds.maxs.y].map(f64::from) };
                grid.visit([0..rows - 1, 0..columns - 1], limit, &mut triangle);
            }
        }
    } else if let Some(composite) = parry.as_composite_shape() {
        visit_leaves(composite.bvh(), volume, limit, &mut |part, limit| {
            composite.map_part_at(part, &mut |pose, piece, _| {
                if let Some(solid) = Solid::of_parry(piece) {
                    visit(part, &Solid { frame: pose.map_or(Frame::IDENTITY, Frame::of_parry), ..solid }, limit);
                }
            });
        });
    } else if let Some(voxels) = parry.as_voxels() {
        let half = widen(voxels.voxel_size()).abs() / 2.0;
        let nearby = volume.clipped(*limit, parry.compute_local_aabb());
        for voxel in voxels.voxels_intersecting_local_aabb(&nearby).filter(|voxel| !voxel.state.is_empty()) {
            let centre = widen(voxel.center);
            if volume.entry(centre - half, centre + half, *limit).is_some() {
                let solid = Solid { core: Core::Cuboid(half), convex_radius: 0.0, frame: Frame::at(centre) };
                visit(voxel.linear_id.flat_id() as u32, &solid, limit);
            }
        }
    }
}

#[inline]
fn visit_triangle(
    mesh: &Mesh,
    part: u32,
    volume: &SearchVolume,
    limit: &mut f64,
    visit: &mut dyn FnMut(u32, &Solid, &mut f64),
) {
    let [a, b, c] = mesh.triangles[part as usize].map(|vertex| mesh.vertices[vertex as usize].cast::<f64>());
    if volume.entry(a.inf(&b).inf(&c), a.sup(&b).sup(&c), *limit).is_some() && (b - a).cross(&(c - a)) != V::zeros() {
        visit(part, &Solid::bare(Core::Triangle([a, b, c])), limit);
    }
}

fn visit_leaves(tree: &ParryBvh, volume: &SearchVolume, limit: &mut f64, visit: &mut dyn FnMut(u32, &mut f64)) {
    let (limit, visit) = (Cell::from_mut(limit), RefCell::new(visit));
    let order = |node: &BvhNode, _| {
        let reached = volume.entry(widen(node.mins()), widen(node.maxs()), limit.get());
        reached.map_or(f32::MAX, |when| when.min(1e30) as f32)
    };
    tree.find_best::<f32>(f32::MAX, order, |part, _| {
        let mut lowered = limit.get();
        visit.borrow_mut()(part, &mut lowered);
        limit.set(lowered);
        None
    });
}

/// A heightfield, searched by halving its rows and columns of cells.
struct Grid<'a> {
    mesh: &'a Mesh,
    rows: usize,
    columns: usize,
    heights: [f64; 2],
    volume: &'a SearchVolume,
}

impl Grid<'_> {
    fn reached(&self, [rows, columns]: &[Range<usize>; 2], limit: f64) -> Option<f64> {
        let corner = |row: usize, column: usize, height: f64| {
            let vertex = self.mesh.vertices[row * self.columns + column];
            V::new(vertex.x.into(), height, vertex.z.into())
        };
        let (a, b) =
            (corner(rows.start, columns.start, self.heights[0]), corner(rows.end, columns.end, self.heights[1]));
        self.volume.entry(a.inf(&b), a.sup(&b), limit)
    }

    fn visit(&self, cells: [Range<usize>; 2], limit: &mut f64, visit: &mut impl FnMut(u32, &mut f64)) {
        let axis = usize::from(cells[1].len() > cells[0].len());
        if cells[axis].len() == 1 {
            let first = (cells[1].start * (self.rows - 1) + cells[0].start) as u32;
            visit(first, limit);
            return visit(first + self.mesh.triangles.len() as u32 / 2, limit);
        }
        let middle = cells[axis].start.midpoint(cells[axis].end);
        let mut halves = [cells.clone(), cells];
        (halves[0][axis].end, halves[1][axis].start) = (middle, middle);
        let mut halves = halves.map(|half| (self.reached(&half, *limit), half));
        if halves[1].0 < halves[0].0 {
            halves.swap(0, 1);
        }
        for (reached, half) in halves {
            if reached.is_some_and(|when| when <= *limit) {
                self.visit(half, limit, visit);
            }
        }
    }
}
