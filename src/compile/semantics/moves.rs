//! One move: its guard and body, the world's turn, and how it ends.

use smallvec::SmallVec;

use super::{Backend, Expressions, Statements};
use crate::compile::{Purpose, TIE_BITS, TIE_CAP};
use crate::ir::{Op, Range};
use crate::rules::{COST, Expr, MOVES, Move, Total};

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
        let mut measures = SmallVec::<[_; 4]>::new();
        for (id, measure) in rules.measures.iter().enumerate() {
            let amount = match (&measure.counts_when, id) {
                (Some(amount), _) => self.scalar(amount),
                (None, MOVES) => Self::TRUE,
                (None, COST) => self.get(self.paid()),
                (None, _) => Self::FALSE,
            };
            if let Some(total) = measure.total {
                self.add_to_total(total, amount);
            }
            measures.push(amount);
        }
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

    fn add_to_total(&mut self, Total { variable, period }: Total, amount: Self::Value) {
        let count = self.world().variables[variable].values.count() as i64;
        let period = self.world().constants[period].members()[0];
        let wrapped = |s: &mut Self, number| {
            let early = s.with(Op::Min, number, count - period);
            if period == 1 {
                return early;
            }
            let late = s.apply(Op::Sub, number, early);
            let late = s.with(Op::Mod, late, period);
            s.apply(Op::Add, early, late)
        };
        // The amount too, so that the sum can't overflow.
        let (old, amount) = (self.load(variable, &Self::FALSE.into()), wrapped(self, amount));
        let sum = self.apply(Op::Add, old, amount);
        let sum = wrapped(self, sum);
        let sum = self.narrow(sum, Range::new(0, count - 1));
        self.store(variable, &Self::FALSE.into(), sum);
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
