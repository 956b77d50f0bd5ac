//! Totals that rules read, and what is asked other than the least total. Each is written out as a measure to minimize.

use itertools::Itertools;

use super::build::{At, literal, put_before};
use super::{Checker, Checking, Moment, error};
use crate::diagnostic::Span;
use crate::rules::*;
use crate::syntax::ast;

/// The size of a number of which nothing smaller is known.
const VAST: i64 = 1 << 56;

/// What waits until the moves and endings are known.
#[derive(Default)]
pub(super) struct Aims {
    /// What is maximized, whether that is the opposite of what was asked for, and the declaration.
    maximum: Option<(Expr, bool, Span)>,
    /// The last statements of `at start`.
    closing_start: Block,
}

impl<'a> Checker<'a> {
    /// A measure's total so far, in play.
    pub(super) fn total_so_far(&mut self, id: MeasureId, at: At) -> Expr {
        let name = self.rules.measures[id].name.clone();
        let kept = self.rules.measures[id].total.unwrap_or_else(|| Total {
            variable: self.hidden(&name, Owner::Global, Domain::Range(at.int(0), at.int(VAST)), at),
            period: self.period(at.int(1)),
        });
        self.rules.measures[id].total = Some(kept);
        let total = self.read_hidden(kept.variable, None, at);
        if id == MOVES && self.is_after_move { at.binary(Binary::Add, total, at.int(1)) } else { total }
    }

    fn period(&mut self, value: Expr) -> ConstantId {
        self.add_constant("a period", value);
        self.rules.constants.len() - 1
    }

    fn add_measure(&mut self, name: &str, counts_when: Expr, total: Option<Total>) -> MeasureId {
        self.rules.measures.push(Measure {
            name: name.into(),
            counts_when: Some(counts_when),
            limit: None,
            total,
        });
        self.rules.measures.len() - 1
    }

    /// `minimize greatest E`: a move costs as much as it raises the greatest value so far. Gives the answer too.
    pub(super) fn greatest(
        &mut self,
        value: &'a ast::Expr,
        limit: Option<&'a ast::Expr>,
    ) -> Checking<(MeasureId, Expr)> {
        let (at, name) = (At(&value.span), value.span.text());
        let mut check = |moment| self.at_top_level(moment, |this| this.number(value));
        let (now, at_start) = (check(Moment::Play)?, check(Moment::Play)?);
        let range = Domain::Range(at.int(0), self.size_of(&now).unwrap_or(at.int(VAST)));
        let [first, level] = [(); 2].map(|()| self.hidden(name, Owner::Global, range.clone(), at));
        self.aims.closing_start.push(at.assign(first, None, at.binary(Binary::Max, at_start, at.int(0))));
        let (first_value, so_far) = (self.read_hidden(first, None, at), self.read_hidden(level, None, at));
        let greatest = |value| at.binary(Binary::Max, value, first_value.clone());
        let rise =
            at.binary(Binary::Max, at.binary(Binary::Subtract, greatest(now), so_far.clone()), at.int(0));
        let period = self.period(at.int(1));
        let id = self.add_measure(&format!("greatest {name}"), rise, Some(Total { variable: level, period }));
        if let Some(limit) = limit {
            self.set_limit(id, limit)?;
            let limit = self.at_top_level(Moment::Load, |this| this.number(limit))?;
            let is_over = at.binary(Binary::Less, self.add_constant("a limit", limit), first_value.clone());
            self.aims.closing_start.push(at.when(is_over, vec![at.stmt(StmtKind::Lose)]));
        }
        self.rules.measures[id].name.retain(|letter| !letter.is_control());
        self.rules.idle_costs.push((id, first_value.clone()));
        Ok((id, greatest(at.expr(ExprKind::Measure(id), Type::INT))))
    }

    pub(super) fn maximize(
        &mut self,
        value: &'a ast::Expr,
        horizon: Option<&'a ast::Expr>,
        is_least: bool,
        span: &Span,
    ) -> Checking<()> {
        let value = self.at_top_level(Moment::Play, |this| this.number(value))?;
        if let Some(horizon) = horizon {
            self.set_limit(MOVES, horizon)?;
        }
        let value = if is_least { At(&value.span.clone()).unary(Unary::Negate, value) } else { value };
        self.aims.maximum = Some((value, is_least, span.clone()));
        Ok(())
    }

    /// Once all else is known.
    pub(super) fn finish_measures(&mut self) {
        before_wins(&mut self.rules.at_start, &self.aims.closing_start);
        self.rules.at_start.append(&mut self.aims.closing_start);
        if let Some(maximum) = self.aims.maximum.take() {
            self.minimize_shortfall(maximum);
        }
        (0..self.rules.measures.len()).for_each(|id| self.narrow_total(id));
    }

