//! Queries against known answers.

use parry3d::shape::SharedShape;
use physics_collision::{Collider, ColliderRef, ColliderSet, Placement, QueryFilter, Ray, Shape, ShapeCast};
use physics_core::{BodyId, Point, Pose, Vector};

use crate::luck::{Luck, tiled_floors};

const DOWN: [f32; 3] = [0.0, -1.0, 0.0];

pub fn alone(shape: &Shape, pose: Pose) -> ColliderSet {
    let mut set = ColliderSet::new();
    set.insert(Collider::new(shape.clone()), Placement::fixed(pose)).unwrap();
    set
}

#[test]
fn every_shape_lands_on_ten_kilometres_of_floor_within_a_hundredth_of_a_millimetre() {
    let (mut luck, all) = (Luck(1), QueryFilter::new());
    let cube = Shape::cuboid([1e4; 3]).unwrap();
    let floors = [
        (Shape::cuboid([1e4, 1.0, 1e4]).unwrap(), 0.5),
        (Shape::hull(cube.triangles().0).unwrap(), 5e3),
        (cube, 5e3),
        (Shape::cylinder(5e3, 2.0).unwrap(), 1.0),
        (Shape::heightfield([[0.0; 2]; 2], [1e4; 2]).unwrap(), 0.0),
        (Shape::plane(), 0.0),
    ];
    for (floor, top) in floors {
        for middle in [Point::origin(), Point::new(1e5, -1e5, 1e5)] {
            let set = alone(&floor, Pose::at([middle.x, middle.y - top, middle.z]));
            for trial in 0..150 {
                let size = [0.005, 0.5][trial % 2];
                let (shape, mut start) = (luck.convex(size), luck.pose(middle, 3e3));
                start.position.y = middle.y + 10.0;
                // The middle of a face and its diagonals are where GJK's simplices degenerate.
                start.position.z =
                    if trial % 3 == 0 { middle.z + start.position.x - middle.x } else { start.position.z };
                let hit = set.cast_shape(&ShapeCast::new(&shape, start, DOWN), &all).unwrap().unwrap();
                let error = hit.distance - 10.0 - shape.bounds(&start.rotation).0.y;
                let is_right = error.abs() < 1e-5 && (hit.point.y - middle.y).abs() < 1e-5;
                assert!(
                    is_right && (hit.normal - Vector::y()).norm() < 1e-4,
                    "{shape:?} on {floor:?}: {error} {hit:?}"
                );
                let ray = set.cast_ray(&Ray::new(start.position, DOWN), &all).unwrap().unwrap();
                assert!((ray.point.y - middle.y).abs() < 1e-5 && (ray.normal - Vector::y()).norm() < 1e-4, "{ray:?}");
            }
        }
    }
}

#[test]
fn no_ray_slips_through_a_seam_from_either_side() {
    let mut luck = Luck(2);
    for floor in tiled_floors(8) {
        let set = alone(&floor, Pose::default());
        for _ in 0..2000 {
            let [x, z] = [(); 2].map(|()| luck.below(13) as f64 / 2.0 - 3.0);
            let target = Point::new(x, 0.0, z);
            let from = target + if luck.below(2) == 0 { Vector::y() } else { luck.vector(5.0) }.cast();
            let hit =
                set.cast_ray(&Ray::between(from, target + (target - from)), &QueryFilter::new()).unwrap().unwrap();
            assert!((hit.point - target).norm() < 1e-9 && hit.normal.y == from.y.signum() as f32);
        }
    }
}

#[test]
fn a_ray_from_inside_hits_at_once_unless_told_to_skip() {
    let mut luck = Luck(3);
    let shapes = [Shape::sphere(1.0), Shape::cuboid([1.0; 3]), Shape::cone(1.0, 2.0), Ok(Shape::plane())];
    for shape in shapes {
        let (set, ray) = (alone(&shape.unwrap(), Pose::at([0.0, 0.1, 0.0])), Ray::new([0.0; 3], luck.vector(1.0)));
        let hit = set.cast_ray(&ray, &QueryFilter::new()).unwrap().unwrap();
        assert!(hit.distance == 0.0 && hit.point == Point::origin() && (hit.normal.norm() - 1.0).abs() < 1e-6);
        assert_eq!(set.cast_ray(&ray.skip_start(true), &QueryFilter::new()), Ok(None));
    }
}

#[test]
fn a_grazing_cast_crosses_seams_and_stops_at_a_step() {
    let shapes = [Shape::capsule(0.3, 1.2), Shape::cuboid([0.6, 1.8, 0.6]), Shape::cylinder(0.3, 1.8)];
    for floor in tiled_floors(20) {
        let mut set = alone(&floor, Pose::default());
        let step = set.insert(Collider::cuboid([2.0, 1.0, 20.0]), Placement::fixed(Pose::at([6.0, 0.0, 0.0]))).unwrap();
        for shape in shapes.iter().flatten() {
            let start = Pose::at([-5.0, 0.91, 0.0]);
            let cast = |direction: [f32; 3]| ShapeCast::new(shape, start, direction).gap(0.01);
            let first = |cast: ShapeCast| set.cast_shape(&cast, &QueryFilter::new()).unwrap();
            assert_eq!(first(cast([1.0, 0.0, 0.0])).unwrap().distance, 0.0);
            let hit = first(cast([1.0, 0.0, 0.0]).graze(1e-3)).unwrap();
            assert!(hit.collider == step && (hit.distance - 9.69).abs() < 1e-4 && hit.normal.x < -0.9999, "{hit:?}");
            assert_eq!(first(cast([0.0, 1.0, 0.0]).graze(1e-3)), None);
            let into_floor = first(cast([1.0, -0.1, 0.0]).graze(1e-3)).unwrap();
            assert!(into_floor.distance == 0.0 && into_floor.normal.y > 0.9999);
        }
    }
}

