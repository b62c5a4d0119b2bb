//! Queries on random shapes, against brute force and against parry.

use parry3d::query;
use physics_collision::internal::{to_glam, to_glam_pose};
use physics_collision::{Collider, ColliderSet, Hit, Placement, QueryFilter, Ray, Shape, ShapeCast};
use physics_core::{LocalPose, Point, Pose};

use crate::luck::Luck;
use crate::queries::alone;

/// The signed distance from a posed shape to the nearest piece in a set.
pub fn distance(set: &ColliderSet, shape: &Shape, pose: Pose) -> f32 {
    set.contacts(shape, pose, f32::INFINITY, &QueryFilter::new()).unwrap()[0].distance
}

#[test]
fn the_trees_find_what_asking_each_collider_finds() {
    let (mut luck, all) = (Luck(1), QueryFilter::new());
    for middle in [Point::origin(), Point::new(-1e5, 2e4, 1e5)] {
        let (mut set, mut singles) = (ColliderSet::new(), Vec::new());
        for number in 0..120 {
            let (shape, pose) = (luck.shape(1.0), luck.pose(middle, 6.0));
            let place = [Placement::fixed, Placement::moving][number % 2];
            set.insert(Collider::new(shape.clone()).mask(number as u64 % 3), place(pose)).unwrap();
            singles.push(alone(&shape, pose));
        }
        let summary = |hits: Vec<Hit>| hits.into_iter().map(|hit| hit.distance).collect::<Vec<_>>();
        let check = |first: Option<Hit>, ask: &dyn Fn(&ColliderSet) -> Vec<Hit>| {
            let mut expected = summary(singles.iter().flat_map(ask).collect());
            expected.sort_by(f32::total_cmp);
            assert_eq!(summary(ask(&set)), expected);
            assert_eq!(first.map(|hit| hit.distance), expected.first().copied());
            expected.len()
        };
        let mut found = 0;
        for _ in 0..100 {
            let (shape, pose, direction) = (luck.shape(0.7), luck.pose(middle, 7.0), luck.vector(1.0));
            let (ray, cast) = (Ray::new(pose.position, direction), ShapeCast::new(&shape, pose, direction));
            let at = pose.position;
            found += check(set.cast_ray(&ray, &all).unwrap(), &|set| set.cast_ray_all(&ray, &all).unwrap());
            found += check(set.cast_shape(&cast, &all).unwrap(), &|set| set.cast_shape_all(&cast, &all).unwrap());
            found +=
                check(set.overlap(&shape, pose, &all).unwrap(), &|set| set.overlap_all(&shape, pose, &all).unwrap());
            found += check(set.nearest(at, 3.0, &all).unwrap(), &|set| set.nearest_all(at, 3.0, &all).unwrap());
        }
        assert!(found > 500);
    }
}

#[test]
fn rays_and_nearest_points_agree_with_parry() {
    let (mut luck, all, mut hits) = (Luck(2), QueryFilter::new(), 0);
    for _ in 0..4000 {
        let (shape, from) = (luck.shape(1.0), luck.vector(3.0));
        let (set, direction) = (alone(&shape, Pose::default()), (luck.vector(1.0) - from).normalize());
        // parry's own heightfield misses some rays that come in from the side.
        let (vertices, triangles) = shape.triangles();
        let is_field = shape.as_parry().as_heightfield().is_some();
        let shape = if is_field { Shape::mesh(vertices, triangles).unwrap() } else { shape };
        let nearest = set.nearest(from, f32::INFINITY, &all).unwrap().unwrap();
        let theirs = shape.as_parry().distance_to_local_point(to_glam(from), true);
        assert!((nearest.distance.max(0.0) - theirs).abs() < 2e-3, "{shape:?}: {nearest:?}, not {theirs}");
        assert!((nearest.point + (nearest.normal * nearest.distance).cast() - from.cast()).coords.norm() < 1e-4);
        let theirs = shape.as_parry().cast_local_ray(&query::Ray::new(to_glam(from), to_glam(direction)), 99.0, true);
        let ours = set.cast_ray(&Ray::new(from, direction), &all).unwrap().map(|hit| hit.distance);
        assert!((ours.unwrap_or(99.0) - theirs.unwrap_or(99.0)).abs() < 5e-3, "{shape:?}: {ours:?}, not {theirs:?}");
        hits += usize::from(ours.is_some());
    }
    assert!(hits > 1000);
}

#[test]
fn distances_agree_with_parry_and_depths_are_the_way_out() {
    let (mut luck, mut overlaps) = (Luck(3), 0);
    for trial in 0..6000 {
        let (a, b) = (luck.convex(1.0), luck.convex(1.0));
        let pose = luck.pose(Point::origin(), if trial % 20 == 0 { 0.0 } else { 1.5 });
        let set = alone(&b, Pose::default());
        let hit = set.contacts(&a, pose, 9.0, &QueryFilter::new()).unwrap()[0];
        let [pose_a, pose_b] = [Pose::default().relative(&pose), LocalPose::identity()].map(|pose| to_glam_pose(&pose));
        let theirs = query::contact(&pose_a, &**a.as_parry(), &pose_b, &**b.as_parry(), 9.0).unwrap();
        // With one centre, parry often finds no direction at all.
        let theirs = theirs.filter(|_| trial % 20 != 0).map_or(hit.distance, |contact| contact.dist);
        assert!((hit.distance - theirs).abs() < 0.01, "{a:?} and {b:?}: {hit:?}, not {theirs}");
        let freed = Pose { position: pose.position + (hit.normal * (1e-3 - hit.distance)).cast(), ..pose };
        assert!((9e-4..2e-3).contains(&distance(&set, &a, freed)), "{a:?} and {b:?}: {hit:?}");
        overlaps += usize::from(hit.distance < 0.0);
    }
    assert!(overlaps > 1000);
}

#[test]
fn a_cast_stops_at_its_gap_and_is_clear_until_then() {
    let (mut luck, mut hits) = (Luck(4), 0);
    for trial in 0..1500 {
        let size = [0.005, 1.0, 100.0][trial % 3];
        let (a, b, start) = (luck.shape(size), luck.shape(size), luck.pose(Point::origin(), 5.0 * size));
        let direction = (luck.vector(2.0 * size) - start.position.coords.cast()).normalize();
        let (set, gap) = (alone(&b, luck.pose(Point::origin(), 0.0)), [0.0, 0.1 * size][trial % 2]);
        let cast = ShapeCast::new(&a, start, direction).gap(gap).max_distance(12.0 * size);
        let hit = set.cast_shape(&cast, &QueryFilter::new()).unwrap();
        let room = |along: f32| {
            distance(&set, &a, Pose { position: start.position + (direction * along).cast(), ..start }) - gap
        };
        let (end, slack) = (hit.map_or(12.0 * size, |hit| hit.distance), 2e-6 + 1e-5 * size);
        if end > 0.0 {
            assert!((0..=12).all(|step| room(end * step as f32 / 12.0) > -slack), "{a:?} passes into {b:?}");
        }
        assert!(hit.is_none() || room(end) < slack, "{a:?} stops {} short of {b:?}", room(end));
        hits += usize::from(hit.is_some());
    }
    assert!(hits > 500);
}
