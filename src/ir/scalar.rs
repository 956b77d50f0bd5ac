//! Running a program that doesn't fork on one state, for which a column would be mostly empty.

use super::Program;
use super::program::{Instruction, MAX_LOOP_WORK, Operand, Rvalue};
use crate::budget::{Budget, Ceiling, Limit};
use crate::edges::Expansion;

pub fn run(
    program: &Program,
    (source, state): (usize, &[u64]),
    registers: &mut Vec<i64>,
    out: &mut Expansion,
    budget: &Budget,
) -> Result<(), Limit> {
    registers.resize(program.registers, 0);
    let (mut at, mut work) = (0, 0);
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
            Instruction::While { running, length } if registers[*running] & 1 == 0 => at += length,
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
    out.work += (program.code.len() + work) as u64;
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
fn calculate(program: &Program, calc: &Rvalue, registers: &[i64], state: &[u64]) -> i64 {
    let get = |operand| read(registers, operand);
    match calc {
        Rvalue::Input(word) => state[*word] as i64,
        Rvalue::Copy(from) => get(from),
        Rvalue::Binary(op, a, b) => op.apply(get(a), get(b)),
        Rvalue::Select(condition, a, b) => get(if registers[*condition] & 1 == 1 { a } else { b }),
        Rvalue::Table { entries, least, index, .. } => {
            entries.get(registers[*index].wrapping_sub(*least) as usize).copied().unwrap_or(0)
        }
        Rvalue::Packed { entries, log_width, mask, shift, index } => {
            ((entries >> (registers[*index] << log_width & 63) & mask) << shift) as i64
        }
        Rvalue::Byte(id, index) => {
            program.bytes[*id].get(registers[*index] as usize).map_or(0, |&byte| byte.into())
        }
        Rvalue::Field { word, shift, mask } => (registers[*word] as u64 >> shift) as i64 & mask,
        Rvalue::Match { word, mask, pattern } => (registers[*word] & mask == *pattern).into(),
        Rvalue::Blend { word, keep, flip } => registers[*word] & keep ^ flip,
    }
}
