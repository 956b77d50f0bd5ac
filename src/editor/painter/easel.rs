//! A level that is being drawn, as a page shows it.

use itertools::Itertools;
use serde::Serialize;

use super::{Painter, Spot, read, too_large};
use crate::budget::Halt;
use crate::game::Drawn;
use crate::render::{Appearance, Artist, Frame, Point, Pose, Stage, centre, in_words};
use crate::rules::{DrawingStyle, OFF_BOARD, Piece};

/// What a page needs to show a level and offer its brushes.
#[derive(Serialize)]
pub struct Easel {
    stage: Stage,
    frame: Frame,
    rows: usize,
    cols: usize,
    /// Every place where a cell is or could be, and its centre.
    spots: Vec<(Spot, Point)>,
    /// The name, the glyph and the drawing of each.
    brushes: Vec<(String, String, usize)>,
    has_fences: bool,
    /// Whether the rows can change, and whether the columns can.
    can_grow: [bool; 2],
}

impl Painter {
    /// The level as its text reads, with those looks that can be worked out on it.
    pub fn easel(&self) -> Result<Drawn<Easel>, Halt> {
        let (world, drawn) = read(&self.world.rules, &self.text())?;
        let (rules, (rows, cols)) = (&world.rules, (world.board.rows, world.board.cols));
        let mut artist = Artist::new(&world, &drawn).ok_or_else(too_large)?;
        let brush = |piece| match piece {
            Piece::Face(OFF_BOARD) => {
                ("no cell".into(), String::new(), artist.face(OFF_BOARD, Appearance::nothing()))
            }
            Piece::Face(id) => {
                let face = rules.faces[id as usize];
                (
                    in_words(&rules.tiles[face.tile].name),
                    face.glyph.to_string(),
                    artist.face(id, Appearance::of_face(rules, id)),
                )
            }
            Piece::Mover(id, glyph) => {
                let drawing = artist.pose(Pose::sample(rules, id, glyph));
                (
                    in_words(&rules.kinds[id].name),
                    glyph.map(|glyph| glyph.to_string()).unwrap_or_default(),
                    drawing,
                )
            }
        };
        let brushes = self.brushes().into_iter().map(brush).collect();
        let spots = (0..rows).cartesian_product(0..cols).filter(|&spot| self.is_spot(spot));
        let what = Easel {
            stage: Stage::new(&mut artist, &drawn),
            frame: Frame::new(&mut artist, &drawn),
            rows,
            cols,
            spots: spots
                .map(|(row, col)| ((row, col), centre(&world, world.board.place(row, col))))
                .collect(),
            brushes,
            has_fences: rules.input.board().style == DrawingStyle::Lattice,
            can_grow: self.can_grow(),
        };
        Ok(Drawn { drawings: artist.drawings(), what })
    }
}
