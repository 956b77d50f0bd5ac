//! The protocol's positions, which count UTF-16 units, and its addresses.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

use crate::diagnostic::Span;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~').remove(b':');

fn position(text: &str, offset: usize) -> Value {
    let before = &text[..offset];
    let line = &before[before.rfind('\n').map_or(0, |newline| newline + 1)..];
    json!({ "line": before.matches('\n').count(), "character": line.encode_utf16().count() })
}

pub fn range(span: &Span) -> Value {
    let text = &span.source.text;
    json!({ "start": position(text, span.range.start), "end": position(text, span.range.end) })
}

/// A position past the end of its line, or of the text, is that end.
pub fn offset(text: &str, position: &Value) -> Option<usize> {
    let (line, mut units) = (position["line"].as_u64()? as usize, position["character"].as_u64()? as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let before = text[start..].chars().take_while(|&letter| {
        let fits = letter != '\n' && letter != '\r' && letter.len_utf16() <= units;
        units = units.saturating_sub(letter.len_utf16());
        fits
    });
    Some(start + before.map(char::len_utf8).sum::<usize>())
}

/// The path of a `file:` address. Any other address is its own name.
pub fn path_of(address: &str) -> String {
    let Some(path) = address.strip_prefix("file://") else { return address.into() };
    let path = percent_decode_str(path).decode_utf8_lossy();
    match path.as_bytes() {
        [b'/', _, b':', ..] if cfg!(windows) => path[1..].into(),
        [first, ..] if cfg!(windows) && *first != b'/' => format!("//{path}"),
        _ => path.into(),
    }
}

/// A shipped puzzle has none.
pub fn address_of(name: &str) -> Option<String> {
    let path = if cfg!(windows) { name.replace('\\', "/") } else { name.into() };
    let root = if path.starts_with('/') { "" } else { "/" };
    Path::new(name).is_absolute().then(|| format!("file://{root}{}", utf8_percent_encode(&path, ESCAPED)))
}
