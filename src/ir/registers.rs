//! Linear-scan register allocation (Poletto and Sarkar, 1999).

use super::program::{Instruction, Operand, Register, Rvalue};

/// When a register holds a value that is still wanted: before each of these instructions.
pub struct LiveRange {
    pub register: Register,
    pub during: std::ops::RangeInclusive<usize>,
}

/// Renames registers so that few are in use, which keeps a column's in the cache. Says how many, and when.
pub fn allocate(code: &mut [Instruction], count: usize) -> (usize, impl Iterator<Item = LiveRange> + use<>) {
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
    // For each instruction, a linked list of the registers that it is the last to need.
    let (mut first_dead, mut next_dead) = (vec![None; code.len()], vec![None; count]);
    for register in (0..count).filter(|&register| born[register] != usize::MAX) {
        next_dead[register] = first_dead[last_use[register]].replace(register);
    }
    let (mut names, mut free, mut used) = (vec![None; count], Vec::new(), 0);
    for (at, instruction) in code.iter_mut().enumerate() {
        instruction.each_register(&mut |register| {
            *register = *names[*register].get_or_insert_with(|| {
                used += usize::from(free.is_empty());
                free.pop().unwrap_or(used - 1)
            });
        });
        free.extend(
            std::iter::successors(first_dead[at], |&dead| next_dead[dead]).filter_map(|dead| names[dead]),
        );
    }
    let live_range =
        move |old: usize| Some(LiveRange { register: names[old]?, during: born[old] + 1..=last_use[old] });
    (used, (0..count).filter_map(live_range))
}

impl Instruction {
    fn each_register(&mut self, visit: &mut impl FnMut(&mut Register)) {
        match self {
            Self::Set(to, calc) => {
                visit(to);
                match calc {
                    Rvalue::Input(_) => {}
                    Rvalue::Copy(from) => from.each_register(visit),
                    Rvalue::Binary(_, a, b) => [a, b].into_iter().for_each(|each| each.each_register(visit)),
                    Rvalue::Select(condition, a, b) => {
                        visit(condition);
                        [a, b].into_iter().for_each(|each| each.each_register(visit));
                    }
                    Rvalue::Table { index, .. } | Rvalue::Packed { index, .. } | Rvalue::Byte(_, index) => {
                        visit(index)
                    }
                    Rvalue::Field { word, .. } | Rvalue::Match { word, .. } | Rvalue::Blend { word, .. } => {
                        visit(word)
                    }
                }
            }
            Self::Emit { when, words, weight, won } => {
                words.iter_mut().for_each(|word| word.each_register(visit));
                [when, weight, won].into_iter().for_each(|each| each.each_register(visit));
            }
            Self::Visit { when, key, cost } => {
                key.iter_mut().chain([when, cost]).for_each(|each| each.each_register(visit));
            }
            Self::Fault { when, .. } | Self::Quit { when } => when.each_register(visit),
            Self::Choose { when, choice, .. } => {
                visit(choice);
                when.each_register(visit);
            }
            Self::Open { scope: register } | Self::While { running: register, .. } => visit(register),
            Self::Again { .. } => {}
        }
    }
}

impl Operand {
    fn each_register(&mut self, visit: &mut impl FnMut(&mut Register)) {
        if let Self::Register(register) = self {
            visit(register);
        }
    }
}
