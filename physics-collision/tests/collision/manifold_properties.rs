//! Manifolds at random poses and sizes, against parry's distances and depths.

use parry3d::query;
use physics_collision::Shape;
use physics_collision::internal::{Manifold, from_glam, to_glam, to_glam_pose};
use physics_core::{LocalPose, Vector};

use crate::pairs::*;

const MARGIN: f32 = 0.05;

/// Parry's signed distance and its normal, unless its search fails.
fn reference(a: &Shape, b: &Shape, pose: &LocalPose) -> Option<(f32, Vector)> {
    let contact = query::contact(&Default::default(), &*a.as_parry().0, &to_glam_pose(pose), &*b.as_parry().0, 100.0);
    contact.unwrap().map(|contact| (contact.dist, from_glam(contact.normal1)))
}

/// A pose at which the shapes are about `gap` apart. One in three is nearly aligned, as resting shapes are.
fn pose_with_gap(a: &Shape, b: &Shape, gap: f32, dice: &mut Dice) -> LocalPose {
    let mut pose = dice.pose(1.0);
    if dice.between(0.0, 3.0) < 1.0 {
        pose = turned(pose.translation.vector, dice.vector(0.03));
    }
    pose.translation.vector = pose.translation.vector.normalize() * 1.5;
    let Some((distance, normal)) = reference(a, b, &pose) else { return pose_with_gap(a, b, gap, dice) };
    pose.translation.vector -= normal * (distance - gap);
    pose
}

/// The gap along a direction, which no true signed distance is below.
fn gap_along(a: &Shape, b: &Shape, pose: &LocalPose, normal: Vector) -> f32 {
    let on_a = a.as_parry().as_support_map().unwrap().local_support_point(to_glam(normal));
    let on_b = b.as_parry().as_support_map().unwrap().support_point(&to_glam_pose(pose), to_glam(-normal));
    from_glam(on_b - on_a).dot(&normal)
}

/// Why `found`, from shapes that are `size` times as large, is wrong. `before` is the last call's gap.
fn fault(
    a: &Shape,
    b: &Shape,
    pose: &LocalPose,
    found: &[Manifold],
    [bound, before]: [f32; 2],
    size: f32,
) -> Option<String> {
    // Parry's distance is too large at times, but the gap along its normal never is.
    let (at_most, normal) = reference(a, b, pose)?;
    let at_least = gap_along(a, b, pose, normal);
    let Some(manifold) = found.first() else {
        let is_right = at_most > MARGIN - 3e-3 && bound / size <= at_most + 1e-3;
        return (!is_right).then(|| format!("nothing at {at_most}, bound {}", bound / size));
    };
    let (gap, along) = (least_gap(found) / size, gap_along(a, b, pose, manifold.normal));
    // Shapes that are still apart may be given a face's axis where a corner is up to a quarter nearer.
    let stretched = along.max(1.25 * along);
    // A way out that was the shortest is kept while it grows no longer.
    let is_kept = gap < 0.0 && gap > before / size - 2e-3;
    if stretched < at_least - 4e-3 && !is_kept || gap > stretched + 4e-3 || gap < along - 4e-3 {
        return Some(format!("gap {gap} and {along} along the normal, not {at_least} to {at_most}"));
    }
    manifold.points().iter().find_map(|point| {
        let (place, reach) = (to_glam(point.position / size), 0.5 * point.gap.abs() / size + 8e-3);
        let from_a = a.as_parry().distance_to_local_point(place, true);
        let from_b = b.as_parry().distance_to_point(&to_glam_pose(pose), place, true);
        (from_a.max(from_b) > reach).then(|| format!("{point:?} is {from_a} and {from_b} from the shapes"))
    })
}

fn resized(pose: &LocalPose, size: f32) -> LocalPose {
    LocalPose::from_parts((pose.translation.vector * size).into(), pose.rotation)
}

