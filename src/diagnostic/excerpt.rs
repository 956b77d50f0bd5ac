//! The lines that a diagnostic quotes, made safe to print and handed to miette as one source.
//!
//! miette shows one source for each report, counts columns in bytes, prints a line whole however
//! long it is, and passes control characters through. So it is given this copy instead.

use std::ops::Range;
use std::sync::Arc;

use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use super::Span;
use super::printing::{printable, visible};

/// The most characters quoted from one line.
const WIDTH: usize = 120;
/// The most lines that one label covers.
const HEIGHT: usize = 24;

#[derive(Clone, Debug, Default)]
pub(super) struct Excerpts {
    text: String,
    passages: Vec<Passage>,
    marks: Vec<Mark>,
}

/// Consecutive lines of one file.
#[derive(Clone, Debug)]
struct Passage {
    name: String,
    first_line: usize,
    within: Range<usize>,
}

#[derive(Clone, Debug)]
struct Mark {
    label: LabeledSpan,
    line: usize,
    column: usize,
}

/// What to quote of one file: whole lines, cut to some columns. Both count from 0.
struct Window<'a> {
    span: &'a Span,
    lines: Range<usize>,
    first_column: usize,
    labels: Vec<usize>,
}

impl Excerpts {
    pub(super) fn new(labels: &[(Span, String)]) -> Self {
        let mut excerpts = Self::default();
        for window in windows(labels) {
            excerpts.quote(&window, labels);
        }
        excerpts
    }

    pub(super) fn labels(&self) -> impl Iterator<Item = LabeledSpan> {
        self.marks.iter().map(|mark| mark.label.clone())
    }

    fn quote(&mut self, window: &Window, labels: &[(Span, String)]) {
        let source = &window.span.source;
        let start = self.text.len();
        // For each character quoted, where it is in the file and where in the copy.
        let mut places: Vec<(usize, Range<usize>)> = Vec::new();
        let mut line_start = source.line_start(window.lines.start);
        for line in source.text[line_start..].split('\n').take(window.lines.len()) {
            let after_last_newline = line_start == source.text.len();
            let is_labelled = || window.labels.iter().any(|&at| labels[at].0.range.start == line_start);
            if !after_last_newline || is_labelled() {
                self.quote_line(line, line_start, window.first_column, &mut places);
            }
            line_start += line.len() + 1;
        }
        for &at in &window.labels {
            let (span, text) = &labels[at];
            let first = places.partition_point(|place| place.0 < span.range.start).min(places.len() - 1);
            let last = places.partition_point(|place| place.0 < span.range.end).max(first + 1) - 1;
            let from = places[first].1.start;
            let covered = self.text[from..places[last].1.end].trim_end_matches('\n');
            let text = (!text.is_empty()).then(|| printable(text));
            let range = SourceSpan::from(from..from + covered.len());
            let label = match at {
                0 => LabeledSpan::new_primary_with_span(text, range),
                _ => LabeledSpan::new_with_span(text, range),
            };
            let (line, column) = span.line_and_column();
            self.marks.push(Mark { label, line: line - 1, column: column - 1 });
        }
        let within = start..self.text.len();
        self.passages.push(Passage { name: printable(&source.name), first_line: window.lines.start, within });
    }

    fn quote_line(&mut self, line: &str, start: usize, skip: usize, places: &mut Vec<(usize, Range<usize>)>) {
        let line = line.strip_suffix('\r').unwrap_or(line);
        if skip > 0 && !line.is_empty() {
            self.text.push('…');
        }
        let mut rest = line.char_indices().skip(skip);
        for (at, letter) in rest.by_ref().take(WIDTH) {
            let from = self.text.len();
            self.text.push(visible(letter));
            places.push((start + at, from..self.text.len()));
        }
        if rest.next().is_some() {
            self.text.push('…');
        }
        places.push((start + line.len(), self.text.len()..self.text.len() + 1));
        self.text.push('\n');
    }
}

fn windows(labels: &[(Span, String)]) -> Vec<Window<'_>> {
    let mut windows: Vec<Window> = Vec::new();
    for (at, (span, _)) in labels.iter().enumerate() {
        let (line, column) = span.line_and_column();
        let height = span.text().trim_end_matches('\n').split('\n').take(HEIGHT).count();
        let lines = line.saturating_sub(2)..line + height;
        let shared = windows.iter_mut().find(|window| {
            Arc::ptr_eq(&window.span.source, &span.source)
                && lines.start <= window.lines.end
                && window.lines.start <= lines.end
                && (window.first_column..window.first_column + WIDTH).contains(&(column - 1))
        });
        if let Some(window) = shared {
            window.lines = window.lines.start.min(lines.start)..window.lines.end.max(lines.end);
            window.labels.push(at);
        } else {
            let first_column = if column > WIDTH - 10 { column - WIDTH / 2 } else { 0 };
            windows.push(Window { span, lines, first_column, labels: vec![at] });
        }
    }
    windows
}

impl SourceCode for Excerpts {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        lines_before: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        // Refusing a span that crosses two passages is what makes miette show them apart.
        let passage = (self.passages.iter())
            .find(|each| {
                each.within.contains(&span.offset()) && span.offset() + span.len() <= each.within.end
            })
            .ok_or(MietteError::OutOfBounds)?;
        let (within, line, column) = match self.marks.iter().find(|mark| mark.label.inner() == span) {
            // miette asks for no context when it wants a label's position.
            Some(mark) if lines_before == 0 => {
                (span.offset()..span.offset() + span.len(), mark.line, mark.column)
            }
            _ => (passage.within.clone(), passage.first_line, 0),
        };
        let text = &self.text[within.clone()];
        // The count is only used to decide whether to try joining two labels, which is always worth trying.
        let line_count = usize::MAX / 2;
        let name = passage.name.clone();
        Ok(Box::new(MietteSpanContents::new_named(
            name,
            text.as_bytes(),
            within.into(),
            line,
            column,
            line_count,
        )))
    }
}
