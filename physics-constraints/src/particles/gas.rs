//! The pressure inside a closed surface.

use physics_core::Vector;
use physics_core::keep::CloneInPlace;

/// A gas at constant temperature, so that its pressure times its volume stays the same.
#[derive(CloneInPlace, Debug, Default)]
pub struct Gas {
    /// Counter-clockwise seen from outside.
    pub triangles: Vec<[u32; 3]>,
    /// By how much the inside exceeds the outside at the rest volume, in Pa.
    pub pressure: f32,
    /// In m³.
    pub rest_volume: f32,
}

impl Gas {
    /// A crushed surface has no more than this many times the pressure.
    const MOST_COMPRESSION: f32 = 8.0;

    /// What the surface encloses, in m³.
    #[inline]
    pub fn volume(&self, positions: &[Vector]) -> f32 {
        let apex = positions[0];
        let cones = self.triangles.iter().map(|triangle| {
            let [a, b, c] = triangle.map(|corner| positions[corner as usize] - apex);
            f64::from(a.dot(&b.cross(&c)))
        });
        (cones.sum::<f64>() / 6.0) as f32
    }

    /// Tells `push` the force on each corner of each triangle, in N.
    #[inline]
    pub fn apply_pressure(&self, positions: &[Vector], mut push: impl FnMut(usize, Vector)) {
        let volume = self.volume(positions).max(self.rest_volume / Self::MOST_COMPRESSION);
        let scale = self.pressure * self.rest_volume / volume / 6.0;
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|corner| positions[corner as usize]);
            let force = (b - a).cross(&(c - a)) * scale;
            triangle.iter().for_each(|&corner| push(corner as usize, force));
        }
    }
}
