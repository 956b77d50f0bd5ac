//! A level's findings in words, for the terminal and the page alike.

use serde::Serialize;

use super::{Answer, grouped};
use crate::analysis::{Findings, Game, Part, Solved, Winning, Without};
use crate::graph::StoredGraph;
use crate::replay::{compact, spell};
use crate::rules::{Rules, Sort, TileSet};
use crate::sim::Attempt;
use crate::world::{Position, World};

/// The most moves, or runs of move numbers, that one finding spells out.
const MAX_SPELLED: usize = 24;

fn many(count: usize, noun: &str) -> String {
    super::many(count as u64, noun)
}

/// "moves 1-3, 7"
fn move_numbers(numbers: &[usize]) -> String {
    let run = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let mut runs: Vec<_> = numbers.chunk_by(|a, b| a + 1 == *b).map(run).take(MAX_SPELLED + 1).collect();
    runs.iter_mut().skip(MAX_SPELLED).for_each(|rest| *rest = "…".into());
    format!("move{} {}", if numbers.len() == 1 { "" } else { "s" }, runs.join(", "))
}

/// The end of a game, which is all of a short one.
fn last_moves(rules: &Rules, steps: &[Attempt]) -> String {
    let words = compact(steps, &rules.separator).collect::<Vec<_>>();
    let cut = words.len().saturating_sub(MAX_SPELLED);
    format!("{}{}", if cut > 0 { "… " } else { "" }, words[cut..].join(&rules.separator))
}

/// What a finding's name means, for a reader who has no manual.
pub fn meaning(name: &str) -> &'static str {
    match name {
        "States" => "Positions that play can reach.",
        "Components" => "Groups of positions that can all be reached from each other.",
        "Irreversible" => "Moves after which there is no way back.",
        "Optimal solutions" => "Different ways to win that are as good as any.",
        "Dead states" => "Positions from which the level can't be won.",
        "Earliest loss" => "The quickest way to throw the game away.",
        "Bottlenecks" => "Positions that every solution passes through.",
        "Hardest start" => "The position that takes the most to win from.",
        _ => "",
    }
}

/// Each finding's name, and what was found.
pub fn finding_lines(stored: &StoredGraph, findings: &Findings) -> Vec<(&'static str, String)> {
    let (graph, components) = (&stored.graph, &findings.components);
    let won = graph.node_weights().filter(|&&is_won| is_won).count();
    let won = if won > 0 { format!(" ({} won)", grouped(won as u64)) } else { String::new() };
    let largest = components.sizes.iter().max().map_or(0, |&size| size as usize);
    let mut irreversible = many(components.irreversible, "move");
    if let Some(solved) = findings.solved().filter(|solved| !solved.irreversible.is_empty()) {
        irreversible += &format!("; in the solution, {}", move_numbers(&solved.irreversible));
    }
    let mut lines = vec![
        (
            "States",
            format!(
                "{}{won}, joined by {}",
                grouped(graph.node_count() as u64),
                many(graph.edge_count(), "move")
            ),
        ),
        (
            "Components",
            format!("{}, the largest of {}", grouped(components.sizes.len() as u64), many(largest, "state")),
        ),
        ("Irreversible", irreversible),
    ];
    match &findings.winning {
        Some(winning) => lines.extend(winning_lines(stored, winning)),
        None => lines
            .push(("Farthest state", format!("{} from the start", many(findings.farthest as usize, "move")))),
    }
    lines
}

fn winning_lines(stored: &StoredGraph, winning: &Winning) -> Vec<(&'static str, String)> {
    let rules = &*stored.machine().world.rules;
    let share = 100 * winning.dead_states / stored.graph.node_count().max(1);
    let mut lines = vec![("Dead states", format!("{} ({share}%)", grouped(winning.dead_states as u64)))];
    if let Some(Solved { earliest_loss, bottlenecks, .. }) = &winning.solved {
        let loss = |game: &Game| {
            let fate = if game.is_lost() { "loses" } else { "leaves no way to win" };
            format!("move {} {fate}: {}", game.steps.len() - 1, last_moves(rules, &game.steps))
        };
        let passes = match bottlenecks.len() {
            0 => "none".into(),
            count => format!("{}, after {} of the solution", many(count, "state"), move_numbers(bottlenecks)),
        };
        lines.extend([
            ("Earliest loss", earliest_loss.as_ref().map_or("none: no move is fatal".into(), loss)),
            ("Bottlenecks", passes),
        ]);
    }
    let at_least = if winning.optimal_solutions == u64::MAX { "at least " } else { "" };
    let count = format!("{at_least}{}", grouped(winning.optimal_solutions));
    lines.insert(0, ("Optimal solutions", count));
    let measure = &rules.measures[rules.minimize[0]].name;
    lines.extend(
        winning.hardest.as_ref().map(|(_, cost)| ("Hardest start", format!("{measure}: {}", grouped(*cost)))),
    );
    lines
}

/// What comes of solving a level without one of its parts.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Ablation {
    /// What was taken away: `move`, `firing`, `rule`, `mover` or `tile`.
    pub sort: &'static str,
    /// Which one.
    pub name: String,
    /// What the level then is: `same`, `harder`, `easier`, `unsolvable` or `unknown`.
    pub verdict: &'static str,
    /// What the rules then answer.
    pub answer: Answer,
    /// An optimal solution of what is left.
    pub solution: Option<String>,
}

impl Ablation {
    /// `best` is the whole level's least total of the first minimized measure.
    pub(crate) fn new(
        (world, drawn): (&World, &Position),
        (part, outcome): &(Part, Without),
        best: Option<i64>,
    ) -> Self {
        let rules = &*world.rules;
        let quoted = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let (sort, name) = match part {
            Part::Move(id) => ("move", rules.moves[*id].name.clone()),
            Part::Firing(span) => ("firing", quoted(span.text())),
            Part::Rule(span) => ("rule", quoted(span.text())),
            Part::Mover(id) => {
                let mover = &drawn.movers[*id];
                let glyph = mover.glyph.map(|glyph| format!(" '{glyph}'")).unwrap_or_default();
                let cell = world.spell(drawn, Sort::Cell(TileSet::ALL), mover.cells[0]);
                ("mover", format!("{}{glyph} at {cell}", rules.kinds[mover.kind].name))
            }
            Part::Kind(id) => ("mover", format!("{} (all)", rules.kinds[*id].name)),
            Part::Face(id) => {
                let face = rules.faces[*id as usize];
                ("tile", format!("{} '{}'", rules.tiles[face.tile].name, face.glyph))
            }
        };
        let (verdict, answer, solution) = match outcome {
            Without::Solved(solution) => {
                let verdict = match best {
                    Some(best) if solution.cost == best => "same",
                    Some(best) if solution.cost > best => "harder",
                    _ => "easier",
                };
                (verdict, Answer::Number(solution.answer), Some(spell(&solution.steps, &rules.separator)))
            }
            Without::Unsolvable => ("unsolvable", Answer::of(rules, None), None),
            Without::Unknown(_) | Without::Invalid => ("unknown", Answer::unknown(), None),
        };
        Self { sort, name, verdict, answer, solution }
    }
}
