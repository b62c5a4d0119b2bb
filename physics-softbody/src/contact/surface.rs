//! What collides of a soft body, in a tree of boxes. The tree is made for the rest shape and only refitted.

use std::ops::Range;

use physics_core::Vector;
use physics_core::internal::Portable;
use physics_core::internal::lanes::prelude::*;
use physics_core::keep::CloneInPlace;

use super::{Bounds, Motion};
use crate::topology::{self, Lists};

/// A vertex lies on a fold if the cosine between any of its faces and their mean is under this.
const FLAT: f32 = 0.5;
/// Points of one body rest no farther apart than this share of their distance in the material.
pub const NEARNESS: f32 = 0.5;
/// In a thick body, a resting contact keeps its links while its gap is under this share of an edge.
const SLACK: f32 = 0.25;
/// In a thick body, faces within this many edges are kin: too few to curl into a loop and meet while facing alike.
const KIN: f32 = 5.0;

/// A triangle, a segment that repeats its last corner, or a point that repeats its only one.
#[derive(Clone, Copy, Debug)]
pub struct Face {
    pub corners: [u32; 3],
    /// Stays the same when the surface is made again.
    pub id: u32,
    /// Each vertex and each edge is tested for only one of its faces. These have a bit for each corner.
    own_vertices: u8,
    own_edges: u8,
}

impl Face {
    #[inline]
    pub fn distinct(&self) -> &[u32] {
        let [a, b, c] = self.corners;
        &self.corners[..1 + usize::from(a != b) + usize::from(b != c)]
    }

    #[inline]
    pub fn is_triangle(&self) -> bool {
        self.corners[1] != self.corners[2]
    }

    #[inline]
    pub fn owns_vertex(&self, corner: usize) -> bool {
        self.own_vertices >> corner & 1 != 0
    }

    /// With their ids.
    #[inline]
    pub fn edges(&self) -> impl Iterator<Item = (u32, [u32; 2])> {
        bits(self.own_edges.into())
            .map(|at| (3 * self.id + at as u32, [self.corners[at % 3], self.corners[(at + 1) % 3]]))
    }
}

/// The places of the bits that are set.
#[inline]
pub fn bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        place
    })
}

/// How near two parts of one body must come to be linked, in a body that is thicker than its faces are long.
///
/// The boxes of such a body overlap far and wide even when it lies flat. But parts that are close in the material
/// rest only a share of that distance apart, so most of them are out of reach.
#[derive(Clone, Copy)]
pub struct Reach {
    /// In m.
    pub thickness: f32,
    /// About the gap between two faces that hold no surprise, in m.
    pub least_doubt: f32,
    /// The longest edge at rest, in m.
    pub spacing: f32,
}

impl Reach {
    /// By how much the boxes of two faces are grown between them at the least, in m.
    #[inline(always)]
    fn growth(self) -> f32 {
        self.thickness + self.least_doubt
    }

    /// `rests` are around the same two parts as `boxes`, in the rest shape.
    fn spans(self, [a, b]: [Bounds; 2], rests: [Bounds; 2]) -> bool {
        let ([a, b], [own, far]) = ([a.corners(), b.corners()], rests.map(|rest| rest.corners()));
        let gap = (a[0] - b[1]).sup(&(b[0] - a[1])).add_scalar(self.growth()).sup(&Vector::zeros()).norm();
        gap <= (NEARNESS * (own[1] - far[0]).sup(&(far[1] - own[0])).norm()).min(self.growth()) + SLACK * self.spacing
    }
}

/// A block of faces, side by side.
#[derive(CloneInPlace, Debug, Default)]
pub struct Leaf {
    low: [Column; 3],
    high: [Column; 3],
    /// The lowest and the highest corner of each face in the rest shape.
    rest: [[Column; 3]; 2],
    /// The least doubt about any of each face's corners, in m.
    doubts: Column,
    /// Each face's normal, or a segment's direction, now and at the end of the step.
    facing: [[Column; 3]; 2],
    /// A bit for each face with a [stray](Motion::is_stray) corner.
    #[keep(scratch)]
    pub strays: u32,
    /// For each leaf close by in the material, and each face here: a bit for each face there that is close by.
    kin: Vec<(usize, [u16; BLOCK])>,
}

