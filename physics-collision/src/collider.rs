//! The description of a collider: a shape, where it sits on its body, its surface, and what it meets.

use std::sync::Arc;

use physics_core::internal::Check;
use physics_core::keep::Keep;
use physics_core::{Combine, IntoRotation, IntoVector, LocalPose, MassProperties, Material, Result, Softness, Vector};

use crate::{Shape, Voxels};

/// A shape with a surface, ready to be added to a body or a [`ColliderSet`](crate::ColliderSet).
///
/// Building one never fails. Bad values are reported when it is added, or by [`validate`](Self::validate).
///
/// ```
/// # use physics_collision::Collider;
/// let ball = Collider::sphere(0.5).at([0.0, 1.0, 0.0]).restitution(0.7);
/// assert!(ball.validate().is_ok());
/// assert!(Collider::sphere(-1.0).validate().is_err());
/// ```
#[derive(Clone, Debug, Keep)]
#[must_use]
pub struct Collider {
    pub(crate) shape: Result<Shape, Arc<physics_core::Error>>,
    pub(crate) local: LocalPose,
    pub(crate) scale: Vector,
    pub(crate) density: f32,
    pub(crate) material: Material,
    pub(crate) materials: Option<Arc<[Material]>>,
    pub(crate) layers: u64,
    pub(crate) mask: u64,
    pub(crate) hit_threshold: Option<f32>,
    pub(crate) user_data: u64,
    pub(crate) sensor: bool,
    pub(crate) hooked: bool,
    pub(crate) enabled: bool,
}

impl From<Shape> for Collider {
    fn from(shape: Shape) -> Self {
        Self::new(shape)
    }
}

impl From<Result<Shape>> for Collider {
    /// Keeps the error of a shape's constructor until the collider is added.
    fn from(shape: Result<Shape>) -> Self {
        Self {
            shape: shape.map_err(Arc::new),
            local: LocalPose::identity(),
            scale: Vector::repeat(1.0),
            density: 1000.0,
            material: Material::default(),
            materials: None,
            layers: u64::MAX,
            mask: u64::MAX,
            hit_threshold: None,
            user_data: 0,
            sensor: false,
            hooked: false,
            enabled: true,
        }
    }
}

macro_rules! material_setters {
    ($($name:ident($value:ident: $kind:ty);)*) => {$(
        #[doc = concat!("Sets the material's [`", stringify!($name), "`](field@Material::", stringify!($name), ").")]
        pub fn $name(self, $value: $kind) -> Self {
            Self { material: self.material.$name($value), ..self }
        }
    )*};
}

impl Collider {
    /// A collider of any shape. Clones of one shape share its geometry.
    pub fn new(shape: Shape) -> Self {
        Ok(shape).into()
    }

    /// A ball of `radius` m.
    pub fn sphere(radius: f32) -> Self {
        Shape::sphere(radius).into()
    }

    /// A box with full edges of `size` m.
    pub fn cuboid(size: impl IntoVector) -> Self {
        Shape::cuboid(size).into()
    }

    /// A capsule along y. `height` excludes the caps. Both are in m.
    pub fn capsule(radius: f32, height: f32) -> Self {
        Shape::capsule(radius, height).into()
    }

