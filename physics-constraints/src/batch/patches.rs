//! Contact patches in lanes.
//!
//! A patch's points lie in its plane, so its normal rows see only three numbers of the bodies' motion: the
//! *normal motion* at its centre and its rate of change along the two axes. A point at `(u, v)` has the row
//! `(1, u, v)` in that small space. Friction likewise sees three numbers, the *sliding* along the two axes and
//! the twist times the radius. The bodies get one wrench for all of it.

use std::mem::offset_of;
use std::ops::Range;

use super::{Ends, Motion, Wrench};
use crate::lanes::Block;
use crate::lanes::prelude::*;

/// One point of each patch in a block.
#[derive(Clone, Default)]
pub struct PointColumns {
    /// Along the patch's two axes, in m.
    pub place: [Column; 2],
    /// At the start of the step, in m.
    pub gap: Column,
    /// The effective mass, in kg. Zero where the patch has no such point.
    pub mass: Column,
    /// Over one substep, in N s.
    pub impulse: Column,
}

/// Sixteen contact patches. The fields that every sweep needs come first.
#[derive(Clone, Default)]
#[repr(C)]
pub struct PatchBlock {
    /// The bodies.
    pub ends: Ends,
    /// The most points that any of them has.
    pub points_used: usize,
    /// Whether `surface` is in use.
    pub rich: bool,
    /// Whether any is watched for an [`impact`](Self::impact).
    pub awaits_impact: bool,
    /// Whether any may overlap by more than its tolerance.
    pub is_deep: bool,
    /// Whether any one's geometry follows its bodies.
    pub follows: bool,
    /// Once they are stored, a bit for each whose contact may have begun or ceased to touch.
    pub changed_touches: u16,
    /// Kept when it is not in use, so that it need not be allocated again.
    pub surface: Option<Box<SurfaceBlock>>,
    /// From each centre of mass to the patch's centre, in m.
    pub arms: [[Column; 3]; 2],
    /// From the first body to the second.
    pub normal: [Column; 3],
    /// The first axis in the patch's plane.
    pub tangent: [Column; 3],
    /// The normal motion since the start of the step, when it was last measured.
    pub normal_shift: [Column; 3],
    /// In m.
    pub tolerance: Column,
    /// How a unit impulse at one point changes the speed at a later one, in 1/kg. See [`coupling`](Self::coupling).
    pub(super) couplings: [Column; 6],
    /// The points.
    pub points: [PointColumns; 4],
    /// The inverse effective mass: how the normal motion answers a push and two tilting moments.
    pub response: [Column; 6],
    /// How the sliding answers the same three. The moments' parts are in use if any patch has several points.
    pub(super) sliding_response: [[Column; 3]; 3],
    /// Coulomb's coefficient.
    pub friction: Column,
    /// The lever of the twist, in m.
    pub radius: Column,
    /// One mass for all three friction rows, in kg, so that friction opposes the sliding whatever its direction.
    pub friction_mass: Column,
    /// Over one substep, in N s.
    pub friction_impulse: [Column; 3],
    /// The step's impulse so far, along the two axes and the normal, in N s.
    pub total: [Column; 3],
    /// What has been taken off the gaps, in m.
    pub preload: Column,
    /// Parting speed over closing speed.
    pub restitution: Column,
    /// How far a sticking patch had slipped at the start of the step, in m.
    pub slip: [Column; 3],
    /// The stored force that was dropped on loading because its points are parting, in N.
    pub dropped_force: Column,
    /// The overlap that a load holds, in tolerances, once the patches have been judged.
    pub error: Column,
    /// That overlap together with the preload, which hides it but makes the patch no stiffer.
    pub give: Column,
    /// The overlap that is on its way out, and so counts in neither.
    pub easing: Column,
    /// How far its bodies turned beyond what its fixed rows can stand for, in tolerances. In use if any patch follows.
    pub bend: Column,
    /// [`WATCHED`](Self::WATCHED), [`HIT`](Self::HIT), or zero for a patch that expects no impact.
    pub impact: Column,
    /// In use if any follows.
    pub(super) geometry: super::follow::Geometry,
}

/// What rich surfaces add to a block. A plain patch in such a block gets the bits that it would get elsewhere.
#[derive(Clone, Default)]
pub struct SurfaceBlock {
    /// Multiplies friction along each of the two axes.
    pub friction_scale: [Column; 2],
    /// The sliding that friction aims at, in m/s.
    pub velocity: [Column; 2],
    /// The normal velocity at which the surfaces keep their distance, in m/s.
    pub rising: Column,
    /// The rates at which those three change within the step, in m/s², and the time in the step that they are now for, in s.
    pub(super) acceleration: [Column; 3],
    pub(super) time: f32,
    /// Torque over normal force against rolling and against spinning, in m.
    pub levers: [Column; 2],
    /// The effective inertias against rolling and spinning, in kg m².
    pub inertia: [Column; 2],
    /// Over one substep, about the two axes and the normal, in N m s.
    pub resistance: [Column; 3],
    /// Each point's [softness coefficients](physics_core::internal::Coefficients).
    pub coefficients: [Column; 3],
}

