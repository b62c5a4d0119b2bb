//! Convex hulls with whole polygons for faces, laid out for separating-axis tests.

mod polygons;
pub(super) mod quickhull;

use std::collections::BTreeMap;
use std::ops::Range;

use glamx::{DVec3, Mat3A, Vec3A, Vec4};
use physics_core::{Error, Result, Vector};
use polygons::{convex_outline, merge_coplanar};
use quickhull::{MOST_EXACT_CORNERS, Triangulation};

use super::adjacency::Adjacency;
use super::convert::{pack, to_glam};
use super::mesh::sides;
use super::wide::{Edges, Planes, Vectors, blocks_of_four};
use crate::shape::portable::PortableVector;

#[derive(Clone, Debug)]
pub(crate) struct Hull {
    pub vertices: Vec<Vec3A>,
    pub vertex_blocks: Vec<Vectors>,
    pub faces: Vec<HullFace>,
    pub plane_blocks: Vec<Planes>,
    pub edges: Vec<Edge>,
    pub edge_blocks: Vec<Edges>,
    /// Each face's corners, counter-clockwise from outside.
    pub corners: Vec<Vec3A>,
    /// Each face's side planes.
    pub side_planes: Vec<Planes>,
    pub faces_at_vertex: Adjacency,
    /// A point well inside.
    pub centre: Vec3A,
    pub points: Vec<Vector>,
    pub triangles: Vec<[u32; 3]>,
    /// The points that it was made from. Its own corners would give the faces in another order, and so other bits.
    pub given: Vec<Vector>,
}

#[derive(Clone, Debug)]
pub(crate) struct HullFace {
    pub normal: Vec3A,
    pub offset: f32,
    pub corners: Range<u32>,
    pub first_side_plane: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub start: Vec3A,
    pub span: Vec3A,
    /// Unit vectors from the edge into its two faces. The edge supports the directions that oppose both.
    pub wings: [Vec3A; 2],
}

impl Hull {
    pub fn new(given: &[Vector]) -> Result<Self> {
        let hull = Self::around(given).ok_or_else(|| flat(given.len()))?;
        Ok(Self { given: given.to_vec(), ..hull.with_only_corners().unwrap_or(hull) })
    }

    /// Round-off can lift a point on an edge or a face to a vertex. This is the hull without those, if it has any.
    fn with_only_corners(&self) -> Option<Self> {
        let is_corner = |vertex: &usize| self.faces_at_vertex.get(*vertex).len() >= 3;
        let corners = Vec::from_iter((0..self.points.len()).filter(is_corner).map(|vertex| self.points[vertex]));
        // A larger hull would be reduced a second time.
        let hull =
            (corners.len() < self.points.len().min(MOST_EXACT_CORNERS + 1)).then(|| Self::around(&corners))??;
        let round_off = 1e-6 * self.vertices.iter().map(|vertex| vertex.length()).fold(0.0, f32::max);
        let slack = Vec4::splat(round_off.min(1e-3 * self.thickness()));
        let holds = |&vertex: &Vec3A| hull.plane_blocks.iter().all(|planes| planes.heights(vertex).cmple(slack).all());
        self.vertices.iter().all(holds).then_some(hull)
    }

