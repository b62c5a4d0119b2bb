//! A ready human figure.

use super::{Bone, Skeleton};
use crate::Vector;

/// The places below are those of a figure this many metres tall.
const HEIGHT: f32 = 1.8;

impl Skeleton {
    /// A figure of this `height` in m and `mass` in kg. It stands at the origin and faces −z, with its arms down.
    ///
    /// Its 14 bones are `pelvis`, `belly`, `chest` and `head`, and then for `left_` and for `right_` in turn
    /// `upper_arm`, `forearm`, `thigh`, `shin` and `foot`.
    pub fn humanoid(height: f32, mass: f32) -> Self {
        let scale = height / HEIGHT;
        let at = |x: f32, y: f32, z: f32| Vector::new(x, y, z) * scale;
        let bone = |name: &str, from: Vector, to: Vector, radius: f32, share: f32| {
            Bone::new(name, from, to, radius * scale).mass(share * mass)
        };
        // The trunk's capsules lie across it, so that it does not roll like a log.
        let trunk = |name: &str, y: f32, half_width: f32, radius: f32, share: f32, joint: f32| {
            bone(name, at(-half_width, y, 0.0), at(half_width, y, 0.0), radius, share).anchor(at(0.0, joint, 0.0))
        };
        let forward = |lean: f32| Vector::new(0.0, 1.0, -lean);
        let mut bones = vec![
            trunk("pelvis", 0.98, 0.06, 0.11, 0.15, 0.98),
            trunk("belly", 1.17, 0.05, 0.1, 0.13, 1.07).parent("pelvis").ball(0.45, -0.3..=0.3).cone_axis(forward(0.2)),
            trunk("chest", 1.38, 0.05, 0.12, 0.2, 1.26).parent("belly").ball(0.35, -0.3..=0.3).cone_axis(forward(0.1)),
            bone("head", at(0.0, 1.65, 0.0), at(0.0, 1.7, 0.0), 0.1, 0.08)
                .anchor(at(0.0, 1.52, 0.0))
                .parent("chest")
                .ball(0.6, -0.9..=0.9),
        ];
        for (side, out) in [("left", -1.0), ("right", 1.0)] {
            let [upper_arm, forearm, thigh, shin, foot] =
                ["upper_arm", "forearm", "thigh", "shin", "foot"].map(|part| format!("{side}_{part}"));
            let (arm, leg) = (|y| at(0.235 * out, y, 0.0), |y, z| at(0.095 * out, y, z));
            bones.extend([
                bone(&upper_arm, arm(1.44), arm(1.15), 0.05, 0.03).parent("chest").ball(1.6, -1.0..=1.0).cone_axis([
                    0.8 * out,
                    -0.4,
                    -0.5,
                ]),
                bone(&forearm, arm(1.15), arm(0.8), 0.045, 0.025).parent(&upper_arm).hinge(Vector::x(), 0.0..=2.4),
                bone(&thigh, leg(0.9, 0.0), leg(0.5, 0.0), 0.075, 0.1)
                    .parent("pelvis")
                    .ball(1.0, -0.5..=0.5)
                    .cone_axis([0.25 * out, -1.0, -0.7]),
                bone(&shin, leg(0.5, 0.0), leg(0.13, 0.0), 0.055, 0.045).parent(&thigh).hinge(Vector::x(), -2.3..=0.0),
                bone(&foot, leg(0.045, 0.06), leg(0.045, -0.15), 0.045, 0.02)
                    .anchor(leg(0.09, 0.0))
                    .parent(&shin)
                    .hinge(Vector::x(), -0.7..=0.4),
            ]);
        }
        Self::new(bones)
    }
}
