//! A small body that is shot spinning at taut cloth gains no energy, and does not get through.

use crate::kit::*;

/// A ball, a brick, a capsule, a cylinder, a rod or a card, about twice this `size` long.
fn missile(kind: u32, size: f32) -> Collider {
    match kind {
        0 => Collider::sphere(size),
        1 => Collider::cuboid([2.0 * size, 0.9 * size, 1.7 * size]),
        2 => Collider::capsule(0.6 * size, 2.0 * size),
        3 => Collider::cylinder(size, size),
        4 => Collider::cuboid([4.0 * size, size / 4.0, size / 4.0]),
        _ => Collider::cuboid([4.0 * size, size / 5.0, 2.0 * size]),
    }
}

/// All but the elastic energy, which starts at zero, in J. The body has this `mass`.
fn energy(world: &World, body: BodyId, soft: SoftBodyId, mass: f64) -> f64 {
    let (body, soft) = (world.body(body).unwrap(), world.soft_body(soft).unwrap());
    let lift = mass * body.position().y + f64::from(soft.mass()) * soft.centre_of_mass().y;
    f64::from(body.kinetic_energy() + soft.kinetic_energy()) + G * lift
}

#[test]
fn a_spinning_shot_at_taut_cloth_gains_no_energy_and_stays_on_its_side() {
    for solver in SOLVERS {
        for draw in 0..36 {
            let spread = |salt: u32, low: f64, high: f64| drawn(draw, salt, low.ln(), high.ln()).exp();
            let (size, mass, speed) = (spread(2, 0.015, 0.06), spread(3, 0.05, 3.0), spread(5, 7.0, 22.0));
            let (mut world, cells, slant) =
                (empty(solver), [4, 10, 14][draw as usize / 6 % 3], drawn(draw, 7, 0.0, 1.1));
            let cloth = sheet(2.0, 0.0, cells).mass(4.0).pins(rim(cells));
            let soft = world.add_soft_body(if draw < 18 { cloth } else { cloth.stiffness(2e4) }).unwrap();
            let any =
                |salts: [u32; 3], most: f64| Vector::from(salts.map(|salt| drawn(draw, salt, -most, most) as f32));
            let body = Body::dynamic().at([-0.4, 0.3, drawn(draw, 11, -0.2, 0.2)]).mass(mass as f32);
            let body = body.rotated(Rotation::new(any([13, 17, 19], 2.0))).angular_velocity(any([23, 29, 31], 45.0));
            let body = body.velocity([speed * slant.sin(), -speed * slant.cos(), 0.0].map(|part| part as f32));
            let body = world.add_body(body.collider(missile(draw % 6, size as f32))).unwrap();
            let start = energy(&world, body, soft, mass);
            for _ in 0..12 {
                world.step(STEP).unwrap();
                let (now, at) = (energy(&world, body, soft, mass), world.body(body).unwrap().position());
                assert!(now < 1.05 * start, "{solver}, draw {draw}: {start} J have become {now}");
                let is_through = at.xz().coords.amax() < 0.9 && at.y < heights(&world, soft)[0];
                assert!(!is_through, "{solver}, draw {draw}: it is under the cloth");
            }
        }
    }
}
