//! Bringing every active pair's contact up to date, in parallel.

use physics_constraints::contact::{Contact, Patch, PatchKind, PatchLink};
use physics_constraints::roles::SetContext;
use physics_core::internal::lanes::prefetch;
use physics_core::internal::{Padded, Span, make_room};
use physics_core::{BodySet, Vector, Workers};

use super::grazing::Graze;
use super::narrow::{Buffers, Narrow, base_margin};
use super::recycling::{Sighting, Watch};
use super::{ContactSet, followers};
use super::{Pair, PairTable, Role};
use crate::shape::wide::set_bits;

/// The fewest pairs that are worth handing to another thread.
const GRAIN: usize = 64;
/// Pairs are taken in groups of this many, whose places fit in a byte.
const GROUP: usize = 256;
/// Memory is asked for this many pairs before their turn.
const AHEAD: usize = 6;
/// Something that is put into a sleeping body wakes it from this many tolerances deep.
const INTRUSION: f32 = 4.0;

/// What a run of pairs asks of the set. The runs are taken in order, so threads change nothing.
#[derive(Clone, Default)]
pub(super) struct Output {
    links: Vec<PatchLink>,
    requests: Vec<(u32, Request)>,
    examined: usize,
    collided: usize,
    deflected: Vec<(u32, Vector)>,
    grazes: Vec<(u32, Graze)>,
    /// The pairs of a group that were examined, by their places in it.
    sightings: Vec<(u8, Sighting)>,
    pub buffers: Buffers,
}

#[derive(Clone, Copy)]
enum Request {
    Drop,
    /// It needs no more steps until something wakes or edits it.
    Rest,
    Wake,
    /// It touched, and has no contact now.
    Part,
    Sense,
    Hook,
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
        self.cover(bodies);
        self.table.links.clear();
        self.table.deflected.clear();
        self.table.hooked.clear();
        let mut outputs = std::mem::take(&mut self.table.outputs);
        let PairTable {
            pairs,
            patches,
            watches,
            active,
            has_hook,
            has_kinematic,
            links,
            lists,
            motion_cache,
            paces,
            ..
        } = &mut self.table;
        let in_slice = context.around.step < context.around.whole_step;
        let list = if in_slice { &self.slices.pairs } else { active.list() };
        bodies.refresh_lists();
        let motions = motion_cache.motions(bodies, &self.attached);
        let mut narrow =
            Narrow::new((bodies, motions), &self.colliders, (context, workers.simd()), *has_hook, *has_kinematic);
        // The first run writes straight into the list of links.
        outputs.resize_with(outputs.len().max(1), Padded::default);
        make_room(links, list.len());
        std::mem::swap(links, &mut outputs[0].0.links);
        workers
            .for_spans((watches, pairs, patches), list, GRAIN, &mut outputs, |run, mut spans, output| {
                run.chunks(GROUP).for_each(|group| output.visit(&narrow, paces, group, &mut spans));
            })
            .for_each(drop);
        narrow.may_graze = false;
        for run in 0..outputs.len() {
            let mut grazes = std::mem::take(&mut outputs[run].0.grazes);
            for (index, graze) in grazes.drain(..) {
                if !graze.is_explained(&self.attached, lists, patches) {
                    let place = index as usize;
                    attend_again(
                        &mut outputs,
                        &narrow,
                        index,
                        (&mut watches[place], &mut pairs[place], &mut patches[place]),
                    );
                }
            }
            outputs[run].0.grazes = grazes;
        }
        std::mem::swap(links, &mut outputs[0].0.links);
        bodies.awake().iter().chain(bodies.driven()).for_each(|&body| paces[body as usize] = 0.0);
        let examined = outputs.iter_mut().map(|output| std::mem::take(&mut output.0.examined)).sum();
        if !in_slice {
            motion_cache.note_demand(examined);
        }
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
                    Request::Hook => self.table.hooked.push(pair),
                    Request::Watch(speed) => self.table.watched.push((pair, speed)),
                }
            }
        }
        (self.table.outputs, self.table.blows) = (outputs, self.table.deflected.len());
        // After a body has woken, all is updated again.
        if bodies.changes().is_empty() || in_slice {
            collided + self.look_behind(bodies, context, workers)
        } else {
            collided
        }
    }
}