    /// The move that ends the game costs what the value then lacks of a ceiling, and the others are free.
    fn minimize_shortfall(&mut self, (value, is_least, span): (Expr, bool, Span)) {
        let at = At(&span);
        let is_total = |part: &Expr| self.rules.totals().any(|total| part.reads() == Reads::Variable(total));
        if value.mentions(&is_total)
            && !matches!(value.kind, ExprKind::Variable(..))
            && self.rules.measures[MOVES].limit.is_none()
        {
            let help = "Add `within N moves`, or ask for one total alone.";
            self.report(error(
                "unbounded",
                "This may grow for as long as play goes on.",
                &value.span,
                "reads a total",
                help,
            ));
        }
        let over = self.hidden("the end", Owner::Global, Domain::Bool, at);
        let (is_over, mut can_win) = (
            self.read_hidden(over, None, at),
            !self.rules.wins.is_empty() || before_wins(&mut self.rules.at_start, &[]),
        );
        let ending = [at.assign(over, None, at.truth(true)), at.stmt(StmtKind::Win)];
        for block in self
            .rules
            .moves
            .iter_mut()
            .map(|each| &mut each.body)
            .chain(self.rules.rules.iter_mut().map(|rule| &mut rule.body))
            .chain([&mut self.rules.after_move])
        {
            can_win |= before_wins(block, &ending[..1]);
        }
        if !can_win {
            self.allow_stopping(ending.into(), &is_over, at);
        }
        let any = |conditions: &[Expr]| {
            conditions.iter().fold(at.truth(false), |any, each| at.or(any, each.clone()))
        };
        let is_won = at.or(is_over, at.and(at.not(any(&self.rules.losses)), any(&self.rules.wins)));
        let ceiling = match self.size_of(&value) {
            Some(size) if literal(&size).is_none() => self.add_constant("a ceiling", size),
            size => size.unwrap_or(at.int(VAST)),
        };
        let shortfall = self.share(at.binary(Binary::Subtract, ceiling.clone(), value.clone()), |_, lack| {
            let overflow = at.binary(Binary::Add, lack.clone(), at.int(i64::MIN));
            at.choice(at.binary(Binary::Less, lack.clone(), at.int(0)), overflow, lack)
        });
        self.rules.idle_costs.push((self.rules.measures.len(), shortfall.clone()));
        let id = self.add_measure("shortfall", at.choice(is_won, shortfall, at.int(0)), None);
        (self.rules.minimize, self.rules.maximized) = (vec![id], Some(value));
        let answer = at.binary(Binary::Subtract, ceiling, at.expr(ExprKind::Measure(id), Type::INT));
        self.answer_unless_given(if is_least { at.unary(Unary::Negate, answer) } else { answer });
    }

    /// Where nothing wins, the player may stop at any time. That counts in no measure.
    fn allow_stopping(&mut self, body: Block, is_over: &Expr, at: At) {
        self.rules.measures[MOVES].counts_when = Some(at.truth(true));
        for when in self.rules.measures.iter_mut().filter_map(|each| each.counts_when.as_mut()) {
            *when = at.choice(is_over.clone(), at.value(0, when.ty.sort()), when.clone());
        }
        self.rules.moves.push(Move {
            name: "stop".into(),
            parameters: Vec::new(),
            guard: None,
            cost: at.int(0),
            body,
            span: at.0.clone(),
        });
    }

    /// A total that is only compared need count no further than what it is compared with. Beyond that, it
    /// can go round with the period of what it is taken modulo. So a level has no more states than its rules can tell apart.
    fn narrow_total(&mut self, id: MeasureId) {
        let Some(Total { variable, .. }) =
            self.rules.measures[id].total.filter(|_| self.rules.idle_costs.iter().all(|each| each.0 != id))
        else {
            return;
        };
        let span = self.rules.variables[variable].span.clone();
        let (at, is_read) = (At(&span), |part: &Expr| part.reads() == Reads::Variable(variable));
        let (mut reads, mut bounds, mut periods) = (0, Vec::new(), Vec::new());
        self.rules.walk_exprs(&mut |part| {
            reads += usize::from(is_read(part));
            let ExprKind::Binary(op, a, b) = &part.kind else { return };
            match (op, offset_of(a, variable), offset_of(b, variable)) {
                (Binary::Modulo, Some(_), None)
                    if matches!(
                        b.kind,
                        ExprKind::Literal(1..) | ExprKind::Number(_) | ExprKind::Constant(_)
                    ) =>
                {
                    periods.push(&**b)
                }
                (Binary::Equal | Binary::Less | Binary::LessOrEqual | Binary::Member, Some(offset), None) => {
                    bounds.push(self.size_of(b).zip(Some(offset)))
                }
                (Binary::Equal | Binary::Less | Binary::LessOrEqual, None, Some(offset)) => {
                    bounds.push(self.size_of(a).zip(Some(offset)))
                }
                _ => {}
            }
        });
        self.rules.walk_stmts(&mut |stmt| {
            reads += usize::from(matches!(&stmt.kind, StmtKind::Say(text) if text.mentions(&is_read)))
        });
        let beyond = |(size, offset): (Expr, i64)| at.binary(Binary::Add, size, at.int(offset + 1));
        let Some(bounds) = bounds
            .into_iter()
            .collect::<Option<Vec<_>>>()
            .filter(|bounds| bounds.len() + periods.len() == reads)
        else {
            return;
        };
        let round =
            bounds.into_iter().map(beyond).fold(at.int(0), |most, each| at.binary(Binary::Max, most, each));
        let distinct = periods.into_iter().unique_by(|period| format!("{:?}", period.kind));
        let sizes =
            distinct.map(|period| at.binary(Binary::Max, at.unary(Unary::Abs, period.clone()), at.int(1)));
        let period = sizes.fold(at.int(1), |product, size| at.binary(Binary::Multiply, product, size));
        let most = at.binary(Binary::Add, round, at.binary(Binary::Subtract, period.clone(), at.int(1)));
        self.rules.variables[variable].domain = Domain::Range(at.int(0), most);
        self.rules.measures[id].total = Some(Total { variable, period: self.period(period) });
        // What its range reads may have been set up since.
        self.rules.setup.retain(|step| !matches!(step, Setup::Variable(id) if *id == variable));
        self.rules.setup.push(Setup::Variable(variable));
    }

