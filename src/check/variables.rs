//! Declaring variables, and storing values in them.

use super::build::{ANY_CELL, At, literal};
use super::convert::{ANY_MOVER, is_empty_list};
use super::names::Meaning;
use super::setup::Resolved;
use super::{Checker, Checking, Moment, Reported, error, listed};
use crate::diagnostic::Span;
use crate::rules::*;
use crate::syntax::ast::{self, Operator};

/// The most values that a set variable can range over.
const MAX_SET_DOMAIN: i128 = 62;

/// How a variable of the rule file is kept in the kernel.
#[derive(Clone)]
pub(super) enum Store {
    Plain(VariableId),
    /// It holds movers or a set of cells: those whose flag is true.
    Flags {
        variable: VariableId,
        holds_one: bool,
        /// A set of cells is flagged only in `at start`. Until then it reads as this.
        at_load: Option<Expr>,
    },
}

/// What a type says that a variable holds.
pub(super) enum Holds {
    Values(Domain),
    Movers(KindSet),
}

impl<'a> Checker<'a> {
    pub(super) fn declare_variable(&mut self, declared: &'a ast::Variable, id: usize) -> Checking<Store> {
        let ast::Variable { name, is_set, initial, .. } = declared;
        let owner = if declared.owner.is_some() { self.field_owner(id)? } else { Owner::Global };
        if let Owner::Movers(kinds) = owner {
            self.place_kinds(kinds, name)?;
        }
        let domain = match self.holds(&declared.domain)? {
            Holds::Values(domain) if let Some(capacity) = &declared.capacity => {
                return self.declare_list(declared, capacity, owner, domain);
            }
            Holds::Movers(_) if declared.capacity.is_some() => return self.refuse_list_of(&declared.domain),
            Holds::Values(Domain::Cell) if *is_set => {
                return self.declare_flags(declared, Owner::Cells(self.all_tiles()));
            }
            Holds::Movers(kinds) => return self.declare_flags(declared, Owner::Movers(kinds)),
            Holds::Values(domain) => domain,
        };
        if *is_set && self.domain_size(&domain).is_some_and(|size| size > MAX_SET_DOMAIN) {
            let message = format!("A set can range over at most {MAX_SET_DOMAIN} values.");
            let help = "Use a shorter range, or a `bool` of each cell or mover, as in `var key.taken: bool = false`.";
            self.report(error("too-large", message, &declared.domain.span, "too many", help));
        }
        let ty = if *is_set { Type::Set(sort_of(&domain)) } else { Type::One(sort_of(&domain)) };
        if declared.member.is_some() {
            let variable = self.hidden(name.text(), owner, domain.clone(), At(name));
            self.rules.notes.hidden.pop();
            self.start_least(variable, *is_set);
            self.give_first_values(declared, variable, |this| {
                this.expr(initial).and_then(|value| this.storable(&Store::Plain(variable), value))
            });
            return Ok(Store::Plain(variable));
        }
        // With its type known, its uses can be checked even if its first value is wrong.
        let initial = (self.expect(initial, ty))
            .and_then(|initial| self.refuse_outside(&domain, &initial, name).map(|()| initial))
            .unwrap_or_else(|Reported| At(name).int(0));
        let (name, span) = (name.text().into(), name.clone());
        Ok(Store::Plain(self.add_variable(Variable { name, owner, domain, is_set: *is_set, initial, span })))
    }

    /// `var crate.weight(c): T = E`
    pub(super) fn give_first_values(
        &mut self,
        declared: &'a ast::Variable,
        variable: VariableId,
        value: impl FnOnce(&mut Self) -> Checking<Expr>,
    ) {
        let (Some(member), at) = (&declared.member, At(&declared.initial.span)) else { return };
        let owners = match self.rules.variables[variable].owner {
            Owner::Cells(tiles) => at.tiles(tiles),
            _ => self.flag_bearers(variable, at),
        };
        let (local, value) =
            self.at_top_level(Moment::Start, |this| this.for_member(member, &Ok(owners.clone()), value));
        let owner = at.local(local, Type::One(owners.ty.sort()));
        self.rules.at_start.extend(value.map(|value| {
            at.stmt(StmtKind::For(local, owners, vec![at.assign(variable, Some(owner), value)]))
        }));
        self.set_at_start.push(variable);
    }

    pub(super) fn add_variable(&mut self, variable: Variable) -> VariableId {
        let id = self.rules.variables.len();
        self.rules.variables.push(variable);
        self.rules.setup.push(Setup::Variable(id));
        id
    }

