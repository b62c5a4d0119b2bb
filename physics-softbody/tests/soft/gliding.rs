//! Nothing trips over an edge that is level with what it slides on, and a step still stops it.

use crate::kit::*;

/// Pinned cloth, a rug on a floor or a mat, with its top at y = 0.01.
fn soft_ground(solver: &str, kind: u32, cells: u32) -> World {
    let (mut world, ground) = match kind {
        0 => (empty(solver), sheet(2.0, 0.005, cells).pins(0..(cells + 1).pow(2))),
        1 => (with_floor(config(solver)).0, sheet(2.0, 0.005, cells).mass(8.0).pins(rim(cells))),
        _ => {
            let mut world = empty(solver);
            world.add_body(Body::fixed().at([0.0, -0.6, 0.0]).collider(Collider::cuboid([9.0, 1.0, 9.0]))).unwrap();
            (world, SoftBody::cuboid([0.0, -0.045, 0.0], [2.0, 0.1, 2.0], [6, 1, 6]).unwrap().young(1e6))
        }
    };
    world.add_soft_body(ground).unwrap();
    world
}

#[test]
fn bodies_roll_and_slide_over_flat_soft_ground_as_over_a_floor() {
    for solver in SOLVERS {
        for draw in 0..15 {
            let (size, speed) = (drawn(draw, 2, 0.03, 0.08) as f32, drawn(draw, 3, 1.0, 4.0) as f32);
            let mut world =
                soft_ground(solver, draw % 3, [3, 8, 13, 40][draw as usize % if draw % 3 == 0 { 4 } else { 2 }]);
            let (collider, spin) = match draw % 5 {
                0 => (Collider::sphere(size), speed / size),
                1 => (Collider::sphere(size).friction(0.0), -40.0),
                2 => (Collider::cuboid([2.0 * size; 3]).friction(0.0), 0.0),
                3 => (Collider::cylinder(size, 2.0 * size), speed / size),
                _ => (Collider::capsule(size, 2.0 * size), speed / size),
            };
            let start = [-0.7, f64::from(size) + 0.01, drawn(draw, 5, -0.3, 0.3)];
            let lying = Rotation::from_axis_angle(&Vector::x_axis(), std::f32::consts::FRAC_PI_2);
            let body = Body::dynamic().at(start).rotated(lying).collider(collider.density(300.0));
            let body = world.add_body(body.velocity([speed, 0.0, 0.0]).angular_velocity([0.0, 0.0, -spin])).unwrap();
            let what = format!("{solver}, draw {draw}");
            for _ in 0..(1.2 / speed / STEP) as u32 {
                world.step(STEP).unwrap();
                near(&what, world.body(body).unwrap().position().y, start[1], 0.0015);
            }
            near(&what, world.body(body).unwrap().velocity().x / speed, 1.0, 0.02);
        }
    }
}

/// Cloth, a rope or a jelly, whose underside is at this `height` and whose front is at x = 0.
fn slider(kind: u32, height: f64) -> SoftBody {
    let y = height + 0.005;
    match kind {
        0 => SoftBody::grid([-0.4, y, -0.2], [0.4, 0.0, 0.0], [0.0, 0.0, 0.4], [4, 4]).unwrap(),
        1 => rope([-0.4, y, 0.0], [0.0, y, 0.0], 8),
        _ => jelly([-0.2, y + 0.2, 0.0], 0.4).young(5e5),
    }
    .friction(0.3)
}

/// Tiles of this `width` whose tops are at y = 0: boxes, a compound of them, hulls, flat meshes or closed ones.
fn pave(world: &mut World, kind: u32, width: f32) {
    let cuboid = Shape::cuboid([width, 0.2, width]).unwrap();
    let top = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(|[x, z]| Vector::new(x * width, 0.1, z * width));
    let tile = match kind {
        0 | 1 => cuboid,
        2 => Shape::hull(cuboid.triangles().0).unwrap(),
        3 => Shape::mesh(top.to_vec(), vec![[0, 2, 1], [0, 3, 2]]).unwrap(),
        _ => Shape::mesh(cuboid.triangles().0, cuboid.triangles().1).unwrap(),
    };
    let (along, across) = ((3.0 / width) as i32 + 1, (0.7 / width) as i32 + 1);
    let places = (-across..=along).flat_map(|x| (-across..=across).map(move |z| [x, z].map(|at| at as f32 * width)));
    let places = places.map(|[x, z]| [x, -0.1, z]);
    let ground = if kind == 1 {
        let parts = places.map(|[x, y, z]| (LocalPose::translation(x, y, z), tile.clone()));
        Body::fixed().collider(Collider::new(Shape::compound(parts).unwrap()).friction(0.3))
    } else {
        places.map(|at| Collider::new(tile.clone()).at(at).friction(0.3)).fold(Body::fixed(), Body::collider)
    };
    world.add_body(ground).unwrap();
}

fn centre(world: &World, soft: SoftBodyId) -> Point {
    let soft = world.soft_body(soft).unwrap();
    let sum = soft.positions().fold(Point::origin(), |sum, at| sum + at.coords);
    sum / soft.positions().count() as f64
}

/// A landing takes all the speed that the fall has spared, which leaves a lead of the friction times the height.
#[test]
fn soft_bodies_slide_as_far_on_tiles_as_friction_lets_them() {
    for solver in SOLVERS {
        for draw in 0..21 {
            let (mut world, speed, heading) = (empty(solver), drawn(draw, 2, 2.0, 3.5), drawn(draw, 3, -0.15, 0.15));
            pave(&mut world, if draw < 12 { draw % 4 } else { 4 }, drawn(draw, 5, 0.15, 0.6) as f32);
            world.add_body(Body::fixed().collider(Collider::sphere(1.0).sensor(true))).unwrap();
            let height = if draw % 3 < 2 && draw >= 6 { 0.08 } else { 0.0 };
            let velocity = Vector::new(1.0, 0.0, heading as f32).normalize() * speed as f32;
            let soft = world.add_soft_body(slider(draw % 3, height).velocity(velocity)).unwrap();
            let start = centre(&world, soft);
            run(&mut world, 1.3);
            let answer = speed * speed / (2.0 * 0.3 * G) + 0.3 * height;
            near(&format!("{solver}, draw {draw}"), (centre(&world, soft) - start).xz().norm() / answer, 1.0, 0.02);
        }
    }
}

#[test]
fn a_step_among_tiles_still_stops_a_soft_body() {
    for solver in SOLVERS {
        for kind in 0..6 {
            let (mut world, step) = (empty(solver), Shape::cuboid([2.0, 0.04, 2.0]).unwrap());
            pave(&mut world, if kind < 3 { kind } else { 4 }, 0.5);
            let step = if kind < 3 { step } else { Shape::mesh(step.triangles().0, step.triangles().1).unwrap() };
            world.add_body(Body::fixed().at([1.25, 0.0, 0.0]).collider(Collider::new(step))).unwrap();
            let soft = world.add_soft_body(slider(kind % 3, 0.0).velocity([1.5, 0.0, 0.0])).unwrap();
            let mut front = f64::MIN;
            for _ in 0..60 {
                world.step(STEP).unwrap();
                let low = world.soft_body(soft).unwrap().positions().filter(|at| at.y < 0.02);
                front = low.map(|at| at.x).fold(front, f64::max);
            }
            near(&format!("{solver}, kind {kind}"), front, 0.245, 0.005);
            assert!(centre(&world, soft).x < 0.25, "{solver}, kind {kind}: it has gone over the step");
        }
    }
}
