//! Laying out a batch's constraints for the direct solve, once in a step.

use super::Direct;
use super::body::Body;
use super::contact::{FRICTION_ROWS, point_count};
use super::part::Part;
use super::pattern::OUTSIDE;
use super::rows::{Constraint, LEAST_CFM, LOOP_CFM, Row};
use super::six::Six;
use crate::blocks::prelude::*;
use crate::blocks::{Layouts, vector};

impl Direct {
    /// Finds the order in which the bodies are eliminated, and gives each constraint its rows.
    pub fn analyse(&mut self, layouts: &Layouts) {
        let Layouts { bodies, joints, patches, .. } = layouts;
        self.geometric_stiffness.clear();
        self.geometric_stiffness.resize(bodies.movable.end, 0.0);
        self.find_loops(layouts);
        let ends = || joints.items().iter().chain(patches.items()).map(|item| item.slots.map(|slot| slot as usize));
        self.pattern.analyse(bodies.movable.clone(), ends());
        let (pattern, joint_count) = (&self.pattern, joints.items().len());
        self.order.clear();
        self.order
            .extend((0..).zip(ends()).map(|(number, [a, b])| [pattern.place_of[a].min(pattern.place_of[b]), number]));
        self.order.sort_unstable();

        self.parts.clear();
        self.constraints.clear();
        self.rows.clear();
        self.least_cfm.resize(joints.blocks().len(), Column::default());
        for places in &pattern.parts {
            let (first, first_row) = (self.constraints.len(), self.rows.len());
            let mass_of = |&slot: &u32| vector(bodies.mass[slot as usize][0]).max().recip();
            let part_mass =
                pattern.slots[places.clone()].iter().map(mass_of).filter(|mass| mass.is_finite()).sum::<f32>();
            let looped = pattern.slots[places.clone()].iter().any(|&slot| self.closes_loop[slot as usize]);
            for &[_, number] in self.order[first..].iter().take_while(|entry| places.contains(&(entry[0] as usize))) {
                let patch = (number as usize).checked_sub(joint_count);
                let at =
                    patch.map_or_else(|| joints.places()[number as usize], |patch| patches.places()[patch]) as usize;
                let (block, lane) = (at / BLOCK, at % BLOCK);
                let (slots, count) = match patch {
                    Some(_) => (
                        &patches.blocks()[block].ends.slots,
                        point_count(&patches.blocks()[block], lane) + FRICTION_ROWS,
                    ),
                    None => (&joints.blocks()[block].ends.slots, joints.blocks()[block].layout.total_rows() as usize),
                };
                let (slots, rows) = (slots.of(lane), self.rows.len()..self.rows.len() + count);
                let places @ [a, b] = slots.map(|slot| pattern.place_of[slot]);
                let beside = (a.max(b) != OUTSIDE).then(|| pattern.block(a.min(b), a.max(b)));
                self.rows.resize(rows.end, Row::default());
                let constraint = Constraint {
                    is_patch: patch.is_some(),
                    friction: Default::default(),
                    part_mass,
                    block,
                    lane,
                    slots,
                    places,
                    beside,
                    first_bounded: rows.start,
                    linear_load: 0.0,
                    rows,
                };
                match patch {
                    Some(_) => constraint
                        .read_patch_jacobians(&patches.blocks()[block], &mut self.rows[constraint.rows.clone()]),
                    None => self.least_cfm[block].0[lane] = if looped { LOOP_CFM } else { LEAST_CFM },
                }
                self.constraints.push(constraint);
            }
            let (constraints, rows) = (first..self.constraints.len(), first_row..self.rows.len());
            let has_patches = self.constraints[first..].iter().any(|constraint| constraint.is_patch);
            self.parts.push(Part {
                places: places.clone(),
                constraints,
                rows,
                looped,
                has_patches,
                bounded: 0..0,
                is_factored: false,
            });
        }
        self.factor.fit(pattern);
        self.linear.fit(pattern);
        self.bodies.resize(pattern.slots.len(), Body::default());
        for (body, &slot) in self.bodies.iter_mut().zip(&pattern.slots) {
            body.steady = bodies.velocity[slot as usize].map(vector);
        }
        self.progress.resize(pattern.slots.len(), Six::default());
        self.changes.resize(pattern.slots.len(), Six::default());
        self.velocities.resize(bodies.movable.end, Six::default());
        self.terms.resize_with(joints.blocks().len().max(self.terms.len()), Vec::new);
    }

    fn find_loops(&mut self, Layouts { bodies, joints, .. }: &Layouts) {
        self.slots.clear();
        self.slots.extend(0..bodies.movable.end as u32);
        self.forest.reset(&self.slots, bodies.movable.end);
        self.closes_loop.clear();
        self.closes_loop.resize(bodies.movable.end, false);
        for item in joints.items() {
            let [a, b] = item.slots.map(|slot| if (slot as usize) < bodies.movable.start { 0 } else { slot });
            self.closes_loop[a.max(b) as usize] |= self.forest.join([a, b]);
        }
    }
}
