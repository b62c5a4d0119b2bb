//! The containers of glTF 2.0: one buffer, its accessors, and the two kinds of file.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
pub const VERTICES: Option<u32> = Some(34962);
const INDICES: Option<u32> = Some(34963);

pub struct Document {
    pub json: Value,
    buffer: Vec<u8>,
}

impl Document {
    pub fn new() -> Self {
        let generator = concat!("physics-bench ", env!("CARGO_PKG_VERSION"));
        Self { json: json!({ "asset": { "version": "2.0", "generator": generator } }), buffer: Vec::new() }
    }

    /// Appends to one of the top lists, and returns the item's index. No list is ever empty, which glTF forbids.
    pub fn add(&mut self, list: &str, item: Value) -> usize {
        if let Some(items) = self.json[list].as_array_mut() {
            items.push(item);
            return items.len() - 1;
        }
        self.json[list] = json!([item]);
        0
    }

    /// An accessor of scalars or vectors, with their bounds.
    pub fn floats<const N: usize>(&mut self, items: impl IntoIterator<Item = [f32; N]>, target: Option<u32>) -> usize {
        let items: Vec<_> = items.into_iter().collect();
        let bound = |pick: fn(f32, f32) -> f32| -> Value {
            (0..N).map(|k| items.iter().map(|item| item[k]).reduce(pick)).collect()
        };
        let (min, max, kind) =
            (bound(f32::min), bound(f32::max), if N == 1 { "SCALAR".into() } else { format!("VEC{N}") });
        let view = self.view(items.as_flattened().iter().map(|x| x.to_le_bytes()), target);
        let count = items.len();
        self.add(
            "accessors",
            json!({ "bufferView": view, "componentType": FLOAT, "count": count, "type": kind, "min": min, "max": max }),
        )
    }

    pub fn indices(&mut self, indices: &[u32]) -> usize {
        let view = self.view(indices.iter().map(|index| index.to_le_bytes()), INDICES);
        self.add(
            "accessors",
            json!({ "bufferView": view, "componentType": UNSIGNED_INT, "count": indices.len(), "type": "SCALAR" }),
        )
    }

    fn view(&mut self, words: impl Iterator<Item = [u8; 4]>, target: Option<u32>) -> usize {
        let offset = self.buffer.len();
        self.buffer.extend(words.flatten());
        let mut view = json!({ "buffer": 0, "byteOffset": offset, "byteLength": self.buffer.len() - offset });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.add("bufferViews", view)
    }

    /// A `.gltf` file, with the buffer inside it.
    pub fn into_text(mut self) -> Vec<u8> {
        if !self.buffer.is_empty() {
            let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&self.buffer));
            self.add("buffers", json!({ "byteLength": self.buffer.len(), "uri": uri }));
        }
        self.json.to_string().into_bytes()
    }

    /// A `.glb` file.
    pub fn into_binary(mut self) -> Vec<u8> {
        if !self.buffer.is_empty() {
            self.add("buffers", json!({ "byteLength": self.buffer.len() }));
        }
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let mut chunks = Vec::new();
        for (kind, data) in
            [(b"JSON", &json), (b"BIN\0", &self.buffer)].into_iter().filter(|(_, data)| !data.is_empty())
        {
            chunks.extend([&(data.len() as u32).to_le_bytes(), kind, data.as_slice()].concat());
        }
        [b"glTF", &2u32.to_le_bytes(), &(12 + chunks.len() as u32).to_le_bytes(), chunks.as_slice()].concat()
    }
}
