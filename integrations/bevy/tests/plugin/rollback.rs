//! Snapshots.

use crate::churn::{Number, edit, seeds};
use crate::kit::*;

#[derive(Component, Clone, Debug, PartialEq)]
struct Target(#[entities] Entity);

#[derive(Component, Clone, Debug, PartialEq)]
#[component(storage = "SparseSet")]
struct Health(u32);

fn find(game: &mut Game, name: &str) -> Option<Entity> {
    game.world_mut()
        .query::<(Entity, &Name)>()
        .iter(game.world())
        .find(|(_, own)| own.as_str() == name)
        .map(|(it, _)| it)
}

#[test]
fn what_was_despawned_comes_back_with_its_family_and_what_was_spawned_goes() {
    let mut game = Game::with(plugin(), |app| _ = app.rollback_component::<Target>().rollback_component::<Health>());
    game.record::<Respawned>();
    game.ground();
    let body = game.spawn((Name::new("crate"), cube(0.0, 2.0, 0.0), Health(3)));
    game.spawn((Name::new("lid"), Collider::sphere(0.2), at(0.0, 0.6, 0.0), ChildOf(body)));
    game.spawn((Name::new("label"), Rollback, ChildOf(body)));
    let hunter = game.spawn((ball(3.0, 2.0, 0.0), Target(body)));
    game.spawn((Name::new("leash"), Joint::new(body, hunter, Distance::new([0.0, 2.0, 0.0], [3.0, 2.0, 0.0]))));
    let bystander = game.spawn(at(9.0, 1.0, 0.0));
    game.steps(10);
    let snapshot = PhysicsSnapshot::of(game.world_mut());
    game.steps(40);
    let future = game.hash();

    for _ in 0..3 {
        let body = find(&mut game, "crate").unwrap();
        game.edit::<Health>(body).0 = 0;
        game.entity(body).despawn();
        let newcomer = game.spawn(ball(0.0, 3.0, 0.0));
        game.entity(bystander).insert((Collider::sphere(1.0), ChildOf(newcomer)));
        game.entity(hunter).insert(GravityScale(-1.0));
        game.insert_resource(Solver(SolverConfig::xpbd()));
        game.world_mut().move_origin(DVec3::X * 100.0);
        game.steps(5);

        snapshot.restore(game.world_mut());
        let back = find(&mut game, "crate").unwrap();
        assert!(!game.exists(newcomer) && !game.has::<Collider>(bystander) && !game.has::<GravityScale>(hunter));
        assert_eq!((game.get(hunter), game.get(back)), (&Target(back), &Health(3)));
        assert_eq!((game.get::<Children>(back).len(), game.world().resource::<Solver>().kind()), (2, "pgs"));
        let leash = find(&mut game, "leash").unwrap();
        assert_eq!(game.get::<Joint>(leash).first, Some(back));
        game.steps(40);
        assert_eq!(game.hash(), future);
        assert_eq!(game.take::<Respawned>().len(), 4);
        near3(game.place(back), game.get::<Position>(back).as_vec3(), 0.1);
        let place = game.place(back);
        assert_eq!(game.below(place.x, place.z).unwrap().body, back);
    }
}

#[test]
fn a_late_input_is_replayed_within_a_frame_and_gives_the_bits_of_a_timely_one() {
    let start = || {
        let mut game = Game::with(plugin(), |_| {});
        game.ground();
        let bodies = [0.5, 1.6, 2.7].map(|y| game.spawn(cube(0.1 * y, y, 0.0)));
        game.frame(5.5);
        (game, bodies[1])
    };
    let (mut timely, body) = start();
    timely.push(move |forces| forces.apply_impulse(body, Vec3::X * 900.0));
    timely.steps(10);

    let (mut late, body) = start();
    let snapshot = PhysicsSnapshot::of(late.world_mut());
    late.steps(8);
    snapshot.restore(late.world_mut());
    late.push(move |forces| forces.apply_impulse(body, Vec3::X * 900.0));
    (0..8).for_each(|_| late.world_mut().run_fixed_tick());
    late.steps(2);
    assert_eq!((late.hash(), late.place(body)), (timely.hash(), timely.place(body)));
}

#[test]
fn any_edits_replay_to_the_same_bits_from_any_snapshot_and_in_an_app_with_other_ids() {
    for seed in seeds() {
        let start = |decoys: u32| {
            let mut game = Game::with(plugin(), |app| _ = app.rollback_component::<Number>());
            let decoys: Vec<Entity> = (0..decoys).map(|_| game.spawn(Transform::IDENTITY)).collect();
            decoys.into_iter().step_by(2).for_each(|decoy| game.entity(decoy).despawn());
            game.ground();
            game
        };
        let tick = |game: &mut Game, tick: u64| {
            (0..3).for_each(|part| edit(game, (seed + 2000) << 32 | (3 * tick + part)));
            game.steps(1);
            game.hash()
        };
        let (mut game, mut other) = (start(0), start(300));
        let (mut snapshots, mut hashes) = (Vec::new(), Vec::new());
        for number in 0..30 {
            snapshots.push(PhysicsSnapshot::of(game.world_mut()));
            hashes.push(tick(&mut game, number));
            other.world_mut().sync_physics();
            assert_eq!(tick(&mut other, number), hashes[number as usize], "seed {seed}, tick {number}");
        }
        for from in [20, 3, 25, 12] {
            snapshots[from].restore(game.world_mut());
            for number in from..(from + 8).min(30) {
                snapshots[number].save(game.world_mut());
                assert_eq!(tick(&mut game, number as u64), hashes[number], "seed {seed}, tick {number} from {from}");
            }
        }
        game.errors();
        other.errors();
    }
}
