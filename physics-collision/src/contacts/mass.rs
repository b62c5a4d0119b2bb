//! The mass of a body's colliders, and how it follows their edits.
//!
//! Summing every collider again after each edit would make building a large body quadratic. So a body of many
//! colliders keeps its sums, and the work that depends on its new centre of mass is left to the next step.

use physics_core::internal::Id;
use physics_core::keep::Keep;
use physics_core::{BodyId, BodyKind, BodySet, Error, MassProperties, Result, Vector};

use super::ContactSet;
use super::reach::{reach_of, size_of, swing_of};
use crate::{Collider, ColliderRef};

/// A body with up to this many colliders is summed and measured anew after each edit.
const FEW: usize = 16;
/// Sums are made anew once they have shrunk to this share of their peak, before cancellation costs them digits.
const CANCELLATION: f64 = 1e-3;

/// What one collider adds to its body.
#[derive(Clone, Copy)]
pub(super) struct Share {
    /// Whether it is enabled and no sensor.
    pub is_solid: bool,
    pub mass: Option<MassProperties>,
}

impl Share {
    pub fn of_new(collider: &Collider) -> Result<Self> {
        Ok(Self { is_solid: collider.is_solid(), mass: collider.mass_properties()? })
    }

    pub fn of(collider: ColliderRef<'_>) -> Self {
        Self { is_solid: collider.is_enabled() && !collider.is_sensor(), mass: collider.mass_properties() }
    }
}

/// The running sums of a body's colliders: first those that are not solid, and then those that are.
#[derive(Clone, Copy, Debug, Default, Keep)]
pub(super) struct Tally {
    sums: [MassProperties; 2],
    /// The greatest mass and trace of inertia that each has had.
    peaks: [[f64; 2]; 2],
}

impl Tally {
    pub fn with(mut self, shares: impl IntoIterator<Item = Share>) -> Self {
        for Share { is_solid, mass } in shares {
            let (sum, peak) = (&mut self.sums[usize::from(is_solid)], &mut self.peaks[usize::from(is_solid)]);
            *sum = [*sum].into_iter().chain(mass).sum();
            *peak = [peak[0].max(sum.mass()), peak[1].max(sum.inertia().trace())];
        }
        self
    }

    /// `None` if too little is left to be exact.
    fn without(mut self, share: Share) -> Option<Self> {
        let Some(part) = share.mass.filter(|part| part.mass() > 0.0) else { return Some(self) };
        let (sum, peak) = (&mut self.sums[usize::from(share.is_solid)], self.peaks[usize::from(share.is_solid)]);
        *sum = sum.without(part);
        (sum.mass() > CANCELLATION * peak[0] && sum.inertia().trace() > CANCELLATION * peak[1]).then_some(self)
    }

    /// Sensors and disabled colliders count only if no other has any mass.
    pub fn mass(&self) -> MassProperties {
        self.sums[usize::from(self.sums[1].mass() > 0.0)]
    }
}

/// Puts the reason in place of "its mass is 0", where a shape that looks solid has no volume.
pub(super) fn explain_no_mass(error: Error, colliders: &[Collider]) -> Error {
    let reason = |collider: &Collider| collider.checked_shape().ok()?.why_no_volume();
    match (&error, colliders.iter().find_map(reason)) {
        (Error::Invalid { item, key, value, .. }, Some(reason)) if key == "mass" && value == "0" => {
            let expected = "a closed solid for a dynamic body, unless the body is given its mass";
            Error::invalid(item, "shape", format_args!("without a volume: {reason}"), expected)
        }
        _ => error,
    }
}

impl ContactSet {
    /// The mass of a body's colliders, in its frame.
    #[doc(hidden)]
    pub fn mass_of_colliders(&self, body: BodyId) -> Result<MassProperties> {
        Ok(self.tally_without(body, &[]).mass())
    }

