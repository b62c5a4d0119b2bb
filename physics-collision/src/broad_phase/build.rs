//! Work on a whole tree: moving many leaves at once, and building it anew when that has worn it.

use glamx::Vec3A;

use super::node::{Child, WIDTH};
use super::tree::INSERTION_WEAR;
use super::{Extent, Tree};

/// Work on the whole tree pays once one leaf in this many has changed, so its cost follows the changes.
const MANY: usize = 32;
/// A tree is built anew after this many moves for each leaf, or when its area has grown by this factor.
const MOVES_PER_BUILD: usize = 8;
const GROWTH_PER_BUILD: f32 = 1.4;

/// A leaf while the tree is being built.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    centre: [f32; 3],
    collider: u32,
}

impl Tree {
    /// Gives the leaves `moved` their new boxes. `extent_of` must know every leaf.
    pub fn shift_all(&mut self, moved: &[u32], extent_of: &impl Fn(u32) -> Extent) {
        if moved.len() * MANY <= self.len || moved.len() < WIDTH {
            return moved.iter().for_each(|&collider| self.shift(collider, extent_of(collider)));
        }
        self.wear += moved.len();
        if !self.is_worn() {
            for &collider in moved {
                let place = self.places[collider as usize];
                self.node_mut(place.node()).set_extent(place.slot(), extent_of(collider));
            }
            let mut area = 0.0;
            self.refit(self.root, &mut area);
            if area <= GROWTH_PER_BUILD * self.built_area {
                return;
            }
        }
        self.rebuild(&[], extent_of);
    }

    /// Adds the leaves `added`. `extent_of` must know every leaf.
    pub fn insert_all(&mut self, added: &[u32], extent_of: &impl Fn(u32) -> Extent) {
        if added.len() * 4 > self.len {
            self.rebuild(added, extent_of);
        } else {
            added.iter().for_each(|&collider| self.insert(collider, extent_of(collider)));
        }
    }

    /// Builds a worn tree anew, if that costs little beside the `changed` leaves that have just been edited.
    pub fn tidy(&mut self, changed: usize, extent_of: &impl Fn(u32) -> Extent) {
        if changed * INSERTION_WEAR > self.len * 2 && self.is_worn() {
            self.rebuild(&[], extent_of);
        }
    }

    fn is_worn(&self) -> bool {
        self.wear > MOVES_PER_BUILD * self.len
    }

    fn refit(&mut self, at: u32, area: &mut f32) -> Extent {
        for slot in 0..self.node(at).len {
            let child = self.node(at).children[slot & 3];
            if !child.is_leaf() {
                let extent = self.refit(child.index(), area);
                *area += extent.area();
                self.node_mut(at).set_extent(slot, extent);
            }
        }
        self.node(at).union()
    }

    fn rebuild(&mut self, added: &[u32], extent_of: &impl Fn(u32) -> Extent) {
        let mut items = std::mem::take(&mut self.items);
        items.clear();
        let mut gather = |collider: u32| items.push(Item { centre: extent_of(collider).centre().into(), collider });
        self.overlapping(Extent::EVERYTHING, &mut gather);
        for &collider in added {
            self.make_room(collider);
            gather(collider);
        }
        self.nodes.clear();
        self.free.clear();
        // Every node has two children or more, so later edits find room without allocating.
        self.nodes.reserve(items.len());
        self.free.reserve(items.len());
        (self.len, self.wear, self.built_area) = (items.len(), 0, 0.0);
        self.root = self.build(&mut items, extent_of);
        self.items = items;
    }

    fn build(&mut self, items: &mut [Item], extent_of: &impl Fn(u32) -> Extent) -> u32 {
        let at = self.allocate();
        if items.len() <= WIDTH {
            items.iter().for_each(|item| self.push(at, Child::leaf(item.collider), extent_of(item.collider)));
            return at;
        }
        let (left, right) = halve(items);
        for half in [left, right] {
            let quarters = if half.len() > WIDTH { halve(half) } else { (half, &mut [][..]) };
            for quarter in <[&mut [Item]; 2]>::from(quarters) {
                match quarter {
                    [] => {}
                    [item] => self.push(at, Child::leaf(item.collider), extent_of(item.collider)),
                    _ => {
                        let child = self.build(quarter, extent_of);
                        let extent = self.node(child).union();
                        self.built_area += extent.area();
                        self.push(at, Child::node(child), extent);
                    }
                }
            }
        }
        at
    }
}

/// Cuts across the longest axis: in the middle of space, which keeps clusters whole, unless that is lopsided.
/// Small groups are cut by count, so that their nodes come out full.
fn halve(items: &mut [Item]) -> (&mut [Item], &mut [Item]) {
    let spread = items.iter().fold(Extent::EMPTY, |all, item| {
        let centre = Vec3A::from(item.centre);
        all.union(Extent { min: centre, max: centre })
    });
    let axis = spread.size().max_position().min(2);
    if items.len() > 2 * WIDTH * WIDTH {
        let (middle, mut below) = (spread.centre()[axis], 0);
        for index in 0..items.len() {
            let is_below = items[index].centre[axis] < middle;
            items.swap(below, index);
            below += usize::from(is_below);
        }
        if below.min(items.len() - below) * 16 > items.len() {
            return items.split_at_mut(below);
        }
    }
    let cut = items.len().div_ceil(2 * WIDTH) * WIDTH;
    let cut = if items.len() <= 2 * WIDTH { items.len() / 2 } else { cut };
    items.select_nth_unstable_by(cut, |a, b| a.centre[axis].total_cmp(&b.centre[axis]));
    items.split_at_mut(cut)
}
