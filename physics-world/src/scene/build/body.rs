//! `[[body]]`, and the action that changes one.

use physics_core::internal::Check;
use physics_core::nalgebra::Matrix3;
use physics_scene::internal::Place;
use physics_scene::{self as described, BodyChange, Inertia, Repeat, limits};

use super::action::{Deed, Subject};
use super::shape::Shapes;
use super::{Given, Materials, collider, if_given};
use crate::scene::{Result, Simulation};
use crate::{Body, BodyId, BodyMut, Collider, MassProperties, World};

pub fn add_all(bodies: &[described::Body], at: &Place, materials: &Materials, into: &mut Simulation) -> Result<()> {
    check_counts(bodies, at)?;
    let (mut shapes, mut ignored) = (Shapes::default(), Vec::new());
    for (index, (own, at)) in at.each("body", bodies).enumerate() {
        let (name, mut body) = (into.bodies.choose(&own.name, &at)?, without_colliders(own, &at)?);
        for (collider, at) in at.each("collider", &own.colliders) {
            body = body.collider(collider::build(collider, &at, materials, &mut shapes)?);
        }
        for (name, offset) in Repeat::copies(&own.repeats, &name) {
            let id = at.accept(into.world.add_body(body.clone().at(own.position + offset)))?;
            into.bodies.insert(&at, name, id)?;
            ignored.extend(own.ignore.iter().map(|other| (index, id, other)));
        }
    }
    for (index, id, other) in ignored {
        let at = at.item("body", index);
        at.accept(into.world.set_pair_ignored(id, into.bodies.find(&at, "ignore", other)?, true))?;
    }
    Ok(())
}

/// Checks the limits before anything is built.
fn check_counts(bodies: &[described::Body], at: &Place) -> Result<()> {
    let (mut count, mut colliders, mut pairs) = (0, 0usize, 0usize);
    for (body, at) in at.each("body", bodies) {
        let copies = count_copies(&body.repeats, &at, limits::BODIES - count)?;
        count += copies;
        colliders = colliders.saturating_add(copies.saturating_mul(body.colliders.len()));
        pairs = pairs.saturating_add(copies.saturating_mul(body.ignore.len()));
        if colliders > limits::COLLIDERS {
            return Err(
                at.error("collider", format!("the scene goes past the limit of {} colliders", limits::COLLIDERS))
            );
        } else if pairs > limits::BODIES {
            return Err(at.error("ignore", format!("ignore goes past the limit of {} pairs", limits::BODIES)));
        }
    }
    Ok(())
}

/// Checks an item's `repeat`, which may make up to `room` copies.
pub fn count_copies(rows: &[Repeat], at: &Place, room: usize) -> Result<usize> {
    for (row, at) in at.each("repeat", rows) {
        if row.count == 0 {
            return Err(at.invalid("count", "1 or more"));
        } else if row.jitter < 0.0 {
            return Err(at.invalid("jitter", "zero or more"));
        }
    }
    if rows.len() > limits::NESTING {
        return Err(at.invalid("repeat", format!("at most {} rows", limits::NESTING)));
    }
    let past = || at.error("repeat", format!("repeat goes past the limit of {} items", limits::BODIES));
    Some(Repeat::total(rows)).filter(|&total| total <= room).ok_or_else(past)
}

fn without_colliders(own: &described::Body, at: &Place) -> Result<Body> {
    let body = Body::new(own.kind)
        .rotated(own.rotation)
        .velocity(own.velocity)
        .angular_velocity(own.angular_velocity)
        .linear_damping(own.linear_damping)
        .angular_damping(own.angular_damping)
        .linear_factor(own.linear_factor)
        .angular_factor(own.angular_factor)
        .gravity_scale(own.gravity_scale)
        .constant_force(own.force)
        .constant_torque(own.torque)
        .bullet(own.bullet)
        .enabled(own.enabled)
        .asleep(own.asleep)
        .can_sleep(own.can_sleep)
        .user_data(own.user_data);
    let moments = match own.inertia {
        Some(Inertia::Tensor(rows)) => {
            let mass = own.mass.ok_or_else(|| at.missing("mass", "a number, beside a tensor of inertia"))?;
            let centre = own.centre_of_mass.unwrap_or_default();
            return Ok(body.mass_properties(MassProperties::new(mass.into(), centre, Matrix3::from(rows))));
        }
        Some(Inertia::Principal(moments)) => Some(moments),
        None => None,
    };
    Ok(body.given(own.mass, Body::mass).given(moments, Body::inertia).given(own.centre_of_mass, Body::centre_of_mass))
}

