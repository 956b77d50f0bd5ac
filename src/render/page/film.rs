//! What the page's script shows: the solution tick by tick, and every state for play.
//! `page.js` gives the type of each part.
//!
//! A frame lists its movers in an order that only the state decides. So one frame serves a state however
//! its interchangeable movers are arranged, and the script follows which is which from move to move.

use indexmap::IndexSet;
use petgraph::graph::NodeIndex;
use serde_json::{Value, json};

use crate::analysis::{Findings, Moment, tour};
use crate::budget::{Budget, Ceiling, Limit};
use crate::diagnostic::printable;
use crate::graph::StoredGraph;
use crate::render::narrate::globals;
use crate::render::svg::{Artist, Point, Pose, centre};
use crate::replay::played;
use crate::rules::{Glyph, Offset, Sort};
use crate::sim::{Attempt, Detail, Event, Sim};
use crate::world::{EDGE, MoverId, Position, World};

/// A larger game is not put in the page.
const MAX_STATES: usize = 30_000;
const MAX_BYTES: usize = 4 << 20;
/// A move in which more happens is shown in one piece.
const MAX_EVENTS: usize = 5000;
/// In a spelling, this and the letters after it stand for the glyphs of a frame's movers.
const FIRST_PLACEHOLDER: u32 = 0x10_0000;
const MAX_PLACEHOLDERS: usize = 0xfffe;

/// Values that are written once each, and known by their positions.
#[derive(Default)]
struct Table {
    texts: IndexSet<String>,
    bytes: usize,
}

impl Table {
    fn number(&mut self, value: Value) -> usize {
        let (number, is_new) = self.texts.insert_full(value.to_string());
        self.bytes += if is_new { self.texts[number].len() } else { 0 };
        number
    }

    fn json(self) -> String {
        format!("[{}]", self.texts.into_iter().collect::<Vec<_>>().join(","))
    }
}

pub struct Film<'a, 'w> {
    artist: &'a mut Artist<'w>,
    world: &'w World,
    drawn: &'a Position,
    budget: &'a Budget,
    places: Table,
    notes: Table,
    /// For each mover as drawn, its glyph if that tells it from others which may be interchangeable with it.
    names: Vec<Option<Glyph>>,
}

