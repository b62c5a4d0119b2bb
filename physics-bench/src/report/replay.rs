//! Packs the runs of one scene for the viewer, whose `replay.js` unpacks them.
//!
//! A replay is the zlib stream of a JSON header, a zero byte, and then each frame of each track. A frame is a list of
//! integers: its length, and each one's change since the frame before, all as zigzag varints. The list holds
//!
//! - for each body: 0 if it is gone, 1 if awake or 2 if asleep, a position and a quaternion;
//! - for each joint: 1 if it holds;
//! - for each soft body: the number of its topology, the number of its vertices, and their positions;
//! - the points of contact.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use physics_world::prelude::*;
use physics_world::scene::Simulation;
use serde_json::{Value, json};

use super::figure::{milliseconds, quantity};
use super::framing::Framing;
use super::markup::colour;
use crate::record::cast::{Cast, Part};
use crate::record::judge::Judge;
use crate::record::{Frame, Recording, Topology};
use crate::results::{SceneResult, Trial, Verdict};

/// For all the replays of a report together.
pub const REPORT_BYTES: usize = 16 << 20;
/// Frames a second, where there is room. The viewer blends between them.
const FRAME_RATE: f64 = 30.0;
/// A scene with few frames keeps them all.
const FEW_FRAMES: usize = 120;
const MOST_FRAMES: usize = 1200;
/// In one frame.
const MOST_CONTACTS: usize = 1200;
/// Packed units in a quaternion's 1, and in the radius of a typical body.
const TURN_UNITS: f32 = 2048.0;
const GRAIN_UNITS: f64 = 1024.0;
/// Packed positions stay within this, so that their differences fit 32 bits.
const FARTHEST_UNITS: f64 = 5e8;

#[derive(Clone, Debug)]
pub struct Replay {
    pub name: String,
    pub base64: String,
    /// How many bodies and vertices travel far.
    pub liveliness: usize,
}

impl Replay {
    /// `recordings` has a place for each trial. Frames are left out until it fits in `bytes`, if it ever does.
    pub fn pack(
        scene: &SceneResult,
        start: &Simulation,
        recordings: &[Option<&Recording>],
        bytes: usize,
    ) -> Option<Self> {
        let present: Vec<&Recording> = recordings.iter().flatten().copied().collect();
        let longest = *present.iter().max_by_key(|recording| recording.frames.len())?;
        let framing = Framing::of(&Cast::of(start, 1.0), &present);
        let cast = Cast::of(start, (framing.centre.coords.norm() + 20.0 * framing.extent.norm()) as f32);
        let packer = Packer { scene, recordings, longest, cast, quantum: framing.grain / GRAIN_UNITS, framing };

        let frames = longest.frames.len();
        let by_rate = if frames > FEW_FRAMES { start.rate() / longest.stride as f64 / FRAME_RATE } else { 1.0 };
        // A moving body takes at least about four bytes a frame.
        let by_size = 4 * frames * longest.end().size() * present.len() / bytes.max(1);
        let mut every = (by_rate as usize).max(frames.div_ceil(MOST_FRAMES)).max(by_size.min(frames / 24)).max(1);
        loop {
            let base64 = packer.pack(every);
            if base64.len() <= bytes {
                return Some(Self { name: scene.name.clone(), base64, liveliness: packer.liveliness() });
            } else if every >= frames {
                return None;
            }
            every = (every * base64.len()).div_ceil(bytes.max(1)).max(every + 1);
        }
    }
}

struct Packer<'a> {
    scene: &'a SceneResult,
    recordings: &'a [Option<&'a Recording>],
    longest: &'a Recording,
    cast: Cast,
    framing: Framing,
    /// Metres in a packed unit.
    quantum: f64,
}

