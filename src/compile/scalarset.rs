//! Whether the rules treat all columns alike, or all rows: a line's number must be a *scalarset* (Ip and Dill, 1996).
//!
//! It may be picked from all of them, compared for equality, and used to name cells. The order of a set may be seen
//! only within one line. Whatever is not listed here rules the symmetry out.

use rustc_hash::FxHashMap;

use crate::rules::{
    Binary, Expr, ExprKind, LocalId, Move, Offset, Owner, Place, Rules, SetOp, Sort, Stmt, StmtKind, Unary,
};
use crate::world::EDGE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    Columns,
    Rows,
}

/// Of a value, or of each member of a set.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fact {
    /// It is the same however the lines are arranged.
    Plain,
    /// A line's number.
    Line(Within),
    /// A cell or a mover.
    Thing(Within),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Within {
    /// If all are of one line, a name for it.
    line: Option<usize>,
    /// Whether all are of lines that are the move's arguments.
    is_near: bool,
}

impl Within {
    fn either(self, other: Self) -> Self {
        Self { line: self.line.filter(|_| self.line == other.line), is_near: self.is_near && other.is_near }
    }

    fn both(self, other: Self) -> Self {
        Self { line: self.line.or(other.line), is_near: self.is_near || other.is_near }
    }
}

impl Fact {
    fn within(self) -> Option<Within> {
        let (Self::Line(within) | Self::Thing(within)) = self else { return None };
        Some(within)
    }

    fn thing(self) -> Option<Within> {
        if let Self::Thing(within) = self { Some(within) } else { None }
    }

    fn is_near(self) -> bool {
        self.within().is_none_or(|within| within.is_near)
    }

    fn merged(self, other: Self, merge: fn(Within, Within) -> Within) -> Option<Self> {
        match (self, other) {
            (Self::Plain, Self::Plain) => Some(Self::Plain),
            (Self::Line(a), Self::Line(b)) => Some(Self::Line(merge(a, b))),
            (Self::Thing(a), Self::Thing(b)) => Some(Self::Thing(merge(a, b))),
            _ => None,
        }
    }
}

/// `None` unless so many lines are treated alike. Otherwise, whether every move also looks at and changes at most two
/// of them, and nothing happens after it.
pub fn check(rules: &Rules, axis: Axis, lines: usize) -> Option<bool> {
    let (locals, held) = Default::default();
    let mut checker = Checker { rules, axis, lines, locals, names: 0, is_local: true, held };
    rules.moves.iter().try_for_each(|declared| checker.declared(declared))?;
    let is_paired = checker.is_local
        && rules.after_move.is_empty()
        && rules.losses.is_empty()
        && rules.measures.iter().all(|measure| measure.counts_when.is_none());
    checker.block(&rules.after_move)?;
    let tallies = rules.measures.iter().filter_map(|measure| measure.counts_when.as_ref());
    rules
        .wins
        .iter()
        .chain(&rules.losses)
        .chain(tallies)
        .try_for_each(|condition| checker.plain(condition))?;
    Some(is_paired)
}

fn places_movers(block: &[Stmt]) -> bool {
    block.iter().any(|stmt| stmt.does(|kind| matches!(kind, StmtKind::Put(..) | StmtKind::Spawn { .. })))
}

struct Checker<'a> {
    rules: &'a Rules,
    axis: Axis,
    lines: usize,
    locals: FxHashMap<LocalId, Fact>,
    names: usize,
    /// Whether nothing so far has looked beyond its move's arguments.
    is_local: bool,
    /// The locals that hold movers from one statement to the next.
    held: Vec<LocalId>,
}

