//! What the word under the cursor is, and which words could come there.

use serde::Serialize;

use super::{Document, Location, Position, Range, places};
use crate::check::built_in::{FUNCTIONS, MOVER_FIELDS, VALUES};
use crate::check::outline::{Mention, Named, Role};
use crate::diagnostic::Span;
use crate::rules::Ways;
use crate::syntax::forms::{Where, form, forms};
use crate::syntax::tokens::{Token, TokenKind, all_tokens};
use CompletionKind::{Constant, Field, Function, Keyword, Variable};

/// The words within a declaration or a statement.
const INNER_WORDS: &str = "all along and any as at by cost count else enters expect facing forward gone has if in is leaves \
    meets mod moved no not of on or pushes rests set size some then to touches toward when where with without";

#[derive(Serialize)]
pub struct Hover {
    pub markdown: String,
    pub range: Range,
}

#[derive(Serialize)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    pub detail: String,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CompletionKind {
    Constant,
    Field,
    Function,
    Keyword,
    Variable,
}

/// The word at a place in the text, and what leads up to it.
struct Cursor<'a> {
    /// Empty between words.
    word: Span,
    before: Vec<Token<'a>>,
}

impl<'a> Cursor<'a> {
    fn new(document: &'a Document, offset: usize) -> Self {
        let text = &document.source.text;
        let is_other = |letter: char| !letter.is_alphanumeric() && letter != '_';
        let start = text[..offset].trim_end_matches(|letter| !is_other(letter)).len();
        let end = text[offset..].find(is_other).map_or(text.len(), |length| offset + length);
        let before = all_tokens(text).take_while(|token| token.start < start).collect();
        Self { word: Span::new(&document.source, start..end), before }
    }

    fn previous(&self) -> &str {
        self.before.last().map_or("\n", |token| token.text)
    }

    fn role(&self) -> Role {
        let before = &self.word.source.text[..self.word.range.start];
        match self.previous() {
            _ if before.ends_with('.') && !before.ends_with("..") => Role::Field,
            "do" | "action" => Role::Action,
            _ => Role::Global,
        }
    }

    /// Whether it lies in a comment, a glyph, a level, or text outside any `{ }`.
    fn is_in_prose(&self) -> bool {
        let start = self.word.range.start;
        self.before.last().is_some_and(|token| {
            let so_far = &token.text[..token.text.len().min(start - token.start)];
            let in_hole = token.text.starts_with('"') && so_far.rfind('{') > so_far.rfind('}');
            token.kind == TokenKind::Comment || (token.end() > start && !in_hole)
        })
    }

    /// What sort of line it starts, if it is the first word of one.
    fn starts(&self) -> Option<Where> {
        if !["\n", "\r\n", ";", "{", "override", "drop", "else", "may", "ghost"].contains(&self.previous()) {
            return None;
        }
        let mut open = Vec::new();
        for (at, token) in self.before.iter().enumerate() {
            match (token.text, self.before[at.saturating_sub(1)].text) {
                ("{", "input" | "or" | "json" | "sok" | "slc") => open.push(Where::Input),
                ("{", "output") => open.push(Where::Output),
                ("{", "generate") => open.push(Where::Generate),
                ("{", _) => open.push(Where::Block),
                ("}", _) => drop(open.pop()),
                _ => {}
            }
        }
        Some(open.pop().unwrap_or(Where::TopLevel))
    }

    fn mention<'d>(&self, document: &'d Document) -> Option<&'d Mention> {
        document.outline.mentions.iter().find(|mention| mention.span == self.word)
    }

    fn declared<'d>(&self, document: &'d Document) -> Option<&'d Named> {
        let names = &document.outline.names;
        let mention = self.mention(document);
        let local = mention.and_then(|mention| mention.local.as_ref()).unwrap_or(&self.word);
        let is_keyword =
            mention.is_none() && self.starts().is_some_and(|place| form(self.word.text(), place).is_some());
        names.iter().find(|named| named.span == *local).or_else(|| {
            let fits = |named: &&Named| named.role == self.role() && named.span.text() == self.word.text();
            names.iter().find(fits).filter(|_| !is_keyword && !self.is_in_prose())
        })
    }
}

fn declaration_around<'d>(document: &'d Document, span: &Span) -> Option<&'d Span> {
    let is_around = |whole: &&Span| {
        std::sync::Arc::ptr_eq(&whole.source, &span.source) && whole.range.contains(&span.range.start)
    };
    document.outline.declarations.iter().find(is_around)
}

