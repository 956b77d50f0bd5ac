//! The board as drawn: its shape, terrain and fences.

use crate::rules::{FaceId, OFF_BOARD, Offset, Rules, Ways};

/// A place, numbered in reading order on a grid with a margin, so that a neighbour is one addition away.
pub type Cell = i64;

/// Everything off the board.
pub const EDGE: Cell = 0;

/// Columns between one row and the next. Neighbours on a six-way board are two columns apart.
const MARGIN: usize = 2;
/// Up to so many faces, each place takes one byte.
const NARROW_FACES: usize = 256;

/// The face of every place, margin included.
#[derive(Clone, Debug)]
pub enum Terrain {
    Narrow(Vec<u8>),
    Wide(Vec<FaceId>),
}

#[derive(Clone, Debug)]
pub struct Board {
    pub rows: usize,
    pub cols: usize,
    /// The rows and columns after which a wrapped board repeats.
    period: Option<(i64, i64)>,
    terrain: Terrain,
    /// For each place, a bit for each side with a fence. Empty if there is none.
    fences: Vec<u8>,
}

impl Board {
    /// A board none of whose cells has been drawn yet.
    pub fn new(rules: &Rules, rows: usize, cols: usize) -> Self {
        let places = places(rows, cols);
        let terrain = match rules.faces.len() {
            ..=NARROW_FACES => {
                let faces = vec![0; places];
                crate::host::ask_for_huge(&faces);
                Terrain::Narrow(faces)
            }
            _ => Terrain::Wide(vec![OFF_BOARD; places]),
        };
        let width = if rules.ways == Ways::Six { cols.next_multiple_of(2) } else { cols };
        let period = (rules.wrapped && rows > 0 && cols > 0).then_some((rows as i64, width as i64));
        Self { rows, cols, period, terrain, fences: Vec::new() }
    }

    /// The memory that a board of some size takes, without fences.
    #[inline]
    pub fn bytes_for(rules: &Rules, rows: usize, cols: usize) -> u64 {
        let face = if rules.faces.len() <= NARROW_FACES { 1 } else { size_of::<FaceId>() };
        (face * places(rows, cols)) as u64
    }

    #[inline]
    pub fn draw(&mut self, row: usize, col: usize, face: FaceId) {
        self.draw_row(row, col, std::iter::once(face));
    }

    /// Draws cells rightwards from a place, as far as the row goes.
    pub fn draw_row(&mut self, row: usize, col: usize, faces: impl Iterator<Item = FaceId>) {
        let places = self.place(row, col) as usize..self.place(row, self.cols) as usize;
        match &mut self.terrain {
            Terrain::Narrow(all) => all[places].iter_mut().zip(faces).for_each(|(to, face)| *to = face as u8),
            Terrain::Wide(all) => all[places].iter_mut().zip(faces).for_each(|(to, face)| *to = face),
        }
    }

    /// Puts a fence on one side of a cell, and on the facing side of its neighbour.
    pub fn add_fence(&mut self, cell: Cell, side: Offset) {
        self.fences.resize(self.places(), 0);
        let beyond = self.shift(cell, side);
        self.fences[cell as usize] |= side_bit(side);
        if beyond != EDGE {
            self.fences[beyond as usize] |= side_bit(Offset::new(-side.rows, -side.cols));
        }
    }

    #[inline]
    pub fn has_fences(&self) -> bool {
        !self.fences.is_empty()
    }

    #[inline]
    pub fn is_fenced(&self, cell: Cell, side: Offset) -> bool {
        self.fences.get(cell as usize).is_some_and(|sides| sides & side_bit(side) != 0)
    }

    #[inline]
    pub fn is_wrapped(&self) -> bool {
        self.period.is_some()
    }

    #[inline]
    pub fn period(&self) -> Option<(i64, i64)> {
        self.period
    }

    #[inline]
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// How many places there are, margin included.
    #[inline]
    pub fn places(&self) -> usize {
        places(self.rows, self.cols)
    }

    /// How far apart two places are when one is below the other.
    #[inline]
    pub fn stride(&self) -> i64 {
        (self.cols + MARGIN) as i64
    }

    /// The number of a row and column, whether or not a cell is drawn there.
    #[inline]
    pub fn place(&self, row: usize, col: usize) -> Cell {
        (row as i64 + 1) * self.stride() + (col + MARGIN) as i64
    }

    /// The face of a place as the level drew it.
    #[inline]
    pub fn face(&self, cell: Cell) -> FaceId {
        match &self.terrain {
            Terrain::Narrow(faces) => faces.get(cell as usize).map_or(OFF_BOARD, |&face| face.into()),
            Terrain::Wide(faces) => faces.get(cell as usize).copied().unwrap_or(OFF_BOARD),
        }
    }

    #[inline]
    pub fn row_col(&self, cell: Cell) -> (i64, i64) {
        (cell / self.stride() - 1, cell % self.stride() - MARGIN as i64)
    }

    /// The cell at a row and column, or the edge.
    pub fn cell_at(&self, row: i64, col: i64) -> Cell {
        let (row, col) =
            self.period.map_or((row, col), |(rows, cols)| (row.rem_euclid(rows), col.rem_euclid(cols)));
        if !(0..self.rows as i64).contains(&row) || !(0..self.cols as i64).contains(&col) {
            return EDGE;
        }
        let cell = self.place(row as usize, col as usize);
        if self.face(cell) == OFF_BOARD { EDGE } else { cell }
    }

    #[inline]
    pub fn shift(&self, cell: Cell, by: Offset) -> Cell {
        if cell == EDGE {
            return EDGE;
        }
        if self.period.is_none() && Self::is_within_margin(by) {
            let moved = cell + by.rows * self.stride() + by.cols;
            return if self.face(moved) == OFF_BOARD { EDGE } else { moved };
        }
        let (row, col) = self.row_col(cell);
        self.cell_at(row + by.rows, col + by.cols)
    }

    /// Whether a shift from any cell lands on the grid or in its margin.
    #[inline]
    pub fn is_within_margin(by: Offset) -> bool {
        by.rows.abs() <= 1 && by.cols.abs() <= MARGIN as i64
    }

    /// How many places an offset goes, if that is the same from every cell.
    #[inline]
    pub fn distance(&self, by: Offset) -> Option<i64> {
        (!self.is_wrapped() && Self::is_within_margin(by)).then(|| by.rows * self.stride() + by.cols)
    }

    /// The same for several, if nothing but the edge can come between a cell and its target.
    pub fn distances(&self, offsets: &[Offset]) -> Option<Vec<i64>> {
        let is_plain = !self.is_wrapped() && !self.has_fences();
        offsets.iter().map(|&by| self.distance(by)).collect::<Option<_>>().filter(|_| is_plain)
    }

    /// Every cell, in reading order.
    #[inline]
    pub fn cells(&self) -> impl DoubleEndedIterator<Item = Cell> {
        (0..self.places() as Cell).filter(|&cell| self.face(cell) != OFF_BOARD)
    }
}

fn places(rows: usize, cols: usize) -> usize {
    (rows + 2) * (cols + MARGIN) + MARGIN
}

fn side_bit(side: Offset) -> u8 {
    Ways::Four.directions().iter().position(|&straight| straight == side).map_or(0, |at| 1 << at)
}
