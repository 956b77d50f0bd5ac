//! A vectorized interpreter (Boncz, Zukowski and Nes, 2005).
//!
//! Running a program on a column of states at once. Each instruction is a plain loop, which the
//! compiler turns into vector instructions, and its dispatch is shared by the whole column.
//!
//! All of it is inlined into one function for each set of instructions, and so is compiled for that set.

use super::program::{Instruction, MAX_LOOP_WORK, Operand, Register, Rvalue};
use super::{Op, Program};
use crate::budget::{Budget, Ceiling, Limit};
use crate::edges::Expansion;
use crate::simd::{BLOCK, Block, Lane};
use crate::simd::{Kernel, Simd};

/// The most blocks in a column.
const BLOCKS: usize = 32;
/// Columns are shortened until their registers fit the nearest cache.
const CACHE_BYTES: usize = 24 << 10;

pub fn run<L: Lane>(
    program: &Program,
    states: &[u64],
    width: usize,
    memory: &mut Vec<Block<L>>,
    out: &mut Expansion,
    budget: &Budget,
) -> Result<(), Limit> {
    let most_lanes = longest_column::<L>(program);
    for (index, states) in states.chunks(most_lanes * width).enumerate() {
        Column::new(program, &program.code, states, width, index * most_lanes).run(memory, out, budget)?;
    }
    Ok(())
}

/// The most states in a column.
pub fn longest_column<L>(program: &Program) -> usize {
    let registers = program.registers.max(1);
    // Short columns spend their time on dispatch, so only a very long program gets them.
    let least_blocks = ((1 << 16) / registers).clamp(1, 16);
    BLOCK << (CACHE_BYTES / size_of::<Block<L>>() / registers).clamp(least_blocks, BLOCKS).ilog2()
}

struct Run<'a, L> {
    column: Column<'a>,
    memory: &'a mut [Block<L>],
    out: &'a mut Expansion,
    budget: &'a Budget,
}

impl<L: Lane> Kernel for Run<'_, L> {
    type Output = Result<usize, Limit>;

    #[inline(always)]
    fn run_with(self, vectors: impl Simd) -> Self::Output {
        self.column.run_with(vectors, self.memory, self.out, self.budget)
    }
}

pub struct Column<'a> {
    program: &'a Program<'a>,
    /// The part of the program to run.
    code: &'a [Instruction],
    states: &'a [u64],
    width: usize,
    lanes: usize,
    blocks: usize,
    /// The position in the batch of the first state.
    first: usize,
}

/// Every register but the one being written.
struct Readable<'a, L> {
    before: &'a [Block<L>],
    after: &'a [Block<L>],
    blocks: usize,
}

impl<'a, L> Readable<'a, L> {
    #[inline(always)]
    fn get(&self, register: Register) -> &'a [Block<L>] {
        match (register * self.blocks).checked_sub(self.before.len() + self.blocks) {
            Some(start) => &self.after[start..][..self.blocks],
            None => &self.before[register * self.blocks..][..self.blocks],
        }
    }
}

#[inline(always)]
fn each<L: Lane, const N: usize>(
    to: &mut [Block<L>],
    from: [&[Block<L>]; N],
    function: impl Fn([L; N]) -> L,
) {
    for (at, to) in to.iter_mut().enumerate() {
        // Copies, so that the compiler need not fear that `to` overlaps them.
        let mut blocks = [Block::default(); N];
        for operand in 0..N {
            blocks[operand] = from[operand][at];
        }
        for lane in 0..BLOCK {
            let mut values = [L::default(); N];
            for operand in 0..N {
                values[operand] = blocks[operand].0[lane];
            }
            to.0[lane] = function(values);
        }
        // Without this the compiler may take its vectors across blocks, with a shuffle for every lane.
        std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
    }
}

/// For a function that has no vector form.
#[inline(always)]
fn look_up<L: Lane>(to: &mut [Block<L>], from: &[Block<L>], function: impl Fn(i64) -> L) {
    for (to, from) in to.iter_mut().zip(from) {
        for lane in 0..BLOCK {
            to.0[lane] = function(from.0[lane].into());
        }
    }
}

#[inline(always)]
fn each_pair<L: Lane>(
    to: &mut [Block<L>],
    from: &Readable<L>,
    (a, b): (Operand, Operand),
    function: impl Fn(L, L) -> L,
) {
    use Operand::{Constant, Register};
    match (a, b) {
        (Register(a), Register(b)) => each(to, [from.get(a), from.get(b)], |[a, b]| function(a, b)),
        (Register(a), Constant(b)) => each(to, [from.get(a)], |[a]| function(a, L::cut(b))),
        (Constant(a), Register(b)) => each(to, [from.get(b)], |[b]| function(L::cut(a), b)),
        (Constant(a), Constant(b)) => to.fill(Block([function(L::cut(a), L::cut(b)); BLOCK])),
    }
}

