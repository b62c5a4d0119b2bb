//! `[[joint]]`, and the action that changes one.

use physics_scene::internal::{Place, brief};
use physics_scene::{self as described, JointChange, JointKind, JointSettings, Placement, Switch};

use super::action::{Deed, Subject};
use super::if_given;
use super::joint_settings::{self, Tune};
use crate::scene::{Result, Simulation};
use crate::{
    Ball, BodyId, Distance, Fixed, Gear, Grab, Hinge, JointBuilder, JointMut, Pose, Pulley, RackAndPinion, SixAxis,
    Slider, Universal, Wheel,
};

pub fn add(own: &described::Joint, at: &Place, simulation: &mut Simulation) -> Result<()> {
    let (name, [first, second], settings) = (simulation.joints.choose(&own.name, at)?, &own.bodies, &own.settings);
    if first == second {
        let message = format!("bodies names \"{}\" twice: nothing can be joined to itself", brief(first));
        return Err(at.error("bodies", message));
    }
    let bodies = [simulation.body_or_world(at, "bodies", first)?, simulation.body_or_world(at, "bodies", second)?];
    joint_settings::check(settings, own.placement.kind(), at)?;
    let joint = place(&own.placement, settings, bodies, at)?
        .softness(settings.softness)
        .break_force(settings.break_force.map_or(f32::INFINITY, unbounded))
        .break_torque(settings.break_torque.map_or(f32::INFINITY, unbounded))
        .collide(settings.collide.unwrap_or(false))
        .enabled(settings.enabled.unwrap_or(true))
        .iterations(settings.iterations.unwrap_or(0))
        .user_data(settings.user_data.unwrap_or(0));
    let id = at.accept(simulation.world.add_joint(joint))?;
    at.accept(if_given(own.angles, |angles| simulation.world.joint_mut(id)?.recount_turns(angles)))?;
    simulation.joints.insert(at, name, id)
}

/// A load that is switched off has no bound.
pub fn unbounded(load: Switch<f32>) -> f32 {
    load.on().unwrap_or(f32::INFINITY)
}

fn place(
    placement: &Placement,
    settings: &JointSettings,
    [first, second]: [Option<BodyId>; 2],
    at: &Place,
) -> Result<JointBuilder> {
    let ratio = || settings.ratio.ok_or_else(|| at.missing("ratio", "a number"));
    let radius = || settings.radius.ok_or_else(|| at.missing("radius", "a number"));
    let pulleys = || settings.pulleys.ok_or_else(|| at.missing("pulleys", "two points"));
    macro_rules! join {
        ($joint:expr) => {
            $joint.tune(settings).between(first, second)
        };
    }
    Ok(match *placement {
        Placement::Ball { anchor, axis: None } => join!(Ball::new(anchor)),
        Placement::Ball { anchor, axis: Some(axis) } => join!(Ball::along(anchor, axis)),
        Placement::Hinge { anchor, axis } => join!(Hinge::new(anchor, axis)),
        Placement::Slider { anchor, axis } => join!(Slider::new(anchor, axis)),
        Placement::Fixed { anchor } => join!(Fixed::new(anchor)),
        Placement::Distance { anchors: [a, b] } => join!(Distance::new(a, b)),
        Placement::Universal { anchor, axes: [a, b] } => join!(Universal::new(anchor, a, b)),
        Placement::Wheel { anchor, axis, axle } => join!(Wheel::new(anchor, axis, axle)),
        Placement::Gear { axes: [a, b] } => join!(Gear::new(a, b, ratio()?)),
        Placement::Rack { anchor, axle, axis } => join!(RackAndPinion::new(anchor, axle, axis, radius()?)),
        Placement::Pulley { anchors } => join!(Pulley::new(anchors, pulleys()?)),
        Placement::SixAxis { anchor, rotation } => join!(SixAxis::new(Pose::new(anchor, rotation))),
        Placement::Grab { anchor } => join!(Grab::new(anchor)),
        Placement::Local { kind, frames: [a, b] } => match kind {
            JointKind::Ball => join!(Ball::local(a, b)),
            JointKind::Hinge => join!(Hinge::local(a, b)),
            JointKind::Slider => join!(Slider::local(a, b)),
            JointKind::Fixed => join!(Fixed::local(a, b)),
            JointKind::Distance => join!(Distance::local(a, b)),
            JointKind::Universal => join!(Universal::local(a, b)),
            JointKind::Wheel => join!(Wheel::local(a, b)),
            JointKind::Gear => join!(Gear::local(a, b, ratio()?)),
            JointKind::Rack => join!(RackAndPinion::local(a, b, radius()?)),
            JointKind::Pulley => join!(Pulley::local(a, b, pulleys()?)),
            JointKind::SixAxis => join!(SixAxis::local(a, b)),
            JointKind::Grab => join!(Grab::local(a, b)),
            _ => return Err(at.unsupported()),
        },
        _ => return Err(at.unsupported()),
    })
}

pub fn change(change: &JointChange, at: &Place, simulation: &Simulation) -> Result<Deed> {
    let id = simulation.joints.find(at, "joint", &change.joint)?;
    let kind = JointKind::named(at.accept(simulation.world.joint(id))?.kind()).ok_or_else(|| at.unsupported())?;
    joint_settings::check(&change.settings, kind, at)?;
    let tune = match kind {
        JointKind::Ball => tune::<Ball>,
        JointKind::Hinge => tune::<Hinge>,
        JointKind::Slider => tune::<Slider>,
        JointKind::Fixed => tune::<Fixed>,
        JointKind::Distance => tune::<Distance>,
        JointKind::Universal => tune::<Universal>,
        JointKind::Wheel => tune::<Wheel>,
        JointKind::Gear => tune::<Gear>,
        JointKind::Rack => tune::<RackAndPinion>,
        JointKind::Pulley => tune::<Pulley>,
        JointKind::SixAxis => tune::<SixAxis>,
        JointKind::Grab => tune::<Grab>,
        _ => return Err(at.unsupported()),
    };
    let (settings, mend) = (change.settings.clone(), change.mend);
    Ok(Deed::new(Subject::Joint(id), move |world| {
        let mut joint = world.joint_mut(id)?;
        tune(&mut joint, &settings)?;
        if settings.softness.is_some() || settings.rigid {
            joint.set_softness(settings.softness)?;
        }
        if_given(settings.break_force, |force| joint.set_break_force(unbounded(force)))?;
        if_given(settings.break_torque, |torque| joint.set_break_torque(unbounded(torque)))?;
        if_given(settings.collide, |collide| joint.set_collide(collide))?;
        if_given(settings.enabled, |enabled| joint.set_enabled(enabled))?;
        if_given(settings.iterations, |iterations| joint.set_iterations(iterations))?;
        settings.user_data.into_iter().for_each(|data| joint.set_user_data(data));
        if mend { joint.mend() } else { Ok(()) }
    }))
}

fn tune<J: Tune>(joint: &mut JointMut<'_>, settings: &JointSettings) -> physics_core::Result<()> {
    joint.modify(|own: J| own.tune(settings))
}
