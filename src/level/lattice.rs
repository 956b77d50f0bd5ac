//! Lattice drawings: cells at odd rows and columns, with fences between them.

use std::ops::Range;

use super::lines::{indent, is_invisible, is_space};
use super::marks::{Mark, Sheet, Visit};
use super::{Locate, counted};
use crate::budget::Halt;
use crate::diagnostic::Diagnostic;
use crate::rules::{Glyph, Offset, Piece, Rules};
use crate::world::{Board, EDGE};

impl Sheet<'_> {
    fn letters(&self, line: usize) -> impl Iterator<Item = (char, Range<usize>)> {
        let start = self.lines[line].start;
        let letters =
            self.text[self.lines[line].clone()].char_indices().filter(|&(_, letter)| !is_invisible(letter));
        letters.map(move |(at, letter)| (letter, start + at..start + at + letter.len_utf8()))
    }

    pub(super) fn measure_lattice(&mut self) -> Result<(usize, usize), Diagnostic> {
        self.cut_margin(self.common_indent());
        let height = self.lines.len();
        let width = (0..height).map(|line| self.letters(line).count()).max().unwrap_or(0);
        if height.is_multiple_of(2) || height == 1 {
            let message = format!(
                "A lattice has an odd number of lines, at least 3, but this has {}.",
                counted(height, "line")
            );
            return Err(Diagnostic::error("row-count", message)
                .with_label(&self.span.at(self.lines[height - 1].clone()), "the drawing ends here")
                .with_help("Draw a line of corners, such as `+-+ +`, above and below each row of cells."));
        }
        let size = (height / 2, width / 2);
        if self.outline.size.is_some_and(|stated| stated != size) {
            let message =
                format!("The lattice has {} of {}.", counted(size.0, "row"), counted(size.1, "cell"));
            let error = Diagnostic::error("row-count", message).with_label(&self.whole(), "this drawing");
            return Err(self.outline.blame_size(
                error,
                self.span,
                self.outline.size == Some((size.1, size.0)),
            ));
        }
        Ok(size)
    }

    /// Places in the indent and past the end of a line are off the board, unless a space is a cell.
    pub(super) fn walk_lattice(&self, visit: Visit) -> Result<(), Halt> {
        for row in 0..self.rows {
            let line = &self.lines[2 * row + 1];
            let first = if self.alphabet.has_space { 0 } else { indent(&self.text[line.clone()]) / 2 };
            let padding =
                std::iter::repeat((' ', line.end..line.end)).take_while(|_| self.alphabet.has_space);
            let cells = self.letters(2 * row + 1).chain(padding).skip(1).step_by(2).take(self.cols);
            for (col, (letter, at)) in cells.enumerate().skip(first) {
                visit(Mark { row, col: self.board_col(row, col), glyph: Glyph::Char(letter), at })?;
            }
        }
        Ok(())
    }

    /// Each mark on a side of a cell: its line and column in the drawing, the mark, and where it is.
    fn fence_marks(&self) -> impl Iterator<Item = (usize, usize, char, Range<usize>)> {
        (0..self.lines.len()).flat_map(move |y| {
            let marks = self
                .letters(y)
                .enumerate()
                .filter(move |&(x, (letter, _))| (x + y) % 2 == 1 && !is_space(letter));
            marks.map(move |(x, (letter, at))| (y, x, letter, at))
        })
    }

    /// A line that has slipped sideways puts cells or corners where fences belong.
    pub(super) fn check_alignment(&self, rules: &Rules) -> Result<(), Diagnostic> {
        let is_misplaced = |letter| match self.alphabet.piece(Glyph::Char(letter)) {
            Some(Piece::Face(face)) => rules.faces[face as usize].tile == 0,
            Some(Piece::Mover(..)) => true,
            None => letter == '+',
        };
        let Some((.., at)) = self.fence_marks().find(|&(_, _, letter, _)| is_misplaced(letter)) else {
            return Ok(());
        };
        Err(Diagnostic::error("uneven-spacing", "This line of the lattice is out of step.")
            .with_label(&self.span.at(at), "only a fence or a space can stand here")
            .with_help(
                "Cells and the places between them take one character each, as in `|. .|.|` below `+-+ +-+`.",
            ))
    }

    pub(super) fn add_fences(&self, board: &mut Board) {
        for (y, x, ..) in self.fence_marks() {
            let side = if y % 2 == 0 { Offset::new(-1, 0) } else { Offset::new(0, -1) };
            let (row, col) = ((y / 2) as i64, (x / 2) as i64);
            let after = (board.cell_at(row, col), side);
            let before =
                (board.cell_at(row + side.rows, col + side.cols), Offset::new(-side.rows, -side.cols));
            if let Some((cell, side)) = [after, before].into_iter().find(|&(cell, _)| cell != EDGE) {
                board.add_fence(cell, side);
            }
        }
    }
}
