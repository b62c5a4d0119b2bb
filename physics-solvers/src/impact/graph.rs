//! Which constraints meet at which body, and scalar copies of those that a substep's impacts have reached.

use physics_constraints::batch::{Layouts, lane_of, vector};
use physics_core::Vector;

use super::Timing;
use super::body::Body;
use super::joint::Joint;
use super::patch::Patch;
use super::row::Row;

const ABSENT: u32 = u32::MAX;

/// Constraints are numbered with the patches first and the joints after them, each in the batch's order.
#[derive(Default)]
pub struct Graph {
    pub bodies: Vec<Body>,
    pub patches: Vec<Patch>,
    pub joints: Vec<Joint>,
    pub rows: Vec<Row>,
    pub patch_count: u32,
    /// By slot: the last end that is on it, as twice the constraint plus the side. Empty until a batch has its first impact.
    last_ends: Vec<u32>,
    /// By end: the one before it on the same body.
    earlier_ends: Vec<u32>,
    /// By slot, and by constraint: the place of its copy.
    body_places: Vec<u32>,
    places: Vec<u32>,
}

impl Graph {
    pub fn reset(&mut self) {
        self.last_ends.clear();
        self.forget_copies();
    }

    fn forget_copies(&mut self) {
        self.bodies.clear();
        self.patches.clear();
        self.joints.clear();
        self.rows.clear();
    }

    /// Links the ends of the constraints into a list for each body.
    #[cold]
    fn build(&mut self, Layouts { bodies, patches, joints, .. }: &Layouts) {
        self.patch_count = patches.items().len() as u32;
        let count = patches.items().len() + joints.items().len();
        self.last_ends.resize(bodies.movable.end, ABSENT);
        self.earlier_ends.clear();
        let (last_ends, mut end) = (&mut self.last_ends[..], 0);
        for items in [patches.items(), joints.items()] {
            self.earlier_ends.extend(items.iter().flat_map(|item| item.slots).map(|slot| {
                end += 1;
                std::mem::replace(&mut last_ends[slot as usize], end - 1)
            }));
        }
        last_ends[..bodies.movable.start].fill(ABSENT);
        for (places, len) in [(&mut self.body_places, bodies.movable.end), (&mut self.places, count)] {
            places.clear();
            places.resize(len, ABSENT);
        }
    }

    /// The constraints of the body at a place.
    pub fn around(&self, body: usize) -> impl Iterator<Item = u32> {
        let present = |end: u32| (end != ABSENT).then_some(end);
        let last = present(self.last_ends[self.bodies[body].slot]);
        std::iter::successors(last, move |&end| present(self.earlier_ends[end as usize])).map(|end| end / 2)
    }

    fn body(&mut self, layouts: &Layouts, slot: usize) -> usize {
        if self.body_places[slot] == ABSENT {
            self.body_places[slot] = self.bodies.len() as u32;
            self.bodies.push(Body::new(&layouts.bodies, slot));
        }
        self.body_places[slot] as usize
    }

    /// The place of a patch's copy, which is made if need be.
    #[inline]
    pub fn patch(&mut self, layouts: &Layouts, constraint: u32, timing: Timing) -> usize {
        if self.last_ends.is_empty() {
            self.build(layouts);
        }
        if self.places[constraint as usize] == ABSENT {
            let (block, lane) = layouts.patches.place(constraint as usize);
            let ends = block.ends.slots.of(lane).map(|slot| self.body(layouts, slot));
            self.places[constraint as usize] = self.patches.len() as u32;
            let is_bouncy = block.restitution.0[lane] > 0.0;
            let accelerations = ends.map(|end| {
                let [linear, angular] = layouts.bodies.acceleration[self.bodies[end].slot].map(vector);
                if !is_bouncy {
                    return [linear, angular];
                }
                let borne = self.bodies[end].borne.unwrap_or_else(|| self.borne_share(layouts, end, linear));
                [linear * (1.0 - *self.bodies[end].borne.insert(borne)), angular]
            });
            self.patches.push(Patch::new(layouts, constraint, ends, accelerations, timing));
        }
        self.places[constraint as usize] as usize
    }

    /// The share of a body's `acceleration` that its constraints hold it against. A ball meets a crate on the ground faster than
    /// one that falls with it, and would otherwise lose that speed at every bounce.
    fn borne_share(&self, layouts: &Layouts, body: usize, acceleration: Vector) -> f32 {
        let Body { slot, inverse_mass, .. } = self.bodies[body];
        let held = |constraint: u32| -> Vector {
            let Some(joint) = constraint.checked_sub(self.patch_count) else {
                let (block, lane) = layouts.patches.place(constraint as usize);
                let (normal, tangent) = (lane_of(&block.normal, lane), lane_of(&block.tangent, lane));
                let load: f32 = block.points().iter().map(|point| point.impulse.0[lane]).sum();
                let friction = lane_of(&block.friction_impulse, lane);
                let on_second = normal * load + tangent * friction.x + normal.cross(&tangent) * friction.y;
                return if block.ends.slots.of(lane)[1] == slot { on_second } else { -on_second };
            };
            let (block, lane) = layouts.joints.place(joint as usize);
            let side = usize::from(block.ends.slots.of(lane)[1] == slot);
            let of_row =
                |row| Vector::from_column_slice(&block.jacobian_of(lane, row, side)[..3]) * block.impulse(row).0[lane];
            (0..block.layout.total_rows() as usize).map(of_row).sum()
        };
        let change = self.around(body).map(held).sum::<Vector>().component_mul(&inverse_mass);
        let whole = acceleration.norm_squared() * layouts.clock.substep;
        if whole > 0.0 { (-change.dot(&acceleration) / whole).clamp(0.0, 1.0) } else { 0.0 }
    }

    /// The place of a joint's copy, which is made if need be.
    #[inline]
    pub fn joint(&mut self, layouts: &Layouts, constraint: u32, timing: Timing) -> usize {
        if self.last_ends.is_empty() {
            self.build(layouts);
        }
        if self.places[constraint as usize] == ABSENT {
            let item = constraint - self.patch_count;
            let (block, lane) = layouts.joints.place(item as usize);
            let ends = block.ends.slots.of(lane).map(|slot| self.body(layouts, slot));
            self.places[constraint as usize] = self.joints.len() as u32;
            self.joints.push(Joint::new(layouts, item, ends, &self.bodies, &mut self.rows, timing));
        }
        self.places[constraint as usize] as usize
    }

    /// Writes the substep's results into the lanes, and drops the copies.
    pub fn commit(&mut self, layouts: &mut Layouts) {
        for patch in &self.patches {
            patch.commit(layouts, &self.bodies);
            self.places[patch.item as usize] = ABSENT;
        }
        for joint in &self.joints {
            joint.commit(layouts, &self.bodies, &self.rows);
            self.places[(self.patch_count + joint.item) as usize] = ABSENT;
        }
        for body in &self.bodies {
            if body.is_movable && body.round != 0 {
                layouts.bodies.redirect(body.slot, body.velocity, body.backdating);
            }
            self.body_places[body.slot] = ABSENT;
        }
        self.forget_copies();
    }
}
