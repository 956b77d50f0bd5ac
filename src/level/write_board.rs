//! From a position back to drawings.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Draft, Locate};
use crate::budget::{Budget, Halt};
use crate::diagnostic::Span;
use crate::rules::{
    Drawing, DrawingStyle, Expr, ExprKind, FaceId, Glyph, InputItem, Layout, OFF_BOARD, Offset, Piece, ROWS,
    Rules, Ways,
};
use crate::world::{Board, Cell, EDGE, MoverId, Position, World};

/// The glyph at each row and column of a drawing, or `None` off the board. A board may be too large to copy.
pub(super) struct Glyphs<'a> {
    rows: usize,
    cols: usize,
    at: Box<dyn Fn(usize, usize) -> Option<Glyph> + 'a>,
}

impl Glyphs<'_> {
    fn row(&self, row: usize) -> impl Iterator<Item = Option<Glyph>> {
        (0..self.cols).map(move |col| (self.at)(row, col))
    }

    /// Each floor, or the whole if there are none.
    pub(super) fn floors(&self, world: &World) -> impl Iterator<Item = Glyphs<'_>> + use<'_> {
        let (pitch, rows) = world
            .pitch()
            .map_or((self.rows, self.rows), |pitch| (pitch as usize, world.numbers[ROWS] as usize));
        let floor = move |top| Glyphs {
            rows,
            cols: self.cols,
            at: Box::new(move |row, col| (self.at)(top + row, col)),
        };
        (0..self.rows).step_by(pitch).map(floor)
    }

    /// A `grid` is an array of strings, and any other drawing an array of arrays.
    pub(super) fn json(&self, style: DrawingStyle) -> serde_json::Value {
        let cell = |glyph| match glyph {
            Glyph::Char(letter) => serde_json::Value::from(letter.to_string()),
            Glyph::Number(number) => number.into(),
        };
        let row = |row| match style {
            DrawingStyle::Grid => self.row(row).flatten().join("").into(),
            _ => self.row(row).flatten().map(cell).collect::<serde_json::Value>(),
        };
        (0..self.rows).map(row).collect()
    }

    fn all(&self) -> impl Iterator<Item = Glyph> {
        (0..self.rows).flat_map(|row| self.row(row)).flatten()
    }
}

/// The glyph that best shows a mover now: one that fits its field and what it stands on, and for
/// choice the one that it was drawn with.
pub fn mover_glyph(world: &World, position: &Position, id: MoverId, cell: Cell) -> Option<Glyph> {
    let (mover, rules) = (&position.movers[id], &world.rules);
    let kind = &rules.kinds[mover.kind];
    // A lettering gave it a glyph of its own.
    if mover.glyph.is_some() && kind.glyphs.iter().all(|each| Some(each.glyph) != mover.glyph) {
        return mover.glyph;
    }
    let tile = |face: FaceId| rules.faces[face as usize].tile;
    let here = tile(world.face(position, cell));
    let fitting =
        kind.glyphs.iter().filter(|each| kind.glyph_field.is_none_or(|id| mover.fields[id] == each.value));
    let best = fitting
        .min_by_key(|each| (tile(each.on) != here, tile(each.on) != 0, Some(each.glyph) != mover.glyph));
    best.map(|each| each.glyph).or(mover.glyph)
}

/// What each cell shows. Movers without glyphs don't show, nor do those that are `hidden`.
/// A layer shows only movers, on the first tile.
pub(super) fn board_glyphs<'a>(
    world: &'a World,
    position: &'a Position,
    is_layer: bool,
    hidden: impl Fn(MoverId) -> bool,
) -> Glyphs<'a> {
    let mut movers: Vec<_> = position.present().filter(|&(id, _)| !hidden(id)).collect();
    movers.sort_by_key(|(_, mover)| world.rules.layer(mover.kind));
    let covered = movers.into_iter().flat_map(|(id, mover)| mover.cells.iter().map(move |&cell| (id, cell)));
    let shown: FxHashMap<_, _> =
        covered.filter_map(|(id, cell)| Some((cell, mover_glyph(world, position, id, cell)?))).collect();
    let at = move |row, col| {
        let cell = world.board.place(row, col);
        let face = Some(world.face(position, cell)).filter(|&face| face != OFF_BOARD)?;
        let face = if is_layer { *world.rules.tiles[0].faces.start() } else { face };
        Some(shown.get(&cell).copied().unwrap_or(world.rules.faces[face as usize].glyph))
    };
    Glyphs { rows: world.board.rows, cols: world.board.cols, at: Box::new(at) }
}

/// The style in which a board is shown on its own: one row to a line.
fn plain_style(rules: &Rules) -> DrawingStyle {
    let has_long_numbers = rules.faces.iter().any(|face| matches!(face.glyph, Glyph::Number(..0 | 10..)));
    match rules.input.board().style {
        DrawingStyle::Blank if has_long_numbers => DrawingStyle::Numbers,
        DrawingStyle::Blank | DrawingStyle::Folded => DrawingStyle::Grid,
        style => style,
    }
}

/// The board alone, one row to a line.
pub fn board_text(world: &World, position: &Position) -> String {
    let glyphs = board_glyphs(world, position, false, |_| false);
    glyphs.floors(world).map(|floor| drawing_text(world, &floor, plain_style(&world.rules), true)).join("\n")
}

