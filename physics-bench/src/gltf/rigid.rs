//! Bodies, wheels, water, and what is fixed to the world.

use std::collections::HashMap;

use physics_world::prelude::*;
use serde_json::json;

use super::{ASLEEP, DISABLED, MOVING, Paint, Writer, quaternion, translation};
use crate::record::cast::{Part, Role};
use crate::record::timeline::Span;
use crate::record::{Frame, Node};

impl Writer<'_> {
    /// Returns the document's node for each of a frame's.
    pub(super) fn rigid_things(&mut self) -> HashMap<Node, usize> {
        let (recording, scene) = (self.recording, &self.recording.start);
        let bodies = Vec::from_iter(scene.bodies().iter().map(|(name, _)| name));
        let vehicles = Vec::from_iter(scene.vehicles().iter().map(|(name, _)| name));
        let waters = Vec::from_iter(scene.waters().iter().map(|(name, _)| name));
        let mut nodes = HashMap::new();
        for own in recording.frames[0].nodes() {
            let Some(first) = recording.frames[0].pose(own) else { continue };
            let name = match own {
                Node::Body(place) => bodies[place].into(),
                Node::Wheel(vehicle, wheel) => format!("{}.wheel {wheel}", vehicles[vehicle]),
                Node::Water(place) => waters[place].into(),
            };
            let node = self.node(None, json!({ "name": name }));
            let last = |last: &mut Pose, frame: &Frame| {
                *last = frame.pose(own).unwrap_or(*last);
                Some(*last)
            };
            self.carry(node, recording.frames.iter().scan(first, last).collect());
            self.show(node, |frame| frame.pose(own).is_some());
            nodes.insert(own, node);
        }
        for span in recording.cast.parts() {
            self.part(span, span.item.node.and_then(|node| nodes.get(&node).copied()));
        }
        nodes
    }

    fn part(&mut self, span: &Span<Part>, parent: Option<usize>) {
        let part = &span.item;
        let may_sleep = part.role == Role::Moving && part.is_enabled;
        for (paint, is_asleep) in [(paint(part), false), (ASLEEP, true)] {
            let sleeps = |frame: &Frame| may_sleep && part.node.is_some_and(|node| frame.is_asleep(node));
            let is_seen = |frame: &Frame| span.holds_at(frame.time) && sleeps(frame) == is_asleep;
            let is_ever_seen = self.recording.frames.iter().any(is_seen);
            let Some(mesh) = is_ever_seen.then(|| self.mesh(&part.form, paint)).flatten() else { continue };
            let (translation, rotation) = (translation(part.pose.position), quaternion(part.pose.rotation));
            let node = self.node(parent, json!({ "mesh": mesh, "translation": translation, "rotation": rotation }));
            self.show(node, is_seen);
        }
    }
}

fn paint(part: &Part) -> Paint {
    match part.role {
        _ if !part.is_enabled => DISABLED,
        Role::Moving => MOVING,
        Role::Fixed | Role::Kinematic => ("scenery", [0.7, 0.72, 0.75, 1.0]),
        Role::Sensor => ("sensor", [0.1, 0.7, 0.3, 0.2]),
        Role::Wheel => ("wheel", [0.03, 0.03, 0.04, 1.0]),
        Role::Water => ("water", [0.05, 0.35, 0.7, 0.4]),
        Role::Field => ("field", [0.95, 0.6, 0.05, 1.0]),
        Role::Blast => ("explosion", [1.0, 0.35, 0.05, 0.25]),
    }
}
