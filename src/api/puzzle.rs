//! Loading rules, and reading levels with them.

use std::fmt;
use std::sync::Arc;

use super::{Error, Level};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::files::{self, Files};
use crate::level::{Draft, Drafts};
use crate::rules::Rules;

/// A rule file that has been checked. It is cheap to clone.
#[derive(Clone)]
pub struct Puzzle {
    source: Arc<Source>,
    settings: Vec<(String, String)>,
    pub(super) rules: Arc<Rules>,
    warnings: Arc<[Diagnostic]>,
}

impl Puzzle {
    /// The names that [`Puzzle::shipped`] takes.
    pub fn shipped_names() -> impl Iterator<Item = &'static str> {
        files::SHIPPED.iter().map(|&(name, _)| name)
    }

    /// One of the puzzles that come with carom.
    pub fn shipped(name: &str) -> Result<Self, Error> {
        Self::check(files::shipped(name)?, Vec::new())
    }

    /// Rules from a text. Files that it imports are looked for in the current folder.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::check(Source::new("rules", text.trim_start_matches('\u{feff}')), Vec::new())
    }

    /// Rules from a file. Files that it imports are looked for beside it. A browser lacks this.
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self, Error> {
        Self::check(Files::default().read_rules(path.as_ref())?, Vec::new())
    }

    /// The same rules with another value for a `param`, written as a rule file would.
    ///
    /// ```
    /// let longer = carom::Puzzle::shipped("marbles")?.with("tilts", 12)?;
    /// # Ok::<(), carom::Error>(())
    /// ```
    pub fn with(&self, name: &str, value: impl fmt::Display) -> Result<Self, Error> {
        let others = self.settings.iter().filter(|(other, _)| other != name).cloned();
        Self::check(Arc::clone(&self.source), others.chain([(name.into(), value.to_string())]).collect())
    }

    fn check(source: Arc<Source>, settings: Vec<(String, String)>) -> Result<Self, Error> {
        Self::from_source(source, settings, &Files::default())
    }

    /// Rules with other values for some `param`s. Files that they import are read through `files`.
    #[doc(hidden)]
    pub fn from_source(
        source: Arc<Source>,
        settings: Vec<(String, String)>,
        files: &Files,
    ) -> Result<Self, Error> {
        let checked = files.check(&source, &settings);
        match checked.rules {
            Some(rules) => {
                Ok(Self { source, settings, rules: Arc::new(rules), warnings: checked.diagnostics.into() })
            }
            None => Err(Error::invalid(checked.diagnostics)),
        }
    }

    /// What the rule file calls itself.
    pub fn title(&self) -> &str {
        &self.rules.title
    }

    /// What is legal in the rule file, and probably wrong.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The one level in a text.
    pub fn level(&self, text: &str) -> Result<Level, Error> {
        Level::load(&Draft::only(&self.rules, &Span::whole(&Source::new("level", text))))
    }

    /// The levels in the contents of a file, in any usual encoding. A bad one does not hide the next.
    pub fn levels<T: AsRef<[u8]>>(&self, contents: T) -> impl Iterator<Item = Result<Level, Error>> + use<T> {
        Drafts::new(&self.rules, &Source::decode("levels", contents.as_ref().into()))
            .map(|draft| Level::load(&draft))
    }

    /// The levels in the rule file itself.
    pub fn own_levels(&self) -> impl Iterator<Item = Result<Level, Error>> + use<> {
        Draft::own(&self.rules).map(|draft| Level::load(&draft))
    }
}

impl fmt::Debug for Puzzle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Puzzle").field("title", &self.title()).finish_non_exhaustive()
    }
}