impl Block<2> for PatchBlock {
    const COLOURS: usize = 64;
    const GROUNDED_LAST: bool = true;
    const MIXES_CLASSES: bool = true;
    const GRAIN: usize = 6;

    #[inline]
    fn assign(&mut self, slots: &Slots<2>, items: &[u32; BLOCK]) {
        (self.ends.slots, self.ends.items) = (*slots, *items);
    }
}

/// The axes of a register of patches.
#[derive(Clone, Copy)]
pub struct PatchAxes<S: Token> {
    /// From the first body to the second.
    pub normal: V3<S>,
    /// The first axis in the plane.
    pub tangent: V3<S>,
    /// The second.
    pub bitangent: V3<S>,
}

impl<S: Token> PatchAxes<S> {
    /// The three numbers that the normal rows see of a relative motion.
    #[inline(always)]
    pub fn normal_motion(&self, (linear, angular): (V3<S>, V3<S>)) -> V3<S> {
        V3([linear.dot(self.normal), -angular.dot(self.bitangent), angular.dot(self.tangent)])
    }

    /// The three numbers that friction sees of a relative motion.
    #[inline(always)]
    pub fn sliding(&self, (linear, angular): (V3<S>, V3<S>), radius: Wide<S>) -> V3<S> {
        V3([linear.dot(self.tangent), linear.dot(self.bitangent), angular.dot(self.normal) * radius])
    }

    /// A vector's parts along the two axes and the normal.
    #[inline(always)]
    pub fn parts(&self, vector: V3<S>) -> V3<S> {
        V3([vector.dot(self.tangent), vector.dot(self.bitangent), vector.dot(self.normal)])
    }

    /// The vector that has these parts.
    #[inline(always)]
    pub fn vector(&self, V3([along, across, up]): V3<S>) -> V3<S> {
        self.tangent.scaled(along) + self.bitangent.scaled(across) + self.normal.scaled(up)
    }

    /// The wrench of a sum of rows times their impulses.
    #[inline(always)]
    pub fn normal_wrench(&self, V3([push, along, across]): V3<S>) -> Wrench<S> {
        Wrench { linear: self.normal.scaled(push), angular: self.tangent.scaled(across) - self.bitangent.scaled(along) }
    }

    /// The wrench of the three friction impulses.
    #[inline(always)]
    pub fn friction_wrench(&self, V3([along, across, twist]): V3<S>, radius: Wide<S>) -> Wrench<S> {
        let linear = self.tangent.scaled(along) + self.bitangent.scaled(across);
        Wrench { linear, angular: self.normal.scaled(twist * radius) }
    }
}

impl PointColumns {
    /// The point's share of a normal motion: `(1, u, v) · normal_motion`.
    #[inline(always)]
    pub fn at<S: Token>(&self, lanes: Lanes<S>, V3([centre, along, across]): V3<S>) -> Wide<S> {
        centre + (lanes.load(&self.place[0]) * along + lanes.load(&self.place[1]) * across)
    }

    /// `(1, u, v) · impulse`.
    #[inline(always)]
    pub fn row_times<S: Token>(&self, lanes: Lanes<S>, impulse: Wide<S>) -> V3<S> {
        V3([impulse, lanes.load(&self.place[0]) * impulse, lanes.load(&self.place[1]) * impulse])
    }

    /// The change of the normal motion that a unit impulse at the point makes.
    #[inline(always)]
    pub fn effect<S: Token>(&self, lanes: Lanes<S>, response: &[Column; 6]) -> V3<S> {
        let [xx, yy, zz, xy, xz, yz] = lanes.load_all(response);
        V3([self.at(lanes, V3([xx, xy, xz])), self.at(lanes, V3([xy, yy, yz])), self.at(lanes, V3([xz, yz, zz]))])
    }
}

impl PatchBlock {
    /// Marks a patch that may have an impact in this step.
    pub const WATCHED: f32 = 1.0;
    /// Marks one that has it in the coming substep.
    pub const HIT: f32 = 2.0;

    /// How many patches there are.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.ends.slots.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where the columns lie that a sweep reads if it has no friction.
    #[inline(always)]
    pub fn normal_bytes(&self) -> Range<usize> {
        self.ends.bytes_up_to(offset_of!(Self, points) + size_of_val(self.points()))
    }

