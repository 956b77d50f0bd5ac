//! Draws positions. Each face and each pose of a mover is defined once, and used wherever it stands.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::shapes::{self, CELL, MARGIN, Point, centre, fill, ground, stretch};
use crate::render::looks::{Appearance, GRAY};
use crate::rules::{FaceId, Glyph, Kind, KindId, Offset, Shape, Ways};
use crate::world::{MoverId, Position, World};

/// A board with more cells is not drawn.
pub const MAX_CELLS: usize = 1 << 16;

/// How a mover looks, wherever it stands.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Pose {
    pub kind: KindId,
    pub glyph: Option<Glyph>,
    facing: Option<i64>,
    /// Measured from the first.
    cells: Vec<Point>,
}

impl Pose {
    /// The pose of a mover that is present, and where it stands.
    pub fn of(world: &World, position: &Position, id: MoverId) -> (Self, Point) {
        let mover = &position.movers[id];
        let (x, y) = centre(world, mover.cells[0]);
        let cells =
            mover.cells.iter().map(|&cell| centre(world, cell)).map(|at| (at.0 - x, at.1 - y)).collect();
        let facing = world.rules.kinds[mover.kind].facing.map(|field| mover.fields[field]);
        (Self { kind: mover.kind, glyph: world.glyph_of(position, id), facing, cells }, (x, y))
    }

    pub fn with_glyph(&self, glyph: Option<Glyph>) -> Self {
        Self { glyph, ..self.clone() }
    }
}

pub struct Artist<'a> {
    pub world: &'a World,
    faces: BTreeSet<FaceId>,
    poses: IndexSet<Pose>,
}

