//! Variables of which more, or less, is never worse: a simulation relation (Torralba and Hoffmann, 2015), read off the
//! rules. Two games differ in one number. Whatever move the worse can make, the better can, and it stays no worse.
//!
//! Every mention of the variable must be one that is allowed here, so any other construct rules it out.

use rustc_hash::FxHashSet;

use super::dominance::is_illegal_if_blocked;
use super::effects::EffectSummary;
use super::layout::{Domain, Layout, Source};
use super::pipeline::Prepared;
use super::{Machine, Reason, check};
use crate::rules::{
    Binary, COST, Event, Expr, ExprKind, MOVES, Place, Rules, SetOp, Stmt, StmtKind, Type, Unary, VariableId,
};
use crate::search::{Field, Ranking, Timer};
use crate::world::{Values, World};

/// On a larger board, a table of hints would take too much room.
const MAX_HINTS: u64 = 1 << 22;

impl Machine<'_> {
    /// The widest number whose values are ranked, and the evidence. `starts` are keys.
    pub fn ranking(&self, starts: &[u64]) -> Result<(Ranking, String), Reason> {
        let (layout, prepared) = self.layout().zip(self.prepared.as_ref()).ok_or("the simulator ran")?;
        let rules = &*prepared.rules;
        let mut found = Vec::from_iter(layout.counters.iter().map(|&(measure, part)| {
            let words = format!("less of `{}` is never worse", rules.measures[measure].name);
            (Ranking { field: layout.field(part), more_is_better: false }, words)
        }));
        for (field, pair) in Pair::all(self.world, prepared, layout) {
            let (name, more_is_better) = (&rules.variables[pair.variable].name, pair.better == Trend::Up);
            let ranking = Ranking { field, more_is_better };
            if pair.is_resource() {
                found.push((
                    ranking,
                    format!("{} of `{name}` is never worse", ["less", "more"][usize::from(more_is_better)]),
                ));
            } else if starts_alike(field, starts, layout.width) && (pair.is_ratchet() || pair.is_greatest()) {
                found.push((ranking, format!("all that is paid for is the change in `{name}`")));
            }
        }
        found.retain(|(ranking, _)| ranking.field.bits > 0);
        found
            .into_iter()
            .max_by_key(|(ranking, _)| ranking.field.bits)
            .ok_or("of no number is more, or less, always better")
    }

    /// A variable that counts the moves, and with whose rising ever more is allowed.
    pub fn timer(&self, starts: &[u64]) -> Result<(Timer, String), Reason> {
        let (layout, prepared) = self.layout().zip(self.prepared.as_ref()).ok_or("the simulator ran")?;
        let counts_moves = prepared.rules.minimize == [MOVES] && self.weights() == (1, 1);
        check(counts_moves, "the cheapest way to a place may not be the earliest")?;
        let is_timer = |(time, pair): &(Field, Pair)| {
            (1..=40).contains(&time.bits) && starts_alike(*time, starts, layout.width) && pair.is_timer()
        };
        let found = Pair::all(self.world, prepared, layout).find(is_timer);
        let (time, pair) = found.ok_or("no variable counts the moves, and only allows more as it rises")?;
        let words = format!("what `{}` has opened stays open", prepared.rules.variables[pair.variable].name);
        Ok((
            Timer { time, end: (pair.range.1 - pair.range.0) as u64, hints: self.numbers_underfoot(layout) },
            words,
        ))
    }

    /// The place of the first mover, and the number that the tile there was drawn with.
    fn numbers_underfoot(&self, layout: &Layout) -> Option<(Field, Vec<i64>)> {
        let (part, world) = (layout.slots.first()?.cells[0], self.world);
        let places = Some(&layout.parts[part].domain).filter(|places| places.last_code() < MAX_HINTS)?;
        let number = |code| world.rules.faces[world.board.face(places.decode(code)) as usize].value;
        Some((layout.field(part), (0..=places.last_code()).map(number).collect()))
    }
}

fn starts_alike(field: Field, starts: &[u64], width: usize) -> bool {
    starts.chunks(width).all(|start| field.get(start) == field.get(starts))
}

