//! From the driver's controls, by way of the engine, the gears and the differentials, to each wheel's torque.

use physics_core::internal::Portable;
use physics_core::keep::Keep;
use smallvec::SmallVec;

use super::tyre::Tyre;
use super::{Differential, Engine, Gearbox, VehicleState, WheelState};

/// An automatic gearbox changes up at this share of the engine's greatest speed, with the throttle shut and wide open.
const SHIFT_UP: [f32; 2] = [0.55, 0.92];
/// It changes down once the lower gear would run at this share of that.
const SHIFT_DOWN: f32 = 0.75;

/// The drive fades over this last share of the top speed.
const FADING: f32 = 0.005;

/// An engine and its gears, as they are now.
#[derive(Clone, Debug, Keep)]
pub(crate) struct Drivetrain {
    pub engine: Engine,
    pub gearbox: Gearbox,
    /// From 0 to 1.
    pub throttle: f32,
    pub gear: i32,
    /// For how many more s the clutch is open.
    pub shifting: f32,
}

impl Drivetrain {
    /// Zero while the engine is not coupled to the wheels.
    fn ratio(&self) -> f32 {
        if self.shifting > 0.0 { 0.0 } else { self.gearbox.ratio(self.gear) }
    }

    /// In rad/s, where the driven wheels have a mean `spin`.
    pub fn engine_speed(&self, spin: f32) -> f32 {
        let Engine { idle_speed, max_speed, .. } = self.engine;
        let free = idle_speed + (max_speed - idle_speed) * self.throttle;
        if self.gear == 0 { free } else { (spin * self.gearbox.ratio(self.gear)).max(idle_speed) }
    }

    pub fn shift(&mut self, gear: i32) {
        if std::mem::replace(&mut self.gear, gear) != gear {
            self.shifting = self.gearbox.shift_time;
        }
    }
}

impl VehicleState {
    fn driven(&self) -> impl Iterator<Item = &WheelState> {
        self.wheels.iter().filter(|wheel| wheel.settings.driven)
    }

    /// The mean of a figure over the driven wheels.
    pub(super) fn driven_mean(&self, figure: impl Fn(&WheelState) -> f32) -> f32 {
        self.driven().map(figure).sum::<f32>() / self.driven().count().max(1) as f32
    }

    /// Each wheel's rim and brake for one step, where each carries `mass` kg.
    pub(super) fn tyres(&self, mass: f32, step: f32) -> SmallVec<[Tyre; 8]> {
        let (count, spin) = (self.driven().count() as f32, self.driven_mean(|wheel| wheel.spin));
        let tyre = |wheel: &WheelState| {
            let (radius, [_, _, mut inertia]) = (wheel.settings.radius, wheel.settings.tuning(mass));
            let (mut drive, mut brake, mut top) = (wheel.controls.drive, wheel.controls.brake, self.top_speed);
            if let Some(train) = self.drivetrain.as_ref().filter(|train| wheel.settings.driven && train.ratio() != 0.0)
            {
                let (Drivetrain { engine, throttle, .. }, ratio) = (train, train.ratio());
                let speed = train.engine_speed(spin);
                drive += throttle * engine.torque_at(speed) * ratio / count;
                top = top.min(engine.max_speed / ratio.abs() * radius);
                // Below its idle speed the clutch slips, and the wheels do not feel the engine's drag or its inertia.
                if speed > engine.idle_speed {
                    let drag = (1.0 - throttle) * engine.braking * engine.torque * speed / engine.max_speed;
                    (brake, inertia) =
                        (brake + drag * ratio.abs() / count, inertia + engine.inertia * ratio * ratio / count);
                }
            }
            let (rim, rim_response) = (wheel.spin * radius, radius * radius / inertia);
            drive *= ((top - rim * drive.sign()) / (FADING * top)).clamp(0.0, 1.0);
            // What the ground took in the last step is what the drive has to make good at top speed.
            let [driven, taken] = [drive / radius, wheel.forces[1]].map(|force| force * step * rim_response);
            let gain = driven.min((top - rim + taken).max(0.0)).max((taken - top - rim).min(0.0));
            Tyre { rim: rim + gain, rim_response, brake: brake / radius * step }
        };
        let mut tyres = self.wheels.iter().map(tyre).collect();
        self.couple(&mut tyres, step);
        tyres
    }

