//! Adding and removing rows and columns.

use std::sync::Arc;

use itertools::Itertools;

use super::{Painter, Spot};
use crate::render::MAX_CELLS;
use crate::rules::{COLS, DrawingStyle, Expr, ExprKind, FaceId, OFF_BOARD, ROWS, Ways};

impl Painter {
    pub(super) fn can_grow(&self) -> [bool; 2] {
        if self.world.rules.input.floors.is_some() {
            return [false; 2];
        }
        let is_read = |size: &Expr| matches!(size.kind, ExprKind::Number(_));
        self.world
            .rules
            .input
            .board()
            .size
            .as_ref()
            .map_or([true; 2], |(rows, cols)| [is_read(rows), is_read(cols)])
    }

    /// A line is added or taken just inside the last, so that a wall round the board stays whole.
    pub(super) fn grow(&mut self, down: isize, right: isize) {
        let (rules, [has_rows, has_cols]) = (Arc::clone(&self.world.rules), self.can_grow());
        let number = |size: &Expr| if let ExprKind::Number(id) = size.kind { Some(id) } else { None };
        let stated =
            rules.input.board().size.as_ref().map_or([None; 2], |(rows, cols)| [number(rows), number(cols)]);
        let is_square = rules.input.board().is_square || stated[0].is_some() && stated[0] == stated[1];
        let (down, right) = if is_square { (down + right, down + right) } else { (down, right) };
        let is_six_way = rules.ways == Ways::Six;
        let (down, right) = (down.signum() * isize::from(has_rows), right.signum() * isize::from(has_cols));
        // Lines come in twos on a six-way board, to keep its cells in step.
        for _ in 0..1 + usize::from(is_six_way) {
            self.splice_row(down);
            self.transpose();
            self.splice_row(right);
            self.transpose();
        }
        let (rows, cols) = self.size();
        let is_staggered = is_six_way && rules.input.board().style != DrawingStyle::Grid;
        let sizes = [rows, if is_staggered { cols / 2 } else { cols }];
        for (id, size) in [Some(ROWS), Some(COLS)].into_iter().zip(sizes).chain(stated.into_iter().zip(sizes))
        {
            id.into_iter().for_each(|id| self.world.numbers[id] = size as i64);
        }
    }

    fn splice_row(&mut self, lines: isize) {
        let (rules, (rows, cols)) = (&self.world.rules, self.size());
        if lines == 0
            || (lines < 0 && rows <= 1 + usize::from(rules.ways == Ways::Six))
            || (rows + 1) * cols > MAX_CELLS && lines > 0
        {
            return;
        }
        let is_plain = |face: FaceId| face == OFF_BOARD || rules.faces[face as usize].tile == 0;
        let (last, first) = (&self.faces[rows - 1], *rules.tiles[0].faces.start());
        let wall = last.iter().copied().find(|&face| !is_plain(face));
        let is_walled = rules.ways != Ways::Six
            && rows > 2
            && 2 * last.iter().filter(|&&face| Some(face) == wall).count() > cols;
        let at = rows - usize::from(is_walled) - usize::from(lines < 0);
        if lines < 0 {
            self.faces.remove(at);
        } else {
            // It has the ends of a row like it: walls, or the places between six-way cells.
            let like = &self.faces[at.saturating_sub(1 + usize::from(rules.ways == Ways::Six))];
            let ends =
                like.iter().positions(|&face| !is_plain(face)).minmax().into_option().filter(|_| is_walled);
            let face = |(col, &face): (usize, &FaceId)| match ends {
                Some((left, right)) if col == left || col == right => face,
                _ if face == OFF_BOARD => face,
                _ => first,
            };
            let row = like.iter().enumerate().map(face).collect();
            self.faces.insert(at, row);
        }
        let follow = |(row, col): Spot| {
            if row < at {
                Some((row, col))
            } else {
                (lines > 0 || row > at).then(|| (row.wrapping_add_signed(lines), col))
            }
        };
        let (movers, fences, new_rows) =
            (std::mem::take(&mut self.movers), std::mem::take(&mut self.fences), self.faces.len());
        self.movers =
            movers.into_iter().filter_map(|(spot, kind, glyph)| Some((follow(spot)?, kind, glyph))).collect();
        for (spot @ (row, col), side) in fences {
            let is_frame =
                (side == 2 && row == rows - 1, side == 1 && col == cols - 1 || side == 3 && col == 0);
            match is_frame {
                (true, _) => self.fences.extend([((new_rows - 1, col), side)]),
                (_, true) if row == rows - 1 && lines > 0 => {
                    self.fences.extend([(spot, side), ((row + 1, col), side)])
                }
                _ => self.fences.extend(follow(spot).map(|spot| (spot, side))),
            }
        }
    }

    fn transpose(&mut self) {
        self.faces = (0..self.size().1).map(|col| self.faces.iter().map(|row| row[col]).collect()).collect();
        self.movers =
            self.movers.iter().map(|&((row, col), kind, glyph)| ((col, row), kind, glyph)).collect();
        self.fences = self.fences.iter().map(|&((row, col), side)| ((col, row), 3 - side)).collect();
    }
}
