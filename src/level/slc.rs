//! SLC, an XML format for collections: a `Level` element for each board, and an `L` for each row.

use std::ops::Range;

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::Event;
use quick_xml::{Reader, XmlVersion};

use super::lines::is_space;
use super::{Locate, Outline, Row};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Drawing, Glyph};

#[derive(Clone)]
pub struct Slc<'a> {
    xml: Reader<&'a [u8]>,
    span: &'a Span,
    /// Where the document starts in the source.
    offset: usize,
    /// The elements that are open.
    depth: usize,
}

/// A level's title, where it stands, and its rows.
type Found = (Option<String>, Range<usize>, Outline);

impl<'a> Slc<'a> {
    /// Nothing unless the text is XML.
    pub fn open(span: &'a Span) -> Option<Self> {
        let text = span.text().trim_start_matches(|letter: char| letter.is_whitespace() || is_space(letter));
        let is_xml = ["<?xml", "<!", "<SokobanLevels", "<LevelCollection", "<Level "]
            .iter()
            .any(|start| text.starts_with(start));
        is_xml.then(|| Self {
            xml: Reader::from_str(text),
            span,
            offset: span.range.end - text.len(),
            depth: 0,
        })
    }

    fn position(&self) -> usize {
        self.span.source.text.floor_char_boundary(self.offset + self.xml.buffer_position() as usize)
    }

    fn refuse(&self, from: usize, label: impl ToString) -> Diagnostic {
        Diagnostic::error("bad-xml", "This collection is not valid SLC.")
            .with_label(&self.span.at(from..from), label.to_string())
            .with_help("See whether the file is whole. The levels after this point are not read.")
    }

    pub fn level(&mut self, drawing: &Drawing, is_first: bool) -> Result<Option<Found>, Diagnostic> {
        let (mut level, mut row): (Option<Found>, Option<(usize, Row)>) = (None, None);
        loop {
            let from = self.position();
            let event = self.xml.read_event().map_err(|error| self.refuse(from, error))?;
            let at = from..self.position();
            let (opens, closes) = match &event {
                Event::Start(tag) => (Some(tag), None),
                Event::Empty(tag) => (Some(tag), Some(tag.local_name())),
                Event::End(tag) => (None, Some(tag.local_name())),
                Event::Eof if self.depth > 0 => return Err(self.refuse(from, "the text ends here")),
                Event::Eof if is_first => return Err(self.refuse(from, "there is no `Level` element")),
                Event::Eof => return Ok(None),
                _ => {
                    if let Some((_, cells)) = &mut row {
                        cells.extend(self.cells(&event, at)?);
                    }
                    continue;
                }
            };
            self.depth =
                (self.depth + usize::from(opens.is_some())).saturating_sub(usize::from(closes.is_some()));
            match opens {
                Some(tag) if tag.local_name().as_ref() == "Level" => {
                    let id = tag.try_get_attribute("Id").ok().flatten();
                    let title =
                        id.and_then(|id| Some(id.normalized_value(XmlVersion::default()).ok()?.into_owned()));
                    level = Some((title, at.clone(), Outline::of(drawing)));
                }
                Some(tag) if tag.local_name().as_ref() == "L" => row = Some((at.end, Row::new())),
                _ => {}
            }
            match (closes.as_ref().map(AsRef::as_ref), &mut level) {
                (Some("L"), Some((.., outline))) => {
                    let (start, cells) = row.take().unwrap_or((from, Row::new()));
                    outline.lines.push(start..from.max(start));
                    outline.decoded.push(cells);
                }
                (Some("L"), None) => return Err(self.refuse(from, "this row is in no `Level`")),
                (Some("Level"), Some((_, range, _))) => {
                    range.end = at.end;
                    return Ok(level);
                }
                _ => {}
            }
        }
    }

    /// The cells that some content of a row draws.
    fn cells(&self, event: &Event, at: Range<usize>) -> Result<Row, Diagnostic> {
        let spread = |text: &str| text.chars().map(|letter| (Glyph::Char(letter), at.clone())).collect();
        Ok(match event {
            Event::Text(text) => {
                let place =
                    |offset: usize, letter: char| at.start + offset..at.start + offset + letter.len_utf8();
                text.char_indices()
                    .map(|(offset, letter)| (Glyph::Char(letter), place(offset, letter)))
                    .collect()
            }
            Event::CData(text) => spread(text),
            Event::GeneralRef(name) => match (name.resolve_char_ref(), resolve_predefined_entity(name)) {
                (Ok(Some(letter)), _) => spread(&letter.to_string()),
                (_, Some(text)) => spread(text),
                _ => return Err(self.refuse(at.start, "this stands for no character")),
            },
            _ => Row::new(),
        })
    }
}
