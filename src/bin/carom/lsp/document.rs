//! An open rule file, and what is wrong with it.

use std::sync::Arc;
use std::time::Duration;

use gen_lsp_types as lsp;

use super::places;
use carom::check::outline::Outline;
use carom::diagnostic::{Diagnostic, Severity, Source, Span};
use carom::files::Files;
use carom::level::{Draft, Unloaded};
use carom::solve::Options;
use carom::syntax::format;

/// The file's own levels are read on each keystroke, for no longer than this.
const LEVEL_TIME: Duration = Duration::from_millis(200);
/// An editor draws each diagnostic anew on each keystroke.
const MAX_SHOWN: usize = 200;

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
        found.sort_by_key(|each| each.severity() != Severity::Error);
        Self { address: address.into(), source, outline: checked.outline, found }
    }

    pub fn holds(&self, span: &Span) -> bool {
        Arc::ptr_eq(&span.source, &self.source)
    }

    pub fn location(&self, span: &Span) -> Option<lsp::Location> {
        let address =
            if self.holds(span) { self.address.clone() } else { places::address_of(&span.source.name)? };
        Some(lsp::Location { uri: address.into(), range: places::range(span) })
    }

    fn shown(&self) -> impl Iterator<Item = &Diagnostic> {
        self.found.iter().take(MAX_SHOWN)
    }

    pub fn diagnostics(&self) -> Vec<lsp::Diagnostic> {
        let rest = self.found.get(MAX_SHOWN).map(|next| lsp::Diagnostic {
            severity: Some(lsp::DiagnosticSeverity::Information),
            code: None,
            message: format!("Only the first {MAX_SHOWN} mistakes are shown. `carom check` lists more.")
                .into(),
            related_information: None,
            ..self.describe(next)
        });
        self.shown().map(|each| self.describe(each)).chain(rest).collect()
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

    fn describe(&self, diagnostic: &Diagnostic) -> lsp::Diagnostic {
        let place = self.place(diagnostic);
        let elsewhere = diagnostic.place().filter(|span| !self.holds(span)).map(|span| format!("{span:?}: "));
        let help = diagnostic.help().map(|help| format!("\nhelp: {help}"));
        let others = diagnostic.labels.iter().filter(|(span, _)| *span != place);
        let related = others.filter_map(|(span, label)| {
            Some(lsp::DiagnosticRelatedInformation { location: self.location(span)?, message: label.clone() })
        });
        let message =
            format!("{}{}{}", elsewhere.unwrap_or_default(), diagnostic.message(), help.unwrap_or_default());
        lsp::Diagnostic {
            range: places::range(&place),
            severity: Some(match diagnostic.severity() {
                Severity::Error => lsp::DiagnosticSeverity::Error,
                _ => lsp::DiagnosticSeverity::Warning,
            }),
            code: Some(lsp::Code::String(diagnostic.code().into())),
            code_description: None,
            source: Some("carom".into()),
            message: message.into(),
            tags: None,
            related_information: Some(related.collect()),
            data: None,
        }
    }

    /// The fixes for faults on the lines of a range.
    pub fn quick_fixes(&self, range: lsp::Range) -> Vec<lsp::CodeAction> {
        let fixes = self.shown().filter_map(|diagnostic| {
            let (span, text) = diagnostic.fix.as_deref().filter(|(span, _)| self.holds(span))?;
            let edit = lsp::TextEdit { range: places::range(span), new_text: text.clone() };
            (range.start.line..=range.end.line).contains(&edit.range.start.line).then(|| lsp::CodeAction {
                title: format!("Change `{}` to `{}`", span.text(), text.trim()),
                kind: Some(lsp::CodeActionKind::QuickFix),
                is_preferred: Some(true),
                diagnostics: Some(vec![self.describe(diagnostic)]),
                edit: Some(lsp::WorkspaceEdit {
                    changes: Some([(self.address.as_str().into(), vec![edit])].into()),
                    ..Default::default()
                }),
                ..Default::default()
            })
        });
        fixes.collect()
    }

    /// Nothing, if the file does not parse.
    pub fn formatting(&self) -> Option<Vec<lsp::TextEdit>> {
        let new_text = format(&self.source).ok()?;
        let edit = lsp::TextEdit { range: places::range(&Span::whole(&self.source)), new_text };
        Some((edit.new_text != self.source.text).then_some(edit).into_iter().collect())
    }
}
