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
    let around = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| points[corner as usize]);
        [a.inf(&b).inf(&c), a.sup(&b).sup(&c)].map(<[f64; 3]>::from)
    };
    let (boxes, mut count) = (Vec::from_iter(triangles.iter().map(around)), 0);
    for (&[a, b, c], [low, high]) in triangles.iter().zip(&boxes) {
        let near = triangles
            .iter()
            .zip(&boxes)
            .filter(|(_, [from, to])| (0..3).all(|i| from[i] <= high[i] && low[i] <= to[i]));
        for (face, _) in near {
            let is_pierced = |edge: &[u32; 2]| !edge.iter().any(|end| face.contains(end)) && pierces(*edge, face);
            count += [[a, b], [b, c], [c, a]].into_iter().filter(is_pierced).count();
        }
    }
    count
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

#[test]
fn a_whip_goes_round_a_thin_bar_that_lies_between_its_vertices() {
    for (solver, speed) in SOLVERS.into_iter().flat_map(|solver| [(solver, 30.0), (solver, 100.0)]) {
        let mut world = weightless(solver);
        world.add_body(Body::fixed().at([0.65, 0.25, 0.0]).collider(Collider::cuboid([0.01, 0.01, 4.0]))).unwrap();
        // Only the tip is thrown, so the rest of the rope is not expected to move.
        let velocities = (0..=5).map(|vertex| [0.0, if vertex == 5 { speed } else { 0.0 }, 0.0]);
        let whip = world.add_soft_body(rope([0.0; 3], [1.0, 0.0, 0.0], 5).pins([0]).velocities(velocities)).unwrap();
        // The angle that the rope spans, seen from the bar, would jump by a whole turn if it went through.
        let spanned = |world: &World| {
            let ways = Vec::from_iter((0..=5).map(|vertex| at(world, whip, vertex) - Point::new(0.65, 0.25, 0.0)));
            ways.windows(2).map(|ends| ends[0].cross(&ends[1]).z.atan2(ends[0].xy().dot(&ends[1].xy()))).sum::<f64>()
        };
        for _ in 0..20 {
            let before = spanned(&world);
            run(&mut world, STEP);
            near(solver, spanned(&world), before, std::f64::consts::PI);
        }
    }
}

#[test]
fn a_ball_that_is_knocked_at_a_net_from_rest_does_not_get_through() {
    for solver in SOLVERS {
        let mut world = weightless(solver);
        world.add_soft_body(sheet(2.0, 0.0, 6).mass(0.3).stiffness(2e4).pins(rim(6))).unwrap();
        let ball = |height: f64| {
            Body::dynamic().at([0.1, height, 0.15]).mass(0.2).collider(Collider::sphere(0.03).restitution(1.0))
        };
        let struck = world.add_body(ball(0.08)).unwrap();
        world.add_body(ball(0.16).velocity([0.0, -20.0, 0.0])).unwrap();
        run(&mut world, 0.3);
        assert!(world.body(struck).unwrap().position().y > -0.2, "{solver}");
    }
}
