//! From stored groups to the lanes, and back.

use super::layout::Loaded;
use super::link::{lane_of, set_lane};
use super::surface::Form;
use super::{Element, ElementBlock, Gas, Group, Link, LinkBlock, Side, SolverParticles, StepRate};
use crate::batch::{Members, SolverBodies, Sources, quad, vector};
use crate::each_kind;
use crate::lanes::{Coloured, Item, Quad};
use physics_core::Vector;
use physics_core::math::perpendicular;

/// A group whose particles all go through a step more slowly than this, in m/s, is at rest.
const STILL: f32 = 0.1;
/// The slack that a change of solver can leave a link with, in tolerances. More is an overlap, and is not held.
const HELD: f32 = 4.0;

impl SolverParticles {
    /// Takes the batch's groups on, each with the step rate that it had. [`load`](Self::load) must follow.
    #[doc(hidden)]
    pub fn admit(&mut self, members: &Members, groups: &[Group]) {
        self.groups.clear();
        let mut last = Loaded { first: 1, ..Loaded::default() };
        for &index in &members.groups {
            let group @ &Group { damping, step_rate, is_chain, .. } = &groups[index as usize];
            let (first, first_edge, first_link) = (last.first + last.len, last.edges().end, last.links().end);
            let (len, edge_count, link_count) = (group.positions.len(), group.elements.edges.len(), group.links.len());
            let places =
                Loaded { index, first, len, first_edge, edge_count, first_link, link_count, ..Loaded::default() };
            let (first_leash, leash_count) = (last.first_leash + last.leash_count, group.elements.leashes.len());
            last = Loaded { damping, step_rate, is_chain, first_leash, leash_count, ..places };
            self.groups.push(last);
        }
    }

    /// Lays the groups out as they are stored, once the `bodies` are loaded.
    #[doc(hidden)]
    pub fn load(&mut self, members: &Members, sources: &Sources<'_>, bodies: &SolverBodies) {
        self.load_particles(sources.groups, sources.context.gravity);
        let dynamic = members.bodies.iter().map(|&body| &sources.bodies[body]).filter(|body| !body.is_proxy());
        self.mass += dynamic.map(|body| body.inverse_mass().recip()).sum::<f32>();
        let (groups, slots) = (&self.groups, self.velocity.len());
        let stored = |loaded: &Loaded| &sources.groups[loaded.index as usize];
        macro_rules! load {
            ($($kind:ident)*) => {
                $(load_kind(&mut self.elements.$kind, groups, sources.groups, slots, |group| &group.elements.$kind);)*
            };
        }
        load!(leashes kinks hinges membranes tetrahedra edges);
        self.chains.clear();
        self.slack.load(&mut self.groups, sources.groups, sources.context.step, &mut self.elements.edges);
        let groups = &self.groups;

        let links = || groups.iter().flat_map(|loaded| stored(loaded).links.iter().map(move |link| (loaded, link)));
        let body_slot = |link: &Link| members.slot(link.body(), sources) as usize;
        self.hosts.clear(bodies);
        let items = links().map(|(loaded, link)| {
            let (corners, slot) = (slots_of(link, loaded, groups), body_slot(link));
            self.hosts.enter(slot, if link.attached { 1.0 / 3.0 } else { 1.0 }, bodies);
            // Links share a block if they agree on having one particle, on having a body that moves, and on their form.
            let form =
                if link.is_waiting() { Form::COUNT } else { Form::of(link, &stored(loaded).surfaces, slot > 0) as u32 };
            Item { slots: corners, class: u32::from(corners[1..] == [0; 3]) + 2 * u32::from(slot > 0) + 4 * form }
        });
        self.links.arrange(items, 1..slots);
        for block in self.links.blocks_mut() {
            *block = LinkBlock { slots: block.slots, surface: block.surface.take(), ..Default::default() };
        }
        for (item, (loaded, link)) in links().enumerate() {
            let (block, lane) = self.links.place_mut(item);
            for corner in 0..4 {
                block.weights[corner].0[lane] = link.weights[corner];
            }
            block.corners = if block.slots.of(lane)[1..] == [0; 3] { 1 } else { 4 };
            set_lane(&mut block.normal, lane, link.normal);
            (block.gap.0[lane], block.slack.0[lane], block.friction.0[lane]) = (link.gap, link.slack, link.friction);
            let is_held = loaded.step_rate.holds_slack && link.slack.abs() < HELD * link.tolerance;
            block.release.0[lane] = if is_held { 0.0 } else { link.release };
            block.least.0[lane] = if link.attached { f32::NEG_INFINITY } else { 0.0 };
            let normal_impulse = link.force.dot(&link.normal).max(block.least.0[lane]);
            let friction_impulse =
                (link.force - link.normal * link.force.dot(&link.normal)) * f32::from(link.friction > 0.0);
            block.normal_impulse.0[lane] = normal_impulse;
            set_lane(&mut block.friction_impulse, lane, friction_impulse);

            if link.is_waiting() {
                block.waking_gap = Some(block.waking_gap.unwrap_or(0.0).max(link.tolerance));
                self.next_watch = 0.0;
            }
            let (slot, surfaces) = (body_slot(link), &stored(loaded).surfaces);
            let form = Form::of(link, surfaces, slot > 0);
            if form != Form::Plain {
                let columns = block.surface.get_or_insert_default();
                if std::mem::replace(&mut block.form, form) != form {
                    **columns = Default::default();
                }
                columns.load(lane, link, &surfaces.get(link.surface as usize).copied().unwrap_or_default());
                self.links_follow |= block.follows();
            }
            if slot > 0 {
                let index = self.hosts.index_of(slot);
                let (host, force) = (&mut self.hosts.each[index], link.normal * normal_impulse + friction_impulse);
                host.pushed = [host.pushed[0] - force, host.pushed[1] - link.arm.cross(&force)];
                let response = |direction: Vector| {
                    let [linear, angular] = bodies.response(slot, direction, link.arm.cross(&direction));
                    (linear + angular.cross(&link.arm)).dot(&direction) * host.links
                };
                let across = perpendicular(link.normal);
                let (along, across) = (response(link.normal), response(across) + response(link.normal.cross(&across)));
                // The sum over three axes bounds the response in any direction, however an anchor turns.
                block.host_response[0].0[lane] = if link.attached { along + across } else { along };
                block.host_response[1].0[lane] = across;
                block.hosted = true;
                block.hosts.push([index as u32]);
                set_lane(&mut block.arm, lane, link.arm);
            }
        }
    }

