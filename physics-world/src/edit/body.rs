//! Edits to a body.

use std::ops::Deref;

use physics_core::internal::{Id, MassSource};
use physics_core::math::offset;
use physics_core::{
    BodyId, BodyKind, IntoPoint, IntoRotation, IntoVector, MassProperties, Pose, Result, RigidBody, Vector,
};

use crate::World;
use crate::journal::{Edit, Key};

/// Changes one body of a [`World`]. A change wakes what it disturbs, unless it writes the value that was there.
///
/// Forces and impulses do nothing to a body that is not dynamic, and a fixed body keeps no velocity.
pub struct BodyMut<'a> {
    pub(crate) world: &'a mut World,
    pub(crate) id: BodyId,
}

impl std::fmt::Debug for BodyMut<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("BodyMut").field("id", &self.id).finish_non_exhaustive()
    }
}

impl Deref for BodyMut<'_> {
    type Target = RigidBody;

    fn deref(&self) -> &RigidBody {
        &self.world.bodies[self.id.index()]
    }
}

/// Setters whose new value a recording reads back from the body.
macro_rules! forward {
    ($($(#[$doc:meta])* $name:ident($value:ident: $kind:ty) => $key:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(&mut self, $value: $kind) -> Result<()> {
            self.world.bodies.get_mut(self.id)?.$name($value).map(|()| self.note(Key::$key))
        }
    )*};
}

