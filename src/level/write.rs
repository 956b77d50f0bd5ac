//! From a position back to a level's text.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::write_board::{Glyphs, board_glyphs, drawing_text, picture_glyphs};
use crate::budget::Budget;
use crate::rules::{
    Datum, Drawing, DrawingStyle, ExprKind, InputItem, List, Notation, Phrase, Piece, Places, Ways,
};
use crate::world::{Cell, Mover, MoverId, Position, World};

/// A position as a level in the puzzle's own input format, with the numbers that stand before the first level.
pub fn level_text(world: &World, position: &Position) -> String {
    let (layout, mut numbers) = (world.rules.input.layout(), world.numbers.clone());
    let mut listed = listed_cells(world, position, &mut numbers).into_iter();
    layout.count.into_iter().for_each(|id| numbers[id] = 1);
    let (writer, homes) =
        (Writer { world, numbers, is_json: world.rules.input.formats.json }, homes(world, position));
    let mut text = if layout.once.is_empty() { String::new() } else { writer.numbers(&layout.once, " ") };
    for (index, item) in layout.items().enumerate() {
        let drawn = |is_layer| board_glyphs(world, position, is_layer, |id| homes.get(&id) != Some(&index));
        text += &match item {
            InputItem::Numbers(ids) => writer.numbers(ids, if writer.is_json { "\n" } else { " " }),
            InputItem::Sentence(phrases) => {
                writer.sentence(phrases, &world.rules.input.numbers, |id| writer.numbers[id]) + "\n"
            }
            InputItem::List(list) => writer.list(list),
            InputItem::Board(drawing) => writer.drawing(&drawn(false), drawing, true),
            InputItem::Layer(drawing, _) => writer.drawing(&drawn(true), drawing, false),
            InputItem::Picture(id, drawing) => {
                writer.drawing(&picture_glyphs(world, *id, drawing), drawing, false)
            }
            InputItem::Places(list) => writer.places(list, &listed.next().unwrap_or_default()),
        };
        let is_open_ended =
            item.drawing().is_some_and(|drawing| drawing.size.is_none() && !drawing.is_square)
                || matches!(item, InputItem::List(list) if list.by_line && list.count.is_none());
        let is_last = layout
            .items()
            .skip(index + 1)
            .all(|next| next.drawing().is_some_and(|next| next.style == DrawingStyle::Blank));
        if is_open_ended && !is_last && !text.ends_with("]\n") {
            text.push('\n');
        }
    }
    text
}

fn all_places(world: &World) -> impl Iterator<Item = &Places> {
    world
        .rules
        .input
        .layout()
        .items()
        .filter_map(|item| if let InputItem::Places(list) = item { Some(list) } else { None })
}

/// The cells of each `places`. A number that counts them is made true.
fn listed_cells(world: &World, position: &Position, numbers: &mut [i64]) -> Vec<Vec<Cell>> {
    let lists = || all_places(world);
    let mut listed = Vec::new();
    for list in lists() {
        let mut cells = cells_of(world, position, list.what);
        let earlier = listed.iter().filter(|(what, _): &&(Piece, Vec<Cell>)| *what == list.what);
        let earlier: FxHashSet<_> = earlier.flat_map(|(_, cells)| cells).collect();
        cells.retain(|cell| !earlier.contains(cell));
        match list.count.kind {
            ExprKind::Number(id)
                if lists()
                    .filter(|other| matches!(other.count.kind, ExprKind::Number(same) if same == id))
                    .count()
                    == 1 =>
            {
                numbers[id] = cells.len() as i64;
            }
            _ => cells.truncate(
                world.number(position, &list.count, &Budget::default()).map_or(0, |count| count as usize),
            ),
        }
        listed.push((list.what, cells));
    }
    listed.into_iter().map(|(_, cells)| cells).collect()
}

/// The item that draws each mover: the first layer for its kind that has room, or else the board. A listed one has none.
fn homes(world: &World, position: &Position) -> FxHashMap<MoverId, usize> {
    let items = || world.rules.input.layout().items().enumerate();
    let board = items().find(|(_, item)| matches!(item, InputItem::Board(_))).map_or(0, |(index, _)| index);
    let mut taken = FxHashSet::default();
    let drawn =
        position.present().filter(|(_, mover)| !all_places(world).any(|list| is_piece(mover, list.what)));
    let home = |(id, mover): (MoverId, &Mover)| {
        let has_room = |index| {
            !world.rules.kinds[mover.kind].glyphs.is_empty()
                && mover.cells.iter().all(|&cell| !taken.contains(&(index, cell)))
        };
        let layers = || {
            items().filter_map(|(index, item)| {
                if let InputItem::Layer(_, kinds) = item {
                    Some((index, kinds.has(mover.kind)))
                } else {
                    None
                }
            })
        };
        let own = layers().filter(|&(_, is_own)| is_own).map(|(index, _)| index);
        let home = own.chain([board]).chain(layers().map(|(index, _)| index)).find(|&index| has_room(index));
        taken.extend(home.iter().flat_map(|&home| mover.cells.iter().map(move |&cell| (home, cell))));
        (id, home.unwrap_or(board))
    };
    drawn.map(home).collect()
}

struct Writer<'a> {
    world: &'a World,
    numbers: Vec<i64>,
    is_json: bool,
}

