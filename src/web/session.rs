//! What is kept from one request to the next. It only saves time: each request says all that it is about.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::api::unstable::editor::Document;
use crate::api::unstable::game::Table;
use crate::api::unstable::host::Files;
use crate::api::unstable::{Exceeded, Halt, Source};
use crate::api::{Error, Level, Options, Puzzle};

/// For listing the moves of one position.
const GAME_MEMORY: u64 = 256 << 20;

/// A rule file, and the files that it may import.
#[derive(Clone, Default, PartialEq, Deserialize)]
pub struct Project {
    pub name: String,
    pub text: String,
    pub files: BTreeMap<String, String>,
}

/// Why a request has no result, in words for the user.
pub struct Refusal(pub String);

impl From<String> for Refusal {
    fn from(why: String) -> Self {
        Self(why)
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(match (error.diagnostics().first(), error.limit()) {
            (Some(first), _) => {
                [first.message()].into_iter().chain(first.help()).collect::<Vec<_>>().join(" ")
            }
            (_, limit) => {
                format!("It can't be done: {}.", limit.map(|limit| limit.to_string()).unwrap_or_default())
            }
        })
    }
}

impl From<Halt> for Refusal {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Invalid(error) => Error::from(error).into(),
            Halt::Limit(limit) => limit.into(),
        }
    }
}

impl From<Exceeded> for Refusal {
    fn from(limit: Exceeded) -> Self {
        Self(format!("It can't be done: {limit}."))
    }
}

#[derive(Default)]
pub struct Session {
    project: Project,
    files: Files,
    document: Option<Document>,
    puzzle: Option<Puzzle>,
    /// With the text of its level.
    table: Option<(String, Table)>,
}

impl Session {
    pub fn open(&mut self, project: Project) {
        if project != self.project {
            *self = Self { files: Files::of(project.files.clone()), project, ..Self::default() };
        }
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    /// The files that the rules have imported, or tried to.
    pub fn imports(&self) -> Vec<String> {
        self.files.paths().iter().map(|path| path.display().to_string()).collect()
    }

    pub fn document(&mut self) -> &Document {
        self.document
            .get_or_insert_with(|| Document::among(&self.project.name, &self.project.text, &self.files))
    }

    pub fn puzzle(&mut self) -> Result<&Puzzle, Refusal> {
        let check = || {
            Puzzle::from_source(Source::new(&self.project.name, &self.project.text), Vec::new(), &self.files)
        };
        let puzzle = self.puzzle.take().map_or_else(check, Ok)?;
        Ok(self.puzzle.insert(puzzle))
    }

    pub fn level(&mut self, text: &str) -> Result<Level, Refusal> {
        Ok(self.puzzle()?.level(text)?)
    }

    /// The game on a level, after as many of some moves as are legal.
    pub fn table(&mut self, level: &str, path: &[String]) -> Result<&Table, Refusal> {
        let mut table = match self.table.take().filter(|(text, _)| text == level) {
            Some((_, table)) => table,
            None => Table::new(self.level(level)?.game(&Options::new().max_memory(GAME_MEMORY))),
        };
        table.go(path);
        Ok(&self.table.insert((level.into(), table)).1)
    }
}
