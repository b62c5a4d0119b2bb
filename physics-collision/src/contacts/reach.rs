//! How far a turn of a body can move the surfaces of its colliders.

use crate::Geometry::{Capsule, Cone, Cuboid, Cylinder, Sphere};
use crate::internal::Placed;
use crate::shape::convert::{pack, to_glam_rotation, unpack};
use crate::shape::portable::PortableVector;
use glamx::{Vec3A, Vec4};
use physics_core::keep::{CloneInPlace, Keep};
use physics_core::{BodyKind, RigidBody, Vector};
use smallvec::SmallVec;

/// Stands in for the reach of a plane, in m.
const FARTHEST_REACH: f32 = 1e6;
/// A collider is on an axis if turning about that moves its surface by under this share of its size for each radian.
const ON_AXIS: f32 = 1e-4;

/// A body's colliders, and the measures that they have in common.
#[derive(CloneInPlace, Debug, Default, Keep)]
pub(super) struct BodyColliders {
    /// Their indices, oldest first.
    pub colliders: SmallVec<[u32; 2]>,
    /// The most that turning by a radian can move any of their surfaces along its normal, in m.
    pub swing: f32,
    /// The smallest inner radius of any, in m.
    pub size: f32,
    /// The axis in the body's frame about which it can spin without moving any of their surfaces, or zero.
    #[keep(default, name = "spindle")]
    pub symmetry_axis: Vector,
}

impl BodyColliders {
    /// Takes out the `rising` indices.
    pub fn remove(&mut self, rising: &[u32]) {
        /// Indices that are compared at once.
        const RUN: usize = 64;
        let &[only] = rising else { return self.colliders.retain(|index| rising.binary_search(index).is_err()) };
        let start = RUN * self.colliders.chunks(RUN).rposition(|run| run.contains(&only)).unwrap_or(0);
        let place = self.colliders[start..].iter().position(|&index| index == only);
        place.map(|place| self.colliders.remove(start + place));
    }

    #[inline(always)]
    pub fn has_symmetry_axis(&self) -> bool {
        self.symmetry_axis.iter().fold(false, |any, &part| any | (part != 0.0))
    }

    /// Half of its axis of symmetry, in the world.
    #[inline(always)]
    pub fn half_axis(&self, body: &RigidBody) -> Vec3A {
        let (quaternion, own) = (Vec4::from(to_glam_rotation(&body.rotation())), pack(self.symmetry_axis));
        let about = Vec3A::from_vec4(quaternion);
        let across = about.crossed(own);
        0.5 * own + across * quaternion.w + about.crossed(across)
    }

    /// The part of the body's spin that moves its surfaces, in rad/s.
    #[inline(always)]
    pub fn surface_spin(&self, body: &RigidBody) -> f32 {
        self.attitude_and_spin(body).1
    }

    /// That part of its spin, as a vector.
    #[inline(always)]
    pub fn tilting(&self, body: &RigidBody) -> Vector {
        let spin = body.angular_velocity();
        if self.has_symmetry_axis() {
            let axis = unpack(self.half_axis(body));
            spin - axis * (4.0 * axis.dot(&spin))
        } else {
            spin
        }
    }

    /// Its quaternion or half of its axis of symmetry, and its [`surface_spin`](Self::surface_spin).
    #[inline(always)]
    pub fn attitude_and_spin(&self, body: &RigidBody) -> (Vec4, f32) {
        // Loaded as a whole register, it would bring the body's flags along as a subnormal number, which is slow.
        let spin = body.angular_velocity();
        if self.has_symmetry_axis() {
            let axis = self.half_axis(body);
            (axis.extend(0.0), 2.0 * spin.cross(&unpack(axis)).norm())
        } else {
            (to_glam_rotation(&body.rotation()).into(), spin.norm())
        }
    }
}

/// How far a collider reaches from its body's centre of mass, in m.
pub(super) fn reach_of(placed: &Placed, body: &RigidBody) -> f32 {
    (lever_of(placed, body).norm() + placed.shape.outer_radius()).min(FARTHEST_REACH)
}

/// The most that turning the body by a radian can move the collider's surface along its normal, in m.
/// It is zero for a ball about its centre.
pub(super) fn swing_of(placed: &Placed, body: &RigidBody) -> f32 {
    if body.kind() == BodyKind::Fixed {
        return 0.0;
    }
    let (outer, inner) = (placed.shape.outer_radius(), placed.inner_radius);
    match placed.shape.geometry() {
        Sphere { .. } | Capsule { .. } => reach_of(placed, body) - inner,
        Cuboid { .. } | Cylinder { .. } => {
            reach_of(placed, body) - outer + (outer * outer - inner * inner).max(0.0).sqrt()
        }
        _ => reach_of(placed, body),
    }
    .max(0.0)
}

/// The length in m that a collider's tolerances follow: half its thickness, or a share of a surface's extent.
pub(super) fn size_of(placed: &Placed) -> f32 {
    placed.shape.size().min(FARTHEST_REACH)
}

/// The unit vector in the body's frame about which it can spin without moving any surface, as a wheel or a limb can.
pub(super) fn symmetry_axis_of<'a>(
    colliders: impl Iterator<Item = &'a Placed> + Clone,
    body: &RigidBody,
) -> Option<Vector> {
    let own_axis = |placed: &Placed| {
        matches!(placed.shape.geometry(), Capsule { .. } | Cylinder { .. } | Cone { .. })
            .then(|| placed.local.rotation * Vector::y())
    };
    let axis = colliders.clone().find_map(own_axis)?;
    let is_on_axis = |placed: &Placed| {
        let own = if matches!(placed.shape.geometry(), Sphere { .. }) { Some(axis) } else { own_axis(placed) };
        own.is_some_and(|own| {
            let wobble = lever_of(placed, body).cross(&axis).norm();
            wobble + own.cross(&axis).norm() * placed.shape.outer_radius() < ON_AXIS * size_of(placed)
        })
    };
    colliders.into_iter().all(is_on_axis).then_some(axis)
}

fn lever_of(placed: &Placed, body: &RigidBody) -> Vector {
    placed.local.translation.vector - body.local_centre_of_mass()
}
