//! Which vertices of a mesh are one, which way its triangles face, and where it has holes.
//!
//! A mesh that is closed as it stands is left alone, so the repairs cannot damage fine detail.

use std::collections::BTreeMap;

use glamx::DVec3;
use physics_core::Vector;

use super::sides;
use crate::broad_phase::{Aabb, Bvh};
use crate::shape::convert::{pack, to_glam};

/// Boundary vertices are welded within this share of the mesh's largest coordinate: six digits, as exporters write.
const WELD_TOLERANCE: f32 = 1e-5;
/// The tolerance is also at most this share of a vertex's longest boundary edge, so small parts keep their shape.
const WELD_SHARE_OF_EDGE: f32 = 1e-2;
/// A boundary loop whose area is under this share of the mesh's is a crack, as at a T-junction, and no hole.
const CRACK: f64 = 1e-6;

/// One triangle's use of an edge.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) struct HalfEdge {
    /// The lower vertex first.
    pub ends: [u32; 2],
    pub triangle: u32,
    pub side: u8,
    /// Whether the triangle runs from the lower vertex to the higher.
    pub is_forward: bool,
}

/// A connected loop of boundary edges.
#[derive(Clone, Debug)]
pub(crate) struct Hole {
    /// Each edge runs the way that its triangle does.
    pub edges: Vec<[u32; 2]>,
    /// In m².
    pub area: f64,
}

pub(crate) struct Topology {
    /// The triangles, welded and, if that closes the mesh, turned to face one way.
    pub triangles: Vec<[u32; 3]>,
    pub holes: Vec<Hole>,
    half_edges: Vec<HalfEdge>,
}

impl Topology {
    pub fn new(vertices: &[Vector], triangles: &[[u32; 3]]) -> Self {
        let welded = |triangles: &[[u32; 3]], to: &[u32]| {
            Self::of(triangles.iter().map(|triangle| triangle.map(|vertex| to[vertex as usize])).collect())
        };
        let mut topology = welded(triangles, &weld_equal(vertices));
        if let Some(to) = weld_near(vertices, &topology.boundary()) {
            topology = welded(&topology.triangles, &to);
        }
        topology.holes = topology.find_holes(vertices);
        let oriented = (!topology.holes.is_empty()).then(|| topology.oriented()).flatten();
        oriented.filter(|oriented| oriented.find_holes(vertices).is_empty()).unwrap_or(topology)
    }

    fn of(triangles: Vec<[u32; 3]>) -> Self {
        let mut half_edges = Vec::with_capacity(3 * triangles.len());
        for (triangle, &[a, b, c]) in (0..).zip(&triangles).filter(|(_, [a, b, c])| a != b && b != c && c != a) {
            half_edges.extend((0..).zip(sides([a, b, c])).map(|(side, [from, to])| HalfEdge {
                ends: [from.min(to), from.max(to)],
                triangle,
                side,
                is_forward: from < to,
            }));
        }
        half_edges.sort_unstable();
        Self { triangles, half_edges, holes: Vec::new() }
    }

    /// The uses of each edge.
    pub fn edges(&self) -> impl Iterator<Item = &[HalfEdge]> {
        self.half_edges.chunk_by(|a, b| a.ends == b.ends)
    }

    /// The uses of edges that no use the other way cancels.
    fn boundary(&self) -> Vec<[u32; 2]> {
        let uncancelled = |users: &[HalfEdge]| {
            let ([low, high], forward) = (users[0].ends, users.iter().filter(|user| user.is_forward).count());
            let edge = if 2 * forward > users.len() { [low, high] } else { [high, low] };
            std::iter::repeat_n(edge, forward.abs_diff(users.len() - forward))
        };
        self.edges().flat_map(uncancelled).collect()
    }

