//! Changing a joint while the simulation runs.

use std::any::{Any, type_name};
use std::f32::consts::TAU;

use physics_constraints::sparse::SparseJoint;
use physics_core::internal::{Check, Id};
use physics_core::{BodySet, Error, JointId, Result, Softness};

use super::{Entry, JointRef, JointSet};
use crate::builder::{Definition, Settings};

/// Changes one joint. A change wakes its bodies, unless it writes the values that were there.
pub struct JointMut<'a> {
    pub(super) set: &'a mut JointSet,
    pub(super) bodies: &'a mut BodySet,
    pub(super) id: JointId,
}

impl std::fmt::Debug for JointMut<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("JointMut").field("id", &self.id).finish_non_exhaustive()
    }
}

impl JointMut<'_> {
    /// Reads the joint.
    pub fn view(&self) -> JointRef<'_> {
        JointRef { set: self.set, bodies: self.bodies, id: self.id }
    }

    /// Changes the joint by its own type's methods or fields: `modify(|hinge: Hinge| hinge.friction(2.0))`.
    ///
    /// It keeps its count of turns and the forces that it holds. A custom joint's bodies always wake.
    pub fn modify<J: Any + Clone>(&mut self, change: impl FnOnce(J) -> J) -> Result<()> {
        let wrong = || Error::invalid(self.id, "kind", self.view().kind(), type_name::<J>());
        let changed = change(self.view().get::<J>().ok_or_else(wrong)?.clone());
        let mut entry = self.entry().clone();
        match (&mut entry.definition, &self.entry().definition) {
            (Definition::BuiltIn(kind), Definition::BuiltIn(before)) => {
                *kind.as_any_mut().downcast_mut().ok_or_else(wrong)? = changed;
                if kind == before {
                    return Ok(());
                }
            }
            (Definition::Custom(joint), _) => *joint = joint.with(&changed).ok_or_else(wrong)?,
            _ => return Err(wrong()),
        }
        self.replace(entry)
    }

    /// Switches it off or on. While it is off, it holds nothing and its bodies collide.
    pub fn set_enabled(&mut self, enabled: bool) -> Result<()> {
        self.change(|settings| settings.enabled = enabled)
    }

    /// Makes a broken joint hold again, which pulls its bodies back together.
    pub fn mend(&mut self) -> Result<()> {
        if self.entry().broken { self.replace(Entry { broken: false, ..self.entry().clone() }) } else { Ok(()) }
    }

    /// Counts whole turns anew, so that the first [`angles`](JointRef::angles) come as near to these as the bodies'
    /// poses allow, in rad. Poses tell an angle only up to whole turns. Nothing moves.
    pub fn recount_turns<const N: usize>(&mut self, angles: [f32; N]) -> Result<()> {
        let (view, index) = (self.view(), self.id.index());
        angles.iter().try_for_each(|&angle| Check(view.kind()).finite("angles", angle).map(drop))?;
        let present = view.angular().into_iter().zip(view.angles());
        let constraint = &mut self.set.joint_constraints[index as usize];
        for ((coordinate, now), wanted) in present.zip(angles) {
            let Some(place) = coordinate.turns_at().filter(|_| constraint.layout.state == 1) else { continue };
            let turns = ((wanted - now) / TAU).round();
            constraint.parameters[0][place + 1] += turns;
            if turns != 0.0 {
                self.set.entries[index].indices().for_each(|body| self.bodies.disturb(body));
            }
        }
        Ok(())
    }

    /// Makes it yield, or with `None` makes it rigid.
    pub fn set_softness(&mut self, softness: impl Into<Option<Softness>>) -> Result<()> {
        self.change(|settings| settings.softness = softness.into())
    }

    /// Sets the force at which it breaks, in N. It may be infinite.
    pub fn set_break_force(&mut self, force: f32) -> Result<()> {
        self.change(|settings| settings.strength[0] = force)
    }

    /// Sets the torque at which it breaks, in N m. It may be infinite.
    pub fn set_break_torque(&mut self, torque: f32) -> Result<()> {
        self.change(|settings| settings.strength[1] = torque)
    }

    /// Lets its bodies collide with each other, or stops that.
    pub fn set_collide(&mut self, collide: bool) -> Result<()> {
        self.change(|settings| settings.collide = collide)
    }

    /// Gives it this many sweeps in each of the solver's passes, up to 255. With 0, the solver decides.
    pub fn set_iterations(&mut self, iterations: u32) -> Result<()> {
        self.change(|settings| settings.iterations = iterations)
    }

    /// Stores a number of your own. This wakes nothing.
    pub fn set_user_data(&mut self, data: u64) {
        self.set.entries[self.id.index()].settings.user_data = data;
    }

    pub(super) fn entry(&self) -> &Entry {
        &self.set.entries[self.id.index()]
    }

    fn change(&mut self, change: impl FnOnce(&mut Settings)) -> Result<()> {
        let mut settings = self.entry().settings;
        change(&mut settings);
        settings.validate(self.view().kind())?;
        if settings == self.entry().settings {
            Ok(())
        } else {
            self.replace(Entry { settings, ..self.entry().clone() })
        }
    }

    pub(super) fn replace(&mut self, mut entry: Entry) -> Result<()> {
        let (index, separated, mut unused) = (self.id.index(), self.entry().separates(), SparseJoint::default());
        entry.bodies.iter().flatten().try_for_each(|&body| self.bodies.index_of(body).map(drop))?;
        let sparse = self.set.sparse.get_mut(index as usize).unwrap_or(&mut unused);
        entry.lower(&mut self.set.joint_constraints[index as usize], sparse, self.bodies)?;
        self.set.entries[index] = entry;
        self.set.note_change(index, separated, self.bodies);
        Ok(())
    }
}
