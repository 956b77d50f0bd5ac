//! From a position back to text.

use std::sync::Arc;

use super::{Draft, Locate};
use crate::budget::Budget;
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{
    Drawing, DrawingStyle, ExprKind, FaceId, Glyph, InputItem, OFF_BOARD, Offset, Piece, Places, Rules, Ways,
};
use crate::world::{Cell, EDGE, Mover, MoverId, Position, World};

/// A glyph for each place, or `None` off the board.
type Rows = Vec<Vec<Option<Glyph>>>;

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

fn rows_without(world: &World, position: &Position, hidden: impl Fn(&Mover) -> bool) -> Rows {
    let board = &world.board;
    let terrain = |row, col| match world.face(position, board.place(row, col)) {
        OFF_BOARD => None,
        face => Some(world.rules.faces[face as usize].glyph),
    };
    let mut rows: Rows =
        (0..board.rows).map(|row| (0..board.cols).map(|col| terrain(row, col)).collect()).collect();
    let mut movers: Vec<_> = position.present().filter(|(_, mover)| !hidden(mover)).collect();
    // Solid movers cover ghosts, and kinds declared earlier cover later ones.
    movers.sort_by_key(|(_, mover)| std::cmp::Reverse((world.rules.kinds[mover.kind].ghost, mover.kind)));
    for (id, mover) in movers {
        for &cell in &mover.cells {
            let (row, col) = board.row_col(cell);
            let place = &mut rows[row as usize][col as usize];
            *place = mover_glyph(world, position, id, cell).or(*place);
        }
    }
    rows
}

/// What each cell shows. Movers without glyphs don't show.
fn glyph_rows(world: &World, position: &Position) -> Rows {
    rows_without(world, position, |_| false)
}

pub fn board_drawing(rules: &Rules) -> &Drawing {
    let mut items = rules.input.items.iter();
    let board =
        items.find_map(|(item, _)| if let InputItem::Board(board) = item { Some(board) } else { None });
    board.expect("an input has a board")
}

/// The style in which a board is shown on its own: one row to a line.
fn plain_style(rules: &Rules) -> DrawingStyle {
    let has_long_numbers = rules.faces.iter().any(|face| matches!(face.glyph, Glyph::Number(..0 | 10..)));
    match board_drawing(rules).style {
        DrawingStyle::Blank if has_long_numbers => DrawingStyle::Numbers,
        DrawingStyle::Blank | DrawingStyle::Folded => DrawingStyle::Grid,
        style => style,
    }
}

/// The board alone, one row to a line.
pub fn board_text(world: &World, position: &Position) -> String {
    drawing_text(world, &glyph_rows(world, position), plain_style(&world.rules), true)
}

fn drawing_text(world: &World, rows: &Rows, style: DrawingStyle, fenced: bool) -> String {
    let spell = |glyph: &Option<Glyph>| glyph.map_or_else(|| " ".into(), |glyph| glyph.to_string());
    let lines: Vec<String> = match style {
        DrawingStyle::Blank => Vec::new(),
        DrawingStyle::Grid => rows.iter().map(|row| row.iter().map(spell).collect()).collect(),
        DrawingStyle::Folded => vec![rows.iter().flatten().flatten().map(Glyph::to_string).collect()],
        DrawingStyle::Numbers => {
            let width = rows.iter().flatten().map(|glyph| spell(glyph).len()).max().unwrap_or(0);
            let line = |row: &Vec<Option<Glyph>>| {
                row.iter()
                    .flatten()
                    .map(|glyph| format!("{:>width$}", glyph.to_string()))
                    .collect::<Vec<_>>()
                    .join(" ")
            };
            rows.iter().map(line).collect()
        }
        DrawingStyle::Lattice => {
            let board = &world.board;
            // Whether a fence stands above or to the left of a place, which may be just off the board.
            let has_fence = |row: usize, col: usize, side: Offset| {
                let (row, col) = (row as i64, col as i64);
                let before = board.cell_at(row + side.rows, col + side.cols);
                fenced
                    && match board.cell_at(row, col) {
                        EDGE => board.is_fenced(before, Offset::new(-side.rows, -side.cols)),
                        cell => board.is_fenced(cell, side),
                    }
            };
            let cols = rows.first().map_or(0, Vec::len);
            let mark = |y: usize, x: usize| match (y % 2, x % 2) {
                (0, 0) => "+".into(),
                (0, _) => if has_fence(y / 2, x / 2, Offset::new(-1, 0)) { "-" } else { " " }.into(),
                (_, 0) => if has_fence(y / 2, x / 2, Offset::new(0, -1)) { "|" } else { " " }.into(),
                _ => spell(&rows[y / 2][x / 2]),
            };
            (0..=2 * rows.len()).map(|y| (0..=2 * cols).map(|x| mark(y, x)).collect()).collect()
        }
    };
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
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
        cells.retain(|&cell| {
            !listed
                .iter()
                .any(|(what, earlier): &(Piece, Vec<Cell>)| *what == list.what && earlier.contains(&cell))
        });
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
                    rows_without(world, position, |mover| lists().any(|list| is_piece(mover, list.what)));
                drawing_text(world, &rows, drawing.style, true)
            }
            InputItem::Picture(id, drawing) => {
                drawing_text(world, &picture_rows(world, *id, drawing), drawing.style, false)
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
    let is_staggered =
        world.rules.ways == Ways::Six && board_drawing(&world.rules).style != DrawingStyle::Grid;
    let [row, col] = [row, if is_staggered { col / 2 } else { col }].map(|number| number + list.origin);
    if list.cols_first { format!("{col} {row}\n") } else { format!("{row} {col}\n") }
}

