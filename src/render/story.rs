//! A whole solution: one picture if a lone mover makes it, and otherwise a row of frames.

use std::collections::BTreeSet;
use std::ops::Range;

use anstyle::Style;

use super::Paper;
use super::board::{Scene, Window};
use super::text::{Block, Stroke, clip};
use super::trail::Trails;
use crate::replay::{played, spell};
use crate::sim::{Attempt, Event};
use crate::world::{MoverId, World};

/// The most lines that one board takes, and about the most that all frames do.
const TALLEST_BOARD: usize = 101;
const TALLEST_STORY: usize = 72;
/// Up to this many moves, each has a frame.
const FEW_MOVES: usize = 12;
/// A frame that sums up more unrelated moves than this shows no trails.
const MOST_TRAILS: usize = 5;
const GUTTER: usize = 3;
const NARROWEST_FRAME: usize = 9;

/// `steps` are a start and legal moves, with their events.
pub fn story(world: &World, steps: &[Attempt], paper: Paper) -> String {
    let Some(start) = steps.first().map(|start| &played(start).position) else { return String::new() };
    let trails = Trails::of(world, &steps[1..]);
    let touched = || trails.traces.keys().chain(&trails.painted).copied();
    let movers = start
        .movers
        .iter()
        .flat_map(|mover| mover.cells.iter().copied())
        .filter(|_| trails.traces.is_empty());
    let window = Window::fit(world, paper.width, TALLEST_BOARD, touched().chain(movers));
    if !touched().all(|cell| window.contains(world, cell)) {
        return format!("(the board, {} by {}, is too large to draw)\n", world.board.rows, world.board.cols);
    }
    let mut block = if is_lone_walk(steps) && !is_tangled(steps) {
        lone_walk(world, steps, &trails, &window)
    } else {
        frames(world, steps, &window, paper)
    };
    if !window.is_whole(world) {
        let (rows, cols) = (&window.rows, &window.cols);
        let note = format!(
            "(rows {} to {} and columns {} to {} only)",
            rows.start,
            rows.end - 1,
            cols.start,
            cols.end - 1
        );
        block.lines.push(vec![Stroke::plain(&note)]);
    }
    block.render(paper.colour)
}

/// The movers that a move affects. `None` stands for the terrain.
fn actors(step: &Attempt) -> BTreeSet<Option<MoverId>> {
    let actor = |event: &Event| match *event {
        Event::Moved { mover, .. }
        | Event::Put { mover, .. }
        | Event::Removed { mover, .. }
        | Event::Spawned { mover } => Some(Some(mover)),
        Event::Painted { .. } => Some(None),
        _ => None,
    };
    step.events.iter().filter_map(actor).collect()
}

/// Whether one mover of one cell does all that happens.
pub(super) fn is_lone_walk(steps: &[Attempt]) -> bool {
    let all: BTreeSet<_> = steps[1..].iter().flat_map(actors).collect();
    let is_small = |id: MoverId| {
        steps
            .iter()
            .all(|step| played(step).position.movers.get(id).is_some_and(|mover| mover.cells.len() <= 1))
    };
    all.len() <= 1 && all.iter().all(|actor| actor.is_some_and(is_small))
}

/// Whether long moves run over each other or skip, so that one line would not show where each ends.
pub(super) fn is_tangled(steps: &[Attempt]) -> bool {
    let events = || steps[1..].iter().flat_map(|step| &step.events);
    let strides =
        |step: &Attempt| step.events.iter().filter(|event| matches!(event, Event::Moved { .. })).count();
    let mut seen = BTreeSet::new();
    events().any(|event| matches!(event, Event::Put { .. }))
        || (steps[1..].iter().any(|step| strides(step) > 1)
            && events().any(|event| matches!(event, Event::Moved { to, .. } if !seen.insert(to[0]))))
}

fn lone_walk(world: &World, steps: &[Attempt], trails: &Trails, window: &Window) -> Block {
    let mut start = played(&steps[0]).position.clone();
    // A mover with no glyph would hide the tile that marks where it starts.
    for &id in &trails.moved {
        let mover = &start.movers[id];
        let is_marked = |&cell| world.rules.faces[world.face(&start, cell) as usize].tile != 0;
        if mover.glyph.is_none() && mover.cells.iter().all(is_marked) {
            start.movers[id].cells.clear();
        }
    }
    Scene::new(world, &start, trails).draw(window)
}

/// Cuts the moves into runs that tell one thing each, such as walking to a crate and pushing it.
pub(super) fn episodes(steps: &[Attempt]) -> Vec<Range<usize>> {
    let all: Vec<_> = steps.iter().map(actors).collect();
    let in_every_move = all[1..].iter().cloned().reduce(|common, each| &common & &each).unwrap_or_default();
    let mut episodes: Vec<Range<usize>> = Vec::new();
    let mut others = BTreeSet::new();
    for (index, actors) in all.iter().enumerate().skip(1) {
        let now = actors - &in_every_move;
        match episodes.last_mut() {
            Some(last)
                if steps.len() > FEW_MOVES + 1
                    && in_every_move.len() <= 1
                    && (others.is_empty() || others == now) =>
            {
                last.end += 1
            }
            _ => episodes.push(index..index + 1),
        }
        others = now;
    }
    if episodes.len() == 1 { (1..steps.len()).map(|index| index..index + 1).collect() } else { episodes }
}

fn frames(world: &World, steps: &[Attempt], window: &Window, paper: Paper) -> Block {
    let draw =
        |last: usize, trails: &Trails| Scene::new(world, &played(&steps[last]).position, trails).draw(window);
    let first = draw(0, &Trails::default());
    let episodes = episodes(steps);
    let caption = |moves: &Range<usize>| {
        let numbers = if moves.len() == 1 {
            moves.start.to_string()
        } else {
            format!("{}-{}", moves.start, moves.end - 1)
        };
        let is_short = moves.len() == 1 || world.rules.separator.is_empty();
        if is_short {
            format!("{numbers}. {}", spell(&steps[moves.clone()], &world.rules.separator))
        } else {
            numbers
        }
    };
    let longest =
        episodes.iter().filter(|moves| moves.len() == 1).map(|moves| caption(moves).chars().count()).max();
    let width = first.width().max(longest.unwrap_or(0).clamp(NARROWEST_FRAME, 20));
    let across = ((paper.width + GUTTER) / (width + GUTTER)).max(1);
    let room = (across * (TALLEST_STORY / (first.lines.len() + 2)).clamp(2, 8) - 1).max(1);
    let together = episodes.len().div_ceil(room).max(1);
    let mut frames = vec![("start".into(), first)];
    for group in episodes.chunks(together) {
        let moves = group[0].start..group[group.len() - 1].end;
        let trails = if group.len() <= MOST_TRAILS {
            Trails::of(world, &steps[moves.clone()])
        } else {
            Trails::default()
        };
        frames.push((caption(&moves), draw(moves.end - 1, &trails)));
    }
    let mut page = Block::default();
    for row in frames.chunks(across) {
        let mut strip = Block::default();
        for (index, (caption, frame)) in row.iter().enumerate() {
            let mut frame = frame.clone();
            frame.lines.insert(0, vec![Stroke::new(&clip(caption, width), Style::new().dimmed())]);
            strip.attach(index * (width + GUTTER), frame);
        }
        page.lines.extend((!page.lines.is_empty()).then(Vec::new));
        page.lines.extend(strip.lines);
    }
    page
}
