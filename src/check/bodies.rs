//! Movers that belong together: merging and splitting, and chains that crawl and grow.

use super::build::{ANY_CELL, At};
use super::convert::ANY_MOVER;
use super::reaching::reach;
use super::{Checker, Checking, error};
use crate::diagnostic::Span;
use crate::rules::*;
use crate::syntax::ast::{self, Operator};
use crate::syntax::tokens;

/// The hidden variables of a kind that is declared with `chain`.
#[derive(Clone, Copy)]
pub(super) struct Chain {
    pub kind: KindId,
    /// A part's place from the head.
    pub link: VariableId,
    /// How many parts it has yet to grow, once a statement has spoken of that.
    pub growth: Option<VariableId>,
}

fn cover(movers: &Expr, at: At) -> Expr {
    at.unary(Unary::Cover, at.set(movers.clone()))
}

impl<'a> Checker<'a> {
    /// The flag behind `has merged`, if the file asks that anywhere.
    pub(super) fn merged_flag(&mut self, at: At) -> Option<VariableId> {
        let asks = |declaration: &ast::Declaration| {
            let text = declaration.span.text();
            text.contains("merged")
                && tokens(text).array_windows().any(|pair| matches!(pair, ["has" | "not", "merged"]))
        };
        if self.merged.is_none() && self.file.declarations.iter().any(asks) {
            self.merged = Some(self.hidden("merged", Owner::Movers(self.all_kinds()), Domain::Bool, at));
        }
        self.merged
    }

    /// Every move ends with nobody having merged.
    pub(super) fn forget_merges(&mut self) {
        let Some(flag) = self.merged else { return };
        let (rules, mut late) = (&self.rules, None);
        let amounts = rules.measures.iter().flat_map(|measure| &measure.counts_when);
        for after in rules.wins.iter().chain(&rules.losses).chain(amounts).chain([&rules.answer]) {
            after.walk(&mut |part| {
                late = late.take().or((part.reads() == Reads::Variable(flag)).then(|| part.span.clone()))
            });
        }
        if let Some(span) = late {
            let help = "Ask it in `after move`, and `win`, `lose` or `pay` there.";
            self.report(error(
                "misplaced",
                "Who has merged is forgotten when `after move` ends.",
                &span,
                "too late",
                help,
            ));
        }
        let span = self.rules.variables[flag].span.clone();
        let at = At(&span);
        let mut clear = || self.set_flags(flag, at.kinds(self.all_kinds()), false, at);
        let (at_start, after_move) = (clear(), clear());
        self.rules.at_start.push(at_start);
        self.rules.after_move.push(after_move);
    }

    /// `merge A`, or `merge A into M`.
    pub(super) fn merge(
        &mut self,
        movers: &'a ast::Expr,
        into: Option<&'a ast::Expr>,
        at: At,
        block: &mut Block,
    ) -> Checking<StmtKind> {
        let (movers, into) =
            (self.movers(movers), into.map(|into| self.expect(into, Type::One(ANY_MOVER))).transpose());
        let (movers, into, mut steps) = (self.share_in(block, movers?), into?, Block::new());
        let others = |whole: &Expr| at.combine(SetOp::Difference, movers.clone(), at.set(whole.clone()));
        let (whole, is_due) = match into {
            Some(whole) => {
                let whole = self.share_in(block, whole);
                (whole.clone(), at.unary(Unary::Any, others(&whole)))
            }
            None => {
                let whole = self.share_in(&mut steps, at.unary(Unary::First, movers.clone()));
                (whole, at.binary(Binary::Less, at.int(1), at.unary(Unary::Count, movers.clone())))
            }
        };
        let shape = at.combine(SetOp::Union, cover(&whole, at), cover(&movers, at));
        let shape = self.may_be_large(whole.ty).then(|| self.share_in(&mut steps, shape));
        steps.push(at.stmt(StmtKind::Remove(others(&whole))));
        let large = whole
            .ty
            .kinds()
            .ids(self.rules.kinds.len())
            .filter(|&kind| *self.rules.kinds[kind].size.end() > 1);
        let large = large.fold(KindSet::NONE, |all, kind| all | IdSet::only(kind));
        let can_spread = if large == whole.ty.kinds() {
            at.truth(true)
        } else {
            at.binary(Binary::Member, whole.clone(), at.kinds(large))
        };
        steps.extend(
            shape.map(|shape| at.when(can_spread, vec![at.stmt(StmtKind::Put(whole.clone(), shape))])),
        );
        steps.extend(self.merged_flag(at).map(|flag| at.assign(flag, Some(whole), at.truth(true))));
        Ok(StmtKind::If(is_due, steps, Block::new()))
    }