fn picture_rows(world: &World, id: usize, drawing: &Drawing) -> Rows {
    let (rules, marks) = (&world.rules, &world.pictures[id]);
    let number = |expr| world.number(&Position::default(), expr, &Budget::default()).unwrap_or(0);
    let stated = drawing.size.as_ref().map_or((1, 1), |(rows, cols)| (number(rows), number(cols)));
    let (height, width) =
        marks.iter().fold(stated, |(rows, cols), (by, _)| (rows.max(by.rows + 1), cols.max(by.cols + 1)));
    let parity = marks.first().map_or(0, |(by, _)| (by.rows + by.cols) % 2);
    let first = rules.faces[*rules.tiles[0].faces.start() as usize].glyph;
    let anything =
        |row: i64, col: i64| (rules.ways != Ways::Six || (row + col) % 2 == parity).then_some(first);
    let mut rows: Rows = (0..height).map(|row| (0..width).map(|col| anything(row, col)).collect()).collect();
    // A mover comes before the tile under it, and its glyph draws both.
    for &(by, piece) in marks.iter().rev() {
        rows[by.rows as usize][by.cols as usize] = match piece {
            Piece::Face(face) => Some(rules.faces[face as usize].glyph),
            Piece::Mover(_, glyph) => glyph,
        };
    }
    rows
}

/// Where a text differs from a position. The text is a whole level, or its board as [`board_text`] draws it.
pub fn differences(world: &World, position: &Position, text: &Span) -> Result<Vec<Span>, Diagnostic> {
    let mut plain = Rules::clone(&world.rules);
    let drawing = Drawing { style: plain_style(&plain), size: None, ..board_drawing(&plain).clone() };
    plain.input.items = vec![(InputItem::Board(drawing), text.clone())];
    plain.input.once.clear();
    let as_level = Draft::only(&world.rules, text).marks().ok().filter(|marks| !marks.is_empty());
    let marks = as_level.map_or_else(|| Draft::only(&Arc::new(plain), text).marks(), Ok)?;
    let alphabet = super::Alphabet::new(&world.rules);
    let look = |piece| match piece {
        Piece::Face(face) => {
            Ok((world.rules.faces[face as usize].tile, world.rules.faces[face as usize].value))
        }
        mover => Err(mover),
    };
    let mut rows = glyph_rows(world, position);
    let mut wrong = Vec::new();
    for (mark, piece) in marks {
        let shown = rows.get_mut(mark.row).and_then(|row| row.get_mut(mark.col)).and_then(Option::take);
        if shown.and_then(|glyph| alphabet.piece(glyph)).map(look) != Some(look(piece)) {
            wrong.push(text.at(mark.at));
        }
    }
    if wrong.is_empty() && rows.iter().flatten().any(Option::is_some) {
        wrong.push(text.clone());
    }
    Ok(wrong)
}
