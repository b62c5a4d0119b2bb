//! The keys of each kind of joint: those that place it, and those that an action can change.

use std::sync::Arc;

use physics_core::{BodyId, Point, Pose, Vector};

use super::edits::{Edits, inner};
use super::{Edit, axis};
use crate::scene::error::Result;
use crate::scene::table::Table;
use crate::{
    Ball, Distance, Fixed, Gear, Grab, Hinge, JointBuilder, Pulley, RackAndPinion, SixAxis, Slider, Universal, Wheel,
};

#[derive(Clone, Copy)]
pub(super) struct Kind {
    pub make: fn(&Table, [Option<BodyId>; 2]) -> Result<JointBuilder>,
    pub edit: fn(&Table) -> Result<Edit>,
}

/// Each row is a name, the joint in world space, the joint at local frames, and its edits.
macro_rules! kinds {
    (|$table:ident, $first:ident, $second:ident| $($name:literal: $world:expr, $local:expr, $edits:expr;)*) => {
        [$(($name, Kind {
            make: |$table, [first, second]| {
                let joint = match frames($table)? {
                    Some([$first, $second]) => $local,
                    None => $world,
                };
                Ok($edits($table)?.apply(joint).between(first, second))
            },
            edit: |table| {
                let edits = $edits(table)?;
                Ok(Arc::new(move |joint| joint.modify(|own| edits.apply(own))))
            },
        }),)*]
    };
}

pub(super) const KINDS: [(&str, Kind); 12] = kinds! { |t, a, b|
    "ball": match t.get::<Vector>("axis")? {
        Some(axis) => Ball::along(anchor(t)?, axis),
        None => Ball::new(anchor(t)?),
    }, Ball::local(a, b), ball;
    "hinge": Hinge::new(anchor(t)?, direction(t, "axis")?), Hinge::local(a, b), hinge;
    "slider": Slider::new(anchor(t)?, direction(t, "axis")?), Slider::local(a, b), slider;
    "fixed": Fixed::new(anchor(t)?), Fixed::local(a, b), fixed;
    "distance": Distance::new(points(t, "anchors")?[0], points(t, "anchors")?[1]), Distance::local(a, b), distance;
    "universal": Universal::new(anchor(t)?, axes(t)?[0], axes(t)?[1]), Universal::local(a, b), universal;
    "wheel": Wheel::new(anchor(t)?, direction(t, "axis")?, direction(t, "axle")?), Wheel::local(a, b), wheel;
    "gear": Gear::new(axes(t)?[0], axes(t)?[1], t.need("ratio")?), Gear::local(a, b, t.need("ratio")?), gear;
    "rack": RackAndPinion::new(anchor(t)?, direction(t, "axle")?, direction(t, "axis")?, t.need("radius")?),
        RackAndPinion::local(a, b, t.need("radius")?), rack;
    "pulley": Pulley::new(points(t, "anchors")?, points(t, "pulleys")?), Pulley::local(a, b, points(t, "pulleys")?), pulley;
    "six_axis": SixAxis::new(Pose::new(anchor(t)?, t.rotation("rotation")?.unwrap_or_default())), SixAxis::local(a, b), six_axis;
    "grab": Grab::new(anchor(t)?), Grab::local(a, b), grab;
};

fn anchor(table: &Table) -> Result<Point> {
    table.need("anchor")
}

fn points(table: &Table, key: &'static str) -> Result<[Point; 2]> {
    table.need(key)
}

fn direction(table: &Table, key: &'static str) -> Result<Vector> {
    table.need(key)
}

fn axes(table: &Table) -> Result<[Vector; 2]> {
    table.need("axes")
}

fn frames(table: &Table) -> Result<Option<[Pose; 2]>> {
    let pose = |frame: &Table| {
        let position = frame.get::<Point>("position")?.unwrap_or_default();
        let pose = Pose::new(position, frame.rotation("rotation")?.unwrap_or_default());
        frame.finish().map(|()| pose)
    };
    match &table.tables("frames")?[..] {
        [] => Ok(None),
        [first, second] => Ok(Some([pose(first)?, pose(second)?])),
        _ => Err(table.invalid("frames", "two tables, one for each body")),
    }
}

