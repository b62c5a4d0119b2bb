use crate::*;

#[test]
fn an_elastic_rope_stretches_under_the_body_that_it_carries() {
    let mut world = World::new(config()).unwrap();
    let load = Body::dynamic().at([0.0, -2.0, 0.0]).mass(10.0).inertia([0.1; 3]).linear_damping(8.0);
    let load = world.add_body(load).unwrap();
    let rope = SoftBody::rope((0..=10).map(|i| [0.0, -0.2 * f64::from(i), 0.0]));
    world.add_soft_body(rope.mass(1.0).stiffness(2000.0).pins([0]).attach(10, load)).unwrap();
    run(&mut world, 3.0);
    near("stretch", -2.0 - position(&world, load).y, 10.5 * G * 2.0 / 2000.0, 3e-3);
}

#[test]
fn a_jelly_passes_its_load_to_the_floor() {
    let (mut world, floor) = with_floor(config());
    let jelly = SoftBody::cuboid([0.0, 0.11, 0.0], [0.6, 0.2, 0.6], [3, 1, 3]).unwrap();
    world.add_soft_body(jelly.mass(20.0).young(2e5).damping(6.0)).unwrap();
    let lid = Body::dynamic().at([0.0, 0.28, 0.0]).mass(15.0).collider(Collider::cuboid([0.5, 0.1, 0.5]));
    world.add_body(lid).unwrap();
    run(&mut world, 1.0);
    let mut mean = 0.0;
    for _ in 0..60 {
        world.step(STEP).unwrap();
        mean -= world.body(floor).unwrap().contact_force().y / (60.0 * G);
    }
    near("load", mean, 35.0, 0.1);
}

#[test]
fn a_ball_that_flies_into_cloth_shares_its_momentum() {
    let mut world = World::new(config().gravity([0.0; 3])).unwrap();
    let cloth = SoftBody::grid([-0.5, 0.0, -0.5], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [8, 8]).unwrap();
    let cloth = world.add_soft_body(cloth.mass(1.0).drag(0.0).damping(0.0)).unwrap();
    let ball = Body::dynamic().at([0.02, 0.3, 0.0]).mass(1.0).velocity([0.0, -2.0, 0.0]);
    let ball = world.add_body(ball.collider(Collider::sphere(0.2))).unwrap();
    run(&mut world, 0.5);
    let cloth = world.soft_body(cloth).unwrap();
    near("momentum", velocity(&world, ball).y + cloth.momentum().y, -2.0, 2e-3);
    assert!(cloth.momentum().y < -0.3);
}
