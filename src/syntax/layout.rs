//! The one layout of a rule file. It settles spacing and indentation, and keeps the author's line breaks.

use std::sync::Arc;

use pest::Parser;
use pest::iterators::Pair;
use unicode_width::UnicodeWidthStr;

use super::tokens::{TokenKind, all_tokens};
use super::{Grammar, Rule};
use crate::diagnostic::{Diagnostic, Source};

const INDENT: &str = "  ";

/// A token, and what its place in the tree says about the space before it.
struct Word<'a> {
    text: &'a str,
    start: usize,
    rule: Rule,
    parent: Rule,
    /// It begins a declaration, a statement or an item.
    leads: bool,
    /// It is a bracket that belongs to the word before.
    clings: bool,
    /// It is a brace whose partner is on another line.
    is_tall: bool,
}

#[derive(Default)]
struct Line<'a> {
    indent: usize,
    /// Cut where it lines up with its neighbours.
    columns: Vec<String>,
    /// Lines of one group line up.
    group: Option<&'a str>,
    comment: Option<&'a str>,
}

/// A rule file laid out afresh, or the reasons that it does not parse.
pub fn format(source: &Arc<Source>) -> Result<String, Vec<Diagnostic>> {
    let (text, mut errors) = (&source.text, Vec::new());
    super::parse(source, &mut errors);
    let Some(tree) = errors.is_empty().then(|| Grammar::parse(Rule::file, text).ok()).flatten() else {
        return Err(errors);
    };
    let mut words = Vec::new();
    tree.for_each(|file| collect(file, Rule::file, &mut words));
    let mut page = Page::default();
    let mut end = 0;
    for (at, word) in words.iter().enumerate() {
        page.add(at.checked_sub(1).map(|previous| &words[previous]), &text[end..word.start], word);
        end = word.start + word.text.len();
    }
    let uses_crlf = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    Ok(page.finish(if uses_crlf { "\r\n" } else { "\n" }))
}

fn collect<'a>(pair: Pair<'a, Rule>, parent: Rule, words: &mut Vec<Word<'a>>) {
    let (rule, first) = (pair.as_rule(), words.len());
    if matches!(rule, Rule::template | Rule::sentence) || pair.clone().into_inner().next().is_none() {
        let text = if rule == Rule::quotation { pair.as_str().trim_end() } else { pair.as_str() };
        let clings = match rule {
            Rule::OPEN => parent != Rule::operand,
            Rule::OPEN_BRACKET => parent == Rule::index,
            _ => false,
        };
        let (start, leads) = (pair.as_span().start(), rule == Rule::EOI);
        return words.push(Word { text, start, rule, parent, leads, clings, is_tall: false });
    }
    let is_tall = matches!(rule, Rule::block | Rule::items | Rule::output | Rule::generate | Rule::enum_)
        && pair.as_str().split_once('{').is_some_and(|(_, body)| body.contains(['\n', '\r']));
    pair.into_inner().for_each(|inner| collect(inner, rule, words));
    let is_line = matches!(
        rule,
        Rule::declaration | Rule::statement | Rule::input_item | Rule::output_item | Rule::hint
    );
    words[first].leads |= is_line && parent != Rule::otherwise;
    if is_tall {
        let opener = words[first..].iter().position(|word| word.rule == Rule::OPEN_BRACE).unwrap_or(0);
        for at in [first + opener, words.len() - 1] {
            words[at].is_tall = true;
        }
    }
}

#[derive(Default)]
struct Page<'a> {
    lines: Vec<Line<'a>>,
    /// The indentation of the line of each open brace.
    braces: Vec<usize>,
    brackets: usize,
}

impl<'a> Page<'a> {
    /// `gap` is what stands between the two words: spaces, line breaks, comments and semicolons.
    fn add(&mut self, previous: Option<&Word>, gap: &'a str, word: &Word<'a>) {
        let follows = |rule| previous.is_some_and(|previous| previous.rule == rule);
        let inner = self.braces.last().map_or(0, |indent| indent + 1);
        let indent = self.indent(word, inner);
        let (mut breaks, mut has_comment) = (0, false);
        let mut may_space = previous.is_some() && !follows(Rule::OPEN_BRACE);
        for token in all_tokens(gap) {
            match token.kind {
                TokenKind::LineBreak => breaks += 1,
                TokenKind::Code => {}
                TokenKind::Comment => {
                    let comment = Some(token.text.trim_end());
                    match self.lines.last_mut().filter(|_| breaks == 0) {
                        Some(line) => line.comment = comment,
                        None => {
                            self.lines.extend((breaks > 1 && may_space).then(Line::default));
                            self.lines.push(Line { indent: indent.max(inner), comment, ..Line::default() });
                            may_space = true;
                        }
                    }
                    (breaks, has_comment) = (0, true);
                }
            }
        }
        let joins = word.rule == Rule::OPEN_BRACE
            || (matches!(word.rule, Rule::ELSE | Rule::OR)
                && follows(Rule::CLOSE_BRACE)
                && self.is_brace_alone());
        let must_break = previous
            .is_none_or(|previous| previous.is_tall && previous.rule == Rule::OPEN_BRACE)
            || (word.is_tall && word.rule == Rule::CLOSE_BRACE)
            || (word.leads && self.braces.is_empty());
        if word.rule == Rule::EOI {
            return;
        }
        if must_break || has_comment || (breaks > 0 && !joins) {
            self.lines.extend((breaks > 1 && may_space && word.leads).then(Line::default));
            let group = ["tile", "mover", "ghost", "look"].into_iter().find(|keyword| {
                matches!(word.parent, Rule::tile | Rule::mover | Rule::look)
                    && word.leads
                    && word.text.starts_with(keyword)
            });
            self.lines.push(Line { indent, columns: vec![word.text.into()], group, comment: None });
        } else if let (Some(previous), Some(line)) = (previous, self.lines.last_mut()) {
            line.append(previous, word);
        }
        self.nest(word, inner);
    }