/// How a value in the better game stands to that in the worse. A set goes by inclusion, and truth is above falsehood.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trend {
    Flat,
    Up,
    Down,
}

impl Trend {
    fn opposite(self) -> Self {
        match self {
            Self::Flat => Self::Flat,
            Self::Up => Self::Down,
            Self::Down => Self::Up,
        }
    }

    fn with(self, other: Self) -> Option<Self> {
        if self == Self::Flat { Some(other) } else { [Self::Flat, self].contains(&other).then_some(self) }
    }
}

/// The least and the greatest that a number can be.
type Bounds = (i128, i128);
const ANY_NUMBER: Bounds = (i64::MIN as i128, i64::MAX as i128);

/// The parts of the rules, by address, that may mention or set the variable.
#[derive(Default)]
struct Allowed {
    exprs: FxHashSet<*const Expr>,
    stmts: FxHashSet<*const Stmt>,
}

impl Allowed {
    fn expr(&mut self, expr: &Expr) {
        expr.walk(&mut |part| _ = self.exprs.insert(part));
    }

    fn stmt(&mut self, stmt: &Stmt) {
        self.stmts.insert(stmt);
        stmt.each_expr(|expr| self.expr(expr));
    }
}

/// Two games that differ in one variable.
struct Pair<'a> {
    world: &'a World,
    prepared: &'a Prepared,
    rules: &'a Rules,
    variable: VariableId,
    range: Bounds,
    better: Trend,
}

impl<'a> Pair<'a> {
    fn all(
        world: &'a World,
        prepared: &'a Prepared,
        layout: &'a Layout,
    ) -> impl Iterator<Item = (Field, Self)> {
        let rules = &*prepared.rules;
        let number = move |(variable, source): (usize, &Source)| {
            let &Source::StateVariable(part) = source else { return None };
            let Domain::Range(range) = layout.parts[part].domain else { return None };
            let declared = &rules.variables[variable];
            (!declared.is_set && matches!(declared.domain, crate::rules::Domain::Range(..))).then(|| {
                let range = (range.lo.into(), range.hi.into());
                [Trend::Up, Trend::Down].map(|better| {
                    (layout.field(part), Self { world, prepared, rules, variable, range, better })
                })
            })
        };
        layout.globals.iter().enumerate().filter_map(number).flatten()
    }

    /// Whether it only ever decides what is forbidden, and every new value keeps the order of the old.
    fn is_resource(&self) -> bool {
        let (rules, mut allowed) = (self.rules, self.conditions(true));
        let (mut is_reset, mut is_reset_in_a_move) = (false, false);
        for block in rules.blocks().filter(|&block| !std::ptr::eq(block, &rules.at_start)) {
            for outer in block {
                outer.walk(&mut |stmt| {
                    let Some(value) = self.assigned(stmt).filter(|value| self.keeps_order(value)) else {
                        return;
                    };
                    allowed.stmt(stmt);
                    is_reset |= !self.is_shift(value);
                    is_reset_in_a_move |= !self.is_shift(value) && !std::ptr::eq(block, &rules.after_move);
                });
            }
        }
        self.has_only(&allowed)
            && (!is_reset || !self.compares_positions())
            && (!is_reset_in_a_move || self.can_skip_a_move())
    }

