//! STL, in text and binary. Normals are not read, since exporters often get them wrong.

use std::collections::HashMap;

use physics_core::Vector;
use physics_core::internal::LARGEST;

use crate::text::{self, quoted};
use crate::{Mesh, MeshFileError};

const HEADER: usize = 84;
const RECORD: usize = 50;
/// Bytes in a disk block, to which some exporters and file transfers round a file up.
const BLOCK: usize = 512;

#[derive(Default)]
struct Welder {
    mesh: Mesh,
    indices: HashMap<[u32; 3], u32>,
}

impl Welder {
    fn add(&mut self, corners: [Vector; 3]) {
        let triangle = corners.map(|corner| {
            // Adding zero turns -0 into 0.
            *self.indices.entry(corner.map(|x| (x + 0.0).to_bits()).into()).or_insert_with(|| {
                self.mesh.vertices.push(corner);
                self.mesh.vertices.len() as u32 - 1
            })
        });
        self.mesh.triangles.push(triangle);
    }
}

pub(super) fn parse(bytes: &[u8]) -> Result<Mesh, MeshFileError> {
    // Many binary files start with `solid` too. Text in place of the count would promise gigabytes.
    let count = bytes.get(HEADER - 4..).and_then(|rest| rest.first_chunk()).map(|&count| u32::from_le_bytes(count));
    let needed = count.map(|count| HEADER as u64 + RECORD as u64 * u64::from(count));
    let start = text::decode(&bytes[..bytes.len().min(4 * HEADER)]);
    let is_text = !start.trim_end_matches(['\0', '\u{1a}']).contains(|letter: char| letter < '\t');
    let mesh = match count.zip(needed) {
        Some((count, needed)) if needed == bytes.len() as u64 || !is_text => {
            binary(records(bytes, count, needed).ok_or_else(|| {
                MeshFileError::new(format!(
                    "as binary STL it promises {count} triangles in {needed} bytes, but it has {}; if it is text, save it as UTF-8",
                    bytes.len()
                ))
            })?)?
        }
        _ => written(&text::decode(bytes))?,
    };
    if mesh.triangles.is_empty() { Err(MeshFileError::new("it has no triangles")) } else { Ok(mesh) }
}

/// The bytes of the triangles, unless the file is cut short or seems to hold more than its header counts.
fn records(bytes: &[u8], count: u32, needed: u64) -> Option<&[u8]> {
    let (counted, spare) = bytes.split_at_checked(needed.try_into().ok()?)?;
    // Padding is one byte repeated, after a line of text at most, or whatever a buffer held up to the end of a block.
    let filler = spare.iter().rev().take_while(|&byte| Some(byte) == spare.last()).count();
    let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace() || *byte == 0x1a;
    let fills_block = bytes.len().is_multiple_of(BLOCK) && spare.len() < BLOCK && !spare.len().is_multiple_of(RECORD);
    if spare.len() < RECORD || spare[..spare.len() - filler].iter().all(is_text) || (fills_block && count > 0) {
        Some(&counted[HEADER..])
    } else {
        // An exporter that writes to a pipe cannot go back to fill in the count.
        Some(spare).filter(|_| count == 0 && spare.len().is_multiple_of(RECORD))
    }
}

fn binary(records: &[u8]) -> Result<Mesh, MeshFileError> {
    let mut welder = Welder::default();
    for (number, record) in (1..).zip(records.as_chunks::<RECORD>().0) {
        let numbers = record.as_chunks().0;
        let corners = [3, 6, 9].map(|first| Vector::from_fn(|axis, _| f32::from_le_bytes(numbers[first + axis])));
        if let Some(bad) = corners.iter().flatten().find(|x| !(-LARGEST..=LARGEST).contains(*x)) {
            let reason =
                format!("triangle {number} has the coordinate {bad}, which must be finite and at most 1e18 in size");
            return Err(MeshFileError::new(reason));
        }
        welder.add(corners);
    }
    Ok(welder.mesh)
}

fn written(text: &str) -> Result<Mesh, MeshFileError> {
    let (mut welder, mut corners) = (Welder::default(), Vec::new());
    let (mut in_solid, mut in_facet, mut last) = (false, false, 1);
    for (number, line) in text::lines(text) {
        let fault = |reason: String| MeshFileError::on(number, reason);
        let mut words = text::words(line.split('#').next().unwrap_or_default());
        while let Some(word) = words.next() {
            last = number;
            let is = |name: &str| word.eq_ignore_ascii_case(name);
            if is("vertex") && in_facet {
                corners.push(text::vertex(&mut words).map_err(fault)?);
            } else if is("facet") && !in_facet {
                in_facet = true;
            } else if is("endfacet") && in_facet {
                let three = corners.as_slice().try_into();
                welder.add(
                    three.map_err(|_| fault(format!("a facet needs 3 vertices, but this has {}", corners.len())))?,
                );
                corners.clear();
                in_facet = false;
            } else if (is("solid") || is("endsolid")) && !in_facet {
                in_solid = is("solid");
                // The name runs to the end of the line, unless the whole file is on it.
                let name = words.by_ref().find(|word| word.eq_ignore_ascii_case("facet"));
                in_facet = name.and_then(|_| words.next()).is_some_and(|word| word.eq_ignore_ascii_case("normal"));
                words.by_ref().take(if in_facet { 3 } else { usize::MAX }).for_each(drop);
            } else if is("normal") || is("color") {
                words.by_ref().take(3).for_each(drop);
            } else if !(in_facet && (is("outer") || is("loop") || is("endloop"))) {
                let expected = if in_facet { "`vertex` or `endfacet`" } else { "`solid`, `facet` or `endsolid`" };
                return Err(fault(format!("found {} where STL has {expected}", quoted(word))));
            }
        }
    }
    if in_facet || in_solid {
        let missing = if in_facet { "endfacet" } else { "endsolid" };
        return Err(MeshFileError::on(
            last,
            format!("the file ends without `{missing}`, so it may have been cut short"),
        ));
    }
    Ok(welder.mesh)
}
