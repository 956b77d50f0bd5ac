//! From values and effects to instructions. Only what an effect needs is computed, as late as possible
//! but outside every loop that it doesn't depend on.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::program::{Calc, Instruction, Operand, Register};
use super::{Builder, Effect, FALSE, Loop, Node, Op, Phi, Program, Range, TRUE, V};

struct Scheduler<'a, 'w> {
    builder: &'a Builder<'w>,
    forks: bool,
    needed: Vec<bool>,
    placed: Vec<Option<Operand>>,
    /// The code of the program, then of each loop that is open.
    blocks: Vec<Vec<Instruction>>,
    registers: usize,
    weights: Option<Range>,
}

impl<'w> Builder<'w> {
    pub fn program(&self, effects: &[Effect]) -> Program<'w> {
        self.program_of(effects, None).expect("the effects set every opaque value that they use")
    }

    /// With `argument`, a program whose one input is that value. `None` if it needs any other.
    pub fn program_of(&self, effects: &[Effect], argument: Option<V>) -> Option<Program<'w>> {
        let forks = effects.iter().any(Effect::forks);
        let mut scheduler = Scheduler {
            builder: self,
            forks,
            needed: self.needed(effects, forks),
            placed: vec![None; self.nodes.len()],
            blocks: vec![
                Vec::new();
                1 + argument.map_or(0, |value| self.nodes[value.0 as usize].depth as usize)
            ],
            registers: 0,
            weights: None,
        };
        if let Some(argument) = argument {
            let is_foreign = |at: usize| {
                matches!(self.nodes[at].node, Node::Input(_) | Node::Opaque(_)) && at != argument.0 as usize
            };
            if (0..self.nodes.len()).any(|at| scheduler.needed[at] && is_foreign(at)) {
                return None;
            }
            scheduler.placed[argument.0 as usize] = Some(Operand::Register(scheduler.set(0, Calc::Input(0))));
        }
        scheduler.effects(effects);
        let mut code = scheduler.blocks.concat();
        let registers = allocate(&mut code, scheduler.registers);
        Some(Program { code, registers, bytes: self.bytes.clone(), forks, weights: scheduler.weights })
    }

    /// Marks the values that the effects depend on.
    fn needed(&self, effects: &[Effect], forks: bool) -> Vec<bool> {
        fn collect(effects: &[Effect], forks: bool, roots: &mut Vec<V>, phis: &mut FxHashMap<V, Phi>) {
            for effect in effects {
                match effect {
                    Effect::Emit { when, words, weight, .. } => {
                        roots.extend(words.iter().chain([when, weight]))
                    }
                    Effect::Visit { when, key, cost } => roots.extend(key.iter().chain([when, cost])),
                    Effect::Fault { when, .. } | Effect::Choose { when, .. } => roots.push(*when),
                    Effect::Quit { when } => roots.extend(forks.then_some(when)),
                    Effect::Open { .. } => {}
                    Effect::Loop(inner) => {
                        roots.push(inner.phis[0].inside);
                        phis.extend(inner.phis.iter().flat_map(|&phi| [(phi.inside, phi), (phi.after, phi)]));
                        collect(&inner.body, forks, roots, phis);
                    }
                }
            }
        }
        let (mut pending, mut phis) = (Vec::new(), FxHashMap::default());
        collect(effects, forks, &mut pending, &mut phis);
        let mut needed = vec![false; self.nodes.len()];
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut needed[value.0 as usize], true) {
                pending.extend(self.node(value).operands());
                pending
                    .extend(phis.get(&value).into_iter().flat_map(|phi| [phi.initial, phi.inside, phi.next]));
            }
        }
        needed
    }

    /// A node in the form that takes the fewest instructions. It folds negations into their users.
    fn cheapest(&self, value: V) -> Node {
        match (self.node(value), self.negated(value).map(|opposite| self.node(opposite))) {
            (_, Some(Node::Binary(Op::Eq, a, b))) => Node::Binary(Op::Ne, a, b),
            (node, Some(Node::Binary(Op::And, a, b))) => match (self.negated(a), self.negated(b)) {
                (Some(a), Some(b)) => Node::Binary(Op::Or, a, b),
                _ => node,
            },
            (node @ Node::Binary(Op::And, a, b), _) => match (self.negated(a), self.negated(b)) {
                (_, Some(not_b)) if self.range(a) == Range::BOOL => Node::Binary(Op::AndNot, a, not_b),
                (Some(not_a), _) if self.range(b) == Range::BOOL => Node::Binary(Op::AndNot, b, not_a),
                _ => node,
            },
            (node, _) => node,
        }
    }
}

