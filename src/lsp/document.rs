//! An open rule file, and what is wrong with it.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::places;
use crate::check::outline::Outline;
use crate::diagnostic::{Diagnostic, Severity, Source, Span};
use crate::files::Files;
use crate::level::{Draft, Unloaded};
use crate::solve::Options;
use crate::syntax::format;

/// The file's own levels are read on each keystroke, for no longer than this.
const LEVEL_TIME: Duration = Duration::from_millis(200);

pub struct Document {
    pub address: String,
    pub source: Arc<Source>,
    pub outline: Outline,
    found: Vec<Diagnostic>,
}

impl Document {
    pub fn new(address: &str, text: &str) -> Self {
        let source = Source::new(places::path_of(address), text);
        let checked = Files::default().check(&source, &[]);
        let mut found = checked.diagnostics;
        if let Some(rules) = checked.rules.map(Arc::new) {
            let budget = Options { timeout: Some(LEVEL_TIME), ..Options::default() }.budget();
            for draft in Draft::own_and_tested(&rules).take_while(|_| budget.check().is_ok()) {
                match draft.load(&budget) {
                    Ok(_) => {}
                    Err(Unloaded::Invalid(error)) => found.push(error),
                    Err(Unloaded::Limit(_)) => break,
                }
            }
        }
        Self { address: address.into(), source, outline: checked.outline, found }
    }

    pub fn offset(&self, position: &Value) -> Option<usize> {
        places::offset(&self.source.text, position)
    }

    pub fn holds(&self, span: &Span) -> bool {
        Arc::ptr_eq(&span.source, &self.source)
    }

    pub fn location(&self, span: &Span) -> Option<Value> {
        let address =
            if self.holds(span) { self.address.clone() } else { places::address_of(&span.source.name)? };
        Some(json!({ "uri": address, "range": places::range(span) }))
    }

    pub fn diagnostics(&self) -> Vec<Value> {
        self.found.iter().map(|each| self.describe(each)).collect()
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

    fn describe(&self, diagnostic: &Diagnostic) -> Value {
        let place = self.place(diagnostic);
        let elsewhere = diagnostic.place().filter(|span| !self.holds(span)).map(|span| format!("{span:?}: "));
        let help = diagnostic.help().map(|help| format!("\nhelp: {help}"));
        let others = diagnostic.labels.iter().filter(|(span, _)| *span != place);
        let related = others
            .filter_map(|(span, label)| Some(json!({ "location": self.location(span)?, "message": label })));
        json!({
            "range": places::range(&place),
            "severity": if diagnostic.severity() == Severity::Error { 1 } else { 2 },
            "code": diagnostic.code(),
            "source": "carom",
            "message": format!("{}{}{}", elsewhere.unwrap_or_default(), diagnostic.message(), help.unwrap_or_default()),
            "relatedInformation": related.collect::<Vec<_>>(),
        })
    }

    /// The fixes for faults on the lines of a range.
    pub fn quick_fixes(&self, range: &Value) -> Option<Value> {
        let lines = range["start"]["line"].as_u64()?..=range["end"]["line"].as_u64()?;
        let fixes = self.found.iter().filter_map(|diagnostic| {
            let (span, text) = diagnostic.fix.as_deref().filter(|(span, _)| self.holds(span))?;
            lines.contains(&(span.line_and_column().0 as u64 - 1)).then(|| {
                json!({
                    "title": format!("Change `{}` to `{}`", span.text(), text.trim()),
                    "kind": "quickfix",
                    "isPreferred": true,
                    "diagnostics": [self.describe(diagnostic)],
                    "edit": { "changes": { &self.address: [{ "range": places::range(span), "newText": text }] } },
                })
            })
        });
        Some(fixes.collect())
    }

    /// Nothing, if the file does not parse.
    pub fn formatting(&self) -> Option<Value> {
        let text = format(&self.source).ok()?;
        let edit = json!({ "range": places::range(&Span::whole(&self.source)), "newText": text });
        Some((text != self.source.text).then_some(edit).into_iter().collect())
    }
}
