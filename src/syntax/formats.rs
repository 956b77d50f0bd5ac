//! Builds `input { }` and `output { }`.

use super::Rule;
use super::ast::*;
use super::forms::Where;
use super::node::{Builder, Node, unescape};

impl Builder<'_> {
    pub fn input(&mut self, node: &Node) -> DeclarationKind {
        DeclarationKind::Input {
            formats: node.find(Rule::formats).map(|formats| formats.names()).unwrap_or_default(),
            layouts: node.all(Rule::items).map(|items| self.input_items(&items)).collect(),
        }
    }

    fn input_items(&mut self, node: &Node) -> Vec<InputItem> {
        let lines = self.lines(node, Rule::input_item, Where::Input);
        let mut items: Vec<_> = lines
            .iter()
            .map(|line| InputItem { kind: self.input_item(&line.first()), span: line.span() })
            .collect();
        if let Some(junk) = node.find(Rule::inner_junk) {
            items.insert(0, InputItem { kind: InputKind::Junk, span: junk.span() });
        }
        items
    }

    fn input_item(&mut self, node: &Node) -> InputKind {
        match node.rule() {
            Rule::layout => match node.find(Rule::layer) {
                Some(layer) => InputKind::Layer(self.drawing(node), layer.names()),
                None => InputKind::Board(self.drawing(node)),
            },
            Rule::picture => InputKind::Picture(node.name(), self.drawing(node)),
            Rule::places => InputKind::Places {
                count: self.expression(&node.get(Rule::term)),
                piece: self.piece(node),
                origin: node.find(Rule::origin).map_or(0, |origin| self.number(&origin.last())),
                cols_first: node.has(Rule::COLS),
            },
            Rule::records => InputKind::List {
                count: self.each(node, Rule::term).pop(),
                record: self.record(&node.last()),
                by_line: node.has(Rule::LINES),
            },
            Rule::lettering => {
                InputKind::Lettering(node.all(Rule::reading).map(|each| self.reading(&each)).collect())
            }
            Rule::ignore => InputKind::Ignore(node.string()),
            Rule::until => InputKind::Until(node.string()),
            Rule::once => InputKind::Once { names: node.names(), counts: node.has(Rule::COUNT) },
            _ => InputKind::Values(self.record(node)),
        }
    }

    fn reading(&mut self, node: &Node) -> Reading {
        Reading { runs: self.glyph_runs(node), piece: self.piece(node), each: node.has(Rule::EACH) }
    }

    fn record(&mut self, node: &Node) -> Record {
        let phrases = node.parts().filter_map(|part| match part.rule() {
            Rule::wording => Some(Phrase::Wording(unescape(part.text()))),
            Rule::slot => Some(self.datum(&part.get(Rule::datum))),
            Rule::datum => Some(self.datum(&part)),
            _ => None,
        });
        Record { phrases: phrases.collect(), is_sentence: node.rule() == Rule::sentence }
    }

    fn datum(&mut self, node: &Node) -> Phrase {
        let notation = match node.find(Rule::number) {
            Some(digits) => Notation::Digits(self.number(&digits), digits.span()),
            None if node.has(Rule::COLON) => Notation::Named(node.last().span()),
            None => Notation::Number,
        };
        Phrase::Value(node.name(), notation)
    }

    fn drawing(&mut self, node: &Node) -> Drawing {
        let mut sizes = self.each(node, Rule::term);
        let (cols, rows) = (sizes.pop(), sizes.pop());
        Drawing {
            style: match node.first().rule() {
                Rule::NUMBERS => Style::Numbers,
                Rule::FOLDED => Style::Folded,
                Rule::LATTICE => Style::Lattice,
                Rule::BLANK => Style::Blank,
                _ => Style::Grid,
            },
            floors: sizes.pop(),
            size: rows.zip(cols),
            is_square: node.has(Rule::SQUARE),
            marker: self.at_most_once(node, Rule::glyph).map(|glyph| (glyph.glyph(), glyph.span())),
            run_length: node.has(Rule::RUN),
        }
    }

    pub fn output(&mut self, node: &Node) -> Vec<OutputItem> {
        let items = self.lines(node, Rule::output_item, Where::Output);
        items.iter().map(|item| self.output_item(item)).collect()
    }

    fn output_item(&mut self, node: &Node) -> OutputItem {
        let occasion = match node.first().rule() {
            Rule::SOLVED => Occasion::Solved,
            Rule::UNSOLVABLE => Occasion::Unsolvable,
            _ => Occasion::Between,
        };
        let lines = node.all(Rule::printed).map(|line| {
            let repetition = match (line.has(Rule::MOVE), line.has(Rule::POSITION)) {
                (true, _) => Repetition::EachMove,
                (_, true) => Repetition::EachPosition,
                _ => Repetition::Once,
            };
            (repetition, self.tail(&line))
        });
        OutputItem { occasion, keyword: node.first().span(), lines: lines.collect() }
    }
}
