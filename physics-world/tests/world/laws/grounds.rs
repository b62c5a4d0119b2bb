//! Ground that is made of pieces acts as the surface that it stands for.

use super::*;

/// A slab whose top is at y = 0, made in any of the usual ways.
fn slab(dice: &mut Dice, size: Vector) -> Collider {
    let corner = |i: usize| Vector::from_fn(|axis, _| ((i >> (2 - axis) & 1) as f32 - 0.5) * size[axis]);
    let corners: Vec<_> = (0..8).map(corner).collect();
    let sides = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
    let triangles: Vec<_> = sides.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    let shape = match dice.below(3) {
        0 => Shape::cuboid(size),
        1 => Shape::hull(corners),
        _ => Shape::mesh(corners, triangles),
    };
    Collider::new(shape.unwrap()).at([0.0, -size.y / 2.0, 0.0]).friction(0.0)
}

/// The share of its speed that a parcel or a can keeps as it slides onto a slab that is a `step` of its height higher.
fn speed_kept_past_a_crack(dice: &mut Dice, config: WorldConfig, step: f32) -> f32 {
    let (mut world, length) = (World::new(config).unwrap(), dice.between(0.1, 2.0));
    let (height, speed) = (length * dice.between(0.2, 0.6), dice.between(0.5, 20.0) * length.sqrt());
    let (start, crack) = (1.5 * length + 0.1 * speed, length * dice.between(0.003, 0.2));
    let size = Vector::new(2.0 * (start + length), length * dice.between(0.3, 1.0), 4.0 * length);
    for (side, level) in [(-0.5, 0.0), (0.5, step * height)] {
        let ground = dice.immovable().at([f64::from(side * (size.x + crack)), level.into(), 0.0]);
        world.add_body(ground.collider(slab(dice, size))).unwrap();
    }
    let shape = [Shape::cuboid([length, height, length]), Shape::cylinder(length / 2.0, height)];
    let collider = Collider::new(shape[dice.below(2) as usize].clone().unwrap()).friction(0.0);
    let body = Body::dynamic().at([f64::from(-start), f64::from(height / 2.0), 0.0]).collider(collider);
    let turn = physics_world::math::rotation_by(Vector::y() * dice.between(0.001, 1.5));
    let body = world.add_body(body.rotated(turn)).unwrap();
    run(&mut world, 0.5);
    world.body_mut(body).unwrap().set_velocity([speed, 0.0, 0.0]).unwrap();
    run(&mut world, 1.8 * start / speed);
    velocity(&world, body).x / speed
}

#[test]
fn what_slides_crosses_a_crack_between_level_slabs() {
    holds([0.05; 4], |dice, config| 1.0 - speed_kept_past_a_crack(dice, config, 0.0));
}

#[test]
fn what_slides_is_stopped_by_a_low_step() {
    holds([0.8; 4], |dice, config| speed_kept_past_a_crack(dice, config, 0.1));
}

#[test]
fn nothing_climbs_a_step_of_a_millimetre_or_two_for_free() {
    holds([0.0; 4], |dice, config| {
        let (mut world, size, step) = (with_floor(config).0, dice.between(0.05, 0.3), dice.between(0.0012, 0.002));
        let slab = Collider::cuboid([2.0, 1.0, 2.0]).at([1.0, step - 0.5, 0.0]);
        world.add_body(Body::fixed().collider(slab.friction(0.0))).unwrap();
        let shape = [Collider::sphere(size / 2.0), Collider::cuboid([size; 3])][dice.below(2) as usize].clone();
        let start =
            Body::dynamic().at([-size, size / 2.0, 0.0].map(f64::from)).velocity([0.5 * (G * step).sqrt(), 0.0, 0.0]);
        let body = world.add_body(start.collider(shape.friction(0.0))).unwrap();
        largest(record(&mut world, 6.0, |world| position(world, body).x as f32))
    });
}

#[test]
fn a_crate_crosses_a_bevelled_joint() {
    holds([0.02; 4], |dice, config| {
        let (mut world, size, speed) = (World::new(config).unwrap(), dice.between(0.2, 1.0), dice.between(1.0, 6.0));
        let (width, slope) = (size * dice.between(0.005, 0.05), dice.between(0.25, 1.5));
        for side in [-1.0f32, 1.0] {
            let outline = [[width, 0.0], [0.0, -width * slope], [0.0, -0.5], [8.0, -0.5], [8.0, 0.0]];
            let corners = outline.into_iter().flat_map(|[x, y]| [-2.0, 2.0].map(|z| Vector::new(side * x, y, z)));
            let slab = Collider::new(Shape::hull(corners.collect::<Vec<_>>()).unwrap()).friction(0.0);
            world.add_body(Body::fixed().collider(slab)).unwrap();
        }
        let start = Body::dynamic().at([-f64::from(size + 0.3 * speed), f64::from(size / 2.0), 0.0]);
        let body = world.add_body(start.velocity([speed, 0.0, 0.0]).collider(Collider::cuboid([size; 3]))).unwrap();
        largest(record(&mut world, 0.3 + size / speed, |world| velocity(world, body).y))
    });
}

