//! Tearing cloth by splitting vertices (Müller et al. 2007), so that no triangle and no mass is lost.

use physics_constraints::particles::Group;
use physics_core::internal::Portable;

use crate::state::State;
use crate::topology::{Lists, area};

impl State {
    /// Splits a vertex of each edge that is strained too far, the worst first. Says whether any was split.
    pub fn tear(&mut self, group: &mut Group) -> bool {
        let Some(limit) = self.recipe.tear_strain else { return false };
        let mut strained = Vec::new();
        for ends in self.surface.faces.iter().flat_map(|face| face.edges().map(|(_, ends)| ends)) {
            let [a, b] = ends.map(|end| end as usize);
            let square =
                (group.positions[b] - group.positions[a]).norm_squared() / (self.rest[b] - self.rest[a]).norm_squared();
            if square > (1.0 + limit) * (1.0 + limit) {
                strained.push((square, ends));
            }
        }
        if strained.is_empty() {
            return false;
        }
        strained.sort_unstable_by(|a, b| b.0.order(&a.0).then(a.1.cmp(&b.1)));
        let count = self.rest.len();
        // A split relieves its neighbours, so they wait for the next step.
        let (users, mut relieved) = (Lists::users(count, &self.recipe.triangles), vec![false; count]);
        for (_, [a, b]) in strained {
            if relieved[a as usize] || relieved[b as usize] {
                continue;
            }
            let ways = if users.of(a).len() >= users.of(b).len() { [[a, b], [b, a]] } else { [[b, a], [a, b]] };
            if let Some([vertex, _]) =
                ways.into_iter().find(|&[vertex, toward]| self.split(group, vertex, toward, users.of(vertex)))
            {
                let ring = users.of(vertex).iter().flat_map(|&triangle| self.recipe.triangles[triangle as usize]);
                ring.filter(|&near| (near as usize) < count).for_each(|near| relieved[near as usize] = true);
            }
        }
        if self.rest.len() > count {
            self.recipe.pressure = None;
            self.rebuild(group);
        }
        self.rest.len() > count
    }

    /// Gives the triangles around `vertex` that lie on the side of `toward` a new vertex, unless all or none do.
    fn split(&mut self, group: &mut Group, vertex: u32, toward: u32, around: &[u32]) -> bool {
        let (old, new, recipe) = (vertex as usize, self.rest.len() as u32, &mut self.recipe);
        let pull = self.rest[toward as usize] - self.rest[old];
        let follows = |corners: &[u32; 3]| {
            corners.iter().map(|&at| (self.rest[at as usize] - self.rest[old]).dot(&pull)).sum::<f32>() > 0.0
        };
        let mut areas = [0.0; 2];
        for corners in around.iter().map(|&triangle| recipe.triangles[triangle as usize]) {
            areas[usize::from(follows(&corners))] += area(&recipe.vertices, corners);
        }
        if areas.contains(&0.0) {
            return false;
        }
        for &triangle in around {
            let corners = &mut recipe.triangles[triangle as usize];
            if follows(corners) {
                *corners = corners.map(|corner| if corner == vertex { new } else { corner });
            }
        }
        let masses = areas.map(|part| self.masses[old] * (part / (areas[0] + areas[1])) as f32);
        self.masses[old] = masses[0];
        self.masses.push(masses[1]);
        recipe.vertices.push(recipe.vertices[old]);
        self.rest.push(self.rest[old]);
        self.sources.push(vertex);
        self.motion.copy_vertex(old);
        group.positions.push(group.positions[old]);
        group.velocities.push(group.velocities[old]);
        true
    }
}
