//! `carom graph`.

use std::path::Path;

use carom::unstable::text::unexplored;
use carom::unstable::{Export, Halt, Notation, Unwritten};

use super::args::{self, Graph};
use super::output::{self, Warned, heading, remedy};
use super::progress::ProgressLine;
use super::{Exit, Session, Stop};

pub fn run(session: &Session, args: &Graph) -> Result<Exit, Stop> {
    let (_, (number, entry)) = session.one_level(&args.levels)?;
    let (title, progress, mut states) = (heading(number, entry.title()), ProgressLine::default(), 0);
    let notation = match args.format {
        args::Notation::Dot => Notation::Dot,
        args::Notation::Graphml => Notation::Graphml,
        args::Notation::Json => Notation::Json,
    };
    let export =
        Export { title: &title, notation, is_condensed: args.condensed, has_labels: !args.no_labels };
    let options = progress.follow(heading(number, None), &session.options(&args.effort));
    let destination = session.destination(args.output.as_deref().unwrap_or(Path::new("-")))?;
    session.catch_ctrl_c();
    let written = entry.load(&options).map_err(Unwritten::Halt).and_then(|(level, options)| {
        let report = level.explore(args.ignore_win, &options);
        states = report.stats.states;
        progress.aside(|| Warned::default().of(report.warnings));
        let space = report.result?;
        destination.write(|out| space.export(&export, out))
    });
    match written {
        Ok(()) => Ok(Exit::Answered),
        Err(Unwritten::Output(error)) => Ok(destination.excuse(&error).map(|()| Exit::Answered)?),
        Err(Unwritten::Halt(Halt::Invalid(error))) => Err(error.into()),
        Err(Unwritten::Halt(Halt::Limit(limit))) => {
            progress.aside(|| {
                output::remark(&format!("Level {number}: {}\n", unexplored(limit, states, remedy)))
            });
            Ok(Exit::Limit)
        }
    }
}