impl Scheduler<'_, '_> {
    fn fresh(&mut self) -> Register {
        self.registers += 1;
        self.registers - 1
    }

    fn push(&mut self, instruction: Instruction) {
        self.blocks.last_mut().expect("the program's own block").push(instruction);
    }

    fn set(&mut self, depth: usize, calc: Calc) -> Register {
        let register = self.fresh();
        self.blocks[depth].push(Instruction::Set(register, calc));
        register
    }

    fn define(&mut self, value: V) -> Register {
        let register = self.fresh();
        self.placed[value.0 as usize] = Some(Operand::Register(register));
        register
    }

    fn effects(&mut self, effects: &[Effect]) {
        let mut given = FxHashSet::default();
        for effect in effects {
            let instruction = match effect {
                Effect::Emit { when: FALSE, .. } | Effect::Fault { when: FALSE, .. } => continue,
                Effect::Quit { when } if !self.forks || *when == FALSE => continue,
                Effect::Emit { .. } | Effect::Fault { .. } if !given.insert(effect) => continue,
                Effect::Emit { when, words, weight, won } => {
                    let range = self.builder.range(*weight);
                    self.weights = Some(self.weights.map_or(range, |others| others.hull(range)));
                    Instruction::Emit {
                        when: self.place(*when),
                        words: self.place_all(words),
                        weight: self.place(*weight),
                        won: *won,
                    }
                }
                Effect::Fault { when, site } => Instruction::Fault { when: self.place(*when), site: *site },
                Effect::Quit { when } => Instruction::Quit { when: self.place(*when) },
                Effect::Choose { when, count, choice } => Instruction::Choose {
                    when: self.place(*when),
                    count: *count,
                    choice: self.define(*choice),
                },
                Effect::Open { scope } => Instruction::Open { scope: self.define(*scope) },
                Effect::Visit { when, key, cost } => Instruction::Visit {
                    when: self.place(*when),
                    key: self.place_all(key),
                    cost: self.place(*cost),
                },
                Effect::Loop(inner) => {
                    self.schedule_loop(inner);
                    continue;
                }
            };
            self.push(instruction);
        }
    }

    fn schedule_loop(&mut self, inner: &Loop) {
        let phis: Vec<_> = inner.phis.iter().filter(|phi| self.needed[phi.inside.0 as usize]).collect();
        let outer = self.blocks.len() - 1;
        let mut registers = Vec::new();
        for phi in &phis {
            let initial = self.place(phi.initial);
            registers.push(self.set(outer, Calc::Copy(initial)));
            for value in [phi.inside, phi.after] {
                self.placed[value.0 as usize] = registers.last().copied().map(Operand::Register);
            }
        }
        self.blocks.push(Vec::new());
        self.effects(&inner.body);
        // A state whose loop has ended keeps its values while others in its column go on.
        let mut updates = Vec::new();
        for (phi, &register) in phis.iter().zip(&registers) {
            let next = self.place(phi.next);
            updates.push(self.set(outer + 1, Calc::Select(registers[0], next, Operand::Register(register))));
        }
        for (&register, update) in registers.iter().zip(updates) {
            self.push(Instruction::Set(register, Calc::Copy(Operand::Register(update))));
        }
        let body = self.blocks.pop().unwrap_or_default();
        let length = body.len() + 1;
        self.push(Instruction::While { running: registers[0], length });
        self.blocks[outer].extend(body);
        self.push(Instruction::Again { length });
    }