    /// Each mover keeps the piece with its first cell, and a like of it is spawned on each other piece.
    pub(super) fn split(&mut self, movers: &'a ast::Expr, at: At) -> Checking<StmtKind> {
        let (movers, store) = (self.movers(movers)?, self.hidden_cells(at));
        let (kinds, left) = (movers.ty.kinds(), self.read_global(&store, at));
        let ((local, mover), mut body, mut round) = (self.member_of(&movers), Block::new(), Block::new());
        let own = self.share_in(
            &mut body,
            reach(at.set(at.unary(Unary::Anchor, mover.clone())), cover(&mover, at), at),
        );
        self.store(
            &store,
            Some(Operator::Union),
            at.combine(SetOp::Difference, cover(&mover, at), own.clone()),
            at,
            &mut body,
        )?;
        let piece =
            self.share_in(&mut round, reach(at.set(at.unary(Unary::First, left.clone())), left.clone(), at));
        for kind in kinds.ids(self.rules.kinds.len()) {
            let fields = self
                .rules
                .variables
                .iter()
                .enumerate()
                .filter(|(_, each)| matches!(each.owner, Owner::Movers(owners) if owners.has(kind)));
            let is_hidden = |id| self.flags.contains(&id) || self.rules.notes.hidden.contains(&id);
            let with = fields
                .filter(|&(id, _)| !is_hidden(id))
                .map(|(id, _)| (id, self.read_hidden(id, Some(&mover), at)))
                .collect();
            let spawn = at.stmt(StmtKind::Spawn { kind, cells: piece.clone(), with });
            round.push(
                at.when(at.binary(Binary::Member, mover.clone(), at.kinds(IdSet::only(kind))), vec![spawn]),
            );
        }
        self.store(&store, Some(Operator::Subtract), piece, at, &mut round)?;
        let any_left = at.unary(Unary::Any, left);
        let parting = vec![
            at.stmt(StmtKind::Put(mover, own)),
            at.stmt(StmtKind::Settle(vec![at.when(any_left.clone(), round)])),
        ];
        body.extend([at.when(any_left, parting), self.reset(&store, at)]);
        Ok(StmtKind::For(local, movers, body))
    }

    /// Gives a chain's glyphs their places, and has a level draw each place once.
    pub(super) fn declare_chain(&mut self, kind: KindId, declared: &'a ast::Pieces) -> VariableId {
        let (at, owner) = (At(&declared.name), Owner::Movers(IdSet::only(kind)));
        let name = declared.field.as_ref().map_or("link", |(name, _)| name.text());
        let (link, glyphs) = (self.rules.variables.len(), self.rules.kinds[kind].glyphs.len() as i64);
        let domain = Domain::Range(at.int(0), at.binary(Binary::Max, self.cell_count(at), at.int(glyphs)));
        self.rules.variables.push(Variable {
            name: name.into(),
            owner,
            domain,
            is_set: false,
            initial: at.int(0),
            span: at.0.clone(),
        });
        self.chains.push(Chain { kind, link, growth: None });
        let parts = at.kinds(IdSet::only(kind));
        let links = self.map(parts.clone(), |this, part| this.read_hidden(link, Some(&part), at));
        let missing =
            at.combine(SetOp::Difference, super::lists::positions(at.unary(Unary::Count, parts), at), links);
        let message = format!(
            "`{}` is drawn from its head, with each of its glyphs once, or else spawned part by part in `at start`",
            declared.name.text()
        );
        self.rules.requirements.push(Requirement {
            condition: at.not(at.unary(Unary::Any, missing)),
            message: Some(Text::Literal(message)),
            span: at.0.clone(),
        });
        if let Some(other) =
            declared.size.iter().chain(declared.field.iter().flat_map(|field| &field.1)).next()
        {
            let help = "Each part is one cell, and its field is its place from the head. Leave this out.";
            self.report(error(
                "misplaced",
                "A chain's parts are all alike.",
                &other.span,
                "not for a chain",
                help,
            ));
        }
        link
    }

