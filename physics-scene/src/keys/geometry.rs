//! How the engine's own vectors, rotations, poses and springs are spelt.

use physics_core::internal::FARTHEST;
use physics_core::nalgebra::Quaternion;
use physics_core::{IntoRotation, Point, Pose, Rotation, Softness, Vector};
use serde_json::Value;

use super::{Entries, Item, Keys, Read, Slot, Table, Unfit, read_whole, write_whole};
use crate::error::Result;

impl Item for Vector {
    fn expected() -> String {
        "three finite numbers, at most 1e18 in size".into()
    }

    fn read(value: &Value, slot: Slot<'_>) -> Read<Self> {
        <[f32; 3]>::read(value, slot).map(Self::from)
    }

    fn write(&self) -> Value {
        <[f32; 3]>::from(*self).write()
    }
}

impl Item for Point {
    fn expected() -> String {
        "three finite numbers, at most 1e12 in size".into()
    }

    fn read(value: &Value, slot: Slot<'_>) -> Read<Self> {
        let point = <[f64; 3]>::read(value, slot)?;
        if point.iter().all(|x| x.abs() <= FARTHEST) { Ok(point.into()) } else { Err(Unfit::Value) }
    }

    fn write(&self) -> Value {
        <[f64; 3]>::from(*self).write()
    }
}

impl Item for Rotation {
    fn expected() -> String {
        "[x, y, z, w], not all zero, or { axis, degrees }".into()
    }

    fn read(value: &Value, slot: Slot<'_>) -> Read<Self> {
        if value.is_array() {
            let rotation = <[f64; 4]>::read(value, slot)?.into_rotation();
            return if (rotation.coords.norm_squared() - 1.0).abs() < 1e-3 { Ok(rotation) } else { Err(Unfit::Value) };
        }
        let turn = slot.table(value)?;
        let (axis, degrees) = (turn.need::<Vector>("axis")?.cast::<f64>(), turn.need::<f64>("degrees")?);
        turn.finish()?;
        let axis = axis.try_normalize(0.0).ok_or_else(|| turn.place.invalid("axis", "a direction, not zero"))?;
        let (sin, cos) = libm::sincos((degrees % 720.0).to_radians() / 2.0);
        Ok(<[f64; 4]>::from(Quaternion::from_parts(cos, axis * sin).coords).into_rotation())
    }

    fn write(&self) -> Value {
        <[f32; 4]>::from(self.coords).write()
    }
}

impl Keys for Pose {
    fn read(table: &Table<'_>) -> Result<Self> {
        Ok(Self::new(table.get_or("position", Point::origin())?, table.get_or("rotation", Rotation::identity())?))
    }

    fn write(&self, entries: &mut Entries) {
        entries.unless("position", &self.position, &Point::origin());
        entries.unless("rotation", &self.rotation, &Rotation::identity());
    }
}

/// `stiffness` and `damping`, `erp` and `cfm`, or `frequency` and `damping_ratio`.
impl Keys for Option<Softness> {
    fn read(table: &Table<'_>) -> Result<Self> {
        type Form = (&'static str, &'static str, f32, fn(f32, f32) -> Softness);
        let forms: [Form; 3] = [
            ("stiffness", "damping", 0.0, Softness::spring),
            ("erp", "cfm", 0.0, Softness::erp_cfm),
            ("frequency", "damping_ratio", 1.0, Softness::frequency),
        ];
        let mut found: Option<(&str, &str, Softness)> = None;
        for (first, second, default, make) in forms {
            let (leading, following) = (table.get(first)?, table.get(second)?);
            if leading.is_none() && following.is_none() {
                continue;
            } else if let Some((one, two, _)) = found {
                return Err(table
                    .place
                    .error(first, format!("give {one} and {two}, or {first} and {second}, but not both")));
            }
            // A damper needs no spring.
            let leading = if first == "stiffness" { leading.unwrap_or(0.0) } else { table.need(first)? };
            found = Some((first, second, make(leading, following.unwrap_or(default))));
        }
        found.map(|(.., softness)| table.place.accept(softness.validate("softness")).map(|()| softness)).transpose()
    }

    fn write(&self, entries: &mut Entries) {
        let pairs = match *self {
            Some(Softness::Spring { stiffness, damping }) => [("stiffness", stiffness), ("damping", damping)],
            Some(Softness::Erp { erp, cfm }) => [("erp", erp), ("cfm", cfm)],
            Some(Softness::Frequency { hertz, damping_ratio }) => {
                [("frequency", hertz), ("damping_ratio", damping_ratio)]
            }
            _ => return,
        };
        pairs.iter().for_each(|(key, value)| entries.put(key, value));
    }
}

impl Keys for Softness {
    fn read(table: &Table<'_>) -> Result<Self> {
        let softness: Option<Self> = Keys::read(table)?;
        softness.ok_or_else(|| table.missing("stiffness", "a number, unless erp or frequency is given"))
    }

    fn write(&self, entries: &mut Entries) {
        Keys::write(&Some(*self), entries);
    }
}

macro_rules! tables {
    ($($kind:ty: $expected:literal;)*) => {$(
        impl Item for $kind {
            fn expected() -> String {
                $expected.into()
            }

            fn read(value: &Value, slot: Slot<'_>) -> Read<Self> {
                Ok(read_whole(&slot.table(value)?)?)
            }

            fn write(&self) -> Value {
                write_whole(self)
            }
        }
    )*};
}

tables! {
    Pose: "a table of position and rotation";
    Softness: "a table with a softness";
}
