//! Characters: capsules that go where they are told, as far as the world lets them.

mod ground;
mod settings;
mod slide;
mod space;
mod update;

use physics_core::internal::Check;
use physics_core::keep::{CloneInPlace, Keep};
pub use settings::Character;
use smallvec::SmallVec;
use space::Space;

use crate::journal::Edit;
use crate::math::{perpendicular, rotation_by};
use crate::{
    Body, BodyId, CharacterId, Collider, ColliderId, Hit, IntoPoint, IntoVector, Point, Pose, Result, Rotation, Vector,
    World,
};

#[derive(CloneInPlace, Debug, Keep)]
pub(crate) struct CharacterState {
    pub settings: Character,
    pub body: BodyId,
    pub collider: ColliderId,
    /// The velocity that it is told to have over the ground, in m/s.
    pub walk: Vector,
    /// The rest of its velocity, in m/s: the ground's while it stands, and that of its flight otherwise.
    pub momentum: Vector,
    /// What it stands on. The normal is that of the surface, even where the capsule rests on an edge.
    pub ground: Option<Hit>,
    /// What it ran into in the last step. It decides nothing.
    pub hits: SmallVec<[Hit; 2]>,
}

/// A view of one character of a [`World`].
#[derive(Clone, Copy, Debug)]
pub struct CharacterRef<'a> {
    world: &'a World,
    id: CharacterId,
    pub(crate) state: &'a CharacterState,
}

impl<'a> CharacterRef<'a> {
    /// Its id.
    pub fn id(&self) -> CharacterId {
        self.id
    }

    /// Its kinematic body, which events and queries name. Removing that removes the character.
    pub fn body(&self) -> BodyId {
        self.state.body
    }

    /// Where its feet are, in m.
    pub fn position(&self) -> Point {
        self.pose().position
    }

    /// Its feet's frame, whose y axis is up. It turns with the platform that it stands on.
    pub fn pose(&self) -> Pose {
        self.world.bodies.get(self.state.body).map(|body| body.pose()).unwrap_or_default()
    }

    /// How fast it really moved in the last step, in m/s.
    pub fn velocity(&self) -> Vector {
        self.world.bodies.get(self.state.body).map(|body| body.velocity()).unwrap_or_default()
    }

    /// The unit vector from its feet to its head.
    pub fn up(&self) -> Vector {
        self.state.settings.up
    }

    /// Its whole height now, in m.
    pub fn height(&self) -> f32 {
        self.state.settings.height
    }

    /// Whether it stands on ground that is within its slope limit.
    pub fn is_grounded(&self) -> bool {
        self.state.ground.is_some()
    }

    /// What it stands on.
    pub fn ground(&self) -> Option<Hit> {
        self.state.ground
    }

    /// The walls, ceilings and bodies that stopped or turned it in the last step.
    pub fn hits(&self) -> &'a [Hit] {
        &self.state.hits
    }
}

/// Steers one character of a [`World`].
#[derive(Debug)]
pub struct CharacterMut<'a> {
    world: &'a mut World,
    id: CharacterId,
}

