//! The state graph as DOT, GraphML or JSON.

use std::io::{self, Write};

use indexmap::IndexSet;
use petgraph::graph::NodeIndex;
use petgraph::visit::EdgeRef;
use serde_json::Value;

use super::narrate::globals;
use super::network::{Link, Network, Vertex};
use super::svg::escaped;
use crate::analysis::{Findings, Moment, tour};
use crate::budget::{Budget, Halt};
use crate::diagnostic::{printable, printable_json};
use crate::graph::StoredGraph;
use crate::level::board_text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    Dot,
    Graphml,
    Json,
}

/// The attributes of a node or an edge, in order. One that is null is left out.
type Facts = Vec<(&'static str, Value)>;

/// What GraphML must be told of each attribute: what has it, its name and its type.
const KEYS: [(&str, &str, &str); 14] = [
    ("graph", "title", "string"),
    ("node", "states", "long"),
    ("node", "start", "boolean"),
    ("node", "won", "boolean"),
    ("node", "dead", "boolean"),
    ("node", "optimal", "boolean"),
    ("node", "from_start", "long"),
    ("node", "to_win", "long"),
    ("node", "component", "long"),
    ("node", "board", "string"),
    ("edge", "optimal", "boolean"),
    ("edge", "cost", "long"),
    ("edge", "moves", "long"),
    ("edge", "move", "string"),
];

pub struct Export<'a> {
    pub title: &'a str,
    pub notation: Notation,
    pub is_condensed: bool,
    /// Whether states have boards and moves have names, which takes a run of the simulator for each state.
    pub has_labels: bool,
}

/// Why an export was not finished.
pub enum Unwritten {
    Halt(Halt),
    Output(io::Error),
}

impl<T: Into<Halt>> From<T> for Unwritten {
    fn from(halt: T) -> Self {
        Self::Halt(halt.into())
    }
}

impl From<io::Error> for Unwritten {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl Export<'_> {
    pub(crate) fn write(
        &self,
        stored: &StoredGraph,
        findings: &Findings,
        budget: &Budget,
        out: &mut dyn Write,
    ) -> Result<(), Unwritten> {
        let network = Network::new(stored, findings);
        let mut writer = Writer { notation: self.notation, out, comma: "" };
        writer.begin(self.title)?;
        if self.is_condensed {
            let (vertices, links) = network.condensed();
            for (id, vertex) in vertices.into_iter().enumerate() {
                writer.node(id, vertex, vec![("states", vertex.states.into())])?;
            }
            writer.between()?;
            links.into_iter().try_for_each(|link| writer.edge(link, vec![("moves", link.moves.into())]))?;
        } else {
            self.write_whole(&network, budget, &mut writer)?;
        }
        Ok(writer.end()?)
    }

    fn write_whole(&self, network: &Network, budget: &Budget, writer: &mut Writer) -> Result<(), Unwritten> {
        let (stored, graph, world) = (network.stored, &network.stored.graph, network.stored.machine().world);
        let mut write_state = |node: NodeIndex, board: Option<String>| {
            let winning = network.findings.winning.as_ref();
            let facts = vec![
                ("from_start", stored.cost(stored.from_start[node.index()]).into()),
                ("to_win", winning.and_then(|winning| winning.prospects.cost(stored, node)).into()),
                ("component", network.findings.components.number(node).into()),
                ("board", board.into()),
            ];
            budget.tick()?;
            writer.node(node.index(), network.vertex(node), facts).map_err(Unwritten::Output)
        };
        let (mut spellings, mut labels) = (IndexSet::new(), Vec::new());
        if self.has_labels {
            labels.resize(graph.edge_count(), u32::MAX);
            tour(
                stored,
                budget,
                Moment::starts(stored),
                |_| true,
                |node, moment, steps| {
                    for edge in graph.edges(node) {
                        let step = steps
                            .iter()
                            .find(|step| step.node == Some(edge.target()) && step.weight == *edge.weight());
                        let step = step.ok_or_else(|| Halt::Invalid(crate::solve::disagreement()))?;
                        labels[edge.id().index()] =
                            spellings.insert_full(step.attempt.spelling.clone()).0 as u32;
                    }
                    let board = board_text(world, &moment.position) + &globals(world, &moment.position);
                    write_state(node, Some(board.trim_end().into())).map(|()| true)
                },
            )?;
        } else {
            graph.node_indices().try_for_each(|node| write_state(node, None))?;
        }
        writer.between()?;
        for (id, (link, &weight)) in network.links().zip(graph.edge_weights()).enumerate() {
            let spelling = labels.get(id).map(|&label| &spellings[label as usize]);
            budget.tick()?;
            writer
                .edge(link, vec![("cost", stored.cost(weight).into()), ("move", spelling.cloned().into())])?;
        }
        Ok(())
    }
}

struct Writer<'a> {
    notation: Notation,
    out: &'a mut dyn Write,
    /// What goes before the next member of a JSON list.
    comma: &'static str,
}

