//! Wavefront OBJ: its vertices, faces and material names. Vertices keep their order, and errors their line.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use physics_core::Vector;
use physics_core::nalgebra::Vector3;

use crate::text::{self, quoted};
use crate::{Mesh, MeshFileError};

/// Statements that bear on the surface.
const READ: [&str; 5] = ["v", "f", "fo", "usemtl", "surf"];
/// Statements that do not.
const IGNORED: &str = "vn vt vp s o g l p mtllib mg vc bevel c_interp d_interp lod maplib usemap shadow_obj trace_obj \
                       ctech stech cstype deg bmat step curv curv2 parm trim hole scrv sp end con vw t";
/// Cutting a concave polygon into triangles can take a time that grows with the square of its corners.
const MOST_CORNERS: usize = 10_000;

/// A name, with its line's bytes if it is not Unicode, since the decoder replaces all such letters by the same one.
type MaterialName = (String, Vec<u8>);

struct Face {
    line: usize,
    corners: Range<usize>,
    material: u16,
}

#[derive(Default)]
struct Reader {
    vertices: Vec<Vector>,
    corners: Vec<u32>,
    faces: Vec<Face>,
    materials: BTreeMap<MaterialName, u16>,
    material: u16,
}

pub(super) fn parse(bytes: &[u8]) -> Result<Mesh, MeshFileError> {
    let (mut reader, text) = (Reader::default(), text::decode(bytes));
    let mut lines = text::lines(&text).peekable();
    let is_end = |byte: &u8| b"\r\n".contains(byte);
    let mut undecoded = bytes.split(is_end).filter(|line| str::from_utf8(line).is_err());
    let mut bytes_of = |line: &str| line.contains('\u{fffd}').then(|| undecoded.next()).flatten().unwrap_or_default();
    while let Some((number, line)) = lines.next() {
        let (mut statement, raw) = (Cow::from(without_comment(line)), bytes_of(line));
        while statement.ends_with('\\') {
            // A name or a folder may end in a backslash too, so a line that is a statement continues none.
            let next = lines.next_if(|(_, next)| !text::words(next).next().is_some_and(is_keyword));
            let next = next.map_or("", |(_, next)| next);
            bytes_of(next);
            statement.to_mut().pop();
            statement.to_mut().extend([" ", without_comment(next)]);
        }
        reader.read(number, &statement, raw).map_err(|reason| {
            let advice = if line.contains('\0') { "; the line has zero bytes, so save the file as UTF-8" } else { "" };
            MeshFileError::on(number, reason + advice)
        })?;
    }
    reader.finish()
}

fn is_keyword(word: &str) -> bool {
    READ.into_iter().chain(IGNORED.split(' ')).any(|keyword| word.eq_ignore_ascii_case(keyword))
}

/// In a material's name, such as 3ds Max's `Material #25`, only a `#` that stands alone starts a comment.
fn without_comment(line: &str) -> &str {
    let is_name = || text::words(line).next().is_some_and(|word| word.eq_ignore_ascii_case("usemtl"));
    let stands_alone = |at: usize| {
        line[..at].ends_with(char::is_whitespace) && line[at + 1..].chars().next().is_none_or(char::is_whitespace)
    };
    let comment = line.match_indices('#').map(|(at, _)| at).find(|&at| stands_alone(at) || !is_name());
    line[..comment.unwrap_or(line.len())].trim_end()
}

