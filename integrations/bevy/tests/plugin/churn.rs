//! Random edits, in any order.

use bevy::ecs::entity_disabling::Disabled;
use fastrand::Rng;

use crate::kit::*;

/// Names an entity alike in every run, whatever its id.
#[derive(Component, Clone, Copy)]
pub struct Number(u64);

pub fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("PHYSICS_SEEDS").map_or(6, |count| count.parse().unwrap())
}

fn numbered(game: &mut Game) -> Vec<Entity> {
    let mut query = game.world_mut().query_filtered::<(Entity, &Number), Allow<Disabled>>();
    let mut all: Vec<_> = query.iter(game.world()).map(|(entity, number)| (number.0, entity)).collect();
    all.sort_unstable();
    all.into_iter().map(|(_, entity)| entity).collect()
}

/// One edit, which follows from the seed and the numbered entities alone.
pub fn edit(game: &mut Game, seed: u64) {
    let (mut dice, all) = (Rng::with_seed(seed), numbered(game));
    let (x, y, z) = (dice.f32() * 12.0, 0.6 + dice.f32() * 2.0, dice.f32() * 12.0);
    let mut pick = || dice.choice(&all).copied();
    let (picked, choice) = (pick().zip(pick()), dice.u32(..30));
    let new = match (choice, picked) {
        (0..3, _) | (_, None) => game.spawn(cube(x, y, z)),
        (3, _) => {
            game.spawn((CharacterController::new(0.3, 1.8), CharacterInput { walk: Vec3::X, ..default() }, at(x, y, z)))
        }
        (4, _) => game.spawn((car(x, z), VehicleInput { drive: 300.0, ..default() })),
        (5, _) => game.spawn((WaterVolume::new(Vec3::splat(4.0)), at(x, 0.0, z))),
        (6, _) => game.spawn((Ragdoll::humanoid(1.8, 70.0), at(x + 20.0, y, z))),
        (7, _) => game.spawn(PhysicsWorld::default()),
        (8, Some((one, _))) => game.spawn((sheet().attach(0, one), at(x, y + 3.0, z))),
        (9 | 10, Some((one, _))) => game.spawn((Collider::sphere(0.3), at(y, 0.0, 0.0), ChildOf(one))),
        (11 | 12, Some((one, other))) => {
            game.spawn(Joint::new(one, other, Ball::new(Vec3::new(x, y, z))).break_force(2e4))
        }
        (_, Some((one, other))) => return change(game, choice, one, other, Vec3::new(x, y, z)),
    };
    game.entity(new).insert(Number(seed));
}

fn change(game: &mut Game, choice: u32, one: Entity, other: Entity, place: Vec3) {
    let parent = |&entity: &Entity| game.world().get::<ChildOf>(entity).map(ChildOf::parent);
    let would_loop = std::iter::successors(Some(other), parent).any(|ancestor| ancestor == one);
    let is_world = game.has::<PhysicsWorld>(other);
    let mut entity = game.entity(one);
    match choice {
        13..16 => return entity.despawn(),
        16 | 17 if !would_loop => entity.insert(ChildOf(other)),
        18 => entity.remove::<ChildOf>(),
        19 => entity.insert([RigidBody::Dynamic, RigidBody::Kinematic, RigidBody::Static][place.x as usize % 3]),
        20 => entity.remove::<RigidBody>(),
        21 => entity.remove::<(Collider, Joint, CharacterController, Deformable, Ragdoll, WaterVolume, PhysicsWorld)>(),
        22 => entity.insert(Transform::from_translation(place).with_scale(Vec3::splat(0.5 + place.y / 4.0))),
        23 => entity.insert(LinearVelocity(place / 4.0)),
        24 => entity.insert(Disabled),
        25 => entity.remove::<(Disabled, InWorld, Broken)>(),
        26 => entity.insert((Collider::capsule(0.3, 0.5), CollidingEntities::default())),
        27 => entity.retain::<(Number, ChildOf, Children, Rollback)>().insert(cube(place.x, place.y, place.z)),
        _ if is_world => entity.insert(InWorld(other)),
        _ => entity.insert(Position(place.as_dvec3())),
    };
    game.world_mut().flush();
}

#[test]
fn despawning_everything_in_any_order_leaves_nothing_behind() {
    for seed in seeds() {
        let (mut game, mut dice) = (Game::with(plugin(), |_| {}), Rng::with_seed(seed));
        let count = |game: &mut Game| {
            let mut all =
                game.world_mut().query_filtered::<(), (Or<(With<Transform>, With<Joint>)>, Allow<Disabled>)>();
            all.iter(game.world()).count()
        };
        let ground = game.ground();
        for round in 0..90 {
            edit(&mut game, seed << 32 | round);
            if dice.u32(..3) == 0 {
                game.frame(dice.f32() * 1.5);
            }
        }
        let mut left = [numbered(&mut game), vec![ground]].concat();
        dice.shuffle(&mut left);
        for entity in left {
            game.world_mut().try_despawn(entity).ok();
            if dice.bool() {
                game.frame(dice.f32() * 1.5);
            }
        }
        game.steps(1);
        assert_eq!((game.census(), game.physics().tracked_count(), count(&mut game)), ([0; 7], 0, 0), "seed {seed}");
        assert!((0..500).all(|data| game.physics().entity(data).is_none()));
        // The game's mistakes may be logged, but no id of the plugin's own may be stale.
        let errors = game.errors();
        assert!(errors.iter().all(|error| !error.contains("does not exist")), "seed {seed}: {errors:?}");
    }
}

#[test]
fn after_any_edits_each_collider_is_where_its_entity_is_drawn() {
    for seed in seeds() {
        let mut game = Game::new();
        game.ground();
        for round in 0..80 {
            edit(&mut game, (seed + 1000) << 32 | round);
            if round % 4 != 3 {
                continue;
            }
            game.steps(1);
            for entity in numbered(&mut game) {
                let physics = game.physics();
                let family = || std::iter::successors(Some(entity), |&it| game.world().get(it).map(ChildOf::parent));
                let is_plain = family()
                    .all(|it| game.has::<Transform>(it) && !game.has::<Disabled>(it) && !game.has::<InWorld>(it));
                // Riders of a moving body are a step behind it.
                let bodies = family().filter(|&it| game.has::<RigidBody>(it) || game.has::<CharacterController>(it));
                if game.has::<Collider>(entity) && is_plain && bodies.count() <= 1 {
                    let collider = physics.world_of(entity).unwrap().collider(physics.collider_id(entity).unwrap());
                    let place = DVec3::from(collider.unwrap().pose().position).as_vec3();
                    // Bevy's own `GlobalTransform` misses what changed while an ancestor was disabled.
                    let drawn = family().fold(Vec3::ZERO, |point, it| game.get::<Transform>(it).transform_point(point));
                    assert!(place.distance(drawn) < 1e-3, "seed {seed}, round {round}: {place}, not {drawn}");
                }
            }
        }
        game.errors();
    }
}
