//! Reading and changing variables, cells and movers. A dead run changes nothing, and may name a mover that is not there.

use itertools::Itertools;
use smallvec::SmallVec;

use super::Run;
use super::arena::Set;
use super::state::{Body, Mover, Word};
use super::trail::Change;
use crate::budget::Ceiling;
use crate::compile::semantics::*;
use crate::diagnostic::Span;
use crate::rules::{
    Expr, ExprKind, FaceId, KindId, KindSet, LocalId, Owner, PictureId, Piece, Place, Stmt, StmtKind, TileId,
    TileSet, Unary, VariableId,
};
use crate::world::{Cause, Cell, EDGE, MAX_MOVERS, MoverId};

impl Run<'_> {
    #[inline]
    pub fn mover(&self, who: i64) -> Mover {
        self.m.state.movers.get(who as MoverId).copied().unwrap_or_default()
    }

    #[inline(always)]
    pub fn is_present_of(&self, who: i64, kinds: KindSet) -> bool {
        self.m
            .state
            .movers
            .get(who as MoverId)
            .is_some_and(|mover| mover.body.len > 0 && kinds.has(mover.kind))
    }

    #[inline]
    pub fn face(&self, cell: Cell) -> FaceId {
        self.m.state.face(cell)
    }

    #[inline(always)]
    fn change(&mut self, change: Change) {
        if !self.is_dead {
            self.meter.work += 2;
            self.m.state.change(self.program, change);
        }
    }

    #[inline]
    fn body_of(&mut self, cells: Set) -> Body {
        match cells.sole() {
            Some(only) => Body::of(only),
            None => self.m.state.body(&self.m.arena.members(cells).collect::<SmallVec<[_; 16]>>()),
        }
    }

    fn paint_cell(&mut self, cell: Cell, face: FaceId, unless: Option<TileId>) {
        let old = self.face(cell);
        let [from, to] = [old, face].map(|face| self.rules.faces[face as usize].tile);
        if cell == EDGE || old == face || unless == Some(from) {
            return;
        }
        for (id, variable) in self.rules.variables.iter().enumerate().filter(|_| from != to) {
            if matches!(variable.owner, Owner::Cells(tiles) if !tiles.has(from) || !tiles.has(to)) {
                self.store(id, &cell, self.world.variables[id].initial);
            }
        }
        self.change(Change::Faces(Word::of(cell), face));
    }

    /// Gives some cells a face, by groups that have one face now.
    fn reface(&mut self, mut cells: Word, face: FaceId) {
        while let Some(old) = cells.cells().next().map(|cell| self.face(cell)) {
            let bits =
                cells.cells().fold(0, |bits, cell| bits | u64::from(self.face(cell) == old) << (cell & 63));
            cells.bits ^= bits;
            if old != face {
                self.change(Change::Faces(Word { bits, ..cells }, face));
            }
        }
    }

    /// Gives one value to the field of cells that are all of one tile, in which just one face has that value.
    fn assign_faces(&mut self, cells: Set, tiles: TileSet, value: i64) -> Option<()> {
        let first =
            self.m.arena.members(cells).next().filter(|&first| self.world.is_of(self.face(first), tiles))?;
        let tile = self.rules.faces[self.face(first) as usize].tile;
        let faces = self.rules.tiles[tile].faces.clone();
        let faces = (faces.end() - faces.start() < 64).then_some(faces)?;
        let face = faces.filter(|&face| self.rules.faces[face as usize].value == value).exactly_one().ok()?;
        let of_tile = |at| self.m.state.tile_words(self.program, TileSet::only(tile))(at);
        cells.window().all(|at| self.m.arena.word(cells, at) & !of_tile(at) == 0).then_some(())?;
        cells.window().for_each(|at| self.reface(Word { at, bits: self.m.arena.word(cells, at) }, face));
        self.spend(self.m.arena.count(cells) / 2);
        Some(())
    }

    fn is_drawn(&self, cell: Cell, piece: Piece) -> bool {
        let state = &self.m.state;
        match piece {
            _ if cell == EDGE => false,
            Piece::Face(wanted) => {
                let [wanted, found] = [wanted, self.face(cell)].map(|id| self.rules.faces[id as usize]);
                (wanted.tile, wanted.value) == (found.tile, found.value)
            }
            Piece::Mover(kind, glyph) => {
                let has_glyph = |id| {
                    self.rules.kinds[kind]
                        .field_of_glyph(glyph)
                        .is_none_or(|(field, value)| state.field(id, field) == value)
                };
                let mut is_there = false;
                state.each_on(cell, |id| is_there |= state.movers[id].kind == kind && has_glyph(id));
                is_there
            }
        }
    }
}

