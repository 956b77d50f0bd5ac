//! Draws positions. Each drawing of a cell or a mover is made once, and used wherever it stands.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::drawings::{Pose, draw_face};
use super::shapes::{CELL, Point, centre, margin, stretch};
use crate::render::looks::{Appearance, Looks};
use crate::rules::{FaceId, Glyph, Subject, Ways};
use crate::world::{Cell, MoverId, Position, World};

/// A board with more cells is not drawn.
pub const MAX_CELLS: usize = 1 << 16;

/// The number of a drawing, and where its centre goes.
#[derive(Clone, Copy, Serialize)]
pub struct Place(pub usize, pub i64, pub i64);

pub struct Artist<'a> {
    pub world: &'a World,
    drawings: IndexSet<String>,
    faces: FxHashMap<(FaceId, Appearance), usize>,
    poses: FxHashMap<Pose, usize>,
    /// Each cell's drawing in the level as drawn. An exit is never part of it, since that reaches over other cells.
    terrain: FxHashMap<Cell, usize>,
    /// The cells whose looks may depend on the position.
    varying: Vec<Cell>,
}

fn used(Place(drawing, x, y): Place) -> String {
    format!(r##"<use href="#d{drawing}" x="{x}" y="{y}"/>"##)
}

impl<'a> Artist<'a> {
    /// `None` if the board is too large to draw.
    pub fn new(world: &'a World, drawn: &Position) -> Option<Self> {
        if world.board.rows * world.board.cols > MAX_CELLS {
            return None;
        }
        let (rules, looks) = (&world.rules, Looks::new(world, drawn));
        let special = rules.notes.looks.iter().filter(|look| look.varies() || look.exit.is_some());
        let subjects: Vec<_> = special.map(|look| look.subject).collect();
        let varies = |&cell: &Cell| {
            let face = rules.faces[world.board.face(cell) as usize];
            subjects.contains(&Subject::Tile(face.tile)) || subjects.contains(&Subject::Glyph(face.glyph))
        };
        let (drawings, faces, poses, terrain) = Default::default();
        let varying = world.board.cells().filter(varies).collect();
        let mut artist = Self { world, drawings, faces, poses, terrain, varying };
        for cell in world.board.cells() {
            let drawing =
                artist.face(world.face(drawn, cell), Appearance { exit: None, ..looks.of_cell(cell) });
            artist.terrain.insert(cell, drawing);
        }
        Some(artist)
    }

    pub fn size(&self) -> Point {
        let (board, corner) = (&self.world.board, CELL / 2 + margin(self.world));
        let (x, y) = centre(self.world, board.place(board.rows - 1, board.cols - 1));
        (x + corner, y + corner)
    }

    /// All that has been drawn so far, as SVG.
    pub fn drawings(&self) -> Vec<String> {
        self.drawings.iter().cloned().collect()
    }

    /// The number of a face's drawing.
    pub fn face(&mut self, face: FaceId, appearance: Appearance) -> usize {
        *self.faces.entry((face, appearance)).or_insert_with_key(|(face, appearance)| {
            self.drawings.insert_full(draw_face(&self.world.rules, *face, appearance)).0
        })
    }

    /// The number of a pose's drawing.
    pub fn pose(&mut self, pose: Pose) -> usize {
        *(self.poses.entry(pose))
            .or_insert_with_key(|pose| self.drawings.insert_full(pose.draw(&self.world.rules)).0)
    }

    fn place(&self, drawing: usize, cell: Cell) -> Place {
        let (x, y) = centre(self.world, cell);
        Place(drawing, x, y)
    }

    /// Every cell of the level as drawn.
    pub fn terrain(&self) -> Vec<Place> {
        self.world.board.cells().map(|cell| self.place(self.terrain[&cell], cell)).collect()
    }

    /// The cells that look otherwise in a position.
    pub fn changes(&mut self, position: &Position, looks: &Looks) -> Vec<Place> {
        let unpainted = self.varying.iter().filter(|cell| !position.painted.contains_key(cell));
        let mut cells: Vec<_> =
            position.painted.keys().chain(unpainted).map(|&cell| (cell, looks.of_cell(cell))).collect();
        cells.sort_by_key(|(_, appearance)| appearance.exit.is_some());
        let changed = |(cell, appearance)| {
            let drawing = self.face(self.world.face(position, cell), appearance);
            (self.terrain.get(&cell) != Some(&drawing)).then(|| self.place(drawing, cell))
        };
        cells.into_iter().filter_map(changed).collect()
    }

    /// A mover that is present, with its own glyph unless another is given.
    pub fn mover(&mut self, position: &Position, looks: &Looks, id: MoverId, glyph: Option<Glyph>) -> Place {
        let glyph = glyph.or_else(|| self.world.glyph_of(position, id));
        let drawing = self.pose(Pose::of(self.world, position, looks, id, glyph));
        self.place(drawing, position.movers[id].cells[0])
    }

    /// A position's movers, from the bottom up: those of later kinds first, and solid ones last.
    pub fn stacked(&self, position: &Position) -> Vec<MoverId> {
        let mut present: Vec<_> = position.present().collect();
        present.sort_by_cached_key(|(_, mover)| {
            (self.world.rules.layer(mover.kind), self.world.describe(mover))
        });
        present.into_iter().map(|(id, _)| id).collect()
    }

    /// As the data of a path.
    pub fn fences(&self) -> String {
        let (world, mut fences) = (self.world, String::new());
        for cell in world.board.cells().filter(|_| world.board.has_fences()) {
            for &side in Ways::Four.directions().iter().filter(|&&side| world.board.is_fenced(cell, side)) {
                let ((x, y), (right, down)) = (centre(world, cell), stretch(Ways::Four, side));
                fences += &format!("M{} {}l{down} {right}", x + (right - down) / 2, y + (down - right) / 2);
            }
        }
        fences
    }

    /// A whole position, with `trails` between the ground and the movers.
    pub fn position(&mut self, position: &Position, trails: &str) -> String {
        let (looks, mut svg) =
            (Looks::new(self.world, position), String::from(r##"<use href="#terrain"/>"##));
        svg.extend(self.changes(position, &looks).into_iter().map(used));
        svg.extend([r##"<use href="#fences"/>"##, trails]);
        for id in self.stacked(position) {
            svg += &used(self.mover(position, &looks, id, None));
        }
        svg
    }

    /// All that [`position`](Self::position) has used so far.
    pub fn definitions(&self) -> String {
        let drawings =
            self.drawings.iter().enumerate().map(|(id, svg)| format!("<g id=\"d{id}\">{svg}</g>\n"));
        format!(
            "<defs>\n{}<g id=\"terrain\">{}</g>\n<path id=\"fences\" class=\"fence\" d=\"{}\"/>\n</defs>\n",
            drawings.collect::<String>(),
            self.terrain().into_iter().map(used).collect::<String>(),
            self.fences()
        )
    }
}
