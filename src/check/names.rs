//! What each name means: locals hide the file's names, which hide the built-in ones.

use super::build::At;
use super::built_in::{FUNCTIONS, VALUES};
use super::lists::positions;
use super::setup::Deferred;
use super::{Checker, Checking, Moment, Reported, error};
use crate::diagnostic::{Diagnostic, Span, nearest};
use crate::rules::*;
use crate::syntax::ast::{self, DeclarationKind as Kind};

/// The most tiles, and the most kinds.
pub(super) const MAX_PIECES: usize = 64;
const MAX_LOCALS: usize = 1000;

pub(super) struct Symbol<'a> {
    pub meaning: Meaning<'a>,
    pub span: &'a Span,
    pub used: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Meaning<'a> {
    Tile(TileId),
    Kind(KindId),
    Enum(EnumId),
    Member(EnumId, i64),
    Number(NumberId),
    List(ListId),
    Picture(PictureId),
    Measure(MeasureId),
    /// These four index [`Checker::deferred`].
    Table(usize),
    Param(usize),
    Let(usize),
    Variable(usize),
    Define(&'a ast::Routine<ast::Expr>),
    Action(&'a ast::Routine<ast::Block>),
    /// Its declaration has been reported.
    Broken,
}

impl Meaning<'_> {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Tile(_) => "a tile",
            Self::Kind(_) => "a mover",
            Self::Enum(_) => "an enum",
            Self::Member(..) => "an enum member",
            Self::Number(_) => "a number from the input",
            Self::List(_) => "a list from the input",
            Self::Picture(_) => "a picture",
            Self::Measure(_) => "a tally",
            Self::Param(_) => "a param",
            Self::Let(_) => "a `let`",
            Self::Table(_) => "a table",
            Self::Variable(_) => "a variable",
            Self::Define(_) => "a `define`",
            Self::Action(_) => "an action",
            Self::Broken => "a name",
        }
    }
}

#[derive(Clone)]
pub(super) enum Binding {
    Value(Expr),
    Variable(super::variables::Store),
    Sequence(super::sequences::Sequence),
    /// A set's name that stands for one member, and the phrase that makes it so.
    InHand(Expr, Span),
    /// A set's name that might be thought to stand for a member, and the phrase that leaves it unclear.
    Unclear(Span),
    /// `mover`, in a short rule that leaves its subject out.
    Unwritten(Span),
    /// The name that a rule gives to a fence, which is not a value.
    Fence(Span),
    Broken,
}

impl<'a> Checker<'a> {
    pub(super) fn declare_names(&mut self) {
        let declarations = &self.file.declarations;
        for (is_mover, noun) in [(true, "kinds of mover"), (false, "tiles")] {
            for (id, pieces) in self.pieces(is_mover).enumerate() {
                if id == MAX_PIECES {
                    let message = format!("A puzzle has at most {MAX_PIECES} {noun}.");
                    let help = "Join those that behave alike and tell them apart by a field, as in `'a'..'z' as letter`.";
                    self.report(error("too-large", message, &pieces.name, "one too many", help));
                } else if id < MAX_PIECES && is_mover {
                    self.deferred.push(Deferred::kind(pieces));
                }
            }
        }
        let (mut tiles, mut kinds) = (0..MAX_PIECES, 0..MAX_PIECES);
        for declaration in declarations {
            let next = self.deferred.len();
            self.deferred.extend(Deferred::of(declaration));
            match &declaration.kind {
                Kind::Tile(tile) => {
                    self.declare(&tile.name, tiles.next().map_or(Meaning::Broken, Meaning::Tile))
                }
                Kind::Mover(kind) => {
                    self.declare(&kind.name, kinds.next().map_or(Meaning::Broken, Meaning::Kind))
                }
                Kind::Param(param) => self.declare(&param.name, Meaning::Param(next)),
                Kind::Let(named) => self.declare(&named.name, Meaning::Let(next)),
                Kind::Table(table) => self.declare(&table.name, Meaning::Table(next)),
                Kind::Variable(variable) if variable.owner.is_none() => {
                    self.declare(&variable.name, Meaning::Variable(next));
                }
                Kind::Define(routine) => self.declare(&routine.name, Meaning::Define(routine)),
                Kind::Action(routine) => self.declare(&routine.name, Meaning::Action(routine)),
                Kind::Enum(name, members) => self.declare_enum(name, members),
                Kind::Input { layouts, .. } => self.declare_input_names(layouts),
                Kind::Tally(tally) => {
                    self.declare(&tally.name, Meaning::Measure(self.rules.measures.len()));
                    self.rules.measures.push(Measure::named(tally.name.text()));
                }
                _ => {}
            }
        }
    }

