//! Laying out a batch's constraints for the direct solve, once in a step.

use super::Direct;
use super::body::Body;
use super::contact::{FRICTION_ROWS, point_count};
use super::linear::SPARES;
use super::part::Part;
use super::pattern::OUTSIDE;
use super::recoil::travels_freely;
use super::rows::{Constraint, Row};
use super::six::Six;
use super::terms::{LEAST_CFM, LOCK_CFM, LOOP_CFM};
use crate::blocks::prelude::*;
use crate::blocks::{Layouts, vector};

impl Direct {
    /// Finds the order in which the bodies are eliminated, and gives each constraint its rows. The joints' rows must be written.
    pub fn analyse(&mut self, layouts: &Layouts) {
        let Layouts { bodies, joints, patches, .. } = layouts;
        self.geometric_stiffness.clear();
        self.geometric_stiffness.resize(bodies.movable.end, 0.0);
        self.find_loops(layouts);
        self.find_bounded(layouts);
        let patches = &patches.items()[..self.patch_count(layouts)];
        let ends = joints.items().iter().chain(patches).map(|item| item.slots.map(|slot| slot as usize));
        self.pattern.analyse(bodies.movable.clone(), ends, &mut self.in_tail);
        self.list_parts(layouts);
        self.place_linear(layouts);
        self.list_constraints(layouts);

        let pattern = &self.pattern;
        self.factor.fit(pattern);
        self.bodies.resize(pattern.slots.len(), Body::default());
        for (body, &slot) in self.bodies.iter_mut().zip(&pattern.slots) {
            body.steady = bodies.velocity[slot as usize];
        }
        for by_place in [&mut self.progress, &mut self.changes] {
            by_place.clear();
            by_place.resize(pattern.slots.len() + SPARES, Six::default());
        }
    }

    fn patch_count(&self, layouts: &Layouts) -> usize {
        if self.takes_patches { layouts.patches.items().len() } else { 0 }
    }

    fn find_loops(&mut self, Layouts { bodies, joints, .. }: &Layouts) {
        self.slots.clear();
        self.slots.extend(0..bodies.movable.end as u32);
        self.forest.reset(&self.slots, bodies.movable.end);
        for by_slot in [&mut self.closes_loop, &mut self.is_tied] {
            by_slot.clear();
            by_slot.resize(bodies.movable.end, false);
        }
        for item in joints.items() {
            let [a, b] = item.slots.map(|slot| if (slot as usize) < bodies.movable.start { 0 } else { slot });
            self.closes_loop[a.max(b) as usize] |= self.forest.join([a, b]);
            self.is_tied[a.max(b) as usize] |= a.min(b) == 0;
        }
    }

    /// Tells the linear rows from the bounded ones, and lists the constraints that have any of those.
    fn find_bounded(&mut self, layouts @ Layouts { bodies, joints, patches, .. }: &Layouts) {
        self.order.clear();
        self.linear.count = joints.blocks().len();
        self.linear.blocks.resize_with(self.linear.count.max(self.linear.blocks.len()), Default::default);
        for (own, block) in self.linear.blocks.iter_mut().zip(joints.blocks()) {
            (own.len, own.has_point) = (block.len(), block.layout.point);
            own.rows.resize_with(block.layout.total_rows() as usize, Default::default);
            let mut bounded = 0u32;
            for (number, row) in own.rows.iter_mut().enumerate() {
                let mut linear = u32::MAX;
                if let Some(single) = block
                    .single(number)
                    .filter(|_| number >= 3 * usize::from(own.has_point) + usize::from(block.layout.locked))
                {
                    let is_linear = |lane: usize| {
                        single.bounds[0].0[lane] == f32::NEG_INFINITY && single.bounds[1].0[lane] == f32::INFINITY
                    };
                    linear = (0..BLOCK).fold(0, |bits, lane| bits | u32::from(is_linear(lane)) << lane);
                }
                (bounded, linear) = (bounded | !linear, linear & ((1 << own.len) - 1));
                (row.is_linear, row.any_linear) =
                    (Column(std::array::from_fn(|lane| (linear >> lane & 1) as f32)), linear != 0);
            }
            self.order
                .extend((0..own.len).filter(|lane| bounded >> lane & 1 == 1).map(|lane| [0, block.ends.items[lane]]));
        }
        let joint_count = joints.items().len() as u32;
        self.order.extend((joint_count..).take(self.patch_count(layouts)).map(|number| [0, number]));
        self.in_tail.clear();
        self.in_tail.resize(bodies.movable.end, false);
        for [slot, number] in &mut self.order {
            let item = number
                .checked_sub(joint_count)
                .map_or_else(|| joints.items()[*number as usize], |patch| patches.items()[patch as usize]);
            item.slots.iter().for_each(|&slot| self.in_tail[slot as usize] = true);
            *slot = item.slots[0].max(item.slots[1]);
        }
    }

