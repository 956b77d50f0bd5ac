//! `carom analyze`.

use carom::unstable::text::{grouped, printable, unexplored};
use carom::unstable::{Entry, Halt, Report, Stats};
use carom::{Ablation, Analysis, Answer, Conclusion, Options};
use serde::Serialize;

use super::args::{self, Analyze, Format, Search};
use super::levels::{Done, Job, each_of};
use super::{Exit, Session, Stop, output};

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

/// The JSON of a level that has no findings.
#[derive(Serialize)]
struct Unknown {
    status: Conclusion,
    answer: Answer,
    solution: (),
}

pub fn run(session: &Session, args: Analyze) -> Result<Exit, Stop> {
    let Analyze { levels, shard, format, ignore_win, quick, effort } = args;
    let format = if format == args::Findings::Json { Format::Json } else { Format::Human };
    let search = Search { levels, shard, format, stats: false, profile: false, effort };
    let (puzzle, mut levels) = session.levels(&search.levels)?;
    let first = levels.next();
    let is_table = levels.peek().is_some() && format == Format::Human;
    if is_table {
        output::print(&row(COLUMNS.map(|column| column.0.into()).into(), "Title"))?;
    }
    let task = Task { ignore_win, ablates: !quick && !ignore_win, is_table };
    each_of(session, &search, (puzzle, first.into_iter().chain(levels)), &|job, entry, options| {
        task.analyze(job, entry, options)
    })
}

fn row(cells: Vec<String>, title: &str) -> String {
    let cell = |(index, (_, width)): (usize, (&str, usize))| {
        format!("{:>width$}  ", cells.get(index).map_or("?", String::as_str))
    };
    let line = COLUMNS.into_iter().enumerate().map(cell).collect::<String>() + title;
    printable(line.trim_end()) + "\n"
}

struct Task {
    ignore_win: bool,
    ablates: bool,
    is_table: bool,
}

impl Task {
    fn analyze(&self, job: &Job, entry: Entry, options: &Options) -> Done {
        let (level, options) = match entry.load(options) {
            Ok(loaded) => loaded,
            Err(halt) => return self.halted(job, halt, &Stats::default()),
        };
        let Report { result, stats, warnings } = level.explore(self.ignore_win, &options);
        let analysis = match result {
            Ok(space) => space.analysis(self.ablates),
            Err(halt) => return self.halted(job, halt, &stats),
        };
        let halt = analysis.cut_short.clone().map(Halt::Limit);
        let result = match job.args.format {
            Format::Json => job.json(&analysis, halt.as_ref(), None),
            _ if self.is_table => row(cells(&analysis, job.number), job.title.as_deref().unwrap_or_default()),
            _ => format!("{}\n{}", job.heading(), printable(&text(&analysis, job.paper.width))),
        };
        Done { result, warnings, ..Done::default() }.halted(halt)
    }

    fn halted(&self, job: &Job, halt: Halt, stats: &Stats) -> Done {
        let unknown = Unknown { status: Conclusion::from(&halt), answer: Answer::unknown(), solution: () };
        let result = match job.args.format {
            Format::Json => job.json(unknown, Some(&halt), Some(stats)),
            _ if self.is_table => row(vec![job.number.to_string()], job.title.as_deref().unwrap_or_default()),
            _ => String::new(),
        };
        let mut done = Done { result, ..Done::default() }.halted(Some(halt));
        let why = done.limit.clone().map(|limit| unexplored(limit, stats.states, output::remedy));
        done.remarks.extend(why.map(|why| format!("Level {}: {why}\n", job.number)));
        done
    }
}

fn cells(analysis: &Analysis, number: usize) -> Vec<String> {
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
        analysis.answer.as_ref().map_or("-".into(), Answer::to_string),
        figure(analysis.optimal_solutions),
        size(Some(analysis.states)),
        size(Some(analysis.moves)),
        size(analysis.dead_states),
        size(analysis.earliest_loss.as_ref().map(|loss| loss.length)),
        size(Some(analysis.irreversible_moves)),
        size(analysis.bottlenecks.as_ref().map(Vec::len)),
        figure(analysis.hardest_start.as_ref().map(|hardest| hardest.cost)),
        size(analysis.without.as_ref().map(|all| all.iter().filter(|each| each.verdict == "same").count())),
    ]
}

fn text(analysis: &Analysis, width: usize) -> String {
    let indent = format!("\n{:LABEL_WIDTH$}", "");
    let line =
        |(label, text): (&str, String)| format!("{label:LABEL_WIDTH$}{}\n", text.replace('\n', &indent));
    let lines = analysis.describe(width, LABEL_WIDTH, "… --format json gives the rest").into_iter().map(line);
    lines.chain(analysis.without.as_deref().filter(|all| !all.is_empty()).map(ablation_table)).collect()
}

fn ablation_table(ablations: &[Ablation]) -> String {
    let names: Vec<_> = ablations.iter().map(|each| format!("{:6} {}", each.sort, each.name)).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    let line =
        |(name, each): (&String, &Ablation)| format!("{name:width$}  {:>6}  {}\n", each.answer, each.verdict);
    format!("\n{:width$}  Answer\n{}", "Without", names.iter().zip(ablations).map(line).collect::<String>())
}
