//! `carom replay`.

use anstyle::Style;
use serde_json::json;

use super::args::{Format, Replay as Args};
use super::output::{self, heading, styled};
use super::solve::moves_text;
use super::{Exit, Session, Stop};
use crate::budget::Limit;
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::level::{Level, Unloaded};
use crate::render::{Paper, narrate, story};
use crate::replay::{End, Replay, played, replay};
use crate::sim::{Detail, Sim};

pub fn run(session: &Session, args: &Args) -> Result<Exit, Stop> {
    let (_, levels) = session.levels(&args.levels)?;
    let [(number, draft)] = &levels[..] else {
        let error = Diagnostic::error(
            "bad-call",
            format!("There are {} levels, and the moves are for one.", levels.len()),
        );
        return Err(error.with_help("Say which with `--level N`.").into());
    };
    let moves = match &args.moves_file {
        Some(file) => session.level_file(file)?,
        None => Source::new("--moves", args.moves.clone().unwrap_or_default()),
    };
    let budget = session.limited(&args.limits).budget();
    let level = match draft.load(&budget) {
        Ok(level) => level,
        Err(Unloaded::Invalid(error)) => return Err(error.into()),
        Err(Unloaded::Limit(limit)) => return Ok(gave_up(limit)),
    };
    let detail = match args.format {
        Format::Human if args.explain => Detail::Ticks,
        Format::Human => Detail::Events,
        _ => Detail::Spelling,
    };
    let sim = Sim { detail, ..Sim::new(&level.world, &budget) };
    let replay = match replay(sim, &level.drawn, &Span::whole(&moves)) {
        Ok(replay) => replay,
        Err(limit) => return Ok(gave_up(limit)),
    };
    let answer = replay.answer(sim);
    let paper = output::paper();
    output::print(&match args.format {
        Format::Answer => answer.as_ref().map_or("?\n".into(), |answer| format!("{answer}\n")),
        Format::Json => {
            let measures: serde_json::Map<_, _> = level
                .world
                .rules
                .measures
                .iter()
                .zip(&replay.totals)
                .map(|(measure, &total)| (measure.name.clone(), total.into()))
                .collect();
            let error = answer.as_ref().err().map(output::diagnostic_json);
            let object = json!({ "level": number, "valid": answer.is_ok(), "answer": answer.as_ref().ok(), "measures": measures, "error": error });
            format!("{object}\n")
        }
        Format::Human => {
            let title = styled(&heading(*number, level.title.as_deref()), Style::new().bold(), paper);
            let verdict = answer
                .as_ref()
                .map(|answer| format!("Answer: {answer} (the moves win)\n"))
                .unwrap_or_default();
            let moves = moves_text(&level.world.rules, &replay.steps, paper);
            let picture = if args.explain {
                explain(&level, &replay, paper)
            } else {
                story(&level.world, &replay.steps, paper)
            };
            format!("{title}\n{verdict}{moves}\n{}\n", picture.trim_end())
        }
    })?;
    Ok(answer.map_or_else(
        |error| {
            output::report(&error);
            Exit::Refuted
        },
        |_| Exit::Answered,
    ))
}

fn gave_up(limit: Limit) -> Exit {
    output::remark(&format!("The moves were not checked: {limit}.\n"));
    Exit::Limit
}

fn explain(level: &Level, replay: &Replay, paper: Paper) -> String {
    let refused = if let End::Refused(attempt) = &replay.end { Some(&**attempt) } else { None };
    let mut text = String::new();
    for (index, step) in replay.steps.iter().chain(refused).enumerate() {
        let before =
            index.checked_sub(1).map_or(&level.drawn, |earlier| &played(&replay.steps[earlier]).position);
        let title = match index {
            0 if step.spelling.is_empty() => "start".into(),
            0 => step.spelling.clone(),
            _ => format!("{index}. {}", step.spelling),
        };
        text += &format!(
            "{}\n{}",
            styled(&title, Style::new().bold(), paper),
            narrate(&level.world, before, step, paper)
        );
    }
    text
}
