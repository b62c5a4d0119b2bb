//! The forces that a stack starts from, when it is created at rest and cannot count on more substeps.
//!
//! A sweep carries a load one contact further, and a soft contact bears only as it sinks. So a tall stack that began with no
//! forces would slump, and sway long after. Here its weight is passed down from the top instead. Each body rests on upright
//! forces `f` at the points beneath it, which balance its load `L`: a force, and two moments about level axes. With
//! `j = (1, x, y)` for a point's place, and `j̄` for the mean of those in its patch of `n`,
//!
//! `f = (j̄ / n + ε (j − j̄)) · z`, where `Σ (j̄ j̄ᵀ + ε Σ (j − j̄)(j − j̄)ᵀ) z = L`.
//!
//! Those are the least such forces, and the small `ε` keeps each patch's pressure as even as it can be. An island takes them
//! only if all of its bodies balance, with no force that pulls or that friction could not bear. Rest is then a solution.

use crate::blocks::prelude::*;
use crate::blocks::{Islands, Layouts, PatchBlock, SolverBodies, lane_of, vector};
use crate::nalgebra::Matrix3;
use crate::{Problem, Vector};

/// `ε`.
const UNEVENNESS: f64 = 1e-3;
/// A point touches within this share of its tolerance, and a body rests under this many m/s or rad/s.
const TOUCHING: f32 = 0.05;
const STILL: f32 = 1e-4;
/// A body balances if it lacks no more than this share of its load.
const IMBALANCE: f64 = 1e-3;
/// A sag of under this many tolerances gets no preload, and one of twice that is taken up in full, but by no more than the most.
const SLIGHT_SAG: f32 = 0.2;
const MOST_PRELOAD: f32 = 25.0;

type Load = crate::nalgebra::Vector3<f64>;

/// A patch on which one body rests.
struct Support {
    /// The slots of that body and of the one beneath.
    slots: [u32; 2],
    /// The patch's block times [`BLOCK`], plus its lane, and the side that the upper body is on.
    place: u32,
    side: u8,
    /// A bit for each point that touches.
    touching: u8,
    /// Upright, in N.
    forces: [f32; 4],
}

#[derive(Default)]
struct Statics {
    forest: Islands,
    first_movable: usize,
    /// In the order of their upper bodies.
    supports: Vec<Support>,
    /// By slot: where its supports start, how many that rest on it are not yet done, and its load so far.
    starts: Vec<u32>,
    waiting: Vec<u32>,
    loads: Vec<Load>,
    /// The bodies whose loads are complete.
    ready: Vec<u32>,
    /// By island.
    fails: Vec<bool>,
}

/// The direction against gravity, and two level ones.
struct Frame([Vector; 3]);

impl Frame {
    /// The `j` of each point of a patch, from the centre of mass of the body on one side.
    fn places(&self, block: &PatchBlock, lane: usize, side: usize) -> [Load; 4] {
        let (arm, tangent) = (lane_of(&block.arms[side], lane), lane_of(&block.tangent, lane));
        let vectors = [arm, tangent, lane_of(&block.normal, lane).cross(&tangent)];
        let [x, y] = [1, 2].map(|axis| Vector::from(vectors.map(|vector| vector.dot(&self.0[axis]))));
        block.points.each_ref().map(|point| {
            let row = Vector::new(1.0, point.place[0].0[lane], point.place[1].0[lane]);
            Load::new(1.0, x.dot(&row).into(), y.dot(&row).into())
        })
    }
}

impl Support {
    fn points(&self) -> impl Iterator<Item = usize> + use<> {
        let touching = self.touching;
        (0..4).filter(move |point| touching >> point & 1 == 1)
    }

    fn at(&self) -> (usize, usize) {
        (self.place as usize / BLOCK, self.place as usize % BLOCK)
    }

    /// `j̄`, and each point's `j`.
    fn places(&self, frame: &Frame, blocks: &[PatchBlock]) -> (Load, [Load; 4]) {
        let places = frame.places(&blocks[self.at().0], self.at().1, self.side.into());
        (self.points().map(|point| places[point]).sum::<Load>() / f64::from(self.touching.count_ones()), places)
    }
}

