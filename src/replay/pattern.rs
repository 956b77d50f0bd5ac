//! Whether a text has the form of a move at all, which tells a move that is illegal from one that is misspelt.

use std::collections::BTreeSet;

use crate::rules::{Move, Rules, Sort, StmtKind, Text};

/// Whether some move of the rules could be spelled so, in some position. In doubt it says yes.
pub fn could_spell(rules: &Rules, text: &str) -> bool {
    let text = squeezed(text);
    let pattern = Pattern { rules, text: &text };
    text.starts_with("start[") || rules.moves.iter().any(|each| pattern.is_call(each)) || pattern.is_said()
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Each method gives the offsets at which a part that starts at `at` could end.
struct Pattern<'a> {
    rules: &'a Rules,
    /// Without spaces.
    text: &'a str,
}

type Ends = BTreeSet<usize>;

impl Pattern<'_> {
    fn is_call(&self, declared: &Move) -> bool {
        let mut ends = self.word(0, &declared.name);
        for (index, parameter) in declared.parameters.iter().enumerate() {
            ends = then(ends, |at| self.word(at, if index == 0 { "(" } else { "," }));
            ends = then(ends, |at| self.value(at, parameter.choices.ty.sort()));
        }
        ends = then(ends, |at| self.word(at, if declared.parameters.is_empty() { "" } else { ")" }));
        let is_choices = |rest: &str| rest.is_empty() || (rest.starts_with('[') && rest.ends_with(']'));
        let always_says = declared.body.iter().any(|stmt| matches!(stmt.kind, StmtKind::Say(_)));
        !always_says && ends.iter().any(|&at| is_choices(&self.text[at..]))
    }

    /// Whether it is made of what the rules `say`, in any order.
    fn is_said(&self) -> bool {
        let mut texts = Vec::new();
        self.rules.walk_stmts(&mut |stmt| {
            texts.extend(if let StmtKind::Say(text) = &stmt.kind { Some(text) } else { None })
        });
        let (mut reached, mut waiting) = (Ends::new(), vec![0]);
        while let Some(at) = waiting.pop() {
            waiting
                .extend(texts.iter().flat_map(|text| self.said(at, text)).filter(|&end| reached.insert(end)));
        }
        reached.contains(&self.text.len())
    }

    fn said(&self, at: usize, text: &Text) -> Ends {
        match text {
            Text::Literal(literal) => self.word(at, &squeezed(literal)),
            Text::Join(parts) => {
                parts.iter().fold([at].into(), |ends, part| then(ends, |at| self.said(at, part)))
            }
            Text::Value(value) if value.ty.is_set() => {
                self.run(at, |_| true).into_iter().chain([at]).collect()
            }
            Text::Value(value) => self.value(at, value.ty.sort()),
            Text::Letter(_, letters) => self.any_word(at, letters),
            Text::Name(_) => self.piece(at),
            Text::If(_, one, other) => &self.said(at, one) | &self.said(at, other),
        }
    }

    fn value(&self, at: usize, sort: Sort) -> Ends {
        let place = || {
            let number = |at| self.run(at, |letter| letter.is_ascii_digit() || "+-.".contains(letter));
            let floor = &then(self.word(at, "f"), number) | &Ends::from([at]);
            then(then(then(then(floor, |at| self.word(at, "r")), number), |at| self.word(at, "c")), number)
        };
        match sort {
            Sort::Int => self.run(at, |letter| letter.is_ascii_digit() || letter == '-'),
            Sort::Bool => self.any_word(at, ["true", "false"]),
            Sort::Enum(id) => self.any_word(at, &self.rules.enums[id].members),
            Sort::Direction => {
                &self.any_word(at, self.rules.ways.named().map(|(name, _)| name).chain(["above", "below"]))
                    | &place()
            }
            Sort::Cell(_) => &self.word(at, "edge") | &place(),
            Sort::Mover(_) => &self.piece(at) | &place(),
        }
    }

    /// A glyph, or the name of a kind.
    fn piece(&self, at: usize) -> Ends {
        let Rules { faces, kinds, .. } = self.rules;
        let of_movers = kinds.iter().flat_map(|kind| &kind.glyphs).map(|each| each.glyph);
        let glyphs = faces[1..].iter().map(|face| face.glyph).chain(of_movers);
        &self.any_word(at, glyphs) | &self.any_word(at, kinds.iter().map(|kind| &kind.name))
    }

    fn word(&self, at: usize, word: &str) -> Ends {
        self.text[at..].starts_with(word).then_some(at + word.len()).into_iter().collect()
    }

    fn any_word(&self, at: usize, words: impl IntoIterator<Item: ToString>) -> Ends {
        words.into_iter().flat_map(|word| self.word(at, word.to_string().trim())).collect()
    }

    /// One or more characters that pass `test`.
    fn run(&self, at: usize, test: impl Fn(char) -> bool) -> Ends {
        let letters = self.text[at..].char_indices().take_while(|&(_, letter)| test(letter));
        letters.map(|(offset, letter)| at + offset + letter.len_utf8()).collect()
    }
}

fn then(ends: Ends, next: impl Fn(usize) -> Ends) -> Ends {
    ends.into_iter().flat_map(next).collect()
}
