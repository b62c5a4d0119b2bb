//! Checking soft bodies that were read from a file, and making their elements and surfaces again.

use physics_constraints::contact::WORLD;
use physics_constraints::each_kind;
use physics_constraints::particles::{Element, Group, Side};
use physics_core::internal::{Check, Id};
use physics_core::keep::{Keep, require};
use physics_core::math::offset;
use physics_core::{BodySet, Result};

use super::SoftBodySet;
use crate::contact::Motion;
use crate::state::State;
use crate::{SoftKind, skin, topology};

/// What has become of a beam.
#[derive(Clone, Copy, Debug, Keep)]
pub struct Wear {
    /// At rest, in m.
    length: f32,
    broken: bool,
}

#[doc(hidden)]
impl SoftBodySet {
    /// By index: the lasting part of the elements.
    pub fn wear(&self) -> Vec<Vec<Wear>> {
        let of = |(state, group): (&Option<State>, &Group)| {
            let has_beams = state.as_ref().is_some_and(|state| state.recipe.kind == SoftKind::Beams);
            let beams = group.elements.edges.iter().take_while(|_| has_beams);
            beams.map(|edge| Wear { length: edge.shape[0], broken: edge.stiffness[0] == 0.0 }).collect()
        };
        self.states.places().iter().zip(&self.groups).map(of).collect()
    }

    /// Checks a set that was read from a file, and rebuilds what was left out.
    pub fn rebuild(&mut self, wear: &[Vec<Wear>], bodies: &BodySet) -> Result<()> {
        let places = self.states.places().len();
        let agree = [self.groups.len(), wear.len()] == [places; 2] && self.reported <= self.events.len();
        require(agree && self.steps < u64::MAX / 2, "the soft bodies")?;
        let mut proxies = Vec::new();
        for ((state, group), wear) in self.states.places_mut().iter_mut().zip(&mut self.groups).zip(wear) {
            match state {
                Some(state) => state.check_and_rebuild(group, wear, bodies).map(|()| proxies.push(group.proxy))?,
                None => *group = Group::default(),
            }
        }
        let hidden = |&index: &u32| bodies.at(index).is_some() && bodies.get(bodies.id_at(index)).is_err();
        let stand_ins = Vec::from_iter((0..bodies.places() as u32).filter(hidden));
        require(physics_core::keep::same_members(&proxies, &stand_ins), "the soft bodies' stand-ins")?;
        // The last step's links only hand their forces on, and may name what has been removed since.
        let named = |(id, _)| self.groups[Id::index(id) as usize].links.iter().map(|link| link.side);
        let in_range = |side| match side {
            Side::Body(body) => body == WORLD || (body as usize) < bodies.places(),
            Side::Group { index, own } => (index as usize) < places && own <= 4,
        };
        require(self.states.iter().flat_map(named).all(in_range), "a soft body's contacts")
    }
}

impl State {
    fn check_and_rebuild(&mut self, group: &mut Group, wear: &[Wear], bodies: &BodySet) -> Result<()> {
        self.check(group, bodies)?;
        let (vertices, tetrahedra) = (&self.recipe.vertices, &self.recipe.tetrahedra);
        let count = vertices.len();
        self.rest = vertices.iter().map(|&vertex| offset(vertices[0], vertex)).collect();
        self.boundary = topology::boundary(vertices, tetrahedra);
        self.bindings =
            self.recipe.skin.as_ref().map_or_else(Vec::new, |skin| skin::bind(&skin.0, vertices, tetrahedra));
        let (motion, step_rate) = (std::mem::replace(&mut self.motion, Motion::new(count)), group.step_rate);
        let (stored, slack) = (std::mem::take(&mut group.elements), std::mem::take(&mut group.slack));
        // A step that the solver refused leaves a moving pin with its speed, which a rebuild would take away.
        let velocities = group.velocities.clone();
        self.rebuild(group);
        self.moves.iter().for_each(|&(pin, _)| group.velocities[pin as usize] = velocities[pin as usize]);

        each_kind!([ref mut made = group.elements, ref stored = stored] take_forces(made, stored));
        // Each step aims these anew, and keeps only their forces.
        group.elements.leashes = stored.leashes;
        require(wear.len() == self.recipe.beams.len(), "a soft body's beams")?;
        for (edge, wear) in group.elements.edges.iter_mut().zip(wear) {
            edge.shape[0] = Check("beam").positive("length", wear.length)?;
            edge.stiffness[0] = if wear.broken { 0.0 } else { edge.stiffness[0] };
        }
        self.broken_beams = wear.iter().filter(|wear| wear.broken).count();
        if self.broken_beams > 0 {
            self.resurface(group);
        }
        if motion.fits(count) {
            require(step_rate.most > 0.0 && step_rate.most <= Self::MOST_RATE, "a soft body's step rate")?;
            require([0, group.elements.edges.len()].contains(&slack.len()), "a soft body's slack")?;
            (self.motion, group.step_rate, group.slack) = (motion, step_rate, slack);
            self.surface.fit(&self.motion.boxes);
        } else {
            group.slacken();
        }
        require(self.pushes.len() >= group.ties.len(), "a soft body's contacts")
    }

    fn check(&self, group: &Group, bodies: &BodySet) -> Result<()> {
        self.recipe.check_settled()?;
        let (count, check) = (self.recipe.vertices.len(), Check("soft body"));
        let lengths = [self.masses.len(), group.positions.len(), group.velocities.len()];
        require(lengths == [count; 3] && self.sources.len() <= count, "a soft body's vertices")?;
        self.masses.iter().try_for_each(|&mass| check.not_negative("masses", mass).map(drop))?;
        self.targets.iter().try_for_each(|target| check.not_negative("distance", target.radius).map(drop))?;
        self.attachments.iter().try_for_each(|held| bodies.get(held.body).map(drop))?;
        let mut named = (self.sources.iter().copied())
            .chain(self.attachments.iter().map(|held| held.vertex))
            .chain(self.targets.iter().map(|target| target.vertex))
            .chain(self.moves.iter().map(|&(pin, _)| pin))
            .chain(self.forces.iter().map(|&(vertex, _)| vertex));
        require(named.all(|vertex| (vertex as usize) < count), "a soft body's vertices")
    }
}

fn take_forces<const N: usize, const R: usize, const P: usize>(
    made: &mut [Element<N, R, P>],
    stored: &[Element<N, R, P>],
) {
    made.iter_mut().zip(stored).for_each(|(made, stored)| made.force = stored.force);
}
