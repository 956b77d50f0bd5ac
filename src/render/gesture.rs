//! What a player would press, tap or drag to make a move, and how its movers then travel.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::narrate::globals;
use super::stage::in_words;
use super::svg::{Point, centre, middle, stretch};
use crate::diagnostic::printable;
use crate::rules::{Offset, Sort, StmtKind};
use crate::sim::{Attempt, Event};
use crate::world::{Cell, EDGE, MoverId, Position, World};

/// A move with more strides is shown in one piece.
const MAX_STRIDES: usize = 2000;

/// What a move's first argument of either sort picks out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Mover(MoverId),
    Cell(Cell),
}

impl Subject {
    pub fn cells(self, position: &Position) -> Vec<Cell> {
        match self {
            Self::Mover(id) => position.movers.get(id).map_or_else(Vec::new, |mover| mover.cells.to_vec()),
            Self::Cell(cell) => vec![cell],
        }
    }
}

/// The piece that a move is about, and the way that it first goes.
pub fn aim(world: &World, attempt: &Attempt) -> (Option<Subject>, Option<Offset>) {
    let rules = &world.rules;
    let declared = attempt.move_id.map(|id| &rules.moves[id]);
    let sorts = declared
        .iter()
        .flat_map(|declared| &declared.parameters)
        .map(|parameter| parameter.choices.ty.sort());
    let arguments: Vec<_> = sorts.zip(attempt.arguments.iter().copied()).collect();
    let subject = arguments.iter().find_map(|&(sort, value)| match sort {
        Sort::Mover(_) => Some(Subject::Mover(value as MoverId)),
        Sort::Cell(_) => Some(Subject::Cell(value)),
        _ => None,
    });
    let given =
        arguments.iter().find(|(sort, _)| *sort == Sort::Direction).map(|&(_, code)| Offset::from_code(code));
    let chosen = || {
        attempt
            .choices
            .iter()
            .find_map(|choice| rules.ways.named().find(|(name, _)| name == choice))
            .map(|(_, way)| way)
    };
    // What moves in the world's turn says nothing about the player's move.
    let mut has_motion = false;
    for stmt in declared.iter().flat_map(|declared| &declared.body) {
        stmt.walk(&mut |part| has_motion |= matches!(part.kind, StmtKind::Motion(_) | StmtKind::Turn(..)));
    }
    let seen = || {
        attempt.events.iter().filter(|_| has_motion).find_map(|event| match *event {
            Event::Moved { by: way, .. } | Event::Turned { toward: way, .. } => Some(way),
            _ => None,
        })
    };
    (subject, given.or_else(chosen).or_else(seen).filter(|&way| way != Offset::default()))
}

#[derive(Serialize)]
pub struct Gesture {
    /// As a solution spells it.
    pub say: String,
    /// The same in words.
    pub words: String,
    key: Option<String>,
    /// On paper.
    way: Option<Point>,
    /// Whether the player picks what is at `from`.
    is_picked: bool,
    /// The cells that it is about, and where the mover on them ends.
    from: Vec<Point>,
    to: Vec<Point>,
    /// Of what the rules minimize first.
    cost: i64,
}

fn words(world: &World, before: &Position, attempt: &Attempt) -> String {
    let declared = attempt.move_id.map(|id| &world.rules.moves[id]);
    let parameters = declared.iter().flat_map(|declared| &declared.parameters);
    let arguments = (parameters.zip(&attempt.arguments))
        .map(|(parameter, &value)| world.spell(before, parameter.choices.ty.sort(), value));
    let name = declared.map_or("start", |declared| &declared.name).to_string();
    // Whether a block runs shows in what is chosen within it, if anything is.
    let choices = attempt.choices.iter().flat_map(|choice| choice.split(' '));
    let has_others = choices.clone().any(|choice| choice != "yes" && choice != "no");
    if let (None, false, Ok(after)) = (declared, has_others, &attempt.result) {
        let variables = globals(world, &after.position);
        if !variables.is_empty() {
            return in_words(&format!("start with {variables}"));
        }
    }
    let choices = choices.filter(|&choice| !(has_others && (choice == "yes" || choice == "no")));
    in_words(&[name].into_iter().chain(arguments).chain(choices.map(String::from)).join(" "))
}

