//! Stability control.
//!
//! A vehicle spins out when its leading wheels turn it harder than its trailing ones can hold. A driver then eases the
//! steering, and this does the same: it keeps the steered wheels' moment under what the others' grip can balance.

use physics_core::internal::Portable;

use super::VehicleState;
use super::rows::{Grip, WheelPlan};
use crate::RigidBody;

/// The share of the trailing wheels' grip that a steady bend may use. The rest stops a swerve.
const MARGIN: f32 = 0.85;
/// The steered wheels always keep this share of their grip.
const LEAST_SHARE: f32 = 0.3;
/// It fades in between these speeds, in m/s.
const SPEEDS: [f32; 2] = [3.0, 8.0];

pub(super) fn limit_steering(vehicle: &VehicleState, chassis: &RigidBody, plans: &mut [WheelPlan]) {
    let speed = chassis.velocity().dot(&(chassis.rotation() * vehicle.forward));
    if vehicle.is_unaided || speed.abs() < SPEEDS[0] {
        return;
    }
    let lever = |number: usize| {
        (vehicle.wheels[number].settings.position - chassis.local_centre_of_mass()).dot(&vehicle.forward) * speed.sign()
    };
    let steers = |number: usize| lever(number) > 0.0 && vehicle.wheels[number].settings.steered;
    // The moments of the leading wheels' grip, of the trailing ones', and of what their drive or brakes take and leave.
    let [mut turning, mut whole, mut spent, mut left] = [0.0; 4];
    for (number, plan) in plans.iter().enumerate() {
        let Some(Grip { limit, force: [pull, _], .. }) = plan.grip else { continue };
        if steers(number) {
            turning += limit * lever(number);
        } else if lever(number) < 0.0 {
            (whole, spent) = (whole - limit * lever(number), spent - pull.abs() * lever(number));
            left -= (limit * limit - pull * pull).max(0.0).sqrt() * lever(number);
        }
    }
    // Wheels that are all locked or spun are meant to slide, as in a handbrake turn.
    let holding = if spent > 0.9 * whole { whole } else { left };
    let fading = ((speed.abs() - SPEEDS[0]) / (SPEEDS[1] - SPEEDS[0])).min(1.0);
    let share = 1.0 + ((MARGIN * holding / turning.max(f32::MIN_POSITIVE)).clamp(LEAST_SHARE, 1.0) - 1.0) * fading;
    for (_, plan) in plans.iter_mut().enumerate().filter(|&(number, _)| steers(number)) {
        plan.grip.iter_mut().for_each(|grip| grip.bounds[1] = grip.bounds[1].min(share * grip.limit));
    }
}