impl Leaf {
    #[inline(always)]
    pub fn bounds_of(&self, lane: usize) -> Bounds {
        let corner = |columns: &[Column; 3]| [columns[0].0[lane], columns[1].0[lane], columns[2].0[lane], 0.0];
        Bounds { low: corner(&self.low), high: corner(&self.high) }
    }

    /// A bit for each face whose box overlaps `bounds`.
    #[inline(always)]
    pub fn overlapping<S: Token>(&self, token: S, bounds: &Bounds) -> u32 {
        let mut found = 0;
        for lanes in Lanes::covering(token, BLOCK) {
            let (low, high) = (lanes.v3(&self.low).0, lanes.v3(&self.high).0);
            let mut apart = lanes.splat(f32::NEG_INFINITY);
            for axis in 0..3 {
                apart = lanes.max(lanes.max(low[axis] - bounds.high[axis], -high[axis] + bounds.low[axis]), apart);
            }
            found |= (apart.simd_le(lanes.splat(0.0)).to_bitmask() as u32) << lanes.first();
        }
        found
    }

    /// A bit for each face that may come within its [`Reach`] of one of `other`'s, and one for each that is kin to it.
    #[inline(always)]
    pub fn within_reach<S: Token>(&self, token: S, other: &Self, lane: usize, reach: Reach) -> [u32; 2] {
        let (mut found, mut kin) = (0, 0);
        for lanes in Lanes::covering(token, BLOCK) {
            let surprise = lanes.load(&self.doubts) + (other.doubts.0[lane] - reach.least_doubt);
            let (mut gaps, mut spans) = (lanes.zeros(), lanes.zeros());
            for axis in 0..3 {
                let above = lanes.load(&self.low[axis]) - other.high[axis].0[lane];
                let below = -lanes.load(&self.high[axis]) + other.low[axis].0[lane];
                gaps.0[axis] = lanes.max(lanes.max(above, below) + surprise + reach.growth(), lanes.splat(0.0));
                let ahead = lanes.load(&self.rest[1][axis]) - other.rest[0][axis].0[lane];
                spans.0[axis] = lanes.max(ahead, -lanes.load(&self.rest[0][axis]) + other.rest[1][axis].0[lane]);
            }
            let span = spans.norm();
            // Parts that are close in the material are surprised alike, so only a share of the surprise counts.
            let share = lanes.min(span * (NEARNESS / reach.thickness), lanes.splat(1.0));
            let most =
                lanes.min(span * NEARNESS, lanes.splat(reach.growth())) + share * surprise + SLACK * reach.spacing;
            found |= (gaps.norm().simd_le(most).to_bitmask() as u32) << lanes.first();
            kin |= (span.simd_le(lanes.splat(KIN * reach.spacing)).to_bitmask() as u32) << lanes.first();
        }
        [found, kin]
    }

    /// A bit for each face that faces within a right angle of one of `other`'s, all through the step.
    #[inline(always)]
    pub fn alike<S: Token>(&self, token: S, other: &Self, lane: usize) -> u32 {
        let mut found = 0;
        for lanes in Lanes::covering(token, BLOCK) {
            let mut least = lanes.splat(1.0);
            for time in 0..2 {
                let [x, y, z] = &other.facing[time];
                let facing = V3([lanes.splat(x.0[lane]), lanes.splat(y.0[lane]), lanes.splat(z.0[lane])]);
                least = lanes.min(lanes.v3(&self.facing[time]).dot(facing), least);
            }
            found |= (least.simd_gt(lanes.splat(0.0)).to_bitmask() as u32) << lanes.first();
        }
        found
    }

    /// For each face here, a bit for each face of another leaf that is close by in the material.
    #[inline]
    pub fn kin(&self, leaf: usize) -> &[u16; BLOCK] {
        self.kin.iter().find(|(other, _)| *other == leaf).map_or(&[0; BLOCK], |(_, masks)| masks)
    }
}

