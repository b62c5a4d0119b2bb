//! Where the action of a scene is, so that a replay's camera can start there, and what it could follow.

use physics_world::nalgebra::Vector3;
use physics_world::prelude::*;

use crate::record::cast::{Part, Role};
use crate::record::{Frame, Node, Recording};

/// Of plain bodies. A longer list would be of no use.
const MOST_SUBJECTS: usize = 40;

type Bounds = (Point, Point);

pub struct Framing {
    pub centre: Point,
    /// Half the size of the box that holds the action, in m.
    pub extent: Vector3<f64>,
    /// The radius of a typical moving body, in m.
    pub grain: f64,
    /// From the scene's axes to the viewer's and glTF's, which have y up.
    pub upright: Rotation,
}

/// A body that the camera can follow.
pub struct Subject {
    pub name: String,
    /// Its place in a frame.
    pub body: usize,
    /// Its middle in its own frame, and the radius of a ball about that which holds it, in m.
    pub middle: Point,
    pub radius: f64,
    /// Whether it is a character, a vehicle or the first moving body of a robot.
    pub is_steered: bool,
}

impl Framing {
    /// Frames the run that strays least, so that one that flies apart does not shrink the others to dots.
    /// `longest` is one of the `recordings`.
    pub fn of(longest: &Recording, recordings: &[&Recording]) -> Self {
        let whole = recordings.iter().filter(|recording| recording.frames.len() == longest.frames.len());
        let smallest =
            whole.filter_map(|own| action(own)).min_by(|a, b| (a.1 - a.0).norm().total_cmp(&(b.1 - b.0).norm()));
        let (mut low, mut high) = smallest.unwrap_or((Point::from([-1.0; 3]), Point::from([1.0; 3])));
        // Scenery that is near and no larger than the action belongs to it, as does all that a joint hangs from.
        let (middle, size, first) = (low + (high - low) / 2.0, (high - low).norm(), &longest.frames[0]);
        let scenery = parts_in(longest, first).filter(|(part, _)| !moves(part) && part.role != Role::Blast);
        let scenery = scenery.map(|(part, pose)| part.form.bounds(&pose));
        let scenery = scenery.filter(|(low, high)| (low - middle).norm().max((high - middle).norm()) < size);
        let links = longest.cast.links().iter().filter(|span| span.holds_at(first.time)).map(|span| &span.item);
        let holds = links.flat_map(|link| {
            let anchors = link.anchors.into_iter().zip(link.bodies).filter(|(_, body)| body.is_none());
            anchors.map(|(anchor, _)| anchor).chain(link.pulleys.into_iter().flatten())
        });
        let holds = holds.filter(|point| (point - middle).norm() < 8.0 * size);
        for bounds in scenery.chain(holds.map(|point| (point, point))) {
            (low, high) = union((low, high), bounds);
        }
        let moving = longest.cast.parts().filter(|span| moves(&span.item));
        let mut radii = Vec::from_iter(moving.map(|span| span.item.form.radius()));
        radii.sort_by(f32::total_cmp);
        let extent = ((high - low) / 2.0).add_scalar(1e-4 + 0.03 * size);
        let grain = radii.get(radii.len() / 2).map_or(extent.norm() / 10.0, |&radius| radius.into());
        Self { centre: low + (high - low) / 2.0, extent, grain, upright: upright(longest.start.world()) }
    }

    /// A point of the scene as the viewer has it, whose origin is the centre.
    pub fn shown(&self, point: Point) -> Vector3<f64> {
        self.turned(point - self.centre)
    }

    /// A vector of the scene in the viewer's axes. It may be infinite.
    pub fn turned(&self, vector: Vector3<f64>) -> Vector3<f64> {
        if self.upright == Rotation::identity() { vector } else { Vector3::new(vector.x, vector.z, -vector.y) }
    }
}

/// Robots' files have z up, and some have no gravity to tell it by.
fn upright(world: &World) -> Rotation {
    let gravity = world.gravity();
    let is_z_up =
        if gravity == Vector::zeros() { world.robots().next().is_some() } else { -gravity.z == gravity.amax() };
    if is_z_up {
        physics_world::math::rotation_by([-std::f32::consts::FRAC_PI_2, 0.0, 0.0])
    } else {
        Rotation::identity()
    }
}

