//! A level in a form that is easy to edit. It need not be valid.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::level::mover_glyph;
use crate::rules::{FaceId, Floors, Glyph, KindId, OFF_BOARD, Offset, Piece, ROWS, Rules, Ways};
use crate::world::{Board, EDGE, Lists, Mover, Picture, Position, World};

/// A row and a column.
pub type Spot = (i64, i64);

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: KindId,
    pub glyph: Option<Glyph>,
    pub spots: Vec<Spot>,
}

#[derive(Clone, Debug)]
pub struct EditableLevel {
    pub rows: i64,
    pub cols: i64,
    /// Row by row.
    pub(super) faces: Vec<FaceId>,
    /// The movers that a level's text shows.
    pub tokens: Vec<Token>,
    /// As in a lattice drawing, where the cell at `(r, c)` is at `(2r + 1, 2c + 1)`.
    pub fences: BTreeSet<Spot>,
    pub numbers: Vec<i64>,
    pub lists: Vec<Vec<i64>>,
    /// What the numbers that are words stand for. They are all different.
    pub words: Vec<String>,
    pub pictures: Vec<Picture>,
}

/// Puts lines in, or takes them out, along one axis.
#[derive(Clone, Copy)]
pub struct Splice {
    pub at: i64,
    /// Below zero, so many lines go, from `at` on.
    pub lines: i64,
}

impl Splice {
    /// Where a line is afterwards.
    fn follow(self, line: i64) -> Option<i64> {
        if line < self.at { Some(line) } else { Some(line + self.lines).filter(|&moved| moved >= self.at) }
    }

    /// The same for a line of a lattice drawing, of which the frame stays.
    fn follow_in_lattice(self, line: i64, length: i64) -> Option<i64> {
        let is_at_end = self.at - self.lines.min(0) == length;
        Self { at: 2 * self.at + i64::from(!is_at_end), lines: 2 * self.lines }.follow(line)
    }
}

impl EditableLevel {
    /// A board all of one face.
    pub fn filled(rules: &Rules, (rows, cols): Spot, face: FaceId, numbers: Vec<i64>) -> Self {
        let is_gap = |index: i64| match rules.input.floors {
            Some(floors) => index / cols % floors.pitch(numbers[ROWS]) >= numbers[ROWS],
            None => rules.ways == Ways::Six && (index / cols + index % cols) % 2 == 1,
        };
        Self {
            rows,
            cols,
            faces: (0..rows * cols).map(|index| if is_gap(index) { OFF_BOARD } else { face }).collect(),
            tokens: Vec::new(),
            fences: BTreeSet::new(),
            numbers,
            lists: vec![Vec::new(); rules.input.lists.len()],
            words: Vec::new(),
            pictures: vec![Picture::new(); rules.input.pictures.len()],
        }
    }

    pub fn of(world: &World, position: &Position) -> Self {
        let board = &world.board;
        let (rows, cols) = (board.rows as i64, board.cols as i64);
        let places = (0..board.rows).flat_map(|row| (0..board.cols).map(move |col| board.place(row, col)));
        let drawn = position
            .present()
            .filter(|(_, mover)| mover.glyph.is_some() || !world.rules.is_placed(mover.kind));
        let tokens = drawn.map(|(id, mover)| Token {
            kind: mover.kind,
            glyph: mover.glyph.and(mover_glyph(world, position, id, mover.cells[0])),
            spots: mover.cells.iter().map(|&cell| board.row_col(cell)).collect(),
        });
        let fences = board.cells().filter(|_| board.has_fences()).flat_map(|cell| {
            let (row, col) = board.row_col(cell);
            let fenced = Ways::Four.directions().iter().filter(move |&&side| board.is_fenced(cell, side));
            fenced.map(move |side| (2 * row + 1 + side.rows, 2 * col + 1 + side.cols))
        });
        Self {
            rows,
            cols,
            faces: places.map(|place| world.face(position, place)).collect(),
            tokens: tokens.collect(),
            fences: fences.collect(),
            numbers: world.numbers.clone(),
            lists: world.lists.values.clone(),
            words: world.lists.words.clone(),
            pictures: world.pictures.clone(),
        }
    }

    /// Enough of a world and a position to be written as text.
    pub fn stage(&self, rules: &Arc<Rules>) -> (World, Position) {
        let mut board = Board::new(rules, self.rows as usize, self.cols as usize);
        for (row, faces) in self.faces.chunks(self.cols as usize).enumerate() {
            board.draw_row(row, 0, faces.iter().copied());
        }
        for &(y, x) in &self.fences {
            let sides = Ways::Four.directions().iter().filter(|side| (side.rows == 0) == (y % 2 == 1));
            let mut sides =
                sides.map(|&side| (board.cell_at((y - side.rows - 1) / 2, (x - side.cols - 1) / 2), side));
            if let Some((cell, side)) = sides.find(|&(cell, _)| cell != EDGE) {
                board.add_fence(cell, side);
            }
        }
        let lists = Lists::new(self.lists.clone(), self.words.clone());
        let world = World {
            board,
            lists,
            pictures: self.pictures.clone(),
            ..World::bare(rules, self.numbers.clone())
        };
        let movers = self.tokens.iter().map(|token| {
            let cells = token.spots.iter().map(|&(row, col)| world.board.place(row as usize, col as usize));
            world.outfit(Mover::new(token.kind, token.glyph, cells.collect()))
        });
        let position = Position { movers: movers.collect(), ..Position::default() };
        (world, position)
    }

