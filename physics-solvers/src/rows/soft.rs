//! Elements and links of particles at the level of velocities.
//!
//! A row of stiffness `k` holds the impulse `λ = −h k (C + τ Jv)`, where the lead `τ` is a small step `h` or a few.
//! A warm-started row lags behind its error by a time that grows with `k h² K`, where `K` is its response, and rings
//! ever harder once that exceeds the lead. So there is a ceiling on `k h² K`, and that is what makes a row rigid.

use physics_constraints::batch::SolverBodies;
use physics_constraints::each_kind;
use physics_constraints::lanes::prelude::*;
use physics_constraints::particles::{ElementBlock, LinkBlock, PerRow, SolverParticles, Yielding};
use physics_core::Workers;

use super::each_register;

/// A link's lead, in small steps. It makes a contact land without a bounce.
const LINK_LEAD: f32 = 3.0;

/// The most `k h² K` that a solver can hold.
#[derive(Clone, Copy)]
pub struct Ceilings {
    /// For the rows of elements.
    pub elements: f32,
    /// For contacts and attachments.
    pub links: f32,
}

impl Ceilings {
    /// These in a world step of this many seconds.
    pub fn in_step(self, step: f32) -> Self {
        Self { elements: self.elements * stiffness_scale(step), links: self.links * stiffness_scale(step) }
    }

    /// How rows at these ceilings yield in a world step of this many seconds.
    pub fn yielding(self, step: f32) -> Yielding {
        Yielding { edges: self.elements.recip(), links: self.links.recip(), stiffness_scale: stiffness_scale(step) }
    }

    /// The shares of its error and of its speed that a row at the ceiling takes out in a small step.
    fn gains(self) -> [f32; 2] {
        let damper = self.elements * (self.elements + 1.0);
        [self.elements / (1.0 + damper), damper / (1.0 + damper)]
    }
}

/// The equation of each row in the present small step, by block. `T` is what else a solver keeps for a row.
#[derive(Default)]
pub struct Terms<T> {
    /// By kind of element.
    pub elements: PerRow<RowTerms<T>>,
    /// By block of links.
    pub links: Vec<LinkTerms<T>>,
}

/// A projection takes `impulse_scale · λ + bias + mass · Jv` from the impulse `λ` of an element's row.
#[derive(Default)]
pub struct RowTerms<T> {
    impulse_scale: Column,
    bias: Column,
    mass: Column,
    /// The solver's own.
    pub own: T,
}

/// A link's terms. Its impulse scale is the same for all.
#[derive(Default)]
pub struct LinkTerms<T> {
    bias: Column,
    mass: Column,
    /// The effective mass across the normal.
    friction_mass: Column,
    /// The solver's own.
    pub own: T,
}

impl<T: Default> Terms<T> {
    /// Makes room for every block. Edges can be left out.
    pub fn fit(&mut self, particles: &SolverParticles, with_edges: bool) {
        each_kind!(@but_edges [ref kind = particles.elements, ref mut terms = self.elements] kind.fit(terms));
        if with_edges {
            particles.elements.edges.fit(&mut self.elements.edges);
        }
        particles.links.fit(&mut self.links);
    }
}

/// The share of its usual ceiling that a rigid row has in a world step of this many seconds.
///
/// A ceiling makes a row the stiffer the shorter the step, so a stray tiny step would turn its sag into a blow.
pub fn stiffness_scale(step: f32) -> f32 {
    /// In world steps a second.
    const FIRMEST_RATE: f32 = 2000.0;
    let share = (step * FIRMEST_RATE).min(1.0);
    share * share
}

/// Evaluates every row for a small step, and applies the impulses that they hold. Edges can be left out.
pub fn warm_start<T: Send>(
    particles: &mut SolverParticles,
    terms: &mut Terms<T>,
    bodies: &SolverBodies,
    ceilings: Ceilings,
    with_edges: bool,
    workers: &Workers<'_>,
) {
    particles.measure_chains(ceilings.gains()[0], false);
    particles.chains.push_held(&mut particles.velocity);
    let SolverParticles { velocity, shift, elements, links, hosts, step, time, .. } = particles;
    let (shift, step, time) = (Shared::reading(shift), *step, *time);
    let numbers = [step, time, ceilings.elements];
    each_kind!(@but_edges [ref mut kind = elements, ref mut terms = terms.elements] {
        warm_elements(kind, terms, velocity, shift, numbers, workers);
    });
    if with_edges {
        warm_elements(&mut elements.edges, &mut terms.elements.edges, velocity, shift, numbers, workers);
    }
    let (simd, [_, host_shift]) = (workers.simd(), hosts.records());
    links.sweep_with(&mut terms.links, velocity, workers, |blocks, terms, velocity| {
        each_register!(simd, (blocks, terms), |lanes, block, terms| {
            let (moved, response) = block.blend(lanes, shift);
            let [along, across] = lanes.load_all(&block.host_response);
            let impulse_scale = 1.0 / (1.0 + ceilings.links * LINK_LEAD);
            let mass = lanes.inverse(response + along) * (ceilings.links * impulse_scale);
            let bias = block.gap(lanes, moved, host_shift, time) * mass * step.recip();
            lanes.store(&mut terms.bias, bias);
            lanes.store(&mut terms.mass, mass * LINK_LEAD);
            lanes.store(&mut terms.friction_mass, lanes.inverse(response + across));
            let held = block.held(lanes);
            block.push(lanes, velocity, held);
            block.owe(lanes, held);
        });
    });
    hosts.react(links.blocks(), bodies, 0.0);
}