    /// `spawn`. New parts of a chain go to its end, unless they are given a place.
    pub(super) fn spawn_in_order(
        &mut self,
        kind: KindId,
        cells: Expr,
        mut with: Vec<(VariableId, Expr)>,
        at: At,
    ) -> StmtKind {
        let is_unplaced = |chain: &&Chain| chain.kind == kind && with.iter().all(|each| each.0 != chain.link);
        let Some(&Chain { link, .. }) = self.chains.iter().find(is_unplaced) else {
            return StmtKind::Spawn { kind, cells, with };
        };
        let links =
            self.map(at.kinds(IdSet::only(kind)), |this, part| this.read_hidden(link, Some(&part), at));
        let last = at.unary(Unary::Last, at.combine(SetOp::Union, links, at.set(at.int(-1))));
        with.push((link, at.binary(Binary::Add, last, at.int(1))));
        self.for_each(at, cells, |_, cell| vec![at.stmt(StmtKind::Spawn { kind, cells: at.set(cell), with })])
            .kind
    }

    /// Which chain some movers are of, and those movers.
    fn chain(&mut self, parts: &'a ast::Expr) -> Checking<(usize, Expr)> {
        let parts = self.movers(parts)?;
        match self.chains.iter().position(|chain| parts.ty.kinds() == IdSet::only(chain.kind)) {
            Some(id) => {
                Ok((id, Expr { span: parts.span.clone(), ..At(&parts.span).kinds(parts.ty.kinds()) }))
            }
            None => {
                let help = "Declare it with its glyphs from head to tail: `chain snake '0'..'9'`.";
                self.fail(error(
                    "wrong-type",
                    "This is not a chain.",
                    &parts.span,
                    "expected one chain",
                    help,
                ))
            }
        }
    }

    /// `head(chain)` or `tail(chain)`.
    pub(super) fn end_of_chain(&mut self, parts: &'a ast::Expr, is_head: bool, at: At) -> Checking<Expr> {
        let (id, parts) = self.chain(parts)?;
        Ok(self.end_part(self.chains[id], &parts, is_head, at))
    }

    fn end_part(&mut self, Chain { link, .. }: Chain, parts: &Expr, is_head: bool, at: At) -> Expr {
        let with_link = |this: &mut Self, wanted: Expr| {
            let (local, part) = this.member_of(parts);
            at.filter(
                local,
                parts.clone(),
                at.binary(Binary::Equal, this.read_hidden(link, Some(&part), at), wanted),
            )
        };
        let links = self.map(parts.clone(), |this, part| this.read_hidden(link, Some(&part), at));
        let extreme =
            self.share(at.unary(if is_head { Unary::First } else { Unary::Last }, links), with_link);
        // Until a part is removed, the places are those from 0.
        let likely = if is_head {
            at.int(0)
        } else {
            at.binary(Binary::Subtract, at.unary(Unary::Count, parts.clone()), at.int(1))
        };
        let likely = is_head.then(|| with_link(self, likely));
        let found = likely.map_or(extreme.clone(), |likely| {
            self.share(likely, |_, likely| at.choice(at.unary(Unary::Any, likely.clone()), likely, extreme))
        });
        at.unary(Unary::First, found)
    }

