//! Joints, effort and odd steps.

use physics_world::Skeleton;

use super::*;

/// The figure is how much further the top of a column strays with a slack rope in it, in m.
#[test]
fn an_idle_joint_does_no_harm() {
    holds([0.005; 4], |dice, config| {
        let (count, edge) = (4 + dice.below(10), dice.between(0.3, 1.5));
        let (place, roped) =
            (|level: u32| [0.0, f64::from(edge) * (f64::from(level) + 0.5), 0.0], 1 + dice.below(count - 1));
        let [bare, joined] = [false, true].map(|has_rope| {
            let (mut world, _) = with_floor(config.clone());
            let boxes = (0..count).map(|level| Body::dynamic().at(place(level)).collider(Collider::cuboid([edge; 3])));
            let boxes = world.add_bodies(boxes).unwrap();
            if has_rope {
                let rope = Distance::new(place(roped - 1), place(roped)).limits(0.0..=100.0);
                world.add_joint(rope.between(boxes[roped as usize - 1], boxes[roped as usize]).collide(true)).unwrap();
            }
            run(&mut world, 1.0);
            (position(&world, boxes[count as usize - 1]) - Point::from(place(count - 1))).norm() as f32
        });
        joined - bare
    });
}

/// The figure is the momentum that a car loses to a weld, over the weld's breaking load for two steps.
#[test]
fn a_joint_that_breaks_passes_on_no_more_than_its_breaking_load() {
    holds([1.0; 4], |dice, config| {
        let (mut world, pace, strength) =
            (World::new(config.gravity([0.0; 3])).unwrap(), dice.between(3.0, 30.0), dice.between(200.0, 2000.0));
        let car = cube([-2.0, 0.0, 0.0]).mass(1200.0).velocity([pace, 0.0, 0.0]);
        let ids = world.add_bodies([car, cube([0.0; 3]).mass(dice.between(5.0, 50.0))]).unwrap();
        world.add_joint(Fixed::new([0.0; 3]).between(None, ids[1]).break_force(strength)).unwrap();
        run(&mut world, 0.6);
        let momentum: f32 = dynamic_bodies(&world).map(|body| body.mass() * body.velocity().x).sum();
        (1200.0 * pace - momentum) / (2.0 * strength * STEP)
    });
}

/// The figure is the fastest that a limb moves afterwards, in m/s.
#[test]
fn one_odd_step_throws_no_resting_ragdoll() {
    holds([0.3; 4], |dice, config| {
        let (mut world, _) = with_floor(config);
        let lying = physics_world::math::rotation_by([1.57, 0.0, 0.0]);
        world
            .add_ragdoll(&Skeleton::humanoid(dice.between(1.0, 2.0), 70.0).at([0.0, 0.3, 0.0]).rotated(lying))
            .unwrap();
        run(&mut world, 2.5);
        world.step(dice.between(2e-7, 5e-3)).unwrap();
        largest(record(&mut world, 0.3, fastest))
    });
}

#[test]
fn a_box_carries_ten_thousand_times_its_mass() {
    let (mut world, _) = with_floor(config("pgs").sleep(false));
    let ids = world.add_bodies([cube([0.0, 0.5, 0.0]).mass(1.0), cube([0.1, 1.6, 0.05]).mass(1e4)]).unwrap();
    run(&mut world, 3.0);
    near("height", position(&world, ids[1]).y, 1.5, 0.002);
    near("speed", fastest(&world), 0.0, 0.002);
}

#[test]
fn a_column_of_fifty_stands() {
    let ((mut world, _), mut dice) = (with_floor(config("pgs").sleep(false)), Dice::new(1));
    let level = |level: u32| {
        cube([0.0; 3]).at(point(dice.direction().xz().insert_row(1, 0.0) * 0.01 + Vector::y() * (level as f32 + 0.5)))
    };
    let top = world.add_bodies((0..50).map(level)).unwrap()[49];
    run(&mut world, 20.0);
    near("stray", (position(&world, top) - Point::new(0.0, 49.5, 0.0)).norm(), 0.0, 0.05);
}

#[test]
fn the_worlds_budget_bounds_the_work_of_a_step() {
    let [small, large] = [1500, 100_000].map(|budget| {
        let solver = SolverConfig::pgs().setting("world_budget", budget).setting("direct", false);
        let (mut world, _) = with_floor(config("pgs").solver(solver));
        for x in (0..40).map(|i| 3.0 * f64::from(i) - 60.0) {
            world.add_bodies([cube([x, 0.5, 0.0]).mass(1.0), cube([x, 1.5, 0.0]).mass(3000.0)]).unwrap();
        }
        // A unit of the budget is a constraint in eight sweeps.
        largest(record(&mut world, 1.0, |world| world.stats().solver.work as f32 / 8.0))
    });
    assert!(small < 1500.0 && large > 1500.0, "{small}, {large}");
}

