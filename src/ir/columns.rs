//! Running a program on a column of states at once. Each instruction is a plain loop, which the
//! compiler turns into vector instructions, and its dispatch is shared by the whole column.

use super::program::{Calc, Instruction, Operand, Register};
use super::{Expansion, Op, Program};
use crate::budget::{Budget, Limit};

/// A column holds up to `BLOCKS` blocks of `BLOCK` states.
const BLOCK: usize = 16;
const BLOCKS: usize = 8;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Block([i64; BLOCK]);

pub fn run(
    program: &Program,
    states: &[u64],
    width: usize,
    memory: &mut Vec<Block>,
    out: &mut Expansion,
    budget: &Budget,
) -> Result<(), Limit> {
    // A very long program takes shorter columns, so that its registers stay within a few megabytes.
    let most_blocks = ((1 << 16) / program.registers.max(1)).clamp(1, BLOCKS);
    for (index, states) in states.chunks(most_blocks * BLOCK * width).enumerate() {
        let lanes = states.len() / width;
        let blocks = lanes.div_ceil(BLOCK);
        if memory.len() < program.registers * blocks {
            memory.resize(program.registers * blocks, Block::default());
        }
        let column = Column { program, states, width, lanes, blocks, first: index * most_blocks * BLOCK };
        column.run_with_best_instructions(memory, out, budget)?;
    }
    Ok(())
}

struct Column<'a> {
    program: &'a Program<'a>,
    states: &'a [u64],
    width: usize,
    lanes: usize,
    blocks: usize,
    /// The position in the batch of the first state.
    first: usize,
}

/// Every register but the one being written.
struct Readable<'a> {
    before: &'a [Block],
    after: &'a [Block],
    blocks: usize,
}

impl<'a> Readable<'a> {
    #[inline(always)]
    fn get(&self, register: Register) -> &'a [Block] {
        match (register * self.blocks).checked_sub(self.before.len() + self.blocks) {
            Some(start) => &self.after[start..][..self.blocks],
            None => &self.before[register * self.blocks..][..self.blocks],
        }
    }
}

#[inline(always)]
fn each<const N: usize>(to: &mut [Block], from: [&[Block]; N], function: impl Fn([i64; N]) -> i64) {
    for (at, to) in to.iter_mut().enumerate() {
        // Copies, so that the compiler need not fear that `to` overlaps them.
        let mut blocks = [Block::default(); N];
        for operand in 0..N {
            blocks[operand] = from[operand][at];
        }
        for lane in 0..BLOCK {
            let mut values = [0; N];
            for operand in 0..N {
                values[operand] = blocks[operand].0[lane];
            }
            to.0[lane] = function(values);
        }
    }
}

/// For a function that has no vector form.
#[inline(always)]
fn look_up(to: &mut [Block], from: &[Block], function: impl Fn(i64) -> i64) {
    for (to, from) in to.iter_mut().zip(from) {
        for lane in 0..BLOCK {
            to.0[lane] = function(from.0[lane]);
        }
    }
}

#[inline(always)]
fn each_pair(to: &mut [Block], from: &Readable, a: Operand, b: Operand, function: impl Fn(i64, i64) -> i64) {
    match (a, b) {
        (Operand::Register(a), Operand::Register(b)) => {
            each(to, [from.get(a), from.get(b)], |[a, b]| function(a, b))
        }
        (Operand::Register(a), Operand::Constant(b)) => each(to, [from.get(a)], |[a]| function(a, b)),
        (Operand::Constant(a), Operand::Register(b)) => each(to, [from.get(b)], |[b]| function(a, b)),
        (Operand::Constant(a), Operand::Constant(b)) => to.fill(Block([function(a, b); BLOCK])),
    }
}

