//! What is stored of one set of particles.

use super::{Elements, Gas, Link, LinkSurface, StepRate};
use physics_core::keep::{CloneInPlace, Keep};
use physics_core::{Point, Vector};

/// Particles that wake and sleep together, and their constraints.
#[derive(CloneInPlace, Debug, Default, Keep)]
pub struct Group {
    /// The index of the body that stands for the group in the islands. It has no collider, and never moves.
    pub proxy: u32,
    /// Whether the next step carries it. Its proxy must then be awake.
    #[keep(derived)]
    pub active: bool,
    /// What the positions are relative to. It follows the particles.
    pub origin: Point,
    /// In m.
    pub positions: Vec<Vector>,
    /// In m/s. A particle with no inverse mass keeps its own through a step.
    pub velocities: Vec<Vector>,
    /// In 1/kg.
    #[keep(derived)]
    pub inverse_masses: Vec<f32>,
    /// From everything but the constraints, during the next step, in m/s².
    #[keep(derived)]
    pub accelerations: Vec<Vector>,
    /// By how much each of those falls for each m/s that the particle gains in the step, in 1/s. Empty if none does.
    #[keep(derived)]
    pub drags: Vec<f32>,
    /// How stiffly the elastic elements hold each particle, in N/m. It decides how short the steps must be.
    #[keep(derived)]
    pub stiffnesses: Vec<f32>,
    /// In 1/s.
    #[keep(derived)]
    pub damping: f32,
    /// The constraints among its own particles.
    #[keep(cache)]
    pub elements: Elements,
    /// Whether its edges join its particles one after another, as a rope's do.
    #[keep(derived)]
    pub is_chain: bool,
    /// The longest way across it at rest, in m.
    #[keep(derived)]
    pub extent: f32,
    /// For each edge: by how much it is too long with no load to explain that, in m. It is empty if none is.
    #[keep(cache)]
    pub slack: Vec<f32>,
    /// The gas that it encloses.
    #[keep(derived)]
    pub gas: Option<Gas>,
    /// Its contacts and attachments. One between two groups is stored in only one of them.
    #[keep(cache)]
    pub links: Vec<Link>,
    /// What some of those have beyond a plane with friction.
    #[keep(derived)]
    pub surfaces: Vec<LinkSurface>,
    /// The bodies and proxies that its links name, and the fixed frame if it is pinned, each once.
    #[keep(cache)]
    pub ties: Vec<u32>,
    /// How short its steps are.
    #[keep(cache)]
    pub step_rate: StepRate,
}

impl Group {
    /// Where a particle is in the world.
    #[inline]
    pub fn point(&self, particle: usize) -> Point {
        self.origin + self.positions[particle].cast::<f64>()
    }

    /// How many elements and links it has.
    pub fn constraints(&self) -> usize {
        let mut count = self.links.len();
        crate::each_kind!([ref kind = self.elements] count += kind.len());
        count
    }

    /// Makes slack of all that the rigid edges are too long or too short, so that it is taken out gently.
    pub fn slacken(&mut self) {
        self.step_rate.holds_slack = false;
        let mut slack = std::mem::take(&mut self.slack);
        slack.clear();
        slack.extend(self.elements.edges.iter().map(|edge| self.error_of(edge, &self.positions)));
        self.slack = slack;
    }

    /// Makes slack of what the rigid edges' errors have grown by since the particles were in the places `before`.
    pub fn slacken_since(&mut self, before: &[Vector]) {
        let mut slack = std::mem::take(&mut self.slack);
        slack.resize(self.elements.edges.len(), 0.0);
        for (slack, edge) in slack.iter_mut().zip(&self.elements.edges) {
            if edge.particles.iter().any(|&end| before[end as usize] != self.positions[end as usize]) {
                let (now, loaded) = (self.error_of(edge, &self.positions), self.error_of(edge, before) - *slack);
                *slack = now - now.max(loaded.min(0.0)).min(loaded.max(0.0));
            }
        }
        self.slack = slack;
    }

    /// By how much an edge is too long, if it is rigid and can do something about it.
    fn error_of(&self, edge: &super::Edge, positions: &[Vector]) -> f32 {
        let [from, to] = edge.particles.map(|end| end as usize);
        let is_rigid = edge.stiffness[0] == f32::INFINITY && edge.shape[1] == f32::INFINITY;
        let is_free = self.inverse_masses[from] + self.inverse_masses[to] > 0.0;
        if is_rigid && is_free { (positions[to] - positions[from]).norm() - edge.shape[0] } else { 0.0 }
    }

    /// Moves the origin by whole metres, once the particles have left it behind.
    pub fn recentre(&mut self) {
        let sum: nalgebra::Vector3<f64> = self.positions.iter().map(|position| position.cast::<f64>()).sum();
        let by = (sum / self.positions.len().max(1) as f64).map(|part| part as i64 as f32);
        if by != Vector::zeros() {
            self.origin += by.cast::<f64>();
            self.positions.iter_mut().for_each(|position| *position -= by);
        }
    }
}