/// Gives the islands that can rest on their contacts alone those forces, and the preloads with which they bear them where
/// they are. A point sinks by `give` s times its impulse over its mass. No contact may have a force yet.
pub fn balance(Problem { layouts, context, .. }: &mut Problem<'_>, give: f32) {
    let rests = |block: &PatchBlock, lane: usize| {
        touching(block, lane) != 0 && block.ends.slots.of(lane).iter().all(|&slot| is_still(&layouts.bodies, slot))
    };
    let any_rests = layouts.patches.blocks().iter().any(|block| (0..block.len()).any(|lane| rests(block, lane)));
    // What touches now has forces in the next step, so this is rare, and keeps no storage.
    if let Some(up) = (-context.gravity).try_normalize(0.0).filter(|_| any_rests) {
        Statics { first_movable: layouts.bodies.movable.start, ..Statics::default() }.balance(layouts, up, give);
    }
}

fn is_still(bodies: &SolverBodies, slot: usize) -> bool {
    bodies.velocity[slot].iter().all(|&part| vector(part).amax() < STILL)
}

/// A bit for each point of a patch that touches.
fn touching(block: &PatchBlock, lane: usize) -> u8 {
    let (points, reach) = (block.points().iter().enumerate(), TOUCHING * block.tolerance.0[lane]);
    points.fold(0, |bits, (index, point)| bits | u8::from(point.gap.0[lane] <= reach) << index)
}

impl Statics {
    fn balance(&mut self, layouts: &mut Layouts, up: Vector, give: f32) {
        if !self.find_resting(layouts, up) {
            return;
        }
        let level = up.cross(&Vector::ith(up.iamin(), 1.0)).normalize();
        let frame = Frame([up, level, up.cross(&level)]);
        self.find_supports(layouts, up);
        while let Some(slot) = self.ready.pop() {
            if !self.fails[self.forest.of(slot) as usize]
                && !self.pass_down(slot as usize, &frame, layouts.patches.blocks())
            {
                self.fails[self.forest.of(slot) as usize] = true;
            }
        }
        // What is still waiting rests on itself, by way of others.
        for slot in layouts.bodies.movable.clone().filter(|&slot| self.waiting[slot] > 0) {
            self.fails[self.forest.of(slot as u32) as usize] = true;
        }
        for support in self.supports.iter().filter(|support| !self.fails[self.forest.of(support.slots[0]) as usize]) {
            let toward_second = if support.side == 1 { up } else { -up };
            bear(
                &mut layouts.patches.blocks_mut()[support.at().0],
                support,
                toward_second,
                layouts.clock.substep,
                give,
            );
        }
    }

    /// Rules out the islands in which anything moves, or has a load that is not upright. Says whether any is left.
    fn find_resting(&mut self, Layouts { bodies, patches, .. }: &Layouts, up: Vector) -> bool {
        let is_still = |slot: usize| is_still(bodies, slot);
        self.ready.extend(bodies.movable.clone().map(|slot| slot as u32));
        self.forest.reset(&self.ready, bodies.movable.end);
        patches.items().iter().for_each(|item| _ = self.forest.join(item.slots));
        self.fails.resize(self.forest.finish(), false);
        self.loads.resize(bodies.movable.end, Load::zeros());
        for slot in bodies.movable.clone() {
            let ([linear, angular], inverse_masses) =
                (bodies.acceleration[slot].map(vector), vector(bodies.mass[slot][0]));
            let is_upright = linear.cross(&up).amax() + angular.amax() <= -linear.dot(&up) * IMBALANCE as f32;
            self.fails[self.forest.of(slot as u32) as usize] |=
                !(is_still(slot) && is_upright && inverse_masses.min() > 0.0);
            self.loads[slot].x = (-linear.dot(&up) / inverse_masses.max()).into();
        }
        for item in patches.items().iter().filter(|item| item.slots.iter().any(|&slot| !is_still(slot as usize))) {
            self.fails[self.forest.of_either(item.slots) as usize] = true;
        }
        self.fails.contains(&false)
    }

