//! `carom analyze`.

use std::cell::Cell;

use serde_json::{Value, json};

use super::args::{self, Analyze, Format, Search};
use super::output::{grouped, number_or_text};
use super::solve::{Done, Job, each_of, load, remedy};
use super::{Exit, Session, Stop, output};
use carom::analysis::{Findings, Halt, Without, explore, solve_without_each};
use carom::budget::Limit;
use carom::diagnostic::printable;
use carom::graph::{Extent, StoredGraph};
use carom::level::{Draft, board_text};
use carom::render::{Spare, cite, finding_lines, wrap};
use carom::replay::{compact, spell};
use carom::solve::{Options, Stats};
use carom::world::Fault;

/// The table's columns and their widths. The level's title follows them.
const COLUMNS: [(&str, usize); 11] = [
    ("Level", 5),
    ("Answer", 6),
    ("Optimal", 9),
    ("States", 10),
    ("Moves", 11),
    ("Dead", 10),
    ("Loss", 4),
    ("Irreversible", 12),
    ("Bottlenecks", 11),
    ("Hardest", 7),
    ("Spare", 5),
];
const LABEL_WIDTH: usize = 19;

pub fn extent(ignore_win: bool) -> Extent {
    if ignore_win { Extent::IgnoringWin } else { Extent::Whole }
}

/// Why a level's graph was not stored.
pub fn refusal(limit: &Limit, states: u64) -> String {
    format!("{limit}{} after {}, and the whole graph is needed", remedy(limit), output::states(states))
}

pub fn run(session: &Session, args: Analyze) -> Result<Exit, Stop> {
    let Analyze { levels, shard, format, ignore_win, quick, effort } = args;
    let format = if format == args::Findings::Json { Format::Json } else { Format::Human };
    let search = Search { levels, shard, format, stats: false, effort };
    let (rules, mut levels) = session.levels(&search.levels)?;
    let first = levels.next();
    let is_table = levels.peek().is_some() && format == Format::Human;
    if is_table {
        output::print(&row(COLUMNS.map(|column| column.0.into()).into(), "Title"))?;
    }
    each_of(session, &search, (rules, first.into_iter().chain(levels)), &|job, draft, options| {
        let states = Cell::new(0);
        let task = Task { job, extent: extent(ignore_win), is_quick: quick || ignore_win, is_table, states };
        task.analyze(draft, options).unwrap_or_else(|halt| task.halted(halt))
    })
}

fn row(cells: Vec<String>, title: &str) -> String {
    let cell = |(index, (_, width)): (usize, (&str, usize))| {
        format!("{:>width$}  ", cells.get(index).map_or("?", String::as_str))
    };
    let line = COLUMNS.into_iter().enumerate().map(cell).collect::<String>() + title;
    printable(line.trim_end()) + "\n"
}

struct Task<'a> {
    job: &'a Job<'a>,
    extent: Extent,
    is_quick: bool,
    is_table: bool,
    states: Cell<u64>,
}

/// All that was found.
struct Study<'a> {
    stored: &'a StoredGraph<'a>,
    findings: &'a Findings,
    spares: Option<Vec<Spare<'a>>>,
}

