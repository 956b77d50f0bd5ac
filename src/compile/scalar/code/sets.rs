//! Sets that are read off the position or spelled out, and their combinations.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::numbers::Definition;
use super::{Compiler, Node, Number, SetNode, Test};
use crate::budget::{Ceiling, Limit};
use crate::compile::scalar::Run;
use crate::compile::scalar::arena::{Bitset, Set, is_bitset};
use crate::diagnostic::Span;
use crate::rules::{
    Binary, Expr, ExprKind, FaceId, KindSet, LocalId, Offset, SetOp, Sort, TileSet, Unary, VariableId,
};
use crate::world::LONGEST_RANGE;

impl Compiler<'_> {
    pub fn set(&mut self, set: &Expr) -> Node {
        let (program, sort) = (self.program, set.ty.sort());
        self.work += 1;
        match &set.kind {
            &ExprKind::Constant(id) => Box::new(Fixed(self.constant(id, sort))),
            &ExprKind::Local(local) if let Sort::Mover(kinds) = sort => Box::new(HeldMovers(local, kinds)),
            &ExprKind::Local(local) => Box::new(Held(local)),
            &ExprKind::Variable(id, ref owner) => {
                Box::new(Masked(id, self.variable(id, owner.as_deref(), set.span.clone())))
            }
            &ExprKind::Tiles(tiles) => self.tiles(tiles),
            ExprKind::Faces(faces) => {
                let tile = |face: &FaceId| program.rules.faces[*face as usize].tile;
                let tiles = (tile(faces.start())..=tile(faces.end())).map(TileSet::only);
                Box::new(Faces(faces.clone(), self.tiles(tiles.fold(TileSet::NONE, |all, more| all | more))))
            }
            &ExprKind::Kinds(kinds) => Box::new(Kinds(kinds)),
            ExprKind::List(members) => match (&members[..], sort) {
                ([only], Sort::Cell(_)) => Box::new(OneCell(self.number(only))),
                ([only], Sort::Mover(_)) => Box::new(OneMover(self.number(only))),
                _ => Box::new(Listed(sort, members.iter().map(|member| self.number(member)).collect())),
            },
            ExprKind::Range(least, most) => {
                Box::new(Between(self.number(least), self.number(most), set.span.clone()))
            }
            ExprKind::Combine(op, a, b) => Box::new(Combined(*op, self.set(a), self.set(b))),
            ExprKind::If(condition, a, b) => {
                Box::new(Indirect::If(self.number(condition), self.set(a), self.set(b)))
            }
            ExprKind::Let(local, value, body) => {
                Box::new(Indirect::Let(self.definition(*local, value), self.set(body)))
            }
            ExprKind::Unary(Unary::Sides, way) => Box::new(Sides(self.number(way))),
            ExprKind::Filter(local, members, body) | ExprKind::Gather(local, members, body) => {
                self.over(set, *local, members, body)
            }
            ExprKind::Flood(wanted, sets) => self.flooded(*wanted, sets),
            ExprKind::Unary(Unary::Cover, movers) => self.cover(movers),
            ExprKind::Unary(Unary::Neighbours, cell) => self.around(cell),
            ExprKind::Binary(Binary::Touching, movers, cells) => self.touching(movers, cells),
            _ => unreachable!("a single value has the type of one"),
        }
    }

    fn constant(&mut self, id: usize, sort: Sort) -> Set {
        let (members, arena) = (self.program.world.constants[id].members().iter().copied(), &mut self.arena);
        *self.constants.entry(id).or_insert_with(|| {
            if !is_bitset(sort) {
                return arena.list(members);
            }
            let mut bits = Bitset::default();
            members.for_each(|member| bits.insert(member));
            arena.drain(&mut bits)
        })
    }

    fn tiles(&mut self, tiles: TileSet) -> Node {
        let (program, arena) = (self.program, &mut self.arena);
        if program.layout.terrain.is_some() {
            return Box::new(Tiles(tiles));
        }
        let list = || arena.bits(0..program.board.len(), program.words_of(&program.tiles, tiles));
        Box::new(Fixed(*self.tiles.entry(tiles).or_insert_with(list)))
    }
}

/// The methods of a set that is quick both to list and to ask.
macro_rules! always_quick {
    () => {
        fn is_askable(&self, _: &Run) -> bool {
            true
        }

        fn is_wordwise(&self, _: &Run) -> bool {
            true
        }
    };
}

struct Fixed(Set);

impl SetNode for Fixed {
    always_quick!();

    fn list(&self, _: &mut Run) -> Set {
        self.0
    }
}

struct Held(LocalId);

impl SetNode for Held {
    always_quick!();

    fn list(&self, run: &mut Run) -> Set {
        run.m.sets[self.0]
    }
}

/// Those that have gone since it was bound are no members.
struct HeldMovers(LocalId, KindSet);