    fn place_all(&mut self, values: &[V]) -> Vec<Operand> {
        values.iter().map(|&value| self.place(value)).collect()
    }

    /// Computes a value, after its operands. Chains can be very long, so it doesn't recurse.
    fn place(&mut self, value: V) -> Operand {
        let mut pending = vec![value];
        while let Some(&top) = pending.last() {
            let node = self.builder.cheapest(top);
            if self.placed[top.0 as usize].is_some() {
                pending.pop();
            } else if let Some(operand) =
                node.operands().find(|operand| self.placed[operand.0 as usize].is_none())
            {
                pending.push(operand);
            } else {
                self.placed[top.0 as usize] =
                    Some(self.compute(node, self.builder.nodes[top.0 as usize].depth as usize));
            }
        }
        self.operand(value)
    }

    fn operand(&self, value: V) -> Operand {
        self.placed[value.0 as usize].expect("operands are placed first")
    }

    fn compute(&mut self, node: Node, depth: usize) -> Operand {
        let register = |value| match self.operand(value) {
            Operand::Register(register) => register,
            Operand::Constant(_) => unreachable!("the builder folds an operation on a constant"),
        };
        let calc = match node {
            Node::Const(constant) => return Operand::Constant(constant),
            Node::Narrow(inner, _) => return self.operand(inner),
            Node::Opaque(_) => unreachable!("an effect sets an opaque value before it is used"),
            Node::Input(word) => Calc::Input(word),
            Node::Binary(Op::Xor, a, TRUE) => Calc::Blend { word: register(a), keep: -1, flip: 1 },
            Node::Binary(op, a, b) => Calc::Binary(op, self.operand(a), self.operand(b)),
            Node::Select(condition, a, b) => {
                Calc::Select(register(condition), self.operand(a), self.operand(b))
            }
            Node::Table(id, index) => {
                table(&self.builder.tables[id], self.builder.range(index), register(index))
            }
            Node::Byte(id, index) => Calc::Byte(id, register(index)),
            Node::Field { word, shift, mask } => Calc::Field { word: register(word), shift, mask },
            Node::Match { word, mask, pattern } => Calc::Match { word: register(word), mask, pattern },
            Node::Blend { word, keep, flip } => Calc::Blend { word: register(word), keep, flip },
        };
        Operand::Register(self.set(depth, calc))
    }
}

/// A look-up is the one step that can't use vector instructions, so a table with a pattern avoids it.
fn table(entries: &Arc<[i64]>, domain: Range, index: Register) -> Calc {
    let pairs = || (domain.lo..=domain.hi).zip(entries.iter().copied());
    let offset = entries[0].wrapping_sub(domain.lo);
    if pairs().all(|(at, entry)| entry.wrapping_sub(at) == offset) {
        return Calc::Binary(Op::Add, Operand::Register(index), Operand::Constant(offset));
    }
    if domain == Range::BOOL {
        return Calc::Select(index, Operand::Constant(entries[1]), Operand::Constant(entries[0]));
    }
    let bits = entries.iter().fold(0, |bits, &entry| bits | entry as u64);
    let shift = bits.trailing_zeros();
    let width = (64 - (bits >> shift).leading_zeros()).next_power_of_two();
    if domain.lo >= 0 && domain.hi < i64::from(64 / width) {
        let packed =
            pairs().fold(0, |packed, (at, entry)| packed | entry as u64 >> shift << (at as u32 * width));
        return Calc::Packed {
            entries: packed,
            log_width: width.ilog2(),
            mask: u64::MAX >> (64 - width),
            shift,
            index,
        };
    }
    Calc::Table { entries: Arc::clone(entries), least: domain.lo, index }
}

/// Renames registers so that few are in use, which keeps a column's in the cache. Says how many.
fn allocate(code: &mut [Instruction], count: usize) -> usize {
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