impl Packer<'_> {
    fn pack(&self, every: usize) -> String {
        let (mut stream, mut topologies, mut tracks) = (Vec::new(), Vec::new(), Vec::new());
        for (i, (trial, recording)) in self.scene.trials.iter().zip(self.recordings).enumerate() {
            let frames = recording.map_or(0, |recording| self.track(recording, every, &mut topologies, &mut stream));
            tracks.push(json!({ "solver": trial.solver, "colour": colour(i), "caption": self.caption(trial), "frames": frames }));
        }
        let mut bytes = self.header(every, tracks, &topologies).to_string().into_bytes();
        bytes.push(0);
        bytes.append(&mut stream);
        BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&bytes, 6))
    }

    fn caption(&self, trial: &Trial) -> String {
        let verdict = (trial.verdict != Verdict::Measured).then(|| trial.verdict.to_string());
        let error = trial.error.map(|error| format!("off by {}", quantity(error, &self.scene.unit)));
        let detail = trial.time.map_or(trial.note.clone(), |time| format!("{} a step", milliseconds(time.median)));
        [verdict, error, Some(detail)].into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    fn header(&self, every: usize, tracks: Vec<Value>, topologies: &[Arc<Topology>]) -> Value {
        let Self { cast, framing, longest, .. } = self;
        let flat = |vectors: &[Vector], grain: f64| -> Value {
            let units = 10f64.powf((-grain.log10()).ceil());
            vectors.iter().flatten().map(|&x| (f64::from(x) * units).round() / units).collect()
        };
        let meshes = cast.meshes.iter().map(|mesh| {
            let (positions, normals) = (flat(&mesh.positions, self.quantum), flat(&mesh.normals, 0.01));
            json!({ "positions": positions, "normals": normals, "indices": mesh.indices })
        });
        let parts = cast.parts.iter().map(|part| {
            let pose: Vec<f32> =
                part.pose.translation.vector.iter().chain(&part.pose.rotation.coords).copied().collect();
            json!({ "body": part.body, "mesh": part.mesh, "pose": pose, "look": self.look(part) })
        });
        let links = cast.links.iter().map(|link| {
            let origins = link.bodies.map(|body| if body.is_some() { Point::origin() } else { framing.centre });
            json!({ "bodies": link.bodies, "anchors": ([0, 1].map(|end| <[f64; 3]>::from(link.anchors[end] - origins[end]))) })
        });
        let topologies = topologies.iter().map(|topology| {
            json!({ "triangles": topology.triangles.as_flattened(), "lines": topology.lines.as_flattened() })
        });
        json!({
            "times": Value::from_iter(longest.sample(every).map(|frame| frame.time)),
            "quantum": self.quantum,
            "radius": framing.extent.norm(),
            "extent": framing.extent.as_slice(),
            "grain": framing.grain,
            "meshes": Value::from_iter(meshes),
            "parts": Value::from_iter(parts),
            "links": Value::from_iter(links),
            "topologies": Value::from_iter(topologies),
            "bodies": longest.frames[0].bodies.len(),
            "soft": longest.frames[0].soft.len(),
            "tracks": tracks,
        })
    }

    /// Walls and lids are drawn as glass, so that what they hold can be seen.
    fn look(&self, part: &Part) -> &'static str {
        let (size, Framing { centre, extent, .. }) = (part.bounds.1 - part.bounds.0, &self.framing);
        let is_wall = size.y > 1.5 * size.x.min(size.z) && size.x.max(size.z) > 3.0 * size.x.min(size.z);
        let is_lid = part.bounds.0.y > centre.y && size.x > extent.x && size.z > extent.z && size.y < extent.y;
        match part.kind {
            _ if part.is_sensor => "sensor",
            BodyKind::Dynamic => "moving",
            BodyKind::Fixed if is_wall || is_lid => "wall",
            BodyKind::Fixed if size.x.min(size.z) > extent.x.min(extent.z) && size.amax() > extent.amax() => "ground",
            _ => "driven",
        }
    }

    /// Appends the frames, and returns how many there are.
    fn track(
        &self,
        recording: &Recording,
        every: usize,
        topologies: &mut Vec<Arc<Topology>>,
        stream: &mut Vec<u8>,
    ) -> usize {
        let (mut judge, mut before, mut frames) = (Judge::new(&recording.start), Vec::new(), 0);
        for frame in recording.sample(every) {
            let mut now = self.integers(frame, &before, topologies);
            let contacts = judge.read(frame).1;
            let shown = contacts.iter().step_by(contacts.len().div_ceil(MOST_CONTACTS).max(1));
            // Coarser points pack smaller.
            now.extend(shown.flat_map(|&point| self.units(point).map(|units| (units + 16) & !31)));
            push_varint(stream, now.len() as i32);
            now.iter().enumerate().for_each(|(i, value)| push_varint(stream, value - before.get(i).unwrap_or(&0)));
            (before, frames) = (now, frames + 1);
        }
        frames
    }

    fn integers(&self, frame: &Frame, before: &[i32], topologies: &mut Vec<Arc<Topology>>) -> Vec<i32> {
        let mut integers = Vec::new();
        for state in &frame.bodies {
            let Some(state) = state else {
                integers.extend([0; 8]);
                continue;
            };
            integers.push(1 + i32::from(state.asleep));
            integers.extend(self.units(state.position));
            // Of a turn's two quaternions, take the one nearer the last, so that the two can be blended.
            let turn = state.rotation.coords.map(|x| (x * TURN_UNITS).round() as i32);
            let agreement: i32 = turn.iter().zip(before.iter().skip(integers.len())).map(|(a, b)| a * b).sum();
            integers.extend(turn.iter().map(|&x| if agreement < 0 { -x } else { x }));
        }
        integers.extend(
            (0..self.cast.links.len()).map(|i| i32::from(frame.joints.get(i).is_some_and(|joint| !joint.broken))),
        );
        for soft in &frame.soft {
            let known =
                topologies.iter().rposition(|known| Arc::ptr_eq(known, &soft.topology) || *known == soft.topology);
            topologies.extend(known.is_none().then(|| soft.topology.clone()));
            integers.extend([known.unwrap_or(topologies.len() - 1) as i32, soft.positions.len() as i32]);
            integers.extend(soft.positions.iter().flat_map(|&point| self.units(point)));
        }
        integers
    }

    fn units(&self, point: Point) -> [i32; 3] {
        (point - self.framing.centre)
            .map(|x| (x / self.quantum).round().clamp(-FARTHEST_UNITS, FARTHEST_UNITS) as i32)
            .into()
    }

    fn liveliness(&self) -> usize {
        let states = self.longest.frames[0].bodies.iter().zip(&self.longest.end().bodies);
        let travels = states.filter_map(|(first, last)| Some(((*last)?.position - (*first)?.position).norm()));
        // Thousands of bodies would make the page slow to open.
        let count = travels.filter(|&travel| travel > self.framing.grain).count();
        count.min(200).saturating_sub(count / 10) * self.cast.meshes.len().min(8)
    }
}

fn push_varint(stream: &mut Vec<u8>, value: i32) {
    let mut bits = (value << 1 ^ value >> 31).cast_unsigned();
    while bits >= 128 {
        stream.push(bits as u8 | 128);
        bits >>= 7;
    }
    stream.push(bits as u8);
}
