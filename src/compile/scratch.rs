//! Scratch variables: one that has its first value again at the end of every move is no part of a state.
//!
//! A forward data-flow analysis (Kildall, 1973) follows which variables may have another value.

#![deny(clippy::wildcard_enum_match_arm)]

use super::effects::EffectSummary;
use super::{Purpose, Reason, check};
use crate::rules::{Expr, ExprKind, Owner, Place, Reads, Rules, Stmt, StmtKind, VariableId};
use crate::world::{Position, World};

/// For each variable, whether it may have another value than its first.
type Dirt = Vec<bool>;

/// Those of the whole game and of cells.
pub fn variables(
    world: &World,
    rules: &Rules,
    summary: &EffectSummary,
    starts: &[&Position],
    purpose: Purpose,
) -> Result<Vec<VariableId>, Reason> {
    check(summary.written.contains(&true), "no variable is set")?;
    check(!starts.is_empty(), "the starts are not known")?;
    let clean = vec![false; rules.variables.len()];
    let after = |flow: &Flow, blocks: &[&[Stmt]]| {
        let mut dirt = clean.clone();
        blocks.iter().for_each(|block| flow.block(block, &mut dirt));
        dirt
    };
    let mut flow = Flow { world, by_rules: clean.clone() };
    flow.by_rules =
        rules.rules.iter().fold(clean.clone(), |all, rule| either(all, &after(&flow, &[&rule.body])));
    let left = rules
        .moves
        .iter()
        .fold(clean.clone(), |all, each| either(all, &after(&flow, &[&each.body, &rules.after_move])));
    // A game that is won on the spot may end with any values. That shows in a count, and in an answer that reads one.
    let ends_early = rules.blocks().flatten().any(|stmt| stmt.does(|kind| matches!(kind, StmtKind::Win)));
    let is_scratch = |&id: &VariableId| {
        let is_shown =
            purpose == Purpose::Count || rules.answer.mentions(&|part| part.reads() == Reads::Variable(id));
        let starts_clean = |start: &&Position| match rules.variables[id].owner {
            Owner::Global => start.globals[id] == world.variables[id].initial,
            Owner::Cells(_) => start.cell_values.keys().all(|place| place.1 != id),
            Owner::Movers(_) => false,
        };
        let is_left = left[id] || rules.totals().any(|total| total == id);
        summary.written[id] && !is_left && !(ends_early && is_shown) && starts.iter().all(starts_clean)
    };
    let found: Vec<_> = (0..rules.variables.len()).filter(is_scratch).collect();
    check(!found.is_empty(), "every variable may outlast its move").map(|()| found)
}

fn either(mut dirt: Dirt, other: &Dirt) -> Dirt {
    dirt.iter_mut().zip(other).for_each(|(is_dirty, other)| *is_dirty |= other);
    dirt
}

struct Flow<'a> {
    world: &'a World,
    /// What the rules of a motion may leave.
    by_rules: Dirt,
}

impl Flow<'_> {
    fn block(&self, block: &[Stmt], dirt: &mut Dirt) {
        block.iter().for_each(|stmt| self.stmt(stmt, dirt));
    }

    /// A block that runs any number of times. What a second round leaves, the first may.
    fn maybe(&self, block: &[Stmt], dirt: &mut Dirt) {
        let before = dirt.clone();
        self.block(block, dirt);
        *dirt = either(before, dirt);
    }

    fn stmt(&self, stmt: &Stmt, dirt: &mut Dirt) {
        use StmtKind::*;
        match &stmt.kind {
            _ if let Some(id) = self.cleared_by(stmt) => dirt[id] = false,
            Assign(Place::Variable(id, owner), value) => {
                dirt[*id] = !self.is_first_value(*id, value) || (owner.is_some() && dirt[*id]);
            }
            If(_, then, otherwise) => {
                let mut other = dirt.clone();
                self.block(then, dirt);
                self.block(otherwise, &mut other);
                *dirt = either(other, dirt);
            }
            For(_, _, body)
            | ForBy { body, .. }
            | Repeat(_, body)
            | RepeatAny(body)
            | Settle(body)
            | May(body) => {
                self.maybe(body, dirt);
            }
            Motion(motion) => {
                *dirt = either(self.by_rules.clone(), dirt);
                self.maybe(&motion.otherwise, dirt);
            }
            AtOnce(_, body) => {
                self.block(body, dirt);
                *dirt = either(self.by_rules.clone(), dirt);
            }
            Fail | Win | Lose => dirt.fill(false),
            Assign(Place::FaceValue(..), _) | Let(..) | Choose(..) | Put(..) | Remove(_) | Spawn { .. } => {}
            Paint { .. } | Turn(..) | Stop | Pass | Push(_) | Wait | Pay(_) | Say(_) => {}
        }
    }

    fn is_first_value(&self, id: VariableId, value: &Expr) -> bool {
        let initial = self.world.variables[id].initial;
        matches!(value.kind, ExprKind::Literal(value) if value == initial)
            || matches!(&value.kind, ExprKind::List(members) if members.is_empty() && initial == 0)
    }

    /// The variable to which a loop gives its first value on every cell that may have another.
    fn cleared_by(&self, stmt: &Stmt) -> Option<VariableId> {
        let StmtKind::For(local, set, body) = &stmt.kind else { return None };
        let [Stmt { kind: StmtKind::Assign(Place::Variable(id, Some(cell)), value), .. }] = &body[..] else {
            return None;
        };
        let Owner::Cells(owners) = self.world.rules.variables[*id].owner else { return None };
        let are_all = |set: &Expr| matches!(set.kind, ExprKind::Tiles(tiles) if tiles & owners == owners);
        let are_flagged = matches!(&set.kind, ExprKind::Filter(member, set, flag)
            if are_all(set) && self.world.variables[*id].initial == 0
                && matches!(&flag.kind, ExprKind::Variable(read, Some(of)) if read == id && of.is_local(*member)));
        (cell.is_local(*local) && self.is_first_value(*id, value) && (are_all(set) || are_flagged))
            .then_some(*id)
    }
}
