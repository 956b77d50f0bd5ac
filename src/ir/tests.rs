//! The builder's folding, and each way of running a program, against `Op::apply`.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Builder, Effect, FALSE, Features, Op, Registers, TRUE, ValueId};
use crate::budget::Budget;
use crate::edges::Expansion;

/// The bits of the one input word. Every word of so many is run.
const BITS: u32 = 9;
/// What is kept of each result, since a state's words are not negative.
const LOW: i64 = (1 << 30) - 1;

/// A value, and what it must be for each input.
type Known = (ValueId, Vec<i64>);

fn random_value(builder: &mut Builder, values: &[Known], random: &mut ChaCha8Rng) -> Known {
    use Op::*;
    let [(a, of_a), (b, of_b), (c, of_c)] = [(); 3].map(|()| values.choose(random).unwrap());
    let inputs = 0..1 << BITS;
    if random.random_ratio(1, 5) {
        let is_less = builder.lt(*a, *b);
        let chosen = inputs.map(|at| if of_a[at] < of_b[at] { of_c[at] } else { of_a[at] });
        return (builder.select(is_less, *c, *a), chosen.collect());
    }
    let op = *[Add, Sub, Mul, Div, Mod, Min, Max, And, Or, Xor, Eq, Ne, Lt].choose(random).unwrap();
    (builder.binary(op, *a, *b), inputs.map(|at| op.apply(of_a[at], of_b[at])).collect())
}

#[test]
fn random_programs_compute_what_their_operations_say() {
    let (budget, inputs) = (Budget::default(), Vec::from_iter(0..1_u64 << BITS));
    for seed in 0..600 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let [tables, columns, narrow_lanes, bundles] = [(); 4].map(|()| random.random_ratio(2, 3));
        let mut builder = Builder::new(Features { tables, columns, narrow_lanes, bundles }, &budget);
        let (word, mut values) = (builder.input(0), Vec::<Known>::new());
        for (shift, bits) in [(0, 1), (1, 3), (4, 5), (2, 4)] {
            let each = inputs.iter().map(|&input| input as i64 >> shift & ((1 << bits) - 1));
            values.push((builder.field(word, shift, bits), each.collect()));
            let constant = random.random_range(-4..=9);
            values.push((builder.constant(constant), vec![constant; inputs.len()]));
        }
        for _ in 0..16 {
            let value = random_value(&mut builder, &values, &mut random);
            values.push(value);
        }
        let words = values.iter().map(|&(value, _)| builder.with(Op::And, value, LOW)).collect();
        let effects = vec![Effect::Emit { when: TRUE, words, weight: TRUE, won: FALSE }];
        builder.tabulate(&effects, &[values[2].0, values[4].0]).unwrap();
        let program = builder.program(effects).unwrap();
        let states = Vec::from_iter(inputs.iter().flat_map(|&input| vec![input; values.len()]));
        let mut out = Expansion::default();
        program.run(&states, values.len(), &mut Registers::default(), &mut out, &budget).unwrap();
        let expected =
            (0..inputs.len()).flat_map(|at| values.iter().map(move |(_, of)| (of[at] & LOW) as u64));
        assert!(out.onward.targets.iter().copied().eq(expected), "seed {seed}:\n{program:?}");
    }
}
