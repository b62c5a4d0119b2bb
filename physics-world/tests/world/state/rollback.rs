//! Going back in memory, and the state of single bodies.

use physics_world::BodySnapshot;

use super::*;

#[test]
fn rolling_back_gives_the_same_bits_and_events() {
    for solver in EVERY {
        let mut world = yard(config(solver), solver, 0).into_world();
        let mut snapshot = world.snapshot();
        for _ in 0..3 {
            world.save(&mut snapshot);
            let first = (run(&mut world, 0.2), world.state_hash());
            world.restore(&snapshot);
            assert_eq!((run(&mut world, 0.2), world.state_hash()), first, "{solver}");
        }
    }
}

#[test]
fn what_was_removed_is_back_and_what_was_added_is_gone() {
    let (mut world, _) = with_floor(config("pgs"));
    let old = world.add_body(cube([0.0, 0.5, 0.0])).unwrap();
    let snapshot = world.snapshot();
    world.remove_body(old).unwrap();
    let new = world.add_bodies([ball([3.0; 3]), ball([5.0; 3])]).unwrap();
    world.restore(&snapshot);
    assert!(world.body(old).is_ok() && new.iter().all(|&id| world.body(id).is_err()));
    let hit = world.colliders().cast_ray(&Ray::new([0.0, 5.0, 0.0], [0.0, -1.0, 0.0]), &QueryFilter::new());
    assert_eq!(hit.unwrap().unwrap().body, Some(old));
    world.remove_body(old).unwrap();
    assert_eq!(world.add_bodies([ball([3.0; 3]), ball([5.0; 3])]).unwrap(), new);
}

#[test]
fn saving_and_restoring_reuse_their_memory_and_share_shapes() {
    let mut world = yard(config("pgs"), "pgs", 45).into_world();
    let mut snapshot = world.snapshot();
    let counted = allocation_counter::measure(|| {
        world.save(&mut snapshot);
        world.restore(&snapshot);
    });
    assert_eq!(counted.count_total, 0);
    assert!(
        world.colliders().iter().zip(snapshot.world().colliders().iter()).all(|(a, b)| a.shape().ptr_eq(b.shape()))
    );
}

#[test]
fn the_hash_sees_what_has_not_moved_anything_yet() {
    let world = yard(config("pgs"), "pgs", 10).into_world();
    let (body, joint) = (world.bodies().nth(5).unwrap().id(), world.joints().next().unwrap().id());
    let (soft, hero) = (world.soft_bodies().next().unwrap().id(), world.characters().next().unwrap().id());
    let edits: [super::Call<'_>; 7] = [
        &|_| Ok(()),
        &|world| world.body_mut(body)?.apply_force([1.0, 0.0, 0.0]),
        &|world| world.modify_collider(first_collider(world, body), |collider| collider.friction(0.1)),
        &|world| world.joint_mut(joint)?.set_break_force(1e6),
        &|world| world.soft_body_mut(soft)?.apply_impulse(3, [0.0, 1e-3, 0.0]),
        &|world| world.character_mut(hero)?.walk([0.0; 3]),
        &|world| world.add_body(ball([50.0; 3])).and_then(|id| world.remove_body(id)),
    ];
    let hashes = edits.map(|edit| {
        let mut copy = world.clone();
        edit(&mut copy).unwrap();
        copy.state_hash()
    });
    assert_eq!(std::collections::BTreeSet::from(hashes).len(), hashes.len());
    assert_eq!(hashes[0], world.state_hash());
}

#[test]
fn a_client_follows_one_body_of_a_larger_world() {
    let lopsided = || cube([20.0, 30.0, 0.0]).centre_of_mass([0.2, 0.1, 0.0]).angular_velocity([1.0, 2.0, 3.0]);
    let (mut server, _) = with_floor(config("pgs"));
    heap(&mut server, 10);
    let theirs = server.add_body(lopsided()).unwrap();
    run(&mut server, 0.5);
    let (mut client, _) = with_floor(config("pgs"));
    let ours = client.add_body(lopsided()).unwrap();
    assert_ne!(client.hash_bodies([ours]), server.hash_bodies([theirs]));

    let sent = server.body(theirs).unwrap().snapshot().to_bytes();
    client.body_mut(ours).unwrap().restore(&BodySnapshot::from_bytes(&sent).unwrap()).unwrap();
    assert_eq!(client.body(ours).unwrap().snapshot(), server.body(theirs).unwrap().snapshot());
    drop((run(&mut client, 1.0), run(&mut server, 1.0)));
    assert_eq!(client.hash_bodies([ours]), server.hash_bodies([theirs]));

    run(&mut server, 8.0);
    let resting = server.body(theirs).unwrap().snapshot();
    client.body_mut(ours).unwrap().restore(&resting).unwrap();
    run(&mut client, 0.1);
    assert!(resting.is_asleep() && client.body(ours).unwrap().is_asleep());
    assert!(
        BodySnapshot::from_bytes(&[0xff; BodySnapshot::BYTES]).is_err()
            && BodySnapshot::from_bytes(&sent[1..]).is_err()
    );
}
