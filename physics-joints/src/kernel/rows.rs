//! The rows of each role.

use physics_constraints::batch::{Jacobian, JointBlock, Row};
use physics_constraints::joint::Clock;
use physics_core::internal::Coefficients;
use physics_core::internal::lanes::prelude::*;

use super::coordinates::{Geometry, Measure};
use super::{Coordinate, Family, NO_LIMIT, Role, Roles};

/// The share of the room before a limit that a motor may use in a substep. Over a half, it would ring under a
/// solver that asks for rows at the predicted pose.
const APPROACH: f32 = 0.4;
/// The share of a round motor's force that is kept for each direction in which there is no error, for damping.
const SIDEWAYS: f32 = 0.1;

/// Where the next parameter is read, and where each role's next row goes.
struct Cursor<'a, S: Token> {
    lanes: Lanes<S>,
    block: &'a mut JointBlock,
    clock: Clock,
    parameter: usize,
    rows: [usize; 6],
}

#[inline(always)]
pub fn write<S: Token>(lanes: Lanes<S>, family: Family, block: &mut JointBlock, clock: Clock) {
    let (roles, round) = (Roles(block.layout.variant), family == Family::Round);
    let needs = match family {
        Family::Round => [roles.uses(7), roles.uses(3)],
        Family::Homokinetic => [roles.uses(6), roles.uses(4) || roles.uses(5)],
        _ => [family == Family::Axes, false],
    };
    let geometry = Geometry::new(lanes, family, block, needs);
    let (holds, mut rows) = (roles.count(Role::Hold), [0; 6]);
    for role in [Role::Hold, Role::Rotor, Role::Damper, Role::Friction, Role::Motor] {
        rows[role as usize + 1] = rows[role as usize] + roles.count(role);
    }
    let (parameter, rigid) = (usize::from(block.layout.state) + family.constants(), block.layout.locked > 0);
    let mut cursor = Cursor { lanes, block, clock, parameter, rows };
    let (zero, endless) = (lanes.splat(0.0), lanes.splat(f32::INFINITY));
    let holding = if rigid || holds == 0 { splat(lanes, Coefficients::RIGID) } else { cursor.coefficients() };

    // A Cardan joint counts its turns even where nothing acts.
    let mut slots = roles.used() | if family.is_cardan() { 0b111 << 3 } else { 0 };
    while slots != 0 {
        let slot = slots.trailing_zeros() as usize;
        slots &= slots - 1;
        // Hidden from the compiler, which would work out every kind of coordinate before the loop.
        let (coordinate, geometry) = (family.coordinates()[slot], std::hint::black_box(&geometry));
        let measure = geometry.measure(coordinate, cursor.block);
        let (jacobian, mut range) = (measure.jacobian, [lanes.splat(-NO_LIMIT), lanes.splat(NO_LIMIT)]);
        if roles.has(slot, Role::Hold) {
            let error = measure.past(measure.rest);
            cursor.put(
                Role::Hold,
                Row { jacobian, error, speed: zero, bounds: [-endless, endless], coefficients: holding },
            );
        }
        if roles.has(slot, Role::Limit) {
            range = cursor.limit(&measure, coordinate != Coordinate::Cone);
        }
        // What resists speed acts about a ball joint's own axes, and not along the turn to its motor's target.
        let along = match coordinate {
            Coordinate::Turn(axis) if round => Jacobian::about(lanes, geometry.axis(axis)),
            _ => jacobian,
        };
        let free = Row {
            jacobian: along,
            error: zero,
            speed: zero,
            bounds: [-endless, endless],
            coefficients: splat(lanes, Coefficients::MOTOR),
        };
        if roles.has(slot, Role::Rotor) {
            let (armature, row) = (cursor.quad()[0], cursor.rows[Role::Rotor as usize]);
            cursor.block.rows[row].write_rotor(lanes, along, armature, clock.substep);
            cursor.rows[Role::Rotor as usize] += 1;
        }
        if roles.has(slot, Role::Damper) {
            cursor.load(&measure, free);
        }
        if roles.has(slot, Role::Friction) {
            let most = cursor.quad()[0];
            cursor.put(Role::Friction, Row { bounds: [-most, most], ..free });
        }
        if roles.has(slot, Role::Motor) {
            let shared = round && roles.has(slot / 3 * 3 + 2, Role::Motor);
            let share =
                if shared { share_of(geometry.triple(coordinate, cursor.block), slot % 3) } else { lanes.splat(1.0) };
            cursor.motor(&measure, range, share);
        }
    }
}

