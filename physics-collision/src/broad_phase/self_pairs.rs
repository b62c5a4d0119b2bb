//! The pairs within one tree in which a leaf has moved.
//!
//! Two leaves have one lowest node in common, so each node above a moved leaf is a task of its own, and no pair
//! is found twice. With one moved leaf this is a single query, and with many a traversal of the tree against itself.

use super::Bvh;
use super::node::{Node, Slot};

impl Bvh {
    /// Marks the path above a leaf, and reports each node when it is first marked.
    #[inline]
    pub(super) fn mark(&mut self, collider: u32, mut first_marked: impl FnMut(u32)) {
        let mut place = self.places[collider as usize];
        while place != Slot::NONE {
            let node = self.node_mut(place.node());
            let was_marked = node.moved != 0;
            node.moved |= 1 << place.slot();
            if was_marked {
                return;
            }
            first_marked(place.node());
            place = node.parent;
        }
    }

    pub(super) fn unmark(&mut self, marked: &mut Vec<u32>) {
        marked.drain(..).for_each(|node| self.node_mut(node).moved = 0);
    }

    /// Reports the overlapping leaves that lie under different children of `at`.
    #[inline]
    pub(super) fn pairs_at(&self, at: u32, found: &mut impl FnMut(u32, u32)) {
        let node = self.node(at);
        let later_slots = 0b0000_1000_1100_1110;
        self.follow(node, node, overlap_mask(node, node) & later_slots, found);
    }

    fn follow(&self, a: &Node, b: &Node, mut overlap_mask: u32, found: &mut impl FnMut(u32, u32)) {
        while overlap_mask != 0 {
            let bit = overlap_mask.trailing_zeros() as usize;
            overlap_mask &= overlap_mask - 1;
            let (i, j) = (bit >> 2 & 3, bit & 3);
            let (first, second) = (a.children[i], b.children[j]);
            match (first.is_leaf(), second.is_leaf()) {
                (true, true) => found(first.index(), second.index()),
                (true, false) => self.leaf_against(a, i, second.index(), found),
                (false, true) => self.leaf_against(b, j, first.index(), found),
                (false, false) => {
                    let (a, b) = (self.node(first.index()), self.node(second.index()));
                    self.follow(a, b, self::overlap_mask(a, b), found);
                }
            }
        }
    }

    #[inline(always)]
    fn leaf_against(&self, holder: &Node, slot: usize, other: u32, found: &mut impl FnMut(u32, u32)) {
        let (leaf, probe) = (holder.children[slot].index(), holder.probe(slot));
        if holder.moved >> slot & 1 == 1 {
            self.descend::<false>(other, &probe, &mut |other| found(leaf, other));
        } else {
            self.descend::<true>(other, &probe, &mut |other| found(leaf, other));
        }
    }
}

/// Bit `4 i + j` is set if slot `i` of `a` overlaps slot `j` of `b`, and something has moved under either.
#[inline(always)]
fn overlap_mask(a: &Node, b: &Node) -> u32 {
    let row = |i: usize| (b.overlaps(&a.probe(i)) & (b.moved | (a.moved >> i & 1).wrapping_neg())) << (4 * i);
    row(0) | row(1) | row(2) | row(3)
}
