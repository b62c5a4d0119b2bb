//! Finds the colliders that are near one another, at a cost that follows how many have moved.
//!
//! Each moving collider has a *fat* box, larger than it needs and stretched along its motion. Nothing happens
//! until it leaves that box. It then gets a new one and becomes a *mover*, and only movers look for new pairs.

mod build;
mod extent;
mod lazy;
mod node;
mod pairs;
mod plane;
mod room;
mod search;
mod self_test;
mod tree;

pub(crate) use extent::Extent;
use glamx::Vec3A;
use lazy::LazyTree;
use pairs::{PairSet, Task};
use physics_core::internal::lanes::{AHEAD, prefetch};
use physics_core::internal::{BODY_GRAIN, Padded, Span, make_room};
use physics_core::keep::CloneInPlace;
use physics_core::{Pose, Vector, Workers};
use plane::Plane;
pub use room::Room;
pub(crate) use search::Outward;
pub(crate) use tree::Tree;

use crate::Shape;
use crate::set::Placed;
use crate::shape::convert::pack;

/// A fat box has this share of the collider's middle size to spare on each side.
const SPARE: f32 = 1.0 / 16.0;
/// It reaches this many more steps ahead, but no farther than the collider's middle size: more would add pairs.
const STEPS_AHEAD: f32 = 3.0;

/// What decides whether two colliders may pair.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Filter {
    pub layers: u64,
    pub mask: u64,
    /// The index of the body, or [`Filter::NO_OWNER`].
    pub owner: u32,
    pub fixed: bool,
}

impl Filter {
    pub const NO_OWNER: u32 = u32::MAX;
}

/// Where a collider is kept.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Home {
    #[default]
    Nowhere,
    Fixed,
    Moving,
    Unpaired,
    Plane,
}

#[derive(Clone, Copy, Debug, Default)]
struct Link {
    filter: Filter,
    home: Home,
    is_mover: bool,
    is_unsettled: bool,
}

