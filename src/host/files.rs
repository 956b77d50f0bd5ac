//! The file system. A browser has none, and there every file is unreadable.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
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
}

impl Files {
    /// The contents, and the length that they should have.
    pub(crate) fn open(&self, path: &Path) -> io::Result<(impl Read + use<>, u64)> {
        let stamp = stamp(path);
        self.seen.lock().expect("no holder panics").push((path.into(), stamp));
        Ok((File::open(path)?, stamp.map_or(0, |(_, length)| length)))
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
