//! Odd steps, runaways, bad callbacks and crowded pools.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use physics_world::solvers::{Problem, Report, Solver, Workers};
use physics_world::{Error, Probe, Result, register_solver};
use rayon::prelude::*;

use super::*;

#[test]
fn what_is_not_finite_is_refused_at_the_call() {
    let mut world = yard(config("pgs"), "pgs", 2).into_world();
    let id = world.bodies().nth(5).unwrap().id();
    let (soft, hero) = (world.soft_bodies().next().unwrap().id(), world.characters().next().unwrap().id());
    let (joint, car, before) =
        (world.joints().next().unwrap().id(), world.vehicles().next().unwrap().id(), world.state_hash());
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let (vector, point, up) = ([0.0, bad, 0.0], [0.0, f64::from(bad), 0.0], [0.0f32, 1.0, 0.0]);
        let turn = Rotation::new_unchecked([0.0, bad, 0.0, 1.0].into());
        let calls: [super::Call<'_>; 29] = [
            &|world| world.step(bad),
            &|world| world.set_gravity(vector),
            &|world| world.add_body(ball(point)).map(drop),
            &|world| world.add_body(ball([0.0; 3]).velocity(vector)).map(drop),
            &|world| world.add_bodies([ball([9.0; 3]), ball(point)]).map(drop),
            &|world| world.add_collider(id, Collider::sphere(1.0).at(vector)).map(drop),
            &|world| world.body_mut(id)?.set_position(point),
            &|world| world.body_mut(id)?.set_rotation(turn),
            &|world| world.body_mut(id)?.set_velocity(vector),
            &|world| world.body_mut(id)?.set_angular_velocity(vector),
            &|world| world.body_mut(id)?.set_mass(bad),
            &|world| world.body_mut(id)?.set_constant_force(vector),
            &|world| world.body_mut(id)?.apply_force(vector),
            &|world| world.body_mut(id)?.apply_force_at(up, point),
            &|world| world.body_mut(id)?.apply_torque(vector),
            &|world| world.body_mut(id)?.apply_impulse_at(vector, [0.0; 3]),
            &|world| world.body_mut(id)?.apply_angular_impulse(vector),
            &|world| world.add_joint(Hinge::new(point, up).between(None, id)).map(drop),
            &|world| world.joint_mut(joint)?.modify(|hinge: Hinge| hinge.motor(Motor::speed(bad, 1.0))),
            &|world| world.add_soft_body(SoftBody::rope([[0.0; 3], point])).map(drop),
            &|world| world.soft_body_mut(soft)?.apply_force(1, vector),
            &|world| world.soft_body_mut(soft)?.set_velocity(vector),
            &|world| world.soft_body_mut(soft)?.move_pin(1, point),
            &|world| world.character_mut(hero)?.walk(vector),
            &|world| world.vehicle_mut(car)?.drive(bad),
            &|world| world.add_field(Attractor::new(point, 1.0)).map(drop),
            &|world| world.add_water(Water::new([1.0; 3]).at(point)).map(drop),
            &|world| world.explode(Explosion::new([0.0; 3], 1.0, bad)).map(drop),
            &|world| world.cast_ray(&Ray::new(point, up), &QueryFilter::new()).map(drop),
        ];
        for (number, call) in calls.iter().enumerate() {
            assert!(matches!(call(&mut world), Err(Error::Invalid { .. })), "call {number} with {bad}");
            assert_eq!(world.state_hash(), before, "call {number} with {bad}");
        }
    }
}

