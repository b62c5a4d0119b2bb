//! A rigid row or a rotor of a joint. Springs, motors and friction have only finite forces, and take no part in an impact.

use physics_constraints::batch::{JointBlock, lane_of};
use physics_core::Vector;

use super::Timing;
use super::body::Pair;
use super::momentum::Trend;

/// A row that is off by this many tolerances is being forced open, and its speed is no jerk.
const TORN: f32 = 12.0;

/// It is orthogonal to the joint's earlier bilateral rows in the metric of the masses, so one pass solves them as a block.
#[derive(Clone, Copy)]
pub struct Row {
    pub jacobian: Twelve,
    /// `M⁻¹ Jᵀ`.
    pub effect: Twelve,
    pub effective_mass: f32,
    /// The speed that it had to spare before any impact, or that of a jerk.
    pub room: f32,
    /// For a rotor: its place among the joint's single rows, and its inverse armature.
    pub rotor: Option<(usize, f32)>,
    pub limit: Option<Limit>,
    /// Whether it is a limit that this wave finds out of reach.
    pub is_slack: bool,
    /// Zero or infinite.
    pub bounds: [f32; 2],
    /// In this wave, and in the whole substep.
    pub impulse: f32,
    pub total: f32,
    pub trend: Trend,
}

/// A row that can only push or only pull, before any impact. Its numbers are in m or rad, and s.
#[derive(Clone, Copy)]
pub struct Limit {
    /// Among the joint's single rows.
    pub place: usize,
    /// The sign of its impulse.
    sense: f32,
    gap: f32,
    closing: f32,
    /// The least closing speed that is a jerk.
    pub slowest: f32,
}

impl Row {
    /// The row with this `number`, if it takes part. It has no effect and no mass yet. The bodies' velocities were as `before`.
    #[inline(always)]
    pub fn new(block: &JointBlock, lane: usize, number: usize, before: &Twelve, timing: Timing) -> Option<Self> {
        let (single, mut tolerance) = (block.single(number), block.tolerance.0[lane]);
        if single.map_or_else(|| &block.point.mass[number], |single| &single.mass).0[lane] == 0.0 {
            return None;
        }
        let (mut bounds, mut target, mut rotor) = ([f32::NEG_INFINITY, f32::INFINITY], 0.0, None);
        let place = number.wrapping_sub(3 * usize::from(block.layout.point));
        let [error, curvature] = match single {
            None => [&block.separation[number], &block.point.curvature[number]],
            Some(single) => [&single.error, &single.curvature],
        }
        .map(|column| column.0[lane]);
        if let Some(single) = single.filter(|single| single.is_rotor) {
            rotor = Some((place, single.inverse_armature.0[lane]));
        } else if let Some(single) = single {
            let [_, damping, compliance] = lane_of(&single.coefficients, lane).into();
            bounds =
                single.bounds.each_ref().map(|bound| if bound.0[lane].is_infinite() { bound.0[lane] } else { 0.0 });
            if damping + compliance != 0.0 || bounds == [0.0; 2] {
                return None;
            }
            (target, tolerance) = (single.speed.0[lane], tolerance * block.row_unit());
        }
        let mut jacobian = Twelve([0.0; 12]);
        (0..2).for_each(|side| jacobian.0[6 * side..][..6].copy_from_slice(&block.jacobian_of(lane, number, side)));
        let speed = jacobian.dot(before) - target;
        let slowest = |overlap: f32| match overlap < TORN * tolerance {
            true => tolerance * timing.blow_rate + curvature.abs() * timing.substep,
            false => f32::INFINITY,
        };
        let limit = bounds.iter().position(|&bound| bound == 0.0).map(|side| {
            let sense = [1.0, -1.0][side];
            Limit { place, sense, gap: sense * error, closing: -sense * speed, slowest: slowest(-sense * error) }
        });
        // Older velocities have not been bent along with the path yet.
        let jerk = speed - curvature * (timing.lead - timing.substep / 2.0);
        let room = match limit {
            Some(limit) if limit.closing <= 0.0 => speed,
            Some(limit) if limit.closing > limit.slowest => jerk,
            // A point is jerked by the length of its three rows together.
            None if rotor.is_none() && speed.abs() > slowest(error.abs()) / 2.0 => jerk,
            _ => 0.0,
        };
        let (effect, trend) = (Twelve([0.0; 12]), Trend::default());
        let (effective_mass, impulse, total) = Default::default();
        Some(Self {
            jacobian,
            effect,
            effective_mass,
            room,
            rotor,
            limit,
            is_slack: false,
            bounds,
            impulse,
            total,
            trend,
        })
    }

    /// Whether it holds both ways, and is no rotor.
    pub fn is_bilateral(&self) -> bool {
        self.limit.is_none() && self.rotor.is_none()
    }

    /// The gap of its `limit` at a `time` in the substep, and how fast that closes.
    #[inline]
    pub fn course(&self, limit: Limit, [change, backdating]: [&Twelve; 2], time: f32) -> (f32, f32) {
        let closing = limit.closing - limit.sense * self.jacobian.dot(change);
        (limit.gap + limit.sense * self.jacobian.dot(backdating) - closing * time, closing)
    }
}

/// A linear and an angular part for each of two bodies, as one list that fills three registers.
#[derive(Clone, Copy)]
pub struct Twelve(pub [f32; 12]);

impl Twelve {
    #[inline(always)]
    pub fn new([[a, b], [c, d]]: [Pair; 2]) -> Self {
        Self([a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z, d.x, d.y, d.z])
    }

    #[inline(always)]
    pub fn side(&self, side: usize) -> Pair {
        [Vector::from_column_slice(&self.0[6 * side..][..3]), Vector::from_column_slice(&self.0[6 * side + 3..][..3])]
    }

    #[inline(always)]
    pub fn dot(&self, other: &Self) -> f32 {
        let (a, b) = (&self.0, &other.0);
        let sums: [f32; 4] = std::array::from_fn(|k| a[k] * b[k] + a[k + 4] * b[k + 4] + a[k + 8] * b[k + 8]);
        (sums[0] + sums[2]) + (sums[1] + sums[3])
    }

    #[inline(always)]
    pub fn add(&mut self, other: &Self, scale: f32) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own += other * scale);
    }
}
