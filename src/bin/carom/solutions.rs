//! `carom solve --all` and `--svg`.

use std::cell::Cell;
use std::path::Path;

use serde_json::json;

use super::args::{Format, Solve};
use super::destination::Destination;
use super::output::{grouped, heading};
use super::solve::{Done, Job, each_of, load, remedy, unloaded};
use super::{Exit, Session, Stop};
use carom::analysis::{Game, Halt, Optimal, explore};
use carom::budget::Budget;
use carom::diagnostic::{Diagnostic, printable};
use carom::graph::Extent;
use carom::level::Draft;
use carom::render::picture;
use carom::replay::spell;
use carom::sim::Attempt;
use carom::solve::{Options, Outcome, solve};
use carom::world::{Position, World};

pub fn run(session: &Session, args: &Solve) -> Result<Exit, Stop> {
    let search = &args.search;
    if let Some(path) = &args.svg {
        let (rules, level) = session.one_level(&search.levels)?;
        let svg = session.destination(path)?;
        return each_of(session, search, (rules, std::iter::once(level)), &|job, draft, options| {
            solved(job, draft, options, args, Some(&svg))
        });
    }
    each_of(session, search, session.levels(&search.levels)?, &|job, draft, options| {
        solved(job, draft, options, args, None)
    })
}

fn solved(job: &Job, draft: Draft, options: &Options, args: &Solve, svg: Option<&Destination>) -> Done {
    let (world, drawn, options) = match load(draft, options) {
        Ok(loaded) => loaded,
        Err(why) => return job.solution(None, unloaded(why), options, json!({})),
    };
    let (level, budget) = ((&world, &drawn), options.budget());
    let report = solve(&world, &drawn, &options);
    let steps = match (&report.outcome, svg) {
        (Outcome::Solved(solution), Some(_)) => solution.steps.unfold(&world, &budget),
        _ => Ok(Vec::new()),
    };
    let unwritten = svg.and_then(|svg| draw(job, level, &report.outcome, steps.as_ref().ok()?, svg).err());
    let listed = match report.outcome {
        _ if !args.all || job.args.format == Format::Answer => None,
        Outcome::Solved(_) => Some(list(level, args.max_solutions, &options, &budget)),
        Outcome::Unsolvable => Some(Ok((0, Vec::new()))),
        _ => None,
    };
    let mut fields =
        listed.iter().flatten().map(|(count, all)| json!({ "optimal_solutions": count, "solutions": all }));
    let mut done = job.solution(Some(&(world, drawn)), report, &options, fields.next().unwrap_or_default());
    match listed {
        Some(Ok((count @ 1.., all))) if job.args.format == Format::Human => {
            done.result += &listing(count, &all)
        }
        Some(Err(Halt::Limit(limit))) => {
            done.remarks +=
                &format!("Level {}: {limit}{} before all solutions were found\n", job.number, remedy(&limit));
            done.limit = Some(limit);
        }
        Some(Err(Halt::Failed(error))) => done.error = Some(error),
        _ => {}
    }
    if let Err(limit) = steps {
        done.remarks += &format!("Level {}: {limit}{} before it was drawn\n", job.number, remedy(&limit));
        done.limit = Some(limit);
    }
    if args.svg.as_deref() == Some(Path::new("-")) {
        done.remarks.insert_str(0, &std::mem::take(&mut done.result));
    }
    Done { error: done.error.or(unwritten), ..done }
}

/// How many optimal solutions there are, and the first of them.
fn list(
    level: (&World, &Position),
    most: u64,
    options: &Options,
    budget: &Budget,
) -> Result<(u64, Vec<String>), Halt> {
    let stored = explore(level, Extent::Optimal, options, budget, &Cell::default())?;
    let optimal = Optimal::of(&stored, budget)?;
    let spelled = |number| {
        let path = optimal.nth(number, budget)?;
        let text = spell(&Game::along(&stored, path, budget)?.steps, &level.0.rules.separator);
        budget.check()?;
        Ok(text)
    };
    Ok((optimal.count(), (0..most.min(optimal.count())).map(spelled).collect::<Result<_, Halt>>()?))
}

fn listing(count: u64, all: &[String]) -> String {
    let at_least = if count == u64::MAX { "at least " } else { "" };
    let mut text = format!("\nOptimal solutions: {at_least}{}\n", grouped(count));
    text.extend(all.iter().map(|solution| printable(solution) + "\n"));
    if count > all.len() as u64 {
        text += &format!("… only the first {} are listed (--max-solutions)\n", grouped(all.len() as u64));
    }
    text
}

fn draw(
    job: &Job,
    (world, drawn): (&World, &Position),
    outcome: &Outcome,
    steps: &[Attempt],
    destination: &Destination,
) -> Result<(), Diagnostic> {
    let verdict = match outcome {
        Outcome::Solved(solution) => format!("answer {}", solution.answer),
        Outcome::Unsolvable => "unsolvable".into(),
        Outcome::Stopped { .. } | Outcome::Failed(_) => return Ok(()),
    };
    let title = format!("{} · {verdict}", heading(job.number, job.title.as_deref()));
    let svg = picture(world, drawn, steps, &title).ok_or_else(|| {
        Diagnostic::error("board-size", "This board is too large to draw.")
            .with_help(format!("A picture has at most {} cells.", grouped(carom::render::MAX_CELLS as u64)))
    })?;
    destination.save(&svg)
}
