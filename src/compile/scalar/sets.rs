//! Expressions that give a set. Cells and movers are bitsets, so that their algebra goes a word at a time.

use itertools::Either;
use smallvec::SmallVec;

use super::Run;
use super::bits::Bits;
use crate::budget::{Ceiling, Limit};
use crate::compile::semantics::*;
use crate::rules::{
    Binary, Expr, ExprKind, KindSet, LocalId, Offset, Owner, SetOp, Sort, TileSet, Type, Unary,
};
use crate::world::{EDGE, LONGEST_RANGE, MoverId, Value};

type Numbers = SmallVec<[i64; 4]>;

#[derive(Clone, Debug)]
pub enum Set {
    Bits(Bits),
    /// In rising order.
    Numbers(Numbers),
}

impl Default for Set {
    #[inline]
    fn default() -> Self {
        Self::Bits(Bits::default())
    }
}

impl Set {
    #[inline]
    fn of(sort: Sort, members: impl IntoIterator<Item = i64>) -> Self {
        if matches!(sort, Sort::Cell(_) | Sort::Mover(_)) {
            return Self::Bits(members.into_iter().collect());
        }
        let mut numbers: Numbers = members.into_iter().collect();
        numbers.sort_unstable();
        numbers.dedup();
        Self::Numbers(numbers)
    }

    #[inline]
    pub fn of_constant(ty: Type, value: &Value) -> Self {
        Self::of(ty.sort(), value.members().iter().copied().filter(|_| ty.is_set()))
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = i64> {
        match self {
            Self::Bits(bits) => Either::Left(bits.iter()),
            Self::Numbers(numbers) => Either::Right(numbers.iter().copied()),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Bits(bits) => bits.len(),
            Self::Numbers(numbers) => numbers.len(),
        }
    }

    pub fn words(&self) -> usize {
        match self {
            Self::Bits(bits) => bits.window().len(),
            Self::Numbers(numbers) => numbers.len(),
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Bits(bits) => bits.is_empty(),
            Self::Numbers(numbers) => numbers.is_empty(),
        }
    }

    #[inline]
    fn has(&self, member: i64) -> bool {
        match self {
            Self::Bits(bits) => bits.has(member),
            Self::Numbers(numbers) => numbers.binary_search(&member).is_ok(),
        }
    }

    #[inline]
    fn unite(&mut self, other: Self) {
        match (&mut *self, other) {
            (this, other) if this.is_empty() => *self = other,
            (Self::Bits(these), Self::Bits(those)) => these.unite(&those),
            (_, other) if other.is_empty() => {}
            (_, other) => *self = Self::of(Sort::Int, self.iter().chain(other.iter())),
        }
    }

    /// Keeps the members that are in another set, or those that are not.
    #[inline]
    fn keep(&mut self, other: &Self, inside: bool) {
        match (self, other) {
            (Self::Bits(these), Self::Bits(those)) => these.keep(|at| those.word(at) ^ outside(inside)),
            (this, _) => this.retain(|member| other.has(member) == inside),
        }
    }

    #[inline]
    fn retain(&mut self, mut test: impl FnMut(i64) -> bool) {
        match self {
            Self::Bits(bits) => bits.retain(test),
            Self::Numbers(numbers) => numbers.retain(|member| test(*member)),
        }
    }
}

/// What turns a word of a set into one of its complement, unless `inside`.
#[inline]
fn outside(inside: bool) -> u64 {
    u64::from(inside).wrapping_sub(1)
}

/// Whether a set is large, can't fault, and is quick to ask about a candidate.
fn is_better_asked(set: &Expr) -> bool {
    matches!(set.kind, ExprKind::Tiles(_) | ExprKind::Faces(_) | ExprKind::Constant(_) | ExprKind::Kinds(_))
}

impl Run<'_> {
    #[inline]
    fn tile_word(&self, tiles: TileSet, at: usize) -> u64 {
        let all = self.m.state.tiles(self.program);
        let (mut left, mut word) = (tiles.0 & (u64::MAX >> (64 - all.len())), 0);
        while left != 0 {
            word |= all[left.trailing_zeros() as usize][at];
            left &= left - 1;
        }
        word
    }

    #[inline]
    fn is_present_of(&self, who: i64, kinds: KindSet) -> bool {
        let mover = self.mover(who);
        mover.body.len > 0 && kinds.has(mover.kind)
    }

