//! The offsets and angles of a gimbal, and their gradients, from the poses of its two bodies.
//!
//! The second frame is turned from the first by `Rx(α) Rz(γ) Ry(β)`, as in the joints' own kernel. Slots 0 to 2 are the
//! offsets, and 3 to 5 are α, β and γ.

use std::f64::consts::TAU;

use physics_core::internal::Portable;
use physics_core::nalgebra::Matrix3;
use physics_scene::model::{Frame, Rotation, Vector};

use crate::{Pose, RigidBody};

pub(super) fn frame_of(pose: Pose) -> Frame {
    Frame::from_parts(pose.position.coords.into(), Rotation::new_unchecked(pose.rotation.into_inner().cast()))
}

pub(super) fn pose_of(frame: &Frame) -> Pose {
    Pose::new(frame.translation.vector, crate::Rotation::new_unchecked(frame.rotation.normalize().cast()))
}

/// Of a body's material at a point of the world, in m/s.
pub(super) fn velocity_at(body: &RigidBody, point: Vector) -> Vector {
    body.velocity().cast() + body.angular_velocity().cast().cross(&(point - body.centre_of_mass().coords))
}

/// A joint's two frames in the world.
pub(super) struct Gimbal {
    pub frames: [Frame; 2],
    /// The second's axes in the first.
    axes: Matrix3<f64>,
}

impl Gimbal {
    pub fn new(poses: [Pose; 2], frames: &[Frame; 2]) -> Self {
        let frames = [0, 1].map(|side| frame_of(poses[side]) * frames[side]);
        Self { frames, axes: (frames[0].rotation.inverse() * frames[1].rotation).to_rotation_matrix().into_inner() }
    }

    /// Where it acts.
    pub fn anchor(&self) -> Vector {
        self.frames[1].translation.vector
    }

    /// In m or rad. Of the angles that differ by whole turns, it is the one `near` a value.
    pub fn value(&self, slot: usize, near: f64) -> f64 {
        let axes = &self.axes;
        let angle = match slot {
            0..3 => return self.gradient(slot).dot(&(self.anchor() - self.frames[0].translation.vector)),
            3 => f64::angle_of(axes.m32, axes.m22),
            4 => f64::angle_of(axes.m13, axes.m11),
            _ => return f64::angle_of(-axes.m12, (axes.m22 * axes.m22 + axes.m32 * axes.m32).sqrt()),
        };
        angle + TAU * ((near - angle) / TAU).round()
    }

    /// A coordinate's rate is this, dotted with the second body's velocity at the anchor or its spin, less the first's.
    pub fn gradient(&self, slot: usize) -> Vector {
        let [x, y, z] = [self.axes.m12, self.axes.m22, self.axes.m32];
        let square = (y * y + z * z).max(1e-6);
        self.frames[0].rotation
            * match slot {
                0..3 => Vector::ith(slot, 1.0),
                3 => Vector::new(1.0, -x * y / square, -x * z / square),
                4 => Vector::new(0.0, y, z) / square,
                _ => Vector::new(0.0, -z, y) / square.sqrt(),
            }
    }

    /// The velocity or the spin that a unit rate of one coordinate gives the second body.
    pub fn direction(&self, slot: usize) -> Vector {
        match slot {
            3 => self.frames[0].rotation * Vector::x(),
            4 => self.frames[1].rotation * Vector::y(),
            _ => self.gradient(slot),
        }
    }

    /// In m/s or rad/s.
    pub fn rate(&self, slot: usize, [first, second]: [&RigidBody; 2]) -> f64 {
        self.gradient(slot).dot(&match slot {
            0..3 => velocity_at(second, self.anchor()) - velocity_at(first, self.anchor()),
            _ => (second.angular_velocity() - first.angular_velocity()).cast(),
        })
    }
}
