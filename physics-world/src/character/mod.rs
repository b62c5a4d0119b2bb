//! Characters: capsules that go where they are told, as far as the world lets them.

mod flight;
mod ground;
mod settings;
mod slide;
mod space;
mod stairs;
mod stride;
mod update;

use physics_core::internal::{Check, Id, Portable};
use physics_core::keep::{CloneInPlace, Keep};
pub use settings::Character;
use smallvec::SmallVec;
use space::Space;
pub(crate) use stride::Stride;

use crate::journal::Edit;
use crate::math::{perpendicular, rotation_by};
use crate::{
    Body, BodyId, BodyKind, CharacterId, Collider, ColliderId, Hit, IntoPoint, IntoVector, Material, Point, Pose,
    Result, Rotation, Vector, World,
};

#[derive(CloneInPlace, Debug, Keep)]
pub(crate) struct CharacterState {
    pub settings: Character,
    pub body: BodyId,
    pub collider: ColliderId,
    /// The velocity that it is told to have over the ground, in m/s.
    pub walk: Vector,
    /// In m/s: the ground's velocity while it stands, and that of its flight otherwise.
    pub momentum: Vector,
    /// The level velocity that blows and bodies have added to those two, in m/s. Its legs take it away again.
    #[keep(default)]
    pub knock: Vector,
    /// By how much it has been told to change its velocity since the last step, in m/s.
    #[keep(default)]
    pub surge: Vector,
    /// How fast it moved in the last step, in m/s.
    #[keep(default)]
    pub velocity: Vector,
    /// Its body's velocity as that step left it. A change since then is a blow. Older files have none, and a kinematic body.
    #[keep(default)]
    pub left_with: Option<Vector>,
    /// How far a load has pressed it into its skin, in m and never above zero.
    #[keep(default)]
    pub sag: f32,
    /// The share of its weight that water bore in the last step.
    #[keep(default)]
    pub buoyancy: f32,
    /// The force of its legs at the end of the last step, in N.
    #[keep(cache)]
    pub stance: Vector,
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

    /// Its body, which events and queries name. Removing that removes the character.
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
        self.state.velocity
    }

    /// The unit vector from its feet to its head.
    pub fn up(&self) -> Vector {
        self.state.settings.up
    }

    /// Its whole height now, in m.
    pub fn height(&self) -> f32 {
        self.state.settings.height
    }

    /// Whether it stands on ground that is within its slope limit, or on a soft body.
    pub fn is_grounded(&self) -> bool {
        self.state.ground.is_some() || self.world.is_on_soft_ground(self.state)
    }

    /// The collider that it stands on.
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
        let (walk, state) = (Check(self.id).vector("walk", velocity.into_vector())?, self.state()?);
        let before = state.walk + state.knock;
        // What only held it back must not throw it backward once it stops pushing.
        if let Some(back) = state.knock.try_normalize(0.0) {
            let held = |walk: Vector| (-walk.dot(&back)).clamp(0.0, state.knock.norm());
            state.knock -= back * (held(state.walk) - held(walk)).max(0.0);
        }
        (state.walk, state.surge) = (walk, state.surge + (walk + state.knock - before));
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

    /// Knocks it by an impulse in N s. On the ground it slides to a stop.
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
        (state.momentum, state.knock, state.surge, state.ground) = Default::default();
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
        body.set_mass(after.mass)?;
        body.set_rotation(upright(body.rotation(), after.up))?;
        if after.gravity != before.gravity {
            body.wake();
        }
        self.state()?.settings = after;
        Ok(())
    }

    pub(crate) fn launch(&mut self, gain: Vector) -> Result<()> {
        let check = Check(self.id);
        let state = self.state()?;
        check.vector("velocity", state.momentum + state.knock + gain)?;
        state.launch(gain);
        Ok(())
    }

    fn state(&mut self) -> Result<&mut CharacterState> {
        self.world.parts.characters.get_mut(self.id)
    }
}

impl CharacterState {
    /// Adds to its velocity. It leaves the ground if that points up.
    fn launch(&mut self, gain: Vector) {
        let (up, rise) = (self.settings.up, gain.dot(&self.settings.up));
        self.knock += gain - up * rise;
        self.ground.take_if(|_| rise > 0.0);
        if self.ground.is_none() {
            self.momentum += up * rise;
        }
    }
}

impl World {
    /// Adds a character and its body. The next step moves it out of whatever it overlaps.
    pub fn add_character(&mut self, character: Character) -> Result<CharacterId> {
        let settings = character.checked()?;
        let capsule = settings.fit(Collider::sphere(settings.radius).material(slippery()))?;
        let pose = Pose::new(settings.position, upright(Rotation::identity(), settings.up));
        let body = Body::dynamic().pose(pose).mass(settings.mass).gravity_scale(0.0).angular_factor([0.0; 3]);
        let body = self.add_body(body.user_data(settings.user_data).collider(capsule))?;
        let collider = self.contacts.colliders().view(self.contacts.collider_indices(body.index())[0]).id();
        let (walk, momentum, knock, surge, velocity, sag, buoyancy, stance, ground, hits) = Default::default();
        let left_with = Some(velocity);
        let mut state = CharacterState {
            settings,
            body,
            collider,
            walk,
            momentum,
            knock,
            surge,
            velocity,
            left_with,
            sag,
            buoyancy,
            stance,
            ground,
            hits,
        };
        state.ground = Space::with(self, &state, |space| space.find_ground(space.start, settings.skin)).flatten();
        Ok(self.parts.characters.insert(state))
    }

    /// Removes a character and its body.
    pub fn remove_character(&mut self, id: CharacterId) -> Result<()> {
        let state = self.parts.characters.remove(id)?;
        self.remove_body(state.body)
    }

    /// Gives the characters of an older file the dynamic bodies that they now have.
    pub(crate) fn upgrade_characters(&mut self) -> Result<()> {
        for index in 0..self.parts.characters.places().len() {
            let Some(state) = &mut self.parts.characters.places_mut()[index] else { continue };
            let (id, collider, mass) = (state.body, state.collider, state.settings.mass);
            let (velocity, kind) = self.bodies.get(id).map(|body| (body.velocity(), body.kind()))?;
            if state.left_with.is_some() || kind != BodyKind::Kinematic {
                continue;
            }
            (state.velocity, state.left_with) = (velocity, Some(velocity));
            if self.collider(collider).is_ok() {
                self.modify_collider(collider, |collider| collider.material(slippery()))?;
                let mut body = self.body_mut(id)?;
                body.set_mass(mass).and(body.set_gravity_scale(0.0)).and(body.set_angular_factor([0.0; 3]))?;
                body.set_kind(BodyKind::Dynamic).and(body.set_velocity(velocity))?;
            }
        }
        Ok(())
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

/// The capsule slides along all that it meets. Only its feet grip.
fn slippery() -> Material {
    Material::default().friction(0.0)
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
    let mut turned = rotation_by(axis * f32::angle_of(sin, cos)) * rotation;
    turned.renormalize();
    turned
}