    /// Whether it only ever gets worse, and the cost is by how much. The better game pays the difference at most.
    fn is_ratchet(&self) -> bool {
        let (rules, mut allowed) = (self.rules, self.conditions(true));
        let mut blocks: Vec<(Option<&Expr>, &[Stmt])> =
            Vec::from_iter(rules.blocks().map(|block| (None, &block[..])));
        blocks.extend(rules.rules.iter().map(|rule| (rule.guard.as_ref(), &rule.body[..])));
        rules.walk_stmts(&mut |stmt| {
            if let StmtKind::If(condition, then, otherwise) = &stmt.kind {
                blocks.push((otherwise.is_empty().then_some(condition), then));
            }
        });
        for (condition, block) in blocks {
            for [pay, assign] in block.array_windows() {
                let (StmtKind::Pay(amount), Some(value)) = (&pay.kind, self.assigned(assign)) else {
                    continue;
                };
                let condition =
                    condition.filter(|each| block.len() == 2 && self.is_rise_to(value, each, amount));
                if condition.is_some() || self.is_clamp(value, amount) {
                    condition.inspect(|condition| allowed.expr(condition));
                    [pay, assign].into_iter().for_each(|stmt| allowed.stmt(stmt));
                }
            }
        }
        let mut is_all = rules.moves.iter().all(|each| matches!(each.cost.kind, ExprKind::Literal(0)));
        rules.walk_stmts(&mut |stmt| {
            is_all &=
                !matches!(stmt.kind, StmtKind::Pay(_)) || allowed.stmts.contains(&std::ptr::from_ref(stmt));
        });
        let is_cost = rules.minimize == [COST] && rules.measures[COST].counts_when.is_none();
        is_cost
            && is_all
            && self.has_only(&allowed)
            && !self.compares_positions()
            && self.has_no_unseen_writes()
    }

    /// Whether it is the greatest value so far, and that is all that is minimized. No rule can read it.
    fn is_greatest(&self) -> bool {
        let rules = &self.world.rules;
        let is_kept_here =
            |id: usize| rules.measures[id].total.is_some_and(|total| total.variable == self.variable);
        self.better == Trend::Down
            && rules.idle_costs.iter().any(|&(id, _)| rules.minimize == [id] && is_kept_here(id))
    }

    /// Whether every turn that doesn't end the game adds one, and it decides nothing but what is forbidden.
    fn is_timer(&self) -> bool {
        let is_tick = |stmt: &&Stmt| {
            let sum = self.assigned(stmt).and_then(|value| operands(value, Binary::Add));
            let is_one = |by: &Expr| matches!(by.kind, ExprKind::Literal(1));
            sum.is_some_and(|[a, b]| (self.is_it(a) && is_one(b)) || (is_one(a) && self.is_it(b)))
        };
        let tick = self.rules.after_move.iter().find(is_tick);
        // The total of `moves` ticks with no statement, and stays at its last value.
        let is_total = self.rules.measures[MOVES].total.is_some_and(|total| {
            total.variable == self.variable && self.world.constants[total.period].members() == [1]
        });
        let mut allowed = self.conditions(false);
        let opens = self
            .rules
            .mentions_among(&|part| self.is_it(part) && allowed.exprs.contains(&std::ptr::from_ref(part)));
        tick.inspect(|tick| allowed.stmt(tick));
        let is_other = |part: &Expr| self.is_it(part) && !allowed.exprs.contains(&std::ptr::from_ref(part));
        let only_ticks = match tick {
            Some(_) => self.has_only(&allowed),
            None => is_total && !self.rules.mentions_among(&is_other),
        };
        self.better == Trend::Up && opens && only_ticks
    }

    /// Whether a statement sets it, and nothing else sets or reads it.
    fn has_only(&self, allowed: &Allowed) -> bool {
        let (mut at_start, mut is_set, mut holds) = (Allowed::default(), false, true);
        self.rules.at_start.iter().for_each(|outer| outer.walk(&mut |stmt| at_start.stmt(stmt)));
        self.rules.walk_stmts(&mut |stmt| {
            if self.assigned(stmt).is_some() && !at_start.stmts.contains(&std::ptr::from_ref(stmt)) {
                (is_set, holds) = (true, holds && allowed.stmts.contains(&std::ptr::from_ref(stmt)));
            }
        });
        let is_allowed = |part: &Expr| {
            [allowed, &at_start].iter().any(|each| each.exprs.contains(&std::ptr::from_ref(part)))
        };
        is_set && holds && !self.rules.mentions_among(&|part| self.is_it(part) && !is_allowed(part))
    }