#[test]
fn odd_time_steps_are_safe() {
    for solver in EVERY {
        let (mut world, _) = with_floor(config(solver).sleep(false));
        let top = *pyramid(&mut world, 3).last().unwrap();
        let bob = world.add_body(ball([9.0, 3.0, 0.0])).unwrap();
        world.add_joint(Ball::new([9.0, 5.0, 0.0]).between(None, bob)).unwrap();
        world.add_soft_body(SoftBody::rope([[-9.0, 5.0, 0.0], [-9.0, 4.0, 0.0]]).pins([0])).unwrap();
        run(&mut world, 0.5);
        let mut dice = fastrand::Rng::with_seed(1);
        let jitter = Vec::from_iter((0..60).map(|_| 1e-6f32.max(dice.f32().powi(3) / 20.0)));
        for steps in [&[0.0; 3][..], &[1e-9; 3], &[1e-7, STEP, 1e-6, STEP, 1e-4], &jitter, &[10.0; 2]] {
            for &step in steps.iter().chain(&[STEP; 30]) {
                // Springs cannot take a step that long, and say so.
                let refused = matches!(world.step(step), Err(Error::Refused { .. }));
                assert_eq!(refused, solver == "penalty" && step == 10.0);
                assert_finite(&world);
                assert!(world.bodies().all(|body| body.is_enabled()), "{solver}: a runaway in a step of {step} s");
            }
            // Soft contacts are as soft as the step is long, so 10 s shakes a stack. It stays above the floor.
            let tolerance = if steps[0] == 10.0 { 2.1 } else { 0.02 };
            for (body, at) in [(top, [1.0, 2.5, 0.0]), (bob, [9.0, 3.0, 0.0])] {
                let what = format!("{solver}: {body}'s shift after steps of {} s", steps[0]);
                near(&what, (position(&world, body) - Point::from(at)).norm(), 0, tolerance);
            }
        }
    }
}

/// Gives NaN wherever it can.
#[derive(Clone)]
struct Poison;

impl Joint for Poison {
    fn rows(&self, rows: &mut Rows<'_>) {
        rows.add(f32::NAN).linear(0, [1.0, 0.0, 0.0]);
        rows.add(0.1).linear(0, [f32::NAN; 3]).bounds(f32::NAN..=f32::NAN);
    }
}

#[test]
fn a_runaway_is_disabled_and_a_hundred_boxes_nearby_keep_their_bits() {
    type Spoil = fn(&mut World, BodyId) -> Result<()>;
    let spoilers: [(&str, bool, Spoil); 6] = [
        ("a speed", true, |world, id| world.body_mut(id)?.set_velocity([0.0, 1e17, 0.0])),
        ("a force", true, |world, id| world.body_mut(id)?.set_constant_force([0.0, -1e18, 0.0])),
        ("a torque", true, |world, id| world.body_mut(id)?.apply_torque([1e18, 0.0, 1e18])),
        ("a field", true, |world, _| {
            let field = |body: &Probe| Vector::repeat(if body.user_data == 1 { f32::NAN } else { 0.0 });
            world.add_field(field).map(drop)
        }),
        ("a joint", false, |world, id| world.add_joint(Poison.joining([id])).map(drop)),
        ("a hook", false, |world, _| {
            world.set_contact_hook(|contact| {
                assert!(contact.set_friction(f32::NAN).is_err() && contact.set_normal([f32::NAN; 3]).is_err());
                assert!(
                    contact.set_restitution(f32::NAN).is_err() && contact.set_surface_velocity([f32::NAN; 3]).is_err()
                );
            });
            Ok(())
        }),
    ];
    for solver in EVERY {
        let (mut calm, _) = with_floor(config(solver).sleep(false));
        let place = |i: u32| [f64::from(i % 10) * 1.5, 0.5 + f64::from(i / 50), f64::from(i / 10 % 5) * 1.5];
        let boxes = calm.add_bodies((0..100).map(place).map(cube)).unwrap();
        let victim =
            Body::dynamic().at([-2.0, 0.5, 0.0]).user_data(1).collider(Collider::cuboid([1.0; 3]).hooked(true));
        let victim = calm.add_body(victim).unwrap();
        run(&mut calm, 0.1);
        let start = calm.clone();
        run(&mut calm, 0.1);
        for (cause, runs_away, spoil) in spoilers {
            let mut world = start.clone();
            spoil(&mut world, victim).unwrap();
            let events = run(&mut world, 0.1);
            let reports =
                events.iter().filter(|event| matches!(event, Event::Runaway(it) if it.body == victim)).count();
            let outcome = (reports, world.body(victim).unwrap().is_enabled());
            assert_eq!(outcome, (runs_away.into(), !runs_away), "{solver}, {cause}");
            assert_finite(&world);
            assert_eq!(world.hash_bodies(boxes.clone()), calm.hash_bodies(boxes.clone()), "{solver}, {cause}");
            if world.fields().next().is_none() && world.joint_count() == 0 {
                through_bytes(&world.snapshot());
            }
        }
    }
}

