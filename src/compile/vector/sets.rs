//! Expressions that give a set. One is either listed, or asked about some candidates.

use rustc_hash::FxHashMap;

use super::{Binding, GuardedValue, PartialEvaluator, Pool, Single};
use crate::budget::{Ceiling, Limit};
use crate::compile::Bailout;
use crate::compile::semantics::*;
use crate::ir::{FALSE, Op, TRUE, ValueId};
use crate::rules::{Binary, Expr, ExprKind, KindSet, SetOp, Sort, Unary};
use crate::world::EDGE;

/// The most members that a set may have when it is listed.
const MAX_ITEMS: usize = 1 << 20;

pub const FLOODS: Bailout = Bailout::Unfit("a flood fill would take every cell's turn in every round");

impl PartialEvaluator<'_, '_> {
    fn constants(&mut self, members: impl Iterator<Item = i64>) -> Vec<GuardedValue> {
        members.take(MAX_ITEMS + 1).map(|member| GuardedValue::plain(TRUE, self.b.constant(member))).collect()
    }

    fn list(&mut self, expr: &Expr) -> Vec<GuardedValue> {
        let world = self.cx.world;
        match &expr.kind {
            ExprKind::Local(local) => {
                let Binding::Set(held) = self.frame.locals[*local].clone() else { return Vec::new() };
                held.iter()
                    .map(|(when, held)| self.present(GuardedValue { when: *when, one: self.fetch(held) }))
                    .collect()
            }
            ExprKind::Variable(id, owner) => {
                let (mask, values) =
                    (self.variable(*id, owner.as_deref(), &expr.span), &world.variables[*id].values);
                let mut member = |bit| {
                    GuardedValue::plain(
                        self.b.with(Op::Bit, mask, bit as i64),
                        self.b.constant(values.nth(bit)),
                    )
                };
                (0..values.count() as u64).map(&mut member).collect()
            }
            ExprKind::Tiles(_) | ExprKind::Faces(_) => {
                let may_change = |face| world.is_of(face, self.cx.summary.repainted);
                let cells = world.board.cells().filter(|&cell| {
                    world.shows(expr, world.board.face(cell)) || may_change(world.board.face(cell))
                });
                let candidates = self.constants(cells.take(MAX_ITEMS + 1).collect::<Vec<_>>().into_iter());
                self.keep(candidates, expr, true)
            }
            ExprKind::Kinds(kinds) => self.movers_of(*kinds),
            ExprKind::List(members) => {
                let ones: Vec<_> = members.iter().map(|member| self.one(member)).collect();
                ones.into_iter().map(|one| self.present(GuardedValue { when: TRUE, one })).collect()
            }
            ExprKind::Range(least, most) => self.range(least, most),
            ExprKind::Combine(SetOp::Union, a, b) => [self.items(a), self.items(b)].concat(),
            ExprKind::Combine(op, a, b) => {
                let (listed, tested) = if *op == SetOp::Intersection && self.effort(b) < self.effort(a) {
                    (b, a)
                } else {
                    (a, b)
                };
                let items = self.items(listed);
                self.keep(items, tested, *op == SetOp::Intersection)
            }
            ExprKind::Filter(local, set, condition) => {
                let mut items = self.items(set);
                for item in &mut items {
                    let passes = self.for_member(*local, item, |s| s.scalar(condition));
                    item.when = self.b.and(item.when, passes);
                }
                items
            }
            ExprKind::Gather(local, set, body) => {
                self.unite(set, &|s, item| s.for_member(*local, item, |s| s.items(body)))
            }
            ExprKind::If(condition, then, otherwise) => {
                let (condition, a, b) = self.both(condition, then, otherwise, Self::items);
                let opposite = self.b.not(condition);
                [self.only_if(condition, a), self.only_if(opposite, b)].concat()
            }
            ExprKind::Let(local, value, body) => {
                self.define(*local, value, Lifetime::Expression);
                self.items(body)
            }
            ExprKind::Unary(Unary::Cover, movers) => self.unite(movers, &|s, mover| {
                let cells = s.cells(&mover.one);
                let mut cells = s.cell_items(&cells);
                cells[0].when = TRUE;
                cells
            }),
            ExprKind::Unary(Unary::Neighbours, cell) => self.neighbours(cell),
            ExprKind::Unary(Unary::Sides, of) => {
                let direction = self.scalar(of);
                self.sides(direction).map(|side| GuardedValue::plain(TRUE, side)).into()
            }
            ExprKind::Binary(Binary::Touching, movers, cells) => {
                let cells = self.items(cells);
                let cells = self.distinct(cells);
                let (found, _) = self.movers_on(movers.ty.kinds(), &cells);
                self.keep(found, movers, true)
            }
            ExprKind::Flood(..) => {
                self.give_up(FLOODS);
                Vec::new()
            }
            _ => unreachable!("constants are constant, and a single value has the type of one"),
        }
    }

