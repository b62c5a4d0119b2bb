//! The frames of a replay.
//!
//! A frame is a list of integers: its length, and each one's change since the frame before, all as zigzag varints. The
//! list holds
//!
//! - for each body, wheel and box of water: its [`Status`], a position and a quaternion;
//! - for each joint: 1 if it holds;
//! - for each soft body: its status, the number of its topology, the number of its vertices, and their positions;
//! - the points of contact.

use std::sync::Arc;

use physics_world::prelude::*;
use serde_json::{Value, json};

use crate::record::judge::Judge;
use crate::record::{Frame, Node, Recording, SoftState, Topology};
use crate::report::framing::Framing;

/// In one frame.
const MOST_CONTACTS: usize = 1200;
/// Packed units in a quaternion's 1.
const TURN_UNITS: f32 = 2048.0;
/// Packed positions stay within this, so that their differences fit 32 bits.
const FARTHEST_UNITS: f64 = 5e8;
/// Integers for a node.
const NODE_FIELDS: usize = 8;

enum Status {
    Gone,
    Awake,
    Asleep,
    /// Of a soft body. A rigid one's parts say this.
    Disabled,
}

pub struct Stream<'a> {
    pub bytes: Vec<u8>,
    topologies: Vec<Arc<Topology>>,
    nodes: &'a [Node],
    framing: &'a Framing,
    /// Metres in a packed unit.
    quantum: f64,
}

impl<'a> Stream<'a> {
    pub fn new(nodes: &'a [Node], framing: &'a Framing, quantum: f64) -> Self {
        Self { bytes: Vec::new(), topologies: Vec::new(), nodes, framing, quantum }
    }

    /// Appends every `every`th frame of a run, and returns how many that is.
    pub fn add(&mut self, recording: &Recording, every: usize) -> usize {
        let (mut judge, mut before, mut frames) = (Judge::new(&recording.start), Vec::new(), 0);
        let arrivals = Vec::from_iter((0..recording.end().soft.len()).map(|place| recording.soft_arrival(place)));
        for frame in recording.sample(every) {
            let mut now = self.poses(frame, &before);
            now.extend(frame.joints.iter().map(|joint| i32::from(joint.holds())));
            for (soft, &arrival) in frame.soft.iter().zip(&arrivals) {
                self.soft(soft, frame.time >= arrival, &mut now);
            }
            let contacts = judge.read(frame).1;
            let shown = contacts.iter().step_by(contacts.len().div_ceil(MOST_CONTACTS).max(1));
            // Coarser points pack smaller.
            now.extend(shown.flat_map(|&point| self.units(point).map(|units| (units + 16) & !31)));
            self.push_varint(now.len() as i32);
            now.iter().enumerate().for_each(|(i, value)| self.push_varint(value - before.get(i).unwrap_or(&0)));
            (before, frames) = (now, frames + 1);
        }
        frames
    }

    /// For the header.
    pub fn topologies(&self) -> Value {
        let flat =
            |own: &Arc<Topology>| json!({ "triangles": own.drawn().as_flattened(), "lines": own.lines.as_flattened() });
        self.topologies.iter().map(flat).collect()
    }

    fn poses(&self, frame: &Frame, before: &[i32]) -> Vec<i32> {
        let mut integers = Vec::new();
        for &node in self.nodes {
            let last = before.get(integers.len()..integers.len() + NODE_FIELDS).unwrap_or(&[0; NODE_FIELDS]);
            let Some(pose) = frame.pose(node) else {
                // It keeps its last place, where a camera that followed it can stay.
                integers.extend([Status::Gone as i32].iter().chain(&last[1..]));
                continue;
            };
            integers.push(if frame.is_asleep(node) { Status::Asleep } else { Status::Awake } as i32);
            integers.extend(self.units(pose.position));
            // Of a turn's two quaternions, take the one nearer the last, so that the two can be blended.
            let turn = (self.framing.upright * pose.rotation).coords.map(|x| (x * TURN_UNITS).round() as i32);
            let agreement: i32 = turn.iter().zip(&last[4..]).map(|(a, b)| a * b).sum();
            integers.extend(turn.iter().map(|&x| if agreement < 0 { -x } else { x }));
        }
        integers
    }

    fn soft(&mut self, soft: &SoftState, has_arrived: bool, integers: &mut Vec<i32>) {
        let status = match (soft.disabled, soft.asleep) {
            _ if !has_arrived || soft.positions.is_empty() => Status::Gone,
            (true, _) => Status::Disabled,
            (_, true) => Status::Asleep,
            _ => Status::Awake,
        };
        let known =
            self.topologies.iter().rposition(|known| Arc::ptr_eq(known, &soft.topology) || *known == soft.topology);
        self.topologies.extend(known.is_none().then(|| soft.topology.clone()));
        integers.extend([status as i32, known.unwrap_or(self.topologies.len() - 1) as i32, soft.drawn().len() as i32]);
        integers.extend(soft.drawn().iter().flat_map(|&point| self.units(point)));
    }

    fn units(&self, point: Point) -> [i32; 3] {
        self.framing
            .shown(point)
            .map(|x| (x / self.quantum).round().clamp(-FARTHEST_UNITS, FARTHEST_UNITS) as i32)
            .into()
    }

    fn push_varint(&mut self, value: i32) {
        let mut bits = (value << 1 ^ value >> 31).cast_unsigned();
        while bits >= 128 {
            self.bytes.push(bits as u8 | 128);
            bits >>= 7;
        }
        self.bytes.push(bits as u8);
    }
}
