//! Particles by sequential impulses: each small step applies what the rows hold, sweeps them, and moves.

use physics_constraints::batch::Layouts;
use physics_constraints::each_kind;
use physics_constraints::lanes::prelude::*;
use physics_constraints::particles::{ElementBlock, SolverParticles, Sweepable};
use physics_core::Workers;

use super::Edges;
use crate::rows::each_register;
use crate::rows::soft::{self, Ceilings};

/// The most radians through which an elastic element may ring in a small step.
pub const ANGLE: f32 = 1.0;
/// A sweep is stable up to 2. The links of one rigid body do not see each other, which halves that.
const CEILINGS: Ceilings = Ceilings { elements: 1.4, links: 0.8 };

/// Carries the particles through a substep, after the rigid constraints are solved and before the bodies move.
pub fn substep(layouts: &mut Layouts, edges: &mut Edges, iterations: u32, workers: &Workers<'_>) {
    let Layouts { particles, bodies, clock, .. } = layouts;
    if particles.is_empty() {
        return;
    }
    let stiffness_scale = soft::stiffness_scale(clock.step);
    let ceilings = Ceilings { elements: CEILINGS.elements * stiffness_scale, links: CEILINGS.links * stiffness_scale };
    let mut edges = Edges::suit(particles).then_some(edges);
    edges.iter_mut().for_each(|edges| edges.begin(particles, ceilings.elements, workers));
    particles.begin_substep(bodies);
    for _ in 0..particles.count {
        particles.integrate_velocities(workers);
        edges.iter_mut().for_each(|edges| edges.warm_start(particles, workers));
        soft::warm_start(particles, bodies, ceilings, edges.is_none(), workers);
        for _ in 0..iterations {
            let (velocity, step) = (Shared::new(&mut particles.velocity, 1), particles.step);
            each_kind!(@but_edges [ref mut kind = particles.elements] sweep_elements(kind, velocity, step, workers));
            match &mut edges {
                Some(edges) => edges.sweep(particles, workers),
                None => sweep_elements(&mut particles.elements.edges, velocity, step, workers),
            }
            sweep_links(particles, ceilings.links, workers);
            particles.hosts.react(particles.links.blocks(), bodies, 0.0);
        }
        particles.drift(workers);
    }
    edges.iter().for_each(|edges| edges.end(particles));
    particles.end_substep(bodies, workers);
}

fn sweep_links(
    SolverParticles { velocity, links, hosts, .. }: &mut SolverParticles,
    ceiling: f32,
    workers: &Workers<'_>,
) {
    let (simd, velocity, hosts) = (workers.simd(), Shared::new(velocity, 1), hosts.records());
    links.sweep(workers, &|blocks| {
        each_register!(simd, blocks, |lanes, block| {
            let parting = block.blend(lanes, velocity).0 - block.host_velocity(lanes, hosts);
            let (normal_impulse, friction_impulse) = soft::project_link(lanes, block, parting, ceiling);
            let change = block.hold(lanes, normal_impulse, friction_impulse);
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
