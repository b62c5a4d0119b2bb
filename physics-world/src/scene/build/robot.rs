//! `[[robot]]`, and the action that drives one.

use physics_scene::internal::Place;
use physics_scene::model::Equality;
use physics_scene::{self as described, Repeat, RobotChange, RobotState, limits};

use super::action::{Deed, Subject};
use super::body::count_copies;
use super::if_given;
use crate::scene::{Result, Simulation};
use crate::{Robot, RobotId, World};

pub fn add(own: &described::Robot, at: &Place, simulation: &mut Simulation) -> Result<()> {
    let robot = at.accept(Robot::new(at.model(own)?))?.rotated(own.rotation).layers(own.layers.0).mask(own.mask.0);
    let size = robot.model().links.len() + robot.model().joints.len() + robot.model().geoms.len();
    count_copies(&own.repeats, at, limits::BODIES.saturating_sub(simulation.world.body_count()) / size)?;
    let name =
        if own.name.is_some() { simulation.parts.robots.choose(&own.name, at)? } else { robot.model().name.clone() };
    for (name, offset) in Repeat::copies(&own.repeats, &name) {
        let is_prefixed = own.name.is_some() || !own.repeats.is_empty();
        let id = place(&robot.clone().at(own.position + offset), name, is_prefixed, at, simulation)?;
        at.accept(set(&own.state, id, &mut simulation.world))?;
    }
    Ok(())
}

/// Adds a robot, and names its bodies and joints. If a name is taken, nothing is added.
pub fn place(
    robot: &Robot,
    name: String,
    is_prefixed: bool,
    at: &Place,
    simulation: &mut Simulation,
) -> Result<RobotId> {
    let Simulation { world, bodies, joints, parts, .. } = simulation;
    let (id, prefix) =
        (at.accept(world.add_robot(robot))?, if is_prefixed { format!("{name}.") } else { String::new() });
    let view = at.accept(world.robot(id))?;
    let own_bodies = Vec::from_iter(view.bodies().map(|(name, body)| (format!("{prefix}{name}"), body)));
    let equalities = robot.model().equalities.iter().map(|equality| match equality {
        Equality::Attach { name, .. } | Equality::Follow { name, .. } => name.as_str(),
        _ => "",
    });
    let names = robot.model().joints.iter().map(|joint| joint.name.as_str());
    let equalities = equalities.map(|name| if names.clone().any(|joint| joint == name) { "" } else { name });
    let own_joints = names.clone().zip(view.joints()).chain(equalities.zip(view.equalities().iter().copied()));
    let own_joints =
        own_joints.filter(|(name, _)| !name.is_empty()).filter_map(|(name, id)| Some((format!("{prefix}{name}"), id?)));
    let own_joints = Vec::from_iter(own_joints);

    let taken = own_bodies.iter().map(|(name, _)| name).find(|name| bodies.id(name).is_some());
    let taken = taken.or(own_joints.iter().map(|(name, _)| name).find(|name| joints.id(name).is_some()));
    if let Some(taken) = taken.or(Some(&name).filter(|name| parts.robots.id(name).is_some())) {
        at.accept(world.remove_robot(id))?;
        return Err(at.error("name", format!("the name \"{taken}\" is taken: give the robot a `name` of its own")));
    }
    own_bodies.into_iter().try_for_each(|(name, body)| bodies.insert(at, name, body))?;
    own_joints.into_iter().try_for_each(|(name, joint)| joints.insert(at, name, joint))?;
    parts.robots.insert(at, name, id).map(|()| id)
}

fn set(state: &RobotState, id: RobotId, world: &mut World) -> physics_core::Result<()> {
    let mut robot = world.robot_mut(id)?;
    if_given(state.keyframe.as_deref(), |keyframe| robot.reset_to(keyframe))?;
    if_given(state.positions.as_deref(), |positions| robot.set_positions(positions))?;
    if_given(state.velocities.as_deref(), |velocities| robot.set_velocities(velocities))?;
    if_given(state.controls.as_deref(), |controls| robot.set_controls(controls))?;
    if_given(state.forces.as_deref(), |forces| robot.set_forces(forces))
}

pub fn change(change: &RobotChange, at: &Place, simulation: &Simulation) -> Result<Deed> {
    let (id, state) = (simulation.parts.robots.find(at, "robot", &change.robot)?, change.state.clone());
    Ok(Deed::new(Subject::Part, move |world| set(&state, id, world)))
}
