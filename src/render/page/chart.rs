//! The bar chart of states by their distance to the win.

use super::note;
use crate::analysis::Findings;
use crate::graph::StoredGraph;
use crate::render::grouped;
use crate::render::svg::escaped;

const MAX_BARS: u64 = 60;

/// It is empty if no state has a way to win.
pub fn distances(stored: &StoredGraph, findings: &Findings) -> String {
    let Some(winning) = &findings.winning else { return String::new() };
    let costs = || stored.graph.node_indices().filter_map(|node| winning.prospects.cost(stored, node));
    let Some(farthest) = costs().max() else { return String::new() };
    let step = farthest / MAX_BARS + 1;
    let mut counts = vec![0_u64; (farthest / step + 1) as usize];
    costs().for_each(|cost| counts[(cost / step) as usize] += 1);
    let tallest = counts.iter().copied().max().unwrap_or(1);
    let start = findings.solved().map(|solved| solved.cost as u64 / step);
    let bar = |(index, &count): (u64, &u64)| {
        let (least, most) = (index * step, ((index + 1) * step - 1).min(farthest));
        let range = if least == most { least.to_string() } else { format!("{least} to {most}") };
        let class = if Some(index) == start { " class=\"start\"" } else { "" };
        let height = if count == 0 { 0 } else { (100 * count / tallest).max(1) };
        format!(
            "<div{class} title=\"{range}: {}\"><span style=\"height:{height}%\"></span></div>",
            grouped(count)
        )
    };
    let bars: String = (0..).zip(&counts).map(bar).collect();
    let rules = &stored.machine().world.rules;
    let measure = escaped(&rules.measures[rules.minimize[0]].name);
    let mut caption = format!(
        "Each bar counts the positions that are so far from a win, and the tallest is {}.",
        grouped(tallest)
    );
    if start.is_some() {
        caption += " The orange one holds the start.";
    }
    match stored.graph.node_count() as u64 - counts.iter().sum::<u64>() {
        0 => {}
        lost => caption += &format!(" Positions with no way to win are left out: {}.", grouped(lost)),
    }
    format!(
        "<div class=\"bars\" role=\"img\" aria-label=\"{caption}\">{bars}</div>\n\
         <p class=\"axis\"><span>0</span><span>{measure} to the win</span><span>{}</span></p>\n{}",
        grouped(farthest),
        note(&caption)
    )
}
