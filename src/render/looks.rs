//! How each cell and mover appears: what `look` says, or else a default.

use std::cell::RefCell;
use std::sync::Arc;

use crate::budget::Budget;
pub use crate::rules::Rgb;
use crate::rules::{
    Event, Expr, ExprKind, FaceId, Glyph, KindId, Look, Offset, Paint, Rules, Shape, Sort, Sprite, StmtKind,
    Subject, Target,
};
use crate::world::{Cell, Eval, Locals, MoverId, Position, Value, World};

/// The most work that the looks of one position take. After that no condition holds.
const MAX_TICKS: u64 = 5_000_000;
/// A label is cut to so many characters.
const LONGEST_LABEL: usize = 8;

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

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Appearance {
    pub colour: Rgb,
    /// Whether a `look` gives the colour.
    pub is_coloured: bool,
    pub shape: Shape,
    /// It is drawn in place of the shape.
    pub sprite: Option<Arc<Sprite>>,
    pub label: Option<String>,
    /// Whether a mover's trail stays on the board during play.
    pub trail: bool,
    pub exit: Option<Offset>,
}

/// Works out the looks of one position.
pub struct Looks<'a> {
    world: &'a World,
    position: &'a Position,
    budget: Budget,
    locals: RefCell<Option<Locals>>,
}

impl<'a> Looks<'a> {
    pub fn new(world: &'a World, position: &'a Position) -> Self {
        Self { world, position, budget: Budget::default().metered(MAX_TICKS), locals: RefCell::default() }
    }

    pub fn of_cell(&self, cell: Cell) -> Appearance {
        Appearance::of_face_in(&self.world.rules, self.world.face(self.position, cell), Some((self, cell)))
    }

    pub fn of_mover(&self, id: MoverId) -> Appearance {
        self.of_mover_as(id, self.world.glyph_of(self.position, id).or(self.position.movers[id].glyph))
    }

    pub fn of_mover_as(&self, id: MoverId, glyph: Option<Glyph>) -> Appearance {
        let mover = &self.position.movers[id];
        let in_hand = mover.is_present().then_some((self, id as i64));
        Appearance::of_kind_in(&self.world.rules, mover.kind, glyph, in_hand)
    }

    fn with<T>(&self, look: &Look, member: i64, work: impl FnOnce(&mut Eval) -> Option<T>) -> Option<T> {
        if self.budget.ticks() > MAX_TICKS {
            return None;
        }
        let mut locals = self.locals.borrow_mut();
        let locals = locals.get_or_insert_with(|| Locals::new(&self.world.rules));
        locals.values[look.local] = Value::One(member);
        work(&mut Eval::new(self.world, self.position, locals, &self.budget))
    }
}

/// The position, and the cell or the mover in it that is being drawn.
type InHand<'l, 'a> = Option<(&'l Looks<'a>, i64)>;

fn picked(rules: &Rules, colours: &[Rgb], value: &Expr, code: i64) -> Option<Rgb> {
    let colours = if colours.is_empty() { &MOVERS } else { colours };
    let index = match value.ty.sort() {
        Sort::Direction => rules.ways.directions().iter().position(|way| way.code() == code)? as i64,
        _ => code,
    };
    Some(colours[index.rem_euclid(colours.len() as i64) as usize])
}

impl Appearance {
    fn usual(colour: Rgb, shape: Shape) -> Self {
        Self { colour, is_coloured: false, shape, sprite: None, label: None, trail: false, exit: None }
    }

    pub fn nothing() -> Self {
        Self::usual(GRAY, Shape::None)
    }

    /// With nothing in hand, whatever depends on the position is left out. So is whatever faults.
    fn restyled(mut self, rules: &Rules, whole: Subject, glyph: Option<Glyph>, in_hand: InHand) -> Self {
        let applies = |look: &&Look| look.subject == whole || Some(look.subject) == glyph.map(Subject::Glyph);
        for look in rules.notes.looks.iter().filter(applies) {
            let one = |expr| in_hand.and_then(|(looks, it)| looks.with(look, it, |eval| eval.one(expr).ok()));
            if look.guard.as_ref().is_some_and(|guard| one(guard).is_none_or(|truth| truth == 0)) {
                continue;
            }
            let colour = match &look.color {
                Some(Paint::Fixed(colour)) => Some(*colour),
                Some(Paint::By(colours, value)) => {
                    one(value).and_then(|code| picked(rules, colours, value, code))
                }
                None => {
                    look.sprite.as_ref().and_then(|sprite| sprite.first_color).filter(|_| !self.is_coloured)
                }
            };
            let label = look.label.as_ref().zip(in_hand).and_then(|(text, (looks, it))| {
                looks.with(look, it, |eval| Some(eval.text(text).ok()?.chars().take(LONGEST_LABEL).collect()))
            });
            self = Self {
                colour: colour.unwrap_or(self.colour),
                is_coloured: self.is_coloured || colour.is_some(),
                shape: look.shape.unwrap_or(self.shape),
                sprite: look.sprite.clone().or(self.sprite.filter(|_| look.shape.is_none())),
                label: label.or(self.label),
                trail: self.trail || look.trail,
                exit: look.exit.or(self.exit),
            };
        }
        self
    }

    /// As it is on no cell in particular.
    pub fn of_face(rules: &Rules, face: FaceId) -> Self {
        Self::of_face_in(rules, face, None)
    }

    fn of_face_in(rules: &Rules, face: FaceId, in_hand: InHand) -> Self {
        let (tile, glyph) = (rules.faces[face as usize].tile, rules.faces[face as usize].glyph);
        let default = match tile {
            0 => Self::usual(GRAY, Shape::Letter),
            _ if stops_all(rules, face) => Self::usual(GRAY, Shape::Square),
            _ => Self::usual(TILES[(tile - 1) % TILES.len()], Shape::Letter),
        };
        let look = default.restyled(rules, Subject::Tile(tile), Some(glyph), in_hand);
        // A terminal shows the glyph all the same, so it should not stand out.
        let is_blank = matches!(look.shape, Shape::Plain | Shape::None) && !look.is_coloured;
        if is_blank { Self { colour: GRAY, ..look } } else { look }
    }

    /// As it is in no position in particular.
    pub fn of_kind(rules: &Rules, id: KindId, glyph: Option<Glyph>) -> Self {
        Self::of_kind_in(rules, id, glyph, None)
    }

    fn of_kind_in(rules: &Rules, id: KindId, glyph: Option<Glyph>, in_hand: InHand) -> Self {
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
        // A lone mover that no level draws is the end of a path, and the path is what matters.
        let trail = rules.kinds.len() == 1 && kind.glyphs.is_empty();
        let default = Self { trail, ..Self::usual(MOVERS[index % MOVERS.len()], shape) };
        default.restyled(rules, Subject::Kind(id), glyph, in_hand)
    }

    /// What shows a mover that has no glyph.
    pub fn symbol(&self) -> char {
        match self.shape {
            Shape::Square => '■',
            Shape::Ring => '○',
            Shape::Diamond => '◆',
            Shape::Star => '★',
            Shape::Triangle => '▲',
            Shape::Dot => '•',
            Shape::Cross => '×',
            Shape::Disc | Shape::Letter | Shape::Plain | Shape::None => '●',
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
