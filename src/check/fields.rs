//! `owner.name`: the fields of cells and movers, declared and built in.

use super::build::{ANY_CELL, At};
use super::built_in::fields_of;
use super::convert::{brief, is_mover};
use super::names::{Meaning, duplicate};
use super::setup::Resolved;
use super::variables::Store;
use super::{Checker, Checking, Reported, error, listed};
use crate::diagnostic::{Span, nearest};
use crate::rules::*;
use crate::syntax::ast::{self, Operator};

pub(super) struct Field<'a> {
    pub name: &'a Span,
    pub owner_name: &'a str,
    owner: Owner,
    pub holder: Holder,
    pub is_read: bool,
}

#[derive(Clone)]
pub(super) enum Holder {
    /// The `as` field of a tile.
    Face(Sort),
    Stored(Store),
    /// Indexes [`Checker::deferred`].
    Deferred(usize),
    Broken,
}

/// Where some of the owners of a field keep it.
#[derive(Clone)]
struct Slot {
    owners: IdSet,
    variable: Option<VariableId>,
    ty: Type,
}

impl<'a> Field<'a> {
    pub fn new(name: &'a Span, owner_name: &'a str, owner: Owner, holder: Holder) -> Self {
        Self { name, owner_name, owner, holder, is_read: false }
    }
}

impl Slot {
    fn read(&self, owner: Expr, at: At) -> Expr {
        match self.variable {
            Some(variable) => at.expr(ExprKind::Variable(variable, Some(Box::new(owner))), self.ty),
            None => at.expr(ExprKind::FaceValue(self.owners, Box::new(owner)), self.ty),
        }
    }

    fn write(&self, owner: Expr, value: Expr, at: At) -> Stmt {
        let place = match self.variable {
            Some(variable) => Place::Variable(variable, Some(owner)),
            None => Place::FaceValue(self.owners, owner),
        };
        at.stmt(StmtKind::Assign(place, value))
    }

    fn is_of(&self, owner: &Expr, at: At) -> Expr {
        let owners = if is_mover(owner.ty) { at.kinds(self.owners) } else { at.tiles(self.owners) };
        at.binary(Binary::Member, owner.clone(), owners)
    }
}

