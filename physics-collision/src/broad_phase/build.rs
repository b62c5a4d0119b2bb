//! Work on many leaves at once: refitting them in place, and rebuilding the part of the tree that refits have degraded.
//!
//! Subtrees in which nothing has moved are kept whole, as in Box2D, so sleeping colliders add almost nothing.

use glamx::Vec3A;
use physics_core::internal::Portable;

use super::node::{Child, WIDTH, slots};
use super::{Aabb, Bvh};

/// Fewer leaves than this are moved one by one.
const BATCH_SIZE: usize = 16;
/// Refitted nodes are rebuilt after this many moves for each, or once their area has grown by `GROWTH`.
const MOVES_PER_NODE: usize = 24;
const GROWTH: f32 = 1.5;

/// A leaf or a whole subtree while the tree is being built.
#[derive(Clone, Copy, Debug)]
struct Item {
    centre: [f32; 3],
    piece: u32,
}

/// Memory that is kept from one build to the next.
#[derive(Clone, Debug, Default)]
pub(super) struct BuildScratch {
    pieces: Vec<(Child, Aabb)>,
    items: Vec<Item>,
}

impl Bvh {
    /// A tree that will only be searched, and so keeps no room for edits.
    pub fn of(leaves: impl IntoIterator<Item = (u32, Aabb)>) -> Self {
        let mut tree = Self::default();
        tree.rebuild(true, leaves);
        tree.nodes.edit(Vec::shrink_to_fit);
        Self { nodes: tree.nodes, root: tree.root, len: tree.len, ..Self::default() }
    }

    /// Gives the leaves `moved` their new boxes.
    pub fn update_all(&mut self, moved: &[u32], aabb_of: impl Fn(u32) -> Aabb) {
        if moved.len() < BATCH_SIZE {
            return moved.iter().for_each(|&collider| self.update(collider, aabb_of(collider)));
        }
        let mut marked = 0u32;
        for &collider in moved {
            let place = self.places[collider as usize];
            self.node_mut(place.node()).set_aabb(place.slot(), aabb_of(collider));
            self.mark(collider, |_| marked += 1);
        }
        self.moves += moved.len();
        let mut growth = 0.0;
        self.refit_marked(self.root, &mut growth);
        if growth > GROWTH * marked as f32 || self.moves > MOVES_PER_NODE * self.refitted_nodes {
            self.rebuild(false, []);
        }
    }

    /// Adds the leaves `added`.
    pub fn insert_all(&mut self, added: &[u32], aabb_of: impl Fn(u32) -> Aabb) {
        if added.len() * 4 > self.len {
            self.rebuild(true, added.iter().map(|&collider| (collider, aabb_of(collider))));
        } else {
            added.iter().for_each(|&collider| self.insert(collider, aabb_of(collider)));
        }
    }

    /// Rebuilds a tree that was mostly inserted leaf by leaf, if that costs little beside the `changed` leaves.
    pub fn rebuild_if_incremental(&mut self, changed: usize) {
        if changed * 8 > self.len && self.insertions * 2 > self.len && self.len >= BATCH_SIZE {
            self.rebuild(true, []);
        }
    }

    /// Clears the marks, and adds up by what factor each marked node has grown.
    fn refit_marked(&mut self, at: u32, growth: &mut f32) -> Aabb {
        for slot in slots(std::mem::take(&mut self.node_mut(at).moved)) {
            let child = self.node(at).children[slot];
            if child.is_leaf() {
                continue;
            }
            if self.node(child.index()).built_area == 0.0 {
                self.node_mut(child.index()).built_area = self.node(at).aabb(slot).half_area().max(f32::MIN_POSITIVE);
                self.refitted_nodes += 1;
            }
            let aabb = self.refit_marked(child.index(), growth);
            *growth += aabb.half_area() / self.node(child.index()).built_area;
            self.node_mut(at).set_aabb(slot, aabb);
        }
        self.node(at).union()
    }