fn warm_elements<T: Send, const N: usize, const R: usize, const P: usize>(
    elements: &mut Coloured<ElementBlock<N, R, P>, N>,
    terms: &mut [[RowTerms<T>; R]],
    velocity: &mut [[Quad; 1]],
    shift: Shared<'_, 1>,
    [step, time, ceiling]: [f32; 3],
    workers: &Workers<'_>,
) {
    let simd = workers.simd();
    elements.sweep_with(terms, velocity, workers, |blocks, terms, velocity| {
        each_register!(simd, (blocks, terms), |lanes, block, terms| {
            let (shifts, shares) = block.slots.read_all(lanes, shift);
            let rows = block.rows(lanes, &shifts, time);
            let (mut velocities, masses) = block.slots.read_all(lanes, velocity);
            for index in 0..R {
                let (row, response) = (&rows[index], rows[index].response(&shares));
                let most = lanes.inverse(response) * (ceiling / (step * step));
                let stiffness = block.stiffness_within(lanes, lanes.load(&block.stiffness[index]), most);
                let spring = block.flow(lanes, row.error, stiffness) * stiffness * step;
                if ElementBlock::<N, R, P>::SWIVELS && index == 0 {
                    lanes.store(&mut block.impulse[0], -spring);
                }
                // The lead is a step, and more as the row nears the ceiling.
                let gain = stiffness * (step * step);
                let damper = gain * (gain * response + 1.0);
                let impulse_scale = lanes.splat(1.0) / (damper * response + 1.0);
                let bias = if N == 1 { spring - block.own_speed(lanes, row) * damper } else { spring };
                lanes.store(&mut terms[index].impulse_scale, impulse_scale);
                lanes.store(&mut terms[index].bias, bias * impulse_scale);
                lanes.store(&mut terms[index].mass, damper * impulse_scale);
                block.keep_gradient(lanes, index, &row.gradient);
                push(&mut velocities, &row.gradient, &masses, lanes.load(&block.impulse[index]));
            }
            block.slots.write_all(lanes, velocity, velocities, masses);
        });
    });
}

/// Solves each rope's edges at once, against the velocities in `read` or else the particles' own, and applies the change.
pub fn project_chains(particles: &mut SolverParticles, read: Option<&[[Quad; 1]]>, ceilings: Ceilings) {
    let SolverParticles { chains, velocity, step, .. } = particles;
    let ([of_error, of_speed], rate) = (ceilings.gains(), step.recip());
    chains.solve(read.unwrap_or(velocity), |row| of_error * rate * row.error + of_speed * (row.speed - row.own_speed));
    chains.push_change(velocity, 1.0);
}

/// The impulse that a row should hold, if its corners have these `velocities` with the one that it holds.
#[inline(always)]
pub fn project_row<S: Token, T, const N: usize, const R: usize, const P: usize>(
    lanes: Lanes<S>,
    block: &mut ElementBlock<N, R, P>,
    RowTerms { impulse_scale, bias, mass, .. }: &RowTerms<T>,
    row: usize,
    gradient: &[V3<S>; N],
    velocities: &[V3<S>; N],
    step: f32,
) -> Wide<S> {
    let held = lanes.load(&block.impulse[row]);
    let change = held * lanes.load(impulse_scale) + lanes.load(bias) + speed(gradient, velocities) * lanes.load(mass);
    block.bound(lanes, held - change, step)
}

/// The impulses of links whose sides part at `velocity`: along the normal and across it, not yet within bounds.
#[inline(always)]
pub fn project_link<S: Token, T>(
    lanes: Lanes<S>,
    block: &LinkBlock,
    terms: &LinkTerms<T>,
    velocity: V3<S>,
    ceiling: f32,
) -> (Wide<S>, V3<S>) {
    let (held, speed) = (lanes.load(&block.normal_impulse), lanes.v3(&block.normal).dot(velocity));
    let impulse_scale = 1.0 / (1.0 + ceiling * LINK_LEAD);
    let change = held * impulse_scale + lanes.load(&terms.bias) + speed * lanes.load(&terms.mass);
    (held - change, lanes.v3(&block.friction_impulse) - velocity.scaled(lanes.load(&terms.friction_mass)))
}

/// How fast a row's error grows.
#[inline(always)]
pub fn speed<S: Token, const N: usize>(gradient: &[V3<S>; N], velocities: &[V3<S>; N]) -> Wide<S> {
    if N == 1 {
        return gradient[0].dot(velocities[0]);
    }
    // An element's gradients sum to zero, so the motion that its corners share is left out, with its rounding.
    let mut sum = gradient[N - 1].dot(velocities[N - 1] - velocities[0]);
    for corner in 1..N - 1 {
        sum += gradient[corner].dot(velocities[corner] - velocities[0]);
    }
    sum
}

/// Moves or speeds the corners along a row's gradient.
#[inline(always)]
pub fn push<S: Token, const N: usize>(
    corners: &mut [V3<S>; N],
    gradient: &[V3<S>; N],
    inverse_masses: &[Wide<S>; N],
    amount: Wide<S>,
) {
    for corner in 0..N {
        corners[corner] += gradient[corner].scaled(inverse_masses[corner] * amount);
    }
}

/// Copies the velocities to `old`, each with the inverse mass of a constraint's share of its particle.
pub fn remember_velocities(SolverParticles { velocity, shift, .. }: &SolverParticles, old: &mut Vec<[Quad; 1]>) {
    old.clear();
    old.extend(velocity.iter().zip(shift).map(|(&[[x, y, z, _]], [shift])| [[x, y, z, shift[3]]]));
}