fn placeholder(index: usize) -> char {
    char::from_u32(FIRST_PLACEHOLDER + index as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
}

impl<'a, 'w> Film<'a, 'w> {
    pub fn new(artist: &'a mut Artist<'w>, drawn: &'a Position, budget: &'a Budget) -> Self {
        Self {
            world: artist.world,
            artist,
            drawn,
            budget,
            places: Table::default(),
            notes: Table::default(),
            names: Vec::new(),
        }
    }

    pub fn finish(self, solution: String, game: Option<String>, keeps_trails: bool) -> String {
        format!(
            r#"{{"places":{},"notes":{},"solution":{solution},"keepsTrails":{keeps_trails},"game":{}}}"#,
            self.places.json(),
            self.notes.json(),
            game.as_deref().unwrap_or("null")
        )
    }

    fn place(&mut self, position: &Position, id: MoverId) -> usize {
        let (pose, (x, y)) = Pose::of(self.world, position, id);
        let drawing = match self.names.get(id) {
            Some(Some(_)) => {
                let glyphs = self.world.rules.kinds[pose.kind].glyphs.iter().map(|each| Some(each.glyph));
                let drawn = glyphs.filter(|glyph| self.names.contains(glyph)).flatten();
                drawn
                    .map(|glyph| {
                        (printable(&glyph.to_string()), self.artist.pose(pose.with_glyph(Some(glyph))))
                    })
                    .collect()
            }
            _ => Value::from(self.artist.pose(pose)),
        };
        self.places.number(json!([drawing, x, y]))
    }

    fn frame(&mut self, position: &Position) -> Value {
        let movers: Vec<_> =
            self.artist.stacked(position).into_iter().map(|id| self.place(position, id)).collect();
        let paint = |(&cell, &face)| {
            let (x, y) = centre(self.world, cell);
            self.places.number(json!([self.artist.face(face), x, y]))
        };
        let painted: Vec<_> = position.painted.iter().map(paint).collect();
        json!([movers, painted, self.notes.number(printable(&globals(self.world, position)).into())])
    }

    fn change(&mut self, before: &Position, after: &Position, events: &[Event]) -> Value {
        let earlier = self.artist.stacked(before);
        let slot = |id: MoverId| earlier.iter().position(|&other| other == id);
        let order: Vec<_> = self.artist.stacked(after).into_iter().map(slot).collect();
        let exit = |event: &Event| match event {
            Event::Removed { mover, from } if !after.movers.get(*mover)?.is_present() => {
                Some((slot(*mover)?, centre(self.world, *from.first()?)))
            }
            _ => None,
        };
        json!([order, events.iter().filter_map(exit).collect::<Vec<_>>()])
    }

    /// The positions after each tick of a move, if the simulator gives them in time.
    fn ticks(&self, before: &Position, step: &Attempt) -> Vec<Position> {
        let sim = Sim { detail: Detail::Ticks, ..Sim::new(self.world, self.budget) };
        let is_same = |other: &Attempt| {
            (other.move_id, &other.arguments, &other.choices)
                == (step.move_id, &step.arguments, &step.choices)
        };
        let again = sim.attempts(before).unwrap_or_default().into_iter().find(is_same);
        let tick = |event| if let Event::Tick(position) = event { Some(*position) } else { None };
        again.into_iter().flat_map(|again| again.events).filter_map(tick).collect()
    }

    /// `path` is the state after each step, if the graph is known.
    pub fn solution(&mut self, steps: &[Attempt], path: &[NodeIndex]) -> String {
        let mut before = steps.first().map_or(self.drawn, |start| &played(start).position).clone();
        let shot = json!([self.frame(&before), self.change(&before, &before, &[])]);
        let state = |index: usize| path.get(index).map(|node| node.index());
        let mut scenes = vec![json!({ "say": "", "state": state(0), "shots": [shot] }).to_string()];
        let mut bytes = 0;
        for (index, step) in steps.iter().enumerate().skip(1) {
            let is_shown_by_ticks = bytes < MAX_BYTES && step.events.len() <= MAX_EVENTS;
            let mut positions = if is_shown_by_ticks { self.ticks(&before, step) } else { Vec::new() };
            positions.push(played(step).position.clone());
            positions.dedup_by_key(|position| self.world.key(position));
            let mut shots = Vec::new();
            for after in positions {
                shots.push(json!([self.frame(&after), self.change(&before, &after, &step.events)]));
                before = after;
            }
            before = played(step).position.clone();
            scenes.push(
                json!({ "say": printable(&step.spelling), "state": state(index), "shots": shots })
                    .to_string(),
            );
            bytes += scenes[index].len();
        }
        format!("[{}]", scenes.join(","))
    }

    /// `None` if it does not fit in the page.
    pub fn game(&mut self, stored: &StoredGraph, findings: &Findings) -> Option<String> {
        let prospects = &findings.winning.as_ref()?.prospects;
        let count = Some(stored.graph.node_count()).filter(|count| (1..=MAX_STATES).contains(count))?;
        let (places, notes) = (self.places.texts.len(), self.notes.texts.len());
        let (hints, mut starts) = (prospects.hints(stored), Moment::starts(stored));
        let openings = self.name_movers(stored, &mut starts);
        let (mut states, mut losses, mut moves) =
            (vec![String::new(); count], Table::default(), Table::default());
        let (budget, mut bytes) = (self.budget, 0);
        let toured = tour(
            stored,
            budget,
            starts,
            |_| true,
            |node, moment, steps| {
                let mut ways = Vec::new();
                for step in steps {
                    let lost = || {
                        count
                            + losses.number(json!([
                                self.frame(&played(&step.attempt).position),
                                null,
                                null,
                                []
                            ]))
                    };
                    let target = step.node.map_or_else(lost, NodeIndex::index);
                    ways.push([moves.number(self.gesture(&moment.position, &step.attempt)), target]);
                }
                let best = (0..steps.len())
                    .filter(|&at| steps[at].node.is_some() && steps[at].node == hints[node.index()]);
                let best = best.min_by_key(|&at| steps[at].weight);
                let state = json!([self.frame(&moment.position), prospects.cost(stored, node), best, ways])
                    .to_string();
                bytes += state.len();
                states[node.index()] = state;
                if bytes + losses.bytes + moves.bytes + self.places.bytes > MAX_BYTES {
                    Err(Limit::from(Ceiling::Extra))
                } else {
                    Ok(true)
                }
            },
        );
        if toured.is_err() {
            self.places.texts.truncate(places);
            self.notes.texts.truncate(notes);
            return None;
        }
        states.extend(losses.texts);
        let rules = &self.world.rules;
        Some(format!(
            r#"{{"measure":{},"limit":{},"starts":{openings},"firstLoss":{count},"moves":{},"states":[{}]}}"#,
            json!(printable(&rules.measures[rules.minimize[0]].name)),
            json!(stored.limit()),
            moves.json(),
            states.join(",")
        ))
    }

    /// Gives placeholders to the movers whose glyphs the script must follow, and lists the starts.
    fn name_movers(&mut self, stored: &StoredGraph, starts: &mut [(NodeIndex, Moment)]) -> Value {
        let movers = &self.drawn.movers;
        let is_mixed = |kind: usize| {
            let mut glyphs = movers.iter().filter(|mover| mover.kind == kind).filter_map(|mover| mover.glyph);
            self.world.rules.kinds[kind].glyph_field.is_none()
                && glyphs.next().is_some_and(|first| glyphs.any(|other| other != first))
        };
        let mixed: Vec<_> = (0..self.world.rules.kinds.len()).map(is_mixed).collect();
        self.names = movers
            .iter()
            .take(MAX_PLACEHOLDERS)
            .map(|mover| mover.glyph.filter(|_| mixed[mover.kind]))
            .collect();
        let mut openings = Vec::new();
        for ((node, moment), (_, attempt)) in starts.iter_mut().zip(&stored.starts) {
            let name = |id: MoverId| Some(printable(&(*self.names.get(id)?)?.to_string()));
            let names: Vec<_> = self.artist.stacked(&moment.position).into_iter().map(name).collect();
            openings
                .push(json!({ "say": printable(&attempt.spelling), "state": node.index(), "names": names }));
            for id in (0..self.names.len()).filter(|&id| self.names[id].is_some()) {
                moment.position.movers[id].glyph = Some(Glyph::Char(placeholder(id)));
            }
        }
        openings.into()
    }

    /// A move, with what a player would click or press to make it.
    fn gesture(&mut self, before: &Position, attempt: &Attempt) -> Value {
        let (world, after) = (self.world, played(attempt));
        let parameters = attempt.move_id.iter().flat_map(|&id| &world.rules.moves[id].parameters);
        let (mut actor, mut from, mut way) = (None, Vec::new(), None);
        for (parameter, &value) in parameters.zip(&attempt.arguments) {
            match parameter.choices.ty.sort() {
                Sort::Mover(_) if from.is_empty() => {
                    (actor, from) = (Some(value as MoverId), before.movers[value as usize].cells.to_vec());
                }
                Sort::Cell(_) if from.is_empty() && value != EDGE => from = vec![value],
                Sort::Direction => way = way.or(Some(Offset::from_code(value))),
                _ => {}
            }
        }
        let (mut turn, mut went, mut strides) = (None, Offset::default(), 0);
        for event in &attempt.events {
            match *event {
                Event::Moved { mover, by, .. } if *actor.get_or_insert(mover) == mover => {
                    (went, strides) = (Offset::new(went.rows + by.rows, went.cols + by.cols), strides + 1);
                }
                Event::Turned { toward, .. } => turn = Some(toward),
                _ => {}
            }
        }
        let way = way.or(turn).unwrap_or(went);
        let points = |cells: &[i64]| cells.iter().map(|&cell| centre(world, cell)).collect::<Vec<Point>>();
        let slots = self.artist.stacked(before);
        let respell = |letter: char| {
            let slot = (letter as u32)
                .checked_sub(FIRST_PLACEHOLDER)
                .and_then(|id| slots.iter().position(|&each| each == id as usize));
            slot.map_or(letter, placeholder)
        };
        json!([
            printable(&attempt.spelling).chars().map(respell).collect::<String>(),
            after.measures[world.rules.minimize[0]],
            self.change(before, &after.position, &attempt.events),
            [way.cols.signum(), way.rows.signum(), strides],
            points(&from),
            actor.map(|id| points(&after.position.movers[id].cells)).unwrap_or_default(),
        ])
    }
}
