//! Drawing a level with a pointer: from its text to cells, and after an edit back to text. It need not be valid.

mod blank;
mod easel;
mod resize;

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;

use crate::budget::{Budget, Halt};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::level::{Draft, level_text};
use crate::render::{Appearance, MAX_CELLS};
use crate::rules::{
    Count, DrawingStyle, ExprKind, FaceId, Glyph, InputItem, KindId, OFF_BOARD, Offset, Piece, ROWS, Rules,
    Ways,
};
use crate::world::{Board, EDGE, Mover, Position, World};

/// The most brushes for one tile or kind.
const MAX_VARIANTS: usize = 60;

/// A row and a column.
type Spot = (usize, usize);

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stroke {
    /// With the brush of this number.
    Paint(usize, Spot),
    /// Puts a fence on one of a cell's four sides, counted clockwise from the top, or takes it away.
    Fence(Spot, usize, bool),
    /// Adds or removes so many rows and columns, at the bottom and on the right.
    Grow(isize, isize),
}

pub struct Painter {
    /// Only its board's size is out of date.
    world: World,
    /// Row by row.
    faces: Vec<Vec<FaceId>>,
    movers: BTreeSet<(Spot, KindId, Option<Glyph>)>,
    fences: BTreeSet<(Spot, usize)>,
}

fn is_exactly_one(count: &Option<Count>) -> bool {
    count.as_ref().is_some_and(|count| matches!(count.most.kind, ExprKind::Literal(1)))
}

fn too_large() -> Halt {
    Diagnostic::error("board-size", "This board is too large to draw.").into()
}

/// A level as it loads, or else as it is drawn, with no look that needs it to be set up.
fn read(rules: &Arc<Rules>, text: &str) -> Result<(World, Position), Halt> {
    let (text, budget) = (&Span::whole(&Source::new("level", text)), &Budget::default());
    if let Ok(level) = Draft::only(rules, text).load(budget) {
        return Ok((level.world, level.drawn));
    }
    let mut plain = Rules::clone(rules);
    plain.notes.looks.retain(|look| !look.varies());
    // No layout fits a level that is not valid, and the painter writes the first.
    let mut first = plain.clone();
    first.input.layouts.truncate(1);
    let drawn = |rules| Draft::only(&Arc::new(rules), text).unchecked(budget);
    drawn(first).or_else(|_| drawn(plain))
}

impl Painter {
    pub(crate) fn new(rules: &Arc<Rules>, text: &str) -> Result<Self, Halt> {
        if !rules.input.has_board {
            return Err(Diagnostic::error("board-size", "This puzzle has no board to draw.").into());
        }
        let (world, drawn) = read(rules, text)?;
        let world = World { rules: Arc::clone(rules), ..world };
        let board = &world.board;
        if board.rows * board.cols > MAX_CELLS {
            return Err(too_large());
        }
        let spot = |cell| (board.row_col(cell).0 as usize, board.row_col(cell).1 as usize);
        let row = |row| (0..board.cols).map(|col| board.face(board.place(row, col))).collect();
        let movers = (drawn.movers.iter())
            .filter(|mover| mover.glyph.is_some() || !rules.is_placed(mover.kind))
            .flat_map(|mover| mover.cells.iter().map(|&cell| (spot(cell), mover.kind, mover.glyph)));
        let sides = board.cells().cartesian_product(0..4);
        let fences = sides.filter(|&(cell, side)| board.is_fenced(cell, Ways::Four.directions()[side]));
        Ok(Self {
            faces: (0..board.rows).map(row).collect(),
            movers: movers.collect(),
            fences: fences.map(|(cell, side)| (spot(cell), side)).collect(),
            world,
        })
    }

    fn size(&self) -> Spot {
        (self.faces.len(), self.faces[0].len())
    }

    /// What can be drawn: each value and look of each tile, each glyph of each kind, and a hole in the board.
    fn brushes(&self) -> Vec<Piece> {
        let rules = &self.world.rules;
        let faces = rules.tiles.iter().flat_map(|tile| {
            let key = |&face: &FaceId| {
                let (appearance, drawn) = (Appearance::of_face(rules, face), rules.faces[face as usize]);
                (appearance, drawn.value, (drawn.tile != 0).then_some(drawn.glyph))
            };
            tile.faces.clone().take(MAX_VARIANTS).unique_by(key).map(Piece::Face)
        });
        let movers = rules.kinds.iter().enumerate().flat_map(|(id, kind)| {
            let plain = kind.glyphs.iter().filter(|each| each.on == kind.glyphs[0].on).take(MAX_VARIANTS);
            let listed = (kind.glyphs.is_empty() && !rules.is_placed(id)).then_some(Piece::Mover(id, None));
            plain.map(move |each| Piece::Mover(id, Some(each.glyph))).chain(listed)
        });
        let (board, has_space) =
            (rules.input.board(), rules.faces[1..].iter().any(|face| face.glyph == Glyph::Char(' ')));
        let has_holes = board.style == DrawingStyle::Grid && board.size.is_none() && !has_space;
        faces.chain(movers).chain(has_holes.then_some(Piece::Face(OFF_BOARD))).collect()
    }

