//! A projection keeps a few movers and treats all else as unknown. Whatever the real game can do to
//! those movers, it can do too, at no greater cost; so its distances to a win never overestimate.

use crate::budget::{Budget, Ceiling, Limit};
use crate::compile::{Sketch, Transition, Unit};
use crate::ir::{Builder, Effect, FALSE, Features, Op, Program, Range, Relaxer, Split, TRUE, V};

/// The most cases into which one transition may be split.
const MOST_CASES: usize = 1 << 10;

/// Units that are seen only for the sake of others, of which a gap is the first, then those whose moves are counted.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Projection {
    pub units: Vec<usize>,
    pub context: usize,
    /// Whether a move costs something only if one of its own movers changes cells.
    pub is_partitioned: bool,
}

/// The bits that a part with so many codes takes.
pub fn bits(radix: u64) -> u32 {
    radix.next_power_of_two().ilog2()
}

impl Projection {
    pub fn units<'s>(&self, sketch: &'s Sketch) -> impl Iterator<Item = &'s Unit> {
        self.units.iter().map(|&unit| &sketch.units[unit])
    }

    /// The parts kept. The first changes fastest in a table's index.
    pub fn parts(&self, sketch: &Sketch) -> Vec<usize> {
        self.units(sketch).flat_map(|unit| unit.parts.clone()).collect()
    }

    pub fn radices(&self, sketch: &Sketch) -> Vec<u64> {
        self.parts(sketch).into_iter().map(|part| sketch.radices[part]).collect()
    }

    pub fn size(&self, sketch: &Sketch) -> u64 {
        self.radices(sketch).into_iter().fold(1, u64::saturating_mul)
    }

    /// A program from the parts' codes, side by side in a word, to the indexes of successors. It is
    /// a limit on size if too much is unknown to list them.
    pub fn program<'w>(&self, sketch: &Sketch<'w>, budget: &Budget) -> Result<Program<'w>, Limit> {
        let (mut to, mut shift) = (Builder::new(Features::ALL, budget), 0);
        let (word, width) = (to.input(0), self.radices(sketch).into_iter().map(bits).sum::<u32>());
        let word = to.narrow(word, Range::new(0, (1 << width) - 1));
        let input = |radix: u64| {
            let code = to.field(word, shift, bits(radix));
            shift += bits(radix);
            to.narrow(code, Range::new(0, radix as i64 - 1))
        };
        let (inputs, mut effects) = (Vec::from_iter(self.radices(sketch).into_iter().map(input)), Vec::new());
        for cast in self.casts(sketch)? {
            effects.extend(cast.edges(sketch, &inputs, &mut to, budget)?);
        }
        if let (Some(_), [gap, others @ ..]) = (sketch.gap, &inputs[..]) {
            effects = to.tabulate_conditions(effects, others, *gap);
        }
        to.program(effects)
    }

    /// `inputs` has the code of each part.
    fn edges<'w>(
        &self,
        sketch: &Sketch<'w>,
        inputs: &[V],
        to: &mut Builder<'w>,
        budget: &Budget,
    ) -> Result<Vec<Effect>, Limit> {
        let (parts, mut effects) = (self.parts(sketch), Vec::new());
        let known: Vec<_> =
            parts.iter().map(|&part| sketch.codes[part]).zip(inputs.iter().copied()).collect();
        let own_index = parts.iter().zip(inputs).rfold(FALSE, |index, (&part, &code)| {
            let higher = to.with(Op::Mul, index, sketch.radices[part] as i64);
            to.add(higher, code)
        });
        for transition in &sketch.transitions {
            if transition.when == FALSE {
                effects.extend(alarm(
                    transition,
                    &mut Relaxer::new(&sketch.values, to, &known, &[]),
                    own_index,
                ));
                continue;
            }
            let (mut cases, mut tried) = (vec![Vec::new()], 0);
            let may_win = self.may_win_by_others(sketch, transition, &known, to);
            while let Some(case) = cases.pop() {
                tried += 1;
                budget.check()?;
                let mut relaxer = Relaxer::new(&sketch.values, to, &known, &case);
                let allowed = relaxer.bounds(transition.when).hi;
                let when = relaxer.to.and(relaxer.possible, allowed);
                if !case.is_empty() {
                    effects.extend(alarm(transition, &mut relaxer, own_index));
                }
                let mut codes = parts.iter().map(|&part| transition.codes[part]);
                match codes.find(|&code| relaxer.bounds(code).exact().is_none()) {
                    _ if when == FALSE => {}
                    Some(code) => {
                        let Split(value, range) =
                            relaxer.split_for(code).filter(|_| tried < MOST_CASES).ok_or(Ceiling::Extra)?;
                        cases.extend(
                            (range.lo..=range.hi).map(|number| [&case[..], &[(value, number)]].concat()),
                        );
                    }
                    None => {
                        let won = may_win.unwrap_or_else(|| relaxer.bounds(transition.won).hi);
                        effects.push(self.edge(sketch, transition, &mut relaxer, when, won));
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
        sketch: &Sketch<'w>,
        transition: &Transition,
        known: &[(V, V)],
        to: &mut Builder<'w>,
    ) -> Option<V> {
        let gap = sketch.units[sketch.gap?].parts.start;
        let stays = |part: usize| part == gap || transition.codes[part] == sketch.codes[part];
        let known: Vec<_> = known.iter().copied().filter(|&(code, _)| code != sketch.codes[gap]).collect();
        self.parts(sketch)
            .into_iter()
            .all(stays)
            .then(|| Relaxer::new(&sketch.values, to, &known, &[]).bounds(transition.won).hi)
    }

    /// An edge that is `won` may also lead on.
    fn edge(
        &self,
        sketch: &Sketch,
        transition: &Transition,
        relaxer: &mut Relaxer,
        when: V,
        won: V,
    ) -> Effect {
        let (mut terms, mut stride, mut own_moves) = (Vec::new(), 1, FALSE);
        for (at, unit) in self.units(sketch).enumerate() {
            for part in unit.parts.clone() {
                let (old, new) =
                    (relaxer.bounds(sketch.codes[part]).lo, relaxer.bounds(transition.codes[part]).lo);
                let to = &mut *relaxer.to;
                terms.push((old != new, to.with(Op::Mul, new, stride)));
                if at >= self.context && part + 1 == unit.parts.end {
                    let stays = to.eq(old, new);
                    let moves = to.not(stays);
                    own_moves = to.or(own_moves, moves);
                }
                stride *= sketch.radices[part] as i64;
            }
        }
        // The parts that stay come first, so that edges share their sum.
        terms.sort_by_key(|&(changes, _)| changes);
        let (cost, to) = (relaxer.bounds(transition.cost).lo, &mut *relaxer.to);
        let (index, cost) =
            (terms.into_iter().fold(FALSE, |sum, (_, term)| to.add(sum, term)), to.with(Op::Max, cost, 0));
        let weight = if self.is_partitioned { to.select(own_moves, cost, FALSE) } else { cost };
        Effect::Emit { when, words: vec![index], weight, won }
    }
}

/// Where the kept movers alone show that a fault would discard a move, the projection counts that as a win. So no
/// bound leans on a fault: the search is led to it, and warns of it.
fn alarm(transition: &Transition, relaxer: &mut Relaxer, own_index: V) -> Option<Effect> {
    let mut any = FALSE;
    for hazard in &transition.hazards {
        let holds = relaxer.bounds(hazard.condition).lo;
        if holds != FALSE {
            let conditions = [holds, relaxer.bounds(hazard.reached).hi, relaxer.possible];
            let happens = relaxer.to.all(conditions);
            any = relaxer.to.or(any, happens);
        }
    }
    (any != FALSE).then(|| Effect::Emit { when: any, words: vec![own_index], weight: FALSE, won: TRUE })
}