    fn index(&self, (row, col): Spot) -> Option<usize> {
        ((0..self.rows).contains(&row) && (0..self.cols).contains(&col))
            .then(|| (row * self.cols + col) as usize)
    }

    pub fn face(&self, spot: Spot) -> FaceId {
        self.index(spot).map_or(OFF_BOARD, |index| self.faces[index])
    }

    /// Leaves what is off the board alone.
    pub fn paint(&mut self, spot: Spot, face: FaceId) {
        if let Some(index) = self.index(spot).filter(|&index| self.faces[index] != OFF_BOARD) {
            self.faces[index] = face;
        }
    }

    /// Every cell, in reading order.
    pub fn spots(&self) -> impl Iterator<Item = Spot> {
        (0..self.rows * self.cols)
            .map(|index| (index / self.cols, index % self.cols))
            .filter(|&spot| self.face(spot) != OFF_BOARD)
    }

    pub fn is_outermost(&self, ways: Ways, (row, col): Spot) -> bool {
        ways.directions().iter().any(|way| self.face((row + way.rows, col + way.cols)) == OFF_BOARD)
    }

    pub fn token_at(&self, spot: Spot) -> Option<usize> {
        self.tokens.iter().position(|token| token.spots.contains(&spot))
    }

    /// Exchanges the faces of two cells, and the movers of one cell that stand on them.
    pub fn exchange(&mut self, a: Spot, b: Spot) {
        self.exchange_faces(a, b);
        for token in &mut self.tokens {
            match &mut token.spots[..] {
                [spot] if *spot == a => *spot = b,
                [spot] if *spot == b => *spot = a,
                _ => {}
            }
        }
    }

    pub fn exchange_faces(&mut self, a: Spot, b: Spot) {
        let (first, second) = (self.face(a), self.face(b));
        if first != OFF_BOARD && second != OFF_BOARD {
            self.paint(a, second);
            self.paint(b, first);
        }
    }

    /// Every place for a fence, and whether it is part of the frame.
    pub fn fence_places(&self) -> impl Iterator<Item = (Spot, bool)> {
        let all = (0..=2 * self.rows).flat_map(|y| (0..=2 * self.cols).map(move |x| (y, x)));
        all.filter(|(y, x)| (y + x) % 2 == 1).filter_map(|(y, x)| {
            let beside = if y % 2 == 0 {
                [(y / 2 - 1, x / 2), (y / 2, x / 2)]
            } else {
                [(y / 2, x / 2 - 1), (y / 2, x / 2)]
            };
            let cells = beside.into_iter().filter(|&spot| self.face(spot) != OFF_BOARD).count();
            (cells > 0).then_some(((y, x), cells == 1))
        })
    }

    /// What the board shows now, as a picture of at most so many rows and columns.
    pub fn snapshot(&self, rules: &Rules, (rows, cols): Spot) -> Picture {
        let pieces = self.spots().filter(|&(row, col)| row < rows && col < cols).filter_map(|spot| {
            let token = self.token_at(spot).map(|at| &self.tokens[at]).filter(|token| token.glyph.is_some());
            let tile =
                (rules.faces[self.face(spot) as usize].tile != 0).then_some(Piece::Face(self.face(spot)));
            let piece = token.map(|token| Piece::Mover(token.kind, token.glyph)).or(tile)?;
            Some((Offset::new(spot.0, spot.1), piece))
        });
        pieces.collect()
    }

    /// The editable level with rows and columns put in or taken out. New cells have the face `blank`.
    pub fn spliced(&self, rules: &Rules, rows: Splice, cols: Splice, blank: FaceId) -> Self {
        let size = (self.rows + rows.lines, self.cols + cols.lines);
        let follow = |(row, col): Spot| rows.follow(row).zip(cols.follow(col));
        let mut result = self.moved_to(Self::filled(rules, size, blank, self.numbers.clone()), follow);
        let fence =
            |&(y, x): &Spot| rows.follow_in_lattice(y, self.rows).zip(cols.follow_in_lattice(x, self.cols));
        result.fences = self.fences.iter().filter_map(fence).collect();
        result
    }

    /// Copies a board of several floors to a blank one of another size. The splices count within a floor.
    pub fn restacked(&self, floors: Floors, blank: Self, [stack, rows, cols]: [Splice; 3]) -> Self {
        let (old, new) = (floors.pitch(self.numbers[ROWS]), floors.pitch(blank.numbers[ROWS]));
        self.moved_to(blank, |(row, col)| {
            Some((stack.follow(row / old)? * new + rows.follow(row % old)?, cols.follow(col)?))
        })
    }

    /// Copies all but the fences and the numbers to a blank level.
    fn moved_to(&self, blank: Self, follow: impl Fn(Spot) -> Option<Spot> + Copy) -> Self {
        let mut result = Self { lists: self.lists.clone(), words: self.words.clone(), ..blank };
        for spot in self.spots() {
            follow(spot).into_iter().for_each(|to| result.paint(to, self.face(spot)));
        }
        let moved = |token: &Token| Token {
            spots: token.spots.iter().copied().filter_map(follow).collect(),
            ..*token
        };
        result.tokens = self.tokens.iter().map(moved).filter(|token| !token.spots.is_empty()).collect();
        let mark = |&(by, piece): &(Offset, Piece)| {
            follow((by.rows, by.cols)).map(|(row, col)| (Offset::new(row, col), piece))
        };
        result.pictures =
            self.pictures.iter().map(|picture| picture.iter().filter_map(mark).collect()).collect();
        result
    }
}
