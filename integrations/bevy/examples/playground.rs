//! A character, a car, a cloth, a ragdoll and a pool, under whichever solver you like.
//!
//! WASD walks and Space jumps. The arrow keys drive. Tab swaps the solver, and L shows the debug lines.

mod kit;

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use kit::Looks;
use physics_bevy::engine::solver_names;
use physics_bevy::prelude::*;

const STONE: Color = Color::srgb(0.55, 0.55, 0.6);
const WOOD: Color = Color::srgb(0.75, 0.55, 0.3);

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugin::default(), PhysicsDebugPlugin))
        .insert_resource(PhysicsDebug { enabled: false, ..default() })
        .add_systems(Startup, (build_level, add_pool, add_actors))
        .add_systems(Update, (walk, drive, switch))
        .add_observer(dress_bone)
        .run();
}

fn build_level(mut commands: Commands, mut looks: Looks) {
    commands.spawn(kit::sun());
    commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 8.0, 14.0).looking_at(Vec3::ZERO, Vec3::Y)));

    // Separate tiles, on whose seams nothing catches.
    let tiles = [0.45, 0.5].map(|green| looks.of(Cuboid::new(4.0, 1.0, 4.0), Color::srgb(0.3, green, 0.3)));
    for (x, z) in (-5..=5i16).flat_map(|x| (-5..=5i16).map(move |z| (x, z))) {
        let place = Transform::from_xyz(4.0 * f32::from(x), -0.5, 4.0 * f32::from(z));
        commands.spawn((Collider::cuboid(4.0, 1.0, 4.0), Friction(1.0), place, tiles[((x + z) & 1) as usize].clone()));
    }
    for step in (1..=4u8).map(f32::from) {
        commands.spawn((
            looks.solid(Cuboid::new(0.8, 0.2 * step, 2.0), STONE),
            Transform::from_xyz(-3.0 - 0.8 * step, 0.1 * step, 4.0),
        ));
    }
    for (row, column) in (0..4u8).flat_map(|row| (0..4 - row).map(move |column| (f32::from(row), f32::from(column)))) {
        let place = Transform::from_xyz(3.5 + 0.65 * (column + row / 2.0), 0.3 + 0.6 * row, -5.0);
        commands.spawn((RigidBody::Dynamic, Density(100.0), looks.solid(Cuboid::from_length(0.6), WOOD), place));
    }

    // A curtain, made of its own mesh and pinned along its top.
    let curtain = Deformable::cloth(|cloth| cloth.mass(1.5).self_collision(false).wind([0.5, 0.0, 2.5]));
    let mesh = Plane3d::new(Vec3::Z, Vec2::new(1.5, 1.1)).mesh().subdivisions(10);
    let place = Transform::from_xyz(-0.5, 1.5, 0.0);
    commands.spawn((curtain.pin_where(|place| place.y > 1.09), looks.of(mesh, Color::srgb(0.8, 0.15, 0.2)), place));
    for x in [-2.15, 1.15] {
        commands.spawn((looks.solid(Cylinder::new(0.06, 2.7), STONE), Transform::from_xyz(x, 1.35, 0.0)));
    }
}

fn add_pool(mut commands: Commands, mut looks: Looks) {
    let (centre, size) = (Vec3::new(-6.0, 0.4, -3.0), Vec3::new(4.0, 0.8, 4.0));
    let water = looks.of(Cuboid::from_size(size), Color::srgba(0.1, 0.4, 0.9, 0.5));
    commands.spawn((WaterVolume::new(size), water, Transform::from_translation(centre)));
    for side in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
        let wall = Cuboid::from_size(Vec3::new(4.4, 1.0, 4.4) - side.abs() * 4.2);
        commands.spawn((looks.solid(wall, STONE), Transform::from_translation(centre + side * 2.1)));
    }
    let raft = looks.solid(Cuboid::new(1.4, 0.3, 1.0), WOOD);
    commands.spawn((RigidBody::Dynamic, Density(400.0), raft, Transform::from_translation(centre + Vec3::Y)));
}