impl Task<'_> {
    fn analyze(&self, draft: Draft, options: &Options) -> Result<Done, Halt> {
        let (world, drawn, options) = load(draft, options)?;
        let (level, budget) = ((&world, &drawn), options.budget());
        let stored = explore(level, self.extent, &options, &budget, &self.states)?;
        let findings = Findings::of(&stored, &budget)?;
        let outcomes = (!self.is_quick).then(|| solve_without_each(level, &stored, &options, &budget));
        let best = findings.solved().map(|solved| solved.cost);
        let spares =
            outcomes.as_ref().map(|all| all.iter().map(|each| Spare::new(level, each, best)).collect());
        let study = Study { stored: &stored, findings: &findings, spares };
        // A search that outgrows its own cap is an ordinary finding, but running out of time is not.
        let limit = outcomes.iter().flatten().find_map(|(_, outcome)| match outcome {
            Without::Unknown(limit @ (Limit::Time | Limit::Interrupted)) => Some(limit.clone()),
            _ => None,
        });
        let stats = Stats { states: stored.graph.node_count() as u64, ..Stats::default() };
        let result = match self.job.args.format {
            Format::Json => self.job.json(study.json(), None, limit.as_ref(), &stats),
            _ if self.is_table => {
                row(study.cells(self.job.number), self.job.title.as_deref().unwrap_or_default())
            }
            _ => format!("{}\n{}", self.job.heading(), printable(&study.text(self.job.paper.width))),
        };
        Ok(Done { result, remarks: String::new(), error: None, faults: stored.faults.clone(), limit })
    }

    fn halted(&self, halt: Halt) -> Done {
        let (job, states) = (self.job, self.states.get());
        let (status, error, limit) = match halt {
            Halt::Limit(limit) => ("limit", None, Some(limit)),
            Halt::Failed(error) => ("invalid", Some(error), None),
        };
        let result = match job.args.format {
            Format::Json => job.json(
                json!({ "status": status, "answer": "?", "solution": null }),
                error.as_ref(),
                limit.as_ref(),
                &Stats { states, ..Stats::default() },
            ),
            _ if self.is_table => row(vec![job.number.to_string()], job.title.as_deref().unwrap_or_default()),
            _ => String::new(),
        };
        let remarks =
            limit.as_ref().map(|limit| format!("Level {}: {}\n", job.number, refusal(limit, states)));
        Done { result, remarks: remarks.unwrap_or_default(), error, faults: Vec::new(), limit }
    }
}

fn fault_json(fault: &Fault) -> Value {
    let (line, column) = fault.span.line_and_column();
    json!({ "file": fault.span.source.name, "line": line, "column": column, "message": fault.cause.words().0 })
}

