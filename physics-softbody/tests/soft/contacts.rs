//! Soft bodies against rigid shapes, each other and themselves.

use crate::kit::*;

fn square_mesh(half: f32, cells: u32) -> Collider {
    let mut world = empty("pgs");
    let grid = world.add_soft_body(sheet(2.0 * f64::from(half), 0.0, cells)).unwrap();
    let grid = world.soft_body(grid).unwrap();
    Collider::mesh(grid.positions(), grid.triangles().to_vec())
}

fn shapes() -> Vec<(&'static str, Collider, f64)> {
    let (vertices, triangles) = Shape::cuboid([0.5; 3]).unwrap().triangles();
    vec![
        ("sphere", Collider::sphere(0.25), 0.25),
        ("box", Collider::cuboid([0.5; 3]), 0.25),
        ("capsule", Collider::capsule(0.15, 0.2), 0.25),
        ("cylinder", Collider::cylinder(0.25, 0.5), 0.25),
        ("cone", Collider::cone(0.4, 0.5), 0.25),
        ("hull", Collider::hull(vertices.clone()), 0.25),
        ("closed mesh", Collider::mesh(vertices, triangles), 0.25),
        ("open mesh", square_mesh(0.25, 2), 0.0),
        ("heightfield", Collider::heightfield([[0.0; 3], [0.0, 0.25, 0.0], [0.0; 3]], [1.0; 2]), 0.25),
        ("plane", Collider::plane(), 0.0),
    ]
}

/// The height of the first thing under a point.
fn top(world: &World, x: f64, z: f64) -> Option<RayHit> {
    world.cast_ray(&Ray::new([x, 9.0, z], [0.0, -1.0, 0.0]), &QueryFilter::new()).unwrap()
}

#[test]
fn coarse_cloth_covers_every_shape_with_no_vertex_over_its_top() {
    for (index, (name, collider, height)) in shapes().into_iter().enumerate() {
        let solver = SOLVERS[index % 4];
        for solver in ["pgs", solver] {
            let mut world = empty(solver);
            world.add_body(Body::fixed().at([0.02, 0.0, 0.03]).collider(collider.clone().friction(1.0))).unwrap();
            world.add_soft_body(sheet(1.6, 0.6, 7).stiffness(500.0).friction(1.0).damping(2.0)).unwrap();
            run(&mut world, 1.2);
            let Some(RayHit::Soft(hit)) = top(&world, 0.02, 0.03) else { panic!("{name} shows under {solver}") };
            assert!((height..height + 0.08).contains(&hit.point.y), "{name} under {solver}: {}", hit.point.y);
        }
    }
}

#[test]
fn a_small_shape_rests_in_one_triangle_of_a_net() {
    for solver in SOLVERS {
        for collider in [Collider::sphere(0.03), Collider::cuboid([0.06; 3]), Collider::capsule(0.02, 0.03)] {
            let mut world = empty(solver);
            world.add_soft_body(sheet(2.0, 0.0, 4).stiffness(3000.0).pins(rim(4)).damping(8.0)).unwrap();
            let body = Body::dynamic().at([0.15, 0.8, 0.12]).mass(0.1).linear_damping(1.0).angular_damping(5.0);
            let body = world.add_body(body.collider(collider)).unwrap();
            run(&mut world, 2.5);
            near(solver, mean(&mut world, |world| world.body(body).unwrap().contact_force().y), 0.1 * G, 0.1);
            assert!(world.body(body).unwrap().position().y > -0.2, "{solver}");
        }
    }
}

#[test]
fn a_fast_sheet_stops_at_a_thin_mesh_and_a_fast_ball_at_a_sheet() {
    for solver in SOLVERS {
        let mut world = empty(solver);
        world.add_body(Body::fixed().collider(square_mesh(3.0, 5))).unwrap();
        let sheet_id = world.add_soft_body(sheet(1.0, 2.0, 5).velocity([1.0, -60.0, 0.0])).unwrap();
        for _ in 0..20 {
            run(&mut world, STEP);
            assert!(heights(&world, sheet_id)[0] > 0.0, "{solver}");
        }

        let mut world = weightless(solver);
        world.add_soft_body(sheet(2.0, 0.0, 6).stiffness(2e4).pins(rim(6))).unwrap();
        let ball = Body::dynamic().at([0.1, 2.0, 0.15]).velocity([0.0, -40.0, 0.0]).mass(0.05);
        let ball = world.add_body(ball.collider(Collider::sphere(0.03))).unwrap();
        run(&mut world, 0.3);
        assert!(world.body(ball).unwrap().position().y > -0.1, "{solver}");
    }
}

