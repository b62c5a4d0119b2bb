//! Particles by sequential impulses: each small step applies what the rows hold, sweeps them, and moves.

use physics_core::internal::lanes::prelude::*;
use physics_core::internal::particles::{ElementBlock, SolverParticles, Sweepable};
use physics_core::internal::problem::Layouts;
use physics_core::{Workers, each_kind};

use crate::rows::each_register;
use crate::rows::soft::{self, Ceilings};

/// The most radians through which an elastic element may ring in a small step.
pub const ANGLE: f32 = 1.0;
/// A sweep is stable up to 2. The links of one rigid body do not see each other, which halves that.
const CEILINGS: Ceilings = Ceilings { elements: 1.4, links: 0.8 };

/// Carries the particles through a substep, after the rigid constraints are solved and before the bodies move.
pub fn substep(Layouts { particles, bodies, .. }: &mut Layouts, iterations: u32, workers: &Workers<'_>) {
    if particles.is_empty() {
        return;
    }
    particles.begin_substep(bodies);
    for _ in 0..particles.count {
        particles.kick(workers);
        soft::warm_start(particles, bodies, CEILINGS, workers);
        for _ in 0..iterations {
            sweep(particles, workers);
            particles.hosts.react(particles.links.blocks(), bodies, 0.0);
        }
        particles.drift(workers);
    }
    particles.end_substep(bodies, workers);
}

fn sweep(SolverParticles { velocity, elements, links, hosts, step, .. }: &mut SolverParticles, workers: &Workers<'_>) {
    let (simd, velocity, hosts) = (workers.simd(), Shared::new(velocity, 1), hosts.records());
    each_kind!([ref mut kind = elements] sweep_elements(kind, velocity, *step, workers));
    links.sweep(workers, &|blocks| {
        each_register!(simd, blocks, |lanes, block| {
            let parting = block.blend(lanes, velocity).0 - block.host_velocity(lanes, hosts);
            let (pressing, rubbing) = soft::project_link(lanes, block, parting, CEILINGS.links);
            let change = block.hold(lanes, pressing, rubbing);
            block.push(lanes, velocity, change);
            block.owe(lanes, change, hosts[1]);
        });
    });
}

fn sweep_elements<const N: usize, const R: usize, const P: usize>(
    elements: &mut Sweepable<ElementBlock<N, R, P>>,
    velocity: Shared<'_, 1>,
    step: f32,
    workers: &Workers<'_>,
) {
    let simd = workers.simd();
    elements.sweep(workers, &|blocks| {
        each_register!(simd, blocks, |lanes, block| {
            let (mut velocities, masses) = block.seating.read_all(lanes, velocity);
            for row in 0..R {
                let (gradient, before) = (block.kept_gradient(lanes, row), lanes.load(&block.impulse[row]));
                let after = soft::project_row(lanes, block, row, &gradient, &velocities, step);
                lanes.store(&mut block.impulse[row], after);
                soft::push(&mut velocities, &gradient, &masses, after - before);
            }
            block.seating.write_all(lanes, velocity, velocities, masses);
        });
    });
}
