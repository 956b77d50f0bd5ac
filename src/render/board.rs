//! One position, with the trails that led to it.

use std::ops::Range;

use anstyle::{Ansi256Color, Color, Style};
use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthStr;

use super::looks::{Looks, Rgb};
use super::text::{Block, Stroke};
use super::trail::{DOWN, LEFT, RIGHT, Trails, UP};
use crate::level::mover_glyph;
use crate::rules::{OFF_BOARD, Offset, Shape, TileSet, Ways};
use crate::world::{Cell, EDGE, MoverId, Position, World};

const EXIT: Rgb = [70, 180, 90];

/// The part of a board that is drawn, and how.
#[derive(Clone, Debug)]
pub struct Window {
    pub rows: Range<usize>,
    pub cols: Range<usize>,
    /// The width of the widest glyph.
    cell_width: usize,
    /// Whether a column stands between cells, which makes them about square.
    is_spaced: bool,
    has_fences: bool,
}

impl Window {
    /// As much of a board as fits a width and a height, centred on some cells.
    pub fn fit(world: &World, width: usize, height: usize, focus: impl Iterator<Item = Cell>) -> Self {
        let (rules, board) = (&world.rules, &world.board);
        let glyphs = rules.faces[1..]
            .iter()
            .map(|face| face.glyph)
            .chain(rules.kinds.iter().flat_map(|kind| kind.glyphs.iter().map(|each| each.glyph)));
        let cell_width = glyphs.map(|glyph| glyph.to_string().width()).max().unwrap_or(1).max(1);
        let has_fences = board.has_fences();
        let is_spaced =
            has_fences || (rules.ways != Ways::Six && (cell_width > 1 || 2 * board.cols <= width));
        let (frame, pitch) = (usize::from(has_fences), cell_width + usize::from(is_spaced));
        let (rows, cols): (Vec<_>, Vec<_>) =
            focus.filter(|&cell| cell != EDGE).map(|cell| board.row_col(cell)).unzip();
        let around = |places: Vec<i64>, all: usize, room: usize| {
            let middle = places
                .iter()
                .min()
                .zip(places.iter().max())
                .map_or(0, |(least, most)| (least + most + 1) as usize / 2);
            let room = room.clamp(1, all);
            let start = middle.saturating_sub(room / 2).min(all - room);
            start..start + room
        };
        let rows = around(rows, board.rows, height.saturating_sub(frame) >> frame);
        Self {
            rows,
            cols: around(cols, board.cols, width.saturating_sub(frame) / pitch),
            cell_width,
            is_spaced,
            has_fences,
        }
    }

    pub fn contains(&self, world: &World, cell: Cell) -> bool {
        let (row, col) = world.board.row_col(cell);
        self.rows.contains(&(row as usize)) && self.cols.contains(&(col as usize))
    }

    pub fn is_whole(&self, world: &World) -> bool {
        (self.rows.len(), self.cols.len()) == (world.board.rows, world.board.cols)
    }
}

pub struct Scene<'a> {
    world: &'a World,
    position: &'a Position,
    trails: &'a Trails,
    looks: Looks<'a>,
    /// The mover that shows on each cell that has one.
    movers: FxHashMap<Cell, MoverId>,
    /// The tiles on which some mirror is drawn. A line runs unbroken over their other cells.
    mirror_tiles: TileSet,
    /// Cells shown in reverse video.
    pub marked: Vec<Cell>,
}

fn terminal_colour(colour: Rgb) -> Option<Color> {
    let [red, green, blue] = colour.map(|part| (part.saturating_sub(35) / 40).max(u8::from(part >= 48)));
    let is_gray = colour[0] == colour[1] && colour[1] == colour[2] && (8..=238).contains(&colour[0]);
    Some(
        Ansi256Color(if is_gray { 232 + (colour[0] - 8) / 10 } else { 16 + 36 * red + 6 * green + blue })
            .into(),
    )
}