/// As [`Op::apply`].
#[inline(always)]
fn binary<L: Lane>(op: Op, to: &mut [Block<L>], from: &Readable<L>, pair: (Operand, Operand)) {
    let low = |lane: L| lane.into() as u32;
    match op {
        Op::Add => each_pair(to, from, pair, L::plus),
        Op::Sub => each_pair(to, from, pair, L::minus),
        Op::Mul => each_pair(to, from, pair, L::times),
        Op::Min => each_pair(to, from, pair, L::min),
        Op::Max => each_pair(to, from, pair, L::max),
        Op::MinAhead => each_pair(to, from, pair, |a, b| L::cut(low(a).min(low(b)).into())),
        Op::And => each_pair(to, from, pair, |a, b| a & b),
        Op::AndNot => each_pair(to, from, pair, |a, b| a & !b),
        Op::Or => each_pair(to, from, pair, |a, b| a | b),
        Op::Xor => each_pair(to, from, pair, |a, b| a ^ b),
        Op::Shl => each_pair(to, from, pair, |a, b| a.up(b & L::cut(63))),
        Op::Shr => each_pair(to, from, pair, |a, b| a.down(b & L::cut(63))),
        Op::Bit => each_pair(to, from, pair, |a, b| a.down(b & L::cut(63)) & true.into()),
        Op::Ones => each_pair(to, from, pair, |a, b| (a & b).ones()),
        Op::Eq => each_pair(to, from, pair, |a, b| (a == b).into()),
        Op::Ne => each_pair(to, from, pair, |a, b| (a != b).into()),
        Op::Lt => each_pair(to, from, pair, |a, b| (a < b).into()),
        rare => each_pair(to, from, pair, |a, b| L::cut(apply_rare(rare, a.into(), b.into()))),
    }
}

/// Kept out of line, since these have no vector form and would only swell the loop.
#[inline(never)]
fn apply_rare(op: Op, a: i64, b: i64) -> i64 {
    op.apply(a, b)
}

/// The states of a column in which a truth holds: a bit for each, block by block.
#[derive(Default)]
struct Chosen {
    bits: [u16; BLOCKS],
    count: usize,
}

impl Chosen {
    /// Takes out those that are also in `other`.
    #[inline(always)]
    fn split_off(&mut self, other: &Self) -> Self {
        let mut both = Self::default();
        for at in 0..BLOCKS {
            both.bits[at] = self.bits[at] & other.bits[at];
            self.bits[at] ^= both.bits[at];
            both.count += both.bits[at].count_ones() as usize;
        }
        self.count -= both.count;
        both
    }
}

impl<'a> Column<'a> {
    pub fn new(
        program: &'a Program<'a>,
        code: &'a [Instruction],
        states: &'a [u64],
        width: usize,
        first: usize,
    ) -> Self {
        let lanes = states.len() / width;
        Self { program, code, states, width, lanes, blocks: lanes.div_ceil(BLOCK), first }
    }

