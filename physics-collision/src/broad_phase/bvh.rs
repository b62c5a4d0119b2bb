//! A bounding volume hierarchy with four children a node, and the edits of single leaves.
//!
//! A full node splits and hands the new half to its parent, as in Guttman's R-tree (1984). So the tree stays
//! shallow in whatever order colliders arrive, and no edit costs more than one path.

use super::Aabb;
use super::build::BuildScratch;
use super::node::{Child, Node, Slot, SplatAabb, WIDTH};
use physics_core::internal::Tracked;
use physics_core::keep::CloneInPlace;

#[derive(CloneInPlace, Debug)]
pub(crate) struct Bvh {
    pub(super) nodes: Tracked<Node>,
    pub(super) free: Vec<u32>,
    pub(super) root: u32,
    /// Each leaf's slot, by collider index.
    pub(super) places: Tracked<Slot>,
    pub(super) len: usize,
    /// How many leaves were inserted one by one since the whole tree was built.
    pub(super) insertions: usize,
    /// How often leaves have moved in place since the last build, and under how many nodes.
    pub(super) moves: usize,
    pub(super) refitted_nodes: usize,
    #[keep(scratch)]
    pub(super) scratch: BuildScratch,
}

impl Default for Bvh {
    fn default() -> Self {
        let (free, places, scratch) = Default::default();
        Self {
            nodes: vec![Node::EMPTY].into(),
            free,
            root: 0,
            places,
            len: 0,
            insertions: 0,
            moves: 0,
            refitted_nodes: 0,
            scratch,
        }
    }
}

impl Bvh {
    #[inline(always)]
    pub(super) fn node(&self, node: u32) -> &Node {
        &self.nodes[node as usize]
    }

    #[inline(always)]
    pub(super) fn node_mut(&mut self, node: u32) -> &mut Node {
        &mut self.nodes[node as usize]
    }

    pub fn insert(&mut self, collider: u32, aabb: Aabb) {
        self.grow_slots(collider);
        self.len += 1;
        // The same leaves may need more nodes once they have moved, and a step should not allocate.
        self.nodes.reserve((self.len / 2 + 8).saturating_sub(self.nodes.len()));
        self.insertions += 1;
        let probe = SplatAabb::from(aabb);
        let mut at = self.root;
        loop {
            let node = self.node(at);
            let costs = node.costs(&probe).to_array();
            let inner = (0..node.len()).filter(|&slot| !node.children[slot].is_leaf());
            let Some(best) = inner.reduce(|a, b| if costs[b] < costs[a] { b } else { a }) else { break };
            at = node.children[best].index();
        }
        self.attach(at, Child::leaf(collider), aabb);
    }

    pub fn remove(&mut self, collider: u32) {
        self.len -= 1;
        let place = self.places[collider as usize];
        let at = place.node();
        let node = self.node_mut(at);
        node.len -= 1;
        let (last, aabb) = (node.children[node.len()], node.aabb(node.len()));
        self.put(place, last, aabb);
        let node = self.node_mut(at);
        node.set_aabb(node.len(), Aabb::EMPTY);
        let (parent, only, aabb) = (node.parent, node.children[0], node.aabb(0));
        if node.len == 1 && parent != Slot::NONE {
            self.free.push(at);
            self.put(parent, only, aabb);
            self.refit_above(parent.node());
        } else if node.len == 1 && !only.is_leaf() {
            self.free.push(at);
            self.root = only.index();
            self.node_mut(self.root).parent = Slot::NONE;
        } else {
            self.refit_above(at);
        }
    }

    /// Gives one leaf a new box: in place while it stays among its neighbours, and elsewhere if not.
    pub fn update(&mut self, collider: u32, aabb: Aabb) {
        let place = self.places[collider as usize];
        let node = self.node_mut(place.node());
        let before = node.union();
        node.set_aabb(place.slot(), aabb);
        if node.parent == Slot::NONE || before.contains(&aabb) {
            self.refit_above(place.node());
        } else {
            self.remove(collider);
            self.insert(collider, aabb);
        }
    }

    pub(super) fn grow_slots(&mut self, collider: u32) {
        self.places.grow(collider as usize + 1, || Slot::NONE);
    }

    pub(super) fn allocate(&mut self) -> u32 {
        let Some(node) = self.free.pop() else {
            self.nodes.push(Node::EMPTY);
            return self.nodes.len() as u32 - 1;
        };
        *self.node_mut(node) = Node::EMPTY;
        node
    }

    #[inline(always)]
    fn put(&mut self, place: Slot, child: Child, aabb: Aabb) {
        let node = self.node_mut(place.node());
        node.children[place.slot()] = child;
        node.set_aabb(place.slot(), aabb);
        if child.is_leaf() {
            self.places[child.index() as usize] = place;
        } else {
            self.node_mut(child.index()).parent = place;
        }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, at: u32, child: Child, aabb: Aabb) {
        let node = self.node_mut(at);
        node.len += 1;
        let place = Slot::new(at, node.len() - 1);
        self.put(place, child, aabb);
    }

    fn attach(&mut self, at: u32, child: Child, aabb: Aabb) {
        let node = *self.node(at);
        if node.len() < WIDTH {
            self.push(at, child, aabb);
            return self.refit_above(at);
        }
        let all: [(Child, Aabb); WIDTH + 1] =
            std::array::from_fn(
                |slot| if slot < WIDTH { (node.children[slot], node.aabb(slot)) } else { (child, aabb) },
            );
        let leaving = best_split(&all.map(|(_, aabb)| aabb));
        let sibling = self.allocate();
        *self.node_mut(at) = Node { parent: node.parent, built_area: node.built_area, ..Node::EMPTY };
        for (slot, (child, aabb)) in all.into_iter().enumerate() {
            self.push(if leaving.contains(&slot) { sibling } else { at }, child, aabb);
        }
        let (kept, left) = (self.node(at).union(), self.node(sibling).union());
        if node.parent == Slot::NONE {
            self.root = self.allocate();
            self.push(self.root, Child::node(at), kept);
            self.push(self.root, Child::node(sibling), left);
        } else {
            self.put(node.parent, Child::node(at), kept);
            self.attach(node.parent.node(), Child::node(sibling), left);
        }
    }

    fn refit_above(&mut self, mut at: u32) {
        while self.node(at).parent != Slot::NONE {
            let (place, aabb) = (self.node(at).parent, self.node(at).union());
            at = place.node();
            if self.node(at).aabb(place.slot()) == aabb {
                return;
            }
            self.node_mut(at).set_aabb(place.slot(), aabb);
        }
    }
}

/// The two of five boxes to split off, by the surface area heuristic.
fn best_split(aabbs: &[Aabb; WIDTH + 1]) -> [usize; 2] {
    let mut best = (f32::INFINITY, [0, 1]);
    for a in 0..WIDTH {
        for b in a + 1..=WIDTH {
            let others = (0..=WIDTH).filter(|&slot| slot != a && slot != b);
            let rest = others.fold(Aabb::EMPTY, |all, slot| all.union(aabbs[slot]));
            let half_area = aabbs[a].union(aabbs[b]).half_area() + rest.half_area();
            if half_area < best.0 {
                best = (half_area, [a, b]);
            }
        }
    }
    best.1
}
