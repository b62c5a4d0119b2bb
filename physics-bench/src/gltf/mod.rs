//! Writes a recording as a glTF 2.0 animation, for Blender and other tools.
//!
//! glTF can animate neither a material nor whether a node is seen. So each look of a thing is a node of its own, which
//! is scaled to nothing while it does not apply.

mod document;
mod joints;
mod rigid;
mod soft;

use std::collections::HashMap;
use std::path::Path;

use physics_world::internal::Draft;
use physics_world::prelude::*;
use serde_json::{Value, json};

use self::document::{Document, VERTICES};
use crate::record::cast::Form;
use crate::record::mesh::Meshes;
use crate::record::{Frame, Recording};
use crate::report::framing::Framing;
use crate::{Error, Result};

/// Metres from its origin to the edge of the square that stands for a plane.
const PLANE_REACH: f32 = 50.0;

/// A material's name, and its red, green, blue and opacity.
type Paint = (&'static str, [f64; 4]);

const MOVING: Paint = ("moving", [0.12, 0.33, 0.75, 1.0]);
const ASLEEP: Paint = ("asleep", [0.4, 0.42, 0.47, 1.0]);
const DISABLED: Paint = ("disabled", [0.4, 0.42, 0.47, 0.15]);

impl Recording {
    /// Writes the run as an animation: binary if the path ends in `.glb`, and otherwise text in one file.
    ///
    /// Each body, wheel, box of water and joint is a node under its name. A soft body is morphed, and what is removed
    /// shrinks to nothing. What sleeps or is disabled has a material of that name.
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
    /// The radius of a typical body, in m.
    grain: f32,
    meshes: Meshes,
    /// What the document has of those meshes, by their materials' names.
    painted: HashMap<(usize, &'static str), usize>,
    materials: HashMap<&'static str, usize>,
}

impl<'a> Writer<'a> {
    fn write(recording: &'a Recording) -> Document {
        let Framing { grain, upright, .. } = Framing::of(recording, &[recording]);
        let grain = grain as f32;
        let (document, meshes) = (Document::new(), Meshes::new(PLANE_REACH, 0.5 * grain));
        let (roots, channels, samplers, clock, painted, materials) = Default::default();
        let mut writer =
            Self { recording, document, roots, channels, samplers, clock, grain, meshes, painted, materials };
        let bodies = writer.rigid_things();
        let joints = Vec::from_iter(recording.start.joints().iter().map(|(name, _)| name));
        recording.cast.links().iter().for_each(|link| writer.joint(link, joints[link.item.joint], &bodies));
        recording.start.soft_bodies().iter().enumerate().for_each(|(place, (name, _))| writer.soft(place, name));

        let Self { mut document, mut roots, channels, samplers, .. } = writer;
        if upright != Rotation::identity() && !roots.is_empty() {
            roots = vec![
                document
                    .add("nodes", json!({ "name": "z up", "rotation": upright.coords.as_slice(), "children": roots })),
            ];
        }
        document.json["scene"] =
            document.add("scenes", if roots.is_empty() { json!({}) } else { json!({ "nodes": roots }) }).into();
        if !channels.is_empty() {
            document.add("animations", json!({ "name": "simulation", "channels": channels, "samplers": samplers }));
        }
        document
    }

    /// Adds a node under another, or at the top.
    fn node(&mut self, parent: Option<usize>, node: Value) -> usize {
        let node = self.document.add("nodes", node);
        match parent.map(|parent| &mut self.document.json["nodes"][parent]["children"]) {
            Some(Value::Array(children)) => children.push(node.into()),
            Some(children) => *children = json!([node]),
            None => self.roots.push(node),
        }
        node
    }

    fn material(&mut self, (name, colour): Paint) -> usize {
        *self.materials.entry(name).or_insert_with(|| {
            let finish = json!({ "baseColorFactor": colour, "metallicFactor": 0, "roughnessFactor": 0.7 });
            let blend = if colour[3] < 1.0 { "BLEND" } else { "OPAQUE" };
            let material =
                json!({ "name": name, "pbrMetallicRoughness": finish, "alphaMode": blend, "doubleSided": true });
            self.document.add("materials", material)
        })
    }

    /// An empty shape has none.
    fn mesh(&mut self, form: &Form, paint: Paint) -> Option<usize> {
        let (place, material) = (self.meshes.of(form)?, self.material(paint));
        let (mesh, document) = (&self.meshes.list[place], &mut self.document);
        Some(*self.painted.entry((place, paint.0)).or_insert_with(|| {
            let [positions, normals] = [&mesh.positions, &mesh.normals]
                .map(|vectors| document.floats(vectors.iter().map(|&v| v.into()), VERTICES));
            let (attributes, indices) =
                (json!({ "POSITION": positions, "NORMAL": normals }), document.indices(&mesh.indices));
            document.add(
                "meshes",
                json!({ "primitives": [{ "attributes": attributes, "indices": indices, "material": material }] }),
            )
        }))
    }

    /// Takes a pose for each frame.
    fn carry(&mut self, node: usize, mut poses: Vec<Pose>) {
        let own = &mut self.document.json["nodes"][node];
        (own["translation"], own["rotation"]) =
            (json!(translation(poses[0].position)), json!(quaternion(poses[0].rotation)));
        if poses.iter().all(|pose| *pose == poses[0]) {
            return;
        }
        // Of a turn's two quaternions, take the one nearer the last, so that the two can be blended.
        for i in 1..poses.len() {
            if poses[i].rotation.coords.dot(&poses[i - 1].rotation.coords) < 0.0 {
                poses[i].rotation = Rotation::new_unchecked(-poses[i].rotation.into_inner());
            }
        }
        let clock = self.clock();
        self.animate(node, "translation", "LINEAR", clock, poses.iter().map(|pose| translation(pose.position)));
        self.animate(node, "rotation", "LINEAR", clock, poses.iter().map(|pose| quaternion(pose.rotation)));
    }

    fn clock(&mut self) -> usize {
        let times = self.recording.frames.iter().map(|frame| [frame.time as f32]);
        *self.clock.get_or_insert_with(|| self.document.floats(times, None))
    }

    /// Hides a node but in the frames for which `is_seen` holds.
    fn show(&mut self, node: usize, is_seen: impl Fn(&Frame) -> bool) {
        let mut keys =
            Vec::from_iter(self.recording.frames.iter().map(|frame| (frame.time as f32, f32::from(is_seen(frame)))));
        keys.dedup_by_key(|key| key.1);
        if keys[0].1 == 0.0 {
            self.document.json["nodes"][node]["scale"] = json!([0, 0, 0]);
        }
        if keys.len() > 1 {
            let clock = self.document.floats(keys.iter().map(|key| [key.0]), None);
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
