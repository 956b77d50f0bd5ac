//! A level to start drawing on.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;

use super::{Painter, is_exactly_one};
use crate::budget::Budget;
use crate::rules::{
    COLS, DrawingStyle, Expr, ExprKind, Face, FaceId, Glyph, Hint, InputItem, OFF_BOARD, Piece, Places, ROWS,
    Rules, Subject, Ways,
};
use crate::world::{Lists, Position, World};

const BLANK_SIDE: usize = 6;

/// What every level has: the pieces that its text must list, and those of which there is exactly one.
fn needed(rules: &Rules) -> Vec<Piece> {
    let listed = rules.input.layout().items().filter_map(|item| match item {
        InputItem::Places(Places { count: Expr { kind: ExprKind::Literal(count), .. }, what, .. }) => {
            Some(std::iter::repeat_n(*what, (*count).clamp(0, 1 << 16) as usize))
        }
        _ => None,
    });
    let kinds = rules.kinds.iter().enumerate().filter(|(_, kind)| is_exactly_one(&kind.count));
    let movers = kinds.filter_map(|(id, kind)| Some(Piece::Mover(id, Some(kind.glyphs.first()?.glyph))));
    let tiles = rules.tiles.iter().filter(|tile| is_exactly_one(&tile.count));
    // Of two that there can be only one of, the later stays.
    movers.chain(tiles.map(|tile| Piece::Face(*tile.faces.start()))).chain(listed.flatten()).collect()
}

impl Painter {
    /// A board with only what every level has, and the border that the rules' hints or their input ask for.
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
        let mut painter = Self { world, faces, movers: BTreeSet::new(), fences: BTreeSet::new() };
        if drawing.style == DrawingStyle::Lattice {
            painter.fences.extend((0..cols).flat_map(|col| [((0, col), 0), ((rows - 1, col), 2)]));
            painter.fences.extend((0..rows).flat_map(|row| [((row, 0), 3), ((row, cols - 1), 1)]));
        }
        let spots = (0..rows).cartesian_product(0..pitch * cols);
        let free: Vec<_> = spots.filter(|&(row, col)| painter.faces[row][col] == first).collect();
        needed(rules).into_iter().zip(free).for_each(|(piece, spot)| painter.paint(piece, spot));
        painter
    }
}
