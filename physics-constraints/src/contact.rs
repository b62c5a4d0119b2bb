//! Contacts as they are stored between steps: where collision and the solvers meet.

use smallvec::SmallVec;

use crate::lanes::Quad;
use physics_core::Vector;
use physics_core::internal::Coefficients;
use physics_core::keep::{CloneInPlace, Keep};

/// Stands for the fixed frame where a body's index is expected.
pub const WORLD: u32 = u32::MAX;

/// The patches in which two colliders touch, or may within a step.
pub type Contact = SmallVec<[Patch; 1]>;

/// Up to four points that share a normal and one friction. All vectors are in the world's axes.
///
/// Each vector is followed by a number, so that the two are loaded as one quad.
#[derive(CloneInPlace, Debug, Default, Keep)]
#[repr(C)]
pub struct Patch {
    /// What a solve changes.
    pub state: PatchState,
    /// How much nearer than they are a solver sees the surfaces, in m, so that a lasting load does not sink them.
    pub preload: f32,
    /// From the first body to the second.
    pub normal: Vector,
    /// Coulomb's coefficient while sliding.
    pub friction: f32,
    /// From the first body's centre of mass to the patch's centre, in m.
    pub first_arm: Vector,
    /// Parting speed over closing speed.
    pub restitution: f32,
    /// From the second body's centre of mass to the patch's centre, in m.
    pub second_arm: Vector,
    /// The overlap in m that counts as an error for shapes of this size.
    pub tolerance: f32,
    /// The first axis in the patch's plane. The second is `normal × tangent`.
    pub tangent: Vector,
    /// The lever in m with which friction resists twisting.
    pub radius: f32,
    /// The points' places along the first and the second axis, in m.
    pub places: [Quad; 2],
    /// How each surface bends away from the normal, in m. A sharp corner has zero, and a face [`FLAT`].
    pub curvature_radii: [f32; 2],
    /// The features that made the points.
    pub ids: [u16; 4],
    /// The triangle or part of each collider.
    pub parts: [u32; 2],
    /// How many points there are.
    pub len: u8,
    /// Whether the bodies can roll or pivot on it, so that its geometry has to follow them.
    pub follows: bool,
    /// Whether its geometry is that of a moment later in the step, when the shapes will meet.
    pub is_ahead: bool,
    /// A bit for each surface and each of the two axes, set where the surface is sharp along that axis, as a rim is across.
    pub sharp: u8,
    /// Only for surfaces with more to them than friction and restitution.
    pub surface: Option<Box<Surface>>,
}

/// Stands for the infinite radius of curvature of a face.
pub const FLAT: f32 = -1.0;

/// The gap of a point that a patch does not have: too far to ever push.
pub const NO_POINT: f32 = 1e18;

/// What a solve leaves in a patch. Forces act on the second body, along the patch's axes.
///
/// The last three quads have three numbers each. Their fourth parts hold the [`resistance`](Self::resistance).
#[derive(Clone, Copy, Debug, Default, PartialEq, Keep)]
#[repr(C)]
pub struct PatchState {
    /// In m, and negative in overlap. [`NO_POINT`] for the points after the last.
    pub gaps: Quad,
    /// At each point, in N.
    pub forces: Quad,
    /// Along the two axes, then the twisting torque over the radius, in N.
    pub friction: Quad,
    /// The whole step's impulse along the two axes and the normal, in N s.
    pub impulse: Quad,
    /// How far a sticking patch has slipped, in m, in the order of `friction`.
    pub slip: Quad,
}

/// What a patch between rich surfaces has besides.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
pub struct Surface {
    /// Coulomb's coefficient while sticking.
    pub static_friction: f32,
    /// Multiplies friction along each of the patch's axes. The larger of the two is 1.
    pub friction_scale: [f32; 2],
    /// The sliding velocity that friction aims at, along the patch's axes, in m/s.
    pub velocity: [f32; 2],
    /// Torque over normal force, in m.
    pub rolling_friction: f32,
    /// Torque over normal force, in m.
    pub spinning_friction: f32,
    /// For each point.
    pub coefficients: Coefficients,
}

