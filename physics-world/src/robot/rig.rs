//! How a model's links and joints map to the engine's bodies and joints. It follows from the model alone.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use physics_core::internal::Portable;
use physics_core::math::perpendicular;
use physics_scene::Model;
use physics_scene::model::{Frame, Joint, JointKind, Length, Quantity, Source, Transmission, Vector, frame_at};

use crate::Result;

/// Axes count as square or parallel, and anchors as one, within this many rad or m.
const ALIGNED: f64 = 1e-6;
/// A gimbal's middle angle must stay this many rad short of the quarter turn at which it locks.
const LOCK_MARGIN: f64 = 0.05;

#[derive(Debug, Default)]
pub(super) struct Rig {
    /// Each after its parent. The first is the model's own frame.
    pub segments: Vec<Segment>,
    /// By link: its segment, and its frame in that.
    pub hosts: Vec<(usize, Frame)>,
    /// By joint.
    pub places: Vec<Place>,
    /// By joint and by tendon: its actuators.
    pub joint_drivers: Vec<Vec<usize>>,
    pub tendon_drivers: Vec<Vec<usize>>,
    pub start_positions: Vec<f64>,
    pub velocity_count: usize,
    /// Whether a sensor needs accelerations.
    pub senses_acceleration: bool,
    /// Whether the model alone asks for loads that no joint gives.
    pub has_loads: bool,
}

/// One body, and what joins it to its parent. Its frame is its link's.
#[derive(Clone, Debug)]
pub(super) struct Segment {
    pub link: usize,
    /// All the links that it carries.
    pub links: Vec<usize>,
    pub parent: usize,
    pub mount: Mount,
    /// The joint's frame on the parent and on itself. They coincide at the rest positions.
    pub frames: [Frame; 2],
    /// The model's joints that it stands for.
    pub joints: Range<usize>,
    /// Whether it lies between two joints of its link, and is not the link itself.
    pub is_between: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mount {
    Fixed,
    Kinematic,
    Free,
    Ball,
    /// Slides along the first frame's axes, and then hinges about x, z and y.
    Gimbal,
}

/// Where a model's joint is.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place {
    pub segment: usize,
    /// Among the three offsets and the three angles of a gimbal, and whether it runs with that or against it.
    pub slot: usize,
    pub sign: f64,
    /// Where its numbers begin in the flat lists.
    pub position: usize,
    pub velocity: usize,
}

impl Rig {
    pub fn new(model: &Model) -> Result<Self> {
        model.validate()?;
        let mut rig = Self {
            places: model
                .addresses()
                .into_iter()
                .map(|[position, velocity]| Place { position, velocity, ..Place::default() })
                .collect(),
            joint_drivers: vec![Vec::new(); model.joints.len()],
            tendon_drivers: vec![Vec::new(); model.tendons.len()],
            start_positions: model.start_positions(),
            velocity_count: model.velocity_count(),
            ..Self::default()
        };
        (0..model.links.len()).for_each(|link| rig.add_link(model, link));
        rig.hosts.iter().enumerate().for_each(|(link, host)| rig.segments[host.0].links.push(link));
        for (index, actuator) in model.actuators.iter().enumerate() {
            match actuator.transmission {
                Transmission::Length(Length::Joint(joint)) if model.joints[joint].kind.velocities() == 1 => {
                    rig.joint_drivers[joint].push(index)
                }
                Transmission::Length(Length::Tendon(tendon)) => rig.tendon_drivers[tendon].push(index),
                _ => rig.has_loads = true,
            }
        }
        rig.has_loads |= model.density + model.viscosity > 0.0
            || model.links.iter().any(|link| link.gravity_compensation != 0.0)
            || model.joints.iter().any(|joint| joint.kind == JointKind::Free && joint.damping > 0.0);
        rig.senses_acceleration = model.sensors.iter().any(|sensor| {
            matches!(
                (sensor.quantity, sensor.source),
                (Quantity::Acceleration | Quantity::AngularAcceleration, _)
                    | (Quantity::Force | Quantity::Torque, Source::Site(_))
            )
        });
        Ok(rig)
    }

