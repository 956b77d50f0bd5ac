//! Playing a solution from its text, on the simulator.

mod pattern;
mod spelling;
mod verdict;

use std::ops::Range;

use rustc_hash::FxHashSet;

pub use pattern::could_spell;
pub use spelling::{compact, spell};
pub use verdict::{refusal_place, why_refused};

use crate::budget::Limit;
use crate::diagnostic::Span;
use crate::rules::MeasureId;
use crate::sim::{Attempt, Played, Sim, Status};
use crate::world::{Position, World};
use spelling::{Cursor, Script};

/// As much of a text as could be played.
#[derive(Clone, Debug)]
pub struct Replay {
    /// The start, then the moves. All are legal. It is empty if not even a start could be made.
    pub steps: Vec<Attempt>,
    /// Each measure's total over the steps.
    pub totals: Vec<i64>,
    pub end: End,
    /// What could not be played, or else the last move.
    pub place: Span,
}

/// Why a replay goes no further.
#[derive(Clone, Debug)]
pub enum End {
    /// The whole text was played.
    Complete,
    /// The text goes on after the game was won or lost.
    GameOver,
    Refused(Box<Attempt>),
    /// No move is spelled so. These are the spellings of the legal ones.
    Unknown(Vec<String>),
    /// Several moves are spelled so, and they lead to different positions.
    Tie,
    OverLimit(MeasureId),
}

/// The outcome of a step that is known to be legal.
pub fn played(step: &Attempt) -> &Played {
    step.result.as_ref().expect("the step is legal")
}

/// The totals after one more step, or the measure whose limit it breaks.
pub fn add_measures(world: &World, totals: &[i64], step: &Played) -> Result<Vec<i64>, MeasureId> {
    let sums: Vec<_> =
        totals.iter().zip(&step.measures).map(|(total, more)| total.saturating_add(*more)).collect();
    let broken =
        sums.iter().zip(&world.limits).position(|(sum, limit)| limit.is_some_and(|limit| *sum > limit));
    broken.map_or(Ok(sums), Err)
}

impl Replay {
    pub fn last(&self) -> Option<&Played> {
        self.steps.last().map(played)
    }
}

/// A step that the text may mean, and where the text goes on if it does.
struct Reading {
    step: Attempt,
    place: Range<usize>,
    next: Cursor,
    totals: Vec<i64>,
    /// The reading of the step before, in the list of all that were tried.
    parent: Option<usize>,
}

/// The furthest that any reading of the text came.
struct Setback {
    reached: Cursor,
    last: Option<usize>,
    end: End,
    place: Range<usize>,
}

struct Player<'a> {
    sim: Sim<'a>,
    script: Script<'a>,
    tried: Vec<Reading>,
    untried: Vec<Reading>,
    setback: Option<Setback>,
}

/// Takes the longest spelling first, and goes back to a shorter one if that leads nowhere.
pub fn replay(sim: Sim, drawn: &Position, moves: &Span) -> Result<Replay, Limit> {
    let world = sim.world;
    let script = Script::new(moves, &world.rules.separator);
    let mut player = Player { sim, script, tried: Vec::new(), untried: Vec::new(), setback: None };
    let (mut seen, mut bytes) = (FxHashSet::default(), 0);
    player.offer(None, sim.starts(drawn)?);
    while let Some(reading) = player.untried.pop() {
        // Its key takes up to as much again.
        bytes += 2 * (size_of::<Reading>() as u64 + reading.step.bytes());
        sim.budget.check().and(sim.budget.allow_memory(bytes))?;
        let (Played { position, status, .. }, next) = (played(&reading.step), reading.next);
        let limited: Vec<_> = reading
            .totals
            .iter()
            .zip(&world.limits)
            .filter_map(|(total, limit)| limit.and(Some(*total)))
            .collect();
        if *status == Status::Playing && !seen.insert((next, world.key(position), limited)) {
            continue;
        }
        sim.budget.allow_states(seen.len() as u64)?;
        let attempts = if *status == Status::Playing { Some(sim.attempts(position)?) } else { None };
        let (is_won, place) = (matches!(status, Status::Won(_)), reading.place.clone());
        let last = Some(player.tried.len());
        player.tried.push(reading);
        if player.script.is_over(next) {
            let complete = Setback { reached: next, last, end: End::Complete, place };
            if is_won {
                player.setback = Some(complete);
                break;
            }
            player.note(complete);
        } else if attempts.is_none() {
            player.note(Setback { reached: next, last, end: End::GameOver, place: player.script.rest(next) });
        }
        if let Some(attempts) = attempts {
            player.offer(last, attempts);
        }
    }
    Ok(player.finish(moves))
}

