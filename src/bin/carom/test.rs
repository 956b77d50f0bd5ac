//! `carom test`: a rule file's expected answers, and its tests of single moves.

use std::sync::Arc;

use anstyle::{AnsiColor, Style};

use super::args::Test;
use super::output::{self, styled};
use super::progress::ProgressLine;
use super::solve::{solved, stopped, warn_once};
use super::{Exit, Session, Stop, batch};
use carom::budget::{Budget, Limit};
use carom::diagnostic::{Diagnostic, Span, printable};
use carom::level::{Draft, Unloaded, board_text, differences};
use carom::render::{Block, Stroke};
use carom::replay::{End, Replay, compact, could_spell, replay};
use carom::rules::{Expected, MoveTest, OwnLevel, Rules, TestEnd};
use carom::sim::{Detail, Played, Sim, Status};
use carom::solve::{Options, Outcome};
use carom::world::{Fault, World};

/// The most moves that a failure quotes.
const MAX_QUOTED: usize = 30;

#[derive(Clone, Copy)]
enum Case<'a> {
    Level(&'a OwnLevel),
    Moves(&'a MoveTest),
}

enum Verdict {
    Passed,
    /// With a picture of the difference, which may be empty.
    Failed(Diagnostic, String),
    Invalid(Diagnostic),
    Stopped(Limit, String),
}

impl From<Unloaded> for Verdict {
    fn from(unloaded: Unloaded) -> Self {
        match unloaded {
            Unloaded::Invalid(error) => Self::Invalid(error),
            Unloaded::Limit(limit) => Self::Stopped(limit.clone(), limit.to_string()),
        }
    }
}

pub fn run(session: &Session, args: &Test) -> Result<Exit, Stop> {
    session.catch_ctrl_c();
    let mut exit = Exit::Answered;
    for puzzle in &args.puzzles {
        exit = exit.max(match session.rules(puzzle, &args.settings) {
            Ok(rules) => run_file(puzzle, &rules, &session.options(&args.effort))?,
            Err(Stop::Invalid(diagnostics)) => {
                diagnostics.iter().for_each(output::report);
                Exit::Invalid
            }
            Err(stop) => return Err(stop),
        });
    }
    Ok(exit)
}

fn run_file(name: &str, rules: &Arc<Rules>, options: &Options) -> Result<Exit, Stop> {
    let (paper, progress) = (output::paper(), ProgressLine::default());
    let cases: Vec<_> =
        rules.notes.tests.iter().map(Case::Moves).chain(rules.notes.levels.iter().map(Case::Level)).collect();
    let (all, mut passed, mut exit, mut warned) = (cases.len(), 0, Exit::Answered, Vec::new());
    let work = |case, options: &Options| match case {
        Case::Level(own) => {
            (&own.title, test_level(rules, own, &progress.follow(printable(&own.title), options)))
        }
        Case::Moves(test) => {
            (&test.title, (test_moves(rules, test, options).unwrap_or_else(Verdict::from), Vec::new()))
        }
    };
    let starved = |(_, (verdict, _)): &(&String, (Verdict, Vec<Fault>))| {
        matches!(verdict, Verdict::Stopped(Limit::Memory, _))
    };
    batch::run(cases, options, &work, starved, &mut |(title, (verdict, faults))| {
        let (word, colour, ending) = match verdict {
            Verdict::Passed => ("ok     ", AnsiColor::Green, Exit::Answered),
            Verdict::Failed(..) => ("FAILED ", AnsiColor::Red, Exit::Refuted),
            Verdict::Invalid(_) => ("INVALID", AnsiColor::Red, Exit::Invalid),
            Verdict::Stopped(..) => ("STOPPED", AnsiColor::Yellow, Exit::Limit),
        };
        (exit, passed) = (exit.max(ending), passed + usize::from(ending == Exit::Answered));
        progress.aside(|| {
            warn_once(faults, &mut warned);
            output::print(&format!("{} {}\n", styled(word, colour.on_default(), paper), printable(title)))?;
            match &verdict {
                Verdict::Passed => {}
                Verdict::Failed(error, picture) => {
                    output::print(picture)?;
                    output::report(error);
                }
                Verdict::Invalid(error) => output::report(error),
                Verdict::Stopped(_, why) => output::print(&format!("        {why}\n"))?,
            }
            Ok(())
        })
    })?;
    let summary = if all == 0 { "no levels or tests".into() } else { format!("{passed} of {all} passed") };
    output::print(&(styled(&format!("{name}: {summary}"), Style::new().bold(), paper) + "\n"))?;
    Ok(if passed < all { exit.max(Exit::Limit) } else { exit })
}

/// A level that expects nothing passes if it is valid.
fn test_level(rules: &Arc<Rules>, own: &OwnLevel, options: &Options) -> (Verdict, Vec<Fault>) {
    let draft = Draft::only(rules, &own.text);
    let Some((expected, place)) = &own.expected else {
        return (draft.load(&options.budget()).map_or_else(Verdict::from, |_| Verdict::Passed), Vec::new());
    };
    let failed =
        |message: String| Diagnostic::error("test-failed", message).with_label(place, "expected here");
    let wanted = match expected {
        Expected::Answer(answer) => answer.to_string(),
        Expected::Unsolvable => "no solution".into(),
    };
    let (_, report) = solved(draft, options);
    let verdict = match report.outcome {
        Outcome::Solved(solution) if *expected == Expected::Answer(solution.answer) => Verdict::Passed,
        Outcome::Solved(solution) => {
            let mut moves: Vec<_> = compact(&solution.steps, &rules.separator).take(MAX_QUOTED + 1).collect();
            if moves.len() > MAX_QUOTED {
                moves.splice(MAX_QUOTED.., ["…".into()]);
            }
            let how = if moves.is_empty() {
                "The level is won at the start.".into()
            } else {
                format!("These moves win: {}", moves.join(&rules.separator))
            };
            Verdict::Failed(
                failed(format!("Expected {wanted}, but the answer is {}.", solution.answer)).with_help(how),
                String::new(),
            )
        }
        Outcome::Unsolvable if *expected == Expected::Unsolvable || wanted == rules.unsolvable => {
            Verdict::Passed
        }
        Outcome::Unsolvable => {
            let help = "`carom replay --explain` shows what becomes of the moves that you had in mind.";
            Verdict::Failed(
                failed(format!("Expected {wanted}, but the level is unsolvable.")).with_help(help),
                String::new(),
            )
        }
        Outcome::Stopped { limit, lower_bound } => {
            Verdict::Stopped(limit.clone(), stopped(rules, &limit, lower_bound, report.stats.states))
        }
        Outcome::Failed(error) => Verdict::Invalid(error),
    };
    (verdict, report.faults)
}

fn test_moves(rules: &Arc<Rules>, test: &MoveTest, options: &Options) -> Result<Verdict, Unloaded> {
    let budget = options.budget();
    let level = Draft::only(rules, &test.level).load(&budget)?;
    let (world, sim) = (&level.world, Sim { detail: Detail::Events, ..Sim::new(&level.world, &budget) });
    let replay = replay(sim, &level.drawn, &test.moves)?;
    let reached = || {
        replay
            .last()
            .map(|last| side_by_side(&[("found", &board_text(world, &last.position))]))
            .unwrap_or_default()
    };
    let failed =
        |message: &str| Diagnostic::error("test-failed", message).with_label(&replay.place, "the last move");
    let (Some(last), End::Complete) = (replay.last(), &replay.end) else {
        let is_expected = matches!(test.expected, TestEnd::Illegal) && ends_illegally(&replay, &test.moves);
        if let End::Unknown(legal) = &replay.end
            && is_expected
            && is_misspelt(rules, replay.place.text(), legal)
        {
            let help = replay.fault(world).and_then(|fault| fault.help).unwrap_or_default();
            let error = failed("Expected an illegal move, but no move is ever spelled so.").with_help(help);
            return Ok(Verdict::Failed(error, String::new()));
        }
        return Ok(replay
            .fault(world)
            .filter(|_| !is_expected)
            .map_or(Verdict::Passed, |fault| Verdict::Failed(fault, reached())));
    };
    let error = match (&test.expected, &last.status) {
        (TestEnd::Board(text), _) => return compare(world, last, text, &budget),
        (TestEnd::Win, Status::Won(_)) | (TestEnd::Lose, Status::Lost(_)) => return Ok(Verdict::Passed),
        (TestEnd::Illegal, _) => failed("Expected the last move to be illegal, but it is legal."),
        (TestEnd::Win, Status::Playing) => failed("Expected a win, but the game goes on."),
        (TestEnd::Lose, Status::Playing) => failed("Expected a loss, but the game goes on."),
        (TestEnd::Win, Status::Lost(span)) => {
            failed("Expected a win, but the game is lost.").with_label(span, "by this")
        }
        (TestEnd::Lose, Status::Won(span)) => {
            failed("Expected a loss, but the game is won.").with_label(span, "by this")
        }
    };
    Ok(Verdict::Failed(error, reached()))
}

/// Whether the last move, and no earlier one, could not be made.
fn ends_illegally(replay: &Replay, moves: &Span) -> bool {
    matches!(replay.end, End::Refused(_) | End::Unknown(_) | End::OverLimit(_))
        && replay.place.range.end == moves.range.start + moves.text().trim_end().len()
}

fn is_misspelt(rules: &Rules, written: &str, legal: &[String]) -> bool {
    let letters = |text: &str| text.split_whitespace().collect::<String>();
    !could_spell(rules, written) || legal.iter().any(|each| letters(each) == letters(written))
}

fn compare(world: &World, last: &Played, text: &Span, budget: &Budget) -> Result<Verdict, Unloaded> {
    let wrong = differences(world, &last.position, text, budget)?;
    if wrong.is_empty() {
        return Ok(Verdict::Passed);
    }
    let error = Diagnostic::error("test-failed", "The moves lead to another board.");
    let error = wrong.iter().take(8).enumerate().fold(error, |error, (index, place)| {
        error.with_label(place, if index == 0 { "not what is found" } else { "" })
    });
    let lines: Vec<_> = text.text().lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    let margin =
        lines.iter().map(|line| line.len() - line.trim_start_matches([' ', '\t']).len()).min().unwrap_or(0);
    let expected = lines.iter().map(|line| &line[margin..]).collect::<Vec<_>>().join("\n");
    let found = board_text(world, &last.position);
    // If the expected text is a whole level, its numbers stand above the board.
    let header = "\n".repeat(lines.len().saturating_sub(found.lines().count()));
    Ok(Verdict::Failed(error, side_by_side(&[("expected", &expected), ("found", &(header + &found))])))
}

fn side_by_side(boards: &[(&str, &str)]) -> String {
    let mut page = Block::default();
    for (title, board) in boards {
        let lines = [*title].into_iter().chain(board.lines()).map(|line| vec![Stroke::plain(line)]).collect();
        page.attach(page.width().max(4) + 4, Block { lines });
    }
    page.render(false)
}
