//! A projection keeps a few movers and treats all else as unknown. Whatever the real game can do to
//! those movers, it can do too, at no greater cost; so its distances to a win never overestimate.

use crate::compile::{Sketch, Transition, Unit};
use crate::ir::{Builder, Effect, FALSE, Op, Program, Range, Relaxer, Split, V};

/// The most cases into which one transition may be split.
const MOST_CASES: usize = 1 << 10;

/// Movers that are seen only for the sake of others, then those whose moves are counted.
#[derive(Clone, Debug)]
pub struct Projection {
    pub units: Vec<usize>,
    pub context: usize,
    /// Whether a move costs something only if one of its own movers changes cells.
    pub is_partitioned: bool,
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

    /// A program from the parts' codes, a word each, to the indexes of successors. `None` if too
    /// much is unknown to list them.
    pub fn program<'w>(&self, sketch: &Sketch<'w>) -> Option<Program<'w>> {
        let (mut to, parts) = (Builder::new(), self.parts(sketch));
        let mut input = |(word, &part): (usize, &usize)| {
            let input = to.input(word);
            (sketch.codes[part], to.narrow(input, Range::new(0, sketch.radices[part] as i64 - 1)))
        };
        let known: Vec<_> = parts.iter().enumerate().map(&mut input).collect();
        let mut effects = Vec::new();
        for transition in &sketch.transitions {
            let (mut cases, mut tried) = (vec![Vec::new()], 0);
            while let Some(case) = cases.pop() {
                tried += 1;
                let mut relaxer = Relaxer::new(&sketch.values, &mut to, &known, &case);
                let allowed = relaxer.bounds(transition.when).hi;
                let when = relaxer.to.and(relaxer.possible, allowed);
                match parts
                    .iter()
                    .map(|&part| transition.codes[part])
                    .find(|&code| relaxer.bounds(code).exact().is_none())
                {
                    _ if when == FALSE => {}
                    Some(code) => {
                        let Split(value, range) = relaxer.split_for(code).filter(|_| tried < MOST_CASES)?;
                        cases.extend(
                            (range.lo..=range.hi).map(|number| [&case[..], &[(value, number)]].concat()),
                        );
                    }
                    None => effects.extend(self.edges(sketch, transition, &mut relaxer, when)),
                }
            }
        }
        (!to.is_too_large()).then(|| to.program(&effects))
    }

    /// A winning edge and an onward one.
    fn edges(&self, sketch: &Sketch, transition: &Transition, relaxer: &mut Relaxer, when: V) -> [Effect; 2] {
        let (mut index, mut stride, mut changes, mut own_moves) = (FALSE, 1, FALSE, FALSE);
        for (at, unit) in self.units(sketch).enumerate() {
            for part in unit.parts.clone() {
                let (old, new) =
                    (relaxer.bounds(sketch.codes[part]).lo, relaxer.bounds(transition.codes[part]).lo);
                let (to, is_own_place) = (&mut *relaxer.to, at >= self.context && part + 1 == unit.parts.end);
                let (term, same) = (to.with(Op::Mul, new, stride), to.eq(old, new));
                let differs = to.not(same);
                (index, changes) = (to.add(index, term), to.or(changes, differs));
                own_moves = if is_own_place { to.or(own_moves, differs) } else { own_moves };
                stride *= sketch.radices[part] as i64;
            }
        }
        let (cost, may_win) = (relaxer.bounds(transition.cost).lo, relaxer.bounds(transition.won).hi);
        let to = &mut *relaxer.to;
        let cost = to.with(Op::Max, cost, 0);
        let weight = if self.is_partitioned { to.select(own_moves, cost, FALSE) } else { cost };
        [(may_win, true), (changes, false)].map(|(condition, won)| Effect::Emit {
            when: to.and(when, condition),
            words: vec![index],
            weight,
            won,
        })
    }
}
