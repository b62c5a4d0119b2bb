//! Debug drawing.

use super::*;

fn lines(drawing: &Drawing, kind: Drawn) -> Vec<[Vector; 2]> {
    drawing.lines().iter().filter(|line| line.kind == kind).map(|line| line.points.map(Vector::from)).collect()
}

#[test]
fn outlines_lie_on_their_colliders_far_from_the_origin() -> Result<()> {
    let (centre, (vertices, triangles)) = (Point::new(1e6, 0.0, 0.0), Shape::cuboid([1.0; 3])?.triangles());
    let shapes = [
        (Collider::sphere(0.5), 72),
        (Collider::capsule(0.3, 1.0), 100),
        (Collider::cuboid([1.0, 2.0, 3.0]), 12),
        (Collider::cylinder(0.5, 1.0), 72),
        (Collider::cone(0.5, 1.0), 48),
        (Collider::hull(vertices.clone()), 12),
        (Collider::mesh(vertices, triangles), 18),
    ];
    let (mut world, mut drawing) = (empty(), Drawing::new());
    for (collider, count) in shapes {
        let body = world.add_body(Body::fixed().at(centre).rotated(about(Vector::x(), 40.0)).collider(collider))?;
        drawing.update(&world, centre);
        assert_eq!(lines(&drawing, Drawn::Fixed).len(), count);
        for point in lines(&drawing, Drawn::Fixed).concat() {
            let nearest = world.colliders().nearest(centre + point.cast(), 1.0, &QueryFilter::new())?;
            near("the distance from the surface", nearest.unwrap().distance, 0.0, 1e-4);
        }
        world.remove_body(body)?;
    }
    Ok(())
}

#[test]
fn shows_contacts_joints_wheels_and_water_unless_told_not_to() -> Result<()> {
    let mut world = empty();
    world.add_body(Body::fixed().collider(Collider::plane()))?;
    let cube = world.add_body(Body::dynamic().at([0.0, 0.5, 0.0]).collider(Collider::cuboid([1.0; 3])))?;
    world.add_joint(Distance::new([3.0, 0.5, 0.0], [0.5, 0.5, 0.0]).between(None, cube))?;
    world.add_vehicle(Vehicle::new(cube).wheel(VehicleWheel::new([0.0, 2.0, 0.0], 0.3)))?;
    world.add_water(Water::new([2.0; 3]).at([50.0, 0.0, 0.0]))?;
    run(&mut world, 0.1)?;

    let mut drawing = Drawing::new();
    drawing.update(&world, [0.0; 3]);
    let normals = lines(&drawing, Drawn::Contact);
    assert!(normals.len() == 4 && normals.iter().all(|[from, to]| (to - from - Vector::y() * 0.1).norm() < 1e-4));
    assert!(lines(&drawing, Drawn::Joint).iter().any(|[from, to]| ((to - from).x + 2.5).abs() < 0.01));
    assert_eq!([Drawn::Awake, Drawn::Wheel, Drawn::Water].map(|kind| lines(&drawing, kind).len()), [12, 26, 12]);

    let mut drawing = drawing.filled(true).range(10.0).show(Drawn::Contact, false).show(Drawn::Fixed, false);
    drawing.update(&world, [0.0, 0.5, 0.0]);
    assert!([Drawn::Contact, Drawn::Water, Drawn::Awake].iter().all(|&kind| lines(&drawing, kind).is_empty()));
    let corners = drawing.triangles().iter().map(|triangle| triangle.points.map(Vector::from));
    near("the volume drawn", corners.map(|[a, b, c]| a.dot(&b.cross(&c)) / 6.0).sum::<f32>(), 1.0, 1e-4);
    Ok(())
}

#[test]
fn shows_ropes_and_cloth() -> Result<()> {
    let (mut world, mut drawing) = (empty(), Drawing::new().filled(true));
    world.add_soft_body(physics_world::SoftBody::rope([[0.0, 5.0, 0.0], [1.0, 5.0, 0.0]]).mass(1.0))?;
    world
        .add_soft_body(physics_world::SoftBody::grid([0.0; 3], [2.0, 0.0, 0.0], [0.0, 0.0, 3.0], [2, 2])?.mass(1.0))?;
    drawing.update(&world, [0.0, 5.0, 0.0]);
    assert_eq!(lines(&drawing, Drawn::Soft), [[Vector::zeros(), Vector::x()]]);
    let corners = drawing.triangles().iter().map(|triangle| triangle.points.map(Vector::from));
    near("the area drawn", corners.map(|[a, b, c]| (b - a).cross(&(c - a)).norm() / 2.0).sum::<f32>(), 6.0, 1e-4);
    Ok(())
}