impl Link {
    #[inline(always)]
    fn admits(&self, other: &Self) -> bool {
        let (a, b) = (&self.filter, &other.filter);
        let apart = a.owner != b.owner || a.owner == Filter::NO_OWNER;
        apart && a.layers & b.mask != 0 && b.layers & a.mask != 0 && !(a.fixed && b.fixed)
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Boxes {
    tight: Extent,
    fat: Extent,
}

impl Boxes {
    /// What the fat box has to cover, if it does not, or if it has become far too large.
    #[inline(always)]
    fn wanted(&self, travel: Vec3A, margin: f32) -> Option<Extent> {
        let needed = self.tight.grown(margin).stretched(travel);
        let slack = (4.0 * SPARE) * self.tight.size().max_element() + 2.0 * margin;
        let too_large = (self.fat.size() - needed.size()).cmpgt(travel.abs() * (2.0 * STEPS_AHEAD) + slack).any();
        (too_large | !self.fat.contains(&needed)).then_some(needed)
    }
}

#[derive(CloneInPlace, Debug, Default)]
pub(crate) struct BroadPhase {
    boxes: Vec<Boxes>,
    links: Vec<Link>,
    fixed: Tree,
    moving: Tree,
    unpaired: LazyTree,
    planes: Vec<Plane>,
    /// Colliders that are yet to look for pairs.
    movers: Vec<u32>,
    /// Moving colliders whose new fat box is not in the tree yet.
    unsettled: Vec<u32>,
    known: PairSet,
    #[keep(scratch)]
    marked: Vec<u32>,
    #[keep(scratch)]
    tasks: Vec<Task>,
}

impl BroadPhase {
    /// Adds colliders, each with its tight box.
    pub fn insert(&mut self, colliders: impl IntoIterator<Item = (u32, Extent, Filter)>) {
        self.settle();
        let [mut fixed, mut moving]: [smallvec::SmallVec<[u32; 4]>; 2] = Default::default();
        for (collider, tight, filter) in colliders {
            if filter.layers == 0 || filter.mask == 0 {
                self.link(collider, Boxes { tight, fat: Extent::EMPTY }, filter, Home::Unpaired);
                self.unpaired.insert(collider, tight.limited());
            } else if filter.fixed {
                self.link(collider, Boxes { tight, fat: tight.limited() }, filter, Home::Fixed);
                fixed.push(collider);
            } else {
                self.link(collider, Boxes { tight, fat: fatten(tight, tight, Vec3A::ZERO) }, filter, Home::Moving);
                moving.push(collider);
            }
        }
        let extent_of = |collider: u32| self.boxes[collider as usize].fat;
        self.fixed.insert_all(&fixed, extent_of);
        self.moving.insert_all(&moving, extent_of);
    }

    pub fn reserve_room(&mut self, additional: usize) {
        self.boxes.reserve(additional);
        self.links.reserve(additional);
        for tree in [&mut self.fixed, &mut self.moving] {
            tree.nodes.reserve(additional);
            tree.places.reserve(self.links.len() + additional - tree.places.len());
        }
    }

    pub fn insert_plane(&mut self, collider: u32, pose: &Pose, filter: Filter) {
        self.link(collider, Boxes { tight: Extent::EVERYTHING, fat: Extent::EVERYTHING }, filter, Home::Plane);
        self.planes.push(Plane::new(collider, pose));
    }

    /// Keeps a place for a collider that takes no part.
    pub fn insert_nowhere(&mut self, collider: u32) {
        self.link(collider, Boxes { tight: Extent::EMPTY, fat: Extent::EMPTY }, Filter::default(), Home::Nowhere);
    }

    fn link(&mut self, collider: u32, boxes: Boxes, filter: Filter, home: Home) {
        let index = collider as usize;
        if self.links.len() <= index {
            make_room(&mut self.boxes, 1);
            make_room(&mut self.links, 1);
            self.links.resize(index + 1, Link::default());
            self.boxes.resize(index + 1, Boxes { tight: Extent::EMPTY, fat: Extent::EMPTY });
        }
        self.boxes[index] = boxes;
        self.links[index] = Link { filter, home, ..self.links[index] };
        self.refilter(collider);
    }

    pub fn remove(&mut self, collider: u32) {
        self.settle();
        match self.home(collider) {
            Home::Fixed => self.fixed.remove(collider),
            Home::Moving => self.moving.remove(collider),
            Home::Unpaired => self.unpaired.remove(collider),
            Home::Plane => self.planes.retain(|plane| plane.collider != collider),
            Home::Nowhere => {}
        }
        self.insert_nowhere(collider);
    }

    #[inline(always)]
    pub fn home(&self, collider: u32) -> Home {
        self.links[collider as usize].home
    }

    #[inline(always)]
    pub fn prefetch(&self, collider: u32) {
        prefetch(self.boxes.as_ptr().wrapping_add(collider as usize).cast::<u8>());
    }

    /// Has a collider look for pairs again.
    #[inline]
    pub fn refilter(&mut self, collider: u32) {
        let link = &mut self.links[collider as usize];
        if !link.is_mover && !matches!(link.home, Home::Nowhere | Home::Unpaired) {
            link.is_mover = true;
            self.movers.push(collider);
        }
    }

    /// Notes a collider's new pose. Searches are right again after [`settle`](Self::settle).
    #[inline(always)]
    pub fn place(&mut self, collider: u32, shape: &Shape, pose: &Pose) {
        match self.home(collider) {
            Home::Moving => {
                let boxes = &mut self.boxes[collider as usize];
                boxes.tight = Extent::of(shape, pose);
                if !boxes.fat.contains(&boxes.tight) {
                    let tight = boxes.tight;
                    self.refresh(collider, tight, Vec3A::ZERO);
                }
            }
            Home::Unpaired => self.unpaired.touch(collider),
            Home::Fixed => self.place_fixed(collider, Extent::of(shape, pose).limited()),
            Home::Plane => self.place_plane(Plane::new(collider, pose)),
            Home::Nowhere => {}
        }
    }

    fn place_fixed(&mut self, collider: u32, tight: Extent) {
        if self.boxes[collider as usize].fat != tight {
            self.boxes[collider as usize] = Boxes { tight, fat: tight };
            self.fixed.shift(collider, tight);
            self.refilter(collider);
        }
    }

    fn place_plane(&mut self, placed: Plane) {
        let plane = self.planes.iter_mut().find(|plane| plane.collider == placed.collider);
        if let Some(plane) = plane.filter(|plane| **plane != Plane { margin: plane.margin, ..placed }) {
            *plane = placed;
            self.refilter(placed.collider);
        }
    }

    /// Makes a fat box cover `travel`, with `margin` around it. A box that has become far too large shrinks.
    #[inline(always)]
    pub fn reserve(&mut self, collider: u32, travel: Vector, margin: f32) {
        match self.home(collider) {
            Home::Moving => {
                if let Some(needed) = self.boxes[collider as usize].wanted(pack(travel), margin) {
                    self.refresh(collider, needed, pack(travel));
                }
            }
            Home::Plane => self.reserve_plane(collider, f64::from(travel.norm() + margin.max(0.0))),
            _ => {}
        }
    }

    /// Whether [`reserve`](Self::reserve) would change nothing.
    #[inline(always)]
    pub fn has_room(&self, collider: u32, travel: Vector, margin: f32) -> bool {
        match self.home(collider) {
            Home::Moving => self.boxes[collider as usize].wanted(pack(travel), margin).is_none(),
            home => home != Home::Plane,
        }
    }

    /// The distance between two tight boxes, in m.
    #[inline(always)]
    pub fn box_distance(&self, a: u32, b: u32) -> f32 {
        let (a, b) = (&self.boxes[a as usize].tight, &self.boxes[b as usize].tight);
        (a.min - b.max).max(b.min - a.max).max(Vec3A::ZERO).length()
    }

    /// Gives each of the rising `colliders` its pose, and puts those that must also be [`place`](Self::place)d in `outputs`.
    pub fn follow_all(
        &mut self,
        placed: &mut [Option<Placed>],
        colliders: &[u32],
        workers: &Workers<'_>,
        outputs: &mut Vec<Padded<Vec<u32>>>,
        pose_of: impl Fn(&Placed) -> Pose + Sync,
    ) {
        let links = &self.links;
        let follow =
            |run: &[u32], mut placed: Span<'_, Option<Placed>>, mut boxes: Span<'_, Boxes>, left: &mut Vec<u32>| {
                for &collider in run {
                    prefetch(std::ptr::from_ref(&placed[collider]).wrapping_add(AHEAD));
                    let (Some(placed), boxes) = (&mut placed[collider], &mut boxes[collider]) else { continue };
                    placed.pose = pose_of(placed);
                    match links[collider as usize].home {
                        Home::Moving => {
                            boxes.tight = placed.extent();
                            left.extend((!boxes.fat.contains(&boxes.tight)).then_some(collider));
                        }
                        _ => left.push(collider),
                    }
                }
            };
        workers.for_spans((placed, &mut self.boxes), colliders, BODY_GRAIN, outputs, follow).for_each(drop);
    }

    fn reserve_plane(&mut self, collider: u32, margin: f64) {
        if let Some(plane) = self.planes.iter_mut().find(|plane| plane.collider == collider && plane.margin < margin) {
            plane.margin = margin;
            self.refilter(collider);
        }
    }

    fn refresh(&mut self, collider: u32, needed: Extent, travel: Vec3A) {
        let boxes = &mut self.boxes[collider as usize];
        boxes.fat = fatten(boxes.tight, needed, travel);
        if !std::mem::replace(&mut self.links[collider as usize].is_unsettled, true) {
            self.unsettled.push(collider);
        }
        self.refilter(collider);
    }

    /// Puts the new fat boxes into the tree.
    pub fn settle(&mut self) {
        self.moving.shift_all(&self.unsettled, |collider| self.boxes[collider as usize].fat);
        self.unsettled.drain(..).for_each(|collider| self.links[collider as usize].is_unsettled = false);
    }

    /// Whether the fat boxes overlap.
    #[inline(always)]
    pub fn still_near(&self, a: u32, b: u32) -> bool {
        let (first, second) = (&self.boxes[a as usize].fat, &self.boxes[b as usize].fat);
        let is_endless = first.min.min(second.min).x == Extent::EVERYTHING.min.x;
        first.overlaps(second) && (!is_endless || self.planes_reach(a, b))
    }

    #[inline]
    pub fn may_pair(&self, a: u32, b: u32) -> bool {
        self.links[a as usize].admits(&self.links[b as usize])
    }

    fn planes_reach(&self, a: u32, b: u32) -> bool {
        let reaches = |plane: &Plane, other: u32| plane.reaches(&self.boxes[other as usize].fat);
        self.planes
            .iter()
            .all(|plane| (plane.collider != a || reaches(plane, b)) && (plane.collider != b || reaches(plane, a)))
    }

    /// Reports the colliders that can pair and whose tight boxes overlap `extent`: the fixed ones, or all.
    #[inline]
    pub fn overlapping(&self, extent: Extent, only_fixed: bool, found: &mut impl FnMut(u32)) {
        for plane in self.planes.iter().filter(|plane| plane.reaches(&extent)) {
            let filter = &self.links[plane.collider as usize].filter;
            if (filter.fixed || !only_fixed) && filter.layers != 0 && filter.mask != 0 {
                found(plane.collider);
            }
        }
        self.fixed.overlapping(extent, found);
        if !only_fixed {
            self.moving.overlapping(extent, &mut |collider| {
                if self.boxes[collider as usize].tight.overlaps(&extent) {
                    found(collider);
                }
            });
        }
    }

    /// Reports the moving colliders whose fat boxes overlap `extent`.
    pub fn headed_for(&self, extent: Extent, found: &mut impl FnMut(u32)) {
        self.moving.overlapping(extent, found);
    }

    pub fn planes(&self) -> impl Iterator<Item = u32> {
        self.planes.iter().map(|plane| plane.collider)
    }

    /// The trees that hold the fixed colliders, the moving ones, and those of both kinds that pair with nothing.
    pub fn trees(&self, extent_of: impl Fn(u32) -> Extent) -> [&Tree; 3] {
        [&self.fixed, &self.moving, self.unpaired.get(extent_of)]
    }
}

#[inline]
fn fatten(tight: Extent, needed: Extent, travel: Vec3A) -> Extent {
    let [x, y, z] = tight.size().to_array();
    let size = x.min(y).max(x.max(y).min(z));
    let ahead = (travel * STEPS_AHEAD).max(Vec3A::splat(-size)).min(Vec3A::splat(size));
    needed.grown(SPARE * size).stretched(ahead).limited()
}
