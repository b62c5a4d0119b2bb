//! Writes a recording as a glTF 2.0 animation, for Blender and other tools.

mod document;

use std::collections::HashMap;
use std::path::Path;

use physics_world::internal::Draft;
use physics_world::prelude::*;
use serde_json::{Value, json};

use self::document::{Document, VERTICES};
use crate::record::cast::{Cast, Mesh};
use crate::record::{BodyState, Frame, Recording};
use crate::{Error, Result};

/// Metres from its origin to the edge of the square that stands for a plane.
const PLANE_REACH: f32 = 50.0;
/// A soft body needs a morph target for each frame, and a weight for each target in each frame.
const MOST_SOFT_FRAMES: usize = 240;
const MOVING: usize = 0;
const SCENERY: usize = 1;
const SENSOR: usize = 2;

impl Recording {
    /// Writes the run as an animation: binary if the path ends in `.glb`, and otherwise text in one file.
    ///
    /// Each body is a node under its name. A soft body is morphed, and what is removed shrinks to nothing.
    pub fn write_gltf(&self, path: impl AsRef<Path>) -> Result<()> {
        let (path, document) = (path.as_ref(), Writer::write(self));
        let is_binary = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glb"));
        let bytes = if is_binary { document.into_binary() } else { document.into_text() };
        Draft::replace(path, bytes).map_err(Error::in_file(path))
    }
}

struct Writer<'a> {
    recording: &'a Recording,
    document: Document,
    roots: Vec<usize>,
    channels: Vec<Value>,
    samplers: Vec<Value>,
    /// The accessor of every frame's time.
    clock: Option<usize>,
}

impl<'a> Writer<'a> {
    fn write(recording: &'a Recording) -> Document {
        let (roots, channels, samplers) = Default::default();
        let mut writer = Self { recording, document: Document::new(), roots, channels, samplers, clock: None };
        let paints = [
            ("moving", [0.12, 0.33, 0.75, 1.0]),
            ("scenery", [0.7, 0.72, 0.75, 1.0]),
            ("sensor", [0.1, 0.7, 0.3, 0.2]),
        ];
        for (name, colour) in paints {
            let finish = json!({ "baseColorFactor": colour, "metallicFactor": 0, "roughnessFactor": 0.7 });
            let blend = if colour[3] < 1.0 { "BLEND" } else { "OPAQUE" };
            let material =
                json!({ "name": name, "pbrMetallicRoughness": finish, "alphaMode": blend, "doubleSided": true });
            writer.document.add("materials", material);
        }
        writer.bodies();
        (0..recording.frames[0].soft.len()).for_each(|index| writer.soft(index));

        let Self { mut document, roots, channels, samplers, .. } = writer;
        document.json["scene"] =
            document.add("scenes", if roots.is_empty() { json!({}) } else { json!({ "nodes": roots }) }).into();
        if !channels.is_empty() {
            document.add("animations", json!({ "name": "simulation", "channels": channels, "samplers": samplers }));
        }
        document
    }

    fn bodies(&mut self) {
        let cast = Cast::of(&self.recording.start, PLANE_REACH);
        let (mut children, mut meshes) = (vec![Vec::new(); self.recording.frames[0].bodies.len()], HashMap::new());
        for part in &cast.parts {
            let material = match part.kind {
                _ if part.is_sensor => SENSOR,
                BodyKind::Dynamic => MOVING,
                _ => SCENERY,
            };
            let mesh =
                *meshes.entry((part.mesh, material)).or_insert_with(|| self.mesh(&cast.meshes[part.mesh], material));
            let (translation, rotation) = (part.pose.translation.vector, quaternion(part.pose.rotation));
            let node = json!({ "mesh": mesh, "translation": translation.as_slice(), "rotation": rotation });
            children[part.body].push(self.document.add("nodes", node));
        }
        for (place, ((name, _), children)) in self.recording.start.bodies().iter().zip(children).enumerate() {
            self.body(place, name, &children);
        }
    }

    fn mesh(&mut self, mesh: &Mesh, material: usize) -> usize {
        let [positions, normals] = [&mesh.positions, &mesh.normals]
            .map(|vectors| self.document.floats(vectors.iter().map(|&v| v.into()), VERTICES));
        let (attributes, indices) =
            (json!({ "POSITION": positions, "NORMAL": normals }), self.document.indices(&mesh.indices));
        self.document.add(
            "meshes",
            json!({ "primitives": [{ "attributes": attributes, "indices": indices, "material": material }] }),
        )
    }

