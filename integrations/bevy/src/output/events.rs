//! The engine's events, in terms of entities.

use bevy::math::DVec3;
use bevy::prelude::*;
use physics_world::{self as engine, Event, Partner, SoftEvent, SoftEventKind};

use crate::Physics;
use crate::changes::Pending;
use crate::components::*;
use crate::events::*;
use crate::ledger::Book;
use crate::physics::Space;

enum News {
    Touch { touch: Touch, is_sensor: bool, has_begun: bool },
    Impact(Impact),
    Sleep(Entity, bool),
    Runaway(Entity),
    Softened(Entity),
    Broken(JointBroken),
    Torn(Entity),
}

/// All are gathered before any observer runs, since an observer may do anything.
pub fn send_events(world: &mut World) {
    let (mut physics, mut news) = (world.resource_mut::<Physics>(), Vec::new());
    let origin = physics.origin;
    for Space { engine, book, .. } in physics.spaces_mut().filter(|space| space.has_stepped) {
        news.extend(engine.events().iter().filter_map(|event| translate(event, engine, book, origin)));
        book.free_retired();
    }
    for news in news {
        send(world, news);
        world.flush();
    }
}

fn translate(event: &Event, engine: &engine::World, book: &mut Book, origin: DVec3) -> Option<News> {
    let touched = |touch: &engine::Touch, is_sensor, has_begun| {
        Some(News::Touch { touch: pair(book, touch.collider_data, touch.body_data)?, is_sensor, has_begun })
    };
    match event {
        Event::ContactBegin(touch) => touched(touch, false, true),
        Event::ContactEnd(touch) => touched(touch, false, false),
        Event::SensorBegin(touch) => touched(touch, true, true),
        Event::SensorEnd(touch) => touched(touch, true, false),
        Event::Hit(hit) => {
            let touch = pair(book, hit.touch.collider_data, hit.touch.body_data)?;
            let (point, normal) = ((DVec3::from(hit.point) - origin).as_vec3(), -Vec3::from(hit.normal));
            Some(News::Impact(Impact {
                entity: touch.collider,
                touch,
                point,
                normal,
                speed: hit.speed,
                impulse: hit.impulse,
            }))
        }
        Event::Sleep(it) | Event::Wake(it) => {
            Some(News::Sleep(book.entity(it.user_data)?, engine.body(it.body).ok()?.is_asleep()))
        }
        Event::Runaway(it) => book.entity(it.user_data).map(News::Runaway),
        Event::JointBroken(it) => {
            let entity = book.entity(it.user_data)?;
            Some(News::Broken(JointBroken { entity, force: it.force.into(), torque: it.torque.into() }))
        }
        Event::Soft(event) => translate_soft(event, engine, book),
        _ => None,
    }
}

fn pair(book: &Book, colliders: [u64; 2], bodies: [u64; 2]) -> Option<Touch> {
    Some(Touch {
        collider: book.entity(colliders[0])?,
        body: book.entity(bodies[0])?,
        other_collider: book.entity(colliders[1])?,
        other_body: book.entity(bodies[1])?,
    })
}

fn translate_soft(event: &SoftEvent, engine: &engine::World, book: &mut Book) -> Option<News> {
    let (entity, own) = (book.entity(event.user_data)?, event.user_data);
    let (partner, is_sensor, has_begun) = match event.kind {
        SoftEventKind::ContactBegin(partner) => (partner, false, true),
        SoftEventKind::ContactEnd(partner) => (partner, false, false),
        SoftEventKind::SensorBegin(partner) => (partner, true, true),
        SoftEventKind::SensorEnd(partner) => (partner, true, false),
        SoftEventKind::Torn { .. } => return Some(News::Torn(entity)),
        SoftEventKind::Runaway => return Some(News::Runaway(entity)),
        SoftEventKind::Softened => return Some(News::Softened(entity)),
        _ => return None,
    };
    let [collider, body] = if has_begun {
        let data = user_data_of(partner, engine)?;
        // Each of two soft bodies reports their touch, and it is passed on once.
        if matches!(partner, Partner::Soft(_)) && book.soft_touches.contains_key(&(data[0], Partner::Soft(event.soft)))
        {
            return None;
        }
        *book.soft_touches.entry((own, partner)).or_insert(data)
    } else {
        book.soft_touches.remove(&(own, partner))?
    };
    Some(News::Touch { touch: pair(book, [collider, own], [body, own])?, is_sensor, has_begun })
}