    fn is_brace_alone(&self) -> bool {
        self.lines.last().is_some_and(|line| line.columns == ["}"])
    }

    /// How far in a line stands that starts with this word.
    fn indent(&self, word: &Word, inner: usize) -> usize {
        match (word.rule, word.parent) {
            (Rule::CLOSE_BRACE, _) => inner.saturating_sub(1),
            (Rule::CLOSE | Rule::CLOSE_BRACKET, _) => inner + self.brackets.saturating_sub(1),
            (Rule::OPEN_BRACE, _) | (_, Rule::otherwise | Rule::enum_ | Rule::level | Rule::test) => inner,
            _ if word.leads => inner,
            _ => inner + self.brackets.max(1),
        }
    }

    fn nest(&mut self, word: &Word, inner: usize) {
        match word.rule {
            Rule::OPEN_BRACE => self.braces.push(inner),
            Rule::CLOSE_BRACE => drop(self.braces.pop()),
            Rule::OPEN | Rule::OPEN_BRACKET => self.brackets += 1,
            Rule::CLOSE | Rule::CLOSE_BRACKET => self.brackets -= 1,
            _ => {}
        }
    }

    fn finish(mut self, newline: &str) -> String {
        for group in self.lines.chunk_by_mut(|a, b| a.group.is_some() && a.group == b.group) {
            for column in 0..3 {
                let padded = |line: &&mut Line| column + 1 < line.columns.len();
                let width = group.iter_mut().filter(padded).map(|line| line.columns[column].width()).max();
                for line in group.iter_mut().filter(padded) {
                    pad(&mut line.columns[column], width.unwrap_or(0));
                }
            }
        }
        let mut lines: Vec<_> = self
            .lines
            .iter()
            .map(|line| (INDENT.repeat(line.indent) + &line.columns.join(" "), line))
            .collect();
        let trails = |line: &Line| {
            line.comment.is_some() && !line.columns.is_empty() && !line.columns[0].contains('\n')
        };
        for run in lines.chunk_by_mut(|a, b| trails(a.1) && trails(b.1)) {
            let width = run.iter().map(|(code, _)| code.width()).max().unwrap_or(0);
            for (code, _) in
                run.iter_mut().filter(|(_, line)| line.comment.is_some() && !line.columns.is_empty())
            {
                pad(code, width + 1);
            }
        }
        lines.iter().flat_map(|(code, line)| [code, line.comment.unwrap_or_default(), newline]).collect()
    }
}

fn pad(text: &mut String, width: usize) {
    text.extend(std::iter::repeat_n(' ', width.saturating_sub(text.width())));
}

impl Line<'_> {
    fn append(&mut self, previous: &Word, word: &Word) {
        use Rule::{
            CLOSE, CLOSE_BRACE, CLOSE_BRACKET, COLON, COMMA, COMPARATOR, MINUS, OPEN, OPEN_BRACE,
            OPEN_BRACKET, PERCENT,
        };
        let is_name = |word: &Word| match word.parent {
            Rule::tile | Rule::mover => word.rule == Rule::name,
            Rule::piece => self.group == Some("look"),
            _ => false,
        };
        if self.group.is_some() && (is_name(word) || is_name(previous)) {
            return self.columns.push(word.text.into());
        }
        let is_tight = word.clings
            || [previous.text, word.text].contains(&"..")
            || matches!(previous.rule, OPEN | OPEN_BRACKET | MINUS)
            || matches!(word.rule, CLOSE | CLOSE_BRACKET | COMMA | COLON | PERCENT | Rule::dot)
            || (previous.rule, word.rule) == (OPEN_BRACE, CLOSE_BRACE);
        let space = match () {
            () if word.leads && previous.rule != OPEN_BRACE => "; ",
            () if is_tight => "",
            () => " ",
        };
        let last = self.columns.last_mut().expect("a line has its first word");
        last.push_str(space);
        match word.rule {
            COMPARATOR => last.push_str(&super::tokens(word.text).join(" ")),
            _ => last.push_str(word.text),
        }
    }
}