    pub(super) fn add_flag(&mut self, name: &Span, owner: Owner) -> VariableId {
        let (initial, span) = (At(name).truth(false), name.clone());
        self.flags.push(self.rules.variables.len());
        self.add_variable(Variable {
            name: name.text().into(),
            owner,
            domain: Domain::Bool,
            is_set: false,
            initial,
            span,
        })
    }

    fn declare_flags(&mut self, declared: &'a ast::Variable, owner: Owner) -> Checking<Store> {
        if declared.owner.is_some() {
            let message = "A variable of each mover or cell can't hold movers or a set of cells.";
            let help = "Hold one `cell`, or give both sides a number and match them by it.";
            return self.fail(error(
                "wrong-type",
                message,
                &declared.domain.span,
                "too much for each to hold",
                help,
            ));
        }
        let at = At(&declared.initial.span);
        let variable = self.add_flag(&declared.name, owner);
        let mut store = Store::Flags { variable, holds_one: !declared.is_set, at_load: None };
        let Ok(initial) = self.expr(&declared.initial).and_then(|initial| self.storable(&store, initial))
        else {
            return Ok(store);
        };
        if is_empty_list(&initial) {
            return Ok(store);
        }
        if let Owner::Movers(_) = owner {
            let movers = if declared.is_set { initial } else { self.at_most_one(initial) };
            self.rules.setup.push(Setup::Mark { variable, movers });
        } else {
            let cells = self.add_constant(declared.name.text(), initial);
            let flagging = self.set_flags(variable, cells.clone(), true, at);
            self.rules.at_start.push(flagging);
            store = Store::Flags { variable, holds_one: false, at_load: Some(cells) };
        }
        Ok(store)
    }

    pub(super) fn holds(&mut self, ty: &'a ast::Expr) -> Checking<Holds> {
        const TYPES: &str =
            "A type is `bool`, a range such as `0..9`, an enum, `direction`, `cell` or a kind of mover.";
        for (name, domain) in
            [("bool", Domain::Bool), ("direction", Domain::Direction), ("cell", Domain::Cell)]
        {
            if self.is_built_in(ty, name) {
                return Ok(Holds::Values(domain));
            }
        }
        if self.is_built_in(ty, "word") && self.reads_words() {
            let at = At(&ty.span);
            let last = at.binary(Binary::Subtract, self.word_count(at), at.int(1));
            return Ok(Holds::Values(Domain::Range(at.int(0), last)));
        }
        match &ty.kind {
            ast::ExprKind::Binary(Operator::Range, ..) => {
                return self.bounds(ty).map(|(least, most)| Holds::Values(Domain::Range(least, most)));
            }
            ast::ExprKind::Name(name) if name.text() != "mover" => match self.meaning(name.text()) {
                Some(Meaning::Enum(id)) => return Ok(Holds::Values(Domain::Enum(id))),
                Some(_) => {}
                None => {
                    let mut types =
                        self.names_where(|meaning| matches!(meaning, Meaning::Enum(_) | Meaning::Kind(_)));
                    types.extend(["bool", "direction", "cell", "mover"]);
                    return Err(self.unknown(name, "type", types, TYPES));
                }
            },
            _ => {}
        }
        match self.expr(ty)?.kind {
            ExprKind::Kinds(kinds) => Ok(Holds::Movers(kinds)),
            _ => self.fail(error("wrong-type", "This is not a type.", &ty.span, "expected a type", TYPES)),
        }
    }

    fn domain_size(&self, domain: &Domain) -> Option<i128> {
        match domain {
            Domain::Range(least, most) => Some(i128::from(literal(most)?) - i128::from(literal(least)?) + 1),
            Domain::Enum(id) => Some(self.rules.enums[*id].members.len() as i128),
            _ => None,
        }
    }

    /// Refuses a literal that could never be stored.
    pub(super) fn refuse_outside(&mut self, domain: &Domain, value: &Expr, declared: &Span) -> Checking<()> {
        if let ExprKind::List(members) = &value.kind {
            return members.iter().try_for_each(|member| self.refuse_outside(domain, member, declared));
        }
        let Some(literal_value) = literal(value) else { return Ok(()) };
        let ways = self.rules.ways;
        let holds = match domain {
            Domain::Range(least, most) => (literal(least).zip(literal(most)))
                .filter(|&(least, most)| !(least..=most).contains(&literal_value))
                .map(|(least, most)| format!("It holds {least} to {most}.")),
            Domain::Direction if !ways.directions().contains(&Offset::from_code(literal_value)) => {
                let names =
                    ways.named().filter(|(_, way)| ways.directions().contains(way)).map(|(name, _)| name);
                Some(format!("It holds one of the board's directions: {}.", listed(names, "or")))
            }
            _ => None,
        };
        let Some(help) = holds else { return Ok(()) };
        let message = format!("`{}` can't hold this value.", declared.text());
        let error = error("out-of-range", message, &value.span, "outside its type", help);
        self.fail(if *declared == value.span { error } else { error.with_label(declared, "declared here") })
    }

