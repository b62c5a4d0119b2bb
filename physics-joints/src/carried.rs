//! Gears and pulleys whose bearings are on a third body, which takes their reaction.

use std::f64::consts::TAU;
use std::sync::Once;

use physics_constraints::Rows;
use physics_core::internal::{Check, Portable};
use physics_core::math::{offset, perpendicular};
use physics_core::{Error, IntoVector, Result, Vector};

use crate::{Joint, register_joint};

const CARRIER: usize = 2;

/// A gear or a pulley on a moving carrier. Tie it to its bodies with `joining([first, second, carrier])`.
///
/// A [`RackAndPinion`](crate::RackAndPinion) needs none of this, since it measures its pinion against its rack.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Carried {
    /// Keeps the first body's turn against the carrier, plus `ratio` times the second's, at zero.
    Gear {
        /// What each body spins about, in the carrier's axes.
        axes: [Vector; 2],
        /// The second wheel's teeth over the first's. It is negative for a belt or an inner gear.
        ratio: f32,
    },
    /// Keeps the first strand plus `ratio` times the second at `length`.
    Pulley {
        /// Where the cord is tied, in each body's frame, in m.
        anchors: [Vector; 2],
        /// Where each strand leaves its pulley, in the carrier's frame, in m.
        pulleys: [Vector; 2],
        /// By how much the second strand counts.
        ratio: f32,
        /// In m.
        length: f32,
        /// Whether the cord can go slack.
        slack: bool,
    },
}

impl Carried {
    /// A [`Gear`](Self::Gear) with these axes in the carrier's frame.
    pub fn gear(first: impl IntoVector, second: impl IntoVector, ratio: f32) -> Self {
        Self::Gear { axes: [first.into_vector(), second.into_vector()], ratio }
    }

    /// Lets snapshot files hold it.
    #[doc(hidden)]
    pub fn register() {
        static ONCE: Once = Once::new();
        let encode = |joint: &Self| joint.numbers().into_iter().flat_map(f32::to_le_bytes).collect();
        // A name that the user has taken already stays theirs.
        ONCE.call_once(|| drop(register_joint("physics-joints/carried", encode, Self::decode)));
    }

    fn numbers(&self) -> Vec<f32> {
        let (vectors, rest) = match *self {
            Self::Gear { axes, ratio } => (axes.to_vec(), vec![ratio]),
            Self::Pulley { anchors, pulleys, ratio, length, slack } => {
                ([anchors, pulleys].concat(), vec![ratio, length, slack.into()])
            }
        };
        vectors.iter().flatten().copied().chain(rest).collect()
    }

    fn decode(bytes: &[u8]) -> Result<Self> {
        let numbers: Vec<f32> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        let pair = |first: usize| [first, first + 3].map(|at| Vector::from_column_slice(&numbers[at..at + 3]));
        match numbers[..] {
            [_, _, _, _, _, _, ratio] => Ok(Self::Gear { axes: pair(0), ratio }),
            [.., ratio, length, slack] if numbers.len() == 15 => {
                Ok(Self::Pulley { anchors: pair(0), pulleys: pair(6), ratio, length, slack: slack != 0.0 })
            }
            _ => Err(Error::invalid("carried joint", "bytes", bytes.len(), "28 or 60")),
        }
    }
}

impl Joint for Carried {
    fn rows(&self, rows: &mut Rows<'_>) {
        let carrier = rows.body(CARRIER).pose;
        match *self {
            Self::Gear { axes, ratio } => {
                let axes = axes.map(|axis| axis.normalize());
                let slip = turn(rows, 0, axes[0]) + f64::from(ratio) * turn(rows, 1, axes[1]);
                let [first, second] = [carrier.rotation * axes[0], carrier.rotation * axes[1] * ratio];
                rows.add(slip as f32).angular(0, first).angular(1, second).angular(CARRIER, -first - second);
            }
            Self::Pulley { anchors, pulleys, ratio, length, slack } => {
                let ends =
                    [0, 1].map(|side| [rows.body(side).pose.to_world(anchors[side]), carrier.to_world(pulleys[side])]);
                let strands = ends.map(|[anchor, pulley]| offset(pulley, anchor));
                let most = if slack { 0.0 } else { f32::INFINITY };
                let mut row =
                    rows.add(strands[0].norm() + ratio * strands[1].norm() - length).bounds(f32::NEG_INFINITY..=most);
                for (side, weight) in [1.0, ratio].into_iter().enumerate() {
                    let along = strands[side].try_normalize(0.0).unwrap_or_default() * weight;
                    row = row.at_point(side, ends[side][0], along).at_point(CARRIER, ends[side][1], -along);
                }
            }
        }
    }

    /// For each wheel: the direction in its own frame that it is followed by, and its turn so far in rad.
    fn initial_state(&self) -> Vec<f64> {
        vec![0.0; 8]
    }

    fn validate(&self) -> Result<()> {
        Self::register();
        let check = Check("carried joint");
        match *self {
            Self::Gear { axes, ratio } => {
                axes.into_iter().try_for_each(|axis| check.direction("axes", axis).map(drop))?;
                check.finite("ratio", ratio).map(drop)
            }
            Self::Pulley { anchors, pulleys, ratio, length, .. } => {
                anchors.into_iter().try_for_each(|anchor| check.vector("anchors", anchor).map(drop))?;
                pulleys.into_iter().try_for_each(|pulley| check.vector("pulleys", pulley).map(drop))?;
                check.positive("ratio", ratio)?;
                check.not_negative("length", length).map(drop)
            }
        }
    }
}

/// How far a wheel has turned against the carrier since it was first seen, in rad.
fn turn(rows: &mut Rows<'_>, wheel: usize, axis: Vector) -> f64 {
    let (relative, across) =
        (rows.body(CARRIER).pose.rotation.inverse() * rows.body(wheel).pose.rotation, perpendicular(axis));
    let Some([x, y, z, turn]) = rows.state().get_mut(4 * wheel..4 * wheel + 4) else { return 0.0 };
    if [*x, *y, *z] == [0.0; 3] {
        [*x, *y, *z] = relative.inverse_transform_vector(&across).cast().into();
    }
    let mark = relative * Vector::new(*x as f32, *y as f32, *z as f32);
    let angle = f64::angle_of(axis.cross(&across).dot(&mark).into(), across.dot(&mark).into());
    *turn += libm::remainder(angle - *turn, TAU);
    *turn
}
