//! From editable levels to the text that a judge would give a program.

use std::sync::Arc;

use super::editable::EditableLevel;
use super::stock::Stock;
use crate::level::{Level, level_text, unread_numbers};
use crate::rules::{DrawingStyle, InputItem, NumberId, Piece, Rules, Subject};

pub struct Format {
    rules: Arc<Rules>,
    /// Whether a board of numbers goes on one line, as it does in all the samples.
    is_one_line: bool,
    /// The number that says how many levels follow.
    counter: Option<NumberId>,
}

impl Format {
    pub fn new(rules: &Arc<Rules>, samples: &[Level]) -> Self {
        let drawing = rules.input.board();
        let is_plain = |item: &InputItem| {
            matches!(item, InputItem::Numbers(_) | InputItem::Places(_)) || item.drawing().is_some()
        };
        let is_free_form = drawing.style == DrawingStyle::Numbers
            && drawing.size.is_some()
            && rules.input.layout().items().all(is_plain);
        let is_folded = |level: &Level| level.world.board.rows > 1 && level.span.text().lines().count() == 1;
        Self {
            rules: Arc::clone(rules),
            is_one_line: is_free_form && !samples.is_empty() && samples.iter().all(is_folded),
            counter: unread_numbers(rules).first().copied(),
        }
    }

    pub fn counts_levels(&self, number: NumberId) -> bool {
        self.counter == Some(number)
    }

    pub fn is_written(&self, number: NumberId) -> bool {
        let layout = self.rules.input.layout();
        layout.once.contains(&number) || layout.items().any(|item| item.numbers().contains(&number))
    }

    /// One level, with the numbers that stand before the first.
    pub fn level(&self, editable: &EditableLevel, stocks: &[Stock]) -> String {
        let (world, position) = self.labelled(editable, stocks).stage(&self.rules);
        let text = level_text(&world, &position);
        if self.rules.input.board().style != DrawingStyle::Numbers || self.rules.input.formats.json {
            return text;
        }
        // Programs that split at single spaces would trip over aligned columns.
        let lines: Vec<_> =
            text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
        let (shared, own) = lines.split_at(usize::from(!self.rules.input.layout().once.is_empty()));
        let own = own.join(if self.is_one_line { " " } else { "\n" });
        shared.iter().chain([&own]).map(|line| format!("{line}\n")).collect()
    }

    /// Glyphs that mean nothing are given out in reading order. So movers that touch stay apart, and
    /// two levels never differ in their letters alone.
    fn labelled(&self, editable: &EditableLevel, stocks: &[Stock]) -> EditableLevel {
        let mut editable = editable.clone();
        editable.tokens.sort_by_key(|token| token.spots.iter().min().copied());
        for stock in stocks {
            let Subject::Kind(id) = stock.subject else { continue };
            if self.rules.kinds[id].glyph_field.is_none() {
                let tokens = editable
                    .tokens
                    .iter_mut()
                    .filter(|token| stock.pieces.contains(&Piece::Mover(token.kind, token.glyph)));
                for (token, piece) in tokens.zip(stock.pieces.iter().cycle()) {
                    if let Piece::Mover(_, glyph) = *piece {
                        token.glyph = glyph;
                    }
                }
            }
        }
        editable
    }

    pub fn separator(&self, level: &str) -> Option<&'static str> {
        (self.rules.input.layout().once.is_empty() && self.rules.input.until.is_none())
            .then(|| self.gap(level))
    }

    fn gap(&self, level: &str) -> &'static str {
        let is_one_line = level.lines().count() == 1 || self.rules.input.formats.json;
        if is_one_line && !self.is_open_ended() { "" } else { "\n" }
    }

    /// Whether only a blank line can end a level.
    fn is_open_ended(&self) -> bool {
        let (input, is_json) = (&self.rules.input, self.rules.input.formats.json);
        let written = input
            .layout()
            .items()
            .filter(|item| item.drawing().is_none_or(|each| each.style != DrawingStyle::Blank));
        match written.last() {
            Some(InputItem::List(list)) => {
                list.by_line && list.count.is_none() && (list.is_sentence || !is_json)
            }
            last => last.and_then(InputItem::drawing).is_some_and(|drawing| {
                drawing.size.is_none()
                    && !drawing.is_square
                    && (drawing.style == DrawingStyle::Lattice || !is_json)
            }),
        }
    }

    /// Whether a program that reads this input must take several levels.
    pub fn has_several(&self) -> bool {
        self.counter.is_some() || self.rules.input.until.is_some()
    }

    pub fn file(&self, levels: &[&str]) -> String {
        let (input, mut text) = (&self.rules.input, String::new());
        for (index, &level) in levels.iter().enumerate() {
            let (shared, own) =
                level.split_once('\n').filter(|_| !input.layout().once.is_empty()).unwrap_or(("", level));
            if index > 0 {
                text += if self.is_open_ended() { "\n" } else { "" };
            } else if !shared.is_empty() {
                let spell = |(&id, word): (&NumberId, &str)| {
                    if self.counts_levels(id) { levels.len().to_string() } else { word.into() }
                };
                text += &(input
                    .layout()
                    .once
                    .iter()
                    .zip(shared.split(' '))
                    .map(spell)
                    .collect::<Vec<_>>()
                    .join(" ")
                    + "\n");
            }
            text += own;
        }
        text.extend(input.until.iter().map(|last| format!("{last}\n")));
        text
    }
}
