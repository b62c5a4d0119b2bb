//! Rotations, with the same bits on every platform.

use physics_core::internal::Portable;
use physics_core::nalgebra::{Quaternion, Rotation3};

use super::{Frame, Rotation, Vector};

/// The turn by `angle` rad about a unit `axis`.
#[inline]
pub fn turn_about(axis: Vector, angle: f64) -> Rotation {
    let (sin, cos) = libm::sincos(angle / 2.0);
    Rotation::new_unchecked(Quaternion::from_parts(cos, axis * sin))
}

/// The frame at `origin` whose first two axes are these unit vectors.
pub fn frame_at(origin: Vector, x: Vector, y: Vector) -> Frame {
    let mut rotation = Rotation::from_rotation_matrix(&Rotation3::from_basis_unchecked(&[x, y, x.cross(&y)]));
    rotation.renormalize();
    Frame::from_parts(origin.into(), rotation)
}

/// The shortest turn from z to a unit `direction`.
pub(super) fn z_toward(direction: Vector) -> Rotation {
    let across = Vector::z().cross(&direction);
    turn_about(across.try_normalize(1e-10).unwrap_or(Vector::x()), f64::angle_of(across.norm(), direction.z))
}

/// Turns about the axes that `sequence` names in order: the moving ones in small letters, the fixed ones in capitals.
pub(super) fn euler(angles: [f64; 3], sequence: [u8; 3]) -> Rotation {
    sequence.into_iter().zip(angles).fold(Rotation::identity(), |sum, (letter, angle)| {
        let turn = turn_about(Vector::ith(usize::from(letter.to_ascii_lowercase() - b'x'), 1.0), angle);
        if letter.is_ascii_lowercase() { sum * turn } else { turn * sum }
    })
}
