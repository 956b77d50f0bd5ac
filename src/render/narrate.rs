//! One move, tick by tick, with the rules that fired.

use std::collections::{BTreeMap, BTreeSet};

use anstyle::Style;

use super::Paper;
use super::board::{Scene, Window};
use super::text::{Block, Stroke, clip};
use super::trail::Trails;
use crate::budget::{Budget, Limit};
use crate::diagnostic::{Span, abridged, printable};
use crate::replay::{refusal_place, why_refused};
use crate::rules::{Domain, Offset, Owner, Sort, TileSet};
use crate::sim::{Attempt, Event, Obstacle, Played, Status};
use crate::world::{Cell, Eval, Locals, MoverId, Position, Value, World};

const TALLEST_BOARD: usize = 41;
/// The most events told beside one board.
const MAX_NOTES: usize = 24;

/// The file and line of a place in the rules, and that line's text.
pub fn cite(span: &Span) -> String {
    let (text, line) = (&span.source.text, span.line_and_column().0);
    let start = text[..span.range.start].rfind('\n').map_or(0, |at| at + 1);
    let quoted = text[start..].lines().next().unwrap_or_default().trim();
    printable(&abridged(format!("{}:{line}: {quoted}", span.source.name)))
}

struct Narrator<'a> {
    world: &'a World,
    /// A position that has every mover of the move.
    cast: &'a Position,
}

/// Something that happened, and the place in the rules that made it so.
pub type Remark = (String, Option<Span>);

/// An attempt that was recorded with its ticks, cut into each position that it passes and the events that led there.
fn ticks<'a>(narrator: &Narrator<'a>, attempt: &'a Attempt) -> Vec<(&'a Position, &'a [Event])> {
    let tick = |events: &'a [Event]| match events.last() {
        Some(Event::Tick(position)) => (&**position, events),
        _ => (narrator.cast, events),
    };
    let mut ticks: Vec<_> =
        attempt.events.split_inclusive(|event| matches!(event, Event::Tick(_))).map(tick).collect();
    if ticks.last().is_none_or(|(shown, _)| narrator.world.key(shown) != narrator.world.key(narrator.cast)) {
        ticks.push((narrator.cast, &[]));
    }
    ticks
}

/// What an attempt comes to.
fn endings(world: &World, before: &Position, attempt: &Attempt) -> Vec<Remark> {
    let mut endings = Vec::new();
    if let Ok(Played { position: end, .. }) = &attempt.result {
        let changed = shown(world, end).filter(|&(id, ..)| end.globals[id] != before.globals[id]);
        let globals = changed.map(|(_, name, value)| format!("{name} is now {value}"));
        endings.extend(globals.chain(cell_changes(world, before, end)).map(|text| (text, None)));
    }
    endings.extend(match &attempt.result {
        Ok(played) => match &played.status {
            Status::Playing => None,
            Status::Won(span) => Some((format!("won by {}", cite(span)), Some(span.clone()))),
            Status::Lost(span) => Some((format!("lost by {}", cite(span)), Some(span.clone()))),
        },
        Err(_) => {
            let span = refusal_place(attempt).map(|(span, _)| span.clone());
            let place = span.as_ref().map(|span| format!(", at {}", cite(span)));
            Some((format!("illegal: {}{}", why_refused(attempt), place.unwrap_or_default()), span))
        }
    });
    endings
}

/// An attempt that was recorded with its ticks, from the position before it.
pub fn narrate(
    world: &World,
    before: &Position,
    attempt: &Attempt,
    paper: Paper,
    budget: &Budget,
) -> Result<String, Limit> {
    let (narrator, mut text) = (Narrator::new(world, before, attempt), String::new());
    for (position, events) in ticks(&narrator, attempt) {
        text += &narrator.panel(position, events, paper);
        budget.check()?;
    }
    let line = |(ending, _): Remark| vec![Stroke::new(&format!("  {ending}"), Style::new().bold())];
    let mut lines: Vec<_> = endings(world, before, attempt).into_iter().map(line).collect();
    lines.extend((!lines.is_empty()).then(Vec::new));
    Ok(text + &Block { lines }.render(paper.colour))
}