    fn find_supports(&mut self, Layouts { bodies, patches, .. }: &Layouts, up: Vector) {
        self.waiting.resize(bodies.movable.end, 0);
        for (item, &place) in patches.items().iter().zip(patches.places()) {
            let (block, lane) = (&patches.blocks()[place as usize / BLOCK], place as usize % BLOCK);
            let (normal, touching) = (lane_of(&block.normal, lane), touching(block, lane));
            let side = usize::from(normal.dot(&up) > 0.0);
            let grips = normal.cross(&up).norm() <= block.friction.0[lane] * normal.dot(&up).abs() + IMBALANCE as f32;
            let is_plain = block.surface().is_none_or(|surface| {
                let terms = surface.coefficients[1..].iter().chain(&surface.velocity);
                terms.into_iter().all(|term| term.0[lane] == 0.0)
                    && surface.friction_scale.iter().all(|scale| scale.0[lane] == 1.0)
            });
            let slots = [item.slots[side], item.slots[1 - side]];
            if touching != 0 && grips && is_plain && slots[0] as usize >= bodies.movable.start {
                self.supports.push(Support { slots, place, side: side as u8, touching, forces: [0.0; 4] });
                self.waiting[slots[1] as usize] += 1;
            }
        }
        self.supports.sort_unstable_by_key(|support| (support.slots[0], support.place));
        for (index, support) in (0..).zip(&self.supports) {
            self.starts.resize(support.slots[0] as usize + 1, index);
        }
        self.starts.resize(bodies.movable.end + 1, self.supports.len() as u32);
        self.ready.retain(|&slot| self.waiting[slot as usize] == 0);
    }

    /// Shares a body's load among its supports, and says whether it balances.
    fn pass_down(&mut self, slot: usize, frame: &Frame, blocks: &[PatchBlock]) -> bool {
        let supports = &mut self.supports[self.starts[slot] as usize..self.starts[slot + 1] as usize];
        let (load, mut matrix, mut tolerance) = (self.loads[slot], Matrix3::zeros(), 0.0f64);
        for support in &*supports {
            let (mean, places) = support.places(frame, blocks);
            matrix += mean * mean.transpose();
            for off in support.points().map(|point| places[point] - mean) {
                matrix += off * off.transpose() * UNEVENNESS;
            }
            tolerance = tolerance.max(blocks[support.at().0].tolerance.0[support.at().1].into());
        }
        // A point or an edge bears no moment, and would leave the matrix singular.
        let slack = tolerance * tolerance * UNEVENNESS * UNEVENNESS;
        let Some(inverse) = (matrix + Matrix3::from_diagonal(&Load::new(0.0, slack, slack))).try_inverse() else {
            return false;
        };
        let (z, mut lack) = (inverse * load, load);
        for support in supports {
            let ((mean, places), (block, lane)) = (support.places(frame, blocks), support.at());
            let (beneath, lower) =
                (frame.places(&blocks[block], lane, usize::from(1 - support.side)), support.slots[1] as usize);
            for point in support.points() {
                let share = mean / f64::from(support.touching.count_ones()) + (places[point] - mean) * UNEVENNESS;
                let force = share.dot(&z).max(0.0);
                (support.forces[point], lack) = (force as f32, lack - places[point] * force);
                self.loads[lower] += beneath[point] * force;
            }
            self.waiting[lower] -= 1;
            if self.waiting[lower] == 0 && lower >= self.first_movable {
                self.ready.push(lower as u32);
            }
        }
        // The forces may act beside the load by a share of the tolerance.
        lack.x.abs() <= IMBALANCE * load.x && lack.yz().amax() <= f64::from(TOUCHING) * tolerance * load.x
    }
}

/// Gives a patch the impulses of its upright forces, which act on its second body along `direction`, and their preload.
fn bear(block: &mut PatchBlock, support: &Support, direction: Vector, substep: f32, give: f32) {
    let lane = support.at().1;
    let (normal, tangent) = (lane_of(&block.normal, lane), lane_of(&block.tangent, lane));
    let (whole, mut sag) = (direction * (support.forces.iter().sum::<f32>() * substep), 0.0);
    for (impulse, axis) in block.friction_impulse.iter_mut().zip([tangent, normal.cross(&tangent)]) {
        impulse.0[lane] = whole.dot(&axis);
    }
    for index in support.points() {
        let (point, impulse) = (&mut block.points[index], support.forces[index] * substep * direction.dot(&normal));
        point.impulse.0[lane] = impulse;
        sag +=
            (give * impulse / point.mass.0[lane] + point.gap.0[lane].min(0.0)) / support.touching.count_ones() as f32;
    }
    let tolerance = block.tolerance.0[lane];
    let preload = (sag * (sag / (SLIGHT_SAG * tolerance) - 1.0).clamp(0.0, 1.0)).min(MOST_PRELOAD * tolerance);
    block.preload.0[lane] += preload;
    block.points.iter_mut().for_each(|point| point.gap.0[lane] -= preload);
}
