//! Cells and directions: geometry, terrain and fences.

use super::Lower;
use crate::compile::layout::Codec;
use crate::ir::{Bytes, FALSE, Op, Range, TRUE, V};
use crate::rules::{FaceId, OFF_BOARD, Offset, Owner, TileId, Ways};
use crate::world::{Board, EDGE, Terrain};

/// The codes of all directions.
pub const DIRECTIONS: Range = Range::new(
    Offset::new(-Offset::REACH, -Offset::REACH).code(),
    Offset::new(Offset::REACH, Offset::REACH).code(),
);

impl Lower<'_, '_> {
    /// A cell's row and column. They are meaningless for the edge.
    pub fn row_col(&mut self, cell: V) -> (V, V) {
        let board = &self.cx.world.board;
        let (row, col) = if self.b.is_foldable(cell) || self.b.range(cell).span() < 1 << 12 {
            (self.b.map(cell, &|cell| board.row_col(cell).0), self.b.map(cell, &|cell| board.row_col(cell).1))
        } else {
            let from_first = self.b.with(Op::Sub, cell, board.place(0, 0));
            (
                self.b.with(Op::Div, from_first, board.stride()),
                self.b.with(Op::Mod, from_first, board.stride()),
            )
        };
        (
            self.b.narrow(row, Range::new(0, board.rows as i64 - 1)),
            self.b.narrow(col, Range::new(0, board.cols as i64 - 1)),
        )
    }

    pub fn rows_cols(&mut self, direction: V) -> (V, V) {
        if let Some(code) = self.b.compact(direction) {
            return (
                self.b.map(code, &|code| Offset::from_code(code).rows),
                self.b.map(code, &|code| Offset::from_code(code).cols),
            );
        }
        let centred = self.b.with(Op::Add, direction, 1 << (Offset::COL_BITS - 1));
        let rows = self.b.with(Op::Div, centred, 1 << Offset::COL_BITS);
        let of_rows = self.b.with(Op::Mul, rows, 1 << Offset::COL_BITS);
        let (cols, reach) = (self.b.sub(direction, of_rows), Range::new(-Offset::REACH, Offset::REACH));
        (self.b.narrow(rows, reach), self.b.narrow(cols, reach))
    }

    /// Of parts that are within reach.
    pub fn direction(&mut self, rows: V, cols: V) -> V {
        let reach = Range::new(-Offset::REACH, Offset::REACH);
        let (rows, cols) = (self.b.narrow(rows, reach), self.b.narrow(cols, reach));
        let of_rows = self.b.with(Op::Mul, rows, 1 << Offset::COL_BITS);
        self.b.add(of_rows, cols)
    }

    pub fn cell_at(&mut self, mut row: V, mut col: V) -> V {
        let board = &self.cx.world.board;
        if let Some((rows, cols)) = board.period() {
            (row, col) = (self.b.with(Op::Mod, row, rows), self.b.with(Op::Mod, col, cols));
        }
        let (rows, cols) = (Range::new(0, board.rows as i64 - 1), Range::new(0, board.cols as i64 - 1));
        let inside = [self.b.is_within(row, rows), self.b.is_within(col, cols)];
        let (row, col) = (self.b.narrow(row, rows), self.b.narrow(col, cols));
        let row_start = self.b.with(Op::Mul, row, board.stride());
        let from_first = self.b.add(row_start, col);
        let (place, inside) = (self.b.with(Op::Add, from_first, board.place(0, 0)), self.b.all(inside));
        self.cell_or_edge(place, inside)
    }

    fn cell_or_edge(&mut self, place: V, is_valid: V) -> V {
        let face = self.drawn_face(place);
        let face = self.b.select(is_valid, face, FALSE);
        // As a table, it joins whatever else is asked about the face.
        let is_off = match self.b.is_small(face) {
            true => self.b.map(face, &|face| (face == i64::from(OFF_BOARD)).into()),
            false => self.b.is(face, OFF_BOARD.into()),
        };
        let cell = self.b.select(is_off, FALSE, place);
        if !self.b.is_foldable(cell) && cell != place {
            self.faces.insert(cell, face);
        }
        cell
    }

    pub fn shift(&mut self, cell: V, direction: V) -> V {
        let board = &self.cx.world.board;
        if let Some(&shifted) = self.shifts.get(&(cell, direction)) {
            return shifted;
        } else if let Some(shifted) =
            self.tabulate(cell, direction, &|cell, code| board.shift(cell, Offset::from_code(code)))
        {
            self.shifts.insert((cell, direction), shifted);
            return shifted;
        }
        let is_cell = self.b.is_not(cell, EDGE);
        let is_near =
            |codes: Vec<i64>| codes.into_iter().all(|code| Board::is_within_margin(Offset::from_code(code)));
        if let Some(code) = self
            .b
            .compact(direction)
            .filter(|&code| !board.is_wrapped() && self.b.possibilities(code, 32).is_some_and(is_near))
        {
            let distance = self.b.map(code, &|code| {
                Offset::from_code(code).rows * board.stride() + Offset::from_code(code).cols
            });
            let place = self.b.add(cell, distance);
            return self.cell_or_edge(place, is_cell);
        }
        let ((row, col), (rows, cols)) = (self.row_col(cell), self.rows_cols(direction));
        let (row, col) = (self.b.add(row, rows), self.b.add(col, cols));
        let shifted = self.cell_at(row, col);
        self.b.select(is_cell, shifted, FALSE)
    }

