//! A whole solution: one picture if a lone mover makes it, and otherwise a row of frames.

use std::ops::Range;

use anstyle::Style;

use super::Paper;
use super::board::{Scene, Window};
use super::plot::Plot;
use super::text::{Block, Stroke, clip};
use super::trail::Trails;
use crate::budget::{Budget, Limit};
use crate::replay::{Steps, played};
use crate::sim::{Detail, Sim};
use crate::world::{Position, World};

/// The most lines that one board takes, and about the most that all frames do.
const TALLEST_BOARD: usize = 101;
const TALLEST_STORY: usize = 72;
/// A frame that sums up more unrelated moves than this shows no trails.
const MAX_TRAILS: usize = 5;
const GUTTER: usize = 3;
const NARROWEST_FRAME: usize = 9;

/// If there is no picture, it says why.
pub fn story(world: &World, steps: &Steps, paper: Paper, budget: &Budget) -> String {
    let sim = Sim { detail: Detail::Events, ..Sim::new(world, budget) };
    tell(sim, steps, paper).unwrap_or_else(|limit| format!("(there is no picture: {limit})\n"))
}

fn tell(sim: Sim, steps: &Steps, paper: Paper) -> Result<String, Limit> {
    let Some(start) = steps.start().map(|start| &played(start).position) else { return Ok(String::new()) };
    let (world, mut trails, mut plot) = (sim.world, Trails::default(), Plot::default());
    for step in steps.play(sim) {
        let step = step?;
        plot.follow(&step);
        if step.move_id.is_some() {
            trails.follow(world, &step.events);
        }
        // No window holds more.
        if trails.traces.len().max(trails.painted.len()) > TALLEST_BOARD.saturating_mul(paper.width.max(1)) {
            break;
        }
    }
    let touched = || trails.traces.keys().chain(&trails.painted).copied();
    let movers = start
        .movers
        .iter()
        .flat_map(|mover| mover.cells.iter().copied())
        .filter(|_| trails.traces.is_empty());
    let window = Window::fit(world, paper.width, TALLEST_BOARD, touched().chain(movers));
    if !touched().all(|cell| window.contains(world, cell)) {
        return Ok(format!(
            "(the board, {} by {}, is too large to draw)\n",
            world.board.rows, world.board.cols
        ));
    }
    let mut block = if plot.is_one_line() {
        lone_walk(world, start.clone(), &trails, &window)
    } else {
        frames(sim, steps, start, &plot.episodes(), &window, paper)?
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
    Ok(block.render(paper.colour))
}

fn lone_walk(world: &World, mut start: Position, trails: &Trails, window: &Window) -> Block {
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

fn frames(
    sim: Sim,
    steps: &Steps,
    start: &Position,
    episodes: &[Range<usize>],
    window: &Window,
    paper: Paper,
) -> Result<Block, Limit> {
    let world = sim.world;
    let first = Scene::new(world, start, &Trails::default()).draw(window);
    let caption = |moves: &Range<usize>| {
        let spelling = || moves.clone().map(|at| steps.spelling(at)).collect::<String>();
        match moves.len() {
            1 => format!("{}. {}", moves.start, spelling()),
            _ if world.rules.separator.is_empty() => {
                format!("{}-{}. {}", moves.start, moves.end - 1, spelling())
            }
            _ => format!("{}-{}", moves.start, moves.end - 1),
        }
    };
    let longest =
        episodes.iter().filter(|moves| moves.len() == 1).map(|moves| caption(moves).chars().count()).max();
    let width = first.width().max(longest.unwrap_or(0).clamp(NARROWEST_FRAME, 20));
    let across = ((paper.width + GUTTER) / (width + GUTTER)).max(1);
    let room = (across * (TALLEST_STORY / (first.lines.len() + 2)).clamp(2, 8) - 1).max(1);
    let together = episodes.len().div_ceil(room).max(1);
    let mut frames = vec![("start".into(), first)];
    let mut rest = steps.play(sim).skip(1);
    for group in episodes.chunks(together) {
        let moves = group[0].start..group[group.len() - 1].end;
        let (mut trails, mut end) = (Trails::default(), Position::default());
        for step in rest.by_ref().take(moves.len()) {
            let step = step?;
            if group.len() <= MAX_TRAILS {
                trails.follow(world, &step.events);
            }
            end.clone_from(&played(&step).position);
        }
        frames.push((caption(&moves), Scene::new(world, &end, &trails).draw(window)));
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
    Ok(page)
}
