//! Wavefront OBJ: its vertices, faces and material names. Vertices keep their order, and errors their line.

use std::collections::BTreeMap;
use std::ops::Range;

use physics_core::Vector;

use super::text::{self, quoted};
use super::{MeshFile, MeshFileError};

/// Statements that say nothing of the surface.
const IGNORED: [&str; 36] = [
    "vn",
    "vt",
    "vp",
    "s",
    "o",
    "g",
    "l",
    "p",
    "mtllib",
    "mg",
    "vc",
    "bevel",
    "c_interp",
    "d_interp",
    "lod",
    "maplib",
    "usemap",
    "shadow_obj",
    "trace_obj",
    "ctech",
    "stech",
    "cstype",
    "deg",
    "bmat",
    "step",
    "curv",
    "curv2",
    "parm",
    "trim",
    "hole",
    "scrv",
    "sp",
    "end",
    "con",
    "vw",
    "t",
];
/// Cutting a concave polygon into triangles can take a time that grows with the square of its corners.
const MOST_CORNERS: usize = 10_000;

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
    materials: BTreeMap<String, u16>,
    material: u16,
}

pub(super) fn parse(text: &str) -> Result<MeshFile, MeshFileError> {
    let (mut reader, mut carried) = (Reader::default(), String::new());
    for (number, line) in text::lines(text).chain([(0, "")]) {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        // A name may end in a backslash too, so only vertices and faces go on.
        let goes_on = || {
            !carried.is_empty()
                || text::words(line).next().is_some_and(|word| word.len() == 1 && "vVfFlL".contains(word))
        };
        if let Some(start) = line.strip_suffix('\\').filter(|_| goes_on()) {
            carried.extend([start, " "]);
            continue;
        }
        let number = if number == 0 { text::lines(text).count() } else { number };
        let statement = if carried.is_empty() { line } else { &(std::mem::take(&mut carried) + line) };
        reader.read(number, statement).map_err(|reason| MeshFileError::on(number, reason))?;
    }
    reader.finish()
}

impl Reader {
    fn read(&mut self, line: usize, statement: &str) -> Result<(), String> {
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
                self.materials.insert(String::new(), 0);
            }
            let next = u16::try_from(self.materials.len()).map_err(|_| "a mesh can have at most 65,536 materials")?;
            self.material = *self.materials.entry(words.collect::<Vec<_>>().join(" ")).or_insert(next);
            Ok(())
        } else if is("surf") {
            Err("free-form surfaces are not read: export the model as polygons".into())
        } else if IGNORED.into_iter().any(is) {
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
        if !(3..=MOST_CORNERS).contains(&corners.len()) {
            return Err(format!("a face needs from 3 to {MOST_CORNERS} vertices, but this has {}", corners.len()));
        }
        self.faces.push(Face { line, corners, material: self.material });
        Ok(())
    }

    fn finish(self) -> Result<MeshFile, MeshFileError> {
        let mut mesh = MeshFile { vertices: self.vertices, ..MeshFile::default() };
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
        self.materials.into_iter().for_each(|(name, index)| mesh.material_names[usize::from(index)] = name);
        if count == 0 { Err(MeshFileError::new("it has no vertices")) } else { Ok(mesh) }
    }
}

/// A fan from the first corner where that covers the polygon, and ear clipping otherwise.
fn triangulate(vertices: &[Vector], corners: &[u32], triangles: &mut Vec<[u32; 3]>) {
    let at = |corner: u32| vertices[corner as usize].cast::<f64>();
    let area = |[a, b, c]: [u32; 3]| (at(b) - at(a)).cross(&(at(c) - at(a)));
    let fan = corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]]);
    let normal = fan.clone().map(area).sum::<nalgebra::Vector3<f64>>();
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
