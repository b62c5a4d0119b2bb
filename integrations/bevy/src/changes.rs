//! Finding what the game has changed, at no cost for what it has not.
//!
//! An insertion or a removal reaches an observer. A write through `&mut` leaves only a change tick, and the ticks of
//! every holder must be read to find it. That is why all that scenery carries, but for its `Transform`, is immutable.

use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::QueryState;
use bevy::prelude::*;

use crate::components::*;
use crate::forces::Push;
use crate::ledger::Tracked;

bitflags::bitflags! {
    /// What must be looked at on an entity.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Changes: u32 {
        /// Its parent, its world, or whether it is a body.
        const STRUCTURE = 1;
        const TRANSFORM = 1 << 1;
        const POSITION = 1 << 2;
        const VELOCITY = 1 << 3;
        const SPIN = 1 << 4;
        const MASS = 1 << 5;
        const SETTINGS = 1 << 6;
        const SLEEP = 1 << 7;
        const COLLIDER = 1 << 8;
        const JOINT = 1 << 9;
        const MEND = 1 << 10;
        const CHARACTER = 1 << 11;
        const VEHICLE = 1 << 12;
        const INPUT = 1 << 13;
        const WATER = 1 << 14;
        const SOFT = 1 << 15;
        const RAGDOLL = 1 << 16;
        const WORLD = 1 << 17;
        /// It was waiting, and any warning about that has been given.
        const RETRY = 1 << 18;

        const PLACE = Self::STRUCTURE.bits() | Self::TRANSFORM.bits();
        /// What a change on an entity means for its descendants too.
        const INHERITED = Self::PLACE.bits() | Self::COLLIDER.bits();
    }
}

/// What the next sync has to do, beside what its scan will find.
#[derive(Resource, Default)]
pub struct Pending {
    pub changes: Vec<(Entity, Changes)>,
    pub despawned: Vec<Entity>,
    pub pushes: Vec<Push>,
    /// Set if the next change of `Sleeping` is the plugin's own. One that an observer then makes is the game's.
    pub is_marking_sleep: bool,
    /// When the plugin last wrote results, and when it last put eased transforms back. Neither is a change.
    pub own_ticks: [Tick; 2],
}

/// The ticks after `since` and up to `now`, but for `own`.
#[derive(Clone, Copy)]
pub struct Period {
    pub since: Tick,
    pub now: Tick,
    pub own: [Tick; 2],
}

impl Period {
    /// Ends now. A later write has a later tick, even within one exclusive system.
    pub fn close(world: &mut World, since: Tick) -> Self {
        Self { since, now: world.increment_change_tick(), own: [since; 2] }
    }

    #[inline]
    pub fn has(&self, tick: Tick) -> bool {
        self.spans(tick) & (tick != self.own[0]) & (tick != self.own[1])
    }

    #[inline]
    fn spans(&self, tick: Tick) -> bool {
        self.now.get().wrapping_sub(tick.get()) < self.now.get().wrapping_sub(self.since.get())
    }
}

