//! Goal counting: how far a position is from a win, by the parts of `win when` that don't yet hold. It is no bound.

use crate::budget::{Budget, Limit};
use crate::rules::{Binary, Expr, ExprKind, Sort, Type, Unary};
use crate::world::{Eval, Locals, Position, Trouble, World};

/// A part that doesn't hold counts as so many steps.
const UNMET: u64 = 16;
/// With more pairs of cells than this, their distances are not measured.
const MAX_PAIRS: usize = 1 << 10;

/// `None` if a condition faults.
pub fn gap(world: &World, wins: &[Expr], position: &Position, budget: &Budget) -> Result<Option<u32>, Limit> {
    let locals = &mut Locals::new(&world.rules);
    let mut gauge = Gauge { world, eval: Eval::new(world, position, locals, budget) };
    match wins.iter().map(|win| gauge.gap(win)).collect::<Result<Vec<_>, _>>() {
        Ok(gaps) => Ok(Some(gaps.into_iter().min().unwrap_or(0).min(u64::from(u32::MAX / 2)) as u32)),
        Err(Trouble::Fault(_)) => Ok(None),
        Err(Trouble::Limit(limit)) => Err(limit),
    }
}

struct Gauge<'a> {
    world: &'a World,
    eval: Eval<'a>,
}

impl Gauge<'_> {
    fn gap(&mut self, condition: &Expr) -> Result<u64, Trouble> {
        use Binary::{Equal, Less, LessOrEqual, Member, Overlaps, Within};
        Ok(match &condition.kind {
            ExprKind::And(a, b) => self.gap(a)?.saturating_add(self.guarded(b)?),
            ExprKind::Or(a, b) => self.gap(a)?.min(self.guarded(b)?),
            ExprKind::Unary(Unary::Not, inner) if let ExprKind::Unary(Unary::Any, set) = &inner.kind => {
                UNMET * self.eval.set(set)?.len() as u64
            }
            ExprKind::Unary(Unary::Not, inner) if let ExprKind::Binary(LessOrEqual, a, b) = &inner.kind => {
                self.excess(b, a, 1)?
            }
            ExprKind::Binary(op @ (Less | LessOrEqual), a, b) => self.excess(a, b, (*op == Less).into())?,
            ExprKind::Binary(Equal, a, b) if a.ty == Type::INT => {
                self.eval.one(a)?.abs_diff(self.eval.one(b)?).saturating_mul(UNMET)
            }
            ExprKind::Binary(op @ (Equal | Member | Overlaps | Within), a, b)
                if matches!(a.ty.sort(), Sort::Cell(_)) =>
            {
                let (cells, wanted) = (self.eval.value(a)?, self.eval.value(b)?);
                let (cells, wanted, board) = (cells.members(), wanted.members(), &self.world.board);
                let apart = |a: (i64, i64), b: (i64, i64)| a.0.abs_diff(b.0) + a.1.abs_diff(b.1);
                let near = if cells.len() * wanted.len() <= MAX_PAIRS { wanted } else { &[] };
                let steps = |&cell: &i64| match wanted.binary_search(&cell) {
                    Ok(_) => 0,
                    Err(_) => {
                        UNMET
                            + near
                                .iter()
                                .map(|&to| apart(board.row_col(cell), board.row_col(to)))
                                .min()
                                .unwrap_or(0)
                    }
                };
                if *op == Overlaps {
                    cells.iter().map(steps).min().unwrap_or(UNMET)
                } else {
                    cells.iter().map(steps).sum()
                }
            }
            _ => UNMET * u64::from(!self.eval.holds(condition)?),
        })
    }

    /// Of a condition that play would have skipped, where it faults.
    fn guarded(&mut self, condition: &Expr) -> Result<u64, Trouble> {
        match self.gap(condition) {
            Err(Trouble::Fault(_)) => Ok(UNMET),
            gap => gap,
        }
    }

    /// By how much one number, with some added, is above another.
    fn excess(&mut self, a: &Expr, b: &Expr, added: i64) -> Result<u64, Trouble> {
        let excess = self.eval.one(a)?.saturating_add(added).saturating_sub(self.eval.one(b)?);
        Ok((excess.max(0) as u64).saturating_mul(UNMET))
    }
}
