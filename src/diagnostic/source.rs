//! Named texts, and places in them.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The text of a rule file or a level file, and the name that messages call it by.
pub struct Source {
    pub name: String,
    pub text: String,
    /// Worked out for the first message, so that many messages about a long file take no longer each.
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { name: name.into(), text: text.into(), line_starts: OnceLock::new() })
    }

    pub(super) fn line_starts(&self) -> &[usize] {
        let after_line_feeds = || memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
        self.line_starts.get_or_init(|| std::iter::once(0).chain(after_line_feeds()).collect())
    }

    /// Reads a file as editors save it: UTF-8 or UTF-16, with or without a byte-order mark, or else Latin-1.
    pub fn decode(name: impl Into<String>, bytes: Vec<u8>) -> Arc<Self> {
        let text = match Encoding::for_bom(&bytes).map(|(encoding, _)| encoding).or(unmarked_utf16(&bytes)) {
            Some(encoding) => encoding.decode_with_bom_removal(&bytes).0.into_owned(),
            None => String::from_utf8(bytes).unwrap_or_else(|error| mixed_lines(error.as_bytes())),
        };
        // Messages count lines by their line feeds.
        let text = if text.contains('\n') || !text.contains('\r') { text } else { text.replace('\r', "\n") };
        Self::new(name, text)
    }
}

/// Mostly-ASCII text in UTF-16 has a zero in every other byte, and other text has none.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = &bytes[..bytes.len().min(256)];
    let mostly_zero =
        |first| 4 * head.iter().skip(first).step_by(2).filter(|&&byte| byte == 0).count() > head.len();
    match (mostly_zero(0), mostly_zero(1)) {
        (true, false) => Some(UTF_16BE),
        (false, true) => Some(UTF_16LE),
        _ => None,
    }
}

/// Each line is UTF-8 if it can be, so one Latin-1 title does not garble the glyphs of the rest.
fn mixed_lines(bytes: &[u8]) -> String {
    (bytes.split_inclusive(|&byte| byte == b'\n'))
        .map(|line| {
            str::from_utf8(line).map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(line).0, Into::into)
        })
        .collect()
}

/// A run of bytes in a [`Source`].
#[derive(Clone)]
pub struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Span {
    pub fn new(source: &Arc<Source>, range: Range<usize>) -> Self {
        Self { source: Arc::clone(source), range }
    }

    pub fn whole(source: &Arc<Source>) -> Self {
        Self::new(source, 0..source.text.len())
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    /// Where the span starts, both from 1. Columns count characters.
    pub fn line_and_column(&self) -> (usize, usize) {
        let starts = self.source.line_starts();
        let line = starts.partition_point(|&start| start <= self.range.start);
        (line, self.source.text[starts[line - 1]..self.range.start].chars().count() + 1)
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && self.range == other.range
    }
}

impl Eq for Span {}

impl fmt::Debug for Span {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, column) = self.line_and_column();
        write!(out, "{}:{line}:{column}", self.source.name)
    }
}
