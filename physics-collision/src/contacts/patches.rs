//! From manifolds to the patches that solvers take, with the forces of the last step carried over.

use crate::Shape;
use crate::internal::Manifold;
use crate::manifold::{Curvature, curvature, is_polyhedron};
use crate::shape::convert::{Frame, axes_of, pack, relative_axes, unpack};
use crate::shape::portable::PortableVector;
use crate::shape::wide::Vectors;
use glamx::{Mat3A, Vec3A, Vec4};
use physics_constraints::contact::{Contact, FLAT, NO_POINT, Patch, PatchState};
use physics_core::math::{offset, perpendicular};
use physics_core::{Point, Pose};

use super::Pair;

/// The most patches of one contact.
pub(super) const MOST_PATCHES: usize = 1 << 12;
/// A patch takes over from an old one whose normal is within this cosine of its own.
const SAME_NORMAL: f32 = 0.9;

/// The overlap in m that counts as an error between shapes of this size.
#[inline]
pub(super) fn tolerance(size: f32) -> f32 {
    (0.02 * size).min(0.002)
}

/// Each body's travel and turn.
pub(super) type Moves = [[Vec3A; 2]; 2];

/// Where two colliders and their bodies are.
pub(super) struct Site {
    /// The first collider's, in the world.
    pub axes: Mat3A,
    /// The second collider in the first's frame.
    pub relative: Frame,
    /// From each centre of mass to the second collider's origin. Points are measured from there, since the first
    /// collider's origin may be a kilometre away.
    arms: [Vec3A; 2],
}

impl Site {
    #[inline(always)]
    pub fn new([first, second]: [&Pose; 2], [first_centre, second_centre]: [Point; 2]) -> Self {
        let axes = axes_of(&first.rotation);
        let relative = Frame {
            axes: relative_axes(&first.rotation, &second.rotation),
            origin: axes.transpose() * pack(offset(first.position, second.position)),
        };
        let arm = |centre: Point| pack(offset(centre, second.position));
        Self { axes, relative, arms: [arm(first_centre), arm(second_centre)] }
    }

    /// From each centre of mass to a point in the first collider's frame, in the world's axes.
    #[inline(always)]
    pub fn arms_to(&self, point: Vec3A) -> [Vec3A; 2] {
        let from_origin = self.axes * (point - self.relative.origin);
        [self.arms[0] + from_origin, self.arms[1] + from_origin]
    }