/// Takes back what the `outputs` say of a pair, and collides it again. What it then asks for comes after all else.
#[cold]
fn attend_again(
    outputs: &mut [Padded<Output>],
    narrow: &Narrow<'_>,
    index: u32,
    (watch, pair, contact): (&mut Watch, &mut Pair, &mut Contact),
) {
    for Padded(output) in outputs.iter_mut() {
        output.requests.retain(|request| request.0 != index);
        if pair.near {
            output.links.retain(|link| link.contact != index);
        }
    }
    let Some(Padded(last)) = outputs.last_mut() else { return };
    pair.outdated = true;
    if last.attend(narrow, index, &narrow.examine(pair), pair, contact) {
        let link = |(place, patch)| PatchLink::new(pair.bodies, index, place, patch, pair.touching);
        last.links.extend(contact.iter().enumerate().map(link));
    }
    *watch = Watch::new(pair);
}

/// A run's parts of the pair table.
type Spans<'w, 'p, 'c> = (Span<'w, Watch>, Span<'p, Pair>, Span<'c, Contact>);

/// A bit for each place in a group.
type Marks = [u32; GROUP / 32];

/// Writes the places of the marks into `room`, in rising order.
#[inline(always)]
fn list_marks(marks: Marks, room: &mut [u8; GROUP]) -> &[u8] {
    let mut count = 0;
    for (first, word) in (0..).step_by(32).zip(marks) {
        for bit in set_bits(word) {
            room[count % GROUP] = (first + bit) as u8;
            count += 1;
        }
    }
    &room[..count]
}

/// Marks the pairs that have used up their slack, and those that are near.
#[inline(always)]
fn find_stirred(group: &[u32], watches: &mut Span<'_, Watch>, paces: &[f32], fall: f32) -> [Marks; 2] {
    let [mut stirred, mut near] = [Marks::default(); 2];
    for ((stirred, near), part) in stirred.iter_mut().zip(&mut near).zip(group.chunks(32)) {
        // The next group's are most likely those that follow.
        prefetch(std::ptr::from_ref(&watches[part[0]]).wrapping_add(GROUP).cast::<[Watch; 32]>());
        for &index in part.iter().rev() {
            let watch = &mut watches[index];
            (*stirred, *near) =
                (*stirred << 1 | u32::from(!watch.is_calm(paces, fall)), *near << 1 | u32::from(watch.near));
        }
    }
    [stirred, near]
}

/// Takes the pairs that are not `near`, and will not be, out of the `stirred`.
#[inline(always)]
fn drop_parted(narrow: &Narrow<'_>, group: &[u32], stirred: &mut Marks, near: &Marks, spans: &mut Spans<'_, '_, '_>) {
    let (apart, mut room) = (std::array::from_fn(|word| stirred[word] & !near[word]), [0; GROUP]);
    narrow.sieve((group, list_marks(apart, &mut room)), (&mut spans.0, &spans.1), |place, passes| {
        stirred[usize::from(place / 32)] ^= u32::from(passes) << (place % 32);
    });
}

/// Examines the `stirred` pairs, and gives the routine ones new slack. Marks the others by their places in `sightings`.
#[inline(always)]
fn find_due(
    narrow: &Narrow<'_>,
    group: &[u32],
    stirred: &[u8],
    (watches, pairs, _): &mut Spans<'_, '_, '_>,
    sightings: &mut [(u8, Sighting)],
) -> Marks {
    let mut due = Marks::default();
    for turn in 0..stirred.len() + 2 * AHEAD {
        if let Some(index) = stirred.get(turn).map(|&place| group[usize::from(place)]) {
            prefetch(&pairs[index]);
            watches[index].bodies.into_iter().for_each(|body| narrow.motions.prefetch(body));
        }
        let turn = turn.wrapping_sub(2 * AHEAD);
        if let Some(&place) = stirred.get(turn) {
            let index = group[usize::from(place)];
            let sighting = narrow.examine(&pairs[index]);
            watches[index].slack = sighting.slack;
            sightings[turn] = (place, sighting);
            due[turn / 32] |= u32::from(!sighting.is_routine) << (turn % 32);
        }
    }
    due
}

/// Fetches for the pairs whose turn is near. Each stage follows pointers that the one before has fetched.
#[inline(always)]
fn fetch_ahead(
    narrow: &Narrow<'_>,
    group: &[u32],
    (due, sightings): (&[u8], &[(u8, Sighting)]),
    turn: usize,
    (_, pairs, contacts): &Spans<'_, '_, '_>,
) {
    let later = |lag: usize| {
        let (place, sighting) = &sightings[usize::from(*due.get(turn.wrapping_sub(lag))?)];
        Some((group[usize::from(*place)], sighting))
    };
    if let Some((index, _)) = later(0) {
        pairs[index].colliders.into_iter().for_each(|collider| narrow.colliders.prefetch(collider));
        pairs[index].cache.prefetch();
        if pairs[index].near {
            prefetch(&contacts[index]);
        }
    }
    if let Some((index, _)) = later(AHEAD / 2).filter(|&(index, _)| pairs[index].cache.has_parts()) {
        pairs[index].cache.prefetch_parts();
        prefetch(contacts[index].as_ptr().cast::<[Patch; 2]>());
    }
    if let Some((index, sighting)) = later(AHEAD - 1).filter(|&(index, _)| pairs[index].cache.has_parts()) {
        let pair = &pairs[index];
        let reach = 2.0 * (base_margin(pair.size) + sighting.approach.closing);
        pair.cache.prefetch_triangles(&narrow.colliders.placed(pair.colliders[0]).shape, reach);
    }
}

