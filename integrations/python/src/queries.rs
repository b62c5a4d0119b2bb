//! What a world is asked: rays, shapes, contacts and events.

use std::collections::HashMap;

use physics_world::prelude::*;
use physics_world::scene::Simulation;
use physics_world::{Hit, SoftEvent};
use pyo3::prelude::*;

use crate::world::scene;
use crate::{Raise, refusal};

/// The layers that are met, and the names of bodies to pass over.
#[derive(FromPyObject)]
pub struct Filter(u64, Vec<String>);

/// A kind, an origin, a direction, a distance, and a scene whose one collider is the shape.
#[derive(FromPyObject)]
pub struct Question(String, [f64; 3], [f64; 3], f32, Option<String>);

/// A name, a point, a normal and a distance.
pub type Answer = (String, [f64; 3], [f32; 3], f32);

impl Filter {
    fn with<T>(
        &self,
        simulation: &Simulation,
        ask: impl FnOnce(&QueryFilter<'_>) -> physics_world::Result<T>,
    ) -> PyResult<T> {
        let find = |name: &String| {
            simulation.bodies().id(name).ok_or_else(|| refusal(format!("there is no body named \"{name}\"")))
        };
        let excluded = self.1.iter().map(find).collect::<PyResult<Vec<_>>>()?;
        ask(&excluded.into_iter().fold(QueryFilter::new().mask(self.0), QueryFilter::exclude_body)).raise()
    }
}

pub fn ask(
    simulation: &Simulation,
    Question(kind, origin, direction, distance, shape): Question,
    filter: &Filter,
) -> PyResult<Vec<Answer>> {
    let (world, colliders) = (simulation.world(), simulation.world().colliders());
    let holder = shape.map(|json| scene(&json)?.start_with(WorldConfig::default().threads(1)).raise()).transpose()?;
    let shape = holder.as_ref().and_then(|holder| holder.world().bodies().next()?.colliders().next());
    let answer = |hit: Hit| {
        let name = hit.body.map(|body| simulation.body_name(body).into_owned());
        (name.unwrap_or_default(), hit.point.into(), hit.normal.into(), hit.distance)
    };
    filter.with(simulation, |filter| {
        Ok(match (kind.as_str(), shape) {
            ("overlap", Some(own)) => {
                colliders.overlap_all(own.shape(), own.pose(), filter)?.into_iter().map(answer).collect()
            }
            (_, Some(own)) => {
                let cast = ShapeCast::new(own.shape(), own.pose(), direction).max_distance(distance);
                Vec::from_iter(colliders.cast_shape(&cast, filter)?.map(answer))
            }
            ("nearest", None) => Vec::from_iter(colliders.nearest(origin, distance, filter)?.map(answer)),
            _ => Vec::from_iter(world.cast_ray(&Ray::new(origin, direction).max_distance(distance), filter)?.map(
                |hit| {
                    let name = match hit {
                        RayHit::Collider(hit) => answer(hit).0,
                        RayHit::Soft(hit) => simulation.soft_bodies().name(hit.soft).unwrap_or_default().into(),
                        _ => String::new(),
                    };
                    (name, hit.point().into(), hit.normal().into(), hit.distance())
                },
            )),
        })
    })
}

fn places(bodies: &[BodyId]) -> impl Fn(Option<BodyId>) -> f64 {
    let places = HashMap::<BodyId, u32>::from_iter(bodies.iter().copied().zip(0..));
    move |body| body.and_then(|body| places.get(&body)).map_or(-1.0, |&place| place.into())
}

/// From rows of an origin, a direction and a reach, to rows of a distance, a place among `bodies`, a point and a normal.
pub fn cast_rays(simulation: &Simulation, bodies: &[BodyId], rays: &[f64], filter: &Filter) -> PyResult<Vec<f64>> {
    let (place, mut rows) = (places(bodies), Vec::new());
    filter.with(simulation, |filter| {
        for &[x, y, z, a, b, c, reach] in rays.as_chunks().0 {
            match simulation.world().cast_ray(&Ray::new([x, y, z], [a, b, c]).max_distance(reach as f32), filter)? {
                Some(hit) => {
                    rows.extend([
                        hit.distance().into(),
                        place(if let RayHit::Collider(hit) = hit { hit.body } else { None }),
                    ]);
                    rows.extend([hit.point().coords, hit.normal().cast()].iter().flatten());
                }
                None => rows.extend([f64::INFINITY, -1.0].into_iter().chain([f64::NAN; 6])),
            }
        }
        Ok(rows)
    })
}

/// For each point: the places of two of `bodies`, a position, a normal, a depth and a force along the normal.
pub fn contacts(simulation: &Simulation, bodies: &[BodyId]) -> Vec<f64> {
    let (place, mut rows) = (places(bodies), Vec::new());
    for contact in simulation.world().contacts() {
        for point in contact.points() {
            rows.extend(contact.bodies().map(|body| place(Some(body))));
            rows.extend([point.position.coords, contact.normal().cast()].iter().flatten());
            rows.extend([point.depth.into(), f64::from(point.impulse) * simulation.rate()]);
        }
    }
    rows
}

/// Each of the last step's, with the names of what it is about.
pub fn events(simulation: &Simulation) -> Vec<(&'static str, Vec<String>)> {
    let bodies = |ids: &[BodyId]| Vec::from_iter(ids.iter().map(|&id| simulation.body_name(id).into_owned()));
    let named = |name: Option<&str>| Vec::from_iter(name.map(String::from));
    let events = simulation.world().events().iter().filter_map(|event| {
        Some(match *event {
            Event::ContactBegin(touch) => ("contact_begin", bodies(&touch.bodies)),
            Event::ContactEnd(touch) => ("contact_end", bodies(&touch.bodies)),
            Event::SensorBegin(touch) => ("sensor_begin", bodies(&touch.bodies)),
            Event::SensorEnd(touch) => ("sensor_end", bodies(&touch.bodies)),
            Event::Hit(hit) => ("hit", bodies(&hit.touch.bodies)),
            Event::Sleep(own) => ("sleep", bodies(&[own.body])),
            Event::Wake(own) => ("wake", bodies(&[own.body])),
            Event::Runaway(own) => ("runaway", bodies(&[own.body])),
            Event::JointBroken(own) => ("joint_broken", named(simulation.joints().name(own.joint))),
            Event::Soft(SoftEvent { soft, kind: SoftEventKind::Torn { .. }, .. }) => {
                ("torn", named(simulation.soft_bodies().name(soft)))
            }
            _ => return None,
        })
    });
    events.collect()
}
