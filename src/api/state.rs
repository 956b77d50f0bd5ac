//! Playing a level one move at a time.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Error, Level};
use crate::budget::Budget;
use crate::level::board_text;
use crate::sim::{self, Attempt, Sim};
use crate::world::Position;

/// A moment in a game. It prints as its board, one row to a line.
///
/// Two states of one level are equal if no rule can tell them apart.
#[derive(Clone)]
pub struct State {
    level: Level,
    position: Position,
    status: Status,
}

/// Whether a game is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    /// It goes on.
    Playing,
    /// It is won, and has no more moves.
    Won,
    /// It is lost, and has no more moves.
    Lost,
}

/// A legal move. It prints as a solution spells it.
#[derive(Clone, Debug)]
pub struct Move {
    spelling: String,
    cost: i64,
    state: State,
}

impl State {
    pub(super) fn new(level: &Level, position: Position, status: Status) -> Self {
        Self { level: level.clone(), position, status }
    }

    /// Whether the game is over.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Every legal move, those that lose included. Limits on measures concern whole solutions, and play no part here.
    pub fn moves(&self) -> Result<Vec<Move>, Error> {
        if self.status != Status::Playing {
            return Ok(Vec::new());
        }
        let attempts = Sim::new(&self.level.0.world, &Budget::default()).attempts(&self.position)?;
        Ok(attempts.iter().filter_map(|attempt| Move::new(&self.level, attempt)).collect())
    }
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        let world = &self.level.0.world;
        Arc::ptr_eq(&self.level.0, &other.level.0)
            && self.status == other.status
            && world.key(&self.position) == world.key(&other.position)
    }
}

impl Eq for State {}

impl Hash for State {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.level.0.world.key(&self.position).hash(hasher);
    }
}

impl fmt::Display for State {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&board_text(&self.level.0.world, &self.position))
    }
}

impl fmt::Debug for State {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("State").field("board", &self.to_string()).field("status", &self.status).finish()
    }
}

impl Move {
    /// `None` for an attempt that is illegal.
    pub(super) fn new(level: &Level, attempt: &Attempt) -> Option<Self> {
        let played = attempt.result.as_ref().ok()?;
        let status = match played.status {
            sim::Status::Playing => Status::Playing,
            sim::Status::Won(_) => Status::Won,
            sim::Status::Lost(_) => Status::Lost,
        };
        let state = State::new(level, played.position.clone(), status);
        Some(Self {
            spelling: attempt.spelling.clone(),
            cost: played.measures[level.0.world.rules.minimize[0]],
            state,
        })
    }

    /// What it adds to the measure that the rules minimize first.
    pub fn cost(&self) -> i64 {
        self.cost
    }

    /// The state that it leads to.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The state that it leads to, without a copy.
    pub fn into_state(self) -> State {
        self.state
    }
}

impl fmt::Display for Move {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.spelling)
    }
}
