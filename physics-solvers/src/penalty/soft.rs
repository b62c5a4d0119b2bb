//! Particles by explicit forces: each row is a spring and a damper, evaluated at the state before the small step.
//!
//! A rigid row is the stiffest spring that the step can carry, on the row's own share of its particles' masses.

use crate::Workers;
use crate::blocks::prelude::*;
use crate::blocks::{ElementBlock, Layouts, SolverParticles, Yielding, each_kind, each_register, soft};

/// The most radians through which an elastic element may ring in a small step.
pub const ANGLE: f32 = 0.5;
/// The most `k h² K` of a row with response `K`, and the most `c h K` of its damper. The first plus twice the second
/// must stay under 4.
const STIFFEST: f32 = 1.0;
const DAMPING: f32 = 0.8;
/// The same spring for a link. It is critically damped, so that a contact hardly bounces.
const LINK_SPRING: f32 = 0.25;

/// What a thread keeps from one batch to the next.
#[derive(Default)]
pub struct Scratch {
    /// By slot: the velocities that the dampers see.
    old_velocities: Vec<[Quad; 1]>,
    /// By block of links.
    dampers: Vec<FrictionDamper>,
}

#[derive(Default)]
struct FrictionDamper {
    /// Its part of the friction impulse in the last small step, negated.
    impulse: [Column; 3],
}

/// Carries the particles through a substep, after the bodies are accelerated and before they move.
pub fn substep(Layouts { particles, bodies, clock, .. }: &mut Layouts, scratch: &mut Scratch, workers: &Workers<'_>) {
    if particles.is_empty() {
        return;
    }
    let stiffness_scale = soft::stiffness_scale(clock.step);
    if particles.time == 0.0 {
        particles.take_up(Yielding { edges: STIFFEST.recip(), links: LINK_SPRING.recip(), stiffness_scale });
        particles.links.reset(&mut scratch.dampers);
    }
    particles.begin_substep(bodies);
    for _ in 0..particles.count {
        soft::remember_velocities(particles, &mut scratch.old_velocities);
        particles.follow_links(workers);
        push_chains(particles, &scratch.old_velocities, stiffness_scale);
        push(particles, scratch, stiffness_scale, workers);
        particles.hosts.react(particles.links.blocks(), bodies, 0.0);
        particles.integrate_velocities(workers);
        particles.drift(workers);
    }
    particles.end_substep(bodies, workers);
}

/// A rope is one spring and damper, whose stiffness is a matrix.
fn push_chains(particles: &mut SolverParticles, old_velocities: &[[Quad; 1]], stiffness_scale: f32) {
    particles.measure_chains(STIFFEST * stiffness_scale, false);
    let SolverParticles { chains, velocity, step, .. } = particles;
    chains.solve(old_velocities, |row| stiffness_scale * (STIFFEST * row.error / *step + DAMPING * row.speed));
    chains.push_held(velocity);
}

fn push(particles: &mut SolverParticles, scratch: &mut Scratch, stiffness_scale: f32, workers: &Workers<'_>) {
    let SolverParticles { velocity, shift, elements, links, hosts, step, time, .. } = particles;
    let records @ [shift, old] = [Shared::reading(shift), Shared::reading(&scratch.old_velocities)];
    let (simd, hosts, step, time) = (workers.simd(), hosts.records(), *step, *time);
    each_kind!([ref mut kind = elements] push_elements(kind, records, velocity, [step, time, stiffness_scale], workers));
    links.sweep_with(&mut scratch.dampers, velocity, workers, |blocks, dampers, new| {
        each_register!(simd, (blocks, dampers), |lanes, block, damper| {
            let ((moved, response), [along, across]) =
                (block.blend(lanes, shift), lanes.load_all(&block.host_response));
            let gap = block.gap(lanes, moved, hosts[1], time);
            let parting = block.blend(lanes, old).0 - block.host_velocity(lanes, hosts);
            let pull = gap * (LINK_SPRING * stiffness_scale / step) + lanes.v3(&block.normal).dot(parting);
            // Friction is a spring that is dragged along when it slides. The last damper's part is taken out of it.
            let mass = lanes.inverse(response + across);
            let (damped, earlier) = (parting.scaled(mass * DAMPING), lanes.v3(&damper.impulse));
            lanes.store_all(&mut damper.impulse, damped.0);
            let friction_impulse =
                lanes.v3(&block.friction_impulse) + earlier - damped - parting.scaled(mass * LINK_SPRING);
            block.hold(lanes, -pull * lanes.inverse(response + along), friction_impulse);
            let held = block.held(lanes);
            block.push(lanes, new, held);
            block.owe(lanes, held);
        });
    });
}

fn push_elements<const N: usize, const R: usize, const P: usize>(
    elements: &mut Coloured<ElementBlock<N, R, P>, N>,
    [shift, old]: [Shared<'_, 1>; 2],
    new: &mut [[Quad; 1]],
    [step, time, stiffness_scale]: [f32; 3],
    workers: &Workers<'_>,
) {
    let simd = workers.simd();
    elements.sweep(new, workers, |blocks, new| {
        each_register!(simd, blocks, |lanes, block| {
            let rows = block.rows(lanes, &block.slots.read_all(lanes, shift).0, time);
            let (before, shares) = block.slots.read_all(lanes, old);
            let (mut after, masses) = block.slots.read_all(lanes, new);
            for index in 0..R {
                let (row, own) = (&rows[index], lanes.load(&block.stiffness[index]));
                let most = lanes.inverse(row.response(&shares)) * (STIFFEST * stiffness_scale / (step * step));
                let stiffness = block.stiffness_within(lanes, own, most);
                let ahead =
                    (soft::speed(&row.gradient, &before) - block.own_speed(lanes, row)) * (step * DAMPING / STIFFEST);
                let impulse = (block.flow(lanes, row.error, stiffness) + ahead) * stiffness * -step;
                let impulse = block.bound(lanes, impulse, step);
                lanes.store(&mut block.impulse[index], impulse);
                soft::push(&mut after, &row.gradient, &masses, impulse);
            }
            block.slots.write_all(lanes, new, after, masses);
        });
    });
}