    fn list_parts(&mut self, Layouts { bodies, .. }: &Layouts) {
        self.parts.clear();
        self.part_of.clear();
        for &[start, tail, end] in &self.pattern.parts {
            let slots = self.pattern.slots[start..end].iter().map(|&slot| slot as usize);
            let masses = slots.clone().map(|slot| vector(bodies.mass[slot][0]).max().recip());
            let is_loop = slots.clone().any(|slot| self.closes_loop[slot]);
            let is_levered = slots.clone().any(|slot| has_levered_lock(bodies.mass[slot]));
            self.part_of.resize(end, self.parts.len() as u32);
            self.parts.push(Part {
                places: start..end,
                tail,
                mass: masses.filter(|mass| mass.is_finite()).sum(),
                is_loose: slots.clone().all(|slot| !self.is_tied[slot] && travels_freely(bodies.mass[slot][0])),
                looped: is_loop || is_levered,
                least_cfm: if is_loop {
                    LOOP_CFM
                } else if is_levered {
                    LOCK_CFM
                } else {
                    LEAST_CFM
                },
                ..Part::default()
            });
        }
    }

    fn place_linear(&mut self, Layouts { joints, .. }: &Layouts) {
        let pattern = &self.pattern;
        for (own, block) in self.linear.blocks.iter_mut().zip(joints.blocks()) {
            for lane in 0..block.len().next_multiple_of(SPARES) {
                let [a, b] = block.ends.slots.of(lane).map(|slot| pattern.place_of[slot]);
                let ([earlier, later], spare) = ([a.min(b), a.max(b)], (pattern.slots.len() + lane % SPARES) as u32);
                (own.places[0][lane], own.places[1][lane]) = (earlier.min(spare), later.min(spare));
                own.beside[lane] =
                    if later == OUTSIDE { pattern.later.len() + lane % SPARES } else { pattern.block(earlier, later) }
                        as u32;
                own.sense.0[lane] = if b < a { -1.0 } else { 1.0 };
                own.parts[lane] = self.part_of.get(earlier as usize).copied().unwrap_or(0);
                own.least_cfm.0[lane] = self.parts[own.parts[lane] as usize].least_cfm;
            }
        }
    }

    fn list_constraints(&mut self, Layouts { joints, patches, .. }: &Layouts) {
        let pattern = &self.pattern;
        self.order.iter_mut().for_each(|[key, _]| *key = self.part_of[pattern.place_of[*key as usize] as usize]);
        self.order.sort_unstable();
        self.constraints.clear();
        self.rows.clear();
        for &[part, number] in &self.order {
            let (part, patch) = (&mut self.parts[part as usize], (number as usize).checked_sub(joints.items().len()));
            let at = patch.map_or_else(|| joints.places()[number as usize], |patch| patches.places()[patch]) as usize;
            let (block, lane, first_row) = (at / BLOCK, at % BLOCK, self.rows.len());
            let slots = if patch.is_some() {
                self.rows
                    .resize(first_row + point_count(&patches.blocks()[block], lane) + FRICTION_ROWS, Row::default());
                patches.blocks()[block].ends.slots.of(lane)
            } else {
                let bounded =
                    (0..).zip(&self.linear.blocks[block].rows).filter(|(_, row)| row.is_linear.0[lane] == 0.0);
                self.rows.extend(bounded.map(|(number, _)| Row { number, ..Row::default() }));
                joints.blocks()[block].ends.slots.of(lane)
            };
            let places @ [a, b] = slots.map(|slot| pattern.place_of[slot]);
            let constraint = Constraint {
                is_patch: patch.is_some(),
                friction: Default::default(),
                part_mass: part.mass,
                block,
                lane,
                slots,
                places,
                beside: (a.max(b) != OUTSIDE).then(|| pattern.block(a.min(b), a.max(b))),
                rows: first_row..self.rows.len(),
                linear_load: 0.0,
            };
            if constraint.is_patch {
                constraint.read_patch_jacobians(&patches.blocks()[block], &mut self.rows[first_row..]);
            }
            if part.constraints.is_empty() {
                (part.constraints.start, part.rows.start) = (self.constraints.len(), first_row);
            }
            (part.constraints.end, part.rows.end) = (self.constraints.len() + 1, self.rows.len());
            part.has_patches |= constraint.is_patch;
            self.constraints.push(constraint);
        }
        self.products.resize_with(self.constraints.len().max(self.products.len()), Default::default);
    }
}

/// Whether a body can tilt out of a plane that it cannot leave. Its joints then hold that tilt twice over, as a loop's do.
fn has_levered_lock([masses, inertias, _]: [Quad; 3]) -> bool {
    (0..3).any(|axis| masses[axis] == 0.0 && inertias[(axis + 1) % 3] + inertias[(axis + 2) % 3] > 0.0)
}
