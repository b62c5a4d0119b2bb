//! Where the vertices are expected to go in a step, and how far that can be trusted.

use physics_constraints::particles::{Group, Side};
use physics_core::Vector;
use physics_core::keep::{CloneInPlace, Keep};

use super::Bounds;

/// The least doubt about a vertex, as a share of its radius. It keeps the links of resting contacts.
pub const LEAST_DOUBT: f32 = 0.5;
/// A vertex that misses its expected path by more than this share of the longest edge may have made a new fold.
const FOLDING: f32 = 0.25;

#[derive(CloneInPlace, Debug, Default, Keep)]
pub struct Motion {
    /// How far each vertex would go if nothing held it, in m.
    pub travel: Vec<Vector>,
    /// How far a vertex goes that is stopped by whatever holds the body, in m.
    pub common: Vector,
    /// The most by which any travel differs from that, in m.
    pub sway: f32,
    /// By how much each vertex may miss its expected path, in m.
    pub doubt: Vec<f32>,
    /// Around all that each vertex may cover, seen from a frame that makes the common travel.
    pub boxes: Vec<Bounds>,
    /// Around the vertices as they are now, with their thickness.
    pub bounds: Bounds,
    /// How far each vertex went in the last step, in m.
    pub trail: Vec<Vector>,
    /// Holds every move that the vertices have made out of their boxes.
    pub escape: Bounds,
    /// Whether the boxes are those of vertices that stay where they are.
    pub is_still: bool,
    /// By how much each missed its expected path in the last step, in m.
    surprise: Vec<f32>,
    /// Where each was at the start of the step.
    #[keep(derived)]
    pub start: Vec<Vector>,
    /// Around the paths that they have taken.
    #[keep(scratch)]
    pub covered: Bounds,
    /// Whether the search before the step has ruled nothing out.
    #[keep(scratch)]
    pub is_unsure: bool,
    /// For each vertex: whether it has left the path for which that search holds.
    #[keep(scratch)]
    strays: Vec<bool>,
}

impl Motion {
    pub fn new(count: usize) -> Self {
        Self { trail: vec![Vector::zeros(); count], surprise: vec![0.0; count], ..Self::default() }
    }

    /// Whether one that was read from a file has an entry for each of `count` vertices.
    pub fn fits(&self, count: usize) -> bool {
        [self.travel.len(), self.doubt.len(), self.boxes.len(), self.trail.len(), self.surprise.len()] == [count; 5]
    }

    /// Adds a vertex with the past of another.
    pub fn copy_vertex(&mut self, from: usize) {
        self.trail.push(self.trail[from]);
        self.surprise.push(self.surprise[from]);
    }

    /// Expects the vertices to stay where they are.
    pub fn hold_still(&mut self, group: &Group, radius: f32) {
        self.travel.clear();
        self.travel.resize(group.positions.len(), Vector::zeros());
        self.is_still = true;
        self.measure(group, radius);
        self.enclose(group, Vector::zeros(), radius, 0.0);
    }

    /// Expects them to go on freely for `step` s. Returns a box around their paths.
    pub fn predict(&mut self, group: &Group, step: f32) -> Bounds {
        self.is_still = false;
        self.start.clone_from(&group.positions);
        self.is_unsure = false;
        let forced = group.velocities.iter().zip(&group.accelerations).zip(&group.inverse_masses);
        self.travel.clear();
        self.travel.extend(
            forced
                .map(|((velocity, pull), &inverse)| (velocity + pull * if inverse > 0.0 { step } else { 0.0 }) * step),
        );
        let paths = group.positions.iter().zip(&self.travel);
        paths.fold(Bounds::default(), |all, (&at, &travel)| all.union(Bounds::between(at, at).swept(travel)))
    }

