//! A fault and the places it concerns.

mod excerpt;
mod printing;
mod report;
#[allow(missing_docs)]
mod source;
mod spelling;

use std::fmt;
use std::sync::OnceLock;

use serde::ser::{Serialize, SerializeStruct, Serializer};

pub use printing::{abridged, printable, printable_json};
pub use source::{Source, Span};
pub use spelling::nearest;

/// How bad a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The file can't be used.
    Error,
    /// The file is legal and probably wrong.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}

/// One thing that is wrong with a rule file, a level or a solution.
///
/// It is also a `miette::Diagnostic`, for a program that reports its own errors with miette 7.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub(crate) severity: Severity,
    pub(crate) code: &'static str,
    pub(crate) message: String,
    /// The first is the place of the fault. They may lie in different files.
    pub(crate) labels: Vec<(Span, String)>,
    pub(crate) help: Option<String>,
    /// Text to put in place of a span, where that surely mends the fault.
    pub(crate) fix: Option<Box<(Span, String)>>,
    excerpts: OnceLock<Box<excerpt::Excerpts>>,
}

impl Diagnostic {
    #[doc(hidden)]
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code,
            message: abridged(message.into()),
            labels: Vec::new(),
            help: None,
            fix: None,
            excerpts: OnceLock::new(),
        }
    }

    pub(crate) fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message) }
    }

    pub(crate) fn with_label(mut self, span: &Span, text: impl Into<String>) -> Self {
        self.labels.push((span.clone(), abridged(text.into())));
        self.excerpts.take();
        self
    }

    #[doc(hidden)]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(abridged(help.into()));
        self
    }

    pub(crate) fn with_fix(mut self, span: &Span, replacement: impl Into<String>) -> Self {
        self.fix = Some(Box::new((span.clone(), replacement.into())));
        self
    }

    /// Whether this is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// A name for the kind of fault, such as `unknown-name`. It stays the same between releases.
    pub fn code(&self) -> &'static str {
        self.code
    }

    /// What is wrong, in one sentence.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// How to mend it.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The name of the text that holds the fault.
    pub fn file(&self) -> Option<&str> {
        self.place().map(|span| span.source.name.as_str())
    }

    /// The line of the fault, from 1.
    pub fn line(&self) -> Option<usize> {
        self.place().map(|span| span.line_and_column().0)
    }

    /// The column of the fault, from 1 and in characters.
    pub fn column(&self) -> Option<usize> {
        self.place().map(|span| span.line_and_column().1)
    }

    #[doc(hidden)]
    pub fn place(&self) -> Option<&Span> {
        self.labels.first().map(|(span, _)| span)
    }
}

/// As `carom check --format json` prints it.
impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_struct("Diagnostic", 7)?;
        object.serialize_field("file", &self.file())?;
        object.serialize_field("line", &self.line())?;
        object.serialize_field("column", &self.column())?;
        object.serialize_field("severity", &self.severity)?;
        object.serialize_field("code", self.code)?;
        object.serialize_field("message", &self.message)?;
        object.serialize_field("help", &self.help)?;
        object.end()
    }
}
