//! One move: its guard and body, the world's turn, and how it ends.

use smallvec::SmallVec;

use super::{Backend, Expressions, Statements};
use crate::compile::{Purpose, TIE_BITS, TIE_CAP};
use crate::ir::Op;
use crate::rules::{COST, Expr, MOVES, Move};

impl<'r, B: Backend<'r>> Moves<'r> for B {}

pub trait Moves<'r>: Backend<'r> {
    /// The parameters before `unbound` have their arguments. The player picks the rest.
    fn make(&mut self, declared: &Move, unbound: usize) {
        for parameter in &declared.parameters[unbound..] {
            self.let_player_pick(parameter.local, &parameter.choices);
        }
        if let Some(guard) = &declared.guard {
            let allowed = self.scalar(guard);
            self.require(allowed);
        }
        self.pay(&declared.cost);
        self.blame(&declared.span);
        self.block(&declared.body);
        self.keep_to_choices();
        if self.is_dead() {
            return;
        }
        let same = self.is_unchanged();
        let is_no_move = self.and_not(same, self.get(self.waited()));
        self.end_if(is_no_move);
        self.worlds_turn(|s| {
            s.after_move();
            s.keep_to_choices();
            s.finish(false);
        });
    }

    fn after_move(&mut self) {
        let stmts = &self.rules().after_move;
        let Some(clocked) = self.clocked() else { return self.stmts(stmts) };
        self.stmts(&stmts[..clocked.start]);
        self.tick_clock();
        self.stmts(&stmts[clocked.end..]);
    }

    /// Gives the successor. A `win` statement skips the conditions.
    fn finish(&mut self, has_won: bool) {
        if self.is_dead() {
            return;
        }
        let rules = self.rules();
        let tally = |each: &crate::rules::Measure| {
            each.counts_when.as_ref().map_or(Self::FALSE, |when| self.scalar(when))
        };
        let mut measures: SmallVec<[_; 4]> = rules.measures.iter().map(tally).collect();
        (measures[MOVES], measures[COST]) = (Self::TRUE, self.get(self.paid()));
        if !has_won {
            let lost = self.first_that_holds(&rules.losses);
            self.end_if(lost);
        }
        let won = match self.purpose() {
            _ if has_won => Self::TRUE,
            Purpose::Solve => self.first_that_holds(&rules.wins),
            Purpose::Count => Self::FALSE,
        };
        for &(measure, total) in self.counters() {
            let limit = self.literal(self.world().limits[measure].unwrap_or(0).max(0));
            let left = self.apply(Op::Sub, limit, self.get(total));
            let exceeds = self.apply(Op::Lt, left, measures[measure]);
            let sum = self.apply(Op::Add, self.get(total), measures[measure]);
            self.end_if(exceeds);
            self.set(total, sum);
        }
        let weight = self.weight(&measures);
        self.give(weight, measures[rules.minimize[0]], won);
        self.end_if(Self::TRUE);
    }

    fn first_that_holds(&mut self, conditions: &[Expr]) -> Self::Value {
        conditions.iter().fold(Self::FALSE, |earlier, condition| {
            let unsettled = self.not(earlier);
            let holds = self.under(unsettled, |s| s.scalar(condition));
            self.blame(&condition.span);
            self.or(earlier, holds)
        })
    }

    /// As `Machine::weight_of`.
    fn weight(&mut self, measures: &[Self::Value]) -> Self::Value {
        match self.rules().minimize[..] {
            _ if self.purpose() == Purpose::Count => Self::TRUE,
            [first, second] => {
                let [first, second] = [first, second].map(|id| {
                    let measure = self.resolve(measures[id]);
                    self.with(Op::Min, measure, TIE_CAP)
                });
                let high = self.with(Op::Shl, first, TIE_BITS.into());
                // A sum, whose range says what the least weight is.
                self.apply(Op::Add, high, second)
            }
            ref only => self.resolve(measures[only[0]]),
        }
    }
}
