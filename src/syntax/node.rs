//! Reading pest's parse tree, and the state kept while it is turned into a syntax tree.

use std::sync::Arc;

use pest::iterators::Pair;

use super::ast::{Piece, PieceKind};
use super::forms::Where;
use super::{Rule, mistakes};
use crate::diagnostic::{Diagnostic, Source, Span};

/// How deep the tree may be. Later stages recurse over it.
pub(super) const MAX_DEPTH: usize = 100;
/// More than this says that the file is not a rule file, and each takes time to explain.
const MAX_ERRORS: usize = 50;

#[derive(Clone)]
pub(super) struct Node<'a> {
    pair: Pair<'a, Rule>,
    source: &'a Arc<Source>,
}

impl<'a> Node<'a> {
    pub fn new(pair: Pair<'a, Rule>, source: &'a Arc<Source>) -> Self {
        Self { pair, source }
    }

    pub fn rule(&self) -> Rule {
        self.pair.as_rule()
    }

    pub fn text(&self) -> &'a str {
        self.pair.as_str()
    }

    pub fn parts(&self) -> impl DoubleEndedIterator<Item = Node<'a>> + use<'a> {
        let source = self.source;
        self.pair.clone().into_inner().map(move |pair| Node { pair, source })
    }

    pub fn all(&self, rule: Rule) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.parts().filter(move |part| part.rule() == rule)
    }

    pub fn find(&self, rule: Rule) -> Option<Node<'a>> {
        self.all(rule).next()
    }

    pub fn has(&self, rule: Rule) -> bool {
        self.find(rule).is_some()
    }

    /// A part that the grammar guarantees.
    pub fn get(&self, rule: Rule) -> Node<'a> {
        self.find(rule).expect("the grammar has this part")
    }

    pub fn first(&self) -> Node<'a> {
        self.parts().next().expect("the grammar has a part here")
    }

    pub fn last(&self) -> Node<'a> {
        self.parts().next_back().expect("the grammar has a part here")
    }

    /// Ends with the last token. pest's own span takes in the spaces and the comment after it.
    pub fn span(&self) -> Span {
        let text = self.text();
        if text.bytes().last().is_some_and(|end| end.is_ascii_graphic()) && !text.contains('/') {
            return self.trimmed(0, 0);
        }
        let mut last = self.clone();
        while let Some(part) = last.parts().rfind(|part| part.rule() != Rule::unclosed) {
            last = part;
        }
        Span::new(self.source, self.pair.as_span().start()..last.pair.as_span().end())
    }

    pub fn name(&self) -> Span {
        self.get(Rule::name).span()
    }

    pub fn names(&self) -> Vec<Span> {
        self.all(Rule::name).map(|name| name.span()).collect()
    }

    /// The token without some bytes at each end.
    pub fn trimmed(&self, before: usize, after: usize) -> Span {
        let span = self.pair.as_span();
        Span::new(self.source, span.start() + before..span.end() - after)
    }

    /// What stands between the quotes, of either kind.
    pub fn inside_quotes(&self) -> Span {
        let quotes = if self.text().starts_with("\"\"\"") { 3 } else { 1 };
        self.trimmed(quotes, quotes)
    }

    pub fn string(&self) -> String {
        unescape(self.get(Rule::text).inside_quotes().text())
    }

    pub fn glyph(&self) -> char {
        match self.text().chars().nth_back(1).expect("a glyph has quotes") {
            // Web pages and word processors put these in place of spaces.
            '\u{a0}' => ' ',
            glyph => glyph,
        }
    }
}

/// A backslash before any other character stands for itself.
pub(super) fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        let escaped = letters.next_if(|next| letter == '\\' && "\\\"{}".contains(*next));
        plain.push(escaped.unwrap_or(if letter == '\u{a0}' { ' ' } else { letter }));
    }
    plain
}

pub(super) fn joined(first: &Span, last: &Span) -> Span {
    Span::new(&first.source, first.range.start..last.range.end)
}

pub(super) fn too_deep(span: &Span) -> Diagnostic {
    Diagnostic::error("too-deep", "This is nested or chained too deeply.")
        .with_label(span, format!("more than {MAX_DEPTH} levels"))
        .with_help("Split it into several statements, or write a long `a | b | c` as `[a, b, c]`.")
}

pub(super) struct Builder<'e> {
    errors: &'e mut Vec<Diagnostic>,
    pub junk: Vec<Span>,
    pub depth: usize,
    /// Whether the last junk was in a block, and so may have been meant to open another.
    lacks_brace: bool,
}

impl<'e> Builder<'e> {
    pub fn new(errors: &'e mut Vec<Diagnostic>) -> Self {
        Self { errors, junk: Vec::new(), depth: 0, lacks_brace: false }
    }

    pub fn report(&mut self, error: Diagnostic) {
        let repeats =
            error.code == "too-deep" && self.errors.last().is_some_and(|last| last.code == error.code);
        if self.errors.len() < MAX_ERRORS && !repeats {
            self.errors.push(error);
        }
    }

    /// Reports why `junk` is not a line that can stand in its place.
    pub fn skip(&mut self, junk: &Node, place: Where) {
        let span = junk.span();
        // After a line that lacks its `{`, a block ends early, and the rest of it is no new mistake.
        let is_remainder = || {
            place == Where::TopLevel
                && self.lacks_brace
                && junk.text().matches('}').count() > junk.text().matches('{').count()
        };
        if self.errors.len() < MAX_ERRORS && !is_remainder() {
            self.report(mistakes::explain(&span, place));
        }
        self.lacks_brace = place != Where::TopLevel;
        self.junk.push(span);
    }

    /// The lines of a `{ }` that parsed as `line`. The others are reported.
    pub fn lines<'a>(&mut self, braces: &Node<'a>, line: Rule, place: Where) -> Vec<Node<'a>> {
        let mut lines = Vec::new();
        let errors_before = self.errors.len();
        for part in braces.parts() {
            match part.rule() {
                Rule::inner_junk => self.skip(&part, place),
                Rule::unclosed if self.errors.len() == errors_before => {
                    let span = joined(&braces.get(Rule::OPEN_BRACE).span(), &braces.span());
                    self.report(mistakes::unclosed(&span));
                }
                rule if rule == line => lines.push(part),
                _ => {}
            }
        }
        lines
    }

    pub fn number(&mut self, node: &Node) -> i64 {
        node.text().parse().unwrap_or_else(|_| {
            let error = Diagnostic::error("too-large", "This number is too large.");
            self.report(
                error.with_label(&node.span(), "").with_help(format!("The largest is {}.", i64::MAX)),
            );
            1
        })
    }

    pub fn piece(&mut self, node: &Node) -> Piece {
        let token = node.get(Rule::piece).first();
        let kind = match token.rule() {
            Rule::name => PieceKind::Name,
            Rule::glyph => PieceKind::Char(token.glyph()),
            _ => PieceKind::Number(self.number(&token)),
        };
        Piece { kind, span: token.span() }
    }
}
