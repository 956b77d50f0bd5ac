//! From a level to its web page: solves it, studies it as far as the limits allow, and writes what was found.

use std::borrow::Cow;
use std::cell::Cell;

use serde::Serialize;

use super::page::{MAX_MOVES, Page, Studied};
use super::{Ablation, Remedy, Unfinished, amount, in_words, unexplored};
use crate::analysis::{Findings, explore, solve_without_each};
use crate::budget::{Budget, Halt, Limit};
use crate::diagnostic::Diagnostic;
use crate::graph::Extent;
use crate::level::Level;
use crate::replay::{Steps, spell};
use crate::solve::{Options, Outcome, solve};
use crate::world::Fault;

/// Unless the options say otherwise, a level with more gets a page without findings.
const MAX_STATES: u64 = 2_000_000;

/// The reader of a page has no flags to set.
const NO_REMEDY: Remedy = |_| "";

pub struct PageRequest<'a> {
    pub heading: &'a str,
    /// Whether to leave out solving the level without each of its parts.
    pub is_quick: bool,
    pub remedy: Remedy,
}

#[derive(Serialize)]
pub struct WebPage {
    pub html: String,
    pub warnings: Vec<Diagnostic>,
    /// Why it has no findings, if it has none.
    pub omission: Option<String>,
    /// Whether one of the options' limits kept something from it.
    pub is_cut_short: bool,
}

impl WebPage {
    pub(crate) fn new(level: &Level, request: &PageRequest, options: &Options) -> Result<Self, Halt> {
        let (Level { world, drawn, .. }, rules) = (level, &*level.world.rules);
        let (level, budget) = ((world, drawn), options.budget());
        // The answer comes first, since it may be within reach where the whole graph is not.
        let (report, none) = (solve(world, drawn, options), Steps::default());
        let (verdict, steps) = match &report.outcome {
            Outcome::Solved(solution) => {
                let best = amount(
                    solution.totals[rules.shown_measure()],
                    &in_words(&rules.measures[rules.shown_measure()].name),
                );
                let answer = (solution.answer != solution.cost)
                    .then(|| format!(". The answer is {}.", solution.answer));
                (format!("The best solution takes {best}{}", answer.unwrap_or_default()), &solution.steps)
            }
            Outcome::Unsolvable => ("This level has no solution".into(), &none),
            Outcome::Stopped { limit, lower_bound } => {
                let lower_bound = Some((rules.measures[rules.shown_measure()].name.clone(), *lower_bound));
                let search = Unfinished { limit: limit.clone(), states: report.stats.states, lower_bound };
                (format!("The answer is unknown: {}", search.describe(NO_REMEDY)), &none)
            }
            Outcome::Failed(error) => return Err(error.clone().into()),
        };
        let capped = Budget { max_states: options.max_states.or(Some(MAX_STATES)), ..budget.fork() };
        let states = Cell::new(0);
        let study = explore(level, Extent::Whole, options, &capped, &states).map_err(Halt::from);
        let study = match study.and_then(|stored| Ok((Findings::of(&stored, &budget)?, stored))) {
            Ok(study) => Ok(study),
            Err(Halt::Limit(limit)) => Err(limit),
            Err(invalid) => return Err(invalid),
        };
        let solved = study.as_ref().ok().and_then(|(findings, _)| findings.solved());
        let ablations: Vec<_> = (study.iter().filter(|_| !request.is_quick))
            .flat_map(|(_, stored)| solve_without_each(level, stored, options, &budget))
            .map(|each| Ablation::new(level, &each, solved.map(|solved| solved.cost)))
            .collect();
        let why_not = |remedy: Remedy, limit: &Limit| {
            format!("There are no findings: {}.", unexplored(limit.clone(), states.get(), remedy))
        };
        let (moves, length, steps) = match solved.map(|solved| &solved.solution.steps) {
            Some(steps) => (spell(steps, &rules.separator), steps.len(), Cow::from(steps)),
            None if steps.len() > MAX_MOVES => {
                (spell(steps, &rules.separator), steps.len(), steps.start().cloned().into_iter().collect())
            }
            None => (
                spell(steps, &rules.separator),
                steps.len(),
                steps.unfold(world, &options.budget().memory_only())?.into(),
            ),
        };
        let page = Page {
            world,
            drawn,
            heading: request.heading,
            verdict: &verdict,
            moves: &moves,
            is_long: length > MAX_MOVES,
            steps: &steps,
            studied: (study.as_ref())
                .map(|(findings, stored)| Studied { stored, findings, ablations: &ablations })
                .map_err(|limit| why_not(NO_REMEDY, limit)),
        };
        let faults = study.as_ref().map_or(&report.faults, |(_, stored)| &stored.faults);
        Ok(Self {
            html: page.html(&budget),
            warnings: faults.iter().map(Fault::warning).collect(),
            omission: study.as_ref().err().map(|limit| why_not(request.remedy, limit)),
            is_cut_short: study
                .as_ref()
                .is_err_and(|limit| *limit != Limit::States || options.max_states.is_some())
                || matches!(report.outcome, Outcome::Stopped { .. })
                || budget.check().is_err(),
        })
    }
}
