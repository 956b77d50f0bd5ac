//! Where texts come from: the shipped puzzles, files, and the imports between them.

mod shipped;

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

pub use shipped::{REWORDED, SHIPPED};

use crate::budget::{Budget, Halt, Limit};
use crate::check::{Checked, check};
use crate::diagnostic::{Diagnostic, Source, nearest};
pub use crate::host::Files;
use crate::host::is_same_file;
use crate::syntax::MAX_FILE_BYTES;

/// No text is read past this many bytes.
const LARGEST_FILE: u64 = 1 << 30;

impl Files {
    pub(crate) fn read(&self, path: &Path, budget: &Budget) -> Result<Arc<Source>, Halt> {
        self.read_start(path, u64::MAX, budget)
    }

    /// Stops once there is more than the parser takes, in any encoding.
    pub fn read_rules(&self, path: &Path) -> Result<Arc<Source>, Diagnostic> {
        self.read_start(path, 3 * MAX_FILE_BYTES as u64, &Budget::unlimited()).map_err(|unloaded| {
            match unloaded {
                Halt::Invalid(error) => error,
                Halt::Limit(_) => unreadable(&path.display().to_string(), &io::ErrorKind::OutOfMemory.into()),
            }
        })
    }

    fn read_start(&self, path: &Path, most: u64, budget: &Budget) -> Result<Arc<Source>, Halt> {
        let name = path.display().to_string();
        let (file, length) = self.open(path).map_err(|error| unreadable(&name, &error))?;
        read_all(&name, file.take(most), length.min(most), budget)
    }

    /// Checks a rule file. Files that it imports are looked for beside the path that is its name.
    pub(crate) fn check(&self, source: &Arc<Source>, settings: &[(String, String)]) -> Checked {
        // A file keeps the name by which it was first reached, so that a cycle can be seen.
        let mut known = vec![Arc::clone(source)];
        check(source, settings, &mut |wanted, importer| {
            if !is_path(wanted) {
                return shipped(wanted).map_err(|error| match nearest_shipped(wanted) {
                    Some(_) => format!("{} {}", error.message(), error.help().unwrap_or_default()),
                    None => format!("{} To import a file, write \"./{wanted}.carom\".", error.message()),
                });
            }
            let folder = Path::new(&importer.name).parent().unwrap_or(Path::new(""));
            let path = folder.join(wanted.strip_prefix("./").unwrap_or(wanted));
            let same = known.iter().find(|each| is_same_file(&path, Path::new(&each.name)));
            if let Some(same) = same {
                return Ok(Arc::clone(same));
            }
            let source = self.read_rules(&path).map_err(|error| error.message)?;
            known.push(Arc::clone(&source));
            Ok(source)
        })
    }
}

/// Whether a puzzle's name is that of a file, and not of a shipped puzzle.
pub fn is_path(name: &str) -> bool {
    name.contains(['/', '\\', '.'])
}

fn nearest_shipped(name: &str) -> Option<&'static str> {
    nearest(name, SHIPPED.iter().map(|&(name, _)| name))
}

pub fn shipped(name: &str) -> Result<Arc<Source>, Diagnostic> {
    let found = SHIPPED.iter().find(|&&(each, _)| each == name);
    found.map(|&(name, text)| Source::new(name, text)).ok_or_else(|| {
        let help = nearest_shipped(name)
            .map_or_else(|| "`carom list` names them all.".into(), |near| format!("Did you mean `{near}`?"));
        Diagnostic::error("unknown-puzzle", format!("No shipped puzzle is called `{name}`.")).with_help(help)
    })
}

pub fn read_all(
    name: &str,
    mut from: impl Read,
    expected_length: u64,
    budget: &Budget,
) -> Result<Arc<Source>, Halt> {
    let (mut bytes, mut more) = (Vec::new(), expected_length + 1);
    loop {
        let length = bytes.len() as u64 + more;
        if length - 1 > LARGEST_FILE {
            let error = Diagnostic::error("unreadable-file", format!("`{name}` is too large."));
            return Err(error.with_help("A file may have at most 1 GiB: split it.").into());
        }
        budget.allow_memory(length)?;
        bytes.try_reserve_exact(more as usize).map_err(|_| Limit::Memory)?;
        if bytes.is_empty() {
            crate::host::ask_for_huge(bytes.spare_capacity_mut());
        }
        from.by_ref().take(more).read_to_end(&mut bytes).map_err(|error| unreadable(name, &error))?;
        if (bytes.len() as u64) < length {
            break;
        }
        // A pipe has no length. Small steps waste little of the limit.
        more = (length / 8).max(1 << 16).min(LARGEST_FILE + 1 - length).max(1);
    }
    // Text in any other encoding is copied as it is decoded.
    if !str::from_utf8(&bytes).is_ok_and(|text| !text.starts_with('\u{feff}')) {
        budget.allow_memory(2 * bytes.len() as u64)?;
    }
    Ok(Source::decode(name, bytes))
}

fn unreadable(name: &str, error: &io::Error) -> Diagnostic {
    let why = match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".into(),
        io::ErrorKind::IsADirectory => "it is a folder".into(),
        kind => kind.to_string(),
    };
    Diagnostic::error("unreadable-file", format!("`{name}` can't be read: {why}."))
}
