//! What acts in a model's joints and on its links: actuators, tendons, limits, dry friction, equalities and drag.

use std::collections::BTreeSet;
use std::f64::consts::PI;

use physics_core::{LocalPose, Vector};
use physics_world::model::{Actuator, Equality, Length, Transmission};

use super::Plan;

/// One joint's part of a length.
#[derive(Clone, Copy)]
pub(crate) struct Term {
    pub position: usize,
    pub dof: usize,
    pub weight: f32,
}

/// Actuators on one hinge, slide or tendon, whose sum is clamped to one range.
pub(crate) struct Drive {
    pub terms: Vec<Term>,
    /// Each with whether its spring and damper are implicit. The others are worked out before the step.
    pub actuators: Vec<(usize, bool)>,
    pub range: Option<[f32; 2]>,
    /// With none, it is a steady force, or joins its dof's pivot.
    pub row: Option<usize>,
}

/// A constraint on a weighted sum of the joints.
pub(crate) struct JointRow {
    pub terms: Vec<Term>,
    pub law: Law,
    /// The dofs of its terms and their ancestors, falling.
    pub support: Vec<usize>,
}

pub(crate) enum Law {
    /// A drive's spring and damper, with the range of their force.
    Drive(Option<[f32; 2]>),
    /// A tendon's own, which is slack between two lengths.
    Spring {
        stiffness: f32,
        damping: f32,
        rest: [f32; 2],
    },
    /// The force that it takes to move.
    Friction(f32),
    Limit([f32; 2]),
    /// The sum is a polynomial of the leader's, each less its value at the rest positions.
    Follow {
        leader: Vec<Term>,
        rests: [f32; 2],
        coefficients: [f32; 5],
    },
}

/// Holds together the origins of a frame on each of two nodes, or else their axes.
pub(crate) struct Lock {
    pub equality: usize,
    pub nodes: [usize; 2],
    pub frames: [LocalPose; 2],
    pub is_angular: bool,
}

/// Gravity's compensation, and the drag of the fluid on a box with a link's inertia.
pub(crate) struct LinkLoad {
    pub link: usize,
    pub node: usize,
    /// The link's centre of mass and its principal axes, in the node's frame.
    pub centre: Vector,
    pub axes: [Vector; 3],
    /// For each kg, in N.
    pub lift: Vector,
    /// The force and the torque for each unit of speed; and by axis, for each unit of its square.
    pub viscous: [f32; 2],
    pub quadratic: [Vector; 2],
}

fn single(range: [f64; 2]) -> [f32; 2] {
    range.map(|end| end as f32)
}

impl Plan {
    pub(super) fn add_drives(&mut self) {
        let model = self.model.clone();
        for (index, joint) in model.joints.iter().enumerate() {
            if joint.kind.velocities() == 1 {
                self.add_actuators(Length::Joint(index), joint.force_range);
            }
            let (position, first) = (self.mounts[index].position, self.mounts[index].dof);
            for dof in (first..first + joint.kind.velocities()).filter(|_| joint.friction > 0.0) {
                self.add_row(vec![Term { position, dof, weight: 1.0 }], Law::Friction(joint.friction as f32));
            }
        }
        for (index, tendon) in model.tendons.iter().enumerate() {
            self.add_actuators(Length::Tendon(index), tendon.force_range);
            let (stiffness, damping) = (tendon.stiffness as f32, tendon.damping as f32);
            let laws = [
                (stiffness + damping > 0.0).then_some(Law::Spring { stiffness, damping, rest: single(tendon.rest) }),
                (tendon.friction > 0.0).then_some(Law::Friction(tendon.friction as f32)),
                tendon.range.map(|range| Law::Limit(single(range))),
            ];
            laws.into_iter().flatten().for_each(|law| self.add_row(self.terms(Length::Tendon(index)), law));
        }
        model.equalities.iter().enumerate().for_each(|(index, equality)| self.add_equality(index, equality));
        // A sweep leaves its last rows the most exact.
        for (index, range) in model.joints.iter().enumerate().filter_map(|(index, joint)| Some((index, joint.range?))) {
            self.add_row(self.terms(Length::Joint(index)), Law::Limit(single(range)));
        }
        self.link_loads = (0..model.links.len()).filter_map(|link| self.link_load(link)).collect();
    }

    fn terms(&self, length: Length) -> Vec<Term> {
        let term = |&(joint, weight): &(usize, f64)| Term {
            position: self.mounts[joint].position,
            dof: self.mounts[joint].dof,
            weight: weight as f32,
        };
        match length {
            Length::Joint(joint) => vec![term(&(joint, 1.0))],
            Length::Tendon(tendon) => self.model.tendons[tendon].terms.iter().map(term).collect(),
        }
    }

