//! Params, `let`s, variables and the placing of movers.
//!
//! They may be declared in any order, so each is checked when first needed. That also puts the
//! steps of loading a level in an order that works.

use super::build::{At, literal};
use super::convert::is_mover;
use super::imports::param_help;
use super::names::Meaning;
use super::variables::Store;
use super::{Checker, Checking, Moment, Reported, error, listed};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::*;
use crate::syntax::ast::{self, DeclarationKind};

pub(super) struct Deferred<'a> {
    declared: Declared<'a>,
    name: &'a Span,
    progress: Progress,
}

#[derive(Clone, Copy)]
enum Declared<'a> {
    Kind(&'a ast::Pieces),
    Param(&'a ast::Expr),
    Let(&'a ast::Expr),
    Table(&'a ast::Table),
    Variable(&'a ast::Variable),
}

enum Progress {
    Waiting,
    Working,
    Done(Checking<Resolved>),
}

#[derive(Clone)]
pub(super) enum Resolved {
    Placed,
    /// A literal or a constant.
    Value(Expr),
    Stored(Store),
}

impl<'a> Deferred<'a> {
    pub fn kind(pieces: &'a ast::Pieces) -> Self {
        Self { declared: Declared::Kind(pieces), name: &pieces.name, progress: Progress::Waiting }
    }

    /// Leaves out kinds.
    pub fn of(declaration: &'a ast::Declaration) -> Option<Self> {
        let (declared, name) = match &declaration.kind {
            DeclarationKind::Param(param) => (Declared::Param(&param.value), &param.name),
            DeclarationKind::Let(named) => (Declared::Let(&named.value), &named.name),
            DeclarationKind::Table(table) => (Declared::Table(table), &table.name),
            DeclarationKind::Variable(variable) => (Declared::Variable(variable), &variable.name),
            _ => return None,
        };
        Some(Self { declared, name, progress: Progress::Waiting })
    }
}

impl<'a> Checker<'a> {
    pub(super) fn kind_declaration(&self, kind: KindId) -> &'a ast::Pieces {
        match self.deferred[kind].declared {
            Declared::Kind(pieces) => pieces,
            _ => unreachable!("the kinds come first"),
        }
    }

    /// What a top-level `let` says.
    pub(super) fn let_value(&self, id: usize) -> Option<&'a ast::Expr> {
        if let Declared::Let(value) = self.deferred[id].declared { Some(value) } else { None }
    }

    pub(super) fn is_list(&self, id: usize) -> bool {
        matches!(self.deferred[id].declared, Declared::Variable(variable) if variable.capacity.is_some())
    }

    pub(super) fn declare_setup(&mut self) {
        for id in 0..self.deferred.len() {
            if let Declared::Variable(variable @ ast::Variable { owner: Some(owner), .. }) =
                self.deferred[id].declared
            {
                self.declare_variable_field(owner, &variable.name, id);
            }
        }
        for id in 0..self.deferred.len() {
            let _ = self.resolve(id, self.deferred[id].name);
        }
        self.declare_counts();
        self.choose_starts();
    }

    pub(super) fn resolve(&mut self, id: usize, used: &Span) -> Checking<Resolved> {
        let Deferred { declared, name, ref mut progress } = self.deferred[id];
        match progress {
            Progress::Done(resolved) => return resolved.clone(),
            Progress::Waiting => *progress = Progress::Working,
            Progress::Working => {
                let message = format!("`{}` depends on itself.", name.text());
                let error = error("cycle", message, used, "needed here", "Work it out from something else.");
                return self.fail(error.with_label(name, "while working out this"));
            }
        }
        let expansions = std::mem::take(&mut self.expansions);
        let resolved = self.at_top_level(Moment::Load, |this| match declared {
            Declared::Kind(pieces) => Ok(this.place_kind(id, pieces)),
            Declared::Param(value) => this.fixed(value).map(Resolved::Value),
            Declared::Let(value) => this.top_level_let(name, value),
            Declared::Table(table) => this.declare_table(id, table),
            Declared::Variable(variable) => this.declare_variable(variable, id).map(Resolved::Stored),
        });
        self.expansions = expansions;
        self.deferred[id].progress = Progress::Done(resolved.clone());
        resolved
    }

    pub(super) fn read_deferred(&mut self, id: usize, span: &Span) -> Checking<Expr> {
        match self.resolve(id, span)? {
            Resolved::Value(value) => Ok(Expr { span: span.clone(), ..value }),
            Resolved::Stored(store) => Ok(self.read_global(&store, At(span))),
            Resolved::Placed => unreachable!("a kind is read as a set"),
        }
    }

    /// A value that is known without a level.
    pub(super) fn fixed(&mut self, expr: &'a ast::Expr) -> Checking<Expr> {
        let value = self.at_top_level(Moment::Fixed, |this| this.expr(expr))?;
        self.refuse_unless_literal(&value).map(|_| value)
    }

    pub(super) fn refuse_unless_literal(&mut self, value: &Expr) -> Checking<i64> {
        literal(value).ok_or_else(|| {
            let help = "Write one number, truth value, direction or enum member. Arithmetic is fine, \
                        if it neither overflows nor divides by zero.";
            self.report(error(
                "not-constant",
                "This must be one fixed value.",
                &value.span,
                "can't be worked out",
                help,
            ))
        })
    }

    /// `3` or `1..3`, as its two ends.
    pub(super) fn bounds(&mut self, expr: &'a ast::Expr) -> Checking<(Expr, Expr)> {
        let (least, most) = match &expr.kind {
            ast::ExprKind::Binary(ast::Operator::Range, least, most) => {
                (self.number(least), self.number(most))
            }
            _ => (self.number(expr), self.number(expr)),
        };
        let (least, most) = (least?, most?);
        if let Some((from, to)) = literal(&least).zip(literal(&most)).filter(|(from, to)| from > to) {
            let help = format!("The smaller number comes first: `{to}..{from}`.");
            return self.fail(error("bad-range", "This range is empty.", &expr.span, "runs backwards", help));
        }
        Ok((least, most))
    }

    pub(super) fn fixed_bounds(&mut self, expr: &'a ast::Expr) -> Checking<std::ops::RangeInclusive<i64>> {
        let (least, most) = self.at_top_level(Moment::Fixed, |this| this.bounds(expr))?;
        Ok(self.refuse_unless_literal(&least)?..=self.refuse_unless_literal(&most)?)
    }

    pub(super) fn apply_settings(&mut self, settings: &[(String, String)]) {
        // A param may be worked out from one that is set, so all are undone once their types are known.
        let values: Vec<_> =
            settings.iter().filter_map(|(name, text)| self.setting(name, text).ok()).collect();
        self.deferred.iter_mut().for_each(|each| each.progress = Progress::Waiting);
        for (id, value) in values {
            self.deferred[id].progress = Progress::Done(Ok(Resolved::Value(value)));
        }
    }

    fn setting(&mut self, name: &str, text: &str) -> Checking<(usize, Expr)> {
        let Some(&super::Symbol { meaning: Meaning::Param(id), span, .. }) = self.symbols.get(name) else {
            let help = param_help(name, self.names_where(|meaning| matches!(meaning, Meaning::Param(_))));
            let error = Diagnostic::error(
                "unknown-param",
                format!("The puzzle has no param called `{name}` to set."),
            );
            return if self.in_junk.contains(name) {
                Err(Reported)
            } else {
                self.fail(error.with_help(help))
            };
        };
        let default = self.read_deferred(id, span)?;
        let named = |names: Vec<(&str, i64)>| {
            let value = names.iter().find(|(name, _)| *name == text.trim()).map(|&(_, value)| value);
            (value, listed(names.iter().map(|(name, _)| name), "or"))
        };
        let (value, wanted) = match default.ty.sort() {
            Sort::Bool => named(vec![("true", 1), ("false", 0)]),
            Sort::Direction => named(self.rules.ways.named().map(|(name, way)| (name, way.code())).collect()),
            Sort::Enum(id) => {
                named(self.rules.enums[id].members.iter().map(String::as_str).zip(0..).collect())
            }
            _ => (text.trim().parse().ok(), "a whole number".into()),
        };
        let Some(value) = value else {
            let label = format!("this is {}", self.describe(default.ty));
            let message = format!("`{name}` can't be set to `{text}`.");
            return self.fail(error("bad-setting", message, span, label, format!("Give {wanted}.")));
        };
        Ok((id, At(span).value(value, default.ty.sort())))
    }

    fn top_level_let(&mut self, name: &Span, expr: &'a ast::Expr) -> Checking<Resolved> {
        let value = self.expr(expr)?;
        if is_mover(value.ty) {
            let kinds = value.ty.kinds();
            self.place_kinds(kinds, name)?;
            let variable = self.add_flag(name, Owner::Movers(kinds));
            self.rules.setup.push(Setup::Mark { variable, movers: At(&expr.span).set(value) });
            return Ok(Resolved::Stored(Store::Flags { variable, holds_one: false, at_load: None }));
        }
        let is_plain = literal(&value).is_some() || super::convert::is_empty_list(&value);
        Ok(Resolved::Value(if is_plain { value } else { self.add_constant(name.text(), value) }))
    }

    /// Has a value worked out when a level is loaded, and gives what reads it.
    pub(super) fn add_constant(&mut self, name: &str, value: Expr) -> Expr {
        let id = self.rules.constants.len();
        let read = At(&value.span).expr(ExprKind::Constant(id), value.ty);
        self.rules.constants.push(Constant { name: name.into(), value });
        self.rules.setup.push(Setup::Constant(id));
        read
    }

    pub(super) fn kinds(&mut self, kinds: KindSet, span: &Span) -> Checking<Expr> {
        self.needs_level(span)?;
        self.place_kinds(kinds, span).map(|()| At(span).kinds(kinds))
    }

    pub(super) fn every_mover(&mut self, span: &Span) -> Checking<Expr> {
        self.needs_level(span)?;
        let all = self.all_kinds();
        if all.is_empty() && self.file.junk.is_empty() {
            let help = "Declare one, as in `mover player '@'`.";
            return self.fail(error(
                "no-mover",
                "This is about movers, and the puzzle has none.",
                span,
                "",
                help,
            ));
        }
        // While a kind is being placed, `mover` is those that are there already.
        let is_placing = self.deferred[..self.rules.kinds.len()]
            .iter()
            .any(|kind| matches!(kind.progress, Progress::Working));
        match all.is_empty() {
            true => Err(Reported),
            false if is_placing => Ok(At(span).kinds(all)),
            false => self.kinds(all, span),
        }
    }

    pub(super) fn place_kinds(&mut self, kinds: KindSet, used: &Span) -> Checking<()> {
        kinds.ids(self.rules.kinds.len()).try_for_each(|kind| self.resolve(kind, used).map(drop))
    }

    fn place_kind(&mut self, kind: KindId, declared: &'a ast::Pieces) -> Resolved {
        if let Some(place) = &declared.place
            && let Ok(mut cells) = self.region(place)
        {
            if declared.anywhere {
                let at = At(&place.span);
                cells = at.set(at.unary(Unary::First, cells));
            }
            self.rules.setup.push(Setup::Place { kind, cells });
        }
        let Kind { glyph_field, facing, .. } = self.rules.kinds[kind];
        if let (Some(variable), Some((_, Some(way)))) = (facing, &declared.facing)
            && let Ok(way) = self.expect(way, Type::DIRECTION)
            && self.refuse_outside(&Domain::Direction, &way, &declared.name).is_ok()
        {
            self.rules.variables[variable].initial = way;
        }
        let variables = glyph_field.into_iter().chain(facing.filter(|_| facing != glyph_field));
        self.rules.setup.extend(variables.map(Setup::Variable));
        Resolved::Placed
    }

    /// Writes out `at any` and `facing any`.
    fn choose_starts(&mut self) {
        for kind in 0..self.rules.kinds.len() {
            let declared = self.kind_declaration(kind);
            let movers = At(&declared.name).kinds(IdSet::only(kind));
            if let Some(place) = declared.place.as_ref().filter(|_| declared.anywhere)
                && let Ok(cells) = self.at_top_level(Moment::Start, |this| this.region(place))
            {
                let at = At(&place.span);
                self.choose_for_each(movers.clone(), cells, |mover, cell| StmtKind::Put(mover, at.set(cell)));
            }
            if let Some((word, None)) = &declared.facing {
                let at = At(word);
                let ways = at.directions(self.rules.ways.directions());
                self.choose_for_each(movers, ways, |mover, way| StmtKind::Turn(at.set(mover), way));
            }
        }
    }

    fn choose_for_each(&mut self, movers: Expr, options: Expr, apply: impl FnOnce(Expr, Expr) -> StmtKind) {
        let span = options.span.clone();
        let at = At(&span);
        let (local, chosen) = self.member_of(&options);
        let choosing = self.for_each(at, movers, |_, mover| {
            vec![at.stmt(StmtKind::Choose(local, options)), at.stmt(apply(mover, chosen))]
        });
        self.rules.at_start.push(choosing);
    }
}