    fn add_link(&mut self, model: &Model, link: usize) {
        let own = &model.links[link];
        let (mut parent, within) = self.hosts.get(own.parent).copied().unwrap_or_default();
        let mut origin = within * own.frame;
        let end = model.joints.partition_point(|joint| joint.link <= link);
        let mut first = model.joints.partition_point(|joint| joint.link < link);
        if first == end && self.segments.get(parent).is_some_and(|parent| parent.mount != Mount::Fixed) {
            return self.hosts.push((parent, origin));
        }
        loop {
            let (mount, count, frame) = match &model.joints[first..end] {
                [] => (if own.is_mocap { Mount::Kinematic } else { Mount::Fixed }, 0, Frame::identity()),
                [Joint { kind: JointKind::Free, .. }, ..] => (Mount::Free, 1, Frame::identity()),
                [Joint { kind: JointKind::Ball, anchor, .. }, ..] => (Mount::Ball, 1, Frame::from(*anchor)),
                joints => {
                    let (count, frame) = gimbal(joints, own.inertial_frame.translation.vector);
                    (Mount::Gimbal, count, frame)
                }
            };
            let joints = first..first + count;
            for (place, joint) in self.places[joints.clone()].iter_mut().zip(&model.joints[joints.clone()]) {
                let axis = frame.inverse_transform_vector(&joint.axis);
                let slot = axis.iamax() + if joint.kind == JointKind::Hinge { 3 } else { 0 };
                (place.segment, place.slot, place.sign) = (self.segments.len(), slot, axis[slot % 3].sign());
            }
            first = joints.end;
            self.segments.push(Segment {
                link,
                links: Vec::new(),
                parent,
                mount,
                frames: [origin * frame, frame],
                joints,
                is_between: first < end,
            });
            (parent, origin) = (self.segments.len() - 1, Frame::identity());
            if first == end {
                return self.hosts.push((parent, origin));
            }
        }
    }

    /// Whether forces move a segment.
    pub fn moves(&self, segment: usize) -> bool {
        !matches!(self.segments[segment].mount, Mount::Fixed | Mount::Kinematic)
    }
}

impl Segment {
    /// Its frame in its parent's, at the rest positions.
    pub fn origin(&self) -> Frame {
        self.frames[0] * self.frames[1].inverse()
    }
}

/// How many of the joints, from the first, form one gimbal, and its frame. Slides alone act at the `centre` of mass.
fn gimbal(joints: &[Joint], centre: Vector) -> (usize, Frame) {
    let run = |joints: &[Joint], kind| {
        let fits = |count: &usize| {
            let (next, before) = (&joints[*count], &joints[..*count]);
            let meets = |other: &Joint| kind == JointKind::Slide || (other.anchor - next.anchor).norm() < ALIGNED;
            next.kind == kind && before.iter().all(|other| other.axis.dot(&next.axis).abs() < ALIGNED && meets(other))
        };
        (0..joints.len()).take_while(fits).count()
    };
    let (slides, rest) = joints.split_at(run(joints, JointKind::Slide));
    let may_lock = |middle: &Joint| {
        middle
            .range
            .is_none_or(|range| range.iter().any(|end| (end - middle.reference).abs() > FRAC_PI_2 - LOCK_MARGIN))
    };
    let hinges = match &rest[..run(rest, JointKind::Hinge)] {
        three @ [_, middle, _] if may_lock(middle) => &three[..2],
        hinges => hinges,
    };
    let frame_of = |anchor: Vector, x: Vector, toward: Option<Vector>| {
        let across = slides.iter().map(|slide| slide.axis).find(|axis| axis.cross(&x).norm() > ALIGNED);
        let y = toward.or(across).unwrap_or_else(|| perpendicular(x.cast()).cast());
        frame_at(anchor, x, (y - x * x.dot(&y)).normalize())
    };
    let whole =
        hinges.first().map(|first| frame_of(first.anchor, first.axis, hinges[1..].last().map(|last| last.axis)));
    let suits = |frame: &Frame| {
        slides.iter().all(|slide| {
            frame.inverse_transform_vector(&slide.axis).iter().filter(|part| part.abs() > ALIGNED).count() == 1
        })
    };
    match whole.filter(suits) {
        Some(frame) => (slides.len() + hinges.len(), frame),
        None => (slides.len(), frame_of(centre, slides[0].axis, None)),
    }
}
