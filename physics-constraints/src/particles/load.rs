//! From stored groups to the lanes, and back.

use super::layout::Loaded;
use super::link::{lane_of, set_lane};
use super::{Element, ElementBlock, Gas, Group, Link, LinkBlock, Side, SolverParticles};
use crate::batch::{Members, SolverBodies, Sources, quad, vector};
use crate::each_kind;
use crate::lanes::{Coloured, Item};
use physics_core::Vector;
use physics_core::math::perpendicular;

impl SolverParticles {
    /// Takes the batch's groups on, each with the step rate that it had. [`load`](Self::load) must follow.
    #[doc(hidden)]
    pub fn admit(&mut self, members: &Members, groups: &[Group]) {
        self.groups.clear();
        let mut first = 1;
        for &index in &members.groups {
            let Group { positions, damping, step_rate, .. } = &groups[index as usize];
            let len = positions.len();
            self.groups.push(Loaded { index, first, len, damping: *damping, frequency: 0.0, step_rate: *step_rate });
            first += len;
        }
    }

    /// Lays the groups out as they are stored, once the `bodies` are loaded.
    #[doc(hidden)]
    pub fn load(&mut self, members: &Members, sources: &Sources<'_>, bodies: &SolverBodies) {
        self.load_particles(sources.groups);
        let (groups, slots) = (&self.groups, self.velocity.len());
        let stored = |loaded: &Loaded| &sources.groups[loaded.index as usize];
        macro_rules! load {
            ($($kind:ident)*) => {
                $(load_kind(&mut self.elements.$kind, groups, sources.groups, slots, |group| &group.elements.$kind);)*
            };
        }
        load!(leashes kinks hinges membranes tetrahedra edges);

        let links = || groups.iter().flat_map(|loaded| stored(loaded).links.iter().map(move |link| (loaded, link)));
        let body_slot = |link: &Link| members.slot(link.body(), sources) as usize;
        self.hosts.clear(bodies);
        let items = links().map(|(loaded, link)| {
            let (corners, slot) = (slots_of(link, loaded, groups), body_slot(link));
            self.hosts.enter(slot, bodies);
            // Links share a block if they agree on having one particle, and on having a body that moves.
            Item { slots: corners, class: u32::from(corners[1..] == [0; 3]) + 2 * u32::from(slot > 0) }
        });
        self.links.arrange(items, 1..slots);
        self.links
            .blocks_mut()
            .iter_mut()
            .for_each(|block| *block = LinkBlock { slots: block.slots, ..Default::default() });
        for (item, (_, link)) in links().enumerate() {
            let (block, lane) = self.links.place_mut(item);
            for corner in 0..4 {
                block.weights[corner].0[lane] = link.weights[corner];
            }
            block.corners = if block.slots.of(lane)[1..] == [0; 3] { 1 } else { 4 };
            set_lane(&mut block.normal, lane, link.normal);
            (block.gap.0[lane], block.slack.0[lane], block.friction.0[lane]) = (link.gap, link.slack, link.friction);
            block.release.0[lane] = link.release;
            block.least.0[lane] = if link.attached { f32::NEG_INFINITY } else { 0.0 };
            let normal_impulse = link.force.dot(&link.normal).max(block.least.0[lane]);
            let friction_impulse =
                (link.force - link.normal * link.force.dot(&link.normal)) * f32::from(link.friction > 0.0);
            block.normal_impulse.0[lane] = normal_impulse;
            set_lane(&mut block.friction_impulse, lane, friction_impulse);

            let slot = body_slot(link);
            if slot > 0 {
                let index = self.hosts.index_of(slot);
                let (host, force) = (&mut self.hosts.each[index], link.normal * normal_impulse + friction_impulse);
                host.pushed = [host.pushed[0] - force, host.pushed[1] - link.arm.cross(&force)];
                let response = |direction: Vector| {
                    let [linear, angular] = bodies.response(slot, direction, link.arm.cross(&direction));
                    (linear + angular.cross(&link.arm)).dot(&direction) * host.links
                };
                let across = perpendicular(link.normal);
                block.host_response[0].0[lane] = response(link.normal);
                block.host_response[1].0[lane] = response(across) + response(link.normal.cross(&across));
                block.hosted = true;
                block.hosts.push([index as u32]);
                set_lane(&mut block.arm, lane, link.arm);
            }
        }
    }