    /// Lets the differentials pass the torques that bring the wheels to one spin, if the ground holds them as it last did.
    fn couple(&self, tyres: &mut SmallVec<[Tyre; 8]>, step: f32) {
        type Group = SmallVec<[usize; 4]>;
        if self.differentials == [Differential::OPEN; 2] {
            return;
        }
        let is_driven = |&number: &usize| self.wheels[number].settings.driven;
        let driven = || (0..self.wheels.len()).filter(is_driven);
        let axle =
            |first: usize| -> Group { std::iter::once(first).chain(self.beside(first).filter(is_driven)).collect() };
        let axles: SmallVec<[Group; 2]> =
            driven().map(axle).filter(|axle| axle.iter().all(|&it| it >= axle[0])).collect();
        self.equalise(&axles, self.differentials[1], tyres, step);
        for axle in &axles {
            let sides: SmallVec<[Group; 2]> = axle.iter().map(|&number| [number][..].into()).collect();
            self.equalise(&sides, self.differentials[0], tyres, step);
        }
    }

    /// Passes torque among groups of wheels, whose sum is zero.
    fn equalise(&self, groups: &[SmallVec<[usize; 4]>], differential: Differential, tyres: &mut [Tyre], step: f32) {
        // Each group's angular momentum at the end of the step, and its inertia.
        let sums = groups.iter().map(|group| {
            group.iter().fold([0.0; 2], |[momentum, sum], &number| {
                let (tyre, wheel) = (&tyres[number], &self.wheels[number]);
                let (radius, rim) = (wheel.settings.radius, tyre.rim_after(wheel.forces[1] * step));
                [momentum + rim * radius / tyre.rim_response, sum + radius * radius / tyre.rim_response]
            })
        });
        let sums: SmallVec<[[f32; 2]; 4]> = sums.collect();
        let common = sums.iter().map(|sum| sum[0]).sum::<f32>() / sums.iter().map(|sum| sum[1]).sum::<f32>();
        let lacks = || sums.iter().map(|[momentum, inertia]| common * inertia - momentum);
        let share =
            (differential.locking * step / lacks().fold(f32::MIN_POSITIVE, |most, lack| most.max(lack.abs()))).min(1.0);
        for (group, lack) in groups.iter().zip(lacks()) {
            for &number in group {
                let (tyre, radius) = (&mut tyres[number], self.wheels[number].settings.radius);
                tyre.rim += lack * share / group.len() as f32 / radius * tyre.rim_response;
            }
        }
    }

    /// Closes the clutch after a change, and lets an automatic gearbox choose.
    pub(super) fn change_gear(&mut self, step: f32) {
        // A wheel that spins must not make it change up.
        let spin = self.driven_mean(|wheel| (wheel.spin - wheel.skid / wheel.settings.radius).max(0.0));
        let Some(train) = &mut self.drivetrain else { return };
        train.shifting = (train.shifting - step).max(0.0);
        if train.gearbox.automatic && train.gear > 0 && train.shifting == 0.0 {
            let top = train.engine.max_speed * (SHIFT_UP[0] + (SHIFT_UP[1] - SHIFT_UP[0]) * train.throttle);
            let speed_in = |gear: i32| spin * train.gearbox.ratio(gear);
            if speed_in(train.gear) > top && (train.gear as usize) < train.gearbox.ratios.len() {
                train.shift(train.gear + 1);
            } else if train.gear > 1 && speed_in(train.gear - 1) < SHIFT_DOWN * top {
                train.shift(train.gear - 1);
            }
        }
    }
}
