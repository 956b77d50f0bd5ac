//! Abstraction by projection (Edelkamp, 2001).
//!
//! A projection keeps a few movers and treats all else as unknown. Whatever the real game can do to
//! those movers, it can do too, at no greater cost; so its distances to a win never overestimate.

use super::lookup::Index;
use crate::budget::{Budget, Ceiling, Limit};
use crate::compile::{FactoredTask, Operator, Unit};
use crate::ir::{
    AbstractInterpreter, Builder, Effect, FALSE, Features, Op, Program, Range, Split, TRUE, ValueId,
};

/// The most cases into which one transition may be split.
const MAX_CASES: usize = 1 << 10;

/// Units that are seen only for the sake of others, of which a gap is the first, then those whose moves are counted.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Projection {
    pub units: Vec<usize>,
    pub context: usize,
    pub weighing: Weighing,
}

/// What an edge weighs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Weighing {
    /// The move's cost.
    Whole,
    /// That, if one of the projection's own movers changes cells, and otherwise nothing.
    OwnMoves,
    /// Its operator's number, above a byte of its cost.
    Labelled,
}

/// The bits that a part with so many codes takes.
pub fn bits(radix: u64) -> u32 {
    radix.next_power_of_two().ilog2()
}

impl Projection {
    pub fn units<'s>(&self, task: &'s FactoredTask) -> impl Iterator<Item = &'s Unit> {
        self.units.iter().map(|&unit| &task.units[unit])
    }

    /// The parts kept. The first changes fastest in a table's index.
    pub fn parts(&self, task: &FactoredTask) -> Vec<usize> {
        self.units(task).flat_map(|unit| unit.parts.clone()).collect()
    }

    pub fn radices(&self, task: &FactoredTask) -> Vec<u64> {
        self.parts(task).into_iter().map(|part| task.radices[part]).collect()
    }

    pub fn size_of_context(&self, task: &FactoredTask) -> u64 {
        Self { units: self.units[..self.context].into(), ..*self }.size(task)
    }

    pub fn index(&self, task: &FactoredTask) -> Index {
        let stride = |next: &mut u32, part: usize| {
            Some((part, std::mem::replace(next, next.saturating_mul(task.radices[part] as u32))))
        };
        self.parts(task).into_iter().scan(1, stride).collect()
    }

    fn has_gap(&self, task: &FactoredTask) -> bool {
        task.gap.is_some_and(|gap| self.units[0] == gap)
    }

    pub fn size(&self, task: &FactoredTask) -> u64 {
        self.radices(task).into_iter().fold(1, u64::saturating_mul)
    }

    /// A program from the parts' codes, side by side in a word, to the indexes of successors. It is
    /// a limit on size if too much is unknown to list them.
    pub fn program<'w>(&self, task: &FactoredTask<'w>, budget: &Budget) -> Result<Program<'w>, Limit> {
        let (mut to, mut shift) = (Builder::new(Features::ALL, budget), 0);
        let (word, width) = (to.input(0), self.radices(task).into_iter().map(bits).sum::<u32>());
        let word = to.narrow(word, Range::new(0, (1 << width) - 1));
        let input = |radix: u64| {
            let code = to.field(word, shift, bits(radix));
            shift += bits(radix);
            to.narrow(code, Range::new(0, radix as i64 - 1))
        };
        let (inputs, mut effects) = (Vec::from_iter(self.radices(task).into_iter().map(input)), Vec::new());
        for cast in self.casts(task)? {
            effects.extend(cast.edges(task, &inputs, &mut to, budget)?);
        }
        if let (true, [gap, others @ ..]) = (self.has_gap(task), &inputs[..]) {
            effects = to.tabulate_conditions(effects, others, *gap);
        }
        to.program(effects)
    }

    /// `inputs` has the code of each part.
    fn edges<'w>(
        &self,
        task: &FactoredTask<'w>,
        inputs: &[ValueId],
        to: &mut Builder<'w>,
        budget: &Budget,
    ) -> Result<Vec<Effect>, Limit> {
        let (parts, mut effects) = (self.parts(task), Vec::new());
        let known: Vec<_> = parts.iter().map(|&part| task.codes[part]).zip(inputs.iter().copied()).collect();
        let own_index = parts.iter().zip(inputs).rfold(FALSE, |index, (&part, &code)| {
            let higher = to.with(Op::Mul, index, task.radices[part] as i64);
            to.add(higher, code)
        });
        for (label, operator) in (0..).zip(&task.operators) {
            if operator.when == FALSE {
                effects.extend(alarm(
                    operator,
                    &mut AbstractInterpreter::new(&task.values, to, &known, &[]),
                    own_index,
                ));
                continue;
            }
            let (mut cases, mut tried) = (vec![Vec::new()], 0);
            let may_win = self.may_win_by_others(task, operator, &known, to);
            while let Some(case) = cases.pop() {
                tried += 1;
                budget.spend(task.values.size())?;
                budget.check()?;
                let mut interpreter = AbstractInterpreter::new(&task.values, to, &known, &case);
                let allowed = interpreter.bounds(operator.when).hi;
                let when = interpreter.to.and(interpreter.possible, allowed);
                if !case.is_empty() {
                    effects.extend(alarm(operator, &mut interpreter, own_index));
                }
                let mut codes = parts.iter().map(|&part| operator.codes[part]);
                match codes.find(|&code| interpreter.bounds(code).exact().is_none()) {
                    _ if when == FALSE => {}
                    Some(code) => {
                        let Split(value, range) = interpreter
                            .split_for(code)
                            .filter(|_| tried < MAX_CASES)
                            .ok_or(Ceiling::Extra)?;
                        cases.extend(
                            (range.lo..=range.hi).map(|number| [&case[..], &[(value, number)]].concat()),
                        );
                    }
                    None => {
                        let won = may_win.unwrap_or_else(|| interpreter.bounds(operator.won).hi);
                        effects.push(self.edge(task, (label, operator), &mut interpreter, when, won));
                    }
                }
            }
        }
        Ok(effects)
    }

    /// On a crowded board, whether a move of a mover that is not kept may win. Leaving the gap out of that
    /// makes the moves of all such movers alike, and the program short.
    fn may_win_by_others<'w>(
        &self,
        task: &FactoredTask<'w>,
        operator: &Operator,
        known: &[(ValueId, ValueId)],
        to: &mut Builder<'w>,
    ) -> Option<ValueId> {
        let gap = task.units[task.gap.filter(|_| self.has_gap(task))?].parts.start;
        let stays = |part: usize| part == gap || operator.codes[part] == task.codes[part];
        let known: Vec<_> = known.iter().copied().filter(|&(code, _)| code != task.codes[gap]).collect();
        self.parts(task)
            .into_iter()
            .all(stays)
            .then(|| AbstractInterpreter::new(&task.values, to, &known, &[]).bounds(operator.won).hi)
    }

    /// An edge that is `won` may also lead on.
    fn edge(
        &self,
        task: &FactoredTask,
        (label, operator): (i64, &Operator),
        interpreter: &mut AbstractInterpreter,
        when: ValueId,
        won: ValueId,
    ) -> Effect {
        let (mut terms, mut stride, mut own_moves) = (Vec::new(), 1, FALSE);
        for (at, unit) in self.units(task).enumerate() {
            for part in unit.parts.clone() {
                let (old, new) =
                    (interpreter.bounds(task.codes[part]).lo, interpreter.bounds(operator.codes[part]).lo);
                let to = &mut *interpreter.to;
                terms.push((old != new, to.with(Op::Mul, new, stride)));
                if at >= self.context && part + 1 == unit.parts.end {
                    let stays = to.eq(old, new);
                    let moves = to.not(stays);
                    own_moves = to.or(own_moves, moves);
                }
                stride *= task.radices[part] as i64;
            }
        }
        // The parts that stay come first, so that edges share their sum.
        terms.sort_by_key(|&(changes, _)| changes);
        let (cost, to) = (interpreter.bounds(operator.cost).lo, &mut *interpreter.to);
        let (index, cost) =
            (terms.into_iter().fold(FALSE, |sum, (_, term)| to.add(sum, term)), to.with(Op::Max, cost, 0));
        let weight = match self.weighing {
            Weighing::Whole => cost,
            Weighing::OwnMoves => to.select(own_moves, cost, FALSE),
            Weighing::Labelled => {
                let byte = to.with(Op::Min, cost, u8::MAX.into());
                to.with(Op::Add, byte, label << u8::BITS)
            }
        };
        Effect::Emit { when, words: vec![index], weight, won }
    }
}

/// Where the kept movers alone show that a fault would discard a move, the projection counts that as a win. So no
/// bound leans on a fault: the search is led to it, and warns of it.
fn alarm(operator: &Operator, interpreter: &mut AbstractInterpreter, own_index: ValueId) -> Option<Effect> {
    let mut any = FALSE;
    for hazard in &operator.hazards {
        let holds = interpreter.bounds(hazard.condition).lo;
        if holds != FALSE {
            let conditions = [holds, interpreter.bounds(hazard.reached).hi, interpreter.possible];
            let happens = interpreter.to.all(conditions);
            any = interpreter.to.or(any, happens);
        }
    }
    (any != FALSE).then(|| Effect::Emit { when: any, words: vec![own_index], weight: FALSE, won: TRUE })
}
