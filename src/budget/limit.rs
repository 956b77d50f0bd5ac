//! Why work stopped before the answer was known.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use crate::diagnostic::{Diagnostic, Span, printable};

/// Why work on a level has no result.
#[derive(Clone, Debug, Serialize)]
pub enum Halt {
    #[serde(rename = "error")]
    Invalid(Diagnostic),
    #[serde(rename = "limit")]
    Limit(Limit),
}

impl From<Diagnostic> for Halt {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Invalid(diagnostic)
    }
}

impl From<Limit> for Halt {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// It prints as a sentence, and is serialised as a word that a script can rely on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum Limit {
    Time,
    States,
    Memory,
    Interrupted,
    /// With the place in the rules that passed it, if one is to blame.
    Size(Ceiling, Option<Arc<Span>>),
    /// A total cost grew past what carom can hold.
    Cost,
}

/// One of carom's own limits on size. `docs/limits.md` gives the figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ceiling {
    Steps,
    Members,
    Movers,
    /// Of the slots that a state was given for movers that are spawned.
    Room,
    ChangingCells,
    StateWidth,
    Program,
    Successors,
    /// Of something that a command can do without, such as a heuristic.
    Extra,
}

impl Ceiling {
    pub fn words(self) -> &'static str {
        match self {
            Self::Steps => "too many steps of work for one position",
            Self::Members => "too many members in a set",
            Self::Movers | Self::Room => "too many movers",
            Self::ChangingCells => "too many cells that can change",
            Self::StateWidth => "too many bits in a state",
            Self::Program => "too long a compiled program",
            Self::Successors => "too many ways to make one state's moves",
            Self::Extra => "too much to work out",
        }
    }
}

impl Limit {
    /// Blames a place for a limit on size, unless one within it has been blamed.
    pub fn at(self, span: &Span) -> Self {
        if let Self::Size(ceiling, None) = self {
            Self::Size(ceiling, Some(span.clone().into()))
        } else {
            self
        }
    }

    pub fn is_size(&self) -> bool {
        matches!(self, Self::Size(..))
    }
}

impl From<Ceiling> for Limit {
    fn from(ceiling: Ceiling) -> Self {
        Self::Size(ceiling, None)
    }
}

impl From<Limit> for &str {
    fn from(limit: Limit) -> Self {
        match limit {
            Limit::Time => "time",
            Limit::States => "states",
            Limit::Memory => "memory",
            Limit::Interrupted => "interrupted",
            Limit::Size(..) => "size",
            Limit::Cost => "cost",
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Time => "the time limit was reached",
            Self::States => "the limit on states was reached",
            Self::Memory => "the memory limit was reached",
            Self::Interrupted => "the search was interrupted",
            Self::Size(..) => "the rules are too large to work out on this level",
            Self::Cost => "the total cost is too large to count",
        })?;
        let Self::Size(ceiling, place) = self else { return Ok(()) };
        let what = ceiling.words();
        match place {
            _ if *ceiling == Ceiling::Extra => Ok(()),
            Some(span) => {
                write!(out, " ({what}, at {}:{})", printable(&span.source.name), span.line_and_column().0)
            }
            None => write!(out, " ({what})"),
        }
    }
}
