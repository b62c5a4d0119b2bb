//! A world records its edits, and the scene that it gives plays them again.

use physics_world::prelude::*;
use physics_world::scene::{Format, Scene, Simulation};
use physics_world::{ActivityRegion, ForceField, Probe, Result};

use crate::program::{DROP, Desk};

const STEP: f32 = 1.0 / 60.0;

fn floored() -> World {
    let mut world = World::new(WorldConfig::default().threads(1)).unwrap();
    world.add_body(Body::fixed().collider(Collider::plane())).unwrap();
    world
}

fn cube(at: [f64; 3]) -> Body {
    Body::dynamic().at(at).mass(10.0).collider(Collider::cuboid([0.5; 3]))
}

/// Calls `edit` before each step.
fn record(world: &mut World, steps: u32, mut edit: impl FnMut(&mut World, u32) -> Result<()>) -> Scene {
    world.start_recording().unwrap();
    for step in 0..steps {
        edit(world, step).and_then(|()| world.step(STEP)).unwrap();
    }
    world.finish_recording("play").unwrap()
}

/// Through a file's text.
fn replay(scene: &Scene) -> Simulation {
    let mut simulation = Scene::parse("play", scene.to_text(Format::Toml), Format::Toml).unwrap().start().unwrap();
    while !simulation.is_finished() {
        simulation.step().unwrap();
    }
    simulation
}

#[track_caller]
fn assert_replays(world: &World, scene: &Scene, tolerance: f64) {
    let again = replay(scene);
    let counts = |world: &World| {
        [
            world.body_count(),
            world.joint_count(),
            world.soft_body_count(),
            world.vehicles().count(),
            world.waters().count(),
        ]
    };
    assert_eq!(counts(again.world()), counts(world));
    for body in world.bodies() {
        let twin = again.world().body(again.bodies().id(&body.id().to_string()).unwrap()).unwrap();
        let turn = f64::from((twin.rotation().inverse() * body.rotation()).imag().norm());
        let apart = (twin.position() - body.position()).norm() + turn;
        assert!(apart <= tolerance, "{} ends {apart} m away", body.id());
        assert_eq!((twin.is_enabled(), twin.is_asleep()), (body.is_enabled(), body.is_asleep()), "{}", body.id());
    }
    for soft in world.soft_bodies() {
        let twin = again.world().soft_body(again.soft_bodies().id(&soft.id().to_string()).unwrap()).unwrap();
        let apart = twin.positions().zip(soft.positions()).map(|(a, b)| (a - b).norm()).fold(0.0, f64::max);
        assert!(apart <= tolerance, "{} ends {apart} m away", soft.id());
    }
}

#[test]
fn edits_to_bodies_are_replayed() {
    let mut world = floored();
    let ids = world.add_bodies((0..8).map(|i| cube([3.0 * f64::from(i), 0.25, 0.0]))).unwrap();
    let lift = world.add_body(Body::kinematic().at([0.0, 0.0, 9.0]).collider(Collider::cuboid([1.0; 3]))).unwrap();
    let floor = world.bodies().next().unwrap().id();
    let scene = record(&mut world, 90, |world, step| {
        let time = f64::from(step) / 60.0;
        world.body_mut(lift)?.set_target(Pose::at([time, time * time, 9.0]))?;
        world.body_mut(ids[0])?.apply_force_at([0.0, 120.0, 0.0], [0.01, 1.0, 0.0])?;
        match step {
            5 => world.body_mut(ids[1])?.apply_impulse_at([0.0, 90.0, 0.0], [3.1, 0.25, 0.0]),
            10 => world.body_mut(ids[2])?.set_mass(2.0).and(world.body_mut(ids[2])?.apply_impulse([0.0, 20.0, 0.0])),
            15 => world.body_mut(ids[2])?.set_linear_damping(2.0).and(world.body_mut(ids[2])?.set_gravity_scale(0.5)),
            20 => world.body_mut(ids[3])?.set_position([9.0, 4.0, 0.0]),
            25 => world.body_mut(ids[3]).map(|mut body| body.set_enabled(false)),
            30 => world.set_pair_ignored(ids[4], floor, true),
            35 => world.add_collider(ids[5], Collider::cuboid([0.6, 0.52, 0.6])).map(drop),
            40 => world.remove_body(ids[6]),
            45 => world.body_mut(ids[1])?.set_mass_properties(MassProperties::from_moments(3.0, [1.0, 2.0, 2.5])),
            50 => world.body_mut(ids[1])?.apply_angular_impulse([0.0, 1.0, 0.0]),
            60 => world.body_mut(ids[1])?.reset_mass(),
            70 => world.explode(Explosion::new([21.0, -0.0, 0.6], 1.0, 300.0)).map(drop),
            _ => Ok(()),
        }
    });
    assert!(world.body(ids[4]).unwrap().position().y < -1.0);
    assert_replays(&world, &scene, 1e-4);
}

