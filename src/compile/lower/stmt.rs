//! Statements.

use super::loops::Ending;
use super::{Bound, Item, Lower, NOBODY, One, Pool};
use crate::compile::layout::{Codec, Source};
use crate::diagnostic::Span;
use crate::ir::{FALSE, Op, Range, TRUE, V};
use crate::rules::{Expr, KindId, KindSet, Owner, Place, Sort, Stmt, StmtKind, TileSet, VariableId};
use crate::world::{Cause, EDGE, Values};

/// A `repeat` with more rounds is a loop.
const MOST_UNROLLED: i64 = 16;

impl Lower<'_, '_> {
    pub fn block(&mut self, block: &[Stmt]) {
        // A step's members outlive the rule that pushed them.
        if self.group.is_some() { self.stmts(block) } else { self.scope(|s| s.stmts(block)) }
    }

    pub fn stmts(&mut self, stmts: &[Stmt]) {
        for stmt in stmts {
            if !self.is_dead() {
                self.stmt(stmt);
                self.blame(&stmt.span);
            }
        }
    }

    fn stmt(&mut self, stmt: &Stmt) {
        let span = &stmt.span;
        match &stmt.kind {
            StmtKind::Let(local, value) => self.bind(*local, value, Self::hold),
            StmtKind::Assign(Place::Variable(id, owner), value) => {
                self.assign(*id, owner.as_ref(), value, span)
            }
            StmtKind::Assign(Place::FaceValue(tiles, cell), value) => {
                self.assign_face(*tiles, cell, value, span)
            }
            StmtKind::If(condition, then, otherwise) => {
                let condition = self.scalar(condition);
                self.branch(condition, |s| s.block(then), |s| s.block(otherwise));
            }
            StmtKind::For(local, set, body) => {
                let items = self.items(set);
                self.each_in_set(items, set.ty.sort(), &mut |s, member| {
                    let present = s.is_present(&member);
                    s.locals[*local] = Bound::One(s.hold(member));
                    s.when(present, |s| s.block(body));
                });
            }
            StmtKind::Repeat(count, body) => self.repeat_times(count, body),
            StmtKind::RepeatAny(body) => self.repeat_any(body),
            StmtKind::Settle(body) => self.repeat(TRUE, Ending::Doubtful, &mut |s| {
                let before = s.parts();
                s.block(body);
                let same = s.is_as(&before);
                s.b.not(same)
            }),
            StmtKind::Choose(local, set) => {
                let items = self.items(set);
                let member = self.choose(items);
                self.locals[*local] = Bound::One(self.hold(member));
            }
            StmtKind::May(body) => {
                let taken = self.choose_number(2);
                self.when(taken, |s| s.block(body));
            }
            StmtKind::Motion(motion) => self.motion(motion, span),
            StmtKind::Put(mover, cells) => self.put(mover, cells, span),
            StmtKind::Remove(movers) => self.each_mover(movers, &mut |s, who| s.remove(&who)),
            StmtKind::Spawn { kind, cells, with } => self.spawn(*kind, cells, with, span),
            StmtKind::Paint { cells, face, unless } => {
                let cells = self.items(cells);
                self.distinct(cells)
                    .iter()
                    .for_each(|cell| self.paint(cell.one.v, cell.when, *face, *unless));
            }
            StmtKind::Turn(movers, direction) => {
                let (movers, direction) = (self.items(movers), self.scalar(direction));
                self.each_listed(movers, &mut |s, who| s.turn(&who, direction, span));
            }
            StmtKind::Stop => self.ask(|group| group.stop),
            StmtKind::Pass => self.ask(|group| group.pass),
            StmtKind::Push(movers) => {
                let items = self.items(movers);
                self.each_in_set(items, movers.ty.sort(), &mut |s, who| s.push(&who));
            }
            StmtKind::Fail | StmtKind::Lose => self.end_if(TRUE),
            StmtKind::Win => self.finish(true),
            StmtKind::Wait => self.set(self.waited, TRUE),
            StmtKind::Pay(amount) => self.pay(amount),
            StmtKind::Say(_) => {}
        }
    }

    /// For an edit whose order doesn't matter.
    fn each_mover(&mut self, movers: &Expr, body: &mut dyn FnMut(&mut Self, One)) {
        let items = self.items(movers);
        let items = self.distinct(items);
        self.each_listed(items, body);
    }

    fn repeat_times(&mut self, count: &Expr, body: &[Stmt]) {
        let count = self.scalar(count);
        let most = self.b.range(count).hi;
        if most > MOST_UNROLLED {
            return self.count_up(most, &|_| count, &mut |s, _| s.block(body));
        }
        for round in 0..most {
            let round = self.b.constant(round);
            let goes_on = self.b.lt(round, count);
            self.when(goes_on, |s| s.block_again(body));
        }
    }

