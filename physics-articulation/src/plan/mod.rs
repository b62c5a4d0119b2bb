//! A model, compiled for the lanes. It is the same for every world.
//!
//! Each degree of freedom (*dof*) moves one *node* of a tree, along an axis or about it. A ball joint is three nodes, and a
//! free joint six. Node 0 is the fixed frame, and dof `i` moves node `i + 1`. The last node of a joint lies at its anchor,
//! has its link's axes, and carries that link and all that are welded to it.

mod drives;
mod geoms;
mod masses;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use physics_core::{LocalPose, Result, Vector};
use physics_world::Model;
use physics_world::model::{Frame, JointKind, Keyframe, Quantity, Source};

pub(crate) use self::drives::{Drive, JointRow, Law, LinkLoad, Lock, Term};
pub(crate) use self::geoms::{Geom, Grip, Pair, Test};
pub(crate) use self::masses::{Body, BodyMass};
use crate::BatchConfig;

pub(crate) struct Plan {
    pub model: Arc<Model>,
    pub config: BatchConfig,
    /// In s.
    pub time_step: f64,
    pub gravity: Vector,
    pub start: Keyframe,
    pub senses_acceleration: bool,
    /// By joint.
    pub mounts: Vec<Mount>,
    pub dofs: Vec<Dof>,
    /// Each dof's ancestors, nearest first. The factor's entries are laid out likewise.
    pub ancestors: Vec<usize>,
    /// By link: its node, and its frame in that.
    pub hosts: Vec<(usize, Frame)>,
    pub bodies: Vec<Body>,
    /// The least pivot of a slide in kg, and of a turn in kg m², where the joints below leave it no inertia.
    pub least_pivots: [f32; 2],
    /// The *rails*: dofs that slide along a fixed axis, and carry something that turns.
    pub rails: Vec<usize>,
    pub geoms: Vec<Geom>,
    pub pairs: Vec<Pair>,
    /// Each node that moves a geom, and how far its geoms reach from it, in m.
    pub reaches: Vec<(usize, f32)>,
    pub drives: Vec<Drive>,
    pub rows: Vec<JointRow>,
    pub locks: Vec<Lock>,
    pub link_loads: Vec<LinkLoad>,
}

/// One joint.
pub(crate) struct Mount {
    pub kind: JointKind,
    /// Where its numbers begin among the positions and the dofs.
    pub position: usize,
    pub dof: usize,
    /// In its parent node, at the reference position.
    pub frame: LocalPose,
    pub axis: Vector,
    pub reference: f32,
    /// Where its spring is slack.
    pub rest: f32,
}

pub(crate) struct Dof {
    /// A node.
    pub parent: usize,
    /// The node that its axis turns with. The three axes of a ball turn together, with the node above them all.
    pub carrier: usize,
    pub turns: bool,
    /// Whether its offset from its parent is a lever: it is not zero, and the parent can turn.
    pub has_lever: bool,
    /// Its place among the bodies.
    pub body: Option<usize>,
    pub ancestors: Range<usize>,
    pub armature: f32,
    pub damping: f32,
    pub stiffness: f32,
}

impl Mount {
    /// Where its quaternion begins among the positions.
    pub fn quaternion(&self) -> Option<usize> {
        (self.kind.positions() > 1).then(|| self.position + self.kind.positions() - 4)
    }
}

impl Plan {
    pub fn new(model: Arc<Model>, config: BatchConfig) -> Result<Self> {
        model.validate().and(config.validate())?;
        let mut start = Keyframe::default();
        (start.positions, start.velocities) = (model.start_positions(), vec![0.0; model.velocity_count()]);
        (start.controls, start.activations) = (vec![0.0; model.actuators.len()], vec![0.0; model.actuators.len()]);
        let senses_acceleration = model.sensors.iter().any(|sensor| {
            matches!(
                (sensor.quantity, sensor.source),
                (Quantity::Acceleration | Quantity::AngularAcceleration, _)
                    | (Quantity::Force | Quantity::Torque, Source::Site(_))
            )
        });
        let mut plan = Self {
            time_step: config.time_step.unwrap_or(model.time_step),
            gravity: config.gravity.unwrap_or(model.gravity.cast()),
            model,
            config,
            start,
            senses_acceleration,
            mounts: Vec::new(),
            dofs: Vec::new(),
            ancestors: Vec::new(),
            hosts: Vec::new(),
            bodies: Vec::new(),
            least_pivots: [0.0; 2],
            rails: Vec::new(),
            geoms: Vec::new(),
            pairs: Vec::new(),
            reaches: Vec::new(),
            drives: Vec::new(),
            rows: Vec::new(),
            locks: Vec::new(),
            link_loads: Vec::new(),
        };
        plan.add_tree();
        plan.add_geoms()?;
        plan.add_bodies();
        plan.add_drives();
        Ok(plan)
    }

    #[inline(always)]
    pub fn ancestors_of(&self, dof: usize) -> &[usize] {
        &self.ancestors[self.dofs[dof].ancestors.clone()]
    }

    fn add_tree(&mut self) {
        let model = self.model.clone();
        let mut joints = model.joints.iter().zip(model.addresses()).peekable();
        for (index, link) in model.links.iter().enumerate() {
            let (mut node, within) = self.hosts.get(link.parent).copied().unwrap_or_default();
            let mut frame = within * link.frame;
            while let Some((joint, [position, dof])) = joints.next_if(|(joint, _)| joint.link == index) {
                let anchor = if joint.kind == JointKind::Free { Frame::identity() } else { Frame::from(joint.anchor) };
                let mount = Mount {
                    kind: joint.kind,
                    position,
                    dof,
                    frame: (frame * anchor).cast(),
                    axis: joint.axis.cast(),
                    reference: joint.reference as f32,
                    rest: joint.rest as f32,
                };
                let is_apart = joint.kind == JointKind::Slide || mount.frame.translation.vector != Vector::zeros();
                let carrier = node;
                for part in 0..joint.kind.velocities() {
                    let first = self.ancestors.len();
                    if node > 0 {
                        self.ancestors.push(node - 1);
                        self.ancestors.extend_from_within(self.dofs[node - 1].ancestors.clone());
                    }
                    let is_turned = self.ancestors[first..].iter().any(|&above| self.dofs[above].turns);
                    self.dofs.push(Dof {
                        parent: node,
                        carrier,
                        turns: joint.kind != JointKind::Slide && (joint.kind != JointKind::Free || part >= 3),
                        has_lever: part == 0 && is_apart && is_turned,
                        body: None,
                        ancestors: first..self.ancestors.len(),
                        armature: joint.armature as f32,
                        damping: joint.damping as f32,
                        stiffness: joint.stiffness as f32,
                    });
                    node = self.dofs.len();
                }
                self.mounts.push(mount);
                frame = anchor.inverse();
            }
            self.hosts.push((node, frame));
        }
        let turning = (0..self.dofs.len()).filter(|&dof| self.dofs[dof].turns);
        let rails =
            turning.flat_map(|dof| self.ancestors_of(dof).iter().rev().take_while(|&&above| !self.dofs[above].turns));
        self.rails = BTreeSet::from_iter(rails.copied()).into_iter().collect();
    }
}
