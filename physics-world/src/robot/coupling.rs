//! Tendons and equalities between joints: rows on weighted sums of the joints' positions.

use std::sync::Once;

use physics_core::internal::Check;
use physics_core::keep::{self, Keep};
use physics_joints::internal::least_damping;
use physics_scene::Model;
use physics_scene::model::{Frame, Length, Vector};
use smallvec::SmallVec;

use super::actuation::Affine;
use super::coordinates::Gimbal;
use super::rig::Rig;
use crate::{Joint, Result, RowMut, Rows, Softness, register_joint};

#[derive(Clone, Debug, PartialEq, Keep)]
pub(crate) struct Coupling {
    terms: Vec<Term>,
    pub(super) law: Law,
}

/// One joint's part of a sum, which counts from the rest positions.
#[derive(Clone, Debug, PartialEq, Keep)]
struct Term {
    /// Its place in the model.
    joint: usize,
    /// The places of its two bodies among the coupling's.
    ends: [usize; 2],
    frames: [Frame; 2],
    slot: usize,
    weight: f64,
    /// Whether it is of the second sum.
    leads: bool,
}

#[derive(Clone, Debug, PartialEq, Keep)]
pub(super) enum Law {
    /// The first sum is this polynomial of the second.
    Follow([f64; 5]),
    Tendon {
        /// Its length at the rest positions.
        offset: f64,
        range: Option<[f64; 2]>,
        friction: f64,
        stiffness: f64,
        rest: [f64; 2],
        damping: f64,
        drive: Option<Affine>,
    },
}

/// The joints of a length, each with its weight.
pub(super) fn terms_of(model: &Model, length: Length) -> SmallVec<[(usize, f64); 4]> {
    match length {
        Length::Joint(joint) => SmallVec::from_slice(&[(joint, 1.0)]),
        Length::Tendon(tendon) => SmallVec::from_slice(&model.tendons[tendon].terms),
    }
}

impl Coupling {
    /// Also returns the segments that it joins.
    pub(super) fn new(model: &Model, rig: &Rig, sums: [Option<Length>; 2], law: Law) -> (Self, Vec<usize>) {
        let (mut segments, mut terms) = (Vec::new(), Vec::new());
        for (length, leads) in sums.into_iter().zip([false, true]) {
            for (joint, weight) in length.into_iter().flat_map(|length| terms_of(model, length)) {
                let (place, own) = (rig.places[joint], &rig.segments[rig.places[joint].segment]);
                let ends = [own.parent, place.segment].map(|segment| {
                    segments.iter().position(|&known| known == segment).unwrap_or_else(|| {
                        segments.push(segment);
                        segments.len() - 1
                    })
                });
                terms.push(Term {
                    joint,
                    ends,
                    frames: own.frames,
                    slot: place.slot,
                    weight: weight * place.sign,
                    leads,
                });
            }
        }
        (Self { terms, law }, segments)
    }

    /// The model's joints whose values it keeps as its state, to count their turns.
    pub(super) fn joints(&self) -> impl Iterator<Item = usize> {
        self.terms.iter().map(|term| term.joint)
    }

    /// Lets snapshot files hold it.
    pub(crate) fn register() {
        static ONCE: Once = Once::new();
        let encode = |joint: &Self| keep::to_bytes(joint).unwrap_or_default();
        ONCE.call_once(|| drop(register_joint("physics-world/coupling", encode, keep::from_bytes)));
    }
}

impl Joint for Coupling {
    fn rows(&self, rows: &mut Rows<'_>) {
        let (mut sums, mut gradients) = ([0.0; 2], SmallVec::<[(Vector, Vector); 4]>::new());
        for (index, term) in self.terms.iter().enumerate() {
            let gimbal = Gimbal::new(term.ends.map(|end| rows.body(end).pose), &term.frames);
            let Some(last) = rows.state().get_mut(index) else { return };
            *last = gimbal.value(term.slot, *last);
            sums[usize::from(term.leads)] += term.weight * *last;
            gradients.push((gimbal.anchor(), gimbal.gradient(term.slot) * term.weight));
        }
        // Gives a row the Jacobian of the two sums, times these factors.
        let along = |row: RowMut<'_>, factors: [f64; 2]| {
            self.terms.iter().zip(&gradients).fold(row, |row, (term, &(anchor, gradient))| {
                let (gradient, [first, second]) = (gradient * factors[usize::from(term.leads)], term.ends);
                match term.slot {
                    0..3 => row.at_point(first, anchor, -gradient).at_point(second, anchor, gradient),
                    _ => row.angular(first, -gradient).angular(second, gradient),
                }
            });
        };
        match self.law {
            Law::Follow(coefficients) => {
                let horner = |(value, slope), coefficient| (value * sums[1] + coefficient, slope * sums[1] + value);
                let (value, slope) = coefficients.into_iter().rfold((0.0, 0.0), horner);
                along(rows.add((sums[0] - value) as f32), [1.0, -slope]);
            }
            Law::Tendon { offset, range, friction, stiffness, rest, damping, drive } => {
                let length = offset + sums[0];
                for (end, side) in range.into_iter().flatten().zip([1.0, -1.0]) {
                    along(rows.add_limit((side * (length - end)) as f32), [side, 0.0]);
                }
                if friction > 0.0 {
                    along(rows.add_motor(0.0).bounds(-friction as f32..=friction as f32), [1.0, 0.0]);
                }
                let slack = length.max(rest[0]).min(rest[1]);
                let pull = if slack == length && rest[0] < rest[1] { 0.0 } else { stiffness };
                let passive = Affine { force: pull * slack, stiffness: pull, damping, range: None };
                for affine in [(stiffness + damping > 0.0).then_some(passive), drive].into_iter().flatten() {
                    along(affine_row(rows, affine, length), [1.0, 0.0]);
                }
            }
        }
    }

    fn initial_state(&self) -> Vec<f64> {
        vec![0.0; self.terms.len()]
    }

    fn validate(&self) -> Result<()> {
        Self::register();
        self.terms
            .iter()
            .try_for_each(|term| Check("coupling").that(term.slot < 6, "slot", term.slot, "under 6").map(drop))
    }
}

fn affine_row<'a>(rows: &'a mut Rows<'_>, affine: Affine, length: f64) -> RowMut<'a> {
    let Affine { force, stiffness, damping, range } = affine;
    let [low, high] = range.map_or([f32::NEG_INFINITY, f32::INFINITY], |range| range.map(|end| end as f32));
    if stiffness > 0.0 {
        let spring = Softness::spring(stiffness as f32, damping as f32);
        return rows.add((length - force / stiffness) as f32).softness(spring).bounds(low..=high);
    }
    let damping = least_damping(force as f32).max(damping as f32);
    rows.add(0.0).softness(Softness::spring(0.0, damping)).speed(force as f32 / damping).bounds(low..=high)
}
