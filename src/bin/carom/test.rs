//! `carom test`: a rule file's expected answers, and its tests of single moves.

use anstyle::{AnsiColor, Style};
use carom::unstable::text::printable;
use carom::unstable::{Exceeded, Test, TestResult, Unfinished, Verdict, each_in_order};
use carom::{Options, Puzzle};

use super::output::{self, Warned, remedy};
use super::progress::ProgressLine;
use super::{Exit, Session, Stop, args};

pub fn run(session: &Session, args: &args::Test) -> Result<Exit, Stop> {
    session.catch_ctrl_c();
    let mut exit = Exit::Answered;
    for name in &args.puzzles {
        exit = exit.max(match session.puzzle(name, &args.settings) {
            Ok(puzzle) => run_file(name, &puzzle, &session.options(&args.effort))?,
            Err(Stop::Invalid(diagnostics)) => {
                diagnostics.iter().for_each(output::report);
                Exit::Invalid
            }
            Err(stop) => return Err(stop),
        });
    }
    Ok(exit)
}

fn run_file(name: &str, puzzle: &Puzzle, options: &Options) -> Result<Exit, Stop> {
    let (paper, progress) = (output::paper(), ProgressLine::default());
    let tests = puzzle.tests();
    let (all, mut passed, mut exit, mut warned) = (tests.len(), 0, Exit::Answered, Warned::default());
    let work = |test: Test, options: &Options| test.run(&progress.follow(printable(test.title()), options));
    let starved = |result: &TestResult| {
        use Exceeded::Memory;
        matches!(
            result.verdict,
            Verdict::Stopped(Memory) | Verdict::Unfinished(Unfinished { limit: Memory, .. })
        )
    };
    each_in_order::<_, _, Stop>(
        tests,
        options,
        &work,
        starved,
        &mut |TestResult { title, verdict, warnings }| {
            let (word, colour, ending) = match verdict {
                Verdict::Passed => ("ok     ", AnsiColor::Green, Exit::Answered),
                Verdict::Failed(..) => ("FAILED ", AnsiColor::Red, Exit::Refuted),
                Verdict::Invalid(_) => ("INVALID", AnsiColor::Red, Exit::Invalid),
                Verdict::Stopped(_) | Verdict::Unfinished(_) => ("STOPPED", AnsiColor::Yellow, Exit::Limit),
            };
            (exit, passed) = (exit.max(ending), passed + usize::from(ending == Exit::Answered));
            progress.aside(|| {
                warned.of(warnings);
                output::print(&format!(
                    "{} {}\n",
                    paper.styled(word, colour.on_default()),
                    printable(&title)
                ))?;
                match &verdict {
                    Verdict::Passed => {}
                    Verdict::Failed(error, picture) => {
                        output::print(picture)?;
                        output::report(error);
                    }
                    Verdict::Invalid(error) => output::report(error),
                    Verdict::Stopped(limit) => output::print(&format!("        {limit}\n"))?,
                    Verdict::Unfinished(search) => {
                        output::print(&format!("        {}\n", search.describe(remedy)))?
                    }
                }
                Ok(())
            })
        },
    )?;
    let summary = if all == 0 { "no levels or tests".into() } else { format!("{passed} of {all} passed") };
    output::print(&(paper.styled(&format!("{name}: {summary}"), Style::new().bold()) + "\n"))?;
    Ok(if passed < all { exit.max(Exit::Limit) } else { exit })
}
