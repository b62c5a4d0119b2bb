//! How state is written to snapshot files and hashes, and read back.
//!
//! Types derive [`Keep`](macro@Keep), whose attributes sort their fields into lasting state, caches and what is rebuilt.
//! Lasting fields are stored under their names, so a later release can reorder, add and drop them. Caches go to a
//! stream of their own, bare and in order, which only the same layout can read.
//!
//! Nothing here is generic over a format, so each type's code is compiled once, in its own crate. Reading checks only
//! what a value can tell by itself: each set has a `rebuild`, which checks the rest and rebuilds what was left out.

mod foreign;
mod reader;
mod values;
mod writer;

pub use foreign::register;
pub use physics_derive::{CloneInPlace, Keep};
pub use reader::{Reader, Record};
pub use writer::{Streams, Writer};

use crate::{Error, Result};

/// A value that can be stored and hashed.
pub trait Keep {
    /// Appends it. Every value takes at least one byte.
    fn write(&self, writer: &mut Writer);

    /// Takes it from the front of the input.
    fn read(reader: &mut Reader<'_>) -> Result<Self, Fault>
    where
        Self: Sized;
}

/// A value could not be read. The [`Reader`] knows why.
#[derive(Clone, Copy, Debug)]
pub struct Fault;

/// Refuses stored state unless it `holds` together. `what` names the part that does not.
pub fn require(holds: bool, what: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::snapshot(format_args!("it contradicts itself in {what}"))) }
}

/// Whether `list` has just the `rising` indices, in any order.
pub fn same_members(list: &[u32], rising: &[u32]) -> bool {
    let mut sorted = list.to_vec();
    sorted.sort_unstable();
    sorted == rising
}

/// One step of a hash: a folded multiplication, with the state added back so that no word can wipe it out.
#[inline]
pub fn mix(state: u64, word: u64) -> u64 {
    let product = u128::from(state ^ word ^ 0x243F_6A88_85A3_08D3) * 0x9E37_79B9_7F4A_7C15;
    (product as u64 ^ (product >> 64) as u64).wrapping_add(state.rotate_left(23))
}

/// Takes a name into the hash by which a reader tells that caches had its own layout.
fn mix_name(state: u64, name: &str) -> u64 {
    mix(state, name.bytes().fold(0, |word: u64, byte| word.wrapping_mul(131).wrapping_add(byte.into())))
}

/// The lasting state of one value, on its own.
pub fn to_bytes(value: &impl Keep) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    Writer::encode(&|writer| value.write(writer))?.append_to(&mut bytes, "");
    Ok(bytes)
}

/// Reads what [`to_bytes`] gave.
pub fn from_bytes<T: Keep>(bytes: &[u8]) -> Result<T> {
    let mut found = None;
    Reader::decode(bytes, None, &mut |reader| T::read(reader).map(|value| found = Some(value)))?;
    found.ok_or_else(|| crate::Error::snapshot("it is empty"))
}