    fn add_row(&mut self, terms: Vec<Term>, law: Law) {
        let leader = if let Law::Follow { leader, .. } = &law { &leader[..] } else { &[] };
        let dofs = terms.iter().chain(leader).flat_map(|term| self.ancestors_of(term.dof).iter().chain([&term.dof]));
        let support = BTreeSet::from_iter(dofs.copied()).into_iter().rev().collect();
        self.rows.push(JointRow { terms, law, support });
    }

    /// `shared` is the range of their sum.
    fn add_actuators(&mut self, length: Length, shared: Option<[f64; 2]>) {
        let model = self.model.clone();
        let acts_here = |index: &usize| model.actuators[*index].transmission == Transmission::Length(length);
        let all = Vec::from_iter((0..model.actuators.len()).filter(acts_here));
        let is_steady = |own: &Actuator| own.gain[1..] == [0.0; 2] && own.bias[1..] == [0.0; 2];
        for group in all.chunks(if shared.is_some() { all.len().max(1) } else { 1 }) {
            let (mut range, mut actuators) = (shared, Vec::new());
            for &index in group {
                let own = &model.actuators[index];
                // One row cannot hold a cap within a cap, unless both are on the same force.
                let is_implicit = !is_steady(own) && (own.force_range.is_none() || group.len() == 1);
                if let Some(cap) = own.force_range.filter(|_| is_implicit) {
                    let [a, b] = cap.map(|end| end * own.gear[0]);
                    let within = |end: f64| shared.map_or(end, |[low, high]| end.clamp(low, high));
                    range = Some([a.min(b), a.max(b)].map(within));
                }
                actuators.push((index, is_implicit));
            }
            let needs_row = actuators.iter().any(|&(_, is_implicit)| is_implicit)
                && (range.is_some() || matches!(length, Length::Tendon(_)));
            let (range, row) = (range.map(single), needs_row.then_some(self.rows.len()));
            if needs_row {
                self.add_row(self.terms(length), Law::Drive(range));
            }
            self.drives.push(Drive { terms: self.terms(length), actuators, range, row });
        }
    }

    fn add_equality(&mut self, index: usize, equality: &Equality) {
        match *equality {
            Equality::Follow { follower, leader, coefficients, is_active: true, .. } => {
                let (terms, leader) = (self.terms(follower), leader.map(|it| self.terms(it)).unwrap_or_default());
                let positions = self.model.rest_positions();
                let rest = |terms: &[Term]| terms.iter().map(|it| it.weight * positions[it.position] as f32).sum();
                let (rests, coefficients) = ([rest(&terms), rest(&leader)], coefficients.map(|part| part as f32));
                self.add_row(terms, Law::Follow { leader, rests, coefficients });
            }
            Equality::Attach { links, frames, is_weld, is_active: true, .. } => {
                let nodes = links.map(|link| self.hosts[link].0);
                let frames = [0, 1].map(|side| (self.hosts[links[side]].1 * frames[side]).cast());
                let kinds =
                    [false, true].into_iter().filter(|&is_angular| nodes[0] != nodes[1] && (is_weld || !is_angular));
                self.locks.extend(kinds.map(|is_angular| Lock { equality: index, nodes, frames, is_angular }));
            }
            _ => {}
        }
    }

    /// The drag is MuJoCo's: Stokes's on a ball of the box's mean edge, and a quadratic one on each face.
    fn link_load(&self, index: usize) -> Option<LinkLoad> {
        let (model, link, (node, host)) = (&self.model, &self.model.links[index], self.hosts[index]);
        if node == 0 || link.mass == 0.0 || (link.gravity_compensation == 0.0 && model.density + model.viscosity == 0.0)
        {
            return None;
        }
        let frame = (host * link.inertial_frame).cast::<f32>();
        let edges = link.moments.map(|own| ((link.moments.sum() - 2.0 * own).max(1e-15) * 6.0 / link.mass).sqrt());
        let (size, fourth) =
            (edges.mean(), |side: usize| edges[side % 3] * edges[side % 3] * edges[side % 3] * edges[side % 3]);
        let faces = Vector::from_fn(|i, _| (model.density * edges[(i + 1) % 3] * edges[(i + 2) % 3] / 2.0) as f32);
        let paddles =
            Vector::from_fn(|i, _| (model.density * edges[i] * (fourth(i + 1) + fourth(i + 2)) / 64.0) as f32);
        Some(LinkLoad {
            link: index,
            node,
            centre: frame.translation.vector,
            axes: [0, 1, 2].map(|side| frame * Vector::ith(side, 1.0)),
            lift: self.gravity * -link.gravity_compensation as f32,
            viscous: single([3.0 * size, size * size * size].map(|it| PI * it * model.viscosity)),
            quadratic: [faces, paddles],
        })
    }
}
