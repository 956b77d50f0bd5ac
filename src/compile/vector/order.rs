//! The order of a set's members, where it depends on the state.

use super::{GuardedValue, PartialEvaluator, Pool, Single};
use crate::compile::layout::Source;
use crate::compile::semantics::*;
use crate::ir::{FALSE, Op, Range, TRUE, ValueId};
use crate::rules::{Offset, Sort};
use crate::world::EDGE;

/// A longer run of constants is walked by a loop.
const MAX_UNROLLED: usize = 128;

/// Sorts in the order of its first part, then its second, and so on.
pub type Key = Vec<ValueId>;

impl PartialEvaluator<'_, '_> {
    pub fn keys(&mut self, items: &[GuardedValue], sort: Sort) -> Vec<Key> {
        match sort {
            Sort::Mover(_) => self.reading_keys(items),
            Sort::Direction => self.clockwise_ranks(items).into_iter().map(|rank| vec![rank]).collect(),
            _ => items.iter().map(|item| vec![item.one.v]).collect(),
        }
    }

    /// The order of `World::reading_order`.
    fn reading_keys(&mut self, items: &[GuardedValue]) -> Vec<Key> {
        let (world, solid) = (self.cx.world, self.solid_kinds());
        let kinds =
            items.iter().fold(crate::rules::KindSet::NONE, |kinds, item| kinds | self.kinds_of(&item.one));
        let mut keys: Vec<_> = items.iter().map(|item| vec![self.anchor(&item.one)]).collect();
        if self.cx.layout.exclusive && kinds & solid == kinds {
            return keys;
        }
        let most_cells = items.iter().map(|item| self.cells(&item.one).len()).max().unwrap_or(0);
        let kinds: Vec<_> = kinds.ids(world.rules.kinds.len()).collect();
        let is_compared =
            |&id: &usize| world.variables[id].is_state && kinds.iter().any(|&kind| world.has_field(kind, id));
        for (key, GuardedValue { one, .. }) in keys.iter_mut().zip(items) {
            key.push(match one.pool {
                Pool::Bitboard(layer) => self.b.constant(self.cx.layout.layers[layer].model.kind as i64),
                _ => self.of_slot(one, |s, slot| s.b.constant(s.cx.layout.slots[slot].model.kind as i64)),
            });
            key.extend((0..world.variables.len()).filter(is_compared).map(|id| self.field(one, id)));
            key.extend(self.cells(one).into_iter().chain(std::iter::repeat(FALSE)).take(most_cells).skip(1));
            key.push(self.has_moved(one));
            key.push(self.of_slot(one, |s, slot| s.state.births[slot].map_or(FALSE, |var| s.get(var))));
        }
        // Movers that have come to be alike go by how they stood when the move began.
        let fields = (0..world.variables.len()).filter(is_compared).map(Err);
        for part in [Ok(0)].into_iter().chain(fields).chain((1..most_cells).map(Ok)) {
            for (key, item) in keys.iter_mut().zip(items) {
                key.push(self.of_slot(&item.one, |s, slot| {
                    let slot = &s.cx.layout.slots[slot];
                    let part = match part.map_err(|id| slot.fields[id]) {
                        Ok(at) => slot.cells.get(at).copied(),
                        Err(Source::StateVariable(part)) => Some(part),
                        Err(Source::Fixed(_) | Source::Clock) => None,
                    };
                    part.map_or(FALSE, |part| s.emit.vars[part].default)
                }));
            }
        }
        keys.iter_mut().zip(items).for_each(|(key, item)| key.push(item.one.v));
        keys
    }

    /// For each direction, a number that rises in the order of `Offset::clockwise`.
    fn clockwise_ranks(&mut self, items: &[GuardedValue]) -> Vec<ValueId> {
        let compact: Option<Vec<_>> = items.iter().map(|item| self.b.compact(item.one.v)).collect();
        let possible = |codes: &Vec<ValueId>| {
            codes.iter().map(|&code| self.b.possibilities(code, 1 << 10)).collect::<Option<Vec<_>>>()
        };
        if let Some((possible, codes)) = compact.as_ref().and_then(possible).zip(compact) {
            let mut all: Vec<_> = possible.concat().into_iter().map(Offset::from_code).collect();
            all.sort_by(|&a, &b| a.clockwise(b));
            let rank =
                |code| all.partition_point(|other| other.clockwise(Offset::from_code(code)).is_lt()) as i64;
            return codes.into_iter().map(|code| self.b.map(code, &rank)).collect();
        }
        let mut rank = |this: &GuardedValue| {
            let others = if self.has_given_up() { &[] } else { items };
            let earlier: Vec<_> =
                others.iter().map(|other| self.is_anticlockwise_of(other.one.v, this.one.v)).collect();
            self.b.count(earlier)
        };
        items.iter().map(&mut rank).collect()
    }

