//! `carom replay`.

use anstyle::Style;
use serde_json::json;

use super::args::{Format, Replay as Args};
use super::output::{self, heading, styled};
use super::solve::{limit_name, load, moves_text, remedy};
use super::{Exit, Session, Stop};
use carom::budget::Limit;
use carom::diagnostic::{Diagnostic, Source, Span};
use carom::level::{Draft, Unloaded};
use carom::render::{Paper, narrate, story};
use carom::replay::{End, Replay, replay};
use carom::sim::{Attempt, Detail, Sim};
use carom::solve::Options;
use carom::world::Position;

pub fn run(session: &Session, args: &Args) -> Result<Exit, Stop> {
    let (_, mut levels) = session.levels(&args.levels)?;
    let (number, draft) = levels.next().expect("some level is selected");
    if let count @ 2.. = 1 + levels.count() {
        let error =
            Diagnostic::error("bad-call", format!("There are {count} levels, and the moves are for one."));
        return Err(error.with_help("Say which with `--level N`.").into());
    }
    let moves = match &args.moves_file {
        Some(file) => session.level_file(file),
        None => Ok(Source::new("--moves", args.moves.clone().unwrap_or_default())),
    };
    if let Err(Unloaded::Invalid(error)) = moves {
        return Err(error.into());
    }
    session.catch_ctrl_c();
    let unchecked = match moves
        .and_then(|moves| judge(args, number, draft, &Span::whole(&moves), &session.limited(&args.limits)))
    {
        Ok((text, fault)) => {
            output::print(&text)?;
            fault.iter().for_each(output::report);
            return Ok(fault.map_or(Exit::Answered, |_| Exit::Refuted));
        }
        Err(unchecked) => unchecked,
    };
    let mut object =
        json!({ "level": number, "valid": null, "answer": null, "measures": null, "error": null });
    match &unchecked {
        Unloaded::Invalid(error) => object["error"] = output::diagnostic_json(error),
        Unloaded::Limit(limit) => object["limit"] = limit_name(limit).into(),
    }
    match args.format {
        Format::Answer => output::print("?\n")?,
        Format::Json => output::print(&output::json_line(&object))?,
        Format::Human => {}
    }
    match unchecked {
        Unloaded::Invalid(error) => Err(error.into()),
        Unloaded::Limit(limit) => {
            output::remark(&format!("The moves were not checked: {limit}{}.\n", remedy(&limit)));
            Ok(Exit::Limit)
        }
    }
}

/// What to print, and what keeps the moves from being a solution.
fn judge(
    args: &Args,
    number: usize,
    draft: Draft,
    moves: &Span,
    options: &Options,
) -> Result<(String, Option<Diagnostic>), Unloaded> {
    let title = heading(number, draft.title.as_deref());
    let (world, drawn, options) = load(draft, options)?;
    let detail = match args.format {
        Format::Human if args.explain => Detail::Ticks,
        Format::Human => Detail::Events,
        _ => Detail::Spelling,
    };
    let budget = options.budget();
    let sim = Sim { detail, ..Sim::new(&world, &budget) };
    let replay = replay(sim, &drawn, moves)?;
    let answer = replay.answer(sim)?;
    let text = match args.format {
        Format::Answer => answer.as_ref().map_or("?\n".into(), |answer| format!("{answer}\n")),
        Format::Json => {
            let totals = world.rules.measures.iter().zip(&replay.totals);
            let measures: serde_json::Map<_, _> =
                totals.map(|(measure, &total)| (measure.name.clone(), total.into())).collect();
            output::json_line(&json!({
                "level": number,
                "valid": answer.is_ok(),
                "answer": answer.as_ref().ok(),
                "measures": measures,
                "error": answer.as_ref().err().map(output::diagnostic_json),
            }))
        }
        Format::Human => {
            let paper = output::paper();
            let title = styled(&title, Style::new().bold(), paper);
            let verdict = answer
                .as_ref()
                .map(|answer| format!("Answer: {answer} (the moves win)\n"))
                .unwrap_or_default();
            let moves = moves_text(&world.rules, &replay.steps, paper);
            let picture = if args.explain {
                explain(sim, &drawn, &replay, paper)?
            } else {
                story(&world, &replay.steps, paper, &budget)
            };
            format!("{title}\n{verdict}{moves}\n{}\n", picture.trim_end())
        }
    };
    Ok((text, answer.err()))
}

fn explain(sim: Sim, drawn: &Position, replay: &Replay, paper: Paper) -> Result<String, Limit> {
    let refused =
        if let End::Refused(attempt) = &replay.end { Some(Ok(Attempt::clone(attempt))) } else { None };
    let (mut text, mut before) = (String::new(), drawn.clone());
    for (index, step) in replay.steps.play(sim).chain(refused).enumerate() {
        let step = step?;
        let title = match index {
            0 if step.spelling.is_empty() => "start".into(),
            0 => step.spelling.clone(),
            _ => format!("{index}. {}", step.spelling),
        };
        text.extend([
            &styled(&title, Style::new().bold(), paper),
            "\n",
            &narrate(sim.world, &before, &step, paper, sim.budget)?,
        ]);
        before = step.result.map_or(before, |played| played.position);
    }
    Ok(text)
}
