//! Wheels on soft bodies: links that the world adds to a step, between a rigid body and the face under it.

use physics_constraints::particles::{Link, LinkSurface, Side};
use physics_core::internal::Id;
use physics_core::math::offset;
use physics_core::{BodySet, Vector};

use super::{SoftBodySet, SoftHit};
use crate::contact::{self, Key};

/// A spring and a stop by which a body stands on a soft one for a step.
#[derive(Clone, Copy, Debug)]
pub struct Foot {
    /// Where it stands.
    pub hit: SoftHit,
    /// The index of an awake dynamic body, and which of that body's feet it is.
    pub body: u32,
    /// See `body`.
    pub number: u32,
    /// Of the spring and of the stop, along the normal, in m.
    pub gaps: [f32; 2],
    /// In N/m and N s/m.
    pub spring: [f32; 2],
    /// The load that it starts from, in N.
    pub load: f32,
    /// The coefficient of friction across its heading, and the share of that which it has along it.
    pub friction: [f32; 2],
    /// A unit vector.
    pub heading: Vector,
    /// How hard it pushes its body along that, and the soft body the other way, in N.
    pub drive: f32,
}

impl Foot {
    /// An attachment has three axes, and the numbers after those name a foot's links.
    fn key(&self, link: u32) -> Key {
        Key::Attachment { body: self.body, vertex: self.number, axis: 3 + link }
    }
}

#[doc(hidden)]
impl SoftBodySet {
    /// Adds a foot once the contacts are found, and says whether it could: not if the soft body is asleep. The caller gives
    /// the rigid body its drive.
    pub fn add_foot(&mut self, foot: &Foot, bodies: &BodySet) -> bool {
        let (index, SoftHit { vertices: [a, b, c], weights: [x, y, z], point, normal, .. }) =
            (foot.hit.soft.index(), foot.hit);
        let (state, group) = (&mut self.states[index], &mut self.groups[index as usize]);
        if !group.active {
            return false;
        }
        let arm = offset(bodies[foot.body].centre_of_mass(), point);
        for (number, gap) in (0..).zip(foot.gaps) {
            let mut link = contact::link(foot.key(number), Side::Body(foot.body), [-normal, arm], gap, state.radius());
            (link.particles, link.weights, link.friction) = ([a, b, c, 0], [x, y, z, 0.0], foot.friction[0]);
            let spring = (number == 0).then_some(foot.spring);
            match spring {
                Some(_) => (link.tolerance, link.force) = (f32::MAX, -normal * foot.load),
                None => link.slack = (-gap).max(0.0),
            }
            link.surface = group.surfaces.len() as u32;
            group.links.push(link);
            group.surfaces.push(LinkSurface {
                grain: foot.heading,
                grain_ratio: foot.friction[1],
                spring,
                ..Default::default()
            });
        }
        for (vertex, weight) in [a, b, c].map(|vertex| vertex as usize).into_iter().zip([x, y, z]) {
            group.accelerations[vertex] -= foot.heading * (foot.drive * weight * group.inverse_masses[vertex]);
        }
        group.ties.push(foot.body);
        state.sort_ties(group);
        true
    }

    /// The mean force of a foot's links on its body in the step that was just solved, in N.
    pub fn force_on(&self, foot: &Foot) -> Vector {
        let keys: [[u32; 4]; 2] = [0, 1].map(|link| foot.key(link).into());
        let is_own = |link: &&Link| keys.contains(&link.key);
        let links = self.groups[foot.hit.soft.index() as usize].links.iter().rev().filter(is_own).take(2);
        -links.map(|link| link.mean_force).sum::<Vector>()
    }
}
