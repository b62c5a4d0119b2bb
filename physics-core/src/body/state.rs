//! What is stored of a body.

use std::sync::Arc;

use super::inertia::{Inertia, RestrainedInertia};
use super::sleep::Rest;
use super::{Body, BodyKind, MassSource};
use crate::keep::Keep;
use crate::math::offset;
use crate::{IntoPoint, IntoVector, MassProperties, Point, Pose, Rotation, Vector};

/// How hard the solver works on a body's island. Each body carries it, so that it survives splits and merges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Keep)]
pub struct Effort {
    /// How often the substeps are doubled.
    pub level: u8,
    /// Which of the solver's modes is used. The usual one is 0, and 2 is the stronger one at half of the usual substeps.
    /// 3 is the usual one, with a level that keeps the island from buckling or tearing.
    pub mode: u8,
    /// For how many steps less effort would have done.
    pub calm: u8,
    /// For how many more steps it will not ask for more, since the world's budget could not pay.
    pub wait: u8,
}

/// Where a solve has left a body.
#[derive(Clone, Copy, Debug, Default)]
pub struct BodyOutcome {
    /// Of the centre of mass, in m.
    pub travel: Vector,
    /// At the end of the step.
    pub rotation: Rotation,
    /// In m/s.
    pub velocity: Vector,
    /// In rad/s.
    pub angular_velocity: Vector,
}

/// A rigid body as it is now.
#[derive(Debug)]
#[repr(C, align(64))]
pub struct RigidBody {
    // Each paragraph fills a cache line, and the passes of a step read as few as they can. The flags come last
    // because `Option` hides its tag in the last flag, and every look at a body reads that.
    pub(crate) rest: Rest,
    pub(crate) step_load: [Vector; 2],
    pub(crate) user_data: u64,
    pub(crate) seldom: Arc<Seldom>,

    pub(crate) inertia: Inertia,
    pub(crate) factors: [Vector; 2],
    pub(crate) damping: [f32; 2],
    /// Whether it only stands for a group of particles in the islands. Users never see such a body.
    pub(crate) proxy: bool,

    pub(crate) centre: Point,
    pub(crate) rotation: Rotation,
    pub(crate) velocity: Vector,
    pub(crate) angular_velocity: Vector,

    pub(crate) kind: BodyKind,
    pub(crate) bullet: bool,
    pub(crate) enabled: bool,
    pub(crate) awake: bool,
    pub(crate) frozen: bool,
    /// Whether wheels or still water hold it up in this step, as the ground would.
    pub(crate) borne: bool,
    pub(crate) can_sleep: bool,
    /// Whether its constant load or its load for this step is anything but zero.
    pub(crate) loaded: bool,
    pub(crate) position: Point,
    pub(crate) local_centre: Vector,
    pub(crate) reach: f32,
    pub(crate) effort: Effort,
    pub(crate) inverse_mass: f32,
    pub(crate) gravity_scale: f32,
    /// The next body of the ring that fell asleep together.
    pub(crate) next_sleeper: u32,
}

const _: () = assert!(size_of::<Option<RigidBody>>() == 256);

/// Steps write to a kinematic body's seldom part, and would have to allocate if a copy shared it.
impl Clone for RigidBody {
    fn clone(&self) -> Self {
        let shares = self.kind != BodyKind::Kinematic;
        Self { seldom: if shares { self.seldom.clone() } else { Arc::new(Seldom::clone(&self.seldom)) }, ..*self }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        match (source.kind == BodyKind::Kinematic).then(|| Arc::get_mut(&mut self.seldom)).flatten() {
            Some(own) => {
                own.clone_from(&source.seldom);
                *self = Self { seldom: self.seldom.clone(), ..*source };
            }
            None => *self = source.clone(),
        }
    }
}

