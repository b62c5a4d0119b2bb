//! From bytes to values. Nothing in the bytes is trusted.

use std::any::Any;
use std::fmt::Display;

use super::{Fault, Keep, mix_name};
use crate::{Error, Result};

/// How deep fields may lie in one another.
const DEEPEST: usize = 32;
/// The most items in a list.
const LONGEST: u64 = 1 << 26;
/// The most fields in a struct.
const WIDEST: usize = 256;

/// The fields of one struct or variant of lasting state.
#[derive(Clone, Copy)]
pub struct Record<'a>(&'a [u8]);

/// A shared value's bytes, and the value once it has been read.
type Shared<'a> = (&'a [u8], Option<Box<dyn Any>>);

/// Hands values out.
#[derive(Default)]
pub struct Reader<'a> {
    input: &'a [u8],
    names: Vec<&'a [u8]>,
    shared: Vec<Shared<'a>>,
    /// What is left of them, unless they are dropped.
    caches: Option<&'a [u8]>,
    in_cache: bool,
    layout: u64,
    /// The fields that are being read, the outermost first.
    path: Vec<&'static str>,
    reason: Option<String>,
}

impl<'a> Reader<'a> {
    /// Reads what [`Streams::append_to`](super::Streams::append_to) wrote. With a `release`, it reads the caches too,
    /// and fails unless they are that release's and in the layout that `read` expects.
    pub fn decode(
        bytes: &'a [u8],
        release: Option<&str>,
        read: &mut dyn FnMut(&mut Self) -> Result<(), Fault>,
    ) -> Result<()> {
        let mut reader = Self { input: bytes, ..Self::default() };
        let outcome = reader.open(release).and_then(|layout| {
            read(&mut reader)?;
            let is_whole = reader.caches.is_none_or(|left| left.is_empty() && layout == reader.layout);
            reader.expect(is_whole, "the caches have another layout")
        });
        outcome.map_err(|Fault| Error::snapshot(reader.reason.unwrap_or_default()))
    }

    fn open(&mut self, release: Option<&str>) -> Result<u64, Fault> {
        self.names = (0..self.length()?).map(|_| self.block()).collect::<Result<_, _>>()?;
        self.shared = (0..self.length()?).map(|_| Ok((self.block()?, None))).collect::<Result<_, _>>()?;
        let (lasting, mut layout) = (self.block()?, 0);
        if let Some(release) = release {
            let writer = self.block()?;
            self.expect(writer == release.as_bytes(), "the caches are another release's")?;
            (self.caches, layout) = (Some(self.block()?), self.number()?);
        }
        self.input = lasting;
        Ok(layout)
    }

    /// Notes why the value at hand cannot be read.
    #[cold]
    pub fn fault(&mut self, reason: &dyn Display) -> Fault {
        let place = if self.path.is_empty() { String::new() } else { format!("at {}: ", self.path.join(".")) };
        self.reason.get_or_insert_with(|| format!("{place}{reason}"));
        Fault
    }

    /// Fails for this reason, unless the condition `holds`.
    pub fn expect(&mut self, holds: bool, reason: &str) -> Result<(), Fault> {
        if holds { Ok(()) } else { Err(self.fault(&reason)) }
    }

    /// Passes on a constructor's refusal.
    pub fn accept<T>(&mut self, result: Result<T>) -> Result<T, Fault> {
        result.map_err(|error| self.fault(&error))
    }

