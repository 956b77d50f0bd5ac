//! `carom fmt`.

use std::path::{Path, PathBuf};

use super::{Exit, Session, Stop, destination, output};
use carom::unstable::format;
use carom::unstable::text::printable;

pub fn run(session: &Session, files: &[PathBuf], only_check: bool) -> Result<Exit, Stop> {
    let mut exit = Exit::Answered;
    for path in files {
        exit = exit.max(match lay_out(session, path, only_check) {
            Err(Stop::Invalid(diagnostics)) => {
                diagnostics.iter().for_each(output::report);
                Exit::Invalid
            }
            result => result?,
        });
    }
    Ok(exit)
}

fn lay_out(session: &Session, path: &Path, only_check: bool) -> Result<Exit, Stop> {
    let source = session.level_file(path)?;
    let text = format(&source).map_err(Stop::Invalid)?;
    if only_check && text != source.text {
        output::print(&format!("{}\n", printable(&source.name)))?;
        return Ok(Exit::Refuted);
    } else if !only_check && (path == Path::new("-") || !path.is_file()) {
        // A pipe has nothing to rewrite.
        output::print_file(&text)?;
    } else if text != source.text {
        destination::rewrite(path, &text)?;
    }
    Ok(Exit::Answered)
}