    /// Where the columns lie that a sweep reads.
    #[inline(always)]
    pub fn swept_bytes(&self) -> Range<usize> {
        self.ends.bytes_up_to(offset_of!(Self, restitution))
    }

    /// Where the columns lie that a sweep reads if it needs the slip too.
    #[inline(always)]
    pub fn all_bytes(&self) -> Range<usize> {
        self.ends.bytes_up_to(offset_of!(Self, dropped_force))
    }

    /// The points that any patch has.
    #[inline(always)]
    pub fn points(&self) -> &[PointColumns] {
        &self.points[..self.points_used.min(4)]
    }

    /// How a unit impulse at the `earlier` point changes the speed at the `later` one, in 1/kg.
    #[inline(always)]
    pub fn coupling<S: Token>(&self, lanes: Lanes<S>, earlier: usize, later: usize) -> Wide<S> {
        lanes.load(&self.couplings[later * (later - 1) / 2 + earlier])
    }

    /// The rich part, if it is in use.
    #[inline(always)]
    pub fn surface(&self) -> Option<&SurfaceBlock> {
        if self.rich { self.surface.as_deref() } else { None }
    }

    /// The rich part, if it is in use.
    #[inline(always)]
    pub fn surface_mut(&mut self) -> Option<&mut SurfaceBlock> {
        if self.rich { self.surface.as_deref_mut() } else { None }
    }

    /// The patches' axes.
    #[inline(always)]
    pub fn axes<S: Token>(&self, lanes: Lanes<S>) -> PatchAxes<S> {
        let (normal, tangent) = (lanes.v3(&self.normal), lanes.v3(&self.tangent));
        PatchAxes { normal, tangent, bitangent: normal.cross(tangent) }
    }

    /// The relative motion at the patches' centres that `records` hold.
    #[inline(always)]
    pub fn relative<S: Token>(&self, lanes: Lanes<S>, records: impl Records<2>) -> (V3<S>, V3<S>) {
        self.ends.read(lanes, records).relative(lanes, &self.arms)
    }

    /// Gives a wrench at the patches' centres to the second bodies, and takes it from the first.
    #[inline(always)]
    pub fn apply<S: Token>(&self, lanes: Lanes<S>, motion: &mut Motion<S>, wrench: Wrench<S>) {
        self.ends.apply(lanes, motion, &self.arms, wrench);
    }

    /// The sum of the points' rows times their impulses. Its first part is the whole normal impulse.
    #[inline(always)]
    pub fn pressure<S: Token>(&self, lanes: Lanes<S>) -> V3<S> {
        let mut sum = lanes.zeros();
        for point in self.points() {
            sum += point.row_times(lanes, lanes.load(&point.impulse));
        }
        sum
    }

    /// The true gap of the nearest point at the start of the step, in m.
    #[inline(always)]
    pub fn least_gap<S: Token>(&self, lanes: Lanes<S>) -> Wide<S> {
        let mut least = lanes.splat(crate::contact::NO_POINT);
        for point in self.points() {
            least = lanes.min(lanes.load(&point.gap), least);
        }
        least + lanes.load(&self.preload)
    }

    /// The wrench of all the impulses that the patches hold.
    #[inline(always)]
    pub fn held<S: Token>(&self, lanes: Lanes<S>, axes: &PatchAxes<S>) -> Wrench<S> {
        let normal = axes.normal_wrench(self.pressure(lanes));
        let friction = axes.friction_wrench(lanes.v3(&self.friction_impulse), lanes.load(&self.radius));
        let mut angular = normal.angular + friction.angular;
        if let Some(surface) = self.surface() {
            angular += axes.vector(lanes.v3(&surface.resistance));
        }
        Wrench { linear: normal.linear + friction.linear, angular }
    }

    /// Adds `share` of a normal impulse and of the held friction to the step's total.
    #[inline(always)]
    pub fn count<S: Token>(&mut self, lanes: Lanes<S>, normal: Wide<S>, share: f32) {
        let held = V3([lanes.load(&self.friction_impulse[0]), lanes.load(&self.friction_impulse[1]), normal]);
        let total = lanes.v3(&self.total) + held.scaled(lanes.splat(share));
        lanes.store_all(&mut self.total, total.0);
    }

    /// Multiplies every impulse that the patches hold.
    #[inline]
    pub fn scale_impulses(&mut self, scale: f32) {
        let points = self.points[..self.points_used.min(4)].iter_mut().map(|point| &mut point.impulse);
        let surface = self.surface.as_deref_mut().filter(|_| self.rich);
        let resistance = surface.into_iter().flat_map(|surface| &mut surface.resistance);
        points.chain(&mut self.friction_impulse).chain(resistance).for_each(|column| column.scale(scale));
    }
}
