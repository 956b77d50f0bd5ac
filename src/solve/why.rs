//! Why a level has no solution, found by asking easier questions of it.

use std::sync::Arc;

use super::{Options, Outcome, count, solve};
use crate::diagnostic::Span;
use crate::rules::{Expr, ExprKind};
use crate::world::{Position, World};

/// Each question is dropped past so many states, so that explaining never takes long.
const MAX_STATES: u64 = 1 << 21;

#[derive(Clone, Debug, Default)]
pub struct Why {
    /// How many states can be reached, as `count` gives it.
    pub states: Option<u64>,
    /// The answer with the rules' limits on measures lifted, if there then is one.
    pub without_limits: Option<i64>,
    /// The parts of `win when` conditions that hold in no state that can be reached.
    pub never_met: Vec<Span>,
    /// Those that hold in no such state, but might were it not for `lose when`.
    pub lost_first: Vec<Span>,
    /// The conditions each of whose parts is met somewhere, but never all at once.
    pub never_together: Vec<Span>,
}

/// For a level that is proven unsolvable.
pub fn why(world: &World, drawn: &Position, options: &Options) -> Why {
    let budget = options.budget();
    let max_states = Some(options.max_states.map_or(MAX_STATES, |most| most.min(MAX_STATES)));
    // Each question is asked of a copy of the level.
    let Ok(max_memory) = budget.memory_left(world.bytes()) else { return Why::default() };
    let options =
        || Options { max_states, max_memory, timeout: budget.time_left(), moves: false, ..options.clone() };
    let mut why = Why { states: count(world, drawn, &options()).outcome.ok(), ..Why::default() };
    if world.limits.iter().any(Option::is_some) {
        let unlimited = World { limits: vec![None; world.limits.len()], ..world.clone() };
        if let Outcome::Solved(solution) = solve(&unlimited, drawn, &options()).outcome {
            return Why { without_limits: Some(solution.answer), ..why };
        }
    }
    let losses = &world.rules.losses;
    for win in &world.rules.wins {
        let ask = |part: &Expr, losses: &[Expr]| {
            let mut world = world.clone();
            let rules = Arc::make_mut(&mut world.rules);
            (rules.wins, rules.losses) = (vec![part.clone()], losses.into());
            solve(&world, drawn, &options()).outcome
        };
        let outcomes: Vec<_> = match &parts_of(win)[..] {
            [whole] => vec![(*whole, Outcome::Unsolvable)],
            parts => parts.iter().map(|&part| (part, ask(part, losses))).collect(),
        };
        for (part, _) in outcomes.iter().filter(|(_, outcome)| matches!(outcome, Outcome::Unsolvable)) {
            let is_never_met = losses.is_empty() || matches!(ask(part, &[]), Outcome::Unsolvable);
            if is_never_met { &mut why.never_met } else { &mut why.lost_first }.push(part.span.clone());
        }
        if outcomes.iter().all(|(_, outcome)| matches!(outcome, Outcome::Solved(_))) {
            why.never_together.push(win.span.clone());
        }
    }
    why
}

/// The sides of the `and`s that the author wrote.
fn parts_of(condition: &Expr) -> Vec<&Expr> {
    match &condition.kind {
        ExprKind::And(a, b) if a.span != b.span => [parts_of(a), parts_of(b)].concat(),
        _ => vec![condition],
    }
}