    fn around(given: &[Vector]) -> Option<Self> {
        let surface = Triangulation::new(&widened(given))?;
        let points: Vec<Vector> = surface.corners.iter().map(|&corner| given[corner]).collect();
        let exact = widened(&points);
        let owned_sides = |(index, &triangle)| sides(triangle).map(|side| (side, index));
        let owners: BTreeMap<[u32; 2], usize> = surface.triangles.iter().enumerate().flat_map(owned_sides).collect();
        let (face_of, normals) = merge_coplanar(&exact, &surface, &owners);
        let vertices: Vec<Vec3A> = points.iter().map(|&point| pack(point)).collect();
        let (mut edges, mut edge_faces, mut memberships) = (Vec::new(), Vec::new(), Vec::new());
        let mut outlines = vec![Vec::new(); normals.len()];
        for (&[from, to], &triangle) in &owners {
            let [left, right] = [face_of[triangle], face_of[owners[&[to, from]]]];
            memberships.push((from, left as u32));
            if left != right {
                outlines[left].push(vertices[from as usize]);
            }
            if left < right {
                let (start, span) = (vertices[from as usize], vertices[to as usize] - vertices[from as usize]);
                let wings = [normals[left].crossed(span), span.crossed(normals[right])].map(Vec3A::normalize_or_zero);
                edges.push(Edge { start, span, wings });
                edge_faces.push([left, right]);
            }
        }

        let vertex_blocks: Vec<_> = blocks_of_four(&vertices).map(Vectors::new).collect();
        let (mut faces, mut corners, mut side_planes) = (Vec::new(), Vec::new(), Vec::new());
        for (mut outline, &normal) in outlines.into_iter().zip(&normals) {
            convex_outline(&mut outline, normal);
            if outline.len() < 3 {
                return None;
            }
            // Taken over every vertex, so that no plane cuts the hull, whatever merging did to its normal.
            let offset =
                vertex_blocks.iter().fold(Vec4::MIN, |most, block| most.max(block.along(normal))).max_element();
            let range = corners.len() as u32..(corners.len() + outline.len()) as u32;
            faces.push(HullFace { normal, offset, corners: range, first_side_plane: side_planes.len() as u32 });
            let mut ends = outline.clone();
            ends.rotate_left(1);
            let blocks = blocks_of_four(&outline).zip(blocks_of_four(&ends));
            side_planes.extend(
                blocks.map(|(starts, ends)| Planes::on_edges(Vectors::new(starts), Vectors::new(ends), normal)),
            );
            corners.extend_from_slice(&outline);
        }

        let planes: Vec<_> = faces.iter().map(|face| (face.normal, face.offset)).collect();
        let plane_blocks = blocks_of_four(&planes)
            .map(|four| Planes { normals: Vectors::new(four.map(|p| p.0)), offsets: Vec4::from(four.map(|p| p.1)) });
        let edge_blocks = blocks_of_four(&edges).zip(blocks_of_four(&edge_faces)).map(|(edges, faces)| Edges {
            starts: Vectors::new(edges.map(|edge| edge.start)),
            spans: Vectors::new(edges.map(|edge| edge.span)),
            normals: [0, 1].map(|side| Vectors::new(faces.map(|pair| normals[pair[side]]))),
        });
        Some(Self {
            vertex_blocks,
            plane_blocks: plane_blocks.collect(),
            edge_blocks: edge_blocks.collect(),
            faces_at_vertex: Adjacency::new(vertices.len(), memberships),
            centre: (exact.iter().sum::<DVec3>() / exact.len() as f64).as_vec3a(),
            vertices,
            faces,
            edges,
            corners,
            side_planes,
            points,
            triangles: surface.triangles,
            given: Vec::new(),
        })
    }

    /// Its box, once it is turned.
    pub fn turned_bounds(&self, axes: &Mat3A) -> (Vec3A, Vec3A) {
        let (mut low, mut high) = (Vectors::splat(Vec3A::MAX), Vectors::splat(Vec3A::MIN));
        for turned in self.vertex_blocks.iter().map(|block| block.turned_by(axes)) {
            low = Vectors { x: low.x.min(turned.x), y: low.y.min(turned.y), z: low.z.min(turned.z) };
            high = Vectors { x: high.x.max(turned.x), y: high.y.max(turned.y), z: high.z.max(turned.z) };
        }
        let ([a, b, c, d], [e, f, g, h]) = (low.with(low.z), high.with(high.z));
        (Vec3A::from_vec4(a.min(b).min(c.min(d))), Vec3A::from_vec4(e.max(f).max(g.max(h))))
    }

    /// The least width across any face.
    pub fn thickness(&self) -> f32 {
        let width = |face: &HullFace| {
            let lowest = self.vertex_blocks.iter().fold(Vec4::MAX, |low, block| low.min(block.along(face.normal)));
            face.offset - lowest.min_element()
        };
        self.faces.iter().map(width).fold(f32::MAX, f32::min)
    }
}

fn flat(count: usize) -> Error {
    let value = format_args!("a flat or degenerate set of {count} points");
    Error::invalid("hull", "vertices", value, "four or more points that enclose a volume")
}

fn widened(points: &[Vector]) -> Vec<DVec3> {
    points.iter().map(|&point| to_glam(point).as_dvec3()).collect()
}
