//! From the PUZZLE and LEVELS arguments to rules and levels.

use std::fs::File;
use std::io;
use std::iter::Peekable;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use carom::unstable::text::counted;
use carom::unstable::{Entries, Entry, Halt, Source, is_path, shipped};
use carom::{Diagnostic, Options, Puzzle};

use super::args::{Effort, Levels, Limits, Settings};
use super::{Session, Stop, memory, output};

/// A level's number, from 1, and the level.
pub type Numbered = (usize, Entry);

/// At least one level. Each is looked for only when it is wanted, since a file may hold millions.
pub type Selected = Peekable<Box<dyn Iterator<Item = Numbered>>>;

/// Where levels come from. They can be gone through again and again.
pub enum Collection {
    Own(Puzzle),
    Text(Puzzle, Arc<Source>),
    /// A file that the memory allowed can't hold.
    Unread(Box<Entry>),
}

impl Collection {
    /// At least one.
    pub fn entries(&self) -> Box<dyn Iterator<Item = Entry>> {
        match self {
            Self::Own(puzzle) => Box::new(puzzle.own_entries()),
            Self::Text(puzzle, text) => Box::new(puzzle.entries(text)),
            Self::Unread(entry) => Box::new(std::iter::once(Entry::clone(entry))),
        }
    }
}

pub fn threads(asked: Option<NonZeroUsize>) -> usize {
    let wanted = asked.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from);
    wanted.min(memory::most_threads())
}

impl Session {
    pub fn rule_file(&self, puzzle: &str) -> Result<Arc<Source>, Diagnostic> {
        if is_path(puzzle) {
            return self.files.read_rules(Path::new(puzzle));
        }
        shipped(puzzle).or_else(|error| match format!("{puzzle}.carom") {
            _ if Path::new(puzzle).is_file() => self.files.read_rules(Path::new(puzzle)),
            file if Path::new(&file).is_file() => {
                Err(error.with_help(format!("For the file of that name, write `{file}`.")))
            }
            _ => Err(error),
        })
    }

    /// Reports any warnings.
    pub fn puzzle(&self, name: &str, settings: &Settings) -> Result<Puzzle, Stop> {
        let puzzle = Puzzle::from_source(self.rule_file(name)?, settings.set.clone(), &self.files)?;
        puzzle.warnings().iter().for_each(output::report);
        Ok(puzzle)
    }

    pub fn level_file(&self, path: &Path) -> Result<Arc<Source>, Halt> {
        let options = &memory::options();
        if path != Path::new("-") {
            return Source::open(path, &self.files, options);
        }
        // Standard input can be read only once, and a watched command runs again.
        static KEPT: OnceLock<Result<Arc<Source>, Halt>> = OnceLock::new();
        let read = || Source::read("standard input", io::stdin().lock(), redirected_length(), options);
        if self.is_watched { KEPT.get_or_init(read).clone() } else { read() }
    }

    /// The levels that the arguments select. Those after the last are not even looked for.
    pub fn levels(&self, args: &Levels) -> Result<(Puzzle, Selected), Stop> {
        let ((puzzle, all), wanted) = (self.collection(args)?, args.level.clone().unwrap_or(1..=usize::MAX));
        let mut entries = match &all {
            Collection::Text(puzzle, text) => Box::new(with_warnings(puzzle.entries(text))),
            _ => all.entries(),
        }
        .peekable();
        let found = (1..*wanted.start()).map_while(|_| entries.next_if(|entry| !entry.is_unread())).count();
        let numbered: Box<dyn Iterator<Item = Numbered>> = Box::new(wanted.clone().zip(entries));
        let mut selected = numbered.peekable();
        if selected.peek().is_none() {
            return Err(no_such_level(*wanted.start(), found).into());
        }
        Ok((puzzle, selected))
    }

    /// The first level that the arguments select, for a command that takes only one.
    pub fn one_level(&self, args: &Levels) -> Result<(Puzzle, Numbered), Stop> {
        let (puzzle, mut levels) = self.levels(args)?;
        let (number, entry) = levels.next().expect("some level is selected");
        if let count @ 2.. = 1 + levels.count() {
            output::remark(&format!(
                "Taking only level {number}, the first of {count}. `--level` picks another.\n"
            ));
        }
        Ok((puzzle, (number, entry)))
    }

    /// All the levels, whichever the arguments select.
    pub fn collection(&self, args: &Levels) -> Result<(Puzzle, Collection), Stop> {
        check_order(args)?;
        let puzzle = self.puzzle(&args.puzzle, &args.settings)?;

        let file = args.file.as_deref().or_else(|| redirected_length().map(|_| Path::new("-")));
        let all = match file {
            Some(file) => match self.level_file(file) {
                Ok(text) => Collection::Text(puzzle.clone(), text),
                Err(Halt::Invalid(error)) => return Err(error.into()),
                Err(Halt::Limit(_)) => {
                    output::remark(
                        "The file of levels is larger than the memory allowed, so none of them is read.\n",
                    );
                    Collection::Unread(Box::new(puzzle.unread_entry(&file.to_string_lossy())))
                }
            },
            None if puzzle.own_entries().next().is_none() => {
                let error =
                    Diagnostic::error("no-level", format!("`{}` has no levels of its own.", args.puzzle));
                return Err(error
                    .with_help(
                        "Name a file of levels, or `-` for standard input, or add a `level` to the rule file.",
                    )
                    .into());
            }
            None => {
                output::remark(
                    "Using the rule file's own levels. For others, name a file, or `-` for standard input.\n",
                );
                Collection::Own(puzzle.clone())
            }
        };
        Ok((puzzle, all))
    }

    pub fn options(&self, effort: &Effort) -> Options {
        self.limited(&effort.limits)
            .threads(threads(effort.threads))
            .bounds(!effort.no_bounds)
            .verify(effort.verify)
            .disable(effort.disable_pass.iter().copied())
            .executor(effort.executor)
    }

    pub fn limited(&self, limits: &Limits) -> Options {
        memory::options().limits(limits.timeout, limits.max_states).interrupt(Arc::clone(&self.interrupt))
    }
}

/// Gives the warnings about a file after its last level.
fn with_warnings(mut entries: Entries) -> impl Iterator<Item = Entry> {
    std::iter::from_fn(move || {
        let entry = entries.next();
        if entry.is_none() {
            entries.warnings().iter().for_each(output::report);
        }
        entry
    })
    .fuse()
}

pub fn no_such_level(number: usize, count: usize) -> Diagnostic {
    Diagnostic::error("no-level", format!("There is no level {number}."))
        .with_help(format!("The file holds {}.", counted(count, "level")))
}

fn check_order(args: &Levels) -> Result<(), Diagnostic> {
    let is_puzzle = |name: &str| {
        name.ends_with(".carom")
            || (Puzzle::shipped_names().any(|each| each == name) && !Path::new(name).is_file())
    };
    match args.file.as_deref().and_then(Path::to_str) {
        Some(file) if is_puzzle(file) && !is_puzzle(&args.puzzle) => {
            Err(Diagnostic::error("bad-call", "The puzzle comes first, and the levels second.")
                .with_help(format!("Write `{file} {}`.", args.puzzle)))
        }
        _ => Ok(()),
    }
}

/// The length of standard input, if it is a regular file. A pipe that was merely inherited might never end.
fn redirected_length() -> Option<u64> {
    #[cfg(not(windows))]
    let handle = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned();
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned();
    File::from(handle.ok()?).metadata().ok().filter(|about| about.is_file()).map(|about| about.len())
}
