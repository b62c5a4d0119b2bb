//! Colliders as triangles, kept from one use to the next.

use std::sync::Arc;

use physics_core::internal::Id;

use crate::{ColliderRef, Shape, Vector};

/// A shape's triangles, in its own frame.
#[derive(Debug)]
pub(crate) struct Surface {
    shape: Shape,
    pub vertices: Vec<Vector>,
    pub triangles: Vec<[u32; 3]>,
    /// The shape's true volume over that of the triangles, which cut its curves short. Zero if it holds none.
    pub fullness: f32,
}

impl Surface {
    pub fn of(shape: &Shape) -> Self {
        let (vertices, triangles) = shape.triangles();
        let mut surface = Self { shape: shape.clone(), vertices, triangles, fullness: 0.0 };
        let held: f64 = surface.corners().map(|[a, b, c]| a.cast::<f64>().dot(&b.cast().cross(&c.cast())) / 6.0).sum();
        if let Some(mass) = shape.mass_properties(1.0).filter(|_| held != 0.0) {
            surface.fullness = (mass.mass() / held) as f32;
        }
        surface
    }

    pub fn corners(&self) -> impl Iterator<Item = [Vector; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|vertex| self.vertices[vertex as usize]))
    }
}

/// By collider index.
#[derive(Clone, Debug, Default)]
pub(crate) struct Surfaces(Vec<Option<Arc<Surface>>>);

impl Surfaces {
    pub fn of(&mut self, collider: ColliderRef<'_>) -> &Surface {
        let index = collider.id().index() as usize;
        if self.0.len() <= index {
            self.0.resize(index + 1, None);
        }
        self.0[index].take_if(|kept| !kept.shape.ptr_eq(collider.shape()));
        self.0[index].get_or_insert_with(|| Arc::new(Surface::of(collider.shape())))
    }
}