/// The same as data: the position after each tick, and what happened in it.
pub fn remarks<'a>(
    world: &'a World,
    before: &'a Position,
    attempt: &'a Attempt,
) -> Vec<(&'a Position, Vec<Remark>)> {
    let narrator = Narrator::new(world, before, attempt);
    let mut all: Vec<_> = ticks(&narrator, attempt)
        .into_iter()
        .map(|(position, events)| (position, narrator.remarks(events)))
        .collect();
    all.last_mut().expect("there is always a tick").1.extend(endings(world, before, attempt));
    all
}

/// For each variable of cells, or set of them, the cells at which it has changed.
fn cell_changes(world: &World, before: &Position, after: &Position) -> Vec<String> {
    let keys: BTreeSet<_> = before.cell_values.keys().chain(after.cell_values.keys()).collect();
    let mut changes = BTreeMap::<_, Vec<_>>::new();
    for key @ &(cell, id) in
        keys.into_iter().filter(|key| before.cell_values.get(key) != after.cell_values.get(key))
    {
        let value = after.cell_values.get(key).copied().unwrap_or(world.variables[id].initial);
        changes.entry((id, value)).or_default().push(world.spell(after, Sort::Cell(TileSet::ALL), cell));
    }
    let tell = |((id, value), cells): ((usize, i64), Vec<String>)| {
        let (name, value) = (&world.rules.variables[id].name, spelled(world, after, id, value));
        abridged(format!("{name} is now {value} at {}", cells.join(" ")))
    };
    changes.into_iter().map(tell).collect()
}

/// The global variables that a player is shown: the number, the name and the value in words.
pub fn shown<'w>(world: &'w World, position: &Position) -> impl Iterator<Item = (usize, &'w str, String)> {
    let rules = &world.rules;
    (rules.variables.iter().enumerate())
        .filter(|(id, each)| each.owner == Owner::Global && !rules.notes.hidden.contains(id))
        .map(move |(id, each)| (id, &*each.name, spelled(world, position, id, position.globals[id])))
}

fn spelled(world: &World, position: &Position, id: usize, stored: i64) -> String {
    if let Some((_, local, text)) = world.rules.notes.lists.iter().find(|list| list.0 == id) {
        let (mut locals, budget) = (Locals::new(&world.rules), Budget::default());
        locals.values[*local] = Value::One(stored);
        return format!(
            "[{}]",
            Eval::new(world, position, &mut locals, &budget).text(text).unwrap_or_default()
        );
    }
    let variable = &world.rules.variables[id];
    let sort = match variable.domain {
        Domain::Bool => Sort::Bool,
        Domain::Range(..) => Sort::Int,
        Domain::Enum(id) => Sort::Enum(id),
        Domain::Direction => Sort::Direction,
        Domain::Cell => Sort::Cell(TileSet::ALL),
    };
    if !variable.is_set {
        return world.spell(position, sort, stored);
    }
    let members = (0..62).filter(|bit| stored >> bit & 1 == 1).map(|bit| world.variables[id].values.nth(bit));
    format!("[{}]", members.map(|member| world.spell(position, sort, member)).collect::<Vec<_>>().join(", "))
}

/// The global variables, as `name = value`.
pub(super) fn globals(world: &World, position: &Position) -> String {
    Vec::from_iter(shown(world, position).map(|(_, name, value)| format!("{name} = {value}"))).join(", ")
}

impl<'a> Narrator<'a> {
    fn new(world: &'a World, before: &'a Position, attempt: &'a Attempt) -> Self {
        let mut ticks = (attempt.events.iter())
            .filter_map(|event| if let Event::Tick(position) = event { Some(&**position) } else { None });
        let end = attempt.result.as_ref().ok().map(|played| &played.position);
        Self { world, cast: end.or(ticks.next_back()).unwrap_or(before) }
    }