    fn find_holes(&self, vertices: &[Vector]) -> Vec<Hole> {
        let boundary = self.boundary();
        if boundary.is_empty() {
            return Vec::new();
        }
        let position = |vertex: u32| to_glam(vertices[vertex as usize]).as_dvec3();
        let area = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a) / 2.0;
        let whole: f64 = self.triangles.iter().map(|triangle| area(triangle.map(position)).length()).sum();
        let loops = connected(vertices.len(), &boundary).into_iter().map(|edges| {
            // The loop's vector area and its moments about a vertex. All vanish only if its edges lie on one another.
            let apex = position(edges[0][0]);
            let (mut sum, mut moments, mut reach) = (DVec3::ZERO, [DVec3::ZERO; 3], f64::MIN_POSITIVE);
            for [a, b] in edges.iter().map(|edge| edge.map(|vertex| position(vertex) - apex)) {
                let (fan, middle) = (area([DVec3::ZERO, a, b]), (a + b) / 3.0);
                (sum, reach) = (sum + fan, reach.max(a.length()));
                (0..3).for_each(|axis| moments[axis] += fan * middle[axis]);
            }
            Hole { edges, area: moments.iter().map(|moment| moment.length() / reach).fold(sum.length(), f64::max) }
        });
        loops.filter(|hole| hole.area > CRACK * whole).collect()
    }

    /// The same triangles, with the fewest turned over that make neighbours agree. `None` if they agree already.
    fn oriented(&self) -> Option<Self> {
        let pairs = || self.edges().filter_map(|users| <[HalfEdge; 2]>::try_from(users).ok());
        pairs().find(|[a, b]| a.is_forward == b.is_forward)?;
        let mut neighbours = vec![[None; 3]; self.triangles.len()];
        for (own, other) in pairs().flat_map(|[a, b]| [(a, b), (b, a)]) {
            let disagrees = own.is_forward == other.is_forward;
            neighbours[own.triangle as usize][usize::from(own.side)] = Some((other.triangle as usize, disagrees));
        }
        let (mut triangles, mut is_seen) = (self.triangles.clone(), vec![false; neighbours.len()]);
        for seed in 0..triangles.len() {
            if std::mem::replace(&mut is_seen[seed], true) {
                continue;
            }
            let (mut patch, mut next) = (vec![(seed, false)], 0);
            while let Some(&(triangle, is_turned)) = patch.get(next) {
                next += 1;
                for &(other, disagrees) in neighbours[triangle].iter().flatten() {
                    if !std::mem::replace(&mut is_seen[other], true) {
                        patch.push((other, is_turned != disagrees));
                    }
                }
            }
            let minority = 2 * patch.iter().filter(|member| member.1).count() <= patch.len();
            patch.iter().filter(|member| member.1 == minority).for_each(|member| triangles[member.0].swap(1, 2));
        }
        Some(Self::of(triangles))
    }
}

/// Groups edges or triangles that are connected through their vertices, of which there are `count`. By union-find.
pub(crate) fn connected<const N: usize>(count: usize, items: &[[u32; N]]) -> Vec<Vec<[u32; N]>> {
    fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
        while parents[vertex as usize] != vertex {
            parents[vertex as usize] = parents[parents[vertex as usize] as usize];
            vertex = parents[vertex as usize];
        }
        vertex
    }
    let mut parents: Vec<u32> = (0..count as u32).collect();
    for pair in items.iter().flat_map(|item| item.windows(2)) {
        let [a, b] = [pair[0], pair[1]].map(|vertex| root(&mut parents, vertex));
        parents[a.max(b) as usize] = a.min(b);
    }
    let mut groups: BTreeMap<u32, Vec<[u32; N]>> = BTreeMap::new();
    items.iter().for_each(|&item| groups.entry(root(&mut parents, item[0])).or_default().push(item));
    groups.into_values().collect()
}

/// For each vertex, the first one at the same place.
fn weld_equal(vertices: &[Vector]) -> Vec<u32> {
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

/// For each vertex, the first one on the `boundary` that is within the tolerance. `None` if there are no such pairs.
fn weld_near(vertices: &[Vector], boundary: &[[u32; 2]]) -> Option<Vec<u32>> {
    let position = |vertex: u32| pack(vertices[vertex as usize]);
    let most = WELD_TOLERANCE * boundary.iter().map(|edge| vertices[edge[0] as usize].amax()).reduce(f32::max)?;
    let mut tolerances = vec![0.0f32; vertices.len()];
    for &[from, to] in boundary {
        let tolerance = (WELD_SHARE_OF_EDGE * position(from).distance(position(to))).min(most);
        [from, to].into_iter().for_each(|end| tolerances[end as usize] = tolerances[end as usize].max(tolerance));
    }
    let candidates = || (0..vertices.len() as u32).filter(|&vertex| tolerances[vertex as usize] > 0.0);
    let around = |vertex: u32| Aabb::around([position(vertex)]);
    let bvh = Bvh::of(candidates().map(|vertex| (vertex, around(vertex).clamped())));
    let (mut welded, mut any): (Vec<u32>, bool) = ((0..vertices.len() as u32).collect(), false);
    for vertex in candidates() {
        if welded[vertex as usize] != vertex {
            continue;
        }
        let own = tolerances[vertex as usize];
        bvh.overlapping(around(vertex).inflated(own), &mut |other| {
            let is_near = position(other).distance(position(vertex)) <= own.min(tolerances[other as usize]);
            if other > vertex && welded[other as usize] == other && is_near {
                (welded[other as usize], any) = (vertex, true);
            }
        });
    }
    any.then_some(welded)
}
