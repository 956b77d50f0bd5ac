//! From the PUZZLE and LEVELS arguments to rules and levels.

use std::fs::File;
use std::io;
use std::iter::Peekable;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::args::{Effort, Levels, Limits, Settings};
use super::level_count::LevelCount;
use super::{Session, Stop, memory, output};
use carom::diagnostic::{Diagnostic, Source};
use carom::files;
use carom::level::{Draft, Drafts, Unloaded, counted};
use carom::rules::Rules;
use carom::solve::Options;

/// A level's number, from 1, and the level.
pub type Numbered = (usize, Draft);

/// At least one level. Each is looked for only when it is wanted, since a file may hold millions.
pub type Selected = Peekable<Box<dyn Iterator<Item = Numbered>>>;

/// Where levels come from. They can be gone through again and again.
pub enum Collection {
    Own(Arc<Rules>),
    Text(Arc<Rules>, Arc<Source>),
    /// A file that the memory allowed can't hold.
    Unread(Box<Draft>),
}

impl Collection {
    /// At least one.
    pub fn drafts(&self) -> Box<dyn Iterator<Item = Draft>> {
        match self {
            Self::Own(rules) => Box::new(Draft::own(rules)),
            Self::Text(rules, text) => Box::new(Drafts::new(rules, text)),
            Self::Unread(draft) => Box::new(std::iter::once(Draft::clone(draft))),
        }
    }
}

pub fn threads(asked: Option<NonZeroUsize>) -> usize {
    let wanted = asked.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from);
    wanted.min(memory::most_threads())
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

    pub fn level_file(&self, path: &Path) -> Result<Arc<Source>, Unloaded> {
        let budget = &memory::options().budget();
        if path != Path::new("-") {
            return self.files.read(path, budget);
        }
        // Standard input can be read only once, and a watched command runs again.
        static KEPT: OnceLock<Result<Arc<Source>, Unloaded>> = OnceLock::new();
        let read = || {
            files::read_all("standard input", io::stdin().lock(), redirected_length().unwrap_or(0), budget)
        };
        if self.is_watched { KEPT.get_or_init(read).clone() } else { read() }
    }

    /// The levels that the arguments select. Those after the last are not even looked for.
    pub fn levels(&self, args: &Levels) -> Result<(Arc<Rules>, Selected), Stop> {
        let ((rules, all), wanted) = (self.collection(args)?, args.level.clone().unwrap_or(1..=usize::MAX));
        let mut drafts = match all {
            Collection::Text(..) => Box::new(LevelCount::new(&rules).over(all.drafts())),
            _ => all.drafts(),
        }
        .peekable();
        let found = (1..*wanted.start()).map_while(|_| drafts.next_if(|draft| !draft.is_unread())).count();
        let numbered: Box<dyn Iterator<Item = Numbered>> = Box::new(wanted.clone().zip(drafts));
        let mut selected = numbered.peekable();
        if selected.peek().is_none() {
            return Err(no_such_level(*wanted.start(), found).into());
        }
        Ok((rules, selected))
    }

    /// The first level that the arguments select, for a command that takes only one.
    pub fn one_level(&self, args: &Levels) -> Result<(Arc<Rules>, Numbered), Stop> {
        let (rules, mut levels) = self.levels(args)?;
        let (number, draft) = levels.next().expect("some level is selected");
        if let count @ 2.. = 1 + levels.count() {
            output::remark(&format!(
                "Taking only level {number}, the first of {count}. `--level` picks another.\n"
            ));
        }
        Ok((rules, (number, draft)))
    }

    /// All the levels, whichever the arguments select.
    pub fn collection(&self, args: &Levels) -> Result<(Arc<Rules>, Collection), Stop> {
        check_order(args)?;
        let rules = self.rules(&args.puzzle, &args.settings)?;

        let file = args.file.as_deref().or_else(|| redirected_length().map(|_| Path::new("-")));
        let all = match file {
            Some(file) => match self.level_file(file) {
                Ok(text) => Collection::Text(Arc::clone(&rules), text),
                Err(Unloaded::Invalid(error)) => return Err(error.into()),
                Err(Unloaded::Limit(_)) => {
                    output::remark(
                        "The file of levels is larger than the memory allowed, so none of them is read.\n",
                    );
                    Collection::Unread(Box::new(Draft::unread(&rules, &file.to_string_lossy())))
                }
            },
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
                Collection::Own(Arc::clone(&rules))
            }
        };
        Ok((rules, all))
    }

    pub fn options(&self, effort: &Effort) -> Options {
        Options {
            threads: threads(effort.threads),
            bounds: !effort.no_bounds,
            verify: effort.verify,
            ..self.limited(&effort.limits)
        }
    }

    pub fn limited(&self, &Limits { timeout, max_states, .. }: &Limits) -> Options {
        Options { timeout, max_states, interrupt: Some(Arc::clone(&self.interrupt)), ..memory::options() }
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