impl Writer<'_> {
    fn word(&self, datum: &Datum, value: i64) -> String {
        let nth = |words: &[String]| words.get(value as usize).cloned().unwrap_or_default();
        match datum.notation {
            Notation::Number => value.to_string(),
            Notation::Digits(width) => format!("{value:0width$}"),
            Notation::Word => nth(&self.world.lists.words),
            Notation::Member(id) => nth(&self.world.rules.enums[id].members),
        }
    }

    fn json(&self, datum: &Datum, value: i64) -> Value {
        if datum.notation == Notation::Number { value.into() } else { self.word(datum, value).into() }
    }

    fn numbers(&self, ids: &[usize], between: &str) -> String {
        let spell = |&id: &usize| {
            let (datum, value) = (&self.world.rules.input.numbers[id], self.numbers[id]);
            let word = self.word(datum, value);
            if self.is_json || !is_bare(&word) { self.json(datum, value).to_string() } else { word }
        };
        ids.iter().map(spell).join(between) + "\n"
    }

    fn sentence(&self, phrases: &[Phrase], data: &[Datum], value: impl Fn(usize) -> i64) -> String {
        let spell = |phrase: &Phrase| match phrase {
            Phrase::Wording(wording) => wording.clone(),
            Phrase::Value(id) => self.word(&data[*id], value(*id)),
        };
        phrases.iter().map(spell).collect()
    }

    fn list(&self, list: &List) -> String {
        let (data, values) = (&self.world.rules.input.lists, &self.world.lists.values);
        let count = list.ids().map(|id| values[id].len()).min().unwrap_or(0);
        let words = |at: usize| list.ids().map(move |id| self.word(&data[id], values[id][at]));
        if !list.is_sentence && (self.is_json || !(0..count).flat_map(words).all(|word| is_bare(&word))) {
            let record =
                |at: usize| match list.ids().map(|id| self.json(&data[id], values[id][at])).exactly_one() {
                    Ok(only) => only,
                    Err(all) => all.collect(),
                };
            return format!("{}\n", (0..count).map(record).collect::<Value>());
        }
        let record = |at| {
            if list.is_sentence {
                self.sentence(&list.record, data, |id| values[id][at])
            } else {
                words(at).join(" ")
            }
        };
        match count {
            0 if list.count.is_none() => "[]\n".into(),
            0 => String::new(),
            _ => (0..count).map(record).join(if list.by_line { "\n" } else { " " }) + "\n",
        }
    }

    fn drawing(&self, glyphs: &Glyphs, drawing: &Drawing, fenced: bool) -> String {
        let (style, is_stacked) = (drawing.style, drawing.floors.is_some());
        let is_json = self.is_json && !matches!(style, DrawingStyle::Blank | DrawingStyle::Lattice);
        let has_long_numbers = || {
            self.world
                .rules
                .faces
                .iter()
                .map(|face| face.glyph)
                .chain(self.world.rules.kinds.iter().flat_map(|kind| &kind.glyphs).map(|each| each.glyph))
                .any(|glyph| glyph.to_string().chars().count() > 1)
        };
        let text = |glyphs: &Glyphs| match style {
            DrawingStyle::Folded if drawing.is_square && has_long_numbers() => {
                drawing_text(self.world, glyphs, DrawingStyle::Numbers, false).split_whitespace().join(" ")
                    + "\n"
            }
            _ => drawing_text(self.world, glyphs, style, fenced),
        };
        match (is_json, is_stacked) {
            _ if style == DrawingStyle::Blank => String::new(),
            (true, true) => {
                format!("{}\n", glyphs.floors(self.world).map(|floor| floor.json(style)).collect::<Value>())
            }
            (true, false) => format!("{}\n", glyphs.json(style)),
            (false, true) => glyphs.floors(self.world).map(|floor| text(&floor) + "\n").collect(),
            (false, false) => text(glyphs),
        }
    }

    fn places(&self, list: &Places, cells: &[Cell]) -> String {
        let pairs = cells.iter().map(|&cell| pair(self.world, list, cell));
        match self.is_json {
            true => format!("{}\n", pairs.map(Vec::from).collect::<Value>()),
            false => pairs.map(|[first, second]| format!("{first} {second}\n")).collect(),
        }
    }
}

/// Whether a word reads as itself without quotes.
fn is_bare(word: &str) -> bool {
    !word.is_empty()
        && !word.starts_with([';', '/', '`'])
        && !word.contains(|letter: char| letter.is_whitespace() || ",[]()\"=".contains(letter))
}

fn is_piece(mover: &Mover, piece: Piece) -> bool {
    matches!(piece, Piece::Mover(kind, glyph) if mover.kind == kind && mover.glyph == glyph)
}

fn cells_of(world: &World, position: &Position, piece: Piece) -> Vec<Cell> {
    match piece {
        Piece::Face(face) => world.board.cells().filter(|&cell| world.face(position, cell) == face).collect(),
        _ => position
            .movers
            .iter()
            .filter(|mover| is_piece(mover, piece))
            .flat_map(|mover| mover.cells.clone())
            .collect(),
    }
}

fn pair(world: &World, list: &Places, cell: Cell) -> [i64; 2] {
    let (row, col) = world.board.row_col(cell);
    let is_staggered = world.rules.ways == Ways::Six && world.rules.input.board().style != DrawingStyle::Grid;
    let [row, col] = [row, if is_staggered { col / 2 } else { col }].map(|number| number + list.origin);
    if list.cols_first { [col, row] } else { [row, col] }
}
