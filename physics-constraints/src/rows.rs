//! What a custom joint sees, and how it writes its rows.

use std::ops::RangeInclusive;

use crate::batch::SparseRow;
use crate::joint::Clock;
use physics_core::internal::Coefficients;
use physics_core::math::offset;
use physics_core::{IntoPoint, IntoVector, Point, Pose, Softness, Vector};

/// A body at the moment for which rows are wanted, which may be anywhere in a step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BodyState {
    /// Of its origin.
    pub pose: Pose,
    /// In the world, in m.
    pub centre_of_mass: Point,
    /// Of the centre of mass, in m/s.
    pub velocity: Vector,
    /// In rad/s.
    pub angular_velocity: Vector,
}

/// The bodies of a custom joint, and the rows that it has added so far.
///
/// A row has an *error*, a function of the poses that the solver keeps at zero, and a *Jacobian*, which says how
/// the error changes as each body moves. Its force acts along the Jacobian. Give errors in m or rad.
///
/// A row starts from the force that the row in its place had before, so keep their order steady. Rigid rows without
/// bounds are solved as one with the rows after them, so put them first. A row that is not finite does nothing.
pub struct Rows<'a> {
    pub(crate) bodies: &'a [BodyState],
    pub(crate) state: &'a mut [f64],
    pub(crate) clock: Clock,
    /// Those of the last call are still here, with their impulses.
    pub(crate) rows: &'a mut Vec<SparseRow>,
    /// For each row that has been added, an entry for each body.
    pub(crate) jacobians: &'a mut Vec<[Vector; 2]>,
}

impl std::fmt::Debug for Rows<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Rows").field("bodies", &self.bodies).finish_non_exhaustive()
    }
}

impl Rows<'_> {
    /// The body at this place in the joint's list. Past the end of the list, it is the world.
    pub fn body(&self, place: usize) -> BodyState {
        self.bodies.get(place).copied().unwrap_or_default()
    }

    /// How many bodies the joint has.
    pub fn body_count(&self) -> usize {
        self.bodies.len()
    }

    /// Since the simulation began, in s.
    pub fn time(&self) -> f64 {
        self.clock.time
    }

    /// Numbers that the joint keeps from one call to the next. It may be asked twice at one pose.
    pub fn state(&mut self) -> &mut [f64] {
        self.state
    }

    /// Adds a rigid row that keeps `error` at zero.
    pub fn add(&mut self, error: f32) -> RowMut<'_> {
        let (first, count) = (self.jacobians.len(), self.bodies.len());
        self.jacobians.resize(first + count, [Vector::zeros(); 2]);
        if self.rows.len() == first / count {
            self.rows.push(SparseRow::default());
        }
        let row = &mut self.rows[first / count];
        (row.error, row.speed, row.coefficients, row.bounds) =
            (error, 0.0, Coefficients::RIGID, [f32::NEG_INFINITY, f32::INFINITY]);
        RowMut { row, jacobian: &mut self.jacobians[first..], bodies: self.bodies, step: self.clock.step }
    }

    /// Adds a row that keeps `gap` from falling under zero, as a contact does.
    pub fn add_limit(&mut self, gap: f32) -> RowMut<'_> {
        self.add(gap).bounds(0.0..=f32::INFINITY)
    }

    /// Adds a row that has no error, and keeps its Jacobian times the velocities at `speed`. With bounds it is a
    /// motor, and with bounds and no speed it is friction.
    pub fn add_motor(&mut self, speed: f32) -> RowMut<'_> {
        let row = self.add(0.0).speed(speed);
        row.row.coefficients = Coefficients::MOTOR;
        row
    }

    /// Leaves a place empty, so that the rows after it keep theirs.
    pub fn skip(&mut self) {
        self.add(0.0);
    }
}

/// A row that is being written. Terms for one body add up, and those for a place with no body are dropped.
pub struct RowMut<'a> {
    row: &'a mut SparseRow,
    jacobian: &'a mut [[Vector; 2]],
    bodies: &'a [BodyState],
    step: f32,
}

impl std::fmt::Debug for RowMut<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RowMut").finish_non_exhaustive()
    }
}

impl RowMut<'_> {
    /// The error grows as the body's centre of mass moves along `gradient`.
    pub fn linear(self, body: usize, gradient: impl IntoVector) -> Self {
        self.jacobian.get_mut(body).into_iter().zip([gradient.into_vector()]).for_each(|(to, part)| to[0] += part);
        self
    }

    /// The error grows as the body turns about `gradient`, in the world's axes.
    pub fn angular(self, body: usize, gradient: impl IntoVector) -> Self {
        self.jacobian.get_mut(body).into_iter().zip([gradient.into_vector()]).for_each(|(to, part)| to[1] += part);
        self
    }

    /// The error grows as the body's material at a world point moves along `gradient`.
    pub fn at_point(self, body: usize, point: impl IntoPoint, gradient: impl IntoVector) -> Self {
        let Some(state) = self.bodies.get(body) else { return self };
        let (arm, gradient) = (offset(state.centre_of_mass, point.into_point()), gradient.into_vector());
        self.linear(body, gradient).angular(body, arm.cross(&gradient))
    }

    /// For an error that depends on time: how fast it would fall if the bodies stood still.
    pub fn speed(self, speed: f32) -> Self {
        self.row.speed = speed;
        self
    }

    /// Keeps the force within a range, in N or N m. A positive force makes the error grow.
    pub fn bounds(self, bounds: RangeInclusive<f32>) -> Self {
        self.row.bounds = bounds.into_inner().into();
        self
    }

    /// Makes the row a spring and a damper.
    pub fn softness(self, softness: Softness) -> Self {
        self.row.coefficients = softness.coefficients(self.step);
        self
    }
}
