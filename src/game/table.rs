//! A game as a page shows it. A position is named by the moves that lead there, so the page holds no state
//! of the engine's, and a game outlasts a change to the rules as far as its moves are still legal.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Game, Reading, Standing};
use crate::budget::{Budget, Limit};
use crate::diagnostic::{Span, printable};
use crate::render::{Artist, Frame, Gesture, Stage, Stride, aim, in_words, lasting_trails, remarks, tracks};
use crate::replay::{played, spell, why_refused};
use crate::sim::{Attempt, Detail, Sim};
use crate::world::{MoverId, Position};

/// The most moves that a view lists, and the most ticks of one move that are explained.
const MAX_LISTED: usize = 5000;
const MAX_TICKS: usize = 300;

pub struct Table {
    pub game: Game,
    /// The name of each step that the player chose.
    path: Vec<String>,
}

/// Something to be drawn, and the drawings that it refers to by number.
#[derive(Serialize)]
pub struct Drawn<T> {
    pub drawings: Vec<String>,
    #[serde(flatten)]
    pub what: T,
}

#[derive(Serialize)]
pub struct Choice {
    name: String,
    #[serde(flatten)]
    gesture: Gesture,
    /// Why it can't be made, if it can't.
    refusal: Option<&'static str>,
}

#[derive(Serialize)]
pub struct View {
    /// How many of the moves that were asked for could be made.
    made: usize,
    /// They, as a solution spells them.
    text: String,
    frame: Frame,
    /// Of the last move.
    tracks: Vec<(MoverId, Vec<Stride>)>,
    trails: String,
    choices: Vec<Choice>,
    standing: &'static str,
    /// Why the moves can't be listed, if they can't.
    trouble: Option<String>,
    /// Of what the rules minimize first.
    spent: i64,
    readings: Vec<Reading>,
}

#[derive(Serialize)]
pub struct Tick {
    frame: Frame,
    notes: Vec<Note>,
}

#[derive(Serialize)]
struct Note {
    text: String,
    /// The file and the line of the rule that it is about.
    place: Option<(String, usize)>,
}

#[derive(Serialize)]
pub struct Explanation {
    ticks: Vec<Tick>,
}

fn is_same(a: &Attempt, b: &Attempt) -> bool {
    (a.move_id, &a.arguments, &a.choices) == (b.move_id, &b.arguments, &b.choices)
}

impl Table {
    pub fn new(game: Game) -> Self {
        Self { game, path: Vec::new() }
    }

    /// The number and the name of each attempt: its spelling, and a count if that is taken. Legal ones come first.
    fn names(&self) -> Vec<(usize, String)> {
        let (attempts, mut seen) = (&self.game.attempts, FxHashMap::<&str, usize>::default());
        let legal: Vec<_> = self.game.legal().collect();
        let refused = (0..attempts.len()).filter(|number| legal.binary_search(number).is_err());
        let name = |number: usize| match seen
            .entry(&attempts[number].spelling)
            .and_modify(|count| *count += 1)
            .or_insert(1)
        {
            1 => (number, attempts[number].spelling.clone()),
            count => (number, format!("{}#{count}", attempts[number].spelling)),
        };
        legal.iter().copied().chain(refused).map(name).collect()
    }

    pub fn name(&self, number: usize) -> Option<String> {
        self.names().into_iter().find(|named| named.0 == number).map(|named| named.1)
    }

    fn number(&self, name: &str) -> Option<usize> {
        self.names().into_iter().find(|named| named.1 == name).map(|named| named.0)
    }

    /// Makes as many of some moves as are legal, from the start.
    pub fn go(&mut self, path: &[String]) {
        let shared = self.path.iter().zip(path).take_while(|(a, b)| a == b).count();
        self.path.truncate(shared);
        self.game.go_back_to(self.game.forced + shared);
        for name in &path[shared..] {
            if !self.number(name).is_some_and(|number| self.game.play(number)) {
                break;
            }
            self.path.push(name.clone());
        }
    }

