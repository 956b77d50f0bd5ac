//! Which limit was reached.

use std::fmt;

use crate::budget::{self, Ceiling};

/// Why work stopped before the answer was known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// The time allowed ran out.
    Time,
    /// The search reached more states than allowed.
    States,
    /// Going on would take more memory than allowed.
    Memory,
    /// The caller asked to stop.
    Interrupted,
    /// A set, a single move or the compiled rules grew past what carom can hold.
    Size,
    /// A total cost grew past what carom can hold.
    Cost,
}

impl Limit {
    pub(super) fn of(limit: &budget::Limit) -> Self {
        match limit {
            budget::Limit::Time => Self::Time,
            budget::Limit::States => Self::States,
            budget::Limit::Memory => Self::Memory,
            budget::Limit::Interrupted => Self::Interrupted,
            budget::Limit::Size(..) => Self::Size,
            budget::Limit::Cost => Self::Cost,
        }
    }

    pub(super) fn inner(self) -> budget::Limit {
        match self {
            Self::Time => budget::Limit::Time,
            Self::States => budget::Limit::States,
            Self::Memory => budget::Limit::Memory,
            Self::Interrupted => budget::Limit::Interrupted,
            Self::Size => Ceiling::Extra.into(),
            Self::Cost => budget::Limit::Cost,
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner().fmt(out)
    }
}
