//! Colliders and their surfaces. All of these are immutable: to change one, insert another.

use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use physics_world::{Material, Result, Shape, Voxels};

use crate::ledger::Tracked;

/// A shape on the nearest [`RigidBody`](crate::RigidBody) or character, counting from the entity up through its
/// ancestors. With none it is static. It follows the entity's `Transform`, scale included.
///
/// Sizes are in m, and round shapes stand along y. Clones share the shape. A bad size is logged when it is spawned.
#[derive(Component, Clone, Debug)]
#[component(immutable)]
#[require(Transform, Tracked)]
#[must_use]
pub struct Collider {
    pub(crate) shape: Result<Shape>,
    pub(crate) offset: Transform,
}

impl From<Shape> for Collider {
    fn from(shape: Shape) -> Self {
        Ok(shape).into()
    }
}

impl From<Result<Shape>> for Collider {
    fn from(shape: Result<Shape>) -> Self {
        Self { shape, offset: Transform::IDENTITY }
    }
}

impl Collider {
    /// A ball.
    pub fn sphere(radius: f32) -> Self {
        Shape::sphere(radius).into()
    }

    /// A box with these full edges.
    pub fn cuboid(x: f32, y: f32, z: f32) -> Self {
        Shape::cuboid([x, y, z]).into()
    }

    /// `length` leaves out the caps, as in Bevy's `Capsule3d`.
    pub fn capsule(radius: f32, length: f32) -> Self {
        Shape::capsule(radius, length).into()
    }

    /// A cylinder that is truly round.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Shape::cylinder(radius, height).into()
    }

    /// A cone that points up, with its origin at half height.
    pub fn cone(radius: f32, height: f32) -> Self {
        Shape::cone(radius, height).into()
    }

    /// Everything below y = 0.
    pub fn plane() -> Self {
        Shape::plane().into()
    }

    /// The convex hull of some points.
    pub fn hull(points: impl IntoIterator<Item = Vec3>) -> Self {
        Shape::hull(points).into()
    }

    /// Triangles, which are two-sided and hollow.
    pub fn triangles(vertices: impl IntoIterator<Item = Vec3>, triangles: impl IntoIterator<Item = [u32; 3]>) -> Self {
        Shape::mesh(vertices, triangles).into()
    }

    /// Rows along z of heights along x, centred, over `size` along x and z.
    pub fn heightfield(heights: impl IntoIterator<Item = impl AsRef<[f32]>>, size: Vec2) -> Self {
        Shape::heightfield(heights, size.to_array()).into()
    }

    /// The filled cells of a grid, as one solid.
    pub fn voxels(voxels: &Voxels) -> Self {
        Shape::voxels(voxels).into()
    }

    /// Moves the shape within its entity.
    pub fn at(self, offset: Vec3) -> Self {
        Self { offset: self.offset.with_translation(offset), ..self }
    }

    /// Turns the shape within its entity.
    pub fn rotated(self, rotation: Quat) -> Self {
        Self { offset: self.offset.with_rotation(rotation), ..self }
    }

    /// Its shape before any scale, unless that was refused.
    pub fn shape(&self) -> Option<&Shape> {
        self.shape.as_ref().ok()
    }
}

macro_rules! from_primitives {
    ($($primitive:ty => |$it:ident| $collider:expr;)*) => {$(
        impl From<$primitive> for Collider {
            fn from($it: $primitive) -> Self {
                $collider
            }
        }
    )*};
}

from_primitives! {
    Sphere => |it| Self::sphere(it.radius);
    Cuboid => |it| Shape::cuboid(it.size()).into();
    Capsule3d => |it| Self::capsule(it.radius, 2.0 * it.half_length);
    Cylinder => |it| Self::cylinder(it.radius, 2.0 * it.half_height);
    Cone => |it| Self::cone(it.radius, it.height);
}

macro_rules! inherited {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// A collider that has none takes that of its nearest ancestor, as far up as its body.
        #[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Deref)]
        #[component(immutable)]
        #[reflect(Component)]
        pub struct $name(pub f32);
    )*};
}

inherited! {
    /// Coulomb's coefficient. A pair uses the geometric mean.
    Friction;
    /// Parting speed over closing speed. A pair uses the larger.
    Restitution;
    /// In kg/m³.
    Density;
    /// The closing speed in m/s above which the collider reports an [`Impact`](crate::Impact).
    ImpactThreshold;
}

/// All of a surface, such as rolling friction, a conveyor's run or softness. It is inherited as [`Friction`] is,
/// and that and [`Restitution`] override it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref)]
#[component(immutable)]
pub struct Surface(pub Material);

/// Two colliders meet when each one's `layers` shares a bit with the other's `mask`. It is inherited as
/// [`Friction`] is.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable)]
#[reflect(Component)]
pub struct CollisionLayers {
    /// What it is.
    pub layers: u64,
    /// What it meets.
    pub mask: u64,
}

impl CollisionLayers {
    /// A collider on `layers` that meets those in `mask`.
    pub const fn new(layers: u64, mask: u64) -> Self {
        Self { layers, mask }
    }
}

/// The collider stops nothing, and reports [`SensorEnter`](crate::SensorEnter) and [`SensorExit`](crate::SensorExit).
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component)]
pub struct Sensor;

/// The collider's contacts are shown to the engine's contact hook, which is set through [`Physics`](crate::Physics).
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component)]
pub struct Hooked;

/// The collider meets nothing, and no query finds it.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component)]
pub struct ColliderDisabled;

/// Add it to a collider or a body, and it lists the colliders that have touched it since and still do.
/// For a sensor, those are the ones within it.
#[derive(Component, Clone, Debug, Default, MapEntities)]
#[component(map_entities)]
pub struct CollidingEntities(#[entities] pub(crate) Vec<Entity>);

impl CollidingEntities {
    /// Whether that collider is among them.
    pub fn contains(&self, collider: Entity) -> bool {
        self.0.contains(&collider)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each of them once, in the order in which they came.
    pub fn iter(&self) -> impl Iterator<Item = Entity> {
        // The list has an entry for each pair, and a body may touch one collider with several of its own.
        self.0.iter().enumerate().filter(|&(place, it)| !self.0[..place].contains(it)).map(|(_, &it)| it)
    }
}
