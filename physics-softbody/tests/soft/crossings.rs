//! Nothing crosses, after any step.

use crate::kit::*;

/// How many edges pierce a triangle with which they share no vertex.
fn crossings(world: &World) -> usize {
    let (mut points, mut triangles) = (Vec::new(), Vec::new());
    for soft in world.soft_bodies() {
        triangles.extend(soft.triangles().iter().map(|corners| corners.map(|corner| corner + points.len() as u32)));
        points.extend(soft.positions());
    }
    let volume = |corners: [u32; 4]| {
        let [a, b, c, d] = corners.map(|corner| points[corner as usize]);
        (b - a).cross(&(c - a)).dot(&(d - a))
    };
    let pierces = |[p, q]: [u32; 2], &[a, b, c]: &[u32; 3]| {
        let around = [[a, b], [b, c], [c, a]].map(|[from, to]| volume([p, q, from, to]));
        volume([a, b, c, p]) * volume([a, b, c, q]) < 0.0
            && [1.0, -1.0].iter().any(|sign| around.iter().all(|part| part * sign > 1e-12))
    };
    let edges = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    edges
        .map(|edge| {
            triangles.iter()
                .filter(|face| !edge.iter().any(|end| face.contains(end)) && pierces(edge, face))
                .count()
        })
        .sum()
}

/// The sum of those after every step.
fn crossings_in(world: &mut World, seconds: f32) -> usize {
    (0..(seconds / STEP) as u32).map(|_| (run(world, STEP), crossings(world)).1).sum()
}

#[test]
fn a_falling_strip_piles_up_without_passing_through_itself() {
    let pile = |solver: &str, self_collision: bool| {
        let (mut world, _) = with_floor(config(solver));
        let strip = SoftBody::grid([0.0, 0.05, 0.0], [0.0, 0.02, 0.3], [0.05, 1.8, 0.02], [4, 24]).unwrap();
        world.add_soft_body(strip.mass(0.2).bending(1e-5).damping(2.0).self_collision(self_collision)).unwrap();
        crossings_in(&mut world, 1.6)
    };
    assert!(pile("pgs", false) > 0);
    SOLVERS.into_iter().for_each(|solver| assert_eq!(pile(solver, true), 0, "{solver}"));
}

#[test]
fn a_sheet_lands_on_a_hammock_through_neither_that_nor_itself() {
    for solver in SOLVERS {
        let mut world = empty(solver);
        world.add_soft_body(sheet(1.6, 0.0, 7).stiffness(1500.0).pins(rim(7)).damping(1.0)).unwrap();
        let falling = SoftBody::grid([-0.31, 0.9, 0.34], [0.7, 0.3, 0.07], [0.07, 0.0, -0.7], [6; 2]).unwrap();
        let falling = world.add_soft_body(falling.mass(0.4)).unwrap();
        assert_eq!(crossings_in(&mut world, 1.5), 0, "{solver}");
        assert!(heights(&world, falling)[0] > -0.3, "{solver}");
    }
}

#[test]
fn sheets_that_are_hurled_at_each_other_cross_nowhere_and_keep_their_momentum() {
    for solver in SOLVERS {
        let mut world = weightless(solver);
        let edgewise = SoftBody::grid([-0.3, 0.5, 0.1], [0.6, 0.1, -0.1], [0.05, 0.6, 0.0], [5; 2]).unwrap();
        world.add_soft_body(sheet(1.0, 0.0, 5).velocity([1.0, 10.0, 0.0])).unwrap();
        world.add_soft_body(edgewise.velocity([0.0, -15.0, 2.0])).unwrap();
        assert_eq!(crossings_in(&mut world, 0.5), 0, "{solver}");
        let total = world.soft_bodies().map(|soft| soft.momentum()).sum::<Vector>();
        near(solver, (total - Vector::new(1.0, -5.0, 2.0)).norm(), 0.0, 0.01);
    }
}