/// Characters, vehicles and robots come first.
pub fn subjects(recording: &Recording) -> Vec<Subject> {
    let (scene, world) = (&recording.start, recording.start.world());
    let mut bounds: Vec<Option<Bounds>> = vec![None; scene.bodies().iter().len()];
    for part in recording.cast.parts().map(|span| &span.item).filter(|part| moves(part)) {
        if let Some(Node::Body(place)) = part.node {
            bounds[place] = bounds[place].into_iter().chain([part.form.bounds(&part.pose)]).reduce(union);
        }
    }
    let steered = world.characters().map(|own| own.body()).chain(world.vehicles().map(|own| own.chassis()));
    let mut steered = std::collections::HashSet::<BodyId>::from_iter(steered);
    for robot in world.robots() {
        let bodies = robot.bodies().filter_map(|(_, id)| Some((world.body(id).ok()?, scene.bodies().place(id)?)));
        let moving = Vec::from_iter(bodies.filter(|&(_, place)| bounds[place].is_some()));
        let Some(&(root, place)) = moving.first() else { continue };
        // It stands for the whole robot, so it gets a box that holds that.
        let reach = |(body, _): &(physics_world::BodyRef<'_>, _)| {
            (body.centre_of_mass() - root.centre_of_mass()).norm() + f64::from(body.reach())
        };
        let (middle, half) =
            (Point::from(root.local_centre_of_mass().cast()), moving.iter().map(reach).fold(0.0, f64::max));
        bounds[place] = Some((middle - Vector3::repeat(half), middle + Vector3::repeat(half)));
        steered.insert(root.id());
    }
    let subjects = scene.bodies().iter().zip(bounds).enumerate().filter_map(|(body, ((name, id), bounds))| {
        let (low, high) = bounds?;
        let (middle, radius) = (low.lerp(&high, 0.5), (high - low).norm() / 2.0);
        Some(Subject { name: name.into(), body, middle, radius, is_steered: steered.contains(&id) })
    });
    let (steered, plain): (Vec<_>, Vec<_>) = subjects.partition(|subject| subject.is_steered);
    steered.into_iter().chain(plain.into_iter().take(MOST_SUBJECTS)).collect()
}

fn moves(part: &Part) -> bool {
    matches!(part.role, Role::Moving | Role::Wheel) && part.form.radius().is_finite()
}

/// Each with its pose in the world.
fn parts_in<'a>(recording: &'a Recording, frame: &'a Frame) -> impl Iterator<Item = (&'a Part, Pose)> {
    let parts = recording.cast.parts().filter(|span| span.holds_at(frame.time)).map(|span| &span.item);
    parts.filter_map(|part| {
        Some((part, part.pose_on(&part.node.map_or(Some(Pose::default()), |node| frame.pose(node))?)))
    })
}

/// Holds the start, and all but the few strays of the rest.
fn action(recording: &Recording) -> Option<Bounds> {
    let (mut corners, mut at_start) = (Vec::new(), None);
    let arrivals = Vec::from_iter((0..recording.end().soft.len()).map(|place| recording.soft_arrival(place)));
    for frame in recording.sample(recording.frames.len() / 40) {
        for (part, pose) in parts_in(recording, frame).filter(|(part, _)| moves(part)) {
            corners.extend(<[Point; 2]>::from(part.form.bounds(&pose)));
        }
        let soft = frame.soft.iter().zip(&arrivals).filter(|(_, arrival)| frame.time >= **arrival);
        corners.extend(soft.flat_map(|(soft, _)| &soft.positions));
        at_start = at_start.or(Some(corners.len()).filter(|&count| count > 0));
    }
    let (mut low, mut high) = corners[..at_start?].iter().map(|&corner| (corner, corner)).reduce(union)?;
    let strays = corners.len() / 100;
    for axis in 0..3 {
        corners.sort_unstable_by(|a, b| a[axis].total_cmp(&b[axis]));
        low[axis] = low[axis].min(corners[strays][axis]);
        high[axis] = high[axis].max(corners[corners.len() - 1 - strays][axis]);
    }
    Some((low, high))
}

fn union(a: Bounds, b: Bounds) -> Bounds {
    (a.0.inf(&b.0), a.1.sup(&b.1))
}