/// The figure is the error in the cube's speed, over that of a free fall.
#[test]
fn a_weak_gripper_lets_a_cube_slide() {
    holds([0.1, 0.05, 0.35, 0.3], |dice, config| {
        let (mut world, mass, share) = (World::new(config).unwrap(), dice.between(0.1, 10.0), dice.between(0.4, 0.85));
        let held = Body::dynamic().mass(mass).collider(Collider::cuboid([0.1; 3]).friction(0.5));
        let held = world.add_body(held).unwrap();
        for side in [-1.0, 1.0] {
            let finger = Body::dynamic()
                .at([0.06 * side, 0.0, 0.0])
                .mass(0.1)
                .collider(Collider::cuboid([0.02, 2.0, 0.2]).friction(0.5));
            let finger = world.add_body(finger).unwrap();
            let slider = Slider::new([0.06 * side, 0.0, 0.0], [-side as f32, 0.0, 0.0])
                .motor(Motor::speed(0.2, share * mass * G));
            world.add_joint(slider.between(None, finger)).unwrap();
        }
        run(&mut world, 0.3);
        (velocity(&world, held).y / (0.3 * G) + 1.0 - share).abs()
    });
}

#[test]
fn a_chain_at_rest_holds_with_a_steady_force_and_does_not_snap() {
    for (load, strength) in [(1.0, 1.5), (100.0, 2.0)] {
        let (mut world, weight) = (World::new(config("pgs").sleep(false)).unwrap(), (0.9 + load) * G);
        let (mut above, mut joints) = (None, Vec::new());
        for index in 0..10 {
            let link =
                Body::dynamic().at([0.0, -0.1 - 0.2 * f64::from(index), 0.0]).mass(if index < 9 { 0.1 } else { load });
            let link = world.add_body(link.collider(Collider::cuboid([0.04, 0.18, 0.04]))).unwrap();
            let joint = Ball::new([0.0, -0.2 * f64::from(index), 0.0]).between(above.replace(link), link);
            joints.push(world.add_joint(joint.break_force(strength * weight)).unwrap());
        }
        run(&mut world, 0.5);
        let off =
            record(&mut world, 1.0, |world| (world.joint(joints[0]).unwrap().force().norm() / weight - 1.0).abs());
        near("change of force", largest(off), 0.0, 0.05);
    }
}

#[test]
fn a_chain_that_snaps_taut_holds_beside_hundreds_of_stacks() -> physics_world::Result<()> {
    let mut world = World::new(WorldConfig::default().sleep(false))?;
    world.add_body(Body::fixed().collider(Collider::plane()))?;
    for index in 0..1024 {
        let place = [20.0 + 1.5 * f64::from(index / 4 % 16), 0.5 + f64::from(index % 4), 1.5 * f64::from(index / 64)];
        let density = if index % 4 == 3 { 8000.0 } else { 500.0 };
        world.add_body(Body::dynamic().at(place).collider(Collider::cuboid([1.0; 3]).density(density)))?;
    }
    // Twenty links of 20 cm hang in a V, with a load at the end.
    let pin = |index: u32| [0.02 * f64::from(index), 10.0 - 0.199 * f64::from(index.min(20 - index)), 0.0];
    let mut last = None;
    for index in 0..=20 {
        let (place, mass) = match index {
            20 => (pin(20), 1000.0),
            _ => ([0, 1, 2].map(|axis| (pin(index)[axis] + pin(index + 1)[axis]) / 2.0), 0.2),
        };
        let link = world.add_body(Body::dynamic().at(place).mass(mass).inertia([0.004 * f64::from(mass); 3]))?;
        world.add_joint(Ball::new(pin(index)).between(last.replace(link), link))?;
    }
    for _ in 0..100 {
        world.step(1.0 / 60.0)?;
        let reach =
            last.map(|load| world.body(load)).transpose()?.map(|load| (load.position() - Point::from(pin(0))).norm());
        assert!(reach.is_some_and(|reach| reach < 4.04), "{reach:?} at {} s", world.time());
    }
    Ok(())
}

