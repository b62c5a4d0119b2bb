//! The colliders near a soft body, and how they are expected to move.

use physics_collision::ColliderSet;
use physics_collision::internal::Piece;
use physics_constraints::contact::WORLD;
use physics_core::internal::Id;
use physics_core::math::offset;
use physics_core::{BodyKind, BodySet, Point, Vector};

/// A collider as a soft body sees it, about that body's origin.
#[derive(Clone, Copy, Debug)]
pub struct Obstacle {
    pub collider: u32,
    pub body: u32,
    pub is_dynamic: bool,
    pub is_moving: bool,
    /// Of its body's centre of mass in the step, in m.
    pub travel: Vector,
    /// The most that turning can add to that, in m.
    pub swing: f32,
    /// Of its body's colliders from the centre of mass, in m.
    pub reach: f32,
    pub turn: Vector,
    pub centre: Vector,
}

impl Obstacle {
    pub fn new(
        collider: u32,
        colliders: &ColliderSet,
        bodies: &BodySet,
        origin: Point,
        gravity: Vector,
        step: f32,
    ) -> Self {
        let placed = colliders.placed(collider);
        let owner = placed.owner.and_then(|id| Some((id.index(), bodies.get(id).ok()?)));
        let zero = Vector::zeros();
        let still = Self {
            collider,
            body: WORLD,
            is_dynamic: false,
            is_moving: false,
            travel: zero,
            swing: 0.0,
            reach: 0.0,
            turn: zero,
            centre: zero,
        };
        let Some((index, body)) = owner else { return still };
        let (centre, turn) = (offset(origin, body.centre_of_mass()), body.angular_velocity() * step);
        let travel = (body.velocity() + body.acceleration(gravity) * step) * step;
        let swing = turn.norm().min(2.0) * body.reach();
        Self {
            body: index,
            is_dynamic: body.kind() == BodyKind::Dynamic,
            is_moving: body.is_moving(),
            travel,
            swing,
            reach: body.reach(),
            turn,
            centre,
            ..still
        }
    }

    /// How the outline of one of its pieces moves. The spin of a ball, or of a wheel about its axis, moves none.
    pub(super) fn outline(&self, piece: &Piece<'_>) -> Self {
        let Some((centre, axis, _)) = piece.spindle().filter(|_| self.swing > 0.0) else { return *self };
        let (centre, axis): (Vector, Vector) = (centre.cast(), axis.cast());
        let spin = if axis == Vector::zeros() { self.turn } else { axis * axis.dot(&self.turn) };
        Self { travel: self.travel + spin.cross(&(centre - self.centre)), turn: self.turn - spin, ..*self }
    }

    #[inline]
    pub(super) fn travel_at(&self, point: Vector) -> Vector {
        if self.swing > 0.0 { self.travel + self.turn.cross(&(point - self.centre)) } else { self.travel }
    }
}
