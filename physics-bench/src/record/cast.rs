//! What there is to draw in a run, but for its soft bodies: the parts that keep their form from frame to frame.

use std::any::Any;
use std::collections::HashSet;

use physics_world::JointRef;
use physics_world::math::{offset, perpendicular};
use physics_world::prelude::*;
use physics_world::scene::Simulation;

use super::frame::Node;
use super::timeline::{Span, Timeline};

/// Seconds for which an explosion is shown.
const FLASH: f64 = 0.2;

/// One rigid thing to draw.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Part {
    /// What carries it. With none, it is fixed to the world.
    pub node: Option<Node>,
    /// In the frame of its node.
    pub pose: Pose,
    pub form: Form,
    pub role: Role,
    pub is_enabled: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Shape(Shape),
    /// Of this radius in m, about the y axis.
    Wheel(f32),
    /// With these edges in m.
    Block(Vector),
    Ball(f32),
    Marker,
    Pulley,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A dynamic body or a character.
    Moving,
    Kinematic,
    Fixed,
    Sensor,
    Wheel,
    Water,
    Field,
    Blast,
}

/// One joint. An end with no body is fixed to the world.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Link {
    /// Its place in a frame.
    pub joint: usize,
    /// Their places in a frame.
    pub bodies: [Option<usize>; 2],
    /// In each body's frame.
    pub anchors: [Point; 2],
    /// The points of the world that its cord passes.
    pub pulleys: Option<[Point; 2]>,
    /// Whether it is a rod, a spring or a cord, which has a length to draw.
    pub is_cord: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Cast {
    /// The key counts the parts of one node.
    parts: Timeline<(Option<Node>, usize), Part>,
    links: Timeline<usize, Link>,
    blasts: Vec<Span<Part>>,
    /// In s.
    start: f64,
}

impl Cast {
    pub fn begin(scene: &Simulation) -> Self {
        let blasts = scene.explosions().map(|(step, blast)| {
            let from = step as f64 / scene.rate();
            let item = Part::new(None, Pose::at(blast.position), Form::Ball(blast.radius), Role::Blast);
            Span { item, from, until: from + FLASH }
        });
        let (parts, links) = (Timeline::new(), Timeline::new());
        let mut cast = Self { parts, links, blasts: blasts.collect(), start: scene.time() };
        cast.observe(scene);
        cast
    }

    pub fn observe(&mut self, scene: &Simulation) {
        let joints = scene.joints().iter().enumerate();
        let links =
            joints.filter_map(|(place, (_, id))| Some((place, Link::of(scene, place, scene.world().joint(id).ok()?))));
        let links = Vec::from_iter(links);
        let mut parts = Vec::new();
        colliders(scene, &mut parts);
        wheels(scene, &mut parts);
        water_and_fields(scene, &mut parts);
        links.iter().for_each(|(_, link)| pulleys(scene.world(), link, &mut parts));

        let numbered = parts.into_iter().scan((None, 0), |key, part| {
            *key = (part.node, if key.0 == part.node { key.1 + 1 } else { 0 });
            Some((*key, part))
        });
        self.parts.observe(scene.time(), numbered.collect());
        self.links.observe(scene.time(), links);
    }

    /// What is switched off from the start, and does not stay so, has yet to come in, and is left out until it does.
    pub fn parts(&self) -> impl Iterator<Item = &Span<Part>> {
        let is_there = |span: &&Span<Part>| span.item.is_enabled || span.from > self.start || span.until.is_infinite();
        self.parts.spans.iter().filter(is_there).chain(&self.blasts)
    }

    pub fn links(&self) -> &[Span<Link>] {
        &self.links.spans
    }
}

fn colliders(scene: &Simulation, parts: &mut Vec<Part>) {
    let characters: HashSet<_> = scene.world().characters().map(|character| character.body()).collect();
    for (place, (_, id)) in scene.bodies().iter().enumerate() {
        let Ok(body) = scene.world().body(id) else { continue };
        parts.extend(body.colliders().map(|collider| {
            let role = match body.kind() {
                _ if collider.is_sensor() => Role::Sensor,
                BodyKind::Fixed => Role::Fixed,
                BodyKind::Kinematic if !characters.contains(&id) => Role::Kinematic,
                _ => Role::Moving,
            };
            let (pose, form) = (Pose::default().then(&collider.local_pose()), Form::Shape(collider.shape().clone()));
            Part::new(Some(Node::Body(place)), pose, form, role).enabled(body.is_enabled() && collider.is_enabled())
        }));
    }
}

