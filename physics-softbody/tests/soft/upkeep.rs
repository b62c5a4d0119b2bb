//! The same bits everywhere, no allocation, other people's solvers, and no world.

use physics_collision::{ColliderSet, Placement};
use physics_core::BodySet;
use physics_joints::JointSet;
use physics_softbody::SoftBodySet;
use physics_solvers::{Dynamics, Limit, Problem, Report, Solver, Workers};

use crate::kit::*;

fn mixed(config: WorldConfig, cells: u32, shift: f64) -> World {
    let mut world = World::new(config.sleep(false)).unwrap();
    world.add_body(Body::fixed().at([shift, 0.0, 0.0]).collider(Collider::plane())).unwrap();
    world.add_body(Body::dynamic().at([shift, 0.25, 0.0]).collider(Collider::cuboid([0.5; 3]))).unwrap();
    for soft in [
        sheet(2.0, 0.55, cells).bending(1e-5).self_collision(true).damping(3.0),
        jelly([0.0, 0.7, 0.0], 0.2).damping(3.0),
    ] {
        let id = world.add_soft_body(soft).unwrap();
        world.soft_body_mut(id).unwrap().teleport(Pose::default(), Pose::at([shift, 0.0, 0.0])).unwrap();
    }
    world
}

#[test]
fn threads_lanes_and_clones_give_the_same_bits() {
    for solver in SOLVERS {
        let hashes = [(1, Simd::Avx512), (2, Simd::Avx2), (1, Simd::Baseline)].map(|(threads, simd)| {
            let mut world =
                mixed(config(solver).threads(threads).simd(simd), if solver == "pgs" { 40 } else { 8 }, 0.0);
            run(&mut world, 0.15);
            let mut world = if threads == 2 { world.clone() } else { world };
            run(&mut world, 0.15);
            world.state_hash()
        });
        assert_eq!(hashes, [hashes[0]; 3], "{solver}");
    }
}

#[test]
fn far_from_the_origin_it_behaves_as_at_it() {
    let [here, there] = [0.0, 1e6].map(|shift| {
        let mut world = mixed(config("pgs"), 6, shift);
        run(&mut world, 0.25);
        Vec::from_iter(
            world.soft_bodies().flat_map(|soft| soft.positions()).map(|point| point - Point::new(shift, 0.0, 0.0)),
        )
    });
    assert!(here.iter().zip(there).all(|(a, b)| (a - b).norm() < 1e-3));
}

#[test]
fn a_steady_step_allocates_nothing() {
    for solver in SOLVERS {
        let mut world = mixed(config(solver), 6, 0.0);
        run(&mut world, 3.0);
        let counted = allocation_counter::measure(|| (0..10).for_each(|_| world.step(STEP).unwrap()));
        assert_eq!(counted.count_total, 0, "{solver}");
    }
}