    fn present(&mut self, item: GuardedValue) -> GuardedValue {
        let present = self.is_present(&item.one);
        GuardedValue { when: self.b.and(item.when, present), one: item.one }
    }

    fn only_if(&mut self, condition: ValueId, mut items: Vec<GuardedValue>) -> Vec<GuardedValue> {
        items.iter_mut().for_each(|item| item.when = self.b.and(condition, item.when));
        items
    }

    fn unite(
        &mut self,
        set: &Expr,
        body: &dyn Fn(&mut Self, &GuardedValue) -> Vec<GuardedValue>,
    ) -> Vec<GuardedValue> {
        let mut all = Vec::new();
        for item in self.items(set) {
            if all.len() <= MAX_ITEMS {
                let found = body(self, &item);
                all.extend(self.only_if(item.when, found));
            }
        }
        all
    }

    fn movers_of(&mut self, kinds: KindSet) -> Vec<GuardedValue> {
        self.need_unclocked(kinds);
        let mut items = Vec::new();
        for slot in self.slots_of(kinds) {
            let one = self.slot(slot);
            items.push(self.present(GuardedValue { when: TRUE, one }));
        }
        for (id, layer) in
            self.cx.layout.layers.iter().enumerate().filter(|(_, layer)| kinds.has(layer.model.kind))
        {
            for &cell in &layer.plane.cells {
                let v = self.b.constant(cell);
                items.push(GuardedValue {
                    when: self.plane_read(&layer.plane, v),
                    one: Single { v, pool: Pool::Bitboard(id) },
                });
            }
        }
        items
    }

    fn range(&mut self, least: &Expr, most: &Expr) -> Vec<GuardedValue> {
        let (least, most) = (self.scalar(least), self.scalar(most));
        let numbers = self.b.range(least).lo..=self.b.range(most).hi;
        if numbers.end().saturating_sub(*numbers.start()) >= MAX_ITEMS as i64 {
            self.give_up(Bailout::Limit(Ceiling::Members.into()));
            return Vec::new();
        }
        let mut items = self.constants(numbers);
        items.iter_mut().for_each(|item| item.when = self.is_between(least, most, item.one.v));
        items
    }

    fn is_between(&mut self, least: ValueId, most: ValueId, number: ValueId) -> ValueId {
        let outside = [self.b.lt(number, least), self.b.lt(most, number)];
        let outside = self.b.any(outside);
        self.b.not(outside)
    }

    fn neighbours(&mut self, cell: &Expr) -> Vec<GuardedValue> {
        let (cell, ways) = (self.scalar(cell), self.cx.rules.ways.directions());
        let mut neighbour = |way: &crate::rules::Offset| {
            let way = self.b.constant(way.code());
            let (near, fenced) = (self.shift(cell, way), self.is_fenced(cell, way));
            let is_cell = self.b.is_not(near, EDGE);
            GuardedValue::plain(self.b.and_not(is_cell, fenced), near)
        };
        ways.iter().map(&mut neighbour).collect()
    }

    /// The items that are in a set, or those that are not.
    fn keep(&mut self, mut items: Vec<GuardedValue>, set: &Expr, inside: bool) -> Vec<GuardedValue> {
        let found = self.contains(set, &items.iter().map(|item| item.one.clone()).collect::<Vec<_>>());
        for (item, found) in items.iter_mut().zip(found) {
            item.when = if inside { self.b.and(item.when, found) } else { self.b.and_not(item.when, found) };
        }
        items
    }

