//! `carom report`.

use std::borrow::Cow;
use std::cell::Cell;

use super::analyze::refusal;
use super::args::Report;
use super::output::{self, heading};
use super::progress::ProgressLine;
use super::solve::{load, remedy, stopped, warn_once};
use super::{Exit, Session, Stop, memory};
use carom::analysis::{Findings, Halt, explore, solve_without_each};
use carom::budget::{Budget, Limit};
use carom::graph::Extent;
use carom::level::Unloaded;
use carom::render::{MAX_MOVES, Page, Spare, Studied};
use carom::replay::{Steps, spell};
use carom::solve::{Outcome, solve};

/// Unless `--max-states` says otherwise, a level with more gets a page without findings.
const MAX_STATES: u64 = 2_000_000;

pub fn run(session: &Session, args: &Report) -> Result<Exit, Stop> {
    let (rules, (number, draft)) = session.one_level(&args.levels)?;
    let destination = session.destination(&args.output)?;
    let progress = ProgressLine::default();
    let options = progress.follow(heading(number, None), &session.options(&args.effort));
    let title = draft.title.clone();
    session.catch_ctrl_c();
    let (world, drawn, options) = match load(draft, &options) {
        Ok(level) => level,
        Err(Unloaded::Invalid(error)) => return Err(error.into()),
        Err(Unloaded::Limit(limit)) => {
            output::remark(&format!("Level {number}: {limit}{}\n", remedy(&limit)));
            return Ok(Exit::Limit);
        }
    };
    let (level, budget) = ((&world, &drawn), options.budget());
    // The answer comes first, since it may be within reach where the whole graph is not.
    let report = solve(&world, &drawn, &options);
    let none = Steps::default();
    let (verdict, steps) = match &report.outcome {
        Outcome::Solved(solution) => (format!("Answer: {}", solution.answer), &solution.steps),
        Outcome::Unsolvable => ("Unsolvable".into(), &none),
        Outcome::Stopped { limit, lower_bound } => {
            (format!("Unknown: {}", stopped(&rules, limit, *lower_bound, report.stats.states)), &none)
        }
        Outcome::Failed(error) => return Err(error.clone().into()),
    };
    let capped = Budget { max_states: options.max_states.or(Some(MAX_STATES)), ..budget.fork() };
    let states = Cell::new(0);
    let study = explore(level, Extent::Whole, &options, &capped, &states).map_err(Halt::from);
    let study = match study.and_then(|stored| Ok((Findings::of(&stored, &budget)?, stored))) {
        Ok(study) => Ok(study),
        Err(Halt::Limit(limit)) => Err(limit),
        Err(Halt::Failed(error)) => return Err(error.into()),
    };
    let solved = study.as_ref().ok().and_then(|(findings, _)| findings.solved());
    let outcomes = study
        .as_ref()
        .ok()
        .filter(|_| !args.quick)
        .map(|(_, stored)| solve_without_each(level, stored, &options, &budget));
    let best = solved.map(|solved| solved.cost);
    let spares: Vec<_> = outcomes.iter().flatten().map(|each| Spare::new(level, each, best)).collect();
    let why_not = |limit: &Limit| format!("There are no findings: {}.", refusal(limit, states.get()));
    let (moves, steps, length) = match solved.map(|solved| &solved.solution.steps) {
        Some(steps) => (spell(steps, &rules.separator), Cow::from(steps), steps.len()),
        None if steps.len() > MAX_MOVES => {
            (spell(steps, &rules.separator), steps.start().cloned().into_iter().collect(), steps.len())
        }
        // The page is still written once the time is up.
        None => (
            spell(steps, &rules.separator),
            steps.unfold(&world, &memory::options().budget())?.into(),
            steps.len(),
        ),
    };
    let page = Page {
        world: &world,
        drawn: &drawn,
        heading: &heading(number, title.as_deref()),
        verdict: &verdict,
        moves: &moves,
        is_long: length > MAX_MOVES,
        steps: &steps,
        studied: study
            .as_ref()
            .map(|(findings, stored)| Studied { stored, findings, spares: &spares })
            .map_err(why_not),
    };
    let html = page.html(&budget);
    progress.aside(|| {
        warn_once(
            study.as_ref().map_or(&report.faults, |(_, stored)| &stored.faults).clone(),
            &mut Vec::new(),
        )
    });
    destination.save(&html)?;
    page.studied.as_ref().err().inspect(|why| output::remark(&format!("{why}\n")));
    let is_cut_short =
        study.as_ref().is_err_and(|limit| *limit != Limit::States || options.max_states.is_some());
    let is_unknown = matches!(report.outcome, Outcome::Stopped { .. }) || budget.check().is_err();
    Ok(if is_cut_short || is_unknown { Exit::Limit } else { Exit::Answered })
}
