//! What a puzzle's levels are made of, gathered from its rules, its hints and sample levels.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::editable::{EditableLevel, Splice, Spot};
use super::format::Format;
use super::lists::ListShape;
use super::random::Random;
use super::stock::{Amount, Stock, piece_of_glyph, stocks};
use crate::budget::Budget;
use crate::level::{Draft, Level};
use crate::rules::{
    COLS, Drawing, DrawingStyle, Expr, ExprKind, FaceId, Glyph, Hint, Input, NumberId, OFF_BOARD, Output,
    Piece, ROWS, Rules, Subject, Ways,
};
use crate::solve::prints_moves;
use crate::world::{Position, World};

/// No larger board is drawn, whatever the hints say.
const MAX_CELLS: i64 = 4_000_000;

pub struct Distribution {
    /// Without their requirements, so that a level that breaks one can be loaded and mended.
    pub(super) rules: Arc<Rules>,
    /// Those of the rules, then those of the hints.
    pub(super) requirements: Vec<Expr>,
    /// Whether only levels with a solution will do.
    pub(super) is_solvable: bool,
    pub(super) format: Format,
    /// Indexed by [`NumberId`].
    pub(super) numbers: Vec<RangeInclusive<i64>>,
    /// Indexed by [`ListId`](crate::rules::ListId).
    pub(super) lists: Vec<ListShape>,
    /// The numbers that the board's size depends on.
    pub(super) sizing: Vec<NumberId>,
    /// All but the ground.
    pub(super) stocks: Vec<Stock>,
    /// The faces of cells on which nothing else is drawn. Never empty.
    pub(super) ground: Vec<FaceId>,
    pub(super) border: Option<FaceId>,
    /// For a lattice, the fences in a hundred places.
    pub(super) fences: Option<i64>,
    /// Whether fences stand all round a lattice.
    pub(super) is_framed: bool,
    pub(super) samples: Vec<EditableLevel>,
}

impl Distribution {
    /// Levels to be like take the place of the hints' numbers and amounts. The rule file's own levels
    /// only fill in what the hints leave open.
    pub(crate) fn new(rules: &Arc<Rules>, like: &[Level], seed: u64) -> Self {
        let own: Vec<_> = Draft::own(rules).filter_map(|draft| draft.load(&Budget::default()).ok()).collect();
        let samples = if like.is_empty() { &own } else { like };
        let mut distribution = Self::hinted(rules, Format::new(rules, samples));
        distribution.samples =
            samples.iter().map(|level| EditableLevel::of(&level.world, &level.drawn)).collect();
        distribution.learn(!like.is_empty());
        distribution.shape_values(!like.is_empty());
        distribution.fix_shared_numbers(seed);
        distribution
    }

