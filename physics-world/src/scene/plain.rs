//! Rewrites a scene without its conveniences, for programs that read only the core of the format.

use physics_scene::{Points, Repeat, Shape, Triangles};

use super::build::{Materials, rest_shape};
use super::{Result, Scene, export};

impl Scene {
    /// The same scene with every body named and written out, and no mesh files or colliders that name their material.
    #[doc(hidden)]
    pub fn to_plain(&self) -> Result<Self> {
        // Only a scene that starts is within the limits on its copies.
        self.start()?;
        let (mut scene, at) = (self.description()?, self.document.place());
        let materials = Materials::new(&scene.materials, &at)?;
        for (index, mut body) in std::mem::take(&mut scene.bodies).into_iter().enumerate() {
            for (number, collider) in body.colliders.iter_mut().enumerate() {
                let at = at.item("body", index).item("collider", number);
                collider.material = materials.resolve(&collider.material, &at)?;
                if let Shape::Hull(Points::File { file }) = &collider.shape {
                    collider.shape = Shape::hull(at.mesh(file)?.vertices);
                } else if let Shape::Mesh(surface) | Shape::Decomposition(surface) = &mut collider.shape
                    && let Triangles::File { file } = surface
                {
                    let mesh = at.mesh(file)?;
                    *surface = Triangles::Listed { vertices: mesh.vertices, triangles: mesh.triangles };
                }
            }
            let name = body.name.take().unwrap_or_else(|| format!("body {}", scene.bodies.len() + 1));
            let rows = std::mem::take(&mut body.repeats);
            let copy = |(name, offset)| body.clone().name(name).position(body.position + offset);
            scene.bodies.extend(Repeat::copies(&rows, &name).map(copy));
        }
        for (index, soft) in scene.soft_bodies.iter_mut().enumerate() {
            soft.kind = export::soft::kind(rest_shape(soft, &at.item("soft", index))?);
            (soft.position, soft.rotation) = (None, None);
        }
        let mut colliders = scene.bodies.iter().flat_map(|body| &body.colliders);
        if colliders.all(|collider| collider.materials.is_empty()) && scene.ragdolls.is_empty() {
            scene.materials.clear();
        }
        Ok(Self::new(self.name(), &scene))
    }
}
