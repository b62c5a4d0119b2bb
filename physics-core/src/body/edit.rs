//! Changes to a body's motion and settings.

use super::state::Drive;
use super::{BodyKind, BodySet, RigidBody};
use crate::check::Check;
use crate::id::Id;
use crate::math::offset;
use crate::{BodyId, IntoPoint, IntoVector, Pose, Result, Vector};

/// Changes a body. A change wakes the body's island, unless it writes the value that was already there.
///
/// Forces and impulses do nothing to a body that is not dynamic, and a fixed body keeps no velocity.
pub struct BodyMut<'a> {
    pub(super) set: &'a mut BodySet,
    pub(super) id: BodyId,
}

impl std::fmt::Debug for BodyMut<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("BodyMut").field("id", &self.id).finish_non_exhaustive()
    }
}

impl std::ops::Deref for BodyMut<'_> {
    type Target = RigidBody;

    fn deref(&self) -> &RigidBody {
        &self.set[self.id.index()]
    }
}

impl BodyMut<'_> {
    /// Sets the velocity of the centre of mass, in m/s.
    pub fn set_velocity(&mut self, velocity: impl IntoVector) -> Result<()> {
        let velocity = Check(self.id).vector("velocity", velocity.into_vector())?;
        self.write_motion(velocity, self.angular_velocity);
        Ok(())
    }

    /// Sets the spin, in rad/s about the world's axes.
    pub fn set_angular_velocity(&mut self, spin: impl IntoVector) -> Result<()> {
        let spin = Check(self.id).vector("angular_velocity", spin.into_vector())?;
        self.write_motion(self.velocity, spin);
        Ok(())
    }

    /// Makes a kinematic body travel to `target` in the next step, pushing what is in its way, and stop there.
    pub fn set_target(&mut self, target: Pose) -> Result<()> {
        let check = Check(self.id);
        check.that(self.kind == BodyKind::Kinematic, "kind", self.kind, "kinematic for a target to be set")?;
        check.point("position", target.position)?;
        check.rotation("rotation", target.rotation)?;
        if target != self.pose() || self.awake {
            self.state().seldom_mut().drive = Drive::Toward(target);
            self.wake();
        }
        Ok(())
    }

    /// Adds a force in N at the centre of mass. It acts for the whole of the next step, and is then cleared.
    pub fn apply_force(&mut self, force: impl IntoVector) -> Result<()> {
        self.add_load(force.into_vector(), Vector::zeros())
    }

    /// Adds a force in N at a world point, for the next step.
    pub fn apply_force_at(&mut self, force: impl IntoVector, point: impl IntoPoint) -> Result<()> {
        let force = force.into_vector();
        self.add_load(force, self.arm(point)?.cross(&force))
    }

    /// Adds a torque in N m, for the next step.
    pub fn apply_torque(&mut self, torque: impl IntoVector) -> Result<()> {
        self.add_load(Vector::zeros(), torque.into_vector())
    }

    /// Changes the velocity at once, by an impulse in N s at the centre of mass.
    pub fn apply_impulse(&mut self, impulse: impl IntoVector) -> Result<()> {
        self.add_impulses(impulse.into_vector(), Vector::zeros())
    }

    /// Changes the velocity and the spin at once, by an impulse in N s at a world point.
    pub fn apply_impulse_at(&mut self, impulse: impl IntoVector, point: impl IntoPoint) -> Result<()> {
        let impulse = impulse.into_vector();
        self.add_impulses(impulse, self.arm(point)?.cross(&impulse))
    }

    /// Changes the spin at once, by an angular impulse in N m s.
    pub fn apply_angular_impulse(&mut self, impulse: impl IntoVector) -> Result<()> {
        self.add_impulses(Vector::zeros(), impulse.into_vector())
    }

    /// Sets the force in N that acts at the centre of mass until it is changed.
    pub fn set_constant_force(&mut self, force: impl IntoVector) -> Result<()> {
        let force = Check(self.id).vector("force", force.into_vector())?;
        self.state().loaded = true;
        self.write(force, |body| &mut body.seldom_mut().constant_load[0])
    }

    /// Sets the torque in N m that acts until it is changed.
    pub fn set_constant_torque(&mut self, torque: impl IntoVector) -> Result<()> {
        let torque = Check(self.id).vector("torque", torque.into_vector())?;
        self.state().loaded = true;
        self.write(torque, |body| &mut body.seldom_mut().constant_load[1])
    }

    /// Sets the rate at which speed decays, in 1/s.
    pub fn set_linear_damping(&mut self, rate: f32) -> Result<()> {
        self.write(Check(self.id).not_negative("linear_damping", rate)?, |body| &mut body.damping[0])
    }

    /// Sets the rate at which spin decays, in 1/s.
    pub fn set_angular_damping(&mut self, rate: f32) -> Result<()> {
        self.write(Check(self.id).not_negative("angular_damping", rate)?, |body| &mut body.damping[1])
    }

    /// Sets what scales each change of velocity, along the world's axes.
    pub fn set_linear_factor(&mut self, factor: impl IntoVector) -> Result<()> {
        self.write(Check(self.id).factors("linear_factor", factor.into_vector())?, |body| &mut body.factors[0])
    }

    /// Sets what scales each change of spin, about the world's axes.
    pub fn set_angular_factor(&mut self, factor: impl IntoVector) -> Result<()> {
        self.write(Check(self.id).factors("angular_factor", factor.into_vector())?, |body| &mut body.factors[1])
    }

    /// Sets what multiplies gravity.
    pub fn set_gravity_scale(&mut self, scale: f32) -> Result<()> {
        self.write(Check(self.id).finite("gravity_scale", scale)?, |body| &mut body.gravity_scale)
    }

    /// Switches continuous collision against moving bodies.
    pub fn set_bullet(&mut self, bullet: bool) {
        self.state().bullet = bullet;
    }

    /// Allows or forbids sleep. Forbidding it wakes the body.
    pub fn set_can_sleep(&mut self, can_sleep: bool) {
        self.state().can_sleep = can_sleep;
        if !can_sleep {
            self.wake();
        }
    }

    /// Stores a number of your own.
    pub fn set_user_data(&mut self, data: u64) {
        self.state().user_data = data;
    }

    /// Wakes the body and all that fell asleep with it.
    pub fn wake(&mut self) {
        self.set.disturb(self.id.index());
    }

    fn state(&mut self) -> &mut RigidBody {
        &mut self.set[self.id.index()]
    }

    fn arm(&self, point: impl IntoPoint) -> Result<Vector> {
        Ok(offset(self.centre, Check(self.id).point("point", point.into_point())?))
    }

    fn write<T: PartialEq>(&mut self, value: T, field: impl FnOnce(&mut RigidBody) -> &mut T) -> Result<()> {
        let field = field(self.state());
        if *field != value {
            *field = value;
            self.wake();
        }
        Ok(())
    }

    fn write_motion(&mut self, velocity: Vector, spin: Vector) {
        if self.kind == BodyKind::Kinematic {
            self.state().seldom_mut().drive = Drive::Velocity;
        }
        if self.kind != BodyKind::Fixed && (velocity, spin) != (self.velocity, self.angular_velocity) {
            let body = self.state();
            (body.velocity, body.angular_velocity) = (velocity, spin);
            self.wake();
        }
    }

    fn add_load(&mut self, force: Vector, torque: Vector) -> Result<()> {
        let check = Check(self.id);
        let [old_force, old_torque] = self.step_load;
        let load = [check.vector("force", old_force + force)?, check.vector("torque", old_torque + torque)?];
        if self.kind != BodyKind::Dynamic || !self.enabled {
            return Ok(());
        }
        self.state().loaded = true;
        self.write(load, |body| &mut body.step_load)
    }

    fn add_impulses(&mut self, impulse: Vector, angular_impulse: Vector) -> Result<()> {
        let check = Check(self.id);
        let gain = check.vector("impulse", impulse)?.component_mul(&self.factors[0]) * self.inverse_mass;
        let spin_gain = self.spin_from(check.vector("angular_impulse", angular_impulse)?);
        let velocity = check.vector("velocity", self.velocity + gain)?;
        let spin = check.vector("angular_velocity", self.angular_velocity + spin_gain)?;
        if self.kind == BodyKind::Dynamic {
            self.write_motion(velocity, spin);
        }
        Ok(())
    }
}
