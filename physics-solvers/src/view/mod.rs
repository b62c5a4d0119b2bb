//! The stable view of a [`Problem`]: masses, velocities, and every constraint as a small block of plain rows.
//!
//! It is a copy, apart from the storage that the built-in solvers sweep, so that the storage can go on changing.

mod joints;
mod particles;
mod patches;
mod row;
mod sparse;

use physics_constraints::batch::{Twist, vector};
use physics_core::nalgebra::{Matrix6, Vector6};
use physics_core::{Vector, Workers};
use row::Source;
pub use row::{Constraint, Limit, Row, Term};

use crate::Problem;

impl Problem<'_> {
    /// How many bodies there are. They are numbered from 0, and include some that nothing can move. Each particle
    /// of a soft body counts as a body that cannot turn, and comes after the rigid ones.
    pub fn body_count(&self) -> usize {
        self.layouts.bodies.movable.end + self.layouts.particles.velocity.len()
    }

    /// A body's velocity in m/s, then its spin in rad/s. Zero for a number that names no body.
    pub fn velocity(&self, body: usize) -> Vector6<f32> {
        match self.particle(body) {
            Some(slot) => join(vector(self.layouts.particles.velocity[slot][0]), Vector::zeros()),
            None => self.layouts.bodies.velocity.get(body).map_or_else(Vector6::zeros, six),
        }
    }

    /// Changes a body's velocity and spin by an impulse in N s and a moment in N m s about its centre of mass.
    pub fn push(&mut self, body: usize, impulse: &Vector6<f32>) {
        let velocity = self.velocity(body) + self.response(body, impulse);
        if let Some(slot) = self.particle(body) {
            self.layouts.particles.velocity[slot][0][..3].copy_from_slice(&velocity.as_slice()[..3]);
        } else if self.layouts.bodies.movable.contains(&body) {
            self.layouts.bodies.velocity[body] = twist(&velocity);
        }
    }

    /// The change of velocity that [`push`](Self::push) would make.
    pub fn response(&self, body: usize, impulse: &Vector6<f32>) -> Vector6<f32> {
        let [linear, angular] = twist(impulse).map(vector);
        if let Some(slot) = self.particle(body) {
            return join(linear * self.layouts.particles.velocity[slot][0][3], Vector::zeros());
        } else if body >= self.body_count() {
            return Vector6::zeros();
        }
        let [linear, angular] = self.layouts.bodies.response(body, linear, angular);
        join(linear, angular)
    }

    /// The particle's slot, if the number names one.
    fn particle(&self, body: usize) -> Option<usize> {
        body.checked_sub(self.layouts.bodies.movable.end).filter(|&slot| slot < self.layouts.particles.velocity.len())
    }

    /// A body's inverse mass matrix, in the world's axes.
    pub fn inverse_mass(&self, body: usize) -> Matrix6<f32> {
        Matrix6::from_columns(&[0, 1, 2, 3, 4, 5].map(|axis| self.response(body, &Vector6::ith(axis, 1.0))))
    }

    /// Every constraint at the bodies' current poses, with the impulses that were last recorded for it.
    /// Call [`cut`](Self::cut) first, since impulses and bounds are those of one substep.
    pub fn constraints(&mut self, workers: &Workers<'_>) -> Vec<Constraint> {
        self.layouts.refresh_joints(false, workers);
        let mut constraints = Vec::new();
        joints::read(self.layouts, &mut constraints);
        sparse::read(self.layouts, &mut constraints);
        particles::read(self.layouts, workers.simd(), &mut constraints);
        patches::read(self.layouts, &mut constraints);
        constraints
    }

    /// Every constraint as it would be if each body were moved by its entry of `moves`, in m and rad.
    /// The bodies stay where they are.
    pub fn constraints_at(&mut self, moves: &[Vector6<f32>], workers: &Workers<'_>) -> Vec<Constraint> {
        let poses = (self.layouts.bodies.shift.clone(), self.layouts.bodies.rotation.clone());
        let particles = self.layouts.particles.shift.clone();
        self.displace(moves, workers);
        let constraints = self.constraints(workers);
        (self.layouts.bodies.shift, self.layouts.bodies.rotation) = poses;
        self.layouts.particles.shift = particles;
        self.layouts.particles.hosts.follow(&self.layouts.bodies);
        self.layouts.refresh_joints(false, workers);
        constraints
    }

    /// Moves each body by its entry of `moves`, in m and rad, and leaves its velocity as it is.
    pub fn displace(&mut self, moves: &[Vector6<f32>], workers: &Workers<'_>) {
        let (bodies, twists) = (&mut self.layouts.bodies, &mut self.workspace.displacements);
        bodies.zeroed(twists);
        bodies
            .movable
            .clone()
            .zip(moves.iter().skip(bodies.movable.start))
            .for_each(|(slot, by)| twists[slot] = twist(by));
        bodies.displace(twists, workers);
        let particles = &mut self.layouts.particles;
        particles.hosts.follow(bodies);
        for ([shift], by) in particles.shift.iter_mut().zip(moves.iter().skip(bodies.movable.end)) {
            (0..if shift[3] > 0.0 { 3 } else { 0 }).for_each(|axis| shift[axis] += by[axis]);
        }
    }

    /// Stores the impulses that a substep has applied. They are reported as forces, break joints, and come back
    /// with the next call to [`constraints`](Self::constraints), in this step or the next.
    pub fn record(&mut self, constraints: &[Constraint]) {
        for constraint in constraints {
            match constraint.source {
                Source::Patch { block, lane } => patches::record(self.layouts, block, lane, &constraint.rows),
                Source::Element { kind, block, lane } => {
                    particles::record_element(self.layouts, kind, block, lane, &constraint.rows);
                }
                Source::Link { block, lane } => particles::record_link(self.layouts, block, lane, &constraint.rows),
                Source::Sparse { block } => sparse::record(self.layouts, block, &constraint.rows),
                Source::Joint { block, lane } => joints::record(self.layouts, block, lane, &constraint.rows),
            }
        }
    }

    /// Solves the impacts of the coming substep, with their bounces. Call it before [`accelerate`](Self::accelerate).
    pub fn bounce(&mut self, workers: &Workers<'_>) {
        self.layouts.refresh_joints(false, workers);
        crate::impact::resolve(self, 2, workers);
    }
}

fn six(&[linear, angular]: &Twist) -> Vector6<f32> {
    join(vector(linear), vector(angular))
}

fn join(linear: Vector, angular: Vector) -> Vector6<f32> {
    Vector6::new(linear.x, linear.y, linear.z, angular.x, angular.y, angular.z)
}

fn twist(six: &Vector6<f32>) -> Twist {
    [[six[0], six[1], six[2], 0.0], [six[3], six[4], six[5], 0.0]]
}