#[test]
fn what_is_added_comes_in_when_it_was_added() {
    let mut world = floored();
    let post = world.add_body(cube([0.0, 9.0, 0.0])).unwrap();
    let scene = record(&mut world, 70, |world, step| {
        match step {
            10 => {
                let ball = world.add_body(cube([5.0, 3.0, 0.0]))?;
                world.body_mut(ball)?.apply_impulse([0.0, 30.0, 0.0])?;
                world.body_mut(ball)?.apply_force([600.0, 0.0, 0.0])?;
                world.explode(Explosion::new([5.0, 2.0, 0.0], 2.0, 100.0))?;
            }
            20 => {
                let at = world.body(post)?.position();
                world.add_joint(Hinge::new([at.x + 1.0, at.y, at.z], [0.0, 0.0, 1.0]).between(None, post))?;
            }
            30 => {
                let at = world.body(post)?.position();
                let rope = SoftBody::rope((0..5).map(|i| [at.x, at.y - 0.2 * f64::from(i), at.z]));
                world.add_soft_body(rope.mask(0).attach(0, post))?;
            }
            35 => drop(world.add_water(Water::new([4.0; 3]).at([6.0, 4.0, 0.0]))?),
            40 => drop(world.add_character(Character::new(0.3, 1.8).at([-5.0, 2.0, 0.0]))?),
            45 => drop(world.add_ragdoll(&Skeleton::humanoid(1.8, 70.0).at([0.0, 4.0, 9.0]))?),
            50 => {
                let chassis = world.add_body(cube([0.0, 0.6, -9.0]))?;
                let wheels = [[-1.0, -1.0], [1.0, -1.0], [0.0, 1.0]].map(|[x, z]| VehicleWheel::new([x, -0.3, z], 0.3));
                world.add_vehicle(Vehicle::new(chassis).wheels(wheels))?;
            }
            _ => {}
        }
        Ok(())
    });
    assert_replays(&world, &scene, 1e-3);
}

#[test]
fn a_late_joint_starts_from_where_its_bodies_have_turned_to() {
    let mut world = World::new(WorldConfig::default().threads(1).gravity([0.0; 3])).unwrap();
    let spinner = |(x, spin): (f64, f32)| cube([x, 0.0, 0.0]).angular_velocity([0.0, 0.0, spin]);
    let ids = world.add_bodies([(0.0, 9.0), (2.0, -4.0), (4.0, 7.0), (6.0, 3.0), (8.0, 0.0)].map(spinner)).unwrap();
    world.body_mut(ids[4]).unwrap().set_velocity([0.0, 1.0, 0.0]).unwrap();
    let scene = record(&mut world, 80, |world, step| {
        let z = [0.0, 0.0, 1.0];
        if step == 40 {
            world.add_joint(Gear::new(z, z, 2.0).between(ids[0], ids[1]))?;
            world.add_joint(Hinge::new([4.0, 0.0, 0.0], z).limits(-1.0..=2.0).between(None, ids[2]))?;
            world.add_joint(RackAndPinion::new([6.0, 0.0, 0.0], z, [0.0, 1.0, 0.0], 2.0).between(ids[4], ids[3]))?;
        }
        Ok(())
    });
    assert_replays(&world, &scene, 1e-3);
}

