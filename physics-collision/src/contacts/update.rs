//! Bringing every active pair's contact up to date, in parallel.

use physics_constraints::contact::{Contact, Patch, PatchLink};
use physics_constraints::roles::SetContext;
use physics_core::internal::lanes::prefetch;
use physics_core::internal::{Padded, Span, make_room};
use physics_core::{BodySet, Vector, Workers};

use super::narrow::{Buffers, Narrow};
use super::{ContactSet, followers};
use super::{Pair, PairTable, Role};

/// The fewest pairs that are worth handing to another thread.
const GRAIN: usize = 64;
/// Pairs are taken in groups of this many, one for each bit of a mask.
const GROUP: usize = 64;
/// Memory is asked for this many pairs before their turn.
const AHEAD: usize = 6;
/// Something that is put into a sleeping body wakes it from this many tolerances deep.
const INTRUSION: f32 = 4.0;

/// What a run of pairs asks of the set. The runs are taken in order, so threads change nothing.
#[derive(Clone, Default)]
pub(super) struct Output {
    links: Vec<PatchLink>,
    requests: Vec<(u32, Request)>,
    collided: usize,
    deflected: Vec<(u32, Vector)>,
    pub buffers: Buffers,
}

#[derive(Clone, Copy)]
enum Request {
    Drop,
    /// Neither body moves.
    Rest,
    Wake,
    /// It touched, and has no contact now.
    Part,
    Sense,
    Hook,
    /// It may be in a crowd.
    Deep,
    /// It reports hits, and is closing at this many m/s.
    Watch(f32),
}

impl ContactSet {
    /// Updates the active pairs, or in a slice its own.
    ///
    /// Returns how many pairs were collided. If it wakes a body it must be called again, for that body's pairs.
    pub(super) fn update_pairs(
        &mut self,
        bodies: &mut BodySet,
        context: &SetContext<'_>,
        workers: &Workers<'_>,
    ) -> usize {
        let mut collided = 0;
        self.table.links.clear();
        self.table.deep.clear();
        self.table.deflected.clear();
        self.table.hooked.clear();
        let mut outputs = std::mem::take(&mut self.table.outputs);
        let PairTable { pairs, patches, active, has_hook, has_kinematic, links, motion_cache, .. } = &mut self.table;
        let in_slice = context.around.step < context.around.whole_step;
        let list = if in_slice { &self.slices.pairs } else { active.list() };
        bodies.refresh_lists();
        let motions = motion_cache.fill(bodies, &self.attached, list.len(), workers);
        let narrow = Narrow::new((bodies, motions), &self.colliders, context, *has_hook, *has_kinematic);
        // The first run writes straight into the list of links.
        outputs.resize_with(outputs.len().max(1), Padded::default);
        make_room(links, list.len());
        std::mem::swap(links, &mut outputs[0].0.links);
        workers
            .for_spans((pairs, patches), list, GRAIN, &mut outputs, |run, mut pairs, mut contacts, output| {
                (0..run.len())
                    .step_by(GROUP)
                    .for_each(|first| output.visit(&narrow, &run[first..], &mut pairs, &mut contacts));
            })
            .for_each(drop);
        std::mem::swap(links, &mut outputs[0].0.links);
        for Padded(output) in &mut outputs {
            self.table.links.append(&mut output.links);
            self.table.deflected.append(&mut output.deflected);
            collided += std::mem::take(&mut output.collided);
            for (pair, request) in output.requests.drain(..) {
                match request {
                    // Events are of the whole step, and its tallies need their pairs.
                    Request::Drop | Request::Part | Request::Watch(_) if in_slice => {}
                    Request::Drop => self.drop_pair(pair, bodies),
                    Request::Rest => _ = self.table.active.set(pair, false),
                    Request::Wake => {
                        self.table.pairs[pair as usize].bodies.into_iter().for_each(|body| _ = bodies.wake(body))
                    }
                    Request::Part => self.end_touch(pair, bodies),
                    Request::Sense => self.table.sensors.push(pair),
                    Request::Deep => self.table.deep.push(pair),
                    Request::Hook => self.table.hooked.push(pair),
                    Request::Watch(speed) => self.table.watched.push((pair, speed)),
                }
            }
        }
        (self.table.outputs, self.table.blows) = (outputs, self.table.deflected.len());
        // After a body has woken, all is updated again.
        if bodies.changes().is_empty() || in_slice { collided + self.look_behind(bodies, context) } else { collided }
    }
}

