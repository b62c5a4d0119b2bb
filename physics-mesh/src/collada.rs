//! COLLADA 1.4 and 1.5: the surfaces of the geometries that a scene's nodes place.

use std::collections::HashMap;

use physics_core::internal::LARGEST;
use physics_core::math::rotation_by;
use physics_core::nalgebra::{Matrix4, Point3, Vector3};

use crate::obj::triangulate;
use crate::text::{coordinate, quoted, words};
use crate::xml::{Element, MOST_DEPTH};
use crate::{Mesh, MeshFileError};

type Result<T> = std::result::Result<T, MeshFileError>;

/// A small file can place one geometry any number of times. This bounds the nodes, vertices and corners that come of it.
const MOST_ITEMS: usize = 40_000_000;

struct Scene<'a> {
    by_id: HashMap<&'a str, &'a Element>,
    mesh: Mesh,
    items: usize,
}

pub(super) fn parse(bytes: &[u8]) -> Result<Mesh> {
    let root = Element::parse(bytes).map_err(|(line, reason)| MeshFileError::on(line, reason))?;
    if root.name != "COLLADA" {
        return Err(MeshFileError::on(root.line, format!("the root is {}, and not COLLADA", quoted(&root.name))));
    }
    let (mut scene, mut pending) = (Scene { by_id: HashMap::new(), mesh: Mesh::default(), items: 0 }, vec![&root]);
    while let Some(element) = pending.pop() {
        // Exporters give materials and nodes the id of their geometry, which is the one that counts.
        if let Some(id) =
            element.attribute("id").filter(|id| element.name == "geometry" || !scene.by_id.contains_key(id))
        {
            scene.by_id.insert(id, element);
        }
        pending.extend(&element.children);
    }
    let unit = root.child("asset").and_then(|asset| asset.child("unit"));
    let metres = unit.and_then(|unit| Some(number(unit, unit.attribute("meter")?.trim()))).transpose()?;
    let transform = Matrix4::new_scaling(metres.unwrap_or(1.0));

    let chosen = root.child("scene").and_then(|scene| scene.child("instance_visual_scene"));
    let first = || root.all("library_visual_scenes").find_map(|library| library.child("visual_scene"));
    match chosen.and_then(|instance| scene.follow(instance, "url").ok()).or_else(first) {
        Some(top) => scene.add_node(top, transform, 0)?,
        None => {
            let mut geometries = root.all("library_geometries").flat_map(|library| library.all("geometry"));
            geometries.try_for_each(|geometry| scene.add_geometry(geometry, &transform))?;
        }
    }
    if scene.mesh.triangles.is_empty() { Err(MeshFileError::new("it has no triangles")) } else { Ok(scene.mesh) }
}

