//! Observers and messages.

use crate::kit::*;

#[derive(Resource, Default)]
struct Heard(Vec<(&'static str, Entity, Entity, Entity)>);

fn listen(game: &mut Game, entity: Entity) {
    game.init_resource::<Heard>();
    macro_rules! to {
        ($($event:ident),*) => {$(
            game.entity(entity).observe(|it: On<$event>, mut heard: ResMut<Heard>| {
                heard.0.push((stringify!($event), it.entity, it.collider, it.other_body));
            });
        )*};
    }
    to!(CollisionStart, CollisionEnd, SensorEnter, SensorExit);
}

fn heard(game: &mut Game) -> Vec<(&'static str, Entity, Entity, Entity)> {
    let mut all = std::mem::take(&mut game.world_mut().resource_mut::<Heard>().0);
    all.sort_by_key(|&(_, entity, ..)| entity.index_u32());
    all
}

#[test]
fn a_contact_reaches_both_colliders_and_the_body_once_and_ends_with_a_despawn() {
    let mut game = Game::new();
    game.record::<CollisionStart>();
    let ground = game.spawn((Collider::plane(), CollidingEntities::default()));
    let body = game.spawn((RigidBody::Dynamic, at(0.0, 1.0, 0.0)));
    let part = game.spawn((Collider::sphere(0.5), ChildOf(body)));
    [ground, body, part].into_iter().for_each(|entity| listen(&mut game, entity));
    game.steps(120);
    let start = "CollisionStart";
    assert_eq!(
        heard(&mut game),
        [(start, ground, ground, body), (start, body, part, ground), (start, part, part, ground)]
    );
    assert_eq!(game.take::<CollisionStart>().len(), 1);
    assert_eq!(game.get::<CollidingEntities>(ground).iter().collect::<Vec<_>>(), [part]);
    let [contact] = &game.physics().contacts(body).collect::<Vec<_>>()[..] else { panic!() };
    assert_eq!((contact.collider, contact.other_body), (part, ground));
    near3(contact.normal, Vec3::Y, 1e-5);
    near(contact.impulse.y / (game.physics().body(body).unwrap().mass() * G * STEP), 1.0, 0.02);

    // A newcomer must not be taken for the one that has gone.
    game.entity(body).despawn();
    game.spawn(ball(0.0, 9.0, 0.0));
    game.steps(1);
    assert_eq!(heard(&mut game), [("CollisionEnd", ground, ground, body)]);
    assert!(game.get::<CollidingEntities>(ground).is_empty());
}

#[test]
fn a_sensor_reports_what_falls_through_it_and_does_not_slow_it() {
    let mut game = Game::new();
    game.record::<SensorEnter>();
    let gate = game.spawn((Collider::cuboid(4.0, 0.1, 4.0), Sensor));
    let ball = game.spawn(ball(0.0, 1.0, 0.0));
    listen(&mut game, gate);
    game.steps(64);
    assert_eq!(heard(&mut game), [("SensorEnter", gate, gate, ball), ("SensorExit", gate, gate, ball)]);
    assert_eq!(game.take::<SensorEnter>()[0].entity, gate);
    near(game.place(ball).y, 1.0 - G / 2.0, 1e-3);
}

#[test]
fn an_impact_gives_its_speed_and_an_observer_may_despawn_the_body() {
    let mut game = Game::new();
    game.ground();
    let ball =
        game.spawn((ball(2.0, 1.0, 0.0), ImpactThreshold(1.0), GravityScale(0.0), LinearVelocity(Vec3::NEG_Y * 5.0)));
    game.entity(ball).observe(|impact: On<Impact>, mut commands: Commands| {
        near(impact.speed, 5.0, 0.01);
        near3(impact.normal, Vec3::Y, 1e-5);
        near3(impact.point, [2.0, 0.0, 0.0], 0.1);
        commands.entity(impact.entity).despawn();
    });
    game.steps(20);
    assert!(!game.exists(ball));
    assert_eq!(game.census()[0], 1);
}

#[test]
fn a_soft_body_reports_its_touches_also_when_its_partner_is_despawned() {
    let mut game = Game::new();
    let (ground, cloth) = (game.ground(), game.spawn((sheet(), at(0.0, 0.05, 0.0))));
    listen(&mut game, cloth);
    game.steps(20);
    game.entity(ground).despawn();
    game.steps(3);
    assert_eq!(heard(&mut game), [("CollisionStart", cloth, cloth, ground), ("CollisionEnd", cloth, cloth, ground)]);
}

#[test]
fn the_sets_run_around_the_step() {
    #[derive(Resource, Default)]
    struct Counts(Vec<u64>);
    let mut game = Game::new();
    let note = || |physics: Res<Physics>, mut counts: ResMut<Counts>| counts.0.push(physics.world().step_count());
    game.init_resource::<Counts>();
    game.add_systems(FixedPostUpdate, (note().in_set(PhysicsSystems::Last), note().in_set(PhysicsSystems::First)));
    game.frame(2.0);
    assert_eq!(game.world().resource::<Counts>().0, [0, 1, 1, 2]);
}

#[test]
fn an_observer_may_wake_a_body_as_it_falls_asleep() {
    let mut game = Game::new();
    game.ground();
    let body = game.spawn(cube(0.0, 0.5, 0.0));
    game.add_observer(|rest: On<Add, Sleeping>, mut commands: Commands| {
        _ = commands.entity(rest.entity).remove::<Sleeping>()
    });
    let mut wrong = 0;
    for _ in 0..150 {
        game.steps(1);
        wrong += u32::from(game.physics().body(body).unwrap().is_asleep() != game.has::<Sleeping>(body));
    }
    assert!(wrong < 10, "{wrong}");
}
