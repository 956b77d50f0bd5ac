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
const USUAL_CASES: usize = 5;
const USUAL_TIME: Duration = Duration::from_secs(20);

#[derive(Args)]
pub struct Stress {
    #[command(flatten)]
    making: Making,
    /// How many levels to try [default: 1000, or as many as there is time for]
    #[arg(long, value_name = "N")]
    count: Option<NonZeroUsize>,
    /// Also give the program so many levels in one run [default: 5 if the rules count or number their levels, or else 1]
    #[arg(long, value_name = "N")]
    cases: Option<NonZeroUsize>,
    /// How long the program may take on one run
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "5")]
    timeout: Duration,
    /// How long to look for a disagreement, and then how long to shrink it [default: 20, or with --count no limit]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    total_time: Option<Duration>,
    /// The program and its arguments. It reads levels and prints their answers. No shell is involved
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

/// Levels that go wrong when the program gets them in one run.
type Refutation = (Vec<Case>, Misstep);

/// Runs the program once on each input.
struct Examiner<'a> {
    program: Program<'a>,
    distribution: &'a Distribution,
    known: Mutex<HashMap<String, Option<Misstep>>>,
    /// Why the program could not be run. It ends the whole command.
    trouble: OnceLock<io::Error>,
    interrupt: &'a AtomicBool,
}

impl Examiner<'_> {
    fn examine(&self, cases: &[&Case], stop: &AtomicBool) -> Option<Misstep> {
        let (input, known) = (self.input(cases), || self.known.lock().expect("no holder panics"));
        let remembered = known().get(&input).cloned();
        if remembered.is_some() || stop.load(Relaxed) {
            return remembered.flatten();
        }
        let judged = self.program.judge(&input, &Case::output(cases), stop);
        match judged {
            _ if stop.load(Relaxed) => None,
            Ok(misstep) => known().entry(input).or_insert(misstep).clone(),
            Err(error) => {
                self.trouble.get_or_init(|| error);
                self.interrupt.store(true, Relaxed);
                None
            }
        }
    }

    fn input(&self, cases: &[&Case]) -> String {
        self.distribution.file(&Vec::from_iter(cases.iter().map(|case| case.text())))
    }

    /// Drops the levels that the fault can do without, and then shrinks each of the rest in its place.
    fn shrink(
        &self,
        series: &Series,
        time: Option<Duration>,
        (mut cases, mut fault): Refutation,
    ) -> (Refutation, Ending) {
        for at in (0..cases.len()).rev() {
            let others: Vec<_> = cases[..at].iter().chain(&cases[at + 1..]).collect();
            if let Some(misstep) =
                (!others.is_empty()).then(|| self.examine(&others, self.interrupt)).flatten()
            {
                fault = misstep;
                cases.remove(at);
            }
        }
        let began = Instant::now();
        for at in (0..cases.len()).rev() {
            let in_place = |case: &Case, stop: &AtomicBool| {
                self.examine(&Vec::from_iter(cases[..at].iter().chain([case]).chain(&cases[at + 1..])), stop)
            };
            let left = time.map(|time| time.saturating_sub(began.elapsed()));
            let (smallest, ending) =
                series.shrink(left, Counterexample { case: cases[at].clone(), fault }, &in_place);
            (cases[at], fault) = (smallest.case, smallest.fault);
            if ending != Ending::Finished {
                return ((cases, fault), ending);
            }
        }
        ((cases, fault), Ending::Finished)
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
    if distribution.prints_any_solution() {
        output::remark(
            "The output shows a solution, and a right program may show another. `prefer` says which counts.\n",
        );
    }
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
    let together = args.cases.map_or(if distribution.takes_several() { USUAL_CASES } else { 1 }, usize::from);
    let (tried, first, ending) =
        look(&series, left, &examiner, args.count.map_or(USUAL_COUNT, usize::from), together);
    examiner.check()?;
    let Some(first) = first else { return Ok(agreed(args, &tried, ending)) };
    let (number, (rows, cols)) = (tried.len(), first.0[0].size());
    output::remark(&match &first.0[..] {
        [only] => format!("Level {number} ({}, {rows} by {cols}) disagrees. Shrinking it.\n", only.purpose),
        all => format!(
            "Levels {} to {number} agree one at a time, but not in one run: see what the program keeps from one to the next. \
             Shrinking them.\n",
            number + 1 - all.len()
        ),
    });
    let ((cases, fault), ending) = examiner.shrink(&series, time, first);
    let cases = Vec::from_iter(&cases);
    match ending {
        Ending::Finished => {}
        Ending::OutOfTime => {
            output::remark("Shrinking ran out of time (--total-time), so there may be a smaller level.\n")
        }
        Ending::Interrupted => {
            output::remark("Shrinking was interrupted, so there may be a smaller level.\n")
        }
    }
    output::print_file(&examiner.input(&cases))?;
    output::remark(&account(&series, args, &cases, &fault));
    Ok(Exit::Refuted)
}

/// The purpose of each level that was tried, and the first disagreement. Each is tried alone, and then with others.
fn look(
    series: &Series,
    time: Option<Duration>,
    examiner: &Examiner,
    count: usize,
    together: usize,
) -> (Vec<&'static str>, Option<Refutation>, Ending) {
    let (progress, began) = (ProgressLine::default(), Instant::now());
    let (mut tried, mut first, mut last_find, mut group) = (Vec::new(), None, began, Vec::new());
    let ending = series.fill(time, &|case, stop| examiner.examine(&[case], stop), &mut |found| {
        if let Some((case, misstep)) = found {
            tried.push(case.purpose);
            first = misstep.map(|fault| (vec![case.clone()], fault));
            group.push(case);
            if first.is_none() && (group.len() == together || tried.len() == count) {
                let cases = std::mem::take(&mut group);
                first =
                    examiner.examine(&Vec::from_iter(&cases), examiner.interrupt).map(|fault| (cases, fault));
            }
            last_find = Instant::now();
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

/// Both outputs, and for one level the optimal solution.
fn account(series: &Series, args: &Stress, cases: &[&Case], fault: &Misstep) -> String {
    let unsolvable = if matches!(cases, [only] if only.answer.is_none()) { " (unsolvable)" } else { "" };
    let expected = Case::output(cases);
    let lines = expected.lines().count().clamp(5, 40);
    let printed = excerpt(&fault.output, lines);
    let after = if printed.is_empty() { String::new() } else { format!(", after printing {printed}") };
    let theirs = match fault.failure {
        Failure::WrongAnswer if printed.is_empty() => "printed nothing".into(),
        Failure::WrongAnswer => printed,
        Failure::Crashed(status) => format!("crashed ({status}){after}"),
        Failure::TimedOut => format!("timed out after {} s (--timeout){after}", args.timeout.as_secs_f64()),
        Failure::Flooded => "printed without end".into(),
    };
    let mut text = format!("\nRules:   {}{unsolvable}\nProgram: {theirs}\n", excerpt(&expected, lines));
    if !fault.errors.trim().is_empty() {
        text += &format!("Errors:  {}\n", excerpt(&fault.errors, 10));
    }
    if let [case] = cases
        && let Some(solution) = case.level().search(&series.options()).result.solution
    {
        let (game, paper) =
            (solution.transcript(), Paper { colour: output::remarks_have_colour(), ..output::paper() });
        text += &format!("\n{}\n{}", output::moves_text(game, paper), game.story(paper, &series.options()));
    }
    text
}
