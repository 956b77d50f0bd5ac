//! Solving and counting, with all that a search found out on its way.

use std::cell::Cell;
use std::sync::Arc;

use serde::Serialize;

use crate::analysis::{Game, Optimal, explore};
use crate::api::{Conclusion, Level, Options, Puzzle, Solution};
use crate::budget::{Budget, Halt};
use crate::diagnostic::{Diagnostic, Span, abridged};
use crate::graph::Extent;
use crate::level::cautions;
use crate::render::Answer;
use crate::replay::spell;
use crate::solve::{self, Outcome, Progress, Stats, Why};

pub struct Report<T> {
    pub result: T,
    pub stats: Stats,
    /// One for each place in the rules at which a fault discarded a move.
    pub warnings: Vec<Diagnostic>,
}

/// For a level that could not be loaded.
impl<T: From<Halt>> From<Halt> for Report<T> {
    fn from(halt: Halt) -> Self {
        Self { result: halt.into(), stats: Stats::default(), warnings: Vec::new() }
    }
}

#[derive(Serialize)]
pub struct Search {
    pub status: Conclusion,
    pub answer: Answer,
    pub solution: Option<Solution>,
    /// No solution has less of the first minimized measure.
    pub lower_bound: Option<i64>,
    /// Given only where any solution would do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub optimal: Option<bool>,
    #[serde(skip)]
    pub halt: Option<Halt>,
}

#[derive(Serialize)]
pub struct Count {
    pub status: Conclusion,
    pub answer: Answer,
    #[serde(skip)]
    pub halt: Option<Halt>,
}

#[derive(Default, Serialize)]
pub struct Solutions {
    /// It stops at `u64::MAX`.
    pub optimal_solutions: u64,
    /// The first of them.
    pub solutions: Vec<String>,
}

/// Why a level has no solution.
#[derive(Serialize)]
pub struct Unsolvability {
    /// The rules' limits on measures.
    pub limits: Vec<(String, i64)>,
    /// How many states can be reached.
    pub states: Option<u64>,
    /// The answer with those limits lifted, if there then is one.
    pub without_limits: Option<i64>,
    /// The parts of `win when` conditions that hold in no state that can be reached.
    pub never_met: Vec<Quote>,
    /// Those that might hold, were it not for `lose when`.
    pub lost_first: Vec<Quote>,
    /// The conditions each of whose parts is met somewhere, but never all at once.
    pub never_together: Vec<Quote>,
}

/// Part of a rule file, on one line.
#[derive(Serialize)]
pub struct Quote {
    pub text: String,
    pub file: String,
    pub line: usize,
}

impl From<&Halt> for Conclusion {
    fn from(halt: &Halt) -> Self {
        if matches!(halt, Halt::Limit(_)) { Self::Limit } else { Self::Invalid }
    }
}

impl Search {
    fn new(status: Conclusion, answer: Answer) -> Self {
        Self { status, answer, solution: None, lower_bound: None, optimal: None, halt: None }
    }
}

impl From<Halt> for Search {
    fn from(halt: Halt) -> Self {
        let (status, lower_bound) = (Conclusion::from(&halt), matches!(halt, Halt::Limit(_)).then_some(0));
        Self { lower_bound, halt: Some(halt), ..Self::new(status, Answer::unknown()) }
    }
}

impl From<Halt> for Count {
    fn from(halt: Halt) -> Self {
        Self { status: Conclusion::from(&halt), answer: Answer::unknown(), halt: Some(halt) }
    }
}

#[doc(hidden)]
impl Puzzle {
    /// The lines that the rules print between two levels.
    pub fn between_levels(&self) -> String {
        solve::between(&self.rules)
    }

    /// The name of the measure that the rules minimize first.
    pub fn measure(&self) -> &str {
        &self.rules.measures[self.rules.minimize[0]].name
    }
}

#[doc(hidden)]
impl Level {
    pub fn search(&self, options: &Options) -> Report<Search> {
        self.summarised(solve::solve(&self.0.world, &self.0.drawn, &options.0), options)
    }

