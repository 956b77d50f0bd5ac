//! A level to start drawing on.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Painter;
use crate::budget::Budget;
use crate::rules::{COLS, ExprKind, Face, FaceId, Glyph, Hint, OFF_BOARD, ROWS, Rules, Subject, Ways};
use crate::world::{Lists, Position, World};

const BLANK_SIDE: usize = 6;

impl Painter {
    /// An empty board, with the border that the rules' hints or their input ask for.
    pub(crate) fn blank(rules: &Arc<Rules>) -> Self {
        let (drawing, mut world) =
            (rules.input.board(), World::bare(rules, vec![1; rules.input.numbers.len()]));
        world.pictures = vec![Vec::new(); rules.input.pictures.len()];
        world.lists = Lists::new(vec![Vec::new(); rules.input.lists.len()], Vec::new());
        let stated = drawing.size.iter().flat_map(|(rows, cols)| [rows, cols]);
        let read =
            stated.filter_map(|size| if let ExprKind::Number(id) = size.kind { Some(id) } else { None });
        read.chain([ROWS, COLS]).for_each(|id| world.numbers[id] = BLANK_SIDE as i64);
        let side = |size| {
            world
                .number(&Position::default(), size, &Budget::default())
                .map_or(1, |side| side.clamp(1, 256) as usize)
        };
        let (rows, cols) =
            drawing.size.as_ref().map_or((BLANK_SIDE, BLANK_SIDE), |(rows, cols)| (side(rows), side(cols)));
        let hinted = rules
            .notes
            .hints
            .iter()
            .find_map(|hint| if let Hint::Border(wall) = hint { Some(*wall) } else { None });
        let wall = hinted.or(drawing.marker.map(|marker| Subject::Glyph(Glyph::Char(marker))));
        let is_wall =
            |face: &Face| [Some(Subject::Tile(face.tile)), Some(Subject::Glyph(face.glyph))].contains(&wall);
        let (first, wall) = (*rules.tiles[0].faces.start(), rules.faces[1..].iter().position(is_wall));
        let pitch = 1 + usize::from(rules.ways == Ways::Six);
        let face = |row: usize, col: usize| match wall {
            _ if !(row + col).is_multiple_of(pitch) => OFF_BOARD,
            Some(wall) if row.min(col / pitch) == 0 || row + 1 == rows || col / pitch + 1 == cols => {
                wall as FaceId + 1
            }
            _ => first,
        };
        let floors = drawing.floors.as_ref().map_or(1, side);
        world.numbers[ROWS] = rows as i64;
        let height = world.pitch().map_or(rows, |pitch| pitch as usize);
        let row = |row: usize| {
            (0..pitch * cols).map(|col| if row < rows { face(row, col) } else { OFF_BOARD }).collect()
        };
        let faces = (0..(floors - 1) * height + rows).map(|at| row(at % height)).collect();
        Self { world, faces, movers: BTreeSet::new(), fences: BTreeSet::new() }
    }
}