    /// The conditions that forbid no more in the better game, and perhaps those that win no less.
    fn conditions(&self, with_wins: bool) -> Allowed {
        let (rules, mut allowed) = (self.rules, Allowed::default());
        let stops = is_illegal_if_blocked(rules, &self.prepared.summary, &self.prepared.drawn);
        let forbids = |block: &[Stmt], stops: bool| match block.first().map(|first| &first.kind) {
            Some(StmtKind::Fail | StmtKind::Lose) => true,
            Some(StmtKind::Stop) => stops,
            _ => false,
        };
        let mut allow = |expr: &Expr, wanted: Trend| {
            if self.trend(expr) == Some(wanted) {
                allowed.expr(expr);
            }
        };
        let guards = rules.moves.iter().filter_map(|each| each.guard.as_ref());
        guards.chain(rules.wins.iter().filter(|_| with_wins)).for_each(|expr| allow(expr, Trend::Up));
        rules.losses.iter().for_each(|loss| allow(loss, Trend::Down));
        let of_rules = rules.rules.iter().map(|rule| (&rule.body, stops && rule.event == Event::Meets));
        for (rule, _) in
            rules.rules.iter().zip(of_rules.clone()).filter(|(_, (body, stops))| forbids(body, *stops))
        {
            rule.head().for_each(|part| allow(part, Trend::Down));
        }
        let others = rules.moves.iter().map(|each| &each.body).chain([&rules.after_move]);
        for (block, stops) in of_rules.chain(others.map(|block| (block, false))) {
            for outer in block {
                outer.walk(&mut |stmt| match &stmt.kind {
                    StmtKind::If(condition, then, _) if forbids(then, stops) => allow(condition, Trend::Down),
                    StmtKind::If(condition, _, otherwise) if forbids(otherwise, stops) => {
                        allow(condition, Trend::Up)
                    }
                    _ => {}
                });
            }
        }
        allowed
    }

    /// A loop that runs until nothing changes would see that a new value is the old one in just one game.
    fn compares_positions(&self) -> bool {
        use StmtKind::*;
        let mut is_plain = true;
        self.rules.walk_stmts(&mut |stmt| {
            is_plain &=
                matches!(stmt.kind, Let(..) | Assign(..) | If(..) | For(..) | ForBy { .. } | Repeat(..))
                    || matches!(
                        stmt.kind,
                        Choose(..) | May(_) | Motion(_) | AtOnce(..) | Put(..) | Remove(_) | Turn(..)
                    )
                    || matches!(
                        stmt.kind,
                        Spawn { .. } | Paint { .. } | Stop | Pass | Push(_) | Fail | Win | Lose
                    )
                    || matches!(stmt.kind, Wait | Pay(_) | Say(_));
        });
        !is_plain
    }

    /// A move that only sets the variable may change nothing in the better game, which then can't make it.
    fn can_skip_a_move(&self) -> bool {
        let wins_outright =
            self.rules.blocks().flatten().any(|stmt| stmt.does(|kind| matches!(kind, StmtKind::Win)));
        self.rules.after_move.is_empty()
            && !wins_outright
            && self.prepared.summary.watched.is_empty()
            && self.has_no_unseen_writes()
    }

    fn has_no_unseen_writes(&self) -> bool {
        EffectSummary::of_stmts(self.rules, self.rules.blocks().flatten()).written
            == self.prepared.summary.written
    }

