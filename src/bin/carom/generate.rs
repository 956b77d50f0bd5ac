//! `carom generate`.

use std::fs;
use std::ops::ControlFlow::{Break, Continue};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use carom::unstable::generate::{Case, Distribution, Ending, Nearest, Selection, Spec};
use carom::unstable::text::counted;
use carom::{Answer, Conclusion, Diagnostic};
use clap::Args;
use serde::Serialize;

use super::args::{Findings, seconds};
use super::making::Making;
use super::progress::ProgressLine;
use super::{Exit, Session, Stop, destination, output};

#[derive(Args)]
pub struct Generate {
    /// How many levels to make
    #[arg(long, value_name = "N", default_value_t = 1)]
    count: usize,
    /// The least answer that a level may have
    #[arg(long, value_name = "A", allow_negative_numbers = true)]
    min_answer: Option<i64>,
    /// The greatest answer that a level may have
    #[arg(long, value_name = "A", allow_negative_numbers = true)]
    max_answer: Option<i64>,
    /// Only levels with exactly one optimal solution
    #[arg(long)]
    unique: bool,
    /// Only levels whose answer changes without any one move or rule
    #[arg(long)]
    every_rule: bool,
    /// The mixture that `stress` uses: unsolvable levels, long ones, those at and past a limit, and more
    #[arg(long, conflicts_with_all = ["min_answer", "max_answer", "unique", "every_rule"])]
    mixed: bool,
    /// Write numbered .in and .out files into this folder. No file is overwritten
    #[arg(short, long, value_name = "FOLDER", conflicts_with = "format")]
    output: Option<PathBuf>,
    /// How to print the levels
    #[arg(long, value_enum, default_value_t)]
    format: Findings,
    #[command(flatten)]
    making: Making,
    /// Search without lower bounds derived from the rules
    #[arg(long)]
    no_bounds: bool,
    /// Give up once no new level has been found for this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "20")]
    timeout: Duration,
    /// Give up after this long in all
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    total_time: Option<Duration>,
}

#[derive(Serialize)]
struct Json {
    level: usize,
    status: Conclusion,
    answer: Answer,
    purpose: &'static str,
    text: String,
}

/// Where the levels go.
struct Sink<'a> {
    args: &'a Generate,
    distribution: &'a Distribution,
    count: usize,
    /// The levels of a file that can't be begun until all are known.
    held: Vec<String>,
}

pub fn run(session: &Session, args: &Generate) -> Result<Exit, Stop> {
    let Generate { min_answer, max_answer, unique, every_rule, .. } = *args;
    if min_answer.zip(max_answer).is_some_and(|(least, most)| least > most) {
        return Err(Diagnostic::error("bad-call", "`--min-answer` is above `--max-answer`.").into());
    }
    let distribution = args.making.distribution(session)?;
    session.catch_ctrl_c();
    let began = Instant::now();
    let selection = if args.mixed {
        Selection::Mixed(1)
    } else {
        Selection::Specified(Spec { min_answer, max_answer, unique, every_rule })
    };
    let series = args.making.series(session, &distribution, selection, !args.no_bounds)?;
    let mut sink = Sink { args, distribution: &distribution, count: 0, held: Vec::new() };
    sink.prepare()?;
    if args.count == 0 {
        return Ok(Exit::Answered);
    }
    let (progress, mut last_find, mut stored) = (ProgressLine::default(), Instant::now(), Ok(()));
    let time = args.total_time.map(|time| time.saturating_sub(began.elapsed()));
    let ending = series.fill::<()>(time, &|_, _| None, &mut |found| {
        if let Some((case, _)) = found {
            stored = progress.aside(|| sink.store(&case));
            last_find = Instant::now();
        }
        progress.show(began, || format!("{} of {} levels", sink.count, args.count));
        if sink.count == args.count || stored.is_err() || output::is_closed() {
            Break(Ending::Finished)
        } else if last_find.elapsed() >= args.timeout {
            Break(Ending::OutOfTime)
        } else {
            Continue(())
        }
    });
    progress.aside(|| stored.and_then(|()| sink.close()))?;
    let why = match ending {
        Ending::Finished => return Ok(Exit::Answered),
        Ending::Interrupted => "the search was interrupted",
        Ending::OutOfTime if last_find.elapsed() >= args.timeout => "the time limit was reached (--timeout)",
        Ending::OutOfTime => "the time limit was reached (--total-time)",
    };
    let found = match sink.count {
        0 => "no level".into(),
        count => format!("only {count} of {} levels", args.count),
    };
    output::remark(&format!("Found {found}: {why}.\n"));
    match series.nearest() {
        Some(nearest) => output::remark(&nearest_miss(&nearest)),
        None if sink.count == 0 => {
            output::remark("If the levels are large, a higher --max-states may help.\n")
        }
        None => {}
    }
    Ok(Exit::Limit)
}

