//! The colour and shape of each tile and mover: what `look` says, or else a default.

use crate::rules::{Event, ExprKind, FaceId, Glyph, KindId, Rules, Shape, StmtKind, Subject, Target};

pub type Rgb = [u8; 3];

pub const GRAY: Rgb = [128, 128, 128];
const MOVERS: [Rgb; 10] = [
    [230, 70, 70],
    [70, 140, 240],
    [70, 180, 90],
    [220, 170, 30],
    [180, 100, 220],
    [40, 180, 190],
    [240, 130, 50],
    [230, 110, 170],
    [150, 170, 60],
    [140, 130, 230],
];
const TILES: [Rgb; 6] =
    [[70, 180, 90], [40, 180, 190], [220, 170, 30], [180, 100, 220], [240, 130, 50], [70, 140, 240]];

#[derive(Clone, Copy)]
pub struct Appearance {
    pub colour: Rgb,
    /// Whether a `look` gives the colour.
    pub is_coloured: bool,
    pub shape: Shape,
}

impl Appearance {
    fn usual(colour: Rgb, shape: Shape) -> Self {
        Self { colour, is_coloured: false, shape }
    }

    fn restyled(mut self, rules: &Rules, whole: Subject, glyph: Option<Glyph>) -> Self {
        for look in rules
            .notes
            .looks
            .iter()
            .filter(|look| look.subject == whole || Some(look.subject) == glyph.map(Subject::Glyph))
        {
            self = Self {
                colour: look.color.unwrap_or(self.colour),
                is_coloured: self.is_coloured || look.color.is_some(),
                shape: look.shape.unwrap_or(self.shape),
            };
        }
        self
    }

    pub fn of_face(rules: &Rules, face: FaceId) -> Self {
        let (tile, glyph) = (rules.faces[face as usize].tile, rules.faces[face as usize].glyph);
        let default = match tile {
            0 => Self::usual(GRAY, Shape::Letter),
            _ if stops_all(rules, face) => Self::usual(GRAY, Shape::Square),
            _ => Self::usual(TILES[(tile - 1) % TILES.len()], Shape::Letter),
        };
        let look = default.restyled(rules, Subject::Tile(tile), Some(glyph));
        // A terminal shows the glyph all the same, so it should not stand out.
        if look.shape == Shape::Plain && !look.is_coloured { Self::usual(GRAY, Shape::Plain) } else { look }
    }

    pub fn of_mover(rules: &Rules, id: KindId, glyph: Option<Glyph>) -> Self {
        let kind = &rules.kinds[id];
        // Glyphs that only say what a mover stands on don't make it another mover.
        let is_one_look = kind.glyphs.iter().any(|each| each.on != kind.glyphs[0].on);
        let variant = kind.glyphs.iter().position(|each| Some(each.glyph) == glyph).filter(|_| !is_one_look);
        // The first colour is kept for the first kind.
        let index = if id == 0 {
            variant.unwrap_or(0)
        } else {
            1 + (id - 1 + variant.unwrap_or(0)) % (MOVERS.len() - 1)
        };
        let shape = if *kind.size.end() > 1 { Shape::Square } else { Shape::Disc };
        Self::usual(MOVERS[index % MOVERS.len()], shape).restyled(rules, Subject::Kind(id), glyph)
    }

    /// What shows a mover that has no glyph.
    pub fn symbol(self) -> char {
        match self.shape {
            Shape::Square => '■',
            Shape::Ring => '○',
            Shape::Diamond => '◆',
            Shape::Star => '★',
            Shape::Triangle => '▲',
            Shape::Dot => '•',
            Shape::Cross => '×',
            Shape::Disc | Shape::Letter | Shape::Plain => '●',
        }
    }
}

/// Whether a face is a wall: some rule stops whatever meets it.
fn stops_all(rules: &Rules, face: FaceId) -> bool {
    rules.rules.iter().any(|rule| {
        let Target::Cells(_, cells) = &rule.target else { return false };
        let mut is_named = false;
        cells.walk(&mut |part| {
            is_named |= match &part.kind {
                ExprKind::Tiles(tiles) => tiles.has(rules.faces[face as usize].tile),
                ExprKind::Faces(faces) => faces.contains(&face),
                _ => false,
            }
        });
        is_named
            && rule.event == Event::Meets
            && rule.guard.is_none()
            && matches!(&rule.body[..], [only] if matches!(only.kind, StmtKind::Stop))
    })
}
