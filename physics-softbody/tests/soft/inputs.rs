//! Bad input is a named error, and leaves the world as it was.

use crate::kit::*;

#[test]
fn bad_descriptions_are_named() {
    let corners = [[0.0; 3], [1.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let (vertices, triangles) = gem();
    let cases = [
        (SoftBody::cloth(corners, [[0, 1, 2]]), "cloth: triangles is degenerate at [0, 1, 2]"),
        (SoftBody::cloth(corners, [[0, 1, 1]]), "degenerate at [0, 1, 1]"),
        (SoftBody::cloth(corners, [[0, 1, 4]]), "indices under 4"),
        (SoftBody::cloth(corners, []), "triangles is empty"),
        (SoftBody::solid(corners, [[0, 1, 2, 3]]), "solid: tetrahedra is degenerate"),
        (SoftBody::beams(corners, [[2, 2]]), "beams is degenerate"),
        (SoftBody::beams(corners, [Beam::new(0, 1).length(-1.0)]), "length is -1"),
        (SoftBody::rope([[0.0; 3]]), "vertices is 1 long"),
        (SoftBody::rope([[0.0; 3], [f64::NAN; 3]]), "NaN"),
        (SoftBody::cloth(vertices, triangles[1..].to_vec()).pressure(1.0), "open at the edge"),
        (sheet(1.0, 0.0, 1).pins([4]), "pins"),
        (sheet(1.0, 0.0, 1).start([[0.0; 3]]), "start is 1 long"),
        (sheet(1.0, 0.0, 1).young(1e5), "young"),
        (sheet(1.0, 0.0, 1).mass(0.0), "mass is 0"),
        (sheet(1.0, 0.0, 1).thickness(0.0), "thickness is 0"),
        (sheet(1.0, 0.0, 1).attach(0, BodyId::from(9)), "body 9 does not exist"),
        (jelly([0.0; 3], 1.0).poisson(0.5), "poisson is 0.5"),
    ];
    let mut world = empty("pgs");
    let hash = world.state_hash();
    for (soft, words) in cases {
        let message = world.add_soft_body(soft).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert_eq!((world.state_hash(), world.soft_body_count()), (hash, 0));
    assert!(SoftBody::grid([0.0; 3], [1.0; 3], [2.0; 3], [u32::MAX; 2]).is_err());
    assert!(SoftBody::filled(vertices, triangles, 1e-6).unwrap_err().to_string().contains("spacing"));
    assert!(SoftBody::filled(vertices, triangles[1..].to_vec(), 0.3).unwrap_err().to_string().contains("open"));
}

#[test]
fn bad_edits_change_nothing() {
    let mut world = empty("pgs");
    let id = world.add_soft_body(sheet(1.0, 0.0, 1)).unwrap();
    let mut untouched = world.clone();
    let mut soft = world.soft_body_mut(id).unwrap();
    let results = [
        soft.pin(4),
        soft.move_pin(0, [f64::NAN; 3]),
        soft.set_target(0, [0.0; 3], -1.0),
        soft.apply_force(0, [f32::INFINITY; 3]),
        soft.set_vertex_mass(0, 0.0),
        soft.set_wind([f32::NAN; 3]),
        soft.set_pressure(1.0),
        soft.set_positions([[0.0; 3]]),
        // The first body is the soft body's own stand-in, which no id names.
        soft.attach(0, BodyId::from(0)),
    ];
    assert!(results.iter().all(Result::is_err), "{results:?}");
    assert!(world.remove_body(BodyId::from(0)).is_err());
    run(&mut world, 0.1);
    run(&mut untouched, 0.1);
    assert_eq!(world.state_hash(), untouched.state_hash());
}

#[test]
fn odd_steps_and_crushed_starts_stay_finite() {
    for solver in ["pgs", "jacobi", "xpbd"] {
        let (mut world, _) = with_floor(config(solver));
        world.add_soft_body(sheet(1.0, 0.5, 2).bending(1e-3).self_collision(true).start([[0.0, 0.5, 0.0]; 9])).unwrap();
        world.add_soft_body(jelly([2.0, 0.5, 0.0], 0.4).start([[2.0, 0.5, 0.0]; 27])).unwrap();
        world.add_soft_body(jelly([4.0, 0.5, 0.0], 0.4).young(2e11)).unwrap();
        for step in [0.0, 1e-9, 1e-6, STEP, 0.1, 1e-3, 0.6, STEP] {
            world.step(step).unwrap();
        }
        assert!(world.soft_bodies().all(|soft| soft.is_enabled() && soft.kinetic_energy().is_finite()), "{solver}");
    }
}

#[test]
fn a_stray_tiny_step_throws_nothing() {
    for solver in SOLVERS {
        let (mut world, _) = with_floor(config(solver).sleep(false));
        let hammock = world.add_soft_body(sheet(1.0, 1.0, 6).pins(rim(6)).damping(20.0)).unwrap();
        run(&mut world, 0.5);
        for step in [1e-6, 1e-5, 2e-7] {
            world.step(step).unwrap();
            let fastest = world.soft_body(hammock).unwrap().velocities().iter().map(Vector::norm).fold(0.0, f32::max);
            assert!(fastest < 0.5, "{solver}: {fastest} m/s after {step} s");
        }
    }
}
