//! Finding what a character can stand on.

use super::space::Space;
use crate::math::offset;
use crate::{Hit, Point, Ray, Vector};

impl Space<'_> {
    /// The walkable ground at most `depth` m below. The hit's distance is the drop to it.
    pub fn find_ground(&self, feet: Point, depth: f32) -> Option<Hit> {
        let (up, skin) = (self.settings.up, self.settings.skin);
        let first = self.cast(feet, -up * depth)?;
        let rested = feet - (up * first.distance).cast();
        if let Some(ground) = self.footing(rested, first) {
            return Some(ground);
        }
        if self.is_dynamic(&first) {
            return self.without(&first).find_ground(feet, depth);
        }
        // At the foot of a steep slope the capsule touches both it and the floor. Look again, just clear of the slope.
        let aside = rested + (self.flat(first.normal).try_normalize(1e-6)? * skin / 2.0).cast();
        let second = self.cast(aside, -up * skin)?;
        let mut ground = self.footing(aside, second).or_else(|| self.gully(&first, second))?;
        ground.distance = first.distance;
        Some(ground)
    }

    /// `hit`, with its surface's normal, if the capsule can stand there.
    ///
    /// On the edge of a step the capsule's round foot meets a steep normal, though the tread is level. So a ray
    /// just past the edge is asked.
    pub fn footing(&self, feet: Point, hit: Hit) -> Option<Hit> {
        if self.is_walkable(hit.normal) {
            return Some(hit);
        }
        let (up, skin) = (self.settings.up, self.settings.skin);
        if self.rise(hit.normal) <= 0.0 || self.rise(offset(feet, hit.point)) > self.settings.step_height + skin {
            return None;
        }
        let inward = -self.flat(hit.normal).try_normalize(1e-6)?;
        let ray = Ray::new(hit.point + ((up * 2.0 + inward) * skin).cast(), -up).max_distance(4.0 * skin);
        let tread = self.world.colliders().cast_ray(&ray, &self.filter).ok()??;
        (tread.distance > 0.0 && self.is_walkable(tread.normal)).then_some(with_normal(hit, tread.normal))
    }

    /// Two steep slopes that face each other hold the capsule, if the line in which they meet is level enough.
    fn gully(&self, first: &Hit, second: Hit) -> Option<Hit> {
        let along = first.normal.cross(&second.normal).try_normalize(1e-3)?;
        let normal = (self.settings.up - along * self.rise(along)).try_normalize(1e-3)?;
        let facing = self.flat(first.normal).dot(&self.flat(second.normal)) < 0.0;
        (facing && self.is_walkable(normal)).then_some(with_normal(second, normal))
    }
}

fn with_normal(mut hit: Hit, normal: Vector) -> Hit {
    hit.normal = normal;
    hit
}