pub(super) fn drawing_text(world: &World, glyphs: &Glyphs, style: DrawingStyle, fenced: bool) -> String {
    let mut text = String::new();
    let mut write_line = |glyphs: &mut dyn Iterator<Item = Option<Glyph>>| {
        let start = text.len();
        for glyph in glyphs {
            match glyph.unwrap_or(Glyph::Char(' ')) {
                Glyph::Char(letter) => text.push(letter),
                Glyph::Number(number) => text += &number.to_string(),
            }
        }
        text.truncate(start + text[start..].trim_end().len());
        text.push('\n');
    };
    match style {
        DrawingStyle::Blank => {}
        DrawingStyle::Grid => (0..glyphs.rows).for_each(|row| write_line(&mut glyphs.row(row))),
        DrawingStyle::Folded => write_line(&mut glyphs.all().map(Some)),
        DrawingStyle::Numbers => {
            let width = glyphs.all().map(|glyph| glyph.to_string().len()).max().unwrap_or(0);
            for row in 0..glyphs.rows {
                let words = glyphs.row(row).flatten().map(|glyph| format!("{:>width$}", glyph.to_string()));
                text.extend([words.collect::<Vec<_>>().join(" ").trim_end(), "\n"]);
            }
        }
        DrawingStyle::Lattice => {
            let fence = |y: usize, x: usize, side, mark| {
                (fenced && has_fence(&world.board, y / 2, x / 2, side)).then_some(Glyph::Char(mark))
            };
            let mark = |y: usize, x: usize| match (y % 2, x % 2) {
                (0, 0) => Some(Glyph::Char('+')),
                (0, _) => fence(y, x, Offset::new(-1, 0), '-'),
                (_, 0) => fence(y, x, Offset::new(0, -1), '|'),
                _ => (glyphs.at)(y / 2, x / 2),
            };
            (0..=2 * glyphs.rows).for_each(|y| write_line(&mut (0..=2 * glyphs.cols).map(|x| mark(y, x))));
        }
    }
    text
}

/// Whether a fence stands above or to the left of a place, which may be just off the board.
fn has_fence(board: &Board, row: usize, col: usize, side: Offset) -> bool {
    let (row, col) = (row as i64, col as i64);
    match board.cell_at(row, col) {
        EDGE => board
            .is_fenced(board.cell_at(row + side.rows, col + side.cols), Offset::new(-side.rows, -side.cols)),
        cell => board.is_fenced(cell, side),
    }
}

pub(super) fn picture_glyphs<'a>(world: &'a World, id: usize, drawing: &Drawing) -> Glyphs<'a> {
    let (rules, marks) = (&world.rules, &world.pictures[id]);
    let number = |expr| world.number(&Position::default(), expr, &Budget::default()).unwrap_or(0);
    let stated = drawing.size.as_ref().map_or((1, 1), |(rows, cols)| (number(rows), number(cols)));
    let (height, width) =
        marks.iter().fold(stated, |(rows, cols), (by, _)| (rows.max(by.rows + 1), cols.max(by.cols + 1)));
    let parity = marks.first().map_or(0, |(by, _)| (by.rows + by.cols) % 2);
    let first = rules.faces[*rules.tiles[0].faces.start() as usize].glyph;
    let glyph_of = |piece| match piece {
        Piece::Face(face) => Some(rules.faces[face as usize].glyph),
        Piece::Mover(_, glyph) => glyph,
    };
    // A mover comes before the tile under it, and its glyph draws both.
    let shown: FxHashMap<_, _> = marks
        .iter()
        .rev()
        .map(|&(by, piece)| ((by.rows as usize, by.cols as usize), glyph_of(piece)))
        .collect();
    let at = move |row: usize, col: usize| {
        let anything = (rules.ways != Ways::Six || (row + col) as i64 % 2 == parity).then_some(first);
        shown.get(&(row, col)).copied().unwrap_or(anything)
    };
    Glyphs { rows: height as usize, cols: width as usize, at: Box::new(at) }
}

/// Where a text differs from a position. The text is a whole level, or its board as [`board_text`] draws it.
pub fn differences(
    world: &World,
    position: &Position,
    text: &Span,
    budget: &Budget,
) -> Result<Vec<Span>, Halt> {
    let mut plain = Rules::clone(&world.rules);
    let mut drawing =
        Drawing { style: plain_style(&plain), size: None, is_square: false, ..plain.input.board().clone() };
    if let Some((pitch, floors)) = world.pitch().zip(drawing.floors.clone()) {
        let number = |value| Expr { kind: ExprKind::Literal(value), ..floors.clone() };
        drawing.floors = Some(number(world.board.rows.div_ceil(pitch as usize) as i64));
        drawing.size = Some((number(world.numbers[ROWS]), number(world.board.cols as i64)));
    }
    plain.input.layouts =
        vec![Layout { items: vec![(InputItem::Board(drawing), text.clone())], ..Layout::default() }];
    let as_level = Draft::only(&world.rules, text).marks(budget).ok().filter(|marks| !marks.is_empty());
    let marks = as_level.map_or_else(|| Draft::only(&Arc::new(plain), text).marks(budget), Ok)?;
    let alphabet = super::Alphabet::new(&world.rules);
    let look = |piece| match piece {
        Piece::Face(face) => {
            Ok((world.rules.faces[face as usize].tile, world.rules.faces[face as usize].value))
        }
        mover => Err(mover),
    };
    let (glyphs, count) = (board_glyphs(world, position, false, |_| false), marks.len());
    let mut wrong = Vec::new();
    for (mark, piece) in marks {
        let shown =
            (mark.row < glyphs.rows && mark.col < glyphs.cols).then(|| (glyphs.at)(mark.row, mark.col));
        if shown.flatten().and_then(|glyph| alphabet.piece(glyph)).map(look) != Some(look(piece)) {
            wrong.push(text.at(mark.at));
        }
    }
    if wrong.is_empty() && glyphs.all().nth(count).is_some() {
        wrong.push(text.clone());
    }
    Ok(wrong)
}
