//! Says why a line did not parse, in its author's terms.

use pest::Parser;
use pest::error::{Error, ErrorVariant, InputLocation};

use super::expected::{VALUE, in_words, wanted, words_of};
use super::forms::{Where, form, forms};
use super::tokens::{Token, TokenKind, all_tokens};
use super::{Grammar, Rule, node, slips};
use crate::diagnostic::{Diagnostic, Span, nearest};

/// A line that did not parse, and where the parser gave up.
pub(super) struct Stuck<'a> {
    junk: &'a Span,
    pub place: Where,
    /// With line breaks, and without comments.
    pub tokens: Vec<Token<'a>>,
    /// Indexes `tokens`, or is just past them.
    pub at: usize,
    expected: Vec<Rule>,
}

pub(super) fn position(error: &Error<Rule>) -> usize {
    match error.location {
        InputLocation::Pos(at) | InputLocation::Span((at, _)) => at,
    }
}

pub(super) fn explain(junk: &Span, place: Where) -> Diagnostic {
    let line = match place {
        Where::TopLevel => Rule::one_declaration,
        Where::Block => Rule::one_statement,
        Where::Input => Rule::one_input_item,
        Where::Output => Rule::one_output_item,
        Where::Generate => Rule::one_hint,
    };
    let (offset, expected) = match Grammar::parse(line, junk.text()) {
        Err(error) => match &error.variant {
            ErrorVariant::ParsingError { positives, .. } => (position(&error), positives.clone()),
            ErrorVariant::CustomError { .. } => return node::too_deep(junk),
        },
        Ok(pairs) => {
            return overrun(junk, pairs.flatten().map(|pair| pair.as_span().end()).max().unwrap_or(0));
        }
    };
    let tokens: Vec<_> = all_tokens(junk.text()).filter(|token| token.kind != TokenKind::Comment).collect();
    let mut at = tokens.partition_point(|token| token.end() <= offset);
    // The parser looks past line breaks for more of the same phrase. If it finds none, the fault lies before them.
    while at > 0 && tokens[at - 1].kind == TokenKind::LineBreak {
        at -= 1;
    }
    let stuck = Stuck { junk, place, tokens, at, expected };
    (stuck.inside_text(offset))
        .or_else(|| slips::invisible(&stuck))
        .or_else(|| slips::quotes(&stuck))
        .or_else(|| slips::comment(&stuck))
        .or_else(|| stuck.wrong_start())
        .or_else(|| slips::symbol(&stuck))
        .or_else(|| slips::phrase(&stuck))
        .or_else(|| stuck.wrong_word())
        .or_else(|| stuck.open_bracket())
        .unwrap_or_else(|| stuck.unexpected())
}

/// The line parses alone, so in the file it ran on into the next.
fn overrun(junk: &Span, end: usize) -> Diagnostic {
    let span = Span::new(&junk.source, junk.range.start..junk.range.start + end);
    Diagnostic::error("syntax", "This does not fit with the line after it.")
        .with_label(&span, "reads on into the next line")
        .with_help("End it with `;`, or mend the next line.")
}

/// `block` runs from its `{` to its last token.
pub(super) fn unclosed(block: &Span) -> Diagnostic {
    let text = &block.source.text;
    let indentation = |at: usize| {
        let line = &text[text[..at].rfind('\n').map_or(0, |newline| newline + 1)..];
        line.len() - line.trim_start_matches([' ', '\t']).len()
    };
    // An inner block that lacks its `}` takes that of the block around it, which is indented less.
    let (mut open, mut culprit) = (Vec::new(), block.range.start);
    for token in all_tokens(block.text()) {
        let at = block.range.start + token.start;
        match token.text {
            "{" => open.push(at),
            "}" => {
                if let Some(brace) = open.pop().filter(|&brace| indentation(at) < indentation(brace)) {
                    culprit = brace;
                    break;
                }
            }
            _ => {}
        }
    }
    let error = Diagnostic::error("unclosed", "This `{` is never closed.")
        .with_label(&Span::new(&block.source, culprit..culprit + 1), "opened here")
        .with_help("Add `}` where the block ends.");
    let end = Span::new(&block.source, block.range.end..block.range.end);
    if culprit == block.range.start { error.with_label(&end, "expected `}` after this") } else { error }
}

