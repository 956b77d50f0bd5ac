//! Giving registers to values.

use super::program::{Calc, Instruction, Operand, Register};

/// Renames registers so that few are in use, which keeps a column's in the cache. Says how many.
pub fn allocate(code: &mut [Instruction], count: usize) -> usize {
    let (mut born, mut last_use) = (vec![usize::MAX; count], vec![0; count]);
    let mut loops = Vec::<(usize, usize)>::new();
    for (at, instruction) in code.iter_mut().enumerate() {
        loops.retain(|&(_, end)| end >= at);
        if let Instruction::While { length, .. } = instruction {
            loops.push((at, at + *length));
        }
        instruction.each_register(&mut |&mut register| {
            born[register] = born[register].min(at);
            // What was set before a loop is needed again in its next round.
            let outermost = loops.iter().find(|&&(start, _)| born[register] < start);
            last_use[register] = last_use[register].max(outermost.map_or(at, |&(_, end)| end));
        });
    }
    let mut by_death: Vec<_> = (0..count).filter(|&register| born[register] != usize::MAX).collect();
    by_death.sort_by_key(|&register| std::cmp::Reverse(last_use[register]));
    let (mut names, mut free, mut used) = (vec![None; count], Vec::new(), 0);
    for (at, instruction) in code.iter_mut().enumerate() {
        instruction.each_register(&mut |register| {
            *register = *names[*register].get_or_insert_with(|| {
                used += usize::from(free.is_empty());
                free.pop().unwrap_or(used - 1)
            });
        });
        while let Some(dead) = by_death.pop_if(|register| last_use[*register] <= at) {
            free.extend(names[dead]);
        }
    }
    used
}

impl Instruction {
    fn each_register(&mut self, visit: &mut dyn FnMut(&mut Register)) {
        let mut operands = smallvec::SmallVec::<[&mut Operand; 4]>::new();
        match self {
            Self::Set(to, calc) => {
                visit(to);
                match calc {
                    Calc::Input(_) => {}
                    Calc::Copy(from) => operands.push(from),
                    Calc::Binary(_, a, b) => operands.extend([a, b]),
                    Calc::Select(condition, a, b) => {
                        visit(condition);
                        operands.extend([a, b]);
                    }
                    Calc::Table { index, .. } | Calc::Packed { index, .. } | Calc::Byte(_, index) => {
                        visit(index)
                    }
                    Calc::Field { word, .. } | Calc::Match { word, .. } | Calc::Blend { word, .. } => {
                        visit(word)
                    }
                }
            }
            Self::Emit { when, words: list, weight: last, .. }
            | Self::Visit { when, key: list, cost: last } => {
                operands.extend(list.iter_mut().chain([when, last]));
            }
            Self::Fault { when, .. } | Self::Quit { when } => operands.push(when),
            Self::Choose { when, choice, .. } => {
                visit(choice);
                operands.push(when);
            }
            Self::Open { scope: register } | Self::While { running: register, .. } => visit(register),
            Self::Again { .. } => {}
        }
        for operand in operands {
            if let Operand::Register(register) = operand {
                visit(register);
            }
        }
    }
}
