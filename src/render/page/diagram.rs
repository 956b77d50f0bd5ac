//! A small state graph, drawn in columns from the start to the farthest state.

use std::collections::VecDeque;

use petgraph::graph::NodeIndex;

use super::note;
use crate::render::many;
use crate::render::network::{Link, Network, Vertex};

const MAX_VERTICES: usize = 200;
const MAX_LINKS: usize = 800;
const ROW: f64 = 28.0;
/// Columns are spread to about this width, within bounds.
const WIDTH: f64 = 1000.0;
const LEGEND: &str = "<p class=\"legend\"><span class=\"optimal\">on the solution</span><span class=\"won\">won</span>\
                      <span class=\"live\">can still be won</span><span class=\"dead\">can't be won</span></p>\n";

pub struct Diagram {
    pub html: String,
    /// The state that each dot shows when it is opened.
    pub states: Vec<NodeIndex>,
}

impl Diagram {
    /// The whole graph if it is small enough to read, or else its components if they are.
    pub fn new(network: &Network) -> Option<Self> {
        let (graph, components) = (&network.stored.graph, &network.findings.components);
        let won = graph.node_weights().filter(|&&is_won| is_won).count();
        let is_whole = (1..=MAX_VERTICES).contains(&graph.node_count()) && graph.edge_count() <= MAX_LINKS;
        let (vertices, links, states) = if is_whole {
            let vertices = graph.node_indices().map(|node| network.vertex(node)).collect();
            (vertices, network.links().collect(), graph.node_indices().collect())
        // One component with a fan of wins shows nothing.
        } else if (won + 2..=MAX_VERTICES).contains(&components.sizes.len()) {
            let ((vertices, links), mut states) =
                (network.condensed(), vec![NodeIndex::end(); components.sizes.len()]);
            graph.node_indices().rev().for_each(|node| states[components.number(node)] = node);
            (vertices, links, states)
        } else {
            return None;
        };
        if links.len() > MAX_LINKS {
            return None;
        }
        let caption = [
            (is_whole, "Each dot is a position, with the start on the left."),
            (!is_whole, "Each dot is a group of positions that can all be reached from each other."),
            (vertices.iter().any(|each| each.states != vertices[0].states), "Larger dots hold more."),
            (
                links.iter().any(|link| !is_two_way(&links, link)),
                "An arrow is a move with no move straight back.",
            ),
            (links.iter().any(|link| is_two_way(&links, link)), "A plain line goes both ways."),
            (true, "Choose a dot to see its board."),
        ];
        let caption: Vec<_> = caption.iter().filter(|part| part.0).map(|part| part.1).collect();
        let html = draw(&vertices, &links, &states, is_whole) + LEGEND + &note(&caption.join(" "));
        Some(Self { html: html + "<div id=\"dot\" hidden></div>\n", states })
    }
}

fn is_two_way(links: &[Link], link: &Link) -> bool {
    links.iter().any(|back| (back.from, back.to) == (link.to, link.from))
}

/// The vertices by the fewest links from a start. Each column is ordered to keep links short.
fn columns(vertices: &[Vertex], links: &[Link]) -> Vec<Vec<usize>> {
    let mut depths: Vec<_> = vertices.iter().map(|vertex| vertex.is_start.then_some(0)).collect();
    let mut queue: VecDeque<_> =
        (0..vertices.len()).filter(|&id| vertices[id].is_start).map(|id| (id, 0)).collect();
    let mut columns: Vec<Vec<usize>> = Vec::new();
    while let Some((id, depth)) = queue.pop_front() {
        columns.resize(columns.len().max(depth + 1), Vec::new());
        columns[depth].push(id);
        for link in links.iter().filter(|link| link.from == id) {
            if depths[link.to].is_none() {
                depths[link.to] = Some(depth + 1);
                queue.push_back((link.to, depth + 1));
            }
        }
    }
    for depth in 1..columns.len() {
        let before = columns[depth - 1].clone();
        columns[depth].sort_by_cached_key(|&id| {
            let into = links.iter().filter(|link| link.to == id);
            let rows: Vec<_> =
                into.filter_map(|link| before.iter().position(|&from| from == link.from)).collect();
            100 * rows.iter().sum::<usize>() / rows.len()
        });
    }
    columns
}