    /// Roughly how many items listing a set would take.
    fn effort(&self, set: &Expr) -> usize {
        let (layout, board) = (self.cx.layout, &self.cx.world.board);
        match &set.kind {
            ExprKind::Tiles(_) | ExprKind::Faces(_) | ExprKind::Range(..) => board.rows * board.cols,
            ExprKind::Kinds(kinds)
                if layout.clock.as_ref().is_some_and(|(clock, _)| clock.bits(*kinds) != 0) =>
            {
                usize::MAX
            }
            ExprKind::Kinds(kinds) => {
                let layers = layout.layers.iter().filter(|layer| kinds.has(layer.model.kind));
                self.slots_of(*kinds).len() + layers.map(|layer| layer.plane.cells.len()).sum::<usize>()
            }
            ExprKind::Constant(id) => self.cx.world.constants[*id].members().len(),
            ExprKind::Combine(SetOp::Intersection, a, b) => self.effort(a).min(self.effort(b)),
            ExprKind::Combine(SetOp::Union, a, b) | ExprKind::If(_, a, b) => {
                self.effort(a).saturating_add(self.effort(b))
            }
            ExprKind::Combine(_, inner, _)
            | ExprKind::Filter(_, inner, _)
            | ExprKind::Gather(_, inner, _) => self.effort(inner),
            ExprKind::Unary(Unary::Cover, inner) | ExprKind::Let(_, _, inner) => self.effort(inner),
            _ => 1,
        }
    }

    /// For each candidate, whether it is in a set. It faults exactly where listing the set would.
    pub fn contains(&mut self, set: &Expr, candidates: &[Single]) -> Vec<ValueId> {
        let (world, each) = (self.cx.world, candidates.iter());
        match &set.kind {
            _ if self.is_dead() => vec![FALSE; candidates.len()],
            ExprKind::Tiles(_) | ExprKind::Faces(_) => {
                each.map(|cell| self.of_face(cell.v, |face| world.shows(set, face).into())).collect()
            }
            ExprKind::Kinds(kinds) => each.map(|who| self.is_present_of(who, *kinds)).collect(),
            ExprKind::Unary(Unary::Cover, movers) if let ExprKind::Kinds(kinds) = movers.kind => {
                each.map(|cell| self.is_covered(kinds, cell.v)).collect()
            }
            ExprKind::Range(least, most) => {
                let (least, most) = (self.scalar(least), self.scalar(most));
                each.map(|number| self.is_between(least, most, number.v)).collect()
            }
            ExprKind::Variable(id, owner) => {
                let mask = self.variable(*id, owner.as_deref(), &set.span);
                let bits: Vec<_> = each.map(|member| self.bit_in(*id, member.v)).collect();
                bits.into_iter().map(|bit| self.b.binary(Op::Bit, mask, bit)).collect()
            }
            ExprKind::Combine(op, a, b) => {
                let (in_a, in_b) = (self.contains(a, candidates), self.contains(b, candidates));
                let combine = |(a, b)| match op {
                    SetOp::Union => self.b.or(a, b),
                    SetOp::Intersection => self.b.and(a, b),
                    SetOp::Difference => self.b.and_not(a, b),
                };
                in_a.into_iter().zip(in_b).map(combine).collect()
            }
            ExprKind::If(condition, then, otherwise) => {
                let (condition, a, b) =
                    self.both(condition, then, otherwise, |s, set| s.contains(set, candidates));
                a.into_iter().zip(b).map(|(a, b)| self.b.select(condition, a, b)).collect()
            }
            ExprKind::Let(local, value, body) => {
                self.define(*local, value, Lifetime::Expression);
                self.contains(body, candidates)
            }
            _ if let Some(value) = self.constant(set) => {
                each.map(|member| self.b.is_in(value.members(), member.v)).collect()
            }
            _ => {
                let items = self.items(set);
                let items = if candidates.len() > 8 { self.distinct(items) } else { items };
                each.map(|candidate| self.is_among(&items, candidate)).collect()
            }
        }
    }

    fn is_present_of(&mut self, who: &Single, kinds: KindSet) -> ValueId {
        let conditions = [self.is_of(who, kinds), self.is_present(who)];
        self.b.all(conditions)
    }

    pub fn is_among(&mut self, items: &[GuardedValue], candidate: &Single) -> ValueId {
        if items.len() > 8 && self.has_given_up() {
            return FALSE;
        }
        items.iter().fold(FALSE, |any, item| {
            let same = self.is_same(&item.one, candidate);
            let found = self.b.and(item.when, same);
            self.b.or(any, found)
        })
    }

