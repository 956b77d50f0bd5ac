//! `carom replay`.

use std::sync::Arc;
use std::time::Instant;

use anstyle::Style;
use carom::unstable::{Detail, Entry, Exceeded, Halt, Replayed, Source};
use carom::{Diagnostic, Options};
use serde::Serialize;

use super::args::{Format, Replay as Args};
use super::output::{self, heading, moves_text, remedy};
use super::{Exit, Session, Stop};

#[derive(Serialize)]
struct Checked<'a> {
    level: usize,
    #[serde(flatten)]
    replayed: &'a Replayed,
}

#[derive(Default, Serialize)]
struct Unchecked<'a> {
    level: usize,
    valid: (),
    answer: (),
    measures: (),
    error: Option<&'a Diagnostic>,
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<&'a Exceeded>,
}

pub fn run(session: &Session, args: &Args) -> Result<Exit, Stop> {
    let (_, mut levels) = session.levels(&args.levels)?;
    let (number, entry) = levels.next().expect("some level is selected");
    if let count @ 2.. = 1 + levels.count() {
        let error =
            Diagnostic::error("bad-call", format!("There are {count} levels, and the moves are for one."));
        return Err(error.with_help("Say which with `--level N`.").into());
    }
    let moves = match &args.moves_file {
        Some(file) => session.level_file(file),
        None => Ok(Source::new("--moves", args.moves.clone().unwrap_or_default())),
    };
    if let Err(Halt::Invalid(error)) = moves {
        return Err(error.into());
    }
    session.catch_ctrl_c();
    let unchecked =
        match moves.and_then(|moves| judge(args, number, entry, &moves, &session.limited(&args.limits))) {
            Ok((text, fault)) => {
                output::print(&text)?;
                fault.iter().for_each(output::report);
                return Ok(fault.map_or(Exit::Answered, |_| Exit::Refuted));
            }
            Err(unchecked) => unchecked,
        };
    let object = match &unchecked {
        Halt::Invalid(error) => Unchecked { level: number, error: Some(error), ..Unchecked::default() },
        Halt::Limit(limit) => Unchecked { level: number, limit: Some(limit), ..Unchecked::default() },
    };
    match args.format {
        Format::Answer => output::print("?\n")?,
        Format::Json => output::print(&output::json_line(&object))?,
        Format::Human => {}
    }
    match unchecked {
        Halt::Invalid(error) => Err(error.into()),
        Halt::Limit(limit) => {
            output::remark(&format!("The moves were not checked: {limit}{}.\n", remedy(&limit)));
            Ok(Exit::Limit)
        }
    }
}

/// What to print, and what keeps the moves from being a solution.
fn judge(
    args: &Args,
    number: usize,
    entry: Entry,
    moves: &Arc<Source>,
    options: &Options,
) -> Result<(String, Option<Diagnostic>), Halt> {
    let title = heading(number, entry.title());
    let (level, options) = entry.load(options)?;
    let detail = match args.format {
        Format::Human if args.explain => Detail::Ticks,
        Format::Human => Detail::Events,
        _ => Detail::Spelling,
    };
    let began = Instant::now();
    let replayed = level.check_moves(moves, detail, &options)?;
    let text = match args.format {
        Format::Answer => replayed.answer.map_or("?\n".into(), |answer| format!("{answer}\n")),
        Format::Json => output::json_line(&Checked { level: number, replayed: &replayed }),
        Format::Human => {
            let (paper, game, left) =
                (output::paper(), replayed.transcript(), options.after(began.elapsed()));
            let title = paper.styled(&title, Style::new().bold());
            let verdict = replayed.answer.map(|answer| format!("Answer: {answer} (the moves win)\n"));
            let picture =
                if args.explain { replayed.narration(paper, &left)? } else { game.story(paper, &left) };
            format!(
                "{title}\n{}{}\n{}\n",
                verdict.unwrap_or_default(),
                moves_text(game, paper),
                picture.trim_end()
            )
        }
    };
    Ok((text, replayed.error))
}
