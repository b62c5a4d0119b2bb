//! Where a joint sits on each of its bodies.

use physics_core::internal::Check;
use physics_core::keep::{Fault, Keep, Reader, Writer};
use physics_core::math::perpendicular;
use physics_core::{Point, Pose, Result, Rotation, Vector};

/// A frame on each body. A joint's axis is their x axis, and its angles and offsets are zero where they coincide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Frames {
    /// As given in world space. They become local when the joint meets its bodies.
    World {
        anchors: [Point; 2],
        /// Each frame's x axis, and its name in errors.
        axes: ([Vector; 2], &'static str),
        /// Toward their y axes, and its name in errors.
        across: Option<(Vector, &'static str)>,
    },
    Local([Pose; 2]),
}

/// A joint that is in a set has local frames.
impl Keep for Frames {
    fn write(&self, writer: &mut Writer) {
        match self {
            Self::Local(frames) => frames.write(writer),
            Self::World { .. } => writer.refuse("a joint has not met its bodies"),
        }
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Fault> {
        Keep::read(reader).map(Self::Local)
    }
}

impl Frames {
    pub fn at(anchors: [Point; 2]) -> Self {
        Self::World { anchors, axes: ([Vector::x(); 2], "axis"), across: Some((Vector::y(), "axis")) }
    }

    pub fn along(anchor: Point, axis: Vector) -> Self {
        Self::World { anchors: [anchor; 2], axes: ([axis; 2], "axis"), across: None }
    }

    pub fn crossed(anchor: Point, (axis, key): (Vector, &'static str), across: (Vector, &'static str)) -> Self {
        Self::World { anchors: [anchor; 2], axes: ([axis; 2], key), across: Some(across) }
    }

    /// Checks the frames, and ties them to bodies at these poses.
    pub fn localize(&mut self, check: Check<&str>, bodies: [Pose; 2]) -> Result<[Pose; 2]> {
        let on = |side: usize| match *self {
            Self::Local(frames) => Ok(Pose {
                position: check.point("frames", frames[side].position)?,
                rotation: check.rotation("frames", frames[side].rotation)?,
            }),
            Self::World { anchors, axes: (axes, key), across } => {
                let (x, body) = (check.direction(key, axes[side])?, bodies[side]);
                let y = across.map_or_else(|| Ok(perpendicular(x)), |(y, key)| square_to(x, y, check, key))?;
                let from_origin = check.point("anchor", anchors[side])? - body.position;
                let mut rotation = body.rotation.inverse() * Rotation::from_basis_unchecked(&[x, y, x.cross(&y)]);
                rotation.renormalize();
                Ok(Pose { position: (body.rotation.cast::<f64>().inverse() * from_origin).into(), rotation })
            }
        };
        let local = [on(0)?, on(1)?];
        *self = Self::Local(local);
        Ok(local)
    }
}

/// The part of `given` at right angles to the unit vector `axis`, with unit length.
fn square_to(axis: Vector, given: Vector, check: Check<&str>, key: &str) -> Result<Vector> {
    let unit = check.direction(key, given)?;
    let square = unit - axis * axis.dot(&unit);
    check.that(square.norm() > 1e-3, key, <[f32; 3]>::from(given), "a direction across the joint's other axis")?;
    Ok(square.normalize())
}

/// Where a frame on a body is in the world.
pub fn in_world(frame: Pose, body: Pose) -> Pose {
    let position = body.position + body.rotation.cast::<f64>() * frame.position.coords;
    Pose { position, rotation: body.rotation * frame.rotation }
}