    #[inline]
    fn movers_of(&mut self, kinds: KindSet) -> Bits {
        let movers = &self.m.state.movers;
        self.meter.work += movers.len() as u64 / 4;
        let mut bits = Bits::default();
        for (at, run) in movers.chunks(64).enumerate() {
            bits.add_word(
                at,
                run.iter()
                    .rfold(0, |word, each| word << 1 | u64::from((each.body.len > 0) & kinds.has(each.kind))),
            );
        }
        bits
    }

    pub fn list(&mut self, set: &Expr) -> Set {
        let (sort, words) = (set.ty.sort(), 0..self.program.board.len());
        match &set.kind {
            ExprKind::Constant(id) => self.program.constants[*id].clone(),
            ExprKind::Local(local) => {
                let mut set = self.m.sets[*local].clone();
                if let Sort::Mover(_) = sort {
                    set.retain(|who| self.is_present_of(who, KindSet::ALL));
                }
                set
            }
            ExprKind::Variable(id, owner) => {
                let (mask, values) =
                    (self.read(*id, owner.as_deref(), &set.span), &self.world.variables[*id].values);
                Set::of(
                    sort,
                    (0..values.count() as u64).filter(|bit| mask >> bit & 1 == 1).map(|bit| values.nth(bit)),
                )
            }
            &ExprKind::Tiles(tiles) => {
                self.meter.work += words.len() as u64 / 2;
                Set::Bits(Bits::of_words(words, |at| self.tile_word(tiles, at)))
            }
            ExprKind::Faces(faces) => {
                let tile = |face: &u32| self.rules.faces[*face as usize].tile;
                let tiles = (tile(faces.start())..=tile(faces.end()))
                    .fold(TileSet::NONE, |all, id| all | TileSet::only(id));
                let cells = Bits::of_words(words, |at| self.tile_word(tiles, at));
                self.meter.work += cells.len() as u64;
                Set::Bits(cells.iter().filter(|&cell| faces.contains(&self.face(cell))).collect())
            }
            ExprKind::Kinds(kinds) => Set::Bits(self.movers_of(*kinds)),
            ExprKind::List(members)
                if let ([only], Sort::Cell(_) | Sort::Mover(_)) = (&members[..], sort) =>
            {
                let only = self.one(only);
                let is_gone = matches!(sort, Sort::Mover(_)) && self.is_present(&only) == 0;
                if is_gone { Set::default() } else { self.singleton(only) }
            }
            ExprKind::List(members) => {
                let is_mover = matches!(sort, Sort::Mover(_));
                let each = members.iter().filter_map(|member| {
                    Some(self.one(member)).filter(|one| !is_mover || self.is_present(one) == 1)
                });
                Set::of(sort, each)
            }
            ExprKind::Range(least, most) => {
                let (least, most) = (self.scalar(least), self.scalar(most));
                if !self.is_dead && most.saturating_sub(least) >= LONGEST_RANGE {
                    self.give_up(Limit::from(Ceiling::Members).at(&set.span));
                }
                let numbers: Numbers = (least..=most).take_while(|_| !self.is_dead).collect();
                self.spend(numbers.len() / 4);
                Set::Numbers(numbers)
            }
            ExprKind::Combine(SetOp::Union, a, b) => {
                let mut members = self.items(a);
                members.unite(self.items(b));
                members
            }
            ExprKind::Combine(op, a, b) => self.narrowed(a, b, *op == SetOp::Intersection),
            ExprKind::Filter(local, members, condition) => self.filter(*local, members, condition),
            ExprKind::Gather(local, members, body) => self.gather_over(*local, members, body),
            ExprKind::If(condition, then, otherwise) => {
                let chosen = if self.scalar(condition) != 0 { then } else { otherwise };
                self.items(chosen)
            }
            ExprKind::Let(local, value, body) => {
                self.define(*local, value, Lifetime::Expression);
                self.items(body)
            }
            ExprKind::Unary(Unary::Cover, _) if let Some(cell) = self.only_cell(set) => {
                Set::Bits(Bits::only(cell))
            }
            ExprKind::Unary(Unary::Cover, movers) => {
                let (movers, mut cells) = (self.items(movers), Bits::default());
                for who in movers.iter() {
                    self.m
                        .state
                        .cells(&self.m.state.movers[who as MoverId].body)
                        .iter()
                        .for_each(|&cell| cells.insert(cell));
                    self.meter.work += 1;
                }
                Set::Bits(cells)
            }
            ExprKind::Unary(Unary::Neighbours, cell) => {
                let (cell, board) = (self.scalar(cell), &self.world.board);
                let open = self.rules.ways.directions().iter().filter(|&&way| !board.is_fenced(cell, way));
                self.meter.work += 4;
                Set::Bits(open.map(|&way| board.shift(cell, way)).filter(|&near| near != EDGE).collect())
            }
            ExprKind::Unary(Unary::Sides, of) => {
                let of = Offset::from_code(self.scalar(of));
                Set::of(sort, self.rules.ways.sides(of).map(Offset::code))
            }
            ExprKind::Binary(Binary::Touching, movers, cells) => {
                let (cells, mut found) = (self.items(cells), Bits::default());
                cells.iter().for_each(|cell| self.m.state.each_on(cell, |id| found.insert(id as i64)));
                self.meter.work += cells.len() as u64 / 2;
                let mut found = Set::Bits(found);
                self.keep_in(&mut found, movers, true);
                found
            }
            _ => unreachable!("a single value has the type of one"),
        }
    }