#[test]
fn convex_pairs_agree_with_parry_at_every_size() {
    let (unit, mut dice, mut faults) = (solids(1.0), Dice(1), Vec::new());
    for size in [0.005, 1.0, 1000.0] {
        let sized = solids(size);
        for (i, j) in (0..unit.len()).flat_map(|i| (0..7).map(move |j| (i, j))) {
            for _ in 0..100 {
                let (a, b, mut pair) = (&unit[i], &unit[j], Pair::default());
                let mut pose = pose_with_gap(a, b, dice.between(-0.04, 0.08), &mut dice);
                // The later calls start from what the first remembered.
                let mut before = f32::INFINITY;
                for call in 0..3 {
                    let found = pair.collide(&sized[i], &sized[j], &resized(&pose, size), MARGIN * size);
                    let fault = fault(a, b, &pose, &found, [pair.distance, before], size);
                    before = least_gap(&found);
                    faults.extend(fault.map(|fault| format!("{i} {j} at size {size}, call {call}: {fault}")));
                    pose *= turned(dice.vector(0.005), dice.vector(0.02));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn any_overlap_gives_a_contact() {
    let (shapes, mut dice) = (solids(1.0), Dice(2));
    for (a, b) in shapes.iter().flat_map(|a| shapes.iter().map(move |b| (a, b))) {
        let poses = (0..100).map(|_| dice.pose(0.1)).chain([at([0.0; 3]), at([0.0, 0.1, 0.0])]);
        for pose in poses {
            let manifold = only(a, b, &pose, MARGIN);
            assert!(least_gap(&[manifold]) < -0.1, "{a:?} {b:?} {pose:?} {manifold:?}");
        }
    }
}

#[test]
fn small_parts_rest_exactly_on_vast_floors() {
    let mut dice = Dice(3);
    let slab = Shape::cuboid([1000.0, 1.0, 1000.0]).unwrap();
    let floors = [(slab, 0.5), (terrain(1000.0, 1, |_, _| 0.0), 0.0), (Shape::plane(), 0.0)];
    for ((floor, top), part) in floors.iter().flat_map(|floor| solids(0.005).into_iter().map(move |part| (floor, part)))
    {
        for _ in 0..200 {
            let (mut pose, gap) = (dice.pose(490.0), dice.between(-5e-5, 5e-5));
            pose.translation.y = top + gap - part.bounds(&pose.rotation).0.y;
            let manifold = only(floor, &part, &pose, 1e-4);
            assert!((manifold.normal - Vector::y()).norm() < 1e-5, "{floor:?} {part:?} {manifold:?}");
            assert!((least_gap(&[manifold]) - gap).abs() < 1e-5, "{floor:?} {part:?} {gap} {manifold:?}");
        }
    }
}

#[test]
fn contacts_on_hills_are_as_near_as_the_nearest_triangle() {
    let field = terrain(8.0, 16, |x, z| 0.4 * (1.5 * x).sin() * (1.5 * z).cos());
    let (mesh, mut dice, mut faults) = (as_mesh(&field), Dice(4), Vec::new());
    let distance = |solid: &Shape, pose: &LocalPose| {
        query::distance(&Default::default(), &*mesh.as_parry().0, &to_glam_pose(pose), &*solid.as_parry().0)
            .unwrap()
            .distance
    };
    for (index, solid) in solids(1.0).iter().enumerate() {
        for round in 0..100 {
            let (mut pose, mut pair) = (dice.pose(3.0), Pair::default());
            pose.translation.y = 1.3;
            for _ in 0..12 {
                let (found, expected) =
                    (pair.collide([&field, &mesh][round % 2], solid, &pose, MARGIN), distance(solid, &pose));
                let is_right = match found.len() {
                    0 => expected > MARGIN - 3e-3 && pair.distance <= expected + 1e-3,
                    _ => (least_gap(&found) - expected).abs() < 4e-3,
                };
                if !is_right {
                    faults.push(format!("{index}: {} or {}, not {expected}", least_gap(&found), pair.distance));
                }
                pose.translation.y -= 0.8 * expected - 1e-3;
            }
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}
