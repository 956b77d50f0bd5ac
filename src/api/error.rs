//! The library's one error.

use std::fmt;

use crate::budget::{Halt, Limit};
use crate::diagnostic::Diagnostic;

/// A bad rule file, level or solution, or work that a limit cut short.
///
/// It prints as the command line would report it, with the lines at fault.
#[derive(Clone)]
pub struct Error(Reason);

#[derive(Clone)]
enum Reason {
    Invalid(Vec<Diagnostic>),
    Limit(Limit),
}

impl Error {
    pub(super) fn invalid(diagnostics: Vec<Diagnostic>) -> Self {
        Self(Reason::Invalid(diagnostics))
    }

    /// All that is wrong. It is empty if a limit was reached.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        if let Reason::Invalid(diagnostics) = &self.0 { diagnostics } else { &[] }
    }

    /// The limit that was reached, if that is the trouble.
    pub fn limit(&self) -> Option<super::Limit> {
        if let Reason::Limit(limit) = &self.0 { Some(super::Limit::of(limit)) } else { None }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::invalid(vec![diagnostic])
    }
}

impl From<super::Limit> for Error {
    fn from(limit: super::Limit) -> Self {
        limit.inner().into()
    }
}

#[doc(hidden)]
impl From<Limit> for Error {
    fn from(limit: Limit) -> Self {
        Self(Reason::Limit(limit))
    }
}

#[doc(hidden)]
impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Invalid(diagnostic) => diagnostic.into(),
            Halt::Limit(limit) => limit.into(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Reason::Limit(limit) => limit.fmt(out),
            Reason::Invalid(diagnostics) => out.write_str(
                diagnostics.iter().map(|each| each.render(false)).collect::<Vec<_>>().join("\n").trim_end(),
            ),
        }
    }
}

/// As `Display`, since that is what `unwrap` and a failing `main` should show.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for Error {}
