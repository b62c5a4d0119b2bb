//! What each solver promises, and the effort that hard islands get.

use physics_world::nalgebra::{DMatrix, DVector};
use physics_world::register_solver;
use physics_world::solvers::{Limit, Problem, Report, Row, Solver, Workers};

use crate::rigid::*;

fn under(solver: SolverConfig) -> World {
    with_floor(WorldConfig::default().solver(solver).sleep(false).threads(1)).0
}

/// A tonne, about to land on a box of a kilogram.
fn heavy_on_light(world: &mut World) -> BodyId {
    world.add_body(cube([-20.0, 0.5, 0.0]).mass(1.0)).unwrap();
    world.add_body(cube([-19.9, 1.6, 0.05]).mass(1000.0)).unwrap()
}

#[test]
fn jacobi_does_not_depend_on_the_order_of_its_rows_and_pgs_does() {
    let difference = |solver: SolverConfig| {
        let [plain, shuffled] = [solver.clone(), solver.setting("shuffle", 5)].map(|solver| {
            let mut world = under(solver.substeps(4));
            pyramid(&mut world, 8);
            run(&mut world, 0.05);
            world
        });
        plain.bodies().zip(shuffled.bodies()).map(|(a, b)| (a.velocity() - b.velocity()).norm()).fold(0.0, f32::max)
    };
    near("jacobi", difference(SolverConfig::jacobi()), 0.0, 1e-5);
    assert!(difference(SolverConfig::pgs()) > 1e-3);
}

#[test]
fn only_the_hard_island_is_raised_and_in_the_step_of_the_blow() {
    let mut world = under(SolverConfig::pgs());
    pyramid(&mut world, 2);
    let heavy = heavy_on_light(&mut world);
    for _ in 0..120 {
        world.step(STEP).unwrap();
        assert!(position(&world, heavy).y > 1.49);
    }
    let stats = &world.stats().solver;
    assert_eq!((stats.islands, stats.hard_islands.len()), (2, 1));
    let hard = stats.hard_islands[0];
    assert!(hard.raised && hard.bodies == 2 && hard.direct && hard.error <= 1.0, "{hard:?}");

    world.remove_body(heavy).unwrap();
    run(&mut world, 4.0);
    assert_eq!((world.stats().solver.substeps, world.stats().solver.hard_islands.len()), (4, 0));
}

#[test]
fn a_number_of_substeps_and_a_budget_are_obeyed_and_the_miss_is_reported() {
    for (solver, substeps) in
        [(SolverConfig::pgs().substeps(7), 7), (SolverConfig::pgs().setting("budget", 4).setting("direct", false), 8)]
    {
        let mut world = under(solver);
        heavy_on_light(&mut world);
        run(&mut world, 0.25);
        let stats = &world.stats().solver;
        assert!(stats.substeps == substeps && stats.hard_islands[0].error > 1.0, "{stats:?}");
    }
}

#[test]
fn only_baumgarte_turns_an_overlap_into_speed() {
    for (stabilization, flies) in [("soft", false), ("split-impulse", false), ("baumgarte", true)] {
        let solver = SolverConfig::pgs().setting("stabilization", stabilization);
        let mut world = World::new(WorldConfig::default().solver(solver).gravity([0.0; 3])).unwrap();
        let [left, right] = [0.0, 0.7].map(|x| world.add_body(ball([x, 0.0, 0.0])).unwrap());
        run(&mut world, 1.0);
        assert!(position(&world, right).x - position(&world, left).x > 0.995, "{stabilization}");
        assert_eq!(velocity(&world, right).norm() > 0.01, flies, "{stabilization}");
    }
}

#[test]
fn a_stack_sags_more_without_warm_starting() {
    let [warm, cold] = [true, false].map(|warm_start| {
        let mut world = under(SolverConfig::pgs().substeps(4).setting("warm_start", warm_start));
        let top = *pyramid(&mut world, 8).last().unwrap();
        run(&mut world, 2.0);
        7.5 - position(&world, top).y
    });
    assert!(warm < 0.01 && cold > 2.0 * warm, "{warm} m and {cold} m");
}

#[test]
fn penalty_refuses_a_step_that_it_cannot_keep_stable() {
    let mut world = under(SolverConfig::penalty());
    let steel = Collider::sphere(0.5).softness(Softness::spring(1e12, 0.0));
    let body = world.add_body(Body::dynamic().at([0.0, 0.5, 0.0]).mass(0.01).collider(steel)).unwrap();
    let message = world.step(STEP).unwrap_err().to_string();
    assert!(message.contains("max_substeps"), "{message}");
    assert_eq!(position(&world, body).y, 0.5);
}

/// Assembles `J M⁻¹ Jᵀ` over all rows that can push, and solves it at once. That is right while every one does push.
#[derive(Clone)]
struct Global;