#[test]
fn a_nan_on_one_body_does_not_take_its_island_with_it() {
    for solver in EVERY {
        let (mut world, _) = with_floor(config(solver));
        let boxes = pyramid(&mut world, 4);
        let top = boxes[boxes.len() - 1];
        world.body_mut(top).unwrap().set_user_data(1);
        run(&mut world, 0.2);
        world.add_field(|body: &Probe| Vector::repeat(if body.user_data == 1 { f32::NAN } else { 0.0 })).unwrap();
        run(&mut world, 0.2);
        assert_eq!(
            Vec::from_iter(world.bodies().filter(|body| !body.is_enabled()).map(|body| body.id())),
            [top],
            "{solver}"
        );
        near("a box of the base", position(&world, boxes[1]).y, 0.5, 0.02);
    }
}

#[derive(Clone)]
struct Panicking;

impl Solver for Panicking {
    fn solve(&self, _: &mut Problem<'_>, workers: &Workers<'_>) -> Result<Report> {
        workers.for_ranges(64, 1, |range| assert!(range.end < 64, "on purpose"));
        Ok(Report::default())
    }
}

impl Joint for Panicking {
    fn rows(&self, _: &mut Rows<'_>) {
        panic!("on purpose");
    }
}

#[test]
fn a_panic_reaches_the_caller_and_a_restore_puts_things_right() {
    register_solver("panicking", &[], |_| Ok(Panicking)).unwrap();
    let traps: [fn(&mut World, BodyId); 5] = [
        |world, _| world.set_contact_hook(|_| panic!("on purpose")),
        |world, _| world.set_pair_filter(|a, b| a.user_data() + b.user_data() == 0 || panic!("on purpose")),
        |world, _| {
            _ = world
                .add_field(|body: &Probe| if body.position.y > 40.0 { panic!("on purpose") } else { Vector::zeros() })
        },
        |world, top| _ = world.add_joint(Panicking.joining([top])),
        |world, _| world.set_solver(SolverConfig::named("panicking")).unwrap(),
    ];
    let (mut world, _) = with_floor(config("pgs").threads(4));
    let top = *pyramid(&mut world, 48).last().unwrap();
    run(&mut world, STEP);
    let snapshot = world.snapshot();
    let future = (run(&mut world, STEP), world.state_hash());
    for trap in traps {
        world.restore(&snapshot);
        trap(&mut world, top);
        let bait = Collider::sphere(0.5).hooked(true).user_data(1);
        world.add_body(Body::dynamic().at([-5.0, 0.5, 0.0]).collider(bait)).unwrap();
        let panic = catch_unwind(AssertUnwindSafe(|| world.step(STEP))).unwrap_err();
        assert_eq!(panic.downcast_ref::<&str>(), Some(&"on purpose"));
        assert_eq!(world.step(STEP), Err(Error::Interrupted));
        world.restore(&snapshot);
        assert_eq!((run(&mut world, STEP), world.state_hash()), future);
    }
}

#[test]
fn worlds_step_from_inside_any_pool() {
    let build = |config: WorldConfig| {
        let mut world = with_floor(config).0;
        heap(&mut world, 850);
        world
    };
    let finish = |mut world: World| (run(&mut world, 3.0 * STEP), world.state_hash()).1;
    let answer = finish(build(config("pgs")));
    let pool = |threads| Arc::new(rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for own in [pool(1), pool(3)] {
        // The pool that the caller is in, by default and by name; another that all share; and one of each world's own.
        let (shared, ambient) = (WorldConfig::default().threads(pool(2)), WorldConfig::default());
        let configs =
            [ambient.clone(), ambient.clone().threads(own.clone()), shared.clone(), shared, ambient.threads(2)];
        let hashes: Vec<u64> = own.install(|| configs.into_par_iter().map(build).map(finish).collect());
        assert_eq!(hashes, [answer; 5]);
    }
}