#[test]
fn contacts_give_the_way_out_of_a_corner() {
    let mut set = alone(&Shape::plane(), Pose::default());
    set.insert(Collider::cuboid([2.0, 9.0, 9.0]), Placement::fixed(Pose::at([1.0, 0.0, 0.0]))).unwrap();
    let crate_ = Shape::cuboid([1.0; 3]).unwrap();
    let hits = set.contacts(&crate_, Pose::at([-0.3, 0.6, 0.0]), 0.15, &QueryFilter::new()).unwrap();
    let found: Vec<_> = hits.iter().map(|hit| (hit.distance, hit.normal)).collect();
    assert_eq!(found, [(-0.2, -Vector::x()), (0.1, Vector::y())]);
    assert_eq!(set.overlap_all(&crate_, Pose::at([-0.3, 0.6, 0.0]), &QueryFilter::new()).unwrap(), hits[..1]);
}

#[test]
fn filters_choose_what_is_found() {
    let (mut set, body) = (ColliderSet::new(), BodyId::from(4));
    let (ball, at) = (Collider::sphere(0.4), |x: f64| Pose::at([x, 0.0, 0.0]));
    let colliders = [
        (ball.clone().user_data(1).layers(1), Placement::fixed(at(1.0))),
        (ball.clone().user_data(2).layers(2).mask(0), Placement::moving(at(2.0)).owner(body)),
        (ball.clone().user_data(3).sensor(true), Placement::fixed(at(3.0))),
        (ball.user_data(4).layers(0), Placement::moving(at(4.0))),
    ];
    let ids = set.insert_all(colliders).unwrap();
    let (all, is_even) = (QueryFilter::new, |collider: ColliderRef| collider.user_data().is_multiple_of(2));
    for (filter, expected) in [
        (all(), vec![1, 2, 4]),
        (all().sensors(true), vec![1, 2, 3, 4]),
        (all().sensors(true).solids(false), vec![3]),
        (all().mask(2), vec![2]),
        (all().layers(1), vec![1, 4]),
        (all().exclude_body(body).exclude_collider(ids[0]), vec![4]),
        (all().moving(false), vec![1]),
        (all().fixed(false), vec![2, 4]),
        (all().predicate(&is_even), vec![2, 4]),
    ] {
        let hits = set.cast_ray_all(&Ray::new([0.0; 3], [5.0, 0.0, 0.0]), &filter).unwrap();
        assert_eq!(hits.iter().map(|hit| hit.user_data).collect::<Vec<_>>(), expected, "{filter:?}");
        assert!(hits.iter().all(|hit| hit.body == (hit.user_data == 2).then_some(body)));
    }
}

#[test]
fn shapes_that_only_parry_knows_are_found() {
    let voxels = SharedShape::voxels([2.0; 3].into(), &[[-1, -1, -1].into(), [0, 0, 0].into()]);
    for (shape, top) in [(SharedShape::round_cuboid(1.0, 1.0, 1.0, 0.5), 1.5), (voxels, 2.0)] {
        let set = alone(&Shape::from_parry(shape).unwrap(), Pose::default());
        let hit = set.cast_ray(&Ray::new([0.5, 9.0, 0.5], DOWN), &QueryFilter::new()).unwrap().unwrap();
        assert!((hit.point.y - top).abs() < 1e-5);
    }
}

#[test]
fn bad_input_is_an_error() {
    let (ball, plane, all) = (Shape::sphere(1.0).unwrap(), Shape::plane(), QueryFilter::new());
    let (set, here, nowhere) = (alone(&ball, Pose::default()), Pose::default(), Pose::at([f64::NAN; 3]));
    let cast = ShapeCast::new(&ball, here, DOWN);
    for (result, key) in [
        (set.cast_ray(&Ray::new([0.0; 3], [0.0; 3]), &all), "direction"),
        (set.cast_ray(&Ray::new([f64::INFINITY; 3], DOWN), &all), "origin"),
        (set.cast_ray(&Ray::between([0.0; 3], [f64::NAN; 3]), &all), "direction"),
        (set.cast_ray(&Ray::new([0.0; 3], DOWN).max_distance(-1.0), &all), "max_distance"),
        (set.cast_shape(&ShapeCast::new(&ball, nowhere, DOWN), &all), "position"),
        (set.cast_shape(&ShapeCast::new(&plane, here, DOWN), &all), "shape"),
        (set.cast_shape(&cast.gap(f32::NAN), &all), "gap"),
        (set.cast_shape(&cast.graze(-1.0), &all), "graze"),
        (set.overlap(&ball, Pose::new([0.0; 3], [0.0; 4]), &all), "rotation"),
        (set.at_point([f64::NAN; 3], &all), "point"),
        (set.nearest([0.0; 3], f32::NAN, &all), "max_distance"),
    ] {
        assert!(result.as_ref().is_err_and(|error| error.to_string().contains(&format!("{key} is"))), "{result:?}");
    }
}