macro_rules! forward_infallible {
    ($($(#[$doc:meta])* $name:ident($($value:ident: $kind:ty),*) $(=> $key:ident)?;)*) => {$(
        $(#[$doc])*
        pub fn $name(&mut self, $($value: $kind),*) {
            if let Ok(mut body) = self.world.bodies.get_mut(self.id) {
                body.$name($($value),*);
                $(self.note(Key::$key);)?
            }
        }
    )*};
}

impl BodyMut<'_> {
    forward! {
        /// Sets the velocity of the centre of mass, in m/s.
        set_velocity(velocity: impl IntoVector) => Velocity;
        /// Sets the spin, in rad/s about the world's axes.
        set_angular_velocity(spin: impl IntoVector) => AngularVelocity;
        /// Sets the force in N that acts at the centre of mass until it is changed.
        set_constant_force(force: impl IntoVector) => Force;
        /// Sets the torque in N m that acts until it is changed.
        set_constant_torque(torque: impl IntoVector) => Torque;
        /// Sets the rate at which speed decays, in 1/s.
        set_linear_damping(rate: f32) => LinearDamping;
        /// Sets the rate at which spin decays, in 1/s.
        set_angular_damping(rate: f32) => AngularDamping;
        /// Sets what scales each change of velocity, along the world's axes.
        set_linear_factor(factor: impl IntoVector) => LinearFactor;
        /// Sets what scales each change of spin, about the world's axes.
        set_angular_factor(factor: impl IntoVector) => AngularFactor;
        /// Sets what multiplies gravity.
        set_gravity_scale(scale: f32) => GravityScale;
    }

    forward_infallible! {
        /// Switches continuous collision against moving bodies.
        set_bullet(bullet: bool) => Bullet;
        /// Allows or forbids sleep. Forbidding it wakes the body.
        set_can_sleep(can_sleep: bool) => CanSleep;
        /// Stores a number of your own.
        set_user_data(data: u64);
        /// Wakes the body and all that fell asleep with it.
        wake() => Awake;
    }

    /// Makes a kinematic body travel to `target` in the next step, pushing what is in its way, and stop there.
    pub fn set_target(&mut self, target: Pose) -> Result<()> {
        self.world.bodies.get_mut(self.id)?.set_target(target).map(|()| self.world.note(Edit::Target(self.id, target)))
    }

    /// Adds a force in N at the centre of mass. It acts for the whole of the next step, and is then cleared.
    pub fn apply_force(&mut self, force: impl IntoVector) -> Result<()> {
        let force = force.into_vector();
        self.world.bodies.get_mut(self.id)?.apply_force(force).map(|()| self.note_load([force, Vector::zeros()]))
    }

    /// Adds a force in N at a world point, for the next step.
    pub fn apply_force_at(&mut self, force: impl IntoVector, point: impl IntoPoint) -> Result<()> {
        let (force, point) = (force.into_vector(), point.into_point());
        self.world.bodies.get_mut(self.id)?.apply_force_at(force, point)?;
        self.note_load([force, offset(self.centre_of_mass(), point).cross(&force)]);
        Ok(())
    }

    /// Adds a torque in N m, for the next step.
    pub fn apply_torque(&mut self, torque: impl IntoVector) -> Result<()> {
        let torque = torque.into_vector();
        self.world.bodies.get_mut(self.id)?.apply_torque(torque).map(|()| self.note_load([Vector::zeros(), torque]))
    }

    /// Changes the velocity at once, by an impulse in N s at the centre of mass.
    pub fn apply_impulse(&mut self, impulse: impl IntoVector) -> Result<()> {
        let impulse = impulse.into_vector();
        self.world.bodies.get_mut(self.id)?.apply_impulse(impulse)?;
        self.note_impulses([impulse, Vector::zeros()]);
        Ok(())
    }

    /// Changes the velocity and the spin at once, by an impulse in N s at a world point.
    pub fn apply_impulse_at(&mut self, impulse: impl IntoVector, point: impl IntoPoint) -> Result<()> {
        let (impulse, point) = (impulse.into_vector(), point.into_point());
        self.world.bodies.get_mut(self.id)?.apply_impulse_at(impulse, point)?;
        self.note_impulses([impulse, offset(self.centre_of_mass(), point).cross(&impulse)]);
        Ok(())
    }

    /// Changes the spin at once, by an angular impulse in N m s.
    pub fn apply_angular_impulse(&mut self, impulse: impl IntoVector) -> Result<()> {
        let impulse = impulse.into_vector();
        self.world.bodies.get_mut(self.id)?.apply_angular_impulse(impulse)?;
        self.note_impulses([Vector::zeros(), impulse]);
        Ok(())
    }

    /// Teleports the body. It keeps its velocity, and pushes nothing on the way.
    pub fn set_pose(&mut self, pose: Pose) -> Result<()> {
        self.teleport(pose, Key::Pose)
    }

    /// Teleports the body's origin, in m.
    pub fn set_position(&mut self, position: impl IntoPoint) -> Result<()> {
        self.teleport(Pose::new(position, self.rotation()), Key::Position)
    }

    /// Turns the body about its origin at once.
    pub fn set_rotation(&mut self, rotation: impl IntoRotation) -> Result<()> {
        self.teleport(Pose::new(self.position(), rotation), Key::Rotation)
    }

    /// Changes what moves the body. To become dynamic it needs a mass.
    pub fn set_kind(&mut self, kind: BodyKind) -> Result<()> {
        let id = self.id;
        if kind == self.kind() {
            return Ok(());
        }
        let (source, world) = (self.mass_source(), &mut *self.world);
        world.bodies.set_mass(id, source, world.contacts.mass_of_colliders(id)?)?;
        world.bodies.set_kind(id, kind)?;
        world.wake_dependants(id);
        world.contacts.follow_kind(id, &mut world.bodies).map(|()| self.note(Key::Kind))
    }

    /// Sets the total mass in kg. The inertia is scaled to match.
    pub fn set_mass(&mut self, mass: f32) -> Result<()> {
        let (source, mass) = (self.mass_source(), f64::from(mass));
        let scale = self.mass_properties().mass().recip() * mass;
        let inertia = source.inertia.map(|inertia| if scale.is_finite() { inertia * scale } else { inertia });
        self.give_mass(MassSource { mass: Some(mass), inertia, ..source }, Key::Mass)
    }

    /// Sets mass, centre and inertia, in place of the colliders'.
    pub fn set_mass_properties(&mut self, properties: MassProperties) -> Result<()> {
        self.give_mass(properties.into(), Key::MassProperties)
    }

    /// Goes back to the mass, centre and inertia of the colliders.
    pub fn reset_mass(&mut self) -> Result<()> {
        self.give_mass(MassSource::default(), Key::ResetMass)
    }

    /// Takes the body out of the simulation and of queries, or puts it back. It keeps its id and its state.
    pub fn set_enabled(&mut self, enabled: bool) {
        if enabled != self.is_enabled() {
            self.world.bodies.set_enabled(self.id.index(), enabled);
            self.review();
            self.world.wake_vehicles_over_bodies(&[self.id]);
            self.note(Key::Enabled);
        }
    }

    /// Stops a dynamic body and puts it to sleep. If it touches a body that is awake, the next step wakes it again.
    pub fn sleep(&mut self) {
        if self.kind() == BodyKind::Dynamic && self.is_moving() {
            self.world.bodies.put_to_sleep(&[self.id.index()]);
        }
        self.note(Key::Asleep);
    }

    fn teleport(&mut self, pose: Pose, key: Key) -> Result<()> {
        if self.world.bodies.set_pose(self.id, pose)? {
            self.world.wake_dependants(self.id);
            self.world.contacts.follow_body(self.id, &mut self.world.bodies)?;
            self.world.wake_vehicles_over_bodies(&[self.id]);
        }
        self.note(key);
        Ok(())
    }

    fn give_mass(&mut self, source: MassSource, key: Key) -> Result<()> {
        let (before, world) = (self.mass_properties(), &mut *self.world);
        world.bodies.set_mass(self.id, source, world.contacts.mass_of_colliders(self.id)?)?;
        if self.mass_properties() != before {
            self.review();
        }
        self.note(key);
        Ok(())
    }

    fn note(&mut self, key: Key) {
        self.world.note(Edit::Body(self.id, key));
    }

    fn note_load(&mut self, load: [Vector; 2]) {
        self.world.note(Edit::Load(self.id, load));
    }

    fn note_impulses(&mut self, impulses: [Vector; 2]) {
        self.world.note(Edit::Impulses(self.id, impulses));
    }

    fn review(&mut self) {
        self.world.wake_dependants(self.id);
        self.world.contacts.review_body(self.id.index(), &mut self.world.bodies);
    }
}
