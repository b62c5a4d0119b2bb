//! The primal step: each vertex takes the Newton step that is best for it while its neighbours keep their velocities.
//!
//! With mass matrix `M`, velocity `v`, free velocity `v*`, and its rows' Jacobians `J`, penalties `ρ` and impulses `p`,
//!
//! `(M + Σ ρ JᵀJ) Δv = Σ Jᵀp − M (v − v*)`.
//!
//! That is 6 × 6 for a rigid body and 3 × 3 for a particle. The matrix is inverted once in a substep, by blocks.

use physics_solvers::blocks::prelude::*;
use physics_solvers::blocks::{Block, Item, each_register, lane_of};
use physics_solvers::{Vector, Workers};

use crate::algebra::{
    Hessian, diagonal, free_axes, inverse, less_product, masked, product, rows, times, trace_of_square,
    transposed_times,
};
use crate::ends::{End, Incident};
use crate::graph::Graph;
use crate::islands::Drift;
use crate::penalty::{Phase, Substep};

/// The most by which rounding changes a sum of a few products, as a share of them.
const ROUNDING: f32 = 1e-6;

/// The vertices of one kind: particles if `Q` is 1, and rigid bodies if it is 2.
#[derive(Default)]
pub struct Vertices<const Q: usize> {
    /// By colour. Those after the graph's last are left over.
    colours: Vec<Coloured<VertexBlock, 1>>,
    /// By slot: the velocities before the substep's kick.
    before: Vec<[Quad; Q]>,
    /// By slot: the true velocities, while others are solved for.
    kept: Vec<[Quad; Q]>,
}

/// Vertices of one colour, side by side. Of each pair, the first is linear and the second angular.
#[derive(Default)]
struct VertexBlock {
    slots: Slots<1>,
    ranges: [[u32; 2]; BLOCK],
    /// `v*`.
    free: [[Column; 3]; 2],
    /// `v − v*`.
    gained: [[Column; 3]; 2],
    /// The last number of a vertex's record, which has to be written back with it.
    number: Column,
    mass: [[Column; 6]; 2],
    /// With `M + Σ ρ JᵀJ = [A B; Bᵀ D]`, the inverses of `A` and of its Schur complement `D − Bᵀ A⁻¹ B`.
    inverses: [[Column; 6]; 2],
    /// The rows of `A⁻¹ B`.
    coupling: [[Column; 3]; 3],
}

impl Block<1> for VertexBlock {
    const COLOURS: usize = 64;
    const GROUNDED_LAST: bool = false;
    const MIXES_CLASSES: bool = true;
    const GRAIN: usize = 8;

    fn assign(&mut self, slots: &Slots<1>, _: &[u32; BLOCK]) {
        self.slots = *slots;
    }
}

/// The velocities of one kind of vertex, as a job may write them.
pub trait Velocities {
    fn set<S: Token>(self, lanes: Lanes<S>, slots: &Slots<1>, velocity: [V3<S>; 2], number: Wide<S>);
}

impl Velocities for Exclusive<'_, 1> {
    #[inline(always)]
    fn set<S: Token>(self, lanes: Lanes<S>, slots: &Slots<1>, [linear, _]: [V3<S>; 2], number: Wide<S>) {
        slots.write_all(lanes, self, [linear], [number]);
    }
}

impl Velocities for Exclusive<'_, 2> {
    #[inline(always)]
    fn set<S: Token>(self, lanes: Lanes<S>, slots: &Slots<1>, [linear, angular]: [V3<S>; 2], number: Wide<S>) {
        self.write(lanes, slots, 0, [linear.and(number), angular.and(number)]);
    }
}