impl SetNode for HeldMovers {
    always_quick!();

    fn list(&self, run: &mut Run) -> Set {
        Kinds(self.1).within(run, run.m.sets[self.0])
    }

    fn has(&self, run: &mut Run, who: i64) -> bool {
        run.m.arena.has(run.m.sets[self.0], who) && run.is_present_of(who, self.1)
    }
}

struct Kinds(KindSet);

impl SetNode for Kinds {
    always_quick!();

    fn list(&self, run: &mut Run) -> Set {
        let state = &run.m.state;
        run.m.arena.bits(0..state.movers.len().div_ceil(64), |at| state.kind_word(self.0, at))
    }

    fn has(&self, run: &mut Run, who: i64) -> bool {
        run.is_present_of(who, self.0)
    }

    #[inline]
    fn within(&self, run: &mut Run, movers: Set) -> Set {
        let state = &run.m.state;
        run.m.arena.masked(movers, |at| state.kind_word(self.0, at))
    }

    fn lone_mover(&self, run: &Run) -> Option<i64> {
        let word = (run.m.state.movers.len() <= 64).then(|| run.m.state.kind_word(self.0, 0))?;
        word.is_power_of_two().then(|| word.trailing_zeros().into())
    }
}

struct Tiles(TileSet);

impl SetNode for Tiles {
    always_quick!();

    fn list(&self, run: &mut Run) -> Set {
        let words = run.program.board.len();
        run.meter.work += words as u64 / 2;
        run.m.arena.bits(0..words, run.m.state.tile_words(run.program, self.0))
    }

    fn has(&self, run: &mut Run, cell: i64) -> bool {
        run.world.is_of(run.face(cell), self.0)
    }

    fn within(&self, run: &mut Run, cells: Set) -> Set {
        run.meter.work += cells.window().len() as u64 / 2;
        run.m.arena.masked(cells, run.m.state.tile_words(run.program, self.0))
    }
}

/// With the cells of their tiles.
struct Faces(RangeInclusive<FaceId>, Node);

impl SetNode for Faces {
    fn list(&self, run: &mut Run) -> Set {
        let cells = self.1.list(run);
        self.within(run, cells)
    }

    fn has(&self, run: &mut Run, cell: i64) -> bool {
        self.0.contains(&run.face(cell))
    }

    fn within(&self, run: &mut Run, cells: Set) -> Set {
        run.kept(cells, |run, cell| self.has(run, cell))
    }

    fn is_askable(&self, _: &Run) -> bool {
        true
    }
}

/// The cells of some tiles that have a truth, which is kept as a bitset.
pub struct Flagged(pub VariableId, pub TileSet);

impl SetNode for Flagged {
    always_quick!();

    fn list(&self, run: &mut Run) -> Set {
        let (window, state) = (run.m.state.flags[self.0].window(), &run.m.state);
        let (flags, tiles) = (&state.flags[self.0], state.tile_words(run.program, self.1));
        run.meter.work += window.len() as u64 / 2;
        run.m.arena.bits(window, |at| flags.word(at) & tiles(at))
    }

    fn has(&self, run: &mut Run, cell: i64) -> bool {
        run.m.state.flags[self.0].has(cell) && Tiles(self.1).has(run, cell)
    }

    fn within(&self, run: &mut Run, cells: Set) -> Set {
        let (flags, tiles) = (&run.m.state.flags[self.0], run.m.state.tile_words(run.program, self.1));
        run.meter.work += cells.window().len() as u64 / 2;
        run.m.arena.masked(cells, |at| flags.word(at) & tiles(at))
    }
}

/// A variable that keeps a set as a mask of its values.
struct Masked(VariableId, Number);

impl SetNode for Masked {
    fn list(&self, run: &mut Run) -> Set {
        let (mask, values) = (self.1.of(run), &run.world.variables[self.0].values);
        let bits = (0..values.count() as u64).filter(|bit| mask >> bit & 1 == 1);
        run.m.arena.sorted(&mut bits.map(|bit| values.nth(bit)).collect::<SmallVec<[_; 16]>>())
    }

    fn has(&self, run: &mut Run, candidate: i64) -> bool {
        let mask = self.1.of(run);
        run.world.variables[self.0].values.position(candidate).is_some_and(|bit| mask >> bit & 1 == 1)
    }
}

struct OneCell(Number);

impl SetNode for OneCell {
    fn list(&self, run: &mut Run) -> Set {
        Set::only(self.0.of(run))
    }

    fn has(&self, run: &mut Run, cell: i64) -> bool {
        self.0.of(run) == cell
    }
}

struct OneMover(Number);

impl SetNode for OneMover {
    fn list(&self, run: &mut Run) -> Set {
        let who = self.0.of(run);
        if run.is_present_of(who, KindSet::ALL) { Set::only(who) } else { Set::default() }
    }

