//! From values and effects to instructions. Only what an effect needs is computed, as late as possible
//! but outside every loop that it doesn't depend on.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::bundles::{Bundles, Coding, Strand};
use super::program::{Instruction, Operand, Register, Rvalue};
use super::reconvergence::ReconvergencePoints;
use super::registers::allocate;
use super::{Builder, Effect, FALSE, Loop, Node, Op, Phi, Program, Range, TRUE, ValueId};
use crate::budget::Limit;
use crate::simd::ShortTable;

struct Scheduler<'a, 'w> {
    builder: &'a Builder<'w>,
    forks: bool,
    /// The greatest number that a register holds.
    most: i64,
    needed: Vec<bool>,
    placed: Vec<Option<Operand>>,
    /// The code of the program, then of each loop that is open.
    blocks: Vec<Vec<Instruction>>,
    registers: usize,
    bundles: Bundles,
    /// The register of each bundle that has been looked up.
    looked_up: FxHashMap<usize, Register>,
    weights: Option<Range>,
}

impl<'w> Builder<'w> {
    pub fn program(&mut self, effects: Vec<Effect>) -> Result<Program<'w>, Limit> {
        let effects = self.merge_alike(effects);
        Ok(self.program_of(&effects, None)?.expect("the effects set every opaque value that they use"))
    }

    /// With `argument`, a program whose one input is that value. `None` if it needs any other.
    pub fn program_of(
        &self,
        effects: &[Effect],
        argument: Option<ValueId>,
    ) -> Result<Option<Program<'w>>, Limit> {
        self.limit().map_or(Ok(()), Err)?;
        let forks = effects.iter().any(Effect::forks);
        let (needed, _) = self.needed(effects, forks, argument);
        let mut values = (0..needed.len()).filter(|&at| needed[at]).map(|at| ValueId(at as u32));
        let is_narrow = self.features.narrow_lanes
            && !forks
            && !self.gives_input(effects)
            && values.all(|value| self.is_narrow(value));
        let is_looked_up = |id: usize, root| {
            self.features.bundles
                && matches!(table(&self.tables[id], self.range(root), 0), Rvalue::Table { .. })
        };
        let bundles = self.bundles(&needed, if is_narrow { 31 } else { 63 }, is_looked_up);
        let mut scheduler = Scheduler {
            builder: self,
            forks,
            most: if is_narrow { i32::MAX.into() } else { i64::MAX },
            needed,
            placed: vec![None; self.nodes.len()],
            blocks: vec![
                Vec::new();
                1 + argument.map_or(0, |value| self.nodes[value.0 as usize].depth as usize)
            ],
            registers: 0,
            bundles,
            looked_up: FxHashMap::default(),
            weights: None,
        };
        if let Some(argument) = argument {
            let is_foreign = |at: usize| {
                matches!(self.nodes[at].node, Node::Input(_) | Node::Opaque(_)) && at != argument.0 as usize
            };
            if (0..self.nodes.len()).any(|at| scheduler.needed[at] && is_foreign(at)) {
                return Ok(None);
            }
            scheduler.placed[argument.0 as usize] =
                Some(Operand::Register(scheduler.set(0, Rvalue::Input(0))));
        }
        scheduler.effects(effects)?;
        let mut code = scheduler.blocks.concat();
        let (registers, live_ranges) = allocate(&mut code, scheduler.registers);
        let (has_bundles, weights) = (!scheduler.looked_up.is_empty(), scheduler.weights);
        let stops = forks.then(|| ReconvergencePoints::new(&code, registers, live_ranges));
        let (bytes, uses_columns) = (self.bytes.clone(), self.features.columns);
        Ok(Some(Program { code, registers, bytes, stops, uses_columns, is_narrow, has_bundles, weights }))
    }

    /// Whether an effect takes a whole word of the state as it is.
    fn gives_input(&self, effects: &[Effect]) -> bool {
        let is_input = |&value: &ValueId| matches!(self.node(value), Node::Input(_));
        effects.iter().any(|effect| match effect {
            Effect::Emit { words, weight, .. } => words.iter().chain([weight]).any(is_input),
            Effect::Loop(inner) => {
                inner.phis.iter().any(|phi| [phi.initial, phi.next].iter().any(is_input))
                    || self.gives_input(&inner.body)
            }
            _ => false,
        })
    }

    /// Whether a value is the same when worked out in 32 bits, wherever it matters.
    fn is_narrow(&self, value: ValueId) -> bool {
        let fits = |value| self.range(value).is_within(Range::new(i32::MIN.into(), i32::MAX.into()));
        let is_natural = |value| self.range(value).lo >= 0;
        let node = self.node(value);
        let ignores_high_bits = match node {
            // Its users answer for it.
            Node::Input(_) => return true,
            Node::Narrow(..) => return fits(value),
            Node::Binary(Op::Shl | Op::Shr | Op::Bit, word, by) => {
                is_natural(word) && self.range(by).is_within(Range::new(0, 63))
            }
            Node::Binary(Op::Ones, word, _)
            | Node::Field { word, .. }
            | Node::Match { word, .. }
            | Node::Blend { word, .. } => is_natural(word),
            _ => true,
        };
        ignores_high_bits && fits(value) && node.operands().all(fits)
    }

    /// Marks the values that the effects depend on, as far back as one that is given. Lists those that they name.
    pub(super) fn needed(
        &self,
        effects: &[Effect],
        forks: bool,
        given: Option<ValueId>,
    ) -> (Vec<bool>, Vec<ValueId>) {
        fn collect(
            effects: &[Effect],
            forks: bool,
            roots: &mut Vec<ValueId>,
            phis: &mut FxHashMap<ValueId, Phi>,
        ) {
            for effect in effects {
                match effect {
                    Effect::Emit { when, words, weight, won } => {
                        roots.extend(words.iter().chain([when, weight, won]))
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
        let (mut needed, named) = (vec![false; self.nodes.len()], pending.clone());
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut needed[value.0 as usize], true) && given != Some(value) {
                pending.extend(self.node(value).operands());
                pending
                    .extend(phis.get(&value).into_iter().flat_map(|phi| [phi.initial, phi.inside, phi.next]));
            }
        }
        (needed, named)
    }

    /// The other operand of an `And` of two truths.
    fn beside(&self, one: ValueId, both: ValueId) -> Option<ValueId> {
        let Node::Binary(Op::And, a, b) = self.node(both) else { return None };
        let are_truths = self.range(a) == Range::BOOL && self.range(b) == Range::BOOL;
        [(a, b), (b, a)].into_iter().find(|&(this, _)| this == one && are_truths).map(|(_, other)| other)
    }

    /// A node in the form that takes the fewest instructions. It folds negations into their users.
    fn cheapest(&self, value: ValueId) -> Node {
        match (self.node(value), self.negated(value).map(|opposite| self.node(opposite))) {
            (_, Some(Node::Binary(Op::Eq, a, b))) => Node::Binary(Op::Ne, a, b),
            (node, Some(Node::Binary(Op::And, a, b))) => match (self.negated(a), self.negated(b)) {
                (Some(a), Some(b)) => Node::Binary(Op::Or, a, b),
                _ => node,
            },
            (node @ Node::Binary(Op::And, a, b), _) => match (self.negated(a), self.negated(b)) {
                (_, Some(both)) if let Some(other) = self.beside(a, both) => {
                    Node::Binary(Op::AndNot, a, other)
                }
                (Some(both), _) if let Some(other) = self.beside(b, both) => {
                    Node::Binary(Op::AndNot, b, other)
                }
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

    fn set(&mut self, depth: usize, calc: Rvalue) -> Register {
        let register = self.fresh();
        self.blocks[depth].push(Instruction::Set(register, calc));
        register
    }

    fn define(&mut self, value: ValueId) -> Register {
        let register = self.fresh();
        self.placed[value.0 as usize] = Some(Operand::Register(register));
        register
    }

    fn effects(&mut self, effects: &[Effect]) -> Result<(), Limit> {
        for effect in effects {
            let earlier = self.registers;
            let instruction = match effect {
                Effect::Emit { when: FALSE, .. } | Effect::Fault { when: FALSE, .. } => continue,
                Effect::Quit { when } if !self.forks || *when == FALSE => continue,
                Effect::Emit { when, words, weight, won } => {
                    let range = self.builder.range(*weight);
                    self.weights = Some(self.weights.map_or(range, |others| others.hull(range)));
                    Instruction::Emit {
                        when: self.place(*when),
                        words: self.place_all(words),
                        weight: self.place(*weight),
                        won: self.place(*won),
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
                    self.schedule_loop(inner)?;
                    continue;
                }
            };
            self.push(instruction);
            self.builder.budget.spend(16 * (self.registers - earlier))?;
        }
        Ok(())
    }

    fn schedule_loop(&mut self, inner: &Loop) -> Result<(), Limit> {
        let phis: Vec<_> = inner.phis.iter().filter(|phi| self.needed[phi.inside.0 as usize]).collect();
        let outer = self.blocks.len() - 1;
        let mut registers = Vec::new();
        for phi in &phis {
            let initial = self.place(phi.initial);
            registers.push(self.set(outer, Rvalue::Copy(initial)));
            for value in [phi.inside, phi.after] {
                self.placed[value.0 as usize] = registers.last().copied().map(Operand::Register);
            }
        }
        self.blocks.push(Vec::new());
        self.effects(&inner.body)?;
        // A state whose loop has ended keeps its values while others in its column go on.
        let mut updates = Vec::new();
        for (phi, &register) in phis.iter().zip(&registers) {
            let next = self.place(phi.next);
            updates
                .push(self.set(outer + 1, Rvalue::Select(registers[0], next, Operand::Register(register))));
        }
        for (&register, update) in registers.iter().zip(updates) {
            self.push(Instruction::Set(register, Rvalue::Copy(Operand::Register(update))));
        }
        let body = self.blocks.pop().unwrap_or_default();
        let length = body.len() + 1;
        self.push(Instruction::While { running: registers[0], length });
        self.blocks[outer].extend(body);
        self.push(Instruction::Again { length });
        Ok(())
    }

    fn place_all(&mut self, values: &[ValueId]) -> Vec<Operand> {
        values.iter().map(|&value| self.place(value)).collect()
    }

    /// Computes a value, after its operands. Chains can be very long, so it doesn't recurse.
    fn place(&mut self, value: ValueId) -> Operand {
        let mut pending = smallvec::SmallVec::<[ValueId; 32]>::from_slice(&[value]);
        while let Some(&top) = pending.last() {
            let node = self.builder.cheapest(top);
            if self.placed[top.0 as usize].is_some() {
                pending.pop();
            } else if let Some(operand) =
                node.operands().find(|operand| self.placed[operand.0 as usize].is_none())
            {
                pending.push(operand);
            } else {
                let depth = self.builder.nodes[top.0 as usize].depth as usize;
                self.placed[top.0 as usize] = Some(match (node, self.bundles.strands.get(&top)) {
                    (Node::Table(_, index), Some(&strand)) => self.unbundle(strand, index, depth),
                    _ => self.compute(node, depth),
                });
            }
        }
        self.operand(value)
    }

    fn operand(&self, value: ValueId) -> Operand {
        self.placed[value.0 as usize].expect("operands are placed first")
    }

    fn unbundle(
        &mut self,
        Strand { bundle, shift, bits, coding }: Strand,
        index: ValueId,
        depth: usize,
    ) -> Operand {
        let word = self.looked_up.get(&bundle).copied().unwrap_or_else(|| {
            let Operand::Register(register) = self.operand(index) else {
                unreachable!("a table's index varies")
            };
            let (entries, least) = (Arc::clone(&self.bundles.tables[bundle]), self.builder.range(index).lo);
            self.set(depth, Rvalue::Table { entries, short: None, least, index: register })
        });
        self.looked_up.insert(bundle, word);
        let code = Operand::Register(self.set(depth, Rvalue::Field { word, shift, mask: (1 << bits) - 1 }));
        let calc = match coding {
            Coding::Above(0) => return code,
            Coding::Above(least) => Rvalue::Binary(Op::Add, code, Operand::Constant(least)),
            Coding::BitBelow(top) => Rvalue::Binary(Op::Shr, Operand::Constant(top), code),
        };
        Operand::Register(self.set(depth, calc))
    }

    /// Division has no vector form, but by a constant it is a multiplication (Granlund and Montgomery, 1994).
    fn divide(&mut self, node: Node, depth: usize) -> Option<Operand> {
        let Node::Binary(op @ (Op::Div | Op::Mod), number, by) = node else { return None };
        let (range, by) = (self.builder.range(number), self.builder.as_constant(by).filter(|&by| by > 0)?);
        let (hi, divisor) = (i128::from(range.hi), i128::from(by));
        let (factor, shift) = (0..63)
            .map(|shift| (((1 << shift) + divisor - 1) / divisor, shift))
            .find(|&(factor, shift)| (factor * divisor - (1 << shift)) * hi < 1 << shift)
            .filter(|&(factor, shift)| range.lo >= 0 && (factor * hi).max(1 << shift) <= self.most.into())?;
        let number = self.operand(number);
        let mut apply = |op, a, b| Operand::Register(self.set(depth, Rvalue::Binary(op, a, b)));
        let product = apply(Op::Mul, number, Operand::Constant(factor as i64));
        let quotient = apply(Op::Shr, product, Operand::Constant(shift));
        if op == Op::Div {
            return Some(quotient);
        }
        let whole = apply(Op::Mul, quotient, Operand::Constant(by));
        Some(apply(Op::Sub, number, whole))
    }

    fn compute(&mut self, node: Node, depth: usize) -> Operand {
        if let Some(result) = self.divide(node, depth) {
            return result;
        }
        let register = |value| match self.operand(value) {
            Operand::Register(register) => register,
            Operand::Constant(_) => unreachable!("the builder folds an operation on a constant"),
        };
        let calc = match node {
            Node::Const(constant) => return Operand::Constant(constant),
            Node::Narrow(inner, _) => return self.operand(inner),
            Node::Opaque(_) => unreachable!("an effect sets an opaque value before it is used"),
            Node::Input(word) => Rvalue::Input(word),
            Node::Binary(Op::Xor, a, TRUE) => Rvalue::Blend { word: register(a), keep: -1, flip: 1 },
            Node::Binary(op, a, b) => Rvalue::Binary(op, self.operand(a), self.operand(b)),
            Node::Select(condition, a, b) => {
                Rvalue::Select(register(condition), self.operand(a), self.operand(b))
            }
            Node::Table(id, index) => {
                table(&self.builder.tables[id], self.builder.range(index), register(index))
            }
            Node::Byte(id, index) => Rvalue::Byte(id, register(index)),
            Node::Field { word, shift, mask } => Rvalue::Field { word: register(word), shift, mask },
            Node::Match { word, mask, pattern } => Rvalue::Match { word: register(word), mask, pattern },
            Node::Blend { word, keep, flip } => Rvalue::Blend { word: register(word), keep, flip },
        };
        Operand::Register(self.set(depth, calc))
    }
}

/// A look-up is the one step that can't use vector instructions, so a table with a pattern avoids it.
fn table(entries: &Arc<[i64]>, domain: Range, index: Register) -> Rvalue {
    let pairs = || (domain.lo..=domain.hi).zip(entries.iter().copied());
    let offset = entries[0].wrapping_sub(domain.lo);
    if pairs().all(|(at, entry)| entry.wrapping_sub(at) == offset) {
        return Rvalue::Binary(Op::Add, Operand::Register(index), Operand::Constant(offset));
    }
    if entries.iter().all(|&entry| entry == entries[0]) {
        return Rvalue::Copy(Operand::Constant(entries[0]));
    } else if domain == Range::BOOL {
        return Rvalue::Select(index, Operand::Constant(entries[1]), Operand::Constant(entries[0]));
    }
    let bits = entries.iter().fold(0, |bits, &entry| bits | entry as u64);
    let shift = bits.trailing_zeros();
    let width = (64 - (bits >> shift).leading_zeros()).next_power_of_two();
    if domain.lo >= 0 && domain.hi < i64::from(64 / width) {
        let packed =
            pairs().fold(0, |packed, (at, entry)| packed | entry as u64 >> shift << (at as u32 * width));
        return Rvalue::Packed {
            entries: packed,
            log_width: width.ilog2(),
            mask: u64::MAX >> (64 - width),
            shift,
            index,
        };
    }
    let short = ShortTable::new(entries).map(Box::new);
    Rvalue::Table { entries: Arc::clone(entries), short, least: domain.lo, index }
}
