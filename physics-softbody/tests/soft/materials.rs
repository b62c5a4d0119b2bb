//! Materials are in physical units, whatever the mesh and the solver.

use crate::kit::*;

#[test]
fn an_elastic_rope_and_sheet_grow_by_half_their_weight_over_their_stiffness() {
    for (solver, cells) in SOLVERS.into_iter().flat_map(|solver| [(solver, 4), (solver, 12)]) {
        let mut world = empty(solver);
        let sheet = SoftBody::grid([0.0; 3], [1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [cells; 2]).unwrap().pins(0..=cells);
        let rope = rope([3.0, 0.0, 0.0], [3.0, -1.0, 0.0], cells).pins([0]);
        for soft in [sheet, rope] {
            world.add_soft_body(soft.mass(0.2).stiffness(50.0).damping(30.0)).unwrap();
        }
        run(&mut world, 0.8);
        for soft in world.soft_bodies() {
            let hem = Vec::from_iter(soft.positions().map(|point| point.y).filter(|&y| y < -1.0));
            near(solver, -1.0 - hem.iter().sum::<f64>() / hem.len() as f64, 0.2 * G / 100.0, 1e-3);
        }
    }
}

#[test]
fn a_stiff_strip_droops_as_a_cantilever() {
    for solver in SOLVERS {
        let mut world = empty(solver);
        // The clamp lies midway between the two pinned rows.
        let strip = SoftBody::grid([-0.05, 0.0, 0.0], [0.0, 0.0, 0.2], [1.1, 0.0, 0.0], [2, 11]).unwrap();
        let strip = world.add_soft_body(strip.mass(0.11).bending(10.0).pins(0..6).damping(25.0)).unwrap();
        run(&mut world, 1.0);
        let answer = 0.5 * G * 1.05f64.powi(4) / 80.0;
        near(solver, -at(&world, strip, 34).y, answer, 0.15 * answer);
    }
}

#[test]
fn a_hanging_bar_obeys_youngs_modulus() {
    for solver in SOLVERS {
        let mut world = empty(solver);
        let bar = SoftBody::cuboid([0.0, -0.5, 0.0], [0.2, 1.0, 0.2], [1, 6, 1]).unwrap();
        let bar = world.add_soft_body(bar.young(5e5).poisson(0.0).pins([12, 13, 26, 27]).damping(40.0)).unwrap();
        run(&mut world, 0.6);
        let end = [0, 1, 14, 15].map(|vertex| at(&world, bar, vertex).y).iter().sum::<f64>() / 4.0;
        near(solver, -1.0 - end, 1000.0 * G / 1e6, 5e-4);
    }
}

#[test]
fn a_hard_material_takes_the_small_steps_that_it_needs_or_says_that_it_cannot() {
    for solver in SOLVERS {
        let mut world = World::new(config(solver).gravity([0.0, -1e5, 0.0])).unwrap();
        let bar = SoftBody::cuboid([0.0, -0.1, 0.0], [0.05, 0.2, 0.05], [1, 4, 1]).unwrap().poisson(0.0);
        let bar = world.add_soft_body(bar.young(2e10).pins([8, 9, 18, 19]).damping(2e3)).unwrap();
        assert_eq!(run(&mut world, 2.0 * STEP), []);
        let end = [0, 1, 10, 11].map(|vertex| at(&world, bar, vertex).y).iter().sum::<f64>() / 4.0;
        near(solver, -0.2 - end, 1e8 * 0.04 / 4e10, 1e-5);
        world.step(0.3).unwrap();
        let is_told = |event: &Event| matches!(event, Event::Soft(event) if event.kind == SoftEventKind::Softened);
        assert!(world.events().iter().any(is_told), "{solver}");
    }
}

#[test]
fn a_solid_that_starts_inside_out_recovers() {
    for solver in SOLVERS {
        let mut world = weightless(solver);
        let rest = world.add_soft_body(jelly([9.0; 3], 0.4)).unwrap();
        let rest = world.soft_body(rest).unwrap().rest_positions().to_vec();
        let start = rest.iter().map(|point| [point.x, -0.3 * (point.y - 9.0), point.z]);
        let cube = world.add_soft_body(jelly([9.0; 3], 0.4).start(start).damping(10.0)).unwrap();
        run(&mut world, 2.0);
        let [x, y, z] = [18, 6, 2].map(|corner| at(&world, cube, corner) - at(&world, cube, 0));
        near(solver, x.cross(&y).dot(&z), 0.064, 0.001);
    }
}

#[test]
fn a_coil_hangs_down_to_its_length() {
    let mut world = empty("pgs");
    let coil = (0..=40).map(|i| f64::from(i) * 0.3).map(|angle| [0.3 * angle.cos(), -0.01 * angle, 0.3 * angle.sin()]);
    let rope = world.add_soft_body(SoftBody::rope(coil).pins([0]).damping(3.0)).unwrap();
    let rest = world.soft_body(rope).unwrap().rest_positions();
    let length: f64 = rest.windows(2).map(|ends| (ends[1] - ends[0]).norm()).sum();
    run(&mut world, 5.0);
    near("length", -at(&world, rope, 40).y, length, 0.002 * length);
}

#[test]
fn each_beam_has_its_own_strength() {
    for solver in SOLVERS {
        let mut world = empty(solver);
        let nodes = (0..8).map(|i| [f64::from(i / 2), -f64::from(i % 2), 0.0]);
        let beams = [
            Beam::new(0, 1),
            Beam::new(2, 3).stiffness(1000.0),
            Beam::new(4, 5).break_force(5.0),
            Beam::new(6, 7).yield_force(9.0),
        ];
        let frame =
            world.add_soft_body(SoftBody::beams(nodes, beams).mass(8.0).pins([0, 2, 4, 6]).damping(20.0)).unwrap();
        let events = run(&mut world, 1.0);
        assert!(
            matches!(events[..], [SoftEventKind::Torn { broken_beams: 1, new_vertices: 0, .. }]),
            "{solver}: {events:?}"
        );
        let beams = Vec::from_iter(world.soft_body(frame).unwrap().beams());
        near("rigid", at(&world, frame, 1).y, -1.0, 1e-4);
        near("spring", at(&world, frame, 3).y, -1.0 - G / 1000.0, 1e-4);
        near("tension", beams[1].tension, G, 0.05);
        assert_eq!((beams[2].broken, world.soft_body(frame).unwrap().lines().count()), (true, 3));
        // What the yield force leaves of the weight moves the node against the damping.
        near("creep", beams[3].rest_length, 1.0 + (G - 9.0) / 20.0 * 0.95, 0.003);
    }
}

#[test]
fn a_tear_keeps_the_mass_and_names_the_sources() {
    for solver in SOLVERS {
        let mut world = empty(solver);
        let net = world.add_soft_body(sheet(2.0, 0.0, 8).stiffness(300.0).tear_strain(0.2).pins(rim(8))).unwrap();
        let ball =
            world.add_body(Body::dynamic().at([0.03, 0.5, 0.02]).mass(50.0).collider(Collider::sphere(0.2))).unwrap();
        let mut count = 81;
        for event in run(&mut world, 1.2) {
            if let SoftEventKind::Torn { first_new, new_vertices, .. } = event {
                assert_eq!(first_new, count);
                count += new_vertices;
            }
        }
        let net = world.soft_body(net).unwrap();
        assert!(count > 81 && net.vertex_count() == count as usize && net.triangles().len() == 128, "{solver}");
        assert!(world.body(ball).unwrap().position().y < -3.0, "{solver}");
        near("mass", net.mass(), 1.0, 1e-5);
        assert_eq!(net.source(80), None);
        for vertex in 81..count {
            assert_eq!(
                net.rest_positions()[net.source(vertex).unwrap() as usize],
                net.rest_positions()[vertex as usize]
            );
        }
    }
}

#[test]
fn a_gas_pushes_outwards_however_the_triangles_are_wound() {
    let (mut world, (vertices, triangles)) = (weightless("pgs"), gem());
    let ball = world
        .add_soft_body(SoftBody::cloth(vertices, triangles).stiffness(1000.0).pressure(30.0).damping(30.0))
        .unwrap();
    run(&mut world, 1.0);
    // The work p dV = 4 p ds balances 2 A k ε ds, over an area of 4 √3.
    let (mut positions, mut normals) = (Vec::new(), Vec::new());
    world.soft_body(ball).unwrap().copy_mesh([0.0; 3], &mut positions, &mut normals);
    for (position, normal) in positions.into_iter().zip(normals) {
        near(
            "radius",
            Vector::from(position).dot(&Vector::from(normal)),
            1.0 + 4.0 * 30.0 / (8000.0 * 3f64.sqrt()),
            3e-4,
        );
    }
}

#[test]
fn wind_blows_a_rope_to_the_angle_at_which_drag_balances_weight() {
    let mut world = empty("pgs");
    let rope =
        rope([0.0; 3], [0.0, -1.0, 0.0], 5).mass(0.1).thickness(0.02).pins([0]).wind([8.0, 0.0, 0.0]).damping(5.0);
    let rope = world.add_soft_body(rope).unwrap();
    run(&mut world, 4.0);
    let tip = at(&world, rope, 5);
    near("balance", 0.5 * 1.2 * 1.2 * 0.02 * (8.0 * tip.y).powi(2), 0.1 * G * tip.x, 0.02);
}

#[test]
fn a_filled_mesh_has_its_volume_and_carries_its_skin() {
    let (mut world, (vertices, triangles)) = (weightless("pgs"), gem());
    let gem =
        world.add_soft_body(SoftBody::filled(vertices, triangles, 0.25).unwrap().velocity([1.0, 0.0, 0.0])).unwrap();
    run(&mut world, 0.5);
    let (gem, mut positions, mut normals) = (world.soft_body(gem).unwrap(), Vec::new(), Vec::new());
    near("mass", gem.mass(), 4000.0 / 3.0, 100.0);
    gem.copy_skin([0.5, 0.0, 0.0], &mut positions, &mut normals);
    assert_eq!((positions.len(), gem.skin_triangles()), (6, &triangles[..]));
    for (now, before) in positions.into_iter().zip(vertices) {
        near("skin", (Vector::from(now).cast() - Point::from(before).coords).norm(), 0.0, 1e-3);
    }
}
