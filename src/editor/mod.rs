//! What an editor asks of a rule file: what is wrong, what a name means, and what could come next.

mod levels;
mod names;
mod painter;
mod places;

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

pub use levels::{HeldLevel, without_spoilers};
pub use names::{Completion, CompletionKind, Hover};
pub use painter::{Painter, Stroke};
pub use places::{Location, Position, Range};

use crate::budget::Halt;
use crate::check::outline::Outline;
use crate::diagnostic::{Diagnostic, Severity, Source, Span};
use crate::files::Files;
use crate::level::Draft;
use crate::rules::Rules;
use crate::solve::Options;
use crate::syntax::format;

/// The file's own levels are read on each keystroke, for no longer than this.
const LEVEL_TIME: Duration = Duration::from_millis(200);

/// An open rule file, which may have errors.
pub struct Document {
    source: Arc<Source>,
    outline: Outline,
    found: Vec<Diagnostic>,
    rules: Option<Arc<Rules>>,
}

/// A diagnostic, placed in the document.
#[derive(Serialize)]
pub struct Problem {
    pub range: Range,
    pub severity: Severity,
    pub code: &'static str,
    /// With the help.
    pub message: String,
    pub related: Vec<(Location, String)>,
    /// An edit that surely mends it, and what to call that.
    pub fix: Option<(String, Edit)>,
}

#[derive(Serialize)]
pub struct Edit {
    pub range: Range,
    pub text: String,
}

impl Document {
    /// Files that it imports are looked for beside the path that is its name.
    pub fn new(name: &str, text: &str) -> Self {
        Self::among(name, text, &Files::default())
    }

    pub fn among(name: &str, text: &str, files: &Files) -> Self {
        let source = Source::new(name, text);
        let checked = files.check(&source, &[]);
        let (mut found, rules) = (checked.diagnostics, checked.rules.map(Arc::new));
        if let Some(rules) = &rules {
            let budget = Options { timeout: Some(LEVEL_TIME), ..Options::default() }.budget();
            for draft in Draft::own_and_tested(rules).take_while(|_| budget.check().is_ok()) {
                match draft.load(&budget) {
                    Ok(_) => {}
                    Err(Halt::Invalid(error)) => found.push(error),
                    Err(Halt::Limit(_)) => break,
                }
            }
        }
        found.sort_by_key(|each| each.severity() != Severity::Error);
        Self { source, outline: checked.outline, found, rules }
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }

    fn holds(&self, span: &Span) -> bool {
        Arc::ptr_eq(&span.source, &self.source)
    }

    fn location(&self, span: &Span) -> Location {
        Location { file: (!self.holds(span)).then(|| span.source.name.clone()), range: places::range(span) }
    }

    /// Errors come first.
    pub fn problems(&self) -> impl Iterator<Item = Problem> {
        self.found.iter().map(|each| self.describe(each))
    }

    /// A fault that lies wholly in an imported file is shown at the first `import`.
    fn place(&self, diagnostic: &Diagnostic) -> Span {
        diagnostic.labels.iter().map(|(span, _)| span).find(|span| self.holds(span)).cloned().unwrap_or_else(
            || {
                let text = &self.source.text;
                let import =
                    text.match_indices("import").find(|&(at, _)| at == 0 || text[..at].ends_with('\n'));
                Span::new(&self.source, import.map_or(0..0, |(at, word)| at..at + word.len()))
            },
        )
    }

    fn describe(&self, diagnostic: &Diagnostic) -> Problem {
        let place = self.place(diagnostic);
        let elsewhere = diagnostic.place().filter(|span| !self.holds(span)).map(|span| format!("{span:?}: "));
        let help = diagnostic.help().map(|help| format!("\nhelp: {help}"));
        let others = diagnostic.labels.iter().filter(|(span, _)| *span != place);
        let fix = diagnostic.fix.as_deref().filter(|(span, _)| self.holds(span)).map(|(span, text)| {
            let title = format!("Change `{}` to `{}`", span.text(), text.trim());
            (title, Edit { range: places::range(span), text: text.clone() })
        });
        Problem {
            range: places::range(&place),
            severity: diagnostic.severity(),
            code: diagnostic.code(),
            message: format!(
                "{}{}{}",
                elsewhere.unwrap_or_default(),
                diagnostic.message(),
                help.unwrap_or_default()
            ),
            related: others.map(|(span, label)| (self.location(span), label.clone())).collect(),
            fix,
        }
    }

    /// The edits that lay the file out in the standard way. Nothing, if it does not parse.
    pub fn formatting(&self) -> Option<Vec<Edit>> {
        let edit =
            Edit { range: places::range(&Span::whole(&self.source)), text: format(&self.source).ok()? };
        Some((edit.text != self.source.text).then_some(edit).into_iter().collect())
    }
}