    fn hinted(rules: &Arc<Rules>, format: Format) -> Self {
        let mut stocks = stocks(rules);
        let ground = stocks.iter().position(|stock| {
            stock.subject == Subject::Tile(0) && matches!(stock.amount, Amount::Open | Amount::Share(1..))
        });
        let ground =
            ground.map_or(vec![*rules.tiles[0].faces.start()], |at| faces(&stocks.remove(at).pieces));
        let drawing = rules.input.board();
        let mut sizing = if drawing.size.is_none() { vec![ROWS, COLS] } else { Vec::new() };
        for size in drawing.sizes() {
            size.walk(&mut |part| match part.kind {
                ExprKind::Number(id) if !sizing.contains(&id) => sizing.push(id),
                _ => {}
            });
        }
        let face_of = |subject| match subject {
            Subject::Tile(tile) => Some(*rules.tiles[tile].faces.start()),
            Subject::Glyph(glyph) => faces(piece_of_glyph(rules, glyph).as_slice()).pop(),
            Subject::Kind(_) => None,
        };
        let widened = if rules.ways == Ways::Six && drawing.size.is_none() { 2 } else { 1 };
        let usual = |id| match id {
            COLS if sizing.contains(&id) && drawing.floors.is_none() => 3 * widened..=8 * widened,
            _ if sizing.contains(&id) && drawing.floors.is_some() => 1..=5,
            _ if sizing.contains(&id) => 3..=8,
            ROWS | COLS => 1..=i64::MAX,
            _ => 1..=4,
        };
        // What is written must be read back as it was meant, and not in some other way that happens to be valid.
        let input = Input {
            layouts: vec![rules.input.layout().clone()],
            letterings: Vec::new(),
            ..rules.input.clone()
        };
        let mut distribution = Self {
            rules: Arc::new(Rules { requirements: Vec::new(), input, ..Rules::clone(rules) }),
            lists: Vec::new(),
            requirements: rules.requirements.iter().map(|each| each.condition.clone()).collect(),
            is_solvable: false,
            format,
            numbers: (0..rules.input.numbers.len()).map(usual).collect(),
            sizing,
            stocks,
            ground,
            // Every row must hold the marker, and a border sees to that.
            border: drawing.marker.and_then(|marker| face_of(Subject::Glyph(Glyph::Char(marker)))),
            fences: (drawing.style == DrawingStyle::Lattice).then_some(20),
            is_framed: !rules.wrapped,
            samples: Vec::new(),
        };
        for hint in &rules.notes.hints {
            match hint {
                Hint::Number(id, range) => distribution.numbers[*id] = range.clone(),
                Hint::Fences(share) => distribution.fences = distribution.fences.and(Some(*share)),
                Hint::Border(subject) => distribution.border = face_of(*subject),
                Hint::Require(condition) => distribution.requirements.push(condition.clone()),
                Hint::Solvable => distribution.is_solvable = true,
                Hint::Count(..) | Hint::Share(..) | Hint::Values(..) => {}
            }
        }
        // With `grid n by n`, a hint about the rows says what `n` should be.
        let sides = [ROWS, COLS]
            .into_iter()
            .filter(|&id| !distribution.sizing.contains(&id) && distribution.is_hinted(id));
        if let Some(longest) = sides.map(|id| *distribution.numbers[id].end()).max() {
            let open: Vec<_> =
                distribution.sizing.iter().copied().filter(|&id| !distribution.is_hinted(id)).collect();
            open.into_iter().for_each(|id| distribution.numbers[id] = 1..=longest);
        }
        distribution
    }

    /// The numbers that stand before the first level are the same for all.
    fn fix_shared_numbers(&mut self, seed: u64) {
        let mut random = Random::new(seed, u64::MAX);
        for &id in &self.rules.input.layout().once {
            let value =
                if self.format.counts_levels(id) { 1 } else { random.within(self.numbers[id].clone()) };
            self.numbers[id] = value..=value;
        }
    }

    fn hint(&self, number: NumberId) -> Option<&RangeInclusive<i64>> {
        self.rules.notes.hints.iter().rev().find_map(|hint| match hint {
            Hint::Number(id, range) if *id == number => Some(range),
            _ => None,
        })
    }

    pub(super) fn is_hinted(&self, number: NumberId) -> bool {
        self.hint(number).is_some()
    }

    pub(super) fn is_size(&self, number: NumberId) -> bool {
        [ROWS, COLS].contains(&number) || self.sizing.contains(&number)
    }

    /// The value of an expression that depends on nothing but a level's numbers.
    pub(super) fn evaluate(&self, expr: &Expr, numbers: &[i64]) -> Option<i64> {
        let value = || {
            World::bare(&self.rules, numbers.to_vec())
                .number(&Position::default(), expr, &Budget::default())
                .ok()
        };
        expr.is_arithmetic().then(value).flatten()
    }

    /// The rows and columns that a drawing states.
    pub(super) fn stated_size(&self, drawing: &Drawing, numbers: &[i64]) -> Option<Spot> {
        let (rows, cols) = drawing.size.as_ref()?;
        let spread = if self.rules.ways == Ways::Six { 2 } else { 1 };
        Some((self.evaluate(rows, numbers)?, self.evaluate(cols, numbers)?.checked_mul(spread)?))
    }

    /// How many floors the board has that has these numbers.
    fn floor_count(&self, numbers: &[i64]) -> Option<i64> {
        let floors = self.rules.input.board().floors.as_ref();
        floors
            .map_or(Some(1), |floors| self.evaluate(floors, numbers))
            .filter(|count| (1..=MAX_CELLS).contains(count))
    }