    fn load_particles(&mut self, stored: &[Group]) {
        fn restart<T: Default>(list: &mut Vec<T>) {
            list.clear();
            list.push(T::default());
        }
        restart(&mut self.velocity);
        restart(&mut self.shift);
        restart(&mut self.acceleration);
        restart(&mut self.start);
        restart(&mut self.ringing);
        (self.time, self.step, self.gases_used, self.steps, self.own_steps) = (0.0, 1.0, 0, 0, false);
        for loaded in &mut self.groups {
            let group = &stored[loaded.index as usize];
            let masses = || group.inverse_masses.iter().copied();
            self.velocity.extend(group.velocities.iter().zip(masses()).map(|(&velocity, mass)| [quad(velocity, mass)]));
            self.shift.extend(masses().map(|mass| [[0.0, 0.0, 0.0, mass]]));
            let accelerations = group.accelerations.iter().zip(masses());
            self.acceleration.extend(accelerations.map(|(&pull, mass)| [quad(pull * f32::from(mass > 0.0), 0.0)]));
            self.start.extend_from_slice(&group.positions);
            // Neighbours that swing against each other ring as if each were held twice as stiffly.
            self.ringing.extend(group.stiffnesses.iter().zip(masses()).map(|(stiffness, mass)| 2.0 * stiffness * mass));
            loaded.frequency = self.ringing[loaded.first..].iter().copied().fold(0.0, f32::max).sqrt();
            if let Some(gas) = &group.gas {
                self.gases.resize_with(self.gases.len().max(self.gases_used + 1), Default::default);
                let (first, Gas { triangles, pressure, rest_volume }) = &mut self.gases[self.gases_used];
                (*first, *pressure, *rest_volume) = (loaded.first, gas.pressure, gas.rest_volume);
                triangles.clone_from(&gas.triangles);
                self.gases_used += 1;
            }
        }
        for records in [&mut self.velocity, &mut self.shift, &mut self.acceleration] {
            records.resize(records.len().next_multiple_of(4), Default::default());
        }
    }

    /// The gap of a link now, without its slack. `item` counts the links of the whole batch.
    #[inline]
    fn gap_of(&self, item: usize, link: &Link) -> f32 {
        let (block, lane) = self.links.place(item);
        let shift = |corner: usize| vector(self.shift[block.slots.get(corner, lane)][0]) * link.weights[corner];
        let mut moved = (0..block.corners).map(shift).sum::<Vector>();
        if block.hosted {
            moved -= self.hosts.travel(block.hosts.get(0, lane), link.arm, link.attached);
        }
        link.gap + link.normal.dot(&moved)
    }

    /// Measures each group's errors after a solve, and sets its step rate by them. Says whether to solve again.
    #[doc(hidden)]
    pub fn review(&mut self, stored: &[Group]) -> bool {
        let (mut again, mut item) = (false, 0);
        for place in 0..self.groups.len() {
            let loaded = self.groups[place];
            let (group, shifts) = (&stored[loaded.index as usize], &self.shift[loaded.first..]);
            let at = |particle: u32| group.positions[particle as usize] + vector(shifts[particle as usize][0]);
            let moves = |particle: u32| group.inverse_masses[particle as usize] > 0.0;
            // The ratios of the squared lengths to those at rest. Bits are in the order of positive numbers' sizes.
            let (mut least, mut most) = (1f32.to_bits(), 1f32.to_bits());
            for edge in group.elements.edges.iter().filter(|edge| edge.stiffness[0] == f32::INFINITY) {
                let ([a, b], [rest, yields, _]) = (edge.particles, edge.shape);
                if yields == f32::INFINITY && (moves(a) || moves(b)) {
                    let ratio = ((at(b) - at(a)).norm_squared() / (rest * rest)).to_bits();
                    (least, most) = (least.min(ratio), most.max(ratio));
                }
            }
            let [least, most] = [least, most].map(|ratio| f32::from_bits(ratio).sqrt());
            let mut error = (1.0 - least).max(most - 1.0) / loaded.step_rate.tolerance;
            for link in &group.links {
                let (block, lane) = self.links.place(item);
                if block.normal_impulse.0[lane] != 0.0 {
                    let gap = self.gap_of(item, link) + link.slack_after(self.time);
                    error = error.max(if link.attached { gap.abs() } else { -gap } / link.tolerance);
                }
                item += 1;
            }
            let finite = shifts[..loaded.len].iter().map(|&[shift]| vector(shift).sum()).sum::<f32>().is_finite();
            let step_rate = &mut self.groups[place].step_rate;
            again |= step_rate.review(self.step.recip(), if finite { error } else { f32::NAN });
            step_rate.steps = self.steps;
        }
        again && self.own_steps
    }

