//! Named texts, and places in them.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

const BLOCK: usize = 4096;

/// The text of a rule file or a level file, and the name that messages call it by.
pub struct Source {
    pub name: String,
    pub text: String,
    /// How many line feeds stand before the end of each whole block, so that no message has to count them all.
    line_feeds: Vec<usize>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        let mut text: String = text.into();
        text.shrink_to_fit();
        let totals = text.as_bytes().chunks_exact(BLOCK).scan(0, |total, block| {
            *total += line_feeds(block).count();
            Some(*total)
        });
        Arc::new(Self { name: name.into(), line_feeds: totals.collect(), text })
    }

    /// The text from the start of a block, and how many line feeds stand before it.
    fn at_block(&self, block: usize) -> (&[u8], usize) {
        (
            &self.text.as_bytes()[block * BLOCK..],
            block.checked_sub(1).map_or(0, |earlier| self.line_feeds[earlier]),
        )
    }

    /// The line at an offset, from 0.
    fn line_at(&self, offset: usize) -> usize {
        let (rest, before) = self.at_block(offset / BLOCK);
        before + line_feeds(&rest[..offset % BLOCK]).count()
    }

    pub(super) fn line_start(&self, line: usize) -> usize {
        let Some(above) = line.checked_sub(1) else { return 0 };
        let block = self.line_feeds.partition_point(|&total| total <= above);
        let (rest, before) = self.at_block(block);
        block * BLOCK + line_feeds(rest).nth(above - before).expect("the text has this line") + 1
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

fn line_feeds(bytes: &[u8]) -> memchr::Memchr<'_> {
    memchr::memchr_iter(b'\n', bytes)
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
        let line = self.source.line_at(self.range.start);
        (line + 1, self.source.text[self.source.line_start(line)..self.range.start].chars().count() + 1)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_counted_across_blocks() {
        let source = Source::new(
            "a",
            format!("{}\n{}{}", "x".repeat(BLOCK - 1), "ab\n".repeat(BLOCK), "y".repeat(2 * BLOCK)),
        );
        let (mut line, mut column) = (1, 1);
        for (at, byte) in source.text.bytes().chain([0]).enumerate() {
            assert_eq!(Span::new(&source, at..at).line_and_column(), (line, column));
            (line, column) = if byte == b'\n' { (line + 1, 1) } else { (line, column + 1) };
        }
    }
}
