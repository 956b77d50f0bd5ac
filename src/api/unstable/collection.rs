//! Reading texts, and finding levels in them without yet loading any.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use crate::api::{Level, Options, Puzzle};
use crate::budget::Halt;
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::files::{Files, read_all};
use crate::level::{self, Draft, Drafts, LevelCount};

impl Source {
    /// A file, if the options' memory can hold it.
    pub fn open(path: &Path, files: &Files, options: &Options) -> Result<Arc<Self>, Halt> {
        files.read(path, &options.0.budget())
    }

    /// All of a stream, whose length may be known.
    pub fn read(
        name: &str,
        from: impl Read,
        length: Option<u64>,
        options: &Options,
    ) -> Result<Arc<Self>, Halt> {
        read_all(name, from, length.unwrap_or(0), &options.0.budget())
    }
}

/// A level that has been found and not yet loaded, which is cheap.
#[derive(Clone)]
pub struct Entry(Draft);

/// The levels of a text. There is at least one: if the text has none, one that says so as it is loaded.
pub struct Entries {
    drafts: Drafts,
    count: LevelCount,
}

#[doc(hidden)]
impl Puzzle {
    pub fn entries(&self, text: &Arc<Source>) -> Entries {
        Entries { drafts: Drafts::new(&self.rules, text), count: LevelCount::new(&self.rules) }
    }

    /// The levels in the rule file itself.
    pub fn own_entries(&self) -> impl Iterator<Item = Entry> + use<> {
        Draft::own(&self.rules).map(Entry)
    }

    /// Those, and the levels that its tests start from.
    pub fn own_and_tested_entries(&self) -> impl Iterator<Item = Entry> {
        Draft::own_and_tested(&self.rules).map(Entry)
    }

    /// Stands for all the levels of a text that is too large to be read.
    pub fn unread_entry(&self, name: &str) -> Entry {
        Entry(Draft::unread(&self.rules, name))
    }
}

impl Entries {
    /// After the last: about lines that were passed over, and a count of levels that is not true.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.drafts.warnings.iter().cloned().chain(self.count.warning()).collect()
    }
}

impl Iterator for Entries {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        self.drafts.next().inspect(|draft| self.count.note(draft)).map(Entry)
    }
}

impl Entry {
    pub fn title(&self) -> Option<&str> {
        self.0.title.as_deref()
    }

    pub fn place(&self) -> &Span {
        &self.0.span
    }

    pub fn is_unread(&self) -> bool {
        self.0.is_unread()
    }

    /// The level, and the options with the time that this took taken off.
    pub fn load(self, options: &Options) -> Result<(Level, Options), Halt> {
        let budget = options.0.budget();
        let level = self.0.load(&budget)?;
        // The text may take as much memory as the board, so the level does not keep it.
        let span = Span::whole(&Source::new(&level.span.source.name, ""));
        let left = options.clone().limits(budget.time_left(), budget.max_states);
        Ok((Level(Arc::new(level::Level { span, ..level })), left))
    }
}
