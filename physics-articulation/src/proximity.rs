//! Contacts of hulls with many vertices, as robots' meshes have.
//!
//! A search of their separating axes takes time in proportion to the product of their sizes. So such a pair is asked
//! only for its distance (GJK), and not again until it may have closed that. Where two polyhedra do touch, the second is
//! tilted a little each way, and the nearest points of those poses outline the contact.

use physics_collision::{ColliderSet, Pose, QueryFilter};
use physics_core::keep::Keep;
use physics_core::math::{perpendicular, rotation_by};
use physics_core::{LocalPose, Vector};

use crate::plan::Geom;

/// In rad. Faces that meet at a smaller angle get points all round.
const TILT: f32 = 0.03;
/// Points nearer to each other than this share of the second geom's size are one.
const SAME: f32 = 0.01;
/// An outline serves until the second geom has moved by this share of its size.
const RECYCLED: f32 = 0.003;

/// What was last found of a pair, in the first shape's frame.
#[derive(Clone, Debug, Keep)]
pub(crate) struct Proximity {
    pub pair: usize,
    /// Of the second shape.
    pose: LocalPose,
    /// From the first to the second.
    pub normal: Vector,
    /// On the first, and on the second in its own frame. The nearest are the first.
    points: Vec<[Vector; 2]>,
    is_outlined: bool,
}

/// The normal, and the nearest point of each shape in its own frame.
fn nearest(first: &ColliderSet, second: &Geom, pose: &LocalPose) -> Option<(Vector, [Vector; 2])> {
    let place = Pose::new(pose.translation.vector, pose.rotation);
    let hit = first.contacts(&second.shape, place, 1e6, &QueryFilter::new()).ok()?.pop()?;
    let point = hit.point.coords.cast::<f32>();
    Some((hit.normal, [point, pose.inverse_transform_point(&(point + hit.normal * hit.distance).into()).coords]))
}

fn carry(pose: &LocalPose, point: Vector) -> Vector {
    pose.translation.vector + pose * point
}

impl Proximity {
    /// `first` holds the first shape alone, at the origin. A pose that is not finite gives none.
    pub fn find(pair: usize, first: &ColliderSet, second: &Geom, pose: LocalPose) -> Option<Self> {
        let (normal, points) = nearest(first, second, &pose)?;
        Some(Self { pair, pose, normal, points: vec![points], is_outlined: false })
    }

    /// Its points, each with its gap, once the second shape has moved to `pose`.
    pub fn points_at(&self, pose: &LocalPose) -> impl Iterator<Item = (Vector, f32)> {
        self.points.iter().map(move |&[own, other]| {
            let other = carry(pose, other);
            ((own + other) / 2.0, (other - own).dot(&self.normal))
        })
    }

    /// A lower bound on the gap at `pose`, in m.
    pub fn clearance(&self, second: &Geom, pose: &LocalPose) -> f32 {
        let (travel, sweep) = self.motion(second, pose);
        self.points_at(&self.pose).next().map_or(f32::MIN, |(_, gap)| gap + travel.dot(&self.normal) - sweep)
    }

    /// Whether its points still outline the contact at `pose`.
    pub fn serves(&self, second: &Geom, pose: &LocalPose) -> bool {
        let (travel, sweep) = self.motion(second, pose);
        self.is_outlined && travel.norm() + sweep <= RECYCLED * second.size()
    }

    /// Adds the nearest points under four tilts. Each is lifted clear, since an overlap would take longer to measure.
    pub fn outline(&mut self, first: &ColliderSet, second: &Geom) {
        let Some((pivot, gap)) = self.points_at(&self.pose).next() else { return };
        let across = perpendicular(self.normal);
        let (other_way, lift) = (self.normal.cross(&across), 2.0 * TILT * second.size() - gap.min(0.0));
        // The axes are askew, so that a tilt finds a corner of what lies square to the frame, and not some point of an edge.
        for [a, b] in [[0.6, 0.8], [-0.6, -0.8], [0.8, -0.6], [-0.8, 0.6]] {
            let turn = rotation_by((across * a + other_way * b) * TILT);
            let tilted = LocalPose::from_parts((pivot - turn * pivot + self.normal * lift).into(), turn) * self.pose;
            let Some((normal, points)) = nearest(first, second, &tilted) else { continue };
            let is_new = self.points.iter().all(|known| (known[0] - points[0]).norm() > SAME * second.size());
            // With another normal, the lift has brought other features nearest.
            if is_new && normal.cross(&self.normal).norm() < 2.0 * TILT {
                self.points.push(points);
            }
        }
        self.is_outlined = true;
    }

    /// How far the second geom's middle has gone, and how far its turn can have taken any of its points.
    fn motion(&self, second: &Geom, pose: &LocalPose) -> (Vector, f32) {
        let chord = 2.0 * (pose.rotation * self.pose.rotation.inverse()).imag().norm();
        (carry(pose, second.middle) - carry(&self.pose, second.middle), chord * second.size())
    }
}
