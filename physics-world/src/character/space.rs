//! The world as one character's capsule meets it.

use physics_core::internal::Id;

use super::{Character, CharacterState};
use crate::{BodyId, BodyKind, ColliderRef, Hit, Point, Pose, QueryFilter, Rotation, Shape, ShapeCast, Vector, World};

/// The share of the skin that a move may cut into, so that it can slide along what it touches.
const GRAZE: f32 = 0.01;
/// The share of the skin that may be lost before the character is moved back out.
const SLACK: f32 = 0.25;
/// The share of its radius by which a character that is pinned may be pressed into a wall.
const PINNED: f32 = 0.25;
const ESCAPE_ROUNDS: usize = 4;
const ESCAPE_SWEEPS: usize = 8;

/// Every position here is that of the feet.
#[derive(Clone)]
pub(super) struct Space<'a> {
    pub world: &'a World,
    pub settings: &'a Character,
    pub start: Point,
    pub filter: QueryFilter<'a>,
    shape: &'a Shape,
    rotation: Rotation,
    /// The least upward part of the normal of walkable ground.
    level: f32,
}

impl Space<'_> {
    /// Gives `None` if the user has removed the character's collider.
    pub fn with<R>(world: &World, state: &CharacterState, work: impl FnOnce(&Space<'_>) -> R) -> Option<R> {
        let (body, own) = (world.bodies.get(state.body).ok()?, world.colliders().get(state.collider).ok()?);
        let meets = |other: ColliderRef<'_>| !world.contacts.ignores([state.collider.index(), other.id().index()]);
        let filter = QueryFilter::new().layers(own.layers()).mask(own.mask()).exclude_body(state.body);
        Some(work(&Space {
            world,
            settings: &state.settings,
            start: body.position(),
            filter: filter.predicate(&meets),
            shape: own.shape(),
            rotation: super::upright(body.rotation(), state.settings.up),
            // Ground that was built at exactly the limit is within it.
            level: libm::cosf(state.settings.slope_limit) - 1e-5,
        }))
    }

    /// The part of a vector that is at right angles to up.
    pub fn flat(&self, vector: Vector) -> Vector {
        vector - self.settings.up * self.rise(vector)
    }

    pub fn rise(&self, vector: Vector) -> f32 {
        vector.dot(&self.settings.up)
    }

    pub fn is_walkable(&self, normal: Vector) -> bool {
        self.rise(normal) >= self.level.max(1e-3)
    }

    /// A move shorter than this many metres is not worth making.
    pub fn least_move(&self) -> f32 {
        self.settings.skin * 1e-3
    }

    /// What a straight move first comes within a skin of.
    pub fn cast(&self, from: Point, travel: Vector) -> Option<Hit> {
        self.sweep(from, travel, self.settings.skin, &self.filter)
    }

    /// The same, among the colliders of one body.
    pub fn cast_at(&self, body: BodyId, from: Point, travel: Vector) -> Option<Hit> {
        let is_its = |other: ColliderRef<'_>| other.body() == Some(body) && self.filter.accepts(other);
        self.sweep(from, travel, self.settings.skin, &QueryFilter::new().fixed(false).predicate(&is_its))
    }

    /// What a straight move first comes within `gap` m of.
    pub fn sweep(&self, from: Point, travel: Vector, gap: f32, filter: &QueryFilter) -> Option<Hit> {
        let length = travel.norm();
        if length == 0.0 {
            return None;
        }
        let cast = ShapeCast::new(self.shape, self.pose(from), travel).max_distance(length);
        self.world.colliders().cast_shape(&cast.gap(gap).graze(GRAZE * self.settings.skin), filter).ok()?
    }

    /// Moves as far as the way is clear, and leaves in `travel` what is still to go.
    pub fn advance(&self, position: &mut Point, travel: &mut Vector) -> Option<Hit> {
        let hit = self.cast(*position, *travel);
        let gone = *travel * hit.map_or(1.0, |hit| (hit.distance / travel.norm()).min(1.0));
        *position += gone.cast();
        *travel -= gone;
        hit
    }

    /// The nearest place that overlaps nothing but dynamic bodies, which the solver parts from it.
    pub fn escape(&self, mut position: Point) -> Point {
        let skin = self.settings.skin;
        for _ in 0..ESCAPE_ROUNDS {
            let near =
                self.world.colliders().contacts(self.shape, self.pose(position), skin * (1.0 - SLACK), &self.filter);
            let mut near = near.unwrap_or_default();
            // While a body pins it to a wall, to restore the skin would only press it into that body.
            let pins = |body: &Hit| {
                self.is_dynamic(body)
                    && near.iter().any(|wall| !self.is_dynamic(wall) && wall.normal.dot(&body.normal) < -0.1)
            };
            let skin = if near.iter().any(pins) { -PINNED * self.settings.radius } else { skin };
            near.retain(|hit| !self.is_dynamic(hit) && hit.distance < skin);
            if near.is_empty() {
                break;
            }
            // What is fixed has the last word, so that a crusher cannot press the character through the floor.
            near.sort_by_key(|hit| self.world.colliders().get(hit.collider).is_ok_and(|other| other.is_fixed()));
            let mut shift = Vector::zeros();
            for hit in (0..ESCAPE_SWEEPS).flat_map(|_| &near) {
                shift += hit.normal * (skin - hit.distance - shift.dot(&hit.normal)).max(0.0);
            }
            // Nor through a thin wall that it does not touch yet.
            let overlaps = |hit: &Hit| near.iter().any(|near| near.collider == hit.collider);
            match self.fixed_only().cast(position, shift).filter(|wall| !overlaps(wall)) {
                Some(wall) => {
                    position += (shift.normalize() * wall.distance).cast();
                    break;
                }
                None => position += shift.cast(),
            }
        }
        position
    }

    /// Whether what was hit can be pushed.
    pub fn is_dynamic(&self, hit: &Hit) -> bool {
        hit.body.and_then(|id| self.world.bodies.get(id).ok()).is_some_and(|body| body.kind() == BodyKind::Dynamic)
    }

    pub fn fixed_only(&self) -> Self {
        Self { filter: self.filter.clone().moving(false), ..self.clone() }
    }

    pub fn without(&self, hit: &Hit) -> Self {
        Self { filter: self.filter.clone().exclude_collider(hit.collider), ..self.clone() }
    }

    pub fn without_body(self, body: BodyId) -> Self {
        Self { filter: self.filter.exclude_body(body), ..self }
    }

    pub fn pose(&self, feet: Point) -> Pose {
        Pose::new(feet + (self.settings.up * self.settings.waist()).cast(), self.rotation)
    }
}