impl Column<'_> {
    fn run_with_best_instructions(
        &self,
        memory: &mut [Block],
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<(), Limit> {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("popcnt")
        {
            #[target_feature(enable = "avx2,bmi1,popcnt")]
            fn run_wide(
                column: &Column,
                memory: &mut [Block],
                out: &mut Expansion,
                budget: &Budget,
            ) -> Result<(), Limit> {
                column.run(memory, out, budget)
            }
            // SAFETY: the processor has just been seen to have the features that the function needs.
            return unsafe { run_wide(self, memory, out, budget) };
        }
        self.run(memory, out, budget)
    }

    #[inline(always)]
    fn run(&self, memory: &mut [Block], out: &mut Expansion, budget: &Budget) -> Result<(), Limit> {
        let mut at = 0;
        while let Some(instruction) = self.program.code.get(at) {
            at += 1;
            match instruction {
                Instruction::Set(to, calc) => {
                    let (before, rest) = memory.split_at_mut(to * self.blocks);
                    let (to, after) = rest.split_at_mut(self.blocks);
                    self.calculate(calc, to, &Readable { before, after, blocks: self.blocks });
                }
                Instruction::Emit { when, words, weight, won } => {
                    let lanes = self.lanes_where(memory, *when);
                    if lanes != 0 {
                        self.emit(memory, lanes, words, *weight, *won, out);
                    }
                }
                Instruction::Fault { when, site } if self.lanes_where(memory, *when) != 0 => {
                    out.note_fault(*site)
                }
                Instruction::While { running, length }
                    if self.lanes_where(memory, Operand::Register(*running)) == 0 =>
                {
                    at += length
                }
                Instruction::Again { length } => {
                    at -= length + 1;
                    budget.tick()?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn calculate(&self, calc: &Calc, to: &mut [Block], from: &Readable) {
        macro_rules! binary {
            ($op:expr, $a:expr, $b:expr, $($name:ident)*) => {
                match $op {
                    $(Op::$name => each_pair(to, from, $a, $b, |a, b| Op::$name.apply(a, b)),)*
                    rare => each_pair(to, from, $a, $b, |a, b| apply_rare(rare, a, b)),
                }
            };
        }
        // Only the low bit of a truth counts, and in that form a select is one instruction.
        let select = |condition: i64, a, b| if condition << 63 < 0 { a } else { b };
        match *calc {
            Calc::Input(word) => {
                for (to, states) in to.iter_mut().zip(self.states.chunks(BLOCK * self.width)) {
                    match <&[u64; BLOCK]>::try_from(states) {
                        Ok(states) if self.width == 1 => to.0 = bytemuck::cast(*states),
                        _ => {
                            to.0.iter_mut()
                                .zip(states.chunks(self.width))
                                .for_each(|(to, state)| *to = state[word] as i64)
                        }
                    }
                }
            }
            Calc::Copy(operand) => each_pair(to, from, operand, Operand::Constant(0), |a, _| a),
            Calc::Binary(op, a, b) => {
                binary!(op, a, b, Add Sub Mul Min Max MinAhead And AndNot Or Xor Shl Shr Bit Ones Eq Ne Lt)
            }
            Calc::Select(condition, a, b) => match (from.get(condition), a, b) {
                (c, Operand::Register(a), Operand::Register(b)) => {
                    each(to, [c, from.get(a), from.get(b)], |[c, a, b]| select(c, a, b))
                }
                (c, Operand::Register(a), Operand::Constant(b)) => {
                    each(to, [c, from.get(a)], |[c, a]| select(c, a, b))
                }
                (c, Operand::Constant(a), Operand::Register(b)) => {
                    each(to, [c, from.get(b)], |[c, b]| select(c, a, b))
                }
                (c, Operand::Constant(a), Operand::Constant(b)) => each(to, [c], |[c]| select(c, a, b)),
            },
            Calc::Table { ref entries, least, index } => {
                look_up(to, from.get(index), |at| {
                    entries.get(at.wrapping_sub(least) as usize).copied().unwrap_or(0)
                });
            }
            Calc::Packed { entries, log_width, mask, shift, index } => {
                each(to, [from.get(index)], |[at]| {
                    ((entries >> (at << (log_width & 7) & 63) & mask) << (shift & 63)) as i64
                });
            }
            Calc::Byte(id, index) => {
                let bytes = &*self.program.bytes[id];
                look_up(to, from.get(index), |at| bytes.get(at as usize).map_or(0, |&byte| byte.into()));
            }
            Calc::Field { word, shift, mask } => {
                each(to, [from.get(word)], |[word]| (word as u64 >> (shift & 63)) as i64 & mask)
            }
            Calc::Match { word, mask, pattern } => {
                each(to, [from.get(word)], |[word]| (word & mask == pattern).into())
            }
            Calc::Blend { word, keep, flip } => each(to, [from.get(word)], |[word]| word & keep ^ flip),
        }
    }

    /// A bit for each state of the column in which a truth holds.
    #[inline(always)]
    fn lanes_where(&self, memory: &[Block], truth: Operand) -> u128 {
        let in_use = u128::MAX >> (128 - self.lanes);
        let register = match truth {
            Operand::Constant(truth) => return if truth != 0 { in_use } else { 0 },
            Operand::Register(register) => register,
        };
        let mut halves = [0_u16; BLOCKS];
        for (half, block) in halves.iter_mut().zip(&memory[register * self.blocks..][..self.blocks]) {
            let mut bits = 0;
            for lane in 0..BLOCK {
                bits |= (block.0[lane] & 1) << lane;
            }
            *half = (bits as u16).to_le();
        }
        u128::from_le(bytemuck::cast(halves)) & in_use
    }

    #[inline(always)]
    fn emit(
        &self,
        memory: &[Block],
        lanes: u128,
        words: &[Operand],
        weight: Operand,
        won: bool,
        out: &mut Expansion,
    ) {
        let mut chosen = [0_u8; BLOCK * BLOCKS];
        let mut count = 0;
        for (base, mut half) in [(0, lanes as u64), (64, (lanes >> 64) as u64)] {
            while half != 0 {
                chosen[count % chosen.len()] = base + half.trailing_zeros() as u8;
                (count, half) = (count + 1, half & (half - 1));
            }
        }
        let chosen = &chosen[..count];
        let value = |operand: Operand, lane: u8| match operand {
            Operand::Register(register) => {
                memory[register * self.blocks + usize::from(lane) / BLOCK].0[usize::from(lane) % BLOCK] as u64
            }
            Operand::Constant(constant) => constant as u64,
        };
        let edges = if won { &mut out.winning } else { &mut out.onward };
        if let &[word] = words {
            edges.targets.extend(chosen.iter().map(|&lane| value(word, lane)));
        } else {
            chosen.iter().for_each(|&lane| edges.targets.extend(words.iter().map(|&word| value(word, lane))));
        }
        if out.wants_weights {
            edges.weights.extend(chosen.iter().map(|&lane| value(weight, lane)));
        }
        if out.wants_sources {
            edges.sources.extend(chosen.iter().map(|&lane| self.first as u32 + u32::from(lane)));
        }
    }
}

/// Kept out of line, since these have no vector form and would only swell the loop.
#[inline(never)]
fn apply_rare(op: Op, a: i64, b: i64) -> i64 {
    op.apply(a, b)
}