    /// The cell under a local, if a set is its cover and it has just one.
    #[inline]
    fn only_cell(&self, set: &Expr) -> Option<i64> {
        let ExprKind::Unary(Unary::Cover, movers) = &set.kind else { return None };
        let ExprKind::List(members) = &movers.kind else { return None };
        let [Expr { kind: ExprKind::Local(local), .. }] = members[..] else { return None };
        Some(self.mover(self.m.singles[local]).body).filter(|body| body.len == 1).map(|body| body.first)
    }

    /// The members of one set that are in another, or those that are not.
    #[inline]
    fn narrowed(&mut self, a: &Expr, b: &Expr, inside: bool) -> Set {
        let (listed, asked) = if inside && is_better_asked(a) { (b, a) } else { (a, b) };
        let mut members = self.items(listed);
        self.keep_in(&mut members, asked, inside);
        members
    }

    fn keep_in(&mut self, members: &mut Set, set: &Expr, inside: bool) {
        self.meter.work += 2;
        match (&mut *members, &set.kind) {
            (Set::Bits(bits), &ExprKind::Tiles(tiles)) => {
                bits.keep(|at| self.tile_word(tiles, at) ^ outside(inside))
            }
            (_, ExprKind::Constant(id)) => members.keep(&self.program.constants[*id], inside),
            (_, ExprKind::Faces(faces)) => members.retain(|cell| faces.contains(&self.face(cell)) == inside),
            (_, &ExprKind::Kinds(kinds)) => members.retain(|who| self.is_present_of(who, kinds) == inside),
            (_, ExprKind::Range(least, most)) => {
                let range = self.scalar(least)..=self.scalar(most);
                members.retain(|number| range.contains(&number) == inside);
            }
            (members, _) if members.len() == 1 => {
                members.retain(|only| (self.has(set, &only) == 1) == inside)
            }
            _ => members.keep(&self.items(set), inside),
        }
    }

    /// The bitset of a truth of every cell, if a condition asks no more than that of a member that must have it.
    #[inline]
    fn flag_asked(&self, local: LocalId, members: &Expr, condition: &Expr) -> Option<(TileSet, &[u64])> {
        let (&ExprKind::Tiles(tiles), ExprKind::Variable(id, Some(owner))) = (&members.kind, &condition.kind)
        else {
            return None;
        };
        let is_had =
            matches!(self.rules.variables[*id].owner, Owner::Cells(owners) if owners & tiles == tiles);
        (is_had && matches!(owner.kind, ExprKind::Local(asked) if asked == local))
            .then(|| (tiles, &self.m.state.flags[*id][..]))
    }

    fn filter(&mut self, local: LocalId, members: &Expr, condition: &Expr) -> Set {
        if let Some((tiles, flags)) = self.flag_asked(local, members, condition) {
            let (mut cells, words) = (Bits::of_slice(flags), flags.len());
            cells.keep(|at| self.tile_word(tiles, at));
            self.meter.work += (words / 16 + cells.window().len()) as u64;
            return Set::Bits(cells);
        }
        let mut members = self.items(members);
        members.retain(|member| {
            self.m.singles[local] = member;
            self.spend(1);
            !self.is_dead && self.scalar(condition) != 0
        });
        members
    }