    fn load_particles(&mut self, stored: &[Group], gravity: Vector) {
        fn restart<T: Default>(list: &mut Vec<T>) {
            list.clear();
            list.push(T::default());
        }
        restart(&mut self.velocity);
        restart(&mut self.shift);
        restart(&mut self.acceleration);
        restart(&mut self.start);
        restart(&mut self.ringing);
        self.drags.clear();
        (self.time, self.step, self.gases_used, self.steps, self.own_steps) = (0.0, 1.0, 0, 0, false);
        (self.mass, self.links_follow, self.has_moved) = (0.0, false, false);
        self.next_watch = f32::INFINITY;
        for loaded in &mut self.groups {
            let group = &stored[loaded.index as usize];
            let masses = || group.inverse_masses.iter().copied();
            self.velocity.extend(group.velocities.iter().zip(masses()).map(|(&velocity, mass)| [quad(velocity, mass)]));
            self.shift.extend(masses().map(|mass| [[0.0, 0.0, 0.0, mass]]));
            let accelerations = group.accelerations.iter().zip(masses());
            self.acceleration.extend(accelerations.map(|(&pull, mass)| [quad(pull * f32::from(mass > 0.0), 0.0)]));
            self.start.extend_from_slice(&group.positions);
            // The bits of numbers that are not negative are in the order of their sizes.
            loaded.lightest = f32::from_bits(masses().map(f32::to_bits).max().unwrap_or(0)).recip();
            loaded.mass = masses().filter(|&inverse| inverse > 0.0).map(f32::recip).sum();
            self.mass += loaded.mass;
            let most = loaded.step_rate.least_mass.recip();
            for (slot, own) in (loaded.first..).zip(masses()).filter(|&(_, own)| own > most) {
                // What is added falls as the rest does, and makes no other force greater.
                let pull = gravity + (vector(self.acceleration[slot][0]) - gravity) * (most / own);
                (self.velocity[slot][0][3], self.shift[slot][0][3], self.acceleration[slot]) =
                    (most, most, [quad(pull, 0.0)]);
            }
            for (particle, &drag) in group.drags.iter().enumerate().filter(|&(_, &drag)| drag > 0.0) {
                let share = (most / group.inverse_masses[particle]).min(1.0);
                self.drags.push((loaded.first + particle, quad(group.velocities[particle], drag * share)));
            }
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
    pub(super) fn gap_of(&self, item: usize) -> f32 {
        let (block, lane) = self.links.place(item);
        let shift =
            |corner: usize| vector(self.shift[block.slots.get(corner, lane)][0]) * block.weights[corner].0[lane];
        let mut moved = (0..block.corners).map(shift).sum::<Vector>();
        if block.hosted {
            moved -= self.hosts.travel(block.hosts.get(0, lane), lane_of(&block.arm, lane));
        }
        block.gap.0[lane] + lane_of(&block.normal, lane).dot(&moved)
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
            for (item, edge) in loaded.edges().zip(&group.elements.edges) {
                let ([a, b], [rest, yields, _]) = (edge.particles, edge.shape);
                if edge.stiffness[0].min(yields) == f32::INFINITY && (moves(a) || moves(b)) {
                    let mut square = (at(b) - at(a)).norm_squared();
                    if !self.slack.is_empty() {
                        let slack = self.slack.of(item, &self.elements.edges);
                        square = (square - slack * (2.0 * rest + slack)).abs();
                    }
                    let ratio = (square / (rest * rest)).to_bits();
                    (least, most) = (least.min(ratio), most.max(ratio));
                }
            }
            let [least, most] = [least, most].map(|ratio| f32::from_bits(ratio).sqrt());
            let tolerance = loaded.step_rate.tolerance;
            let mut error = ((1.0 - least).max(most - 1.0) / tolerance).max(self.chains.error(loaded.first, tolerance));
            for link in &group.links {
                let (block, lane) = self.links.place(item);
                if block.normal_impulse.0[lane] != 0.0 {
                    let gap = self.gap_of(item) + block.slack_after(lane, self.time);
                    error = error.max(if link.attached { gap.abs() } else { -gap } / link.tolerance);
                }
                item += 1;
            }
            let finite = shifts[..loaded.len].iter().map(|&[shift]| vector(shift).sum()).sum::<f32>().is_finite();
            let step_rate = &mut self.groups[place].step_rate;
            let (error, load) =
                (if finite { error * (1.0 + loaded.creep) } else { f32::NAN }, self.mass / loaded.len as f32);
            again |= step_rate.review(self.step.recip(), error, loaded.lightest, load);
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
                link.normal = lane_of(&block.normal, lane);
                link.force =
                    (link.normal * block.normal_impulse.0[lane] + lane_of(&block.friction_impulse, lane)) * rate;
                link.mean_force = lane_of(&block.total, lane) / self.time;
                (link.gap, link.slack) = (self.gap_of(item), block.slack_after(lane, self.time));
            }
            link += group.links.len();
            if sane {
                for (particle, slot) in (loaded.first..loaded.first + loaded.len).enumerate() {
                    group.positions[particle] += vector(self.shift[slot][0]);
                    group.velocities[particle] = vector(self.velocity[slot][0]);
                }
                self.slack.store(loaded, group, &self.elements.edges);
                let Loaded { compliance, method, step_rate, .. } = *loaded;
                let is_still = |&[shift]: &[Quad; 1]| vector(shift).norm() < STILL * self.time;
                let holds_slack =
                    step_rate.holds_slack && self.shift[loaded.first..][..loaded.len].iter().all(is_still);
                group.step_rate = StepRate { compliance, method, holds_slack, ..step_rate };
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
    let items = elements().map(|(element, first, group)| Item {
        slots: element.particles.map(|index| first + index),
        class: u32::from(N == 2 && group.is_chain),
    });
    blocks.arrange(items, 1..slots);
    blocks.blocks_mut().iter_mut().for_each(|block| *block = ElementBlock { slots: block.slots, ..Default::default() });
    elements().enumerate().for_each(|(item, (element, _, group))| {
        let (block, lane) = blocks.place_mut(item);
        block.load(lane, element, &group.positions);
        block.chained = N == 2 && group.is_chain;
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
