//! Cells and directions: geometry, terrain and fences.

use super::{GuardedValue, PartialEvaluator};
use crate::compile::layout::{Domain, Plane};
use crate::compile::semantics::*;
use crate::compile::spread::{self, Spread};
use crate::ir::{Bytes, FALSE, Op, Range, TRUE, ValueId};
use crate::rules::{FaceId, KindSet, OFF_BOARD, Offset, Owner, Piece, TileId, TileSet, VariableId, Ways};
use crate::world::{self, Board, EDGE};

/// With so many faces, a table over them takes long enough to make that the recent ones are kept.
const MANY_FACES: usize = 1 << 8;
const RECENT_BY_FACES: usize = 4;

/// The codes of all directions.
pub const DIRECTIONS: Range = Range::new(
    Offset::new(-Offset::REACH, -Offset::REACH).code(),
    Offset::new(Offset::REACH, Offset::REACH).code(),
);

impl PartialEvaluator<'_, '_> {
    fn cell_or_edge(&mut self, place: ValueId, is_valid: ValueId) -> ValueId {
        let face = self.drawn_face(place);
        let face = self.b.select(is_valid, face, FALSE);
        // As a table, it joins whatever else is asked about the face.
        let is_off = match self.b.is_small(face) {
            true => self.b.map(face, &|face| (face == i64::from(OFF_BOARD)).into()),
            false => self.b.is(face, OFF_BOARD.into()),
        };
        let cell = self.b.select(is_off, FALSE, place);
        if !self.b.is_foldable(cell) && cell != place {
            self.state.faces.insert(cell, face);
        }
        cell
    }

    /// A function of two values, where working it out beforehand takes no more than their own tables.
    pub fn tabulate(
        &mut self,
        a: ValueId,
        b: ValueId,
        function: &dyn Fn(i64, i64) -> i64,
    ) -> Option<ValueId> {
        match (self.b.as_constant(a), self.b.as_constant(b)) {
            (_, Some(b)) if self.b.is_foldable(a) => Some(self.b.map(a, &|a| function(a, b))),
            (Some(a), _) if self.b.is_foldable(b) => Some(self.b.map(b, &|b| function(a, b))),
            _ => self.b.fuse([a, b], &|[a, b]| function(a, b)),
        }
    }