    /// A manifold's patch, as yet with no friction or restitution. `slop` is added to its gaps.
    #[inline(always)]
    pub fn patch(&self, pair: &Pair, shapes: [&Shape; 2], manifold: &Manifold, slop: f32) -> Patch {
        /// By their number. A solver takes the points in order, and converges best if each is far from the one before.
        const ORDER: [[usize; 4]; 5] = [[0; 4], [0; 4], [0, 1, 0, 0], [0, 1, 2, 0], [0, 2, 1, 3]];
        let (len, tolerance) = (usize::from(manifold.len), tolerance(pair.size));
        let (local_normal, first) = (pack(manifold.normal), &manifold.points[0]);
        let (normal, exists) =
            (self.axes * local_normal, Vec4::new(0.0, 1.0, 2.0, 3.0).cmplt(Vec4::splat(manifold.len.into())));
        // Three points that touch hold the bodies flat. Any tilt is then only the give of the contact.
        let follows = len < 3 || manifold.points().iter().filter(|point| point.gap < tolerance).count() < 3;
        let (along, curvature_radii, sharp) =
            if follows { self.curvatures(shapes, manifold) } else { (None, [0.0; 2], 0) };
        let square = along.map(|along| self.axes * along).map(|along| along - normal * along.dot(normal));
        let square = square.filter(|square| square.length_squared() > 0.25).map(Vec3A::unit);
        let tangent = square.unwrap_or_else(|| pack(perpendicular(unpack(normal))));

        // Friction acts at the centre of the points that touch, or that will touch first.
        let (mut centre, mut gap, mut radius, mut places) = (pack(first.position), first.gap, 0.0, [Vec4::ZERO; 2]);
        let (mut gaps, mut ids) = (Vec4::splat(NO_POINT).with_x(gap), [folded(first.id); 4]);
        if len > 1 {
            let points = ORDER[len].map(|index| &manifold.points[index & 3]);
            (gaps, ids) = (
                Vec4::select(exists, points.map(|point| point.gap).into(), gaps),
                points.map(|point| folded(point.id)),
            );
            let sum = |lanes: Vec4| (lanes.x + lanes.y) + (lanes.z + lanes.w);
            let weights = (2.0 - (gaps - gaps.min_element().max(0.0)) / tolerance).max(Vec4::ZERO).min(Vec4::ONE);
            let weights = weights / sum(weights);
            let offsets = Vectors::new(points.map(|point| pack(point.position) - centre));
            let [a, b, c, d] = (offsets * weights).with(gaps * weights);
            let mean = (a + b) + (c + d);
            let from_centre = offsets - Vectors::splat(Vec3A::from_vec4(mean));
            (centre, gap) = (centre + Vec3A::from_vec4(mean), mean.w);
            let along = self.axes.transpose() * tangent;
            places = [along, local_normal.crossed(along)]
                .map(|axis| Vec4::select(exists, from_centre.along(axis), Vec4::ZERO));
            radius = sum(weights * (places[0] * places[0] + places[1] * places[1]).sqrt());
        }
        let ([first_arm, second_arm], half_gap) = (self.arms_to(centre), normal * (gap / 2.0));
        Patch {
            state: PatchState { gaps: (gaps + slop).into(), ..PatchState::default() },
            normal: unpack(normal),
            friction: 0.0,
            first_arm: unpack(first_arm - half_gap),
            restitution: 0.0,
            second_arm: unpack(second_arm + half_gap),
            tolerance,
            tangent: unpack(tangent),
            radius,
            places: places.map(Into::into),
            ids,
            parts: manifold.parts,
            preload: 0.0,
            len: manifold.len,
            curvature_radii,
            follows,
            sharp,
            is_ahead: false,
            surface: None,
        }
    }

    /// The direction of a rim in the first collider's frame if there is one, the radii of curvature, and where it is sharp.
    #[inline(always)]
    fn curvatures(&self, shapes: [&Shape; 2], manifold: &Manifold) -> (Option<Vec3A>, [f32; 2], u8) {
        let (mut tangent, mut radii, mut sharp) = (None, [0.0; 2], 0);
        for side in 0..2 {
            // Against a face, a polyhedron is sharp whichever way it lies.
            if radii[0] == FLAT && is_polyhedron(shapes[side]) {
                break;
            }
            radii[side] = match curvature(shapes[side], manifold.parts[side], self.outwards(manifold, side)) {
                // Only one face can carry the normal.
                Curvature::Flat if radii[0] == FLAT => 0.0,
                Curvature::Flat => FLAT,
                Curvature::Round(radius) => radius,
                Curvature::Rim(radius, along) => {
                    let along = if side == 0 { along } else { self.relative.axes * along };
                    let is_along = tangent.get_or_insert(along).dot(along).powi(2) > 0.5;
                    sharp |= 1 << (2 * side + usize::from(is_along));
                    radius
                }
            };
        }
        (tangent, radii, sharp)
    }

    /// The normal of one collider's surface, in its own frame.
    #[inline(always)]
    pub fn outwards(&self, manifold: &Manifold, side: usize) -> Vec3A {
        if side == 0 { pack(manifold.normal) } else { self.relative.local_direction(-pack(manifold.normal)) }
    }
}

/// What is kept of a patch while its contact is rewritten.
#[derive(Clone, Copy)]
struct Old {
    normal: Vec3A,
    tangent: Vec3A,
    arm: Vec3A,
    state: PatchState,
    preload: f32,
    ids: [u16; 4],
    len: usize,
}

