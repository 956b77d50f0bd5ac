//! A counting heuristic, like the goal count of STRIPS (Fikes and Nilsson, 1971).
//!
//! A projection onto a head count: where a win needs few movers of a kind, and a move removes at most
//! one, each mover too many costs a move.

use crate::compile::{FactoredTask, Headcount, Machine};
use crate::rules::{Binary, Expr, ExprKind, KindId, StmtKind, Unary};

#[derive(Clone)]
pub struct CountingHeuristic {
    pub kind: KindId,
    headcount: Headcount,
    /// The most that a win leaves.
    spare: u32,
    /// The least cost of a move that removes one.
    price: u32,
    pub greatest: u64,
}

impl CountingHeuristic {
    pub fn all(task: &FactoredTask, machine: &Machine) -> Vec<Self> {
        let rules = machine.rules();
        let mut wins_outright = false;
        rules.walk_stmts(&mut |stmt| wins_outright |= matches!(stmt.kind, StmtKind::Win));
        let counting = |kind: KindId| {
            let spare = rules
                .wins
                .iter()
                .map(|win| most_left(win, kind))
                .collect::<Option<Vec<_>>>()?
                .into_iter()
                .max()?;
            let removing = || task.operators.iter().filter(|each| each.removals[kind] > 0);
            let price =
                removing().map(|each| task.values.range(each.cost).lo.clamp(0, 1 << 16) as u32).min()?;
            let (headcount, spare) = (machine.headcount(kind)?, u32::try_from(spare).ok()?);
            let greatest = u64::from(price) * headcount.greatest();
            (price > 0 && removing().all(|each| each.removals[kind] == 1)).then_some(Self {
                kind,
                headcount,
                spare,
                price,
                greatest,
            })
        };
        (0..rules.kinds.len()).filter(|_| !wins_outright).filter_map(counting).collect()
    }

    pub fn estimate(&self, state: &[u64]) -> u32 {
        self.headcount.of(state).saturating_sub(self.spare) * self.price
    }
}

/// The most movers of a kind that there can be where a condition in normal form holds, if it says.
fn most_left(condition: &Expr, kind: KindId) -> Option<i64> {
    let is_of_kind = |expr: &Expr, wanted: Unary| match &expr.kind {
        ExprKind::Unary(op, set) => {
            *op == wanted && matches!(set.kind, ExprKind::Kinds(kinds) if kinds.has(kind))
        }
        _ => false,
    };
    match &condition.kind {
        ExprKind::And(a, b) => [a, b].into_iter().filter_map(|side| most_left(side, kind)).min(),
        ExprKind::Or(a, b) => Some(most_left(a, kind)?.max(most_left(b, kind)?)),
        ExprKind::Unary(Unary::Not, inner) => is_of_kind(inner, Unary::Any).then_some(0),
        ExprKind::Binary(op, count, most) if is_of_kind(count, Unary::Count) => match (op, &most.kind) {
            (Binary::Equal | Binary::LessOrEqual, ExprKind::Literal(most)) => Some(*most),
            (Binary::Member, ExprKind::Range(_, most)) if let ExprKind::Literal(most) = most.kind => {
                Some(most)
            }
            _ => None,
        },
        _ => None,
    }
}
