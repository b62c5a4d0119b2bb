//! Soft bodies, as meshes with a morph target for each frame.

use serde_json::{Value, json};

use super::document::VERTICES;
use super::{ASLEEP, DISABLED, MOVING, Paint, Writer, translation};
use crate::record::{Frame, SoftState};

/// There is a weight for each target in each frame.
const MOST_FRAMES: usize = 240;
const LINES: u8 = 1;
const TRIANGLES: u8 = 4;

impl Writer<'_> {
    /// A mesh can change neither its triangles nor its material, so each stretch between two changes has its own node.
    pub(super) fn soft(&mut self, place: usize, name: &str) {
        let (recording, arrival) = (self.recording, self.recording.soft_arrival(place));
        let frames = recording.sample(recording.frames.len().div_ceil(MOST_FRAMES));
        let (frames, mut done) = (Vec::from_iter(frames.filter(|frame| frame.time >= arrival)), 0);
        let is_alike = |a: &SoftState, b: &SoftState| a.topology == b.topology && paint(a) == paint(b);
        for stretch in frames.chunk_by(|a, b| is_alike(&a.soft[place], &b.soft[place])) {
            done += stretch.len();
            let Some(mesh) = self.morphs(stretch, place) else { continue };
            let node = self.node(None, json!({ "name": name, "mesh": mesh }));
            let (clock, count) =
                (self.document.floats(stretch.iter().map(|frame| [frame.time as f32]), None), stretch.len());
            self.animate(
                node,
                "weights",
                "LINEAR",
                clock,
                (0..count * count).map(|i| [f32::from(i / count == i % count)]),
            );
            let times = stretch[0].time..frames.get(done).map_or(f64::INFINITY, |frame| frame.time);
            self.show(node, |frame| times.contains(&frame.time));
        }
    }

    /// A body that has been removed has none.
    fn morphs(&mut self, stretch: &[&Frame], place: usize) -> Option<usize> {
        let first = &stretch[0].soft[place];
        let (mode, indices) = match (first.topology.drawn().as_flattened(), first.topology.lines.as_flattened()) {
            ([], []) => return None,
            ([], ends) => (LINES, ends),
            (corners, _) => (TRIANGLES, corners),
        };
        let targets = Value::from_iter(stretch.iter().map(|frame| {
            let moves =
                frame.soft[place].drawn().iter().zip(first.drawn()).map(|(now, then)| (now - then).cast().into());
            json!({ "POSITION": self.document.floats::<3>(moves, VERTICES) })
        }));
        let positions = self.document.floats(first.drawn().iter().map(|&point| translation(point)), VERTICES);
        let primitive = json!({
            "attributes": { "POSITION": positions },
            "indices": self.document.indices(indices),
            "mode": mode,
            "material": self.material(paint(first)),
            "targets": targets,
        });
        Some(self.document.add("meshes", json!({ "primitives": [primitive] })))
    }
}

fn paint(soft: &SoftState) -> Paint {
    match (soft.disabled, soft.asleep) {
        (true, _) => DISABLED,
        (_, true) => ASLEEP,
        _ => MOVING,
    }
}
