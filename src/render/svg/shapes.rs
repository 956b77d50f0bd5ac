//! Where cells lie, and the shapes that are drawn on them. A shape is centred on the origin.

use super::escaped;
use crate::render::looks::Rgb;
use crate::rules::{Glyph, Offset, Pixel, Shape, Sprite, Ways};
use crate::world::{Cell, World};

/// The width of a cell.
pub const CELL: i64 = 40;
/// Round a board, so that its outer fences and pointed cells show.
const MARGIN: i64 = 4;
/// The same, where exits point off the board.
const WIDE_MARGIN: i64 = 16;

pub type Point = (i64, i64);

/// How far a direction goes on paper.
pub fn stretch(ways: Ways, by: Offset) -> Point {
    if ways == Ways::Six { (by.cols * CELL / 2, by.rows * 35) } else { (by.cols * CELL, by.rows * CELL) }
}

pub fn margin(world: &World) -> i64 {
    if world.rules.notes.looks.iter().any(|look| look.exit.is_some()) { WIDE_MARGIN } else { MARGIN }
}

pub fn centre(world: &World, cell: Cell) -> Point {
    let ((row, col), corner) = (world.board.row_col(cell), CELL / 2 + margin(world));
    let (x, y) = stretch(world.rules.ways, Offset::new(row, col));
    (x + corner, y + corner)
}

/// The mean of some cells' centres.
pub fn middle(world: &World, cells: &[Cell]) -> Point {
    let sum =
        cells.iter().map(|&cell| centre(world, cell)).fold((0, 0), |sum, at| (sum.0 + at.0, sum.1 + at.1));
    (sum.0 / cells.len() as i64, sum.1 / cells.len() as i64)
}

pub fn lighter(colour: Rgb) -> Rgb {
    colour.map(|part| part + (255 - part) / 5 * 2)
}

pub fn darker(colour: Rgb) -> Rgb {
    colour.map(|part| part - part / 10 * 3)
}

