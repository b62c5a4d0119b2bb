//! An entry of a body's `collider` list.

use physics_scene as described;
use physics_scene::internal::Place;

use super::shape::Shapes;
use super::{Given, Materials};
use crate::Collider;
use crate::scene::Result;

pub fn build(own: &described::Collider, at: &Place, materials: &Materials, shapes: &mut Shapes) -> Result<Collider> {
    let mut shape = shapes.build(&own.shape, at)?;
    if let Some(indices) = &own.material_indices {
        shape = at.accept(shape.with_material_indices(indices.iter().copied()))?;
    }
    let surfaces = own.materials.iter().map(|name| Ok(materials.find(at, "materials", name)?.surface()));
    let material = materials.resolve(&own.material, at)?;
    let collider = Collider::new(shape)
        .material(material.surface())
        .materials(surfaces.collect::<Result<Vec<_>>>()?)
        .at(own.position)
        .rotated(own.rotation)
        .given(own.scale.map(|scale| scale.0), Collider::scale)
        .given(material.density, Collider::density)
        .sensor(own.sensor)
        .layers(own.layers.0)
        .mask(own.mask.0)
        .given(own.hit_threshold, Collider::hit_threshold)
        .enabled(own.enabled)
        .user_data(own.user_data);
    at.accept(collider.validate()).map(|()| collider)
}
