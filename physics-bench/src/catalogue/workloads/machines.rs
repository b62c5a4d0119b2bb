//! Workloads with joints.

use std::f64::consts::PI;

use physics_world::nalgebra::UnitQuaternion;

use super::scenery::{Site, cylinder, hills};
use crate::catalogue::kit::{
    Value, With, body, capsule, cells, cube, cuboid, floor, hinge, joint, jointed, json, turn, walls,
};
use crate::laws::dice::{Dice, Triple};

/// The right half of a figure, and its head: each limb's parent, the two ends of its bone, and its radius.
const LIMBS: [(&str, &str, [[f64; 2]; 2], f64); 5] = [
    ("head", "trunk", [[0.0, 0.6], [0.0, 0.88]], 0.1),
    ("arm", "trunk", [[0.16, 0.5], [0.47, 0.5]], 0.05),
    ("forearm", "arm", [[0.47, 0.5], [0.78, 0.5]], 0.045),
    ("thigh", "trunk", [[0.1, 0.0], [0.12, -0.44]], 0.07),
    ("shin", "thigh", [[0.12, -0.44], [0.12, -0.88]], 0.055),
];

pub fn traffic(dice: &mut Dice) -> Value {
    let (mut bodies, mut joints) = (vec![hills(dice, 120.0, 120)], Vec::new());
    for (number, [x, _, z]) in cells([12, 1, 12]).enumerate() {
        let (site, cart) = (Site::level(dice, [7.0 * x - 38.0, 0.7, 7.0 * z - 38.0]), format!("cart {number}"));
        let mass = json!({ "mass": dice.evenly(300.0, 1200.0) });
        bodies.push(site.body(&cart, [0.0, 0.1, 0.0], &[cuboid([1.2, 0.4, 2.6])]).with(mass));
        let tyre = json!({ "rotation": turn([0.0, 0.0, 1.0], 90.0), "friction": 0.9 });
        let tyre = [cylinder(dice.evenly(0.3, 0.45), 0.25).with(tyre)];
        let motor = json!({ "motor": { "speed": dice.evenly(3.0, 8.0), "max_force": 400 } });
        for (corner, [x, _, z]) in cells([2, 1, 2]).enumerate() {
            let (wheel, hub) = (format!("wheel {number} {corner}"), [1.8 * x - 0.9, 0.0, 2.0 * z - 1.0]);
            bodies.push(site.body(&wheel, hub, &tyre).with(json!({ "mass": 25 })));
            joints
                .push(hinge(&wheel, [&cart, &wheel], site.point(hub), site.direction(Triple::x())).with(motor.clone()));
        }
    }
    jointed(4.0, bodies, joints)
}

pub fn crowd(dice: &mut Dice) -> Value {
    let (mut bodies, mut joints) =
        (Vec::from_iter([floor()].into_iter().chain(walls(7.0, 12.0, &json!({})))), Vec::new());
    let wood = cube(0.8).with(json!({ "density": 200 }));
    bodies.extend(
        cells([4, 1, 4])
            .map(|[x, _, z]| body(format!("crate {x} {z}"), [3.0 * x - 4.5, 0.4, 3.0 * z - 4.5], wood.clone())),
    );
    for (doll, [x, y, z]) in cells([6, dice.count(3, 4) as usize, 6]).enumerate() {
        let site = Site::tumbled(dice, [2.1 * x - 5.2, 2.2 + 2.1 * y, 2.1 * z - 5.2]);
        let name = |limb: &str, side: f64| {
            if limb == "trunk" { format!("trunk {doll}") } else { format!("{limb} {doll} {side}") }
        };
        bodies.push(site.body(name("trunk", 0.0), [0.0, 0.3, 0.0], &[capsule(0.13, 0.34)]));
        let mirrored = LIMBS[1..].iter().map(|limb| (limb, -1.0));
        for (&(limb, parent, ends, radius), side) in LIMBS.iter().map(|limb| (limb, 1.0)).chain(mirrored) {
            let [start, end] = ends.map(|[x, y]| Triple::new(side * x, y, 0.0));
            let tilt = UnitQuaternion::from_axis_angle(&Triple::z_axis(), (start.x - end.x).atan2(end.y - start.y));
            let bone = Site { origin: site.point((start + end) / 2.0).into(), rotation: site.rotation * tilt };
            let (limb, parent) = (name(limb, side), name(parent, side));
            bodies.push(bone.body(&limb, [0.0; 3], &[capsule(radius, (end - start).norm() - 2.0 * radius)]));
            let (axis, swing) = (bone.direction(Triple::y()), dice.evenly(0.5, 1.2));
            let limits = json!({ "axis": axis, "swing_limit": swing, "twist_limits": [-0.4, 0.4] });
            joints.push(joint(&limb, "ball", [&parent, &limb], site.point(start)).with(limits));
        }
    }
    jointed(4.0, bodies, joints)
}

pub fn bridges(dice: &mut Dice) -> Value {
    let (mut bodies, mut joints) = (vec![floor()], Vec::new());
    for bridge in 0..12 {
        let (planks, z) = (dice.count(12, 30), 6.0 * f64::from(bridge) - 36.0);
        let pin =
            |at: u32| Triple::new(0.5 * f64::from(at), 8.0 - 0.25 * (PI * f64::from(at) / f64::from(planks)).sin(), z);
        let plank = |at: u32| if (1..=planks).contains(&at) { format!("plank {bridge} {at}") } else { "world".into() };
        for at in 0..=planks {
            joints.push(hinge(
                format!("pin {bridge} {at}"),
                [&plank(at), &plank(at + 1)],
                pin(at).into(),
                [0.0, 0.0, 1.0],
            ));
        }
        for at in 1..=planks {
            let middle = ((pin(at - 1) + pin(at)) / 2.0).into();
            bodies.push(body(plank(at), middle, cuboid([0.45, 0.08, 2.0])).with(json!({ "mass": 20 })));
        }
        for quarter in 1..4 {
            let (place, mass) = ([0.125 * f64::from(planks * quarter), 8.6, z], dice.evenly(20.0, 500.0));
            bodies.push(body(format!("load {bridge} {quarter}"), place, cube(0.8)).with(json!({ "mass": mass })));
        }
    }
    jointed(4.0, bodies, joints)
}