    /// Says how many instructions its loops went through.
    pub fn run<L: Lane>(
        self,
        memory: &mut Vec<Block<L>>,
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<usize, Limit> {
        // A spare register follows the program's.
        memory.resize(memory.len().max((self.program.registers + 1) * self.blocks), Block::default());
        Run { column: self, memory, out, budget }.run()
    }

    #[inline(always)]
    fn run_with<L: Lane>(
        &self,
        vectors: impl Simd,
        memory: &mut [Block<L>],
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<usize, Limit> {
        let (memory, spare) = memory.split_at_mut(self.program.registers * self.blocks);
        let spare: &mut [L] = bytemuck::cast_slice_mut(spare);
        let (mut at, mut work) = (0, 0);
        while let Some(instruction) = self.code.get(at) {
            at += 1;
            match *instruction {
                Instruction::Set(to, ref calc) => {
                    let (before, rest) = memory.split_at_mut(to * self.blocks);
                    let (to, after) = rest.split_at_mut(self.blocks);
                    self.calculate(vectors, calc, to, &Readable { before, after, blocks: self.blocks });
                }
                Instruction::Emit { when, ref words, weight, won } => {
                    let mut chosen = self.choose(vectors, memory, when);
                    let mut winners = None;
                    if chosen.count > 0 && won != Operand::Constant(0) {
                        let all = self.choose(vectors, memory, won);
                        if all.count > 0 {
                            winners = Some(chosen.split_off(&all));
                        }
                    }
                    // One copy of the code serves both lists.
                    let mut is_won = false;
                    loop {
                        if chosen.count > 0 {
                            self.emit(vectors, memory, (words, weight, is_won), &chosen, spare, out);
                        }
                        let Some(next) = winners.take() else { break };
                        (chosen, is_won) = (next, true);
                    }
                }
                Instruction::Fault { when, site } if self.choose(vectors, memory, when).count != 0 => {
                    out.note_fault(site)
                }
                Instruction::While { running, length }
                    if self.choose(vectors, memory, Operand::Register(running)).count == 0 =>
                {
                    at += length
                }
                Instruction::Again { length } => {
                    (at, work) = (at - length - 1, work + length);
                    if work > MAX_LOOP_WORK {
                        return Err(Ceiling::Steps.into());
                    }
                    budget.tick()?;
                }
                _ => {}
            }
        }
        out.work += ((self.code.len() + work) * self.lanes) as u64;
        Ok(work)
    }

    #[inline(always)]
    fn calculate<L: Lane>(&self, vectors: impl Simd, calc: &Rvalue, to: &mut [Block<L>], from: &Readable<L>) {
        use Operand::{Constant, Register};
        let select = |condition: L, a, b| if condition.is_true() { a } else { b };
        match *calc {
            Rvalue::Input(word) => {
                let to: &mut [L] = bytemuck::cast_slice_mut(to);
                if self.width == 1 {
                    to.iter_mut().zip(self.states).for_each(|(to, &state)| *to = L::cut(state as i64));
                } else {
                    let states = self.states.chunks_exact(self.width);
                    to.iter_mut().zip(states).for_each(|(to, state)| *to = L::cut(state[word] as i64));
                }
            }
            Rvalue::Copy(operand) => each_pair(to, from, (operand, Constant(0)), |a, _| a),
            Rvalue::Binary(op, a, b) => binary(op, to, from, (a, b)),
            Rvalue::Select(condition, a, b) => match (from.get(condition), a, b) {
                (c, Register(a), Register(b)) => {
                    each(to, [c, from.get(a), from.get(b)], |[c, a, b]| select(c, a, b))
                }
                (c, Register(a), Constant(b)) => each(to, [c, from.get(a)], |[c, a]| select(c, a, L::cut(b))),
                (c, Constant(a), Register(b)) => each(to, [c, from.get(b)], |[c, b]| select(c, L::cut(a), b)),
                (c, Constant(a), Constant(b)) => each(to, [c], |[c]| select(c, L::cut(a), L::cut(b))),
            },
            Rvalue::Table { ref entries, short: Some(ref table), least, index } => {
                let table = (**table).clone();
                for (to, &(mut at)) in to.iter_mut().zip(from.get(index)) {
                    at.0.iter_mut().for_each(|at| *at = at.minus(L::cut(least)));
                    *to = match entries.len() > BLOCK / 2 {
                        true => vectors.pick::<L, true>(&table, at),
                        false => vectors.pick::<L, false>(&table, at),
                    };
                }
            }
            Rvalue::Table { ref entries, least, index, .. } => {
                let entries = &**entries;
                if let Some(last) = entries.len().checked_sub(1) {
                    look_up(to, from.get(index), |at| {
                        L::cut(entries[(at.wrapping_sub(least) as usize).min(last)])
                    });
                }
            }
            Rvalue::Packed { entries, log_width, mask, shift, index } => {
                let [low, high, log_width, mask, shift] =
                    [entries, entries >> 32, log_width.into(), mask, shift.into()].map(|n| L::cut(n as i64));
                let from_bit = |bit: L| match L::BITS {
                    32 => low.down(bit) | high.down(bit.minus(L::cut(32))),
                    _ => low.down(bit),
                };
                let (log_width, shift) = (log_width & L::cut(7), shift & L::cut(i64::from(L::BITS) - 1));
                match [log_width, shift].map(|by| by == L::default()) {
                    [true, true] => each(to, [from.get(index)], |[at]| from_bit(at) & mask),
                    [_, true] => each(to, [from.get(index)], |[at]| from_bit(at.up(log_width)) & mask),
                    _ => each(to, [from.get(index)], |[at]| (from_bit(at.up(log_width)) & mask).up(shift)),
                }
            }
            Rvalue::Byte(id, index) => {
                let bytes = &*self.program.bytes[id];
                look_up(to, from.get(index), |at| bytes.get(at as usize).copied().unwrap_or(0).into());
            }
            Rvalue::Field { word, shift, mask } => {
                let (shift, mask) = if shift < L::BITS { (shift % L::BITS, mask) } else { (0, 0) };
                each(to, [from.get(word)], |[word]| word.down(L::cut(shift.into())) & L::cut(mask))
            }
            Rvalue::Match { word, mask, pattern } => {
                each(to, [from.get(word)], |[word]| (word & L::cut(mask) == L::cut(pattern)).into())
            }
            Rvalue::Blend { word, keep, flip } => {
                each(to, [from.get(word)], |[word]| word & L::cut(keep) ^ L::cut(flip))
            }
        }
    }

    #[inline(always)]
    fn choose<L: Lane>(&self, vectors: impl Simd, memory: &[Block<L>], truth: Operand) -> Chosen {
        let (mut chosen, last) = (Chosen::default(), self.blocks - 1);
        let bits = &mut chosen.bits[..self.blocks];
        match truth {
            Operand::Constant(0) => {}
            Operand::Constant(_) => {
                bits.fill(u16::MAX);
                chosen.count = self.blocks * BLOCK;
            }
            Operand::Register(register) => {
                for (bits, block) in bits.iter_mut().zip(&memory[register * self.blocks..]) {
                    *bits = vectors.truths(block);
                    chosen.count += bits.count_ones() as usize;
                }
            }
        }
        let unused = bits[last] & !(u16::MAX >> (self.blocks * BLOCK - self.lanes));
        bits[last] ^= unused;
        chosen.count -= unused.count_ones() as usize;
        chosen
    }

    /// Gives the edges of the chosen states, from their words, their weight and whether they win.
    #[inline(always)]
    fn emit<L: Lane>(
        &self,
        vectors: impl Simd,
        memory: &[Block<L>],
        (words, weight, is_won): (&[Operand], Operand, bool),
        chosen: &Chosen,
        spare: &mut [L],
        out: &mut Expansion,
    ) {
        let edges = if is_won { &mut out.winning } else { &mut out.onward };
        let start = edges.targets.len();
        for (word, &operand) in words.iter().enumerate() {
            let values = self.gather(vectors, memory, operand, chosen, spare);
            if words.len() == 1 {
                append(&mut edges.targets, values);
            } else {
                edges.targets.resize(start + values.len() * words.len(), 0);
                let states = edges.targets[start..].chunks_exact_mut(words.len());
                states.zip(values).for_each(|(state, &value)| state[word] = value.into() as u64);
            }
        }
        if let (true, Operand::Constant(weight)) = (out.wants_weights, weight) {
            edges.weights.resize(edges.weights.len() + chosen.count, weight as u64);
        } else if out.wants_weights {
            append(&mut edges.weights, self.gather(vectors, memory, weight, chosen, spare));
        }
        if out.wants_sources {
            self.add_sources(vectors, chosen, bytemuck::cast_slice_mut(spare), &mut edges.sources);
        }
    }

    /// An operand's values in the chosen states.
    #[inline(always)]
    fn gather<'s, L: Lane>(
        &self,
        vectors: impl Simd,
        memory: &[Block<L>],
        operand: Operand,
        chosen: &Chosen,
        spare: &'s mut [L],
    ) -> &'s [L] {
        match operand {
            Operand::Constant(constant) => spare[..chosen.count].fill(L::cut(constant)),
            Operand::Register(register) => {
                let mut count = 0;
                for (block, &bits) in memory[register * self.blocks..][..self.blocks].iter().zip(&chosen.bits)
                {
                    vectors.compress(
                        block,
                        bits,
                        spare[count..].first_chunk_mut().expect("room for a column"),
                    );
                    count += bits.count_ones() as usize;
                }
            }
        }
        &spare[..chosen.count]
    }

    #[inline(always)]
    fn add_sources(&self, vectors: impl Simd, chosen: &Chosen, spare: &mut [i32], sources: &mut Vec<u32>) {
        let (mut positions, mut count) = (Block(std::array::from_fn(|lane| (self.first + lane) as i32)), 0);
        for &bits in &chosen.bits[..self.blocks] {
            vectors.compress(&positions, bits, spare[count..].first_chunk_mut().expect("room for a column"));
            count += bits.count_ones() as usize;
            positions.0.iter_mut().for_each(|position| *position += BLOCK as i32);
        }
        sources.extend_from_slice(bytemuck::cast_slice(&spare[..count]));
    }
}

#[inline(always)]
fn append<L: Lane>(list: &mut Vec<u64>, values: &[L]) {
    list.extend(values.iter().map(|&value| value.into() as u64));
}
