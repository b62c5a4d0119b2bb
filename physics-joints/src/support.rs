//! Supports: joints that last for one step, by which wheels, feet and water hold a body.
//!
//! A support ties a *load* to its *ground* at one point, with rows that the caller has worked out for this step. With
//! `s` the way that the load's point has gone over the ground and `t` the time so far, a row along `d` has the error
//! `C = C₀ + d · s − u t`. So every solver takes it as it takes any joint, with whatever else rests on the load.

use physics_constraints::batch::{Jacobian, JointBlock, Row};
use physics_constraints::contact::WORLD;
use physics_constraints::joint::{Clock, Frame, JointConstraint, Layout, RowKernel};
use physics_core::internal::Coefficients;
use physics_core::internal::lanes::prelude::*;
use physics_core::math::offset;
use physics_core::{BodySet, Point, Pose, Simd, Vector};
use smallvec::SmallVec;

/// Beyond the built-in joints' kinds.
const KIND: u16 = u16::MAX;
/// How many quads of parameters come before the rows', and how many each row has.
const HEAD: usize = 2;
const QUADS: usize = 4;
/// The point moves over its ground only if it goes less than this share of that body's size in the step. It would leave a
/// smaller body behind, and flip it with a lever that is not there.
const ROOM: f32 = 0.2;

/// The rows that hold one body for one step.
#[derive(Clone, Debug)]
pub struct Support {
    /// The index of the body that bears it, or `None` for the world. It must not be asleep.
    pub ground: Option<u32>,
    /// The index of an awake dynamic body.
    pub load: u32,
    /// Where the rows act.
    pub point: Point,
    /// How the ground curves up toward the first row's direction: it rises by `(bend · s)² / 2`.
    pub bend: Vector,
    /// At most six.
    pub rows: SmallVec<[SupportRow; 6]>,
}

/// One row of a [`Support`].
#[derive(Clone, Copy, Debug)]
pub struct SupportRow {
    /// The force on the load for each unit of the row's. It turns with the ground.
    pub direction: Vector,
    /// The torque beside that. It does not count in the error.
    pub torque: Vector,
    /// Whether it turns with the load instead, at right angles to the first row, as a tyre's grip does.
    pub is_tangent: bool,
    /// At the start of the step, in m.
    pub error: f32,
    /// The speed along it that makes no error, in m/s.
    pub speed: f32,
    /// The least and the greatest force, in N. A spring that cannot pull does nothing while its error is positive.
    pub bounds: [f32; 2],
    /// Its softness.
    pub coefficients: Coefficients,
    /// The force and the curvature to start from.
    pub warm_start: [f32; 2],
}

/// What a step has made of a [`Support`].
#[derive(Clone, Copy, Debug, Default)]
pub struct SupportOutcome {
    /// On the load, averaged over the step, in N.
    pub force: Vector,
    /// How far the load's point has gone over the ground, in m.
    pub travel: Vector,
    /// Each row's force and curvature at the end of the step.
    pub warm_start: [[f32; 2]; 6],
}

impl SupportRow {
    /// A rigid row with no error and no bounds.
    pub fn along(direction: Vector) -> Self {
        Self {
            direction,
            torque: Vector::zeros(),
            is_tangent: false,
            error: 0.0,
            speed: 0.0,
            bounds: [f32::NEG_INFINITY, f32::INFINITY],
            coefficients: Coefficients::RIGID,
            warm_start: [0.0; 2],
        }
    }
}

fn pose_of(body: u32, bodies: &BodySet) -> Pose {
    if body == WORLD { Pose::default() } else { bodies[body].pose() }
}

/// A time as two `f32` whose sum it is, so that differences stay exact in a long run.
fn split(time: f64) -> [f32; 2] {
    [time as f32, (time - f64::from(time as f32)) as f32]
}

impl Support {
    /// Writes it over `constraint`, for a step of `step` s that begins at `time`.
    pub(crate) fn lower(&self, (time, step): (f64, f32), bodies: &BodySet, constraint: &mut JointConstraint) {
        // With these rotations, the lanes give each body's turn since the start of the step.
        constraint.frames = [self.ground.unwrap_or(WORLD), self.load].map(|body| {
            let Pose { position, rotation } = pose_of(body, bodies);
            let rotation = rotation.inverse();
            Frame { body, anchor: (rotation.cast::<f64>() * (self.point - position)).into(), rotation }
        });
        let (rows, parameters) = (self.rows.len() as u8, (HEAD + QUADS * self.rows.len()) as u8);
        constraint.layout = Layout { kind: KIND, rows, parameters, is_internal: true, ..Layout::default() };
        constraint.kernel = Some(&Kernel);
        constraint.strength = [f32::INFINITY; 2];
        (constraint.force, constraint.torque) = Default::default();
        let (quad, [high, low]) = (|vector: Vector, last: f32| [vector.x, vector.y, vector.z, last], split(time));
        let is_roomy = self.ground.map(|ground| &bodies[ground]).is_none_or(|ground| {
            let passing = bodies[self.load].velocity_at(self.point) - ground.velocity_at(self.point);
            ground.inverse_mass() == 0.0 || passing.norm() * step < ROOM * ground.reach()
        });
        constraint.parameters.clear();
        constraint.parameters.extend([quad(self.bend, f32::from(is_roomy)), [high, low, 0.0, 0.0]]);
        constraint.parameters.extend(self.rows.iter().flat_map(|row| {
            let Coefficients { stiffness, damping, compliance } = row.coefficients;
            [
                quad(row.direction, row.error),
                quad(row.torque, row.speed),
                [row.bounds[0], row.bounds[1], f32::from(row.is_tangent), 0.0],
                [stiffness, damping, compliance, 0.0],
            ]
        }));
        constraint.warm_start.clear();
        constraint.warm_start.extend(self.rows.chunks(2).map(|pair| {
            let [first, second] = [pair[0].warm_start, pair[pair.len() - 1].warm_start];
            [first[0], first[1], second[0], second[1]]
        }));
    }
}