    /// The sums that a body would have without the `removed` colliders, whose indices rise, and with those `added`.
    /// It refuses a mass that no body can have. A fixed body, which may have thousands, is left until it is freed.
    pub(super) fn check_mass(
        &self,
        id: BodyId,
        removed: &[u32],
        added: impl IntoIterator<Item = Result<Share>>,
        bodies: &BodySet,
    ) -> Result<Option<Tally>> {
        let body = bodies.get(id)?;
        if body.kind() == BodyKind::Fixed {
            return Ok(None);
        }
        let tally = added.into_iter().try_fold(self.tally_without(id, removed), |all, share| Ok(all.with([share?])))?;
        body.mass_source().resolve(tally.mass(), id).map(|_| Some(tally))
    }

    fn tally_without(&self, body: BodyId, removed: &[u32]) -> Tally {
        let share = |&collider: &u32| Share::of(self.colliders.view(collider));
        let kept = self.place_of_tally(body.index()).ok().map(|place| self.tallies[place].1);
        kept.and_then(|kept| removed.iter().map(share).try_fold(kept, Tally::without)).unwrap_or_else(|| {
            let staying = self.collider_indices(body.index()).iter().filter(|it| removed.binary_search(it).is_err());
            Tally::default().with(staying.map(share))
        })
    }

    fn place_of_tally(&self, body: u32) -> Result<usize, usize> {
        self.tallies.binary_search_by_key(&body, |kept| kept.0)
    }

    pub(super) fn keep_tally(&mut self, body: u32, tally: Option<Tally>) {
        match (self.place_of_tally(body), tally) {
            (Ok(place), Some(tally)) => self.tallies[place].1 = tally,
            (Err(place), Some(tally)) => self.tallies.insert(place, (body, tally)),
            (Ok(place), None) => _ = self.tallies.remove(place),
            (Err(_), None) => {}
        }
    }

    /// Gives a body the mass that [`check_mass`](Self::check_mass) found, once its colliders have been edited.
    /// `placed` are those that are new or have changed.
    pub(super) fn update_mass(
        &mut self,
        id: BodyId,
        tally: Option<Tally>,
        placed: &[u32],
        bodies: &mut BodySet,
    ) -> Result<()> {
        let (index, has_many) = (id.index(), self.collider_indices(id.index()).len() > FEW);
        self.keep_tally(index, tally.filter(|_| has_many));
        let Some(tally) = tally else { return Ok(()) };
        let centre = bodies[index].local_centre_of_mass();
        bodies.set_mass(id, bodies[index].mass_source(), tally.mass())?;
        bodies.disturb(index);
        if !has_many {
            self.review_body(index, bodies);
            return Ok(());
        }
        // Until the next step, its measures are only upper bounds.
        let (body, shift) = (&bodies[index], (bodies[index].local_centre_of_mass() - centre).norm());
        let (mut reach, attached) = (body.reach() + shift, &mut self.attached[index as usize]);
        (attached.swing, attached.symmetry_axis) = (attached.swing + shift, Vector::zeros());
        for placed in placed.iter().map(|&collider| self.colliders.placed(collider)) {
            reach = reach.max(reach_of(placed, body));
            attached.swing = attached.swing.max(swing_of(placed, body));
            attached.size = attached.size.min(size_of(placed));
        }
        bodies.set_reach(index, reach);
        self.reshaped.extend((self.reshaped.last() != Some(&id)).then_some(id));
        Ok(())
    }

    /// Measures the bodies of many colliders that were edited, and has their contacts found about their new centres.
    pub(super) fn follow_reshaped(&mut self, bodies: &mut BodySet) {
        let mut reshaped = std::mem::take(&mut self.reshaped);
        reshaped.sort_unstable();
        reshaped.dedup();
        for id in reshaped {
            let Ok(body) = bodies.index_of(id) else { continue };
            self.cover(bodies);
            self.measure(body, bodies);
            self.table.motion_cache.forget(body);
            for &collider in &self.attached[body as usize].colliders {
                let swing = swing_of(self.colliders.placed(collider), &bodies[body]);
                for &pair in self.table.lists.get(collider as usize).into_iter().flatten() {
                    self.table.watches[pair as usize].stir();
                    let pair = &mut self.table.pairs[pair as usize];
                    (pair.swings[usize::from(pair.colliders[1] == collider)], pair.outdated) = (swing, true);
                }
            }
        }
    }
}
