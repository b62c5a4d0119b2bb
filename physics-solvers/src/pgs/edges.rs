//! Edges in one pass for each small step, where other rows take two. Cloth is little else.
//!
//! What the edges hold is kept summed for each particle, so warm starting is one addition. The sweep then only
//! exchanges each edge's old impulse for its new one, along its new direction, and the sums take up the difference.

use crate::Workers;
use crate::blocks::prelude::*;
use crate::blocks::{SolverParticles, add_vectors, each_register};

/// The sums are made afresh after this many small steps, before their rounding can act as a force.
const LIFETIME: u32 = 96;

/// Only what the sweep reads, so that a large cloth stays in the cache.
#[derive(Clone, Default)]
struct Block {
    slots: Slots<2>,
    /// From the first end to the second, at the start of the step.
    span: [Column; 3],
    rest: Column,
    /// The stiffness times the square of the small step.
    gain: Column,
    impulse: Column,
    direction: [Column; 3],
}

impl Block {
    #[inline(always)]
    fn len(&self) -> usize {
        self.slots.len()
    }

    /// The directions and the lengths now.
    #[inline(always)]
    fn measure<S: Token>(&self, lanes: Lanes<S>, shift: Shared<'_, 1>) -> (V3<S>, Wide<S>) {
        let [from, to] = self.slots.read_all(lanes, shift).0;
        let span = lanes.v3(&self.span) + (to - from);
        let length = span.norm();
        (span.scaled(lanes.inverse(length)), length)
    }
}

#[derive(Default)]
pub struct Edges {
    blocks: Vec<Block>,
    /// By slot: the change of velocity that the held impulses make, and then the inverse mass.
    sums: Vec<[Quad; 1]>,
    age: u32,
}

impl Edges {
    /// Whether there are edges, and none can yield or break.
    pub fn suit(particles: &SolverParticles) -> bool {
        let blocks = particles.elements.edges.blocks();
        blocks.iter().any(|block| block.len() > 0) && !blocks.iter().any(|block| block.limited)
    }

    /// Comes before the small steps of each substep. No edge gets a `k h² K` over the `ceiling`.
    pub fn begin(&mut self, particles: &mut SolverParticles, ceiling: f32, workers: &Workers<'_>) {
        if particles.time > 0.0 && self.age < LIFETIME {
            if particles.is_easing() {
                let blocks = self.blocks.iter_mut().zip(particles.elements.edges.blocks());
                blocks.for_each(|(to, from)| to.rest = from.shape[0]);
            }
            return;
        }
        let (edges, square) = (&mut particles.elements.edges, particles.step * particles.step);
        self.blocks.clear();
        self.blocks.extend(edges.blocks().iter().map(|block| Block {
            slots: if block.len() > 0 { block.slots } else { Slots::default() },
            span: block.start[1],
            rest: block.shape[0],
            gain: block.stiffness[0],
            impulse: block.impulse[0],
            direction: Default::default(),
        }));
        self.sums.clear();
        self.sums.extend(particles.velocity.iter().map(|[velocity]| [[0.0, 0.0, 0.0, velocity[3]]]));
        self.age = 0;
        let (simd, shift) = (workers.simd(), Shared::reading(&particles.shift));
        edges.sweep_with(&mut self.blocks, &mut self.sums, workers, |_, blocks, sums| {
            each_register!(simd, blocks, |lanes, block| {
                let (direction, ([from, to], masses)) =
                    (block.measure(lanes, shift).0, block.slots.read_all(lanes, sums));
                let gain = lanes.min(lanes.load(&block.gain) * square, lanes.inverse(masses[0] + masses[1]) * ceiling);
                lanes.store(&mut block.gain, gain);
                lanes.store_all(&mut block.direction, direction.0);
                let held = direction.scaled(lanes.load(&block.impulse));
                block.slots.write_all(
                    lanes,
                    sums,
                    [from - held.scaled(masses[0]), to + held.scaled(masses[1])],
                    masses,
                );
            });
        });
    }

    pub fn warm_start(&mut self, particles: &mut SolverParticles, workers: &Workers<'_>) {
        add_vectors(&mut particles.velocity, &self.sums, 1.0, workers);
        self.age += 1;
    }

    /// The rows are those of [`crate::blocks::soft`].
    pub fn sweep(&mut self, particles: &mut SolverParticles, workers: &Workers<'_>) {
        let SolverParticles { velocity: records, shift, elements, step, .. } = particles;
        add_vectors(&mut self.sums, records, -1.0, workers);
        let (simd, shift, rate) = (workers.simd(), Shared::reading(shift), step.recip());
        elements.edges.sweep_with(&mut self.blocks, records, workers, |_, blocks, velocity| {
            each_register!(simd, blocks, |lanes, block| {
                let (direction, length) = block.measure(lanes, shift);
                let ([from, to], masses) = block.slots.read_all(lanes, velocity);
                let (gain, response, held) =
                    (lanes.load(&block.gain), masses[0] + masses[1], lanes.load(&block.impulse));
                let damper = gain * (gain * response + 1.0);
                let impulse_scale = lanes.splat(1.0) / (damper * response + 1.0);
                let before = lanes.v3(&block.direction).scaled(held);
                let pull =
                    held + (length - lanes.load(&block.rest)) * (gain * rate) + direction.dot(to - from) * damper;
                let impulse = held - pull * impulse_scale;
                let change = direction.scaled(impulse) - before;
                lanes.store(&mut block.impulse, impulse);
                lanes.store_all(&mut block.direction, direction.0);
                let ends = [from - change.scaled(masses[0]), to + change.scaled(masses[1])];
                block.slots.write_all(lanes, velocity, ends, masses);
            });
        });
        add_vectors(&mut self.sums, records, 1.0, workers);
    }

    /// Comes after the small steps of each substep.
    pub fn end(&self, particles: &mut SolverParticles) {
        particles
            .elements
            .edges
            .blocks_mut()
            .iter_mut()
            .zip(&self.blocks)
            .for_each(|(to, from)| to.impulse[0] = from.impulse);
    }
}