    /// The bit that stands for a value in a set variable's mask; 63, which is never set, if none does.
    pub fn bit_in(&mut self, id: usize, value: ValueId) -> ValueId {
        let values = &self.cx.world.variables[id].values;
        if let Some(value) = self.b.compact(value) {
            return self.b.map(value, &|value| values.position(value).map_or(63, |bit| bit as i64));
        }
        (0..values.count() as u64).fold(self.b.constant(63), |others, bit| {
            let (is_it, bit) = (self.b.is(value, values.nth(bit)), self.b.constant(bit as i64));
            self.b.select(is_it, bit, others)
        })
    }

    /// `some K has moved`, where K is a layer, is a test of its plane of moved movers.
    fn any_of_layer_moved(&mut self, set: &Expr) -> Option<ValueId> {
        let ExprKind::Filter(local, movers, condition) = &set.kind else { return None };
        let (ExprKind::Kinds(kinds), ExprKind::Unary(Unary::Moved, mover)) = (&movers.kind, &condition.kind)
        else {
            return None;
        };
        let layer =
            self.cx.layout.layers.iter().position(|layer| *kinds == KindSet::only(layer.model.kind))?;
        let first = self.state.layer_moved[layer]
            .filter(|_| matches!(mover.kind, ExprKind::Local(id) if id == *local))?;
        let each: Vec<_> = (0..self.cx.layout.layers[layer].plane.parts.len())
            .map(|at| self.b.is_not(self.get(first + at), 0))
            .collect();
        Some(self.b.any(each))
    }

    pub fn has_any(&mut self, set: &Expr) -> ValueId {
        if let Some(moved) = self.any_of_layer_moved(set) {
            return moved;
        }
        let items = self.items(set);
        self.b.any(items.iter().map(|item| item.when))
    }

    /// For `Within` and `Overlaps`.
    pub fn compare_sets(&mut self, op: Binary, a: &Expr, b: &Expr) -> ValueId {
        let (listed, tested) =
            if op == Binary::Overlaps && self.effort(b) < self.effort(a) { (b, a) } else { (a, b) };
        let items = self.items(listed);
        let has_members = self.b.any(items.iter().map(|item| item.when));
        let kept = self.keep(items, tested, op == Binary::Overlaps);
        let any_kept = self.b.any(kept.iter().map(|item| item.when));
        if op == Binary::Overlaps { any_kept } else { self.b.and_not(has_members, any_kept) }
    }
}

impl Sets for PartialEvaluator<'_, '_> {
    fn items(&mut self, expr: &Expr) -> Vec<GuardedValue> {
        if self.is_dead() {
            return Vec::new();
        }
        let (world, is_new) = (self.cx.world, !self.memo.constants.contains_key(&std::ptr::from_ref(expr)));
        // On a huge board, finding out that a set is too large must not list it.
        if is_new
            && matches!(expr.kind, ExprKind::Tiles(_) | ExprKind::Faces(_))
            && world.board.places() > MAX_ITEMS
        {
            let mut members = world.board.cells().filter(|&cell| world.shows(expr, world.board.face(cell)));
            if members.nth(MAX_ITEMS).is_some() {
                self.give_up(Bailout::Limit(Limit::from(Ceiling::Members).at(&expr.span)));
                return Vec::new();
            }
        }
        let mut items = match self.constant(expr) {
            Some(value)
                if let Err(limit) =
                    self.cx.budget.allow_more(128 * value.members().len().min(MAX_ITEMS) as u64) =>
            {
                self.give_up(Bailout::Limit(limit));
                Vec::new()
            }
            Some(value) => self.constants(value.members().iter().copied()),
            None => self.list(expr),
        };
        if items.len() > MAX_ITEMS {
            self.give_up(Bailout::Limit(Limit::from(Ceiling::Members).at(&expr.span)));
            items.clear();
        }
        items.iter_mut().for_each(|item| item.when = self.b.resolve(item.when));
        items.retain(|item| item.when != FALSE);
        items
    }

