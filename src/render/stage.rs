//! A board as data, for the player that pages share. `player/types.js` has the same types.

use serde::Serialize;

use super::looks::{Appearance, Looks};
use super::svg::{Artist, Place, Pose};
use crate::diagnostic::printable;
use crate::rules::{OFF_BOARD, Rules, Ways};
use crate::world::{MoverId, Position};

/// What stays the same throughout a game.
#[derive(Serialize)]
pub struct Stage {
    width: i64,
    height: i64,
    terrain: Vec<Place>,
    fences: String,
    has_board: bool,
    is_hexagonal: bool,
    goal: String,
    /// What the rules minimize first.
    measure: String,
    /// Each tile and kind on the board, with a drawing of it.
    legend: Vec<(String, usize)>,
    /// Each key, and the name of its move.
    keys: Vec<(String, String)>,
}

/// One position.
#[derive(Serialize)]
pub struct Frame {
    /// The cells that don't look as the stage has them.
    changes: Vec<Place>,
    /// From the bottom up.
    movers: Vec<(MoverId, Place)>,
}

/// What the rule file says that the player is to do, or else its conditions for a win.
pub fn goal(rules: &Rules) -> String {
    let conditions: Vec<_> = rules
        .wins
        .iter()
        .map(|win| win.span.text().split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    printable(&match &rules.notes.goal {
        Some(goal) => goal.clone(),
        None if conditions.is_empty() => String::new(),
        None => format!("Win when {}.", conditions.join(", or when ")),
    })
}

/// A name from the rules as a player reads it.
pub fn in_words(name: &str) -> String {
    name.replace('_', " ")
}

impl Stage {
    pub fn new(artist: &mut Artist, drawn: &Position) -> Self {
        let ((width, height), rules) = (artist.size(), &*artist.world.rules);
        Self {
            width,
            height,
            terrain: artist.terrain(),
            fences: artist.fences(),
            has_board: rules.input.has_board,
            is_hexagonal: rules.ways == Ways::Six,
            goal: goal(rules),
            measure: in_words(&rules.measures[rules.shown_measure()].name),
            legend: legend(artist, drawn),
            keys: (rules.notes.keys.iter())
                .map(|key| (key.key.clone(), in_words(&rules.moves[key.move_id].name)))
                .collect(),
        }
    }
}

/// The first tile is left out, and so is whatever can't be seen.
fn legend(artist: &mut Artist, drawn: &Position) -> Vec<(String, usize)> {
    let (world, rules) = (artist.world, &*artist.world.rules);
    let (looks, mut legend) = (Looks::new(world, drawn), Vec::new());
    for (kind, declared) in rules.kinds.iter().enumerate() {
        if let Some((id, _)) = drawn.present().find(|(_, mover)| mover.kind == kind) {
            let pose = Pose::of(world, drawn, &looks, id, world.glyph_of(drawn, id)).shrunk();
            legend.push((in_words(&declared.name), artist.pose(pose)));
        }
    }
    let blank = artist.face(OFF_BOARD, Appearance::nothing());
    for (tile, declared) in rules.tiles.iter().enumerate().skip(1) {
        let is_of_tile = |&cell: &i64| rules.faces[world.face(drawn, cell) as usize].tile == tile;
        let drawing = world.board.cells().find(is_of_tile).map(|cell| {
            artist.face(world.face(drawn, cell), Appearance { exit: None, ..looks.of_cell(cell) })
        });
        legend.extend(
            drawing.filter(|&drawing| drawing != blank).map(|drawing| (in_words(&declared.name), drawing)),
        );
    }
    legend
}

impl Frame {
    pub fn new(artist: &mut Artist, position: &Position) -> Self {
        let looks = Looks::new(artist.world, position);
        Self {
            changes: artist.changes(position, &looks),
            movers: (artist.stacked(position).into_iter())
                .map(|id| (id, artist.mover(position, &looks, id, None)))
                .collect(),
        }
    }
}
