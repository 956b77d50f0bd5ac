//! The drawing of one cell, and of one mover. Each is centred on the origin.

use super::shapes::{self, CELL, Point, centre, contrast, fill, ground, stretch};
use crate::render::looks::{Appearance, GRAY, Looks};
use crate::rules::{FaceId, Glyph, Kind, KindId, Offset, Rules, Shape};
use crate::world::{MoverId, Position, World};

const INK: &str = r#"class="ink""#;

/// How a mover looks, wherever it stands.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Pose {
    kind: KindId,
    glyph: Option<Glyph>,
    facing: Option<i64>,
    /// Measured from the first.
    cells: Vec<Point>,
    appearance: Appearance,
}

impl Pose {
    /// The pose of a mover that is present, were it drawn with a glyph.
    pub fn of(world: &World, position: &Position, looks: &Looks, id: MoverId, glyph: Option<Glyph>) -> Self {
        let mover = &position.movers[id];
        let (x, y) = centre(world, mover.cells[0]);
        let cells =
            mover.cells.iter().map(|&cell| centre(world, cell)).map(|at| (at.0 - x, at.1 - y)).collect();
        let facing = world.rules.kinds[mover.kind].facing.map(|field| mover.fields[field]);
        Self { kind: mover.kind, glyph, facing, cells, appearance: looks.of_mover_as(id, glyph) }
    }

    /// One cell of a mover that is on no board.
    pub fn sample(rules: &Rules, kind: KindId, glyph: Option<Glyph>) -> Self {
        let appearance = Appearance::of_kind(rules, kind, glyph);
        Self { kind, glyph, facing: None, cells: vec![(0, 0)], appearance }
    }

    /// The same, but of one cell.
    pub fn shrunk(self) -> Self {
        Self { cells: vec![(0, 0)], facing: None, ..self }
    }