impl Output {
    /// Takes the first group of `run`.
    ///
    /// Most pairs need nothing but their link, and which ones cannot be predicted. So those are told apart without a
    /// branch, and the others' contacts are fetched ahead.
    fn visit(
        &mut self,
        narrow: &Narrow<'_>,
        run: &[u32],
        pairs: &mut Span<'_, Pair>,
        contacts: &mut Span<'_, Contact>,
    ) {
        let (mut due, mut count, mut linked) = ([0u8; GROUP + 1], 0, 0u64);
        let group = &run[..run.len().min(GROUP)];
        for (place, &index) in group.iter().enumerate() {
            if let Some(&later) = run.get(place + 4 * AHEAD) {
                prefetch(&pairs[later]);
                pairs[run[place + 2 * AHEAD]].bodies.into_iter().for_each(|body| narrow.motions.prefetch(body));
            }
            let pair = &pairs[index];
            let is_routine = narrow.is_routine(pair);
            due[count] = place as u8;
            count += usize::from(!is_routine);
            linked |= u64::from(is_routine & pair.near) << place;
        }

        for turn in 0..count + AHEAD {
            let place_of = |lag: usize| due[..count].get(turn.wrapping_sub(lag)).map(|&place| usize::from(place));
            if let Some(index) = place_of(0).map(|place| group[place]) {
                pairs[index].colliders.into_iter().for_each(|collider| narrow.colliders.prefetch(collider));
                pairs[index].bodies.into_iter().for_each(|body| narrow.bodies.prefetch(body));
                pairs[index].cache.prefetch();
                if pairs[index].near {
                    prefetch(&contacts[index]);
                }
            }
            if let Some(index) =
                place_of(AHEAD / 2).map(|place| group[place]).filter(|&index| pairs[index].cache.has_parts())
            {
                pairs[index].cache.prefetch_parts();
                prefetch(contacts[index].as_ptr().cast::<[Patch; 2]>());
            }
            if let Some(place) = place_of(AHEAD) {
                let index = group[place];
                linked |= u64::from(self.attend(narrow, index, &mut pairs[index], &mut contacts[index])) << place;
            }
        }

        while linked != 0 {
            let index = group[linked.trailing_zeros() as usize];
            linked &= linked - 1;
            let Pair { bodies, kind, touching, .. } = pairs[index];
            match kind {
                Some(kind) => self.links.push(PatchLink { bodies, contact: index, patch: 0, kind, touching }),
                None => {
                    let link = |(place, patch)| PatchLink::new(bodies, index, place, patch, touching);
                    self.links.extend(contacts[index].iter().enumerate().map(link));
                }
            }
        }
    }

    /// Says whether the pair's patches are to be solved as they now are.
    fn attend(&mut self, narrow: &Narrow<'_>, index: u32, pair: &mut Pair, contact: &mut Contact) -> bool {
        let mut request = |request| {
            self.requests.push((index, request));
            false
        };
        if !pair.near && !narrow.colliders.still_near(pair.colliders[0], pair.colliders[1]) {
            return request(Request::Drop);
        }
        let bodies = narrow.bodies_of(pair);
        let (moves, edited) = (bodies[0].is_moving() || bodies[1].is_moving(), pair.outdated);
        if !moves {
            request(Request::Rest);
        }
        if pair.role == Role::Ignored {
            narrow.shelve(pair);
        }
        if pair.role != Role::Solid || !(moves || edited) {
            return pair.role == Role::Sensor && (moves || edited) && request(Request::Sense);
        }

        if narrow.update(pair, bodies, contact, &mut self.buffers) {
            self.collided += 1;
        }
        if !pair.near {
            return pair.touching && request(Request::Part);
        }
        if !moves || bodies[0].is_stopped() || bodies[1].is_stopped() {
            let wakes = moves || contact.iter().any(|patch| patch.gap() < -INTRUSION * patch.tolerance);
            return wakes && request(Request::Wake);
        }
        let travel = (bodies[1].velocity() - bodies[0].velocity()) * narrow.step;
        if let Some(deflection) = followers::deflection(pair, contact, travel) {
            self.deflected.extend(followers::shares(pair, bodies, deflection));
        }
        if super::crowds::is_deep(pair, contact, bodies) {
            // So that it is counted again in the next step.
            pair.outdated = true;
            request(Request::Deep);
        }
        if pair.reports_hits {
            request(Request::Watch(super::touches::closing_speed(bodies, contact)));
        }
        !(pair.hooked && narrow.has_hook) || request(Request::Hook)
    }
}
