//! What a world needs of its colliders at every step. It goes by bare index and checks nothing.

use physics_core::internal::Padded;
use physics_core::internal::lanes::prefetch;
use physics_core::{BodyId, ColliderId, Material, Point, Pose, Result, Vector, Workers};

use super::{ColliderRef, ColliderSet, Placed};
use crate::broad_phase::Aabb;

#[doc(hidden)]
impl ColliderSet {
    #[inline]
    pub fn index_of(&self, id: ColliderId) -> Result<u32> {
        self.placed.index_of(id)
    }

    #[inline]
    pub fn id_at(&self, index: u32) -> ColliderId {
        self.placed.id_at(index)
    }

    #[inline]
    pub fn placed(&self, index: u32) -> &Placed {
        &self.placed[index]
    }

    /// Starts to fetch a collider's shape, pose and boxes.
    #[inline(always)]
    pub fn prefetch(&self, index: u32) {
        prefetch(self.placed.places().as_ptr().wrapping_add(index as usize).cast::<[u8; 65]>());
        self.broad_phase.prefetch(index);
    }

    #[inline]
    pub fn view(&self, index: u32) -> ColliderRef<'_> {
        ColliderRef::new(self, index)
    }

    #[inline]
    pub fn material(&self, index: u32) -> &Material {
        &self.details(index).material
    }

    /// The material of one triangle or part.
    #[inline]
    pub fn part_material(&self, index: u32, part: u32) -> &Material {
        let details = self.details(index);
        let listed = details
            .materials
            .as_ref()
            .and_then(|list| list.get(self.placed[index].shape.material_index(part)? as usize));
        listed.unwrap_or(&details.material)
    }

    /// Hides a collider while its body is disabled, apart from its own switch.
    pub fn suspend(&mut self, index: u32, suspended: bool) {
        if self.placed[index].suspended != suspended {
            self.relink(self.id_at(index), Placed { suspended, ..self.placed[index].clone() });
        }
    }

    /// Moves a collider with its body. Queries are right again after [`finish_moves`](Self::finish_moves).
    #[inline]
    pub fn follow(&mut self, index: u32, body: &Pose) {
        let placed = &mut self.placed[index];
        let pose = if placed.centred { *body } else { body.then(&placed.local) };
        placed.pose = pose;
        self.broad_phase.place(index, &placed.shape, &pose);
    }

    /// As [`follow`](Self::follow) for each of the rising `indices`, with the pose of its owner.
    pub fn follow_all(
        &mut self,
        indices: &[u32],
        workers: &Workers<'_>,
        scratch: &mut Vec<Padded<Vec<u32>>>,
        pose_of: impl Fn(BodyId) -> Pose + Sync,
    ) {
        self.broad_phase.follow_all(self.placed.some_places_mut(indices), indices, workers, scratch, |placed| {
            let Some(body) = placed.owner.map(&pose_of) else { return placed.pose };
            if placed.centred { body } else { body.then(&placed.local) }
        });
        for index in scratch.iter_mut().flat_map(|left| left.0.drain(..)) {
            self.broad_phase.place(index, &self.placed[index].shape, &self.placed[index].pose);
        }
    }

    /// Whether [`reserve_motion`](Self::reserve_motion) would change nothing.
    #[inline]
    pub fn has_room(&self, index: u32, travel: Vector, margin: f32) -> bool {
        self.broad_phase.covers_motion(index, travel, margin)
    }

    /// The shortest way between the boxes of two colliders that can pair, in m.
    #[inline]
    pub(crate) fn box_offset(&self, a: u32, b: u32) -> glamx::Vec3A {
        self.broad_phase.box_offset(a, b)
    }

    /// Ends a run of calls to [`follow`](Self::follow).
    #[inline]
    pub fn finish_moves(&mut self) {
        self.broad_phase.update_tree();
    }

    /// Makes a moving collider's fat box cover `travel` with `margin` metres around it. The margin has to
    /// include what turning can add. Call [`find_pairs`](Self::find_pairs) before the next query.
    #[inline]
    pub fn reserve_motion(&mut self, index: u32, travel: Vector, margin: f32) {
        self.broad_phase.reserve(index, travel, margin);
    }

    /// Replaces `pairs` by the pairs that are near, may collide and are not known yet, in rising order and each
    /// with its lower index first. They are known until [`forget_pair`](Self::forget_pair), which the caller
    /// must also call for the pairs of a collider that it removes.
    pub fn find_pairs(&mut self, workers: &Workers, pairs: &mut Vec<[u32; 2]>) {
        self.broad_phase.find_pairs(workers, pairs);
    }

    /// Whether the fat boxes overlap. Never so for a collider that is removed or disabled.
    #[inline]
    pub fn still_near(&self, a: u32, b: u32) -> bool {
        self.broad_phase.still_near(a, b)
    }

    /// As [`still_near`](Self::still_near) with no branch, but a plane is near everything.
    #[inline(always)]
    pub(crate) fn boxes_overlap(&self, a: u32, b: u32) -> bool {
        self.broad_phase.boxes_overlap(a, b)
    }

    /// Whether masks, owners and kinds let two colliders pair: for checking known pairs after an edit.
    #[inline]
    pub fn may_pair(&self, a: u32, b: u32) -> bool {
        self.broad_phase.may_pair(a, b)
    }

    /// If the two are still near, they are found again when either gets a new fat box or is refiltered.
    #[inline]
    pub fn forget_pair(&mut self, a: u32, b: u32) {
        self.broad_phase.forget_pair(a, b);
    }

    /// Has a collider's forgotten pairs found again. Every edit but a move does this by itself.
    pub fn refilter(&mut self, index: u32) {
        self.broad_phase.refilter(index);
    }

    /// Reports the colliders whose boxes overlap a world box, apart from those with no layers or no mask.
    #[inline]
    pub fn in_box(&self, min: Point, max: Point, mut found: impl FnMut(u32)) {
        self.broad_phase.overlapping(Aabb::between(min, max), false, &mut found);
    }

    /// Reports every enabled collider but a plane whose box overlaps a world box, whatever its layers and its mask.
    pub fn all_in_box(&self, min: Point, max: Point, mut found: impl FnMut(u32)) {
        let aabb = Aabb::between(min, max).clamped();
        for tree in self.broad_phase.trees(|index| self.placed(index).aabb()) {
            tree.overlapping(aabb, &mut |index| {
                if self.placed(index).aabb().overlaps(&aabb) {
                    found(index);
                }
            });
        }
    }

    /// Reports the moving colliders that may reach a world box in this step, once their pairs have been found.
    #[inline]
    pub fn headed_for(&self, min: Point, max: Point, mut found: impl FnMut(u32)) {
        self.broad_phase.headed_for(Aabb::between(min, max), &mut found);
    }

    /// Reports every enabled collider that is not fixed and whose box overlaps a world box, and maybe some others.
    pub fn unfixed_near(&self, min: Point, max: Point, mut found: impl FnMut(u32)) {
        let aabb = Aabb::between(min, max).clamped();
        self.broad_phase.headed_for(aabb, &mut found);
        let [.., unpaired] = self.broad_phase.trees(|index| self.placed(index).aabb());
        unpaired.overlapping(aabb, &mut found);
    }

    /// The same as [`in_box`](Self::in_box), for fixed colliders alone. It needs no `finish_moves` first.
    #[inline]
    pub fn fixed_in_box(&self, min: Point, max: Point, mut found: impl FnMut(u32)) {
        self.broad_phase.overlapping(Aabb::between(min, max), true, &mut found);
    }
}
