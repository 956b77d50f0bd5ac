//! The files that a command writes. None is written in part, and no input is written over.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;

use super::Session;
use carom::Diagnostic;

/// Where a result is to go. It is made before the work, so that a bad path costs no search.
pub struct Destination {
    /// As the user wrote it.
    path: PathBuf,
    way: Way,
}

enum Way {
    Stdout,
    Stderr,
    /// A device, a pipe or an inherited descriptor, which is added to and stays what it is.
    Stream(File),
    /// A regular file, or the place for one, at the end of any symbolic links.
    Replace(PathBuf),
}

impl Session {
    /// `-` is standard output. Call it once the inputs are read.
    pub fn destination(&self, path: &Path) -> Result<Destination, Diagnostic> {
        if path == Path::new("-") {
            return Ok(Destination { path: path.into(), way: Way::Stdout });
        }
        // Opening a pipe to look at it might block.
        let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
        let target = handle(path);
        let is = |other: Option<Handle>| target.is_some() && other == target;
        let read = self.files.paths().into_iter().find(|input| is(handle(input)));
        let read = read.map(|input| format!("`{}`", input.display()));
        if let Some(input) = read.or_else(|| is(Handle::stdin().ok()).then(|| "standard input".into())) {
            let message =
                format!("`{}` can't be written: this command reads it, as {input}.", path.display());
            return Err(Diagnostic::error("unwritable-file", message)
                .with_help("An input is never overwritten: choose another name."));
        }
        let way = if is(Handle::stdout().ok()) {
            Ok(Way::Stdout)
        } else if is(Handle::stderr().ok()) {
            Ok(Way::Stderr)
        } else {
            Way::to(path)
        };
        Ok(Destination { path: path.into(), way: way.map_err(|error| unwritable(path, &error))? })
    }
}

impl Way {
    fn to(path: &Path) -> io::Result<Self> {
        let stream = || File::options().append(true).open(path).map(Self::Stream);
        match path.metadata() {
            Ok(old) if !old.is_file() => return stream(),
            // This takes in a cycle of links.
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ if path.to_string_lossy().ends_with(std::path::is_separator) => {
                return Err(ErrorKind::NotFound.into());
            }
            _ => {}
        }
        let mut real = std::path::absolute(path)?;
        loop {
            let folder = real.parent().unwrap_or(&real).canonicalize()?;
            if folder == Path::new("/dev/fd") || (folder.starts_with("/proc") && folder.ends_with("fd")) {
                return stream();
            }
            let Ok(next) = real.read_link() else { break };
            real = folder.join(next);
        }
        Replacement::begin(&real).map(|_trial| Self::Replace(real))
    }
}

impl Destination {
    pub fn write<E: From<io::Error>>(
        &self,
        write: impl FnOnce(&mut dyn Write) -> Result<(), E>,
    ) -> Result<(), E> {
        let buffered = |out: &mut dyn Write| {
            let mut out = BufWriter::new(out);
            write(&mut out)?;
            Ok(out.flush()?)
        };
        match &self.way {
            Way::Stdout => buffered(&mut io::stdout().lock()),
            Way::Stderr => buffered(&mut io::stderr().lock()),
            Way::Stream(file) => buffered(&mut &*file),
            Way::Replace(real) => {
                let mut replacement = Replacement::begin(real)?;
                buffered(replacement.draft())?;
                Ok(super::signals::uninterrupted(|| replacement.commit())?)
            }
        }
    }

    pub fn save(&self, text: &str) -> Result<(), Diagnostic> {
        self.write(|out| out.write_all(text.as_bytes())).or_else(|error| self.excuse(&error))
    }

    /// A reader that has seen enough is no fault. Any other error is.
    pub fn excuse(&self, error: &io::Error) -> Result<(), Diagnostic> {
        if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(unwritable(&self.path, error)) }
    }
}

/// New contents for a file, drafted elsewhere so that a full disk, a limit or a signal leaves the old ones whole.
enum Replacement {
    Rename(AtomicWriteFile),
    /// For a file that a rename would take from its owner or its other names, or whose folder is not ours.
    Copy {
        draft: File,
        old: File,
    },
}

impl Replacement {
    fn begin(real: &Path) -> io::Result<Self> {
        let Ok(about) = real.metadata() else { return AtomicWriteFile::open(real).map(Self::Rename) };
        if about.permissions().readonly() {
            return Err(ErrorKind::PermissionDenied.into());
        }
        let old = File::options().write(true).open(real)?;
        Ok(match AtomicWriteFile::open(real) {
            Ok(new) if stands_in_for(&new.as_file().metadata()?, &about) => Self::Rename(new),
            _ => Self::Copy { draft: tempfile::tempfile()?, old },
        })
    }

    fn draft(&mut self) -> &mut File {
        match self {
            Self::Rename(new) => new.as_file_mut(),
            Self::Copy { draft, .. } => draft,
        }
    }

    fn commit(self) -> io::Result<()> {
        let (mut draft, mut old) = match self {
            Self::Rename(new) => return new.commit(),
            Self::Copy { draft, old } => (draft, old),
        };
        // What needs more room goes first, since that can be taken back.
        let (end, length) = (old.seek(SeekFrom::End(0))?, draft.metadata()?.len());
        draft.seek(SeekFrom::Start(end))?;
        io::copy(&mut draft, &mut old).inspect_err(|_| drop(old.set_len(end)))?;
        draft.rewind().and(old.rewind())?;
        io::copy(&mut draft.take(end), &mut old)?;
        old.set_len(length).and_then(|()| old.sync_all())
    }
}

#[cfg(unix)]
fn stands_in_for(new: &fs::Metadata, old: &fs::Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    old.nlink() == 1 && (new.uid(), new.gid()) == (old.uid(), old.gid())
}

#[cfg(not(unix))]
fn stands_in_for(_: &fs::Metadata, _: &fs::Metadata) -> bool {
    true
}

/// Replaces the text of a regular file that was read.
pub fn rewrite(path: &Path, text: &str) -> Result<(), Diagnostic> {
    let real = path.canonicalize().map_err(|error| unwritable(path, &error))?;
    Destination { path: path.into(), way: Way::Replace(real) }.save(text)
}

/// Writes a file that must not exist yet, whole or not at all.
pub fn save_new(path: &Path, text: &str) -> Result<(), Diagnostic> {
    let mut file = File::create_new(path).map_err(|error| unwritable(path, &error))?;
    file.write_all(text.as_bytes()).map_err(|error| {
        _ = fs::remove_file(path);
        unwritable(path, &error)
    })
}

pub fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    let name = path.display();
    let why = match error.kind() {
        ErrorKind::AlreadyExists => {
            return Diagnostic::error("unwritable-file", format!("`{name}` exists already."))
                .with_help("It is never overwritten: choose another name.");
        }
        ErrorKind::NotFound => "there is no such folder".into(),
        ErrorKind::IsADirectory => "it is a folder".into(),
        kind => kind.to_string(),
    };
    Diagnostic::error("unwritable-file", format!("`{name}` can't be written: {why}."))
}
