//! Describing, adding and editing colliders.

use physics_collision::{Collider, ColliderSet, Placement, QueryFilter, Ray, Shape};
use physics_core::{Error, Material, Pose};

fn here() -> Placement {
    Placement::fixed(Pose::default())
}

#[test]
fn bad_values_are_named_and_change_nothing() {
    let ball = || Collider::sphere(1.0);
    let mut set = ColliderSet::new();
    let id = set.insert(ball(), here()).unwrap();
    for (collider, key) in [
        (Collider::sphere(-1.0), "radius"),
        (Collider::cuboid([1.0, f32::NAN, 1.0]), "size"),
        (ball().at([f32::INFINITY, 0.0, 0.0]), "position"),
        (ball().rotated([0.0; 4]), "rotation"),
        (ball().scale([1.0, 0.0, 1.0]), "scale"),
        (ball().density(-1.0), "density"),
        (ball().restitution(1.5), "restitution"),
        (ball().hit_threshold(f32::NAN), "hit_threshold"),
        (ball().materials(vec![Material::default().friction(-1.0)]), "friction"),
    ] {
        let error = set.insert(collider.clone(), here()).unwrap_err();
        assert!(error.to_string().contains(key), "{error}");
        assert_eq!(set.replace(id, collider.clone()), Err(error.clone()));
        assert_eq!(set.insert_all([(ball(), here()), (collider, here())]), Err(error));
    }
    assert!(set.set_pose(id, Pose::at([f64::NAN, 0.0, 0.0])).is_err());
    assert_eq!((set.len(), set.get(id).unwrap().pose()), (1, Pose::default()));
}

#[test]
fn an_id_that_was_removed_is_refused() {
    let mut set = ColliderSet::new();
    let old = set.insert(Collider::sphere(1.0), here()).unwrap();
    set.remove(old).unwrap();
    let new = set.insert(Collider::sphere(1.0), here()).unwrap();
    assert!(matches!(set.get(old), Err(Error::Stale { .. })) && set.remove(old).is_err() && set.contains(new));
}

#[test]
fn queries_see_every_edit_at_once_whatever_the_mask() {
    for (mask, place) in [0, 1].into_iter().flat_map(|mask| [Placement::fixed, Placement::moving].map(|it| (mask, it)))
    {
        let top = |set: &ColliderSet| {
            let hit = set.cast_ray(&Ray::new([0.0, 99.0, 0.0], [0.0, -1.0, 0.0]), &QueryFilter::new());
            hit.unwrap().map(|hit| hit.point.y)
        };
        let mut set = ColliderSet::new();
        let id = set.insert(Collider::cuboid([2.0; 3]).mask(mask), place(Pose::default())).unwrap();
        assert_eq!(top(&set), Some(1.0));
        set.set_pose(id, Pose::at([50.0, 0.0, 0.0])).unwrap();
        assert_eq!(top(&set.clone()), None);
        set.modify(id, |collider| collider.at([-50.0, 3.0, 0.0]).scale([1.0, -2.0, 1.0])).unwrap();
        assert_eq!(top(&set), Some(5.0));
        set.modify(id, |collider| collider.enabled(false)).unwrap();
        assert_eq!(top(&set), None);
        set.set_pose(id, Pose::at([50.0, 10.0, 0.0])).unwrap();
        set.modify(id, |collider| collider.enabled(true)).unwrap();
        assert_eq!(top(&set), Some(15.0));
        set.remove(id).unwrap();
        assert_eq!(top(&set), None);
    }
}

#[test]
fn a_triangle_has_the_material_of_its_index() {
    let shape = Shape::heightfield([[0.0; 2]; 2], [1.0; 2]).unwrap().with_material_indices([7, 0]).unwrap();
    let collider = Collider::new(shape).friction(0.3).materials(vec![Material::default().friction(0.9)]);
    let mut set = ColliderSet::new();
    let id = set.insert(collider, here()).unwrap();
    assert_eq!([0, 1].map(|part| set.get(id).unwrap().part_material(part).friction), [0.3, 0.9]);
}

#[test]
fn threads_query_one_set_at_once() {
    let mut set = ColliderSet::new();
    let ids = set.insert_all(vec![(Collider::sphere(0.4).mask(0), Placement::moving(Pose::default())); 500]).unwrap();
    (0..).zip(&ids).for_each(|(x, &id)| set.set_pose(id, Pose::at([f64::from(x), 0.0, 0.0])).unwrap());
    std::thread::scope(|scope| {
        for x in [3, 77, 250, 499] {
            let (set, id) = (&set, ids[x]);
            let found =
                move |set: &ColliderSet| set.at_point([x as f64, 0.0, 0.0], &QueryFilter::new()).unwrap().unwrap();
            scope.spawn(move || assert_eq!([found(&set.clone()).collider, found(set).collider], [id; 2]));
        }
    });
}