impl Study<'_> {
    /// `None` if wins are ignored.
    fn answer(&self) -> Option<String> {
        let solved = self.findings.winning.as_ref()?.solved.as_ref();
        Some(solved.map_or_else(
            || self.stored.machine().world.rules.unsolvable.clone(),
            |solved| solved.answer.to_string(),
        ))
    }

    fn json(&self) -> Value {
        let (graph, world, components) =
            (&self.stored.graph, self.stored.machine().world, &self.findings.components);
        let (winning, solved) = (self.findings.winning.as_ref(), self.findings.solved());
        let spelled = |steps: &[_]| spell(steps, &world.rules.separator);
        let status = winning.map_or("explored", |_| if solved.is_some() { "solved" } else { "unsolvable" });
        let spare = |spare: &Spare| {
            json!({
                "sort": spare.sort,
                "name": spare.name,
                "verdict": spare.verdict,
                "answer": number_or_text(&spare.answer),
                "solution": spare.solution.map(|solution| spell(&solution.steps, &world.rules.separator)),
            })
        };
        json!({
            "status": status,
            "answer": self.answer().as_deref().map(number_or_text),
            "solution": solved.map(|solved| spelled(&solved.solution.steps)),
            "states": graph.node_count(),
            "won_states": graph.node_weights().filter(|&&is_won| is_won).count(),
            "moves": graph.edge_count(),
            "farthest": self.findings.farthest,
            "components": components.sizes.len(),
            "largest_component": components.sizes.iter().max().unwrap_or(&0),
            "irreversible_moves": components.irreversible,
            "irreversible_in_solution": solved.map(|solved| &solved.irreversible),
            "optimal_solutions": winning.map(|winning| winning.optimal_solutions),
            "dead_states": winning.map(|winning| winning.dead_states),
            "earliest_loss": solved.and_then(|solved| solved.earliest_loss.as_ref()).map(|game| {
                json!({ "move": game.steps.len() - 1, "moves": spelled(&game.steps), "lost": game.is_lost() })
            }),
            "bottlenecks": solved.map(|solved| &solved.bottlenecks),
            "hardest_start": winning.and_then(|winning| winning.hardest.as_ref()).map(|(moment, cost)| {
                json!({ "cost": cost, "level": carom::level::level_text(world, &moment.position) })
            }),
            "without": self.spares.as_ref().map(|spares| spares.iter().map(spare).collect::<Vec<_>>()),
            "faults": self.stored.faults.iter().map(fault_json).collect::<Vec<_>>(),
        })
    }

    fn cells(&self, number: usize) -> Vec<String> {
        let (graph, winning, solved) =
            (&self.stored.graph, self.findings.winning.as_ref(), self.findings.solved());
        let figure = |count: Option<u64>| match count {
            None => "-".into(),
            Some(count @ 10_000_000_000..) => {
                format!("{}{:.1e}", if count == u64::MAX { ">" } else { "" }, count as f64)
            }
            Some(count) => grouped(count),
        };
        let size = |count: Option<usize>| figure(count.map(|count| count as u64));
        vec![
            number.to_string(),
            self.answer().unwrap_or_else(|| "-".into()),
            figure(winning.map(|winning| winning.optimal_solutions)),
            size(Some(graph.node_count())),
            size(Some(graph.edge_count())),
            size(winning.map(|winning| winning.dead_states)),
            size(solved.and_then(|solved| solved.earliest_loss.as_ref()).map(|game| game.steps.len() - 1)),
            size(Some(self.findings.components.irreversible)),
            size(solved.map(|solved| solved.bottlenecks.len())),
            figure(winning.and_then(|winning| winning.hardest.as_ref()).map(|hardest| hardest.1)),
            size(
                self.spares
                    .as_ref()
                    .map(|spares| spares.iter().filter(|spare| spare.verdict == "same").count()),
            ),
        ]
    }

    fn text(&self, width: usize) -> String {
        const MAX_LINES: usize = 40;
        let (world, mut lines) = (self.stored.machine().world, Vec::new());
        let separator = &world.rules.separator;
        let clipped = |mut lines: Vec<String>| {
            lines.truncate(MAX_LINES + 1);
            lines.iter_mut().skip(MAX_LINES).for_each(|rest| *rest = "… --format json gives the rest".into());
            lines.join("\n")
        };
        let unsolvable = if self.findings.solved().is_none() { " (unsolvable)" } else { "" };
        lines.extend(self.answer().map(|answer| ("Answer", answer + unsolvable)));
        if let Some(solved) = self.findings.solved() {
            let room = width.saturating_sub(LABEL_WIDTH).max(20);
            lines.push((
                "Solution",
                clipped(wrap(
                    &compact(&solved.solution.steps, separator).collect::<Vec<_>>(),
                    separator,
                    room,
                )),
            ));
        }
        lines.extend(finding_lines(self.stored, self.findings));
        if let Some((moment, _)) = self.findings.winning.as_ref().and_then(|winning| winning.hardest.as_ref())
        {
            let is_small = world.board.rows <= MAX_LINES && world.board.cols <= width;
            lines.extend(is_small.then(|| ("", board_text(world, &moment.position).trim_end().into())));
        }
        let fault =
            |fault: &Fault| ("Discarded move", format!("{}\n{}", fault.cause.words().0, cite(&fault.span)));
        lines.extend(self.stored.faults.iter().map(fault));
        let indent = format!("\n{:LABEL_WIDTH$}", "");
        let line = |(label, text): (&str, String)| {
            format!("{:LABEL_WIDTH$}{}\n", label, text.replace('\n', &indent))
        };
        lines.into_iter().map(line).collect::<String>() + &self.spare_table()
    }

    fn spare_table(&self) -> String {
        let Some(spares) = self.spares.as_ref().filter(|spares| !spares.is_empty()) else {
            return String::new();
        };
        let names: Vec<_> = spares.iter().map(|spare| format!("{:6} {}", spare.sort, spare.name)).collect();
        let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        let line = |(name, spare): (&String, &Spare)| {
            format!("{name:width$}  {:>6}  {}\n", spare.answer, spare.verdict)
        };
        format!("\n{:width$}  Answer\n{}", "Without", names.iter().zip(spares).map(line).collect::<String>())
    }
}
