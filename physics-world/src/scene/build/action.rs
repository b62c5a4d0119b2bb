//! `[[action]]`: something done to the world at a set time.

use std::collections::HashMap;
use std::fmt;

use physics_scene::internal::Place;
use physics_scene::{self as described, Change, Removal};

use super::{Materials, attractor, body, character, if_given, joint, ragdoll, robot, settings, soft, vehicle, water};
use crate::scene::{Result, Simulation};
use crate::{ActivityRegion, BodyId, Explosion, JointId, SoftBodyId, World, WorldConfig};

/// A deed, and the number of the step before which it is done.
#[derive(Debug)]
pub struct Action {
    pub step: u64,
    pub deed: Deed,
}

/// What an action does, with its names resolved.
pub struct Deed {
    pub subject: Subject,
    edit: Box<Edit>,
}

type Edit = dyn Fn(&mut World) -> physics_core::Result<()> + Send + Sync;

/// What a deed acts on, which decides how it is checked before the run.
#[derive(Clone, Copy, Debug)]
pub enum Subject {
    World,
    Body(BodyId),
    RemovedBody(BodyId),
    Joint(JointId),
    Soft(SoftBodyId),
    /// A character, a vehicle, a ragdoll, a robot or water.
    Part,
    Explosion(described::Explosion),
}

impl Deed {
    pub fn new(
        subject: Subject,
        edit: impl Fn(&mut World) -> physics_core::Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self { subject, edit: Box::new(edit) }
    }

    pub fn carry_out(&self, world: &mut World) -> physics_core::Result<()> {
        (self.edit)(world)
    }
}

impl fmt::Debug for Deed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Deed").field("subject", &self.subject).finish_non_exhaustive()
    }
}

/// The actions in the order of their steps. Those of one step keep the order of the file.
pub fn schedule(
    described: &[described::Action],
    at: &Place,
    materials: &Materials,
    simulation: &Simulation,
) -> Result<Vec<Action>> {
    let mut actions = Vec::new();
    for (action, at) in at.each("action", described) {
        if action.time < 0.0 {
            return Err(at.invalid("time", "zero or more"));
        }
        let step = (action.time * simulation.rate).round() as u64;
        actions.push((Action { step, deed: deed(&action.deed, &at, materials, simulation)? }, at));
    }
    actions.sort_by_key(|(action, _)| action.step);
    check_bodies(&actions, simulation.rate)?;
    if !actions.is_empty() {
        rehearse(&actions, simulation.world.clone())?;
    }
    Ok(actions.into_iter().map(|(action, _)| action).collect())
}

fn check_bodies(actions: &[(Action, Place)], rate: f64) -> Result<()> {
    let mut removed = HashMap::new();
    for (Action { step, deed }, at) in actions {
        let (Subject::Body(body) | Subject::RemovedBody(body)) = deed.subject else { continue };
        if let Some(time) = removed.get(&body) {
            return Err(at.invalid("body", format!("one that still exists, and it was removed at {time} s")));
        } else if let Subject::RemovedBody(_) = deed.subject {
            removed.insert(body, *step as f64 / rate);
        }
    }
    Ok(())
}

/// What an item accepts depends on what was done to it before.
fn rehearse(actions: &[(Action, Place)], mut world: World) -> Result<()> {
    const GONE: &str = "one that still exists, and it was removed before";
    actions.iter().try_for_each(|(Action { deed, .. }, at)| match deed.subject {
        Subject::Joint(joint) if world.joint(joint).is_err() => Err(at.invalid("joint", GONE)),
        Subject::Soft(soft) if world.soft_body(soft).is_err() => Err(at.invalid("soft", GONE)),
        _ => at.accept(deed.carry_out(&mut world)),
    })
}