/// The part of a body that a step seldom needs. Bodies that are alike share it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Seldom {
    pub source: MassSource,
    pub mass: Option<MassProperties>,
    pub drive: Drive,
    pub constant_load: [Vector; 2],
}

/// How a kinematic body is moved.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
pub(crate) enum Drive {
    Velocity,
    Toward(Pose),
    /// It reached its target in the last step, and stops unless it gets another.
    Arrived,
}

impl RigidBody {
    pub(super) fn new<C>(body: &Body<C>, mass: Option<MassProperties>) -> Self {
        let moves = if body.kind == BodyKind::Fixed { 0.0 } else { 1.0 };
        let mut state = Self {
            centre: body.pose.position,
            rotation: body.pose.rotation,
            velocity: body.velocity * moves,
            angular_velocity: body.angular_velocity * moves,
            position: body.pose.position,
            local_centre: Vector::zeros(),
            reach: 0.0,
            rest: Rest::default(),
            effort: Effort::default(),
            inverse_mass: 0.0,
            gravity_scale: body.gravity_scale,
            kind: body.kind,
            bullet: body.bullet,
            enabled: body.enabled,
            awake: false,
            frozen: false,
            proxy: false,
            borne: false,
            inertia: Inertia::infinite(),
            factors: body.factors,
            damping: body.damping,
            can_sleep: body.can_sleep,
            loaded: body.load != [Vector::zeros(); 2],
            step_load: [Vector::zeros(); 2],
            next_sleeper: 0,
            user_data: body.user_data,
            seldom: Arc::new(Seldom { source: body.mass, mass, drive: Drive::Velocity, constant_load: body.load }),
        };
        state.refresh_mass();
        state
    }

    /// Derives what the solvers use from the kind and the mass. The origin stays where it is.
    pub(super) fn refresh_mass(&mut self) {
        let mass = self.seldom.mass.filter(|_| self.kind == BodyKind::Dynamic);
        self.inverse_mass = mass.map_or(0.0, |mass| mass.mass().recip() as f32);
        self.inertia = mass.as_ref().map_or_else(Inertia::infinite, Inertia::of);
        self.local_centre = mass.map_or_else(Vector::zeros, |mass| mass.centre().cast());
        self.centre = self.pose().to_world(self.local_centre);
    }

    pub(super) fn seldom_mut(&mut self) -> &mut Seldom {
        Arc::make_mut(&mut self.seldom)
    }

    /// Moves the centre of mass, and the origin with it.
    #[inline]
    pub(crate) fn place_centre(&mut self, centre: Point, rotation: Rotation) {
        (self.centre, self.rotation, self.position) = (centre, rotation, centre);
        if self.local_centre != Vector::zeros() {
            self.position -= (rotation * self.local_centre).cast::<f64>();
        }
    }

    /// The change of spin that an angular impulse makes.
    pub(crate) fn spin_from(&self, impulse: Vector) -> Vector {
        let (axes, scale) = (self.rotation * self.inertia.axes, self.factors[1].map(f32::sqrt));
        if self.inertia.is_restrained_by(self.factors[1]) {
            return RestrainedInertia::new(&self.inertia, self.rotation, scale).inverse() * impulse;
        }
        let local = axes.inverse_transform_vector(&impulse.component_mul(&scale));
        (axes * local.component_mul(&self.inertia.inverse_moments)).component_mul(&scale)
    }

    pub(crate) fn is_still(&self) -> bool {
        self.velocity == Vector::zeros() && self.angular_velocity == Vector::zeros()
    }

    /// What moves the body.
    #[inline]
    pub fn kind(&self) -> BodyKind {
        self.kind
    }

    /// Where the body's origin is, in m.
    #[inline]
    pub fn position(&self) -> Point {
        self.position
    }

    /// How the body is turned.
    #[inline]
    pub fn rotation(&self) -> Rotation {
        self.rotation
    }

    /// The position and the rotation.
    #[inline]
    pub fn pose(&self) -> Pose {
        Pose { position: self.position, rotation: self.rotation }
    }