    /// A search, and the lines that the rules print for the level of some number. They are `?` if it has no answer.
    pub fn search_and_print(&self, number: usize, options: &Options) -> (Report<Search>, String) {
        let (world, drawn, budget) = (&self.0.world, &self.0.drawn, options.0.budget());
        let moves = options.0.moves || solve::prints_moves(&world.rules);
        let mut report = solve::solve(world, drawn, &solve::Options { moves, ..options.0.clone() });
        let printed = match &report.outcome {
            Outcome::Solved(solution) => solve::printout(world, drawn, Some(solution), number, &budget)
                .map_err(|limit| Some((limit, solution.lower_bound.unwrap_or(solution.cost)))),
            Outcome::Unsolvable => {
                solve::printout(world, drawn, None, number, &budget).map_err(|limit| Some((limit, 0)))
            }
            Outcome::Stopped { .. } | Outcome::Failed(_) => Err(None),
        };
        if let Err(Some((limit, lower_bound))) = printed.clone() {
            report.outcome = Outcome::Stopped { limit, lower_bound };
        }
        (self.summarised(report, options), printed.unwrap_or_else(|_| format!("{}\n", Answer::unknown())))
    }

    fn summarised(&self, report: solve::Report<Outcome>, options: &Options) -> Report<Search> {
        let (faults, is_least) = (report.warnings(), self.0.world.rules.maximized.is_none());
        let mut result = match report.outcome {
            Outcome::Solved(solve::Solution { answer, cost, lower_bound, steps, .. }) => Search {
                solution: Some(Solution { level: self.clone(), answer, steps }),
                lower_bound: lower_bound.or(Some(cost)),
                optimal: options.0.fast.then_some(lower_bound.is_none()),
                ..Search::new(Conclusion::Solved, Answer::Number(answer))
            },
            Outcome::Unsolvable => Search::new(Conclusion::Unsolvable, Answer::of(&self.0.world.rules, None)),
            Outcome::Stopped { limit, lower_bound } => {
                Search { lower_bound: Some(lower_bound), ..Halt::Limit(limit).into() }
            }
            Outcome::Failed(error) => Halt::Invalid(error).into(),
        };
        let mut warnings = cautions(&self.0.world, &self.0.drawn, &Budget::default());
        warnings.extend(faults);
        result.lower_bound.take_if(|_| !is_least);
        Report { result, stats: report.stats, warnings }
    }

    pub fn count_states(&self, options: &Options) -> Report<Count> {
        // A count has no solutions to bound.
        let progress = (options.0.progress.clone())
            .map(|report| Arc::new(move |progress| report(Progress { lower_bound: 0, ..progress })) as _);
        let report =
            solve::count(&self.0.world, &self.0.drawn, &solve::Options { progress, ..options.0.clone() });
        let warnings = report.warnings();
        let result = match report.outcome {
            Ok(count) => {
                Count { status: Conclusion::Counted, answer: Answer::Number(count as i64), halt: None }
            }
            Err(limit) => Halt::Limit(limit).into(),
        };
        Report { result, stats: report.stats, warnings }
    }

    /// Counts the optimal solutions, and spells at most so many.
    pub fn optimal_solutions(&self, most: u64, options: &Options) -> Result<Solutions, Halt> {
        let (world, budget) = (&self.0.world, &options.0.budget());
        let stored = explore((world, &self.0.drawn), Extent::Optimal, &options.0, budget, &Cell::default())?;
        let optimal = Optimal::of(&stored, budget)?;
        let spelled = |number| {
            let game = Game::along(&stored, optimal.nth(number, budget)?, budget)?;
            budget.check()?;
            Ok(spell(&game.steps, &world.rules.separator))
        };
        let solutions = (0..most.min(optimal.count())).map(spelled).collect::<Result<_, Halt>>()?;
        Ok(Solutions { optimal_solutions: optimal.count(), solutions })
    }

    /// For a level that is proven unsolvable. It asks easier questions, and drops those that take long.
    pub fn unsolvability(&self, options: &Options) -> Unsolvability {
        let world = &self.0.world;
        let Why { states, without_limits, never_met, lost_first, never_together } =
            solve::why(world, &self.0.drawn, &options.0);
        let quote = |span: &Span| Quote {
            text: abridged(span.text().split_whitespace().collect::<Vec<_>>().join(" ")),
            file: span.source.name.clone(),
            line: span.line_and_column().0,
        };
        let limits = world.rules.measures.iter().zip(&world.limits);
        Unsolvability {
            limits: limits.filter_map(|(measure, limit)| Some((measure.name.clone(), (*limit)?))).collect(),
            states,
            without_limits,
            never_met: never_met.iter().map(quote).collect(),
            lost_first: lost_first.iter().map(quote).collect(),
            never_together: never_together.iter().map(quote).collect(),
        }
    }
}
