//! All the soft bodies of a simulation.

mod clamping;
mod edit;
mod feet;
mod hook;
mod jumps;
mod linking;
mod passing;
mod ray;
mod rebuild;
mod repair;
mod role;
mod stepping;
mod sweep;
mod view;
mod water;

pub use edit::SoftBodyMut;
pub use feet::Foot;
pub use hook::SoftContact;
use physics_constraints::particles::Group;
use physics_core::internal::{Arena, Id};
use physics_core::keep::{CloneInPlace, Keep};
use physics_core::{BodySet, Result, SoftBodyId};
pub use ray::SoftHit;
pub use rebuild::Wear;
pub use view::{BeamState, SoftBodyRef};
pub use water::Pool;

use crate::state::State;
use crate::{SoftBody, SoftEvent, SoftEventKind};

/// Soft bodies under their ids.
///
/// Each has a hidden stand-in in a [`BodySet`], by which it joins islands and sleeps with them. So a set must always
/// be used with the same body set.
#[derive(CloneInPlace, Debug, Default, Keep)]
pub struct SoftBodySet {
    states: Arena<SoftBodyId, State>,
    /// By index. Those of free places are empty.
    groups: Vec<Group>,
    events: Vec<SoftEvent>,
    /// How many of the events have been reported already.
    reported: usize,
    steps: u64,
    #[keep(scratch)]
    storage: linking::Storage,
    #[keep(scratch)]
    wetting: Vec<water::Wetting>,
}

impl SoftBodySet {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a soft body, and wakes the bodies that it is attached to.
    pub fn insert(&mut self, SoftBody(mut recipe): SoftBody, bodies: &mut BodySet) -> Result<SoftBodyId> {
        recipe.settle()?;
        let attachments = std::mem::take(&mut recipe.attachments);
        attachments.iter().try_for_each(|&(_, body)| bodies.get(body).map(drop))?;
        let (state, group) = State::new(recipe, bodies.insert_proxy()?);
        let id = self.states.insert(state);
        self.groups.resize_with(self.states.places().len(), Group::default);
        self.groups[id.index() as usize] = group;
        let mut soft = self.get_mut(id, bodies)?;
        attachments.into_iter().try_for_each(|(vertex, body)| soft.attach(vertex, body))?;
        soft.follow_with_proxy();
        Ok(id)
    }

    /// Takes a soft body out. What it touched wakes, and its contacts end in the next step's events.
    pub fn remove(&mut self, id: SoftBodyId, bodies: &mut BodySet) -> Result<()> {
        let index = self.states.index_of(id)?;
        self.end_touches(index);
        self.states.remove(id)?;
        bodies.remove_proxy(std::mem::take(&mut self.groups[index as usize]).proxy)
    }

    /// Reads a soft body.
    pub fn get<'a>(&'a self, id: SoftBodyId, bodies: &'a BodySet) -> Result<SoftBodyRef<'a>> {
        let index = self.states.index_of(id)?;
        Ok(SoftBodyRef { id, state: &self.states[index], group: &self.groups[index as usize], bodies })
    }

    /// Changes a soft body.
    pub fn get_mut<'a>(&'a mut self, id: SoftBodyId, bodies: &'a mut BodySet) -> Result<SoftBodyMut<'a>> {
        self.states.index_of(id).map(|_| SoftBodyMut { set: self, id, bodies })
    }

    /// Every soft body, in an order that depends only on the calls made so far.
    pub fn iter<'a>(&'a self, bodies: &'a BodySet) -> impl Iterator<Item = SoftBodyRef<'a>> {
        self.states.iter().map(|(id, state)| SoftBodyRef {
            id,
            state,
            group: &self.groups[id.index() as usize],
            bodies,
        })
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.states.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.states.is_empty()
    }

    /// The events of the last step, beginning with those of the edits before it. The next step replaces them.
    pub fn events(&self) -> &[SoftEvent] {
        &self.events[..self.reported]
    }

    fn exists(&self, index: u32) -> bool {
        self.states.places()[index as usize].is_some()
    }

    fn tell(&mut self, index: u32, kind: SoftEventKind) {
        let (soft, user_data) = (self.states.id_at(index), self.states[index].recipe.settings.user_data);
        self.events.push(SoftEvent { step: self.steps + 1, soft, user_data, kind });
    }

    /// For a body that leaves the simulation.
    fn end_touches(&mut self, index: u32) {
        std::mem::take(&mut self.states[index].touches)
            .into_iter()
            .for_each(|partner| self.tell(index, partner.event(false)));
        let group = &mut self.groups[index as usize];
        group.links.clear();
        group.ties.clear();
    }
}
