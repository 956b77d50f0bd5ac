//! The lines that movers leave.

use std::collections::BTreeMap;

use super::shapes::{Point, arrowhead, centre, figure, fill, hex, middle, stretch};
use crate::render::looks::{Looks, Rgb};
use crate::replay::played;
use crate::rules::{Offset, Shape};
use crate::sim::{Attempt, Event};
use crate::world::{EDGE, MoverId, Position, World};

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

    fn draw(&self, colour: Rgb, has_head: bool) -> String {
        let path = |d: &str, more: &str| {
            if d.is_empty() {
                String::new()
            } else {
                format!(r#"<path class="line" d="{d}" stroke="{}"{more}/>"#, hex(colour))
            }
        };
        let head = self
            .last
            .filter(|_| has_head)
            .map(|(end, by)| arrowhead(end, by, -19, &fill(colour)))
            .unwrap_or_default();
        path(&self.solid, "") + &path(&self.dashed, r#" stroke-dasharray="1 9""#) + &head
    }
}

/// What some legal moves leave to be seen. Ghosts leave lines only if nothing solid moves or stands.
pub fn trails(world: &World, steps: &[Attempt]) -> String {
    let Some(end) = steps.last().map(|last| &played(last).position) else { return String::new() };
    let is_ghost = |id: MoverId| world.rules.kinds[end.movers[id].kind].ghost;
    let has_solids = (0..end.movers.len()).any(|id| !is_ghost(id));
    draw(world, steps, end, true, |id| !(has_solids && is_ghost(id)))
}

/// What one legal move leaves on the board for the rest of a game.
pub fn lasting_trails(world: &World, step: &Attempt) -> String {
    let (end, rules) = (&played(step).position, &world.rules);
    if rules.kinds.len() > 1 && !rules.notes.looks.iter().any(|look| look.trail) {
        return String::new();
    }
    let looks = Looks::new(world, end);
    let shown: Vec<_> = (0..end.movers.len()).map(|id| looks.of_mover(id).trail).collect();
    if shown.contains(&true) {
        draw(world, std::slice::from_ref(step), end, false, |id| shown[id])
    } else {
        String::new()
    }
}

fn draw(
    world: &World,
    steps: &[Attempt],
    end: &Position,
    has_heads: bool,
    is_shown: impl Fn(MoverId) -> bool,
) -> String {
    let (rules, mut lines, mut marks) = (&*world.rules, BTreeMap::<MoverId, Line>::new(), String::new());
    let looks = Looks::new(world, end);
    let colour = |id: MoverId| looks.of_mover(id).colour;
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
                Event::Removed { mover, ref from } if !from.is_empty() && (has_heads || is_shown(mover)) => {
                    let ((x, y), disc) = (middle(world, from), figure(Shape::Disc, colour(mover)));
                    marks +=
                        &format!(r#"<g transform="translate({x} {y}) scale(.6)" opacity=".6">{disc}</g>"#);
                }
                _ => {}
            }
        }
    }
    let shown = lines.iter().filter(|(id, _)| is_shown(**id));
    format!(
        r#"<g opacity=".75">{}</g>{marks}"#,
        shown.map(|(&id, line)| line.draw(colour(id), has_heads)).collect::<String>()
    )
}
