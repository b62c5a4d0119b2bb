//! `[[vehicle]]`, and the action that drives one.

use physics_scene::internal::Place;
use physics_scene::{self as described, Controls, VehicleChange, WheelChange};

use super::action::{Deed, Subject};
use super::{Given, if_given};
use crate::scene::{Result, Simulation};
use crate::{Differential, Engine, Gearbox, Vehicle, VehicleId, VehicleWheel, World};

pub fn add(own: &described::Vehicle, at: &Place, simulation: &mut Simulation) -> Result<()> {
    let name = simulation.parts.vehicles.choose(&own.name, at)?;
    let vehicle = Vehicle::new(simulation.bodies.find(at, "chassis", &own.chassis)?)
        .given(own.forward, Vehicle::forward)
        .given(own.up, Vehicle::up)
        .given(own.top_speed, Vehicle::top_speed)
        .given(own.engine.as_ref(), |vehicle, own| vehicle.engine(engine(own), gearbox(own)))
        .given(own.differential.map(Differential::limited_slip), Vehicle::differential)
        .given(own.centre_differential.map(Differential::limited_slip), Vehicle::centre_differential)
        .given(own.stability_control, Vehicle::stability_control)
        .mask(own.mask.0)
        .wheels(at.each("wheel", &own.wheels).map(|(own, at)| wheel(own, &at)).collect::<Result<Vec<_>>>()?);

    let world = &mut simulation.world;
    let id = at.accept(world.add_vehicle(vehicle))?;
    at.accept(control(world, id, None, own.controls))?;
    at.accept(work_engine(world, id, own.throttle, own.gear))?;
    at.accept(world.parts.vehicles.get_mut(id))?.drivetrain.iter_mut().for_each(|train| train.shifting = 0.0);
    for (number, (own, at)) in at.each("wheel", &own.wheels).enumerate() {
        at.accept(control(world, id, Some(number), own.controls))?;
        let wheel = &mut at.accept(world.parts.vehicles.get_mut(id))?.wheels[number];
        wheel.spin = own.spin.unwrap_or(wheel.spin);
    }
    simulation.parts.vehicles.insert(at, name, id)
}

fn engine(own: &described::Engine) -> Engine {
    Engine::new(own.torque, own.max_speed)
        .given(own.idle_speed, Engine::idle_speed)
        .given(own.inertia, Engine::inertia)
        .given(own.braking, Engine::braking)
        .given(own.curve.clone(), Engine::curve)
}

fn gearbox(own: &described::Engine) -> Gearbox {
    (own.ratios.clone().map_or_else(Gearbox::default, Gearbox::new))
        .given(own.reverse, Gearbox::reverse)
        .given(own.automatic, Gearbox::automatic)
        .given(own.shift_time, Gearbox::shift_time)
}

fn work_engine(world: &mut World, id: VehicleId, throttle: Option<f32>, gear: Option<i32>) -> physics_core::Result<()> {
    let mut vehicle = world.vehicle_mut(id)?;
    if_given(throttle, |throttle| vehicle.throttle(throttle))?;
    if_given(gear, |gear| vehicle.shift(gear))
}

fn wheel(own: &described::Wheel, at: &Place) -> Result<VehicleWheel> {
    let wheel = VehicleWheel::new(own.position, own.radius)
        .given(own.width, VehicleWheel::width)
        .given(own.rolling_resistance, VehicleWheel::rolling_resistance)
        .given(own.anti_roll, VehicleWheel::anti_roll)
        .given(own.travel, VehicleWheel::travel)
        .given(own.stiffness, VehicleWheel::stiffness)
        .given(own.damping, VehicleWheel::damping)
        .given(own.friction, VehicleWheel::friction)
        .given(own.cornering, VehicleWheel::cornering)
        .given(own.inertia, VehicleWheel::inertia)
        .steered(own.steered)
        .driven(own.driven);
    at.accept(wheel.validate(0)).map(|()| wheel)
}

/// Sets the controls of one wheel, or of the whole vehicle.
fn control(world: &mut World, id: VehicleId, wheel: Option<usize>, controls: Controls) -> physics_core::Result<()> {
    let mut vehicle = world.vehicle_mut(id)?;
    let Some(wheel) = wheel else {
        if_given(controls.steer, |angle| vehicle.steer(angle))?;
        if_given(controls.drive, |torque| vehicle.drive(torque))?;
        return if_given(controls.brake, |torque| vehicle.brake(torque));
    };
    if_given(controls.steer, |angle| vehicle.steer_wheel(wheel, angle))?;
    if_given(controls.drive, |torque| vehicle.drive_wheel(wheel, torque))?;
    if_given(controls.brake, |torque| vehicle.brake_wheel(wheel, torque))
}

pub fn change(change: &VehicleChange, at: &Place, simulation: &Simulation) -> Result<Deed> {
    let id = simulation.parts.vehicles.find(at, "vehicle", &change.vehicle)?;
    let VehicleChange { controls, mask, settings, throttle, gear, .. } = *change;
    let wheel = change.wheel.map(|wheel| wheel as usize);
    Ok(Deed::new(Subject::Part, move |world| {
        let (chassis, count) = world.vehicle(id).map(|vehicle| (vehicle.chassis(), vehicle.wheels().len()))?;
        if let Some(mask) = mask {
            world.parts.vehicles.get_mut(id)?.mask = mask.0;
            world.body_mut(chassis)?.wake();
        }
        for number in wheel.map_or(0..count, |wheel| wheel..wheel + 1) {
            world.vehicle_mut(id)?.modify_wheel(number, |own| changed_wheel(own, &settings))?;
        }
        work_engine(world, id, throttle, gear)?;
        control(world, id, wheel, controls)
    }))
}

fn changed_wheel(own: VehicleWheel, change: &WheelChange) -> VehicleWheel {
    own.given(change.position, |own, position| VehicleWheel { position, ..own })
        .given(change.radius, |own, radius| VehicleWheel { radius, ..own })
        .given(change.travel, VehicleWheel::travel)
        .given(change.stiffness, VehicleWheel::stiffness)
        .given(change.damping, VehicleWheel::damping)
        .given(change.friction, VehicleWheel::friction)
        .given(change.cornering, VehicleWheel::cornering)
        .given(change.inertia, VehicleWheel::inertia)
        .given(change.width, VehicleWheel::width)
        .given(change.rolling_resistance, VehicleWheel::rolling_resistance)
        .given(change.anti_roll, VehicleWheel::anti_roll)
}
