//! A body in snapshot files. [`RigidBody`] is laid out for speed and may change, and this may not.

use std::sync::Arc;

use super::inertia::Inertia;
use super::sleep::Rest;
use super::state::{Drive, Seldom};
use super::{BodyKind, Effort, MassSource, RigidBody};
use crate::keep::{Fault, Keep, Reader, Writer};
use crate::{MassProperties, Point, Rotation, Vector};

#[derive(Keep)]
struct Stored {
    kind: BodyKind,
    position: Point,
    centre: Point,
    rotation: Rotation,
    velocity: Vector,
    angular_velocity: Vector,
    given_mass: MassSource,
    mass: Option<MassProperties>,
    reach: f32,
    gravity_scale: f32,
    factors: [Vector; 2],
    damping: [f32; 2],
    constant_load: [Vector; 2],
    step_load: [Vector; 2],
    drive: Drive,
    bullet: bool,
    enabled: bool,
    awake: bool,
    frozen: bool,
    can_sleep: bool,
    proxy: bool,
    rest: Rest,
    next_sleeper: u32,
    user_data: u64,
    #[keep(cache)]
    effort: Effort,
    #[keep(cache)]
    loaded: bool,
    #[keep(cache)]
    borne: bool,
}

/// Converts both ways, from one list of the fields that the two have in common.
macro_rules! convert {
    ($($field:ident)*) => {
        impl Keep for RigidBody {
            fn write(&self, writer: &mut Writer) {
                let Seldom { source: given_mass, mass, drive, constant_load } = *self.seldom;
                Stored { $($field: self.$field,)* given_mass, mass, drive, constant_load }.write(writer);
            }

            /// What follows from the mass is left to [`BodySet::rebuild`](super::BodySet::rebuild).
            fn read(reader: &mut Reader<'_>) -> Result<Self, Fault> {
                let Stored { $($field,)* given_mass: source, mass, drive, constant_load } = Stored::read(reader)?;
                let seldom = Arc::new(Seldom { source, mass, drive, constant_load });
                let (local_centre, inertia) = (Vector::zeros(), Inertia::infinite());
                let mut body = Self { $($field,)* seldom, local_centre, inverse_mass: 0.0, inertia };
                body.loaded |= [constant_load, body.step_load] != [[Vector::zeros(); 2]; 2];
                Ok(body)
            }
        }
    };
}

convert!(
    kind position centre rotation velocity angular_velocity reach gravity_scale factors damping step_load
    bullet enabled awake frozen can_sleep proxy rest next_sleeper user_data effort loaded borne
);
