//! The evaluator: expressions that give a single value.

use smallvec::SmallVec;

use super::{Cause, Cell, EDGE, Mover, Position, Trouble, World, apply_binary, apply_unary};
use crate::budget::Budget;
use crate::rules::{Binary, Expr, ExprKind, LocalId, Piece, Rules, Sort, Unary};

/// Members in rising order of their codes. [`Eval::ordered`] gives the order that rules see.
pub type Set = SmallVec<[i64; 4]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    One(i64),
    Set(Set),
}

impl Value {
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(self.members())
    }

    pub fn members(&self) -> &[i64] {
        match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::Set(members) => members,
        }
    }
}

/// What an expression can see besides the position.
#[derive(Clone, Debug)]
pub struct Locals {
    pub values: Vec<Value>,
    pub heading: i64,
    /// The totals of a solution, for `answer`.
    pub measures: Vec<i64>,
}

impl Locals {
    pub fn new(rules: &Rules) -> Self {
        Self { values: vec![Value::One(0); rules.locals], heading: 0, measures: Vec::new() }
    }
}

pub struct Eval<'a> {
    pub(super) world: &'a World,
    pub(super) position: &'a Position,
    pub(super) locals: &'a mut Locals,
    pub(super) budget: &'a Budget,
}

impl<'a> Eval<'a> {
    pub fn new(world: &'a World, position: &'a Position, locals: &'a mut Locals, budget: &'a Budget) -> Self {
        Self { world, position, locals, budget }
    }

    pub fn value(&mut self, expr: &Expr) -> Result<Value, Trouble> {
        if expr.ty.is_set() { self.set(expr).map(Value::Set) } else { self.one(expr).map(Value::One) }
    }

    pub fn holds(&mut self, condition: &Expr) -> Result<bool, Trouble> {
        Ok(self.one(condition).map_err(|trouble| trouble.within(&condition.span))? != 0)
    }

    pub fn one(&mut self, expr: &Expr) -> Result<i64, Trouble> {
        let fault = |cause| Trouble::at(&expr.span, cause);
        Ok(match &expr.kind {
            ExprKind::Literal(value) => *value,
            ExprKind::Number(id) => self.world.numbers[*id],
            ExprKind::Constant(id) => self.world.constants[*id].members()[0],
            ExprKind::Entry(table, at) => {
                let entry =
                    usize::try_from(self.one(at)?).ok().and_then(|at| self.world.lists.table(*table).get(at));
                *entry.ok_or_else(|| fault(Cause::NoSuchMember))?
            }
            ExprKind::Local(id) => self.locals.values[*id].members()[0],
            ExprKind::Heading => self.locals.heading,
            ExprKind::Measure(id) => self.locals.measures[*id],
            ExprKind::Variable(id, owner) => {
                let owner = owner.as_ref().map_or(Ok(0), |owner| self.one(owner))?;
                self.world.read(self.position, *id, owner).map_err(fault)?
            }
            ExprKind::FaceValue(tiles, cell) => {
                let face = self.world.face_of(self.position, self.one(cell)?, *tiles).map_err(fault)?;
                self.world.rules.faces[face as usize].value
            }
            ExprKind::Unary(op, operand) => self.unary(*op, operand)?.map_err(fault)?,
            ExprKind::Binary(op, a, b) => self.binary(*op, expr.ty.sort(), a, b)?.map_err(fault)?,
            ExprKind::And(a, b) => (self.holds(a)? && self.holds(b)?).into(),
            ExprKind::Or(a, b) => (self.holds(a)? || self.holds(b)?).into(),
            ExprKind::If(..) | ExprKind::Let(..) => {
                let inner = self.enter(expr)?;
                self.one(inner)?
            }
            ExprKind::Sum(local, set, body) => {
                let mut total = 0_i128;
                for member in self.ordered(set)? {
                    self.bind(*local, member)?;
                    total += i128::from(self.one(body)?);
                }
                total.try_into().map_err(|_| fault(Cause::Overflow))?
            }
            ExprKind::Shows(picture, corner) => {
                let corner = self.one(corner)?;
                let marks = self.world.picture(*picture);
                self.budget.spend(marks.len() * (1 + self.position.movers.len()))?;
                marks
                    .iter()
                    .all(|&(by, piece)| self.is_drawn(self.world.board.shift(corner, by), piece))
                    .into()
            }
            ExprKind::Flood(_, sets) => self.flood(sets)?.steps.ok_or_else(|| fault(Cause::NoWay))?,
            _ => unreachable!("the checker gives a set the type of a set"),
        })
    }