pub fn hex([red, green, blue]: Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// Black or white, whichever reads better on a colour.
pub fn contrast([red, green, blue]: Rgb) -> Rgb {
    let is_light = 299 * u32::from(red) + 587 * u32::from(green) + 114 * u32::from(blue) > 140_000;
    if is_light { [20, 24, 32] } else { [255; 3] }
}

pub fn fill(colour: Rgb) -> String {
    format!(r#"fill="{}""#, hex(colour))
}

/// A whole cell. One that is `solid` meets its neighbours without a gap.
pub fn ground(ways: Ways, is_solid: bool, paint: &str) -> String {
    match (ways, is_solid) {
        (Ways::Six, _) => format!(r#"<path d="M0-22l19 11v22l-19 11l-19-11v-22z" {paint}/>"#),
        (_, true) => {
            format!(r#"<g class="solid"><rect x="-20" y="-20" width="40" height="40" {paint}/></g>"#)
        }
        (_, false) => format!(r#"<rect x="-19" y="-19" width="38" height="38" rx="5" {paint}/>"#),
    }
}

/// An arrowhead that points along a vector, with its middle `ahead` of a point.
pub fn arrowhead((x, y): Point, (right, down): Point, ahead: i64, paint: &str) -> String {
    let angle = (down as f64).atan2(right as f64).to_degrees().round();
    format!(
        r#"<path d="M{} 0l-10 6v-12z" transform="translate({x} {y}) rotate({angle})" {paint}/>"#,
        ahead + 5
    )
}

/// A glyph as text, or as an arrow if all the glyphs of its tile or kind look like arrows.
pub fn lettering(
    glyph: Glyph,
    mut family: impl Iterator<Item = Glyph>,
    (x, y): Point,
    paint: &str,
) -> String {
    let turns = |glyph| "^>v<".chars().position(|arrow| glyph == Glyph::Char(arrow));
    if let Some(turns) = turns(glyph).filter(|_| family.all(|other| turns(other).is_some())) {
        let place = format!("translate({x} {y}) rotate({})", 90 * turns);
        return format!(r#"<path d="M0-12l10 12h-7v11h-6v-11h-7z" transform="{place}" {paint}/>"#);
    }
    words(&glyph.to_string(), (x, y), paint)
}

/// A short text that fits a cell.
pub fn words(text: &str, (x, y): Point, paint: &str) -> String {
    let size = (44 / text.chars().count().max(1) as i64).clamp(3, 18);
    let y = y + size * 7 / 20;
    format!(
        r#"<g class="glyph"><text x="{x}" y="{y}" font-size="{size}" {paint}>{}</text></g>"#,
        escaped(text)
    )
}

/// A mark on one side of a cell, and an arrow beyond it.
pub fn exit(ways: Ways, side: Offset) -> String {
    let (right, down) = stretch(ways, side);
    let angle = (down as f64).atan2(right as f64).to_degrees().round();
    format!(r#"<path class="exit" d="M19-19h4v38h-4zM25-9l10 9-10 9z" transform="rotate({angle})"/>"#)
}

/// A path for each colour, so large that the longer side is `size`.
pub fn sprite(sprite: &Sprite, colour: Rgb, size: i64) -> String {
    let mut paths = indexmap::IndexMap::<Rgb, String>::new();
    for (y, row) in sprite.rows.iter().enumerate() {
        let mut x = 0;
        for run in row.chunk_by(|a, b| a == b) {
            let (length, paint) = (
                run.len(),
                match run[0] {
                    Pixel::Clear => None,
                    Pixel::Own => Some(colour),
                    Pixel::Lighter => Some(lighter(colour)),
                    Pixel::Darker => Some(darker(colour)),
                    Pixel::Fixed(paint) => Some(paint),
                },
            );
            if let Some(paint) = paint {
                *paths.entry(paint).or_default() += &format!("M{x} {y}h{length}v1h-{length}z");
            }
            x += length;
        }
    }
    let (width, height) = (sprite.rows[0].len() as f64, sprite.rows.len() as f64);
    let paths: String =
        paths.iter().map(|(&paint, d)| format!(r#"<path d="{d}" {}/>"#, fill(paint))).collect();
    format!(
        r#"<g class="solid" transform="scale({:.4}) translate({} {})">{paths}</g>"#,
        size as f64 / width.max(height),
        -width / 2.0,
        -height / 2.0
    )
}

/// A body that stands on the board, and so shows a darker side below it.
pub fn raised(colour: Rgb, body: impl Fn(Rgb) -> String) -> String {
    format!(
        r#"<g transform="translate(0 1.5)">{}</g><g transform="translate(0 -1)">{}</g>"#,
        body(darker(colour)),
        body(colour)
    )
}

pub fn figure(shape: Shape, colour: Rgb) -> String {
    let (fill, stroke) = (fill(colour), format!(r#"fill="none" stroke="{}" stroke-width="4""#, hex(colour)));
    match shape {
        Shape::Square => format!(r#"<rect x="-17" y="-17" width="34" height="34" rx="7" {fill}/>"#),
        Shape::Disc => format!(r#"<circle r="14" {fill}/>"#),
        Shape::Ring => format!(r#"<circle r="15" {stroke}/>"#),
        Shape::Diamond => format!(r#"<path d="M0-16l16 16l-16 16l-16-16z" {fill}/>"#),
        Shape::Star => format!(r#"<path d="M0-17l5 11 12 2-9 8 2 12-10-6-10 6 2-12-9-8 12-2z" {fill}/>"#),
        Shape::Triangle => format!(r#"<path d="M0-15l15 28h-30z" {fill}/>"#),
        Shape::Dot => format!(r#"<circle r="5" {fill}/>"#),
        Shape::Cross => format!(r#"<path d="M-10-10l20 20m0-20l-20 20" {stroke} stroke-linecap="round"/>"#),
        Shape::Letter | Shape::Plain | Shape::None => String::new(),
    }
}

/// One body that covers several cells.
pub fn slab(ways: Ways, cells: &[Point], colour: Rgb) -> String {
    let mut parts = String::new();
    for &(x, y) in cells {
        let has = |(right, down): Point| cells.contains(&(x + right, y + down));
        if ways == Ways::Six {
            let near = ways.directions().iter().map(|&way| stretch(ways, way)).filter(|&by| has(by));
            let lines: String =
                near.chain([(0, 0)]).map(|(right, down)| format!("M{x} {y}l{right} {down}")).collect();
            parts += &format!(
                r#"<path d="{lines}" stroke="{}" stroke-width="30" stroke-linecap="round"/>"#,
                hex(colour)
            );
            continue;
        }
        let fits = |&(right, down): &Point| has((right, 0)) && has((0, down)) && has((right, down));
        for (right, down) in [(0, 0), (CELL, 0), (0, CELL), (CELL, CELL)].into_iter().filter(fits) {
            parts += &format!(
                r#"<rect x="{}" y="{}" width="{}" height="{}" rx="7"/>"#,
                x - 17,
                y - 17,
                right + 34,
                down + 34
            );
        }
    }
    format!("<g {}>{parts}</g>", fill(colour))
}
