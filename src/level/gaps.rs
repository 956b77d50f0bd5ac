//! What stands between levels: blank lines, titles and comments.

use std::ops::Range;

use super::lines::{Line, is_space, words};
use super::values::matched;
use super::{Locate, Reader, notes};
use crate::diagnostic::Diagnostic;
use crate::rules::{DrawingStyle, InputItem, Notation};

/// More would bury the answers.
const MAX_WARNINGS: usize = 8;

impl<'a> Reader<'a> {
    pub(super) fn is_comment(&self, line: Line) -> bool {
        let content = line.content();
        self.rules
            .input
            .ignore
            .iter()
            .any(|mark| content.starts_with(mark.as_str()) || line.text.starts_with(mark.as_str()))
            || notes::is_comment(&self.alphabet, content)
    }

    /// Whether a line is a title or a comment, where `item` is due. `above` is the row before it.
    pub(super) fn is_note(&self, line: Line, item: &InputItem, above: Option<&str>) -> bool {
        if self.is_comment(line) {
            return !self.may_be_value(line, item);
        } else if self.starts_json(line) {
            return false;
        }
        let (content, width) = (line.content(), |row: &str| row.trim_start_matches(is_space).chars().count());
        if let Some(drawing) = item.drawing().filter(|drawing| drawing.style != DrawingStyle::Blank) {
            if drawing.marker.is_some() {
                return !self.is_marked_row(line, drawing);
            }
            let beside = || [above.map(width), Line::at(self.text, line.next).map(|below| width(below.text))];
            return notes::is_prose(&self.alphabet, content, beside)
                || (notes::is_rule(&self.alphabet, content) && !beside().contains(&Some(width(content))));
        }
        let is_ruled = notes::is_rule(&self.alphabet, content);
        if self.may_be_words(item) {
            return is_ruled || notes::stated_title(&[&content[..content.floor_char_boundary(80)]]).is_some();
        }
        let board = self.layout.board();
        !self.starts_with_number(line)
            && (is_ruled
                || board.marker.is_some_and(|marker| !self.holds_marker(line, marker, false))
                || notes::is_prose(&self.alphabet, content, || [None; 2]))
    }

    /// Whether a line that looks like a comment is what an item reads.
    pub(super) fn may_be_value(&self, line: Line, item: &InputItem) -> bool {
        let says = |phrases, data| matched(line.text, phrases, data).is_ok_and(|(_, rest)| rest.is_empty());
        match item {
            InputItem::Sentence(phrases) => says(phrases, &self.rules.input.numbers),
            InputItem::List(list) if list.is_sentence => says(&list.record, &self.rules.input.lists),
            _ => {
                self.may_be_words(item)
                    && line.content().starts_with(char::is_alphabetic)
                    && notes::is_answer(&self.alphabet, line.content())
            }
        }
    }

    /// Whether an item's text can't be told from prose.
    fn may_be_words(&self, item: &InputItem) -> bool {
        let input = &self.rules.input;
        let is_verbal = |notation| matches!(notation, Notation::Word | Notation::Member(_));
        match item {
            InputItem::Sentence(_) => true,
            InputItem::Numbers(ids) => ids.iter().any(|&id| is_verbal(input.numbers[id].notation)),
            InputItem::List(list) => {
                list.is_sentence || list.ids().any(|id| is_verbal(input.lists[id].notation))
            }
            _ => false,
        }
    }

    fn starts_with_number(&self, line: Line) -> bool {
        words(self.text, line.range()).next().is_some_and(|(word, _)| word.parse::<i128>().is_ok())
    }

    pub(super) fn ends_input(&self, line: Line) -> bool {
        (self.rules.input.until.as_ref())
            .is_some_and(|last| line.text.split_whitespace().eq(last.split_whitespace()))
    }

