//! `carom stress`.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::num::NonZeroUsize;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use carom::Diagnostic;
use carom::unstable::generate::{Case, Counterexample, Distribution, Ending, Selection, Series};
use carom::unstable::text::{Paper, counted, printable};
use clap::Args;

use super::args::seconds;
use super::making::Making;
use super::program::{Failure, Misstep, Program};
use super::progress::ProgressLine;
use super::strays::Strays;
use super::{Exit, Session, Stop, output};

const USUAL_COUNT: usize = 1000;
const USUAL_TIME: Duration = Duration::from_secs(20);

#[derive(Args)]
pub struct Stress {
    #[command(flatten)]
    making: Making,
    /// How many levels to try [default: 1000, or as many as there is time for]
    #[arg(long, value_name = "N")]
    count: Option<NonZeroUsize>,
    /// How long the program may take on one level
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "5")]
    timeout: Duration,
    /// How long to look for a disagreement, and then how long to shrink it [default: 20, or with --count no limit]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    total_time: Option<Duration>,
    /// The program and its arguments. It reads one level and prints the answer. No shell is involved
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

/// Runs the program once on each level.
struct Examiner<'a> {
    program: Program<'a>,
    distribution: &'a Distribution,
    known: Mutex<HashMap<String, Option<Misstep>>>,
    /// Why the program could not be run. It ends the whole command.
    trouble: OnceLock<io::Error>,
    interrupt: &'a AtomicBool,
}

impl Examiner<'_> {
    fn examine(&self, case: &Case, stop: &AtomicBool) -> Option<Misstep> {
        let known = || self.known.lock().expect("no holder panics");
        let remembered = known().get(case.text()).cloned();
        if remembered.is_some() || stop.load(Relaxed) {
            return remembered.flatten();
        }
        let judged = self.program.judge(
            &self.distribution.file(&[case.text()]),
            &case.spelled_answer().to_string(),
            stop,
        );
        match judged {
            _ if stop.load(Relaxed) => None,
            Ok(misstep) => known().entry(case.text().into()).or_insert(misstep).clone(),
            Err(error) => {
                self.trouble.get_or_init(|| error);
                self.interrupt.store(true, Relaxed);
                None
            }
        }
    }

    fn check(&self) -> Result<(), Diagnostic> {
        let Some(error) = self.trouble.get() else { return Ok(()) };
        let name = self.program.words[0].to_string_lossy();
        let help = if name.contains([' ', '|', '<', '>']) {
            "No shell reads the command: give the program and each argument as a word of its own.".into()
        } else if !name.contains('/') && std::path::Path::new(&*name).is_file() {
            format!("For the file in this folder, write `./{name}`.")
        } else {
            "After `--`, name a program, such as `./a.out` or `python3 solution.py`.".to_string()
        };
        Err(Diagnostic::error("bad-call", format!("`{name}` can't be run: {error}.")).with_help(help))
    }
}

pub fn run(session: &Session, args: &Stress) -> Result<Exit, Stop> {
    let distribution = args.making.distribution(session)?;
    // The program is in a process group of its own, so it would outlive a signal that ended this one.
    session.catch_all_signals();
    let time = args.total_time.or(args.count.is_none().then_some(USUAL_TIME));
    let began = Instant::now();
    // Without bounds, the limit on states also keeps levels within reach of a plain search.
    let series = args.making.series(session, &distribution, Selection::Mixed(usize::MAX), false)?;
    let program = Program { words: &args.command, timeout: args.timeout, strays: Strays::adopt() };
    let examiner = Examiner {
        program,
        distribution: &distribution,
        known: Mutex::default(),
        trouble: OnceLock::new(),
        interrupt: &session.interrupt,
    };
    let left = time.map(|time| time.saturating_sub(began.elapsed()));
    let (tried, first, ending) = look(&series, left, &examiner, args.count.map_or(USUAL_COUNT, usize::from));
    examiner.check()?;
    let Some(first) = first else { return Ok(agreed(args, &tried, ending)) };
    let (rows, cols) = first.case.size();
    output::remark(&format!(
        "Level {} ({}, {rows} by {cols}) disagrees. Shrinking it.\n",
        tried.len(),
        first.case.purpose
    ));
    let (smallest, ending) = series.shrink(time, first, &|case, stop| examiner.examine(case, stop));
    match ending {
        Ending::Finished => {}
        Ending::OutOfTime => {
            output::remark("Shrinking ran out of time (--total-time), so there may be a smaller level.\n")
        }
        Ending::Interrupted => {
            output::remark("Shrinking was interrupted, so there may be a smaller level.\n")
        }
    }
    output::print_file(&distribution.file(&[smallest.case.text()]))?;
    output::remark(&account(&series, args, &smallest));
    Ok(Exit::Refuted)
}

