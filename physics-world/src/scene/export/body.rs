//! Writes a `[[body]]`.

use physics_core::{Point, Rotation, Vector};

use super::collider::{self, Materials};
use super::entries::{Entries, word};
use super::{Written, body_name};
use crate::BodyRef;
use crate::scene::body::KINDS;

pub(super) fn write(body: &BodyRef, materials: &mut Materials) -> Written<Entries> {
    let colliders = body.colliders().map(|collider| collider::write(&collider, materials)).collect::<Written<_>>()?;
    let (zero, one, mass) = (Vector::zeros(), Vector::repeat(1.0), body.mass_source());
    let entries = match mass.inertia {
        Some(tensor) if tensor == physics_core::nalgebra::Matrix3::from_diagonal(&tensor.diagonal()) => {
            Entries::default().set("inertia", Point::from(tensor.diagonal()))
        }
        Some(tensor) => Entries::default().set("inertia", <[[f64; 3]; 3]>::from(tensor)),
        None => Entries::default(),
    };
    Ok(entries
        .set("name", body_name(body.id()))
        .maybe("kind", word(&KINDS[1..], body.kind()))
        .unless("position", body.position(), Point::origin())
        .unless("rotation", body.rotation(), Rotation::identity())
        .unless("velocity", body.velocity(), zero)
        .unless("angular_velocity", body.angular_velocity(), zero)
        .maybe("mass", mass.mass)
        .maybe("centre_of_mass", mass.centre.map(Point::from))
        .unless("linear_damping", body.linear_damping(), 0.0)
        .unless("angular_damping", body.angular_damping(), 0.0)
        .unless("linear_factor", body.linear_factor(), one)
        .unless("angular_factor", body.angular_factor(), one)
        .unless("gravity_scale", body.gravity_scale(), 1.0)
        .unless("force", body.constant_force(), zero)
        .unless("torque", body.constant_torque(), zero)
        .unless("bullet", body.is_bullet(), false)
        .unless("enabled", body.is_enabled(), true)
        .unless("asleep", body.is_asleep(), false)
        .unless("can_sleep", body.can_sleep(), true)
        .unless("user_data", body.user_data(), 0)
        .list("collider", colliders))
}
