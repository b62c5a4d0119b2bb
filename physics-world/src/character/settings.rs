//! The description of a character.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use physics_core::internal::Check;
use physics_core::keep::Keep;

use crate::{Collider, IntoPoint, IntoVector, Point, Result, Vector};

/// An upright capsule that walks, slides along walls, climbs stairs and rides platforms.
///
/// It owns a dynamic body that cannot topple, whose origin is at its feet. So rays, sensors, bodies, joints, water
/// and cloth all meet it.
///
/// ```
/// # use physics_world::prelude::*;
/// let mut world = World::new(WorldConfig::default())?;
/// world.add_body(Body::fixed().collider(Collider::plane()))?;
/// let hero = world.add_character(Character::new(0.3, 1.8))?;
///
/// world.character_mut(hero)?.walk([3.0, 0.0, 0.0])?;
/// for _ in 0..60 {
///     world.step(1.0 / 60.0)?;
/// }
/// let hero = world.character(hero)?;
/// assert!(hero.is_grounded() && (hero.position().x - 3.0).abs() < 1e-3);
/// # Ok::<(), physics_world::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[must_use]
pub struct Character {
    pub(crate) position: Point,
    pub(crate) up: Vector,
    pub(crate) radius: f32,
    pub(crate) height: f32,
    pub(crate) slope_limit: f32,
    pub(crate) step_height: f32,
    pub(crate) snap_distance: f32,
    pub(crate) skin: f32,
    pub(crate) mass: f32,
    pub(crate) strength: f32,
    pub(crate) gravity: Option<f32>,
    pub(crate) layers: u64,
    pub(crate) mask: u64,
    pub(crate) user_data: u64,
}

impl Character {
    /// A capsule of this `radius` and whole `height`, caps included, in m.
    pub fn new(radius: f32, height: f32) -> Self {
        Self {
            position: Point::origin(),
            up: Vector::y(),
            radius,
            height,
            slope_limit: FRAC_PI_4,
            step_height: height / 6.0,
            snap_distance: height / 6.0,
            skin: radius / 30.0,
            mass: 80.0,
            strength: 500.0,
            gravity: None,
            layers: u64::MAX,
            mask: u64::MAX,
            user_data: 0,
        }
    }

    /// The whole height that it was given, in m.
    pub fn standing_height(&self) -> f32 {
        self.height
    }

    /// Where its feet start, in m.
    pub fn at(self, position: impl IntoPoint) -> Self {
        Self { position: position.into_point(), ..self }
    }

    /// The direction from its feet to its head. It falls the other way. The default is +y.
    pub fn up(self, up: impl IntoVector) -> Self {
        Self { up: up.into_vector(), ..self }
    }

    /// The steepest ground that it stands on, in radians. The default is 45°.
    pub fn slope_limit(self, slope_limit: f32) -> Self {
        Self { slope_limit, ..self }
    }

    /// The highest step that it walks up, in m. The default is a sixth of its height.
    pub fn step_height(self, step_height: f32) -> Self {
        Self { step_height, ..self }
    }

    /// The deepest drop that it walks down without leaving the ground, in m. The default is a sixth of its height.
    pub fn snap_distance(self, snap_distance: f32) -> Self {
        Self { snap_distance, ..self }
    }

    /// The gap that it keeps from everything, in m. The default is a thirtieth of its radius.
    pub fn skin(self, skin: f32) -> Self {
        Self { skin, ..self }
    }

    /// In kg. The default is 80.
    pub fn mass(self, mass: f32) -> Self {
        Self { mass, ..self }
    }

    /// The greatest force with which it pushes a dynamic body, in N. It holds its ground with this or its weight,
    /// whichever is greater. The default is 500.
    pub fn strength(self, strength: f32) -> Self {
        Self { strength, ..self }
    }

    /// How fast it gains speed in a fall, in m/s². With 0 it flies. The default is the size of the world's gravity.
    pub fn gravity(self, gravity: impl Into<Option<f32>>) -> Self {
        Self { gravity: gravity.into(), ..self }
    }

    /// The layers that it is on. The default is all.
    pub fn layers(self, layers: u64) -> Self {
        Self { layers, ..self }
    }

    /// The layers that it meets. The default is all.
    pub fn mask(self, mask: u64) -> Self {
        Self { mask, ..self }
    }

    /// A number of your own, for its body and its collider.
    pub fn user_data(self, user_data: u64) -> Self {
        Self { user_data, ..self }
    }

    pub(crate) fn checked(self) -> Result<Self> {
        let check = Check("character");
        check.point("position", self.position)?;
        check.positive("radius", self.radius)?;
        check.positive("height", self.height)?;
        check.that(self.height >= 2.0 * self.radius, "height", self.height, "at least twice the radius")?;
        let is_slope = (0.0..FRAC_PI_2).contains(&self.slope_limit);
        check.that(is_slope, "slope_limit", self.slope_limit, "from 0 to under a right angle, in radians")?;
        check.not_negative("step_height", self.step_height)?;
        check.not_negative("snap_distance", self.snap_distance)?;
        check.that(self.skin > 0.0 && self.skin < self.radius, "skin", self.skin, "above zero and under the radius")?;
        check.positive("mass", self.mass)?;
        check.not_negative("strength", self.strength)?;
        check.not_negative("gravity", self.gravity.unwrap_or(0.0))?;
        Ok(Self { up: check.direction("up", self.up)?, ..self })
    }

    /// How far the capsule's centre is above the feet, in m.
    pub(super) fn waist(&self) -> f32 {
        self.skin + self.height / 2.0
    }

    /// Gives a collider this character's shape, place and layers.
    pub(super) fn fit(&self, collider: Collider) -> Result<Collider> {
        let shape = crate::Shape::capsule(self.radius, self.height - 2.0 * self.radius)?;
        let collider = collider.shape(shape).at([0.0, self.waist(), 0.0]);
        Ok(collider.layers(self.layers).mask(self.mask).user_data(self.user_data))
    }
}
