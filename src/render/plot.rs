//! What kind of story some moves tell. It is gathered one move at a time, since a game may be long.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::replay::played;
use crate::sim::{Attempt, Event};
use crate::world::{Cell, MoverId};

/// Up to this many moves, each has a frame.
const FEW_MOVES: usize = 12;

/// The movers that a move affects. `None` stands for the terrain.
type Actors = BTreeSet<Option<MoverId>>;

#[derive(Default)]
pub(super) struct Plot {
    /// Each set of actors that some move has.
    casts: indexmap::IndexSet<Actors>,
    /// For each move, its place among those.
    moves: Vec<u32>,
    /// For each mover of the start, whether it has never had more than one cell.
    is_small: Vec<bool>,
    entered: FxHashSet<Cell>,
    has_crossing: bool,
    has_long_move: bool,
    has_skip: bool,
}

fn actor(event: &Event) -> Option<Option<MoverId>> {
    match *event {
        Event::Moved { mover, .. }
        | Event::Put { mover, .. }
        | Event::Removed { mover, .. }
        | Event::Spawned { mover } => Some(Some(mover)),
        Event::Painted { .. } => Some(None),
        _ => None,
    }
}

impl Plot {
    /// `steps` are a start and legal moves, with their events.
    pub fn of(steps: &[Attempt]) -> Self {
        let mut plot = Self::default();
        steps.iter().for_each(|step| plot.follow(step));
        plot
    }

    pub fn follow(&mut self, step: &Attempt) {
        let are_small = played(step).position.movers.iter().map(|mover| mover.cells.len() <= 1);
        if step.move_id.is_none() {
            return self.is_small = are_small.collect();
        }
        self.is_small.iter_mut().zip(are_small).for_each(|(always, now)| *always &= now);
        self.moves.push(self.casts.insert_full(step.events.iter().filter_map(actor).collect()).0 as u32);
        let mut strides = 0;
        for event in &step.events {
            self.has_skip |= matches!(event, Event::Put { .. });
            if let Event::Moved { to, .. } = event {
                strides += 1;
                self.has_crossing = self.has_crossing || !self.entered.insert(to[0]);
            }
        }
        self.has_long_move |= strides > 1;
    }

    /// Whether one mover of one cell does all that happens.
    pub fn is_lone_walk(&self) -> bool {
        let all: BTreeSet<_> = self.casts.iter().flatten().collect();
        all.len() <= 1 && all.iter().all(|actor| actor.is_some_and(|id| self.is_small.get(id) == Some(&true)))
    }

    /// Whether it is a lone walk in which no long moves run over each other or skip, so that one line shows it.
    pub fn is_one_line(&self) -> bool {
        self.is_lone_walk() && !(self.has_skip || (self.has_long_move && self.has_crossing))
    }

    /// Cuts the moves into runs that tell one thing each, such as walking to a crate and pushing it.
    pub fn episodes(&self) -> Vec<Range<usize>> {
        let in_every_move =
            self.casts.iter().cloned().reduce(|common, each| &common & &each).unwrap_or_default();
        let joins = self.moves.len() > FEW_MOVES && in_every_move.len() <= 1;
        let mut episodes: Vec<Range<usize>> = Vec::new();
        let mut others = BTreeSet::new();
        for (index, &cast) in (1..).zip(&self.moves) {
            let now = &self.casts[cast as usize] - &in_every_move;
            match episodes.last_mut() {
                Some(last) if joins && (others.is_empty() || others == now) => last.end += 1,
                _ => episodes.push(index..index + 1),
            }
            others = now;
        }
        if episodes.len() == 1 {
            (1..=self.moves.len()).map(|index| index..index + 1).collect()
        } else {
            episodes
        }
    }
}
