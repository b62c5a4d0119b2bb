//! Ragdolls, limp and driven.

use super::*;

under_every_solver!(a_few_on_stairs_keep_their_limits_and_sleep, holds_a_pose_and_follows_one);

/// How far the worst joint is past its limits in radians, and the worst one is apart in m.
fn excess(world: &World) -> [f32; 2] {
    let outside =
        |angle: f32, limits: Option<[f32; 2]>| limits.map_or(0.0, |[low, high]| (low - angle).max(angle - high));
    world.joints().fold([0.0; 2], |[angle, gap], joint| {
        let past = match (joint.get::<Ball>(), joint.get::<Hinge>()) {
            (Some(ball), _) => {
                outside(joint.angles()[0], ball.twist_limits).max(joint.position() - ball.swing_limit.unwrap())
            }
            (_, hinge) => outside(joint.position(), hinge.unwrap().angle.limits),
        };
        [angle.max(past), gap.max(Vector::from(joint.offsets()).norm())]
    })
}

fn a_few_on_stairs_keep_their_limits_and_sleep(mut world: World) -> Result<()> {
    // Its springs are sized for their own bodies. At the default, a slender limb's limit yields under the whole figure.
    if world.solver().kind() == "penalty" {
        world.set_solver(SolverConfig::named("penalty").setting("frequency", 240.0))?;
    }
    drop_on_stairs(world, 5)
}

#[test]
fn a_hundred_on_stairs_keep_their_limits_and_sleep() -> Result<()> {
    drop_on_stairs(empty(), 100)
}

fn drop_on_stairs(mut world: World, count: u8) -> Result<()> {
    floor(&mut world)?;
    for stair in (0..40u8).map(f32::from) {
        block(&mut world, [0.0, 0.1 + 0.2 * stair, 10.0 + 0.4 * stair], [80.0, 0.2, 20.0])?;
    }
    let skeleton = Skeleton::humanoid(1.8, 70.0);
    for (i, [across, along]) in
        (0..100u8).step_by(usize::from(100 / count)).map(|i| (f32::from(i), [i % 20, i / 20].map(f32::from)))
    {
        let turn = about(Vector::y(), 77.0 * i) * about(Vector::x(), 7.0 * i % 90.0);
        world.add_ragdoll(
            &skeleton.clone().at([3.5 * across - 35.0, 2.5 + 1.5 * along, 2.0 + 3.0 * along]).rotated(turn),
        )?;
    }
    let mut worst = [0f32; 2];
    while world.bodies().any(|body| body.kind() == BodyKind::Dynamic && !body.is_asleep()) {
        assert!(
            world.time() < 15.0,
            "{} bodies are still awake; worst {worst:?}, now {:?}",
            world.stats().awake_bodies,
            excess(&world)
        );
        world.step(STEP)?;
        let now = excess(&world);
        worst = [0, 1].map(|part| worst[part].max(now[part]));
    }
    println!("asleep at {} s, worst {worst:?}, at rest {:?}", world.time(), excess(&world));
    // At a hard landing `penalty` overshoots a limit, since its limits are springs.
    let overshoot = if world.solver().kind() == "penalty" { 0.3 } else { 0.15 };
    assert!(worst[0] < overshoot, "in the fall: {worst:?}");
    assert!(worst[1] < 0.02, "in the fall: {worst:?}");
    assert!(excess(&world)[0] < 0.02 && excess(&world)[1] < 0.003, "at rest: {:?}", excess(&world));
    Ok(())
}

