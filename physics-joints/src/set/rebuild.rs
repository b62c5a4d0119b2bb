//! Checking joints that were read from a file, and making their rows again.

use physics_constraints::joint::JointConstraint;
use physics_constraints::sparse::SparseJoint;
use physics_core::internal::Id;
use physics_core::internal::lanes::Quad;
use physics_core::keep::{require, same_members};
use physics_core::{BodyKind, BodySet, Result};

use super::JointSet;
use crate::builder::Definition;

#[doc(hidden)]
impl JointSet {
    /// By joint index: the angles that are followed through whole turns. They are the lasting part of the constraints.
    pub fn turns(&self) -> Vec<Vec<Quad>> {
        let of = |(entry, constraint): (&Option<_>, &JointConstraint)| match entry {
            Some(_) => constraint.parameters[..constraint.layout.state.into()].to_vec(),
            None => Vec::new(),
        };
        self.entries.places().iter().zip(&self.joint_constraints).map(of).collect()
    }

    /// Checks a set that was read from a file, and rebuilds what was left out.
    pub fn rebuild(&mut self, turns: &[Vec<Quad>], bodies: &mut BodySet) -> Result<()> {
        let places = self.entries.places().len();
        require(turns.len() == places && self.sparse.len() <= places, "the joints")?;
        self.joint_constraints.resize_with(places, JointConstraint::default);
        let mut of_body = vec![Vec::new(); bodies.places().max(self.of_body.len())];
        let mut changing = vec![false; bodies.places()];
        for change in bodies.changes() {
            bodies.index_of(change.body).into_iter().for_each(|body| changing[body as usize] = true);
        }
        for index in Vec::from_iter(self.entries.iter().map(|(id, _)| id.index())) {
            self.rebuild_joint(index, &turns[index as usize], bodies)?;
            self.entries[index].indices().for_each(|body| of_body[body as usize].push(index));
            self.rebuild_link(index, &changing, bodies);
        }
        self.links_outdated = true;
        let agree = (0..).zip(&of_body).all(|(body, joints)| same_members(self.indices_of(body), joints));
        require(agree, "the joints of a body")?;
        self.exclusions.iter().flat_map(|(pair, _)| pair).try_for_each(|&body| bodies.get(body).map(drop))
    }

    fn rebuild_joint(&mut self, index: u32, turns: &[Quad], bodies: &BodySet) -> Result<()> {
        let (entry, mut unused) = (&mut self.entries[index], SparseJoint::default());
        entry.settings.validate(entry.definition.name())?;
        entry.bodies.iter().flatten().try_for_each(|&body| bodies.get(body).map(drop))?;
        let mut ends = Vec::from_iter(entry.bodies.iter().copied());
        ends.sort_unstable();
        require(!ends.is_empty() && ends.is_sorted_by(|a, b| a < b), "a joint's bodies")?;
        let sparse = self.sparse.get_mut(index as usize);
        let sparse = match &entry.definition {
            Definition::BuiltIn(_) => require(ends.len() == 2, "a joint's bodies").map(|()| &mut unused)?,
            Definition::Custom(joint) => {
                require(ends[0].is_some() && sparse.is_some(), "a custom joint")?;
                let sparse = sparse.unwrap_or(&mut unused);
                sparse.state.extend(joint.initial_state().into_iter().skip(sparse.state.len()));
                sparse
            }
        };
        let mut fresh = JointConstraint::default();
        entry.lower(&mut fresh, sparse, bodies)?;
        if turns.len() == usize::from(fresh.layout.state) {
            fresh.parameters[..turns.len()].copy_from_slice(turns);
        }
        let constraint = &mut self.joint_constraints[index as usize];
        constraint.warm_start.resize(fresh.warm_start.len(), [0.0; 4]);
        let JointConstraint { frames, layout, kernel, parameters, strength, .. } = fresh;
        *constraint = JointConstraint { frames, layout, kernel, parameters, strength, ..std::mem::take(constraint) };
        Ok(())
    }

    /// Decides whether steps solve a joint. A body that is still `changing` will have it reviewed before the next.
    fn rebuild_link(&mut self, index: u32, changing: &[bool], bodies: &mut BodySet) {
        let entry = &self.entries[index];
        let acts = entry.acts()
            && entry.indices().all(|body| bodies[body].is_enabled())
            && entry.indices().any(|body| bodies[body].kind() == BodyKind::Dynamic);
        let active = acts && entry.indices().any(|body| bodies[body].is_moving());
        if active && !entry.indices().any(|body| changing[body as usize]) {
            entry.indices().for_each(|body| _ = bodies.wake(body));
        }
        self.active.set(index, active);
        self.watched.set(index, active && entry.watched);
    }
}
