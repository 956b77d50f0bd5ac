//! The levels that a rule file holds, and the file without them.

use serde::Serialize;

use super::{Document, Range, places};
use crate::diagnostic::{Source, Span};
use crate::rules::{Expected, OwnLevel};
use crate::syntax::ast::DeclarationKind;
use crate::syntax::parse;

#[derive(Serialize)]
pub struct HeldLevel {
    pub title: String,
    pub text: String,
    /// Of the text with its quotes.
    pub range: Range,
    /// What follows `expect`, and where.
    pub expected: Option<(String, Range)>,
}

impl Document {
    /// `None` if the rules have errors.
    pub fn levels(&self) -> Option<Vec<HeldLevel>> {
        let held = |OwnLevel { title, expected, text }: &OwnLevel| {
            let quotes = if self.text()[..text.range.start].ends_with("\"\"\"") { 3 } else { 1 };
            HeldLevel {
                title: title.clone(),
                text: text.text().into(),
                range: places::range(&Span::new(
                    &self.source,
                    text.range.start - quotes..text.range.end + quotes,
                )),
                expected: expected.as_ref().map(|(expected, span)| match expected {
                    Expected::Answer(answer) => (answer.to_string(), places::range(span)),
                    Expected::Unsolvable => ("unsolvable".into(), places::range(span)),
                }),
            }
        };
        Some(self.rules.as_ref()?.notes.levels.iter().map(held).collect())
    }

    /// `None` if the rules have errors.
    pub fn title(&self) -> Option<&str> {
        Some(&self.rules.as_ref()?.title)
    }
}

/// A rule file without its levels, its tests and the comments between declarations, which may give solutions away.
pub fn without_spoilers(text: &str) -> String {
    let file = parse(&Source::new("", text), &mut Vec::new());
    let kept = (file.declarations.iter())
        .filter(|each| !matches!(each.kind, DeclarationKind::Level { .. } | DeclarationKind::Test { .. }));
    kept.flat_map(|each| [if each.overrides { "override " } else { "" }, each.span.text(), "\n"]).collect()
}
