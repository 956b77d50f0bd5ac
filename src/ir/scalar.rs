//! Running a program on one state at a time, which lets it fork.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::program::{Calc, Instruction, MOST_LOOP_WORK, Operand};
use super::{Expansion, Program};
use crate::budget::{Budget, Limit};

/// The most words that the runs of one move may hold, and the most that they may give.
const MOST_WORDS: usize = 1 << 24;

#[derive(Default)]
pub struct Runs {
    /// Forked runs, each with its next instruction. Taking them in turn finds short ways first.
    waiting: VecDeque<(usize, Vec<i64>)>,
    spare: Vec<Vec<i64>>,
    /// The least cost at which each key was visited.
    visited: FxHashMap<Vec<i64>, i64>,
    words_visited: usize,
    work: usize,
    scopes: i64,
}

/// Whether one move may hold so many words in one of its lists.
fn allow(words: usize, budget: &Budget) -> Result<(), Limit> {
    const SLIGHT: usize = 1 << 12;
    if words > MOST_WORDS {
        return Err(Limit::Size);
    }
    // A list may have as much room again, and there are several.
    if words > SLIGHT { budget.allow_memory(32 * words as u64) } else { Ok(()) }
}

pub fn run(
    program: &Program,
    state: &[u64],
    source: usize,
    runs: &mut Runs,
    out: &mut Expansion,
    budget: &Budget,
) -> Result<(), Limit> {
    let mut first = runs.spare.pop().unwrap_or_default();
    first.resize(program.registers, 0);
    runs.waiting.clear();
    runs.visited.clear();
    (runs.words_visited, runs.work) = (0, 0);
    runs.waiting.push_back((0, first));
    let given = |out: &Expansion| out.onward.targets.len() + out.winning.targets.len();
    let earlier = given(out);
    while let Some((at, mut registers)) = runs.waiting.pop_front() {
        resume(program, at, &mut registers, (state, source), runs, out, budget)?;
        runs.spare.push(registers);
        allow(given(out) - earlier, budget)?;
        allow(given(out).min(MOST_WORDS), budget)?;
    }
    Ok(())
}

fn resume(
    program: &Program,
    mut at: usize,
    registers: &mut [i64],
    (state, source): (&[u64], usize),
    runs: &mut Runs,
    out: &mut Expansion,
    budget: &Budget,
) -> Result<(), Limit> {
    while let Some(instruction) = program.code.get(at) {
        at += 1;
        let get = |operand: &Operand| read(registers, operand);
        let holds = |truth: &Operand| get(truth) & 1 == 1;
        match instruction {
            Instruction::Set(to, calc) => registers[*to] = calculate(program, calc, registers, state),
            Instruction::Emit { when, words, weight, won } if holds(when) => {
                out.push(holds(won), words.iter().map(|word| get(word) as u64), get(weight) as u64, source);
            }
            Instruction::Fault { when, site } if holds(when) => out.note_fault(*site),
            Instruction::Quit { when } if holds(when) => break,
            Instruction::Choose { when, count, choice } => {
                let others = if holds(when) { 1..*count } else { 0..0 };
                allow((runs.waiting.len() + others.end as usize) * (registers.len() + 4), budget)?;
                runs.work += others.end as usize * (program.code.len() - at);
                if runs.work > MOST_LOOP_WORK {
                    return Err(Limit::Size);
                }
                for option in others {
                    let mut forked = runs.spare.pop().unwrap_or_default();
                    forked.clear();
                    forked.extend_from_slice(registers);
                    forked[*choice] = option;
                    runs.waiting.push_back((at, forked));
                    budget.tick()?;
                }
                registers[*choice] = 0;
            }
            Instruction::Open { scope } => {
                runs.scopes += 1;
                registers[*scope] = runs.scopes;
            }
            Instruction::Visit { when, key, cost } if holds(when) => {
                let least = runs.visited.entry(key.iter().map(get).collect()).or_insert(-1);
                if (0..=get(cost)).contains(least) {
                    break;
                }
                *least = get(cost);
                runs.words_visited += key.len() + 4;
                allow(runs.words_visited, budget)?;
            }
            Instruction::While { running, length } if registers[*running] & 1 == 0 => at += length,
            Instruction::Again { length } => {
                (at, runs.work) = (at - length - 1, runs.work + length);
                if runs.work > MOST_LOOP_WORK {
                    return Err(Limit::Size);
                }
                budget.tick()?;
            }
            _ => {}
        }
    }
    Ok(())
}

#[inline(always)]
fn read(registers: &[i64], operand: &Operand) -> i64 {
    match *operand {
        Operand::Register(register) => registers[register],
        Operand::Constant(constant) => constant,
    }
}

#[inline(always)]
fn calculate(program: &Program, calc: &Calc, registers: &[i64], state: &[u64]) -> i64 {
    let get = |operand| read(registers, operand);
    match calc {
        Calc::Input(word) => state[*word] as i64,
        Calc::Copy(from) => get(from),
        Calc::Binary(op, a, b) => op.apply(get(a), get(b)),
        Calc::Select(condition, a, b) => get(if registers[*condition] & 1 == 1 { a } else { b }),
        Calc::Table { entries, least, index, .. } => {
            entries.get(registers[*index].wrapping_sub(*least) as usize).copied().unwrap_or(0)
        }
        Calc::Packed { entries, log_width, mask, shift, index } => {
            ((entries >> (registers[*index] << log_width & 63) & mask) << shift) as i64
        }
        Calc::Byte(id, index) => {
            program.bytes[*id].get(registers[*index] as usize).map_or(0, |&byte| byte.into())
        }
        Calc::Field { word, shift, mask } => (registers[*word] as u64 >> shift) as i64 & mask,
        Calc::Match { word, mask, pattern } => (registers[*word] & mask == *pattern).into(),
        Calc::Blend { word, keep, flip } => registers[*word] & keep ^ flip,
    }
}