/// A DOT string. Graphviz reads backslashes and HTML entities within one.
fn quoted(text: &str) -> String {
    let text = printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}{}\"", text.replace('\n', "\\l"), if text.contains('\n') { "\\l" } else { "" })
}

fn members(facts: &Facts) -> impl Iterator<Item = (&'static str, &Value)> {
    facts.iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| (*name, value))
}

impl Writer<'_> {
    fn begin(&mut self, title: &str) -> io::Result<()> {
        match self.notation {
            Notation::Dot => writeln!(
                self.out,
                "digraph states {{\n  graph [label={}, labelloc=t];\n  node [shape=box, fontname=monospace];",
                quoted(title)
            ),
            Notation::Graphml => {
                writeln!(self.out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
                writeln!(self.out, r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#)?;
                for (owner, name, sort) in KEYS {
                    writeln!(
                        self.out,
                        r#"<key id="{owner}_{name}" for="{owner}" attr.name="{name}" attr.type="{sort}"/>"#
                    )?;
                }
                writeln!(
                    self.out,
                    r#"<graph edgedefault="directed"><data key="graph_title">{}</data>"#,
                    escaped(title)
                )
            }
            Notation::Json => {
                write!(self.out, r#"{{"title":{},"directed":true,"nodes":["#, printable_json(&title))
            }
        }
    }

    fn between(&mut self) -> io::Result<()> {
        self.comma = "";
        if self.notation == Notation::Json { write!(self.out, r#"],"edges":["#) } else { Ok(()) }
    }

    fn end(&mut self) -> io::Result<()> {
        let text = match self.notation {
            Notation::Dot => "}",
            Notation::Graphml => "</graph>\n</graphml>",
            Notation::Json => "]}",
        };
        writeln!(self.out, "{text}").and_then(|()| self.out.flush())
    }

    fn node(&mut self, id: usize, vertex: Vertex, mut facts: Facts) -> io::Result<()> {
        let Vertex { is_start, is_won, is_dead, is_optimal, .. } = vertex;
        let flags = [("start", is_start), ("won", is_won), ("dead", is_dead), ("optimal", is_optimal)];
        facts.extend(flags.map(|(name, value)| (name, value.into())));
        match self.notation {
            Notation::Dot => {
                let looks = [
                    (is_start, ", peripheries=2"),
                    (is_won && !is_dead, ", style=filled, fillcolor=palegreen"),
                    (is_dead, ", style=filled, fillcolor=gray85"),
                    (is_optimal, ", color=red, penwidth=2"),
                ];
                let looks: String = looks.iter().filter(|look| look.0).map(|look| look.1).collect();
                self.dot(&format!("n{id}"), &facts, &looks)
            }
            Notation::Graphml => self.graphml("node", &format!(r#"id="n{id}""#), &facts),
            Notation::Json => self.json(&format!(r#""id":{id}"#), &facts),
        }
    }

    fn edge(&mut self, Link { from, to, is_optimal, .. }: Link, mut facts: Facts) -> io::Result<()> {
        facts.push(("optimal", is_optimal.into()));
        match self.notation {
            Notation::Dot => self.dot(
                &format!("n{from} -> n{to}"),
                &facts,
                if is_optimal { ", color=red, penwidth=2" } else { "" },
            ),
            Notation::Graphml => self.graphml("edge", &format!(r#"source="n{from}" target="n{to}""#), &facts),
            Notation::Json => self.json(&format!(r#""source":{from},"target":{to}"#), &facts),
        }
    }

    fn dot(&mut self, subject: &str, facts: &Facts, looks: &str) -> io::Result<()> {
        let attribute = |(name, value): (&str, &Value)| match value.as_str() {
            Some(text) => format!("label={}", quoted(text)),
            None if name == "states" || name == "moves" => format!("{name}={value}, label={value}"),
            None => format!("{name}={value}"),
        };
        writeln!(
            self.out,
            "  {subject} [{}{looks}];",
            members(facts).map(attribute).collect::<Vec<_>>().join(", ")
        )
    }

    fn graphml(&mut self, element: &str, identity: &str, facts: &Facts) -> io::Result<()> {
        write!(self.out, "<{element} {identity}>")?;
        for (name, value) in members(facts) {
            let text = value.as_str().map_or_else(|| value.to_string(), escaped);
            write!(self.out, r#"<data key="{element}_{name}">{text}</data>"#)?;
        }
        writeln!(self.out, "</{element}>")
    }

    fn json(&mut self, identity: &str, facts: &Facts) -> io::Result<()> {
        write!(self.out, "{}{{{identity}", std::mem::replace(&mut self.comma, ","))?;
        members(facts)
            .try_for_each(|(name, value)| write!(self.out, r#","{name}":{}"#, printable_json(value)))?;
        write!(self.out, "}}")
    }
}