    fn declare_enum(&mut self, name: &'a Span, members: &'a [Span]) {
        let id = self.rules.enums.len();
        self.declare(name, Meaning::Enum(id));
        members
            .iter()
            .zip(0..)
            .for_each(|(member, position)| self.declare(member, Meaning::Member(id, position)));
        let members = members.iter().map(|member| member.text().into()).collect();
        self.rules.enums.push(Enum { name: name.text().into(), members });
    }

    pub(super) fn declare(&mut self, span: &'a Span, meaning: Meaning<'a>) {
        let table = if let Meaning::Action(_) = meaning { &mut self.actions } else { &mut self.symbols };
        let Some(first) = table.get_mut(span.text()) else {
            table.insert(span.text(), Symbol { meaning, span, used: false });
            return;
        };
        // Either may be the one meant, so its uses can't be judged.
        let (noun, first) = (std::mem::replace(&mut first.meaning, Meaning::Broken).noun(), first.span);
        self.report(duplicate(&format!("The name `{}`", span.text()), span, first, &format!("as {noun}")));
    }

    /// Refuses a name that comes twice in one list.
    pub(super) fn refuse_repeated(&mut self, names: impl IntoIterator<Item = &'a Span>) {
        let mut seen = rustc_hash::FxHashMap::default();
        for name in names {
            if let Some(first) = seen.insert(name.text(), name) {
                self.report(duplicate(&format!("The name `{}`", name.text()), name, first, ""));
            }
        }
    }

    pub(super) fn binding(&self, name: &str) -> Option<&Binding> {
        self.scope.iter().rev().find(|(bound, _)| *bound == name).map(|(_, binding)| binding)
    }