impl Checker<'_> {
    fn declared(&mut self, declared: &Move) -> Option<()> {
        let mut lines = 0;
        for parameter in &declared.parameters {
            let fact = match self.fact(&parameter.choices)? {
                Fact::Line(within) if matches!(parameter.choices.kind, ExprKind::Range(..)) => {
                    lines += 1;
                    Fact::Line(Within { is_near: true, ..within })
                }
                other => other,
            };
            let member = self.member(fact);
            self.hold(parameter.local, member, &parameter.choices);
        }
        self.is_local &= lines <= 2;
        declared.guard.iter().chain([&declared.cost]).try_for_each(|expr| self.plain(expr))?;
        self.block(&declared.body)
    }

    /// Of one member of a set that is gone through.
    fn member(&mut self, set: Fact) -> Fact {
        self.is_local &= set.is_near();
        self.names += 1;
        let named = |within: Within| Within { line: within.line.or(Some(self.names)), ..within };
        match set {
            Fact::Plain => Fact::Plain,
            Fact::Line(within) => Fact::Line(named(within)),
            Fact::Thing(within) => Fact::Thing(named(within)),
        }
    }

    /// Binds a local for some statements.
    fn hold(&mut self, local: LocalId, fact: Fact, from: &Expr) {
        self.held.extend(matches!(from.ty.sort(), Sort::Mover(_)).then_some(local));
        self.locals.insert(local, fact);
    }

    /// Like movers that come together on a cell go by where they came from, and a local that holds one could tell.
    /// So none may be read once a mover has been put.
    fn let_go(&mut self) {
        self.held.drain(..).for_each(|local| _ = self.locals.remove(&local));
    }

    fn repeated(&mut self, body: &[Stmt]) -> Option<()> {
        if places_movers(body) {
            self.let_go();
        }
        self.block(body)
    }

    fn plain(&mut self, expr: &Expr) -> Option<()> {
        (self.fact(expr)? == Fact::Plain).then_some(())
    }

    /// Of something that is looked at or changed.
    fn touched(&mut self, expr: &Expr) -> Option<Fact> {
        self.fact(expr).inspect(|fact| self.is_local &= fact.is_near())
    }

    /// Of a member of a set whose order matters.
    fn ordered(&mut self, set: &Expr) -> Option<Fact> {
        self.touched(set).filter(|fact| fact.within().is_none_or(|within| within.line.is_some()))
    }

    fn block(&mut self, block: &[Stmt]) -> Option<()> {
        block.iter().try_for_each(|stmt| self.stmt(stmt))
    }

    fn stmt(&mut self, stmt: &Stmt) -> Option<()> {
        match &stmt.kind {
            StmtKind::Let(local, value) => self.fact(value).map(|fact| self.hold(*local, fact, value)),
            StmtKind::Assign(Place::Variable(id, owner), value) => {
                self.variable(*id, owner.as_ref()).and(self.plain(value))
            }
            StmtKind::Assign(Place::FaceValue(_, cell), value) => self.touched(cell).and(self.plain(value)),
            StmtKind::If(condition, then, otherwise) => {
                self.plain(condition).and(self.block(then)).and(self.block(otherwise))
            }
            StmtKind::For(_, set, body) if matches!(set.ty.sort(), Sort::Mover(_)) && places_movers(body) => {
                None
            }
            StmtKind::For(local, set, body) => {
                self.ordered(set).map(|member| self.hold(*local, member, set)).and(self.repeated(body))
            }
            StmtKind::Choose(local, set) => {
                let member = self.fact(set).map(|fact| self.member(fact));
                member.map(|member| self.hold(*local, member, set))
            }
            StmtKind::Repeat(count, body) => self.plain(count).and(self.repeated(body)),
            StmtKind::RepeatAny(body) | StmtKind::Settle(body) => self.repeated(body),
            StmtKind::May(body) => self.block(body),
            StmtKind::Put(mover, cells) => {
                self.touched(mover).and(self.touched(cells)).map(|_| self.let_go())
            }
            StmtKind::Remove(things) | StmtKind::Paint { cells: things, .. } => {
                self.touched(things).map(drop)
            }
            StmtKind::Spawn { cells, with, .. } => {
                // Whether there is room for one more depends on every line.
                self.is_local = false;
                self.fact(cells)
                    .and(with.iter().try_for_each(|(_, value)| self.plain(value)))
                    .map(|()| self.let_go())
            }
            StmtKind::Pay(amount) => self.plain(amount),
            StmtKind::Win | StmtKind::Lose => {
                self.is_local = false;
                Some(())
            }
            StmtKind::Fail | StmtKind::Wait | StmtKind::Say(_) => Some(()),
            _ => None,
        }
    }

    fn variable(&mut self, id: usize, owner: Option<&Expr>) -> Option<Fact> {
        use crate::rules::Domain;
        let declared = &self.rules.variables[id];
        owner.map_or(Some(Fact::Plain), |owner| self.touched(owner))?;
        let is_plain = matches!(declared.domain, Domain::Bool | Domain::Range(..) | Domain::Enum(_));
        (is_plain && matches!(declared.owner, Owner::Global | Owner::Movers(_))).then_some(Fact::Plain)
    }

    /// The operator that gives the number of a cell's line.
    fn across(&self) -> Unary {
        if self.axis == Axis::Columns { Unary::Col } else { Unary::Row }
    }

    fn fact(&mut self, expr: &Expr) -> Option<Fact> {
        const ANYWHERE: Within = Within { line: None, is_near: false };
        let is_number = matches!(expr.ty.sort(), Sort::Int | Sort::Bool | Sort::Enum(_));
        let fact = match &expr.kind {
            ExprKind::Literal(_) | ExprKind::Number(_) | ExprKind::Constant(_) if is_number => Fact::Plain,
            &ExprKind::Literal(code) if expr.ty.sort() == Sort::Direction => {
                let by = Offset::from_code(code);
                (if self.axis == Axis::Columns { by.cols } else { by.rows } == 0).then_some(Fact::Plain)?
            }
            ExprKind::Literal(EDGE) => Fact::Thing(Within { line: None, is_near: true }),
            ExprKind::Local(local) => *self.locals.get(local)?,
            ExprKind::Entry(_, at) if is_number => self.plain(at).map(|()| Fact::Plain)?,
            ExprKind::Variable(id, owner) => self.variable(*id, owner.as_deref())?,
            ExprKind::FaceValue(_, cell) if is_number => self.touched(cell).map(|_| Fact::Plain)?,
            ExprKind::Tiles(_) | ExprKind::Faces(_) | ExprKind::Kinds(_) => Fact::Thing(ANYWHERE),
            ExprKind::Range(least, most) => match (&least.kind, &most.kind) {
                (ExprKind::Literal(0), &ExprKind::Literal(last)) if last == self.lines as i64 - 1 => {
                    Fact::Line(ANYWHERE)
                }
                _ => self.plain(least).and(self.plain(most)).map(|()| Fact::Plain)?,
            },
            ExprKind::Unary(op, operand) => self.unary(*op, operand)?,
            ExprKind::Binary(op, a, b) => self.binary(*op, a, b)?,
            ExprKind::And(a, b) | ExprKind::Or(a, b) => {
                self.plain(a).and(self.plain(b)).map(|()| Fact::Plain)?
            }
            ExprKind::If(condition, a, b) => {
                self.plain(condition).and(self.fact(a))?.merged(self.fact(b)?, Within::either)?
            }
            ExprKind::Let(local, value, body) => {
                let value = self.fact(value)?;
                self.locals.insert(*local, value);
                self.fact(body)?
            }
            ExprKind::List(members) => match members.split_first() {
                None if is_number => Fact::Plain,
                None => return None,
                Some((first, rest)) => {
                    let first = self.fact(first)?;
                    rest.iter()
                        .try_fold(first, |all, member| all.merged(self.fact(member)?, Within::either))?
                }
            },
            ExprKind::Combine(op, a, b) => self.fact(a)?.merged(
                self.fact(b)?,
                match op {
                    SetOp::Union => Within::either,
                    SetOp::Intersection => Within::both,
                    SetOp::Difference => |kept, _| kept,
                },
            )?,
            ExprKind::Filter(local, set, condition) => {
                let set = self.fact(set)?;
                self.filter(*local, set, condition)?
            }
            ExprKind::Gather(local, set, body) | ExprKind::Sum(local, set, body) => {
                let (set, oldest) = (self.fact(set)?, self.names);
                let member = self.member(set);
                self.locals.insert(*local, member);
                // A name that was given within stands for another line with each member.
                let of_all =
                    |within: Within| Within { line: within.line.filter(|&name| name <= oldest), ..within };
                match self.fact(body)? {
                    Fact::Plain => Fact::Plain,
                    Fact::Line(within) => expr.ty.is_set().then_some(Fact::Line(of_all(within)))?,
                    Fact::Thing(within) => Fact::Thing(of_all(within)),
                }
            }
            _ => return None,
        };
        // One value is of one line.
        let is_nameless = !expr.ty.is_set() && fact.within().is_some_and(|within| within.line.is_none());
        Some(if is_nameless { self.member(fact) } else { fact })
    }

    fn filter(&mut self, local: LocalId, set: Fact, condition: &Expr) -> Option<Fact> {
        if let ExprKind::And(first, second) = &condition.kind {
            let set = self.filter(local, set, first)?;
            return self.filter(local, set, second);
        }
        let is_its_line = |side: &Expr| {
            let ExprKind::Unary(op, cell) = &side.kind else { return false };
            let is_its_cell =
                matches!(&cell.kind, ExprKind::Unary(Unary::Anchor, mover) if mover.is_local(local));
            *op == self.across() && (cell.is_local(local) || is_its_cell)
        };
        if let (ExprKind::Binary(Binary::Equal, a, b), Fact::Thing(within)) = (&condition.kind, set)
            && let Some((_, other)) = [(a, b), (b, a)].into_iter().find(|(side, _)| is_its_line(side))
            && let ExprKind::Local(other) = other.kind
            && let Some(&Fact::Line(line)) = self.locals.get(&other)
        {
            return Some(Fact::Thing(line.both(within)));
        }
        let member = self.member(set);
        self.locals.insert(local, member);
        self.plain(condition).map(|()| set)
    }

    fn unary(&mut self, op: Unary, operand: &Expr) -> Option<Fact> {
        use Unary::*;
        match op {
            Negate | Abs | Sign | Not | PowerOfTwo | Ones => self.plain(operand).map(|()| Fact::Plain),
            Row | Col => match self.fact(operand)? {
                Fact::Thing(within) if op == self.across() => Some(Fact::Line(within)),
                Fact::Thing(_) | Fact::Plain => Some(Fact::Plain),
                Fact::Line(_) => None,
            },
            Anchor | Cover => self.fact(operand),
            Count | Any => self.touched(operand).map(|_| Fact::Plain),
            First | Last => self.ordered(operand),
            Only => self.touched(operand),
            _ => None,
        }
    }

    fn binary(&mut self, op: Binary, a: &Expr, b: &Expr) -> Option<Fact> {
        use Binary::*;
        if op == Nth {
            return self.plain(b).and(self.ordered(a));
        }
        let (a, b) = (self.fact(a)?, self.fact(b)?);
        match (op, a, b) {
            (Add | Subtract | Multiply | Divide | Modulo | Min | Max, Fact::Plain, Fact::Plain)
            | (BitAnd | BitOr | BitXor | Less | LessOrEqual, Fact::Plain, Fact::Plain) => Some(Fact::Plain),
            (Equal | Member | Within | Overlaps, ..) => {
                self.is_local &= a.is_near() || (op == Overlaps && b.is_near());
                a.merged(b, self::Within::both).map(|_| Fact::Plain)
            }
            (Touching, ..) => Some(Fact::Thing(b.thing()?.both(a.thing()?))),
            (Shift, Fact::Thing(_), Fact::Plain) => Some(a),
            (CellAt, Fact::Plain, Fact::Line(line)) if self.axis == Axis::Columns => Some(Fact::Thing(line)),
            (CellAt, Fact::Line(line), Fact::Plain) if self.axis == Axis::Rows => Some(Fact::Thing(line)),
            _ => None,
        }
    }
}