    /// Sets the common travel, and puts a box around each vertex. No doubt exceeds the least by more than `most`.
    pub fn enclose(&mut self, group: &Group, common: Vector, radius: f32, most: f32) {
        (self.common, self.escape) = (common, Bounds::between(Vector::zeros(), Vector::zeros()));
        self.doubt.clear();
        self.doubt.extend(self.surprise.iter().map(|surprise| LEAST_DOUBT * radius + surprise.min(most)));
        let paths = group.positions.iter().zip(&self.travel).zip(&self.doubt);
        self.boxes.clear();
        self.boxes.extend(
            paths.map(|((&at, travel), doubt)| Bounds::between(at, at).swept(travel - common).grown(radius + doubt)),
        );
        let squares = self.travel.iter().map(|travel| (travel - common).norm_squared().to_bits());
        self.sway = f32::from_bits(squares.max().unwrap_or(0)).sqrt();
    }

    #[inline]
    pub fn is_stray(&self, vertex: usize) -> bool {
        self.strays.get(vertex) == Some(&true)
    }

    pub fn count_strays(&self) -> usize {
        self.strays.iter().filter(|&&is_stray| is_stray).count()
    }

    pub fn clear_strays(&mut self) {
        self.strays.clear();
    }

    /// Takes the solve's paths in, and marks the vertices that its links cannot answer for.
    pub fn find_strays(&mut self, group: &Group, radius: f32, spacing: f32) {
        self.strays.clear();
        self.covered = Bounds::default();
        for (vertex, (&now, &start)) in group.positions.iter().zip(&self.start).enumerate() {
            self.trail[vertex] = now - start;
            self.covered = self.covered.union(Bounds::between(start, start)).union(Bounds::between(now, now));
            let most = (self.doubt[vertex] + radius / 2.0).min(FOLDING * spacing);
            self.strays.push(self.is_unsure | ((now - start - self.travel[vertex]).norm_squared() > most * most));
        }
        let rigid = group.links.iter().take_while(|link| matches!(link.side, Side::Body(_)));
        for link in rigid.filter(|link| link.gap < -radius / 2.0 && !link.attached) {
            (0..4).filter(|&at| link.weights[at] != 0.0).for_each(|at| self.strays[link.particles[at] as usize] = true);
        }
    }

    /// Takes the new path of a vertex that has been moved after the solve.
    pub fn redirect(&mut self, vertex: usize, group: &Group) {
        let now = group.positions[vertex];
        self.strays.resize(group.positions.len(), false);
        (self.trail[vertex], self.strays[vertex]) = (now - self.start[vertex], true);
        self.covered = self.covered.union(Bounds::between(now, now));
    }

    /// Gives a body that takes no part in the step paths of no length.
    pub fn stay(&mut self, group: &Group) {
        self.start.clone_from(&group.positions);
        self.trail.fill(Vector::zeros());
        self.strays.clear();
    }

    /// Puts each vertex's box around the path that it has taken.
    pub fn enclose_trails(&mut self, radius: f32) {
        for ((bounds, &start), trail) in self.boxes.iter_mut().zip(&self.start).zip(&self.trail) {
            *bounds = Bounds::between(start, start).swept(trail - self.common).grown(super::crossing::MEETING * radius);
        }
    }

    /// Learns from the step that has been taken.
    pub fn review(&mut self, group: &Group, radius: f32) {
        self.clear_strays();
        let mut most = 0;
        for (vertex, (now, start)) in group.positions.iter().zip(&self.start).enumerate() {
            self.trail[vertex] = now - start;
            self.surprise[vertex] = (now - start - self.travel[vertex]).norm();
            most = most.max(self.surprise[vertex].to_bits());
        }
        self.escape = Bounds::between(self.common, self.common).grown(radius + f32::from_bits(most));
        // A vertex that is on the wrong side of something must go on finding it.
        for link in group.links.iter().filter(|link| link.gap < -radius) {
            let own = if let Side::Group { own, .. } = link.side { own.into() } else { 4 };
            for corner in (0..own).filter(|&corner| link.weights[corner] != 0.0) {
                let surprise = &mut self.surprise[link.particles[corner] as usize];
                *surprise = surprise.max(-link.gap);
            }
        }
        self.measure(group, radius);
    }

    fn measure(&mut self, group: &Group, radius: f32) {
        let points = group.positions.iter().map(|&at| Bounds::between(at, at));
        self.bounds = points.fold(Bounds::default(), Bounds::union).grown(radius);
    }
}