fn ink(colour: Rgb) -> Style {
    Style::new().fg_color(terminal_colour(colour))
}

impl<'a> Scene<'a> {
    pub fn new(world: &'a World, position: &'a Position, trails: &'a Trails) -> Self {
        let mut present: Vec<_> = position.present().collect();
        present.sort_by_key(|(_, mover)| world.rules.layer(mover.kind));
        let movers = present
            .into_iter()
            .flat_map(|(id, mover)| mover.cells.iter().map(move |&cell| (cell, id)))
            .collect();
        let mirrors = trails.traces.iter().filter(|(_, trace)| trace.mirror.is_some());
        let tiles = mirrors.map(|(&cell, _)| world.rules.faces[world.face(position, cell) as usize].tile);
        // A tile with a field, such as an arrow, says more than a mirror drawn over it would.
        let is_plain = |&tile: &usize| {
            world.rules.tiles[tile].faces.clone().all(|face| world.rules.faces[face as usize].value == 0)
        };
        let mirror_tiles = tiles.filter(is_plain).fold(TileSet::NONE, |all, tile| all | TileSet::only(tile));
        let looks = Looks::new(world, position);
        Self { world, position, trails, looks, movers, mirror_tiles, marked: Vec::new() }
    }

    fn trail_style(&self, id: MoverId) -> Style {
        if id < self.position.movers.len() { ink(self.looks.of_mover(id).colour) } else { Style::new() }
    }

    fn sides(&self, cell: Cell) -> u8 {
        self.trails.traces.get(&cell).map_or(0, |trace| trace.sides)
    }

    fn cell(&self, cell: Cell) -> (String, Style) {
        let (rules, face) = (&self.world.rules, self.world.face(self.position, cell));
        if face == OFF_BOARD {
            let is_crossed = rules.ways == Ways::Six && self.sides(cell - 1) & RIGHT != 0;
            return if is_crossed {
                ("─".into(), self.trail_style(self.trails.traces[&(cell - 1)].mover))
            } else {
                (" ".into(), Style::new())
            };
        }
        let (tile, glyph) = (rules.faces[face as usize].tile, rules.faces[face as usize].glyph.to_string());
        let (terrain, trace) = (self.looks.of_cell(cell), self.trails.traces.get(&cell));
        if let Some(&id) = self.movers.get(&cell) {
            let look = self.looks.of_mover(id);
            let text = mover_glyph(self.world, self.position, id, cell)
                .map_or_else(|| look.symbol().into(), |glyph| glyph.to_string());
            let style = if look.shape == Shape::Square {
                ink([0; 3]).bg_color(terminal_colour(look.colour))
            } else {
                ink(look.colour)
            };
            return (text, if terrain.exit.is_some() { style.bold().underline() } else { style.bold() });
        }
        match trace {
            None if terrain.exit.is_some() => (glyph, ink(EXIT).bold().underline()),
            Some(trace) if trace.mirror.is_some() && self.mirror_tiles.has(tile) => {
                (trace.symbol().into(), self.trail_style(trace.mover).bold())
            }
            Some(trace) if tile == 0 || self.mirror_tiles.has(tile) => {
                (trace.symbol().into(), self.trail_style(trace.mover))
            }
            Some(trace) => (glyph, self.trail_style(trace.mover).bold()),
            None if terrain.shape == Shape::Square => {
                (glyph, ink(terrain.colour).bg_color(terminal_colour(terrain.colour)))
            }
            None if self.trails.painted.contains(&cell) => (glyph, ink(terrain.colour).bold().underline()),
            None => (glyph, ink(terrain.colour)),
        }
    }

