//! Playing a solution from its text, on the simulator.

mod pattern;
mod saved;
mod spelling;
mod steps;
mod verdict;

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashSet;

pub use pattern::could_spell;
pub use saved::replay_saved;
pub use spelling::{Spelled, compact, spell};
pub use steps::Steps;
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
    /// It is empty if not even a start could be made.
    pub steps: Steps,
    last: Option<Played>,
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
        self.last.as_ref()
    }
}

/// A step that the text may mean, and where the text goes on if it does.
struct Reading {
    step: Attempt,
    /// Which of the simulator's attempts it is.
    number: usize,
    place: Range<usize>,
    next: Cursor,
    totals: Vec<i64>,
    /// The reading of the step before, in the list of all that were tried.
    parent: Option<usize>,
}

/// A reading, and its place among all that were tried.
type Tried = (usize, Rc<Reading>);

/// The furthest that any reading of the text came.
struct Setback {
    reached: Cursor,
    last: Option<Tried>,
    end: End,
    place: Range<usize>,
}

struct Player<'a> {
    sim: Sim<'a>,
    script: Script<'a>,
    /// Whether the text is in lowercase, whatever the spellings are.
    ignores_case: bool,
    tried: Steps,
    /// For each of those, the one before. A start has itself.
    parents: Vec<usize>,
    untried: Vec<Reading>,
    setback: Option<Setback>,
}

/// Plays a text that is spelled exactly as the rules spell moves.
pub fn replay(sim: Sim, drawn: &Position, moves: &Span) -> Result<Replay, Limit> {
    play(sim, drawn, moves, false)
}

/// Takes the longest spelling first, and goes back to a shorter one if that leads nowhere.
fn play(sim: Sim, drawn: &Position, moves: &Span, ignores_case: bool) -> Result<Replay, Limit> {
    let world = sim.world;
    let script = Script::new(moves, &world.rules.separator);
    let mut player = Player {
        sim,
        script,
        ignores_case,
        tried: Steps::default(),
        parents: Vec::new(),
        untried: Vec::new(),
        setback: None,
    };
    let (mut seen, mut seen_bytes, mut furthest, mut states) =
        (FxHashSet::default(), 0, player.script.start(), 0);
    player.offer(None, sim.starts(drawn)?);
    while let Some(reading) = player.untried.pop() {
        let (Played { position, status, .. }, next) = (played(&reading.step), reading.next);
        // With no other reading to go back to, no earlier place in the text comes up again.
        if player.untried.is_empty() && next > furthest {
            (seen, seen_bytes) = Default::default();
        }
        furthest = furthest.max(next);
        // This allows for its key, and for a rival that waits.
        seen_bytes += 2 * (size_of::<Reading>() as u64 + reading.step.bytes());
        sim.budget.check().and(sim.budget.allow_memory(seen_bytes + 3 * player.tried.bytes()))?;
        let limited: Vec<_> = reading
            .totals
            .iter()
            .zip(&world.limits)
            .filter_map(|(total, limit)| limit.and(Some(*total)))
            .collect();
        if *status == Status::Playing && !seen.insert((next, world.key(position), limited)) {
            continue;
        }
        states += u64::from(*status == Status::Playing);
        sim.budget.allow_states(states)?;
        let attempts = if *status == Status::Playing { Some(sim.attempts(position)?) } else { None };
        let (is_won, place) = (matches!(status, Status::Won(_)), reading.place.clone());
        let index = player.tried.len();
        player.tried.push(reading.number, &reading.step);
        player.parents.push(reading.parent.unwrap_or(index));
        let last = Some((index, Rc::new(reading)));
        if player.script.is_over(next) {
            let complete = Setback { reached: next, last: last.clone(), end: End::Complete, place };
            if is_won {
                player.setback = Some(complete);
                break;
            }
            player.note(complete);
        } else if attempts.is_none() {
            player.note(Setback {
                reached: next,
                last: last.clone(),
                end: End::GameOver,
                place: player.script.rest(next),
            });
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
    fn offer(&mut self, last: Option<Tried>, attempts: Vec<Attempt>) {
        let parent = last.as_ref().map(|&(index, _)| index);
        let world = self.sim.world;
        let (at, totals) = match &last {
            Some((_, reading)) => (reading.next, reading.totals.clone()),
            None => (self.script.start(), vec![0; world.rules.measures.len()]),
        };
        let legal =
            attempts.iter().filter(|each| each.result.is_ok()).map(|each| each.spelling.clone()).collect();
        let (mut matches, mut refusals): (Vec<_>, Vec<_>) = (attempts.into_iter().enumerate())
            .filter_map(|(number, step)| {
                let lowercase = self.ignores_case.then(|| step.spelling.to_lowercase());
                self.script
                    .read(at, lowercase.as_ref().unwrap_or(&step.spelling), parent.is_none())
                    .map(|(place, next)| (step, place, next, number))
            })
            .partition(|(step, ..)| step.result.is_ok());
        let price = |step: &Attempt| {
            world.rules.minimize.iter().map(|&id| played(step).measures[id]).collect::<Vec<_>>()
        };
        matches.sort_by_cached_key(|(step, place, ..)| (place.len(), price(step)));
        let mut problem = None;
        for group in matches.chunk_by(|a, b| a.1 == b.1) {
            let (step, place, next, number) = group[0].clone();
            let result = |step: &Attempt| {
                (world.key(&played(step).position), std::mem::discriminant(&played(step).status))
            };
            if group[1..].iter().any(|other| result(&other.0) != result(&step)) {
                problem = Some((End::Tie, place));
                continue;
            }
            match add_measures(world, &totals, played(&step)) {
                Ok(totals) => self.untried.push(Reading { step, number, place, next, totals, parent }),
                Err(measure) => problem = Some((End::OverLimit(measure), place)),
            }
        }
        refusals.retain(|(_, place, ..)| !place.is_empty() || (parent.is_none() && matches.is_empty()));
        // Of the ways to make a move that is spelled alike, the one that got furthest says most.
        let refused = refusals.into_iter().max_by_key(|(step, place, ..)| (place.len(), step.events.len()));
        let (end, place) = (problem
            .or(refused.map(|(step, place, ..)| (End::Refused(Box::new(step)), place))))
        .unwrap_or_else(|| (End::Unknown(legal), self.script.word(at)));
        let starts_silently = parent.is_none() && self.untried.iter().any(|start| start.next == at);
        if !starts_silently {
            self.note(Setback { reached: at, last, end, place });
        }
    }

    fn finish(self, moves: &Span) -> Replay {
        let Setback { last, end, place, .. } = self.setback.expect("every reading ends somehow");
        let before = |&index: &usize| Some(self.parents[index]).filter(|&parent| parent != index);
        let way: Vec<_> = std::iter::successors(last.as_ref().map(|&(index, _)| index), before).collect();
        let (last, totals) = match last {
            Some((_, reading)) => (Some(played(&reading.step).clone()), reading.totals.clone()),
            None => (None, vec![0; self.sim.world.rules.measures.len()]),
        };
        let steps = self.tried.select(way.into_iter().rev());
        Replay { steps, last, totals, end, place: Span::new(&moves.source, place) }
    }
}
