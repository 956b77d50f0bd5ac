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
use crate::rules::{Domain, Offset, Sort, TileSet};
use crate::sim::{Attempt, Event, Obstacle, Status};
use crate::world::{Cell, MoverId, Position, World};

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
    paper: Paper,
}

/// An attempt that was recorded with its ticks, from the position before it.
pub fn narrate(
    world: &World,
    before: &Position,
    attempt: &Attempt,
    paper: Paper,
    budget: &Budget,
) -> Result<String, Limit> {
    let ticks = attempt
        .events
        .iter()
        .filter_map(|event| if let Event::Tick(position) = event { Some(&**position) } else { None });
    let end = attempt.result.as_ref().ok().map(|played| &played.position);
    let narrator = Narrator { world, cast: end.or(ticks.clone().next_back()).unwrap_or(before), paper };
    let (mut text, mut shown) = (String::new(), None);
    for events in attempt.events.split_inclusive(|event| matches!(event, Event::Tick(_))) {
        let position = if let Some(Event::Tick(position)) = events.last() { position } else { narrator.cast };
        text += &narrator.panel(position, events);
        shown = Some(position);
        budget.check()?;
    }
    if shown.is_none_or(|shown| world.key(shown) != world.key(narrator.cast)) {
        text += &narrator.panel(narrator.cast, &[]);
    }
    let mut endings = Vec::new();
    if let Some(end) = end {
        let changed = (0..end.globals.len()).filter(|&id| end.globals[id] != before.globals[id]);
        endings.extend(
            changed.map(|id| format!("{} is now {}", world.rules.variables[id].name, global(world, end, id))),
        );
        endings.extend(cell_changes(world, before, end));
    }
    endings.extend(match &attempt.result {
        Ok(played) => match &played.status {
            Status::Playing => None,
            Status::Won(span) => Some(format!("won by {}", cite(span))),
            Status::Lost(span) => Some(format!("lost by {}", cite(span))),
        },
        Err(_) => {
            let place = refusal_place(attempt).map(|(span, _)| format!(", at {}", cite(span)));
            Some(format!("illegal: {}{}", why_refused(attempt), place.unwrap_or_default()))
        }
    });
    let mut lines: Vec<_> =
        endings.iter().map(|ending| vec![Stroke::new(&format!("  {ending}"), Style::new().bold())]).collect();
    lines.extend((!lines.is_empty()).then(Vec::new));
    Ok(text + &Block { lines }.render(paper.colour))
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

/// The value of a global variable, in words.
pub fn global(world: &World, position: &Position, id: usize) -> String {
    spelled(world, position, id, position.globals[id])
}

fn spelled(world: &World, position: &Position, id: usize, stored: i64) -> String {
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
    let all = world
        .rules
        .variables
        .iter()
        .enumerate()
        .filter(|(_, each)| each.owner == crate::rules::Owner::Global);
    all.map(|(id, each)| format!("{} = {}", each.name, global(world, position, id)))
        .collect::<Vec<_>>()
        .join(", ")
}

impl Narrator<'_> {
    fn panel(&self, position: &Position, events: &[Event]) -> String {
        let mut trails = Trails::default();
        trails.follow(self.world, events);
        let movers = position.present().map(|(_, mover)| mover.cells[0]).filter(|_| trails.traces.is_empty());
        let window = Window::fit(
            self.world,
            self.paper.width / 2,
            TALLEST_BOARD,
            trails.traces.keys().copied().chain(movers),
        );
        let mut panel = Block::default();
        panel.attach(2, Scene::new(self.world, position, &trails).draw(&window));
        let mut notes: Vec<_> = events.iter().filter_map(|event| self.tell(event)).collect();
        notes.dedup();
        if notes.len() > MAX_NOTES {
            let more = notes.split_off(MAX_NOTES - 1).len();
            notes.push(format!("and {more} more"));
        }
        let column = panel.width() + 3;
        let room = self.paper.width.saturating_sub(column).max(60);
        panel.attach(
            column,
            Block { lines: notes.iter().map(|note| vec![Stroke::plain(&clip(note, room))]).collect() },
        );
        panel.render(self.paper.colour) + "\n"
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
