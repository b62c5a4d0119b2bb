//! The action that takes a joint from what it was to what it is.

use physics_scene::{Axis, Deed, Freedom, JointChange, JointSettings, Switch};

use super::changed;
use crate::scene::export::{self, Written};
use crate::{Grab, JointRef, Pose};

#[derive(Clone)]
pub struct State {
    /// A key at its default is left out. A joint that no scene can hold has none.
    settings: Option<JointSettings>,
    /// A grab's follow its target, which is a setting.
    frames: Option<[Pose; 2]>,
    is_broken: bool,
}

impl State {
    pub fn of(joint: JointRef<'_>) -> Self {
        let grab = joint.get::<Grab>();
        let settings = export::joint::describe(joint).ok().map(|described| {
            let mut settings = described.settings.enabled(joint.is_enabled());
            settings.target = grab.and_then(|grab| grab.target);
            settings
        });
        Self { settings, frames: joint.local_frames().filter(|_| grab.is_none()), is_broken: joint.is_broken() }
    }

    pub fn change_to(self, joint: JointRef<'_>) -> Written<Option<Deed>> {
        let now = Self::of(joint);
        let (Some(old), Some(new), true) = (&self.settings, &now.settings, self.frames == now.frames) else {
            return Err(format!("the change to the place of {}", joint.id()));
        };
        let unchanged = JointChange::new(joint.id().to_string());
        let change = unchanged.clone().settings(settings(old, new)).mend(self.is_broken && !now.is_broken);
        Ok(changed(unchanged, change).map(Deed::from))
    }
}

/// A key that has changed. One that has gone back to its default has to say so, as `reset`.
fn key<T: PartialEq>(old: Option<T>, new: Option<T>, reset: T) -> Option<T> {
    changed(old, new).map(|new| new.unwrap_or(reset))
}

fn settings(old: &JointSettings, new: &JointSettings) -> JointSettings {
    let mut keys = JointSettings::new()
        .softness(changed(old.softness, new.softness).flatten())
        .rigid(old.softness.is_some() && new.softness.is_none())
        .collide(key(old.collide, new.collide, false))
        .enabled(key(old.enabled, new.enabled, true))
        .iterations(key(old.iterations, new.iterations, 0))
        .axis(axis(&old.axis, &new.axis))
        .length(changed(old.length, new.length).flatten())
        .ratio(key(old.ratio, new.ratio, 1.0))
        .radius(changed(old.radius, new.radius).flatten())
        .pulleys(changed(old.pulleys, new.pulleys).flatten())
        .slack(key(old.slack, new.slack, false));
    keys.break_force = key(old.break_force, new.break_force, Switch::Off);
    keys.break_torque = key(old.break_torque, new.break_torque, Switch::Off);
    keys.swing_limit = key(old.swing_limit, new.swing_limit, Switch::Off);
    keys.twist_limits = key(old.twist_limits, new.twist_limits, Switch::Off);
    keys.max_force = key(old.max_force, new.max_force, Switch::Off);
    keys.target = changed(old.target, new.target).flatten();
    let (old, new) = (old.freedoms(), new.freedoms());
    [
        keys.first,
        keys.second,
        keys.suspension,
        keys.steering,
        keys.spin,
        keys.x,
        keys.y,
        keys.z,
        keys.about_x,
        keys.about_y,
        keys.about_z,
    ] = std::array::from_fn(|index| freedom(old[index].1, new[index].1));
    keys
}

fn freedom(old: &Option<Freedom>, new: &Option<Freedom>) -> Option<Freedom> {
    match (old, changed(old, new)?) {
        // A table unlocks an axis unless it says otherwise.
        (Some(Freedom::With(old, _)), Some(Freedom::With(new, _))) => Some(axis(old, new).locked(new.locked).into()),
        _ => new.clone(),
    }
}

fn axis(old: &Axis, new: &Axis) -> Axis {
    let mut keys = Axis::new()
        .friction(key(old.friction, new.friction, 0.0))
        .viscous_friction(key(old.viscous_friction, new.viscous_friction, 0.0))
        .armature(key(old.armature, new.armature, 0.0))
        .locked(key(old.locked, new.locked, false));
    keys.limits = key(old.limits, new.limits, Switch::Off);
    keys.limit_softness = key(old.limit_softness, new.limit_softness, Switch::Off);
    keys.motor = key(old.motor, new.motor, Switch::Off);
    keys
}