fn used(id: &str, (x, y): Point) -> String {
    format!(r##"<use href="#{id}" x="{x}" y="{y}"/>"##)
}

impl<'a> Artist<'a> {
    /// `None` if the board is too large to draw.
    pub fn new(world: &'a World) -> Option<Self> {
        let faces = || world.board.cells().map(|cell| world.board.face(cell)).collect();
        (world.board.rows * world.board.cols <= MAX_CELLS).then(|| Self {
            world,
            faces: faces(),
            poses: IndexSet::new(),
        })
    }

    pub fn size(&self) -> Point {
        let board = &self.world.board;
        let (x, y) = centre(self.world, board.place(board.rows - 1, board.cols - 1));
        (x + CELL / 2 + MARGIN, y + CELL / 2 + MARGIN)
    }

    /// The id of a face's drawing.
    pub fn face(&mut self, face: FaceId) -> String {
        self.faces.insert(face);
        format!("f{face}")
    }

    /// The id of a pose's drawing.
    pub fn pose(&mut self, pose: Pose) -> String {
        format!("p{}", self.poses.insert_full(pose).0)
    }

    /// A position's movers, from the bottom up: those of later kinds first, and solid ones last.
    pub fn stacked(&self, position: &Position) -> Vec<MoverId> {
        let mut present: Vec<_> = position.present().collect();
        present.sort_by_cached_key(|(_, mover)| {
            (self.world.rules.layer(mover.kind), self.world.describe(mover))
        });
        present.into_iter().map(|(id, _)| id).collect()
    }

    /// A whole position, with `trails` between the ground and the movers.
    pub fn position(&mut self, position: &Position, trails: &str) -> String {
        let mut svg = String::from(r##"<use href="#terrain"/>"##);
        for (&cell, &face) in &position.painted {
            svg += &used(&self.face(face), centre(self.world, cell));
        }
        svg += r##"<use href="#fences"/>"##;
        svg += trails;
        for id in self.stacked(position) {
            let (pose, at) = Pose::of(self.world, position, id);
            svg += &used(&self.pose(pose), at);
        }
        svg
    }

    /// All that has been used so far, with `terrain` and `fences` for the board as drawn.
    pub fn definitions(&self) -> String {
        let (world, board) = (self.world, &self.world.board);
        let mut svg = String::from("<defs>\n");
        svg.extend(
            self.faces.iter().map(|&face| format!("<g id=\"f{face}\">{}</g>\n", self.draw_face(face))),
        );
        svg.extend(
            self.poses
                .iter()
                .enumerate()
                .map(|(id, pose)| format!("<g id=\"p{id}\">{}</g>\n", self.draw_pose(pose))),
        );
        let terrain: String =
            board.cells().map(|cell| used(&format!("f{}", board.face(cell)), centre(world, cell))).collect();
        let mut fences = String::new();
        for (cell, &side) in
            board.cells().flat_map(|cell| Ways::Four.directions().iter().map(move |side| (cell, side)))
        {
            if board.is_fenced(cell, side) {
                let ((x, y), (right, down)) = (centre(world, cell), stretch(Ways::Four, side));
                fences += &format!("M{} {}l{down} {right}", x + (right - down) / 2, y + (down - right) / 2);
            }
        }
        svg + &format!(
            "<g id=\"terrain\">{terrain}</g>\n<path id=\"fences\" class=\"fence\" d=\"{fences}\"/>\n</defs>\n"
        )
    }

    fn draw_face(&self, id: FaceId) -> String {
        let (rules, ways) = (&*self.world.rules, self.world.rules.ways);
        let (face, Appearance { colour, is_coloured, shape }) =
            (rules.faces[id as usize], Appearance::of_face(rules, id));
        let has_values =
            rules.tiles[face.tile].faces.clone().any(|other| rules.faces[other as usize].value != 0);
        // Paper comes first, since a painted cell is drawn over the face that it had.
        let paper = ground(ways, true, r#"class="paper""#);
        let floor = paper.clone() + &ground(ways, false, r#"class="floor""#);
        let tinted = |opacity: f32| {
            floor.clone() + &ground(ways, false, &format!(r#"{} opacity="{opacity}""#, fill(colour)))
        };
        let ink = r#"class="ink""#;
        let family = rules.tiles[face.tile].faces.clone().map(|other| rules.faces[other as usize].glyph);
        let letter = shapes::lettering(face.glyph, family, (0, 0), ink);
        let is_telling =
            has_values && face.glyph.to_string().chars().all(|letter| letter != '.' && letter != ' ');
        match shape {
            Shape::Plain if is_coloured => paper + &ground(ways, face.tile != 0, &fill(colour)),
            Shape::Plain if face.tile != 0 => paper,
            Shape::Plain => floor,
            Shape::Square if colour == GRAY && !is_coloured => ground(ways, true, r#"class="wall""#),
            Shape::Square if face.tile == 0 || has_values => {
                paper
                    + &ground(ways, false, &fill(colour))
                    + if is_telling && face.tile != 0 { &letter } else { "" }
            }
            Shape::Square => ground(ways, true, &fill(colour)),
            Shape::Letter if face.tile == 0 => {
                (if is_coloured { tinted(0.25) } else { floor }) + if is_telling { &letter } else { "" }
            }
            Shape::Letter => tinted(0.5) + &letter,
            _ => floor + &shapes::figure(shape, colour),
        }
    }

    fn draw_pose(&self, pose: &Pose) -> String {
        let (rules, cells) = (&*self.world.rules, &pose.cells[..]);
        let (kind, Appearance { colour, is_coloured, shape }) =
            (&rules.kinds[pose.kind], Appearance::of_mover(rules, pose.kind, pose.glyph));
        let (sum, count) =
            (cells.iter().fold((0, 0), |sum, at| (sum.0 + at.0, sum.1 + at.1)), cells.len() as i64);
        let mean = (sum.0 / count, sum.1 / count);
        let is_symmetric = cells.iter().all(|at| cells.contains(&(2 * mean.0 - at.0, 2 * mean.1 - at.1)));
        let is_covered = cells.iter().any(|at| (at.0 - mean.0).abs().max((at.1 - mean.1).abs()) <= CELL / 2);
        let middle = if is_symmetric && is_covered { mean } else { (0, 0) };
        let draw_glyph = |glyph, at, paint: &str| {
            shapes::lettering(glyph, kind.glyphs.iter().map(|each| each.glyph), at, paint)
        };
        // Glyphs that only say what a mover stands on are no names. Where some movers have names, all show theirs.
        let has_names = |kind: &Kind| kind.glyphs.iter().all(|each| each.on == kind.glyphs[0].on);
        let is_named = has_names(kind)
            && rules
                .kinds
                .iter()
                .any(|other| other.glyphs.len() > 1 && other.ghost == kind.ghost && has_names(other));
        let name = pose
            .glyph
            .filter(|_| is_named)
            .map(|glyph| draw_glyph(glyph, middle, &fill(shapes::contrast(colour))));
        let mut svg = match (shape, pose.glyph) {
            (Shape::Plain, _) if is_coloured => {
                let cell = ground(rules.ways, false, &fill(colour));
                return cells
                    .iter()
                    .map(|(x, y)| format!(r#"<g transform="translate({x} {y})">{cell}</g>"#))
                    .collect();
            }
            (Shape::Plain, _) => return String::new(),
            _ if count > 1 => shapes::slab(rules.ways, cells, colour) + &name.unwrap_or_default(),
            (Shape::Letter, Some(glyph)) => draw_glyph(glyph, middle, &fill(colour)),
            (Shape::Letter, None) => shapes::figure(Shape::Disc, colour),
            (Shape::Square | Shape::Disc | Shape::Diamond, _) => {
                shapes::figure(shape, colour) + &name.unwrap_or_default()
            }
            _ => shapes::figure(shape, colour),
        };
        if let Some(facing) = pose.facing {
            svg += &shapes::arrowhead(
                middle,
                stretch(rules.ways, Offset::from_code(facing)),
                14,
                r#"class="ink""#,
            );
        }
        if kind.ghost { format!(r#"<g opacity="0.85">{svg}</g>"#) } else { svg }
    }
}