impl<'a> Scene<'a> {
    fn follow(&self, from: &Element, key: &str) -> Result<&'a Element> {
        let url = from.attribute(key).unwrap_or_default();
        let missing = || MeshFileError::on(from.line, format!("{key} is {}, which is not in the file", quoted(url)));
        self.by_id.get(url.trim_start_matches('#')).copied().ok_or_else(missing)
    }

    fn count(&mut self, element: &Element, items: usize) -> Result<()> {
        self.items += items;
        let too_many = || MeshFileError::on(element.line, format!("it places over {MOST_ITEMS} nodes and corners"));
        (self.items <= MOST_ITEMS).then_some(()).ok_or_else(too_many)
    }

    fn add_node(&mut self, node: &Element, mut transform: Matrix4<f64>, depth: usize) -> Result<()> {
        self.count(node, 1 + node.children.len() * 16)?;
        if depth > MOST_DEPTH {
            return Err(MeshFileError::on(node.line, "this node contains itself"));
        }
        for child in &node.children {
            transform *= transform_of(child)?;
        }
        node.children.iter().try_for_each(|child| match child.name.as_str() {
            "node" => self.add_node(child, transform, depth + 1),
            "instance_node" => self.add_node(self.follow(child, "url")?, transform, depth + 1),
            "instance_geometry" => self.add_geometry(self.follow(child, "url")?, &transform),
            "instance_controller" => {
                let skin = self.follow(child, "url")?.child("skin").unwrap_or(child);
                let bind = skin.child("bind_shape_matrix").map_or(Ok(Matrix4::identity()), transform_of)?;
                self.add_geometry(self.follow(skin, "source")?, &(transform * bind))
            }
            _ => Ok(()),
        })
    }

    fn add_geometry(&mut self, geometry: &Element, transform: &Matrix4<f64>) -> Result<()> {
        let Some(mesh) = geometry.child("mesh") else { return Ok(()) };
        let lacks = |what: &str| MeshFileError::on(mesh.line, format!("this mesh has no {what}"));
        let inputs = mesh.child("vertices").ok_or_else(|| lacks("vertices"))?;
        let source = self.follow(input(inputs, "POSITION").ok_or_else(|| lacks("positions"))?, "source")?;
        let accessor = source.child("technique_common").and_then(|technique| technique.child("accessor"));
        let stride = accessor.map_or(Ok(3), |accessor| setting(accessor, "stride", 3))?.max(3);
        let array = source.child("float_array").ok_or_else(|| lacks("float_array"))?;
        let (numbers, first) = (numbers(array)?, self.mesh.vertices.len());
        self.count(array, numbers.len())?;
        for point in numbers.chunks_exact(stride) {
            let point = transform.transform_point(&Point3::from_slice(&point[..3])).coords.cast::<f32>();
            if !point.iter().all(|part| part.abs() <= LARGEST) {
                return Err(MeshFileError::on(array.line, "a vertex lies over 1e18 m away"));
            }
            self.mesh.vertices.push(point);
        }
        let before = self.mesh.triangles.len();
        mesh.children.iter().try_for_each(|primitives| self.add_primitives(primitives, first))?;
        if transform.fixed_view::<3, 3>(0, 0).determinant() < 0.0 {
            self.mesh.triangles[before..].iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        Ok(())
    }

    /// `first` is where the geometry's vertices begin.
    fn add_primitives(&mut self, primitives: &Element, first: usize) -> Result<()> {
        let Some(vertex) = input(primitives, "VERTEX") else { return Ok(()) };
        let last = primitives.all("input").try_fold(0, |most, input| Ok(setting(input, "offset", 0)?.max(most)))?;
        let (offset, count) = (setting(vertex, "offset", 0)?, self.mesh.vertices.len() - first);
        for list in primitives.all("p").chain(primitives.all("ph").flat_map(|holed| holed.all("p"))) {
            let corners =
                words(&list.text).skip(offset).step_by(last.saturating_add(1)).map(|word| match whole(list, word)? {
                    index if index < count => Ok((first + index) as u32),
                    index => Err(MeshFileError::on(list.line, format!("there is no vertex {index} among {count}"))),
                });
            let corners = corners.collect::<Result<Vec<_>>>()?;
            self.count(list, corners.len())?;
            let Mesh { vertices, triangles, .. } = &mut self.mesh;
            match primitives.name.as_str() {
                "triangles" => triangles.extend(corners.as_chunks::<3>().0),
                "polygons" if corners.len() >= 3 => triangulate(vertices, &corners, triangles),
                "trifans" => triangles.extend(corners.windows(2).skip(1).map(|edge| [corners[0], edge[0], edge[1]])),
                "tristrips" => {
                    triangles.extend(corners.windows(3).zip(0..).map(|(run, n)| [run[n % 2], run[1 - n % 2], run[2]]))
                }
                "polylist" => {
                    let (sizes, mut rest) = (primitives.child("vcount").unwrap_or(primitives), &corners[..]);
                    for size in words(&sizes.text) {
                        let short = || MeshFileError::on(list.line, "there are fewer corners than vcount says");
                        let polygon = rest.split_off(..whole(sizes, size)?).ok_or_else(short)?;
                        if polygon.len() >= 3 {
                            triangulate(vertices, polygon, triangles);
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// The identity for an element that is no transform.
fn transform_of(element: &Element) -> Result<Matrix4<f64>> {
    let name = element.name.as_str();
    if !["matrix", "bind_shape_matrix", "translate", "scale", "rotate"].contains(&name) {
        return Ok(Matrix4::identity());
    }
    Ok(match (name, &numbers(element)?[..]) {
        ("translate", &[x, y, z]) => Matrix4::new_translation(&Vector3::new(x, y, z)),
        ("scale", &[x, y, z]) => Matrix4::new_nonuniform_scaling(&Vector3::new(x, y, z)),
        ("rotate", &[x, y, z, degrees]) => {
            let axis = Vector3::new(x, y, z).try_normalize(0.0).unwrap_or_default();
            rotation_by(axis * degrees.to_radians()).cast().to_homogeneous()
        }
        ("matrix" | "bind_shape_matrix", rows) if rows.len() == 16 => Matrix4::from_row_slice(rows),
        (_, given) => {
            return Err(MeshFileError::on(element.line, format!("{name} cannot have {} numbers", given.len())));
        }
    })
}

fn input<'a>(parent: &'a Element, semantic: &str) -> Option<&'a Element> {
    parent.all("input").find(|input| input.attribute("semantic") == Some(semantic))
}

fn numbers(element: &Element) -> Result<Vec<f64>> {
    words(&element.text).map(|word| number(element, word)).collect()
}

fn number(element: &Element, word: &str) -> Result<f64> {
    coordinate(word).map(f64::from).map_err(|reason| MeshFileError::on(element.line, reason))
}

fn whole(element: &Element, word: &str) -> Result<usize> {
    word.parse().map_err(|_| MeshFileError::on(element.line, format!("{} is not a whole number", quoted(word))))
}

fn setting(element: &Element, key: &str, default: usize) -> Result<usize> {
    element.attribute(key).map_or(Ok(default), |word| whole(element, word.trim()))
}