impl SupportOutcome {
    pub(crate) fn of(constraint: &JointConstraint, bodies: &BodySet) -> Self {
        let [from, to] = constraint.frames.map(|frame| {
            let pose = pose_of(frame.body, bodies);
            pose.position + pose.rotation.cast::<f64>() * frame.anchor.coords
        });
        let (held, mut warm_start) = (constraint.warm_start.as_flattened(), [[0.0; 2]; 6]);
        warm_start.as_flattened_mut()[..held.len()].copy_from_slice(held);
        let (force, travel) = (constraint.force, offset(from, to));
        // A solve that ran away has no outcome.
        let is_finite = (force.sum() + travel.sum() + held.iter().sum::<f32>()).is_finite();
        if is_finite { Self { force, travel, warm_start } } else { Self::default() }
    }
}

#[derive(Debug)]
struct Kernel;

impl RowKernel for Kernel {
    fn write_rows(&self, simd: Simd, block: &mut JointBlock, clock: Clock) {
        in_lanes!(simd, token => {
            for lanes in Lanes::covering(token, block.len()) {
                write(lanes, block, split(clock.time));
            }
        });
    }
}

#[inline(always)]
fn write<S: Token>(lanes: Lanes<S>, block: &mut JointBlock, now: [f32; 2]) {
    let (zero, travel) = (lanes.splat(0.0), lanes.v3(&block.separation));
    let ([x, y, z, w], is_roomy) = (lanes.load_all(&block.rotations[0]), lanes.load(&block.parameters[0][3]));
    let ground = Quat::<S>::of([x * is_roomy, y * is_roomy, z * is_roomy, (w - 1.0) * is_roomy + 1.0]);
    let load = Quat::<S>::of(lanes.load_all(&block.rotations[1]));
    let arms = [lanes.v3(&block.arms[0]) + travel.scaled(is_roomy), lanes.v3(&block.arms[1])];
    let [high, low, ..] = lanes.load_all(&block.parameters[1]);
    let elapsed = (lanes.splat(now[0]) - high) + (lanes.splat(now[1]) - low);
    let bend = ground.rotate(V3::of(lanes.load_all(&block.parameters[0])));
    let (slope, first) = (bend.dot(travel), V3::of(lanes.load_all(&block.parameters[HEAD])));
    let normal = ground.rotate(first) - bend.scaled(slope);
    for (row, quads) in block.rows.iter_mut().zip(block.parameters[HEAD..].chunks(QUADS)) {
        let (linear, angular) = (lanes.load_all(&quads[0]), lanes.load_all(&quads[1]));
        let ([least, most, is_tangent, _], [stiffness, damping, compliance, _]) =
            (lanes.load_all(&quads[2]), lanes.load_all(&quads[3]));
        let (is_tangent, fixed, turned) =
            (is_tangent.simd_gt(zero), ground.rotate(V3::of(linear)), load.rotate(V3::of(linear)));
        let tangent = turned - normal.scaled(turned.dot(normal) * lanes.inverse(normal.dot(normal)));
        let direction = tangent.or(is_tangent, fixed - bend.scaled(slope));
        let way = is_tangent.select(tangent.dot(travel), fixed.dot(travel) - slope * slope * 0.5);
        let (error, speed) = (linear[3] + way - angular[3] * elapsed, angular[3]);
        let (mut jacobian, torque) = (Jacobian::along(direction, arms), V3::of(angular));
        jacobian.angular = [jacobian.angular[0] - torque, jacobian.angular[1] + torque];
        // A spring's damper must not act across a gap.
        let is_open = least.simd_eq(zero) & error.simd_gt(zero) & (stiffness * compliance).simd_gt(zero);
        let (bounds, coefficients) =
            ([least, lanes.only(!is_open, most)], Coefficients { stiffness, damping, compliance });
        row.write(lanes, Row { jacobian, error, speed, bounds, coefficients });
    }
}
