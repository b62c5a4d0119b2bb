//! A joint's angles and offsets at the stored poses, in double precision, so that their rates can be differences.

use std::f64::consts::TAU;

use libm::{hypot, remainder};
use physics_constraints::contact::WORLD;
use physics_constraints::joint::{Frame, JointConstraint};
use physics_core::internal::Portable;
use physics_core::nalgebra::{Quaternion, UnitQuaternion, Vector3};
use physics_core::{BodySet, Point};

use crate::Pulley;
use crate::kernel::{Coordinate, Cross};
use crate::kinds::Kind;

type Attitude = UnitQuaternion<f64>;

/// A joint's two frames in the world.
pub struct Reading<'a> {
    kind: &'a Kind,
    constraint: &'a JointConstraint,
    pub anchors: [Point; 2],
    pub attitudes: [Attitude; 2],
}

/// How fast a coordinate changes.
pub fn speed(kind: &Kind, constraint: &JointConstraint, bodies: &BodySet, coordinate: Coordinate) -> f64 {
    /// In s. Short enough for any speed, and long enough to show 1e-5 m/s at 1,000 km from the origin.
    const MOMENT: f64 = 1e-5;
    let at = |time| Reading::new(kind, constraint, bodies, time).value(coordinate);
    (at(MOMENT) - at(-MOMENT)) / (2.0 * MOMENT)
}

impl<'a> Reading<'a> {
    /// As they would be after a short `time` in s at the present velocities.
    pub fn new(kind: &'a Kind, constraint: &'a JointConstraint, bodies: &BodySet, time: f64) -> Self {
        let [first, second] = constraint.frames.map(|frame| place(frame, bodies, time));
        Self { kind, constraint, anchors: [first.0, second.0], attitudes: [first.1, second.1] }
    }

    pub fn value(&self, coordinate: Coordinate) -> f64 {
        let (separation, back) = (self.anchors[1] - self.anchors[0], self.attitudes[0].inverse());
        let relative = back * self.attitudes[1];
        let u = relative * Vector3::x();
        let sine = u.yz().norm();
        match coordinate {
            Coordinate::Offset(axis) => (back * separation)[axis],
            Coordinate::Twist => self.unwrap(twist_of(relative), 0),
            Coordinate::Swing(_) if sine == 0.0 => 0.0,
            Coordinate::Swing(axis) => [0.0, -u.z, u.y][axis] * f64::angle_of(sine, u.x) / sine,
            Coordinate::Cone => f64::angle_of(sine, u.x),
            Coordinate::Turn(_) if relative.imag() == Vector3::zeros() => 0.0,
            Coordinate::Turn(axis) => {
                let sine = relative.imag().norm();
                relative.imag()[axis] * (2.0 * f64::angle_of(sine, relative.w.abs()) / sine).with_sign_of(relative.w)
            }
            Coordinate::Roll => 2.0 * relative.i.with_sign_of(relative.i * relative.w),
            Coordinate::Cardan(cross @ Cross(i, j), axis) => {
                let (axes, (k, hand)) = (relative.to_rotation_matrix(), cross.normal());
                let (y, x) = match axis {
                    _ if axis == i => (axes[(k, j)], axes[(j, j)]),
                    _ if axis == j => (axes[(i, k)], axes[(i, i)]),
                    _ => (-axes[(i, j)], hypot(axes[(j, j)], axes[(k, j)])),
                };
                let angle = f64::angle_of(y * f64::from(hand), x);
                coordinate.turns_at().map_or(angle, |place| self.unwrap(angle, place))
            }
            Coordinate::Distance => separation.norm(),
            Coordinate::Cord => {
                self.kind.as_any().downcast_ref().map_or(0.0, |cord: &Pulley| cord.measure(self.anchors))
            }
            Coordinate::Mesh => {
                let turned = |side: usize| {
                    let before = Quaternion::from(self.constraint.parameters[1 + side]).cast::<f64>();
                    twist_of(Attitude::new_unchecked(before).inverse() * self.attitudes[side])
                };
                f64::from(self.constraint.parameters[0][0]) + turned(0) + self.constant() * turned(1)
            }
            Coordinate::Rack => (back * separation).y + self.constant() * self.value(Coordinate::Twist),
        }
    }

    fn constant(&self) -> f64 {
        self.constraint.parameters[usize::from(self.constraint.layout.state)][0].into()
    }

    /// Adds the turns that the kernel has counted at this place in its state.
    fn unwrap(&self, angle: f64, place: usize) -> f64 {
        let state = if self.constraint.layout.state == 1 { self.constraint.parameters[0] } else { [0.0; 4] };
        let (last, turns) = (f64::from(state[place]), f64::from(state[place + 1]));
        turns * TAU + last + remainder(angle - last, TAU)
    }
}

fn twist_of(turn: Attitude) -> f64 {
    remainder(2.0 * f64::angle_of(turn.i, turn.w), TAU)
}

fn place(frame: Frame, bodies: &BodySet, time: f64) -> (Point, Attitude) {
    let exact = |rotation: physics_core::Rotation| Attitude::new_normalize(rotation.into_inner().cast());
    if frame.body == WORLD {
        return (frame.anchor, exact(frame.rotation));
    }
    let (body, rotation) = (&bodies[frame.body], exact(bodies[frame.body].rotation()));
    let turn = Attitude::new_normalize(Quaternion::from_parts(1.0, body.angular_velocity().cast() * (time / 2.0)));
    let arm = body.position() + rotation * frame.anchor.coords - body.centre_of_mass();
    (body.centre_of_mass() + (body.velocity().cast() * time + turn * arm), turn * rotation * exact(frame.rotation))
}
