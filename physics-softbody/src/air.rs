//! Wind and air drag.

use physics_constraints::particles::Group;
use physics_core::Vector;

use crate::SoftKind;
use crate::state::State;

/// In kg/m³.
const DENSITY: f32 = 1.2;
/// Of a flat plate, and of a cylinder across the flow.
const COEFFICIENT: f32 = 1.2;
/// The drag along a surface, as a share of that across it. It is what makes a flag stream.
const SKIN_FRICTION: f32 = 0.02;

impl State {
    /// Adds the air's push to the accelerations of a step of `step` s.
    pub fn feel_air(&self, group: &mut Group, step: f32) {
        let settings = &self.recipe.settings;
        let coefficient = settings.drag.unwrap_or(if settings.wind.is_some() { COEFFICIENT } else { 0.0 });
        if coefficient == 0.0 {
            return;
        }
        // Only the outside of a closed surface meets the air.
        let exposed = if self.recipe.kind == SoftKind::Solid || group.gas.is_some() { 0.5 } else { 1.0 };
        let (wind, scale) = (settings.wind.unwrap_or_default(), 0.5 * DENSITY * coefficient * exposed);
        let Group { positions, velocities, inverse_masses, accelerations, .. } = group;
        for face in &self.surface.faces {
            let (corners, [a, b, c]) = (face.distinct(), face.corners.map(|corner| positions[corner as usize]));
            let (direction, area) = match corners.len() {
                3 => ((b - a).cross(&(c - a)), 0.5),
                _ => (b - a, settings.thickness),
            };
            let size = direction.norm();
            for vertex in corners.iter().map(|&corner| corner as usize).filter(|_| size > 0.0) {
                let flow = wind - velocities[vertex];
                let along = direction * (direction.dot(&flow) / (size * size));
                let across = if corners.len() == 3 { along } else { flow - along };
                // The force holds for the whole step, and must not carry a light vertex past the air's own speed.
                let most = (step * f32::from(self.surface.valences[vertex])).recip();
                let per_speed = scale * size * area / corners.len() as f32 * inverse_masses[vertex];
                let pull = |flow: Vector, share: f32| flow * (per_speed * share * flow.norm()).min(most);
                accelerations[vertex] += pull(across, 1.0) + pull(flow - across, SKIN_FRICTION);
            }
        }
    }
}
