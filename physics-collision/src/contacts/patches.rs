//! From manifolds to the patches that solvers take, with the forces of the last step carried over.

use crate::Shape;
use crate::internal::Manifold;
use crate::manifold::{Curvature, curvature, is_polyhedron};
use physics_constraints::contact::{Contact, FLAT, NO_POINT, Patch, PatchState};
use physics_core::internal::Portable;
use physics_core::math::{offset, perpendicular};
use physics_core::{LocalPose, Point, Pose, Vector};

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

/// Where two colliders and their bodies are.
pub(super) struct Site {
    pub poses: [Pose; 2],
    /// The second collider in the first's frame.
    pub relative: LocalPose,
    /// From each centre of mass to the second collider's origin. Points are measured from there, since the first
    /// collider's origin may be a kilometre away.
    arms: [Vector; 2],
}

impl Site {
    #[inline]
    pub fn new(poses: [Pose; 2], centres: [Point; 2]) -> Self {
        Self {
            poses,
            relative: poses[0].relative(&poses[1]),
            arms: centres.map(|centre| offset(centre, poses[1].position)),
        }
    }

    /// From each centre of mass to a point in the first collider's frame, in the world's axes.
    #[inline]
    pub fn arms_to(&self, point: Vector) -> [Vector; 2] {
        let from_origin = self.poses[0].rotation * (point - self.relative.translation.vector);
        self.arms.map(|arm| arm + from_origin)
    }

    /// A manifold's patch. If it lies ahead, `moves` are each body's travel and turn until then.
    #[inline]
    pub fn patch(
        &self,
        pair: &Pair,
        shapes: [&Shape; 2],
        manifold: &Manifold,
        slop: f32,
        moves: Option<[[Vector; 2]; 2]>,
    ) -> Patch {
        /// A solver takes the points in order, and converges best if each is far from the one before.
        const ORDER: [[usize; 4]; 2] = [[0, 1, 2, 3], [0, 2, 1, 3]];
        let (points, turn, tolerance) = (manifold.points(), self.poses[0].rotation, tolerance(pair.size));
        let normal = turn * manifold.normal;
        // Three points that touch hold the bodies flat. Any tilt is then only the give of the contact.
        let follows = points.len() < 3 || points.iter().filter(|point| point.gap < tolerance).count() < 3;
        let (tangent, curvature_radii, sharp) =
            if follows { self.curvatures(shapes, manifold, normal) } else { (perpendicular(normal), [0.0; 2], 0) };

        // Friction acts at the centre of the points that touch, or that will touch first.
        let (mut weights, mut centre, mut gap) = ([1.0; 4], points[0].position, points[0].gap);
        if points.len() > 1 {
            let nearest = points.iter().fold(f32::MAX, |least, point| least.min(point.gap)).max(0.0);
            let mut sum = 0.0;
            for (weight, point) in weights.iter_mut().zip(points) {
                *weight = (2.0 - (point.gap - nearest) / tolerance).clamp(0.0, 1.0);
                sum += *weight;
            }
            weights = weights.map(|weight| weight / sum);
            centre +=
                points.iter().zip(weights).map(|(point, weight)| (point.position - centre) * weight).sum::<Vector>();
            gap = points.iter().zip(weights).map(|(point, weight)| point.gap * weight).sum();
        }
        let middle = turn * (centre - self.relative.translation.vector);
        let mut patch = Patch {
            state: PatchState { gaps: [NO_POINT; 4], ..PatchState::default() },
            normal,
            friction: pair.friction,
            first_arm: self.arms[0] + middle - normal * (gap / 2.0),
            restitution: pair.restitution,
            second_arm: self.arms[1] + middle + normal * (gap / 2.0),
            tolerance,
            tangent,
            radius: 0.0,
            places: [[0.0; 4]; 2],
            ids: [folded(points[0].id); 4],
            parts: manifold.parts,
            preload: 0.0,
            len: manifold.len,
            curvature_radii,
            follows,
            sharp,
            is_ahead: moves.is_some(),
            surface: None,
        };
        patch.state.gaps[0] = points[0].gap + slop;
        if points.len() > 1 {
            let along = turn.inverse_transform_vector(&tangent);
            let across = manifold.normal.cross(&along);
            for (place, &index) in ORDER[usize::from(points.len() == 4)][..points.len()].iter().enumerate() {
                let (point, from_centre) = (points[index], points[index].position - centre);
                let (u, v) = (from_centre.dot(&along), from_centre.dot(&across));
                (patch.places[0][place], patch.places[1][place]) = (u, v);
                (patch.state.gaps[place], patch.ids[place]) = (point.gap + slop, folded(point.id));
                patch.radius += weights[index] * (u * u + v * v).sqrt();
            }
        }
        if let Some(moves) = moves {
            backdate(&mut patch, moves);
        }
        patch
    }

