//! `carom check`.

use std::sync::Arc;

use carom::unstable::text::{counted, printable};
use carom::unstable::{Entry, Halt, Source};
use carom::{Diagnostic, Puzzle, Severity};

use super::args::{Check, Findings};
use super::output::{self, remedy};
use super::{Exit, Session, Stop};

/// What has been found in one rule file and its levels.
#[derive(Default)]
struct Tally {
    errors: usize,
    warnings: usize,
    /// The levels at which a limit was reached.
    unchecked: usize,
    /// How many the file of levels holds.
    levels: Option<usize>,
}

pub fn run(session: &Session, args: &Check) -> Result<Exit, Stop> {
    let levels = args.levels.as_deref().map(|path| session.level_file(path)).transpose()?;
    let mut exit = Exit::Answered;
    for puzzle in &args.puzzles {
        let mut tally = Tally::default();
        tally.examine(session, puzzle, args, levels.as_ref())?;
        if args.format == Findings::Human {
            output::print(&format!("{}: {}\n", printable(puzzle), tally.summary()))?;
        }
        exit = exit.max(match (tally.errors, tally.unchecked) {
            (0, 0) => Exit::Answered,
            (0, _) => Exit::Limit,
            _ => Exit::Invalid,
        });
    }
    Ok(exit)
}

impl Tally {
    fn examine(
        &mut self,
        session: &Session,
        name: &str,
        args: &Check,
        levels: Option<&Arc<Source>>,
    ) -> Result<(), Stop> {
        let source = session.rule_file(name).map_err(carom::Error::from);
        let puzzle = match source
            .and_then(|source| Puzzle::from_source(source, args.settings.set.clone(), &session.files))
        {
            Ok(puzzle) => puzzle,
            Err(error) => return error.diagnostics().iter().try_for_each(|each| self.report(each, args)),
        };
        puzzle.warnings().iter().try_for_each(|each| self.report(each, args))?;
        puzzle.own_and_tested_entries().try_for_each(|entry| self.load(entry, session, args))?;
        let Some(mut entries) = levels.map(|text| puzzle.entries(text)) else { return Ok(()) };
        for (entry, count) in entries.by_ref().zip(1..) {
            self.levels = Some(count);
            self.load(entry, session, args)?;
        }
        entries.warnings().iter().try_for_each(|warning| self.report(warning, args))
    }

    fn load(&mut self, entry: Entry, session: &Session, args: &Check) -> Result<(), Stop> {
        let place = entry.place().clone();
        match entry.load(&session.limited(&args.limits)) {
            Ok(_) => {}
            Err(Halt::Invalid(error)) => self.report(&error, args)?,
            Err(Halt::Limit(limit)) => {
                self.unchecked += 1;
                output::remark(&printable(&format!(
                    "The level at {place:?} was not checked: {limit}{}.\n",
                    remedy(&limit)
                )));
            }
        }
        Ok(())
    }

    fn report(&mut self, diagnostic: &Diagnostic, args: &Check) -> Result<(), Stop> {
        match diagnostic.severity() {
            Severity::Error => self.errors += 1,
            _ => self.warnings += 1,
        }
        match args.format {
            Findings::Json => output::print(&output::json_line(diagnostic))?,
            Findings::Human => output::report(diagnostic),
        }
        Ok(())
    }

    fn summary(&self) -> String {
        let some = |count: usize, noun| (count > 0).then(|| counted(count, noun));
        let parts = [
            (self.errors + self.unchecked == 0).then(|| "ok".into()),
            some(self.errors, "error"),
            some(self.warnings, "warning"),
            self.levels.map(|count| counted(count, "level")),
            (self.unchecked > 0).then(|| format!("{} not checked", self.unchecked)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}