fn ball(table: &Table) -> Result<Edits<Ball>> {
    Edits::<Ball>::new()
        .removable(table, "swing_limit", |ball, angle| ball.swing_limit = angle)?
        .removable(table, "twist_limits", |ball, limits| ball.twist_limits = limits)?
        .put(inner(table, "limit_softness", axis::spring)?, |ball, softness| ball.limit_softness = softness)
        .put(inner(table, "motor", axis::pose_motor)?, |ball, motor| ball.motor = motor)
        .key(table, "friction", |ball, friction| ball.friction = friction)
}

fn hinge(table: &Table) -> Result<Edits<Hinge>> {
    Ok(Edits::<Hinge>::new().part(axis::own(table)?, |hinge| &mut hinge.angle))
}

fn slider(table: &Table) -> Result<Edits<Slider>> {
    Ok(Edits::<Slider>::new().part(axis::own(table)?, |slider| &mut slider.offset))
}

fn fixed(_: &Table) -> Result<Edits<Fixed>> {
    Ok(Edits::new())
}

fn distance(table: &Table) -> Result<Edits<Distance>> {
    let edits = Edits::<Distance>::new().part(axis::own(table)?, |line| &mut line.span);
    edits.key(table, "length", |line, length| *line = line.length(length))
}

fn universal(table: &Table) -> Result<Edits<Universal>> {
    Ok(Edits::<Universal>::new()
        .part(axis::named(table, "first")?, |cross| &mut cross.angles[0])
        .part(axis::named(table, "second")?, |cross| &mut cross.angles[1]))
}

fn wheel(table: &Table) -> Result<Edits<Wheel>> {
    Ok(Edits::<Wheel>::new()
        .part(axis::named(table, "suspension")?, |wheel| &mut wheel.suspension)
        .part(axis::named(table, "steering")?, |wheel| &mut wheel.steering)
        .part(axis::named(table, "spin")?, |wheel| &mut wheel.spin))
}

fn gear(table: &Table) -> Result<Edits<Gear>> {
    Edits::<Gear>::new().key(table, "ratio", |gear, ratio| gear.ratio = ratio)
}

fn rack(table: &Table) -> Result<Edits<RackAndPinion>> {
    Edits::<RackAndPinion>::new().key(table, "radius", |rack, radius| rack.radius = radius)
}

fn pulley(table: &Table) -> Result<Edits<Pulley>> {
    Edits::<Pulley>::new()
        .key(table, "pulleys", |cord, pulleys| cord.pulleys = pulleys)?
        .key(table, "ratio", |cord, ratio| *cord = cord.ratio(ratio))?
        .key(table, "length", |cord, length| cord.length = Some(length))?
        .key(table, "slack", |cord, slack| cord.slack = slack)
}

fn six_axis(table: &Table) -> Result<Edits<SixAxis>> {
    Edits::<SixAxis>::new()
        .part(axis::named(table, "x")?, |joint| &mut joint.offsets[0])
        .part(axis::named(table, "y")?, |joint| &mut joint.offsets[1])
        .part(axis::named(table, "z")?, |joint| &mut joint.offsets[2])
        .part(axis::named(table, "about_x")?, |joint| &mut joint.angles[0])
        .part(axis::named(table, "about_y")?, |joint| &mut joint.angles[1])
        .part(axis::named(table, "about_z")?, |joint| &mut joint.angles[2])
        .removable(table, "swing_limit", |joint, angle| joint.swing_limit = angle)
}

fn grab(table: &Table) -> Result<Edits<Grab>> {
    Edits::<Grab>::new()
        .key(table, "target", |grab, target| grab.target = Some(target))?
        .removable(table, "max_force", |grab, force| grab.max_force = force.unwrap_or(f32::INFINITY))?
        .key(table, "friction", |grab, friction| grab.friction = friction)
}