    /// A board of nothing but ground, if there is one with these numbers.
    pub(super) fn blank(&self, mut numbers: Vec<i64>) -> Option<EditableLevel> {
        let (mut rows, cols) = self.size(&numbers)?;
        if let Some(floors) = self.rules.input.floors {
            numbers[ROWS] = rows;
            rows += (self.floor_count(&numbers)? - 1) * floors.pitch(rows);
        }
        (rows.checked_mul(cols)? <= MAX_CELLS)
            .then(|| EditableLevel::filled(&self.rules, (rows, cols), self.ground[0], numbers))
    }

    /// The size of the board that has these numbers, or of each of its floors, if there is one.
    pub(super) fn size(&self, numbers: &[i64]) -> Option<Spot> {
        let drawing = self.rules.input.board();
        let size = if drawing.size.is_some() {
            self.stated_size(drawing, numbers)?
        } else {
            (numbers[ROWS], numbers[COLS])
        };
        let size = if drawing.is_square { (size.0, size.0) } else { size };
        (size.0 > 0 && size.1 > 0 && size.0.checked_mul(size.1)? <= MAX_CELLS).then_some(size)
    }

    /// The cells that may be edited.
    pub(super) fn interior(&self, editable: &EditableLevel) -> Vec<Spot> {
        editable.spots().filter(|&spot| self.is_inside(editable, spot)).collect()
    }

    pub(super) fn is_inside(&self, editable: &EditableLevel, spot: Spot) -> bool {
        editable.face(spot) != OFF_BOARD
            && !(self.border.is_some() && editable.is_outermost(self.rules.ways, spot))
    }

    pub(super) fn is_ground(&self, face: FaceId) -> bool {
        self.ground.contains(&face)
    }

    /// Draws the border and the frame, and makes `rows` and `cols` true.
    pub(super) fn enclose(&self, editable: &mut EditableLevel) {
        if let Some(border) = self.border {
            let outermost: Vec<_> =
                editable.spots().filter(|&spot| !self.is_inside(editable, spot)).collect();
            outermost.into_iter().for_each(|spot| editable.paint(spot, border));
        }
        if self.fences.is_some() && self.is_framed {
            let frame: Vec<_> =
                editable.fence_places().filter_map(|(place, is_frame)| is_frame.then_some(place)).collect();
            editable.fences.extend(frame);
        }
        let rows = if self.rules.input.floors.is_some() { editable.numbers[ROWS] } else { editable.rows };
        for (id, length) in [(ROWS, rows), (COLS, editable.cols)] {
            if !self.sizing.contains(&id) {
                editable.numbers[id] = length;
            }
        }
    }

    /// The numbers of each board that is one step larger, or with a `sign` of -1 smaller, and the
    /// rows and columns that it gains.
    pub(super) fn resizings(&self, editable: &EditableLevel, sign: i64) -> Vec<(Vec<i64>, Spot)> {
        let mut groups: Vec<&[NumberId]> = self.sizing.chunks(1).collect();
        groups.extend((self.sizing.len() > 1).then_some(&self.sizing[..]));
        // The rows of a six-way board alternate, so it changes by two.
        let steps: &[i64] = if self.rules.ways == Ways::Six { &[1, 2] } else { &[1] };
        let resizing = |group: &[NumberId], step: i64| {
            let mut numbers = editable.numbers.clone();
            group.iter().for_each(|&id| numbers[id] += sign * step);
            let (old, new) = (self.size(&editable.numbers)?, self.size(&numbers)?);
            let gain = (new.0 - old.0, new.1 - old.1);
            self.floor_count(&numbers)?;
            (editable.rows + gain.0 > 0 && editable.cols + gain.1 > 0).then_some((numbers, gain))
        };
        steps.iter().flat_map(|&step| groups.iter().filter_map(move |group| resizing(group, step))).collect()
    }

