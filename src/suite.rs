//! Running a rule file's expected answers, and its tests of single moves.

use std::sync::Arc;

use serde::Serialize;

use crate::budget::{Budget, Halt, Limit};
use crate::diagnostic::{Diagnostic, Span};
use crate::level::{Draft, board_text, differences};
use crate::render::{Block, Stroke, Unfinished};
use crate::replay::{End, Replay, compact, could_spell, replay};
use crate::rules::{Expected, MoveTest, OwnLevel, Rules, TestEnd};
use crate::sim::{Detail, Played, Sim, Status};
use crate::solve::{Options, Outcome, solve};
use crate::world::World;

/// The most moves that a failure quotes.
const MAX_QUOTED: usize = 30;

/// A `test` or a `level` of a rule file.
#[derive(Clone)]
pub struct Test {
    rules: Arc<Rules>,
    /// Counts through the tests, and then the levels.
    index: usize,
}

#[derive(Serialize)]
pub struct TestResult {
    pub title: String,
    pub verdict: Verdict,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    /// With a picture of the difference, which may be empty.
    Failed(Diagnostic, String),
    Invalid(Diagnostic),
    /// A limit was reached outside any search.
    Stopped(Limit),
    Unfinished(Unfinished),
}

impl Test {
    pub(crate) fn all(rules: &Arc<Rules>) -> Vec<Self> {
        let count = rules.notes.tests.len() + rules.notes.levels.len();
        (0..count).map(|index| Self { rules: Arc::clone(rules), index }).collect()
    }

    pub fn title(&self) -> &str {
        let (tests, levels) = (&self.rules.notes.tests, &self.rules.notes.levels);
        tests.get(self.index).map_or_else(|| &levels[self.index - tests.len()].title, |test| &test.title)
    }

    pub(crate) fn result(&self, options: &Options) -> TestResult {
        let (rules, notes, mut warnings) = (&self.rules, &self.rules.notes, Vec::new());
        let verdict = match notes.tests.get(self.index) {
            Some(test) => test_moves(rules, test, options),
            None => test_level(rules, &notes.levels[self.index - notes.tests.len()], options, &mut warnings),
        };
        let verdict = verdict.unwrap_or_else(|halt| match halt {
            Halt::Invalid(error) => Verdict::Invalid(error),
            Halt::Limit(limit) => Verdict::Stopped(limit),
        });
        TestResult { title: self.title().into(), verdict, warnings }
    }
}

/// A level that expects nothing passes if it is valid.
fn test_level(
    rules: &Arc<Rules>,
    own: &OwnLevel,
    options: &Options,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Verdict, Halt> {
    let budget = options.budget();
    let unfinished = |limit, states, lower_bound| {
        let lower_bound = Some((rules.measures[rules.minimize[0]].name.clone(), lower_bound));
        Verdict::Unfinished(Unfinished { limit, states, lower_bound })
    };
    let (level, (expected, place)) = match (Draft::only(rules, &own.text).load(&budget), &own.expected) {
        (Err(Halt::Limit(limit)), Some(_)) => return Ok(unfinished(limit, 0, 0)),
        (level, Some(expected)) => (level?, expected),
        (level, None) => return level.map(|_| Verdict::Passed),
    };
    let failed =
        |message: String| Diagnostic::error("test-failed", message).with_label(place, "expected here");
    let wanted = match expected {
        Expected::Answer(answer) => answer.to_string(),
        Expected::Unsolvable => "no solution".into(),
    };
    let report =
        solve(&level.world, &level.drawn, &Options { timeout: budget.time_left(), ..options.clone() });
    warnings.extend(report.warnings());
    Ok(match report.outcome {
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
        Outcome::Stopped { limit, lower_bound } => unfinished(limit, report.stats.states, lower_bound),
        Outcome::Failed(error) => Verdict::Invalid(error),
    })
}

fn test_moves(rules: &Arc<Rules>, test: &MoveTest, options: &Options) -> Result<Verdict, Halt> {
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

fn compare(world: &World, last: &Played, text: &Span, budget: &Budget) -> Result<Verdict, Halt> {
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
