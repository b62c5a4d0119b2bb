//! How numbers, collections and the types of the mathematics are stored.

use std::collections::BTreeMap;
use std::sync::Arc;

use nalgebra::{Matrix3, Quaternion, Vector3};
use smallvec::{Array, SmallVec};

use super::{Fault, Keep, Reader, Writer};
use crate::{LocalPose, Point, Rotation, Vector};

macro_rules! whole_numbers {
    ($($kind:ty)*) => {$(
        impl Keep for $kind {
            fn write(&self, writer: &mut Writer) {
                writer.number(*self as u64);
            }

            fn read(reader: &mut Reader<'_>) -> Result<Self, Fault> {
                reader.number()?.try_into().map_err(|_| reader.fault(&"a number is too large"))
            }
        }
    )*};
}

whole_numbers!(u8 u16 u32 u64 usize);

/// Stores a type as another, which `$back` may refuse with a reason.
macro_rules! stored_as {
    ($($kind:ty as $stored:ty: $there:expr, $back:expr, $reason:literal;)*) => {$(
        impl Keep for $kind {
            fn write(&self, writer: &mut Writer) {
                let there: fn(&Self) -> $stored = $there;
                let back: fn($stored) -> Option<Self> = $back;
                if writer.is_lasting() && back(there(self)).is_none() {
                    writer.refuse(concat!("it holds a value that could not be read back: ", $reason));
                }
                there(self).write(writer);
            }

            fn read(reader: &mut Reader<'_>) -> Result<Self, Fault> {
                let back: fn($stored) -> Option<Self> = $back;
                back(Keep::read(reader)?).ok_or_else(|| reader.fault(&$reason))
            }
        }
    )*};
}

stored_as! {
    i32 as u32: |&it| it as u32, |bits| Some(bits as i32), "";
    i64 as u64: |&it| it as u64, |bits| Some(bits as i64), "";
    bool as u8: |&it| it.into(), |number| (number < 2).then_some(number == 1), "it is neither true nor false";
    String as Vec<u8>: |it| it.clone().into(), |bytes| Self::from_utf8(bytes).ok(), "the text is not UTF-8";
    Vector as [f32; 3]: |&it| it.into(), |parts| finite(parts.map(f64::from)).map(|_| parts.into()), "it is not finite";
    Vector3<f64> as [f64; 3]: |&it| it.into(), |parts| finite(parts).map(Self::from), "it is not finite";
    Point as Vector3<f64>: |it| it.coords, |coords| (coords.amax() < 1e15).then_some(coords.into()), "it is too far out";
    Matrix3<f64> as [[f64; 3]; 3]: |&it| it.into(), |columns| Some(columns.into()), "";
    Rotation as [f32; 4]: |it| it.coords.into(), unit, "the quaternion is not of unit length";
    nalgebra::UnitQuaternion<f64> as [f64; 4]: |it| it.coords.into(), |parts| unit(parts.map(|x| x as f32)).map(|_| Self::new_unchecked(parts.into())), "the quaternion is not of unit length";
    nalgebra::Isometry3<f64> as (Vector3<f64>, nalgebra::UnitQuaternion<f64>): |it| (it.translation.vector, it.rotation), |(at, turn)| Some(Self::from_parts(at.into(), turn)), "";
    LocalPose as (Vector, Rotation): |it| (it.translation.vector, it.rotation), |(at, turn)| Some(Self::from_parts(at.into(), turn)), "";
}

fn finite(parts: [f64; 3]) -> Option<[f64; 3]> {
    parts.iter().all(|part| part.is_finite()).then_some(parts)
}

/// Accepts the product of a few quaternions that each only just passed for unit ones.
fn unit(parts: [f32; 4]) -> Option<Rotation> {
    let quaternion = Quaternion::from(parts);
    ((quaternion.norm_squared() - 1.0).abs() < 0.01).then_some(Rotation::new_unchecked(quaternion))
}

