//! Any text as a run of tokens, whether or not it parses.

use pest::Parser;

use super::{Grammar, Rule};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    Code,
    Comment,
    LineBreak,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// Everything but spaces.
pub fn all_tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let pairs = Grammar::parse(Rule::tokens, text).into_iter().flatten().flat_map(|all| all.into_inner());
    pairs.map(|pair| {
        let kind = match pair.as_rule() {
            Rule::remark => TokenKind::Comment,
            Rule::line_break => TokenKind::LineBreak,
            _ => TokenKind::Code,
        };
        Token { kind, text: pair.as_str(), start: pair.as_span().start() }
    })
}

/// The words, numbers, quotations and punctuation of a text.
pub fn tokens(text: &str) -> Vec<&str> {
    all_tokens(text).filter(|token| token.kind == TokenKind::Code).map(|token| token.text).collect()
}
