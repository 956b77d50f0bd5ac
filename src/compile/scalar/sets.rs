//! Making sets, and going through their members.

use smallvec::SmallVec;

use super::Run;
use super::arena::{Arena, Bitset, Set};
use super::state::{Body, Word};
use crate::compile::semantics::*;
use crate::rules::{Expr, Offset, Sort};
use crate::world::{EDGE, MoverId};

/// The most words of a board on which cells are collected in registers.
const SMALL: usize = 4;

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

    #[inline(always)]
    pub fn union(&mut self, a: Set, b: Set) -> Set {
        let all = self.m.arena.union(a, b);
        self.meter.work += all.window().len() as u64 / 2;
        all
    }

    /// As [`Arena::sift`].
    #[inline(always)]
    pub fn sift(&mut self, members: Set, other: Set, inside: bool) -> Set {
        self.meter.work += members.window().len() as u64 / 2;
        self.m.arena.sift(members, other, inside)
    }

    /// Those members of a bitset that a function of its words keeps. That may make sets of its own.
    #[inline(always)]
    pub fn kept_by_words(&mut self, set: Set, mut keep: impl FnMut(&mut Self, Word) -> u64) -> Set {
        let (window, is_short) = (set.window(), set.as_word().is_some());
        let start = self.m.arena.reserve(window.len());
        for (to, at) in (start..).zip(window.clone()) {
            let bits = keep(self, Word { at, bits: self.m.arena.word(set, at) });
            if is_short {
                return Word { at, bits }.into();
            }
            self.m.arena.write(to, bits);
        }
        self.m.arena.bitset_at(start, window)
    }

    /// The members that pass a test.
    #[inline(always)]
    pub fn kept(&mut self, set: Set, mut test: impl FnMut(&mut Self, i64) -> bool) -> Set {
        if set.is_list() {
            return self.kept_of_list(set, &mut test);
        }
        self.kept_by_words(set, |s, members| {
            let (mut kept, mut count) = (0, 0);
            for member in members.cells() {
                (kept, count) = (kept | u64::from(test(s, member)) << (member & 63), count + 1);
            }
            s.meter.work += count / 2;
            kept
        })
    }

    fn kept_of_list(&mut self, list: Set, test: &mut dyn FnMut(&mut Self, i64) -> bool) -> Set {
        let (start, mut count, mut cursor) = (self.m.arena.reserve(list.window().len()), 0, list.cursor());
        while let Some(number) = cursor.next(&self.m.arena) {
            self.m.arena.write(start + count, number as u64);
            count += usize::from(test(self, number));
        }
        self.meter.work += list.window().len() as u64 / 2;
        Arena::list_at(start, count)
    }

    #[inline(always)]
    pub fn cells_of(&mut self, body: Body) -> Set {
        match body.len {
            0 => Set::default(),
            1 => Set::only(body.first),
            _ => self.cells_of_large(body),
        }
    }

    fn cells_of_large(&mut self, body: Body) -> Set {
        let mut rest = self.m.state.cells(&body);
        self.meter.work += rest.len() as u64 / 2;
        let window = Word::of(body.first).at..Word::of(rest[rest.len() - 1]).at + 1;
        self.m.arena.build(window, [], |[], at| {
            let mut bits = 0;
            while let [cell, later @ ..] = rest
                && Word::of(*cell).at == at
            {
                (bits, rest) = (bits | Word::of(*cell).bits, later);
            }
            bits
        })
    }

    #[inline]
    pub fn cover(&mut self, movers: Set) -> Set {
        let (state, arena, words) = (&self.m.state, &mut self.m.arena, self.program.board.len());
        if movers.is_empty() {
            return movers;
        } else if let Some(who) = movers.sole() {
            return self.cells_of(state.movers[who as MoverId].body);
        }
        let mut small = [0; SMALL];
        for who in arena.members(movers) {
            for &cell in state.cells(&state.movers[who as MoverId].body) {
                let Word { at, bits } = Word::of(cell);
                *if words <= SMALL { &mut small[at % SMALL] } else { self.m.loose.word_mut(at) } |= bits;
            }
            self.meter.work += 1;
        }
        if words <= SMALL {
            arena.bits(0..words, |at| small[at % SMALL])
        } else {
            arena.drain(&mut self.m.loose)
        }
    }

    /// All the movers on some cells.
    pub fn movers_at(&mut self, cells: Set) -> Set {
        let (state, mut bits) = (&self.m.state, 0);
        let are_few = state.movers.len() <= 64;
        for cell in self.m.arena.members(cells) {
            state.each_on(cell, |id| if are_few { bits |= 1 << id } else { self.m.loose.insert(id as i64) });
            self.meter.work += 1;
        }
        if are_few { Word { at: 0, bits }.into() } else { self.m.arena.drain(&mut self.m.loose) }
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

    fn end_of_several(&mut self, set: Set, sort: Sort, last: bool) -> Option<i64> {
        let set = if sort == Sort::Direction { self.ordered(set, sort) } else { set };
        let (arena, state) = (&self.m.arena, &self.m.state);
        let by_reading = |&a: &i64, &b: &i64| state.reading_order(self.program, a as MoverId, b as MoverId);
        match sort {
            Sort::Mover(_) if last => arena.members(set).max_by(by_reading),
            Sort::Mover(_) => arena.members(set).min_by(by_reading),
            _ if last => arena.last(set),
            _ => arena.members(set).next(),
        }
    }

    #[inline(always)]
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

impl From<Option<i64>> for Guarded<i64, i64> {
    #[inline(always)]
    fn from(member: Option<i64>) -> Self {
        Self { when: member.is_some().into(), one: member.unwrap_or(0) }
    }
}

impl Sets for Run<'_> {
    #[inline(always)]
    fn items(&mut self, set: &Expr) -> Set {
        let members = self.node_of(set).map(|node| node.list(self));
        members.filter(|_| !self.is_dead).unwrap_or_default()
    }

    #[inline]
    fn distinct(&mut self, set: Set) -> Set {
        set
    }

    #[inline]
    fn singleton(&mut self, mover: i64) -> Set {
        if self.is_dead { Set::default() } else { Set::only(mover) }
    }

    #[inline]
    fn has(&mut self, set: &Expr, &candidate: &i64) -> i64 {
        self.node_of(set).is_some_and(|node| node.has(self, candidate)).into()
    }

    #[inline]
    fn has_edge(&mut self, &cells: &Set) -> i64 {
        self.m.arena.has(cells, EDGE).into()
    }

    #[inline]
    fn count(&mut self, &set: &Set) -> i64 {
        self.m.arena.count(set) as i64
    }

    #[inline]
    fn only(&mut self, &set: &Set) -> i64 {
        self.m.arena.members(set).next().unwrap_or(0)
    }

    #[inline]
    fn end_of(&mut self, set: Set, sort: Sort, last: bool) -> Guarded<i64, i64> {
        set.sole().or_else(|| self.end_of_several(set, sort, last)).into()
    }

    #[inline]
    fn nth(&mut self, set: Set, sort: Sort, at: i64) -> Guarded<i64, i64> {
        let list = self.ordered(set, sort);
        usize::try_from(at).ok().and_then(|at| self.m.arena.numbers(list).get(at).copied()).into()
    }

    #[inline]
    fn each_candidate(&mut self, set: Set, mut body: impl FnMut(&mut Self, Guarded<i64, i64>)) {
        self.visit_each(set, |s, one| body(s, Guarded { when: 1, one }));
    }

    #[inline]
    fn each_in_set(&mut self, set: Set, sort: Sort, body: Visit<Self>) {
        let is_unordered = matches!(sort, Sort::Mover(_) | Sort::Direction) && set.sole().is_none();
        let members = if is_unordered { self.ordered(set, sort) } else { set };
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