impl<const Q: usize> Vertices<Q>
where
    for<'a> Exclusive<'a, Q>: Velocities,
{
    /// Lays out the graph's vertices in `numbers`, the first of which has slot 0.
    pub fn arrange(&mut self, graph: &Graph, numbers: std::ops::Range<usize>) {
        self.colours.resize_with(self.colours.len().max(graph.colour_count), Default::default);
        let (colours, starts) = (&graph.colours[numbers.clone()], &graph.starts[numbers.start..]);
        for (colour, blocks) in (0..).zip(&mut self.colours[..graph.colour_count]) {
            let slots = (0..).zip(colours).filter(|&(_, &own)| own == colour);
            blocks.arrange(slots.map(|(slot, _)| Item { slots: [slot], class: 0 }), 1..colours.len().max(1));
            for block in blocks.blocks_mut() {
                block.ranges = Default::default();
                for lane in 0..block.slots.len() {
                    let slot = block.slots.get(0, lane);
                    block.ranges[lane] = [starts[slot], starts[slot + 1]];
                }
            }
        }
    }

    /// Notes the velocities before a kick.
    pub fn remember(&mut self, velocity: &[[Quad; Q]]) {
        velocity.clone_into(&mut self.before);
    }

    /// Puts the velocities aside in `kept`, and stops everything.
    pub fn stop(&mut self, velocity: &mut [[Quad; Q]]) {
        velocity.clone_into(&mut self.kept);
        velocity.as_flattened_mut().iter_mut().for_each(|quad| quad[..3].fill(0.0));
        self.remember(velocity);
    }

    /// Gives back the velocities that were put aside. Returns those that have been found since, times `scale`.
    pub fn resume(&mut self, velocity: &mut [[Quad; Q]], scale: f32) -> &[[Quad; Q]] {
        self.kept.swap_with_slice(velocity);
        self.kept.as_flattened_mut().as_flattened_mut().iter_mut().for_each(|speed| *speed *= scale);
        &self.kept
    }

    /// Takes `velocity` for the free one, inverts each vertex's matrix, and makes the first guess. Rigid bodies read
    /// their inverse masses in `mass`.
    pub fn begin(
        &mut self,
        velocity: &mut [[Quad; Q]],
        mass: Shared<'_, 3>,
        (graph, ends): (&Graph, &[End]),
        substep: Substep,
        workers: &Workers<'_>,
    ) {
        let (simd, before) = (workers.simd(), Shared::reading(&self.before));
        for blocks in &mut self.colours[..graph.colour_count] {
            blocks.sweep(velocity, workers, |blocks, velocity| {
                each_register!(simd, blocks, |lanes, block| {
                    let ranges = block.ranges;
                    let incident = Incident { ends, places: &graph.places, ranges: &ranges };
                    block.begin::<_, Q>(lanes, velocity, (before, mass), incident, substep);
                });
            });
        }
    }

    /// Tells `drift` what each vertex has gained. The one in slot 0 has the number `first`.
    pub fn add_gains(&self, drift: &mut Drift, graph: &Graph, first: usize) {
        for block in self.colours[..graph.colour_count].iter().flat_map(Coloured::blocks) {
            for lane in 0..block.len().min(BLOCK) {
                let [x, y, z, ..] = &block.mass[0];
                let mass = Vector::new(x.0[lane], y.0[lane], z.0[lane]);
                drift.add(first + block.slots.get(0, lane), mass, lane_of(&block.gained[0], lane));
            }
        }
    }

    /// Moves the vertices of one colour, whose `ends` have just been written.
    pub fn descend(
        &mut self,
        colour: usize,
        velocity: &mut [[Quad; Q]],
        (graph, ends): (&Graph, &[End]),
        workers: &Workers<'_>,
    ) {
        let simd = workers.simd();
        self.colours[colour].sweep(velocity, workers, |blocks, velocity| {
            each_register!(simd, blocks, |lanes, block| {
                let impulse = Incident { ends, places: &graph.places, ranges: &block.ranges }.impulse::<_, Q>(lanes);
                block.descend::<_, Q>(lanes, velocity, impulse);
            });
        });
    }
}

impl VertexBlock {
    #[inline(always)]
    fn len(&self) -> usize {
        self.slots.len()
    }

