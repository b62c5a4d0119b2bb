//! Boxes of water, in which bodies, characters and soft bodies float and are slowed.

mod forces;
mod immersion;

use physics_core::internal::{Check, Id};
use physics_core::keep::Keep;

use crate::{IntoPoint, IntoRotation, IntoVector, Point, Pose, Result, Vector, WaterId, World};

/// A box of still or flowing water, whose top is the surface.
///
/// ```
/// # use physics_world::prelude::*;
/// let mut world = World::new(WorldConfig::default())?;
/// world.add_water(Water::new([20.0, 4.0, 20.0]).at([0.0, -2.0, 0.0]))?;
/// let slab = world.add_body(Body::dynamic().collider(Collider::cuboid([2.0, 0.25, 2.0]).density(600.0)))?;
/// for _ in 0..600 {
///     world.step(1.0 / 60.0)?;
/// }
/// let draught = 0.125 - world.body(slab)?.position().y;
/// assert!((draught - 0.15).abs() < 0.003);
/// # Ok::<(), physics_world::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[must_use]
pub struct Water {
    pub(crate) pose: Pose,
    pub(crate) size: Vector,
    pub(crate) density: f32,
    pub(crate) flow: Vector,
    pub(crate) drag: f32,
    pub(crate) damping: f32,
    pub(crate) mask: u64,
}

impl Water {
    /// A box with these full edges, in m.
    pub fn new(size: impl IntoVector) -> Self {
        let (pose, size, flow) = (Pose::default(), size.into_vector(), Vector::zeros());
        Self { pose, size, density: 1000.0, flow, drag: 1.0, damping: 1.5, mask: u64::MAX }
    }

    /// Where the box's centre is, in m.
    pub fn at(self, centre: impl IntoPoint) -> Self {
        Self { pose: Pose::new(centre, self.pose.rotation), ..self }
    }

    /// Turns the box. Its own y axis should point against gravity.
    pub fn rotated(self, rotation: impl IntoRotation) -> Self {
        Self { pose: Pose::new(self.pose.position, rotation), ..self }
    }

    /// Gives the box other edges, in m.
    pub fn resized(self, size: impl IntoVector) -> Self {
        Self { size: size.into_vector(), ..self }
    }

    /// In kg/m³. The default is 1000.
    pub fn density(self, density: f32) -> Self {
        Self { density, ..self }
    }

    /// The current, in m/s along the world's axes.
    pub fn flow(self, flow: impl IntoVector) -> Self {
        Self { flow: flow.into_vector(), ..self }
    }

    /// The drag coefficient of a flat face: one that meets the water at v feels ½ ρ v² times this on each square
    /// metre. The default is 1.
    pub fn drag(self, drag: f32) -> Self {
        Self { drag, ..self }
    }

    /// The rate at which it slows a body as dense as itself, in 1/s. It stands for the waves that would carry a
    /// bobbing body's energy away. The default is 1.5.
    pub fn damping(self, damping: f32) -> Self {
        Self { damping, ..self }
    }

    /// The layers of the colliders that it acts on. The default is all.
    pub fn mask(self, mask: u64) -> Self {
        Self { mask, ..self }
    }

    /// The box's frame.
    pub fn pose(&self) -> Pose {
        self.pose
    }

    /// The box's full edges, in m.
    pub fn size(&self) -> Vector {
        self.size
    }

    /// How far a point is under the surface, in m, or `None` if it is not in this water.
    pub fn depth_at(&self, point: impl IntoPoint) -> Option<f32> {
        let point = point.into_point();
        self.reaches(point, 0.0).then(|| self.size.y / 2.0 - self.pose.to_local(point).y)
    }

    fn reaches(&self, centre: Point, radius: f32) -> bool {
        (self.pose.to_local(centre).abs() - self.size / 2.0).iter().all(|&gap| gap <= radius)
    }

    /// The lowest and the highest corner of a box around it, along the world's axes.
    fn bounds(&self) -> [Point; 2] {
        let half = (self.pose.rotation.to_rotation_matrix().matrix().abs() * self.size / 2.0).cast::<f64>();
        [self.pose.position - half, self.pose.position + half]
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let check = Check("water");
        check.point("position", self.pose.position)?;
        check.rotation("rotation", self.pose.rotation)?;
        self.size.iter().try_for_each(|&edge| check.positive("size", edge).map(drop))?;
        check.not_negative("density", self.density)?;
        check.vector("flow", self.flow)?;
        check.not_negative("drag", self.drag)?;
        check.not_negative("damping", self.damping).map(drop)
    }
}

impl World {
    /// Adds water, and wakes what is in it. Where two boxes overlap, both act.
    pub fn add_water(&mut self, water: Water) -> Result<WaterId> {
        water.validate()?;
        self.stir(&water);
        Ok(self.parts.waters.insert(water))
    }

    /// Removes water, and wakes what was in it.
    pub fn remove_water(&mut self, id: WaterId) -> Result<()> {
        self.parts.waters.remove(id).map(|water| self.stir(&water))
    }

    /// Changes water with its builder's methods, as for a tide: `modify_water(id, |water| water.at(centre))`.
    pub fn modify_water(&mut self, id: WaterId, change: impl FnOnce(Water) -> Water) -> Result<()> {
        let before = *self.parts.waters.get(id)?;
        let after = change(before);
        after.validate()?;
        if after != before {
            self.parts.waters[id.index()] = after;
            self.stir(&before);
            self.stir(&after);
        }
        Ok(())
    }

    /// Reads one box of water.
    pub fn water(&self, id: WaterId) -> Result<&Water> {
        self.parts.waters.get(id)
    }

    /// Every box of water.
    pub fn waters(&self) -> impl Iterator<Item = (WaterId, &Water)> {
        self.parts.waters.iter()
    }

    /// Follows a change of `water`, and wakes what is in it.
    fn stir(&mut self, water: &Water) {
        self.parts.water_tree = None;
        let ([min, max], mut inside) = (water.bounds(), Vec::new());
        let is_in = |(low, high): (Point, Point)| low.coords <= max.coords && min.coords <= high.coords;
        let soft: Vec<_> = self.soft_bodies().filter(|soft| is_in(soft.bounds())).map(|soft| soft.id()).collect();
        soft.into_iter().for_each(|id| drop(self.soft.get_mut(id, &mut self.bodies).map(|mut soft| soft.wake())));
        self.colliders().all_in_box(min, max, |collider| inside.extend(self.colliders().placed(collider).owner));
        inside.sort_unstable_by_key(|id| id.index());
        inside.dedup();
        for index in inside.into_iter().map(Id::index) {
            let body = &self.bodies[index];
            if body.inverse_mass() > 0.0 && water.reaches(body.centre_of_mass(), body.reach()) {
                self.bodies.disturb(index);
            }
        }
    }
}