impl Player<'_> {
    fn note(&mut self, setback: Setback) {
        if self.setback.as_ref().is_none_or(|best| setback.reached > best.reached) {
            self.setback = Some(setback);
        }
    }

    /// Queues the attempts that the text may mean after a reading, and notes why it may mean none.
    fn offer(&mut self, parent: Option<usize>, attempts: Vec<Attempt>) {
        let world = self.sim.world;
        let (at, totals) = match parent {
            Some(parent) => (self.tried[parent].next, self.tried[parent].totals.clone()),
            None => (self.script.start(), vec![0; world.rules.measures.len()]),
        };
        let legal =
            attempts.iter().filter(|each| each.result.is_ok()).map(|each| each.spelling.clone()).collect();
        let (mut matches, mut refusals): (Vec<_>, Vec<_>) = (attempts.into_iter())
            .filter_map(|step| {
                self.script
                    .read(at, &step.spelling, parent.is_none())
                    .map(|(place, next)| (step, place, next))
            })
            .partition(|(step, ..)| step.result.is_ok());
        let price = |step: &Attempt| {
            world.rules.minimize.iter().map(|&id| played(step).measures[id]).collect::<Vec<_>>()
        };
        matches.sort_by_cached_key(|(step, place, _)| (place.len(), price(step)));
        let mut problem = None;
        for group in matches.chunk_by(|a, b| a.1 == b.1) {
            let (step, place, next) = group[0].clone();
            let result = |step: &Attempt| {
                (world.key(&played(step).position), std::mem::discriminant(&played(step).status))
            };
            if group[1..].iter().any(|other| result(&other.0) != result(&step)) {
                problem = Some((End::Tie, place));
                continue;
            }
            match add_measures(world, &totals, played(&step)) {
                Ok(totals) => self.untried.push(Reading { step, place, next, totals, parent }),
                Err(measure) => problem = Some((End::OverLimit(measure), place)),
            }
        }
        refusals.retain(|(_, place, _)| !place.is_empty() || (parent.is_none() && matches.is_empty()));
        // Of the ways to make a move that is spelled alike, the one that got furthest says most.
        let refused = refusals.into_iter().max_by_key(|(step, place, _)| (place.len(), step.events.len()));
        let (end, place) = (problem
            .or(refused.map(|(step, place, _)| (End::Refused(Box::new(step)), place))))
        .unwrap_or_else(|| (End::Unknown(legal), self.script.word(at)));
        let starts_silently = parent.is_none() && self.untried.iter().any(|start| start.next == at);
        if !starts_silently {
            self.note(Setback { reached: at, last: parent, end, place });
        }
    }

    fn finish(self, moves: &Span) -> Replay {
        let Setback { last, end, place, .. } = self.setback.expect("every reading ends somehow");
        let totals = last.map_or_else(
            || vec![0; self.sim.world.rules.measures.len()],
            |last| self.tried[last].totals.clone(),
        );
        let (mut wanted, mut steps) = (last, Vec::new());
        for (index, reading) in self.tried.into_iter().enumerate().rev() {
            if wanted == Some(index) {
                wanted = reading.parent;
                steps.push(reading.step);
            }
        }
        steps.reverse();
        Replay { steps, totals, end, place: Span::new(&moves.source, place) }
    }
}