/// Finds the tracked entities, disabled ones too, whose `T` was written.
pub struct Scan<T: Component>(QueryState<(Entity, Ref<'static, T>, Has<Disabled>), With<Tracked>>);

impl<T: Component> Scan<T> {
    pub fn new(world: &mut World) -> Self {
        Self(QueryState::new(world))
    }

    pub fn run(&mut self, world: &World, period: Period, mut found: impl FnMut(Entity, &T)) {
        /// Ticks are first tested this many at a time with no branch, which the compiler vectorises.
        const RUN: usize = 256;
        if let Ok(tables) = self.0.contiguous_iter(world) {
            for (entities, values, _) in tables {
                for (run, ticks) in values.changed_ticks_slice().chunks(RUN).enumerate() {
                    if ticks.iter().fold(false, |any, &tick| any | period.has(tick)) {
                        let rows = (run * RUN..).zip(ticks).filter(|&(_, &tick)| period.has(tick));
                        rows.for_each(|(row, _)| found(entities[row], &values[row]));
                    }
                }
            }
            return;
        }
        // A sparse set has no table of ticks.
        let written = self.0.iter(world).filter(|(_, value, _)| period.has(value.last_changed()));
        written.for_each(|(entity, value, _)| found(entity, &value));
    }
}

type Scanner = Box<dyn FnMut(&World, Period, &mut Vec<(Entity, Changes)>) + Send + Sync>;

#[derive(Resource, Default)]
pub struct Scanners {
    all: Vec<Scanner>,
    pub last_run: Tick,
}

impl Scanners {
    /// Adds what was written since the last run to the pending changes, and gives the period that it looked at.
    pub fn run(world: &mut World) -> Period {
        let (since, own) = (world.resource::<Self>().last_run, world.resource::<Pending>().own_ticks);
        let (period, mut found) = (Period { own, ..Period::close(world, since) }, Vec::new());
        let mut all = std::mem::take(&mut world.resource_mut::<Self>().all);
        all.iter_mut().for_each(|scanner| scanner(world, period, &mut found));
        *world.resource_mut::<Self>() = Self { all, last_run: period.now };
        world.resource_mut::<Pending>().changes.append(&mut found);
        period
    }
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Pending>().init_resource::<Scanners>();
    app.add_observer(|event: On<Add, Tracked>, mut pending: ResMut<Pending>| {
        pending.changes.push((event.entity, Changes::STRUCTURE));
    });
    app.add_observer(|event: On<Remove, Tracked>, mut pending: ResMut<Pending>| pending.despawned.push(event.entity));
    app.add_observer(add_velocities);

    immutable::<ChildOf>(app, Changes::STRUCTURE);
    immutable::<InWorld>(app, Changes::STRUCTURE);
    immutable::<RigidBody>(app, Changes::STRUCTURE | Changes::MASS | Changes::SETTINGS);
    immutable::<Collider>(app, Changes::STRUCTURE | Changes::COLLIDER);
    immutable::<(Friction, Restitution, Surface, Density, CollisionLayers, ImpactThreshold)>(app, Changes::COLLIDER);
    immutable::<(Sensor, Hooked, ColliderDisabled)>(app, Changes::COLLIDER);
    immutable::<(Bullet, SleepingDisabled, RigidBodyDisabled)>(app, Changes::SETTINGS);
    immutable::<Disabled>(app, Changes::SETTINGS | Changes::COLLIDER | Changes::JOINT | Changes::WATER);
    immutable::<Sleeping>(app, Changes::SLEEP);
    immutable::<Deformable>(app, Changes::SOFT);
    immutable::<Ragdoll>(app, Changes::RAGDOLL);
    on_removal::<Broken>(app, Changes::MEND);

    scan::<Transform>(app, Changes::TRANSFORM);
    scan::<Position>(app, Changes::POSITION);
    scan::<LinearVelocity>(app, Changes::VELOCITY);
    scan::<AngularVelocity>(app, Changes::SPIN);
    mutable::<Mass>(app, Changes::MASS);
    mutable::<CenterOfMass>(app, Changes::MASS);
    mutable::<AngularInertia>(app, Changes::MASS);
    mutable::<GravityScale>(app, Changes::SETTINGS);
    mutable::<LinearDamping>(app, Changes::SETTINGS);
    mutable::<AngularDamping>(app, Changes::SETTINGS);
    mutable::<LockedAxes>(app, Changes::SETTINGS);
    mutable::<ConstantForce>(app, Changes::SETTINGS);
    mutable::<ConstantTorque>(app, Changes::SETTINGS);
    mutable::<Joint>(app, Changes::JOINT);
    mutable::<CharacterController>(app, Changes::CHARACTER);
    immutable::<CharacterController>(app, Changes::STRUCTURE);
    mutable::<CharacterInput>(app, Changes::INPUT);
    mutable::<Vehicle>(app, Changes::VEHICLE);
    mutable::<VehicleInput>(app, Changes::INPUT);
    mutable::<WaterVolume>(app, Changes::WATER);
    mutable::<RagdollPose>(app, Changes::INPUT);
    mutable::<PhysicsWorld>(app, Changes::WORLD);
}

type TrackedQuery<'w, 's> = Query<'w, 's, Has<Disabled>, With<Tracked>>;

fn note(entity: Entity, changes: Changes, tracked: &TrackedQuery, pending: &mut Pending) {
    if tracked.contains(entity) && !(changes == Changes::SLEEP && std::mem::take(&mut pending.is_marking_sleep)) {
        pending.changes.push((entity, changes));
    }
}

fn immutable<B: Bundle>(app: &mut App, changes: Changes) {
    app.add_observer(move |event: On<Insert, B>, tracked: TrackedQuery, mut pending: ResMut<Pending>| {
        note(event.entity, changes, &tracked, &mut pending);
    });
    on_removal::<B>(app, changes);
}

fn mutable<T: Component>(app: &mut App, changes: Changes) {
    scan::<T>(app, changes);
    on_removal::<T>(app, changes);
}

fn on_removal<B: Bundle>(app: &mut App, changes: Changes) {
    app.add_observer(move |event: On<Remove, B>, tracked: TrackedQuery, mut pending: ResMut<Pending>| {
        note(event.entity, changes, &tracked, &mut pending);
    });
}

fn scan<T: Component>(app: &mut App, changes: Changes) {
    let mut scan = Scan::<T>::new(app.world_mut());
    app.world_mut().resource_mut::<Scanners>().all.push(Box::new(move |world, period, found| {
        scan.run(world, period, |entity, _| found.push((entity, changes)));
    }));
}

/// They are not required components, since a static body that had them would have to be scanned for them.
fn add_velocities(event: On<Insert, RigidBody>, bodies: Query<(&RigidBody, Has<Disabled>)>, mut commands: Commands) {
    if bodies.get(event.entity).is_ok_and(|(&kind, _)| kind != RigidBody::Static) {
        commands.entity(event.entity).try_insert_if_new((LinearVelocity::default(), AngularVelocity::default()));
    }
}
