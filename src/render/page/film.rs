//! What the page's script shows: the solution, and every state for play. `film.js` gives the type of each part.
//!
//! A frame lists its movers in an order that only the state decides. So one frame serves a state however
//! its interchangeable movers are arranged, and the script follows which is which from move to move.

use indexmap::IndexSet;
use petgraph::graph::NodeIndex;
use serde::Serialize;
use serde_json::{Value, json};

use crate::analysis::{Findings, Moment, tour};
use crate::budget::{Budget, Ceiling, Limit};
use crate::diagnostic::printable;
use crate::graph::StoredGraph;
use crate::render::looks::Looks;
use crate::render::svg::{Artist, Place, lasting_trails};
use crate::render::{Gesture, Stage, in_words, shown, tracks};
use crate::replay::played;
use crate::rules::Glyph;
use crate::sim::{Attempt, Status};
use crate::world::{MoverId, Position, World};

/// A larger game is not put in the page.
pub const MAX_STATES: usize = 30_000;
const MAX_BYTES: usize = 4 << 20;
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
    fn number(&mut self, value: impl Serialize) -> usize {
        let (number, is_new) =
            self.texts.insert_full(serde_json::to_string(&value).expect("it is plain data"));
        self.bytes += if is_new { self.texts[number].len() } else { 0 };
        number
    }

    fn json(self) -> String {
        format!("[{}]", self.texts.into_iter().collect::<Vec<_>>().join(","))
    }
}

pub struct Film<'a> {
    artist: Artist<'a>,
    world: &'a World,
    drawn: &'a Position,
    budget: &'a Budget,
    parts: Table,
    /// For each mover as drawn, its glyph if that tells it from others which may be interchangeable with it.
    names: Vec<Option<Glyph>>,
}

