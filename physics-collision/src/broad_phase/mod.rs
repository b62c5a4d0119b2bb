//! Finds the colliders that are near one another, at a cost that follows how many have moved.
//!
//! Each collider has a *proxy* in a dynamic AABB tree. A moving one's is a *fat* box, larger than it needs and swept
//! along its motion. A collider that leaves its fat box gets a new one and enters the *move buffer*, and only the
//! colliders in that buffer look for new pairs. The scheme is Box2D's.

mod aabb;
mod box_tree;
mod build;
mod bvh;
mod lazy;
mod node;
mod pairs;
mod plane;
mod search;
mod self_pairs;
mod stored;

pub(crate) use aabb::Aabb;
pub use box_tree::BoxTree;
pub(crate) use bvh::Bvh;
use glamx::Vec3A;
use lazy::LazyBvh;
use pairs::{PairSet, Task};
use physics_core::internal::lanes::{AHEAD, prefetch};
use physics_core::internal::{BODY_GRAIN, Padded, Span, Tracked};
use physics_core::keep::CloneInPlace;
use physics_core::{Pose, Vector, Workers};
use plane::Plane;
pub(crate) use search::Traversal;
pub use stored::StoredProxy;

use crate::Shape;
use crate::set::Placed;
use crate::shape::convert::pack;

/// A fat box has this share of the collider's middle size to spare on each side.
const FAT_MARGIN: f32 = 1.0 / 32.0;
/// It shrinks once it has this share of the largest size to spare, beyond what its motion explains.
const MOST_SPARE: f32 = 0.125;
/// A fat box reaches this many more steps ahead, up to the collider's middle size: more would add pairs.
const STEPS_AHEAD: f32 = 1.5;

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

/// Which structure holds a collider's proxy.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum ProxyKind {
    #[default]
    Disabled,
    Fixed,
    Moving,
    QueryOnly,
    Plane,
}

#[derive(Clone, Copy, Debug, Default)]
struct Proxy {
    // The parts of a `Filter`, which as a whole would be padded.
    layers: u64,
    mask: u64,
    owner: u32,
    fixed: bool,
    kind: ProxyKind,
    is_buffered: bool,
    is_enlarged: bool,
}

