//! `carom graph`.

use std::cell::Cell;
use std::path::Path;

use super::analyze::{extent, refusal};
use super::args::Graph;
use super::output::{self, heading};
use super::progress::ProgressLine;
use super::solve::{load, warn_once};
use super::{Exit, Session, Stop};
use carom::analysis::{Findings, Halt, explore};
use carom::render::{Export, Unwritten};

pub fn run(session: &Session, args: &Graph) -> Result<Exit, Stop> {
    let (_, (number, draft)) = session.one_level(&args.levels)?;
    let (title, states, progress) =
        (heading(number, draft.title.as_deref()), Cell::new(0), ProgressLine::default());
    let export = Export {
        title: &title,
        notation: args.format,
        is_condensed: args.condensed,
        has_labels: !args.no_labels,
    };
    let options = progress.follow(heading(number, None), &session.options(&args.effort));
    let destination = session.destination(args.output.as_deref().unwrap_or(Path::new("-")))?;
    session.catch_ctrl_c();
    let write = || -> Result<(), Unwritten> {
        let (world, drawn, options) = load(draft, &options).map_err(Halt::from)?;
        let budget = options.budget();
        let stored = explore((&world, &drawn), extent(args.ignore_win), &options, &budget, &states)?;
        progress.aside(|| warn_once(stored.faults.clone(), &mut Vec::new()));
        let findings = Findings::of(&stored, &budget)?;
        destination.write(|out| export.write(&stored, &findings, &budget, out))
    };
    match write() {
        Ok(()) => Ok(Exit::Answered),
        Err(Unwritten::Output(error)) => Ok(destination.excuse(&error).map(|()| Exit::Answered)?),
        Err(Unwritten::Halt(Halt::Failed(error))) => Err(error.into()),
        Err(Unwritten::Halt(Halt::Limit(limit))) => {
            progress
                .aside(|| output::remark(&format!("Level {number}: {}\n", refusal(&limit, states.get()))));
            Ok(Exit::Limit)
        }
    }
}