    fn gather_over(&mut self, local: LocalId, members: &Expr, body: &Expr) -> Set {
        let (members, board) = (self.items(members), &self.world.board);
        let is_member = |expr: &Expr| matches!(expr.kind, ExprKind::Local(id) if id == local);
        if let (Set::Bits(cells), ExprKind::Unary(Unary::Neighbours, of)) = (&members, &body.kind)
            && is_member(of)
            && !board.is_wrapped()
            && !board.has_fences()
        {
            return Set::Bits(self.dilated(cells));
        }
        let (mut all, mut numbers) = (Bits::default(), Vec::new());
        for member in members.iter() {
            self.m.singles[local] = member;
            self.spend(1);
            match &body.kind {
                _ if self.is_dead => break,
                ExprKind::List(only) if only.len() == 1 && matches!(body.ty.sort(), Sort::Cell(_)) => {
                    all.insert(self.scalar(&only[0]));
                }
                _ => match self.items(body) {
                    Set::Bits(more) => all.unite(&more),
                    Set::Numbers(more) => numbers.extend(more),
                },
            }
        }
        if numbers.is_empty() { Set::Bits(all) } else { Set::of(Sort::Int, numbers) }
    }

    /// The neighbours of some cells of a flat board. Its margin keeps a shift from running into the next row.
    fn dilated(&mut self, cells: &Bits) -> Bits {
        if let [word] = cells.words()[..]
            && word.is_power_of_two()
        {
            let (cell, board) = (cells.last().unwrap_or(EDGE), &self.world.board);
            return self
                .rules
                .ways
                .directions()
                .iter()
                .map(|&way| board.shift(cell, way))
                .filter(|&near| near != EDGE)
                .collect();
        }
        let (stride, on_board) = (self.world.board.stride(), &self.program.board);
        let (ways, reach, window) =
            (self.rules.ways.directions(), (stride as usize + 1).div_ceil(64), cells.window());
        let window = window.start.saturating_sub(reach)..on_board.len().min(window.end + reach);
        self.meter.work += 2 * window.len() as u64;
        Bits::of_words(window, |at| {
            let from = |way: &Offset| cells.word_from(64 * at as i64 - way.rows * stride - way.cols);
            ways.iter().fold(0, |word, way| word | from(way)) & on_board[at]
        })
    }

    /// A set's members in the order that rules see.
    #[inline]
    fn ordered(&mut self, set: &Set, sort: Sort) -> SmallVec<[i64; 16]> {
        let mut members: SmallVec<_> = set.iter().collect();
        match sort {
            Sort::Direction => members.sort_by(|&a, &b| Offset::from_code(a).clockwise(Offset::from_code(b))),
            Sort::Mover(_) => self.m.state.sort_by_reading(self.program, &mut members),
            Sort::Int | Sort::Bool | Sort::Enum(_) | Sort::Cell(_) => {}
        }
        self.spend(members.len());
        members
    }

    #[inline]
    fn visit_each(&mut self, members: impl Iterator<Item = i64>, mut body: impl FnMut(&mut Self, i64)) {
        for member in members {
            self.spend(1);
            if self.is_dead {
                return;
            }
            self.scope(|s| body(s, member));
        }
    }
}

fn found(member: Option<i64>) -> Guarded<i64, i64> {
    Guarded { when: member.is_some().into(), one: member.unwrap_or(0) }
}