impl Solver for Global {
    fn solve(&self, problem: &mut Problem<'_>, workers: &Workers<'_>) -> physics_world::Result<Report> {
        let step = problem.cut(1, workers);
        problem.accelerate(workers);
        let mut constraints = problem.constraints(workers);
        let all = constraints.iter_mut().flat_map(|constraint| constraint.rows_mut());
        let mut rows: Vec<&mut Row> = all.filter(|row| matches!(row.limit, Limit::Between(..))).collect();

        let size = 6 * problem.body_count();
        let (mut jacobian, mut inverse_mass) = (DMatrix::zeros(rows.len(), size), DMatrix::zeros(size, size));
        for body in 0..problem.body_count() {
            inverse_mass
                .fixed_view_mut::<6, 6>(6 * body, 6 * body)
                .copy_from(&problem.inverse_mass(body).cast::<f64>());
        }
        for (index, row) in rows.iter().enumerate() {
            for term in row.terms() {
                jacobian
                    .fixed_view_mut::<1, 6>(index, 6 * term.body)
                    .copy_from(&term.jacobian.cast::<f64>().transpose());
            }
        }
        let wanted = rows.iter().map(|row| f64::from(row.target_speed - row.speed(problem) - row.error / step));
        let matrix = &jacobian * inverse_mass * jacobian.transpose();
        let impulses = matrix.cholesky().unwrap().solve(&DVector::from_iterator(rows.len(), wanted));

        for (row, &impulse) in rows.iter_mut().zip(&impulses) {
            row.impulse = impulse as f32;
            row.push(problem, row.impulse);
        }
        problem.record(&constraints);
        problem.advance(workers);
        Ok(Report::new(1, 1, 0.0))
    }
}

/// Lets bodies fall through everything, in at most this many substeps.
#[derive(Clone)]
struct Careless(u32);

impl Solver for Careless {
    fn solve(&self, problem: &mut Problem<'_>, workers: &Workers<'_>) -> physics_world::Result<Report> {
        let substeps = problem.substeps(1);
        if substeps > self.0 {
            return Err(physics_world::Error::refused("careless", "too many substeps"));
        }
        problem.cut(substeps, workers);
        for _ in 0..substeps {
            problem.accelerate(workers);
            problem.advance(workers);
            problem.constraints(workers);
        }
        Ok(Report::new(substeps, 0, 0.0))
    }

    fn follows_effort(&self) -> bool {
        true
    }
}

#[test]
fn an_island_that_is_refused_more_effort_keeps_its_last_result() {
    register_solver("careless", &[], |_| Ok(Careless(1))).unwrap();
    let mut world = under(SolverConfig::named("careless"));
    let bob = world.add_body(ball([0.0, 5.0, 0.0]).velocity([0.0, -6.0, 0.0])).unwrap();
    world.add_joint(Ball::new([0.0, 6.0, 0.0]).between(None, bob)).unwrap();
    world.step(STEP).unwrap();
    let step = f64::from(STEP);
    assert!((position(&world, bob).y - (5.0 - (6.0 + 9.81 * step) * step)).abs() < 1e-5);
    let hard = world.stats().solver.hard_islands[0];
    assert!(hard.substeps == 1 && !hard.raised && hard.error > 1.0, "{hard:?}");
}

#[test]
fn the_view_is_enough_for_a_global_solver() {
    register_solver("global", &[], |_| Ok(Global)).unwrap();
    let (mut world, floor) = with_floor(config("global"));
    for (level, mass) in [1.0, 1000.0, 1.0, 500.0].into_iter().enumerate() {
        world.add_body(ball([0.0, 0.5 + level as f64, 0.0]).mass(mass)).unwrap();
    }
    let bob = world.add_body(ball([9.0, 5.0, 0.0]).mass(3.0)).unwrap();
    let cord = world.add_joint(Ball::new([9.0, 7.0, 0.0]).between(floor, bob)).unwrap();
    world.step(STEP).unwrap();
    near("load", -world.body(floor).unwrap().contact_force().y, 1502.0 * G, 0.5);
    near("cord", world.joint(cord).unwrap().force().y, 3.0 * G, 1e-3);
    assert!(world.bodies().all(|body| body.velocity().norm() < 1e-3));
}

#[test]
fn a_wall_too_large_for_more_effort_stands_and_loses_its_sag() {
    let mut world = under(SolverConfig::pgs());
    let top = *pyramid(&mut world, 40).last().unwrap();
    run(&mut world, 15.0);
    assert_eq!(world.stats().solver.substeps, 4);
    near("height", position(&world, top).y, 39.5, 0.03);
    near("lean", position(&world, top).z, 0.0, 0.01);
}

#[test]
fn stacks_start_in_balance_in_a_world_too_busy_for_more_effort() {
    let (mut world, _) = with_floor(config("pgs"));
    let mut tops = Vec::new();
    for stack in 0..200 {
        let (x, z, height) = (f64::from(stack % 20) * 2.0, f64::from(stack / 20) * 2.0, 8 + stack % 7);
        let top = (0..height).map(|level| world.add_body(cube([x, 0.5 + f64::from(level), z])).unwrap()).last();
        tops.push((top.unwrap(), f64::from(height) - 0.5));
    }
    for step in 0..120 {
        world.step(STEP).unwrap();
        // A stack that is granted effort must not hop, and one that has to give it up dips for a moment.
        let allowed = if (20..90).contains(&step) { -0.015..0.004 } else { -0.002..0.001 };
        for rise in tops.iter().map(|&(top, height)| position(&world, top).y - height) {
            assert!(allowed.contains(&rise), "{rise} m in step {step}");
        }
    }
}