    /// A bound on the size of a number, or of a set's members, that can be worked out when a level is loaded.
    fn size_of(&self, expr: &Expr) -> Option<Expr> {
        let (at, size) = (At(&expr.span), |part: &Expr| self.size_of(part));
        let capped = |value| at.binary(Binary::Min, value, at.int(VAST));
        let larger = |a, b| Some(at.binary(Binary::Max, size(a)?, size(b)?));
        let number = |id| at.expr(ExprKind::Number(id), Type::INT);
        let has_floors = self.rules.input.floors.is_some();
        let bound = match &expr.kind {
            _ if expr.ty.sort() != Sort::Int => return None,
            ExprKind::Literal(value) => at.int(value.checked_abs().filter(|&size| size <= VAST)?),
            ExprKind::Number(_) | ExprKind::Constant(_) if !expr.ty.is_set() => {
                at.unary(Unary::Abs, expr.clone())
            }
            ExprKind::FaceValue(tiles, _) => at.int(
                self.rules
                    .faces
                    .iter()
                    .filter(|face| tiles.has(face.tile))
                    .map(|face| face.value.saturating_abs())
                    .max()?,
            ),
            ExprKind::Variable(id, _) if self.rules.totals().all(|total| total != *id) => {
                let Domain::Range(least, most) = &self.rules.variables[*id].domain else { return None };
                at.binary(
                    Binary::Max,
                    at.unary(Unary::Abs, least.clone()),
                    at.unary(Unary::Abs, most.clone()),
                )
            }
            ExprKind::Unary(Unary::Row | Unary::Col, cell) if cell.ty != Type::DIRECTION && !has_floors => {
                at.binary(Binary::Max, number(ROWS), number(COLS))
            }
            ExprKind::Unary(Unary::Count, cells)
                if matches!(cells.ty.sort(), Sort::Cell(_)) && !has_floors =>
            {
                at.binary(Binary::Add, at.binary(Binary::Multiply, number(ROWS), number(COLS)), at.int(1))
            }
            ExprKind::Unary(Unary::Abs | Unary::Negate | Unary::First | Unary::Last | Unary::Only, inner) => {
                size(inner)?
            }
            ExprKind::Binary(Binary::Add | Binary::Subtract, a, b) => {
                at.binary(Binary::Add, size(a)?, size(b)?)
            }
            ExprKind::Binary(Binary::Min | Binary::Max, a, b)
            | ExprKind::Range(a, b)
            | ExprKind::If(_, a, b) => larger(a, b)?,
            ExprKind::Binary(Binary::Modulo, _, inner)
            | ExprKind::Let(_, _, inner)
            | ExprKind::Gather(_, _, inner) => size(inner)?,
            ExprKind::List(members) => members
                .iter()
                .try_fold(at.int(0), |most, each| Some(at.binary(Binary::Max, most, size(each)?)))?,
            _ => return None,
        };
        Some(capped(bound))
    }
}

/// The size of what is added to a variable, if an expression is no more than that.
fn offset_of(expr: &Expr, variable: VariableId) -> Option<i64> {
    match &expr.kind {
        ExprKind::Variable(id, _) => (*id == variable).then_some(0),
        ExprKind::Binary(op @ (Binary::Add | Binary::Subtract), a, b) => {
            let (total, constant) = if *op == Binary::Add && literal(a).is_some() { (b, a) } else { (a, b) };
            Some(
                offset_of(total, variable)?
                    + literal(constant)?.checked_abs().filter(|&size| size < 1 << 30)?,
            )
        }
        _ => None,
    }
}

fn before_wins(block: &mut Block, first: &[Stmt]) -> bool {
    put_before(block, &|kind| matches!(kind, StmtKind::Win), first)
}
