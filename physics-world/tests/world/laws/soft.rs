//! Soft things stay in a closed room, and nothing on a rope runs away.

use super::*;

/// Half the room's width, in m.
const HALF: f32 = 1.5;

/// Six slabs, or a mesh that is wound either way.
fn room(dice: &mut Dice) -> Body {
    let (body, wall) = (dice.immovable(), dice.between(0.01, 0.2));
    let slab = |side: usize| {
        let size = Vector::from_fn(|axis, _| if axis == side / 2 { wall } else { 2.0 * (HALF + wall) });
        Collider::cuboid(size).at(Vector::ith(side / 2, [1.0, -1.0][side % 2] * (HALF + wall / 2.0)))
    };
    let (vertices, triangles) = Shape::cuboid([2.0 * HALF; 3]).unwrap().triangles();
    match dice.below(4) {
        0 => body.collider(Collider::mesh(vertices, triangles)),
        1 => body
            .collider(Collider::mesh(vertices, triangles.into_iter().map(|[a, b, c]| [a, c, b]).collect::<Vec<_>>())),
        _ => (0..6).map(slab).fold(body, Body::collider),
    }
}

fn line(from: Point, to: Point, cells: u32) -> SoftBody {
    SoftBody::rope((0..=cells).map(|index| from.lerp(&to, f64::from(index) / f64::from(cells))))
}

/// The most that a figure of a thrown thing's vertices comes to, and the speed at which it can hit a wall.
fn thrown(dice: &mut Dice, config: WorldConfig, figure: fn(Point, &Vector) -> f32) -> [f32; 2] {
    let (mut world, cells, speed) = (World::new(config).unwrap(), 3 + dice.below(8), dice.between(1.0, 20.0));
    world.add_body(room(dice)).unwrap();
    let thing = match dice.below(3) {
        0 => line([-0.5, 0.0, 0.0].into(), [0.5, 0.0, 0.0].into(), 2 * cells),
        1 => SoftBody::grid([-0.5, 0.0, -0.5], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [cells; 2]).unwrap(),
        _ => SoftBody::cuboid([0.0; 3], [0.5; 3], [2; 3]).unwrap(),
    };
    let thing = world.add_soft_body(thing).unwrap();
    let mut soft = world.soft_body_mut(thing).unwrap();
    soft.teleport(Pose::default(), Pose::new([0.0; 3], dice.rotation())).unwrap();
    soft.set_velocity(dice.direction() * speed).unwrap();
    let figures = record(&mut world, 1.2, |world| {
        let soft = world.soft_body(thing).unwrap();
        assert!(soft.is_enabled());
        largest(soft.positions().zip(soft.velocities()).map(|(at, velocity)| figure(at, velocity)))
    });
    [largest(figures), speed.hypot(6.0)]
}

#[test]
fn soft_things_stay_in_a_closed_room() {
    holds([HALF; 4], |dice, config| thrown(dice, config, |at, _| at.coords.amax() as f32)[0]);
}

/// The end of a whip is a few times as fast as the rest.
#[test]
fn soft_things_do_not_blow_up_in_corners() {
    holds([6.0; 4], |dice, config| {
        let [fastest, impact] = thrown(dice, config, |_, velocity| velocity.norm());
        fastest / impact
    });
}

#[test]
fn a_small_ball_on_a_rope_does_not_run_away() {
    holds([12.0; 4], |dice, config| {
        let (mut world, radius, reach) =
            (World::new(config).unwrap(), dice.between(0.005, 0.1), dice.between(0.5, 3.0));
        let tip = dice.direction() * reach;
        let ball = Body::dynamic().at(point(tip + Vector::x() * radius)).collider(Collider::sphere(radius));
        let ball = world.add_body(ball).unwrap();
        let rope = line(Point::origin(), point(tip), 10).mass(dice.between(0.01, 1.0));
        world.add_soft_body(rope.pins([0]).attach(10, ball)).unwrap();
        let fall = (4.0 * world.gravity().norm() * reach).sqrt();
        largest(record(&mut world, 2.5, fastest)) / fall
    });
}