impl Reader {
    fn read(&mut self, line: usize, statement: &str, undecoded: &[u8]) -> Result<(), String> {
        let mut words = text::words(statement);
        let Some(keyword) = words.next() else { return Ok(()) };
        let is = |name: &str| keyword.eq_ignore_ascii_case(name);
        if is("v") {
            self.vertices.push(text::vertex(&mut words)?);
            // A weight or a colour may follow. Anything else is a line that has lost its end.
            words.try_for_each(|word| text::coordinate(word).map(drop))
        } else if is("f") || is("fo") {
            self.face(line, words)
        } else if is("usemtl") {
            if self.materials.is_empty() && !self.faces.is_empty() {
                self.materials.insert(MaterialName::default(), 0);
            }
            let next = u16::try_from(self.materials.len()).map_err(|_| "a mesh can have at most 65,536 materials")?;
            let name = words.collect::<Vec<_>>().join(" ");
            let spelling = if name.contains('\u{fffd}') { undecoded.trim_ascii().into() } else { Vec::new() };
            self.material = *self.materials.entry((name, spelling)).or_insert(next);
            Ok(())
        } else if is("surf") {
            Err("free-form surfaces are not read: export the model as polygons".into())
        } else if is_keyword(keyword) {
            Ok(())
        } else {
            Err(format!("{} is not an OBJ statement, such as `v` or `f`; a comment starts with `#`", quoted(keyword)))
        }
    }

    fn face<'a>(&mut self, line: usize, words: impl Iterator<Item = &'a str>) -> Result<(), String> {
        let (first, count) = (self.corners.len(), self.vertices.len() as i64);
        for word in words {
            let index = match word.split('/').next().unwrap_or_default().parse::<i32>().map(i64::from) {
                Ok(index @ 1..) => index - 1,
                Ok(0) => return Err("a face names vertex 0, but vertices count from 1".into()),
                Ok(back) if count + back >= 0 => count + back,
                Ok(back) => return Err(format!("a face names vertex {back}, but only {count} come before it")),
                Err(_) => return Err(format!("{} is not the number of a vertex", quoted(word))),
            };
            self.corners.push(index as u32);
        }
        let corners = first..self.corners.len();
        // Blender has written loose edges as faces. They have no area.
        if corners.len() == 2 {
            return Ok(());
        }
        if !(3..=MOST_CORNERS).contains(&corners.len()) {
            return Err(format!("a face needs from 3 to {MOST_CORNERS} vertices, but this has {}", corners.len()));
        }
        self.faces.push(Face { line, corners, material: self.material });
        Ok(())
    }

    fn finish(self) -> Result<Mesh, MeshFileError> {
        let mut mesh = Mesh { vertices: self.vertices, ..Mesh::default() };
        let count = mesh.vertices.len();
        for face in self.faces {
            let corners = &self.corners[face.corners];
            if let Some(beyond) = corners.iter().find(|&&corner| corner as usize >= count) {
                let reason = format!("a face names vertex {}, but the file has only {count}", beyond + 1);
                return Err(MeshFileError::on(face.line, reason));
            }
            triangulate(&mesh.vertices, corners, &mut mesh.triangles);
            if !self.materials.is_empty() {
                mesh.material_indices.resize(mesh.triangles.len(), face.material);
            }
        }
        mesh.material_names = vec![String::new(); self.materials.len()];
        self.materials.into_iter().for_each(|((name, _), index)| mesh.material_names[usize::from(index)] = name);
        if count == 0 { Err(MeshFileError::new("it has no vertices")) } else { Ok(mesh) }
    }
}

/// A fan from the first corner where that covers the polygon, and ear clipping otherwise.
pub(super) fn triangulate(vertices: &[Vector], corners: &[u32], triangles: &mut Vec<[u32; 3]>) {
    let at = |corner: u32| vertices[corner as usize].cast::<f64>();
    let area = |[a, b, c]: [u32; 3]| (at(b) - at(a)).cross(&(at(c) - at(a)));
    let fan = corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]]);
    let normal = fan.clone().map(area).sum::<Vector3<f64>>();
    if fan.clone().all(|triangle| area(triangle).dot(&normal) >= 0.0) {
        return triangles.extend(fan);
    }
    let axis = normal.iamax();
    let flattened = corners.iter().map(|&corner| [1, 2].map(|step| at(corner)[(axis + step) % 3]));
    let mut cut: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(flattened, &[], &mut cut);
    for [a, b, c] in cut.as_chunks().0.iter().map(|triangle| triangle.map(|corner| corners[corner as usize])) {
        triangles.push(if area([a, b, c]).dot(&normal) >= 0.0 { [a, b, c] } else { [a, c, b] });
    }
}