    /// The names of a start and some legal moves.
    pub(crate) fn trace(mut self, steps: impl Iterator<Item = Attempt>) -> Vec<String> {
        for step in steps.skip(self.game.forced) {
            let found = self.names().into_iter().find(|named| is_same(&self.game.attempts[named.0], &step));
            let Some((_, name)) = found.filter(|named| self.game.play(named.0)) else { break };
            self.path.push(name);
        }
        self.path
    }

    /// `None`, here and below, if the board is too large to draw.
    fn draw<T>(&self, work: impl FnOnce(&mut Artist) -> T) -> Option<Drawn<T>> {
        let mut artist = Artist::new(self.game.world(), &self.game.level.drawn)?;
        let what = work(&mut artist);
        Some(Drawn { drawings: artist.drawings(), what })
    }

    pub fn stage(&self) -> Option<Drawn<Stage>> {
        self.draw(|artist| Stage::new(artist, &self.game.level.drawn))
    }

    pub fn view(&self) -> Option<Drawn<View>> {
        let (game, world, legal) = (&self.game, self.game.world(), self.game.legal().count());
        let choice = |(at, (number, name)): (usize, (usize, String))| {
            let attempt = &game.attempts[number];
            let refusal = (at >= legal).then(|| {
                if attempt.result.is_ok() { "that would go past the limit" } else { why_refused(attempt) }
            });
            // Only a key or a drag can ask for a move that is not offered.
            (refusal.is_none() || aim(world, attempt).1.is_some()).then(|| Choice {
                name,
                gesture: Gesture::new(world, game.position(), attempt),
                refusal,
            })
        };
        let (standing, trouble) = match game.standing() {
            Standing::Playing if !game.has_started() => ("starting", None),
            Standing::Playing => ("playing", None),
            Standing::Unlisted(limit) => ("playing", Some(limit.to_string())),
            Standing::Won(_) => ("won", None),
            Standing::Lost(_) => ("lost", None),
        };
        let readings = game.counters().into_iter().map(|each| Reading { name: in_words(&each.name), ..each });
        self.draw(|artist| View {
            made: self.path.len(),
            text: spell(&game.steps, &world.rules.separator),
            frame: Frame::new(artist, game.position()),
            tracks: game.steps.last().map(|last| tracks(world, last)).unwrap_or_default(),
            trails: game.steps.iter().map(|step| lasting_trails(world, step)).collect(),
            choices: self.names().into_iter().enumerate().filter_map(choice).take(MAX_LISTED).collect(),
            standing,
            trouble,
            spent: game.totals()[world.rules.shown_measure()],
            readings: readings.collect(),
        })
    }

    /// One of the attempts that are open now, tick by tick. It need not be legal.
    pub fn explain(&self, name: &str) -> Result<Option<Drawn<Explanation>>, Limit> {
        let (game, world, budget) = (&self.game, self.game.world(), self.game.patience());
        let Some(number) = self.number(name) else { return Ok(None) };
        let (before, attempts) = (game.position(), self.attempts_with_ticks(&budget)?);
        let Some(attempt) = attempts.iter().find(|each| is_same(each, &game.attempts[number])) else {
            return Ok(None);
        };
        let opening = match attempt.move_id {
            Some(id) => (world.rules.moves[id].span.text().into(), Some(world.rules.moves[id].span.clone())),
            None => ("at start".into(), None),
        };
        let mut ticks = remarks(world, before, attempt);
        ticks.drain(MAX_TICKS.min(ticks.len() - 1)..ticks.len() - 1);
        let note = |(text, span): (String, Option<Span>)| Note {
            text: printable(&text),
            place: span.map(|span| (span.source.name.clone(), span.line_and_column().0)),
        };
        Ok(self.draw(|artist| {
            let tick = |(position, notes): (&Position, Vec<_>)| Tick {
                frame: Frame::new(artist, position),
                notes: notes.into_iter().map(note).collect(),
            };
            Explanation { ticks: [(before, vec![opening])].into_iter().chain(ticks).map(tick).collect() }
        }))
    }

    fn attempts_with_ticks(&self, budget: &Budget) -> Result<Vec<Attempt>, Limit> {
        let sim = Sim { detail: Detail::Ticks, ..Sim::new(self.game.world(), budget) };
        match self.game.steps.last() {
            Some(last) => sim.attempts(&played(last).position),
            None => sim.starts(self.game.position()),
        }
    }
}