    pub(super) fn stored_type(&self, store: &Store) -> Type {
        let (Store::Plain(id) | Store::Flags { variable: id, .. }) = store;
        let variable = &self.rules.variables[*id];
        match (store, variable.owner) {
            (Store::Plain(_), _) if variable.is_set => Type::Set(sort_of(&variable.domain)),
            (Store::Plain(_), _) => Type::One(sort_of(&variable.domain)),
            (_, Owner::Movers(kinds)) => Type::Set(Sort::Mover(kinds)),
            _ => Type::Set(ANY_CELL),
        }
    }

    pub(super) fn read_global(&mut self, store: &Store, at: At) -> Expr {
        match store {
            Store::Plain(variable) => at.expr(ExprKind::Variable(*variable, None), self.stored_type(store)),
            Store::Flags { at_load: Some(cells), .. } if self.moment == Moment::Load => cells.clone(),
            Store::Flags { variable, .. } => self.keep(self.flag_bearers(*variable, at), |member| {
                at.expr(ExprKind::Variable(*variable, Some(Box::new(member))), Type::BOOL)
            }),
        }
    }

    fn flag_bearers(&self, variable: VariableId, at: At) -> Expr {
        match self.rules.variables[variable].owner {
            Owner::Movers(kinds) => at.kinds(kinds),
            _ => at.tiles(self.all_tiles()),
        }
    }

    /// A value as the type of a variable.
    pub(super) fn storable(&mut self, store: &Store, value: Expr) -> Checking<Expr> {
        let ty = self.stored_type(store);
        let value = self.convert(value, if ty.kinds().is_empty() { ty } else { Type::Set(ANY_MOVER) })?;
        let (Store::Plain(id) | Store::Flags { variable: id, .. }) = store;
        let Variable { domain, span, .. } = self.rules.variables[*id].clone();
        if !value.ty.kinds().is_empty() && (value.ty.kinds() & ty.kinds()).is_empty() {
            let kinds = ty.kinds().ids(self.rules.kinds.len()).map(|kind| &self.rules.kinds[kind].name);
            let help = format!("It holds {}. The type `mover` holds every kind.", listed(kinds, "or"));
            let message = format!("`{}` can't hold this kind of mover.", span.text());
            return self.fail(
                error("wrong-type", message, &value.span, "another kind", help)
                    .with_label(&span, "declared here"),
            );
        }
        self.refuse_outside(&domain, &value, &span).map(|()| value)
    }

    /// The same set, which faults if it has several members.
    fn at_most_one(&mut self, movers: Expr) -> Expr {
        if self.is_lone(&movers) || matches!(&movers.kind, ExprKind::List(members) if members.len() <= 1) {
            return movers;
        }
        let span = movers.span.clone();
        let at = At(&span);
        self.share(movers, |_, movers| {
            let only = at.set(at.unary(Unary::Only, movers.clone()));
            at.choice(at.unary(Unary::Any, movers.clone()), only, movers)
        })
    }

    pub(super) fn set_flags(&mut self, variable: VariableId, members: Expr, value: bool, at: At) -> Stmt {
        self.for_each(at, members, |_, member| {
            vec![at.stmt(StmtKind::Assign(Place::Variable(variable, Some(member)), at.truth(value)))]
        })
    }

    pub(super) fn assign(
        &mut self,
        target: &'a ast::Expr,
        operator: Option<Operator>,
        value: &'a ast::Expr,
        at: At,
        block: &mut Block,
    ) -> Checking<()> {
        if self.is_stored_list(target) {
            let kind = self.assign_list(target, operator, value, at)?;
            block.push(at.stmt(kind));
            return Ok(());
        } else if let ast::ExprKind::Index(list, position) = &target.kind
            && self.is_stored_list(list)
        {
            return self.assign_member([list, position], operator, value, at, block);
        }
        let value = self.expr(value);
        let store = match &target.kind {
            ast::ExprKind::Field(owner, name) => {
                return self.assign_field(owner, name, operator, value, at, block);
            }
            ast::ExprKind::Name(name) => self.assignable(name)?,
            _ => {
                let help =
                    "Assign to a `var` or a field. Cells are changed with `paint`, and movers with `put`.";
                return self.fail(error(
                    "not-assignable",
                    "This can't be assigned to.",
                    &target.span,
                    "not a variable",
                    help,
                ));
            }
        };
        self.store_as(&target.span, &store, operator, value?, at, block)
    }