impl Sets for Run<'_> {
    #[inline]
    fn items(&mut self, set: &Expr) -> Set {
        self.meter.work += 3;
        if self.is_dead { Set::default() } else { self.remembered(set) }
    }

    #[inline]
    fn distinct(&mut self, set: Set) -> Set {
        set
    }

    #[inline]
    fn singleton(&mut self, mover: i64) -> Set {
        Set::Bits(Bits::only(mover))
    }

    fn has(&mut self, set: &Expr, &candidate: &i64) -> i64 {
        self.meter.work += 1;
        i64::from(match &set.kind {
            _ if self.is_dead => false,
            &ExprKind::Tiles(tiles) => self.world.is_of(self.face(candidate), tiles),
            ExprKind::Faces(faces) => faces.contains(&self.face(candidate)),
            &ExprKind::Kinds(kinds) => self.is_present_of(candidate, kinds),
            ExprKind::Constant(id) => self.program.constants[*id].has(candidate),
            ExprKind::Range(least, most) => (self.scalar(least)..=self.scalar(most)).contains(&candidate),
            ExprKind::Variable(id, owner) => {
                let mask = self.read(*id, owner.as_deref(), &set.span);
                self.world.variables[*id].values.position(candidate).is_some_and(|bit| mask >> bit & 1 == 1)
            }
            ExprKind::Unary(Unary::Cover, movers) if let ExprKind::Kinds(kinds) = movers.kind => {
                let (state, mut is_covered) = (&self.m.state, false);
                state.each_on(candidate, |id| is_covered |= kinds.has(state.movers[id].kind));
                is_covered
            }
            ExprKind::List(members) if set.ty.kinds().is_empty() => {
                members.iter().fold(false, |any, member| any | (self.scalar(member) == candidate))
            }
            ExprKind::Combine(op, a, b) => {
                match (op, self.has(a, &candidate) == 1, self.has(b, &candidate) == 1) {
                    (SetOp::Union, a, b) => a || b,
                    (SetOp::Intersection, a, b) => a && b,
                    (SetOp::Difference, a, b) => a && !b,
                }
            }
            ExprKind::If(condition, then, otherwise) => {
                let chosen = if self.scalar(condition) != 0 { then } else { otherwise };
                return self.has(chosen, &candidate);
            }
            ExprKind::Let(local, value, body) => {
                self.define(*local, value, Lifetime::Expression);
                return self.has(body, &candidate);
            }
            _ => self.items(set).has(candidate),
        })
    }

    #[inline]
    fn has_any(&mut self, set: &Expr) -> i64 {
        (!self.items(set).is_empty()).into()
    }

    #[inline]
    fn has_edge(&mut self, cells: &Set) -> i64 {
        cells.has(EDGE).into()
    }

    fn compare_sets(&mut self, op: Binary, a: &Expr, b: &Expr) -> i64 {
        if let Some(cell) = self.only_cell(a) {
            return self.has(b, &cell);
        }
        if op == Binary::Overlaps {
            return (!self.narrowed(a, b, true).is_empty()).into();
        }
        let mut members = self.items(a);
        let has_members = !members.is_empty();
        self.keep_in(&mut members, b, false);
        (has_members && members.is_empty()).into()
    }

    #[inline]
    fn count(&mut self, set: &Set) -> i64 {
        set.len() as i64
    }

    #[inline]
    fn only(&mut self, set: &Set) -> i64 {
        set.iter().next().unwrap_or(0)
    }

    fn end_of(&mut self, set: Set, sort: Sort, last: bool) -> Guarded<i64, i64> {
        let by_reading =
            |&a: &i64, &b: &i64| self.m.state.reading_order(self.program, a as MoverId, b as MoverId);
        found(match (sort, &set) {
            _ if self.is_dead => None,
            (Sort::Mover(_), _) if last => set.iter().max_by(by_reading),
            (Sort::Mover(_), _) => set.iter().min_by(by_reading),
            (Sort::Cell(_), Set::Bits(cells)) if last => cells.last(),
            (Sort::Cell(_), _) => set.iter().next(),
            _ if last => self.ordered(&set, sort).last().copied(),
            _ => self.ordered(&set, sort).first().copied(),
        })
    }

    #[inline]
    fn nth(&mut self, set: Set, sort: Sort, at: i64) -> Guarded<i64, i64> {
        found(usize::try_from(at).ok().and_then(|at| self.ordered(&set, sort).get(at).copied()))
    }

    #[inline]
    fn each_candidate(&mut self, set: Set, mut body: impl FnMut(&mut Self, Guarded<i64, i64>)) {
        self.visit_each(set.iter(), |s, one| body(s, Guarded { when: 1, one }));
    }

    fn each_in_set(&mut self, set: Set, sort: Sort, body: Visit<Self>) {
        if let Sort::Cell(_) = sort {
            return self.visit_each(set.iter(), body);
        }
        let members = self.ordered(&set, sort);
        self.visit_each(members.iter().copied(), body);
    }

    #[inline]
    fn each_listed(&mut self, set: Set, body: Visit<Self>) {
        self.visit_each(set.iter(), body);
    }
}