#[test]
fn a_lid_lands_on_ledges_that_are_narrower_than_contacts_give() {
    holds([0.002; 4], |dice, config| {
        let (mut world, size) = (World::new(config).unwrap(), dice.between(0.2, 1.0));
        let wall = f64::from(size / 2.0 + 0.05 - dice.between(0.001, 0.002));
        for x in [-wall, wall] {
            world.add_body(Body::fixed().at([x, -0.5, 0.0]).collider(Collider::cuboid([0.1, 1.0, 2.0]))).unwrap();
        }
        let lid = Body::dynamic().at([0.0, f64::from(0.05 + dice.between(0.02, 0.3)), 0.0]);
        let lid = world.add_body(lid.collider(Collider::cuboid([size, 0.1, size]))).unwrap();
        run(&mut world, 1.0);
        0.05 - position(&world, lid).y as f32
    });
}

#[test]
fn a_crate_slides_past_the_side_of_a_ramp_in_the_same_mesh() {
    holds([0.02; 4], |dice, config| {
        let (mut world, size, speed) = (World::new(config).unwrap(), dice.between(0.2, 1.0), dice.between(1.0, 8.0));
        let (foot, top) = (size + 0.2 * speed, dice.between(0.4, 2.0));
        let outline = [[-2.0, 0.0, 4.0], [30.0, 0.0, 4.0], [foot, 0.0, 1.0], [foot + 3.0, top, 1.0]];
        let vertices: Vec<_> =
            outline.into_iter().flat_map(|[x, y, z]| [Vector::new(x, y, -z), Vector::new(x, y, z)]).collect();
        let ground = Shape::mesh(vertices, vec![[0, 1, 3], [0, 3, 2], [4, 5, 7], [4, 7, 6]]).unwrap();
        world.add_body(Body::fixed().collider(Collider::new(ground).friction(0.0))).unwrap();
        let start = Body::dynamic().at([0.0, size / 2.0, 1.0 + size * (0.5 + dice.between(0.01, 0.1))].map(f64::from));
        let body = world.add_body(start.velocity([speed, 0.0, 0.0]).collider(Collider::cuboid([size; 3]))).unwrap();
        largest(record(&mut world, 0.4 + size / speed, |world| velocity(world, body).y))
    });
}

/// The energy of something round that swings for 10 s in a finely meshed pipe, after each step and over its first.
fn energies_in_a_pipe(dice: &mut Dice, config: WorldConfig, radius: f32) -> Vec<f32> {
    let mut world = World::new(config).unwrap();
    let (facets, own, angle) =
        (dice.between(60.0, 500.0) as u32, radius * dice.between(0.03, 0.12), dice.between(0.2, 1.0));
    let on_circle = |angle: f32, reach: f32| Vector::new(reach * angle.sin(), radius - reach * angle.cos(), 0.0);
    let rim = |i: u32| on_circle(3.0 * ((i / 2) as f32 / facets as f32 - 0.5), radius);
    let vertices: Vec<_> = (0..2 * facets + 2).map(|i| rim(i) + Vector::z() * [-5.0, 5.0][i as usize % 2]).collect();
    let triangles: Vec<_> = (0..facets).flat_map(|i| [[0, 1, 2], [1, 3, 2]].map(|it| it.map(|k| 2 * i + k))).collect();
    let pipe = Collider::new(Shape::mesh(vertices, triangles).unwrap()).friction(1.0);
    world.add_body(dice.immovable().collider(pipe)).unwrap();
    let shape = [Shape::sphere(own), Shape::capsule(own, 2.0 * own), Shape::cylinder(own, 2.0 * own)];
    let collider = Collider::new(shape[dice.below(3) as usize].clone().unwrap()).friction(1.0);
    let lying = physics_world::math::rotation_by(Vector::x() * std::f32::consts::FRAC_PI_2);
    let start = on_circle(angle, radius - 1.01 * own).cast::<f64>();
    world.add_body(Body::dynamic().at(start).rotated(lying).mass(1.0).collider(collider)).unwrap();
    let energies = record(&mut world, 10.0, |world| energy(world) - G * own);
    energies.iter().map(|energy| energy / energies[0]).collect()
}

#[test]
fn what_rolls_in_a_finely_meshed_pipe_gains_no_energy() {
    // Each facet that a penalty meets is a new spring, which comes a little compressed.
    holds([1.02, 1.02, 1.02, 1.06], |dice, config| {
        let radius = dice.between(0.3, 5.0);
        largest(energies_in_a_pipe(dice, config, radius))
    });
}

#[test]
fn what_rolls_in_a_wide_pipe_loses_only_a_little_at_each_facet() {
    // At the coarsest, the facets themselves take a quarter.
    holds([0.35; 4], |dice, config| 1.0 - energies_in_a_pipe(dice, config, 5.0).last().unwrap());
}