    /// Where the centre of mass is in the world, in m. For a body that is not dynamic, that is its origin.
    #[inline]
    pub fn centre_of_mass(&self) -> Point {
        self.centre
    }

    /// Where the centre of mass is in the body's frame, in m.
    #[inline]
    pub fn local_centre_of_mass(&self) -> Vector {
        self.local_centre
    }

    /// The velocity of the centre of mass, in m/s.
    #[inline]
    pub fn velocity(&self) -> Vector {
        self.velocity
    }

    /// In rad/s, about the world's axes.
    #[inline]
    pub fn angular_velocity(&self) -> Vector {
        self.angular_velocity
    }

    /// The velocity of the body's material at a world point, in m/s.
    #[inline]
    pub fn velocity_at(&self, point: impl IntoPoint) -> Vector {
        self.velocity + self.angular_velocity.cross(&offset(self.centre, point.into_point()))
    }

    /// In kg, or zero for a fixed or kinematic body that has none.
    pub fn mass(&self) -> f32 {
        self.mass_properties().mass() as f32
    }

    /// Mass, centre and inertia, in the body's frame.
    pub fn mass_properties(&self) -> MassProperties {
        self.seldom.mass.unwrap_or_default()
    }

    /// The change of speed, in m/s, that an impulse of 1 N s along the unit `direction` makes at a world point.
    /// It is zero for a body that is not dynamic.
    pub fn inverse_mass_at(&self, point: impl IntoPoint, direction: impl IntoVector) -> f32 {
        let direction = direction.into_vector();
        let lever = offset(self.centre, point.into_point()).cross(&direction);
        self.inverse_mass * direction.component_mul(&self.factors[0]).dot(&direction)
            + self.spin_from(lever).dot(&lever)
    }

    /// About the centre of mass, in kg m²/s and the world's axes.
    pub fn angular_momentum(&self) -> Vector {
        let spin = self.rotation.inverse_transform_vector(&self.angular_velocity);
        self.rotation * (self.mass_properties().inertia() * spin.cast()).cast()
    }

    /// Of travel and spin together, in J.
    pub fn kinetic_energy(&self) -> f32 {
        (self.mass() * self.velocity.norm_squared() + self.angular_momentum().dot(&self.angular_velocity)) / 2.0
    }

    /// In 1/s.
    #[inline]
    pub fn linear_damping(&self) -> f32 {
        self.damping[0]
    }

    /// In 1/s.
    #[inline]
    pub fn angular_damping(&self) -> f32 {
        self.damping[1]
    }

    /// What scales each change of velocity, along the world's axes.
    #[inline]
    pub fn linear_factor(&self) -> Vector {
        self.factors[0]
    }

    /// What scales each change of spin, about the world's axes.
    #[inline]
    pub fn angular_factor(&self) -> Vector {
        self.factors[1]
    }

    /// What multiplies gravity.
    #[inline]
    pub fn gravity_scale(&self) -> f32 {
        self.gravity_scale
    }

    /// The force that acts until it is changed, in N.
    pub fn constant_force(&self) -> Vector {
        self.seldom.constant_load[0]
    }

    /// The torque that acts until it is changed, in N m.
    pub fn constant_torque(&self) -> Vector {
        self.seldom.constant_load[1]
    }

    /// Whether it has continuous collision against moving bodies.
    #[inline]
    pub fn is_bullet(&self) -> bool {
        self.bullet
    }

    /// Whether it takes part in the simulation.
    #[inline]
    pub fn is_enabled(&self) -> bool {
        self.enabled
    }

    /// Whether it is an enabled dynamic body that steps skip until something disturbs it.
    #[inline]
    pub fn is_asleep(&self) -> bool {
        !self.awake && !self.frozen && self.enabled && self.kind == BodyKind::Dynamic
    }