fn nearest_miss(nearest: &Nearest) -> String {
    let Some(answer) = nearest.answer else { return "The nearest miss was unsolvable.\n".into() };
    let unneeded: String =
        nearest.unneeded.iter().map(|place| format!("It did not need {place}.\n")).collect();
    format!("The nearest miss had the answer {answer}.\n{unneeded}")
}

impl Sink<'_> {
    /// The input and the output of a level, numbered so that they sort in order.
    fn paths(&self, folder: &Path, number: usize) -> [PathBuf; 2] {
        let width = self.args.count.to_string().len();
        ["in", "out"].map(|ending| folder.join(format!("{number:0width$}.{ending}")))
    }

    /// Finds out before any work whether the folder will do.
    fn prepare(&self) -> Result<(), Diagnostic> {
        let Some(folder) = &self.args.output else { return Ok(()) };
        let entries = fs::create_dir_all(folder)
            .and_then(|()| tempfile::tempfile_in(folder))
            .and_then(|_trial| fs::read_dir(folder))
            .map_err(|error| destination::unwritable(folder, &error))?;
        let is_in_the_way = |path: &PathBuf| {
            let number = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
            number.is_some_and(|number| {
                (1..=self.args.count).contains(&number) && self.paths(folder, number).contains(path)
            })
        };
        entries.flatten().map(|entry| entry.path()).filter(is_in_the_way).min().map_or(Ok(()), |path| {
            Err(Diagnostic::error("unwritable-file", format!("`{}` exists already.", path.display()))
                .with_help("Name another folder, or delete the old files."))
        })
    }

    fn store(&mut self, case: &Case) -> Result<(), Stop> {
        self.count += 1;
        let alone = self.distribution.file(&[case.text()]);
        if let Some(folder) = &self.args.output {
            for (path, text) in self.paths(folder, self.count).iter().zip([alone, Case::output(&[case])]) {
                destination::save_new(path, &text)?;
            }
        } else if self.args.format == Findings::Json {
            let status = if case.answer.is_some() { Conclusion::Solved } else { Conclusion::Unsolvable };
            let object = Json {
                level: self.count,
                status,
                answer: case.spelled_answer(),
                purpose: case.purpose,
                text: alone,
            };
            output::print(&output::json_line(&object))?;
        } else if let Some(separator) = self.distribution.separator(case.text()) {
            output::print_file(&format!("{}{alone}", if self.count > 1 { separator } else { "" }))?;
        } else {
            self.held.push(case.text().into());
        }
        Ok(())
    }

    fn close(&self) -> Result<(), Stop> {
        if let Some(folder) = &self.args.output {
            output::remark(&format!(
                "Wrote {} of files to `{}`.\n",
                counted(self.count, "pair"),
                folder.display()
            ));
        } else if !self.held.is_empty() {
            output::print_file(
                &self.distribution.file(&self.held.iter().map(String::as_str).collect::<Vec<_>>()),
            )?;
        }
        Ok(())
    }
}
