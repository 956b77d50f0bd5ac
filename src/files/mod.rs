//! Where texts come from: the shipped puzzles, files, and the imports between them.

mod shipped;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

pub use shipped::SHIPPED;

use crate::budget::{Budget, Limit};
use crate::check::{Checked, check};
use crate::diagnostic::{Diagnostic, Source, nearest};
use crate::level::Unloaded;
use crate::syntax::MAX_FILE_BYTES;

/// No text is read past this many bytes.
const LARGEST_FILE: u64 = 1 << 30;

/// When a file was written, and its length. `None` if it is not there.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|about| Ok((about.modified()?, about.len()))).ok()
}

/// Reads files, and remembers which, so that it can tell when one changes.
#[derive(Default)]
pub struct Files {
    seen: Mutex<Vec<(PathBuf, Stamp)>>,
}

impl Files {
    #[cfg(feature = "cli")]
    pub fn read(&self, path: &Path, budget: &Budget) -> Result<Arc<Source>, Unloaded> {
        self.read_start(path, u64::MAX, budget)
    }

    /// Stops once there is more than the parser takes, in any encoding.
    pub fn read_rules(&self, path: &Path) -> Result<Arc<Source>, Diagnostic> {
        self.read_start(path, 3 * MAX_FILE_BYTES as u64, &Budget::unlimited()).map_err(|unloaded| {
            match unloaded {
                Unloaded::Invalid(error) => error,
                Unloaded::Limit(_) => {
                    unreadable(&path.display().to_string(), &io::ErrorKind::OutOfMemory.into())
                }
            }
        })
    }

    fn read_start(&self, path: &Path, most: u64, budget: &Budget) -> Result<Arc<Source>, Unloaded> {
        let (name, stamp) = (path.display().to_string(), stamp(path));
        self.seen.lock().expect("no holder panics").push((path.into(), stamp));
        let file = std::fs::File::open(path).map_err(|error| unreadable(&name, &error))?;
        read_all(&name, file.take(most), stamp.map_or(0, |(_, length)| length.min(most)), budget)
    }

    #[cfg(feature = "cli")]
    pub fn are_any(&self) -> bool {
        !self.seen.lock().expect("no holder panics").is_empty()
    }

    /// The files that were read, or looked for.
    #[cfg(feature = "cli")]
    pub fn paths(&self) -> Vec<PathBuf> {
        self.seen.lock().expect("no holder panics").iter().map(|(path, _)| path.clone()).collect()
    }

    /// Whether a file has changed since it was read.
    #[cfg(feature = "cli")]
    pub fn have_changed(&self) -> bool {
        self.seen.lock().expect("no holder panics").iter().any(|(path, then)| stamp(path) != *then)
    }

    /// Checks a rule file. Files that it imports are looked for beside the path that is its name.
    pub fn check(&self, source: &Arc<Source>, settings: &[(String, String)]) -> Checked {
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
            let real = path.canonicalize().ok();
            let same =
                known.iter().find(|each| real.is_some() && Path::new(&each.name).canonicalize().ok() == real);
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
) -> Result<Arc<Source>, Unloaded> {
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
