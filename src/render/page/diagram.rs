//! A small state graph, drawn in columns from the start to the farthest state.

use std::collections::VecDeque;

use super::note;
use crate::render::network::{Link, Network, Vertex};

const MAX_VERTICES: usize = 200;
const MAX_LINKS: usize = 800;
const ROW: f64 = 24.0;
/// Columns are spread to about this width, within bounds.
const WIDTH: f64 = 1000.0;
const LEGEND: &str = "<p class=\"legend\"><span class=\"optimal\">solution</span><span class=\"won\">won</span>\
                      <span class=\"live\">can still win</span><span class=\"dead\">dead</span></p>\n";

/// The whole graph if it is small enough to read, or else its components if they are.
pub fn diagram(network: &Network) -> String {
    let graph = &network.stored.graph;
    if (1..=MAX_VERTICES).contains(&graph.node_count()) && graph.edge_count() <= MAX_LINKS {
        let vertices: Vec<_> = graph.node_indices().map(|node| network.vertex(node)).collect();
        let caption =
            "Each dot is a state, with the start on the left. A line without an arrow goes both ways.";
        return draw(&vertices, &network.links().collect::<Vec<_>>(), true) + LEGEND + &note(caption);
    }
    let (components, won) =
        (network.findings.components.sizes.len(), graph.node_weights().filter(|&&is_won| is_won).count());
    // One component with a fan of wins shows nothing.
    let is_few = (won + 2..=MAX_VERTICES).contains(&components);
    match is_few.then(|| network.condensed()) {
        Some((vertices, links)) if links.len() <= MAX_LINKS => {
            let caption = "Each dot is a component: states that can all be reached from each other. Larger dots hold more.";
            draw(&vertices, &links, false) + LEGEND + &note(caption)
        }
        _ => String::new(),
    }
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

fn draw(vertices: &[Vertex], links: &[Link], is_whole: bool) -> String {
    let columns = columns(vertices, links);
    let pitch = (WIDTH / columns.len() as f64).clamp(22.0, 110.0);
    let tallest = columns.iter().map(Vec::len).max().unwrap_or(0) as f64;
    let row = (360.0 / tallest).clamp(ROW / 2.0, if is_whole { ROW } else { 2.0 * ROW });
    let (width, height) = (pitch * (columns.len() - 1) as f64 + 2.0 * ROW, row * (tallest - 1.0) + 3.0 * ROW);
    let mut points = vec![(0.0, 0.0); vertices.len()];
    for (depth, column) in columns.iter().enumerate() {
        for (index, &id) in column.iter().enumerate() {
            let offset = index as f64 - (column.len() - 1) as f64 / 2.0;
            points[id] = (ROW + pitch * depth as f64, height / 2.0 + row * offset);
        }
    }
    let radius = |id: usize| (5.0 + f64::from(vertices[id].states).ln()).min(row / 2.0 - 1.0);
    let mut body = String::new();
    let (optimal, others): (Vec<&Link>, Vec<_>) = links.iter().partition(|link| link.is_optimal);
    for link in others.into_iter().chain(optimal) {
        let is_two_way = links.iter().any(|back| (back.from, back.to) == (link.to, link.from));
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
        let class = if link.is_optimal {
            "optimal"
        } else if is_two_way {
            "both"
        } else {
            "one-way"
        };
        body += &format!(
            "<path class=\"{class}\" d=\"M{:.1} {:.1}Q{:.1} {:.1} {:.1} {:.1}\"/>",
            from.0, from.1, bend.0, bend.1, end.0, end.1
        );
    }
    for (id, (vertex, (x, y))) in vertices.iter().zip(points).enumerate() {
        let classes = [(vertex.is_dead, "dead"), (vertex.is_won, "won"), (vertex.is_optimal, "optimal")];
        let class = classes.iter().find(|class| class.0).map_or("live", |class| class.1);
        let (mark, name) = match is_whole {
            true => (format!(" id=\"state-{id}\""), format!("state {id}")),
            false => (String::new(), format!("states: {}", vertex.states)),
        };
        body += &format!(
            "<circle{mark} class=\"{class}\" cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{:.1}\"><title>{name}</title></circle>",
            radius(id)
        );
    }
    format!(
        "<div class=\"scroll\"><svg viewBox=\"0 0 {width:.0} {height:.0}\" style=\"max-width:{width:.0}px;min-width:{:.0}px\" \
         role=\"img\" aria-label=\"The state graph\"><marker id=\"head\" viewBox=\"0 0 6 6\" refX=\"6\" refY=\"3\" \
         markerWidth=\"6\" markerHeight=\"6\" orient=\"auto\"><polygon points=\"0,0 6,3 0,6\"/></marker>{body}</svg></div>\n",
        width * 0.6
    )
}