    fn distinct(&mut self, items: Vec<GuardedValue>) -> Vec<GuardedValue> {
        let (mut merged, mut places) = (Vec::<GuardedValue>::new(), FxHashMap::default());
        for mut item in items {
            // However a known mover was picked, it is one value.
            if let (Pool::Slots(_), Some(Ok(slot))) =
                (&item.one.pool, self.b.as_constant(item.one.v).map(usize::try_from))
            {
                item.one = self.slot(slot);
            }
            match *places.entry(item.one.clone()).or_insert(merged.len()) {
                at if at == merged.len() => merged.push(item),
                at => merged[at].when = self.b.or(merged[at].when, item.when),
            }
        }
        let (mut kept, unknown): (Vec<_>, Vec<_>) =
            merged.into_iter().partition(|item| self.b.as_constant(item.one.v).is_some());
        for mut item in unknown {
            if self.has_given_up() {
                break;
            }
            for earlier in &kept {
                let same = self.is_same(&earlier.one, &item.one);
                let repeats = self.b.and(earlier.when, same);
                item.when = self.b.and_not(item.when, repeats);
            }
            kept.push(item);
        }
        kept.retain(|item| self.b.resolve(item.when) != FALSE);
        kept
    }

    fn end_of(&mut self, items: Vec<GuardedValue>, sort: Sort, last: bool) -> GuardedValue {
        let keys = self.keys(&items, sort);
        let mut pairs = items.into_iter().zip(keys);
        let Some((mut best, mut best_key)) = pairs.next() else { return GuardedValue::plain(FALSE, FALSE) };
        for (item, key) in pairs {
            let earlier = self.b.precedes(&key, &best_key);
            let better = if last { self.b.not(earlier) } else { earlier };
            let beats = self.b.implies(best.when, better);
            let takes = self.b.and(item.when, beats);
            best_key = key.iter().zip(&best_key).map(|(&new, &old)| self.b.select(takes, new, old)).collect();
            best = GuardedValue {
                when: self.b.or(best.when, item.when),
                one: self.either(takes, &item.one, &best.one),
            };
        }
        best
    }

    fn each_listed(&mut self, items: Vec<GuardedValue>, body: Visit<Self>) {
        let held: Vec<_> = items.into_iter().map(|item| (item.when, self.hold(item.one))).collect();
        for (when, held) in held {
            self.when(when, |s| body(s, s.fetch(&held)));
        }
    }

    fn each_in_set(&mut self, items: Vec<GuardedValue>, sort: Sort, body: Visit<Self>) {
        let items = self.distinct(items);
        let keys = if items.len() > 1 { self.keys(&items, sort) } else { vec![Vec::new(); items.len()] };
        self.each_by_key(items, &keys, body);
    }

    fn each_by(&mut self, items: Vec<GuardedValue>, sort: Sort, key: SortKey<Self>, body: Visit<Self>) {
        let mut keys = self.keys(&items, sort);
        for (item, parts) in items.iter().zip(&mut keys) {
            // What is worked out for one that is no member may lie outside its range.
            let number = key(self, item);
            parts.insert(0, self.b.select(item.when, number, FALSE));
        }
        self.each_by_key(items, &keys, body);
    }

    fn singleton(&mut self, one: Single) -> Vec<GuardedValue> {
        vec![GuardedValue { when: TRUE, one }]
    }

    fn has(&mut self, set: &Expr, candidate: &Single) -> ValueId {
        self.contains(set, std::slice::from_ref(candidate))[0]
    }

    fn has_edge(&mut self, cells: &Vec<GuardedValue>) -> ValueId {
        let edge = self.b.constant(EDGE).into();
        self.is_among(cells, &edge)
    }

    fn count(&mut self, set: &Vec<GuardedValue>) -> ValueId {
        self.b.count(set.iter().map(|item| item.when))
    }

    fn only(&mut self, set: &Vec<GuardedValue>) -> Single {
        self.the_one(set).one
    }

    fn nth(&mut self, set: Vec<GuardedValue>, sort: Sort, at: ValueId) -> GuardedValue {
        let keys = self.keys(&set, sort);
        let ranks = self.ranks(&set, &keys);
        self.nth_of(&set, &ranks, at)
    }

    fn each_candidate(&mut self, set: Vec<GuardedValue>, mut body: impl FnMut(&mut Self, GuardedValue)) {
        set.into_iter().for_each(|item| body(self, item));
    }
}