    /// The expression that an `If` or a `Let` comes down to.
    pub(super) fn enter<'e>(&mut self, expr: &'e Expr) -> Result<&'e Expr, Trouble> {
        Ok(match &expr.kind {
            ExprKind::If(condition, then, _) if self.holds(condition)? => then,
            ExprKind::If(_, _, otherwise) => otherwise,
            ExprKind::Let(local, value, body) => {
                self.locals.values[*local] = self.value(value)?;
                body
            }
            _ => expr,
        })
    }

    pub(super) fn bind(&mut self, local: LocalId, member: i64) -> Result<(), Trouble> {
        self.locals.values[local] = Value::One(member);
        Ok(self.budget.tick()?)
    }

    pub(super) fn mover(&self, id: i64) -> &'a Mover {
        &self.position.movers[id as usize]
    }

    fn unary(&mut self, op: Unary, operand: &Expr) -> Result<Result<i64, Cause>, Trouble> {
        Ok(match op {
            Unary::Count => Ok(self.count(operand)?),
            Unary::Any => Ok((!self.set(operand)?.is_empty()).into()),
            Unary::First | Unary::Last => self.end(operand, op == Unary::Last)?.ok_or(Cause::NoSuchMember),
            Unary::Only => match self.set(operand)?[..] {
                [member] => Ok(member),
                _ => Err(Cause::NotExactlyOne),
            },
            _ => {
                let value = self.one(operand)?;
                apply_unary(&self.world.board, op, operand.ty.sort(), value)
                    .unwrap_or_else(|| self.measure_mover(op, self.mover(value)))
            }
        })
    }

    fn measure_mover(&self, op: Unary, mover: &Mover) -> Result<i64, Cause> {
        let extent = |part: fn((i64, i64)) -> i64| {
            let parts = mover.cells.iter().map(|&cell| part(self.world.board.row_col(cell)));
            parts.clone().max().unwrap_or(0) - parts.min().unwrap_or(0) + 1
        };
        match op {
            Unary::Moved => Ok((mover.is_present() && mover.moved).into()),
            _ if !mover.is_present() => Err(Cause::Gone),
            Unary::Size => Ok(mover.cells.len() as i64),
            Unary::Height => Ok(extent(|(row, _)| row)),
            Unary::Width => Ok(extent(|(_, col)| col)),
            _ => Ok(mover.cells[0]),
        }
    }

    fn binary(&mut self, op: Binary, sort: Sort, a: &Expr, b: &Expr) -> Result<Result<i64, Cause>, Trouble> {
        Ok(match op {
            Binary::Member => {
                let member = self.one(a)?;
                Ok((self.count_within(b, &[member])? == 1).into())
            }
            Binary::Within | Binary::Overlaps => {
                let members = self.set(a)?;
                let within = self.count_within(b, &members)?;
                Ok((within > 0 && (op == Binary::Overlaps || within == members.len())).into())
            }
            Binary::Nth => {
                let (members, at) = (self.ordered(a)?, self.one(b)?);
                usize::try_from(at).ok().and_then(|at| members.get(at).copied()).ok_or(Cause::NoSuchMember)
            }
            Binary::Equal if matches!(a.ty.sort(), Sort::Mover(_)) => {
                let (a, b) = (self.one(a)?, self.one(b)?);
                Ok((a == b && self.mover(a).is_present()).into())
            }
            _ => apply_binary(&self.world.board, op, sort, self.one(a)?, self.one(b)?)
                .expect("the checker gives a set the type of a set"),
        })
    }

    fn is_drawn(&self, cell: Cell, piece: Piece) -> bool {
        let rules = &self.world.rules;
        match piece {
            _ if cell == EDGE => false,
            Piece::Face(wanted) => {
                let [wanted, found] =
                    [wanted, self.world.face(self.position, cell)].map(|id| rules.faces[id as usize]);
                (wanted.tile, wanted.value) == (found.tile, found.value)
            }
            Piece::Mover(kind, glyph) => {
                let field = rules.kinds[kind].field_of_glyph(glyph);
                self.position.movers.iter().any(|mover| {
                    mover.kind == kind
                        && mover.cells.contains(&cell)
                        && field.is_none_or(|(id, value)| mover.fields[id] == value)
                })
            }
        }
    }
}
