//! From the bytes of a file, as editors save them, to text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::error::{Result, SceneError};
use super::limits;

/// Reads no more than `limit` bytes, whatever the file turns out to be.
pub(super) fn read_file(path: &Path, limit: usize) -> std::result::Result<Vec<u8>, String> {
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

pub(super) fn too_large(limit: usize) -> String {
    let advice = if limit < limits::FILE_BYTES { "; a JSON scene may be larger" } else { "" };
    format!("is larger than the limit of {} MiB{advice}", limit >> 20)
}

/// UTF-8 or UTF-16 with any kind of line end, as text with no byte-order mark whose lines end in `\n`.
pub(super) fn decode(file: &str, bytes: &[u8]) -> Result<String> {
    let refuse = |line, what| SceneError::in_file(file, Some(line), format!("{what}: save the file as UTF-8"));
    let text = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Err((1, "UTF-32 is not supported")),
        // A scene starts with an ASCII character, so a zero byte gives UTF-16 away even without its mark.
        [0xff, 0xfe, ..] | [1..=127, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=127, ..] => utf16(bytes, u16::from_be_bytes),
        _ => match str::from_utf8(bytes) {
            Ok(text) => Ok(text.to_owned()),
            Err(error) => Err((line_at(bytes, error.valid_up_to()), "this line is not UTF-8")),
        },
    };
    let mut text = text.map_err(|(line, what)| refuse(line, what))?;
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> std::result::Result<String, (usize, &'static str)> {
    let (pairs, rest) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    let whole = char::decode_utf16(pairs.iter().copied().map(unit)).all(|c| c.map(|c| text.push(c)).is_ok());
    if whole && rest.is_empty() {
        Ok(text)
    } else {
        Err((line_at(text.as_bytes(), text.len()), "this UTF-16 is damaged"))
    }
}

/// The line, counted from 1, that holds the byte at `offset`.
pub(super) fn line_at(text: &[u8], offset: usize) -> usize {
    1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}