    /// The next `count` bytes.
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8], Fault> {
        self.input.split_off(..count).ok_or_else(|| self.fault(&"the value is cut short"))
    }

    /// A length, and then that many bytes.
    pub fn block(&mut self) -> Result<&'a [u8], Fault> {
        let length = self.number()?;
        self.bytes(length.try_into().unwrap_or(usize::MAX))
    }

    /// A whole number.
    pub fn number(&mut self) -> Result<u64, Fault> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.bytes(1)?[0];
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(self.fault(&"a number does not end"))
    }

    /// The length of a list, which what is left of the input could hold.
    pub fn length(&mut self) -> Result<usize, Fault> {
        let length = self.number()?;
        self.expect(length <= LONGEST.min(self.input.len() as u64), "a list is too long").map(|()| length as usize)
    }

    /// Begins a struct or a variant.
    #[inline(never)]
    pub fn record(&mut self) -> Result<Record<'a>, Fault> {
        let record = Record(self.input);
        for _ in 0..WIDEST {
            if self.in_cache || self.number()? == 0 {
                return Ok(record);
            }
            self.block()?;
        }
        Err(self.fault(&"a record has too many fields"))
    }

    /// Which of an enum's variants follows.
    #[inline(never)]
    pub fn variant(&mut self, names: &[&str]) -> Result<usize, Fault> {
        let number = self.number()?;
        let place = match self.in_cache {
            true => usize::try_from(number).ok().filter(|&place| place < names.len()),
            false => names.iter().position(|name| self.name(number) == Some(name.as_bytes())),
        };
        let place = place.ok_or_else(|| self.fault(&"it is of a kind that this release does not know"))?;
        if self.in_cache {
            self.layout = mix_name(self.layout, names[place]);
        }
        Ok(place)
    }

    /// A field that must be there.
    pub fn field<T: Keep>(&mut self, record: Record<'a>, name: &'static str) -> Result<T, Fault> {
        let rest = self.enter(record, name)?;
        let value = T::read(self)?;
        self.leave(rest).map(|()| value)
    }

    /// A field that older files do not have.
    pub fn field_or_default<T: Keep + Default>(&mut self, record: Record<'a>, name: &'static str) -> Result<T, Fault> {
        if self.in_cache || self.find(record, name)?.is_some() { self.field(record, name) } else { Ok(T::default()) }
    }

    /// A struct whose fields lie among those of `record`. It is for lasting state only.
    pub fn flatten<T: Keep>(&mut self, record: Record<'a>) -> Result<T, Fault> {
        let rest = std::mem::replace(&mut self.input, record.0);
        T::read(self).inspect(|_| self.input = rest)
    }

    /// A cache, or its default if the caches are dropped.
    pub fn cache<T: Keep + Default>(&mut self, record: Record<'a>, name: &'static str) -> Result<T, Fault> {
        let Some(caches) = self.caches else { return Ok(T::default()) };
        let lasting =
            (!std::mem::replace(&mut self.in_cache, true)).then(|| std::mem::replace(&mut self.input, caches));
        let value = self.field(record, name)?;
        if let Some(lasting) = lasting {
            (self.in_cache, self.caches) = (false, Some(std::mem::replace(&mut self.input, lasting)));
        }
        Ok(value)
    }

    /// A value that was stored once. Every reference to it gets a clone of the same one.
    pub fn shared<T: Any + Clone>(&mut self, read: fn(&mut Self) -> Result<T, Fault>) -> Result<T, Fault> {
        let place = usize::try_from(self.number()?).unwrap_or(usize::MAX);
        self.expect(place < self.shared.len(), "it refers to a shared value that is not there")?;
        if let Some(value) = self.shared[place].1.as_ref().and_then(|value| value.downcast_ref::<T>()) {
            return Ok(value.clone());
        }
        // One that refers to itself finds its bytes gone.
        let rest = std::mem::replace(&mut self.input, std::mem::take(&mut self.shared[place].0));
        let value = read(self)?;
        (self.input, self.shared[place].1) = (rest, Some(Box::new(value.clone()) as _));
        Ok(value)
    }

    fn name(&self, number: u64) -> Option<&'a [u8]> {
        self.names.get(usize::try_from(number.checked_sub(1)?).ok()?).copied()
    }

    fn find(&mut self, record: Record<'a>, name: &str) -> Result<Option<&'a [u8]>, Fault> {
        let rest = std::mem::replace(&mut self.input, record.0);
        let found = loop {
            let number @ 1.. = self.number()? else { break None };
            let value = self.block()?;
            if self.name(number) == Some(name.as_bytes()) {
                break Some(value);
            }
        };
        self.input = rest;
        Ok(found)
    }

    /// Turns to a field, and returns the input to go on with afterwards.
    #[inline(never)]
    fn enter(&mut self, record: Record<'a>, name: &'static str) -> Result<&'a [u8], Fault> {
        self.path.push(name);
        self.expect(self.path.len() <= DEEPEST, "it is nested too deeply")?;
        if self.in_cache {
            self.layout = mix_name(self.layout, name);
            return Ok(&[]);
        }
        let value = self.find(record, name)?.ok_or_else(|| self.fault(&"the field is missing"))?;
        Ok(std::mem::replace(&mut self.input, value))
    }

    #[inline(never)]
    fn leave(&mut self, rest: &'a [u8]) -> Result<(), Fault> {
        if !self.in_cache {
            self.expect(self.input.is_empty(), "the value is of another type")?;
            self.input = rest;
        }
        self.path.pop();
        Ok(())
    }
}
