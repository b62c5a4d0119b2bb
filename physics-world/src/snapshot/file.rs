//! Snapshots as bytes and as files. `docs/determinism.md` describes the format.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use physics_core::keep::{Reader, Writer};
use physics_core::{Error, Result};

use super::{Snapshot, Source, stored};
use crate::draft::Draft;

const MAGIC: [u8; 8] = *b"\x89PHYSNAP";
/// Of the lasting state. Raise it with every change that an older release would misread.
const VERSION: u32 = 1;
/// The magic number, the checksum of all that follows it, the version, and the whole length.
const HEADER: usize = 24;
/// Only the release that wrote caches knows what they mean.
const RELEASE: &str = env!("CARGO_PKG_VERSION");
const MOST_BYTES: u64 = 1 << 31;

impl Snapshot {
    /// The contents of a snapshot file. Custom joints and force fields must have been
    /// [registered](crate::register_joint).
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        if self.world.dynamics.is_interrupted() {
            return Err(Error::Interrupted);
        }
        let streams = Writer::encode(&|writer| {
            stored::write(&self.world, writer);
            writer.field("scene", &self.origin);
            writer.end_record();
        })?;
        let mut bytes = vec![0; HEADER];
        streams.append_to(&mut bytes, RELEASE);
        let length = check_length(bytes.len() as u64)?;
        bytes[..8].copy_from_slice(&MAGIC);
        bytes[12..16].copy_from_slice(&VERSION.to_le_bytes());
        bytes[16..24].copy_from_slice(&length.to_le_bytes());
        let checksum = crc32fast::hash(&bytes[12..]);
        bytes[8..12].copy_from_slice(&checksum.to_le_bytes());
        Ok(bytes)
    }

    /// Reads what this or any earlier release wrote. Bytes that are damaged, or whose state makes no sense, are an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        physics_joints::Carried::register();
        #[cfg(feature = "scene")]
        crate::robot::Coupling::register();
        let length = stated_length(bytes)?;
        if bytes.len() as u64 != length {
            let found = if (bytes.len() as u64) < length { bytes.len().to_string() } else { "more".into() };
            return Err(Error::snapshot(format_args!("it is damaged: it should have {length} bytes, and has {found}")));
        }
        if crc32fast::hash(&bytes[12..]).to_le_bytes() != bytes[8..12] {
            return Err(Error::snapshot("it is damaged: the checksum does not match"));
        }
        let version = u32::from_le_bytes(bytes[12..16].try_into().unwrap_or_default());
        if !(1..=VERSION).contains(&version) {
            let reason = format!("it has version {version}, and needs a newer release: this one reads up to {VERSION}");
            return Err(Error::snapshot(reason));
        }
        Self::decode(&bytes[HEADER..], Source::File).or_else(|reason| {
            tracing::info!(%reason, "a snapshot's caches are dropped");
            Self::decode(&bytes[HEADER..], Source::FileWithoutCaches)
        })
    }

    /// Writes a file. Whatever happens meanwhile, the path has either its old contents or all of the new.
    /// A file that is replaced keeps its permissions.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let written = self.to_bytes().and_then(|bytes| {
            Draft::replace(path, &bytes).map_err(|error| Error::snapshot(format_args!("cannot be written: {error}")))
        });
        written.map_err(|error| in_file(path, error))
    }

    /// Reads a file: see [`from_bytes`](Self::from_bytes).
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        read_file(path).and_then(|bytes| Self::from_bytes(&bytes)).map_err(|error| in_file(path, error))
    }

    fn decode(body: &[u8], source: Source) -> Result<Self> {
        let mut found = None;
        Reader::decode(body, (source == Source::File).then_some(RELEASE), &mut |reader| {
            stored::read(reader).map(|state| found = Some(state))
        })?;
        let (mut world, extracts, origin) = found.ok_or_else(|| Error::snapshot("it is empty"))?;
        world.rebuild(&extracts).map_err(|error| match error {
            Error::Snapshot { .. } => error,
            other => Error::snapshot(format_args!("it holds what no world can: {other}")),
        })?;
        Ok(Self { world, source, origin })
    }
}

fn stated_length(bytes: &[u8]) -> Result<u64> {
    if !bytes.starts_with(&MAGIC) {
        return Err(Error::snapshot("it is not a snapshot"));
    }
    let length = bytes.get(16..HEADER).ok_or_else(|| Error::snapshot("it is damaged: it ends in its header"))?;
    check_length(u64::from_le_bytes(length.try_into().unwrap_or_default()))
}

fn check_length(length: u64) -> Result<u64> {
    match length {
        ..=MOST_BYTES => Ok(length),
        _ => Err(Error::snapshot(format_args!("its length of {length} bytes is over the limit of 2 GiB"))),
    }
}

fn in_file(path: &Path, mut error: Error) -> Error {
    if let Error::Snapshot { file, .. } = &mut error {
        *file = path.display().to_string();
    }
    error
}

/// Reads no further than a header says, whatever the file turns out to be.
fn read_file(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |error: io::Error| Error::snapshot(format_args!("cannot be read: {error}"));
    let (file, mut bytes) = (File::open(path).map_err(unreadable)?, Vec::new());
    (&file).take(HEADER as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    file.take(stated_length(&bytes)?).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}