#[test]
fn characters_and_vehicles_are_steered_as_they_were() {
    let mut world = floored();
    let hero = world.add_character(Character::new(0.3, 1.8).at([9.0, 0.0, 0.0])).unwrap();
    let chassis = Body::dynamic().at([0.0, 0.6, 0.0]).mass(900.0).collider(Collider::cuboid([1.6, 0.4, 3.0]));
    let wheel = |[x, z]: [f32; 2]| VehicleWheel::new([x, -0.3, z], 0.3).steered(z < 0.0).driven(true);
    let car = Vehicle::new(world.add_body(chassis).unwrap())
        .wheels([[-0.8, -1.2], [0.8, -1.2], [-0.8, 1.2], [0.8, 1.2]].map(wheel));
    let (car, pond) =
        (world.add_vehicle(car).unwrap(), world.add_water(Water::new([2.0; 3]).at([-9.0, 1.0, 0.0])).unwrap());
    world.add_body(cube([-9.0, 1.0, 0.0])).unwrap();
    let scene = record(&mut world, 120, |world, step| {
        let time = step as f32 / 60.0;
        world.character_mut(hero)?.walk([time.cos(), 0.0, time.sin()])?;
        world.vehicle_mut(car)?.steer(0.3 * time.sin())?;
        match step {
            0 => world.vehicle_mut(car)?.drive(1500.0),
            10 => world.character_mut(hero)?.teleport([12.0, 0.0, 0.0]),
            20 => world.character_mut(hero)?.set_height(1.0).map(drop),
            30 => world.modify_water(pond, |water| water.at([-9.0, 2.0, 0.0]).flow([0.3, 0.0, 0.0])),
            60 => world.vehicle_mut(car)?.drive(0.0).and(world.vehicle_mut(car)?.brake_wheel(3, 2000.0)),
            70 => world.vehicle_mut(car)?.modify_wheel(3, |wheel| wheel.friction(0.1)),
            80 => world.character_mut(hero)?.jump(5.0),
            90 => world.character_mut(hero)?.apply_impulse([100.0, 0.0, 0.0]),
            100 => world.character_mut(hero)?.modify(|character| character.gravity(2.0)),
            _ => Ok(()),
        }
    });
    assert_replays(&world, &scene, 1e-4);
}

#[test]
fn joints_and_soft_bodies_change_as_they_did() {
    let mut world = floored();
    let [door, held] = [0.0, 5.0].map(|x| world.add_body(cube([x, 3.0, 0.0])).unwrap());
    let hinge = world.add_joint(Hinge::new([1.0, 3.0, 0.0], [0.0, 1.0, 0.0]).between(None, door)).unwrap();
    let grab = world.add_joint(Grab::new([5.0, 3.0, 0.0]).between(None, held)).unwrap();
    let rope = SoftBody::rope((0..6).map(|i| [9.0, 9.0 - 0.2 * f64::from(i), 0.0])).pins([0]).damping(1.0);
    let rope = world.add_soft_body(rope).unwrap();
    let scene = record(&mut world, 80, |world, step| {
        let way = f64::from(step) / 100.0;
        world.joint_mut(grab)?.modify(|grab: Grab| grab.target([5.0 + way, 3.0, 0.0]))?;
        if step < 50 {
            world.soft_body_mut(rope)?.move_pin(0, [9.0 + way, 9.0, 0.0])?;
            world.soft_body_mut(rope)?.apply_force(5, [0.0, 0.0, 0.5])?;
        }
        match step {
            5 => world.joint_mut(hinge)?.modify(|hinge: Hinge| hinge.motor(Motor::speed(2.0, 500.0))),
            20 => world.soft_body_mut(rope)?.apply_impulse(3, [0.05, 0.0, 0.0]),
            30 => world.joint_mut(hinge)?.modify(|hinge: Hinge| hinge.motor(None).friction(3.0)),
            40 => world.soft_body_mut(rope)?.set_damping(3.0),
            50 => world.soft_body_mut(rope)?.teleport(Pose::default(), Pose::at([0.0, 1.0, 0.0])),
            60 => world.soft_body_mut(rope)?.release(0),
            70 => world.remove_joint(hinge),
            _ => Ok(()),
        }
    });
    assert_replays(&world, &scene, 1e-3);
}

