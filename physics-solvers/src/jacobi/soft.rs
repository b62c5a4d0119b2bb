//! Particles by simultaneous impulses: each constraint meets its own share of its particles, and carries momentum.

use physics_constraints::batch::Layouts;
use physics_constraints::each_kind;
use physics_constraints::lanes::prelude::*;
use physics_constraints::particles::{ElementBlock, SolverParticles, Sweepable};
use physics_core::Workers;

use crate::rows::each_register;
use crate::rows::soft::{self, Ceilings};

/// The most radians through which an elastic element may ring in a small step.
pub const ANGLE: f32 = 0.8;
/// Small steps do more than iterations, so particles get half as many of those as rigid bodies.
const FEWER: u32 = 2;
/// Each round lets a row be stiffer by this much, where the limit is 1.
const CEILING_PER_ROUND: f32 = 0.8;

/// Carries the particles through a substep, after the rigid constraints are solved and before the bodies move.
/// `carry` gives the share of momentum for a round and the number of rounds.
pub fn substep(layouts: &mut Layouts, iterations: u32, carry: impl Fn(u32, u32) -> f32, workers: &Workers<'_>) {
    let Layouts { particles, bodies, clock, .. } = layouts;
    if particles.is_empty() {
        return;
    }
    let rounds = iterations.div_ceil(FEWER).max(1);
    let ceiling = CEILING_PER_ROUND * rounds as f32 * soft::stiffness_scale(clock.step);
    particles.begin_substep(bodies);
    for _ in 0..particles.count {
        particles.integrate_velocities(workers);
        soft::warm_start(particles, bodies, Ceilings { elements: ceiling, links: ceiling }, true, workers);
        for round in 0..rounds {
            iterate(particles, ceiling, carry(round, rounds), workers);
            particles.hosts.react(particles.links.blocks(), bodies, 0.0);
        }
        particles.drift(workers);
    }
    particles.end_substep(bodies, workers);
}

fn iterate(particles: &mut SolverParticles, ceiling: f32, carry: f32, workers: &Workers<'_>) {
    soft::remember_velocities(particles);
    let SolverParticles { velocity, spare, elements, links, hosts, step, .. } = particles;
    let (simd, old, new, hosts) = (workers.simd(), Shared::reading(spare), Shared::new(velocity, 1), hosts.records());
    each_kind!([ref mut kind = elements] iterate_elements(kind, [old, new], *step, carry, workers));
    links.sweep(workers, &|blocks| {
        each_register!(simd, blocks, |lanes, block| {
            let parting = block.blend(lanes, old).0 - block.host_velocity(lanes, hosts);
            let (normal_impulse, friction_impulse) = soft::project_link(lanes, block, parting, ceiling);
            let (before, normal_impulse) =
                (lanes.load(&block.normal_impulse), lanes.max(normal_impulse, lanes.load(&block.least)));
            let normal_impulse = carried(lanes, before, normal_impulse, &mut block.spare[3], carry);
            let change = block.hold(lanes, normal_impulse, friction_impulse);
            block.push(lanes, new, change);
            block.owe(lanes, change, hosts[1]);
        });
    });
}

fn iterate_elements<const N: usize, const R: usize, const P: usize>(
    elements: &mut Sweepable<ElementBlock<N, R, P>>,
    [old, new]: [Shared<'_, 1>; 2],
    step: f32,
    carry: f32,
    workers: &Workers<'_>,
) {
    let simd = workers.simd();
    elements.sweep(workers, &|blocks| {
        each_register!(simd, blocks, |lanes, block| {
            let (mut own, shares) = block.seating.read_all(lanes, old);
            let (mut whole, masses) = block.seating.read_all(lanes, new);
            for row in 0..R {
                let (gradient, before) = (block.kept_gradient(lanes, row), lanes.load(&block.impulse[row]));
                let projected = soft::project_row(lanes, block, row, &gradient, &own, step);
                let after = carried(lanes, before, projected, &mut block.spare[row][3], carry);
                lanes.store(&mut block.impulse[row], after);
                soft::push(&mut own, &gradient, &shares, projected - before);
                soft::push(&mut whole, &gradient, &masses, after - before);
            }
            block.seating.write_all(lanes, new, whole, masses);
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
