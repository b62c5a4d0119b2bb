//! From a joint's description to the layout and the parameters that the kernel reads.

use physics_constraints::joint::{JointConstraint, Layout};
use physics_core::Softness;
use physics_core::internal::lanes::Quad;
use physics_core::internal::{Coefficients, Portable};

use crate::Axis;
use crate::kernel::{Coordinate, Family, NO_LIMIT, Role, Roles, SLOTS};

/// What a built-in joint comes down to: a family of coordinates, and what acts along each.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub family: Family,
    /// In the order of the family's coordinates.
    pub axes: [Axis; SLOTS],
    /// For the family's coordinates, which say what they mean.
    pub constants: [Quad; 3],
}

impl Recipe {
    /// The axes after those given are free.
    pub fn new(family: Family, given: &[Axis]) -> Self {
        let axes = std::array::from_fn(|slot| given.get(slot).copied().unwrap_or(Axis::FREE));
        Self { family, axes, constants: [[0.0, 0.0, 0.0, 1.0], [0.0; 4], [0.0; 4]] }
    }

    pub fn constant(mut self, first: Quad) -> Self {
        self.constants[0] = first;
        self
    }

    /// The slowest speed that a motor is to keep, if any is running.
    pub fn running_speed(&self) -> Option<f32> {
        let running = self.axes.iter().filter_map(|axis| axis.motor).filter(|motor| motor.max_force > 0.0);
        running.map(|motor| motor.speed.abs()).filter(|&speed| speed > 0.0).min_by(f32::order)
    }

    /// Writes the joint into `constraint`, which keeps as much of its state and its forces as still applies.
    pub fn write(mut self, softness: Option<Softness>, iterations: u8, constraint: &mut JointConstraint) {
        let coordinates = self.family.coordinates();
        let held = |axis: &Axis| axis.locked;
        if !self.axes.iter().any(held) {
            // As with a rope, there are only limits to make soft, or as with a grab, only its pull.
            for axis in &mut self.axes {
                axis.limit_softness = axis.limit_softness.or(softness);
                if let (Family::Round, Some(motor)) = (self.family, &mut axis.motor) {
                    motor.spring = softness.or(motor.spring);
                }
            }
        }
        let point = softness.is_none() && coordinates[0] == Coordinate::Offset(0) && self.axes[..3].iter().all(held);
        let mut roles = Roles::default();
        for (slot, axis) in self.axes.iter().enumerate().skip(if point { 3 } else { 0 }) {
            let moves = !axis.locked || softness.is_some();
            roles.set(slot, Role::Hold, axis.locked);
            roles.set(slot, Role::Rotor, moves && axis.armature > 0.0);
            roles.set(slot, Role::Damper, moves && axis.is_loaded());
            roles.set(slot, Role::Friction, moves && axis.friction > 0.0);
            roles.set(slot, Role::Motor, moves && axis.motor.is_some());
            roles.set(slot, Role::Limit, moves && axis.limits.is_some());
        }

        let (before, state) = (constraint.layout, self.family.state(roles));
        let parameters = &mut constraint.parameters;
        parameters.truncate(if usize::from(before.state) == state { state } else { 0 });
        parameters.resize(state, [0.0; 4]);
        if roles.any() {
            parameters.extend(&self.constants[..self.family.constants()]);
            parameters.extend(softness.filter(|_| roles.count(Role::Hold) > 0).map(pack));
            for (slot, axis) in self.axes.iter().enumerate() {
                pack_axis(axis, slot, roles, |quad| parameters.push(quad));
            }
        }
        constraint.kernel = roles.any().then(|| self.family.kernel());
        constraint.layout = Layout {
            breakable: before.breakable,
            is_internal: !matches!(self.family, Family::Gear | Family::Pulley),
            has_rotors: roles.count(Role::Rotor) > 0,
            kind: self.family as u16,
            variant: roles.0,
            point,
            line: self.family == Family::Distance,
            rows: roles.rows(coordinates) as u8,
            locked: if softness.is_none() { roles.count(Role::Hold) as u8 } else { 0 },
            parameters: parameters.len() as u8,
            state: state as u8,
            iterations,
        };
        if (Layout { iterations, ..before }) != constraint.layout {
            constraint.warm_start.truncate(if before.point && point { 2 } else { 0 });
            constraint.warm_start.resize(constraint.layout.warm_start(), [0.0; 4]);
        }
    }
}

/// In the order in which the kernel reads them.
pub fn pack_axis(axis: &Axis, slot: usize, roles: Roles, mut put: impl FnMut(Quad)) {
    if let Some(limits) = axis.limits.filter(|_| roles.has(slot, Role::Limit)) {
        let [low, high] = limits.map(|limit| limit.clamp(-NO_LIMIT, NO_LIMIT));
        put([low, high, 0.0, 0.0]);
        put(axis.limit_softness.map_or(quad_of(Coefficients::RIGID), pack));
    }
    if roles.has(slot, Role::Rotor) {
        put([axis.armature, 0.0, 0.0, 0.0]);
    }
    if roles.has(slot, Role::Damper) {
        put(pack_load(axis));
    }
    if roles.has(slot, Role::Friction) {
        put([axis.friction, 0.0, 0.0, 0.0]);
    }
    if let Some(motor) = axis.motor.filter(|_| roles.has(slot, Role::Motor)) {
        put([motor.target, motor.speed, motor.max_force, motor.pushes_limits.into()]);
        put(motor.spring.map_or(quad_of(Coefficients::MOTOR), pack));
    }
}

/// The damping `c`, the spring `k`, and the force `f` as the spring's rest `f / k` or else as the damper's speed `f / c`.
/// Either way one row gives `f − k q − c q̇`.
fn pack_load(axis: &Axis) -> Quad {
    let force = axis.force.unwrap_or(0.0);
    if axis.spring > 0.0 {
        return [axis.damping, axis.spring, (force / axis.spring).clamp(-NO_LIMIT, NO_LIMIT), 0.0];
    }
    let damping = axis.damping.max(least_damping(force));
    [damping, 0.0, force / damping, 0.0]
}

/// A row that gives a steady force in N is a damper that aims at a speed beyond any reach. This is its damping, in N s/m.
pub fn least_damping(force: f32) -> f32 {
    const FAR_SPEED: f32 = 1e7;
    force.abs().max(1e-6) / FAR_SPEED
}

/// The coefficients, and 1 if the stiffness is still to be divided by the world's step.
fn pack(softness: Softness) -> Quad {
    let Coefficients { stiffness, damping, compliance } = softness.coefficients(1.0);
    [stiffness, damping, compliance, matches!(softness, Softness::Erp { .. }).into()]
}

fn quad_of(Coefficients { stiffness, damping, compliance }: Coefficients) -> Quad {
    [stiffness, damping, compliance, 0.0]
}