impl Keep for f32 {
    fn write(&self, writer: &mut Writer) {
        if self.is_nan() && writer.is_lasting() {
            writer.refuse("it holds a value that could not be read back: it is not a number");
        }
        writer.single(*self);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Fault> {
        let value = Self::from_le_bytes(reader.bytes(4)?.try_into().unwrap_or_default());
        reader.expect(!value.is_nan(), "it is not a number").map(|()| value)
    }
}

/// This may be NaN, since users' joints keep what they like.
impl Keep for f64 {
    fn write(&self, writer: &mut Writer) {
        writer.double(*self);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Fault> {
        Ok(Self::from_le_bytes(reader.bytes(8)?.try_into().unwrap_or_default()))
    }
}

impl<T: Keep> Keep for Option<T> {
    fn write(&self, writer: &mut Writer) {
        self.is_some().write(writer);
        if let Some(value) = self {
            value.write(writer);
        }
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Fault> {
        Ok(if bool::read(reader)? { Some(T::read(reader)?) } else { None })
    }
}

/// Only a value is stored.
impl<T: Keep, E> Keep for Result<T, E> {
    fn write(&self, writer: &mut Writer) {
        match self {
            Ok(value) => value.write(writer),
            Err(_) => writer.refuse("it holds a value that was refused"),
        }
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Fault> {
        T::read(reader).map(Ok)
    }
}

impl<T: Keep> Keep for Box<T> {
    fn write(&self, writer: &mut Writer) {
        T::write(self, writer);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Fault> {
        T::read(reader).map(Self::new)
    }
}

/// Only for lasting state.
impl<T: Keep + 'static> Keep for Arc<T> {
    fn write(&self, writer: &mut Writer) {
        match writer.is_hashing() {
            true => T::write(self, writer),
            false => writer.shared(Self::as_ptr(self).addr(), &|writer| T::write(self, writer)),
        }
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Fault> {
        reader.shared(|reader| T::read(reader).map(Self::new))
    }
}

impl<A: Keep, B: Keep> Keep for (A, B) {
    fn write(&self, writer: &mut Writer) {
        self.0.write(writer);
        self.1.write(writer);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Fault> {
        Ok((A::read(reader)?, B::read(reader)?))
    }
}

impl<T: Keep, const N: usize> Keep for [T; N] {
    fn write(&self, writer: &mut Writer) {
        self.iter().for_each(|item| item.write(writer));
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Fault> {
        let mut items = [const { None }; N];
        for item in &mut items {
            *item = Some(T::read(reader)?);
        }
        Ok(items.map(|item| item.expect("every item has just been read")))
    }
}

impl<T: Keep> Keep for Vec<T> {
    fn write(&self, writer: &mut Writer) {
        writer.list(self);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Fault> {
        // Memory is only taken for the items that are really there.
        let mut items = Self::new();
        for _ in 0..reader.length()? {
            items.push(T::read(reader)?);
        }
        Ok(items)
    }
}

impl<A: Array<Item: Keep>> Keep for SmallVec<A> {
    fn write(&self, writer: &mut Writer) {
        writer.list(self);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Fault> {
        Vec::read(reader).map(|items| items.into_iter().collect())
    }
}

impl<T: Keep> Keep for Arc<[T]> {
    fn write(&self, writer: &mut Writer) {
        writer.list(self);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Fault> {
        Vec::read(reader).map(Self::from)
    }
}

impl<K: Keep + Ord, V: Keep> Keep for BTreeMap<K, V> {
    fn write(&self, writer: &mut Writer) {
        writer.number(self.len() as u64);
        for (key, value) in self {
            key.write(writer);
            value.write(writer);
        }
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Fault> {
        let mut map = Self::new();
        for _ in 0..reader.length()? {
            map.insert(K::read(reader)?, V::read(reader)?);
        }
        Ok(map)
    }
}