impl Output {
    /// Most pairs need nothing but their link, and which ones cannot be predicted. So they are sifted in passes with no
    /// branch, and each pass fetches what it needs ahead.
    #[inline(never)]
    fn visit(&mut self, narrow: &Narrow<'_>, paces: &[f32], group: &[u32], spans: &mut Spans<'_, '_, '_>) {
        let (mut room, mut sightings) = ([0; GROUP], std::mem::take(&mut self.sightings));
        let [mut stirred, mut linked] = find_stirred(group, &mut spans.0, paces, narrow.fall);
        self.examined += stirred.iter().map(|word| word.count_ones() as usize).sum::<usize>();
        drop_parted(narrow, group, &mut stirred, &linked, spans);
        sightings.resize(GROUP, Default::default());
        let due = find_due(narrow, group, list_marks(stirred, &mut room), spans, &mut sightings);
        let due = list_marks(due, &mut room);

        for turn in 0..due.len() + AHEAD {
            fetch_ahead(narrow, group, (due, &sightings), turn, spans);
            let Some(&entry) = due.get(turn.wrapping_sub(AHEAD)) else { continue };
            let (place, sighting) = &sightings[usize::from(entry)];
            let (index, word, bit) = (group[usize::from(*place)], &mut linked[usize::from(place / 32)], place % 32);
            let (pair, contact) = (&mut spans.1[index], &mut spans.2[index]);
            let is_linked = self.attend(narrow, index, sighting, pair, contact);
            let kind = (pair.near && contact.len() == 1).then(|| PatchKind::of(&contact[0]));
            spans.0[index] = Watch { kind, ..Watch::new(pair) };
            *word = *word & !(1 << bit) | u32::from(is_linked) << bit;
        }
        self.sightings = sightings;

        for (word, part) in linked.into_iter().zip(group.chunks(32)) {
            for index in set_bits(word).map(|bit| part[bit]) {
                let Watch { bodies, kind, touching, .. } = spans.0[index];
                match kind {
                    Some(kind) => self.links.push(PatchLink { bodies, contact: index, patch: 0, kind, touching }),
                    None => {
                        let link = |(place, patch)| PatchLink::new(bodies, index, place, patch, touching);
                        self.links.extend(spans.2[index].iter().enumerate().map(link));
                    }
                }
            }
        }
    }

    /// Says whether the pair's patches are to be solved as they now are.
    fn attend(
        &mut self,
        narrow: &Narrow<'_>,
        index: u32,
        sighting: &Sighting,
        pair: &mut Pair,
        contact: &mut Contact,
    ) -> bool {
        let mut request = |request| {
            self.requests.push((index, request));
            false
        };
        if pair.role == Role::Excluded {
            return request(Request::Rest);
        }
        if !pair.near && !narrow.colliders.still_near(pair.colliders[0], pair.colliders[1]) {
            return request(Request::Drop);
        }
        let (moves, edited) = (sighting.moves, pair.outdated);
        if !moves {
            request(Request::Rest);
        }
        if pair.role == Role::Ignored {
            sighting.shelve(pair);
        }
        if pair.role != Role::Solid || !(moves || edited) {
            return pair.role == Role::Sensor && (moves || edited) && request(Request::Sense);
        }

        if !sighting.holds && narrow.update(pair, sighting, contact, &mut self.buffers) {
            self.collided += 1;
            self.grazes.extend(self.buffers.grazing.highest.map(|graze| (index, graze)));
        }
        if !pair.near {
            return pair.touching && request(Request::Part);
        }
        if !moves || sighting.has_stopped {
            let wakes = moves || contact.iter().any(|patch| patch.gap() < -INTRUSION * patch.tolerance);
            return wakes && request(Request::Wake);
        }
        if let Some(deflection) = followers::deflection(pair, contact, sighting.approach.travel) {
            self.deflected.extend(followers::shares(pair, narrow.bodies_of(pair), deflection));
        }
        narrow.break_tie(pair, contact);
        if pair.reports_hits {
            request(Request::Watch(super::touches::closing_speed(narrow.bodies_of(pair), contact)));
        }
        !(pair.is_hooked() && narrow.has_hook) || request(Request::Hook)
    }
}
