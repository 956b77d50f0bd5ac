//! The file system. A browser has none, and there only files that were handed over can be read.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

/// When a file was written, and its length. `None` if it is not there.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|about| Ok((about.modified()?, about.len()))).ok()
}

/// Reads files, and remembers which, so that it can tell when one changes.
#[derive(Default)]
pub struct Files {
    seen: Mutex<Vec<(PathBuf, Stamp)>>,
    /// What stands in for the file system.
    given: Option<Vec<(PathBuf, String)>>,
}

/// The path with each `.` and `..` worked out, as far as its text allows.
fn plain(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, part| {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(part),
        }
        plain
    })
}

impl Files {
    /// Paths and their texts, and no other files.
    pub fn of(given: impl IntoIterator<Item = (String, String)>) -> Self {
        let given = given.into_iter().map(|(path, text)| (plain(Path::new(&path)), text));
        Self { given: Some(given.collect()), ..Self::default() }
    }

    /// The contents, and the length that they should have.
    pub(crate) fn open(&self, path: &Path) -> io::Result<(Box<dyn Read + '_>, u64)> {
        let stamp = stamp(path);
        self.seen.lock().expect("no holder panics").push((path.into(), stamp));
        let Some(given) = &self.given else {
            return Ok((Box::new(File::open(path)?), stamp.map_or(0, |(_, length)| length)));
        };
        let (_, text) =
            given.iter().find(|(other, _)| *other == plain(path)).ok_or(io::ErrorKind::NotFound)?;
        Ok((Box::new(text.as_bytes()), text.len() as u64))
    }

    /// The files that were read, or looked for.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.seen.lock().expect("no holder panics").iter().map(|(path, _)| path.clone()).collect()
    }

    /// Whether a file has changed since it was read.
    pub fn have_changed(&self) -> bool {
        self.seen.lock().expect("no holder panics").iter().any(|(path, then)| stamp(path) != *then)
    }
}

/// Whether two paths lead to one file.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}