/// The tiles or kinds that two owners have in common.
fn shared(a: Owner, b: Owner) -> IdSet {
    match (a, b) {
        (Owner::Cells(a), Owner::Cells(b)) | (Owner::Movers(a), Owner::Movers(b)) => a & b,
        _ => IdSet::NONE,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn add_field(&mut self, field: Field<'a>) {
        let name = field.name.text();
        let clashes =
            |other: &&Field| other.name.text() == name && !shared(other.owner, field.owner).is_empty();
        match self.fields.iter().find(clashes).map(|first| first.name) {
            Some(first) => {
                self.report(duplicate(&format!("The field `{name}`"), field.name, first, ""));
            }
            None => self.fields.push(field),
        }
    }

    pub(super) fn declare_variable_field(&mut self, owner_name: &'a Span, name: &'a Span, id: usize) {
        let text = owner_name.text();
        let owner = match (self.meaning(text), text) {
            (Some(Meaning::Tile(tile)), _) => Ok(Owner::Cells(IdSet::only(tile))),
            (Some(Meaning::Kind(kind)), _) => Ok(Owner::Movers(IdSet::only(kind))),
            (None, "cell") => Ok(Owner::Cells(self.all_tiles())),
            (None, "mover") => Ok(Owner::Movers(self.all_kinds())),
            (Some(Meaning::Broken), _) => Err(Reported),
            _ => {
                let mut owners =
                    self.names_where(|meaning| matches!(meaning, Meaning::Tile(_) | Meaning::Kind(_)));
                owners.extend(["cell", "mover"]);
                let help = format!("A variable can belong to {}.", listed(&owners, "or"));
                Err(self.unknown(owner_name, "tile or mover", owners, &help))
            }
        };
        match owner {
            Ok(Owner::Movers(_)) if name.text() == "facing" => {
                let help = "Add `facing right` or `facing any` to the mover's own declaration.";
                self.report(error(
                    "misplaced",
                    "`facing` is declared with the mover.",
                    name,
                    "not a `var`",
                    help,
                ));
                self.unknown.insert(name.text());
            }
            Ok(owner) => self.add_field(Field::new(name, text, owner, Holder::Deferred(id))),
            Err(Reported) => drop(self.unknown.insert(name.text())),
        }
    }

    /// Whose field a deferred variable is.
    pub(super) fn field_owner(&self, id: usize) -> Checking<Owner> {
        let field =
            self.fields.iter().find(|field| matches!(field.holder, Holder::Deferred(other) if other == id));
        field.map(|field| field.owner).ok_or(Reported)
    }

    /// The places where a value of this sort may keep a declared field. They agree in type.
    fn slots(&mut self, sort: Sort, name: &Span, reading: bool) -> Checking<Vec<Slot>> {
        let possible = match sort {
            // A cell may have been painted since it was picked.
            Sort::Cell(tiles) => Owner::Cells(tiles | self.painted),
            Sort::Mover(kinds) => Owner::Movers(kinds),
            _ => Owner::Global,
        };
        let (mut slots, mut first_declared): (Vec<Slot>, _) = (Vec::new(), None);
        for at in 0..self.fields.len() {
            let field = &mut self.fields[at];
            let (owners, declared) = (shared(field.owner, possible), field.name);
            if declared.text() != name.text() || owners.is_empty() {
                continue;
            }
            field.is_read |= reading;
            let holder = field.holder.clone();
            let slot = self.slot(holder, owners, name)?;
            let first = *first_declared.get_or_insert(declared);
            if let Some(other) = slots.first().filter(|other| other.ty != slot.ty) {
                let message = format!("`.{}` could be either of two types here.", name.text());
                let error = error("wrong-type", message, name, "which one?", "Rename one of the fields.")
                    .with_label(first, format!("this is {}", self.describe(other.ty)))
                    .with_label(declared, format!("this is {}", self.describe(slot.ty)));
                return self.fail(error);
            }
            match slots.iter_mut().find(|other| other.variable == slot.variable) {
                Some(other) => other.owners |= owners,
                None => slots.push(slot),
            }
        }
        Ok(slots)
    }

    fn slot(&mut self, holder: Holder, owners: IdSet, used: &Span) -> Checking<Slot> {
        match holder {
            Holder::Face(sort) => Ok(Slot { owners, variable: None, ty: Type::One(sort) }),
            Holder::Stored(Store::Plain(variable))
                if self.moment == super::Moment::Load && self.set_at_start.contains(&variable) =>
            {
                let message = format!(
                    "`.{}` gets its values when the game starts, and this is worked out before.",
                    used.text()
                );
                let help = "For constants by cell, write a table: `let name(c in cell) = ...`.";
                self.fail(error("not-constant", message, used, "not known yet", help))
            }
            Holder::Stored(store @ Store::Plain(variable)) => {
                Ok(Slot { owners, variable: Some(variable), ty: self.stored_type(&store) })
            }
            Holder::Deferred(id) => match self.resolve(id, used)? {
                Resolved::Stored(store) => self.slot(Holder::Stored(store), owners, used),
                _ => Err(Reported),
            },
            _ => Err(Reported),
        }
    }

    pub(super) fn field(&mut self, owner: &'a ast::Expr, name: &'a Span, at: At) -> Checking<Expr> {
        let owner = self.expr(owner)?;
        let slots = self.slots(owner.ty.sort(), name, true)?;
        if !slots.is_empty() {
            let owner = self.single(owner)?;
            return Ok(self.read_slots(&slots, owner, at));
        }
        if let Some(value) = self.floor_field(&owner, name.text(), at)? {
            return Ok(value);
        }
        if !fields_of(owner.ty.sort()).contains(&name.text()) {
            return Err(self.unknown_field(&owner, name));
        }
        let op = match name.text() {
            "cells" => return self.convert(owner, Type::Set(ANY_CELL)),
            "cell" => Unary::Anchor,
            "size" => Unary::Size,
            "width" => Unary::Width,
            "height" => Unary::Height,
            "row" => Unary::Row,
            "col" => Unary::Col,
            _ => Unary::Index,
        };
        let is_of_cell = matches!(op, Unary::Row | Unary::Col | Unary::Index) && is_mover(owner.ty);
        Ok(at.unary(
            op,
            if is_of_cell { self.convert(owner, Type::One(ANY_CELL))? } else { self.single(owner)? },
        ))
    }

    fn read_slots(&mut self, slots: &[Slot], owner: Expr, at: At) -> Expr {
        let (last, others) = slots.split_last().expect("the field is declared");
        if others.is_empty() {
            return last.read(owner, at);
        }
        self.share(owner, |_, owner| {
            others.iter().rfold(last.read(owner.clone(), at), |otherwise, slot| {
                at.choice(slot.is_of(&owner, at), slot.read(owner.clone(), at), otherwise)
            })
        })
    }

    /// Assigns to the field of a cell or a mover, or of each in a set.
    pub(super) fn assign_field(
        &mut self,
        owner: &'a ast::Expr,
        name: &'a Span,
        operator: Option<Operator>,
        value: Checking<Expr>,
        at: At,
        block: &mut Block,
    ) -> Checking<()> {
        let owners = self.expr(owner)?;
        let slots = self.settable(&owners, name)?;
        let (last, others) = slots.split_last().expect("the field is declared");
        let is_plain = others.is_empty() && !owners.ty.is_set();
        let value = if is_plain { value? } else { self.share_in(block, value?) };
        let (each, owner) = match owners.ty {
            Type::One(_) => (None, self.share_in(block, owners)),
            Type::Set(_) => {
                let (local, member) = self.member_of(&owners);
                (Some((local, owners)), member)
            }
        };
        let write = |this: &mut Self, slot: &Slot| {
            let value = this.updated(slot.read(owner.clone(), At(name)), operator, value.clone(), at)?;
            let value = match slot.variable {
                Some(variable) if others.is_empty() => this.storable(&Store::Plain(variable), value)?,
                _ => this.convert(value, slot.ty)?,
            };
            Ok(slot.write(owner.clone(), value, at))
        };
        let mut writing = write(self, last)?;
        for slot in others.iter().rev() {
            writing = at.stmt(StmtKind::If(slot.is_of(&owner, at), vec![write(self, slot)?], vec![writing]));
        }
        block.push(match each {
            Some((local, owners)) => at.stmt(StmtKind::For(local, owners, vec![writing])),
            None => writing,
        });
        Ok(())
    }

    fn settable(&mut self, owner: &Expr, name: &'a Span) -> Checking<Vec<Slot>> {
        let slots = self.slots(owner.ty.sort(), name, false)?;
        if !slots.is_empty() {
            return Ok(slots);
        }
        if !fields_of(owner.ty.sort()).contains(&name.text()) {
            return Err(self.unknown_field(owner, name));
        }
        let message =
            format!("`.{}` follows from where something is, so it can't be assigned to.", name.text());
        self.fail(error(
            "not-assignable",
            message,
            name,
            "can't change",
            "Move a mover with `put`, `step` or `jump`.",
        ))
    }

    /// The variable that `spawn ... with name = value` sets.
    pub(super) fn kind_variable(&mut self, movers: &Expr, name: &'a Span) -> Checking<VariableId> {
        self.settable(movers, name)?[0].variable.ok_or(Reported)
    }

    fn unknown_field(&mut self, owner: &Expr, span: &'a Span) -> Reported {
        let (name, text, sort) = (span.text(), brief(owner), owner.ty.sort());
        if self.is_accounted_for(name) {
            return Reported;
        }
        let own = match sort {
            Sort::Cell(tiles) => Owner::Cells(tiles),
            Sort::Mover(kinds) => Owner::Movers(kinds),
            _ => Owner::Global,
        };
        let declared = self.fields.iter().filter(|field| !shared(field.owner, own).is_empty());
        let known: Vec<_> =
            declared.map(|field| field.name.text()).chain(fields_of(sort).iter().copied()).collect();
        let elsewhere = self.fields.iter().find(|field| field.name.text() == name);
        let near = nearest(name, known.iter().copied());
        let help = match (name, elsewhere.map(|field| (field.owner, field.owner_name)), near) {
            ("name", ..) => {
                "`.name` is a glyph, which only `say` can use. Rules tell things apart by an `as` field."
                    .into()
            }
            ("facing", ..) if is_mover(owner.ty) => {
                "Add `facing right` or `facing any` to its declaration.".into()
            }
            (_, Some((Owner::Cells(_), _)), _) if is_mover(owner.ty) => {
                format!("Cells have it. Write `{text}.cell.{name}`.")
            }
            (_, Some((Owner::Movers(_), kind)), _) if matches!(sort, Sort::Cell(_)) => {
                format!("A `{kind}` has it. For the one that stands there, write `{kind}[{text}].{name}`.")
            }
            (_, Some((_, other)), _) => format!("It is a field of `{other}`."),
            (.., Some(near)) => format!("Did you mean `{near}`?"),
            _ if known.is_empty() => format!("It is {}, which has no fields.", self.describe(owner.ty)),
            _ => format!("It has {}.", listed(&known, "and")),
        };
        let mut error = error(
            "unknown-field",
            format!("`{text}` has no field called `{name}`."),
            span,
            "not a field",
            help,
        );
        if let Some(near) = near.filter(|_| elsewhere.is_none()) {
            error = error.with_fix(span, near);
        }
        if let Some(field) =
            self.fields.iter().find(|field| [Some(name), near].contains(&Some(field.name.text())))
        {
            error = error.with_label(field.name, format!("a field of `{}`", field.owner_name));
        }
        self.report(error)
    }
}
