//! Particles by positions: each small step moves them freely, projects each row where they land, and turns the
//! corrections into velocity. With rigid edges this is Jakobsen's Verlet scheme.

use crate::Workers;
use crate::blocks::prelude::*;
use crate::blocks::{ElementBlock, Layouts, SolverParticles, Yielding, add_vectors, each_kind, each_register, soft};

/// The most radians through which an elastic element may ring in a small step. One sweep leaves an element too soft
/// by up to a quarter of the square of this.
pub const ANGLE: f32 = 0.5;

/// Carries the particles through a substep, after the bodies are accelerated and before they move.
pub fn substep(
    Layouts { particles, bodies, clock, .. }: &mut Layouts,
    old_shifts: &mut Vec<[Quad; 1]>,
    iterations: u32,
    workers: &Workers<'_>,
) {
    if particles.is_empty() {
        return;
    }
    // Corrections become speed, so rigid rows have to begin yielding at far longer steps than the other solvers.
    let stiffness_scale = soft::stiffness_scale(clock.step / 16.0);
    if particles.time == 0.0 {
        particles.take_up(Yielding { edges: 0.0, links: 0.0, stiffness_scale });
    }
    particles.begin_substep(bodies);
    for _ in 0..particles.count {
        particles.integrate_velocities(workers);
        old_shifts.clone_from(&particles.shift);
        particles.drift(workers);
        for round in 0..iterations {
            project(particles, old_shifts, round == 0, stiffness_scale, workers);
            particles.hosts.react(particles.links.blocks(), bodies, particles.step);
        }
        // The free move is repeated bit for bit, so that only the corrections are divided by the step.
        let SolverParticles { velocity, shift, step, .. } = particles;
        add_vectors(old_shifts, velocity, *step, workers);
        add_vectors(old_shifts, shift, -1.0, workers);
        add_vectors(velocity, old_shifts, -step.recip(), workers);
    }
    particles.end_substep(bodies, workers);
}

fn project(
    particles: &mut SolverParticles,
    old_shifts: &[[Quad; 1]],
    first: bool,
    stiffness_scale: f32,
    workers: &Workers<'_>,
) {
    let SolverParticles { shift, elements, step, time, .. } = particles;
    let (step, time) = (*step, *time);
    each_kind!([ref mut kind = elements] project_elements(kind, shift, [step, time, stiffness_scale], first, workers));
    project_chains(particles, first, stiffness_scale);
    let SolverParticles { shift, links, hosts, .. } = particles;
    let (simd, before, hosts) = (workers.simd(), Shared::reading(old_shifts), hosts.records());
    links.sweep(shift, workers, |blocks, shift| {
        each_register!(simd, blocks, |lanes, block| {
            if first {
                block.hold(lanes, lanes.splat(0.0), lanes.zeros());
            }
            let ((moved, response), rate) = (block.blend(lanes, shift), lanes.splat(step.recip()));
            let [along, across] = lanes.load_all(&block.host_response);
            let closing = block.gap(lanes, moved, hosts[1], time) * rate * stiffness_scale;
            let sliding = (moved - block.blend(lanes, before).0).scaled(rate) - block.host_velocity(lanes, hosts);
            let normal_impulse = lanes.load(&block.normal_impulse) - closing * lanes.inverse(response + along);
            let friction_impulse = lanes.v3(&block.friction_impulse) - sliding.scaled(lanes.inverse(response + across));
            let change = block.hold(lanes, normal_impulse, friction_impulse);
            block.push(lanes, shift, change.scaled(lanes.splat(step)));
            block.owe(lanes, change);
        });
    });
}

/// Each rope's edges are projected at once (Deul et al. 2018).
fn project_chains(particles: &mut SolverParticles, first: bool, stiffness_scale: f32) {
    particles.measure_chains(stiffness_scale, true);
    let SolverParticles { chains, shift, step, .. } = particles;
    if first {
        chains.forget_impulses();
    }
    chains.solve(shift, |row| stiffness_scale * (row.error / *step - row.own_speed));
    chains.push_change(shift, *step);
}

fn project_elements<const N: usize, const R: usize, const P: usize>(
    elements: &mut Coloured<ElementBlock<N, R, P>, N>,
    shift: &mut [[Quad; 1]],
    [step, time, stiffness_scale]: [f32; 3],
    first: bool,
    workers: &Workers<'_>,
) {
    let simd = workers.simd();
    elements.sweep(shift, workers, |blocks, shift| {
        each_register!(simd, blocks, |lanes, block| {
            let (mut shifts, masses) = block.slots.read_all(lanes, shift);
            let (rows, mut corrections) = (block.rows(lanes, &shifts, time), [lanes.zeros(); N]);
            for index in 0..R {
                let (row, held) =
                    (&rows[index], if first { lanes.splat(0.0) } else { lanes.load(&block.impulse[index]) });
                let stiffness = lanes.max(lanes.load(&block.stiffness[index]), lanes.splat(1e-18));
                let response = row.response(&masses);
                let compliance =
                    lanes.max(lanes.splat(1.0 / (step * step)) / stiffness, response * (1.0 / stiffness_scale - 1.0));
                let mass = lanes.inverse(response + compliance);
                let mut error =
                    if first { block.flow(lanes, row.error, mass * (1.0 / (step * step))) } else { row.error };
                if index > 0 {
                    error += soft::speed(&row.gradient, &corrections);
                }
                let after = block.bound(lanes, held - (error * step.recip() + compliance * held) * mass, step);
                lanes.store(&mut block.impulse[index], after);
                soft::push(&mut corrections, &row.gradient, &masses, (after - held) * step);
            }
            for corner in 0..N {
                shifts[corner] += corrections[corner];
            }
            block.slots.write_all(lanes, shift, shifts, masses);
        });
    });
}
