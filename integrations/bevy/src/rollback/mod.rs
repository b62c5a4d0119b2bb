//! Saving physics with its entities, and going back to it.

mod columns;
mod entities;

use std::collections::BTreeMap;

use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity_disabling::Disabled;
use bevy::math::DVec3;
use bevy::prelude::*;
use physics_world as engine;

use crate::Physics;
use crate::changes::{Pending, Scanners};
use crate::commands::shift_roots;
use crate::components::*;
use crate::events::{Respawned, announce};
use crate::interpolation::{Easing, with_exact_transforms};
use crate::ledger::{Book, Ledger, Tracked};
use crate::physics::Space;
use crate::sync::sync;
use columns::{Columns, Saved};

/// Everything that decides the future of physics: every world, the origin, and the entities with their components.
///
/// After a restore, the same edits give the same bits. Entities that were spawned since are despawned, and those that
/// were despawned are back, each under a new id: see [`Respawned`]. That covers the entities with physics, their
/// ancestors, and any with [`Rollback`]. Their other components are saved if they are [registered](RollbackApp).
///
/// ```
/// # use bevy::prelude::*;
/// # use physics_bevy::prelude::*;
/// fn replay(world: &mut World, confirmed: &PhysicsSnapshot, ticks: u32) {
///     confirmed.restore(world);
///     (0..ticks).for_each(|_| world.run_fixed_tick());
/// }
/// ```
#[derive(Clone, Default)]
pub struct PhysicsSnapshot(Option<Contents>);

#[derive(Clone)]
struct Contents {
    /// By their keys.
    worlds: BTreeMap<Option<u32>, (engine::Snapshot, Book)>,
    ledger: Ledger,
    origin: DVec3,
    columns: Vec<Saved>,
    taken: Tick,
}

/// Has snapshots include an entity that has no physics, such as a body's visual child or a score.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component)]
#[require(Tracked)]
pub struct Rollback;

/// Rollback on `App`.
pub trait RollbackApp {
    /// Has snapshots include a component of your own, or one of Bevy's such as a material. Those of this crate,
    /// `Transform`, `ChildOf`, `Name`, `Disabled` and `Mesh3d` are included already.
    ///
    /// Mark its `Entity` fields with `#[entities]`, and they follow what is respawned.
    fn rollback_component<T: Component + Clone>(&mut self) -> &mut Self;
}

impl RollbackApp for App {
    fn rollback_component<T: Component + Clone>(&mut self) -> &mut Self {
        self.world_mut().get_resource_or_init::<Columns>().add::<T>(columns::insert);
        self
    }
}

pub(crate) fn plugin(app: &mut App) {
    macro_rules! add {
        ($write:path: $($component:ty),*) => {$(
            app.world_mut().get_resource_or_init::<Columns>().add::<$component>($write);
        )*};
    }
    add!(columns::assign: Transform, Position, LinearVelocity, AngularVelocity, Mass, CenterOfMass, AngularInertia);
    add!(columns::assign: GravityScale, LinearDamping, AngularDamping, LockedAxes, ConstantForce, ConstantTorque);
    add!(columns::assign: CharacterController, CharacterInput, CharacterState, Vehicle, VehicleInput, VehicleState);
    add!(columns::assign: Joint, JointState, CollidingEntities, WaterVolume, PhysicsWorld, RagdollPose, RagdollBones);
    add!(columns::insert: RigidBody, Sleeping, SleepingDisabled, RigidBodyDisabled, Bullet, NoInterpolation, Broken);
    add!(columns::insert: Collider, Friction, Restitution, Density, ImpactThreshold, Surface, CollisionLayers);
    add!(columns::insert: Sensor, Hooked, ColliderDisabled, WheelVisual, Ragdoll, RagdollBone, Deformable, InWorld);
    add!(columns::insert: Rollback, Name, ChildOf, Disabled);
    #[cfg(feature = "meshes")]
    add!(columns::insert: Mesh3d, crate::meshes::SoftMesh, crate::ColliderFromMesh, crate::CollidersFromScene);
}

