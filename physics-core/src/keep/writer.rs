//! From values to bytes, or to a hash.

use std::collections::HashMap;
use std::fmt::Display;

use super::{Keep, mix, mix_name};
use crate::{Error, Result};

#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    #[default]
    Lasting,
    Cache,
    Hash,
}

/// All that a [`Writer`] has written.
#[derive(Debug, Default)]
pub struct Streams {
    /// The names of the fields and variants of lasting state, which refers to them by place.
    pub names: Vec<String>,
    /// The values that several others share, such as shapes.
    pub shared: Vec<Vec<u8>>,
    /// The lasting state.
    pub lasting: Vec<u8>,
    /// The caches.
    pub caches: Vec<u8>,
    /// A hash of the names of the caches' fields, in the order in which they came.
    pub layout: u64,
}

/// Takes values in.
#[derive(Default)]
pub struct Writer {
    mode: Mode,
    output: Vec<u8>,
    streams: Streams,
    places: HashMap<&'static str, usize>,
    addresses: HashMap<usize, usize>,
    hash: u64,
    refusal: Option<String>,
}

impl Writer {
    /// Everything that `write` writes.
    pub fn encode(write: &dyn Fn(&mut Self)) -> Result<Streams> {
        let mut writer = Self::default();
        write(&mut writer);
        match writer.refusal {
            Some(reason) => Err(Error::snapshot(reason)),
            None => Ok(Streams { lasting: writer.output, ..writer.streams }),
        }
    }

    /// A hash of everything that `write` writes, in which neither zero nor NaN has a sign.
    pub fn hash(write: &dyn Fn(&mut Self)) -> u64 {
        let mut writer = Self { mode: Mode::Hash, ..Self::default() };
        write(&mut writer);
        writer.hash
    }

    /// Whether only a hash is wanted.
    pub fn is_hashing(&self) -> bool {
        self.mode == Mode::Hash
    }

    /// Whether a value that a reader refuses would keep the whole file from opening.
    pub(super) fn is_lasting(&self) -> bool {
        self.mode == Mode::Lasting
    }

    /// Makes the whole encoding fail.
    pub fn refuse(&mut self, reason: impl Display) {
        self.refusal.get_or_insert_with(|| reason.to_string());
    }

    /// A whole number, seven bits to a byte.
    pub fn number(&mut self, number: u64) {
        match self.mode {
            Mode::Hash => self.hash = mix(self.hash, number),
            _ => put_number(&mut self.output, number),
        }
    }

    pub(super) fn single(&mut self, value: f32) {
        match self.mode {
            Mode::Hash => self.hash = mix(self.hash, if value.is_nan() { 1 } else { (value + 0.0).to_bits().into() }),
            _ => self.output.extend(value.to_le_bytes()),
        }
    }

    pub(super) fn double(&mut self, value: f64) {
        match self.mode {
            Mode::Hash => self.hash = mix(self.hash, if value.is_nan() { 1 } else { (value + 0.0).to_bits() }),
            _ => self.output.extend(value.to_le_bytes()),
        }
    }

    /// A length, and then the items.
    pub fn list<T: Keep>(&mut self, items: &[T]) {
        self.number(items.len() as u64);
        items.iter().for_each(|item| item.write(self));
    }

    /// A field of lasting state, or of a cache if this is inside one.
    #[inline(never)]
    pub fn field(&mut self, name: &'static str, value: &dyn Keep) {
        match self.mode {
            Mode::Hash => value.write(self),
            Mode::Cache => {
                self.streams.layout = mix_name(self.streams.layout, name);
                value.write(self);
            }
            Mode::Lasting => {
                self.name(name);
                let start = self.output.len();
                value.write(self);
                let length = self.output.len() - start;
                put_number(&mut self.output, length as u64);
                let prefix = self.output.len() - start - length;
                self.output[start..].rotate_right(prefix);
            }
        }
    }

    /// The fields of a struct, as fields of the record that is being written.
    pub fn flatten(&mut self, value: &dyn Keep) {
        value.write(self);
        if self.mode == Mode::Lasting {
            // The zero that ended the struct's own record.
            self.output.pop();
        }
    }

    /// A field that a reader may do without.
    #[inline(never)]
    pub fn cache(&mut self, name: &'static str, value: &dyn Keep) {
        if self.mode != Mode::Lasting {
            return self.field(name, value);
        }
        std::mem::swap(&mut self.output, &mut self.streams.caches);
        self.mode = Mode::Cache;
        self.field(name, value);
        self.mode = Mode::Lasting;
        std::mem::swap(&mut self.output, &mut self.streams.caches);
    }

    /// Follows the last field of a struct or a variant.
    pub fn end_record(&mut self) {
        if self.mode == Mode::Lasting {
            self.number(0);
        }
    }

    /// Says which variant of an enum follows.
    pub fn variant(&mut self, place: usize, name: &'static str) {
        match self.mode {
            Mode::Lasting => return self.name(name),
            Mode::Cache => self.streams.layout = mix_name(self.streams.layout, name),
            Mode::Hash => {}
        }
        self.number(place as u64);
    }

    /// Lasting state that is stored once, however many values refer to the same `address`.
    pub fn shared(&mut self, address: usize, write: &dyn Fn(&mut Self)) {
        if !self.addresses.contains_key(&address) {
            let outer = std::mem::take(&mut self.output);
            write(self);
            self.addresses.insert(address, self.streams.shared.len());
            self.streams.shared.push(std::mem::replace(&mut self.output, outer));
        }
        self.number(self.addresses[&address] as u64);
    }

    /// Names are counted from 1, since 0 ends a record.
    fn name(&mut self, name: &'static str) {
        let place = *self.places.entry(name).or_insert_with(|| {
            self.streams.names.push(name.into());
            self.streams.names.len()
        });
        self.number(place as u64);
    }
}

fn put_number(output: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        output.push(number as u8 | 0x80);
        number >>= 7;
    }
    output.push(number as u8);
}

impl Streams {
    /// The streams one after another. `release` names what can read the caches.
    pub fn append_to(&self, output: &mut Vec<u8>, release: &str) {
        let block = |output: &mut Vec<u8>, bytes: &[u8]| {
            put_number(output, bytes.len() as u64);
            output.extend_from_slice(bytes);
        };
        put_number(output, self.names.len() as u64);
        self.names.iter().for_each(|name| block(output, name.as_bytes()));
        put_number(output, self.shared.len() as u64);
        self.shared.iter().for_each(|value| block(output, value));
        [&self.lasting, release.as_bytes(), &self.caches].into_iter().for_each(|bytes| block(output, bytes));
        put_number(output, self.layout);
    }
}