    /// The first guess lets the multipliers act for the substep, which is exact while they stay as they are. Where the
    /// penalties far outweigh the vertex, that would magnify their errors, and the guess leans to the last velocity.
    /// A Newton step under the same multipliers then restores it along the directions in which the vertex is free.
    #[inline(always)]
    fn begin<'a, S: Token, const Q: usize>(
        &mut self,
        lanes: Lanes<S>,
        velocity: Exclusive<'a, Q>,
        (before, mass): (Shared<'_, Q>, Shared<'_, 3>),
        incident: Incident<'_>,
        substep: Substep,
    ) where
        Exclusive<'a, Q>: Velocities,
    {
        let (slots, share) = (&self.slots, lanes.splat(substep.share));
        let number = velocity.read(lanes, slots, 0, 0)[3];
        let (mut responses, mut hessian) = ([diagonal(lanes, V3([number * share; 3])); 2], Hessian::zero(lanes));
        if Q == 2 {
            let inertia = Sym3::new(V3::of(mass.read(lanes, slots, 0, 1)), V3::of(mass.read(lanes, slots, 0, 2)));
            responses = [diagonal(lanes, V3::of(mass.read(lanes, slots, 0, 0)).scaled(share)), inertia.scaled(share)];
            hessian = incident.hessian(lanes);
        } else {
            hessian.linear = incident.linear_hessian(lanes);
        }
        let trust = substep.trust(lanes, weight::<S, Q>(responses, hessian));
        let impulse =
            if substep.phase == Phase::Separate { [lanes.zeros(); 2] } else { incident.impulse::<S, Q>(lanes) };
        for part in 0..Q {
            let free = V3::of(velocity.read(lanes, slots, 0, part));
            let unkicked = (V3::of(before.read(lanes, slots, 0, part)) - free).times(free_axes(lanes, responses[part]));
            let gained = (responses[part] * impulse[part]).scaled(trust) + unkicked.scaled(-trust + 1.0);
            lanes.store_all(&mut self.free[part], free.0);
            lanes.store_all(&mut self.gained[part], gained.0);
        }
        lanes.store(&mut self.number, number);
        self.invert::<S, Q>(lanes, responses, hessian);
        self.descend::<S, Q>(lanes, velocity, impulse);
    }

    /// A locked axis has no inverse mass. It is left out of the matrix, so that nothing moves the body along it.
    #[inline(always)]
    fn invert<S: Token, const Q: usize>(&mut self, lanes: Lanes<S>, responses: [Sym3<S>; 2], hessian: Hessian<S>) {
        let V3([x, y, z]) = responses[0].diagonal();
        let first = lanes.inverse(x);
        let mass = diagonal(lanes, V3(if Q == 1 { [first; 3] } else { [first, lanes.inverse(y), lanes.inverse(z)] }));
        let linear = inverse(lanes, mass + masked(hessian.linear, free_axes(lanes, responses[0])));
        lanes.store_all(&mut self.mass[0], mass.0);
        lanes.store_all(&mut self.inverses[0], linear.0);
        if Q == 2 {
            let (inertia, coupling) = (inverse(lanes, responses[1]), product(rows(linear), hessian.coupling));
            for axis in 0..3 {
                lanes.store_all(&mut self.coupling[axis], coupling[axis].0);
            }
            // The complement is a small difference of large terms, and must not be rounded to less than it is.
            let V3([x, y, z]) = hessian.angular.diagonal();
            let angular = hessian.angular + diagonal(lanes, V3([(x + y + z) * ROUNDING; 3]));
            let left = masked(less_product(angular, hessian.coupling, coupling), free_axes(lanes, responses[1]));
            lanes.store_all(&mut self.mass[1], inertia.0);
            lanes.store_all(&mut self.inverses[1], inverse(lanes, inertia + left).0);
        }
    }

    #[inline(always)]
    fn descend<'a, S: Token, const Q: usize>(
        &mut self,
        lanes: Lanes<S>,
        velocity: Exclusive<'a, Q>,
        impulse: [V3<S>; 2],
    ) where
        Exclusive<'a, Q>: Velocities,
    {
        let mut gained = [lanes.v3(&self.gained[0]), lanes.zeros()];
        let unbalanced = impulse[0] - lanes.sym3(&self.mass[0]).diagonal().times(gained[0]);
        gained[0] += lanes.sym3(&self.inverses[0]) * unbalanced;
        if Q == 2 {
            let coupling = [lanes.v3(&self.coupling[0]), lanes.v3(&self.coupling[1]), lanes.v3(&self.coupling[2])];
            let spin = lanes.v3(&self.gained[1]);
            let moment = impulse[1] - lanes.sym3(&self.mass[1]) * spin - transposed_times(coupling, unbalanced);
            let change = lanes.sym3(&self.inverses[1]) * moment;
            gained = [gained[0] - times(coupling, change), spin + change];
        }
        for part in 0..Q {
            lanes.store_all(&mut self.gained[part], gained[part].0);
            gained[part] += lanes.v3(&self.free[part]);
        }
        velocity.set(lanes, &self.slots, gained, lanes.load(&self.number));
    }
}

/// How far the penalties outweigh a vertex: a bound on the eigenvalues of `M⁻¹ Σ ρ JᵀJ`, by the root of their squares.
#[inline(always)]
fn weight<S: Token, const Q: usize>([linear, angular]: [Sym3<S>; 2], hessian: Hessian<S>) -> Wide<S> {
    let (masses, [x, y, z]) = (linear.diagonal().0, rows(hessian.linear));
    let mut squares = trace_of_square([x.scaled(masses[0]), y.scaled(masses[1]), z.scaled(masses[2])]);
    if Q == 2 {
        squares += trace_of_square(product(rows(angular), rows(hessian.angular)));
        for (row, mass) in hessian.coupling.into_iter().zip(masses) {
            squares += row.dot(angular * row) * mass * 2.0;
        }
    }
    squares.sqrt()
}
