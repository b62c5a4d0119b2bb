//! The part of a replay's header that says what to draw: each run's parts and joints, and their meshes.

use std::collections::HashMap;

use physics_world::prelude::*;
use serde_json::{Value, json};

use crate::record::cast::{Link, Part, Role};
use crate::record::mesh::Meshes;
use crate::record::timeline::Span;
use crate::record::{Node, Recording};
use crate::report::framing::Framing;

pub struct Scenery<'a> {
    /// Runs share one unless something changed its form at another time in one of them.
    pub casts: Vec<Value>,
    meshes: Meshes,
    places: HashMap<Node, usize>,
    framing: &'a Framing,
}

impl<'a> Scenery<'a> {
    pub fn new(nodes: &[Node], framing: &'a Framing) -> Self {
        let (reach, marker) = (framing.centre.coords.norm() + 20.0 * framing.extent.norm(), 0.5 * framing.grain);
        let (meshes, places) = (Meshes::new(reach as f32, marker as f32), nodes.iter().copied().zip(0..).collect());
        Self { casts: Vec::new(), meshes, places, framing }
    }

    /// Returns the place of the run's cast.
    pub fn add(&mut self, recording: &Recording) -> usize {
        let fixed = recording.cast.parts().filter(|span| span.item.role == Role::Fixed);
        let widest = fixed
            .map(|span| bounds(&span.item, recording))
            .map(|(low, high)| self.framing.turned(high - low).abs().xz().min())
            .fold(0.0, f64::max);
        let parts = Value::from_iter(recording.cast.parts().filter_map(|span| self.part(span, recording, widest)));
        let links = Value::from_iter(recording.cast.links().iter().map(|span| self.link(span)));
        let cast = json!({ "parts": parts, "links": links });
        self.casts.iter().position(|known| *known == cast).unwrap_or_else(|| {
            self.casts.push(cast);
            self.casts.len() - 1
        })
    }

    /// Positions are rounded to about `quantum` m.
    pub fn meshes(&self, quantum: f64) -> Value {
        let flat = |vectors: &[Vector], grain: f64| -> Value {
            let units = 10f64.powf((-grain.log10()).ceil());
            vectors.iter().flatten().map(|&x| (f64::from(x) * units).round() / units).collect()
        };
        Value::from_iter(self.meshes.list.iter().map(|mesh| {
            json!({ "positions": flat(&mesh.positions, quantum), "normals": flat(&mesh.normals, 0.01), "indices": mesh.indices })
        }))
    }

    fn part(&mut self, span: &Span<Part>, recording: &Recording, widest: f64) -> Option<Value> {
        let part = &span.item;
        let (position, node) =
            (self.local(part.pose.position, part.node.is_some()), part.node.map(|node| self.places[&node]));
        let rotation = if node.is_some() { part.pose.rotation } else { self.framing.upright * part.pose.rotation };
        let pose = Vec::from_iter(position.into_iter().map(|x| x as f32).chain(rotation.coords.iter().copied()));
        Some(json!({
            "node": node, "mesh": self.meshes.of(&part.form)?, "pose": pose, "look": self.look(part, bounds(part, recording), widest),
            "isEnabled": part.is_enabled, "from": span.from, "until": span.until,
        }))
    }

    fn link(&self, span: &Span<Link>) -> Value {
        let link = &span.item;
        let anchors = [0, 1].map(|end| self.local(link.anchors[end], link.bodies[end].is_some()));
        let pulleys = Vec::from_iter(link.pulleys.into_iter().flatten().map(|point| self.local(point, false)));
        json!({
            "joint": link.joint, "nodes": link.bodies, "anchors": anchors, "pulleys": pulleys, "isCord": link.is_cord,
            "from": span.from, "until": span.until,
        })
    }

    /// The viewer's world has its origin at the centre of the action.
    fn local(&self, point: Point, is_carried: bool) -> [f64; 3] {
        if is_carried { point.into() } else { self.framing.shown(point).into() }
    }

    /// Walls and lids are drawn as glass, so that what they hold can be seen. Ground is what is wider than the action,
    /// or nearly as wide as the `widest` fixed part, in m.
    fn look(&self, part: &Part, (low, high): (Point, Point), widest: f64) -> &'static str {
        let [extent, size] = [self.framing.extent, high - low].map(|vector| self.framing.turned(vector).abs());
        let narrowest = size.xz().min();
        let is_ground = narrowest > 2.0 * extent.xz().max() || narrowest > extent.xz().min().max(0.9 * widest);
        let is_wall = size.y > 1.5 * narrowest && size.xz().max() > 3.0 * narrowest;
        let is_lid = self.framing.shown(low).y > 0.0 && size.x > extent.x && size.z > extent.z && size.y < extent.y;
        match part.role {
            Role::Moving => "moving",
            Role::Sensor => "sensor",
            Role::Wheel => "wheel",
            Role::Water => "water",
            Role::Field => "field",
            Role::Blast => "blast",
            Role::Fixed if part.form.radius().is_infinite() => "ground",
            Role::Fixed if is_wall || is_lid => "wall",
            Role::Fixed if is_ground && size.amax() > extent.amax() => "ground",
            Role::Fixed | Role::Kinematic => "scenery",
        }
    }
}

/// Where the part is at the start.
fn bounds(part: &Part, recording: &Recording) -> (Point, Point) {
    let carrier = part.node.and_then(|node| recording.frames[0].pose(node)).unwrap_or_default();
    part.form.bounds(&part.pose_on(&carrier))
}