    /// On a six-way board, every other place lies between two cells. So do whole rows between floors.
    fn is_spot(&self, (row, col): Spot) -> bool {
        let board = &self.world.board;
        let first = board.cells().next().map_or((0, 0), |cell| board.row_col(cell));
        (self.world.rules.ways != Ways::Six || (row + col) as i64 % 2 == (first.0 + first.1) % 2)
            && self.world.pitch().is_none_or(|pitch| row as i64 % pitch < self.world.numbers[ROWS])
    }

    pub fn apply(&mut self, stroke: &Stroke) {
        let (rows, cols) = self.size();
        match *stroke {
            Stroke::Paint(_, (row, col)) | Stroke::Fence((row, col), ..) if row >= rows || col >= cols => {}
            Stroke::Paint(brush, spot) => {
                let piece = self.brushes().get(brush).copied().filter(|_| self.is_spot(spot));
                piece.into_iter().for_each(|piece| self.paint(piece, spot));
            }
            Stroke::Fence((row, col), side, is_up) => {
                let Offset { rows: down, cols: right } = Ways::Four.directions()[side % 4];
                let beyond =
                    (row.wrapping_add_signed(down as isize), col.wrapping_add_signed(right as isize));
                self.fences
                    .retain(|&fence| fence != ((row, col), side % 4) && fence != (beyond, (side + 2) % 4));
                self.fences.extend(is_up.then_some(((row, col), side % 4)));
            }
            Stroke::Grow(down, right) => self.grow(down, right),
        }
    }

    fn paint(&mut self, piece: Piece, spot @ (row, col): Spot) {
        let rules = Arc::clone(&self.world.rules);
        let (first, tile) = (*rules.tiles[0].faces.start(), |face: FaceId| rules.faces[face as usize].tile);
        // Otherwise a cell has one glyph, which says all that is on it.
        let has_layers = rules
            .input
            .layout()
            .items()
            .any(|item| matches!(item, InputItem::Layer(..) | InputItem::Places(_)));
        match piece {
            Piece::Face(face) => {
                if face != OFF_BOARD && is_exactly_one(&rules.tiles[tile(face)].count) {
                    let others = self
                        .faces
                        .iter_mut()
                        .flatten()
                        .filter(|other| **other != OFF_BOARD && tile(**other) == tile(face));
                    others.for_each(|other| *other = first);
                }
                self.faces[row][col] = face;
                self.movers.retain(|mover| mover.0 != spot || (has_layers && tile(face) != 0));
            }
            Piece::Mover(id, glyph) => {
                let (kind, here) = (&rules.kinds[id], self.faces[row][col]);
                if is_exactly_one(&kind.count) && *kind.size.end() == 1 {
                    self.movers.retain(|other| other.1 != id);
                }
                // What it is put on stays, if one of its glyphs can say so.
                if here == OFF_BOARD
                    || !has_layers && kind.glyphs.iter().all(|each| tile(each.on) != tile(here))
                {
                    self.faces[row][col] = kind.glyphs.first().map_or(first, |each| each.on);
                }
                let can_share =
                    |other: KindId| has_layers && other != id && (kind.ghost || rules.kinds[other].ghost);
                self.movers.retain(|other| other.0 != spot || can_share(other.1));
                self.movers.insert((spot, id, glyph));
            }
        }
    }

    /// In the puzzle's own input format.
    pub fn text(&self) -> String {
        let (rows, cols) = self.size();
        let mut board = Board::new(&self.world.rules, rows, cols);
        for (row, faces) in self.faces.iter().enumerate() {
            board.draw_row(row, 0, faces.iter().copied());
        }
        for &((row, col), side) in &self.fences {
            let cell = board.cell_at(row as i64, col as i64);
            if cell != EDGE {
                board.add_fence(cell, Ways::Four.directions()[side]);
            }
        }
        let world = World { board, ..self.world.clone() };
        let mover = |&((row, col), kind, glyph)| {
            world.outfit(Mover::new(kind, glyph, [world.board.place(row, col)][..].into()))
        };
        level_text(
            &world,
            &Position { movers: self.movers.iter().map(mover).collect(), ..Position::default() },
        )
    }
}
