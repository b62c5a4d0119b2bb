//! Joints: a bead at each anchor, and a cord where one has a length.

use std::collections::HashMap;

use physics_world::math::{offset, perpendicular};
use physics_world::prelude::*;
use serde_json::json;

use super::{Paint, Writer, translation};
use crate::record::cast::{Form, Link};
use crate::record::timeline::Span;
use crate::record::{Frame, Node};

const JOINT: Paint = ("joint", [0.02, 0.02, 0.04, 1.0]);
/// Radii, over that of a typical body.
const BEAD: f32 = 0.1;
const CORD: f32 = 0.04;

impl Writer<'_> {
    pub(super) fn joint(&mut self, span: &Span<Link>, name: &str, nodes: &HashMap<Node, usize>) {
        let (link, frames) = (&span.item, &self.recording.frames);
        let is_seen = |frame: &Frame| span.holds_at(frame.time) && frame.joints[link.joint].holds();
        if !frames.iter().any(is_seen) {
            return;
        }
        let bead = self.mesh(&Form::Ball(BEAD * self.grain), JOINT);
        for (body, anchor) in link.bodies.into_iter().zip(link.anchors) {
            let parent = body.and_then(|body| nodes.get(&Node::Body(body)).copied());
            let node = self.node(parent, json!({ "name": name, "mesh": bead, "translation": translation(anchor) }));
            self.show(node, is_seen);
        }
        if link.is_cord {
            let cord = self.node(None, json!({ "name": name }));
            self.show(cord, is_seen);
            let paths = Vec::from_iter(frames.iter().map(|frame| path(link, frame)));
            (1..paths[0].len()).for_each(|end| self.leg(cord, paths.iter().map(|path| [path[end - 1], path[end]])));
        }
    }

    /// A straight piece of cord, from its two ends in each frame.
    fn leg(&mut self, cord: usize, ends: impl Iterator<Item = [Point; 2]>) {
        let (poses, lengths): (Vec<_>, Vec<_>) = ends
            .map(|[from, to]| {
                let axis = offset(from, to).try_normalize(0.0).unwrap_or(Vector::y());
                let pose = Pose::new(from.lerp(&to, 0.5), Rotation::face_towards(&perpendicular(axis), &axis));
                (pose, offset(from, to).norm())
            })
            .unzip();
        let mesh = Shape::cylinder(CORD * self.grain, 1.0).ok().and_then(|tube| self.mesh(&Form::Shape(tube), JOINT));
        let node = self.node(Some(cord), json!({ "mesh": mesh, "scale": [1, lengths[0], 1] }));
        self.carry(node, poses);
        if lengths.iter().any(|&length| length != lengths[0]) {
            let clock = self.clock();
            self.animate(node, "scale", "LINEAR", clock, lengths.into_iter().map(|length| [1.0, length, 1.0]));
        }
    }
}

/// From one anchor to the other, by way of any pulleys.
fn path(link: &Link, frame: &Frame) -> Vec<Point> {
    let [first, second] = [0, 1].map(|end| {
        let carrier = link.bodies[end].and_then(|body| frame.pose(Node::Body(body)));
        carrier.map_or(link.anchors[end], |pose| pose.to_world(link.anchors[end].coords.cast::<f32>()))
    });
    [first].into_iter().chain(link.pulleys.into_iter().flatten()).chain([second]).collect()
}