/// The comment lines just above a declaration.
fn comment_above(declaration: &Span) -> String {
    let above =
        declaration.source.text[..declaration.range.start].trim_end_matches([' ', '\t']).lines().rev();
    let mut lines: Vec<_> = above.map_while(|line| line.trim().strip_prefix("//")).map(str::trim).collect();
    lines.reverse();
    lines.join("\n")
}

fn built_in(cursor: &Cursor) -> Option<String> {
    let word = cursor.word.text();
    let place = if word == "pushes" { Some(Where::TopLevel) } else { cursor.starts() };
    if let Some(form) = place.and_then(|place| form(word, place)) {
        return Some(format!("{}\n\n```carom\n{}\n```", form.meaning, form.example));
    }
    if cursor.word.source.text[cursor.word.range.end..].starts_with('(') {
        return FUNCTIONS
            .iter()
            .find(|(name, ..)| *name == word)
            .map(|(_, usage, meaning)| format!("{usage}\n\n{meaning}"));
    }
    VALUES
        .iter()
        .find(|(name, _)| *name == word && cursor.role() == Role::Global)
        .map(|(_, meaning)| (*meaning).into())
}

impl Document {
    fn offset(&self, at: Position) -> usize {
        places::offset(&self.source.text, at)
    }

    pub fn hover(&self, at: Position) -> Option<Hover> {
        let cursor = Cursor::new(self, self.offset(at));
        let word = cursor.word.text();
        let here = cursor.mention(self).map(|mention| format!("Here it is {}.", mention.what));
        let paragraphs = match cursor.declared(self) {
            Some(named) if named.role == Role::Local => vec![format!("`{word}` is {}.", named.what)],
            Some(named) => {
                let declaration = declaration_around(self, &named.span)?;
                let code = format!(
                    "```carom\n{}\n```",
                    declaration.text().lines().take(12).collect::<Vec<_>>().join("\n")
                );
                vec![
                    code,
                    comment_above(declaration),
                    here.unwrap_or_else(|| format!("`{word}` is {}.", named.what)),
                ]
            }
            None if cursor.is_in_prose() => return None,
            None => vec![built_in(&cursor).or(here)?],
        };
        let text = paragraphs.into_iter().filter(|each| !each.is_empty()).collect::<Vec<_>>().join("\n\n");
        Some(Hover { markdown: text, range: places::range(&cursor.word) })
    }

    pub fn definition(&self, at: Position) -> Option<Location> {
        Some(self.location(&Cursor::new(self, self.offset(at)).declared(self)?.span))
    }

    pub fn completions(&self, at: Position) -> Vec<Completion> {
        let offset = self.offset(at);
        let cursor = Cursor::new(self, offset);
        let (role, starts) = (cursor.role(), cursor.starts());
        let mut items: Vec<(&str, CompletionKind, &str)> = Vec::new();
        // The line being typed may not parse, but the declaration around it mostly does.
        let around =
            self.outline.declarations.iter().find(|whole| self.holds(whole) && whole.range.contains(&offset));
        for named in &self.outline.names {
            let is_visible = match named.role {
                Role::Local => {
                    let is_earlier = |whole: &Span| {
                        self.holds(&named.span) && (whole.range.start..offset).contains(&named.span.range.end)
                    };
                    role == Role::Global && around.is_some_and(is_earlier)
                }
                other => other == role,
            };
            if is_visible {
                items.push((
                    named.span.text(),
                    if role == Role::Field { Field } else { Variable },
                    &named.what,
                ));
            }
        }
        match (role, starts) {
            (Role::Field, _) => {
                items.extend(MOVER_FIELDS.iter().map(|&name| (name, Field, "a built-in field")))
            }
            (Role::Global, Some(place)) => {
                items.extend(forms(place).map(|form| (form.keyword, Keyword, form.example)))
            }
            (Role::Global, None) => {
                items.extend(VALUES.iter().map(|&(name, meaning)| (name, Constant, meaning)));
                items.extend(Ways::Eight.named().map(|(name, _)| (name, Constant, "a direction")));
                items.extend(FUNCTIONS.iter().map(|&(name, _, meaning)| (name, Function, meaning)));
                items.extend(INNER_WORDS.split_whitespace().map(|word| (word, Keyword, "")));
            }
            _ => {}
        }
        items.sort_by_key(|&(label, ..)| label);
        items.dedup_by_key(|&mut (label, ..)| label);
        let offered = items.into_iter().filter(|_| !cursor.is_in_prose());
        offered
            .map(|(label, kind, detail)| Completion { label: label.into(), kind, detail: detail.into() })
            .collect()
    }
}
