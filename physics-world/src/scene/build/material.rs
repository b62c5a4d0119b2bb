//! `[[material]]`, and the same keys on a collider.

use physics_scene::internal::Place;
use physics_scene::{Material, NamedMaterial};

use crate::scene::{Names, Result};

/// The scene's named materials, each with the values of its base filled in.
pub struct Materials {
    names: Names<usize>,
    resolved: Vec<Material>,
}

impl Materials {
    pub fn new(named: &[NamedMaterial], at: &Place) -> Result<Self> {
        let mut materials = Self { names: Names::new("material"), resolved: Vec::new() };
        for (named, at) in at.each("material", named) {
            let (name, material) =
                (materials.names.choose(&named.name, &at)?, materials.resolve(&named.material, &at)?);
            materials.names.insert(&at, name, materials.resolved.len())?;
            materials.resolved.push(material);
        }
        Ok(materials)
    }

    pub fn find(&self, at: &Place, key: &str, name: &str) -> Result<&Material> {
        Ok(&self.resolved[self.names.find(at, key, name)?])
    }

    /// Fills in the values of the material's base, and checks the result.
    pub fn resolve(&self, own: &Material, at: &Place) -> Result<Material> {
        let material = match &own.base {
            Some(name) => own.over(self.find(at, "material", name)?),
            None => own.clone(),
        };
        at.accept(material.surface().validate())?;
        if let Some(..0.0) = material.density { Err(at.invalid("density", "zero or more")) } else { Ok(material) }
    }
}
