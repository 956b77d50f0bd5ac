//! `carom check`.

use std::sync::Arc;

use super::args::{Check, Findings};
use super::level_count::LevelCount;
use super::solve::remedy;
use super::{Exit, Session, Stop, output};
use carom::diagnostic::{Diagnostic, Severity, Source, printable};
use carom::level::{Draft, Drafts, Unloaded, counted};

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
        puzzle: &str,
        args: &Check,
        levels: Option<&Arc<Source>>,
    ) -> Result<(), Stop> {
        let checked = match session.rule_file(puzzle) {
            Ok(source) => session.files.check(&source, &args.settings.set),
            Err(error) => return self.report(&error, args),
        };
        checked.diagnostics.iter().try_for_each(|each| self.report(each, args))?;
        let Some(rules) = checked.rules.map(Arc::new) else { return Ok(()) };
        Draft::own_and_tested(&rules).try_for_each(|draft| self.load(&draft, session, args))?;
        let mut promise = LevelCount::new(&rules);
        for (draft, count) in levels.into_iter().flat_map(|text| Drafts::new(&rules, text)).zip(1..) {
            self.levels = Some(count);
            promise.note(&draft);
            self.load(&draft, session, args)?;
        }
        promise.warning().map_or(Ok(()), |warning| self.report(&warning, args))
    }

    fn load(&mut self, draft: &Draft, session: &Session, args: &Check) -> Result<(), Stop> {
        match draft.load(&session.limited(&args.limits).budget()) {
            Ok(_) => {}
            Err(Unloaded::Invalid(error)) => self.report(&error, args)?,
            Err(Unloaded::Limit(limit)) => {
                self.unchecked += 1;
                output::remark(&printable(&format!(
                    "The level at {:?} was not checked: {limit}{}.\n",
                    draft.span,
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
            Findings::Json => output::print(&output::json_line(&output::diagnostic_json(diagnostic)))?,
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
