//! From the PUZZLE and LEVELS arguments to rules and levels.

use std::fs::File;
use std::io;
use std::iter::Peekable;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::args::{Effort, Levels, Limits, Settings};
use super::level_count::LevelCount;
use super::{Session, Stop, output};
use crate::diagnostic::{Diagnostic, Source};
use crate::files;
use crate::level::{Draft, Drafts, counted};
use crate::rules::Rules;
use crate::solve::Options;

/// A level's number, from 1, and the level.
pub type Numbered = (usize, Draft);

/// At least one level. Each is looked for only when it is wanted, since a file may hold millions.
pub type Selected = Peekable<Box<dyn Iterator<Item = Numbered>>>;

/// About what the program takes before it does anything.
const PROCESS_BYTES: u64 = 6 << 20;

/// What a limit on memory leaves for work. One that is too small for the program itself leaves half.
pub fn beside_process(max_memory: u64) -> u64 {
    max_memory - PROCESS_BYTES.min(max_memory / 2)
}

pub fn threads(asked: Option<NonZeroUsize>) -> usize {
    asked.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from)
}

impl Session {
    pub fn rule_file(&self, puzzle: &str) -> Result<Arc<Source>, Diagnostic> {
        if files::is_path(puzzle) {
            return self.files.read_rules(Path::new(puzzle));
        }
        files::shipped(puzzle).or_else(|error| match format!("{puzzle}.carom") {
            _ if Path::new(puzzle).is_file() => self.files.read_rules(Path::new(puzzle)),
            file if Path::new(&file).is_file() => {
                Err(error.with_help(format!("For the file of that name, write `{file}`.")))
            }
            _ => Err(error),
        })
    }

    /// Reports any warnings.
    pub fn rules(&self, puzzle: &str, settings: &Settings) -> Result<Arc<Rules>, Stop> {
        let checked = self.files.check(&self.rule_file(puzzle)?, &settings.set);
        let Some(rules) = checked.rules else { return Err(Stop::Invalid(checked.diagnostics)) };
        checked.diagnostics.iter().for_each(output::report);
        Ok(Arc::new(rules))
    }

    pub fn level_file(&self, path: &Path) -> Result<Arc<Source>, Diagnostic> {
        if path != Path::new("-") {
            return self.files.read(path);
        }
        // Standard input can be read only once, and a watched command runs again.
        static KEPT: OnceLock<Result<Arc<Source>, Diagnostic>> = OnceLock::new();
        let read = || files::read_all("standard input", io::stdin().lock(), redirected_length().unwrap_or(0));
        if self.is_watched { KEPT.get_or_init(read).clone() } else { read() }
    }

    /// The levels in a file. It is not read if it alone would take more memory than is allowed.
    pub fn drafts(
        &self,
        rules: &Arc<Rules>,
        path: &Path,
        limits: &Limits,
    ) -> Result<Box<dyn Iterator<Item = Draft>>, Diagnostic> {
        let length = if path == Path::new("-") {
            redirected_length()
        } else {
            path.metadata().ok().map(|about| about.len())
        };
        if length.zip(limits.max_memory).is_some_and(|(length, most)| length > beside_process(most)) {
            output::remark(
                "The file of levels is larger than the memory allowed, so none of them is read.\n",
            );
            return Ok(Box::new(std::iter::once(Draft::unread(rules, &path.to_string_lossy()))));
        }
        Ok(Box::new(LevelCount::new(rules).over(Drafts::new(rules, &self.level_file(path)?))))
    }

    /// The levels that the arguments select. Those after the last are not even looked for.
    pub fn levels(&self, args: &Levels, limits: &Limits) -> Result<(Arc<Rules>, Selected), Stop> {
        self.levels_within(args, &args.level.clone().unwrap_or(1..=usize::MAX), limits)
    }

    /// The first level that the arguments select, for a command that takes only one.
    pub fn one_level(&self, args: &Levels, limits: &Limits) -> Result<(Arc<Rules>, Numbered), Stop> {
        let (rules, mut levels) = self.levels(args, limits)?;
        let (number, draft) = levels.next().expect("some level is selected");
        if let count @ 2.. = 1 + levels.count() {
            output::remark(&format!(
                "Taking only level {number}, the first of {count}. `--level` picks another.\n"
            ));
        }
        Ok((rules, (number, draft)))
    }

    pub fn levels_within(
        &self,
        args: &Levels,
        wanted: &RangeInclusive<usize>,
        limits: &Limits,
    ) -> Result<(Arc<Rules>, Selected), Stop> {
        check_order(args)?;
        let rules = self.rules(&args.puzzle, &args.settings)?;

        let file = args.file.as_deref().or_else(|| redirected_length().map(|_| Path::new("-")));
        let drafts = match file {
            Some(file) => self.drafts(&rules, file, limits)?,
            None if rules.notes.levels.is_empty() => {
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
                Box::new(Draft::own(&rules))
            }
        };
        let mut drafts = drafts.peekable();
        let found = (1..*wanted.start()).map_while(|_| drafts.next_if(|draft| !draft.is_unread())).count();
        let numbered: Box<dyn Iterator<Item = Numbered>> = Box::new(wanted.clone().zip(drafts));
        let mut selected = numbered.peekable();
        if selected.peek().is_none() {
            return Err(no_such_level(*wanted.start(), found).into());
        }
        Ok((rules, selected))
    }

    pub fn options(&self, effort: &Effort) -> Options {
        Options {
            threads: threads(effort.threads),
            bounds: !effort.no_bounds,
            ..self.limited(&effort.limits)
        }
    }

    pub fn limited(&self, &Limits { timeout, max_states, max_memory }: &Limits) -> Options {
        Options {
            timeout,
            max_states,
            max_memory: max_memory.map(beside_process),
            interrupt: Some(Arc::clone(&self.interrupt)),
            ..Options::default()
        }
    }
}

pub fn no_such_level(number: usize, count: usize) -> Diagnostic {
    Diagnostic::error("no-level", format!("There is no level {number}."))
        .with_help(format!("The file holds {}.", counted(count, "level")))
}

fn check_order(args: &Levels) -> Result<(), Diagnostic> {
    let is_puzzle = |name: &str| {
        name.ends_with(".carom")
            || (files::SHIPPED.iter().any(|&(each, _)| each == name) && !Path::new(name).is_file())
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