impl Surface {
    /// Changes nothing about a patch with this coefficient of friction.
    pub fn plain(friction: f32) -> Self {
        Self {
            static_friction: friction,
            friction_scale: [1.0; 2],
            velocity: [0.0; 2],
            rolling_friction: 0.0,
            spinning_friction: 0.0,
            coefficients: Coefficients::RIGID,
        }
    }
}

impl Patch {
    /// The second axis in the patch's plane.
    #[inline]
    pub fn bitangent(&self) -> Vector {
        self.normal.cross(&self.tangent)
    }

    /// The radii of curvature along the two axes, of the first surface and then of the second, in m.
    #[inline(always)]
    pub fn radii(&self) -> Quad {
        /// By the bits of `sharp`.
        static IS_ROUND: [Quad; 16] = {
            let (mut table, mut place) = ([[0.0; 4]; 16], 0);
            while place < 64 {
                table[place / 4][place % 4] = (!(place / 4) >> (place % 4) & 1) as f32;
                place += 1;
            }
            table
        };
        let ([first, second], [a, b, c, d]) = (self.curvature_radii, IS_ROUND[usize::from(self.sharp & 15)]);
        [first * a, first * b, second * c, second * d]
    }

    /// From the patch's centre to a point, in m.
    #[inline]
    pub fn point(&self, index: usize) -> Vector {
        self.tangent * self.places[0][index] + self.bitangent() * self.places[1][index]
    }

    /// What the last step gave the second body, in N s.
    #[inline]
    pub fn impulse(&self) -> Vector {
        let [along, across, normal, _] = self.state.impulse;
        self.tangent * along + self.bitangent() * across + self.normal * normal
    }

    /// The smallest gap, in m.
    #[inline]
    pub fn gap(&self) -> f32 {
        self.state.gap()
    }

    /// Whether it touches, given whether its contact `touched` before.
    #[inline]
    pub fn touches(&self, touched: bool) -> bool {
        touches(&self.state, self.tolerance, touched)
    }
}

impl PatchState {
    /// The torques against rolling about the two axes and against spinning, in N m.
    #[inline]
    pub fn resistance(&self) -> [f32; 3] {
        [self.friction[3], self.impulse[3], self.slip[3]]
    }

    /// Sets the [`resistance`](Self::resistance).
    #[inline]
    pub fn set_resistance(&mut self, torques: [f32; 3]) {
        [self.friction[3], self.impulse[3], self.slip[3]] = torques;
    }

    #[inline(always)]
    fn gap(&self) -> f32 {
        let [a, b, c, d] = self.gaps;
        let smaller = |x: f32, y: f32| if x < y { x } else { y };
        smaller(smaller(a, b), smaller(c, d))
    }
}

/// A patch has to open wider to part than to meet, so that it does not flicker.
#[inline(always)]
pub(crate) fn touches(state: &PatchState, tolerance: f32, touched: bool) -> bool {
    (state.impulse[2] > 0.0) | (state.gap() < tolerance * [0.1, 1.0][usize::from(touched)])
}

/// One patch of a step, with all that islands and colours need to know of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PatchLink {
    /// The bodies' indices. A fixed body should be the first.
    pub bodies: [u32; 2],
    /// Which contact.
    pub contact: u32,
    /// Which of its patches.
    pub patch: u16,
    /// What sort it is.
    pub kind: PatchKind,
    /// Whether its contact touched after the last step.
    pub touching: bool,
}

const _: () = assert!(size_of::<PatchLink>() == 16);

impl PatchLink {
    /// The link to the `index`th patch of a contact.
    #[inline]
    pub fn new(bodies: [u32; 2], contact: u32, index: usize, patch: &Patch, touching: bool) -> Self {
        Self { bodies, contact, patch: index as u16, kind: PatchKind::of(patch), touching }
    }
}

/// Patches of one kind take the same path through a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PatchKind(u8);

impl PatchKind {
    /// That of `patch`.
    #[inline]
    pub fn of(patch: &Patch) -> Self {
        Self(if patch.surface.is_some() { 3 } else { patch.len.saturating_sub(1).min(2) })
    }

    /// Its number, from zero.
    #[inline]
    pub fn class(self) -> u32 {
        self.0.into()
    }
}