    pub fn draw(&self, rules: &Rules) -> String {
        let (kind, cells) = (&rules.kinds[self.kind], &self.cells[..]);
        let Appearance { colour, is_coloured, shape, ref sprite, ref label, .. } = self.appearance;
        let (sum, count) =
            (cells.iter().fold((0, 0), |sum, at| (sum.0 + at.0, sum.1 + at.1)), cells.len() as i64);
        let mean = (sum.0 / count, sum.1 / count);
        let is_symmetric = cells.iter().all(|at| cells.contains(&(2 * mean.0 - at.0, 2 * mean.1 - at.1)));
        let is_covered = cells.iter().any(|at| (at.0 - mean.0).abs().max((at.1 - mean.1).abs()) <= CELL / 2);
        let middle = if is_symmetric && is_covered { mean } else { (0, 0) };
        let draw_glyph = |glyph, paint: &str| {
            shapes::lettering(glyph, kind.glyphs.iter().map(|each| each.glyph), middle, paint)
        };
        let on_each_cell = |drawing: String| -> String {
            cells.iter().map(|(x, y)| format!(r#"<g transform="translate({x} {y})">{drawing}</g>"#)).collect()
        };
        // Glyphs that only say what a mover stands on are no names. Where some movers have names, all show theirs.
        let has_names = |kind: &Kind| kind.glyphs.iter().all(|each| each.on == kind.glyphs[0].on);
        let is_named = has_names(kind)
            && (rules.kinds.iter())
                .any(|other| other.glyphs.len() > 1 && other.ghost == kind.ghost && has_names(other));
        let own = self.glyph.filter(|_| label.is_none());
        let name = own.filter(|_| is_named).map(|glyph| draw_glyph(glyph, &fill(contrast(colour))));
        let figure = |shape| shapes::raised(colour, |colour| shapes::figure(shape, colour));
        let (mut svg, is_filled) = match (shape, self.glyph) {
            _ if let Some(sprite) = sprite => (on_each_cell(shapes::sprite(sprite, colour, CELL - 4)), true),
            (Shape::Plain, _) if is_coloured => {
                (on_each_cell(ground(rules.ways, false, &fill(colour))), true)
            }
            (Shape::Plain | Shape::None, _) => (String::new(), false),
            _ if count > 1 => {
                let slab = shapes::raised(colour, |colour| shapes::slab(rules.ways, cells, colour));
                (slab + &name.unwrap_or_default(), true)
            }
            (Shape::Letter, Some(_)) => {
                (own.map(|own| draw_glyph(own, &fill(colour))).unwrap_or_default(), false)
            }
            (Shape::Letter, None) => (figure(Shape::Disc), true),
            (Shape::Square | Shape::Disc | Shape::Diamond, _) => {
                (figure(shape) + &name.unwrap_or_default(), true)
            }
            _ => (figure(shape), false),
        };
        if let Some(label) = label {
            svg +=
                &shapes::words(label, middle, &if is_filled { fill(contrast(colour)) } else { INK.into() });
        }
        if let Some(facing) = self.facing.filter(|_| shape != Shape::None) {
            svg += &shapes::arrowhead(middle, stretch(rules.ways, Offset::from_code(facing)), 14, INK);
        }
        if kind.ghost { format!(r#"<g opacity="0.85">{svg}</g>"#) } else { svg }
    }
}

/// What lies under a figure: the first tile, if that is a plain colour or nothing.
fn backdrop(rules: &Rules) -> String {
    let first = Appearance::of_face(rules, *rules.tiles[0].faces.start());
    let floor = ground(rules.ways, false, r#"class="floor""#);
    match first.shape {
        Shape::None => String::new(),
        Shape::Plain if first.is_coloured => ground(rules.ways, false, &fill(first.colour)),
        Shape::Letter if first.is_coloured => floor + &tint(rules, &first, 0.25),
        _ => floor,
    }
}

fn tint(rules: &Rules, appearance: &Appearance, opacity: f32) -> String {
    ground(rules.ways, false, &format!(r#"{} opacity="{opacity}""#, fill(appearance.colour)))
}

pub fn draw_face(rules: &Rules, id: FaceId, appearance: &Appearance) -> String {
    let Appearance { colour, is_coloured, shape, ref sprite, ref label, exit, .. } = *appearance;
    let (face, ways) = (rules.faces[id as usize], rules.ways);
    let family = rules.tiles[face.tile].faces.clone().map(|other| rules.faces[other as usize]);
    let has_values = family.clone().any(|other| other.value != 0);
    let floor = ground(ways, false, r#"class="floor""#);
    let letter = |is_shown: bool, paint: &str| match is_shown && label.is_none() {
        true => shapes::lettering(face.glyph, family.clone().map(|other| other.glyph), (0, 0), paint),
        false => String::new(),
    };
    let is_telling =
        has_values && face.glyph.to_string().chars().all(|letter| letter != '.' && letter != ' ');
    let on_colour = fill(contrast(colour));
    let (drawing, is_filled) = match shape {
        _ if let Some(sprite) = sprite => (backdrop(rules) + &shapes::sprite(sprite, colour, CELL), true),
        Shape::Plain if is_coloured => (ground(ways, face.tile != 0, &fill(colour)), true),
        Shape::Plain if face.tile == 0 => (floor, false),
        Shape::Plain | Shape::None => (String::new(), false),
        Shape::Square if colour == GRAY && !is_coloured => {
            (ground(ways, true, r#"class="wall-side""#) + &ground(ways, false, r#"class="wall""#), true)
        }
        Shape::Square if face.tile == 0 || has_values => {
            (ground(ways, false, &fill(colour)) + &letter(is_telling && face.tile != 0, &on_colour), true)
        }
        Shape::Square => {
            (ground(ways, true, &fill(shapes::darker(colour))) + &ground(ways, false, &fill(colour)), true)
        }
        Shape::Letter if face.tile == 0 => {
            let tint = if is_coloured { tint(rules, appearance, 0.25) } else { String::new() };
            (floor + &tint + &letter(is_telling, INK), false)
        }
        Shape::Letter => (floor + &tint(rules, appearance, 0.5) + &letter(true, INK), false),
        _ => {
            (backdrop(rules) + &shapes::figure(shape, colour), matches!(shape, Shape::Disc | Shape::Diamond))
        }
    };
    let label =
        label.as_ref().map(|label| shapes::words(label, (0, 0), if is_filled { &on_colour } else { INK }));
    // Paper comes first, since a cell that has changed is drawn over what it was.
    let paper = ground(ways, true, r#"class="paper""#);
    paper
        + &drawing
        + &label.unwrap_or_default()
        + &exit.map(|side| shapes::exit(ways, side)).unwrap_or_default()
}
