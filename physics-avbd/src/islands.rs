//! One more block for the descent: a whole island, moved as one.
//!
//! Sweeps that have not converged do not keep momentum, since the two ends of a constraint see different velocities.
//! A common velocity `δ` changes no constraint within the island, so its Newton step needs only the *anchors*, which
//! are the constraints on something that does not move with it:
//!
//! `(Σ M + Σₐ ρ JᵀJ) δ = Σₐ Jᵀp − Σ M (v − v*)`.
//!
//! With no anchor that restores the island's momentum exactly.

use physics_solvers::Vector;
use physics_solvers::blocks::{Islands, Quad};
use physics_solvers::nalgebra::Matrix3;

use crate::ends::End;
use crate::graph::Graph;

/// The two sides of one island's equation.
#[derive(Clone, Copy, Default)]
struct Balance {
    vertices: u32,
    /// Along each axis, in kg. It is infinite if a body has that axis locked.
    mass: Vector,
    anchoring: Matrix3<f32>,
    /// The right side in N s, and once that is solved `δ` in m/s.
    drift: Vector,
}

#[derive(Default)]
pub struct Drift {
    islands: Islands,
    /// Those that have constraints, in rising order.
    vertices: Vec<u32>,
    /// By island.
    balances: Vec<Balance>,
}

impl Drift {
    /// Finds the islands of a graph. Says whether any has several vertices: one alone has had its step already.
    pub fn arrange(&mut self, graph: &Graph) -> bool {
        self.vertices.clear();
        self.vertices.extend(graph.vertices());
        self.islands.reset(&self.vertices, graph.colours.len());
        graph.neighbours().for_each(|pair| _ = self.islands.join(pair));
        self.balances.clear();
        self.balances.resize(self.islands.finish(), Balance::default());
        self.balances.len() < self.vertices.len()
    }

    pub fn island_count(&self) -> usize {
        self.balances.len()
    }

    #[inline]
    pub fn island_of(&self, vertex: usize) -> usize {
        self.islands.of(vertex as u32) as usize
    }

    /// Starts the sums with the anchors, whose `ends` have just been written.
    pub fn begin(&mut self, graph: &Graph, ends: &[End]) {
        self.balances.fill(Balance::default());
        for anchor in &graph.anchors {
            let balance = &mut self.balances[self.islands.of(anchor.vertex) as usize];
            let (impulse, hessian) = End::linear_parts(ends, anchor.place);
            balance.drift += impulse;
            // The ends of one constraint stiffen each other, by their number at most.
            balance.anchoring += hessian * anchor.ends as f32;
        }
    }

    /// Adds a vertex that has `gained` a velocity. Its `mass` is zero along a locked axis.
    #[inline]
    pub fn add(&mut self, vertex: usize, mass: Vector, gained: Vector) {
        let balance = &mut self.balances[self.islands.of(vertex as u32) as usize];
        balance.vertices += 1;
        for axis in 0..3 {
            balance.mass[axis] += if mass[axis] > 0.0 { mass[axis] } else { f32::INFINITY };
            balance.drift[axis] -= mass[axis] * gained[axis];
        }
    }

    /// Solves for each island's `δ`, and adds it to the velocities.
    pub fn apply(&mut self, bodies: &mut [[Quad; 2]], particles: &mut [[Quad; 1]], first_particle: usize) {
        for Balance { vertices, mass, anchoring, drift } in &mut self.balances {
            // Scaled by the masses the matrix is near the identity, whatever the units, and locked axes drop out.
            let scale = Matrix3::from_diagonal(&mass.map(|mass| mass.sqrt().recip()));
            let factor = (*vertices > 1).then(|| (Matrix3::identity() + scale * *anchoring * scale).cholesky());
            *drift = factor.flatten().map_or_else(Vector::zeros, |factor| scale * factor.solve(&(scale * *drift)));
        }
        for &vertex in &self.vertices {
            let velocity = match (vertex as usize).checked_sub(first_particle) {
                Some(slot) => &mut particles[slot][0],
                None => &mut bodies[vertex as usize][0],
            };
            let drift = self.balances[self.islands.of(vertex) as usize].drift;
            (0..3).for_each(|axis| velocity[axis] += drift[axis]);
        }
    }
}
