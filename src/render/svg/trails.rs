//! The lines that movers leave.

use std::collections::BTreeMap;

use super::shapes::{Point, arrowhead, centre, figure, fill, hex, stretch};
use crate::render::looks::{Appearance, Rgb};
use crate::replay::played;
use crate::rules::{Offset, Shape};
use crate::sim::{Attempt, Event};
use crate::world::{Cell, EDGE, MoverId, World};

#[derive(Default)]
struct Line {
    solid: String,
    /// Where a rule put the mover elsewhere.
    dashed: String,
    /// Where the last stride ended, and how far it went.
    last: Option<(Point, Point)>,
}

impl Line {
    fn stride(&mut self, (x, y): Point, by: Point) {
        if self.last.is_none_or(|(end, _)| end != (x, y)) {
            self.solid += &format!("M{x} {y}");
        }
        self.solid += &format!("l{} {}", by.0, by.1);
        self.last = Some(((x + by.0, y + by.1), by));
    }

    fn draw(&self, colour: Rgb) -> String {
        let path = |d: &str, more: &str| {
            if d.is_empty() {
                String::new()
            } else {
                format!(r#"<path class="line" d="{d}" stroke="{}"{more}/>"#, hex(colour))
            }
        };
        let head = self.last.map(|(end, by)| arrowhead(end, by, -19, &fill(colour))).unwrap_or_default();
        path(&self.solid, "") + &path(&self.dashed, r#" stroke-dasharray="1 9""#) + &head
    }
}

fn middle(world: &World, cells: &[Cell]) -> Point {
    let sum =
        cells.iter().map(|&cell| centre(world, cell)).fold((0, 0), |sum, at| (sum.0 + at.0, sum.1 + at.1));
    (sum.0 / cells.len() as i64, sum.1 / cells.len() as i64)
}

/// What some legal moves leave to be seen. Ghosts leave lines only if nothing solid moves or stands.
pub fn trails(world: &World, steps: &[Attempt]) -> String {
    let Some(end) = steps.last().map(|last| &played(last).position) else { return String::new() };
    let (rules, mut lines, mut marks) = (&*world.rules, BTreeMap::<MoverId, Line>::new(), String::new());
    let colour =
        |id: MoverId| Appearance::of_mover(rules, end.movers[id].kind, world.glyph_of(end, id)).colour;
    let is_ghost = |id: MoverId| rules.kinds[end.movers[id].kind].ghost;
    for step in steps {
        let mut headings = BTreeMap::new();
        for event in &step.events {
            match *event {
                Event::Moved { mover, ref from, ref to, by } => {
                    let start = middle(world, from);
                    let stride = match stretch(rules.ways, by) {
                        (0, 0) if to[0] != EDGE => {
                            (middle(world, to).0 - start.0, middle(world, to).1 - start.1)
                        }
                        stride => stride,
                    };
                    lines.entry(mover).or_default().stride(start, stride);
                    headings.insert(mover, by);
                }
                Event::Put { mover, ref from, ref to } => {
                    let (start, end) = (middle(world, from), middle(world, to));
                    lines.entry(mover).or_default().dashed +=
                        &format!("M{} {}L{} {}", start.0, start.1, end.0, end.1);
                }
                Event::Turned { mover, at, toward } => {
                    // A tile with a field, such as an arrow, says more than a mirror drawn over it would.
                    let tile = &rules.tiles[rules.faces[world.face(end, at) as usize].tile];
                    let is_plain = tile.faces.clone().all(|face| rules.faces[face as usize].value == 0);
                    let slope = match headings.insert(mover, toward).filter(|was| is_plain && *was != toward)
                    {
                        Some(was) if toward == Offset::new(-was.cols, -was.rows) => -1,
                        Some(was) if toward == Offset::new(was.cols, was.rows) => 1,
                        _ => continue,
                    };
                    let (x, y) = centre(world, at);
                    marks += &format!(
                        r#"<path class="mirror" d="M{} {}l28 {}"/>"#,
                        x - 14,
                        y - 14 * slope,
                        28 * slope
                    );
                }
                Event::Removed { mover, ref from } if !from.is_empty() => {
                    let ((x, y), disc) = (middle(world, from), figure(Shape::Disc, colour(mover)));
                    marks +=
                        &format!(r#"<g transform="translate({x} {y}) scale(.6)" opacity=".6">{disc}</g>"#);
                }
                _ => {}
            }
        }
    }
    let has_solids = (0..end.movers.len()).any(|id| !is_ghost(id));
    let shown = lines.iter().filter(|(id, _)| !(has_solids && is_ghost(**id)));
    format!(
        r#"<g opacity=".75">{}</g>{marks}"#,
        shown.map(|(&id, line)| line.draw(colour(id))).collect::<String>()
    )
}