fn wheels(scene: &Simulation, parts: &mut Vec<Part>) {
    for (place, (_, id)) in scene.vehicles().iter().enumerate() {
        let (Some(own), Ok(vehicle)) = (scene.describe_vehicle(id), scene.world().vehicle(id)) else { continue };
        let is_enabled = own.mask.0 != 0 && scene.world().body(vehicle.chassis()).is_ok_and(|body| body.is_enabled());
        let (up, forward) = (own.up.unwrap_or(Vector::y()), own.forward.unwrap_or(-Vector::z()));
        let pose = Pose::new([0.0; 3], Rotation::face_towards(&forward, &up.cross(&forward)));
        parts.extend(own.wheels.iter().enumerate().map(|(number, wheel)| {
            Part::new(Some(Node::Wheel(place, number)), pose, Form::Wheel(wheel.radius), Role::Wheel)
                .enabled(is_enabled)
        }));
    }
}

fn water_and_fields(scene: &Simulation, parts: &mut Vec<Part>) {
    for (place, (_, id)) in scene.waters().iter().enumerate() {
        parts.extend(scene.describe_water(id).map(|water| {
            let part = Part::new(Some(Node::Water(place)), Pose::default(), Form::Block(water.size), Role::Water);
            part.enabled(water.mask.0 != 0)
        }));
    }
    let attractors = scene.world().fields().filter_map(|(_, field)| (field as &dyn Any).downcast_ref::<Attractor>());
    parts.extend(attractors.map(|own| Part::new(None, Pose::at(own.position()), Form::Marker, Role::Field)));
}

/// Each has its x axis toward the other, and its y axis as nearly up as that allows.
fn pulleys(world: &World, link: &Link, parts: &mut Vec<Part>) {
    for [own, other] in link.pulleys.into_iter().flat_map(|[first, second]| [[first, second], [second, first]]) {
        let across = offset(own, other).try_normalize(0.0).unwrap_or(Vector::x());
        let up = (-world.gravity()).try_normalize(0.0).unwrap_or(Vector::y());
        let axle = across.cross(&up).try_normalize(1e-6).unwrap_or_else(|| perpendicular(across));
        let pose = Pose::new(own, Rotation::face_towards(&axle, &axle.cross(&across)));
        parts.push(Part::new(None, pose, Form::Pulley, Role::Kinematic));
    }
}

impl Part {
    fn new(node: Option<Node>, pose: Pose, form: Form, role: Role) -> Self {
        Self { node, pose, form, role, is_enabled: true }
    }

    fn enabled(self, is_enabled: bool) -> Self {
        Self { is_enabled, ..self }
    }

    /// In the world, when its node has the pose `carrier`.
    pub fn pose_on(&self, carrier: &Pose) -> Pose {
        let position = carrier.position + carrier.rotation.cast::<f64>() * self.pose.position.coords;
        Pose::new(position, carrier.rotation * self.pose.rotation)
    }
}

impl Form {
    /// Of a ball about its origin that holds it, in m. It is infinite for a plane, and zero for a mere mark.
    pub fn radius(&self) -> f32 {
        match *self {
            Self::Shape(ref shape) => shape.outer_radius(),
            Self::Wheel(radius) | Self::Ball(radius) => radius,
            Self::Block(size) => size.norm() / 2.0,
            Self::Marker | Self::Pulley => 0.0,
        }
    }

    /// The lowest and the highest corner of a box that holds it at `pose`.
    pub fn bounds(&self, pose: &Pose) -> (Point, Point) {
        let (low, high) = match self {
            Self::Shape(shape) if !shape.is_plane() => shape.bounds(&pose.rotation),
            _ => (Vector::repeat(-self.radius()), Vector::repeat(self.radius())),
        };
        (pose.position + low.cast(), pose.position + high.cast())
    }
}

impl PartialEq for Form {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Shape(a), Self::Shape(b)) => a.ptr_eq(b),
            (Self::Wheel(a), Self::Wheel(b)) | (Self::Ball(a), Self::Ball(b)) => a == b,
            (Self::Block(a), Self::Block(b)) => a == b,
            (Self::Marker, Self::Marker) | (Self::Pulley, Self::Pulley) => true,
            _ => false,
        }
    }
}

impl Link {
    fn of(scene: &Simulation, place: usize, joint: JointRef<'_>) -> Self {
        let mut anchors =
            joint.local_frames().map_or([Point::origin(); 2], |frames| frames.map(|frame| frame.position));
        anchors[0] = joint.get::<Grab>().and_then(|grab| grab.target).unwrap_or(anchors[0]);
        let bodies = [0, 1].map(|end| scene.bodies().place((*joint.bodies().get(end)?)?));
        let pulleys = joint.get::<Pulley>().map(|cord| cord.pulleys);
        Self { joint: place, bodies, anchors, pulleys, is_cord: pulleys.is_some() || joint.get::<Distance>().is_some() }
    }
}