    /// Rebuilds the `whole` tree or only its refitted nodes, with the leaves `added`.
    fn rebuild(&mut self, whole: bool, added: impl IntoIterator<Item = (u32, Aabb)>) {
        let BuildScratch { mut pieces, mut items } = std::mem::take(&mut self.scratch);
        pieces.clear();
        items.clear();
        self.collect_subtrees(self.root, whole, &mut pieces);
        for (collider, aabb) in added {
            self.grow_slots(collider);
            self.len += 1;
            pieces.push((Child::leaf(collider), aabb));
        }
        if whole {
            self.free.clear();
            // A node has four children at most, and seldom under three.
            self.nodes.edit(|nodes| {
                nodes.clear();
                nodes.shrink_to(self.len / 2);
                nodes.reserve_exact(self.len / 2);
            });
            self.free.reserve(self.len / 2);
            items.reserve(self.len);
            self.insertions = 0;
        }
        items.extend((0..).zip(&pieces).map(|(piece, (_, aabb))| Item { centre: aabb.centre().into(), piece }));
        (self.moves, self.refitted_nodes) = (0, 0);
        self.root = self.build(&mut items, &pieces);
        if !whole {
            self.scratch = BuildScratch { pieces, items };
        }
    }

    /// Frees nodes last to first, so that they are used again in the order in which they lay.
    fn collect_subtrees(&mut self, at: u32, whole: bool, pieces: &mut Vec<(Child, Aabb)>) {
        for slot in (0..self.node(at).len()).rev() {
            match self.node(at).children[slot] {
                child if !child.is_leaf() && (whole || self.node(child.index()).built_area > 0.0) => {
                    self.collect_subtrees(child.index(), whole, pieces);
                }
                child => pieces.push((child, self.node(at).aabb(slot))),
            }
        }
        self.free.push(at);
    }

    fn build(&mut self, items: &mut [Item], pieces: &[(Child, Aabb)]) -> u32 {
        let at = self.allocate();
        if items.len() <= WIDTH {
            for (child, aabb) in items.iter().map(|item| pieces[item.piece as usize]) {
                self.push(at, child, aabb);
            }
            return at;
        }
        let (left, right) = split(items);
        for half in [left, right] {
            let quarters = if half.len() > WIDTH { split(half) } else { (half, &mut [][..]) };
            for quarter in <[&mut [Item]; 2]>::from(quarters) {
                let (child, aabb) = match quarter {
                    [] => continue,
                    [item] => pieces[item.piece as usize],
                    _ => {
                        let node = self.build(quarter, pieces);
                        (Child::node(node), self.node(node).union())
                    }
                };
                self.push(at, child, aabb);
            }
        }
        at
    }
}

/// Splits on the longest axis at the spatial median, which keeps clusters whole and outliers apart.
/// Small groups are cut by count, so that their nodes come out full.
fn split(items: &mut [Item]) -> (&mut [Item], &mut [Item]) {
    let spread = items.iter().fold(Aabb::EMPTY, |all, item| {
        let centre = Vec3A::from(item.centre);
        all.union(Aabb { min: centre, max: centre })
    });
    let axis = spread.size().max_position().min(2);
    if items.len() > 2 * WIDTH * WIDTH {
        let (middle, mut below) = (spread.centre()[axis], 0);
        for index in 0..items.len() {
            let is_below = items[index].centre[axis] < middle;
            items.swap(below, index);
            below += usize::from(is_below);
        }
        if below > 0 && below < items.len() {
            return items.split_at_mut(below);
        }
    }
    let cut = items.len().div_ceil(2 * WIDTH) * WIDTH;
    let cut = if items.len() <= 2 * WIDTH { items.len() / 2 } else { cut };
    items.select_nth_unstable_by(cut, |a, b| a.centre[axis].order(&b.centre[axis]));
    items.split_at_mut(cut)
}