impl CharacterMut<'_> {
    /// Sets the velocity over the ground, in m/s, until it is set again. It steers in the air too.
    /// The part along its up direction counts only for a character with no gravity.
    pub fn walk(&mut self, velocity: impl IntoVector) -> Result<()> {
        self.state()?.walk = Check(self.id).vector("walk", velocity.into_vector())?;
        Ok(())
    }

    /// Leaves the ground at `speed` m/s. It works in the air too, so ask [`CharacterRef::is_grounded`] first.
    pub fn jump(&mut self, speed: f32) -> Result<()> {
        let speed = Check(self.id).not_negative("jump", speed)?;
        let state = self.state()?;
        let (up, flying) = (state.settings.up, state.ground.is_none());
        let gain = if flying { speed - state.momentum.dot(&up) } else { speed };
        self.launch(up * gain).map(|()| self.world.note(Edit::Jump(self.id, speed)))
    }

    /// Knocks it by an impulse in N s. It keeps the velocity that this gives until it lands.
    pub fn apply_impulse(&mut self, impulse: impl IntoVector) -> Result<()> {
        let impulse = Check(self.id).vector("impulse", impulse.into_vector())?;
        let gain = impulse / self.state()?.settings.mass;
        self.launch(gain).map(|()| self.world.note(Edit::Knock(self.id, impulse)))
    }

    /// Puts its feet somewhere else at once, in m, and ends its flight.
    pub fn teleport(&mut self, position: impl IntoPoint) -> Result<()> {
        let body = self.state()?.body;
        self.world.body_mut(body)?.set_position(position)?;
        self.world.note(Edit::Teleport(self.id));
        let state = self.state()?;
        state.momentum = Vector::zeros();
        let left = state.ground.take();
        self.world.wake_ground(left);
        Ok(())
    }

    /// Turns it about its feet, so that its head points along `up`.
    pub fn set_up(&mut self, up: impl IntoVector) -> Result<()> {
        self.modify(|character| character.up(up))
    }

    /// Crouches or stands up, to a whole height in m. If there is no room, nothing changes and the answer is `false`.
    pub fn set_height(&mut self, height: f32) -> Result<bool> {
        let state = self.world.parts.characters.get(self.id)?;
        let growth = Character { height, ..state.settings }.checked()?.height - state.settings.height;
        // The head sweeps the room that the taller capsule needs.
        let is_blocked = |space: &Space<'_>| space.cast(space.start, state.settings.up * growth).is_some();
        if growth > 0.0 && Space::with(self.world, state, is_blocked).unwrap_or(false) {
            return Ok(false);
        }
        self.modify(|character| Character { height, ..character }).map(|()| true)
    }

    /// Changes its settings with the builder's methods: `modify(|character| character.gravity(0.0))`.
    /// To move it, use [`teleport`](Self::teleport).
    pub fn modify(&mut self, change: impl FnOnce(Character) -> Character) -> Result<()> {
        let &mut CharacterState { settings: before, body, collider, .. } = self.state()?;
        let after = change(before).checked()?;
        let outline = |of: Character| (of.radius, of.height, of.skin, of.layers, of.mask, of.user_data);
        if outline(after) != outline(before) {
            let fitted = after.fit(self.world.collider(collider)?.to_collider())?;
            self.world.modify_collider(collider, |_| fitted)?;
            self.world.body_mut(body)?.set_user_data(after.user_data);
        }
        let mut body = self.world.body_mut(body)?;
        body.set_rotation(upright(body.rotation(), after.up))?;
        self.state()?.settings = after;
        Ok(())
    }

    pub(crate) fn launch(&mut self, gain: Vector) -> Result<()> {
        let check = Check(self.id);
        let state = self.state()?;
        state.momentum = check.vector("velocity", state.momentum + gain)?;
        let left = state.ground.take_if(|_| gain != Vector::zeros());
        self.world.wake_ground(left);
        Ok(())
    }

    fn state(&mut self) -> Result<&mut CharacterState> {
        self.world.parts.characters.get_mut(self.id)
    }
}

impl World {
    /// Adds a character and its body. The next step moves it out of whatever it overlaps.
    pub fn add_character(&mut self, character: Character) -> Result<CharacterId> {
        let settings = character.checked()?;
        let capsule = settings.fit(Collider::sphere(settings.radius))?;
        let pose = Pose::new(settings.position, upright(Rotation::identity(), settings.up));
        let body = self.add_body(Body::kinematic().pose(pose).user_data(settings.user_data))?;
        let collider = self.add_collider(body, capsule).or_else(|error| self.remove_body(body).and(Err(error)))?;
        let (walk, momentum, ground, hits) = Default::default();
        let mut state = CharacterState { settings, body, collider, walk, momentum, ground, hits };
        state.ground = Space::with(self, &state, |space| space.find_ground(space.start, settings.skin)).flatten();
        Ok(self.parts.characters.insert(state))
    }

    /// Removes a character and its body.
    pub fn remove_character(&mut self, id: CharacterId) -> Result<()> {
        let state = self.parts.characters.remove(id)?;
        self.wake_ground(state.ground);
        self.remove_body(state.body)
    }

    /// Reads a character.
    pub fn character(&self, id: CharacterId) -> Result<CharacterRef<'_>> {
        self.parts.characters.get(id).map(|state| CharacterRef { world: self, id, state })
    }

    /// Steers or changes a character.
    pub fn character_mut(&mut self, id: CharacterId) -> Result<CharacterMut<'_>> {
        self.parts.characters.index_of(id).map(|_| CharacterMut { world: self, id })
    }

    /// Every character.
    pub fn characters(&self) -> impl Iterator<Item = CharacterRef<'_>> {
        self.parts.characters.iter().map(|(id, state)| CharacterRef { world: self, id, state })
    }
}

/// `rotation`, turned as little as brings its y axis onto the unit vector `up`.
pub(crate) fn upright(rotation: Rotation, up: Vector) -> Rotation {
    let head = rotation * Vector::y();
    let (axis, cos) = (head.cross(&up), head.dot(&up));
    let sin = axis.norm();
    if sin < 1e-6 && cos > 0.0 {
        return rotation;
    }
    let axis = if sin < 1e-6 { perpendicular(up) } else { axis / sin };
    let mut turned = rotation_by(axis * libm::atan2f(sin, cos)) * rotation;
    turned.renormalize();
    turned
}