/// A node of the tree is a range of leaves, and its children are the two halves.
type Node = Range<usize>;

#[inline]
fn halves(node: &Node) -> [Node; 2] {
    let middle = node.start.midpoint(node.end);
    [node.start..middle, middle..node.end]
}

/// Where a node's box is kept. No two nodes have the same middle.
#[inline]
fn place(node: &Node) -> usize {
    if node.len() == 1 { 2 * node.start + 1 } else { 2 * node.start.midpoint(node.end) }
}

#[derive(CloneInPlace, Debug, Default)]
pub struct Surface {
    /// In the order of the leaves.
    pub faces: Vec<Face>,
    pub leaves: Vec<Leaf>,
    /// How many faces each vertex has.
    pub valences: Vec<u16>,
    /// The longest edge at rest, in m.
    pub spacing: f32,
    boxes: Vec<Bounds>,
    /// The same boxes in the rest shape.
    rest_boxes: Vec<Bounds>,
    /// Storage: the way that each face faces, and for each vertex the sum of those and whether they differ much.
    facings: Vec<[Vector; 2]>,
    folds: Vec<(Vector, bool)>,
}

impl Surface {
    /// `faces` are ids and corners. There must be at least one.
    pub fn new(mut faces: Vec<(u32, [u32; 3])>, rest: &[Vector]) -> Self {
        let count = faces.len().div_ceil(BLOCK);
        sort(&mut faces, rest);
        let corners: Vec<_> = faces.iter().map(|face| face.1).collect();
        let face = |(id, corners)| Face { corners, id, own_vertices: 0, own_edges: 0 };
        let (mut faces, mut valences) = (Vec::from_iter(faces.into_iter().map(face)), vec![0u16; rest.len()]);
        for face in &mut faces {
            for corner in 0..face.distinct().len() {
                let valence = &mut valences[face.corners[corner] as usize];
                face.own_vertices |= u8::from(*valence == 0) << corner;
                *valence = valence.saturating_add(1);
            }
        }
        let mut spacing = 0.0f32;
        for users in topology::sides(&corners).chunk_by(|a, b| a.ends == b.ends) {
            let [from, to] = users[0].ends;
            faces[users[0].triangle as usize].own_edges |= u8::from(from != to) << users[0].corner;
            spacing = spacing.max((rest[to as usize] - rest[from as usize]).norm());
        }
        let empty =
            Leaf { low: [Column([f32::MAX; BLOCK]); 3], high: [Column([f32::MIN; BLOCK]); 3], ..Leaf::default() };
        let (leaves, boxes) = (vec![empty; count], vec![Bounds::default(); 2 * count]);
        let mut surface = Self { faces, leaves, valences, spacing, boxes, ..Self::default() };
        surface.fit(&Vec::from_iter(rest.iter().map(|&vertex| Bounds::between(vertex, vertex))));
        surface.leaves.iter_mut().for_each(|leaf| leaf.rest = [leaf.low, leaf.high]);
        Self { rest_boxes: surface.boxes.clone(), ..surface }
    }

    /// Around everything.
    pub fn bounds(&self) -> Bounds {
        self.boxes[place(&(0..self.leaves.len()))]
    }

    /// Fits the boxes around those of the vertices.
    pub fn fit(&mut self, vertices: &[Bounds]) {
        for (index, (leaf, faces)) in self.leaves.iter_mut().zip(self.faces.chunks(BLOCK)).enumerate() {
            let mut all = Bounds::default();
            for (lane, face) in (0..BLOCK).zip(faces) {
                let [a, b, c] = face.corners;
                let bounds = vertices[a as usize].union(vertices[b as usize]).union(vertices[c as usize]);
                for axis in 0..3 {
                    (leaf.low[axis].0[lane], leaf.high[axis].0[lane]) = (bounds.low[axis], bounds.high[axis]);
                }
                all = all.union(bounds);
            }
            self.boxes[2 * index + 1] = all;
        }
        self.fit_node(0..self.leaves.len());
    }

