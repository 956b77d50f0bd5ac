//! `carom fmt`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Exit, Session, Stop, output};
use crate::diagnostic::{Diagnostic, printable};
use crate::syntax::format;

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
    } else if !only_check && path == Path::new("-") {
        output::print(&text)?;
    } else if text != source.text {
        replace(path, &text).map_err(|error| {
            Diagnostic::error(
                "unwritable-file",
                format!("`{}` can't be written: {}.", source.name, error.kind()),
            )
            .with_help("It has been left as it was.")
        })?;
    }
    Ok(Exit::Answered)
}

/// Writes beside the file and then renames, so that a full disk or a crash leaves the old text whole.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let real = path.canonicalize()?;
    let about = real.metadata()?;
    if about.permissions().readonly() || !about.is_file() {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let mut file = tempfile::NamedTempFile::new_in(real.parent().unwrap_or(&real))?;
    file.write_all(text.as_bytes())?;
    file.as_file().set_permissions(about.permissions())?;
    file.as_file().sync_all()?;
    file.persist(&real).map(drop).map_err(|failure| failure.error)
}
