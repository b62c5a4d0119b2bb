//! Particles by simultaneous impulses: each constraint meets its own share of its particles, and carries momentum.

use crate::Workers;
use crate::blocks::prelude::*;
use crate::blocks::soft::{self, Ceilings, RowTerms, Terms};
use crate::blocks::{ElementBlock, Layouts, SolverParticles, each_kind, each_register};

/// The most radians through which an elastic element may ring in a small step.
pub const ANGLE: f32 = 0.8;
/// Small steps do more than iterations, so particles get half as many of those as rigid bodies.
const FEWER: u32 = 2;
/// Each round lets a row be stiffer by this much, where the limit is 1.
const CEILING_PER_ROUND: f32 = 0.8;

/// What a thread keeps from one batch to the next.
#[derive(Default)]
pub struct Scratch {
    /// By slot: the velocities that every constraint reads in a sweep.
    old_velocities: Vec<[Quad; 1]>,
    terms: Terms<Momentum>,
}

#[derive(Default)]
struct Momentum {
    /// The row's impulse as the round before projected it.
    earlier: Column,
}

/// Carries the particles through a substep, after the rigid constraints are solved and before the bodies move.
/// `carry` returns the share of momentum for a round and the number of rounds.
pub fn substep(
    layouts: &mut Layouts,
    scratch: &mut Scratch,
    iterations: u32,
    carry: impl Fn(u32, u32) -> f32,
    workers: &Workers<'_>,
) {
    let Layouts { particles, bodies, clock, .. } = layouts;
    if particles.is_empty() {
        return;
    }
    let rounds = iterations.div_ceil(FEWER).max(1);
    let usual = Ceilings { elements: CEILING_PER_ROUND * rounds as f32, links: CEILING_PER_ROUND * rounds as f32 };
    let ceilings = usual.in_step(clock.step);
    if particles.time == 0.0 {
        particles.take_up(usual.yielding(clock.step));
        each_kind!([ref kind = particles.elements, ref mut terms = scratch.terms.elements] kind.reset(terms));
        particles.links.reset(&mut scratch.terms.links);
    }
    particles.begin_substep(bodies);
    for _ in 0..particles.count {
        particles.integrate_velocities(workers);
        soft::warm_start(particles, &mut scratch.terms, bodies, ceilings, true, workers);
        for round in 0..rounds {
            iterate(particles, scratch, ceilings.links, carry(round, rounds), workers);
            soft::project_chains(particles, Some(&scratch.old_velocities), ceilings);
            particles.hosts.react(particles.links.blocks(), bodies, 0.0);
        }
        particles.drift(workers);
    }
    particles.end_substep(bodies, workers);
}

fn iterate(particles: &mut SolverParticles, scratch: &mut Scratch, ceiling: f32, carry: f32, workers: &Workers<'_>) {
    let Scratch { old_velocities, terms } = scratch;
    soft::remember_velocities(particles, old_velocities);
    let SolverParticles { velocity, elements, links, hosts, step, .. } = particles;
    let (simd, old, hosts) = (workers.simd(), Shared::reading(old_velocities), hosts.records());
    each_kind!([ref mut kind = elements, ref mut terms = terms.elements] {
        iterate_elements(kind, terms, old, velocity, *step, carry, workers);
    });
    links.sweep_with(&mut terms.links, velocity, workers, |blocks, terms, new| {
        each_register!(simd, (blocks, terms), |lanes, block, terms| {
            let parting = block.blend(lanes, old).0 - block.host_velocity(lanes, hosts);
            let (normal_impulse, friction_impulse) = soft::project_link(lanes, block, terms, parting, ceiling);
            let (before, normal_impulse) =
                (lanes.load(&block.normal_impulse), lanes.max(normal_impulse, lanes.load(&block.least)));
            let normal_impulse = carried(lanes, before, normal_impulse, &mut terms.own.earlier, carry);
            let change = block.hold(lanes, normal_impulse, friction_impulse);
            block.push(lanes, new, change);
            block.owe(lanes, change);
        });
    });
}

fn iterate_elements<const N: usize, const R: usize, const P: usize>(
    elements: &mut Coloured<ElementBlock<N, R, P>, N>,
    terms: &mut [[RowTerms<Momentum>; R]],
    old: Shared<'_, 1>,
    new: &mut [[Quad; 1]],
    step: f32,
    carry: f32,
    workers: &Workers<'_>,
) {
    let simd = workers.simd();
    elements.sweep_with(terms, new, workers, |blocks, terms, new| {
        each_register!(simd, (blocks, terms), |lanes, block, terms| {
            let (mut own, shares) = block.slots.read_all(lanes, old);
            let (mut whole, masses) = block.slots.read_all(lanes, new);
            for row in 0..R {
                let (gradient, before) = (block.kept_gradient(lanes, row), lanes.load(&block.impulse[row]));
                let projected = soft::project_row(lanes, block, &terms[row], row, &gradient, &own, step);
                let after = carried(lanes, before, projected, &mut terms[row].own.earlier, carry);
                lanes.store(&mut block.impulse[row], after);
                soft::push(&mut own, &gradient, &shares, projected - before);
                soft::push(&mut whole, &gradient, &masses, after - before);
            }
            block.slots.write_all(lanes, new, whole, masses);
        });
    });
}

/// Goes on from `projected` by a share of its step from the `earlier` result, unless the projection opposes that.
#[inline(always)]
fn carried<S: Token>(
    lanes: Lanes<S>,
    before: Wide<S>,
    projected: Wide<S>,
    earlier: &mut Column,
    carry: f32,
) -> Wide<S> {
    let momentum = projected - lanes.load(earlier);
    lanes.store(earlier, projected);
    projected + lanes.only(((projected - before) * momentum).simd_gt(lanes.splat(0.0)), momentum * carry)
}
