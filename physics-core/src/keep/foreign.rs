//! Users' own types in snapshot files. Each is stored as a registered name and bytes of its own.

use std::any::{Any, TypeId};
use std::sync::{Arc, PoisonError, RwLock};

use super::{Fault, Keep, Reader, Writer};
use crate::{Attractor, Error, ForceField, Result};

type Encode = dyn Fn(&dyn Any) -> Vec<u8> + Send + Sync;
type Decode = dyn Fn(&[u8]) -> Result<Box<dyn Any>> + Send + Sync;

struct Codec {
    name: String,
    own: TypeId,
    /// The type that holds it in a world.
    holder: TypeId,
    encode: Box<Encode>,
    decode: Box<Decode>,
}

static CODECS: RwLock<Vec<Arc<Codec>>> = RwLock::new(Vec::new());

/// Lets files store a `T`, which a world holds as an `H`. A name or a type can only be taken once.
pub fn register<T: Any, H: Any>(
    name: &str,
    encode: impl Fn(&T) -> Vec<u8> + Send + Sync + 'static,
    decode: impl Fn(&[u8]) -> Result<H> + Send + Sync + 'static,
) -> Result<()> {
    let (own, holder) = (TypeId::of::<T>(), TypeId::of::<H>());
    let mut codecs = CODECS.write().unwrap_or_else(PoisonError::into_inner);
    if codecs.iter().any(|codec| codec.holder == holder && (codec.name == name || codec.own == own)) {
        return Err(Error::invalid(std::any::type_name::<T>(), "name", name, "a new one, for a type that has none"));
    }
    let encode = Box::new(move |value: &dyn Any| value.downcast_ref().map(&encode).unwrap_or_default());
    let decode = Box::new(move |bytes: &[u8]| Ok(Box::new(decode(bytes)?) as Box<dyn Any>));
    codecs.push(Arc::new(Codec { name: name.into(), own, holder, encode, decode }));
    Ok(())
}

fn find(holder: TypeId, fits: impl Fn(&Codec) -> bool) -> Option<Arc<Codec>> {
    let codecs = CODECS.read().unwrap_or_else(PoisonError::into_inner);
    codecs.iter().find(|codec| codec.holder == holder && fits(codec)).cloned()
}

impl Writer {
    /// A user's value, which a world holds as an `H`. A hash leaves it out. `noun` is `joint` or `field`.
    pub fn foreign<H: Any>(&mut self, noun: &str, value: &dyn Any) {
        match find(TypeId::of::<H>(), |codec| codec.own == value.type_id()) {
            _ if self.is_hashing() => {}
            Some(codec) => (codec.name.clone(), (codec.encode)(value)).write(self),
            None => self.refuse(format_args!("it has a custom {noun} whose type was not given to `register_{noun}`")),
        }
    }
}

impl Reader<'_> {
    /// What [`Writer::foreign`] wrote.
    pub fn foreign<H: Any>(&mut self, noun: &str) -> Result<H, Fault> {
        let (name, bytes): (String, Vec<u8>) = Keep::read(self)?;
        let Some(codec) = find(TypeId::of::<H>(), |codec| codec.name == name) else {
            return Err(self.fault(&format_args!("the custom {noun} {name:.100?} was not given to `register_{noun}`")));
        };
        self.accept((codec.decode)(&bytes))?.downcast().map(|holder| *holder).map_err(|_| Fault)
    }
}

impl Keep for Arc<dyn ForceField> {
    fn write(&self, writer: &mut Writer) {
        let field: &dyn Any = &**self;
        let attractor = field.downcast_ref::<Attractor>().copied();
        writer.variant(attractor.is_none().into(), if attractor.is_some() { "Attractor" } else { "Custom" });
        match attractor {
            Some(attractor) => attractor.write(writer),
            None => writer.foreign::<Self>("field", field),
        }
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Fault> {
        let field: Self = match reader.variant(&["Attractor", "Custom"])? {
            0 => Arc::new(Attractor::read(reader)?),
            _ => reader.foreign("field")?,
        };
        reader.accept(field.validate()).map(|()| field)
    }
}
