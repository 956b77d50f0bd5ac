//! Saying why some moves are no solution.

use super::{End, Replay};
use crate::budget::Limit;
use crate::diagnostic::{Diagnostic, Span, nearest};
use crate::sim::{Attempt, Event, Obstacle, Refusal, Sim, Status};
use crate::world::{Trouble, World};

/// The most legal moves that a message lists.
const MAX_LISTED: usize = 16;

/// The place in the rules that refused an attempt, and what happened there.
pub fn refusal_place(attempt: &Attempt) -> Option<(&Span, &'static str)> {
    match attempt.result.as_ref().err()? {
        Refusal::Failed(span) => Some((span, "this refuses it")),
        Refusal::Fault(fault) => Some((&fault.span, fault.cause.words().0)),
        Refusal::Endless(span) => Some((span, "this would never end")),
        Refusal::Unchanged => attempt.events.iter().find_map(|event| match event {
            Event::Blocked { by: Obstacle::Stop(span), .. } => Some((span, "this blocks it")),
            _ => None,
        }),
    }
}

/// Why an attempt is no move, in a few words.
pub fn why_refused(attempt: &Attempt) -> &'static str {
    let obstacle = attempt
        .events
        .iter()
        .find_map(|event| if let Event::Blocked { by, .. } = event { Some(by) } else { None });
    match (&attempt.result, obstacle) {
        (Err(Refusal::Fault(_)), _) => "it can't be worked out",
        (Err(Refusal::Endless(_)), _) => "it would never end",
        (Err(Refusal::Unchanged), Some(Obstacle::Edge)) => "the edge of the board is in the way",
        (Err(Refusal::Unchanged), Some(Obstacle::Fence)) => "a fence is in the way",
        (Err(Refusal::Unchanged), Some(Obstacle::Mover(_))) => "another mover is in the way",
        (Err(Refusal::Unchanged), Some(Obstacle::Stop(_))) => "the way is blocked",
        (Err(Refusal::Unchanged), None) => "it changes nothing",
        _ => "the rules refuse it",
    }
}

impl Replay {
    /// The rules' answer for these moves, or what keeps them from being a solution.
    pub fn answer(&self, sim: Sim) -> Result<Result<i64, Diagnostic>, Limit> {
        if let Some(fault) = self.fault(sim.world) {
            return Ok(Err(fault));
        }
        match sim.answer(&self.last().expect("a solution has a start").position, &self.totals) {
            Ok(answer) => Ok(Ok(answer)),
            Err(Trouble::Limit(limit)) => Err(limit),
            Err(Trouble::Fault(fault)) => {
                let error =
                    Diagnostic::error("answer-fault", "The moves win, but the answer can't be worked out.");
                Ok(Err(error.with_label(&fault.span, fault.cause.words().0)))
            }
        }
    }

    /// What keeps the moves from being a solution. `None` if they are one.
    pub fn fault(&self, world: &World) -> Option<Diagnostic> {
        let made = self.steps.len().saturating_sub(1);
        let next = if self.steps.is_empty() { "The start".into() } else { format!("Move {}", made + 1) };
        let last = if made == 0 { "The start".into() } else { format!("Move {made}") };
        let error = |code, message: String, label: &str| {
            Diagnostic::error(code, message).with_label(&self.place, label)
        };
        Some(match (&self.end, self.last().map(|last| &last.status)) {
            (End::Complete, Some(Status::Won(_))) => return None,
            (End::Complete | End::GameOver, Some(Status::Lost(span))) => {
                let label = if matches!(self.end, End::Complete) {
                    "the game is lost here"
                } else {
                    "the game is lost before this"
                };
                error("game-lost", format!("{last} loses the game."), label).with_label(span, "by this")
            }
            (End::Complete, _) => {
                let error = error(
                    "not-won",
                    "The moves are legal, but don't win.".into(),
                    "the game goes on after this",
                );
                world
                    .rules
                    .wins
                    .iter()
                    .fold(error, |error, win| error.with_label(&win.span, "this does not hold yet"))
            }
            (End::GameOver, _) => error(
                "illegal-move",
                format!("{last} wins, but the moves go on."),
                "this comes after the win",
            )
            .with_help("No move can follow a win: delete the rest."),
            (End::Refused(attempt), _) => {
                let error = error("illegal-move", format!("{next} is illegal."), why_refused(attempt));
                refusal_place(attempt)
                    .into_iter()
                    .fold(error, |error, (span, what)| error.with_label(span, what))
            }
            (End::Unknown(legal), _) => {
                let label = if self.steps.is_empty() {
                    "no start is spelled so"
                } else {
                    "no legal move is spelled so here"
                };
                error("illegal-move", format!("{next} is illegal."), label)
                    .with_help(offer(self.place.text(), legal))
            }
            (End::Tie, _) => error(
                "ambiguous-move",
                format!("{next} could mean several things."),
                "moves with different results are spelled so",
            )
            .with_help("Make the rules' `say` tell them apart."),
            (End::OverLimit(id), _) => {
                let (measure, limit) = (&world.rules.measures[*id], world.limits[*id].unwrap_or_default());
                let error = error(
                    "over-limit",
                    format!("{next} takes `{}` past its limit of {limit}.", measure.name),
                    "this is too much",
                );
                measure.limit.iter().fold(error, |error, limit| error.with_label(&limit.span, "the limit"))
            }
        })
    }
}

fn offer(written: &str, legal: &[String]) -> String {
    if legal.is_empty() {
        return "Nothing is legal here.".into();
    }
    let runs_on = legal.iter().find(|each| {
        each.ends_with([')', ']'])
            && written.strip_prefix(*each).is_some_and(|rest| rest.starts_with(char::is_alphabetic))
    });
    let guess = runs_on.map(|first| format!("Part `{first}` from the next move. ")).or_else(|| {
        nearest(written, legal.iter().map(String::as_str)).map(|near| format!("Did you mean `{near}`? "))
    });
    let listed: Vec<_> = legal.iter().take(MAX_LISTED).map(|each| format!("`{each}`")).collect();
    let more =
        legal.len().checked_sub(MAX_LISTED).filter(|&more| more > 0).map(|more| format!(" and {more} more"));
    format!("{}Legal here: {}{}.", guess.unwrap_or_default(), listed.join(", "), more.unwrap_or_default())
}