    /// A cylinder along y, with the origin at half height. Both sizes are in m.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Shape::cylinder(radius, height).into()
    }

    /// A cone that points up y, with the origin at half height. Both sizes are in m.
    pub fn cone(radius: f32, height: f32) -> Self {
        Shape::cone(radius, height).into()
    }

    /// The convex hull of `points`.
    pub fn hull(points: impl IntoIterator<Item = impl IntoVector>) -> Self {
        Shape::hull(points).into()
    }

    /// Two-sided triangles: see [`Shape::mesh`].
    pub fn mesh(
        vertices: impl IntoIterator<Item = impl IntoVector>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Self {
        Shape::mesh(vertices, triangles).into()
    }

    /// A terrain: see [`Shape::heightfield`].
    pub fn heightfield(heights: impl IntoIterator<Item = impl AsRef<[f32]>>, size: [f32; 2]) -> Self {
        Shape::heightfield(heights, size).into()
    }

    /// The filled cells of a grid: see [`Shape::voxels`].
    pub fn voxels(voxels: &Voxels) -> Self {
        Shape::voxels(voxels).into()
    }

    /// All of space below y = 0.
    pub fn plane() -> Self {
        Shape::plane().into()
    }

    /// Replaces the shape, and keeps all else.
    pub fn shape(self, shape: Shape) -> Self {
        Self { shape: Ok(shape), ..self }
    }

    /// Sets where the shape's origin is on its body, in m.
    pub fn at(mut self, offset: impl IntoVector) -> Self {
        self.local.translation.vector = offset.into_vector();
        self
    }

    /// Sets how the shape is turned on its body.
    pub fn rotated(mut self, rotation: impl IntoRotation) -> Self {
        self.local.rotation = rotation.into_rotation();
        self
    }

    /// Sets the factors by which the shape is stretched along its own axes. A negative one mirrors it.
    pub fn scale(self, factors: impl IntoVector) -> Self {
        Self { scale: factors.into_vector(), ..self }
    }

    /// Sets the density in kg/m³. The default is 1000, and zero adds no mass to the body.
    pub fn density(self, density: f32) -> Self {
        Self { density, ..self }
    }

    /// Sets the whole surface.
    pub fn material(self, material: Material) -> Self {
        Self { material, ..self }
    }

    /// Sets the surfaces that a mesh's material indices refer to. An index past the end means the collider's
    /// own [`material`](Self::material).
    pub fn materials(self, materials: impl IntoIterator<Item = Material>) -> Self {
        let materials: Vec<Material> = materials.into_iter().collect();
        Self { materials: (!materials.is_empty()).then(|| materials.into()), ..self }
    }

    material_setters! {
        friction(coefficient: f32);
        static_friction(coefficient: f32);
        friction_scale(scale: impl IntoVector);
        rolling_friction(metres: f32);
        spinning_friction(metres: f32);
        restitution(ratio: f32);
        surface_velocity(velocity: impl IntoVector);
        softness(softness: Softness);
        friction_rule(rule: Combine);
        restitution_rule(rule: Combine);
    }

    /// A sensor reports overlaps and pushes nothing.
    pub fn sensor(self, sensor: bool) -> Self {
        Self { sensor, ..self }
    }

    /// Sets the layers that this collider is on, one a bit. The default is all of them.
    pub fn layers(self, layers: u64) -> Self {
        Self { layers, ..self }
    }

    /// Sets the layers that this collider meets. Two collide if each is on a layer that the other meets.
    pub fn mask(self, mask: u64) -> Self {
        Self { mask, ..self }
    }

    /// Asks for a hit event whenever something closes on this collider at `speed` m/s or more.
    pub fn hit_threshold(self, speed: impl Into<Option<f32>>) -> Self {
        Self { hit_threshold: speed.into(), ..self }
    }

    /// Asks for the world's contact hook to see this collider's contacts.
    pub fn hooked(self, hooked: bool) -> Self {
        Self { hooked, ..self }
    }

    /// A disabled collider keeps its id, but touches nothing and is hidden from queries.
    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    /// Sets a number of the caller's own, which events and query hits carry.
    pub fn user_data(self, user_data: u64) -> Self {
        Self { user_data, ..self }
    }

    /// Refuses a collider that could not be added, with an error that names the value.
    pub fn validate(&self) -> Result<()> {
        self.checked_shape().map(drop)
    }

    /// The mass that this collider would add to a body, in the body's frame. `None` if it has no volume.
    pub fn mass_properties(&self) -> Result<Option<MassProperties>> {
        Ok(self.checked_shape()?.mass_properties(self.density).map(|mass| mass.placed(&self.local)))
    }

    /// Whether it is enabled and no sensor.
    #[doc(hidden)]
    pub fn is_solid(&self) -> bool {
        self.enabled && !self.sensor
    }

    /// Whether the two have one shape between them, and are equal in all else.
    #[doc(hidden)]
    pub fn same_as(&self, other: &Self) -> bool {
        let numbers = |c: &Self| (c.local, c.scale, c.density, c.material, c.hit_threshold, c.user_data);
        let switches = |c: &Self| (c.layers, c.mask, c.sensor, c.hooked, c.enabled);
        matches!((&self.shape, &other.shape), (Ok(a), Ok(b)) if a.is_same(b))
            && (numbers(self), switches(self), &self.materials) == (numbers(other), switches(other), &other.materials)
    }

    /// The shape with the scale applied, if every value is sound.
    #[doc(hidden)]
    pub fn checked_shape(&self) -> Result<Shape> {
        let shape = self.shape.as_ref().map_err(|error| (**error).clone())?;
        let check = Check("collider");
        check.vector("position", self.local.translation.vector)?;
        check.rotation("rotation", self.local.rotation)?;
        check.not_negative("density", self.density)?;
        check.not_negative("hit_threshold", self.hit_threshold.unwrap_or(0.0))?;
        self.material.validate()?;
        self.materials.iter().flat_map(|list| list.iter()).try_for_each(Material::validate)?;
        if self.scale == Vector::repeat(1.0) { Ok(shape.clone()) } else { shape.scaled(self.scale) }
    }
}