/// Planks of 20 kg on hinges, half a metre apart and with a sag of a quarter of one, and a crate over the middle.
fn add_bridge(world: &mut World, planks: u32, z: f64, load: f32) -> physics_world::Result<BodyId> {
    let pin = |index: u32| {
        let along = f64::from(index) / f64::from(planks);
        [0.5 * f64::from(index), 8.0 - along * (1.0 - along), z]
    };
    let mut last = None;
    for index in 0..planks {
        let middle = [0, 1, 2].map(|axis| (pin(index)[axis] + pin(index + 1)[axis]) / 2.0);
        let plank =
            world.add_body(Body::dynamic().at(middle).mass(20.0).collider(Collider::cuboid([0.45, 0.08, 2.0])))?;
        world.add_joint(Hinge::new(pin(index), [0.0, 0.0, 1.0]).between(last.replace(plank), plank))?;
    }
    if let Some(last) = last {
        world.add_joint(Hinge::new(pin(planks), [0.0, 0.0, 1.0]).between(None, last))?;
    }
    world.add_body(
        Body::dynamic().at([0.25 * f64::from(planks), 8.3, z]).mass(load).collider(Collider::cuboid([0.8; 3])),
    )
}

fn widest_gap(world: &World) -> f32 {
    largest(world.joints().map(|joint| Vector::from(joint.offsets()).norm()))
}

#[test]
fn a_taut_bridge_is_stable_in_long_substeps() -> physics_world::Result<()> {
    for (substeps, planks, load) in [(1, 14, 100.0), (2, 14, 500.0), (2, 24, 300.0)] {
        let solver = SolverConfig::pgs().substeps(substeps).setting("direct", "always");
        let mut world = World::new(config("pgs").solver(solver).sleep(false))?;
        let crate_ = add_bridge(&mut world, planks, 0.0, load)?;
        run(&mut world, 3.0);
        near("the widest gap", largest(record(&mut world, 1.0, widest_gap)), 0.0, 1e-3);
        near("the crate's height", position(&world, crate_).y, 8.15, 0.1);
    }
    Ok(())
}

#[test]
fn many_bridges_spare_substeps_while_they_are_calm_and_hold_under_a_blow() -> physics_world::Result<()> {
    let mut world = World::new(config("pgs").sleep(false))?;
    let crates: Result<Vec<_>, _> =
        (0..12).map(|n| add_bridge(&mut world, 14 + n, 4.0 * f64::from(n), 300.0)).collect();
    run(&mut world, 2.0);
    let substeps = |world: &World| world.stats().solver.hard_islands.iter().map(|island| island.substeps).min();
    assert_eq!(substeps(&world), Some(2));
    for crate_ in crates? {
        world.body_mut(crate_)?.set_velocity([0.0, 4.0, 0.0])?;
    }
    near("the widest gap", largest(record(&mut world, 2.0, widest_gap)), 0.0, 0.01);
    near("the gap in the end", widest_gap(&world), 0.0, 5e-4);
    Ok(())
}

#[test]
fn a_weld_with_a_stiff_spring_holds_still() -> physics_world::Result<()> {
    for solver in ["pgs", "jacobi", "xpbd"] {
        let mut world = World::new(config(solver).sleep(false))?;
        let bar = Body::dynamic().at([0.25, 0.0, 0.0]).mass(1.0).collider(Collider::cuboid([0.5, 0.05, 0.05]));
        let bar = world.add_body(bar)?;
        world.add_joint(Fixed::new([0.0; 3]).between(None, bar).softness(Softness::spring(1e5, 100.0)))?;
        near(solver, largest(record(&mut world, 1.0, fastest)), 0.0, 0.1);
    }
    Ok(())
}

/// The torque is slight beside the weight on the bearing, and reaches the brake through a weld.
#[test]
fn a_brake_slips_under_any_torque_past_its_own() {
    for (load, brake, share) in [(500.0, 5.0, 4.0), (2000.0, 5.0, 1.5), (100.0, 0.5, 1.1), (500.0, 20.0, 0.9)] {
        for is_motor in [false, true] {
            let (mut world, up) = (World::new(config("pgs").sleep(false)).unwrap(), [0.0, 1.0, 0.0]);
            let ball = |x: f64, mass: f32| Body::dynamic().at([x, 0.0, 0.0]).mass(mass).collider(Collider::sphere(0.1));
            let [arm, weight] = [ball(0.5, 10.0), ball(1.0, load)].map(|body| world.add_body(body).unwrap());
            let hinge = Hinge::new([0.0; 3], up);
            let hinge = if is_motor { hinge.motor(Motor::speed(0.0, brake)) } else { hinge.friction(brake) };
            world.add_joint(hinge.between(None, arm)).unwrap();
            world.add_joint(Fixed::new([1.0, 0.0, 0.0]).between(arm, weight)).unwrap();
            for _ in 0..180 {
                world.body_mut(weight).unwrap().apply_torque([0.0, share * brake, 0.0]).unwrap();
                run(&mut world, STEP);
            }
            let unit = 3.0 * brake / (10.0 * 0.254 + load * 1.004);
            let spin = world.body(weight).unwrap().angular_velocity().y / unit;
            near(&format!("{load} kg at {share} of {brake} N m"), spin, (share - 1.0).max(0.0), 0.01);
        }
    }
}