pub fn deed(deed: &described::Deed, at: &Place, materials: &Materials, simulation: &Simulation) -> Result<Deed> {
    Ok(match *deed {
        described::Deed::Remove(ref item) => removal(item, at, simulation)?,
        described::Deed::Set(ref own) => change(own, at, materials, simulation)?,
        described::Deed::Impulse { ref body, impulse, point } => {
            let id = simulation.bodies.find(at, "body", body)?;
            Deed::new(Subject::Body(id), move |world| match point {
                Some(point) => world.body_mut(id)?.apply_impulse_at(impulse, point),
                None => world.body_mut(id)?.apply_impulse(impulse),
            })
        }
        described::Deed::AngularImpulse { ref body, impulse } => {
            let id = simulation.bodies.find(at, "body", body)?;
            Deed::new(Subject::Body(id), move |world| world.body_mut(id)?.apply_angular_impulse(impulse))
        }
        described::Deed::Push { ref body, force, torque } => {
            let id = simulation.bodies.find(at, "body", body)?;
            Deed::new(Subject::Body(id), move |world| {
                let mut body = world.body_mut(id)?;
                if_given(force, |force| body.apply_force(force))?;
                if_given(torque, |torque| body.apply_torque(torque))
            })
        }
        described::Deed::World { ref world } => new_settings(world, &at.inside("world"))?,
        described::Deed::Fields { ref fields } => {
            let fields = at.each("field", fields).map(|(own, at)| attractor(own, &at)).collect::<Result<Vec<_>>>()?;
            Deed::new(Subject::World, move |world| {
                let old = Vec::from_iter(world.fields().map(|(id, _)| id));
                old.into_iter().try_for_each(|id| world.remove_field(id))?;
                fields.iter().try_for_each(|&field| world.add_field(field).map(drop))
            })
        }
        described::Deed::Region { ref points, distance } => {
            if distance.is_none() && !points.is_empty() {
                return Err(at.missing("distance", "a number, beside points"));
            }
            let region = distance.map(|distance| ActivityRegion::new(points.iter().copied(), distance));
            Deed::new(Subject::World, move |world| world.set_activity_region(region.clone()))
        }
        described::Deed::Gravity { gravity } => Deed::new(Subject::World, move |world| world.set_gravity(gravity)),
        described::Deed::Solver { ref solver } => {
            let solver = settings::solver(solver, &at.inside("solver"))?;
            Deed::new(Subject::World, move |world| world.set_solver(solver.clone()))
        }
        described::Deed::Explode(own) => {
            let blast = Explosion::new(own.position, own.radius, own.impulse).shielding(own.shielding).mask(own.mask.0);
            Deed::new(Subject::Explosion(own), move |world| world.explode(blast).map(drop))
        }
        _ => return Err(at.unsupported()),
    })
}

fn new_settings(own: &described::World, at: &Place) -> Result<Deed> {
    if let Some(key) = own.rate.map(|_| "rate").or(own.duration.map(|_| "duration")) {
        return Err(at.invalid(key, "left out, since it holds for the whole scene"));
    }
    let WorldConfig { gravity, sleep, allowed_penetration, bounce_threshold, .. } =
        settings::world(own, WorldConfig::default());
    Ok(Deed::new(Subject::World, move |world| {
        world.set_gravity(gravity)?;
        world.set_sleep(sleep)?;
        world.set_allowed_penetration(allowed_penetration)?;
        world.set_bounce_threshold(bounce_threshold)
    }))
}

fn removal(item: &Removal, at: &Place, simulation: &Simulation) -> Result<Deed> {
    Ok(match item {
        Removal::Body { body } => {
            let id = simulation.bodies.find(at, "body", body)?;
            Deed::new(Subject::RemovedBody(id), move |world| world.remove_body(id))
        }
        Removal::Joint { joint } => {
            let id = simulation.joints.find(at, "joint", joint)?;
            Deed::new(Subject::Joint(id), move |world| world.remove_joint(id))
        }
        Removal::Soft { soft } => {
            let id = simulation.soft.find(at, "soft", soft)?;
            Deed::new(Subject::Soft(id), move |world| world.remove_soft_body(id))
        }
        Removal::Vehicle { vehicle } => {
            let id = simulation.parts.vehicles.find(at, "vehicle", vehicle)?;
            Deed::new(Subject::Part, move |world| world.remove_vehicle(id))
        }
        Removal::Water { water } => {
            let id = simulation.parts.waters.find(at, "water", water)?;
            Deed::new(Subject::Part, move |world| world.remove_water(id))
        }
        _ => return Err(at.unsupported()),
    })
}

fn change(change: &Change, at: &Place, materials: &Materials, simulation: &Simulation) -> Result<Deed> {
    match change {
        Change::Body(change) => body::change(change, at, materials, simulation),
        Change::Joint(change) => joint::change(change, at, simulation),
        Change::Soft(change) => soft::change(change, at, simulation),
        Change::Character(change) => character::change(change, at, simulation),
        Change::Vehicle(change) => vehicle::change(change, at, simulation),
        Change::Ragdoll(change) => ragdoll::change(change, at, simulation),
        Change::Robot(change) => robot::change(change, at, simulation),
        Change::Water(change) => water::change(change, at, simulation),
        _ => Err(at.unsupported()),
    }
}
