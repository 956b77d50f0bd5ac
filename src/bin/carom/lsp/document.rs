//! An open rule file's answers, in the protocol's types.

use carom::Severity;
use carom::unstable::editor::{self, CompletionKind, Edit, Problem};
use gen_lsp_types as lsp;
use url::Url;

/// An editor draws each diagnostic anew on each keystroke.
const MAX_SHOWN: usize = 200;

pub struct Document {
    pub address: String,
    pub file: editor::Document,
}

impl Document {
    pub fn new(address: &str, text: &str) -> Self {
        Self { address: address.into(), file: editor::Document::new(&path_of(address), text) }
    }

    fn location(&self, place: &editor::Location) -> Option<lsp::Location> {
        let address = place.file.as_deref().map_or_else(|| Some(self.address.clone()), address_of)?;
        Some(lsp::Location { uri: address.into(), range: range(place.range) })
    }

    pub fn diagnostics(&self) -> Vec<lsp::Diagnostic> {
        let mut all = self.file.problems().map(|each| self.describe(&each));
        let mut shown: Vec<_> = all.by_ref().take(MAX_SHOWN).collect();
        shown.extend(all.next().map(|next| lsp::Diagnostic {
            severity: Some(lsp::DiagnosticSeverity::Information),
            code: None,
            message:
                format!("Only the first {MAX_SHOWN} mistakes are shown. `carom check` lists more.").into(),
            related_information: None,
            ..next
        }));
        shown
    }

    fn describe(&self, problem: &Problem) -> lsp::Diagnostic {
        let related = problem.related.iter().filter_map(|(place, label)| {
            Some(lsp::DiagnosticRelatedInformation {
                location: self.location(place)?,
                message: label.clone(),
            })
        });
        lsp::Diagnostic {
            range: range(problem.range),
            severity: Some(match problem.severity {
                Severity::Error => lsp::DiagnosticSeverity::Error,
                _ => lsp::DiagnosticSeverity::Warning,
            }),
            code: Some(lsp::Code::String(problem.code.into())),
            code_description: None,
            source: Some("carom".into()),
            message: problem.message.clone().into(),
            tags: None,
            related_information: Some(related.collect()),
            data: None,
        }
    }

    /// The fixes for faults on the lines of a range.
    pub fn quick_fixes(&self, range: editor::Range) -> Vec<lsp::CodeAction> {
        let fixes = self.file.problems().take(MAX_SHOWN).filter_map(|mut problem| {
            let (title, fix) = problem.fix.take()?;
            (range.start.line..=range.end.line).contains(&fix.range.start.line).then(|| lsp::CodeAction {
                title,
                kind: Some(lsp::CodeActionKind::QuickFix),
                is_preferred: Some(true),
                diagnostics: Some(vec![self.describe(&problem)]),
                edit: Some(lsp::WorkspaceEdit {
                    changes: Some([(self.address.as_str().into(), vec![edit(fix)])].into()),
                    ..Default::default()
                }),
                ..Default::default()
            })
        });
        fixes.collect()
    }

    pub fn formatting(&self) -> Option<Vec<lsp::TextEdit>> {
        Some(self.file.formatting()?.into_iter().map(edit).collect())
    }

    pub fn hover(&self, at: editor::Position) -> Option<lsp::Hover> {
        let hover = self.file.hover(at)?;
        let contents = lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value: hover.markdown }.into();
        Some(lsp::Hover { contents, range: Some(range(hover.range)) })
    }

    pub fn definition(&self, at: editor::Position) -> Option<lsp::Location> {
        self.location(&self.file.definition(at)?)
    }

    pub fn completions(&self, at: editor::Position) -> Vec<lsp::CompletionItem> {
        let item = |editor::Completion { label, kind, detail }| {
            let kind = match kind {
                CompletionKind::Constant => lsp::CompletionItemKind::Constant,
                CompletionKind::Field => lsp::CompletionItemKind::Field,
                CompletionKind::Function => lsp::CompletionItemKind::Function,
                CompletionKind::Keyword => lsp::CompletionItemKind::Keyword,
                CompletionKind::Variable => lsp::CompletionItemKind::Variable,
            };
            lsp::CompletionItem { label, kind: Some(kind), detail: Some(detail), ..Default::default() }
        };
        self.file.completions(at).into_iter().map(item).collect()
    }
}

fn range(editor::Range { start, end }: editor::Range) -> lsp::Range {
    let position = |editor::Position { line, character }| lsp::Position { line, character };
    lsp::Range { start: position(start), end: position(end) }
}

fn edit(edit: Edit) -> lsp::TextEdit {
    lsp::TextEdit { range: range(edit.range), new_text: edit.text }
}

/// The path of a `file:` address. Any other address is its own name.
fn path_of(address: &str) -> String {
    let file = Url::parse(address).ok().filter(|url| url.scheme() == "file");
    file.and_then(|url| url.to_file_path().ok())
        .map_or_else(|| address.into(), |path| path.display().to_string())
}

/// A shipped puzzle has none.
fn address_of(name: &str) -> Option<String> {
    Url::from_file_path(name).ok().map(String::from)
}
