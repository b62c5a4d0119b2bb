//! Between the bytes of a file and a tree of values.

pub(crate) mod locate;
pub(crate) mod print;
pub(crate) mod syntax;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{Result, SceneError};
use crate::limits;

/// Reads no more than `limit` bytes, whatever the file turns out to be.
pub(crate) fn read_file(path: &Path, limit: usize) -> std::result::Result<Vec<u8>, String> {
    let unreadable = |error| format!("cannot be read: {error}");
    let file = File::open(path).map_err(unreadable)?;
    let mut bytes = Vec::new();
    if file.metadata().map_err(unreadable)?.len() > limit as u64
        || file.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)? > limit
    {
        return Err(too_large(limit));
    }
    Ok(bytes)
}

pub(crate) fn too_large(limit: usize) -> String {
    let advice = if limit < limits::FILE_BYTES { "; a JSON scene may be larger" } else { "" };
    format!("is larger than the limit of {} MiB{advice}", limit >> 20)
}

/// UTF-8, or UTF-16 with its byte-order mark, as text whose lines end in `\n`.
pub(crate) fn decode(file: &str, bytes: &[u8]) -> Result<String> {
    let (text, encoding, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() };
    // Neither format allows a zero, which is what other wide encodings show as.
    match text.find('\0').or_else(|| text.find('\u{fffd}').filter(|_| is_damaged)) {
        None => Ok(text),
        Some(offset) => {
            let message = format!("this line is not {} text: save the file as UTF-8", encoding.name());
            Err(SceneError::in_file(file, Some(line_at(text.as_bytes(), offset)), message))
        }
    }
}

/// The line, counted from 1, that holds the byte at `offset`.
pub(crate) fn line_at(text: &[u8], offset: usize) -> usize {
    1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}
