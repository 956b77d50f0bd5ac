//! Abstract interpretation on intervals (Cousot and Cousot, 1977).
//!
//! Relaxing a computation: with some of its inputs unknown, each value lies between two that are known.

use rustc_hash::FxHashMap;

use super::{Builder, FALSE, Node, Op, Range, TRUE, ValueId};

/// Anything deeper counts as unknown, which bounds the recursion.
const DEEPEST: usize = 400;
/// The most values that an unknown one is tried with.
const WIDEST_SPLIT: u64 = 64;

/// Values of the new builder, both included.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Interval {
    pub lo: ValueId,
    pub hi: ValueId,
}

impl Interval {
    fn exactly(value: ValueId) -> Self {
        Self { lo: value, hi: value }
    }

    pub fn exact(self) -> Option<ValueId> {
        (self.lo == self.hi).then_some(self.lo)
    }
}

/// An unknown value of the old builder, and the numbers that it can be.
pub struct Split(pub ValueId, pub Range);

/// Translates values from one builder to another, in one case of some unknown values.
pub struct AbstractInterpreter<'a, 'w> {
    from: &'a Builder<'w>,
    pub to: &'a mut Builder<'w>,
    /// By value of the old builder.
    done: Vec<Option<Interval>>,
    supposed: FxHashMap<ValueId, i64>,
    /// Whether the known inputs allow the case.
    pub possible: ValueId,
}

impl<'a, 'w> AbstractInterpreter<'a, 'w> {
    /// `known` gives the new value of some old ones, and `case` numbers for others.
    pub fn new(
        from: &'a Builder<'w>,
        to: &'a mut Builder<'w>,
        known: &[(ValueId, ValueId)],
        case: &[(ValueId, i64)],
    ) -> Self {
        let mut done = vec![None; from.size()];
        known.iter().for_each(|&(old, new)| done[old.0 as usize] = Some(Interval::exactly(new)));
        let mut interpreter = Self { from, to, done, supposed: FxHashMap::default(), possible: TRUE };
        let (mut pending, mut all) = (case.to_vec(), Vec::new());
        while let Some((value, number)) = pending.pop() {
            all.push((value, number));
            if interpreter.supposed.insert(value, number).is_none() {
                match (from.node(value), from.negated(value)) {
                    (_, Some(opposite)) => pending.push((opposite, number ^ 1)),
                    (Node::Binary(Op::And, a, b), _)
                        if number == 1 && from.is_truth(a) && from.is_truth(b) =>
                    {
                        pending.extend([(a, 1), (b, 1)])
                    }
                    _ => {}
                }
            }
        }
        for (value, number) in all {
            let bounds =
                interpreter.done[value.0 as usize].filter(|_| known.iter().any(|&(old, _)| old == value));
            let (bounds, number) =
                (bounds.unwrap_or_else(|| interpreter.derive(value, 0)), interpreter.to.constant(number));
            let fits = interpreter.may_equal(bounds, Interval::exactly(number));
            let is_consistent = interpreter.to.is(number, interpreter.supposed[&value]);
            interpreter.possible = interpreter.to.all([interpreter.possible, fits, is_consistent]);
        }
        interpreter
    }

    pub fn bounds(&mut self, value: ValueId) -> Interval {
        self.bounds_at(value, 0)
    }

    #[inline]
    fn bounds_at(&mut self, value: ValueId, depth: usize) -> Interval {
        self.done[value.0 as usize].unwrap_or_else(|| self.first_bounds(value, depth))
    }

    fn first_bounds(&mut self, value: ValueId, depth: usize) -> Interval {
        let bounds = match self.supposed.get(&value) {
            Some(&number) => Interval::exactly(self.to.constant(number)),
            None => self.derive(value, depth),
        };
        self.done[value.0 as usize] = Some(bounds);
        bounds
    }

    fn derive(&mut self, value: ValueId, depth: usize) -> Interval {
        let (node, range) = (self.from.node(value), self.from.range(value));
        let (mut operands, mut count) = ([Interval::exactly(FALSE); 3], 0);
        for operand in node.operands().filter(|_| depth < DEEPEST) {
            (operands[count], count) = (self.bounds_at(operand, depth + 1), count + 1);
        }
        let is_exact = operands.iter().all(|each| each.exact().is_some());
        let exact = is_exact.then(|| self.rebuild(node, &operands.map(|each| each.lo)[..count])).flatten();
        let derived = exact.map(Interval::exactly).or_else(|| self.relax(node, &operands[..count], range));
        derived.unwrap_or_else(|| Interval { lo: self.to.constant(range.lo), hi: self.to.constant(range.hi) })
    }