fn holds_a_pose_and_follows_one(mut world: World) -> Result<()> {
    let doll = world.add_ragdoll(&Skeleton::humanoid(1.8, 70.0).rotated(about(Vector::y(), 50.0)))?;
    let (pelvis, muscles) = (doll.body("pelvis").unwrap(), Muscles::new(3000.0, 60.0));
    world.body_mut(pelvis)?.set_kind(BodyKind::Kinematic)?;
    let mut pose = doll.pose(&world)?;
    let error = |world: &World, pose: &[Rotation]| {
        doll.pose(world).map(|now| now.iter().zip(pose).map(|(now, aim)| now.angle_to(aim)).fold(0.0, f32::max))
    };
    for step in 0..=90u8 {
        for (bone, share) in
            [("left_thigh", 0.8), ("left_shin", -1.0), ("right_upper_arm", 0.9), ("right_forearm", 0.5)]
        {
            pose[doll.bone(bone).unwrap()] = about(Vector::x(), share * f32::from(step));
        }
        doll.follow(&mut world, &pose, muscles)?;
        world.step(STEP)?;
        near("the lag", error(&world, &pose)?, 0.0, 0.06);
    }
    doll.hold(&mut world, muscles)?;
    run(&mut world, 2.0)?;
    near("the sag", error(&world, &pose)?, 0.0, 0.06);
    doll.relax(&mut world)?;
    run(&mut world, 2.0)?;
    assert!(error(&world, &pose)? > 0.8);
    Ok(())
}

#[test]
fn a_humanoid_has_its_height_and_mass_and_starts_within_its_limits() -> Result<()> {
    let mut world = empty();
    let doll = world.add_ragdoll(&Skeleton::humanoid(1.2, 25.0))?;
    near("the mass", world.bodies().map(|body| body.mass()).sum::<f32>(), 25.0, 1e-3);
    let bounds = || world.colliders().iter().map(|collider| collider.bounds());
    near("the top", bounds().map(|(_, high)| high.y).fold(0.0, f64::max), 1.2, 1e-3);
    near("the soles", bounds().map(|(low, _)| low.y).fold(1.0, f64::min), 0.0, 1e-3);
    assert!(excess(&world).iter().all(|&excess| excess < 1e-5), "{:?}", excess(&world));
    world.remove_ragdoll(&doll);
    assert_eq!((world.body_count(), world.joint_count()), (0, 0));
    Ok(())
}

#[test]
fn a_bad_skeleton_leaves_nothing_behind() {
    let (mut world, bone) = (empty(), |name| Bone::new(name, [0.0; 3], [0.0, 1.0, 0.0], 0.1));
    for second in [bone("a"), bone("b").parent("c"), bone("b").mass(0.0), bone("b").parent("a").ball(9.0, 0.0..=0.0)] {
        assert!(world.add_ragdoll(&Skeleton::new([bone("a"), second])).is_err());
        assert_eq!((world.body_count(), world.joint_count()), (0, 0));
    }
}

#[test]
fn takes_a_pose_at_once_and_holds_only_the_bones_that_have_muscles() -> Result<()> {
    let mut world = empty();
    let plank = Shape::cuboid([0.05, 0.4, 0.2])?;
    let limb = |name: &str, z: f32| {
        Bone::new(name, [0.0, 0.0, z], [0.4, 0.0, z], 0.01).shape(plank.clone()).parent("post").friction(0.1)
    };
    let bones = [("left", -0.5), ("right", 0.5)].map(|(name, z)| limb(name, z).hinge([0.0, 0.0, 1.0], -2.0..=2.0));
    let post = Bone::new("post", [0.0, 0.0, -0.1], [0.0, 0.0, 0.1], 0.05);
    let doll = world.add_ragdoll(&Skeleton::new([post].into_iter().chain(bones)).at([0.0, 5.0, 0.0]))?;
    world.body_mut(doll.body("post").unwrap())?.set_kind(BodyKind::Fixed)?;
    near("a plank's mass", world.body(doll.body("left").unwrap())?.mass(), 4.0, 1e-3);

    let pose = [about(Vector::z(), 60.0); 3];
    doll.set_pose(&mut world, &pose)?;
    near("the turn at once", doll.pose(&world)?[1].angle_to(&pose[1]), 0.0, 1e-3);
    near("the joints' gap", excess(&world)[1], 0.0, 1e-5);
    doll.follow_each(&mut world, &pose, |name| (name == "left").then_some(Muscles::new(1000.0, 30.0)))?;
    run(&mut world, 0.5)?;
    let now = doll.pose(&world)?;
    assert!(now[1].angle_to(&pose[1]) < 0.01 && now[2].angle_to(&pose[2]) > 1.0, "{now:?}");
    assert!(doll.set_pose(&mut world, &pose[..2]).is_err());
    Ok(())
}