    /// Passes blank lines and notes, and gives the last paragraph of notes.
    pub(super) fn skip_gap(&mut self, item: &InputItem) -> Vec<Line<'a>> {
        let (mut paragraph, mut ended) = (Vec::new(), false);
        while let Some(line) = self.line().filter(|&line| !self.ends_input(line)) {
            if line.is_blank() {
                if self.is_row_of_spaces(line, item) {
                    break;
                }
                ended = true;
            } else if self.is_note(line, item, None) {
                if std::mem::take(&mut ended) {
                    paragraph.clear();
                }
                self.doubt(line, item);
                paragraph.push(line);
            } else {
                break;
            }
            self.at = line.next;
        }
        paragraph
    }

    /// Says so if a line that is passed over might be a row.
    fn doubt(&mut self, line: Line, item: &InputItem) {
        let place = self.span.at(line.content_range());
        if item.drawing().is_some()
            && self.last_stretch.borrow().doubtful.contains(&line.start)
            && self.warnings.len() < MAX_WARNINGS
            && self.warnings.iter().all(|earlier| earlier.place() != Some(&place))
        {
            let warning = Diagnostic::warning("not-a-level", "These lines look like rows, but are not read.")
                .with_label(&place, "taken for lettering or a title")
                .with_help(
                    "If they are part of a board, delete any blank line inside it, and see that it is whole.",
                );
            self.warnings.push(warning);
        }
    }

    /// Where a space draws a cell, a board of stated size may start with a row of nothing else.
    fn is_row_of_spaces(&self, line: Line, item: &InputItem) -> bool {
        let Some(drawing) = item.drawing() else { return false };
        let is_whole_line = self.text[..line.start].ends_with(['\n', '\r']) || line.start == 0;
        self.alphabet.has_space
            && drawing.style == DrawingStyle::Grid
            && drawing.size.is_some()
            && drawing.marker.is_none()
            && is_whole_line
            && Line::at(self.text, line.next).is_some_and(|below| {
                line.full_length > 0 && line.full_length >= below.text.len() && below.full_length > 0
            })
    }

    /// Whether a `Title:` stands after the last level, where it can only name the board above it.
    pub(super) fn ends_in_title(&self) -> bool {
        let starts = memchr::memrchr_iter(b'\n', &self.text.as_bytes()[self.at..]).map(|at| self.at + at + 1);
        let lines = starts.chain([self.at]).filter_map(|start| Line::at(self.text, start));
        let mut last =
            lines.take_while(|&line| line.is_blank() || self.is_note(line, self.first_item(), None));
        last.any(|line| notes::stated_title(&[line.content()]).is_some())
    }

    /// Notes right below a board are its own, unless they stand right above the next and titles come first.
    /// Where titles follow their boards, so is the first paragraph after a blank line.
    pub(super) fn title_below(&mut self, titles_come_first: bool) -> Option<String> {
        let item = self.first_item();
        let is_note =
            |line: &Line| !line.is_blank() && !self.ends_input(*line) && self.is_note(*line, item, None);
        let mut lines = self.lines_from(self.at).peekable();
        let is_apart = self.titles_follow && lines.peek().is_some_and(Line::is_blank);
        let below: Vec<_> =
            lines.skip_while(|line| is_apart && line.is_blank()).take_while(is_note).collect();
        let end = below.last()?.next;
        let title = notes::stated_title(&below.iter().map(Line::content).collect::<Vec<_>>())?;
        if (titles_come_first || is_apart) && Line::at(self.text, end).is_some_and(|line| !line.is_blank()) {
            return None;
        }
        self.at = end;
        Some(title)
    }

    /// What is wrong with the notes that end a text, if anything is.
    pub(super) fn ending(&self, notes: &[Line]) -> Option<(Range<usize>, Diagnostic)> {
        let last = notes.last().map_or(self.span.range.start..self.span.range.start, Line::content_range);
        if self.found == 0 {
            let label = if notes.is_empty() {
                "there is nothing here"
            } else {
                "this was read as a title or comment"
            };
            let error = Diagnostic::error("no-level", "The text holds no level.")
                .with_label(&self.span.at(last.clone()), label)
                .with_help(format!("A level of this puzzle is {}.", self.describe_input()));
            return Some((last, error));
        }
        let is_stray = |line: &&Line| {
            !self.is_comment(**line)
                && notes::field(line.content()).is_none()
                && !notes::is_rule(&self.alphabet, line.content())
                && !line.content().starts_with("# ")
        };
        let stray =
            notes.iter().find(is_stray).filter(|_| self.layout.board().marker.is_none())?.content_range();
        Some((stray.clone(), self.left_over(stray)))
    }

    pub(super) fn left_over(&self, range: Range<usize>) -> Diagnostic {
        Diagnostic::error("text-left-over", format!("There is text left over after level {}.", self.found))
            .with_label(&self.span.at(range), "this is not a level")
            .with_help("Delete it, or start the line with `;` to make it a comment.")
    }

    fn describe_input(&self) -> String {
        let items: Vec<_> = self
            .layout
            .items
            .iter()
            .map(|(_, span)| span.text().trim())
            .filter(|&item| item != "input")
            .collect();
        match items[..] {
            [only] if !only.starts_with(char::is_alphabetic) || only == "grid" => {
                "a grid of its glyphs".into()
            }
            _ => format!("`{}`", items.join("; ")),
        }
    }
}