    /// Whether a fence stands above or to the left of a place, which may be just off the board.
    fn has_fence(&self, row: usize, col: usize, side: Offset) -> bool {
        let board = &self.world.board;
        let (row, col) = (row as i64, col as i64);
        let cell = |row, col| {
            if row < board.rows as i64 && col < board.cols as i64 { board.cell_at(row, col) } else { EDGE }
        };
        board.is_fenced(cell(row, col), side)
            || board.is_fenced(cell(row + side.rows, col + side.cols), Offset::new(-side.rows, -side.cols))
    }

    /// The line of fences above a row.
    fn fence_line(&self, window: &Window, row: usize) -> Vec<Stroke> {
        const CORNERS: [char; 16] =
            [' ', '╹', '╺', '┗', '╻', '┃', '┏', '┣', '╸', '┛', '━', '┻', '┓', '┫', '┳', '╋'];
        let (above, left) = (Offset::new(-1, 0), Offset::new(0, -1));
        let mut line = Vec::new();
        for col in window.cols.start..=window.cols.end {
            let arms = [
                (UP, row > 0 && self.has_fence(row - 1, col, left)),
                (RIGHT, col < self.world.board.cols && self.has_fence(row, col, above)),
                (DOWN, row < self.world.board.rows && self.has_fence(row, col, left)),
                (LEFT, col > 0 && self.has_fence(row, col - 1, above)),
            ];
            let sides: u8 = arms.iter().filter(|arm| arm.1).map(|arm| arm.0).sum();
            line.push(Stroke::plain(&CORNERS[sides as usize].to_string()));
            let (cell, width) = (self.world.board.place(row, col), window.cell_width);
            match self.trails.traces.get(&cell).filter(|trace| trace.sides & UP != 0) {
                _ if col == window.cols.end => {}
                _ if sides & RIGHT != 0 => line.push(Stroke::plain(&"━".repeat(width))),
                Some(trace) => {
                    line.push(Stroke::new(&format!("{:>width$}", '│'), self.trail_style(trace.mover)))
                }
                None => line.push(Stroke::plain(&" ".repeat(width))),
            }
        }
        line
    }

    /// What stands to the left of a place. `fill` is the background that both its neighbours have.
    fn gap(&self, row: usize, col: usize, fill: Option<Color>) -> Stroke {
        let cell = self.world.board.place(row, col);
        if self.has_fence(row, col, Offset::new(0, -1)) {
            Stroke::plain("┃")
        } else if self.sides(cell) & LEFT != 0 && self.sides(cell - 1) & RIGHT != 0 && fill.is_none() {
            Stroke::new("─", self.trail_style(self.trails.traces[&cell].mover))
        } else {
            Stroke::new(" ", Style::new().bg_color(fill))
        }
    }

    fn row(&self, window: &Window, row: usize) -> Vec<Stroke> {
        let mut line = Vec::new();
        if window.has_fences {
            line.push(self.gap(row, window.cols.start, None));
        }
        for col in window.cols.clone() {
            let cell = self.world.board.place(row, col);
            let (text, style) = self.cell(cell);
            let style = if self.marked.contains(&cell) { Style::new().bold().invert() } else { style };
            let text = Stroke::plain(&text).text;
            let padding =
                if self.sides(cell) & LEFT != 0 && !self.movers.contains_key(&cell) { "─" } else { " " };
            line.push(Stroke::new(
                &(padding.repeat(window.cell_width.saturating_sub(text.width())) + &text),
                style,
            ));
            if window.is_spaced {
                // A filled cell fills its gap too, so that walls and long movers have no seams.
                let fill = style
                    .get_bg_color()
                    .filter(|_| !window.has_fences || self.movers.get(&cell) == self.movers.get(&(cell + 1)));
                line.push(self.gap(row, col + 1, fill));
            }
        }
        line
    }

    pub fn draw(&self, window: &Window) -> Block {
        let mut block = Block::default();
        for row in window.rows.start..=window.rows.end {
            block.lines.extend(window.has_fences.then(|| self.fence_line(window, row)));
            block.lines.extend((row < window.rows.end).then(|| self.row(window, row)));
        }
        block
    }
}