pub fn change(change: &BodyChange, at: &Place, materials: &Materials, simulation: &Simulation) -> Result<Deed> {
    let (id, change) = (simulation.bodies.find(at, "body", &change.body)?, change.clone());
    at.accept(if_given(change.mass, |mass| Check("action").positive("mass", mass).map(drop)))?;
    let properties = mass_properties(&change, at)?;
    let mut shapes = Shapes::default();
    let build =
        |own| at.each("collider", own).map(|(own, at)| collider::build(own, &at, materials, &mut shapes)).collect();
    let colliders: Option<Vec<Collider>> = change.colliders.as_deref().map(build).transpose()?;
    let mut pairs = Vec::new();
    for (key, names, is_ignored) in [("ignore", &change.ignore, true), ("collide", &change.collide, false)] {
        for name in names {
            pairs.push((simulation.bodies.find(at, key, name)?, is_ignored));
        }
    }
    Ok(Deed::new(Subject::Body(id), move |world| {
        if_given(colliders.as_deref(), |colliders| replace_colliders(world, id, colliders))?;
        pairs.iter().try_for_each(|&(other, is_ignored)| world.set_pair_ignored(id, other, is_ignored))?;
        let mut body = world.body_mut(id)?;
        if_given(properties, |properties| body.set_mass_properties(properties))?;
        set_keys(&mut body, &change)
    }))
}

fn mass_properties(change: &BodyChange, at: &Place) -> Result<Option<MassProperties>> {
    let tensor = match change.inertia {
        Some(Inertia::Tensor(rows)) => Matrix3::from(rows),
        Some(Inertia::Principal(moments)) => Matrix3::from_diagonal(&moments.into()),
        None if change.centre_of_mass.is_some() => return Err(at.missing("inertia", "given, beside a centre of mass")),
        None => return Ok(None),
    };
    let mass = change.mass.ok_or_else(|| at.missing("mass", "a number, beside an inertia"))?;
    Ok(Some(MassProperties::new(mass.into(), change.centre_of_mass.unwrap_or_default(), tensor)))
}

/// The old colliders are reused, so that they keep their ids.
fn replace_colliders(world: &mut World, body: BodyId, new: &[Collider]) -> physics_core::Result<()> {
    let old = Vec::from_iter(world.body(body)?.colliders().map(|collider| collider.id()));
    old.iter().zip(new).try_for_each(|(&id, collider)| world.modify_collider(id, |_| collider.clone()))?;
    new.iter().skip(old.len()).try_for_each(|collider| world.add_collider(body, collider.clone()).map(drop))?;
    old.iter().skip(new.len()).try_for_each(|&id| world.remove_collider(id))
}

fn set_keys(body: &mut BodyMut<'_>, change: &BodyChange) -> physics_core::Result<()> {
    if_given(change.kind, |kind| body.set_kind(kind))?;
    change.enabled.into_iter().for_each(|enabled| body.set_enabled(enabled));
    if change.reset_mass {
        body.reset_mass()?;
    }
    if_given(change.mass.filter(|_| change.inertia.is_none()), |mass| body.set_mass(mass))?;
    if_given(change.position, |position| body.set_position(position))?;
    if_given(change.rotation, |rotation| body.set_rotation(rotation))?;
    if_given(change.velocity, |velocity| body.set_velocity(velocity))?;
    if_given(change.angular_velocity, |velocity| body.set_angular_velocity(velocity))?;
    if_given(change.target, |target| body.set_target(target))?;
    if_given(change.force, |force| body.set_constant_force(force))?;
    if_given(change.torque, |torque| body.set_constant_torque(torque))?;
    if_given(change.gravity_scale, |scale| body.set_gravity_scale(scale))?;
    if_given(change.linear_damping, |rate| body.set_linear_damping(rate))?;
    if_given(change.angular_damping, |rate| body.set_angular_damping(rate))?;
    if_given(change.linear_factor, |factor| body.set_linear_factor(factor))?;
    if_given(change.angular_factor, |factor| body.set_angular_factor(factor))?;
    change.bullet.into_iter().for_each(|bullet| body.set_bullet(bullet));
    change.can_sleep.into_iter().for_each(|can_sleep| body.set_can_sleep(can_sleep));
    change.asleep.into_iter().for_each(|asleep| if asleep { body.sleep() } else { body.wake() });
    Ok(())
}
