//! What is done to all of physics at once.

use bevy::app::FixedMain;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::math::DVec3;
use bevy::prelude::*;

use crate::changes::Scanners;
use crate::events::report;
use crate::interpolation::{Easing, with_exact_transforms};
use crate::{Physics, Position, sync};

/// Physics on `Commands`.
pub trait PhysicsCommands {
    /// Makes `origin` the [`Position`] of a `Transform` at zero, so that what is near it is drawn sharply.
    ///
    /// Every entity that has a `Transform` and no parent is shifted to match, cameras and lights too. The simulation
    /// does not change by a bit.
    fn move_origin(&mut self, origin: DVec3);

    /// Copies what has changed into the engine now, so that queries see it before the next step.
    fn sync_physics(&mut self);
}

impl PhysicsCommands for Commands<'_, '_> {
    fn move_origin(&mut self, origin: DVec3) {
        self.queue(move |world: &mut World| world.move_origin(origin));
    }

    fn sync_physics(&mut self) {
        self.queue(|world: &mut World| world.sync_physics());
    }
}

impl PhysicsCommands for World {
    fn move_origin(&mut self, origin: DVec3) {
        if !origin.is_finite() {
            return report(self, None, format_args!("the origin is {origin}, but must be finite"));
        }
        with_exact_transforms(self, |world| {
            sync::sync(world);
            shift_roots(world, origin);
        });
    }

    fn sync_physics(&mut self) {
        with_exact_transforms(self, sync::sync);
    }
}

/// Physics on Bevy's `World`.
pub trait PhysicsWorldExt {
    /// Runs all the fixed schedules once, with the fixed `Time`, as for a replay after a rollback.
    /// Call it from outside them.
    fn run_fixed_tick(&mut self);
}

impl PhysicsWorldExt for World {
    fn run_fixed_tick(&mut self) {
        let mut fixed = *self.resource::<Time<Fixed>>();
        fixed.advance_by(fixed.timestep());
        let outer = std::mem::replace(&mut *self.get_resource_or_init::<Time>(), fixed.as_generic());
        if let Err(error) = self.try_run_schedule(FixedMain) {
            report(self, None, format_args!("a fixed tick cannot be run from within one: {error}"));
        }
        self.insert_resource(outer);
    }
}

/// Nothing may be left to sync, since the new transforms are taken as seen.
pub(crate) fn shift_roots(world: &mut World, origin: DVec3) {
    let old = std::mem::replace(&mut world.resource_mut::<Physics>().origin, origin);
    let shifted = |translation: Vec3| (translation.as_dvec3() + (old - origin)).as_vec3();
    let mut roots =
        world.query_filtered::<(Entity, &mut Transform, Option<&Position>), (Without<ChildOf>, Allow<Disabled>)>();
    let (mut moves, mut places) = (std::mem::take(&mut world.resource_mut::<Easing>().moves), EntityHashMap::new());
    places.extend(moves.iter().enumerate().map(|(place, step)| (step.entity, place)));
    world.resource_scope(|world, physics: Mut<Physics>| {
        for (entity, mut transform, position) in roots.iter_mut(world) {
            let before = transform.translation;
            // Where an exact place is known, no rounding builds up however often the origin moves.
            let body = physics.link(entity).and_then(|link| link.body).and_then(|_| physics.body(entity));
            let exact = body.map(|body| body.position().into()).or(position.map(|position| position.0));
            let exact = exact.filter(|&exact| (exact - old).as_vec3() == before);
            let after = exact.map_or(shifted(before), |exact| (exact - origin).as_vec3());
            transform.translation = after;
            let step = places.get(&entity).map(|&place| &mut moves[place]);
            if let Some(step) = step.filter(|step| step.to.translation == before) {
                step.from.translation = after + (step.from.translation - before);
                step.to.translation = after;
            }
        }
    });
    world.resource_mut::<Easing>().moves = moves;
    world.resource_mut::<Scanners>().last_run = world.increment_change_tick();
}