    /// Where rows can be put into the board, or taken out of it. Each floor gets the same, and a splice of no rows
    /// says where floors come or go.
    pub(super) fn row_splices(&self, editable: &EditableLevel, lines: i64) -> Vec<Splice> {
        match self.rules.input.floors.and(self.floor_count(&editable.numbers)) {
            Some(count) if lines == 0 => (0..count).map(|at| Splice { at, lines }).collect(),
            Some(_) => self.splices(editable.numbers[ROWS], lines),
            None => self.splices(editable.rows, lines),
        }
    }

    /// Where so many lines can be put into a side of the board, or taken out of it.
    pub(super) fn splices(&self, length: i64, lines: i64) -> Vec<Splice> {
        let margin = i64::from(self.border.is_some());
        let places = if lines == 0 { 0..=0 } else { margin..=length - margin + lines.min(0) };
        places.map(|at| Splice { at, lines }).collect()
    }

    pub(super) fn resized(
        &self,
        editable: &EditableLevel,
        numbers: &[i64],
        rows: Splice,
        cols: Splice,
    ) -> EditableLevel {
        let mut resized = match self.rules.input.floors {
            Some(floors) => {
                let [old, new] =
                    [&editable.numbers[..], numbers].map(|numbers| self.floor_count(numbers).unwrap_or(1));
                let stack = Splice { at: rows.at.min(old).min(new), lines: new - old };
                let restack = |blank| editable.restacked(floors, blank, [stack, rows, cols]);
                self.blank(numbers.to_vec()).map_or_else(|| editable.clone(), restack)
            }
            None => EditableLevel {
                numbers: numbers.to_vec(),
                ..editable.spliced(&self.rules, rows, cols, self.ground[0])
            },
        };
        self.enclose(&mut resized);
        resized
    }

    /// Whether an editable level keeps to the numbers and counts. While shrinking, it may have too few of a thing.
    pub(super) fn allows(&self, editable: &EditableLevel, is_shrinking: bool) -> bool {
        let numbers = self.numbers.iter().zip(&editable.numbers).enumerate().all(|(id, (range, number))| {
            (if is_shrinking { self.floor(id) } else { *range.start() }..=*range.end()).contains(number)
        });
        let interior = self.interior(editable);
        numbers
            && self.stocks.iter().all(|stock| match &stock.amount {
                Amount::Count(range) => {
                    let count = stock.count(editable, &interior);
                    count <= *range.end() && (is_shrinking || count >= *range.start())
                }
                Amount::Share(0) => stock.count(editable, &interior) == 0,
                _ => true,
            })
    }

    /// How low shrinking may take a number. A size is held up only by a hint about a number in the text.
    pub(super) fn floor(&self, id: NumberId) -> i64 {
        let (least, is_size) = (*self.numbers[id].start(), self.is_size(id));
        match self.hint(id).filter(|_| self.format.is_written(id)) {
            _ if self.rules.input.layout().once.contains(&id) => least,
            Some(hinted) => least.min(*hinted.start()),
            None if is_size => 0,
            None => least,
        }
    }

    /// Some levels as one file, or as the input of one run of a program.
    pub fn file(&self, levels: &[&str]) -> String {
        self.format.file(levels)
    }

    /// Whether the rules' input or output shows that a program takes several levels in one run.
    pub fn takes_several(&self) -> bool {
        let is_numbered = |output: &Output| {
            let is_case = |part: &Expr| matches!(part.kind, ExprKind::Local(local) if local == output.case);
            !output.between.is_empty() || output.solved.iter().any(|line| line.wording.reads(&is_case))
        };
        self.format.has_several() || self.rules.notes.output.as_ref().is_some_and(is_numbered)
    }

    /// Whether the output shows one of several optimal solutions, and the rules don't say which.
    pub fn prints_any_solution(&self) -> bool {
        prints_moves(&self.rules) && self.rules.notes.preference.is_none()
    }

    /// What stands between two levels of a file, if the file is no more than its levels.
    pub fn separator(&self, level: &str) -> Option<&'static str> {
        self.format.separator(level)
    }
}

fn faces(pieces: &[Piece]) -> Vec<FaceId> {
    pieces.iter().filter_map(|piece| if let Piece::Face(face) = piece { Some(*face) } else { None }).collect()
}