/// Soft bodies at rest under a load: a rope, a jelly, a curtain, a drape and a hammock.
fn resting(solver: &str, scene: usize) -> World {
    let (mut world, _) = with_floor(config(solver).sleep(false));
    let mut add = |body: Body| world.add_body(body.linear_damping(8.0).angular_damping(8.0)).unwrap();
    let soft = match scene {
        0 => {
            let load = add(Body::dynamic().at([0.0, 1.0, 0.0]).mass(20.0));
            rope([0.0, 2.0, 0.0], [0.0, 1.0, 0.0], 10).pins([0]).attach(10, load)
        }
        1 => {
            add(Body::dynamic().at([0.0, 0.51, 0.0]).collider(Collider::cuboid([0.2; 3])));
            jelly([0.0, 0.205, 0.0], 0.4)
        }
        2 => SoftBody::grid([0.0, 2.0, 0.0], [1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [4; 2]).unwrap().pins([0, 4]),
        3 => {
            add(Body::fixed().collider(Collider::sphere(0.5)));
            sheet(0.8, 0.51, 4)
        }
        _ => {
            add(Body::dynamic().at([0.0, 1.11, 0.0]).mass(5.0).collider(Collider::sphere(0.1)));
            sheet(1.0, 1.0, 4).pins(rim(4))
        }
    };
    world.add_soft_body(soft.damping(8.0)).unwrap();
    run(&mut world, 2.0);
    world
}

#[test]
fn a_change_of_solver_moves_nothing() {
    for (from, scene) in SOLVERS.into_iter().flat_map(|from| (0..5).map(move |scene| (from, scene))) {
        let world = resting(from, scene);
        let after = |solver: &str| {
            let mut world = world.clone();
            world.set_solver(SolverConfig::named(solver)).unwrap();
            let places = |world: &World| Vec::from_iter(world.soft_bodies().flat_map(|soft| soft.positions()));
            Vec::from_iter((0..15).flat_map(|_| (run(&mut world, STEP), places(&world)).1))
        };
        let same = after(from);
        let moved = SOLVERS.map(|to| after(to).iter().zip(&same).map(|(a, b)| (a - b).norm()).fold(0.0, f64::max));
        assert!(moved.iter().all(|&way| way < 1.5e-3), "scene {scene} from {from}: {moved:?}");
    }
}

/// Sequential impulses on the public view. It knows nothing of particles.
#[derive(Clone)]
struct Plain;

impl Solver for Plain {
    fn solve(&self, problem: &mut Problem<'_>, workers: &Workers<'_>) -> physics_world::Result<Report> {
        let substep = problem.cut(8, workers);
        for _ in 0..8 {
            problem.accelerate(workers);
            let mut constraints = problem.constraints(workers);
            constraints.iter().flat_map(|constraint| constraint.rows()).for_each(|row| row.push(problem, row.impulse));
            for _ in 0..4 {
                for constraint in &mut constraints {
                    for index in 0..constraint.rows().len() {
                        let (before, row) = (
                            Vec::from_iter(constraint.rows().iter().map(|row| row.impulse)),
                            &mut constraint.rows_mut()[index],
                        );
                        let is_open = row.error > 0.0 && row.limit == Limit::Between(0.0, f32::INFINITY);
                        let (erp, cfm) = row.erp_and_cfm(substep).unwrap_or((if is_open { 1.0 } else { 0.2 }, 0.0));
                        let miss =
                            row.speed(problem) - row.target_speed + (erp * row.error + cfm * row.impulse) / substep;
                        row.impulse -= miss / (row.inverse_mass(problem) + cfm / substep).max(1e-9);
                        constraint.project();
                        constraint
                            .rows()
                            .iter()
                            .zip(before)
                            .for_each(|(row, before)| row.push(problem, row.impulse - before));
                    }
                }
            }
            problem.record(&constraints);
            problem.advance(workers);
        }
        Ok(Report::new(8, 32, 0.0))
    }
}

#[test]
fn an_outside_solver_hangs_cloth_and_carries_weight() {
    physics_world::register_solver("plain", &[], |_| Ok(Plain)).unwrap();
    let (mut world, floor) = with_floor(config("plain").sleep(false));
    let curtain = |x: f64| {
        SoftBody::grid([x, 3.0, 0.0], [1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [3; 2]).unwrap().pins(0..4).damping(10.0)
    };
    let [rigid, elastic] = [curtain(2.0), curtain(4.0).stiffness(100.0)].map(|soft| world.add_soft_body(soft).unwrap());
    world.add_soft_body(SoftBody::cuboid([0.0, 0.105, 0.0], [0.4, 0.2, 0.4], [1; 3]).unwrap().damping(10.0)).unwrap();
    world.add_body(Body::dynamic().at([0.0, 0.32, 0.0]).collider(Collider::cuboid([0.2; 3]))).unwrap();
    run(&mut world, 1.5);
    near("inextensible", heights(&world, rigid)[0], 2.0, 1e-3);
    near("elastic", (12..16).map(|vertex| at(&world, elastic, vertex).y).sum::<f64>() / 4.0, 2.0 - G / 200.0, 3e-3);
    near("load", world.body(floor).unwrap().contact_force().y, -40.0 * G, 4.0);
}

#[test]
fn with_no_world_a_rope_hangs_from_a_jointed_body_down_to_a_floor() {
    for solver in SOLVERS {
        let (mut bodies, mut joints, mut soft, mut colliders) =
            (BodySet::new(), JointSet::new(), SoftBodySet::new(), ColliderSet::new());
        colliders.insert(Collider::plane(), Placement::fixed(Pose::default())).unwrap();
        let bob = bodies.insert(physics_core::Body::dynamic().at([0.0, 1.0, 0.0]).mass(1.0)).unwrap();
        let hook = joints.insert(Ball::new([0.0, 1.5, 0.0]).between(None, bob), &mut bodies).unwrap();
        let tail =
            soft.insert(rope([0.0, 1.0, 0.0], [1.5, 1.0, 0.0], 10).attach(0, bob).damping(5.0), &mut bodies).unwrap();
        let mut dynamics = Dynamics::new(SolverConfig::named(solver)).unwrap();
        let refusal = dynamics.step(STEP, &mut bodies, &mut [&mut joints, &mut JointSet::new()]).unwrap_err();
        assert_eq!(refusal.to_string(), "step: the number of joint sets is 2, but must be at most 1");
        for _ in 0..240 {
            dynamics.step(STEP, &mut bodies, &mut [&mut joints, &mut soft.among(&colliders)]).unwrap();
        }
        near(solver, soft.get(tail, &bodies).unwrap().position(10).unwrap().y, 0.005, 0.001);
        near(solver, joints.get(hook, &bodies).unwrap().force().y, 1.7 * G, 0.15 * G);
    }
}
