//! The precondition of gliding: a slide in which no rule can see a single step is made all at once.

use crate::compile::{Reason, check};
use crate::rules::{Event, ExprKind, KindId, KindSet, Rule, Rules, Stmt, StmtKind, Target, TileSet};

/// The tiles that stop a kind, if on its way no rule does anything but that.
pub fn barriers(rules: &Rules, kind: KindId) -> Result<TileSet, Reason> {
    check(!rules.wrapped, "the board is wrapped")?;
    check(*rules.kinds[kind].size.end() == 1, "a slider may cover several cells")?;
    let on_the_way = rules.about(KindSet::only(kind)).filter(|rule| rule.event != Event::RestsOn);
    on_the_way
        .map(|rule| barrier(rule, kind).ok_or("a rule does more than stop a slider at some tiles"))
        .try_fold(TileSet::NONE, |all, tiles| Ok(all | tiles?))
}

fn barrier(rule: &Rule, kind: KindId) -> Option<TileSet> {
    let (ExprKind::Kinds(subjects), Target::Cells(_, cells)) = (&rule.subjects.kind, &rule.target) else {
        return None;
    };
    let (ExprKind::Tiles(tiles), [Stmt { kind: StmtKind::Stop, .. }]) = (&cells.kind, &rule.body[..]) else {
        return None;
    };
    (rule.event == Event::Meets && rule.guard.is_none()).then_some(if subjects.has(kind) {
        *tiles
    } else {
        TileSet::NONE
    })
}