impl PhysicsSnapshot {
    /// A new snapshot. [`save`](Self::save) overwrites an old one, which is quicker.
    pub fn of(world: &mut World) -> Self {
        let mut snapshot = Self::default();
        snapshot.save(world);
        snapshot
    }

    /// Overwrites it, and reuses its memory. Edits that no step has seen yet are included.
    pub fn save(&mut self, world: &mut World) {
        with_exact_transforms(world, |world| {
            sync(world);
            let (columns, taken) = (Columns::save(world), world.increment_change_tick());
            let physics = world.resource::<Physics>();
            let mut old = self.0.take().map(|old| old.worlds).unwrap_or_default();
            let others = physics.others.iter().map(|(&index, space)| (Some(index), space));
            let save = |(key, space): (Option<u32>, &Space)| {
                let reused = old.remove(&key).map(|(mut snapshot, _)| {
                    space.engine.save(&mut snapshot);
                    snapshot
                });
                (key, (reused.unwrap_or_else(|| space.engine.snapshot()), space.book.clone()))
            };
            let worlds = [(None, &physics.main)].into_iter().chain(others).map(save).collect();
            self.0 = Some(Contents { worlds, ledger: physics.ledger.clone(), origin: physics.origin, columns, taken });
        });
    }

    /// Goes back, or forward, to it, in the app that it is from. One that was never saved does nothing.
    pub fn restore(&self, world: &mut World) {
        let Some(contents) = &self.0 else { return };
        let mut respawned = Vec::new();
        with_exact_transforms(world, |world| {
            sync(world);
            world.resource_mut::<Easing>().moves.clear();
            if world.resource::<Physics>().origin != contents.origin {
                shift_roots(world, contents.origin);
            }
            let renamed = entities::restore(world, &contents.ledger, contents.taken, &mut respawned);
            Columns::restore(world, &contents.columns, &renamed);
            contents.restore_worlds(world, &renamed);
            // The engine has all of that already.
            *world.resource_mut::<Pending>() = Pending::default();
            world.resource_mut::<Scanners>().last_run = world.increment_change_tick();
            #[cfg(feature = "meshes")]
            crate::meshes::redraw_all(world);
        });
        respawned.into_iter().for_each(|event: Respawned| announce(world, event));
        world.flush();
    }

    /// The main world as it was, to read and query, as for a shot that was fired in the past.
    pub fn world(&self) -> Option<&engine::World> {
        Some(self.0.as_ref()?.worlds.get(&None)?.0.world())
    }
}

impl Contents {
    fn restore_worlds(&self, world: &mut World, renamed: &entities::Renamed) {
        let physics = world.resource_mut::<Physics>().into_inner();
        physics.others.retain(|&index, _| self.worlds.contains_key(&Some(index)));
        for (&key, (snapshot, book)) in &self.worlds {
            let space = match key {
                Some(index) => physics.others.entry(index).or_insert_with(|| Space::new(snapshot.world().clone())),
                None => &mut physics.main,
            };
            space.engine.restore(snapshot);
            (space.book, space.has_stepped) = (book.clone(), false);
        }
        for &entity in renamed.values() {
            let Some((key, slot)) = physics.link(entity).and_then(|link| Some((link.world, link.slot?))) else {
                continue;
            };
            physics
                .space_mut(key)
                .and_then(|space| space.book.slots.get_mut(slot).as_mut())
                .into_iter()
                .for_each(|slot| slot.entity = entity);
        }
        let (main, paused) = (physics.world(), PhysicsPaused(physics.main.book.is_paused));
        let (solver, gravity) = (Solver(main.solver().clone()), Gravity(main.gravity().into()));
        world.get_resource_or_insert_with(|| solver.clone()).set_if_neq(solver);
        world.get_resource_or_insert_with(|| gravity).set_if_neq(gravity);
        world.get_resource_or_insert_with(|| paused).set_if_neq(paused);
    }
}
