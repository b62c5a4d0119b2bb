//! Triangle meshes and heightfields, with the adjacency that tells a real edge from a seam.

use glamx::{Vec3, Vec3A};
use physics_core::Vector;

use super::adjacency::Adjacency;
use super::convert::{pack, to_glam};
use super::hull::sides;
use crate::broad_phase::{Aabb, Bvh};

/// An edge that bends by less than this many radians is flat.
const FLAT: f32 = 1e-3;
/// The sine of the bend from which an edge is a crease.
const CREASE: f32 = 0.4;

#[derive(Clone, Debug)]
pub(crate) struct Mesh {
    pub vertices: Vec<Vector>,
    pub triangles: Vec<[u32; 3]>,
    pub facets: Vec<Facet>,
    /// The vertices that each welded vertex has an edge to.
    pub rings: Adjacency,
    pub index: Index,
    pub is_closed: bool,
    /// Empty, or one for each triangle.
    pub materials: Vec<u16>,
}

/// A triangle among its neighbours. Vertices at the same place count as one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Facet {
    /// Zero if the triangle has no area.
    pub normal: Vec3,
    pub corners: [u32; 3],
    /// The far vertex of the triangle across each edge, or [`Facet::BOUNDARY`] or [`Facet::NON_MANIFOLD`].
    pub opposite: [u32; 3],
    /// A bit for each edge that is open or juts out, seen from the front and from the back.
    pub active_edges: [u8; 2],
    /// Whether a corner lies on an edge that is sharp enough for one of its triangles to hide the other.
    pub at_crease: bool,
}

impl Facet {
    pub const BOUNDARY: u32 = u32::MAX;
    pub const NON_MANIFOLD: u32 = u32::MAX - 1;
}

#[derive(Clone, Debug)]
pub(crate) enum Index {
    /// Of the triangles that have an area.
    Bvh(Bvh),
    Grid {
        rows: usize,
        columns: usize,
        size: [f32; 2],
    },
}

impl Mesh {
    pub fn new(vertices: Vec<Vector>, triangles: Vec<[u32; 3]>) -> Self {
        let mut mesh = Self::indexed(vertices, triangles, Index::Bvh(Bvh::default()));
        let facets = (0..).zip(&mesh.facets).filter(|(_, facet)| facet.normal != Vec3::ZERO);
        mesh.index = Index::Bvh(Bvh::of(facets.map(|(triangle, facet)| (triangle, mesh.extent(facet)))));
        mesh
    }

    /// Triangles are numbered as parry numbers them, so that contacts and query hits agree.
    pub fn grid(heights: &[&[f32]], size: [f32; 2]) -> Self {
        let (rows, columns) = (heights.len(), heights[0].len());
        let place =
            |step: usize, count: usize, size: f32| ((step as f64 / (count - 1) as f64 - 0.5) * size as f64) as f32;
        let vertices = (0..rows * columns).map(|index| {
            let (row, column) = (index / columns, index % columns);
            Vector::new(place(column, columns, size[0]), heights[row][column], place(row, rows, size[1]))
        });
        let cells = (0..columns - 1).flat_map(|column| (0..rows - 1).map(move |row| (row * columns + column) as u32));
        let down = columns as u32;
        let first = cells.clone().map(|at| [at, at + down, at + 1]);
        let second = cells.map(|at| [at + down, at + down + 1, at + 1]);
        Self::indexed(vertices.collect(), first.chain(second).collect(), Index::Grid { rows, columns, size })
    }