fn add_actors(mut commands: Commands, mut looks: Looks) {
    let figure = (looks.of(Capsule3d::new(0.3, 1.2), Color::srgb(0.95, 0.8, 0.2)), Transform::from_xyz(0.0, 0.9, 0.0));
    commands.spawn((
        CharacterController::new(0.3, 1.8),
        Transform::from_xyz(-0.5, 0.0, 4.0),
        Visibility::default(),
        children![figure],
    ));

    let wheels = [[-0.95, -1.2], [0.95, -1.2], [-0.95, 1.2], [0.95, 1.2]]
        .map(|[x, z]| VehicleWheel::new([x, -0.3, z], 0.36).steered(z < 0.0).driven(z > 0.0));
    let shell = looks.solid(Cuboid::new(1.6, 0.5, 3.6), Color::srgb(0.2, 0.35, 0.85));
    let car = commands.spawn((Vehicle::new(wheels), Mass(1100.0), shell, Transform::from_xyz(4.5, 0.8, 3.0))).id();
    let cabin = looks.solid(Cuboid::new(1.4, 0.5, 1.6), Color::srgb(0.7, 0.8, 0.95));
    commands.spawn((cabin, Density(50.0), Transform::from_xyz(0.0, 0.5, 0.3), ChildOf(car)));
    let tyre =
        looks.of(Mesh::from(Cylinder::new(0.36, 0.25)).rotated_by(Quat::from_rotation_z(FRAC_PI_2)), Color::BLACK);
    commands.spawn_batch((0..4).map(move |wheel| (WheelVisual(wheel), tyre.clone(), ChildOf(car))));

    let place = Transform::from_xyz(1.5, 1.0, 5.5).with_rotation(Quat::from_rotation_x(0.4));
    commands.spawn((Ragdoll::humanoid(1.8, 70.0), place, Visibility::default()));
}

fn dress_bone(bone: On<Add, RagdollBone>, colliders: Query<&Collider>, mut commands: Commands, mut looks: Looks) {
    if let Some(mesh) = colliders.get(bone.entity).ok().and_then(Collider::to_mesh) {
        commands.entity(bone.entity).insert(looks.of(mesh, Color::srgb(0.9, 0.6, 0.5)));
    }
}

fn axis(keys: &ButtonInput<KeyCode>, less: KeyCode, more: KeyCode) -> f32 {
    f32::from(keys.pressed(more)) - f32::from(keys.pressed(less))
}

fn walk(keys: Res<ButtonInput<KeyCode>>, mut input: Single<&mut CharacterInput>) {
    let stick = Vec3::new(axis(&keys, KeyCode::KeyA, KeyCode::KeyD), 0.0, axis(&keys, KeyCode::KeyW, KeyCode::KeyS));
    input.walk = stick.normalize_or_zero() * 4.0;
    if keys.just_pressed(KeyCode::Space) {
        input.jump = Some(5.0);
    }
}

fn drive(keys: Res<ButtonInput<KeyCode>>, mut input: Single<&mut VehicleInput>) {
    let pedal = axis(&keys, KeyCode::ArrowDown, KeyCode::ArrowUp);
    input.drive = 1200.0 * pedal;
    input.brake = if pedal == 0.0 { 1500.0 } else { 0.0 };
    input.steer = 0.5 * axis(&keys, KeyCode::ArrowRight, KeyCode::ArrowLeft);
}

fn switch(
    keys: Res<ButtonInput<KeyCode>>,
    mut solver: ResMut<Solver>,
    mut debug: ResMut<PhysicsDebug>,
    mut window: Single<&mut Window>,
) {
    if keys.just_pressed(KeyCode::Tab) {
        let names = solver_names();
        let next = names.iter().position(|name| name == solver.kind()).map_or(0, |place| (place + 1) % names.len());
        solver.0 = SolverConfig::named(&names[next]);
    }
    debug.enabled ^= keys.just_pressed(KeyCode::KeyL);
    kit::set_title(&mut window, format!("Solver: {} (Tab). Walk: WASD, Space. Drive: arrows. Lines: L", solver.kind()));
}