    /// What the file says that a name means, which counts as a use of it.
    pub(super) fn meaning(&mut self, name: &str) -> Option<Meaning<'a>> {
        let symbol = self.symbols.get_mut(name)?;
        symbol.used = true;
        Some(symbol.meaning)
    }

    /// Whether a name has its built-in meaning here.
    pub(super) fn is_built_in(&self, expr: &ast::Expr, name: &str) -> bool {
        matches!(&expr.kind, ast::ExprKind::Name(span) if span.text() == name)
            && self.binding(name).is_none()
            && !self.symbols.contains_key(name)
    }

    /// Gives a local name its meaning, until the scope ends.
    pub(super) fn bind(&mut self, name: &'a Span, mut binding: Binding) {
        if let Binding::Value(value) = &mut binding {
            value.span = name.clone();
        }
        if self.scope.len() == MAX_LOCALS {
            let message = format!("At most {MAX_LOCALS} local names can be in use at once.");
            self.report(error(
                "too-large",
                message,
                name,
                "one too many",
                "Move some of the statements to an `action`.",
            ));
            // Looking names up takes time in step with their number, so nothing more is checked.
            self.give_up();
        }
        self.note_local(name, &binding);
        self.scope.push((name.text(), binding));
    }

    /// Gives a name to the members of a set, or marks it as broken if the set is.
    pub(super) fn bind_member(&mut self, name: &'a Span, set: &Checking<Expr>) -> LocalId {
        let local = self.fresh_local();
        let member = |set: &Expr| Binding::Value(At(name).local(local, Type::One(set.ty.sort())));
        self.bind(name, set.as_ref().map_or(Binding::Broken, member));
        local
    }

    pub(super) fn bound_value(&mut self, binding: Binding, span: &Span) -> Checking<Expr> {
        let name = span.text();
        match binding {
            Binding::Value(value) | Binding::InHand(value, _) => Ok(Expr { span: span.clone(), ..value }),
            Binding::Variable(store) => Ok(self.read_global(&store, At(span))),
            Binding::Sequence(sequence) => self.values_of(&sequence, At(span)),
            Binding::Broken => Err(Reported),
            Binding::Unclear(party) => {
                let help =
                    format!("Name the one that is meant, as in `x: {}`, and use that name.", party.text());
                let message = format!("It is not clear what `{name}` stands for in this rule.");
                self.fail(
                    error("member-in-hand", message, span, "which one?", help)
                        .with_label(&party, "matched here"),
                )
            }
            Binding::Unwritten(rule) => {
                let verb =
                    rule.text().trim_start_matches("may").split_whitespace().next().unwrap_or_default();
                let message = "Here `mover` could be the one that is moving, or all of them.";
                let help = format!(
                    "Write the subject: `{verb} mover ...` for the one, or `{verb} m: mover ...` for all."
                );
                self.fail(error("member-in-hand", message, span, "which?", help))
            }
            Binding::Fence(party) => {
                let message = format!("`{name}` may be a fence, and a fence is not a value.");
                let error =
                    error("wrong-type", message, span, "used here", "Give `fence` a rule of its own.");
                self.fail(error.with_label(&party, "named here"))
            }
        }
    }

    pub(super) fn name(&mut self, span: &'a Span) -> Checking<Expr> {
        if let Some(binding) = self.binding(span.text()).cloned() {
            return self.bound_value(binding, span);
        }
        let at = At(span);
        let Some(meaning) = self.meaning(span.text()) else { return self.built_in(span) };
        match meaning {
            Meaning::Tile(tile) => self.needs_level(span).map(|()| at.tiles(IdSet::only(tile))),
            Meaning::Kind(kind) => self.kinds(IdSet::only(kind), span),
            Meaning::Enum(id) => {
                let count = self.rules.enums[id].members.len();
                self.spend(count, span)?;
                Ok(at.list(
                    (0..count as i64).map(|member| at.value(member, Sort::Enum(id))).collect(),
                    Sort::Enum(id),
                ))
            }
            Meaning::Member(id, position) => Ok(at.value(position, Sort::Enum(id))),
            Meaning::Number(id) => self.input_number(id, span),
            Meaning::List(id) => self.list_members(id, span),
            Meaning::Measure(id) => self.measure(id, span),
            Meaning::Param(id) => self.read_deferred(id, span),
            Meaning::Let(id) | Meaning::Variable(id) => {
                self.needs_level(span).and_then(|()| self.read_deferred(id, span))
            }
            Meaning::Define(routine) => self.inline_define(routine, span, &[]),
            Meaning::Table(_) => {
                let help = format!("Say which entry, as in `{}(x)`.", span.text());
                self.fail(error("wrong-type", "A table is not a value.", span, "this is a table", help))
            }
            Meaning::Picture(_) => {
                let help = format!("Compare the board with it: `shows({}, cell(0, 0))`.", span.text());
                self.fail(error("wrong-type", "A picture is not a value.", span, "this is a picture", help))
            }
            Meaning::Action(_) | Meaning::Broken => Err(Reported),
        }
    }

    fn built_in(&mut self, span: &'a Span) -> Checking<Expr> {
        let (at, name) = (At(span), span.text());
        match name {
            "true" | "false" => Ok(at.truth(name == "true")),
            "bool" => Ok(at.list(vec![at.truth(false), at.truth(true)], Sort::Bool)),
            "direction" => self.every_direction(span),
            "above" | "below" if self.rules.input.floors.is_some() => {
                self.needs_level(span).map(|()| self.vertical(name == "below", at))
            }
            "word" if self.reads_words() => {
                self.needs_level(span)?;
                Ok(positions(self.word_count(at), at))
            }
            "diagonal" => Ok(at.directions(&Ways::DIAGONALS)),
            "rows" => self.input_number(ROWS, span),
            "cols" => self.input_number(COLS, span),
            "moves" => self.measure(MOVES, span),
            "cost" => self.measure(COST, span),
            "cell" => self.needs_level(span).map(|()| at.tiles(self.all_tiles())),
            "mover" => self.every_mover(span),
            "edge" => self.needs_level(span).map(|()| at.edge()),
            "border" => self.needs_level(span).map(|()| self.border(span)),
            "heading" if matches!(self.moment, Moment::Rule(_) | Moment::Never) => {
                Ok(at.expr(ExprKind::Heading, Type::DIRECTION))
            }
            "heading" => {
                let help =
                    "Use the move's own direction, or declare the mover with `facing` and read `.facing`.";
                self.fail(error("misplaced", "Only a rule has a `heading`.", span, "not in a rule", help))
            }
            "fence" => {
                let help = "Write `when mover meets fence`, or test one side of a cell with `fenced(c, d)`.";
                self.fail(error(
                    "misplaced",
                    "A fence is not a value.",
                    span,
                    "only a rule can meet this",
                    help,
                ))
            }
            _ => match self.rules.ways.named().find(|(named, _)| *named == name) {
                Some((_, offset)) => Ok(at.direction(offset)),
                None => Err(self.unknown_value(span)),
            },
        }
    }

    fn measure(&mut self, id: MeasureId, span: &Span) -> Checking<Expr> {
        match self.moment {
            Moment::Answer | Moment::Never => Ok(At(span).expr(ExprKind::Measure(id), Type::INT)),
            Moment::Start | Moment::Play | Moment::Rule(_) => Ok(self.total_so_far(id, At(span))),
            Moment::Fixed | Moment::Input | Moment::Load => {
                let message =
                    format!("`{}` is counted during play, and this is worked out before.", span.text());
                let help = "Write `define` for something that is worked out at each use.";
                self.fail(error("misplaced", message, span, "not known yet", help))
            }
        }
    }

    pub(super) fn needs_level(&mut self, span: &Span) -> Checking<()> {
        let help = match self.moment {
            Moment::Fixed => "Only numbers, directions, enum members and params can be used here.",
            Moment::Input => "Only numbers, params and the numbers read so far can be used here.",
            _ => return Ok(()),
        };
        let message = format!("`{}` is not known until a level has been read.", span.text());
        self.fail(error("not-constant", message, span, "needed before that", help))
    }

    fn unknown_value(&mut self, span: &'a Span) -> Reported {
        let name = span.text();
        if self.is_accounted_for(name) {
            return Reported;
        }
        let owner = self.fields.iter().find(|field| field.name.text() == name).map(|field| field.owner_name);
        let help = match name {
            "up" | "down" => {
                Some("A six-way board has `up_left`, `up_right`, `down_left` and `down_right`.".into())
            }
            "above" | "below" => {
                Some("Only a board of several floors has it: `grid floors by rows by cols`.".into())
            }
            "none" | "nothing" | "null" => Some("The empty set is `[]`.".into()),
            "north" | "south" | "east" | "west" => {
                Some("The directions are `up`, `right`, `down` and `left`.".into())
            }
            _ if self.actions.contains_key(name) => {
                Some(format!("It is an action. Run it with `do {name}`."))
            }
            _ if FUNCTIONS.iter().any(|(function, ..)| *function == name) => {
                Some(format!("It is a function. Write `{name}(...)`."))
            }
            _ => owner.map(|owner| format!("It is a field. Say whose, as in `{owner}.{name}`.")),
        };
        let locals = self.scope.iter().rev().map(|(name, _)| *name);
        let built_in =
            VALUES.iter().map(|(name, _)| *name).chain(self.rules.ways.named().map(|(name, _)| name));
        let candidates = locals.chain(self.names_where(|_| true)).chain(built_in).collect();
        let general = match self.expansions.last() {
            Some((routine, _)) => &format!(
                "`{}` sees only top-level names and its parameters. Pass `{name}` as one.",
                routine.text()
            ),
            None => "Declare it with `tile`, `mover`, `var`, `let` or `param`.",
        };
        match help {
            Some(help) => self.unknown(span, "name", Vec::new(), &help),
            None => self.unknown(span, "name", candidates, general),
        }
    }

    /// The file's names of some sort, in the order declared.
    pub(super) fn names_where(&self, test: impl Fn(Meaning) -> bool) -> Vec<&'a str> {
        let mut found: Vec<_> = self.symbols.values().filter(|symbol| test(symbol.meaning)).collect();
        found.sort_by_key(|symbol| (symbol.span.range.start, symbol.span.text()));
        found.into_iter().map(|symbol| symbol.span.text()).collect()
    }

    /// Whether nothing more need be said of an unknown name.
    pub(super) fn is_accounted_for(&self, name: &str) -> bool {
        self.diagnostics.len() >= super::MAX_DIAGNOSTICS
            || self.unknown.contains(name)
            || self.in_junk.contains(name)
    }

    /// Reports the first use of a name that nothing declares. `help` is for when none is near it.
    pub(super) fn unknown(
        &mut self,
        span: &'a Span,
        noun: &str,
        candidates: Vec<&str>,
        help: &str,
    ) -> Reported {
        let name = span.text();
        if self.is_accounted_for(name) {
            return Reported;
        }
        self.unknown.insert(name);
        let message = match noun {
            "name" => format!("Nothing is called `{name}`."),
            _ => format!("There is no {noun} called `{name}`."),
        };
        let mut error = error("unknown-name", message, span, "not declared", help);
        if let Some(near) = nearest(name, candidates) {
            error = error.with_help(format!("Did you mean `{near}`?")).with_fix(span, near);
            if let Some(symbol) = self.symbols.get(near).or(self.actions.get(near)) {
                error = error.with_label(symbol.span, format!("`{near}` is declared here"));
            }
        }
        self.report(error)
    }
}

/// `what` starts a sentence. `role` says what the first is declared as.
pub(super) fn duplicate(what: &str, again: &Span, first: &Span, role: &str) -> Diagnostic {
    let help = match std::sync::Arc::ptr_eq(&again.source, &first.source) {
        true => "Remove or change one of them.",
        false => "To replace an imported declaration, start the new one with `override`.",
    };
    error("duplicate", format!("{what} is declared twice."), again, "declared again", help)
        .with_label(first, format!("first declared here {role}").trim_end())
}
