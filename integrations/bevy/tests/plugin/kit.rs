//! An app whose time the tests set.

use std::time::Duration;

pub use bevy::ecs::system::RunSystemOnce;
pub use bevy::math::DVec3;
pub use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
pub use physics_bevy::prelude::*;

pub const STEP: f32 = 1.0 / 64.0;
pub const G: f32 = 9.81;
pub const SOLVERS: [&str; 4] = ["pgs", "jacobi", "xpbd", "penalty"];

#[derive(Deref, DerefMut)]
pub struct Game(pub App);

#[derive(Resource)]
struct Log<M>(Vec<M>);

impl Game {
    /// With no interpolation, so that transforms are those of the last step.
    pub fn new() -> Self {
        Self::with(plugin().with_interpolation(false), |_| {})
    }

    pub fn with(plugin: PhysicsPlugin, more: impl FnOnce(&mut App)) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, plugin));
        more(&mut app);
        app.finish();
        let mut game = Self(app);
        game.record::<PhysicsError>();
        // The first frame has no time in it.
        game.frame(0.0);
        game
    }

    /// A frame that is this many steps long.
    pub fn frame(&mut self, steps: f32) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(steps * STEP)));
        self.update();
    }

    pub fn steps(&mut self, count: u32) {
        (0..count).for_each(|_| self.frame(1.0));
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        let entity = self.world_mut().spawn(bundle).id();
        self.world_mut().flush();
        entity
    }

    pub fn ground(&mut self) -> Entity {
        self.spawn(Collider::plane())
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world_mut().entity_mut(entity)
    }

    #[track_caller]
    pub fn get<T: Component>(&self, entity: Entity) -> &T {
        self.world().get(entity).unwrap()
    }

    #[track_caller]
    pub fn edit<T: Component<Mutability = bevy::ecs::component::Mutable>>(&mut self, entity: Entity) -> Mut<'_, T> {
        self.world_mut().get_mut(entity).unwrap()
    }

    pub fn has<T: Component>(&self, entity: Entity) -> bool {
        self.world().get::<T>(entity).is_some()
    }

    pub fn exists(&self, entity: Entity) -> bool {
        self.world().get_entity(entity).is_ok()
    }

    /// Where it is drawn.
    #[track_caller]
    pub fn place(&self, entity: Entity) -> Vec3 {
        self.get::<GlobalTransform>(entity).translation()
    }

    pub fn physics(&self) -> &Physics {
        self.world().resource()
    }

    pub fn hash(&self) -> u64 {
        self.physics().world().state_hash()
    }

    pub fn ask<T: 'static>(&mut self, query: impl Fn(&SpatialQuery) -> T + Send + Sync + 'static) -> T {
        self.world_mut().run_system_once(move |spatial: SpatialQuery| query(&spatial)).unwrap()
    }

    pub fn push(&mut self, push: impl Fn(&mut Forces) + Send + Sync + 'static) {
        self.world_mut().run_system_once(move |mut forces: Forces| push(&mut forces)).unwrap();
    }

    /// What a ray down from high above meets.
    pub fn below(&mut self, x: f32, z: f32) -> Option<SpatialHit> {
        self.ask(move |spatial| spatial.cast_ray(Ray3d::new(Vec3::new(x, 100.0, z), Dir3::NEG_Y), 200.0, &default()))
    }

    pub fn record<M: Message + Clone>(&mut self) {
        self.insert_resource(Log::<M>(Vec::new()));
        self.add_systems(Last, |mut new: MessageReader<M>, mut log: ResMut<Log<M>>| log.0.extend(new.read().cloned()));
    }

    /// The messages since the last call.
    pub fn take<M: Message>(&mut self) -> Vec<M> {
        std::mem::take(&mut self.world_mut().resource_mut::<Log<M>>().0)
    }

    pub fn errors(&mut self) -> Vec<String> {
        self.take::<PhysicsError>().into_iter().map(|error| error.message).collect()
    }

    /// Bodies, colliders, joints, characters, vehicles, waters and soft bodies.
    pub fn census(&self) -> [usize; 7] {
        let world = self.physics().world();
        let colliders = world.bodies().map(|body| body.colliders().count()).sum();
        let parts = [world.characters().count(), world.vehicles().count(), world.waters().count()];
        [world.body_count(), colliders, world.joint_count(), parts[0], parts[1], parts[2], world.soft_body_count()]
    }
}

/// No test may leave an error unread.
impl Drop for Game {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.errors(), [""; 0]);
        }
    }
}

pub fn plugin() -> PhysicsPlugin {
    PhysicsPlugin::default().with_config(WorldConfig::default().threads(1))
}

pub fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

/// 0.5 m in radius.
pub fn ball(x: f32, y: f32, z: f32) -> impl Bundle {
    (RigidBody::Dynamic, Collider::sphere(0.5), at(x, y, z))
}

/// 1 m on each edge.
pub fn cube(x: f32, y: f32, z: f32) -> impl Bundle {
    (RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), at(x, y, z))
}

pub fn car(x: f32, z: f32) -> impl Bundle {
    let wheels = [[-0.8, -1.3], [0.8, -1.3], [-0.8, 1.3], [0.8, 1.3]]
        .map(|[x, z]| VehicleWheel::new([x, -0.35, z], 0.33).steered(z < 0.0).driven(z > 0.0));
    (Vehicle::new(wheels), Collider::cuboid(1.8, 0.5, 4.0), Mass(1200.0), at(x, 0.7, z))
}

/// A level square of 1 m and 25 vertices, with one corner at its entity's origin.
pub fn sheet() -> Deformable {
    Deformable::new(SoftBody::grid(Vec3::ZERO, Vec3::X, Vec3::Z, [4, 4]).map(|sheet| sheet.mass(0.5)))
}

#[track_caller]
pub fn near(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}

#[track_caller]
pub fn near3(found: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    assert!(found.distance(expected) <= tolerance, "{found} is not {expected} ± {tolerance}");
}
