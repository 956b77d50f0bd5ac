//! From a position back to text.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Draft, Locate};
use crate::budget::{Budget, Halt};
use crate::diagnostic::Span;
use crate::rules::{
    Drawing, DrawingStyle, ExprKind, FaceId, Glyph, InputItem, OFF_BOARD, Offset, Piece, Places, Rules, Ways,
};
use crate::world::{Board, Cell, EDGE, Mover, MoverId, Position, World};

/// The glyph at each row and column of a drawing, or `None` off the board. A board may be too large to copy.
struct Glyphs<'a> {
    rows: usize,
    cols: usize,
    at: Box<dyn Fn(usize, usize) -> Option<Glyph> + 'a>,
}

impl Glyphs<'_> {
    fn row(&self, row: usize) -> impl Iterator<Item = Option<Glyph>> {
        (0..self.cols).map(move |col| (self.at)(row, col))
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
    let tile = |face: FaceId| rules.faces[face as usize].tile;
    let here = tile(world.face(position, cell));
    let fitting =
        kind.glyphs.iter().filter(|each| kind.glyph_field.is_none_or(|id| mover.fields[id] == each.value));
    let best = fitting
        .min_by_key(|each| (tile(each.on) != here, tile(each.on) != 0, Some(each.glyph) != mover.glyph));
    best.map(|each| each.glyph).or(mover.glyph)
}

/// What each cell shows. Movers without glyphs don't show, nor do those that are `hidden`.
fn board_glyphs<'a>(world: &'a World, position: &'a Position, hidden: impl Fn(&Mover) -> bool) -> Glyphs<'a> {
    let mut movers: Vec<_> = position.present().filter(|(_, mover)| !hidden(mover)).collect();
    movers.sort_by_key(|(_, mover)| world.rules.layer(mover.kind));
    let covered = movers.into_iter().flat_map(|(id, mover)| mover.cells.iter().map(move |&cell| (id, cell)));
    let shown: FxHashMap<_, _> =
        covered.filter_map(|(id, cell)| Some((cell, mover_glyph(world, position, id, cell)?))).collect();
    let at = move |row, col| {
        let cell = world.board.place(row, col);
        let face = Some(world.face(position, cell)).filter(|&face| face != OFF_BOARD)?;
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
    drawing_text(world, &board_glyphs(world, position, |_| false), plain_style(&world.rules), true)
}

fn drawing_text(world: &World, glyphs: &Glyphs, style: DrawingStyle, fenced: bool) -> String {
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

/// A position as a level in the puzzle's own input format, with the numbers that stand before the first level.
pub fn level_text(world: &World, position: &Position) -> String {
    let (rules, mut numbers) = (&world.rules, world.numbers.clone());
    let lists = || {
        rules
            .input
            .items
            .iter()
            .filter_map(|(item, _)| if let InputItem::Places(list) = item { Some(list) } else { None })
    };
    let mut listed = Vec::new();
    for list in lists() {
        let mut cells = cells_of(world, position, list.what);
        let earlier = listed.iter().filter(|(what, _): &&(Piece, Vec<Cell>)| *what == list.what);
        let earlier: FxHashSet<_> = earlier.flat_map(|(_, cells)| cells).collect();
        cells.retain(|cell| !earlier.contains(cell));
        match list.count.kind {
            ExprKind::Number(id)
                if lists()
                    .filter(|other| matches!(other.count.kind, ExprKind::Number(same) if same == id))
                    .count()
                    == 1 =>
            {
                numbers[id] = cells.len() as i64;
            }
            _ => cells.truncate(
                world.number(position, &list.count, &Budget::default()).map_or(0, |count| count as usize),
            ),
        }
        listed.push((list.what, cells));
    }
    let line_of = |ids: &[usize]| {
        format!("{}\n", ids.iter().map(|&id| numbers[id].to_string()).collect::<Vec<_>>().join(" "))
    };
    let mut text = if rules.input.once.is_empty() { String::new() } else { line_of(&rules.input.once) };
    let mut listed = listed.into_iter();
    for (index, (item, _)) in rules.input.items.iter().enumerate() {
        text += &match item {
            InputItem::Numbers(ids) => line_of(ids),
            InputItem::Board(drawing) => {
                let rows =
                    board_glyphs(world, position, |mover| lists().any(|list| is_piece(mover, list.what)));
                drawing_text(world, &rows, drawing.style, true)
            }
            InputItem::Picture(id, drawing) => {
                drawing_text(world, &picture_glyphs(world, *id, drawing), drawing.style, false)
            }
            InputItem::Places(list) => listed
                .next()
                .iter()
                .flat_map(|(_, cells)| cells)
                .map(|&cell| pair(world, list, cell))
                .collect(),
        };
        let is_open_ended = matches!(item, InputItem::Board(drawing) | InputItem::Picture(_, drawing) if drawing.size.is_none());
        if is_open_ended && index + 1 < rules.input.items.len() {
            text.push('\n');
        }
    }
    text
}

fn is_piece(mover: &Mover, piece: Piece) -> bool {
    matches!(piece, Piece::Mover(kind, glyph) if mover.kind == kind && mover.glyph == glyph)
}

fn cells_of(world: &World, position: &Position, piece: Piece) -> Vec<Cell> {
    match piece {
        Piece::Face(face) => world.board.cells().filter(|&cell| world.face(position, cell) == face).collect(),
        _ => position
            .movers
            .iter()
            .filter(|mover| is_piece(mover, piece))
            .flat_map(|mover| mover.cells.clone())
            .collect(),
    }
}

fn pair(world: &World, list: &Places, cell: Cell) -> String {
    let (row, col) = world.board.row_col(cell);
    let is_staggered = world.rules.ways == Ways::Six && world.rules.input.board().style != DrawingStyle::Grid;
    let [row, col] = [row, if is_staggered { col / 2 } else { col }].map(|number| number + list.origin);
    if list.cols_first { format!("{col} {row}\n") } else { format!("{row} {col}\n") }
}

fn picture_glyphs<'a>(world: &'a World, id: usize, drawing: &Drawing) -> Glyphs<'a> {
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
    let drawing = Drawing { style: plain_style(&plain), size: None, ..plain.input.board().clone() };
    plain.input.items = vec![(InputItem::Board(drawing), text.clone())];
    plain.input.once.clear();
    let as_level = Draft::only(&world.rules, text).marks(budget).ok().filter(|marks| !marks.is_empty());
    let marks = as_level.map_or_else(|| Draft::only(&Arc::new(plain), text).marks(budget), Ok)?;
    let alphabet = super::Alphabet::new(&world.rules);
    let look = |piece| match piece {
        Piece::Face(face) => {
            Ok((world.rules.faces[face as usize].tile, world.rules.faces[face as usize].value))
        }
        mover => Err(mover),
    };
    let (glyphs, count) = (board_glyphs(world, position, |_| false), marks.len());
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