    fn is_anticlockwise_of(&mut self, a: ValueId, b: ValueId) -> ValueId {
        let (u, v) = (self.rows_cols(a), self.rows_cols(b));
        let mut key = |code: ValueId, (rows, cols): (ValueId, ValueId), other_cols: ValueId| {
            let (leftward, upright, downward) =
                (self.b.lt(cols, FALSE), self.b.is(cols, 0), self.b.lt(FALSE, rows));
            let straight_down = self.b.and(upright, downward);
            let (tall, wide) = (self.abs(rows), self.abs(cols));
            [
                self.b.is_not(code, 0),
                self.b.or(leftward, straight_down),
                self.b.binary(Op::Mul, rows, other_cols),
                self.b.add(tall, wide),
            ]
        };
        let (a, b) = (key(a, u, v.1), key(b, v, u.1));
        self.b.precedes(&a, &b)
    }

    /// For each item, how many members come before it. Ties go by the order of the list.
    pub fn ranks(&mut self, items: &[GuardedValue], keys: &[Key]) -> Vec<ValueId> {
        let mut ranks = vec![FALSE; items.len()];
        if let Some(order) = self.fixed_order(keys) {
            let mut earlier = FALSE;
            for at in order {
                (ranks[at], earlier) = (earlier, self.b.add(earlier, items[at].when));
            }
            return ranks;
        }
        for later in 1..items.len() {
            for earlier in 0..if self.has_given_up() { 0 } else { later } {
                let swapped = self.b.precedes(&keys[later], &keys[earlier]);
                let (before_later, before_earlier) =
                    (self.b.and_not(items[earlier].when, swapped), self.b.and(items[later].when, swapped));
                (ranks[later], ranks[earlier]) =
                    (self.b.add(ranks[later], before_later), self.b.add(ranks[earlier], before_earlier));
            }
        }
        ranks
    }

    fn fixed_order(&self, keys: &[Key]) -> Option<Vec<usize>> {
        let constant =
            |key: &Key| key.iter().map(|&part| self.b.as_constant(part)).collect::<Option<Vec<_>>>();
        let keys = if keys.len() > 1 {
            keys.iter().map(constant).collect::<Option<Vec<_>>>()?
        } else {
            vec![Vec::new(); keys.len()]
        };
        let mut order: Vec<_> = (0..keys.len()).collect();
        order.sort_by_key(|&at| &keys[at]);
        Some(order)
    }

    pub fn nth_of(&mut self, items: &[GuardedValue], ranks: &[ValueId], at: ValueId) -> GuardedValue {
        let mut there = |(item, &rank): (&GuardedValue, &ValueId)| {
            let is_there = self.b.eq(rank, at);
            GuardedValue { when: self.b.and(item.when, is_there), one: item.one.clone() }
        };
        let candidates: Vec<_> =
            items.iter().zip(ranks).map(&mut there).filter(|item| item.when != FALSE).collect();
        self.the_one(&candidates)
    }