    fn indexed(vertices: Vec<Vector>, triangles: Vec<[u32; 3]>, index: Index) -> Self {
        let welded = weld(&vertices);
        let exact = |vertex: u32| to_glam(vertices[vertex as usize]).as_dvec3();
        let facet = |triangle: &[u32; 3]| {
            let corners = triangle.map(|vertex| welded[vertex as usize]);
            let [a, b, c] = corners.map(exact);
            let normal = (b - a).cross(c - a).normalize_or_zero().as_vec3();
            Facet { normal, corners, opposite: [Facet::BOUNDARY; 3], active_edges: [0b111; 2], at_crease: false }
        };
        let mut facets: Vec<Facet> = triangles.iter().map(facet).collect();

        let mut edges = Vec::with_capacity(3 * facets.len());
        for (triangle, facet) in (0u32..).zip(&facets) {
            let [a, b, c] = facet.corners;
            if a != b && b != c && c != a {
                let numbered = (0u8..).zip(sides(facet.corners));
                edges.extend(
                    numbered.map(|(side, [from, to])| ([from.min(to), from.max(to)], triangle, side, from < to)),
                );
            }
        }
        edges.sort_unstable();

        let (mut is_closed, mut links, mut creased) = (true, Vec::new(), vec![false; vertices.len()]);
        for users in edges.chunk_by(|a, b| a.0 == b.0) {
            let [from, to] = users[0].0;
            links.extend([(from, to), (to, from)]);
            is_closed &= 2 * users.iter().filter(|user| user.3).count() == users.len();
            if let &[first, second] = users {
                for ((_, triangle, side, _), (_, other, other_side, _)) in [(first, second), (second, first)] {
                    let far = facets[other as usize].corners[(other_side as usize + 2) % 3];
                    let facet = &mut facets[triangle as usize];
                    let wing = (exact(far) - exact(from)).reject_from(exact(to) - exact(from)).normalize_or_zero();
                    let rise = wing.as_vec3().dot(facet.normal);
                    let inwards = facet.normal.as_dvec3().cross(exact(to) - exact(from));
                    let own = exact(facet.corners[(side as usize + 2) % 3]) - exact(from);
                    let is_folded = rise.abs() <= FLAT && wing.dot(inwards) * own.dot(inwards) >= 0.0;
                    if rise.abs() > CREASE || wing.dot(inwards) * own.dot(inwards) > 0.0 {
                        (creased[from as usize], creased[to as usize]) = (true, true);
                    }
                    facet.opposite[side as usize] = if is_folded { Facet::BOUNDARY } else { far };
                    facet.active_edges[0] &= !(u8::from(!is_folded && rise >= -FLAT) << side);
                    facet.active_edges[1] &= !(u8::from(!is_folded && rise <= FLAT) << side);
                }
            } else if users.len() > 2 {
                (creased[from as usize], creased[to as usize]) = (true, true);
                for &(_, triangle, side, _) in users {
                    facets[triangle as usize].opposite[side as usize] = Facet::NON_MANIFOLD;
                }
            }
        }
        facets
            .iter_mut()
            .for_each(|facet| facet.at_crease = facet.corners.iter().any(|&corner| creased[corner as usize]));
        let rings = Adjacency::new(vertices.len(), links);
        Self { vertices, triangles, facets, rings, index, is_closed, materials: Vec::new() }
    }

    #[inline]
    pub fn vertex(&self, index: u32) -> Vec3A {
        pack(self.vertices[index as usize])
    }

    #[inline]
    pub fn corners(&self, facet: &Facet) -> [Vec3A; 3] {
        let [a, b, c] = facet.corners;
        [self.vertex(a), self.vertex(b), self.vertex(c)]
    }

    #[inline]
    fn extent(&self, facet: &Facet) -> Aabb {
        let [a, b, c] = self.corners(facet);
        Aabb { min: a.min(b).min(c), max: a.max(b).max(c) }
    }

    /// Visits the triangles with an area whose boxes meet the box from `low` to `high`.
    pub fn triangles_in(&self, low: Vec3A, high: Vec3A, mut visit: impl FnMut(u32)) {
        let extent = Aabb { min: low, max: high };
        match self.index {
            Index::Bvh(ref tree) => tree.overlapping(extent.clamped(), &mut visit),
            Index::Grid { rows, columns, size } => {
                let cells = |low: f32, high: f32, size: f32, count: usize| {
                    let cell = |at: f32| (at as f64 / size as f64 + 0.5) * count as f64;
                    (cell(low) - 1e-3) as usize..((cell(high) + 1.001) as usize).min(count)
                };
                let (opposite, along) =
                    (cells(low.x, high.x, size[0], columns - 1), cells(low.z, high.z, size[1], rows - 1));
                let firsts =
                    opposite.flat_map(|column| along.clone().map(move |row| (column * (rows - 1) + row) as u32));
                let meets = |&triangle: &u32| {
                    let facet = &self.facets[triangle as usize];
                    self.extent(facet).overlaps(&extent) && facet.normal != Vec3::ZERO
                };
                firsts.flat_map(|first| [first, first + self.facets.len() as u32 / 2]).filter(meets).for_each(visit);
            }
        }
    }
}

/// For each vertex, the first one at the same place.
fn weld(vertices: &[Vector]) -> Vec<u32> {
    // Adding zero turns -0 into 0.
    let key = |vertex: &Vector| [vertex.x, vertex.y, vertex.z].map(|x| (x + 0.0).to_bits());
    let mut order: Vec<([u32; 3], u32)> = vertices.iter().map(key).zip(0..).collect();
    order.sort_unstable();
    let mut welded = vec![0; vertices.len()];
    for same in order.chunk_by(|a, b| a.0 == b.0) {
        same.iter().for_each(|&(_, vertex)| welded[vertex as usize] = same[0].1);
    }
    welded
}
