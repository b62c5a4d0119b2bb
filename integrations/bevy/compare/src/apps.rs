//! The same scenes for each engine.

use avian3d::prelude as avian;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use physics_bevy::prelude as ours;

const BODIES: u32 = 5000;

#[derive(Clone, Copy)]
pub enum Engine {
    /// The same entities with only transforms, of which those of the moving ones change in every frame.
    None,
    Ours,
    Avian,
}

#[derive(Clone, Copy)]
pub enum Scene {
    Scenery(u32),
    Stacks,
    Heap,
    Flight,
}

impl Scene {
    pub fn moving(self) -> usize {
        if matches!(self, Self::Scenery(_)) { 1 } else { BODIES as usize }
    }
}

#[derive(Clone, Copy)]
enum Thing {
    Block(Vec3),
    Box,
    Ball,
}

#[derive(Component)]
struct Moving;

pub fn build(engine: Engine, scene: Scene) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Time::<Fixed>::default().timestep()));
    match engine {
        Engine::None => app.add_systems(Update, |mut moving: Query<&mut Transform, With<Moving>>| {
            moving.iter_mut().for_each(|mut transform| transform.set_changed());
        }),
        Engine::Ours => {
            app.add_plugins(ours::PhysicsPlugin::default().with_config(ours::WorldConfig::default().threads(1)))
        }
        Engine::Avian => app.add_plugins(avian::PhysicsPlugins::default()),
    };
    app.finish();
    for (thing, place) in things(scene) {
        spawn(&mut app.world_mut().spawn(Transform::from_translation(place)), engine, thing);
    }
    app
}

fn things(scene: Scene) -> Vec<(Thing, Vec3)> {
    let grid = |index: u32, [x, z]: [u32; 2]| UVec3::new(index % x, index / (x * z), index / x % z).as_vec3();
    let floor = (Thing::Block(Vec3::new(400.0, 1.0, 400.0)), Vec3::NEG_Y * 0.5);
    match scene {
        Scene::Scenery(count) => {
            let blocks =
                (0..count).map(|index| (Thing::Block(Vec3::ONE), grid(index, [316, 317]) * 3.0 + Vec3::X * 300.0));
            blocks.chain([floor, (Thing::Ball, Vec3::Y * 0.5)]).collect()
        }
        Scene::Stacks => {
            let place = |index| grid(index, [25, 40]) * Vec3::new(2.0, 1.0, 2.0) + Vec3::Y * 0.5;
            (0..BODIES).map(|index| (Thing::Box, place(index))).chain([floor]).collect()
        }
        Scene::Heap => {
            let place = |index| {
                let cell = grid(index, [25, 25]);
                cell * 1.05 + Vec3::new(cell.y % 2.0 * 0.4 - 12.8, 0.5, cell.y % 3.0 * 0.2 - 12.8)
            };
            let walls = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z];
            let walls = walls.map(|side| (Thing::Block(Vec3::splat(30.0) - side.abs() * 29.0), side * 14.0));
            (0..BODIES).map(|index| (Thing::Ball, place(index))).chain(walls).chain([floor]).collect()
        }
        Scene::Flight => (0..BODIES).map(|index| (Thing::Ball, grid(index, [50, 100]) * 4.0)).collect(),
    }
}

fn spawn(entity: &mut EntityWorldMut<'_>, engine: Engine, thing: Thing) {
    macro_rules! with {
        ($engine:ident, $eased:expr) => {{
            let moving = ($engine::RigidBody::Dynamic, $engine::SleepingDisabled, $eased);
            match thing {
                Thing::Block(Vec3 { x, y, z }) => {
                    entity.insert(($engine::RigidBody::Static, $engine::Collider::cuboid(x, y, z)))
                }
                Thing::Box => entity.insert((moving, $engine::Collider::cuboid(1.0, 1.0, 1.0))),
                Thing::Ball => entity.insert((moving, $engine::Collider::sphere(0.5))),
            }
        }};
    }
    match engine {
        Engine::None => {
            if matches!(thing, Thing::Block(_)) {
                entity
            } else {
                entity.insert(Moving)
            }
        }
        Engine::Ours => with!(ours, ()),
        Engine::Avian => with!(avian, avian::TransformInterpolation),
    };
}
