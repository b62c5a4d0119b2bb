//! A robot's state as rows of numbers, for worlds and batches alike.

use physics_world::model::{Frame, Vector};
use physics_world::nalgebra::Matrix3;
use physics_world::{FrameMotion, List, MassProperties, RobotView};
use pyo3::prelude::*;

use crate::refusal;

/// What appends one of a robot's lists.
pub fn reader<V: RobotView>(what: &str) -> PyResult<fn(&V, &mut Vec<f64>)> {
    Ok(match what {
        "positions" => |robot, row| row.extend(robot.positions()),
        "velocities" => |robot, row| row.extend(robot.velocities()),
        "controls" => |robot, row| row.extend(robot.controls()),
        "forces" => |robot, row| row.extend(robot.forces()),
        "actuator_forces" => |robot, row| row.extend(robot.actuator_forces()),
        "masses" => |robot, row| row.extend(robot.masses()),
        "frictions" => |robot, row| row.extend(robot.frictions()),
        "sensors" => |robot, row| row.extend(robot.sensors()),
        "link_positions" => {
            |robot, row| links(robot).for_each(|link| row.extend(link.frame.translation.vector.as_slice()))
        }
        "link_rotations" => {
            |robot, row| links(robot).for_each(|link| row.extend(link.frame.rotation.coords.as_slice()))
        }
        "link_velocities" => |robot, row| links(robot).for_each(|link| row.extend(link.velocity.as_slice())),
        "link_angular_velocities" => |robot, row| links(robot).for_each(|link| row.extend(link.spin.as_slice())),
        "contact_forces" => {
            |robot, row| robot.contact_loads().iter().for_each(|[force, _]| row.extend(force.cast::<f64>().iter()))
        }
        "centre_of_mass" => |robot, row| row.extend(link_masses(robot).sum::<MassProperties>().centre().iter()),
        "spatial" => spatial,
        "failed" => |robot, row| row.push((!robot.is_whole()).into()),
        _ => return Err(refusal(format!("a robot has no `{what}` to read"))),
    })
}

/// One of a robot's lists that can be set.
pub fn list(what: &str) -> PyResult<List> {
    Ok(match what {
        "positions" => List::Positions,
        "velocities" => List::Velocities,
        "controls" => List::Controls,
        "forces" => List::Forces,
        "masses" => List::Masses,
        "frictions" => List::Frictions,
        _ => return Err(refusal(format!("a robot has no `{what}` to set"))),
    })
}

fn links(robot: &impl RobotView) -> impl Iterator<Item = FrameMotion> {
    (0..robot.model().links.len()).map(|link| robot.motion(link, &Frame::identity()))
}

fn link_masses(robot: &impl RobotView) -> impl Iterator<Item = MassProperties> {
    (0..robot.model().links.len()).map(|link| robot.link_mass(link))
}

/// For each link, MuJoCo's `cinert`, `cvel` and `cfrc_ext`: its inertia, motion and contact load about the centre of mass
/// of its tree, in the world's axes.
fn spatial<V: RobotView>(robot: &V, row: &mut Vec<f64>) {
    let (masses, mut roots) = (Vec::from_iter(link_masses(robot)), Vec::new());
    let mut trees = vec![(0.0, Vector::zeros()); masses.len()];
    for (index, (link, mass)) in robot.model().links.iter().zip(&masses).enumerate() {
        roots.push(if link.parent == 0 { index } else { roots[link.parent] });
        let (total, moment) = &mut trees[roots[index]];
        (*total, *moment) = (*total + mass.mass(), *moment + mass.centre() * mass.mass());
    }
    for (((link, mass), [force, torque]), root) in links(robot).zip(masses).zip(robot.contact_loads()).zip(roots) {
        let centre = trees[root].1 / trees[root].0.max(f64::MIN_POSITIVE);
        let (arm, back) = (mass.centre() - centre, centre - link.frame.translation.vector);
        let inertia = mass.inertia() + (Matrix3::identity() * arm.norm_squared() - arm * arm.transpose()) * mass.mass();
        row.extend([inertia.m11, inertia.m22, inertia.m33, inertia.m12, inertia.m13, inertia.m23]);
        row.extend((arm * mass.mass()).push(mass.mass()).iter());
        let (FrameMotion { velocity, spin, .. }, [force, torque]) = (link, [force, torque].map(|it| it.cast::<f64>()));
        row.extend([spin, velocity + spin.cross(&back), torque - back.cross(&force), force].iter().flatten());
    }
}