impl Variables for Run<'_> {
    #[inline(always)]
    fn one(&mut self, expr: &Expr) -> i64 {
        self.number_of(expr)
    }

    #[inline]
    fn bind(&mut self, local: LocalId, value: i64, _: Lifetime) {
        self.m.singles[local] = value;
    }

    #[inline]
    fn bind_set(&mut self, local: LocalId, set: Set, _: Lifetime) {
        self.m.sets[local] = set;
    }

    #[inline(always)]
    fn load(&mut self, id: VariableId, &owner: &i64) -> i64 {
        match self.rules.variables[id].owner {
            _ if self.is_dead => 0,
            Owner::Global => self.m.state.globals[id],
            Owner::Cells(_) => self.m.state.of_cell(id, owner),
            Owner::Movers(_) => self.m.state.field(owner as MoverId, id),
        }
    }

    #[inline]
    fn store(&mut self, id: VariableId, &owner: &i64, value: i64) {
        match self.rules.variables[id].owner {
            _ if self.is_dead || self.load(id, &owner) == value => {}
            Owner::Global => self.change(Change::Global(id, value)),
            Owner::Cells(_) if self.m.state.is_flag(id) => self.change(Change::Flags(Word::of(owner), id)),
            Owner::Cells(_) => self.change(Change::OfCell(owner, id, value)),
            Owner::Movers(_) => self.change(Change::Field(owner as MoverId, id, value)),
        }
    }

    /// Gives one value to a variable that every member has: to a truth or the field of cells, a word at a time.
    fn assign_at_once(&mut self, local: LocalId, &members: &Set, body: &[Stmt]) -> bool {
        if let [Stmt { kind: StmtKind::Assign(Place::FaceValue(tiles, cell), value), .. }] = body {
            let value = match value.kind {
                _ if !cell.is_local(local) || self.is_dead => return false,
                ExprKind::Literal(value) => value,
                ExprKind::Local(other) if other != local => self.m.singles[other],
                _ => return false,
            };
            return self.assign_faces(members, *tiles, value).is_some();
        }
        let [Stmt { kind: StmtKind::Assign(Place::Variable(id, Some(owner)), value), .. }] = body else {
            return false;
        };
        let (&id, &ExprKind::Literal(value)) = (id, &value.kind) else { return false };
        if !owner.is_local(local) || self.is_dead || self.can_hold(id, value) == 0 {
            return false;
        }
        let (state, arena) = (&self.m.state, &self.m.arena);
        let has_it = |at| match self.rules.variables[id].owner {
            Owner::Cells(tiles) if state.is_flag(id) => state.tile_words(self.program, tiles)(at),
            Owner::Movers(kinds) => state.kind_word(kinds, at),
            Owner::Cells(_) | Owner::Global => 0,
        };
        if members.window().any(|at| arena.word(members, at) & !has_it(at) != 0) {
            return false;
        }
        for at in members.window() {
            let word = Word { at, bits: self.m.arena.word(members, at) };
            let bits = word.bits & (self.m.state.flags[id].word(at) ^ value.wrapping_neg() as u64);
            if !owner.ty.kinds().is_empty() {
                for who in word.cells().map(|who| who as MoverId) {
                    if self.m.state.field(who, id) != value {
                        self.change(Change::Field(who, id, value));
                    }
                }
            } else if bits != 0 {
                self.change(Change::Flags(Word { at, bits }, id));
            }
        }
        self.spend(members.window().len());
        true
    }

    #[inline]
    fn can_hold(&mut self, id: VariableId, value: i64) -> i64 {
        self.world.variables[id].values.position(value).is_some().into()
    }

    #[inline]
    fn mask_of(&mut self, id: VariableId, set: Set) -> (i64, i64) {
        let values = &self.world.variables[id].values;
        (self.m.arena.members(set))
            .try_fold(0, |mask, member| Some(mask | 1 << values.position(member)?))
            .map_or((0, 0), |mask| (mask, 1))
    }
}

impl Terrain for Run<'_> {
    #[inline]
    fn of_face(&mut self, cell: i64, function: impl Fn(FaceId) -> i64) -> i64 {
        function(self.face(cell))
    }

    #[inline]
    fn face_with_value(&mut self, cell: i64, _: TileSet, value: i64) -> i64 {
        self.world.face_with_value(self.face(cell), value).map_or(-1, i64::from)
    }

    #[inline]
    fn set_face(&mut self, cell: i64, face: i64) {
        if i64::from(self.face(cell)) != face {
            self.change(Change::Faces(Word::of(cell), face as FaceId));
        }
    }

    #[inline]
    fn paint(&mut self, cells: Set, face: FaceId, unless: Option<TileId>) {
        for at in cells.window() {
            let mut left = self.m.arena.word(cells, at) & self.program.board[at];
            for (id, tile) in self.rules.tiles.iter().enumerate() {
                let some =
                    Word { at, bits: left & self.m.state.tile_words(self.program, TileSet::only(id))(at) };
                if some.bits == 0 || unless == Some(id) || tile.faces == (face..=face) {
                } else if tile.faces.start() == tile.faces.end() && !self.program.resets_on_paint {
                    self.change(Change::Faces(some, face));
                } else if !self.program.resets_on_paint {
                    self.reface(some, face);
                } else {
                    some.cells().for_each(|cell| self.paint_cell(cell, face, unless));
                }
                left ^= some.bits;
                if left == 0 {
                    break;
                }
            }
        }
        self.spend(cells.window().len() + self.m.arena.count(cells) / 4);
    }

    fn shows(&mut self, picture: PictureId, corner: i64) -> i64 {
        let marks = self.world.picture(picture);
        let wrong =
            marks.iter().position(|&(by, piece)| !self.is_drawn(self.world.board.shift(corner, by), piece));
        self.meter.work += wrong.unwrap_or(marks.len()) as u64;
        wrong.is_none().into()
    }
}