#[test]
fn the_worlds_own_settings_are_replayed() {
    let mut world = floored();
    world.add_bodies([cube([0.0, 20.0, 0.0]), cube([100.0, 20.0, 0.0])]).unwrap();
    world.set_activity_region(ActivityRegion::new([[0.0; 3]], 50.0)).unwrap();
    let scene = record(&mut world, 60, |world, step| match step {
        10 => world.set_gravity([1.0, -3.0, 0.0]),
        20 => world.add_field(Attractor::new([0.0, 30.0, 0.0], 200.0)).map(drop),
        30 => world.set_activity_region(None),
        40 => world.set_sleep(false).and(world.set_solver(SolverConfig::xpbd())),
        _ => Ok(()),
    });
    assert_replays(&world, &scene, 1e-6);
    let again = replay(&scene);
    assert_eq!((again.world().solver().kind(), again.world().sleep().enabled, again.rate()), ("xpbd", false, 60.0));
}

#[test]
fn recording_changes_no_bit_and_a_rollback_takes_it_back() {
    let play = |is_recorded: bool| {
        let mut world = floored();
        let id = world.add_body(cube([0.0, 2.0, 0.0])).unwrap();
        is_recorded.then(|| world.start_recording().unwrap());
        let push = |world: &mut World, force: f32| {
            world.body_mut(id).unwrap().apply_force([force, 0.0, 0.0]).and_then(|()| world.step(STEP)).unwrap();
        };
        (0..10).for_each(|_| push(&mut world, 50.0));
        let confirmed = world.snapshot();
        (0..10).for_each(|_| push(&mut world, 900.0));
        world.restore(&confirmed);
        (0..10).for_each(|_| push(&mut world, -50.0));
        world
    };
    let mut world = play(true);
    assert_eq!(world.state_hash(), play(false).state_hash());
    let scene = world.finish_recording("play").unwrap();
    assert_eq!(scene.start().unwrap().last_step(), 20);
    assert_replays(&world, &scene, 0.0);
    assert!(world.finish_recording("play").unwrap_err().to_string().contains("not recording"));
}

#[test]
fn what_no_scene_can_hold_is_named() {
    #[derive(Clone, Debug)]
    struct Breeze;
    impl ForceField for Breeze {
        fn force(&self, _: &Probe) -> Vector {
            Vector::x()
        }
    }
    let mut world = floored();
    world.start_recording().unwrap();
    world.step(STEP).and_then(|()| world.add_field(Breeze)).and_then(|_| world.step(STEP)).unwrap();
    let message = world.finish_recording("play").unwrap_err().to_string();
    assert!(message.contains("field 0, at step 1"), "{message}");
}

#[test]
fn the_commands_replay_a_play_through() {
    let mut world = floored();
    let scene = record(&mut world, 40, |world, step| match step {
        20 => world.add_body(cube([0.0, 0.15, 0.0])).map(drop),
        _ => Ok(()),
    });
    let desk = Desk::new().with("play.json", scene.to_text(Format::Json));
    // Only the body that the game added, 100 mm deep, overlaps anything.
    let table = desk.run("bench play.json --solver pgs --no-sweep --rounds 1 --out .");
    let results: physics_bench::Results = serde_json::from_str(&desk.read("results.json")).unwrap();
    assert!((0.03..=0.1).contains(&results.scenes[0].trials[0].penetration.unwrap()), "{table}");
    desk.run("view play.json --out view.html");
    desk.fails("tune play.json --max-penetration 1um --solver pgs --search-time 1s", 1, &["no setting"]);
}

#[test]
fn a_wrong_action_is_refused_before_the_run() {
    let mistakes = [
        ("do = 'set'\nbody = 'crate'\ntarget = { position = [0, 0, 0] }", "kinematic"),
        ("do = 'set'\nbody = 'crate'\ninertia = [1, 1, 1]", "mass is missing"),
        ("do = 'set'\nbody = 'crate'\nlinear_damping = -1", "linear_damping"),
        ("do = 'set'\nbody = 'crate'\ncollide = ['flor']", "`floor`"),
        ("do = 'set'\nbody = 'crate'\ncollider = [{ shape = 'sphere', radius = -1 }]", "radius"),
        ("do = 'world'\nworld = { rate = 30 }", "whole scene"),
        ("do = 'region'\npoints = [[0, 0, 0]]", "distance is missing"),
    ];
    for (keys, word) in mistakes {
        let desk = Desk::new().with("wrong.toml", format!("{DROP}[[action]]\ntime = 0.5\n{keys}"));
        desk.fails("run wrong.toml", 2, &["wrong.toml:", "action", word]);
    }
}