#[derive(Clone, Default)]
pub(super) struct Writer {
    old: Vec<Old>,
}

impl Writer {
    #[inline]
    pub fn begin(&mut self, contact: &mut Contact) {
        self.old.clear();
        for &Patch { normal, tangent, second_arm, state, preload, ids, len, .. } in contact.iter() {
            if Vec4::from(state.forces) != Vec4::ZERO {
                let (normal, tangent, arm) = (pack(normal), pack(tangent), pack(second_arm));
                self.old.push(Old { normal, tangent, arm, state, preload, ids, len: len.into() });
            }
        }
        contact.clear();
    }

    /// Gives each new patch the forces of the nearest old one that faces the same way.
    #[inline]
    pub fn carry_forces(&mut self, contact: &mut Contact) {
        for patch in contact.iter_mut() {
            let (normal, arm, mut nearest) = (pack(patch.normal), pack(patch.second_arm), (f32::INFINITY, usize::MAX));
            for (place, old) in self.old.iter().enumerate() {
                let distance = old.arm.distance_squared(arm);
                if old.normal.dot(normal) > SAME_NORMAL && distance < nearest.0 {
                    nearest = (distance, place);
                }
            }
            if let Some(old) = self.old.get_mut(nearest.1) {
                inherit(patch, old);
                // With no normal it is like no other patch, so none takes its forces again.
                old.normal = Vec3A::ZERO;
            }
        }
    }
}

/// Half of an id is enough to tell four points apart.
#[inline]
fn folded(id: u32) -> u16 {
    (id ^ id >> 16) as u16
}

/// Widens the gaps of a patch that lies ahead by what the bodies close in `moves`, before they get there.
pub(super) fn backdate(patch: &mut Patch, moves: Moves) {
    let [[first_travel, first_turn], [second_travel, second_turn]] = moves.map(|both| both.map(unpack));
    patch.is_ahead = true;
    for index in 0..patch.len.into() {
        let first = first_travel + first_turn.cross(&(patch.first_arm + patch.point(index)));
        let second = second_travel + second_turn.cross(&(patch.second_arm + patch.point(index)));
        patch.state.gaps[index] += (first - second).dot(&patch.normal).max(0.0);
    }
}

#[inline]
fn inherit(patch: &mut Patch, old: &Old) {
    patch.preload = old.preload;
    let (len, state) = (usize::from(patch.len), &mut patch.state);
    if len == 1 {
        state.forces[0] = old.state.forces.iter().sum();
    } else {
        // The force of a point that is gone is shared by the points that are new, or else by all that touch.
        let (mut left, mut is_new) = (old.state.forces, [false; 4]);
        for index in 0..len {
            match old.ids[..old.len].iter().position(|&id| id == patch.ids[index]) {
                Some(place) => state.forces[index] = std::mem::take(&mut left[place]),
                None => is_new[index] = true,
            }
        }
        let left: f32 = left.iter().sum();
        if left > 0.0 {
            let touches = state.gaps.map(|gap| gap < patch.tolerance);
            let fresh = [0, 1, 2, 3].map(|index| touches[index] && is_new[index]);
            let heirs = if fresh.contains(&true) { fresh } else { touches };
            let share = left / heirs.iter().filter(|&&heir| heir).count().max(1) as f32;
            state.forces.iter_mut().zip(heirs).for_each(|(force, heir)| *force += if heir { share } else { 0.0 });
        }
    }
    let (cos, sin) = (old.tangent.dot(pack(patch.tangent)), old.normal.crossed(old.tangent).dot(pack(patch.tangent)));
    let turned =
        |[along, across, about, _]: [f32; 4]| [along * cos + across * sin, across * cos - along * sin, about, 0.0];
    (state.friction, state.slip) = (turned(old.state.friction), turned(old.state.slip));
    if patch.surface.is_some() {
        let [along, across, about] = old.state.resistance();
        let [along, across, about, _] = turned([along, across, about, 0.0]);
        state.set_resistance([along, across, about]);
    }
}