    fn body(&mut self, place: usize, name: &str, children: &[usize]) {
        let frames = &self.recording.frames;
        let Some(first) = frames[0].bodies[place] else { return };
        let mut node =
            json!({ "name": name, "translation": translation(first.position), "rotation": quaternion(first.rotation) });
        if !children.is_empty() {
            node["children"] = children.into();
        }
        let node = self.document.add("nodes", node);
        self.roots.push(node);

        let mut states: Vec<BodyState> = Vec::new();
        for frame in frames {
            let before = states.last().copied().unwrap_or(first);
            let mut state = frame.bodies[place].unwrap_or(before);
            if state.rotation.coords.dot(&before.rotation.coords) < 0.0 {
                state.rotation = Rotation::new_unchecked(-state.rotation.into_inner());
            }
            states.push(state);
        }
        if states.iter().any(|state| state.pose() != first.pose()) {
            let times = frames.iter().map(|frame| [frame.time as f32]);
            let clock = *self.clock.get_or_insert_with(|| self.document.floats(times, None));
            self.animate(node, "translation", "LINEAR", clock, states.iter().map(|state| translation(state.position)));
            self.animate(node, "rotation", "LINEAR", clock, states.iter().map(|state| quaternion(state.rotation)));
        }
        self.show(node, None, frames.iter().find(|frame| frame.bodies[place].is_none()));
    }

    /// A mesh's triangles cannot change, so each stretch between two tears has a node of its own.
    fn soft(&mut self, index: usize) {
        let frames: Vec<&Frame> =
            self.recording.sample(self.recording.frames.len().div_ceil(MOST_SOFT_FRAMES)).collect();
        let mut done = 0;
        for stretch in frames.chunk_by(|a, b| a.soft[index].topology == b.soft[index].topology) {
            let (from, first) = ((done > 0).then_some(stretch[0]), &stretch[0].soft[index]);
            done += stretch.len();
            let (mode, indices) = match first.topology.triangles.as_flattened() {
                [] => (1, first.topology.lines.as_flattened()),
                corners => (4, corners),
            };
            if indices.is_empty() {
                continue;
            }
            let targets = stretch.iter().map(|frame| {
                let moves = frame.soft[index]
                    .positions
                    .iter()
                    .zip(&first.positions)
                    .map(|(now, then)| (now - then).cast().into());
                json!({ "POSITION": self.document.floats::<3>(moves, VERTICES) })
            });
            let targets = Value::from_iter(targets);
            let positions = self.document.floats(first.positions.iter().map(|&point| translation(point)), VERTICES);
            let primitive = json!({
                "attributes": { "POSITION": positions },
                "indices": self.document.indices(indices),
                "mode": mode,
                "material": MOVING,
                "targets": targets,
            });
            let mesh = self.document.add("meshes", json!({ "primitives": [primitive] }));
            let node = self.document.add("nodes", json!({ "name": self.recording.soft_name(index), "mesh": mesh }));
            self.roots.push(node);

            let (clock, count) =
                (self.document.floats(stretch.iter().map(|frame| [frame.time as f32]), None), stretch.len());
            self.animate(
                node,
                "weights",
                "LINEAR",
                clock,
                (0..count * count).map(|i| [f32::from(i / count == i % count)]),
            );
            self.show(node, from, frames.get(done).copied());
        }
    }

    /// Hides a node before one frame and from another.
    fn show(&mut self, node: usize, from: Option<&Frame>, until: Option<&Frame>) {
        let start = (&self.recording.frames[0], f32::from(from.is_none()));
        let keys: Vec<_> = [Some(start), from.zip(Some(1.0)), until.zip(Some(0.0))].into_iter().flatten().collect();
        if keys.len() > 1 {
            self.document.json["nodes"][node]["scale"] = vec![start.1; 3].into();
            let clock = self.document.floats(keys.iter().map(|key| [key.0.time as f32]), None);
            self.animate(node, "scale", "STEP", clock, keys.iter().map(|key| [key.1; 3]));
        }
    }

    fn animate<const N: usize>(
        &mut self,
        node: usize,
        path: &str,
        blend: &str,
        clock: usize,
        keys: impl Iterator<Item = [f32; N]>,
    ) {
        self.channels.push(json!({ "sampler": self.samplers.len(), "target": { "node": node, "path": path } }));
        self.samplers
            .push(json!({ "input": clock, "output": self.document.floats(keys, None), "interpolation": blend }));
    }
}

fn translation(point: Point) -> [f32; 3] {
    point.cast().into()
}

fn quaternion(rotation: Rotation) -> [f32; 4] {
    rotation.coords.normalize().map(|x| x.clamp(-1.0, 1.0)).into()
}