    /// A function of two values, where working it out beforehand takes no more than their own tables.
    pub fn tabulate(&mut self, a: V, b: V, function: &dyn Fn(i64, i64) -> i64) -> Option<V> {
        match (self.b.as_constant(a), self.b.as_constant(b)) {
            (_, Some(b)) if self.b.is_foldable(a) => Some(self.b.map(a, &|a| function(a, b))),
            (Some(a), _) if self.b.is_foldable(b) => Some(self.b.map(b, &|b| function(a, b))),
            _ => self.b.fuse([a, b], &|[a, b]| function(a, b)),
        }
    }

    pub fn is_fenced(&mut self, cell: V, direction: V) -> V {
        let board = &self.cx.world.board;
        let mut fenced = FALSE;
        for &side in Ways::Four.directions().iter().filter(|_| board.has_fences()) {
            let that_way = self.b.is(direction, side.code());
            if that_way != FALSE {
                let here = self.b.map(cell, &|cell| board.is_fenced(cell, side).into());
                let both = self.b.and(that_way, here);
                fenced = self.b.or(fenced, both);
            }
        }
        fenced
    }

    pub fn sides(&mut self, direction: V) -> [V; 2] {
        let ways = self.cx.world.rules.ways;
        let side = |which: usize| move |code| ways.sides(Offset::from_code(code))[which].code();
        if let Some(code) = self.b.compact(direction) {
            return [0, 1].map(|which| self.b.map(code, &side(which)));
        }
        let (rows, cols) = self.rows_cols(direction);
        let (against_rows, against_cols) = (self.b.sub(FALSE, rows), self.b.sub(FALSE, cols));
        let quarter_turns = [self.direction(against_cols, rows), self.direction(cols, against_rows)];
        [0, 1].map(|which| {
            ways.directions().iter().fold(quarter_turns[which], |others, way| {
                let (that_way, beside) =
                    (self.b.is(direction, way.code()), self.b.constant(side(which)(way.code())));
                self.b.select(that_way, beside, others)
            })
        })
    }

    fn drawn_face(&mut self, place: V) -> V {
        let world = self.cx.world;
        match (self.faces.get(&place), world.board.terrain()) {
            (Some(&face), _) => face,
            (_, Terrain::Narrow(faces)) => {
                self.b.byte(Bytes::Borrowed(faces), (world.rules.faces.len() - 1) as u8, place)
            }
            (_, Terrain::Wide(_)) => self.b.map(place, &|place| world.board.face(place).into()),
        }
    }

    /// A cell's entry in one of the clock's tables.
    pub fn at_this_time(&mut self, table: &std::sync::Arc<Vec<u8>>, most: u8, time: usize, cell: V) -> V {
        let start = self.b.with(Op::Mul, self.get(time), self.cx.world.board.places() as i64);
        let index = self.b.add(start, cell);
        self.b.byte(Bytes::Shared(table.clone()), most, index)
    }

    /// A function of a cell's face. It is given only faces that exist.
    pub fn of_face(&mut self, cell: V, function: &dyn Fn(FaceId) -> i64) -> V {
        let (layout, last) = (self.cx.layout, self.cx.world.rules.faces.len() - 1);
        let function = |face: i64| function(face.clamp(0, last as i64) as FaceId);
        if let Some((clock, time)) = layout.clock.as_ref().filter(|(clock, _)| !clock.faces.is_empty()) {
            let face = self.at_this_time(&clock.faces, last as u8, *time, cell);
            return self.b.map(face, &function);
        }
        let face = self.drawn_face(cell);
        let drawn = self.b.map(face, &function);
        let Some(plane) = &layout.terrain else { return drawn };
        let Codec::List(palette) = &plane.codec else { return drawn };
        if palette.iter().all(|&face| function(face) == function(palette[0])) {
            return drawn;
        }
        let (changes, face) = (self.b.is_in(&plane.cells, cell), self.plane_read(plane, cell));
        let painted = self.b.map(face, &function);
        self.b.select(changes, painted, drawn)
    }

    pub fn paint(&mut self, cell: V, when: V, face: FaceId, unless: Option<TileId>) {
        let (world, layout) = (self.cx.world, self.cx.layout);
        let Some(plane) = &layout.terrain else { return };
        let tile = |face: FaceId| world.rules.faces[face as usize].tile;
        for (id, values) in layout.cell_variables.iter().enumerate() {
            if let (Some(values), Owner::Cells(tiles)) = (values, world.rules.variables[id].owner) {
                let resets = self.of_face(cell, &|old| {
                    (tile(old) != tile(face)
                        && unless != Some(tile(old))
                        && !(tiles.has(tile(old)) && tiles.has(tile(face))))
                    .into()
                });
                let (resets, initial) =
                    (self.b.and(when, resets), self.b.constant(world.variables[id].initial));
                self.plane_write(values, cell, resets, initial);
            }
        }
        let has_one_face = |tile: TileId| world.rules.tiles[tile].faces.clone().eq([face]);
        let takes = match unless.filter(|&tile| !has_one_face(tile)) {
            Some(unless) => self.of_face(cell, &|old| (tile(old) != unless).into()),
            None => TRUE,
        };
        let (when, face) = (self.b.and(when, takes), self.b.constant(face.into()));
        self.plane_write(plane, cell, when, face);
    }
}
