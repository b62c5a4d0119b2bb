//! Questions about two shapes, with no set: where they touch, and when.

use physics_core::internal::Check;
use physics_core::{Pose, Result};

use crate::manifold::{PairCache, Scratch, collide};
use crate::set::check_pose;
use crate::sweep::{self, Sweep};
use crate::{Impact, Manifold, Motion, Shape};

/// The contact manifolds of two shapes, with the points whose gap is at most `margin` m. They are in `a`'s frame.
///
/// Two convex shapes have one manifold at most. A mesh or a compound has one for each direction that it pushes in.
///
/// ```
/// use physics_collision::{Pose, Shape, manifolds};
///
/// let (floor, cube) = (Shape::plane(), Shape::cuboid([1.0; 3])?);
/// let found = manifolds(&floor, Pose::default(), &cube, Pose::at([0.0, 0.51, 0.0]), 0.02)?;
/// assert_eq!((found.len(), found[0].points().len(), found[0].normal.y), (1, 4, 1.0));
/// assert!((found[0].points()[0].gap - 0.01).abs() < 1e-6);
/// # Ok::<(), physics_collision::Error>(())
/// ```
pub fn manifolds(a: &Shape, pose_a: Pose, b: &Shape, pose_b: Pose, margin: f32) -> Result<Vec<Manifold>> {
    check_pose("first shape", &pose_a).and(check_pose("second shape", &pose_b))?;
    let (margin, mut found) = (Check("manifolds").not_negative("margin", margin)?, Vec::new());
    collide(a, b, &pose_a.relative(&pose_b), margin, &mut PairCache::default(), &mut Scratch::default(), &mut found);
    Ok(found)
}

/// When and where two moving and turning shapes first touch, if they do.
///
/// Shapes that touch at the start may slide, roll and part. They have an impact only where one would sink into the
/// other by half its inner radius more.
///
/// ```
/// use physics_collision::{Motion, Pose, Shape, Vector, time_of_impact};
///
/// let (wall, ball) = (Shape::cuboid([0.02, 4.0, 4.0])?, Shape::sphere(0.09)?);
/// let shot = Motion { travel: Vector::x() * 10.0, ..Motion::still(Pose::at([-5.1, 0.0, 0.0])) };
/// let impact = time_of_impact(&ball, &shot, &wall, &Motion::still(Pose::default()))?.unwrap();
/// assert!((impact.fraction - 0.5).abs() < 1e-4 && impact.normal.x > 0.999);
/// # Ok::<(), physics_collision::Error>(())
/// ```
pub fn time_of_impact(a: &Shape, motion_a: &Motion, b: &Shape, motion_b: &Motion) -> Result<Option<Impact>> {
    for (item, motion) in [("first motion", motion_a), ("second motion", motion_b)] {
        check_pose(item, &motion.start)?;
        for (name, vector) in [("centre", motion.centre), ("travel", motion.travel), ("turn", motion.turn)] {
            Check(item).vector(name, vector)?;
        }
    }
    Ok(sweep::time_of_impact(a, motion_a, b, motion_b, Sweep::new(0.0)))
}