#[test]
fn a_rug_slides_over_the_seams_of_a_mesh_by_coulombs_law() {
    for solver in SOLVERS {
        let mut world = empty(solver);
        world.add_body(Body::fixed().collider(square_mesh(4.0, 21).friction(0.2))).unwrap();
        let rug = world.add_soft_body(sheet(0.5, 0.005, 3).friction(0.2).velocity([2.4, 0.0, 1.8])).unwrap();
        run(&mut world, 2.0);
        let centre = world.soft_body(rug).unwrap().centre_of_mass();
        near(solver, centre.coords.xz().norm(), 9.0 / (0.4 * G), 0.03);
        near("height", heights(&world, rug)[1], 0.005, 0.001);
    }
}

#[test]
fn momentum_is_kept_between_rigid_and_soft_bodies() {
    for solver in SOLVERS {
        let mut world = weightless(solver);
        let ball = Body::dynamic().at([-0.6, 0.05, 0.02]).velocity([4.0, 0.0, 0.0]).mass(30.0);
        let ball = world.add_body(ball.collider(Collider::sphere(0.15))).unwrap();
        let last = [0.0, 0.6].map(|x| world.add_soft_body(jelly([x, 0.1 * x, 0.0], 0.4)).unwrap())[1];
        run(&mut world, 0.8);
        let total = world.soft_bodies().map(|soft| soft.momentum()).sum::<Vector>()
            + world.body(ball).unwrap().velocity() * 30.0;
        near(solver, (total - Vector::x() * 120.0).norm(), 0.0, 0.02);
        assert!(world.soft_body(last).unwrap().momentum().x > 30.0, "{solver}");
    }
}

#[test]
fn a_light_board_under_hundreds_of_particles_stays_level_and_passes_their_weight_on() {
    for solver in SOLVERS {
        let (mut world, floor) = with_floor(config(solver).sleep(false));
        let board = world
            .add_body(Body::dynamic().at([0.0, 0.025, 0.0]).mass(1.0).collider(Collider::cuboid([1.2, 0.05, 1.2])))
            .unwrap();
        world.add_soft_body(sheet(1.0, 0.07, 19).mass(10.0)).unwrap();
        run(&mut world, 0.7);
        near(solver, -world.body(floor).unwrap().contact_force().y, 11.0 * G, 1.0);
        let board = world.body(board).unwrap();
        // With no warm start, the pass over the velocities leaves some of a substep's fall under a heavier load.
        let most = if solver == "xpbd" { 5e-3 } else { 2e-3 };
        assert!(board.rotation().angle() < 1e-3 && board.velocity().norm() < most, "{solver}: {}", board.velocity());
    }
}

#[test]
fn a_moving_platform_carries_a_jelly() {
    for solver in SOLVERS {
        let mut world = empty(solver);
        let platform = Body::kinematic().at([0.0, -0.1, 0.0]).velocity([0.5, 0.3, 0.0]);
        world.add_body(platform.collider(Collider::cuboid([3.0, 0.2, 3.0]))).unwrap();
        let jelly = world.add_soft_body(jelly([0.0, 0.21, 0.0], 0.4).young(1e6)).unwrap();
        run(&mut world, 1.5);
        let jelly = world.soft_body(jelly).unwrap();
        near(solver, (jelly.momentum() / jelly.mass() - Vector::new(0.5, 0.3, 0.0)).norm(), 0.0, 0.03);
    }
}

#[test]
fn ropes_catch_each_other_and_a_bar_between_their_vertices() {
    for solver in SOLVERS {
        let mut world = empty(solver);
        world.add_soft_body(rope([-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], 3).pins([0, 3])).unwrap();
        let bar = Body::fixed().at([5.0, 0.0, 0.0]).collider(Collider::cuboid([2.0, 0.02, 0.02]));
        world.add_body(bar).unwrap();
        let ropes =
            [0.0, 5.0].map(|x| world.add_soft_body(rope([x, 0.3, -1.0], [x, 0.3, 1.0], 7).damping(3.0)).unwrap());
        run(&mut world, 1.5);
        ropes.into_iter().for_each(|rope| near(solver, heights(&world, rope)[1], 0.0, 0.15));
    }
}

