//! Particles by sequential impulses: each small step applies what the rows hold, sweeps them, and moves.

use super::edges::Edges;
use crate::Workers;
use crate::blocks::prelude::*;
use crate::blocks::soft::{self, Ceilings, LinkTerms, RowTerms, Terms};
use crate::blocks::{ElementBlock, Layouts, SolverParticles, each_kind, each_register};

/// The most radians through which an elastic element may ring in a small step.
pub const ANGLE: f32 = 1.0;
/// A sweep is stable up to 2. The links of one rigid body do not see each other, which halves that.
const CEILINGS: Ceilings = Ceilings { elements: 1.4, links: 0.8 };

/// What a thread keeps from one batch to the next.
#[derive(Default)]
pub struct Scratch {
    edges: Edges,
    terms: Terms<()>,
}

/// Carries the particles through a substep, after the rigid constraints are solved and before the bodies move.
pub fn substep(layouts: &mut Layouts, Scratch { edges, terms }: &mut Scratch, iterations: u32, workers: &Workers<'_>) {
    let Layouts { particles, bodies, clock, .. } = layouts;
    if particles.is_empty() {
        return;
    }
    if particles.time == 0.0 {
        particles.take_up(CEILINGS.yielding(clock.step));
    }
    particles.begin_substep(bodies);
    let (ceilings, mut edges) = (CEILINGS.in_step(clock.step), Edges::suit(particles).then_some(edges));
    edges.iter_mut().for_each(|edges| edges.begin(particles, ceilings.elements, workers));
    terms.fit(particles, edges.is_none());
    for _ in 0..particles.count {
        particles.integrate_velocities(workers);
        edges.iter_mut().for_each(|edges| edges.warm_start(particles, workers));
        soft::warm_start(particles, terms, bodies, ceilings, edges.is_none(), workers);
        for _ in 0..iterations {
            let (velocity, step) = (&mut particles.velocity[..], particles.step);
            each_kind!(@but_edges [ref mut kind = particles.elements, ref mut terms = terms.elements] {
                sweep_elements(kind, terms, velocity, step, workers);
            });
            match &mut edges {
                Some(edges) => edges.sweep(particles, workers),
                None => {
                    sweep_elements(&mut particles.elements.edges, &mut terms.elements.edges, velocity, step, workers)
                }
            }
            soft::project_chains(particles, None, ceilings);
            sweep_links(particles, &mut terms.links, ceilings.links, workers);
            particles.hosts.react(particles.links.blocks(), bodies, 0.0);
        }
        particles.drift(workers);
    }
    edges.iter().for_each(|edges| edges.end(particles));
    particles.end_substep(bodies, workers);
}

fn sweep_links(
    SolverParticles { velocity, links, hosts, .. }: &mut SolverParticles,
    terms: &mut [LinkTerms<()>],
    ceiling: f32,
    workers: &Workers<'_>,
) {
    let (simd, hosts) = (workers.simd(), hosts.records());
    links.sweep_with(terms, velocity, workers, |blocks, terms, velocity| {
        each_register!(simd, (blocks, terms), |lanes, block, terms| {
            let parting = block.blend(lanes, velocity).0 - block.host_velocity(lanes, hosts);
            let (normal_impulse, friction_impulse) = soft::project_link(lanes, block, terms, parting, ceiling);
            let change = block.hold(lanes, normal_impulse, friction_impulse);
            block.push(lanes, velocity, change);
            block.owe(lanes, change);
        });
    });
}

fn sweep_elements<const N: usize, const R: usize, const P: usize>(
    elements: &mut Coloured<ElementBlock<N, R, P>, N>,
    terms: &mut [[RowTerms<()>; R]],
    velocity: &mut [[Quad; 1]],
    step: f32,
    workers: &Workers<'_>,
) {
    let simd = workers.simd();
    elements.sweep_with(terms, velocity, workers, |blocks, terms, velocity| {
        each_register!(simd, (blocks, terms), |lanes, block, terms| {
            let (mut velocities, masses) = block.slots.read_all(lanes, velocity);
            for row in 0..R {
                let (gradient, before) = (block.kept_gradient(lanes, row), lanes.load(&block.impulse[row]));
                let after = soft::project_row(lanes, block, &terms[row], row, &gradient, &velocities, step);
                lanes.store(&mut block.impulse[row], after);
                soft::push(&mut velocities, &gradient, &masses, after - before);
            }
            block.slots.write_all(lanes, velocity, velocities, masses);
        });
    });
}