fn placeholder(index: usize) -> char {
    char::from_u32(FIRST_PLACEHOLDER + index as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
}

impl<'a> Film<'a> {
    pub fn new(artist: Artist<'a>, drawn: &'a Position, budget: &'a Budget) -> Self {
        Self { world: artist.world, artist, drawn, budget, parts: Table::default(), names: Vec::new() }
    }

    /// `rest` is the other members of the film's object.
    pub fn finish(mut self, game: Option<String>, mut rest: Value) -> String {
        rest["stage"] = json!(Stage::new(&mut self.artist, self.drawn));
        rest["drawings"] = json!(self.artist.drawings());
        let rest = rest.to_string();
        format!(
            r#"{{"parts":{},"game":{},{}"#,
            self.parts.json(),
            game.as_deref().unwrap_or("null"),
            &rest[1..]
        )
    }

    fn place(&mut self, position: &Position, looks: &Looks, id: MoverId) -> usize {
        let place @ Place(_, x, y) = self.artist.mover(position, looks, id, None);
        if self.names.get(id).is_none_or(Option::is_none) {
            return self.parts.number(place);
        }
        let glyphs = self.world.rules.kinds[position.movers[id].kind].glyphs.iter().map(|each| each.glyph);
        let drawings: Value = (glyphs.filter(|&glyph| self.names.contains(&Some(glyph))))
            .map(|glyph| {
                (printable(&glyph.to_string()), self.artist.mover(position, looks, id, Some(glyph)).0)
            })
            .collect();
        self.parts.number((drawings, x, y))
    }

    pub fn frame(&mut self, position: &Position) -> Value {
        let (world, looks) = (self.world, Looks::new(self.world, position));
        let movers: Vec<_> =
            self.artist.stacked(position).into_iter().map(|id| self.place(position, &looks, id)).collect();
        let changes = self.artist.changes(position, &looks);
        let changes: Vec<_> = changes.into_iter().map(|place| self.parts.number(place)).collect();
        let readings: Vec<_> = shown(world, position)
            .map(|(_, name, value)| json!({ "name": in_words(name), "value": value, "limit": null }))
            .collect();
        json!([movers, changes, self.parts.number(readings)])
    }

    /// A legal move or start: how it is made, which mover is then which, and how they get there.
    fn step(&mut self, before: &Position, attempt: &Attempt) -> usize {
        let earlier = self.artist.stacked(before);
        let slot = |id: MoverId| earlier.iter().position(|&other| other == id);
        let respell = |letter: char| {
            let id = (letter as u32).checked_sub(FIRST_PLACEHOLDER);
            id.and_then(|id| slot(id as usize)).map_or(letter, placeholder)
        };
        let mut gesture = Gesture::new(self.world, before, attempt);
        let texts = [&mut gesture.say, &mut gesture.words]
            .map(|text| std::mem::take(text).chars().map(respell).collect::<String>());
        let order: Vec<_> = self.artist.stacked(&played(attempt).position).into_iter().map(slot).collect();
        let (slots, tracks): (Vec<_>, Vec<_>) = tracks(self.world, attempt)
            .into_iter()
            .filter_map(|(id, track)| Some((slot(id)?, track)))
            .unzip();
        let step = [
            self.parts.number(gesture),
            self.parts.number(texts),
            self.parts.number(order),
            self.parts.number(slots),
            self.parts.number(tracks),
            self.parts.number(lasting_trails(self.world, attempt)),
        ];
        self.parts.number(step)
    }

    /// A start and some moves. `path` is the state after each, if the graph is known.
    pub fn replay(&mut self, steps: &[Attempt], path: &[NodeIndex]) -> Value {
        let mut before = self.drawn;
        let shot = |(index, step)| {
            let (made, after) = (self.step(before, step), played(step));
            before = &after.position;
            let ending = match after.status {
                Status::Playing => "playing",
                Status::Won(_) => "won",
                Status::Lost(_) => "lost",
            };
            json!([made, self.frame(before), path.get(index).map(|node: &NodeIndex| node.index()), ending])
        };
        steps.iter().enumerate().map(shot).collect()
    }

    /// `None` if it does not fit in the page.
    pub fn game(&mut self, stored: &StoredGraph, findings: &Findings) -> Option<String> {
        let prospects = &findings.winning.as_ref()?.prospects;
        let count = Some(stored.graph.node_count()).filter(|count| (1..=MAX_STATES).contains(count))?;
        let parts = self.parts.texts.len();
        let (hints, mut starts) = (prospects.hints(stored), Moment::starts(stored));
        let openings: Vec<_> =
            stored.starts.iter().map(|(node, start)| [self.step(self.drawn, start), node.index()]).collect();
        let (drawn, names) = (self.frame(self.drawn), self.name_movers(&mut starts));
        let (mut states, mut losses) = (vec![String::new(); count], Table::default());
        let (budget, mut bytes) = (self.budget, 0);
        let toured = tour(
            stored,
            budget,
            starts,
            |_| true,
            |node, moment, steps| {
                let mut ways = Vec::new();
                for step in steps {
                    let after = played(&step.attempt);
                    let target = match (step.node, &after.status) {
                        (Some(node), _) => node.index(),
                        (None, Status::Lost(_)) => {
                            count + losses.number(json!([self.frame(&after.position), null, null, []]))
                        }
                        // It would break a limit.
                        (None, _) => continue,
                    };
                    ways.push(([self.step(&moment.position, &step.attempt), target], step.weight));
                }
                let is_best =
                    |&at: &usize| hints[node.index()].is_some_and(|next| next.index() == ways[at].0[1]);
                let best = (0..ways.len()).filter(is_best).min_by_key(|&at| ways[at].1);
                let ways: Vec<_> = ways.iter().map(|way| way.0).collect();
                let state = json!([self.frame(&moment.position), prospects.cost(stored, node), best, ways])
                    .to_string();
                bytes += state.len();
                states[node.index()] = state;
                if bytes + losses.bytes + self.parts.bytes > MAX_BYTES {
                    Err(Limit::from(Ceiling::Extra))
                } else {
                    Ok(true)
                }
            },
        );
        if toured.is_err() {
            self.parts.texts.truncate(parts);
            return None;
        }
        states.extend(losses.texts);
        Some(format!(
            r#"{{"limit":{},"drawn":{drawn},"names":{names},"starts":{},"first_loss":{count},"states":[{}]}}"#,
            json!(stored.limit()),
            json!(openings),
            states.join(",")
        ))
    }

    /// Gives placeholders to the movers whose glyphs the script must follow, and lists those glyphs as drawn.
    fn name_movers(&mut self, starts: &mut [(NodeIndex, Moment)]) -> Value {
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
        for (_, moment) in starts {
            for id in (0..self.names.len()).filter(|&id| self.names[id].is_some()) {
                moment.position.movers[id].glyph = Some(Glyph::Char(placeholder(id)));
            }
        }
        let name = |id: MoverId| Some(printable(&(*self.names.get(id)?)?.to_string()));
        self.artist.stacked(self.drawn).into_iter().map(name).collect()
    }
}
