//! Convex hulls with whole polygons for faces, laid out for separating-axis tests.

use std::collections::BTreeMap;
use std::ops::Range;

use glamx::{DVec3, Vec3, Vec3A, Vec4};
use physics_core::{Error, Result, Vector};

use super::adjacency::Adjacency;
use super::convert::{from_glam, pack, to_glam};
use super::mesh::sides;
use super::wide::{Edges, Planes, Vectors, blocks_of_four};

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
    pub fn new(points: &[Vector]) -> Result<Self> {
        let refuse = || flat(points.len());
        let exact: Vec<DVec3> = points.iter().map(|&point| to_glam(point).as_dvec3()).collect();
        let size = solid_size(&exact).ok_or_else(refuse)?;
        let given: Vec<Vec3> = points.iter().map(|&point| to_glam(point)).collect();
        let (vertices, triangles) = parry3d::transformation::try_convex_hull(&given).map_err(|_| refuse())?;
        let hull = Self::from_triangles(vertices.into_iter().map(from_glam).collect(), triangles, size);
        Ok(Self { given: points.to_vec(), ..hull.ok_or_else(refuse)? })
    }

    fn from_triangles(points: Vec<Vector>, triangles: Vec<[u32; 3]>, size: f64) -> Option<Self> {
        let exact: Vec<DVec3> = points.iter().map(|&point| to_glam(point).as_dvec3()).collect();
        let owners: BTreeMap<[u32; 2], usize> =
            triangles.iter().enumerate().flat_map(|(index, &t)| sides(t).map(|side| (side, index))).collect();
        if triangles.len() < 4 || owners.keys().any(|&[from, to]| !owners.contains_key(&[to, from])) {
            return None;
        }
        let (face_of, normals) = merge_coplanar(&exact, &triangles, &owners, size);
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
                let wings = [normals[left].cross(span), span.cross(normals[right])].map(Vec3A::normalize_or_zero);
                edges.push(Edge { start, span, wings });
                edge_faces.push([left, right]);
            }
        }

        let (mut faces, mut corners, mut side_planes) = (Vec::new(), Vec::new(), Vec::new());
        for (mut outline, &normal) in outlines.into_iter().zip(&normals) {
            if outline.len() < 3 {
                return None;
            }
            let middle = outline.iter().sum::<Vec3A>() / outline.len() as f32;
            let (u, v) = normal.any_orthonormal_pair();
            let angle = |corner: &Vec3A| libm::atan2f((corner - middle).dot(v), (corner - middle).dot(u));
            outline.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
            let offset = outline.iter().map(|corner| corner.dot(normal)).fold(f32::MIN, f32::max);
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
            vertex_blocks: blocks_of_four(&vertices).map(Vectors::new).collect(),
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
            triangles,
            given: Vec::new(),
        })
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

pub(super) fn flat(count: usize) -> Error {
    let value = format_args!("a flat or degenerate set of {count} points");
    Error::invalid("hull", "vertices", value, "four or more points that enclose a volume")
}

/// About the diameter of the points, unless they lie in one plane to within what `f32` can tell.
fn solid_size(points: &[DVec3]) -> Option<f64> {
    let first = *points.first()?;
    let mut rest: Vec<DVec3> = points.iter().map(|point| point - first).collect();
    let mut extents = [0.0f64; 3];
    for extent in &mut extents {
        let farthest = *rest.iter().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
        let axis = farthest.try_normalize()?;
        *extent = farthest.length();
        rest.iter_mut().for_each(|offset| *offset -= axis * offset.dot(axis));
    }
    (extents[2] > 1e-6 * extents[0].max(first.length())).then_some(extents[0])
}

/// Each triangle's face, and each face's normal. A face grows from its largest triangle, whose plane is the surest.
fn merge_coplanar(
    points: &[DVec3],
    triangles: &[[u32; 3]],
    owners: &BTreeMap<[u32; 2], usize>,
    size: f64,
) -> (Vec<usize>, Vec<Vec3A>) {
    let corners = |triangle: usize| triangles[triangle].map(|vertex| points[vertex as usize]);
    let areas: Vec<DVec3> = (0..triangles.len()).map(corners).map(|[a, b, c]| (b - a).cross(c - a)).collect();
    let mut order: Vec<usize> = (0..triangles.len()).collect();
    order.sort_by(|&a, &b| areas[b].length_squared().total_cmp(&areas[a].length_squared()));
    let tolerance = 2e-6 * size + 2e-7 * points[0].length();
    let (mut face_of, mut normals) = (vec![usize::MAX; triangles.len()], Vec::new());
    for seed in order {
        if face_of[seed] != usize::MAX {
            continue;
        }
        let (normal, anchor) = (areas[seed].normalize_or(DVec3::Y), corners(seed)[0]);
        let (mut open, mut area) = (vec![seed], DVec3::ZERO);
        face_of[seed] = normals.len();
        while let Some(triangle) = open.pop() {
            area += areas[triangle];
            for [from, to] in sides(triangles[triangle]) {
                let next = owners[&[to, from]];
                let level = corners(next).iter().all(|corner| (corner - anchor).dot(normal).abs() <= tolerance);
                if level && face_of[next] == usize::MAX && areas[next].dot(normal) >= -tolerance * size {
                    face_of[next] = normals.len();
                    open.push(next);
                }
            }
        }
        normals.push(area.normalize_or(normal).as_vec3a());
    }
    (face_of, normals)
}
