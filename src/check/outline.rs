//! What an editor needs to know of a file's names, whether or not the file has errors.

use super::Checker;
use super::names::Binding;
use crate::diagnostic::Span;
use crate::rules::Expr;
use crate::syntax::ast::{self, ExprKind};

#[derive(Default)]
pub struct Outline {
    pub names: Vec<Named>,
    pub mentions: Vec<Mention>,
    /// Every declaration, imported ones too.
    pub declarations: Vec<Span>,
}

/// Where a name is declared.
pub struct Named {
    pub span: Span,
    pub role: Role,
    /// Such as "a tile".
    pub what: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Global,
    Local,
    Field,
    Action,
}

/// A use of a name in an expression.
pub struct Mention {
    pub span: Span,
    /// Its type, in words.
    pub what: String,
    /// Where it is declared, if it is a local name.
    pub local: Option<Span>,
}

impl Checker<'_> {
    pub(super) fn note_local(&mut self, name: &Span, binding: &Binding) {
        let what =
            if let Binding::Value(value) = binding { self.describe(value.ty) } else { "a local name".into() };
        self.outline.names.push(Named { span: name.clone(), role: Role::Local, what });
    }

    pub(super) fn note_mention(&mut self, expr: &ast::Expr, value: &Expr) {
        let (ExprKind::Name(span) | ExprKind::Field(_, span) | ExprKind::Call(span, _)) = &expr.kind else {
            return;
        };
        let mut mention = Mention { span: span.clone(), what: self.describe(value.ty), local: None };
        match self.binding(span.text()).filter(|_| matches!(expr.kind, ExprKind::Name(_))) {
            Some(Binding::Value(bound)) => mention.local = Some(bound.span.clone()),
            Some(Binding::InHand(..)) => mention.what += ", the one in hand",
            _ => {}
        }
        self.outline.mentions.push(mention);
    }

    pub(super) fn finish_outline(&mut self) -> Outline {
        let mut outline = std::mem::take(&mut self.outline);
        for (table, role) in [(&self.symbols, Role::Global), (&self.actions, Role::Action)] {
            let named = |symbol: &super::Symbol| Named {
                span: symbol.span.clone(),
                role,
                what: symbol.meaning.noun().into(),
            };
            outline.names.extend(table.values().map(named));
        }
        for field in &self.fields {
            let what = format!("a field of `{}`", field.owner_name);
            outline.names.push(Named { span: field.name.clone(), role: Role::Field, what });
        }
        outline.declarations = self.file.declarations.iter().map(|each| each.span.clone()).collect();
        outline
    }
}