    fn is_it(&self, expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::Variable(id, _) if id == self.variable)
    }

    fn is_blind(&self, expr: &Expr) -> bool {
        !expr.mentions(&|part| self.is_it(part))
    }

    fn assigned<'s>(&self, stmt: &'s Stmt) -> Option<&'s Expr> {
        match &stmt.kind {
            StmtKind::Assign(Place::Variable(id, _), value) if *id == self.variable => Some(value),
            _ => None,
        }
    }

    /// Whether a new value is no worse in the better game, and within the range there if it is in the other.
    fn keeps_order(&self, value: &Expr) -> bool {
        match self.trend(value) {
            Some(Trend::Flat) => true,
            Some(Trend::Up) => self.better == Trend::Up && self.bounds(value).1 <= self.range.1,
            Some(Trend::Down) => self.better == Trend::Down && self.bounds(value).0 >= self.range.0,
            None => false,
        }
    }

    fn is_shift(&self, value: &Expr) -> bool {
        let from_it = |[a, b]: [&Expr; 2]| self.is_it(a) && self.is_blind(b);
        operands(value, Binary::Add).is_some_and(|[a, b]| from_it([a, b]) || from_it([b, a]))
            || operands(value, Binary::Subtract).is_some_and(from_it)
    }

    /// If an expression is by how much another value is worse than the variable, that value.
    fn excess<'e>(&self, amount: &'e Expr) -> Option<&'e Expr> {
        let [a, b] = operands(amount, Binary::Subtract).filter(|_| self.trend(amount).is_some())?;
        let (it, other) = if self.better == Trend::Down { (b, a) } else { (a, b) };
        (self.is_it(it) && self.is_blind(other)).then_some(other)
    }

    /// `if it < value { pay value - it; it = value }`, or its mirror image.
    fn is_rise_to(&self, value: &Expr, condition: &Expr, amount: &Expr) -> bool {
        let sides = operands(condition, Binary::Less).or(operands(condition, Binary::LessOrEqual));
        let sides = sides.map(|[a, b]| if self.better == Trend::Down { [a, b] } else { [b, a] });
        sides.is_some_and(|[it, other]| self.is_it(it) && are_same(other, value))
            && self.excess(amount).is_some_and(|other| are_same(other, value))
    }

    /// `pay max(0, x - it); it = max(it, x)`, or its mirror image.
    fn is_clamp(&self, value: &Expr, amount: &Expr) -> bool {
        let beside = |pair: [_; 2], is_it: &dyn Fn(&Expr) -> bool| {
            (0..2).find(|&at| is_it(pair[at])).map(|at| pair[1 - at])
        };
        let worst = if self.better == Trend::Down { Binary::Max } else { Binary::Min };
        let reached = operands(value, worst).and_then(|pair| beside(pair, &|each| self.is_it(each)));
        let paid = operands(amount, Binary::Max)
            .and_then(|pair| beside(pair, &|each| matches!(each.kind, ExprKind::Literal(0))))
            .and_then(|difference| self.excess(difference));
        reached.zip(paid).is_some_and(|(a, b)| are_same(a, b))
    }

    /// `None` unless it has a trend, and faults in both games or in neither.
    fn trend(&self, expr: &Expr) -> Option<Trend> {
        use Binary::{Add, Equal, Less, LessOrEqual, Max, Member, Min, Overlaps, Subtract, Touching, Within};
        if self.is_blind(expr) {
            return Some(Trend::Flat);
        }
        let fits = || {
            let (least, most) = self.bounds(expr);
            expr.ty == Type::INT && least >= ANY_NUMBER.0 && most <= ANY_NUMBER.1
        };
        match &expr.kind {
            ExprKind::Variable(_, None) => Some(self.better),
            ExprKind::Unary(Unary::Not, inner) => self.trend(inner).map(Trend::opposite),
            ExprKind::Unary(Unary::Any, set) => self.trend(set),
            ExprKind::Binary(Add, a, b) if fits() => self.trend(a)?.with(self.trend(b)?),
            ExprKind::Binary(Subtract, a, b) if fits() => self.trend(a)?.with(self.trend(b)?.opposite()),
            ExprKind::Binary(Less | LessOrEqual, a, b) => self.trend(a)?.opposite().with(self.trend(b)?),
            ExprKind::Binary(Equal, a, b) if self.is_it(a) => match b.kind {
                ExprKind::Literal(value) if i128::from(value) <= self.range.0 => Some(self.better.opposite()),
                ExprKind::Literal(value) if i128::from(value) >= self.range.1 => Some(self.better),
                _ => None,
            },
            ExprKind::Binary(Min | Max | Overlaps | Touching, a, b)
            | ExprKind::Combine(SetOp::Union | SetOp::Intersection, a, b) => {
                self.trend(a)?.with(self.trend(b)?)
            }
            ExprKind::And(a, b) | ExprKind::Or(a, b) if self.is_blind(a) || cannot_fault(b) => {
                self.trend(a)?.with(self.trend(b)?)
            }
            ExprKind::Binary(Member | Within, fixed, moving) | ExprKind::Filter(_, fixed, moving)
                if self.is_blind(fixed) =>
            {
                self.trend(moving)
            }
            _ => None,
        }
    }

    /// Of a sum, they may lie beyond what a number can hold.
    fn bounds(&self, expr: &Expr) -> Bounds {
        let both = |a: &Expr, b: &Expr, of: fn(Bounds, Bounds) -> Bounds| of(self.bounds(a), self.bounds(b));
        match &expr.kind {
            &ExprKind::Literal(value) => (value.into(), value.into()),
            &ExprKind::Variable(id, _)
                if let Values::Range(least, most) = self.world.variables[id].values =>
            {
                (least.into(), most.into())
            }
            ExprKind::FaceValue(tiles, _) => (self.rules.faces.iter().filter(|face| tiles.has(face.tile)))
                .fold((0, 0), |(least, most), face| {
                    (least.min(face.value.into()), most.max(face.value.into()))
                }),
            ExprKind::Unary(Unary::Abs, inner) => {
                let (least, most) = self.bounds(inner);
                (0, most.max(-least))
            }
            ExprKind::Unary(Unary::Count, _) => (0, u32::MAX.into()),
            ExprKind::Binary(Binary::Add, a, b) => both(a, b, |a, b| (a.0 + b.0, a.1 + b.1)),
            ExprKind::Binary(Binary::Subtract, a, b) => both(a, b, |a, b| (a.0 - b.1, a.1 - b.0)),
            ExprKind::Binary(Binary::Min, a, b) => both(a, b, |a, b| (a.0.min(b.0), a.1.min(b.1))),
            ExprKind::Binary(Binary::Max, a, b) => both(a, b, |a, b| (a.0.max(b.0), a.1.max(b.1))),
            _ => ANY_NUMBER,
        }
    }
}