fn user_data_of(partner: Partner, engine: &engine::World) -> Option<[u64; 2]> {
    match partner {
        Partner::Collider { collider, body, .. } | Partner::Sensor { collider, body, .. } => {
            Some([engine.collider(collider).ok()?.user_data(), engine.body(body?).ok()?.user_data()])
        }
        Partner::Soft(id) => Some([engine.soft_body(id).ok()?.user_data(); 2]),
        _ => None,
    }
}

fn send(world: &mut World, news: News) {
    match news {
        News::Touch { touch, is_sensor, has_begun } => {
            list_touch(world, touch, has_begun);
            match (is_sensor, has_begun) {
                (false, true) => to_both_sides(world, touch, |entity, touch| CollisionStart { entity, touch }),
                (false, false) => to_both_sides(world, touch, |entity, touch| CollisionEnd { entity, touch }),
                (true, true) => to_both_sides(world, touch, |entity, touch| SensorEnter { entity, touch }),
                (true, false) => to_both_sides(world, touch, |entity, touch| SensorExit { entity, touch }),
            }
        }
        News::Impact(impact) => to_both_sides(world, impact.touch, |entity, touch| Impact {
            entity,
            touch,
            normal: if touch == impact.touch { impact.normal } else { -impact.normal },
            ..impact
        }),
        News::Sleep(entity, is_asleep) => {
            world.resource_mut::<Pending>().is_marking_sleep = true;
            if let Ok(mut body) = world.get_entity_mut(entity) {
                if is_asleep {
                    body.insert_if_new(Sleeping)
                } else {
                    body.remove::<Sleeping>()
                };
            }
            world.resource_mut::<Pending>().is_marking_sleep = false;
        }
        News::Runaway(entity) => {
            report(world, Some(entity), "it ran away, and is disabled until its `RigidBodyDisabled` is removed");
            mark(world, entity, RigidBodyDisabled);
        }
        News::Softened(entity) => {
            report(world, Some(entity), "its soft body is too stiff for its mesh, and was softened")
        }
        News::Broken(event) => {
            mark(world, event.entity, Broken);
            announce(world, event);
        }
        News::Torn(entity) => announce(world, Torn { entity }),
    }
}

/// An earlier observer may have despawned the entity.
fn mark(world: &mut World, entity: Entity, marker: impl Component) {
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        entity.insert(marker);
    }
}

/// Each entity that hears of a touch, with the touch from its side.
fn hearers(touch: Touch) -> impl Iterator<Item = (Entity, Touch)> {
    [touch, touch.reversed()].into_iter().flat_map(|touch| {
        let body = Some(touch.body).filter(|&body| body != touch.collider);
        [touch.collider].into_iter().chain(body).map(move |entity| (entity, touch))
    })
}

fn to_both_sides<E>(world: &mut World, touch: Touch, event: impl Fn(Entity, Touch) -> E)
where
    E: Message + for<'a> bevy::prelude::Event<Trigger<'a>: Default>,
{
    world.write_message(event(touch.collider, touch));
    hearers(touch).for_each(|(entity, touch)| world.trigger(event(entity, touch)));
}

fn list_touch(world: &mut World, touch: Touch, has_begun: bool) {
    for (entity, touch) in hearers(touch) {
        let Some(mut list) = world.get_mut::<CollidingEntities>(entity) else { continue };
        if has_begun {
            list.0.push(touch.other_collider);
        } else if let Some(place) = list.0.iter().position(|&other| other == touch.other_collider) {
            list.0.remove(place);
        }
    }
}