/// The purpose of each level that was tried, and the first disagreement.
fn look(
    series: &Series,
    time: Option<Duration>,
    examiner: &Examiner,
    count: usize,
) -> (Vec<&'static str>, Option<Counterexample<Misstep>>, Ending) {
    let (progress, began) = (ProgressLine::default(), Instant::now());
    let (mut tried, mut first, mut last_find) = (Vec::new(), None, began);
    let ending = series.fill(time, &|case, stop| examiner.examine(case, stop), &mut |found| {
        if let Some((case, misstep)) = found {
            tried.push(case.purpose);
            (first, last_find) = (misstep.map(|fault| Counterexample { case, fault }), Instant::now());
        }
        progress.show(began, || format!("{} tried", counted(tried.len(), "level")));
        if first.is_some() || tried.len() == count {
            Break(Ending::Finished)
        } else if last_find.elapsed() > examiner.program.timeout.saturating_mul(10).saturating_add(USUAL_TIME)
        {
            // The puzzle may have fewer levels than were asked for.
            Break(Ending::OutOfTime)
        } else {
            Continue(())
        }
    });
    progress.aside(|| (tried, first, ending))
}

fn agreed(args: &Stress, tried: &[&'static str], ending: Ending) -> Exit {
    if tried.is_empty() {
        let why = if ending == Ending::Interrupted {
            "the run was interrupted"
        } else {
            "the time ran out (--total-time)"
        };
        output::remark(&format!("No level was tried before {why}.\n"));
        return Exit::Limit;
    }
    let mut purposes = tried.to_vec();
    purposes.sort_unstable();
    let tally: Vec<_> =
        purposes.chunk_by(|a, b| a == b).map(|alike| format!("{} {}", alike.len(), alike[0])).collect();
    output::remark(&format!("No disagreement on {}: {}.\n", counted(tried.len(), "level"), tally.join(", ")));
    match ending {
        Ending::Interrupted => output::remark("The run was interrupted.\n"),
        Ending::OutOfTime if args.count.is_some() => {
            output::remark("The time ran out before --count was reached.\n")
        }
        _ => return Exit::Answered,
    }
    Exit::Limit
}

/// The end of a program's output, made safe for a terminal.
fn excerpt(text: &str, most_lines: usize) -> String {
    let lines: Vec<_> = text.trim().lines().collect();
    let clipped = lines[lines.len().saturating_sub(most_lines)..].iter().map(|line| {
        match line.char_indices().nth(200) {
            Some((end, _)) => format!("{}…", printable(&line[..end])),
            None => printable(line).to_string(),
        }
    });
    let more = (lines.len() > most_lines).then(|| "…".to_string());
    more.into_iter().chain(clipped).collect::<Vec<_>>().join("\n         ")
}

/// Both answers, and the optimal solution.
fn account(
    series: &Series,
    args: &Stress,
    Counterexample { case, fault }: &Counterexample<Misstep>,
) -> String {
    let unsolvable = if case.answer.is_none() { " (unsolvable)" } else { "" };
    let printed = excerpt(&fault.output, 5);
    let after = if printed.is_empty() { String::new() } else { format!(", after printing {printed}") };
    let theirs = match fault.failure {
        Failure::WrongAnswer if printed.is_empty() => "printed nothing".into(),
        Failure::WrongAnswer => printed,
        Failure::Crashed(status) => format!("crashed ({status}){after}"),
        Failure::TimedOut => format!("timed out after {} s (--timeout){after}", args.timeout.as_secs_f64()),
        Failure::Flooded => "printed without end".into(),
    };
    let mut text = format!(
        "\nRules:   {}{unsolvable}\nProgram: {theirs}\n",
        printable(&case.spelled_answer().to_string())
    );
    if !fault.errors.trim().is_empty() {
        text += &format!("Errors:  {}\n", excerpt(&fault.errors, 10));
    }
    if let Some(solution) = case.level().search(&series.options()).result.solution {
        let (game, paper) =
            (solution.transcript(), Paper { colour: output::remarks_have_colour(), ..output::paper() });
        text += &format!("\n{}\n{}", output::moves_text(game, paper), game.story(paper, &series.options()));
    }
    text
}
