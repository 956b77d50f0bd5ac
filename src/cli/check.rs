//! `carom check`.

use std::sync::Arc;

use super::args::{Check, Findings};
use super::{Exit, Session, Stop, output};
use crate::diagnostic::{Diagnostic, Severity, Span, printable};
use crate::level::{Draft, Reader, Unloaded, counted};

pub fn run(session: &Session, args: &Check) -> Result<Exit, Stop> {
    let levels = args.levels.as_deref().map(|path| session.level_file(path)).transpose()?;
    let levels = levels.as_ref().map(Span::whole);
    let mut exit = Exit::Answered;
    for puzzle in &args.puzzles {
        let (diagnostics, level_count) = examine(session, puzzle, args, levels.as_ref());
        let errors = diagnostics.iter().filter(|each| each.severity() == Severity::Error).count();
        if errors > 0 {
            exit = Exit::Invalid;
        }
        if args.format == Findings::Json {
            diagnostics
                .iter()
                .try_for_each(|each| output::print(&format!("{}\n", output::diagnostic_json(each))))?;
            continue;
        }
        diagnostics.iter().for_each(output::report);
        let mut parts = vec![if errors == 0 { "ok".into() } else { counted(errors, "error") }];
        parts.extend((diagnostics.len() > errors).then(|| counted(diagnostics.len() - errors, "warning")));
        parts.extend(level_count.map(|count| counted(count, "level")));
        output::print(&format!("{}: {}\n", printable(puzzle), parts.join(", ")))?;
    }
    Ok(exit)
}

/// What is wrong with a rule file and the levels in it, and if there is a file of levels, how many it holds.
fn examine(
    session: &Session,
    puzzle: &str,
    args: &Check,
    levels: Option<&Span>,
) -> (Vec<Diagnostic>, Option<usize>) {
    let checked = match session.rule_file(puzzle) {
        Ok(source) => session.files.check(&source, &args.settings.set),
        Err(error) => return (vec![error], None),
    };
    let mut diagnostics = checked.diagnostics;
    let Some(rules) = checked.rules.map(Arc::new) else { return (diagnostics, None) };
    let budget =
        crate::budget::Budget { interrupt: Some(Arc::clone(&session.interrupt)), ..Default::default() };
    let mut load = |draft: Draft| match draft.load(&budget) {
        Ok(_) => {}
        Err(Unloaded::Invalid(error)) => diagnostics.push(error),
        Err(Unloaded::Limit(limit)) => {
            diagnostics.push(
                Diagnostic::error("level-setup", "The rules can't be set up on this level.")
                    .with_label(&draft.span, limit.to_string()),
            );
        }
    };
    Draft::own(&rules)
        .chain(rules.notes.tests.iter().map(|test| Draft::only(&rules, &test.level)))
        .for_each(&mut load);
    let count = levels.map(|text| Reader::new(&rules, text).map(&mut load).count());
    (diagnostics, count)
}