    /// A patch's tangent, which lies along a rim if there is one, its radii of curvature, and where it is sharp.
    #[inline]
    fn curvatures(&self, shapes: [&Shape; 2], manifold: &Manifold, normal: Vector) -> (Vector, [f32; 2], u8) {
        let outwards = [manifold.normal, self.relative.rotation.inverse_transform_vector(&-manifold.normal)];
        let (mut tangent, mut radii, mut sharp) = (None, [0.0; 2], 0);
        for side in 0..2 {
            // Against a face, a polyhedron is sharp whichever way it lies.
            if radii[0] == FLAT && is_polyhedron(shapes[side]) {
                break;
            }
            radii[side] = match curvature(shapes[side], manifold.parts[side], outwards[side]) {
                // Only one face can carry the normal.
                Curvature::Flat if radii[0] == FLAT => 0.0,
                Curvature::Flat => FLAT,
                Curvature::Round(radius) => radius,
                Curvature::Rim(radius, along) => {
                    let along = self.poses[side].rotation * along;
                    let is_along = tangent.get_or_insert(along).dot(&along).powi(2) > 0.5;
                    sharp |= 1 << (2 * side + usize::from(is_along));
                    radius
                }
            };
        }
        let square = tangent.and_then(|along| (along - normal * along.dot(&normal)).try_normalize(0.5));
        (square.unwrap_or_else(|| perpendicular(normal)), radii, sharp)
    }
}

/// What is kept of a patch while its contact is rewritten.
#[derive(Clone, Copy)]
struct Old {
    normal: Vector,
    tangent: Vector,
    arm: Vector,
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
        let loaded = contact.iter().filter(|patch| patch.state.forces != [0.0; 4]);
        self.old.extend(loaded.map(|&Patch { normal, tangent, second_arm, state, preload, ids, len, .. }| Old {
            normal,
            tangent,
            arm: second_arm,
            state,
            preload,
            ids,
            len: len.into(),
        }));
        contact.clear();
    }

    /// Gives each new patch the forces of the nearest old one that faces the same way.
    #[inline]
    pub fn carry_forces(&mut self, contact: &mut Contact) {
        for patch in contact.iter_mut() {
            let alike = self.old.iter().enumerate().filter(|(_, old)| old.normal.dot(&patch.normal) > SAME_NORMAL);
            let distance = |old: &Old| (old.arm - patch.second_arm).norm_squared();
            if let Some((place, _)) = alike.min_by(|(_, a), (_, b)| distance(a).order(&distance(b))) {
                inherit(patch, &self.old.swap_remove(place));
            }
        }
    }
}

/// Half of an id is enough to tell four points apart.
#[inline]
fn folded(id: u32) -> u16 {
    (id ^ id >> 16) as u16
}

/// Widens the gaps by what the bodies close before they get there.
fn backdate(patch: &mut Patch, [[first_travel, first_turn], [second_travel, second_turn]]: [[Vector; 2]; 2]) {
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
    let (cos, sin) = (old.tangent.dot(&patch.tangent), old.normal.cross(&old.tangent).dot(&patch.tangent));
    let turned =
        |[along, across, about, _]: [f32; 4]| [along * cos + across * sin, across * cos - along * sin, about, 0.0];
    (state.friction, state.slip) = (turned(old.state.friction), turned(old.state.slip));
    if patch.surface.is_some() {
        let [along, across, about] = old.state.resistance();
        let [along, across, about, _] = turned([along, across, about, 0.0]);
        state.set_resistance([along, across, about]);
    }
}
