//! Playing a path of packed states through on the simulator, which names the moves and checks them.

use super::labels::Labels;
use crate::budget::Limit;
use crate::compile::{LONGEST_RUN, Machine, Pass};
use crate::diagnostic::Diagnostic;
use crate::replay::Steps;
use crate::rules::Collation;
use crate::sim::{Attempt, Played, Sim, Status};
use crate::world::Position;

/// A shorter path takes less time to simulate than the rules take to compile again.
const LONG_PATH: usize = 2000;

pub struct Game {
    pub steps: Steps,
    pub end: Position,
    pub totals: Vec<i64>,
}

/// `None` if the simulator has no such moves.
pub fn retrace(
    sim: Sim,
    drawn: &Position,
    machine: &Machine,
    starts: &[(&Attempt, &Played)],
    path: &[(Vec<u64>, u64)],
) -> Result<Option<Game>, Limit> {
    if path.len() > LONG_PATH
        && let Some(labels) = Labels::of(sim, starts[0].1, &Collation::default())?
        && let Some(game) = labels.retrace(sim, drawn, machine, starts, path)?
    {
        return Ok(Some(game));
    }
    let is_first =
        |played: &Played| machine.pack(&played.position, &played.measures).as_ref() == Some(&path[0].0);
    let Some(&(start, played)) = starts.iter().find(|(_, played)| is_first(played)) else { return Ok(None) };
    let mut game =
        Game { steps: start.into(), end: played.position.clone(), totals: played.measures.clone() };
    let longest_run = if machine.passes.has_applied(Pass::ForcedRuns) { LONGEST_RUN } else { 0 };
    for (at, [(_, before), (key, cost)]) in path.array_windows().enumerate() {
        for skipped in 0.. {
            let (attempts, totals) = (sim.attempts(&game.end)?, &game.totals);
            let totals_after = |played: &Played| -> Vec<_> {
                totals.iter().zip(&played.measures).map(|(a, b)| a.saturating_add(*b)).collect()
            };
            let find = |wins: bool, weight: u64, wanted: Option<&Vec<u64>>| {
                attempts.iter().enumerate().find_map(|(index, attempt)| {
                    let played = attempt.result.as_ref().ok()?;
                    let status_fits = if wins {
                        matches!(played.status, Status::Won(_))
                    } else {
                        played.status == Status::Playing
                    };
                    let reached = (status_fits && machine.weight_of(&played.measures) == weight)
                        .then(|| machine.pack(&played.position, &totals_after(played)))??;
                    wanted.is_none_or(|key| reached == *key).then_some((index, played))
                })
            };
            let own = find(at + 2 == path.len(), cost - before, Some(key));
            let forced = || find(false, 0, None).filter(|_| skipped < longest_run);
            let (Some((index, played)), has_arrived) = (own.or_else(forced), own.is_some()) else {
                return Ok(None);
            };
            (game.totals, game.end) = (totals_after(played), played.position.clone());
            game.steps.push(index, &attempts[index]);
            sim.budget.allow_memory(game.steps.bytes())?;
            if has_arrived {
                break;
            }
        }
    }
    Ok(Some(game))
}

pub fn disagreement() -> Diagnostic {
    Diagnostic::error(
        "internal-disagreement",
        "The simulator refuses the solution that the search found, so no answer is given.",
    )
    .with_help(
        "This is a fault in carom, not in your files. Please report it, with the rule file and the level.",
    )
}