    /// The player decides at the top of each later round, so that a situation is visited before it is left.
    fn repeat_any(&mut self, body: &[Stmt]) {
        // A mover whose slot is given to its like is still gone. Holding each makes that a new situation.
        for slot in self.slots_of(self.cx.usage.spawned & self.cx.usage.removed) {
            let (one, nobody) = (self.slot(slot), self.b.constant(NOBODY));
            let is_there = self.is_present(&one);
            let v = self.b.select(is_there, one.v, nobody);
            self.hold(One { v, ..one });
        }
        let is_later = self.counter(Range::BOOL, FALSE);
        self.repeat(TRUE, Ending::Doubtful, &mut |s| {
            let goes_on = s.temporary(Range::BOOL, TRUE);
            s.when(s.get(is_later), |s| {
                let choice = s.choose_number(2);
                s.set(goes_on, choice);
            });
            s.set(is_later, TRUE);
            s.when(s.get(goes_on), |s| s.block(body));
            s.get(goes_on)
        });
    }

    pub fn pay(&mut self, amount: &Expr) {
        let value = self.scalar(amount);
        let is_negative = self.b.lt(value, FALSE);
        self.fault_if(is_negative, &amount.span, Cause::NegativePay);
        let value = self.b.narrow(value, Range::NATURAL);
        let total = self.checked(Op::Add, self.get(self.paid), value, &amount.span);
        self.set(self.paid, total);
    }

    /// A value in the form in which its variable keeps it, and whether the variable can hold it.
    fn stored(&mut self, id: VariableId, value: &Expr) -> (V, V) {
        if !value.ty.is_set() {
            let value = self.scalar(value);
            return (value, self.can_hold(id, value));
        }
        let (mut mask, mut fits) = (FALSE, TRUE);
        for item in self.items(value) {
            let bit = self.bit_in(id, item.one.v);
            let (is_outside, unit) = (self.b.is(bit, 63), self.b.map(bit, &|bit| (1 << bit) & i64::MAX));
            let (spills, unit) = (self.b.and(item.when, is_outside), self.b.select(item.when, unit, FALSE));
            (mask, fits) = (self.b.binary(Op::Or, mask, unit), self.b.and_not(fits, spills));
        }
        (mask, fits)
    }

    fn can_hold(&mut self, id: VariableId, value: V) -> V {
        match &self.cx.world.variables[id].values {
            Values::Range(least, most) => self.b.is_within(value, Range::new(*least, *most)),
            Values::List(_) => {
                let bit = self.bit_in(id, value);
                self.b.is_not(bit, 63)
            }
        }
    }

    fn assign(&mut self, id: VariableId, owner: Option<&Expr>, value: &Expr, span: &Span) {
        let (layout, owner) = (self.cx.layout, owner.map_or(FALSE.into(), |owner| self.one(owner)));
        let (value, fits) = self.stored(id, value);
        self.require_owner(id, &owner, span);
        self.fault_unless(fits, span, Cause::OutOfRange);
        match (self.cx.world.rules.variables[id].owner, layout.globals[id], &layout.cell_variables[id]) {
            (Owner::Movers(_), ..) => self.set_field(&owner, id, value),
            (_, Source::Part(part), _) => self.set(part, value),
            (.., Some(plane)) => self.plane_write(plane, owner.v, TRUE, value),
            _ => {}
        }
    }

    fn assign_face(&mut self, tiles: TileSet, cell: &Expr, value: &Expr, span: &Span) {
        let (world, cell, value) = (self.cx.world, self.scalar(cell), self.scalar(value));
        self.require_tile(cell, tiles, span);
        let Some(plane) = &self.cx.layout.terrain else { return };
        let Codec::List(palette) = &plane.codec else { return };
        let old = self.plane_read(plane, cell);
        let rewritten = |old: i64, value| world.face_with_value(old as u32, value).map_or(-1, i64::from);
        let face = self.tabulate(old, value, &rewritten).unwrap_or_else(|| {
            let faces = palette.iter().map(|&face| world.rules.faces[face as usize]);
            let mut values: Vec<_> =
                faces.filter(|face| tiles.has(face.tile)).map(|face| face.value).collect();
            values.sort_unstable();
            values.dedup();
            values.into_iter().fold(self.b.constant(-1), |others, each| {
                let (is_it, face) = (self.b.is(value, each), self.b.map(old, &|old| rewritten(old, each)));
                self.b.select(is_it, face, others)
            })
        });
        let is_missing = self.b.is(face, -1);
        self.fault_if(is_missing, span, Cause::OutOfRange);
        self.plane_write(plane, cell, TRUE, face);
    }

