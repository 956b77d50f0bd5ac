//! Says why a line did not parse, in the author's terms.

use pest::Parser;
use pest::error::{Error, ErrorVariant, InputLocation};

use super::{Grammar, Rule};
use crate::diagnostic::{Diagnostic, Span};

pub(super) fn position(error: &Error<Rule>) -> usize {
    match error.location {
        InputLocation::Pos(at) | InputLocation::Span((at, _)) => at,
    }
}

pub(super) fn explain(junk: &Span, line: Rule) -> Diagnostic {
    let (at, expected) = match Grammar::parse(line, junk.text()) {
        Err(error) => match &error.variant {
            ErrorVariant::ParsingError { positives, .. } => (position(&error), positives.clone()),
            ErrorVariant::CustomError { .. } => (0, Vec::new()),
        },
        Ok(_) => (0, Vec::new()),
    };
    let at = junk.range.start + at;
    Diagnostic::error("syntax", "This doesn't belong here.")
        .with_label(&Span::new(&junk.source, at..at), format!("expected {expected:?}"))
}

pub(super) fn unclosed(block: &Span) -> Diagnostic {
    Diagnostic::error("unclosed", "This `{` is never closed.").with_label(block, "")
}