    fn lone_mover(&self, run: &Run) -> Option<i64> {
        if let Number::Local(local) = self.0 { Some(run.m.singles[local]) } else { None }
    }
}

struct Listed(Sort, Vec<Number>);

impl Listed {
    fn member(&self, run: &mut Run, number: &Number) -> Option<i64> {
        let one = number.of(run);
        (!matches!(self.0, Sort::Mover(_)) || run.is_present_of(one, KindSet::ALL)).then_some(one)
    }
}

impl SetNode for Listed {
    fn list(&self, run: &mut Run) -> Set {
        let mut found: SmallVec<[_; 8]> = self.1.iter().filter_map(|each| self.member(run, each)).collect();
        if !is_bitset(self.0) {
            return run.m.arena.sorted(&mut found);
        }
        found.iter().for_each(|&member| run.m.loose.insert(member));
        run.m.arena.drain(&mut run.m.loose)
    }

    fn has(&self, run: &mut Run, candidate: i64) -> bool {
        self.1.iter().fold(false, |any, each| any | (self.member(run, each) == Some(candidate)))
    }
}

struct Between(Number, Number, Span);

impl SetNode for Between {
    fn list(&self, run: &mut Run) -> Set {
        let (least, most) = (self.0.of(run), self.1.of(run));
        if !run.is_dead && most.saturating_sub(least) >= LONGEST_RANGE {
            run.give_up(Limit::from(Ceiling::Members).at(&self.2));
        }
        let numbers = if run.is_dead { Set::default() } else { run.m.arena.list(least..=most) };
        run.spend(numbers.window().len() / 4);
        numbers
    }

    fn has(&self, run: &mut Run, number: i64) -> bool {
        (self.0.of(run)..=self.1.of(run)).contains(&number)
    }

    fn within(&self, run: &mut Run, numbers: Set) -> Set {
        let range = self.0.of(run)..=self.1.of(run);
        run.kept(numbers, |_, number| range.contains(&number))
    }
}

struct Sides(Number);

impl SetNode for Sides {
    fn list(&self, run: &mut Run) -> Set {
        let way = Offset::from_code(self.0.of(run));
        run.m.arena.sorted(&mut run.rules.ways.sides(way).map(Offset::code))
    }
}

struct Combined(SetOp, Node, Node);

impl SetNode for Combined {
    fn list(&self, run: &mut Run) -> Set {
        let members = self.1.list(run);
        if self.0 == SetOp::Union {
            let more = self.2.list(run);
            return run.union(members, more);
        }
        let shared = self.2.within(run, members);
        if self.0 == SetOp::Intersection { shared } else { run.sift(members, shared, false) }
    }

    fn has(&self, run: &mut Run, candidate: i64) -> bool {
        match (self.0, self.1.has(run, candidate), self.2.has(run, candidate)) {
            (SetOp::Union, a, b) => a | b,
            (SetOp::Intersection, a, b) => a & b,
            (SetOp::Difference, a, b) => a & !b,
        }
    }

    fn within(&self, run: &mut Run, members: Set) -> Set {
        let in_first = self.1.within(run, members);
        let undecided = if self.0 == SetOp::Union { run.sift(members, in_first, false) } else { in_first };
        let in_second = self.2.within(run, undecided);
        match self.0 {
            SetOp::Union => run.union(in_first, in_second),
            SetOp::Intersection => in_second,
            SetOp::Difference => run.sift(in_first, in_second, false),
        }
    }

    fn is_askable(&self, run: &Run) -> bool {
        self.1.is_askable(run) && self.2.is_askable(run)
    }

    fn is_wordwise(&self, run: &Run) -> bool {
        self.1.is_wordwise(run) && self.2.is_wordwise(run)
    }
}

/// A set that comes down to another.
enum Indirect {
    If(Number, Node, Node),
    Let(Definition, Node),
}

impl Indirect {
    #[inline(always)]
    fn enter(&self, run: &mut Run) -> &dyn SetNode {
        match self {
            Self::If(condition, then, _) if condition.of(run) != 0 => &**then,
            Self::If(.., otherwise) => &**otherwise,
            Self::Let(definition, body) => {
                definition.bind(run);
                &**body
            }
        }
    }
}

impl SetNode for Indirect {
    fn list(&self, run: &mut Run) -> Set {
        self.enter(run).list(run)
    }

    fn has(&self, run: &mut Run, candidate: i64) -> bool {
        self.enter(run).has(run, candidate)
    }

    fn within(&self, run: &mut Run, members: Set) -> Set {
        self.enter(run).within(run, members)
    }

    fn has_members(&self, run: &mut Run) -> bool {
        self.enter(run).has_members(run)
    }

    fn find(&self, run: &mut Run, test: Test) -> bool {
        self.enter(run).find(run, test)
    }

    fn occupants(&self, run: &mut Run) -> Set {
        self.enter(run).occupants(run)
    }
}