    /// Faults unless a mover may have so many cells.
    pub fn require_size(&mut self, kinds: KindSet, who: Option<&One>, cells: &[Item], span: &Span) {
        let (rules, count) = (&self.cx.world.rules, self.b.count(cells.iter().map(|cell| cell.when)));
        for kind in kinds.ids(rules.kinds.len()) {
            let size = &rules.kinds[kind].size;
            let fits = self.b.is_within(
                count,
                Range::new(*size.start() as i64, (*size.end()).min(i64::MAX as usize) as i64),
            );
            let applies = who.map_or(TRUE, |who| self.is_of(who, KindSet::only(kind)));
            let wrong = self.b.and_not(applies, fits);
            self.fault_if(wrong, span, Cause::WrongSize);
        }
    }

    /// The most cells that a mover of these kinds can have.
    pub fn most_cells(&self, kinds: KindSet) -> usize {
        let all = &self.cx.world.rules.kinds;
        kinds.ids(all.len()).map(|kind| *all[kind].size.end()).max().unwrap_or(1)
    }

    /// Distinct cells, none of which may be the edge.
    fn landing(&mut self, cells: &Expr, span: &Span) -> Vec<Item> {
        let cells = self.items(cells);
        let cells = self.distinct(cells);
        let edge = self.b.constant(EDGE).into();
        let is_off = self.is_among(&cells, &edge);
        self.fault_if(is_off, span, Cause::Edge);
        cells
    }

    fn put(&mut self, mover: &Expr, cells: &Expr, span: &Span) {
        let (who, cells) = (self.one(mover), self.landing(cells, span));
        self.require_present(&who, span);
        self.require_size(self.kinds_of(&who), Some(&who), &cells, span);
        let body = self.as_body(&cells, self.most_cells(self.kinds_of(&who)));
        self.displace(&who);
        self.relocate(&[(TRUE, who, body)]);
    }

    fn spawn(&mut self, kind: KindId, cells: &Expr, with: &[(VariableId, Expr)], span: &Span) {
        let (cells, kinds) = (self.landing(cells, span), KindSet::only(kind));
        let values: Vec<_> = with.iter().map(|(id, value)| (*id, self.stored(*id, value))).collect();
        if self.most_cells(kinds) == 1 {
            let count = self.b.count(cells.iter().map(|cell| cell.when));
            let room = self.b.constant(self.slots_of(kinds).len() as i64);
            let too_many = self.b.lt(room, count);
            self.fault_if(too_many, span, Cause::TooMany);
            let mut spawn_one = |s: &mut Self, cell: One| s.spawn_one(kind, &[cell.v], &values, span);
            return if cells.len() > 8 {
                self.each_spawning(cells, &mut spawn_one)
            } else {
                self.each_listed(cells, &mut spawn_one)
            };
        }
        let any = self.b.any(cells.iter().map(|cell| cell.when));
        self.when(any, |s| {
            s.require_size(kinds, None, &cells, span);
            let body = s.as_body(&cells, s.most_cells(kinds));
            s.spawn_one(kind, &body, &values, span);
        });
    }

    /// Few of many possible cells are members, so a loop is shorter than a list.
    fn each_spawning(&mut self, cells: Vec<Item>, body: &mut dyn FnMut(&mut Self, One)) {
        let keys = self.keys(&cells, Sort::Int);
        self.each_by_number(cells, &keys.concat(), body);
    }

    fn spawn_one(&mut self, kind: KindId, body: &[V], values: &[(VariableId, (V, V))], span: &Span) {
        let mut free = Vec::new();
        for slot in self.slots_of(KindSet::only(kind)) {
            let one = self.slot(slot);
            let present = self.is_present(&one);
            free.push(Item { when: self.b.not(present), one });
        }
        let Item { when: has_room, one: who } = self.the_one(&free);
        self.fault_unless(has_room, span, Cause::TooMany);
        let nobody = self.b.constant(NOBODY);
        self.retrack(|pool| matches!(pool, Pool::Slots(_)), &[(TRUE, who.v, nobody)]);
        for (when, slot) in self.cases(&who) {
            self.place_slot(slot, when, body);
            self.leave_motion(slot, when);
            self.leave_group(slot, when);
        }
        for (id, variable) in self.cx.world.variables.iter().enumerate() {
            let (value, fits) = values
                .iter()
                .rfind(|(given, _)| *given == id)
                .map_or((self.b.constant(variable.initial), TRUE), |each| each.1);
            self.fault_unless(fits, span, Cause::OutOfRange);
            self.set_field(&who, id, value);
        }
    }

    fn turn(&mut self, who: &One, direction: V, span: &Span) {
        let rules = &self.cx.world.rules;
        for (kind, facing) in self
            .kinds_of(who)
            .ids(rules.kinds.len())
            .filter_map(|kind| Some((kind, rules.kinds[kind].facing?)))
        {
            let (applies, fits) = (self.is_of(who, KindSet::only(kind)), self.can_hold(facing, direction));
            let wrong = self.b.and_not(applies, fits);
            self.fault_if(wrong, span, Cause::OutOfRange);
            self.set_field(who, facing, direction);
        }
        self.steer_drive(who, direction);
        self.steer_member(who, direction);
    }
}