    fn fit_node(&mut self, node: Node) -> Bounds {
        if node.len() > 1 {
            let [first, second] = halves(&node);
            self.boxes[place(&node)] = self.fit_node(first).union(self.fit_node(second));
        }
        self.boxes[place(&node)]
    }

    /// Notes which faces have stray corners.
    pub fn mark(&mut self, motion: &Motion) {
        for (leaf, faces) in self.leaves.iter_mut().zip(self.faces.chunks(BLOCK)) {
            let is_stray = |&Face { corners: [a, b, c], .. }: &Face| {
                motion.is_stray(a as usize) | motion.is_stray(b as usize) | motion.is_stray(c as usize)
            };
            leaf.strays = faces.iter().rev().fold(0, |all, face| all << 1 | u32::from(is_stray(face)));
        }
    }

    /// Prepares for colliding with itself: neighbours in the material can only meet once it is folded between them.
    pub fn face(&mut self, positions: &[Vector], travel: &[Vector], doubt: &[f32]) {
        if self.leaves[0].kin.is_empty() {
            self.find_kin(positions.len());
        }
        let facings = |face: &Face| {
            let [a, b, c] = face.corners.map(|corner| corner as usize);
            let (first, second) = (positions[b] - positions[a], positions[c] - positions[a]);
            let later = (first + travel[b] - travel[a], second + travel[c] - travel[a]);
            [(first, second), later]
                .map(|(first, second)| if face.is_triangle() { first.cross(&second) } else { first })
        };
        let Self { faces, leaves, facings: all, folds, .. } = self;
        all.clear();
        all.extend(faces.iter().map(facings));
        folds.clear();
        folds.resize(positions.len(), (Vector::zeros(), false));
        for (face, [now, _]) in faces.iter().zip(&*all) {
            face.corners.iter().for_each(|&corner| folds[corner as usize].0 += now);
        }
        for (face, facings) in faces.iter().zip(&*all) {
            for &corner in &face.corners {
                let (mean, is_fold) = &mut folds[corner as usize];
                let least = FLAT * FLAT * mean.norm_squared();
                *is_fold |= facings
                    .iter()
                    .any(|facing| facing.dot(mean) * facing.dot(mean).abs() <= least * facing.norm_squared());
            }
        }
        // A face at a fold stands for vertices and edges that also belong to the other layer, so it is like no other.
        for (index, (face, facings)) in faces.iter().zip(&*all).enumerate() {
            let [a, b, c] = face.corners.map(|corner| doubt[corner as usize]);
            leaves[index / BLOCK].doubts.0[index % BLOCK] = a.min(b).min(c);
            let scale = f32::from(!face.corners.iter().any(|&corner| folds[corner as usize].1));
            for (columns, facing) in leaves[index / BLOCK].facing.iter_mut().zip(facings) {
                (0..3).for_each(|axis| columns[axis].0[index % BLOCK] = facing[axis] * scale);
            }
        }
    }

    /// A face's kin are those that touch a face that touches it.
    fn find_kin(&mut self, vertices: usize) {
        /// The search does not go on through a vertex with more faces than this.
        const HUB: usize = 32;
        let users = Lists::users(vertices, &Vec::from_iter(self.faces.iter().map(|face| face.corners)));
        let around = |vertex: u32| Some(users.of(vertex)).filter(|faces| faces.len() <= HUB).unwrap_or_default();
        let mut ring = Vec::new();
        for (index, face) in self.faces.iter().enumerate() {
            ring.clear();
            ring.extend(
                face.corners.iter().flat_map(|&at| around(at)).flat_map(|&near| self.faces[near as usize].corners),
            );
            ring.sort_unstable();
            ring.dedup();
            let kin = &mut self.leaves[index / BLOCK].kin;
            for other in ring.iter().flat_map(|&vertex| around(vertex)).map(|&other| other as usize).chain([index]) {
                let place = kin.iter().position(|(leaf, _)| *leaf == other / BLOCK).unwrap_or_else(|| {
                    kin.push((other / BLOCK, [0; BLOCK]));
                    kin.len() - 1
                });
                kin[place].1[index % BLOCK] |= 1 << (other % BLOCK);
            }
        }
    }

