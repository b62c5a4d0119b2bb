//! A ball and some boxes fall on the ground. Click one to flick it upward.

use bevy::prelude::*;
use physics_bevy::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugin::default(), PhysicsPickingPlugin))
        .add_systems(Startup, set_up)
        .add_observer(flick)
        .run();
}

fn set_up(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut materials: ResMut<Assets<StandardMaterial>>) {
    let mut look = |mesh: Mesh, colour: Color| (Mesh3d(meshes.add(mesh)), MeshMaterial3d(materials.add(colour)));

    // A collider with no body is static.
    let ground = Cuboid::new(10.0, 0.2, 10.0);
    commands.spawn((
        Collider::from(ground),
        Transform::from_xyz(0.0, -0.1, 0.0),
        look(ground.into(), Color::srgb(0.3, 0.5, 0.3)),
    ));

    let ball = Sphere::new(0.5);
    let body = (RigidBody::Dynamic, Collider::from(ball), Restitution(0.6), Transform::from_xyz(-1.5, 4.0, 0.0));
    commands.spawn((body, look(ball.into(), Color::srgb(0.8, 0.2, 0.2))));

    let cube = Cuboid::from_length(0.6);
    for level in (0..5u8).map(f32::from) {
        let place = Transform::from_xyz(1.0, 0.5 + 0.8 * level, 0.0).with_rotation(Quat::from_rotation_y(0.3 * level));
        commands.spawn((
            RigidBody::Dynamic,
            Collider::from(cube),
            place,
            look(cube.into(), Color::hsl(40.0 * level + 30.0, 0.7, 0.6)),
        ));
    }

    commands.spawn((
        DirectionalLight { shadow_maps_enabled: true, ..default() },
        Transform::from_xyz(3.0, 8.0, 5.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 3.5, 8.0).looking_at(Vec3::Y, Vec3::Y)));
}

fn flick(press: On<Pointer<Press>>, mut bodies: Query<&mut LinearVelocity>) {
    if let Ok(mut velocity) = bodies.get_mut(press.entity) {
        velocity.y += 6.0;
    }
}
