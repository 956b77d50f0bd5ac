//! Listing a set, and going through its members.

use smallvec::SmallVec;

use super::Run;
use super::arena::{Bitset, Set};
use super::binders::Comparison;
use crate::budget::{Ceiling, Limit};
use crate::compile::semantics::*;
use crate::rules::{Binary, Expr, ExprKind, Flood, KindSet, LocalId, Offset, SetOp, Sort, TileSet, Unary};
use crate::world::{EDGE, LONGEST_RANGE, MoverId};

#[inline]
pub fn is_bitset(sort: Sort) -> bool {
    matches!(sort, Sort::Cell(_) | Sort::Mover(_))
}

/// The cells whose neighbours a set is, if it is of that form.
#[inline]
pub fn centre_of(set: &Expr) -> Option<&Expr> {
    let ExprKind::Gather(local, cells, body) = &set.kind else { return None };
    matches!(&body.kind, ExprKind::Unary(Unary::Neighbours, of) if of.is_local(*local)).then_some(cells)
}

impl Run<'_> {
    /// The bitset of whatever `fill` inserts.
    #[inline]
    pub fn collect(&mut self, fill: impl FnOnce(&mut Self, &mut Bitset)) -> Set {
        let mut members = self.m.spare_bitsets.pop().unwrap_or_default();
        fill(self, &mut members);
        let set = self.m.arena.drain(&mut members);
        self.m.spare_bitsets.push(members);
        set
    }

    #[inline]
    fn tiles_of(&mut self, tiles: TileSet) -> Set {
        let (state, program) = (&self.m.state, self.program);
        self.meter.work += program.board.len() as u64 / 2;
        self.m.arena.bits(0..program.board.len(), |_, at| state.tile_word(program, tiles, at))
    }

    #[inline]
    fn movers_of(&mut self, kinds: KindSet) -> Set {
        let state = &self.m.state;
        self.m.arena.bits(0..state.movers.len().div_ceil(64), |_, at| state.kind_word(kinds, at))
    }

    #[inline]
    pub fn cover(&mut self, movers: Set) -> Set {
        let (state, arena) = (&self.m.state, &mut self.m.arena);
        if let Some(body) = arena.sole(movers).map(|who| state.movers[who as MoverId].body)
            && body.len == 1
        {
            return arena.only(body.first);
        }
        for who in arena.members(movers) {
            state
                .cells(&state.movers[who as MoverId].body)
                .iter()
                .for_each(|&cell| self.m.loose.insert(cell));
            self.meter.work += 1;
        }
        arena.drain(&mut self.m.loose)
    }

    /// All the movers on some cells.
    #[inline]
    pub fn movers_at(&mut self, cells: Set) -> Set {
        for cell in self.m.arena.members(cells) {
            self.m.state.each_on(cell, |id| self.m.loose.insert(id as i64));
            self.meter.work += 1;
        }
        self.m.arena.drain(&mut self.m.loose)
    }

    /// The cell under a local, if a set is its cover and it has just one.
    #[inline]
    fn only_cell(&self, set: &Expr) -> Option<i64> {
        let ExprKind::Unary(Unary::Cover, movers) = &set.kind else { return None };
        let ExprKind::List(members) = &movers.kind else { return None };
        let [Expr { kind: ExprKind::Local(local), .. }] = members[..] else { return None };
        Some(self.mover(self.m.singles[local]).body).filter(|body| body.len == 1).map(|body| body.first)
    }

    #[inline(never)]
    fn enumerated(&mut self, sort: Sort, members: &[Expr]) -> Set {
        let mut found = SmallVec::<[i64; 8]>::new();
        for member in members {
            let one = self.one(member);
            found.extend((!matches!(sort, Sort::Mover(_)) || self.is_present(&one) == 1).then_some(one));
        }
        if self.is_dead {
            Set::default()
        } else if is_bitset(sort) {
            found.iter().for_each(|&member| self.m.loose.insert(member));
            self.m.arena.drain(&mut self.m.loose)
        } else {
            self.m.arena.sorted(&mut found)
        }
    }

    pub fn list(&mut self, set: &Expr) -> Set {
        let sort = set.ty.sort();
        match &set.kind {
            ExprKind::Constant(id) => self.program.constants[*id],
            ExprKind::Local(local) if let Sort::Mover(kinds) = sort => {
                self.present_among(self.m.sets[*local], kinds)
            }
            ExprKind::Local(local) => self.m.sets[*local],
            ExprKind::Variable(id, owner) => {
                let (mask, values) =
                    (self.read(*id, owner.as_deref(), &set.span), &self.world.variables[*id].values);
                let bits = (0..values.count() as u64).filter(|bit| mask >> bit & 1 == 1);
                self.m.arena.sorted(&mut bits.map(|bit| values.nth(bit)).collect::<SmallVec<[_; 16]>>())
            }
            &ExprKind::Tiles(tiles) => self.tiles_of(tiles),
            ExprKind::Faces(faces) => {
                let tile = |face: &u32| self.rules.faces[*face as usize].tile;
                let tiles = (tile(faces.start())..=tile(faces.end()))
                    .fold(TileSet::NONE, |all, id| all | TileSet::only(id));
                let cells = self.tiles_of(tiles);
                self.within(cells, set)
            }
            &ExprKind::Kinds(kinds) => self.movers_of(kinds),
            ExprKind::List(members) if let ([only], true) = (&members[..], is_bitset(sort)) => {
                let only = self.one(only);
                let is_gone = self.is_dead || (matches!(sort, Sort::Mover(_)) && self.is_present(&only) == 0);
                if is_gone { Set::default() } else { self.m.arena.only(only) }
            }
            ExprKind::List(members) => self.enumerated(sort, members),
            ExprKind::Range(least, most) => {
                let (least, most) = (self.scalar(least), self.scalar(most));
                if !self.is_dead && most.saturating_sub(least) >= LONGEST_RANGE {
                    self.give_up(Limit::from(Ceiling::Members).at(&set.span));
                }
                let numbers = if self.is_dead { Set::default() } else { self.m.arena.list(least..=most) };
                self.spend(numbers.window().len() / 4);
                numbers
            }
            ExprKind::Combine(SetOp::Union, a, b) => {
                let (a, b) = (self.items(a), self.items(b));
                self.m.arena.union(a, b)
            }
            ExprKind::Combine(op, a, b) => {
                let members = self.items(a);
                let shared = self.within(members, b);
                if *op == SetOp::Intersection { shared } else { self.m.arena.sift(members, shared, false) }
            }
            ExprKind::Filter(local, ..) if let Some((id, tiles)) = self.program.binders[*local].flag => {
                let (window, state, program) = (self.m.state.flags[id].window(), &self.m.state, self.program);
                self.meter.work += window.len() as u64 / 2;
                self.m
                    .arena
                    .bits(window, |_, at| state.flags[id].word(at) & state.tile_word(program, tiles, at))
            }
            ExprKind::Filter(local, members, condition) => {
                let members = self.items(members);
                self.filter(*local, members, condition)
            }
            ExprKind::Gather(local, members, body) => {
                let members = self.items(members);
                if centre_of(set).is_some() {
                    self.dilated(members)
                } else {
                    self.gather_over(*local, members, body)
                }
            }
            ExprKind::If(..) | ExprKind::Let(..) => {
                let inner = self.enter(set);
                self.items(inner)
            }
            ExprKind::Flood(wanted, sets) => {
                let (covered, arrivals) = self.flood(sets, *wanted == Flood::Reach);
                arrivals.map_or(covered, |(cells, _)| cells)
            }
            _ if let Some(cell) = self.only_cell(set) => self.m.arena.only(cell),
            ExprKind::Unary(Unary::Cover, movers) => {
                let movers = self.items(movers);
                self.cover(movers)
            }
            ExprKind::Unary(Unary::Neighbours, cell) => {
                let cell = self.scalar(cell);
                if self.is_dead { Set::default() } else { self.around(cell) }
            }
            ExprKind::Unary(Unary::Sides, of) => {
                let of = Offset::from_code(self.scalar(of));
                if self.is_dead {
                    Set::default()
                } else {
                    self.m.arena.sorted(&mut self.rules.ways.sides(of).map(Offset::code))
                }
            }
            ExprKind::Binary(Binary::Touching, movers, cells) => {
                let found = match self.movers_beside(cells) {
                    Some(beside) => self.m.arena.bits(0..1, |_, _| beside),
                    None => {
                        let cells = self.items(cells);
                        self.movers_at(cells)
                    }
                };
                self.within(found, movers)
            }
            _ => unreachable!("a single value has the type of one"),
        }
    }

    /// The expression that an `If` or a `Let` comes down to.
    #[inline]
    pub fn enter<'e>(&mut self, expr: &'e Expr) -> &'e Expr {
        match &expr.kind {
            ExprKind::If(condition, then, _) if self.scalar(condition) != 0 => then,
            ExprKind::If(_, _, otherwise) => otherwise,
            ExprKind::Let(local, value, body) => {
                self.define(*local, value, Lifetime::Expression);
                body
            }
            _ => expr,
        }
    }

    #[inline]
    pub fn present_among(&mut self, movers: Set, kinds: KindSet) -> Set {
        let state = &self.m.state;
        self.m.arena.bits(movers.window(), |arena, at| arena.word(movers, at) & state.kind_word(kinds, at))
    }

    #[inline]
    pub fn passes(&mut self, local: LocalId, member: i64, condition: &Expr) -> bool {
        let Some(inputs) = &self.program.binders[local].by_face else {
            return self.test(local, member, condition);
        };
        self.refresh(local, inputs);
        self.spend(1);
        self.face_passes(local, member, condition) && !self.is_dead
    }

    #[inline]
    pub fn test(&mut self, local: LocalId, member: i64, condition: &Expr) -> bool {
        self.m.singles[local] = member;
        self.spend(1);
        let (top, holds) = (self.m.arena.top(), self.scalar(condition) != 0);
        self.m.arena.release(top);
        holds && !self.is_dead
    }

    pub fn filter(&mut self, local: LocalId, members: Set, condition: &Expr) -> Set {
        if members.is_empty() {
            return members;
        } else if let Some(stencil) = &self.program.binders[local].stencil
            && let Some(kept) = self.filter_by_stencil(members, stencil)
        {
            return kept;
        } else if let Some(inputs) = &self.program.binders[local].by_face {
            self.refresh(local, inputs);
            return self.filter_by_face(local, members, condition);
        } else if let Some(Comparison { field, other, holds }) = &self.program.binders[local].comparison {
            let (other, state) = (self.scalar(other), &self.m.state);
            self.meter.work += self.m.arena.count(members) as u64 / 2;
            return self.m.arena.retain(members, |who| {
                holds[(state.field(who as MoverId, *field).cmp(&other) as i8 + 1) as usize]
            });
        }
        let (mut kept, mut cursor) = (self.m.arena.subset(members), members.cursor());
        while let Some(member) = cursor.next(&self.m.arena) {
            let passes = self.test(local, member, condition);
            kept.decide(&mut self.m.arena, member, passes);
        }
        kept.finish(&self.m.arena)
    }

    #[inline(never)]
    fn gather_over(&mut self, local: LocalId, members: Set, body: &Expr) -> Set {
        if let ExprKind::List(only) = &body.kind
            && let [Expr { kind: ExprKind::Binary(Binary::Shift, cell, way), .. }] = &only[..]
            && matches!(way.kind, ExprKind::Literal(_) | ExprKind::Local(_))
            && cell.is_local(local)
            && let Some(shifted) = Some(self.scalar(way)).and_then(|way| self.shifted(members, way))
        {
            return shifted;
        }
        let (mut numbers, mut cursor, top) =
            (SmallVec::<[i64; 16]>::new(), members.cursor(), self.m.arena.top());
        let bits = self.collect(|s, all| {
            while let Some(member) = cursor.next(&s.m.arena).filter(|_| !s.is_dead) {
                s.m.singles[local] = member;
                s.spend(1);
                match &body.kind {
                    ExprKind::List(only) if only.len() == 1 && !is_bitset(body.ty.sort()) => {
                        numbers.push(s.scalar(&only[0]))
                    }
                    _ => match s.items(body) {
                        more if more.is_list() => numbers.extend_from_slice(s.m.arena.numbers(more)),
                        more => more.window().for_each(|at| *all.word_mut(at) |= s.m.arena.word(more, at)),
                    },
                }
                s.m.arena.release(top);
            }
        });
        if numbers.is_empty() { bits } else { self.m.arena.sorted(&mut numbers) }
    }

    /// Some cells moved word by word, where the board's margin keeps them from running into the next row.
    fn shifted(&mut self, cells: Set, way: i64) -> Option<Set> {
        let (by, board, arena, on_board) =
            (Offset::from_code(way), &self.world.board, &mut self.m.arena, &self.program.board);
        let distance = board.distance(by).filter(|_| !self.is_dead && !arena.has(cells, EDGE))?;
        let window = widened(cells, distance.unsigned_abs() as usize, on_board.len());
        self.meter.work += window.len() as u64;
        let moved =
            arena.bits(window, |arena, at| arena.word_from(cells, 64 * at as i64 - distance) & on_board[at]);
        let edge = if arena.count(moved) < arena.count(cells) { arena.only(EDGE) } else { Set::default() };
        Some(arena.union(moved, edge))
    }

    /// A list of a set's members in the order that rules see.
    #[inline]
    pub fn ordered(&mut self, set: Set, sort: Sort) -> Set {
        let list = self.m.arena.listing(set);
        let members = self.m.arena.numbers_mut(list);
        match sort {
            Sort::Direction => members.sort_by(|&a, &b| Offset::from_code(a).clockwise(Offset::from_code(b))),
            Sort::Mover(_) => self.m.state.sort_by_reading(self.program, members),
            Sort::Int | Sort::Bool | Sort::Enum(_) | Sort::Cell(_) => {}
        }
        self.spend(list.window().len());
        list
    }

    #[inline]
    fn visit_each(&mut self, members: Set, mut body: impl FnMut(&mut Self, i64)) {
        let mut cursor = members.cursor();
        while let Some(member) = cursor.next(&self.m.arena) {
            self.spend(1);
            if self.is_dead {
                return;
            }
            self.scope(|s| body(s, member));
        }
    }
}