    /// Whether steps skip it because it is far from the action. Unlike a sleeping body, it keeps its velocity.
    #[inline]
    pub fn is_frozen(&self) -> bool {
        self.frozen
    }

    /// Whether it may fall asleep.
    pub fn can_sleep(&self) -> bool {
        self.can_sleep
    }

    /// The number that was stored with it.
    #[inline]
    pub fn user_data(&self) -> u64 {
        self.user_data
    }
}

#[doc(hidden)]
impl RigidBody {
    /// Whether the next step moves it: a dynamic body that is awake, or a kinematic one that has a velocity.
    #[inline]
    pub fn is_moving(&self) -> bool {
        self.awake
    }

    /// Whether it is asleep or frozen.
    #[inline]
    pub fn is_stopped(&self) -> bool {
        !self.awake & self.enabled & (self.kind == BodyKind::Dynamic)
    }

    /// How far its colliders reach from its centre of mass, in m.
    #[inline]
    pub fn reach(&self) -> f32 {
        self.reach
    }

    #[inline]
    pub fn effort(&self) -> Effort {
        self.effort
    }

    #[inline]
    pub fn inverse_mass(&self) -> f32 {
        self.inverse_mass
    }

    #[inline]
    pub fn inertia(&self) -> &Inertia {
        &self.inertia
    }

    /// Whether it only stands for a group of particles in the islands.
    #[inline]
    pub fn is_proxy(&self) -> bool {
        self.proxy
    }

    /// Whether a force or a torque is applied to it in this step.
    #[inline]
    pub fn is_loaded(&self) -> bool {
        self.loaded
    }

    /// The constant torque and that for this step, in N m.
    pub fn applied_torque(&self) -> Vector {
        self.constant_torque() + self.step_load[1]
    }

    #[inline]
    pub fn is_borne(&self) -> bool {
        self.borne
    }

    /// The changes of velocity and of spin that an impulse and an angular impulse make.
    pub fn response(&self, impulse: Vector, angular_impulse: Vector) -> [Vector; 2] {
        [impulse.component_mul(&self.factors[0]) * self.inverse_mass, self.spin_from(angular_impulse)]
    }

    /// Adds a load for this step that does not keep the body awake. One that is not finite is left out.
    /// If it `holds` the body up, the body may fall asleep as it would on the ground.
    pub fn bear(&mut self, force: Vector, torque: Vector, holds: bool) {
        if self.awake && self.kind == BodyKind::Dynamic && (force.norm_squared() + torque.norm_squared()).is_finite() {
            self.step_load = [self.step_load[0] + force, self.step_load[1] + torque];
            (self.loaded, self.borne) = (true, self.borne || holds);
        }
    }

    /// Takes up the result of a step.
    #[inline]
    pub fn commit(&mut self, outcome: &BodyOutcome, effort: Effort) {
        self.place_centre(self.centre + outcome.travel.cast(), outcome.rotation);
        (self.velocity, self.angular_velocity, self.effort) = (outcome.velocity, outcome.angular_velocity, effort);
    }

    /// Drops the loads that were for one step.
    #[inline]
    pub fn clear_step_load(&mut self) {
        if self.loaded {
            (self.step_load, self.borne) = ([Vector::zeros(); 2], false);
            self.loaded = self.seldom.constant_load != self.step_load;
        }
    }

    pub fn mass_source(&self) -> MassSource {
        self.seldom.source
    }

    /// The acceleration in m/s² that gravity and the applied forces give it.
    #[inline]
    pub fn acceleration(&self, gravity: Vector) -> Vector {
        if self.kind != BodyKind::Dynamic {
            return Vector::zeros();
        }
        let mut acceleration = gravity * self.gravity_scale;
        if self.loaded {
            acceleration += (self.seldom.constant_load[0] + self.step_load[0]) * self.inverse_mass;
        }
        acceleration.component_mul(&self.factors[0])
    }
}