#[test]
fn sheets_come_to_rest_a_thickness_apart() {
    for solver in SOLVERS {
        let (mut world, _) = with_floor(config(solver));
        // From higher up, a corner may fold over as it lands.
        let sheets = [(1.0, 4), (0.8, 5), (0.5, 2)]
            .map(|(edge, cells)| world.add_soft_body(sheet(edge, 0.3 * (1.1 - edge), cells).thickness(0.02)).unwrap());
        run(&mut world, 1.5);
        for (level, sheet) in (0..).zip(sheets) {
            heights(&world, sheet)
                .into_iter()
                .for_each(|height| near(solver, height, 0.01 + 0.02 * f64::from(level), 0.003));
        }
    }
}

#[test]
fn what_is_headed_past_the_rim_of_a_floor_is_not_pushed_into_the_wall_before_it() {
    for (solver, height) in SOLVERS.into_iter().flat_map(|solver| [0.02, 0.03, 0.05].map(|height| (solver, height))) {
        let mut world = weightless(solver);
        let floor = Collider::cuboid([2.0, 0.02, 2.0]).at([-0.98, -0.01, 0.0]);
        let wall = Collider::cuboid([0.02, 2.0, 2.0]).at([0.01, 0.98, 0.0]);
        world.add_body(Body::fixed().collider(floor).collider(wall)).unwrap();
        let stick = rope([-0.03, height, 0.0], [-0.03, height, 0.1], 1).velocity([14.0, -3.5, 0.0]).friction(0.0);
        let stick = world.add_soft_body(stick).unwrap();
        for _ in 0..4 {
            run(&mut world, STEP);
            assert!(fastest(&world, stick) < 3.6 && at(&world, stick, 0).x < -0.003, "{solver} from {height} m");
        }
    }
}

#[test]
fn an_overlap_at_the_start_throws_nothing() {
    for solver in SOLVERS {
        let (mut world, _) = with_floor(config(solver));
        let rug = world.add_soft_body(sheet(1.0, -0.1, 3)).unwrap();
        for _ in 0..60 {
            run(&mut world, STEP);
            assert!(heights(&world, rug)[1] < 0.015, "{solver}");
        }
        near(solver, heights(&world, rug)[0], 0.005, 0.001);
    }
}

/// The most memory that a sheet of 1 m and `cells` by `cells`, which is 0.2 m thick, holds in its first steps.
fn memory_of_thick_cloth(cells: u32) -> u64 {
    let mut world = weightless("pgs");
    world.add_soft_body(sheet(1.0, 0.0, cells).stiffness(10.0).thickness(0.2).self_collision(true)).unwrap();
    allocation_counter::measure(|| drop(run(&mut world, 2.0 * STEP))).bytes_max
}

#[test]
fn flat_cloth_that_is_thicker_than_its_cells_has_few_links_with_itself() {
    let each = [12, 36].map(|cells| memory_of_thick_cloth(cells) / u64::from(cells + 1).pow(2));
    assert!(each.iter().all(|&bytes| bytes < 10_000), "{each:?} bytes a vertex");
}

#[test]
fn a_strip_that_is_thicker_than_its_cells_rests_on_itself_at_its_thickness() {
    let (mut world, _) = with_floor(config("pgs"));
    let strip = SoftBody::grid([0.0, 0.03, 0.0], [0.0, 0.0, 0.09], [1.5, 0.0, 0.0], [3, 50]).unwrap();
    let strip = world.add_soft_body(strip.mass(0.2).damping(5.0).thickness(0.06).self_collision(true)).unwrap();
    // The far part is laid back over the near one, round a bend with a radius of 5 cm.
    let folded = Vec::from_iter(world.soft_body(strip).unwrap().positions().map(|point| {
        let turn = ((point.x - 0.8) / 0.05).clamp(0.0, std::f64::consts::PI);
        let back = (point.x - 0.8 - 0.05 * turn).max(0.0);
        [point.x.min(0.8) + 0.05 * turn.sin() - back, 0.08 - 0.05 * turn.cos(), point.z]
    }));
    world.soft_body_mut(strip).unwrap().set_positions(folded).unwrap();
    run(&mut world, 1.0);
    near("the height of the far end", at(&world, strip, 4 * 51 - 2).y, 0.09, 0.005);
}