/// The words of a board that are within so many places of some cells.
#[inline]
pub fn widened(cells: Set, places: usize, words: usize) -> std::ops::Range<usize> {
    let (window, reach) = (cells.window(), places.div_ceil(64));
    if cells.is_empty() { 0..0 } else { window.start.saturating_sub(reach)..words.min(window.end + reach) }
}

fn found(member: Option<i64>) -> Guarded<i64, i64> {
    Guarded { when: member.is_some().into(), one: member.unwrap_or(0) }
}

impl Sets for Run<'_> {
    #[inline]
    fn items(&mut self, set: &Expr) -> Set {
        self.meter.work += 2;
        if self.is_dead { Set::default() } else { self.remembered(set) }
    }

    #[inline]
    fn distinct(&mut self, set: Set) -> Set {
        set
    }

    #[inline]
    fn singleton(&mut self, mover: i64) -> Set {
        if self.is_dead { Set::default() } else { self.m.arena.only(mover) }
    }

    #[inline]
    fn has(&mut self, set: &Expr, &candidate: &i64) -> i64 {
        self.is_in(candidate, set).into()
    }

    #[inline]
    fn has_any(&mut self, set: &Expr) -> i64 {
        self.scope(|s| s.has_members(set)).into()
    }

    #[inline]
    fn has_edge(&mut self, &cells: &Set) -> i64 {
        self.m.arena.has(cells, EDGE).into()
    }

    fn compare_sets(&mut self, op: Binary, a: &Expr, b: &Expr) -> i64 {
        if let Some(only) = self.only_cell(a) {
            return self.has(b, &only);
        }
        let members = self.items(a);
        if let Some(only) = self.m.arena.sole(members) {
            return self.has(b, &only);
        }
        let shared = self.within(members, b);
        let is_enough = op == Binary::Overlaps || self.m.arena.count(shared) == self.m.arena.count(members);
        (!shared.is_empty() && is_enough).into()
    }

    fn distance(&mut self, sets: &[Expr; 3]) -> Guarded<i64, i64> {
        found(self.flood(sets, false).1.map(|(_, steps)| steps))
    }

    #[inline]
    fn count(&mut self, &set: &Set) -> i64 {
        self.m.arena.count(set) as i64
    }

    #[inline]
    fn only(&mut self, &set: &Set) -> i64 {
        self.m.arena.members(set).next().unwrap_or(0)
    }

    fn end_of(&mut self, set: Set, sort: Sort, last: bool) -> Guarded<i64, i64> {
        let set = if sort == Sort::Direction { self.ordered(set, sort) } else { set };
        let (arena, state) = (&self.m.arena, &self.m.state);
        let by_reading = |&a: &i64, &b: &i64| state.reading_order(self.program, a as MoverId, b as MoverId);
        found(match sort {
            _ if self.is_dead => None,
            Sort::Mover(_) if last => arena.members(set).max_by(by_reading),
            Sort::Mover(_) => arena.members(set).min_by(by_reading),
            _ if last => arena.last(set),
            _ => arena.members(set).next(),
        })
    }

    #[inline]
    fn nth(&mut self, set: Set, sort: Sort, at: i64) -> Guarded<i64, i64> {
        let list = self.ordered(set, sort);
        found(usize::try_from(at).ok().and_then(|at| self.m.arena.numbers(list).get(at).copied()))
    }

    #[inline]
    fn each_candidate(&mut self, set: Set, mut body: impl FnMut(&mut Self, Guarded<i64, i64>)) {
        self.visit_each(set, |s, one| body(s, Guarded { when: 1, one }));
    }

    fn each_in_set(&mut self, set: Set, sort: Sort, body: Visit<Self>) {
        let members =
            if matches!(sort, Sort::Mover(_) | Sort::Direction) { self.ordered(set, sort) } else { set };
        self.visit_each(members, body);
    }

    fn each_by(&mut self, set: Set, sort: Sort, key: SortKey<Self>, body: Visit<Self>) {
        let (members, mut keyed) = (self.ordered(set, sort), SmallVec::<[(i64, i64); 16]>::new());
        self.each_candidate(members, |s, member| keyed.push((key(s, &member), member.one)));
        keyed.sort_by_key(|&(key, _)| key);
        let members = self.m.arena.list(keyed.iter().map(|&(_, member)| member));
        self.visit_each(members, body);
    }

    #[inline]
    fn each_listed(&mut self, set: Set, body: Visit<Self>) {
        self.visit_each(set, body);
    }
}
