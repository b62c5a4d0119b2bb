//! The convex pieces of a shape that lie in a search volume.

use super::frame::widen;
use super::{Core, Frame, Solid, V};
use crate::Shape;
use crate::broad_phase::{Aabb, Traversal};
use crate::shape::Kind;
use crate::shape::convert::pack;
use crate::shape::mesh::{Cells, Heightfield, Mesh};

/// A volume that spreads out from a start, in a shape's own frame.
pub(crate) enum SearchVolume {
    /// A box that moves, whose limit is a time.
    Cast { centre: V, half: V, inverse_travel: V },
    /// A ball that grows, whose limit is a radius in m.
    Distance(V),
}

impl SearchVolume {
    pub fn cast(centre: V, half: V, travel: V) -> Self {
        // A huge factor stands for infinity, since zero times infinity is not a number.
        Self::Cast { centre, half, inverse_travel: travel.map(|x| x.recip().clamp(-1e100, 1e100)) }
    }

    /// When the volume reaches a box, if it does so by `limit`.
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
}

/// The shape as one piece, if it is convex or a plane.
#[inline]
pub(crate) fn whole(shape: &Shape) -> Option<Solid<'_>> {
    let (core, convex_radius) = match *shape.kind() {
        Kind::Round { radius, half_height: 0.0 } => (Core::Point, radius),
        Kind::Round { radius, half_height } => {
            (Core::Segment([-half_height, half_height].map(|y| V::new(0.0, y.into(), 0.0))), radius)
        }
        Kind::Cuboid { half } => (Core::Cuboid(widen(half)), 0.0),
        Kind::Hull(ref hull) => (Core::Hull(&hull.vertices), 0.0),
        Kind::Cylinder { radius, half_height } => {
            (Core::Cylinder { radius: radius.into(), half_height: half_height.into() }, 0.0)
        }
        Kind::Cone { radius, half_height } => {
            (Core::Cone { radius: radius.into(), half_height: half_height.into() }, 0.0)
        }
        Kind::Plane => (Core::Plane(V::y()), 0.0),
        Kind::Mesh(_) | Kind::Compound(_) => return None,
        Kind::Other(ref shape) => return Solid::of_parry(&**shape),
    };
    Some(Solid { core, convex_radius: convex_radius.into(), frame: Frame::IDENTITY })
}

/// A box around a shape that is not a plane.
pub(crate) fn local_bounds(shape: &Shape) -> Solid<'static> {
    let bounds = shape.local_aabb();
    let (min, max) = (widen(bounds.min), widen(bounds.max));
    Solid { core: Core::Cuboid((max - min) * 0.500_001), convex_radius: 0.0, frame: Frame::at((min + max) / 2.0) }
}

/// Visits the pieces that the volume may reach by `limit`, roughly the nearer first. A visit can lower the limit.
pub(crate) fn visit_parts(
    shape: &Shape,
    volume: &SearchVolume,
    limit: &mut f64,
    visit: &mut dyn FnMut(u32, &Solid, &mut f64),
) {
    let rounded_up = |limit: f64| (limit as f32).next_up();
    match shape.kind() {
        Kind::Mesh(mesh) => {
            let mut triangle = |part: u32, limit: &mut f64| {
                let [a, b, c] = mesh.corners(part).map(widen);
                if volume.entry(a.inf(&b).inf(&c), a.sup(&b).sup(&c), *limit).is_some() {
                    visit(part, &Solid::bare(Core::Triangle([a, b, c])), limit);
                }
            };
            mesh.bvh().nearest_first(volume.traversal(), &mut rounded_up(*limit), &mut |leaf| {
                match &**mesh {
                    Mesh::Indexed(_) => triangle(leaf, limit),
                    Mesh::Heightfield(field) => visit_cells(field, field.block(leaf), volume, limit, &mut triangle),
                }
                rounded_up(*limit)
            });
        }
        Kind::Compound(compound) => compound.nearest_first(volume.traversal(), rounded_up(*limit), |part| {
            let (pose, piece) = compound.posed_part(part);
            if let Some(solid) = whole(piece) {
                visit(
                    part,
                    &Solid { frame: Frame::new(pose.translation.vector.cast(), pose.rotation), ..solid },
                    limit,
                );
            }
            rounded_up(*limit)
        }),
        _ => whole(shape).iter().for_each(|solid| visit(0, solid, limit)),
    }
}

/// Searches a block of a heightfield by halving its rows and columns.
fn visit_cells(
    field: &Heightfield,
    cells: Cells,
    volume: &SearchVolume,
    limit: &mut f64,
    visit: &mut impl FnMut(u32, &mut f64),
) {
    let axis = usize::from(cells[1].len() > cells[0].len());
    if cells[axis].len() == 1 {
        return field.triangles_of(cells[0].start, cells[1].start).into_iter().for_each(|part| visit(part, limit));
    }
    let middle = cells[axis].start.midpoint(cells[axis].end);
    let mut halves = [cells.clone(), cells];
    (halves[0][axis].end, halves[1][axis].start) = (middle, middle);
    let mut halves = halves.map(|half| {
        let aabb = field.aabb(&half);
        (volume.entry(widen(aabb.min), widen(aabb.max), *limit), half)
    });
    if halves[1].0 < halves[0].0 {
        halves.swap(0, 1);
    }
    for (entry, half) in halves {
        if entry.is_some_and(|when| when <= *limit) {
            visit_cells(field, half, volume, limit, visit);
        }
    }
}