impl Rules {
    /// Whether any expression that play can evaluate passes a test.
    pub(super) fn mentions_among(&self, test: &dyn Fn(&Expr) -> bool) -> bool {
        let mut found = false;
        self.walk_exprs(&mut |part| found |= test(part));
        found
    }
}

fn operands(expr: &Expr, wanted: Binary) -> Option<[&Expr; 2]> {
    match &expr.kind {
        ExprKind::Binary(op, a, b) if *op == wanted => Some([a, b]),
        _ => None,
    }
}

/// Whether it may be skipped in one game and not in the other.
fn cannot_fault(expr: &Expr) -> bool {
    use Binary::{Equal, Less, LessOrEqual, Member, Overlaps, Touching, Within};
    use ExprKind::{And, Constant, Faces, Kinds, List, Literal, Local, Or, Tiles, Variable};
    !expr.mentions(&|part| {
        !(matches!(part.kind, Literal(_) | Constant(_) | Local(_) | Variable(_, None) | Tiles(_) | Faces(_))
            || matches!(part.kind, Kinds(_) | List(_) | And(..) | Or(..) | ExprKind::Combine(..))
            || matches!(part.kind, ExprKind::Unary(Unary::Not | Unary::Any | Unary::Count | Unary::Cover, _))
            || matches!(
                part.kind,
                ExprKind::Binary(Equal | Less | LessOrEqual | Member | Within | Overlaps | Touching, ..)
            ))
    })
}

/// Whether two expressions are spelled alike.
fn are_same(a: &Expr, b: &Expr) -> bool {
    use ExprKind::{FaceValue, Heading, Kinds, Literal, Local, Variable};
    let are_heads_same = match (&a.kind, &b.kind) {
        (Literal(a), Literal(b)) => a == b,
        (Local(a), Local(b)) | (Variable(a, _), Variable(b, _)) => a == b,
        (FaceValue(a, _), FaceValue(b, _)) | (Kinds(a), Kinds(b)) => a == b,
        (ExprKind::Unary(a, _), ExprKind::Unary(b, _)) => a == b,
        (ExprKind::Binary(a, ..), ExprKind::Binary(b, ..)) => a == b,
        (Heading, Heading) => true,
        _ => false,
    };
    let [of_a, of_b] = [a, b].map(|expr| {
        let mut operands = Vec::new();
        expr.each_operand(|operand| operands.push(operand));
        operands
    });
    are_heads_same && of_a.len() == of_b.len() && of_a.into_iter().zip(of_b).all(|(a, b)| are_same(a, b))
}
