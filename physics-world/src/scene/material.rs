//! `[[material]]`, and the same keys on a collider.

use physics_core::{Combine, Material, Vector};

use super::error::Result;
use super::names::Names;
use super::table::Table;

pub(super) const RULES: [(&str, Combine); 5] = [
    ("geometric_mean", Combine::GeometricMean),
    ("average", Combine::Average),
    ("min", Combine::Min),
    ("multiply", Combine::Multiply),
    ("max", Combine::Max),
];

/// What a collider is made of.
#[derive(Clone, Copy, Default)]
pub(super) struct Substance {
    pub surface: Material,
    pub density: Option<f32>,
}

/// The scene's named materials.
pub(super) struct Materials {
    names: Names<usize>,
    substances: Vec<Substance>,
}

impl Materials {
    pub fn read(tables: &[Table]) -> Result<Self> {
        let mut materials = Self { names: Names::new("material"), substances: Vec::new() };
        for table in tables {
            let (name, substance) = (materials.names.read(table)?, materials.substance(table)?);
            table.finish()?;
            materials.names.insert(table, name, materials.substances.len())?;
            materials.substances.push(substance);
        }
        Ok(materials)
    }

    pub fn find(&self, table: &Table, key: &str, name: &str) -> Result<Substance> {
        Ok(self.substances[self.names.find(table, key, name)?])
    }

    /// The table's named `material`, if it has one, changed by the table's own keys.
    pub fn substance(&self, table: &Table) -> Result<Substance> {
        let named = table.get("material")?.map(|name| self.find(table, "material", name)).transpose()?;
        let Substance { mut surface, density } = named.unwrap_or_default();
        surface = table.apply(surface, "friction", Material::friction)?;
        surface = table.apply(surface, "static_friction", Material::static_friction)?;
        surface = table.apply::<_, Vector>(surface, "friction_scale", Material::friction_scale)?;
        surface = table.apply(surface, "rolling_friction", Material::rolling_friction)?;
        surface = table.apply(surface, "spinning_friction", Material::spinning_friction)?;
        surface = table.apply(surface, "restitution", Material::restitution)?;
        surface = table.apply::<_, Vector>(surface, "surface_velocity", Material::surface_velocity)?;
        surface.softness = table.softness()?.or(surface.softness);
        surface.friction_rule = table.choice("friction_rule", &RULES)?.or(surface.friction_rule);
        surface.restitution_rule = table.choice("restitution_rule", &RULES)?.or(surface.restitution_rule);
        table.accept(surface.validate())?;
        match table.get("density")?.or(density) {
            Some(..0.0) => Err(table.invalid("density", "zero or more")),
            density => Ok(Substance { surface, density }),
        }
    }
}
