//! Which joints a step solves, and what happens to them before and after it.

use physics_constraints::ConstraintSet;
use physics_constraints::contact::WORLD;
use physics_constraints::joint::{JointConstraint, JointLink};
use physics_constraints::roles::{Contacts, Joints, Role};
use physics_constraints::sparse::Linked;
use physics_core::internal::Id;
use physics_core::internal::lanes::{AHEAD, prefetch};
use physics_core::{BodyKind, BodySet, Vector};

use super::JointSet;
use super::lower::follow_poses;
use crate::builder::Definition;

/// A motor that reaches under this share of its speed has stalled, and lets its bodies sleep.
const STALLED: f32 = 0.1;

impl ConstraintSet for JointSet {
    fn role(&mut self) -> Role<'_> {
        Role::Joints(self)
    }
}

impl Joints for JointSet {
    fn pass_exclusions(&mut self, contacts: &mut dyn Contacts, bodies: &mut BodySet) {
        self.exclusions.drain(..).for_each(|(pair, separates)| contacts.follow_joint(pair, separates, bodies));
    }

    fn follow_body(&mut self, body: u32, edited: bool, bodies: &mut BodySet) {
        for place in 0..self.indices_of(body).len() {
            let index = self.of_body[body as usize][place];
            self.relink(index, edited && self.entries[index].acts(), bodies);
        }
    }

    fn begin(&mut self, bodies: &mut BodySet) {
        for place in 0..self.broken.len() {
            if self.entries.get(self.broken[place]).is_ok_and(|entry| entry.broken) {
                self.unload(self.broken[place].index());
            }
        }
        self.broken.clear();
        if std::mem::take(&mut self.links_outdated) {
            self.active.refresh();
            self.links.clear();
            self.sparse_links.clear();
            for &index in self.active.list() {
                match self.sparse.get(index as usize) {
                    Some(joint) if joint.source.is_some() => self.sparse_links.push(index),
                    _ => self.links.push(JointLink::new(index, &self.joint_constraints[index as usize])),
                }
            }
        }
        self.watched.refresh();
        for (place, &index) in self.watched.list().iter().enumerate() {
            if let Some(&later) = self.watched.list().get(place + AHEAD) {
                prefetch(&self.entries[later]);
                prefetch(&self.joint_constraints[later as usize]);
            }
            let (entry, constraint) = (&self.entries[index], &mut self.joint_constraints[index as usize]);
            let restless = match &entry.definition {
                Definition::Custom(joint) => joint.keeps_awake(),
                Definition::BuiltIn(kind) => {
                    follow_poses(kind, constraint, bodies);
                    entry.running.is_some_and(|speed| relative_speed(constraint, bodies) > STALLED * speed)
                }
            };
            entry.indices().filter(|_| restless).for_each(|body| bodies.disturb(body));
        }
    }

    fn lend(&mut self) -> Linked<'_> {
        let Self { joint_constraints, links, sparse, sparse_links, .. } = self;
        Linked { joint_constraints, links, sparse, sparse_links }
    }

    fn joined_to(&self, body: u32, bodies: &BodySet) -> smallvec::SmallVec<[u32; 8]> {
        let joints = self.indices_of(body).iter().map(|&index| &self.entries[index]).filter(|entry| entry.acts());
        let others = joints.flat_map(|entry| entry.indices());
        others.filter(|&other| other != body && bodies[other].kind() == BodyKind::Dynamic).collect()
    }

    fn holds(&self, body: u32) -> bool {
        self.indices_of(body).iter().any(|&index| self.entries[index].acts())
    }

    fn end(&mut self, bodies: &mut BodySet) {
        for place in 0..self.watched.list().len() {
            let index = self.watched.list()[place];
            let ([force, torque], entry) = (self.load(index), &mut self.entries[index]);
            let [most_force, most_torque] = entry.settings.strength;
            let has_given_way = std::mem::take(&mut self.joint_constraints[index as usize].has_given_way);
            if entry.acts() && (has_given_way || force.norm() > most_force || torque.norm() > most_torque) {
                let separated = entry.separates();
                entry.broken = true;
                self.broken.push(self.entries.id_at(index));
                self.note_change(index, separated, bodies);
            }
        }
    }
}

impl JointSet {
    /// Decides whether steps solve a joint, and wakes the bodies that it then needs, or all if it was `edited`.
    pub(super) fn relink(&mut self, index: u32, edited: bool, bodies: &mut BodySet) {
        let entry = &self.entries[index];
        let ends = entry.bodies.iter().flatten().filter_map(|&body| bodies.index_of(body).ok());
        let ends: smallvec::SmallVec<[u32; 4]> = ends.collect();
        if edited {
            ends.iter().for_each(|&body| bodies.disturb(body));
        }
        let whole = ends.len() == entry.indices().count() && ends.iter().all(|&body| bodies[body].is_enabled());
        let acts = entry.acts() && whole && ends.iter().any(|&body| bodies[body].kind() == BodyKind::Dynamic);
        let active = acts && ends.iter().any(|&body| bodies[body].is_moving());
        if active {
            ends.iter().for_each(|&body| _ = bodies.wake(body));
        }
        self.watched.set(index, active && entry.watched);
        let linked = self.links.binary_search_by_key(&index, |link| link.constraint).map(|place| self.links[place]);
        let changed = edited && active && linked != Ok(JointLink::new(index, &self.joint_constraints[index as usize]));
        self.links_outdated |= self.active.set(index, active) || changed;
        // A joint that has just broken still shows the load that broke it, unless that ran away.
        let shows_load = acts || self.entries[index].broken && self.has_finite_load(index);
        if !shows_load {
            self.unload(index);
        }
    }

    /// The force and the torque of the last step.
    pub(super) fn load(&self, index: u32) -> [Vector; 2] {
        match &self.entries[index].definition {
            Definition::BuiltIn(_) => {
                [self.joint_constraints[index as usize].force, self.joint_constraints[index as usize].torque]
            }
            Definition::Custom(_) => self.sparse[index as usize].load,
        }
    }

    fn has_finite_load(&self, index: u32) -> bool {
        let warm_start = self.joint_constraints[index as usize].warm_start.as_flattened();
        self.load(index).iter().flatten().chain(warm_start).all(|part| part.is_finite())
    }

    pub(super) fn unload(&mut self, index: u32) {
        let constraint = &mut self.joint_constraints[index as usize];
        (constraint.force, constraint.torque) = (Vector::zeros(), Vector::zeros());
        constraint.warm_start.fill([0.0; 4]);
        if let Some(joint) = self.sparse.get_mut(index as usize) {
            joint.load = [Vector::zeros(); 2];
            joint.warm_start.clear();
        }
    }
}

/// The larger of the bodies' relative speed and spin.
fn relative_speed(constraint: &JointConstraint, bodies: &BodySet) -> f32 {
    let [first, second] = constraint.frames.map(|frame| match frame.body {
        WORLD => [Vector::zeros(); 2],
        body => [bodies[body].velocity(), bodies[body].angular_velocity()],
    });
    (second[0] - first[0]).norm().max((second[1] - first[1]).norm())
}
