//! A tree of boxes with four children a node, and the edits of single leaves.
//!
//! A full node splits and hands the new half to its parent, as in Guttman's R-tree (1984). So the tree stays
//! shallow in whatever order colliders arrive, and no edit costs more than one path.

use super::Extent;
use super::build::Workshop;
use super::node::{Child, Node, Place, Probe, WIDTH};
use physics_core::keep::CloneInPlace;

#[derive(CloneInPlace, Debug)]
pub(crate) struct Tree {
    pub(super) nodes: Vec<Node>,
    pub(super) free: Vec<u32>,
    pub(super) root: u32,
    /// Where each collider is, by its index.
    pub(super) places: Vec<Place>,
    pub(super) len: usize,
    /// How many leaves were inserted one by one since the whole tree was built.
    pub(super) insertions: usize,
    /// How often leaves have moved in place since the last build, and under how many nodes.
    pub(super) moves: usize,
    pub(super) worn_nodes: usize,
    #[keep(scratch)]
    pub(super) workshop: Workshop,
}

impl Default for Tree {
    fn default() -> Self {
        let (free, places, workshop) = Default::default();
        Self {
            nodes: vec![Node::EMPTY],
            free,
            root: 0,
            places,
            len: 0,
            insertions: 0,
            moves: 0,
            worn_nodes: 0,
            workshop,
        }
    }
}

impl Tree {
    #[inline(always)]
    pub(super) fn node(&self, node: u32) -> &Node {
        &self.nodes[node as usize]
    }

    #[inline(always)]
    pub(super) fn node_mut(&mut self, node: u32) -> &mut Node {
        &mut self.nodes[node as usize]
    }

    pub fn insert(&mut self, collider: u32, extent: Extent) {
        self.make_room(collider);
        self.len += 1;
        self.insertions += 1;
        let probe = Probe::from(extent);
        let mut at = self.root;
        loop {
            let node = self.node(at);
            let costs = node.costs(&probe).to_array();
            let inner = (0..node.len()).filter(|&slot| !node.children[slot].is_leaf());
            let Some(best) = inner.reduce(|a, b| if costs[b] < costs[a] { b } else { a }) else { break };
            at = node.children[best].index();
        }
        self.attach(at, Child::leaf(collider), extent);
    }

    pub fn remove(&mut self, collider: u32) {
        self.len -= 1;
        let place = self.places[collider as usize];
        let at = place.node();
        let node = self.node_mut(at);
        node.len -= 1;
        let (last, extent) = (node.children[node.len()], node.extent(node.len()));
        self.put(place, last, extent);
        let node = self.node_mut(at);
        node.set_extent(node.len(), Extent::EMPTY);
        let (parent, only, extent) = (node.parent, node.children[0], node.extent(0));
        if node.len == 1 && parent != Place::NONE {
            self.free.push(at);
            self.put(parent, only, extent);
            self.refit_above(parent.node());
        } else if node.len == 1 && !only.is_leaf() {
            self.free.push(at);
            self.root = only.index();
            self.node_mut(self.root).parent = Place::NONE;
        } else {
            self.refit_above(at);
        }
    }

    /// Gives one leaf a new box: in place while it stays among its neighbours, and elsewhere if not.
    pub fn shift(&mut self, collider: u32, extent: Extent) {
        let place = self.places[collider as usize];
        let node = self.node_mut(place.node());
        let before = node.union();
        node.set_extent(place.slot(), extent);
        if node.parent == Place::NONE || before.contains(&extent) {
            self.refit_above(place.node());
        } else {
            self.remove(collider);
            self.insert(collider, extent);
        }
    }

    pub(super) fn make_room(&mut self, collider: u32) {
        if self.places.len() <= collider as usize {
            self.places.resize(collider as usize + 1, Place::NONE);
        }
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
    fn put(&mut self, place: Place, child: Child, extent: Extent) {
        let node = self.node_mut(place.node());
        node.children[place.slot()] = child;
        node.set_extent(place.slot(), extent);
        if child.is_leaf() {
            self.places[child.index() as usize] = place;
        } else {
            self.node_mut(child.index()).parent = place;
        }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, at: u32, child: Child, extent: Extent) {
        let node = self.node_mut(at);
        node.len += 1;
        let place = Place::new(at, node.len() - 1);
        self.put(place, child, extent);
    }

    fn attach(&mut self, at: u32, child: Child, extent: Extent) {
        let node = *self.node(at);
        if node.len() < WIDTH {
            self.push(at, child, extent);
            return self.refit_above(at);
        }
        let all: [(Child, Extent); WIDTH + 1] =
            std::array::from_fn(
                |slot| if slot < WIDTH { (node.children[slot], node.extent(slot)) } else { (child, extent) },
            );
        let leaving = best_two(&all.map(|(_, extent)| extent));
        let sibling = self.allocate();
        *self.node_mut(at) = Node { parent: node.parent, unworn_area: node.unworn_area, ..Node::EMPTY };
        for (slot, (child, extent)) in all.into_iter().enumerate() {
            self.push(if leaving.contains(&slot) { sibling } else { at }, child, extent);
        }
        let (kept, left) = (self.node(at).union(), self.node(sibling).union());
        if node.parent == Place::NONE {
            self.root = self.allocate();
            self.push(self.root, Child::node(at), kept);
            self.push(self.root, Child::node(sibling), left);
        } else {
            self.put(node.parent, Child::node(at), kept);
            self.attach(node.parent.node(), Child::node(sibling), left);
        }
    }

    fn refit_above(&mut self, mut at: u32) {
        while self.node(at).parent != Place::NONE {
            let (place, extent) = (self.node(at).parent, self.node(at).union());
            at = place.node();
            if self.node(at).extent(place.slot()) == extent {
                return;
            }
            self.node_mut(at).set_extent(place.slot(), extent);
        }
    }
}

/// The two of five boxes to part from the other three, for the least area.
fn best_two(extents: &[Extent; WIDTH + 1]) -> [usize; 2] {
    let mut best = (f32::INFINITY, [0, 1]);
    for a in 0..WIDTH {
        for b in a + 1..=WIDTH {
            let others = (0..=WIDTH).filter(|&slot| slot != a && slot != b);
            let rest = others.fold(Extent::EMPTY, |all, slot| all.union(extents[slot]));
            let area = extents[a].union(extents[b]).area() + rest.area();
            if area < best.0 {
                best = (area, [a, b]);
            }
        }
    }
    best.1
}