    fn growth(&mut self, id: usize, at: At) -> VariableId {
        let growth = self.chains[id].growth.unwrap_or_else(|| {
            let most = self.cell_count(at);
            self.hidden("growth", Owner::Global, Domain::Range(at.int(0), most), at)
        });
        *self.chains[id].growth.insert(growth)
    }

    /// The chain gains a part where its tail was, when it next crawls or in the crawl under way.
    pub(super) fn grow(&mut self, parts: &'a ast::Expr, at: At) -> Checking<StmtKind> {
        let (id, _) = self.chain(parts)?;
        let growth = self.growth(id, at);
        Ok(at
            .assign(growth, None, at.binary(Binary::Add, self.read_hidden(growth, None, at), at.int(1)))
            .kind)
    }

    /// The head takes a step, and if it has, each other part takes the place of the one before it.
    pub(super) fn crawl(
        &mut self,
        parts: &'a ast::Expr,
        way: &'a ast::Expr,
        otherwise: &'a [ast::Stmt],
        at: At,
        block: &mut Block,
    ) -> Checking<StmtKind> {
        let (chain, way, otherwise) =
            (self.chain(parts), self.expect(way, Type::DIRECTION), self.block(otherwise));
        self.refuse_in_motion("`crawl`", at)?;
        let ((id, parts), way) = (chain?, way?);
        let (chain, growth) = (self.chains[id], self.growth(id, at));
        let head = self.end_part(chain, &parts, true, at);
        let head = self.share_in(block, head);
        let from = self.share_in(block, at.unary(Unary::Anchor, head.clone()));
        let step = Motion {
            movers: vec![at.set(head.clone())],
            course: Course::Step(Some(way)),
            otherwise: Block::new(),
        };
        block.push(at.stmt(StmtKind::Motion(step)));

        let vacant = self.hidden("crawl", Owner::Global, Domain::Cell, at);
        let (free, pending) =
            (at.list(vec![self.read_hidden(vacant, None, at)], ANY_CELL), self.read_hidden(growth, None, at));
        let ((local, part), mut round) = (self.member_of(&parts), Block::new());
        let here = self.share_in(&mut round, at.unary(Unary::Anchor, part.clone()));
        round.extend([at.stmt(StmtKind::Put(part.clone(), free.clone())), at.assign(vacant, None, here)]);
        let rest = at.combine(SetOp::Difference, parts.clone(), at.set(head.clone()));
        let growing = vec![
            at.assign(growth, None, at.binary(Binary::Subtract, pending.clone(), at.int(1))),
            at.stmt(self.spawn_in_order(chain.kind, free, Vec::new(), at)),
        ];
        let following = vec![
            at.assign(vacant, None, from.clone()),
            at.stmt(StmtKind::ForBy {
                local,
                set: rest,
                key: self.read_hidden(chain.link, Some(&part), at),
                body: round,
            }),
            at.when(at.binary(Binary::Less, at.int(0), pending), growing),
            at.assign(vacant, None, at.edge()),
        ];
        Ok(StmtKind::If(at.binary(Binary::Member, from, cover(&head, at)), otherwise, following))
    }

    /// `M has merged`
    pub(super) fn has_merged(&mut self, movers: &'a ast::Expr, span: &Span) -> Checking<Expr> {
        let (movers, at) = (self.expr(movers)?, At(span));
        let flag = self.merged_flag(at).expect("the file asks it here");
        if let Type::One(Sort::Mover(_)) = movers.ty {
            return Ok(self.share(movers, |this, mover| {
                at.and(at.unary(Unary::Any, at.set(mover.clone())), this.read_hidden(flag, Some(&mover), at))
            }));
        }
        let movers = self.convert(movers, Type::Set(ANY_MOVER))?;
        let (local, mover) = self.member_of(&movers);
        Ok(at.unary(Unary::Any, at.filter(local, movers, self.read_hidden(flag, Some(&mover), at))))
    }
}