fn draw(vertices: &[Vertex], links: &[Link], states: &[NodeIndex], is_whole: bool) -> String {
    let columns = columns(vertices, links);
    let pitch = (WIDTH / columns.len() as f64).clamp(if is_whole { 36.0 } else { 56.0 }, 110.0);
    let tallest = columns.iter().map(Vec::len).max().unwrap_or(0) as f64;
    let row = (360.0 / tallest).clamp(ROW, if is_whole { 1.25 * ROW } else { 2.0 * ROW });
    let (width, height) = (pitch * (columns.len() - 1) as f64 + 2.0 * ROW, row * (tallest - 1.0) + 3.0 * ROW);
    let mut points = vec![(0.0, 0.0); vertices.len()];
    for (depth, column) in columns.iter().enumerate() {
        for (index, &id) in column.iter().enumerate() {
            let offset = index as f64 - (column.len() - 1) as f64 / 2.0;
            points[id] = (ROW + pitch * depth as f64, height / 2.0 + row * offset);
        }
    }
    let radius = |id: usize| {
        let largest = vertices.iter().map(|vertex| vertex.states).max().unwrap_or(1);
        let share = (f64::from(vertices[id].states) / f64::from(largest)).sqrt();
        if largest == 1 { 7.0 } else { 4.0 + (row / 2.0 - 5.0).min(16.0) * share }
    };
    let mut body = String::new();
    let (optimal, others): (Vec<&Link>, Vec<_>) = links.iter().partition(|link| link.is_optimal);
    for link in others.into_iter().chain(optimal) {
        let is_two_way = is_two_way(links, link);
        if is_two_way && link.from > link.to && !link.is_optimal {
            continue;
        }
        let (from, to) = (points[link.from], points[link.to]);
        let (right, down) = (to.0 - from.0, to.1 - from.1);
        // Any link but one to a neighbouring column would run through dots, so it bows.
        let is_straight = (right.abs() - pitch).abs() < 1.0 && (is_two_way || right > 0.0);
        let bow = if is_straight { 0.0 } else { (40.0 / right.hypot(down)).min(0.3) };
        let bend = (from.0 + right / 2.0 + down * bow, from.1 + down / 2.0 - right * bow);
        let short = (radius(link.to) + 1.0) / (to.0 - bend.0).hypot(to.1 - bend.1);
        let end = (to.0 - (to.0 - bend.0) * short, to.1 - (to.1 - bend.1) * short);
        let class =
            [if link.is_optimal { "optimal " } else { "" }, if is_two_way { "both" } else { "one-way" }]
                .concat();
        body += &format!(
            "<path class=\"{class}\" d=\"M{:.1} {:.1}Q{:.1} {:.1} {:.1} {:.1}\"/>",
            from.0, from.1, bend.0, bend.1, end.0, end.1
        );
    }
    for (id, (vertex, (x, y))) in vertices.iter().zip(points).enumerate() {
        let (class, fate) = match vertex {
            Vertex { is_dead: true, .. } => ("dead", "can't be won"),
            Vertex { is_won: true, .. } => ("won", "won"),
            Vertex { is_optimal: true, .. } => ("optimal", "on the solution"),
            _ => ("live", "can still be won"),
        };
        let name = match is_whole {
            true => format!("Position {}", id + 1),
            false => format!("A group of {}", many(vertex.states.into(), "position")),
        };
        body += &format!(
            "<g class=\"dot {class}\" data-state=\"{}\" role=\"button\" tabindex=\"-1\" transform=\"translate({x:.1} {y:.1})\">\
             <title>{name}: {fate}</title><circle r=\"{:.1}\"/><circle r=\"{:.1}\"/></g>",
            states[id].index(),
            ROW / 2.0,
            radius(id)
        );
    }
    let head = |id: &str| {
        format!(
            "<marker id=\"{id}\" viewBox=\"0 0 6 6\" refX=\"5\" refY=\"3\" markerUnits=\"userSpaceOnUse\" markerWidth=\"10\" \
             markerHeight=\"10\" orient=\"auto\"><polygon points=\"0,0 6,3 0,6\"/></marker>"
        )
    };
    format!(
        "<div class=\"scroll\" tabindex=\"0\"><svg viewBox=\"0 0 {width:.0} {height:.0}\" width=\"{width:.0}\" role=\"group\" \
         aria-label=\"The state graph\">{}{}{body}</svg></div>\n",
        head("head"),
        head("optimal-head")
    )
}
