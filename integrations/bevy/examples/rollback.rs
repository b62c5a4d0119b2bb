//! A cannon fires at a wall, and each ball is despawned two seconds later. Hold R to run time backward.
//!
//! Balls that had gone come back, and those that had not been fired vanish. When time runs on, every tick is checked
//! against the hash that it had before, and the window's title counts them.

mod kit;

use std::collections::{HashMap, VecDeque};

use bevy::prelude::*;
use kit::Looks;
use physics_bevy::prelude::*;

/// In ticks, of which there are 64 to a second.
const RELOAD: u64 = 48;
const LIFE: u64 = 128;
const HISTORY: usize = 640;

/// The tick at which a ball is despawned.
#[derive(Component, Clone)]
struct Expiry(u64);

#[derive(Resource)]
struct BallLook((Mesh3d, MeshMaterial3d<StandardMaterial>));

#[derive(Resource, Default)]
struct History {
    snapshots: VecDeque<PhysicsSnapshot>,
    hashes: HashMap<u64, u64>,
    /// How many ticks were run again, and how many of those had another hash.
    replayed: [u32; 2],
}

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugin::default()))
        .rollback_component::<Expiry>()
        .rollback_component::<MeshMaterial3d<StandardMaterial>>()
        .init_resource::<History>()
        .add_systems(Startup, set_up)
        .add_systems(FixedUpdate, fire.run_if(not(is_rewinding)))
        .add_systems(FixedLast, (rewind.run_if(is_rewinding), record.run_if(not(is_rewinding))))
        .add_systems(Update, show_count)
        .run();
}

fn set_up(mut commands: Commands, mut looks: Looks) {
    commands.spawn(kit::sun());
    commands.spawn((Camera3d::default(), Transform::from_xyz(7.0, 4.5, 8.0).looking_at(Vec3::Y, Vec3::Y)));
    commands.spawn((
        looks.solid(Cuboid::new(40.0, 1.0, 40.0), Color::srgb(0.3, 0.5, 0.3)),
        Transform::from_xyz(0.0, -0.5, 0.0),
    ));
    for (row, column) in (0..6u8).flat_map(|row| (0..6).map(move |column: u8| (f32::from(row), f32::from(column)))) {
        let place = Transform::from_xyz(0.82 * column - 2.2 + row % 2.0 * 0.3, 0.2 + 0.4 * row, 0.0);
        let brick = looks.solid(Cuboid::new(0.8, 0.4, 0.4), Color::hsl(15.0 + 8.0 * row, 0.6, 0.5));
        commands.spawn((RigidBody::Dynamic, Density(300.0), brick, place));
    }
    commands.insert_resource(BallLook(looks.of(Sphere::new(0.25), Color::srgb(0.1, 0.2, 0.7))));
}

fn is_rewinding(keys: Res<ButtonInput<KeyCode>>) -> bool {
    keys.pressed(KeyCode::KeyR)
}

/// The engine's count of steps is the game's clock, since a snapshot includes it.
fn fire(mut commands: Commands, physics: Res<Physics>, balls: Query<(Entity, &Expiry)>, look: Res<BallLook>) {
    let tick = physics.world().step_count();
    if tick % RELOAD == RELOAD - 1 {
        let aim = Vec3::new((tick / RELOAD * 3 % 5) as f32 * 1.6 - 3.2, 3.5, -14.0);
        let body =
            (RigidBody::Dynamic, Collider::sphere(0.25), LinearVelocity(aim), Transform::from_xyz(0.0, 1.0, 7.0));
        commands.spawn((body, Expiry(tick + LIFE), look.0.clone()));
    }
    balls.iter().filter(|(_, expiry)| expiry.0 <= tick).for_each(|(ball, _)| commands.entity(ball).despawn());
}

fn record(world: &mut World) {
    world.resource_scope(|world, mut history: Mut<History>| {
        let oldest = (history.snapshots.len() == HISTORY).then(|| history.snapshots.pop_front());
        let mut snapshot = oldest.flatten().unwrap_or_default();
        snapshot.save(world);
        history.snapshots.push_back(snapshot);

        let engine = world.resource::<Physics>().world();
        let (tick, hash) = (engine.step_count(), engine.state_hash());
        history.hashes.remove(&tick.wrapping_sub(HISTORY as u64));
        if let Some(before) = history.hashes.insert(tick, hash) {
            history.replayed[0] += 1;
            history.replayed[1] += u32::from(before != hash);
        }
    });
}

fn rewind(world: &mut World) {
    world.resource_scope(|world, mut history: Mut<History>| {
        let kept = history.snapshots.len().saturating_sub(2).max(1);
        history.snapshots.truncate(kept);
        history.snapshots.back().into_iter().for_each(|snapshot| snapshot.restore(world));
    });
}

fn show_count(physics: Res<Physics>, history: Res<History>, mut window: Single<&mut Window>) {
    let (tick, [replayed, differing]) = (physics.world().step_count(), history.replayed);
    kit::set_title(
        &mut window,
        format!("Hold R to rewind. Tick {tick}. Run again: {replayed}, with other bits: {differing}"),
    );
}