impl Proxy {
    #[inline(always)]
    fn may_pair(&self, other: &Self) -> bool {
        let (a, b) = (self, other);
        let apart = a.owner != b.owner || a.owner == Filter::NO_OWNER;
        apart && a.layers & b.mask != 0 && b.layers & a.mask != 0 && !(a.fixed && b.fixed)
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct ProxyBounds {
    tight: Aabb,
    fat: Aabb,
}

impl ProxyBounds {
    /// The box that a new fat box must cover, if the present one is too small or far too large.
    #[inline(always)]
    fn required(&self, travel: Vec3A, margin: f32) -> Option<Aabb> {
        let needed = self.tight.inflated(margin).swept(travel);
        let slack = MOST_SPARE * self.tight.size().max_element() + 2.0 * margin;
        let too_large = (self.fat.size() - needed.size()).cmpgt(travel.abs() * (2.0 * STEPS_AHEAD) + slack).any();
        (too_large | !self.fat.contains(&needed)).then_some(needed)
    }
}

#[derive(CloneInPlace, Debug, Default)]
pub(crate) struct BroadPhase {
    boxes: Tracked<ProxyBounds>,
    proxies: Tracked<Proxy>,
    fixed: Bvh,
    moving: Bvh,
    query_only: LazyBvh,
    planes: Vec<Plane>,
    /// Colliders that are yet to look for pairs.
    move_buffer: Vec<u32>,
    /// Moving colliders whose new fat box is not in the tree yet.
    enlarged: Vec<u32>,
    known: PairSet,
    #[keep(scratch)]
    marked: Vec<u32>,
    #[keep(scratch)]
    tasks: Vec<Task>,
}

impl BroadPhase {
    /// Adds colliders, each with its tight box.
    pub fn insert(&mut self, colliders: impl IntoIterator<Item = (u32, Aabb, Filter)>) {
        self.update_tree();
        let [mut fixed, mut moving]: [smallvec::SmallVec<[u32; 4]>; 2] = Default::default();
        for (collider, tight, filter) in colliders {
            if filter.layers == 0 || filter.mask == 0 {
                self.set_proxy(collider, ProxyBounds { tight, fat: Aabb::EMPTY }, filter, ProxyKind::QueryOnly);
                self.query_only.insert(collider, tight.clamped());
            } else if filter.fixed {
                self.set_proxy(collider, ProxyBounds { tight, fat: tight.clamped() }, filter, ProxyKind::Fixed);
                fixed.push(collider);
            } else {
                self.set_proxy(
                    collider,
                    ProxyBounds { tight, fat: fatten(tight, tight, Vec3A::ZERO) },
                    filter,
                    ProxyKind::Moving,
                );
                moving.push(collider);
            }
        }
        let aabb_of = |collider: u32| self.boxes[collider as usize].fat;
        self.fixed.insert_all(&fixed, aabb_of);
        self.moving.insert_all(&moving, aabb_of);
    }

    pub fn reserve_proxies(&mut self, additional: usize) {
        self.boxes.reserve(additional);
        self.proxies.reserve(additional);
    }

    /// Makes room in both trees, since it is not known which will get the leaves.
    pub fn reserve_leaves(&mut self, additional: usize) {
        for tree in [&mut self.fixed, &mut self.moving] {
            tree.nodes.reserve(additional);
            tree.places.reserve(self.proxies.len() + additional - tree.places.len());
        }
    }

    pub fn insert_plane(&mut self, collider: u32, pose: &Pose, filter: Filter) {
        self.set_proxy(
            collider,
            ProxyBounds { tight: Aabb::EVERYTHING, fat: Aabb::EVERYTHING },
            filter,
            ProxyKind::Plane,
        );
        self.planes.push(Plane::new(collider, pose));
    }

    /// Gives a disabled collider a proxy that overlaps nothing.
    pub fn insert_disabled(&mut self, collider: u32) {
        self.set_proxy(
            collider,
            ProxyBounds { tight: Aabb::EMPTY, fat: Aabb::EMPTY },
            Filter::default(),
            ProxyKind::Disabled,
        );
    }

    fn set_proxy(&mut self, collider: u32, boxes: ProxyBounds, filter: Filter, kind: ProxyKind) {
        let index = collider as usize;
        self.proxies.grow(index + 1, Proxy::default);
        self.boxes.grow(index + 1, || ProxyBounds { tight: Aabb::EMPTY, fat: Aabb::EMPTY });
        self.boxes[index] = boxes;
        let Filter { layers, mask, owner, fixed } = filter;
        self.proxies[index] = Proxy { layers, mask, owner, fixed, kind, ..self.proxies[index] };
        self.refilter(collider);
    }

    pub fn remove(&mut self, collider: u32) {
        self.update_tree();
        match self.kind(collider) {
            ProxyKind::Fixed => self.fixed.remove(collider),
            ProxyKind::Moving => self.moving.remove(collider),
            ProxyKind::QueryOnly => self.query_only.remove(collider),
            ProxyKind::Plane => self.planes.retain(|plane| plane.collider != collider),
            ProxyKind::Disabled => {}
        }
        self.insert_disabled(collider);
    }

    #[inline(always)]
    pub fn kind(&self, collider: u32) -> ProxyKind {
        self.proxies[collider as usize].kind
    }

    #[inline(always)]
    pub fn prefetch(&self, collider: u32) {
        prefetch(self.boxes.as_ptr().wrapping_add(collider as usize).cast::<u8>());
    }

    /// Puts a collider in the move buffer, so that it looks for pairs again.
    #[inline]
    pub fn refilter(&mut self, collider: u32) {
        let proxy = &mut self.proxies[collider as usize];
        if !proxy.is_buffered && !matches!(proxy.kind, ProxyKind::Disabled | ProxyKind::QueryOnly) {
            proxy.is_buffered = true;
            self.move_buffer.push(collider);
        }
    }

    /// Notes a collider's new pose. Searches are right again after [`update_tree`](Self::update_tree).
    #[inline(always)]
    pub fn place(&mut self, collider: u32, shape: &Shape, pose: &Pose) {
        match self.kind(collider) {
            ProxyKind::Moving => {
                let boxes = &mut self.boxes[collider as usize];
                boxes.tight = Aabb::of(shape, pose);
                if !boxes.fat.contains(&boxes.tight) {
                    let tight = boxes.tight;
                    self.enlarge(collider, tight, Vec3A::ZERO);
                }
            }
            ProxyKind::QueryOnly => self.query_only.touch(collider),
            ProxyKind::Fixed => self.place_fixed(collider, Aabb::of(shape, pose).clamped()),
            ProxyKind::Plane => self.place_plane(Plane::new(collider, pose)),
            ProxyKind::Disabled => {}
        }
    }

    fn place_fixed(&mut self, collider: u32, tight: Aabb) {
        if self.boxes[collider as usize].fat != tight {
            self.boxes[collider as usize] = ProxyBounds { tight, fat: tight };
            self.fixed.update(collider, tight);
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
        match self.kind(collider) {
            ProxyKind::Moving => {
                if let Some(needed) = self.boxes[collider as usize].required(pack(travel), margin) {
                    self.enlarge(collider, needed, pack(travel));
                }
            }
            ProxyKind::Plane => self.reserve_plane(collider, f64::from(travel.norm() + margin.max(0.0))),
            _ => {}
        }
    }

    /// Whether [`reserve`](Self::reserve) would change nothing.
    #[inline(always)]
    pub fn covers_motion(&self, collider: u32, travel: Vector, margin: f32) -> bool {
        match self.kind(collider) {
            ProxyKind::Moving => self.boxes[collider as usize].required(pack(travel), margin).is_none(),
            kind => kind != ProxyKind::Plane,
        }
    }

    /// The shortest way from one tight box to another, in m.
    #[inline(always)]
    pub fn box_offset(&self, a: u32, b: u32) -> Vec3A {
        let (a, b) = (&self.boxes[a as usize].tight, &self.boxes[b as usize].tight);
        (b.min - a.max).max(Vec3A::ZERO) - (a.min - b.max).max(Vec3A::ZERO)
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
        let proxies = &self.proxies;
        let follow = |run: &[u32],
                      (mut placed, mut boxes, _): (Span<'_, Option<Placed>>, Span<'_, ProxyBounds>, Span<'_, ()>),
                      left: &mut Vec<u32>| {
            for (place, &collider) in run.iter().enumerate() {
                if let Some(later) = run.get(place + AHEAD / 2).and_then(|&later| placed[later].as_ref()) {
                    later.shape.prefetch();
                }
                prefetch(std::ptr::from_ref(&placed[collider]).wrapping_add(AHEAD));
                let (Some(placed), boxes) = (&mut placed[collider], &mut boxes[collider]) else { continue };
                placed.pose = pose_of(placed);
                match proxies[collider as usize].kind {
                    ProxyKind::Moving => {
                        boxes.tight = placed.aabb();
                        left.extend((!boxes.fat.contains(&boxes.tight)).then_some(collider));
                    }
                    _ => left.push(collider),
                }
            }
        };
        let nothing = Vec::leak(vec![(); placed.len()]);
        workers
            .for_spans((placed, self.boxes.some_mut(colliders), nothing), colliders, BODY_GRAIN, outputs, follow)
            .for_each(drop);
    }

    fn reserve_plane(&mut self, collider: u32, margin: f64) {
        if let Some(plane) = self.planes.iter_mut().find(|plane| plane.collider == collider && plane.margin < margin) {
            plane.margin = margin;
            self.refilter(collider);
        }
    }

    /// Gives a moving collider the fat box that a new one would have.
    pub fn refit(&mut self, collider: u32) {
        match self.kind(collider) {
            ProxyKind::Moving => self.enlarge(collider, self.boxes[collider as usize].tight, Vec3A::ZERO),
            _ => self.refilter(collider),
        }
    }

    fn enlarge(&mut self, collider: u32, needed: Aabb, travel: Vec3A) {
        let boxes = &mut self.boxes[collider as usize];
        boxes.fat = fatten(boxes.tight, needed, travel);
        if !std::mem::replace(&mut self.proxies[collider as usize].is_enlarged, true) {
            self.enlarged.push(collider);
        }
        self.refilter(collider);
    }

    /// Puts the new fat boxes into the tree.
    pub fn update_tree(&mut self) {
        self.moving.update_all(&self.enlarged, |collider| self.boxes[collider as usize].fat);
        self.enlarged.drain(..).for_each(|collider| self.proxies[collider as usize].is_enlarged = false);
    }

    /// Whether the fat boxes overlap.
    #[inline(always)]
    pub fn still_near(&self, a: u32, b: u32) -> bool {
        let (first, second) = (&self.boxes[a as usize].fat, &self.boxes[b as usize].fat);
        let is_endless = first.min.min(second.min).x == Aabb::EVERYTHING.min.x;
        first.overlaps(second) && (!is_endless || self.planes_reach(a, b))
    }

    #[inline(always)]
    pub fn boxes_overlap(&self, a: u32, b: u32) -> bool {
        self.boxes[a as usize].fat.overlaps(&self.boxes[b as usize].fat)
    }

    #[inline]
    pub fn may_pair(&self, a: u32, b: u32) -> bool {
        self.proxies[a as usize].may_pair(&self.proxies[b as usize])
    }

    fn planes_reach(&self, a: u32, b: u32) -> bool {
        let reaches = |plane: &Plane, other: u32| plane.reaches(&self.boxes[other as usize].fat);
        self.planes
            .iter()
            .all(|plane| (plane.collider != a || reaches(plane, b)) && (plane.collider != b || reaches(plane, a)))
    }

    /// Reports the colliders that can pair and whose tight boxes overlap `aabb`: the fixed ones, or all.
    #[inline]
    pub fn overlapping(&self, aabb: Aabb, only_fixed: bool, found: &mut impl FnMut(u32)) {
        for plane in self.planes.iter().filter(|plane| plane.reaches(&aabb)) {
            let proxy = &self.proxies[plane.collider as usize];
            if (proxy.fixed || !only_fixed) && proxy.layers != 0 && proxy.mask != 0 {
                found(plane.collider);
            }
        }
        self.fixed.overlapping(aabb, found);
        if !only_fixed {
            self.moving.overlapping(aabb, &mut |collider| {
                if self.boxes[collider as usize].tight.overlaps(&aabb) {
                    found(collider);
                }
            });
        }
    }

    /// Reports the moving colliders whose fat boxes overlap `aabb`, and the moving planes that reach it.
    pub fn headed_for(&self, aabb: Aabb, found: &mut impl FnMut(u32)) {
        let moves = |plane: &&Plane| !self.proxies[plane.collider as usize].fixed && plane.reaches(&aabb);
        self.planes.iter().filter(moves).for_each(|plane| found(plane.collider));
        self.moving.overlapping(aabb, found);
    }

    pub fn planes(&self) -> impl Iterator<Item = u32> {
        self.planes.iter().map(|plane| plane.collider)
    }

    /// The trees that hold the fixed colliders, the moving ones, and those of both kinds that pair with nothing.
    pub fn trees(&self, aabb_of: impl Fn(u32) -> Aabb) -> [&Bvh; 3] {
        [&self.fixed, &self.moving, self.query_only.get(aabb_of)]
    }
}

#[inline]
fn fatten(tight: Aabb, needed: Aabb, travel: Vec3A) -> Aabb {
    let [x, y, z] = tight.size().to_array();
    let size = x.min(y).max(x.max(y).min(z));
    let ahead = (travel * STEPS_AHEAD).max(Vec3A::splat(-size)).min(Vec3A::splat(size));
    needed.inflated(FAT_MARGIN * size).swept(ahead).clamped()
}
