//! Packs the runs of one scene for the viewer, whose `replay.js` unpacks them.
//!
//! A replay is the zlib stream of a JSON header, a zero byte, and then the [frames](stream) of each track.

mod scenery;
mod stream;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use self::scenery::Scenery;
use self::stream::Stream;
use super::explain::{question, reason, tone};
use super::figure::{milliseconds, round_quantity};
use super::framing::{Framing, subjects};
use super::markup::colour;
use crate::Contender;
use crate::record::Recording;
use crate::results::{SceneResult, Trial, Verdict};

/// For all the replays of a report together.
pub const REPORT_BYTES: usize = 16 << 20;
/// Frames a second, where there is room. The viewer blends between them.
const FRAME_RATE: f64 = 30.0;
/// A scene with few frames keeps them all.
const FEW_FRAMES: usize = 120;
const MOST_FRAMES: usize = 1200;
/// Packed units in the radius of a typical body.
const GRAIN_UNITS: f64 = 1024.0;

#[derive(Clone, Debug)]
pub struct Replay {
    pub name: String,
    pub group: String,
    pub base64: String,
    /// How well it would open a report: some solvers pass and some miss, and then how much there is to see.
    pub interest: (bool, usize),
}

impl Replay {
    /// `recordings` has a place for each contender. Frames are left out until it fits in `bytes`, if it ever does.
    pub fn pack(
        scene: &SceneResult,
        contenders: &[Contender],
        recordings: &[Option<&Recording>],
        bytes: usize,
    ) -> Option<Self> {
        let present: Vec<&Recording> = recordings.iter().flatten().copied().collect();
        let longest = *present.iter().max_by_key(|recording| recording.frames.len())?;
        let framing = Framing::of(longest, &present);
        let packer = Packer { scene, contenders, recordings, longest, quantum: framing.grain / GRAIN_UNITS, framing };

        let frames = longest.frames.len();
        let by_rate = if frames > FEW_FRAMES { longest.start.rate() / longest.stride as f64 / FRAME_RATE } else { 1.0 };
        // A moving body takes at least about four bytes a frame.
        let by_size = 4 * frames * longest.end().size() * present.len() / bytes.max(1);
        let mut every = (by_rate as usize).max(frames.div_ceil(MOST_FRAMES)).max(by_size.min(frames / 24)).max(1);
        loop {
            let base64 = packer.pack(every);
            if base64.len() <= bytes {
                let (name, group) = (scene.name.clone(), scene.group.clone());
                return Some(Self { name, group, base64, interest: packer.interest() });
            } else if every >= frames {
                return None;
            }
            every = (every * base64.len()).div_ceil(bytes.max(1)).max(every + 1);
        }
    }
}

struct Packer<'a> {
    scene: &'a SceneResult,
    contenders: &'a [Contender],
    recordings: &'a [Option<&'a Recording>],
    longest: &'a Recording,
    framing: Framing,
    /// Metres in a packed unit.
    quantum: f64,
}

impl Packer<'_> {
    fn pack(&self, every: usize) -> String {
        let Self { scene, framing, longest, quantum, .. } = self;
        let nodes = Vec::from_iter(longest.frames[0].nodes());
        let (mut stream, mut scenery) = (Stream::new(&nodes, framing, *quantum), Scenery::new(&nodes, framing));
        let tracks = scene.trials.iter().zip(self.contenders).zip(self.recordings).enumerate();
        let tracks = Value::from_iter(tracks.map(|(i, ((trial, contender), recording))| {
            json!({
                "solver": trial.solver, "method": contender.method(), "colour": colour(i),
                "verdict": (trial.verdict != Verdict::Measured).then(|| trial.verdict.to_string()),
                "tone": tone(trial.verdict), "figures": self.figures(trial), "reason": reason(scene, trial),
                "frames": recording.map_or(0, |recording| stream.add(recording, every)),
                "cast": scenery.add(recording.unwrap_or(longest)),
            })
        }));
        let subjects = subjects(longest).into_iter().map(|own| {
            let middle = own.middle.coords;
            json!({ "name": own.name, "node": own.body, "middle": middle.as_slice(), "radius": own.radius, "isSteered": own.is_steered })
        });
        let thickness = |(_, id)| longest.start.world().soft_body(id).map_or(0.0, |soft| soft.thickness());
        let header = json!({
            "question": question(scene),
            "times": Value::from_iter(longest.sample(every).map(|frame| frame.time)),
            "quantum": quantum, "radius": framing.extent.norm(), "extent": framing.turned(framing.extent).abs().as_slice(), "grain": framing.grain,
            "nodes": nodes.len(), "joints": longest.frames[0].joints.len(),
            "thicknesses": Value::from_iter(longest.start.soft_bodies().iter().map(thickness)),
            "meshes": scenery.meshes(*quantum), "casts": scenery.casts, "topologies": stream.topologies(),
            "subjects": Value::from_iter(subjects), "tracks": tracks,
        });
        let bytes = [header.to_string().as_bytes(), &[0], &stream.bytes].concat();
        BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&bytes, 6))
    }

    fn figures(&self, trial: &Trial) -> Vec<String> {
        let error = trial.error.map(|error| format!("off by {}", round_quantity(error, &self.scene.unit)));
        error.into_iter().chain(trial.time.map(|time| format!("{} a step", milliseconds(time.median)))).collect()
    }

    fn interest(&self) -> (bool, usize) {
        let states = self.longest.frames[0].bodies.iter().zip(&self.longest.end().bodies);
        let travels = states.filter_map(|(first, last)| Some(((*last)?.position - (*first)?.position).norm()));
        let count = travels.filter(|&travel| travel > self.framing.grain).count();
        let has = |verdict| self.scene.trials.iter().any(|trial| trial.verdict == verdict);
        let differ = has(Verdict::Pass) && has(Verdict::Miss) && self.scene.group != crate::laws::GROUP;
        // Thousands of bodies would make the page slow to open.
        (differ, count.min(200).saturating_sub(count / 10))
    }
}
