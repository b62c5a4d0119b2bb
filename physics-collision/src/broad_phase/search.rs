//! Finding the leaves of a tree that a box overlaps, that a moving box meets, or that lie near a point.

use glamx::{Vec3A, Vec4};
use smallvec::SmallVec;

use super::node::{Child, Node, SplatAabb, slots};
use super::{Aabb, Bvh};

/// The order in which leaves are wanted, as a distance that grows from the start of the search.
#[derive(Clone, Copy)]
pub(crate) enum Traversal {
    /// By the time of entry of a box that moves at this velocity.
    Cast(Aabb, Vec3A),
    /// By the distance from a box.
    Distance(Aabb),
}

impl Bvh {
    #[inline]
    pub fn overlapping(&self, aabb: Aabb, found: &mut impl FnMut(u32)) {
        self.descend::<false>(self.root, &aabb.into(), found);
    }

    /// Reports the leaves under `at` that overlap `probe`: all of them, or only those that have moved.
    #[inline]
    pub(super) fn descend<const MOVED: bool>(&self, at: u32, probe: &SplatAabb, found: &mut impl FnMut(u32)) {
        let node = self.node(at);
        for slot in slots(node.overlaps(probe) & if MOVED { node.moved } else { !0 }) {
            match node.children[slot] {
                child if child.is_leaf() => found(child.index()),
                child => self.descend::<MOVED>(child.index(), probe, found),
            }
        }
    }

    /// Visits leaves that lie within `limit`, the nearer first. Each visit returns the limit from then on.
    pub fn nearest_first(&self, order: Traversal, limit: &mut f32, visit: &mut dyn FnMut(u32) -> f32) {
        match order {
            Traversal::Cast(aabb, direction) => {
                let probe = SplatAabb::from(aabb);
                // A huge factor stands for infinity, since zero times infinity is not a number.
                let inverse = direction.recip().clamp(Vec3A::splat(-1e30), Vec3A::splat(1e30)).to_array();
                self.by_distance(|node| entry_distances(node, &probe, inverse), limit, visit);
            }
            Traversal::Distance(aabb) => {
                let probe = SplatAabb::from(aabb);
                self.by_distance(|node| gaps(node, &probe), limit, visit);
            }
        }
    }

    fn by_distance(&self, distances: impl Fn(&Node) -> Vec4, limit: &mut f32, visit: &mut dyn FnMut(u32) -> f32) {
        let mut stack: SmallVec<[(f32, Child); 64]> = SmallVec::new();
        stack.push((0.0, Child::node(self.root)));
        while let Some((distance, child)) = stack.pop() {
            if distance > *limit {
                continue;
            } else if child.is_leaf() {
                *limit = visit(child.index());
                continue;
            }
            let node = self.node(child.index());
            // Rounding must never hide a leaf.
            let distances = distances(node) * (1.0 - 8.0 * f32::EPSILON);
            let within = distances.cmple(Vec4::splat(limit.min(f32::MAX))).bitmask() & ((1 << node.len) - 1);
            let first = stack.len();
            // The nearest ends on top.
            for slot in slots(within) {
                let farther = stack[first..].iter().filter(|entry| entry.0 >= distances[slot]).count();
                stack.insert(first + farther, (distances[slot], node.children[slot]));
            }
        }
    }
}

#[inline(always)]
fn entry_distances(node: &Node, probe: &SplatAabb, inverse: [f32; 3]) -> Vec4 {
    let (mut enter, mut leave) = (Vec4::ZERO, Vec4::MAX);
    for (axis, inverse) in inverse.into_iter().enumerate() {
        let (a, b) = ((node.min[axis] - probe.max[axis]) * inverse, (node.max[axis] - probe.min[axis]) * inverse);
        (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
    }
    Vec4::select((enter * (1.0 - 8.0 * f32::EPSILON)).cmple(leave), enter, Vec4::INFINITY)
}

#[inline(always)]
fn gaps(node: &Node, probe: &SplatAabb) -> Vec4 {
    let gap = |axis: usize| (node.min[axis] - probe.max[axis]).max(probe.min[axis] - node.max[axis]).max(Vec4::ZERO);
    (gap(0) * gap(0) + gap(1) * gap(1) + gap(2) * gap(2)).map(f32::sqrt)
}