    fn rebuild(&mut self, node: Node, operands: &[ValueId]) -> Option<ValueId> {
        let (from, to) = (self.from, &mut *self.to);
        Some(match (node, operands) {
            (Node::Const(constant), _) => to.constant(constant),
            (Node::Binary(Op::And, a, b), &[x, y]) if from.is_truth(a) && from.is_truth(b) => to.and(x, y),
            (Node::Binary(op, ..), &[x, y]) => to.binary(op, x, y),
            (Node::Select(..), &[condition, x, y]) => to.select(condition, x, y),
            // Bounds mix the paths taken with those not taken, so the range must hold on all of them.
            (Node::Narrow(_, range), &[x]) => {
                let at_least = to.with(Op::Max, x, range.lo);
                to.with(Op::Min, at_least, range.hi)
            }
            (Node::Table(id, index), &[x]) => {
                let (entries, domain) = (&from.tables[id], from.range(index));
                let x = to.narrow(x, domain);
                to.map(x, &|at| entries[(at.clamp(domain.lo, domain.hi) - domain.lo) as usize])
            }
            (Node::Byte(id, _), &[x]) => to.byte(from.bytes[id].clone(), u8::MAX, x),
            (Node::Field { shift, mask, .. }, &[x]) => to.field(x, shift, mask.count_ones()),
            (Node::Match { mask, pattern, .. }, &[x]) => to.matches(x, mask, pattern),
            (Node::Blend { keep, flip, .. }, &[x]) => to.blend(x, keep, flip),
            _ => return None,
        })
    }

    /// Bounds that follow from the operands' bounds, for the operations that keep order.
    fn relax(&mut self, node: Node, operands: &[Interval], range: Range) -> Option<Interval> {
        let (from, to) = (self.from, &mut *self.to);
        let (lo, hi) = match (node, operands) {
            (Node::Binary(Op::And, a, b), [x, y]) if from.is_truth(a) && from.is_truth(b) => {
                (to.and(x.lo, y.lo), to.and(x.hi, y.hi))
            }
            (Node::Binary(Op::Xor, a, TRUE), [x, _]) if from.is_truth(a) => (to.not(x.hi), to.not(x.lo)),
            (Node::Binary(op @ (Op::Add | Op::Min | Op::Max), ..), [x, y]) if range != Range::ALL => {
                (to.binary(op, x.lo, y.lo), to.binary(op, x.hi, y.hi))
            }
            (Node::Binary(Op::MinAhead, a, _), [x, _]) if from.range(a).lo >= 0 => (FALSE, x.hi),
            (Node::Binary(Op::Lt, ..), [x, y]) => (to.lt(x.hi, y.lo), to.lt(x.lo, y.hi)),
            (Node::Binary(Op::Eq, ..), [x, y]) => (FALSE, self.may_equal(*x, *y)),
            (Node::Select(..), [condition, x, y]) => match condition.exact() {
                Some(condition) => (to.select(condition, x.lo, y.lo), to.select(condition, x.hi, y.hi)),
                None => {
                    let mut end = |op, x, y| {
                        let (either, is_never) = (to.binary(op, x, y), to.not(condition.hi));
                        let unless_sure = to.select(is_never, y, either);
                        to.select(condition.lo, x, unless_sure)
                    };
                    if x == y { (x.lo, x.hi) } else { (end(Op::Min, x.lo, y.lo), end(Op::Max, x.hi, y.hi)) }
                }
            },
            _ => return None,
        };
        Some(Interval { lo, hi })
    }

    fn may_equal(&mut self, a: Interval, b: Interval) -> ValueId {
        if let Some((a, b)) = a.exact().zip(b.exact()) {
            return self.to.eq(a, b);
        }
        let apart = [self.to.lt(a.hi, b.lo), self.to.lt(b.hi, a.lo)];
        let apart = self.to.any(apart);
        self.to.not(apart)
    }

    /// For a value that is not exact, one whose cases bring it nearer to being so.
    pub fn split_for(&mut self, mut value: ValueId) -> Option<Split> {
        loop {
            let (node, range) = (self.from.node(value), self.from.range(value));
            let unknown = node.operands().find(|&operand| self.bounds(operand).exact().is_none());
            match (node, unknown) {
                (Node::Select(condition, ..), Some(unknown)) if unknown == condition => {
                    return Some(Split(condition, Range::BOOL));
                }
                (Node::Binary(Op::MinAhead, ..) | Node::Field { .. } | Node::Match { .. }, _) | (_, None) => {
                    return (range.span() < WIDEST_SPLIT).then_some(Split(value, range));
                }
                _ if range == Range::BOOL => return Some(Split(value, range)),
                (_, Some(unknown)) => value = unknown,
            }
        }
    }
}

impl Builder<'_> {
    fn is_truth(&self, value: ValueId) -> bool {
        self.range(value) == Range::BOOL
    }
}