/// Splits one cap on the force between three axes, so that their sum keeps to it and can point along the error.
#[inline(always)]
fn share_of<S: Token>(errors: V3<S>, axis: usize) -> Wide<S> {
    let (V3([x, y, z]), floor) = (errors, errors.norm() * SIDEWAYS + 1e-6);
    let weights = V3::<S>([x.abs() + floor, y.abs() + floor, z.abs() + floor]);
    weights.0[axis] / weights.norm()
}

#[inline(always)]
fn splat<S: Token>(lanes: Lanes<S>, coefficients: Coefficients) -> Coefficients<Wide<S>> {
    Coefficients {
        stiffness: lanes.splat(coefficients.stiffness),
        damping: lanes.splat(coefficients.damping),
        compliance: lanes.splat(coefficients.compliance),
    }
}

impl<S: Token> Cursor<'_, S> {
    #[inline(always)]
    fn quad(&mut self) -> [Wide<S>; 4] {
        self.parameter += 1;
        self.lanes.load_all(&self.block.parameters[self.parameter - 1])
    }

    #[inline(always)]
    fn coefficients(&mut self) -> Coefficients<Wide<S>> {
        let [stiffness, damping, compliance, per_step] = self.quad();
        let stiffness = per_step.simd_gt(self.lanes.splat(0.0)).select(stiffness * self.clock.step.recip(), stiffness);
        Coefficients { stiffness, damping, compliance }
    }

    #[inline(always)]
    fn put(&mut self, role: Role, row: Row<S>) {
        self.block.write_row(self.lanes, self.rows[role as usize], row);
        self.rows[role as usize] += 1;
    }

    /// Returns the range.
    #[inline(always)]
    fn limit(&mut self, measure: &Measure<S>, two_sided: bool) -> [Wide<S>; 2] {
        let ([low, high, ..], coefficients) = (self.quad(), self.coefficients());
        let (lanes, zero, jacobian) = (self.lanes, self.lanes.splat(0.0), measure.jacobian);
        // A rigid limit looks ahead. A soft one must wait until it is passed, or its damper would act in the open.
        let (rigid, endless) =
            ((coefficients.damping + coefficients.compliance.abs()).simd_eq(zero), lanes.splat(f32::INFINITY));
        if two_sided {
            let error = measure.past(low);
            let bounds = [zero, lanes.only(rigid | error.simd_lt(zero), endless)];
            self.put(Role::Limit, Row { jacobian, error, speed: zero, bounds, coefficients });
        }
        let error = measure.past(high);
        let bounds = [lanes.only(rigid | error.simd_gt(zero), -endless), zero];
        let row = Row { jacobian, error, speed: zero, bounds, coefficients };
        if two_sided {
            self.block.rows[self.rows[Role::Limit as usize]].write_twin(lanes, row);
            self.rows[Role::Limit as usize] += 1;
        } else {
            self.put(Role::Limit, row);
        }
        [low, high]
    }

    /// The damper, the spring and the steady force.
    #[inline(always)]
    fn load(&mut self, measure: &Measure<S>, free: Row<S>) {
        let ([damping, stiffness, aim, _], lanes) = (self.quad(), self.lanes);
        let sprung = stiffness.simd_gt(lanes.splat(0.0));
        let (error, speed) = (lanes.only(sprung, measure.past(aim)), lanes.only(!sprung, aim));
        let coefficients = Coefficients { stiffness, damping, compliance: lanes.splat(1.0) };
        self.put(Role::Damper, Row { error, speed, coefficients, ..free });
    }

    #[inline(always)]
    fn motor(&mut self, measure: &Measure<S>, [low, high]: [Wide<S>; 2], share: Wide<S>) {
        let ([target, speed, most, pushes], coefficients) = (self.quad(), self.coefficients());
        let (lanes, rate) = (self.lanes, -APPROACH / self.clock.substep);
        let (pushes, far) = (pushes.simd_gt(lanes.splat(0.0)), lanes.splat(NO_LIMIT));
        let (low, high) = (pushes.select(-far, low), pushes.select(far, high));
        let speed = lanes.clamp(speed, measure.past(low) * rate, measure.past(high) * rate);
        let (error, most) = (measure.past(lanes.clamp(target, low, high)), most * share);
        self.put(Role::Motor, Row { jacobian: measure.jacobian, error, speed, bounds: [-most, most], coefficients });
    }
}