    fn remarks(&self, events: &[Event]) -> Vec<Remark> {
        let place = |event: &Event| match event {
            Event::Fired { rule, .. } => Some(self.world.rules.rules[*rule].span.clone()),
            _ => None,
        };
        let mut notes: Vec<_> =
            events.iter().filter_map(|event| Some((self.tell(event)?, place(event)))).collect();
        notes.dedup_by(|a, b| a.0 == b.0);
        if notes.len() > MAX_NOTES {
            let more = notes.split_off(MAX_NOTES - 1).len();
            notes.push((format!("and {more} more"), None));
        }
        notes
    }

    fn panel(&self, position: &Position, events: &[Event], paper: Paper) -> String {
        let mut trails = Trails::default();
        trails.follow(self.world, events);
        let movers = position.present().map(|(_, mover)| mover.cells[0]).filter(|_| trails.traces.is_empty());
        let window = Window::fit(
            self.world,
            paper.width / 2,
            TALLEST_BOARD,
            trails.traces.keys().copied().chain(movers),
        );
        let mut panel = Block::default();
        panel.attach(2, Scene::new(self.world, position, &trails).draw(&window));
        let column = panel.width() + 3;
        let room = paper.width.saturating_sub(column).max(60);
        panel.attach(
            column,
            Block {
                lines: self
                    .remarks(events)
                    .iter()
                    .map(|(note, _)| vec![Stroke::plain(&clip(note, room))])
                    .collect(),
            },
        );
        panel.render(paper.colour) + "\n"
    }

    fn name(&self, id: MoverId) -> String {
        let Some(mover) = self.cast.movers.get(id) else { return "a new mover".into() };
        let kind = &self.world.rules.kinds[mover.kind];
        let is_unique =
            |glyph| self.cast.movers.iter().filter(|other| other.glyph == Some(glyph)).count() == 1;
        match mover.glyph.filter(|&glyph| {
            kind.glyphs.len() > 1
                && kind.glyphs.iter().all(|each| each.on == kind.glyphs[0].on)
                && is_unique(glyph)
        }) {
            Some(glyph) => format!("{} {glyph}", kind.name),
            None => kind.name.clone(),
        }
    }

    fn tell(&self, event: &Event) -> Option<String> {
        let rules = &self.world.rules;
        let place = |cell: Cell| self.world.spell(self.cast, Sort::Cell(TileSet::ALL), cell);
        let way = |by: Offset| self.world.spell(self.cast, Sort::Direction, by.code());
        Some(match event {
            Event::Moved { mover, to, by, .. } if *by == Offset::default() => {
                format!("{} jumps to {}", self.name(*mover), place(to[0]))
            }
            Event::Moved { mover, to, by, .. } => {
                format!("{} moves {} to {}", self.name(*mover), way(*by), place(to[0]))
            }
            Event::Blocked { mover, by } => {
                let obstacle = match by {
                    Obstacle::Stop(_) => "that rule".into(),
                    Obstacle::Fence => "a fence".into(),
                    Obstacle::Edge => "the edge".into(),
                    Obstacle::Mover(other) => self.name(*other),
                };
                format!("{} is stopped by {obstacle}", self.name(*mover))
            }
            Event::Turned { mover, toward, .. } => format!("{} turns {}", self.name(*mover), way(*toward)),
            Event::Put { mover, to, .. } => {
                format!("{} is put at {}", self.name(*mover), place(*to.first()?))
            }
            Event::Removed { mover, .. } => format!("{} is removed", self.name(*mover)),
            Event::Spawned { mover } => format!("{} appears", self.name(*mover)),
            Event::Painted { cell, face } => {
                let face = rules.faces[*face as usize];
                format!("{} becomes {} '{}'", place(*cell), rules.tiles[face.tile].name, face.glyph)
            }
            Event::Fired { rule, mover } => {
                format!("{} fires {}", self.name(*mover), cite(&rules.rules[*rule].span))
            }
            Event::Tick(_) => return None,
        })
    }
}