impl Movers for Run<'_> {
    #[inline]
    fn kinds_of(&self, &who: &i64) -> KindSet {
        KindSet::only(self.mover(who).kind)
    }

    #[inline]
    fn is_of(&mut self, &who: &i64, kinds: KindSet) -> i64 {
        kinds.has(self.mover(who).kind).into()
    }

    #[inline]
    fn is_present(&mut self, &who: &i64) -> i64 {
        (self.mover(who).body.len > 0).into()
    }

    #[inline]
    fn is_same(&mut self, a: &i64, b: &i64) -> i64 {
        (a == b).into()
    }

    #[inline]
    fn either(&mut self, condition: i64, &a: &i64, &b: &i64) -> i64 {
        self.select(condition, a, b)
    }

    #[inline(always)]
    fn following(&mut self, &who: &i64, body: impl FnOnce(&mut Self)) -> i64 {
        body(self);
        who
    }

    #[inline]
    fn has_moved(&mut self, &who: &i64) -> i64 {
        let Mover { body, moved, .. } = self.mover(who);
        (moved && body.len > 0).into()
    }

    #[inline(always)]
    fn measure(&mut self, op: Unary, &who: &i64) -> i64 {
        let body = self.mover(who).body;
        let extent = |part: fn((i64, i64)) -> i64| {
            let parts = self.m.state.cells(&body).iter().map(|&cell| part(self.world.board.row_col(cell)));
            parts.clone().max().unwrap_or(0) - parts.min().unwrap_or(0) + 1
        };
        match op {
            Unary::Size => body.len.into(),
            Unary::Height => extent(|(row, _)| row),
            Unary::Width => extent(|(_, col)| col),
            _ => body.first,
        }
    }

    #[inline]
    fn facing(&mut self, who: &i64) -> i64 {
        self.rules.kinds[self.mover(*who).kind].facing.map_or(0, |facing| self.load(facing, who))
    }

    #[inline]
    fn has_shape(&mut self, &who: &i64, &cells: &Set) -> i64 {
        let body = self.mover(who).body;
        match cells.sole() {
            Some(only) => body.len == 1 && body.first == only,
            None => self.m.arena.members(cells).eq(self.m.state.cells(&body).iter().copied()),
        }
        .into()
    }

    fn put(&mut self, who: i64, cells: &Set) {
        // Rules that settle put most movers where they are, again and again.
        if self.has_shape(&who, cells) == 0 {
            let body = self.body_of(*cells);
            self.change(Change::Mover(who as MoverId, body, true));
        } else if !self.mover(who).moved {
            self.change(Change::Moved(who as MoverId, true));
        }
    }

    #[inline]
    fn remove(&mut self, who: &i64) {
        self.displace(who);
        self.change(Change::Mover(*who as MoverId, Body::default(), false));
    }

    fn spawn(&mut self, kind: KindId, cells: Set, values: &[FirstValue<i64>], span: &Span) {
        let (world, known) = (self.world, self.m.state.movers.len());
        let cells: SmallVec<[_; 16]> = self.m.arena.members(cells).collect();
        let each_covers = if *self.rules.kinds[kind].size.end() == 1 { 1 } else { cells.len().max(1) };
        let there =
            (0..known.div_ceil(64)).map(|at| self.m.state.kind_word(KindSet::only(kind), at).count_ones());
        let count = there.sum::<u32>() as usize + cells.len() / each_covers;
        self.spend(known / 64 + cells.len());
        self.fault_if(
            world.most_movers[kind].is_some_and(|most| count as i64 > most).into(),
            span,
            Cause::TooMany,
        );
        if known + cells.len() > MAX_MOVERS {
            self.give_up(Ceiling::Movers.into());
        }
        let class = self.program.codec.classes.iter().position(|class| class.kind == kind).unwrap_or(0);
        for cells in cells.chunks(each_covers) {
            values.iter().for_each(|&(_, (_, fits))| self.fault_unless(fits, span, Cause::OutOfRange));
            let first_value = |id: VariableId| match values.iter().rfind(|given| given.0 == id) {
                Some(&(_, (value, _))) => value,
                None if world.has_field(kind, id) => world.variables[id].initial,
                None => 0,
            };
            let id = self.m.state.add_mover(kind, class as u32, (0..world.variables.len()).map(first_value));
            let body = self.m.state.body(cells);
            self.change(Change::Mover(id, body, false));
        }
        self.make_room_for_drives();
    }
}
