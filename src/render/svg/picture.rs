//! A whole solution as one SVG file: one board if a lone mover makes it, and otherwise rows of frames.

use std::ops::Range;

use super::{Artist, STYLE, escaped, trails};
use crate::render::plot::Plot;
use crate::render::text::clip;
use crate::replay::{played, spell};
use crate::sim::Attempt;
use crate::world::{Position, World};

const MAX_FRAMES: usize = 24;
/// A frame that sums up more unrelated moves than this shows no trails.
const MAX_TRAILS: usize = 5;
/// In pixels, as are the sizes below.
const WIDTH: i64 = 840;
const GUTTER: i64 = 16;
const CAPTION: i64 = 24;
const LETTER_WIDTH: i64 = 8;

/// `steps` are a start and legal moves with their events, or none if there is no solution.
/// It gives `None` if the board is too large to draw.
pub fn picture(world: &World, drawn: &Position, steps: &[Attempt], title: &str) -> Option<String> {
    let mut artist = Artist::new(world, drawn)?;
    let start = steps.first().map_or(drawn, |start| &played(start).position);
    let frames = if steps.len() <= 1 || Plot::of(steps).is_one_line() {
        vec![(String::new(), artist.position(start, &trails(world, steps.get(1..).unwrap_or_default())))]
    } else {
        frames(&mut artist, steps)
    };
    let (wide, high) = artist.size();
    let width = if frames.len() == 1 { wide.clamp(240, WIDTH) } else { (wide * 3 / 5).clamp(150, WIDTH) };
    // A tall, narrow board is not blown up to the width of its caption.
    let scale = (width as f64 / wide as f64).min(1.5);
    let height = (high as f64 * scale).ceil() as i64 + if frames.len() > 1 { CAPTION } else { 0 };
    let most_across = ((WIDTH + GUTTER) / (width + GUTTER)) as usize;
    let rows = frames.len().div_ceil(most_across);
    let across = frames.len().div_ceil(rows);
    let mut body = String::new();
    for (index, (caption, frame)) in frames.iter().enumerate() {
        let x = GUTTER + (index % across) as i64 * (width + GUTTER);
        let y = GUTTER + CAPTION + (index / across) as i64 * (height + GUTTER);
        body += &format!("<g transform=\"translate({x} {y}) scale({scale:.4})\">{frame}</g>\n");
        if !caption.is_empty() {
            body += &text((x + 2, y + height - 8), 13, &clip(caption, (width / LETTER_WIDTH) as usize));
        }
    }
    let title = clip(title, (WIDTH / (LETTER_WIDTH + 1)) as usize);
    let title_width = title.chars().count() as i64 * (LETTER_WIDTH + 1);
    let width = (across as i64 * (width + GUTTER)).max(title_width + GUTTER) + GUTTER;
    let height = GUTTER + CAPTION + rows as i64 * (height + GUTTER);
    Some(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" role=\"img\">\n\
         <title>{}</title>\n<style>\n{STYLE}</style>\n{}<rect class=\"paper\" width=\"100%\" height=\"100%\" rx=\"8\"/>\n{}{body}</svg>\n",
        escaped(&title),
        artist.definitions(),
        text((GUTTER + 2, GUTTER + 12), 15, &title),
    ))
}

fn text((x, y): (i64, i64), size: i64, words: &str) -> String {
    format!(
        "<text class=\"caption ink\" x=\"{x}\" y=\"{y}\" font-size=\"{size}\">{}</text>\n",
        escaped(words)
    )
}

/// Each frame's caption and drawing.
fn frames(artist: &mut Artist, steps: &[Attempt]) -> Vec<(String, String)> {
    let (world, episodes) = (artist.world, Plot::of(steps).episodes());
    let caption = |moves: &Range<usize>| {
        let spelling = spell(&steps[moves.clone()], &world.rules.separator);
        match moves.len() {
            1 => format!("{}. {spelling}", moves.start),
            _ => format!("{}-{}. {spelling}", moves.start, moves.end - 1),
        }
    };
    let mut frames = vec![("start".into(), artist.position(&played(&steps[0]).position, ""))];
    for group in episodes.chunks(episodes.len().div_ceil(MAX_FRAMES - 1)) {
        let moves = group[0].start..group[group.len() - 1].end;
        let lines =
            if group.len() <= MAX_TRAILS { trails(world, &steps[moves.clone()]) } else { String::new() };
        frames.push((caption(&moves), artist.position(&played(&steps[moves.end - 1]).position, &lines)));
    }
    frames
}