    /// For each group: its index, and the speed of its fastest particle in m/s, which is not a number if any is not.
    #[doc(hidden)]
    pub fn speeds(&self) -> impl Iterator<Item = (u32, f32)> {
        self.groups.iter().map(|group| {
            let squares = self.velocity[group.first..][..group.len].iter().map(|&[v]| vector(v).norm_squared());
            (group.index, f32::from_bits(squares.map(|square| square.abs().to_bits()).max().unwrap_or(0)).sqrt())
        })
    }

    /// Accepts the results for the groups whose particles are all slower than `most_speed`.
    #[doc(hidden)]
    pub fn commit(&self, stored: &mut [Group], most_speed: f32) {
        let (rate, mut items, mut link) = (self.step.recip(), [0; 6], 0);
        for (loaded, (_, speed)) in self.groups.iter().zip(self.speeds()) {
            let (group, sane, mut counts) = (&mut stored[loaded.index as usize], speed < most_speed, items.iter_mut());
            each_kind!([ref mut elements = group.elements, ref blocks = self.elements] {
                let first = counts.next().map_or(0, |count| std::mem::replace(count, *count + elements.len()));
                for (item, element) in (first..).zip(elements).filter(|_| sane) {
                    let (block, lane) = blocks.place(item);
                    block.store(lane, element, rate);
                }
            });
            for (item, link) in (link..).zip(&mut group.links).filter(|_| sane) {
                let (block, lane) = self.links.place(item);
                link.force =
                    (link.normal * block.normal_impulse.0[lane] + lane_of(&block.friction_impulse, lane)) * rate;
                link.mean_force = lane_of(&block.total, lane) / self.time;
                (link.gap, link.slack) = (self.gap_of(item, link), link.slack_after(self.time));
            }
            link += group.links.len();
            if sane {
                for (particle, slot) in (loaded.first..loaded.first + loaded.len).enumerate() {
                    group.positions[particle] += vector(self.shift[slot][0]);
                    group.velocities[particle] = vector(self.velocity[slot][0]);
                }
                group.step_rate = loaded.step_rate;
            }
        }
    }
}

fn load_kind<const N: usize, const R: usize, const P: usize>(
    blocks: &mut Coloured<ElementBlock<N, R, P>, N>,
    groups: &[Loaded],
    stored: &[Group],
    slots: usize,
    list: fn(&Group) -> &Vec<Element<N, R, P>>,
) {
    let elements = || {
        groups.iter().flat_map(|loaded| {
            let group = &stored[loaded.index as usize];
            list(group).iter().map(move |element| (element, loaded.first as u32, group))
        })
    };
    let items =
        elements().map(|(element, first, _)| Item { slots: element.particles.map(|index| first + index), class: 0 });
    blocks.arrange(items, 1..slots);
    blocks.blocks_mut().iter_mut().for_each(|block| *block = ElementBlock { slots: block.slots, ..Default::default() });
    elements().enumerate().for_each(|(item, (element, _, group))| {
        let (block, lane) = blocks.place_mut(item);
        block.load(lane, element, &group.positions);
    });
}

/// The slots of a link's particles. Corners with no weight get slot 0.
#[inline]
fn slots_of(link: &Link, owner: &Loaded, groups: &[Loaded]) -> [u32; 4] {
    let (far, own) = match link.side {
        Side::Group { index, own } if index != owner.index => {
            (groups[groups.partition_point(|group| group.index < index)].first, usize::from(own))
        }
        _ => (0, 4),
    };
    std::array::from_fn(|corner| match link.weights[corner] {
        0.0 => 0,
        _ => link.particles[corner] + if corner < own { owner.first } else { far } as u32,
    })
}