    pub fn sides(&mut self, direction: ValueId) -> [ValueId; 2] {
        let ways = self.cx.rules.ways;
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

    fn is_covered_by(&mut self, kind: usize, field: Option<(VariableId, i64)>, cell: ValueId) -> ValueId {
        let Some((id, value)) = field else { return self.is_covered(KindSet::only(kind), cell) };
        let (movers, _) = self.movers_on(KindSet::only(kind), &[GuardedValue::plain(TRUE, cell)]);
        movers.iter().fold(FALSE, |any, mover| {
            let found = self.field(&mover.one, id);
            let fits = self.b.is(found, value);
            let fits = self.b.and(mover.when, fits);
            self.b.or(any, fits)
        })
    }

    fn drawn_face(&mut self, place: ValueId) -> ValueId {
        let world = self.cx.world;
        match (self.state.faces.get(&place).or(self.memo.wide_faces.get(&place)), world.board.terrain()) {
            (Some(&face), _) => face,
            (_, world::Terrain::Narrow(faces)) => {
                self.b.byte(Bytes::Borrowed(faces), (world.rules.faces.len() - 1) as u8, place)
            }
            (_, world::Terrain::Wide(faces)) => {
                let face =
                    self.b.map(place, &|place| faces.get(place as usize).map_or(0, |&face| face.into()));
                *self.memo.wide_faces.entry(place).or_insert(face)
            }
        }
    }

    /// Going through the faces in the board's order would miss the cache each time, and rules ask the same again and again.
    fn by_many_faces(&mut self, face: ValueId, values: Vec<i64>) -> ValueId {
        let known = self.memo.by_faces.iter().find(|each| each.0 == face && each.1 == values);
        known.map(|each| each.2).unwrap_or_else(|| {
            let value = self.b.map(face, &|face| values.get(face as usize).copied().unwrap_or(values[0]));
            self.memo.by_faces.truncate(RECENT_BY_FACES - 1);
            self.memo.by_faces.push_front((face, values, value));
            value
        })
    }

    /// A cell's entry in one of the clock's tables.
    pub fn at_this_time(
        &mut self,
        table: &std::sync::Arc<Vec<u8>>,
        most: u8,
        time: usize,
        cell: ValueId,
    ) -> ValueId {
        let start = self.b.with(Op::Mul, self.get(time), self.cx.world.board.places() as i64);
        let index = self.b.add(start, cell);
        self.b.byte(Bytes::Shared(table.clone()), most, index)
    }

    /// Whether a cell has changed by now, and the face that it changes to.
    fn spread_to(&mut self, spread: &Spread, time: usize, cell: ValueId) -> (ValueId, ValueId) {
        let start = self.b.with(Op::Mul, cell, spread::BYTES as i64);
        let byte = |s: &mut Self, at: i64| {
            let index = s.b.with(Op::Add, start, at);
            s.b.byte(Bytes::Shared(spread.changes.clone()), u8::MAX, index)
        };
        // The bytes that the times need, and so that "never" is later than any.
        let changes_at = (0..=i64::from(spread.times().ilog2() / 8)).fold(FALSE, |lower, at| {
            let digit = byte(self, at);
            let digit = self.b.with(Op::Shl, digit, 8 * at);
            self.b.add(lower, digit)
        });
        let face = if let [only] = spread.faces[..] { self.b.constant(only.into()) } else { byte(self, 3) };
        let is_to_come = self.b.lt(self.get(time), changes_at);
        (self.b.not(is_to_come), face)
    }

    fn paint_cell(&mut self, cell: ValueId, when: ValueId, face: FaceId, unless: Option<TileId>) {
        let (world, layout) = (self.cx.world, self.cx.layout);
        let Some(plane) = &layout.terrain else { return };
        let tile = |face: FaceId| world.rules.faces[face as usize].tile;
        for (id, values) in layout.cell_variables.iter().enumerate() {
            if let (Some(values), Owner::Cells(tiles)) = (values, world.rules.variables[id].owner) {
                let resets = self.of_face(cell, |old| {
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
            Some(unless) => self.of_face(cell, |old| (tile(old) != unless).into()),
            None => TRUE,
        };
        let (when, face) = (self.b.and(when, takes), self.b.constant(face.into()));
        self.plane_write(plane, cell, when, face);
    }
}

impl Geometry for PartialEvaluator<'_, '_> {
    fn row_col(&mut self, cell: ValueId) -> (ValueId, ValueId) {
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

    fn rows_cols(&mut self, direction: ValueId) -> (ValueId, ValueId) {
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

    fn direction(&mut self, rows: ValueId, cols: ValueId) -> ValueId {
        let reach = Range::new(-Offset::REACH, Offset::REACH);
        let (rows, cols) = (self.b.narrow(rows, reach), self.b.narrow(cols, reach));
        let of_rows = self.b.with(Op::Mul, rows, 1 << Offset::COL_BITS);
        self.b.add(of_rows, cols)
    }

    fn cell_at(&mut self, mut row: ValueId, mut col: ValueId) -> ValueId {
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

    fn shift(&mut self, cell: ValueId, direction: ValueId) -> ValueId {
        let board = &self.cx.world.board;
        if let Some(&shifted) = self.state.shifts.get(&(cell, direction)) {
            return shifted;
        } else if let Some(shifted) =
            self.tabulate(cell, direction, &|cell, code| board.shift(cell, Offset::from_code(code)))
        {
            self.state.shifts.insert((cell, direction), shifted);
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

    fn is_fenced(&mut self, cell: ValueId, direction: ValueId) -> ValueId {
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
}

impl Terrain for PartialEvaluator<'_, '_> {
    fn of_face(&mut self, cell: ValueId, function: impl Fn(FaceId) -> i64) -> ValueId {
        let (layout, last) = (self.cx.layout, self.cx.rules.faces.len() - 1);
        let function = |face: i64| function(face.clamp(0, last as i64) as FaceId);
        if let Some((clock, time)) = layout.clock.as_ref().filter(|(clock, _)| !clock.faces.is_empty()) {
            let face = self.at_this_time(&clock.faces, last as u8, *time, cell);
            return self.b.map(face, &function);
        }
        let face = self.drawn_face(cell);
        let drawn = if last < MANY_FACES || self.b.is_small(face) {
            self.b.map(face, &function)
        } else {
            self.by_many_faces(face, Vec::from_iter((0..=last as i64).map(function)))
        };
        if let Some((spread, time)) =
            layout.clock.as_ref().and_then(|(clock, time)| clock.spread.as_ref().zip(Some(*time)))
        {
            let (has_changed, face) = self.spread_to(spread, time, cell);
            let painted = self.b.map(face, &function);
            return self.b.select(has_changed, painted, drawn);
        }
        let Some(plane) = &layout.terrain else { return drawn };
        let Domain::List(palette) = &plane.domain else { return drawn };
        if palette.iter().all(|&face| function(face) == function(palette[0])) {
            return drawn;
        }
        let (changes, face) = (self.b.is_in(&plane.cells, cell), self.plane_read(plane, cell));
        let painted = self.b.map(face, &function);
        self.b.select(changes, painted, drawn)
    }

    fn face_with_value(&mut self, cell: ValueId, tiles: TileSet, value: ValueId) -> ValueId {
        let world = self.cx.world;
        let Some(plane @ Plane { domain: Domain::List(palette), .. }) = &self.cx.layout.terrain else {
            return FALSE;
        };
        let old = self.plane_read(plane, cell);
        let rewritten = |old: i64, value| world.face_with_value(old as u32, value).map_or(-1, i64::from);
        self.tabulate(old, value, &rewritten).unwrap_or_else(|| {
            let faces = palette.iter().map(|&face| world.rules.faces[face as usize]);
            let mut values: Vec<_> =
                faces.filter(|face| tiles.has(face.tile)).map(|face| face.value).collect();
            values.sort_unstable();
            values.dedup();
            values.into_iter().fold(self.b.constant(-1), |others, each| {
                let (is_it, face) = (self.b.is(value, each), self.b.map(old, &|old| rewritten(old, each)));
                self.b.select(is_it, face, others)
            })
        })
    }

    fn set_face(&mut self, cell: ValueId, face: ValueId) {
        self.cx.layout.terrain.iter().for_each(|plane| self.plane_write(plane, cell, TRUE, face));
    }

    fn paint(&mut self, cells: Vec<GuardedValue>, face: FaceId, unless: Option<TileId>) {
        for cell in cells {
            if !self.has_given_up() {
                self.paint_cell(cell.one.v, cell.when, face, unless);
            }
        }
    }

    fn shows(&mut self, picture: usize, corner: ValueId) -> ValueId {
        let world = self.cx.world;
        let look =
            |face: u32| (world.rules.faces[face as usize].tile, world.rules.faces[face as usize].value);
        let mut all = TRUE;
        for &(by, piece) in world.picture(picture) {
            let by = self.b.constant(by.code());
            let cell = self.shift(corner, by);
            let is_there = match piece {
                Piece::Face(wanted) => self.of_face(cell, |face| {
                    (face != crate::rules::OFF_BOARD && look(face) == look(wanted)).into()
                }),
                Piece::Mover(kind, glyph) => {
                    self.is_covered_by(kind, world.rules.kinds[kind].field_of_glyph(glyph), cell)
                }
            };
            all = self.b.and(all, is_there);
        }
        all
    }
}
