//! An entry of a body's `collider` list.

use physics_collision::Collider;
use physics_core::Vector;

use super::error::Result;
use super::material::Materials;
use super::shape::{Shapes, read_scale};
use super::table::Table;
use super::value::Bits;

pub(super) fn read(table: &Table, materials: &Materials, shapes: &mut Shapes) -> Result<Collider> {
    let mut shape = shapes.read(table)?;
    let names: Vec<&str> = table.get("materials")?.unwrap_or_default();
    let surfaces =
        names.iter().map(|name| Ok(materials.find(table, "materials", name)?.surface)).collect::<Result<Vec<_>>>()?;
    if let Some(indices) = table.get::<Vec<u16>>("material_indices")? {
        shape = table.accept(shape.with_material_indices(indices))?;
    }
    let substance = materials.substance(table)?;

    let mut collider = Collider::new(shape).material(substance.surface).materials(surfaces);
    collider = table.apply::<_, Vector>(collider, "position", Collider::at)?;
    collider = collider.rotated(table.rotation("rotation")?.unwrap_or_default());
    collider = collider.scale(read_scale(table)?.unwrap_or(Vector::repeat(1.0)));
    if let Some(density) = substance.density {
        collider = collider.density(density);
    }
    collider = table.apply(collider, "sensor", Collider::sensor)?;
    collider = table.apply(collider, "layers", |collider, Bits(layers)| collider.layers(layers))?;
    collider = table.apply(collider, "mask", |collider, Bits(mask)| collider.mask(mask))?;
    collider = table.apply::<_, f32>(collider, "hit_threshold", Collider::hit_threshold)?;
    collider = table.apply(collider, "enabled", Collider::enabled)?;
    collider = table.apply(collider, "user_data", Collider::user_data)?;
    table.finish()?;
    table.accept(collider.validate()).map(|()| collider)
}
