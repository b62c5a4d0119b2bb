//! `[[vehicle]]`, and the action that drives one.

use physics_core::Vector;

use super::Simulation;
use super::error::Result;
use super::table::Table;
use super::value::Bits;
use crate::{Vehicle, VehicleId, VehicleWheel, World};

pub(super) fn add(table: &Table, simulation: &mut Simulation) -> Result<()> {
    let name = simulation.parts.vehicles.read(table)?;
    let mut vehicle = Vehicle::new(simulation.bodies.need(table, "chassis")?);
    vehicle = table.apply::<_, Vector>(vehicle, "forward", Vehicle::forward)?;
    vehicle = table.apply::<_, Vector>(vehicle, "up", Vehicle::up)?;
    vehicle = table.apply(vehicle, "top_speed", Vehicle::top_speed)?;
    vehicle = table.apply(vehicle, "mask", |vehicle, Bits(mask)| vehicle.mask(mask))?;
    let (wheels, controls) = (table.tables("wheel")?, Controls::read(table)?);
    table.finish()?;
    let read = wheels.iter().map(read_wheel).collect::<Result<Vec<_>>>()?;

    let world = &mut simulation.world;
    let id = table.accept(world.add_vehicle(vehicle.wheels(read.iter().map(|(wheel, ..)| *wheel))))?;
    table.accept(controls.set(world, id, None))?;
    for (number, (table, (_, controls, spin))) in wheels.iter().zip(read).enumerate() {
        table.accept(controls.set(world, id, Some(number)))?;
        let wheel = &mut table.accept(world.parts.vehicles.get_mut(id))?.wheels[number];
        wheel.spin = spin.unwrap_or(wheel.spin);
    }
    simulation.parts.vehicles.insert(table, name, id)
}

fn read_wheel(table: &Table) -> Result<(VehicleWheel, Controls, Option<f32>)> {
    let mut wheel = VehicleWheel::new(table.need::<Vector>("position")?, table.need("radius")?);
    wheel = table.apply(wheel, "travel", VehicleWheel::travel)?;
    wheel = table.apply(wheel, "stiffness", VehicleWheel::stiffness)?;
    wheel = table.apply(wheel, "damping", VehicleWheel::damping)?;
    wheel = table.apply(wheel, "friction", VehicleWheel::friction)?;
    wheel = table.apply(wheel, "cornering", VehicleWheel::cornering)?;
    wheel = table.apply(wheel, "inertia", VehicleWheel::inertia)?;
    wheel = table.apply(wheel, "steered", VehicleWheel::steered)?;
    wheel = table.apply(wheel, "driven", VehicleWheel::driven)?;
    let (controls, spin) = (Controls::read(table)?, table.get("spin")?);
    table.finish()?;
    table.accept(wheel.validate(0)).map(|()| (wheel, controls, spin))
}

#[derive(Clone, Copy, Debug)]
struct Controls {
    steer: Option<f32>,
    drive: Option<f32>,
    brake: Option<f32>,
}

impl Controls {
    fn read(table: &Table) -> Result<Self> {
        Ok(Self { steer: table.get("steer")?, drive: table.get("drive")?, brake: table.get("brake")? })
    }

    /// Of one wheel, or of the whole vehicle.
    fn set(self, world: &mut World, id: VehicleId, wheel: Option<usize>) -> physics_core::Result<()> {
        let mut vehicle = world.vehicle_mut(id)?;
        let Some(wheel) = wheel else {
            self.steer.map(|angle| vehicle.steer(angle)).transpose()?;
            self.drive.map(|torque| vehicle.drive(torque)).transpose()?;
            return self.brake.map_or(Ok(()), |torque| vehicle.brake(torque));
        };
        self.steer.map(|angle| vehicle.steer_wheel(wheel, angle)).transpose()?;
        self.drive.map(|torque| vehicle.drive_wheel(wheel, torque)).transpose()?;
        self.brake.map_or(Ok(()), |torque| vehicle.brake_wheel(wheel, torque))
    }
}

/// What a `set` does to a vehicle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Change {
    vehicle: VehicleId,
    wheel: Option<usize>,
    controls: Controls,
}

impl Change {
    pub fn read(table: &Table, simulation: &Simulation) -> Result<Self> {
        let vehicle = simulation.parts.vehicles.need(table, "vehicle")?;
        Ok(Self { vehicle, wheel: table.get("wheel")?, controls: Controls::read(table)? })
    }

    pub fn carry_out(&self, world: &mut World) -> physics_core::Result<()> {
        self.controls.set(world, self.vehicle, self.wheel)
    }
}