    /// Visits the leaves in whose boxes `meets` is interested.
    pub fn search(&self, meets: &impl Fn(&Bounds) -> bool, visit: &mut impl FnMut(usize)) {
        self.search_node(0..self.leaves.len(), meets, visit);
    }

    fn search_node(&self, node: Node, meets: &impl Fn(&Bounds) -> bool, visit: &mut impl FnMut(usize)) {
        match node.len() {
            _ if !meets(&self.boxes[place(&node)]) => {}
            1 => visit(node.start),
            _ => halves(&node).into_iter().for_each(|half| self.search_node(half, meets, visit)),
        }
    }

    /// Lists the pairs of leaves that overlap once `shift` is added to this surface's.
    pub fn pair_with(&self, other: &Self, shift: &Bounds, pairs: &mut Vec<[usize; 2]>) {
        let meet = |[own, far]: [usize; 2]| self.boxes[own].plus(*shift).overlaps(&other.boxes[far]);
        pair_nodes([0..self.leaves.len(), 0..other.leaves.len()], &meet, pairs);
    }

    /// Lists the pairs of its own leaves that overlap and are within `reach`, each once, and each leaf with itself.
    pub fn pair_within(&self, reach: Option<Reach>, pairs: &mut Vec<[usize; 2]>) {
        let meet = |nodes: [usize; 2]| {
            let spans = |reach: Reach| reach.spans(nodes.map(|at| self.boxes[at]), nodes.map(|at| self.rest_boxes[at]));
            self.boxes[nodes[0]].overlaps(&self.boxes[nodes[1]]) && reach.is_none_or(spans)
        };
        pair_under(0..self.leaves.len(), &meet, pairs);
    }

    /// The box of one leaf.
    #[inline]
    pub fn leaf_bounds(&self, leaf: usize) -> Bounds {
        self.boxes[2 * leaf + 1]
    }
}

fn pair_under(node: Node, meet: &impl Fn([usize; 2]) -> bool, pairs: &mut Vec<[usize; 2]>) {
    if node.len() == 1 {
        return pairs.push([node.start; 2]);
    }
    halves(&node).into_iter().for_each(|half| pair_under(half, meet, pairs));
    pair_nodes(halves(&node), meet, pairs);
}

/// `meet` is given the places of two nodes' boxes.
fn pair_nodes([own, far]: [Node; 2], meet: &impl Fn([usize; 2]) -> bool, pairs: &mut Vec<[usize; 2]>) {
    if !meet([place(&own), place(&far)]) {
    } else if own.len() + far.len() == 2 {
        pairs.push([own.start, far.start]);
    } else if own.len() > far.len() {
        halves(&own).into_iter().for_each(|half| pair_nodes([half, far.clone()], meet, pairs));
    } else {
        halves(&far).into_iter().for_each(|half| pair_nodes([own.clone(), half], meet, pairs));
    }
}

/// Orders faces so that each node holds those on one side of a plane across its parent's longest axis.
fn sort(faces: &mut [(u32, [u32; 3])], rest: &[Vector]) {
    let centre = |&(_, [a, b, c]): &(u32, [u32; 3])| rest[a as usize] + rest[b as usize] + rest[c as usize];
    if faces.len() <= BLOCK {
        return faces.sort_unstable();
    }
    let all = faces.iter().map(centre).fold(Bounds::default(), |all, at| all.union(Bounds::between(at, at))).corners();
    let (axis, middle) = ((all[1] - all[0]).imax(), faces.len().div_ceil(BLOCK) / 2 * BLOCK);
    faces.select_nth_unstable_by(middle, |a, b| centre(a)[axis].order(&centre(b)[axis]).then(a.0.cmp(&b.0)));
    let (first, second) = faces.split_at_mut(middle);
    sort(first, rest);
    sort(second, rest);
}