impl Gesture {
    /// The attempt was recorded with its events, and need not be legal.
    pub fn new(world: &World, before: &Position, attempt: &Attempt) -> Self {
        let ((subject, way), after) = (aim(world, attempt), attempt.result.as_ref().ok());
        let first_to_act = attempt.events.iter().find_map(|event| match *event {
            Event::Moved { mover, .. } | Event::Turned { mover, .. } | Event::Blocked { mover, .. } => {
                way.map(|_| mover)
            }
            Event::Put { mover, .. } | Event::Spawned { mover } => attempt.move_id.is_none().then_some(mover),
            _ => None,
        });
        let actor = subject.or(first_to_act.map(Subject::Mover));
        let points = |cells: Vec<Cell>| {
            cells.into_iter().filter(|&cell| cell != EDGE).map(|cell| centre(world, cell)).collect()
        };
        let end = |id: MoverId| {
            let left = attempt.events.iter().find_map(|event| match event {
                Event::Removed { mover, from } if *mover == id => Some(from.to_vec()),
                _ => None,
            });
            Some(Subject::Mover(id).cells(&after?.position)).filter(|cells| !cells.is_empty()).or(left)
        };
        let to = match actor {
            Some(Subject::Mover(id)) => end(id),
            Some(Subject::Cell(cell)) => way.map(|way| vec![world.board.shift(cell, way)]),
            None => None,
        };
        let key = world.rules.notes.keys.iter().find(|key| key.makes(attempt.move_id, &attempt.arguments));
        Self {
            say: printable(&attempt.spelling),
            words: printable(&words(world, before, attempt)),
            key: key.map(|key| key.key.clone()),
            way: way.map(|way| stretch(world.rules.ways, way)),
            is_picked: subject.is_some(),
            from: points(actor.map(|actor| actor.cells(before)).unwrap_or_default()),
            to: points(to.unwrap_or_default()),
            cost: after.map_or(0, |after| after.measures[world.rules.shown_measure()]),
        }
    }
}

/// The beat of the move on which it is made, and where it starts and ends.
#[derive(Serialize)]
pub struct Stride(usize, Point, Point);

/// The way that each mover goes, cell by cell. Movers go together until one of them goes again.
pub fn tracks(world: &World, attempt: &Attempt) -> Vec<(MoverId, Vec<Stride>)> {
    let (mut tracks, mut beat) = (BTreeMap::<MoverId, Vec<Stride>>::new(), 0);
    let motions = attempt.events.iter().filter_map(|event| match event {
        Event::Moved { mover, from, to, by } => Some((*mover, from, to, Some(*by))),
        Event::Put { mover, from, to } => Some((*mover, from, to, None)),
        _ => None,
    });
    for (count, (mover, from, to, by)) in motions.enumerate() {
        let (Some(&start), Some(&end)) = (from.first(), to.first()) else { continue };
        if count == MAX_STRIDES {
            return Vec::new();
        }
        let is_beside = |&way: &Offset| world.board.shift(start, way) == end;
        let by = by.or_else(|| world.rules.ways.directions().iter().copied().find(is_beside));
        let (right, down) = match by {
            None => (0, 0),
            // A mover that changes its shape goes as its middle does.
            Some(by) if by == Offset::default() && end != EDGE => {
                let (from, to) = (middle(world, from), middle(world, to));
                (to.0 - from.0, to.1 - from.1)
            }
            Some(by) => stretch(world.rules.ways, by),
        };
        let track = tracks.entry(mover).or_default();
        beat += usize::from(track.last().is_some_and(|last| last.0 == beat));
        // On a wrapped board it comes in from the far side.
        let (x, y) = centre(world, if end == EDGE { start } else { end });
        track.push(match end {
            EDGE => Stride(beat, (x, y), (x + right, y + down)),
            _ => Stride(beat, (x - right, y - down), (x, y)),
        });
    }
    tracks.into_iter().collect()
}
