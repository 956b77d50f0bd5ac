//! Playing a path of packed states through on the simulator, which names the moves and checks them.

use crate::budget::Limit;
use crate::compile::Machine;
use crate::diagnostic::Diagnostic;
use crate::sim::{Attempt, Played, Sim, Status};
use crate::world::Position;

pub struct Game {
    pub steps: Vec<Attempt>,
    pub end: Position,
    pub totals: Vec<i64>,
}

/// `None` if the simulator has no such moves.
pub fn retrace(
    sim: Sim,
    machine: &Machine,
    starts: &[(&Attempt, &Played)],
    path: &[(Vec<u64>, u64)],
) -> Result<Option<Game>, Limit> {
    let is_first =
        |played: &Played| machine.pack(&played.position, &played.measures).as_ref() == Some(&path[0].0);
    let Some(&(start, played)) = starts.iter().find(|(_, played)| is_first(played)) else { return Ok(None) };
    let mut game =
        Game { steps: vec![start.clone()], end: played.position.clone(), totals: played.measures.clone() };
    for (at, (key, cost)) in path.iter().enumerate().skip(1) {
        let totals_after = |played: &Played| {
            game.totals.iter().zip(&played.measures).map(|(a, b)| a.saturating_add(*b)).collect::<Vec<_>>()
        };
        let fits = |played: &&Played| {
            let status_fits = if at + 1 == path.len() {
                matches!(played.status, Status::Won(_))
            } else {
                played.status == Status::Playing
            };
            status_fits
                && machine.weight_of(&played.measures) == cost - path[at - 1].1
                && machine.pack(&played.position, &totals_after(played)).as_ref() == Some(key)
        };
        let mut attempts = sim.attempts(&game.end)?;
        let found = attempts
            .iter()
            .enumerate()
            .find_map(|(index, attempt)| Some((index, attempt.result.as_ref().ok().filter(fits)?)));
        let Some((index, played)) = found else { return Ok(None) };
        (game.totals, game.end) = (totals_after(played), played.position.clone());
        game.steps.push(attempts.swap_remove(index));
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