    pub(super) fn store(
        &mut self,
        store: &Store,
        operator: Option<Operator>,
        value: Expr,
        at: At,
        block: &mut Block,
    ) -> Checking<()> {
        self.store_as(at.0, store, operator, value, at, block)
    }

    fn store_as(
        &mut self,
        name: &Span,
        store: &Store,
        operator: Option<Operator>,
        value: Expr,
        at: At,
        block: &mut Block,
    ) -> Checking<()> {
        let current = self.read_global(store, At(name));
        match *store {
            Store::Plain(variable) => {
                let value = self.updated(current, operator, value, at)?;
                block.push(
                    at.stmt(StmtKind::Assign(Place::Variable(variable, None), self.storable(store, value)?)),
                );
            }
            Store::Flags { variable, holds_one: false, .. } if operator.is_some() => {
                let adds = operator != Some(Operator::Subtract);
                let mut members = self.storable(store, value)?;
                if !adds {
                    members = at.combine(SetOp::Intersection, members, self.flag_bearers(variable, at));
                }
                block.push(self.set_flags(variable, members, adds, at));
            }
            Store::Flags { variable, holds_one, .. } => {
                let value = self.updated(current, operator, value, at)?;
                let members = self.storable(store, value)?;
                let members = if holds_one { self.at_most_one(members) } else { members };
                let members =
                    if is_empty_list(&members) { None } else { Some(self.share_in(block, members)) };
                let flagged = self.read_global(store, at);
                block.push(self.set_flags(variable, flagged, false, at));
                block.extend(members.map(|members| self.set_flags(variable, members, true, at)));
            }
        }
        Ok(())
    }

    /// What `=`, `+=`, `-=` or `|=` would store.
    pub(super) fn updated(
        &mut self,
        current: Expr,
        operator: Option<Operator>,
        value: Expr,
        at: At,
    ) -> Checking<Expr> {
        let operator = match (operator, current.ty) {
            (None, _) => return Ok(value),
            (Some(Operator::Subtract), Type::Set(_)) => Operator::Without,
            (Some(_), Type::Set(_)) => Operator::Union,
            (Some(Operator::Union), Type::BOOL) => Operator::Or,
            (Some(Operator::Union), ty) => {
                let message =
                    format!("`|=` adds to a set, and `{}` is {}.", current.span.text(), self.describe(ty));
                let help = "Write `+=`, or declare it as a `set of` something.";
                return self.fail(error("wrong-type", message, &current.span, "not a set", help));
            }
            (Some(operator), _) => operator,
        };
        self.operate(operator, current, value, at)
    }

    fn assignable(&mut self, span: &'a Span) -> Checking<Store> {
        let name = span.text();
        if let Some(super::names::Binding::Variable(store)) = self.binding(name) {
            return Ok(store.clone());
        }
        let symbol = self.symbols.get(name).filter(|_| self.binding(name).is_none());
        let (meaning, declared) = (symbol.map(|symbol| symbol.meaning), symbol.map(|symbol| symbol.span));
        if let Some(Meaning::Variable(id)) = meaning
            && let Resolved::Stored(store) = self.resolve(id, span)?
        {
            return Ok(store);
        }
        let help = match (meaning, self.name(span)?.ty.sort()) {
            (Some(Meaning::Tile(_)), _) => format!("Cells are changed with `paint ... as {name}`."),
            (None | Some(Meaning::Kind(_)), Sort::Mover(_)) => {
                format!("Move it with `put {name} at ...` or `step`.")
            }
            _ => format!("Only a `var` changes. Declare one, as in `var {name}: 0..9 = 0`."),
        };
        let message = format!(
            "`{name}` is {}, so it can't be assigned to.",
            meaning.map_or("not a variable", Meaning::noun)
        );
        let error = error("not-assignable", message, span, "can't change", help);
        self.fail(
            declared.into_iter().fold(error, |error, declared| error.with_label(declared, "declared here")),
        )
    }
}

fn sort_of(domain: &Domain) -> Sort {
    match domain {
        Domain::Bool => Sort::Bool,
        Domain::Range(..) => Sort::Int,
        Domain::Enum(id) => Sort::Enum(*id),
        Domain::Direction => Sort::Direction,
        Domain::Cell => ANY_CELL,
    }
}