impl<'a> Stuck<'a> {
    /// The token so many places after the fault, or "" past the end of the line.
    pub fn text(&self, offset: isize) -> &'a str {
        let token = self.at.checked_add_signed(offset).and_then(|at| self.tokens.get(at));
        token.filter(|token| token.kind == TokenKind::Code).map_or("", |token| token.text)
    }

    /// From one token to another, both included.
    pub fn between(&self, first: usize, last: usize) -> Span {
        self.bytes(self.tokens[first].start..self.tokens[last].end())
    }

    pub fn bytes(&self, range: std::ops::Range<usize>) -> Span {
        Span::new(&self.junk.source, self.junk.range.start + range.start..self.junk.range.start + range.end)
    }

    /// The token at fault, or the end of the line.
    pub fn here(&self) -> Span {
        if !self.text(0).is_empty() {
            return self.between(self.at, self.at);
        }
        let end = self.at.checked_sub(1).map_or(0, |previous| self.tokens[previous].end());
        self.bytes(end..end)
    }

    /// The text from the fault to the end of its line.
    pub fn rest_of_line(&self) -> &'a str {
        let start = self.tokens.get(self.at).map_or(self.junk.text().len(), |token| token.start);
        self.junk.text()[start..].lines().next().unwrap_or_default()
    }

    pub fn expects(&self, rule: Rule) -> bool {
        self.expected.contains(&rule)
    }

    pub fn expects_value(&self) -> bool {
        self.expected.iter().any(|&rule| in_words(rule) == VALUE)
    }

    pub fn expects_glyph(&self) -> bool {
        [Rule::glyph, Rule::glyph_run, Rule::glyph_group, Rule::piece]
            .into_iter()
            .any(|rule| self.expects(rule))
    }

    /// Where the line's own first word is.
    fn start(&self) -> usize {
        usize::from(self.tokens.len() > 1 && self.tokens[0].text == "override")
    }

    pub fn keyword(&self) -> &'a str {
        self.tokens.get(self.start()).map_or("", |token| token.text)
    }

    fn has_on_first_line(&self, word: &str) -> bool {
        self.tokens.iter().take_while(|token| token.kind == TokenKind::Code).any(|token| token.text == word)
    }

    /// A fault in a `{ }` within quotes.
    fn inside_text(&self, offset: usize) -> Option<Diagnostic> {
        let token = self.tokens.get(self.at).filter(|token| token.start < offset && token.text.len() > 1)?;
        let is_template = token.text.starts_with('"') && !token.text.starts_with("\"\"\"");
        is_template.then(|| {
            Diagnostic::error("syntax", "In text, `{` starts a value that must end with `}`.")
                .with_label(&self.bytes(offset..offset), format!("expected {}", wanted(&self.expected)))
                .with_help("Write `\"{d}\"` or `\"{d:URDL}\"`. For a brace itself, write `\\{`.")
        })
    }

    /// The line does not start as any of its kind does.
    fn wrong_start(&self) -> Option<Diagnostic> {
        let (word, start) = (self.keyword(), self.start());
        let span = self.between(start, start);
        let second = self.tokens.get(start + 1).map_or("", |token| token.text);
        let is_top = self.place == Where::TopLevel;
        let is_rule = self.has_on_first_line("pushes")
            || matches!((word, second), ("win" | "lose", "when") | ("at", "start"))
            || (["stop", "may"].contains(&word) && self.has_on_first_line("at") && second != "{");
        let is_assignment = ["=", "+=", "-=", "|="].iter().any(|sign| self.has_on_first_line(sign));
        let is_known = form(word, self.place).is_some();
        if !is_top
            && (is_rule || (!is_known && form(word, Where::TopLevel).is_some() && !is_operator(second)))
        {
            let help = match word {
                "win" | "lose" => format!("Move it out of the braces, or write `if ... {{ {word} }}`."),
                "move" => {
                    "To move a piece, write `step` or `slide`. To declare a move, first close the block above."
                        .into()
                }
                _ => "Move it out of the braces, or close the block above it with `}`.".into(),
            };
            let error =
                Diagnostic::error("misplaced", "This is a declaration, which can't stand inside a block.");
            return Some(error.with_label(&span, "belongs at the top level").with_help(help));
        }
        if is_known || is_rule {
            return None;
        }
        if word == "}" {
            let error =
                Diagnostic::error("syntax", "This `}` closes nothing.").with_label(&span, "no block is open");
            return Some(error.with_help("Remove it, or add the `{` that it should close."));
        }
        if is_top && let Some(other) = form(word, Where::Block).or(form(word, Where::Input)) {
            let (message, help) = match other.place {
                Where::Input if word == "picture" => (
                    "describes a level's text",
                    "Write `input { grid; picture target }`. One that is the same in every level is `define target = [\"ab\", \"ba\"]`.".into(),
                ),
                Where::Input => {
                    ("describes a level's text", format!("Write `input {{ {} }}`.", other.example))
                }
                _ => (
                    "is a statement",
                    "Put it inside a `move`, a `when` rule, `at start` or `after move`.".into(),
                ),
            };
            let error =
                Diagnostic::error("misplaced", format!("`{word}` {message}, so it belongs inside a block."));
            return Some(error.with_label(&span, "outside any block").with_help(help));
        }
        let near = slips::synonym(word, self.place)
            .or_else(|| nearest(word, forms(self.place).map(|form| form.keyword)));
        let may_start = match self.place {
            Where::TopLevel | Where::Output => false,
            Where::Block => is_operator(second) && second != "(",
            Where::Input | Where::Generate => true,
        };
        if may_start && (near.is_none() || self.place == Where::Block) {
            return None;
        }
        self.unknown_start(&span, near, is_assignment)
    }

    fn unknown_start(&self, span: &Span, near: Option<&str>, is_assignment: bool) -> Option<Diagnostic> {
        let word = span.text();
        let second = self.tokens.get(self.start() + 1).filter(|token| token.kind == TokenKind::Code);
        let noun = match self.place {
            Where::TopLevel => "declaration",
            Where::Block => "statement",
            Where::Input => "part of the input",
            Where::Output => "part of the output",
            Where::Generate => "hint",
        };
        let error = Diagnostic::error("unknown-word", format!("No {noun} starts with `{}`.", clipped(word)))
            .with_label(span, format!("expected a {noun}"));
        if let Some(help) = slips::foreign_word(word) {
            return Some(error.with_help(help));
        }
        if let Some(near) = near {
            return Some(error.with_help(format!("Did you mean `{near}`?")).with_fix(span, near));
        }
        if self.place == Where::TopLevel
            && second.is_some_and(|verb| nearest(verb.text, ["pushes"]).is_some())
        {
            return None;
        }
        Some(error.with_help(match (self.place, second.map(|token| token.text)) {
            (Where::TopLevel, Some("=")) => format!("Write `param {word} = ...`, `let {word} = ...` or `var {word}: 0..9 = ...`."),
            (Where::TopLevel, Some("move" | "start" | "turn")) => "The phases are `at start { }` and `after move { }`.".into(),
            (Where::TopLevel, _) if is_assignment => "An assignment belongs inside a `move` or a rule.".into(),
            (Where::TopLevel, _) if !word.starts_with(char::is_alphabetic) || second.is_none() => {
                "If this is a level, give it as a file of its own (to `check`, after `--levels`), or put it in `level \"title\" \"\"\" ... \"\"\"`.".into()
            }
            (Where::TopLevel, _) => "Most start with `tile`, `mover`, `move`, `when`, `stop` or `win`. A comment starts with `//`.".into(),
            (_, None | Some("(" | "}")) if word.starts_with(char::is_alphabetic) => format!("To run an action, write `do {word}`."),
            _ => "Most start with `step`, `slide`, `put`, `remove`, `paint`, `if`, `for` or `require`, or are assignments.".into(),
        }))
    }

    /// A misspelt keyword, or a reserved word as a name.
    fn wrong_word(&self) -> Option<Diagnostic> {
        let keywords: Vec<String> = self.expected.iter().flat_map(|&rule| words_of(rule)).collect();
        // The word before may be the misspelt one, taken for a name.
        for offset in [0, -1] {
            let word = self.text(offset);
            let candidates = keywords.iter().map(String::as_str);
            let near = slips::stand_in(word, &keywords).filter(|_| offset == 0).or(nearest(word, candidates));
            let is_suspect =
                offset == 0 || (self.at > self.start() + 1 && !is_reserved(word) && !self.text(0).is_empty());
            if let Some(near) = near.filter(|_| is_suspect && word.starts_with(char::is_alphabetic)) {
                let at = self.at.wrapping_add_signed(offset);
                let span = self.between(at, at);
                let error =
                    Diagnostic::error("unknown-word", format!("`{word}` is not a word that can come here."));
                let error = error.with_label(&span, format!("expected `{near}`")).with_fix(&span, near);
                return Some(error.with_help(format!("Did you mean `{near}`?")));
            }
        }
        let word = self.text(0);
        (is_reserved(word) && self.expects(Rule::name) && !self.expects_value()).then(|| {
            Diagnostic::error(
                "reserved-word",
                format!("`{word}` is a word of the language, so it can't be a name."),
            )
            .with_label(&self.here(), "expected a name")
            .with_help(format!("Choose another name, such as `{word}_`."))
        })
    }

    fn open_bracket(&self) -> Option<Diagnostic> {
        let (open, close) = match () {
            () if self.expects(Rule::CLOSE) => ("(", ")"),
            () if self.expects(Rule::CLOSE_BRACKET) => ("[", "]"),
            () => return None,
        };
        let count = |text| self.tokens.iter().filter(|token| token.text == text).count();
        let mut depth = 0;
        let opener = self.tokens[..self.at].iter().rposition(|token| {
            depth += i32::from(token.text == open) - i32::from(token.text == close);
            depth > 0
        })?;
        (count(open) > count(close)).then(|| {
            Diagnostic::error("unclosed", format!("This `{open}` is never closed."))
                .with_label(&self.between(opener, opener), "opened here")
                .with_label(&self.here(), format!("expected `{close}`"))
                .with_help(format!("Add `{close}`."))
        })
    }

    fn unexpected(&self) -> Diagnostic {
        let wanted = wanted(&self.expected);
        let message = match self.text(0) {
            "" => format!("This line ends where {wanted} should come."),
            found => format!("`{}` can't come here.", clipped(found)),
        };
        let example = match self.place {
            Where::Generate => form("generate", Where::TopLevel),
            Where::TopLevel
                if self.has_on_first_line("pushes") && form(self.keyword(), self.place).is_none() =>
            {
                form("pushes", self.place)
            }
            _ => form(self.keyword(), self.place),
        };
        let example = example
            .map_or(if self.place == Where::Input { "rows cols" } else { "fuel = fuel - 1" }, |form| {
                form.example
            });
        let help = match self.text(0) {
            word if self.expects(Rule::end_of_line) && form(word, self.place).is_some() => {
                format!("Start a new line before `{word}`, or put `;` there.")
            }
            _ => format!("It is written like this: `{example}`."),
        };
        Diagnostic::error("syntax", message)
            .with_label(&self.here(), format!("expected {wanted}"))
            .with_help(help)
    }
}

pub(super) fn is_reserved(word: &str) -> bool {
    Grammar::parse(Rule::word, word).is_ok() && Grammar::parse(Rule::name, word).is_err()
}

/// Whether a token makes the word before it a value.
fn is_operator(token: &str) -> bool {
    ["=", "+=", "-=", "|=", "==", ".", "[", "(", "+", "-", "*", "/", ":"].contains(&token)
}

fn clipped(token: &str) -> String {
    let short: String = token.lines().next().unwrap_or_default().chars().take(30).collect();
    if short.len() < token.len() { short + "…" } else { short }
}
