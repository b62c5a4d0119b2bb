//! A robot's state as rows of numbers, for worlds and batches alike.

use physics_world::model::Vector;
use physics_world::nalgebra::Matrix3;
use physics_world::{MassProperties, Result, RobotMut, RobotRef};
use pyo3::prelude::*;

use crate::refusal;

type Reader = fn(RobotRef<'_>, &mut Vec<f64>);
type Writer = fn(&mut RobotMut<'_>, &[f64]) -> Result<()>;

/// What appends one of a robot's lists.
pub fn reader(what: &str) -> PyResult<Reader> {
    Ok(match what {
        "positions" => |robot, row| row.extend(robot.positions()),
        "velocities" => |robot, row| row.extend(robot.velocities()),
        "controls" => |robot, row| row.extend(robot.controls()),
        "forces" => |robot, row| row.extend(robot.forces()),
        "actuator_forces" => |robot, row| row.extend(robot.actuator_forces()),
        "masses" => |robot, row| row.extend(robot.masses()),
        "frictions" => |robot, row| row.extend(robot.frictions()),
        "sensors" => |robot, row| row.extend(robot.sensors()),
        "link_positions" => |robot, row| robot.links().for_each(|link| row.extend(link.pose.position.iter())),
        "link_rotations" => {
            |robot, row| robot.links().for_each(|link| row.extend(link.pose.rotation.coords.cast::<f64>().iter()))
        }
        "link_velocities" => |robot, row| robot.links().for_each(|link| row.extend(link.velocity.cast::<f64>().iter())),
        "link_angular_velocities" => {
            |robot, row| robot.links().for_each(|link| row.extend(link.angular_velocity.cast::<f64>().iter()))
        }
        "contact_forces" => {
            |robot, row| robot.contact_loads().iter().for_each(|[force, _]| row.extend(force.cast::<f64>().iter()))
        }
        "centre_of_mass" => |robot, row| row.extend(robot.link_masses().sum::<MassProperties>().centre().iter()),
        "spatial" => spatial,
        "failed" => |robot, row| row.push((!robot.is_whole()).into()),
        _ => return Err(refusal(format!("a robot has no `{what}` to read"))),
    })
}

/// What sets one of a robot's lists.
pub fn writer(what: &str) -> PyResult<Writer> {
    Ok(match what {
        "positions" => |robot, row| robot.set_positions(row),
        "velocities" => |robot, row| robot.set_velocities(row),
        "controls" => |robot, row| robot.set_controls(row),
        "forces" => |robot, row| robot.set_forces(row),
        "masses" => |robot, row| robot.set_masses(row),
        "frictions" => |robot, row| robot.set_frictions(row),
        _ => return Err(refusal(format!("a robot has no `{what}` to set"))),
    })
}

/// What refuses the finite lists that a writer would, and sets nothing.
pub fn checker(what: &str) -> Writer {
    match what {
        "positions" => |robot, row| robot.check_positions(row),
        "masses" => |robot, row| robot.check_masses(row),
        "frictions" => |robot, row| robot.check_frictions(row),
        _ => |_, _| Ok(()),
    }
}

/// For each link, MuJoCo's `cinert`, `cvel` and `cfrc_ext`: its inertia, motion and contact load about the centre of mass
/// of its tree, in the world's axes.
fn spatial(robot: RobotRef<'_>, row: &mut Vec<f64>) {
    let (masses, mut roots) = (Vec::from_iter(robot.link_masses()), Vec::new());
    let mut trees = vec![(0.0, Vector::zeros()); masses.len()];
    for (index, (link, mass)) in robot.model().links.iter().zip(&masses).enumerate() {
        roots.push(if link.parent == 0 { index } else { roots[link.parent] });
        let (total, moment) = &mut trees[roots[index]];
        (*total, *moment) = (*total + mass.mass(), *moment + mass.centre() * mass.mass());
    }
    for (((link, mass), [force, torque]), root) in robot.links().zip(masses).zip(robot.contact_loads()).zip(roots) {
        let centre = trees[root].1 / trees[root].0.max(f64::MIN_POSITIVE);
        let (arm, back) = (mass.centre() - centre, centre - link.pose.position.coords);
        let inertia = mass.inertia() + (Matrix3::identity() * arm.norm_squared() - arm * arm.transpose()) * mass.mass();
        row.extend([inertia.m11, inertia.m22, inertia.m33, inertia.m12, inertia.m13, inertia.m23]);
        row.extend((arm * mass.mass()).push(mass.mass()).iter());
        let [velocity, spin, force, torque] =
            [link.velocity, link.angular_velocity, force, torque].map(|it| it.cast::<f64>());
        row.extend([spin, velocity + spin.cross(&back), torque - back.cross(&force), force].iter().flatten());
    }
}
