//! Builds the declarations that say how a puzzle is shown and played.

use super::Rule;
use super::ast::{DeclarationKind, Expr, Piece, Quoted};
use super::node::{Builder, Node};
use crate::diagnostic::Span;

pub struct Look {
    pub piece: Piece,
    pub color: Option<Color>,
    pub shape: Option<Span>,
    /// Its colours, and what stands between its quotes.
    pub sprite: Option<(Vec<Span>, Span)>,
    pub label: Option<Expr>,
    pub trail: Option<Span>,
    pub exit: Option<Expr>,
    pub guard: Option<Expr>,
}

pub enum Color {
    Fixed(Span),
    By(Vec<Span>, Expr),
}

pub struct Key {
    pub key: Quoted,
    pub name: Span,
    pub arguments: Vec<Expr>,
}

fn palette(node: &Node) -> Vec<Span> {
    let parts = node.find(Rule::palette).into_iter().flat_map(|list| list.parts());
    parts.filter(|part| matches!(part.rule(), Rule::name | Rule::text)).map(|part| part.span()).collect()
}

impl Builder<'_> {
    pub(super) fn showing(&mut self, node: &Node) -> DeclarationKind {
        match node.rule() {
            Rule::goal_sentence => DeclarationKind::Goal(node.string()),
            Rule::key_binding => DeclarationKind::Key(Key {
                key: Quoted { text: node.string(), span: node.get(Rule::text).span() },
                name: node.get(Rule::word).span(),
                arguments: (node.find(Rule::arguments))
                    .map_or_else(Vec::new, |list| self.each(&list, Rule::expression)),
            }),
            _ => DeclarationKind::Look(Box::new(self.look(node))),
        }
    }

    fn look(&mut self, node: &Node) -> Look {
        let [color, shape, sprite, label, trail, exit] =
            [Rule::color, Rule::shape, Rule::sprite, Rule::look_label, Rule::TRAIL, Rule::look_exit]
                .map(|part| self.at_most_once(node, part));
        Look {
            piece: self.piece(node),
            color: color.map(|color| match color.has(Rule::BY) {
                true => Color::By(palette(&color), self.tail(&color)),
                false => Color::Fixed(color.last().span()),
            }),
            shape: shape.map(|shape| shape.name()),
            sprite: sprite.map(|sprite| (palette(&sprite), sprite.last().inside_quotes())),
            label: label.map(|label| self.tail(&label)),
            trail: trail.map(|trail| trail.span()),
            exit: exit.map(|exit| self.tail(&exit)),
            guard: self.optional(node, Rule::guard),
        }
    }
}
