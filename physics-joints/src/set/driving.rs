//! What a robot asks of its joints. It changes their loads before every step, so that must cost little.

use std::f64::consts::TAU;

use physics_core::internal::{Check, Id};
use physics_core::{JointId, Result};

use super::{JointMut, JointSet};
use crate::Axis;
use crate::builder::Definition;
use crate::kernel::{Family, Role, Roles};
use crate::recipe::pack_axis;

#[doc(hidden)]
impl JointMut<'_> {
    /// Changes one axis of a hinge, a slider or a gimbal, by its slot. Other joints stay as they are.
    pub fn modify_axis(&mut self, slot: usize, change: impl FnOnce(Axis) -> Axis) -> Result<()> {
        let index = self.id.index();
        let (entry, constraint) = (&mut self.set.entries[index], &mut self.set.joint_constraints[index as usize]);
        let Definition::BuiltIn(kind) = &mut entry.definition else { return Ok(()) };
        let (name, Some(axis)) = (kind.name(), kind.axis_mut(slot)) else { return Ok(()) };
        let (before, after) = (*axis, change(*axis));
        if after == before {
            return Ok(());
        }
        after.validate(Check(name), "limits")?;
        let rows = |axis: Axis| {
            let passive = Axis { damping: 0.0, spring: 0.0, force: None, motor: None, ..axis };
            (passive, axis.is_loaded(), axis.motor.map(|motor| motor.speed))
        };
        if rows(after) != rows(before) || entry.settings.softness.is_some() || after.locked {
            let mut entry = self.entry().clone();
            if let Definition::BuiltIn(kind) = &mut entry.definition {
                kind.axis_mut(slot).into_iter().for_each(|axis| *axis = after);
            }
            return self.replace(entry);
        }

        *axis = after;
        let (layout, roles) = (constraint.layout, Roles(constraint.layout.variant));
        let quads = [(Role::Limit, 2), (Role::Rotor, 1), (Role::Damper, 1), (Role::Friction, 1), (Role::Motor, 2)];
        let earlier: usize = quads.into_iter().map(|(role, count)| count * roles.before(slot, role)).sum();
        let mut places =
            constraint.parameters[usize::from(layout.state) + Family::of(layout).constants() + earlier..].iter_mut();
        pack_axis(&after, slot, roles, |quad| places.next().into_iter().for_each(|place| *place = quad));
        if roles.has(slot, Role::Damper) {
            // The first half kick applies the stored force. Were that the old one, the change would come too early.
            let row = roles.count(Role::Hold) + roles.count(Role::Rotor) + roles.before(slot, Role::Damper);
            constraint.warm_start[2 * usize::from(layout.point) + row / 2][row % 2 * 2] +=
                after.force.unwrap_or(0.0) - before.force.unwrap_or(0.0);
        }
        entry.indices().for_each(|body| self.bodies.disturb(body));
        Ok(())
    }

    /// Forgets its forces, after its bodies were placed anew. `state` is a custom joint's, or else the angles about x
    /// and y with their whole turns, in rad.
    pub fn restart(&mut self, state: &[f64]) {
        let index = self.id.index();
        self.set.unload(index);
        if let Some(joint) = self.set.sparse.get_mut(index as usize) {
            joint.state.iter_mut().zip(state).for_each(|(to, from)| *to = *from);
        }
        let constraint = &mut self.set.joint_constraints[index as usize];
        if constraint.layout.state == 1 {
            for (counted, &angle) in constraint.parameters[0].chunks_mut(2).zip(state) {
                let part = libm::remainder(angle, TAU);
                counted.copy_from_slice(&[part as f32, ((angle - part) / TAU).round() as f32]);
            }
        }
    }
}

#[doc(hidden)]
impl JointSet {
    /// The angles about x and y as the last step left them, with their whole turns, in rad.
    #[inline]
    pub fn counted_angles(&self, id: JointId) -> Option<[f64; 2]> {
        let constraint = &self.joint_constraints[self.entries.index_of(id).ok()? as usize];
        let [first, turns, second, more] = constraint.parameters.first().filter(|_| constraint.layout.state == 1)?;
        Some([(first, turns), (second, more)].map(|(&part, &turns)| f64::from(part) + f64::from(turns) * TAU))
    }
}
