//! Constants out of the state: a variable that only `at start` sets, and that every start sets alike, is a table.

use super::effects::EffectSummary;
use super::pass::{Reason, check};
use crate::rules::{Block, Owner, Place, Rules, StmtKind, VariableId};
use crate::world::Position;

/// The variables that play never changes, although the start sets them.
pub fn frozen(rules: &Rules, starts: &[&Position]) -> Result<Vec<VariableId>, Reason> {
    let at_start = EffectSummary::of_stmts(rules, &rules.at_start);
    check(at_start.written.contains(&true), "`at start` sets no variable")?;
    // `reach` would judge its motions by the variables' last values.
    check(at_start.driven.is_empty(), "`at start` moves a mover")?;
    let (first, others) = starts.split_first().ok_or("the starts are not known")?;
    let in_play = EffectSummary::of(rules, &Vec::from_iter(&rules.at_start));
    let is_frozen = |&id: &VariableId| match rules.variables[id].owner {
        _ if !at_start.written[id] || in_play.written[id] => false,
        Owner::Global => others.iter().all(|other| other.globals[id] == first.globals[id]),
        // Painting a cell may reset its variables.
        Owner::Cells(_) => {
            let alike = |other: &&Position| values_of(other, id).eq(values_of(first, id));
            in_play.repainted.is_empty() && others.iter().all(alike)
        }
        Owner::Movers(_) => false,
    };
    let frozen: Vec<_> = (0..rules.variables.len()).filter(is_frozen).collect();
    check(!frozen.is_empty(), "what `at start` sets may differ or change").map(|()| frozen)
}

fn values_of(position: &Position, id: VariableId) -> impl Iterator<Item = ((i64, VariableId), i64)> {
    position.cell_values.iter().filter(move |(place, _)| place.1 == id).map(|(&place, &value)| (place, value))
}

/// Makes it as if the level had been drawn with those variables set.
pub fn freeze(variables: &[VariableId], start: &Position, rules: &mut Rules, drawn: &mut Position) {
    variables.iter().for_each(|&id| drawn.globals[id] = start.globals[id]);
    drawn.cell_values = variables.iter().flat_map(|&id| values_of(start, id)).collect();
    drop_assignments(&mut rules.at_start, variables);
}

fn drop_assignments(block: &mut Block, variables: &[VariableId]) {
    block.retain(
        |stmt| !matches!(&stmt.kind, StmtKind::Assign(Place::Variable(id, _), _) if variables.contains(id)),
    );
    block.iter_mut().flat_map(|stmt| stmt.blocks_mut()).for_each(|inner| drop_assignments(inner, variables));
}