    /// Runs `body` on each of some distinct members, in the order that their keys give now.
    pub fn each_by_key(
        &mut self,
        items: Vec<GuardedValue>,
        keys: &[Key],
        body: &mut dyn FnMut(&mut Self, Single),
    ) {
        if items.len() > 1 {
            self.need_slots(
                items
                    .iter()
                    .fold(crate::rules::KindSet::NONE, |kinds, item| kinds | self.kinds_of(&item.one)),
            );
        }
        if let Some(order) = self.fixed_order(keys) {
            let items: Vec<_> = order.into_iter().map(|at| items[at].clone()).collect();
            if items.len() <= MAX_UNROLLED
                || items.iter().any(|item| item.when != TRUE || item.one.pool != Pool::Plain)
            {
                return self.each_listed(items, body);
            }
            let (values, count): (Vec<_>, _) =
                (items.iter().map(|item| item.one.v).collect(), self.b.constant(items.len() as i64));
            return self.count_up(items.len() as i64, &|_| count, &mut |s, at| {
                let member = s.b.pick(at, &values);
                body(s, member.into());
            });
        }
        if items.len() == 2 {
            let ranks = self.ranks(&items, keys);
            let in_order = [FALSE, TRUE].map(|at| self.nth_of(&items, &ranks, at));
            return self.each_listed(in_order.into(), body);
        }
        let numbers = self.numbers(&items, keys);
        self.each_by_number(items, &numbers, body);
    }

    /// Keys as distinct natural numbers in the same order.
    fn numbers(&mut self, items: &[GuardedValue], keys: &[Key]) -> Vec<ValueId> {
        let column = |part: usize| {
            keys.iter().map(|key| self.b.range(key[part])).reduce(Range::hull).unwrap_or(Range::BOOL)
        };
        let ranges: Vec<_> =
            (0..keys[0].len()).map(column).chain([Range::new(0, keys.len() as i64)]).collect();
        let bits = |range: &Range| 64 - range.span().leading_zeros();
        if ranges.iter().map(bits).sum::<u32>() > 62 {
            return self.ranks(items, keys);
        }
        let mut number = |(at, key): (usize, &Key)| {
            let tie_break = self.b.constant(at as i64);
            key.iter().chain([&tie_break]).zip(&ranges).fold(FALSE, |number, (&part, range)| {
                let (high, low) =
                    (self.b.with(Op::Shl, number, bits(range).into()), self.b.with(Op::Sub, part, range.lo));
                self.b.add(high, low)
            })
        };
        keys.iter().enumerate().map(&mut number).collect()
    }

    /// Each round takes the member with the least number after the last, so the code is only as long as the list.
    pub fn each_by_number(
        &mut self,
        items: Vec<GuardedValue>,
        numbers: &[ValueId],
        body: &mut dyn FnMut(&mut Self, Single),
    ) {
        let none = self.b.constant(i64::MAX);
        let numbers: Vec<_> =
            items.iter().zip(numbers).map(|(item, &number)| self.b.select(item.when, number, none)).collect();
        let held: Vec<_> = items.into_iter().map(|item| self.hold(item.one)).collect();
        let first = numbers.iter().fold(none, |least, &number| self.b.binary(Op::Min, least, number));
        let (current, enter) = (self.counter(Range::NATURAL, first), self.b.lt(first, none));
        self.repeat(enter, Ending::Certain, &mut |s| {
            let at = s.get(current);
            let items: Vec<_> = held
                .iter()
                .zip(&numbers)
                .map(|(held, &number)| GuardedValue { when: s.b.eq(number, at), one: s.fetch(held) })
                .collect();
            let member = s.the_one(&items).one;
            body(s, member);
            let next = numbers.iter().fold(none, |least, &number| {
                let is_later = s.b.lt(at, number);
                let candidate = s.b.select(is_later, number, none);
                s.b.binary(Op::Min, least, candidate)
            });
            s.set(current, next);
            s.b.lt(next, none)
        });
    }

    /// Some distinct cells as a mover keeps them: at most `most`, in order, then the edge.
    pub fn as_body(&mut self, cells: &[GuardedValue], most: usize) -> super::movers::Cells {
        let beyond = self.b.constant(self.cx.world.board.places() as i64);
        let mut keys: Vec<_> =
            cells.iter().map(|cell| self.b.select(cell.when, cell.one.v, beyond)).collect();
        let mut body = super::movers::Cells::new();
        for _ in 0..most.min(cells.len()).max(1) {
            if self.has_given_up() {
                keys.clear();
            }
            let least = keys.iter().fold(beyond, |least, &key| self.b.binary(Op::Min, least, key));
            for key in &mut keys {
                let is_taken = self.b.eq(*key, least);
                *key = self.b.select(is_taken, beyond, *key);
            }
            let (is_missing, edge) = (self.b.eq(least, beyond), self.b.constant(EDGE));
            body.push(self.b.select(is_missing, edge, least));
        }
        body
    }
}
