//! Local value numbering and constant folding (Cocke and Schwartz, 1970).
//!
//! Making values. Each constructor folds what it can, so specialising to a level needs no pass of its own.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{FALSE, Node, Op, Range, TRUE, ValueId};
use crate::budget::{Budget, Ceiling, Limit};

/// The most values in one level's programs.
const MAX_NODES: usize = 1 << 22;
/// The most operations that may be asked for, whether or not they give new values. It is several seconds' worth.
const MAX_WORK: usize = 1 << 28;
/// How far an equality is taken into a chain of selects, which bounds the recursion.
const DEEPEST_EQUALITY: u32 = 64;

#[derive(Clone, Copy)]
pub(super) struct Info {
    pub node: Node,
    pub range: Range,
    /// How many loops enclose the place where it can first be worked out.
    pub depth: u32,
    /// What the path being built implies of it, if it is a truth.
    pub known: Option<bool>,
    /// Its `not` once that has been made, and until then `FALSE`.
    pub opposite: ValueId,
}

pub struct Builder<'w> {
    pub(super) nodes: Vec<Info>,
    index: HashTable<ValueId>,
    /// The constants from 0 up, or `FALSE` for those not yet made.
    small: [ValueId; 256],
    pub(super) tables: Vec<Arc<[i64]>>,
    pub(super) table_index: HashTable<usize>,
    /// Some of the operations last fused, with their results. The same few come up again and again.
    pub(super) fused: [(Op, ValueId, ValueId, ValueId); 128],
    pub(super) table_entries: usize,
    /// Room in which to work a table out.
    pub(super) spare: Vec<i64>,
    pub(super) bytes: Vec<super::Bytes<'w>>,
    /// The truths whose `known` is set, oldest first.
    pub(super) facts: Vec<ValueId>,
    /// Equalities taken into selects. Their arms are shared, so without this the work would be exponential.
    equalities: FxHashMap<(ValueId, ValueId), Option<ValueId>>,
    equality_depth: u32,
    pub(super) work: usize,
    pub(super) features: Features,
    pub(super) budget: Budget,
    /// Once there is one, the values made are meaningless.
    pub(super) limit: Option<Limit>,
    /// Whether any table was composed with another operation.
    pub has_fused: bool,
}

/// Which of the optimisations of programs are on.
#[derive(Clone, Copy)]
pub struct Features {
    pub tables: bool,
    pub bundles: bool,
    pub columns: bool,
    pub narrow_lanes: bool,
}

impl Features {
    pub const ALL: Self = Self { tables: true, bundles: true, columns: true, narrow_lanes: true };
}

/// All of a builder's values, in a form that outlives the level.
#[derive(PartialEq, Eq)]
pub struct Listing {
    nodes: Vec<(Node, Range)>,
    tables: Vec<Arc<[i64]>>,
    bytes: Vec<Vec<u8>>,
}

impl<'w> Builder<'w> {
    pub fn new(features: Features, budget: &Budget) -> Self {
        let mut builder = Self {
            nodes: Vec::with_capacity(400),
            index: HashTable::with_capacity(400),
            small: [FALSE; 256],
            tables: Vec::new(),
            table_index: HashTable::with_capacity(100),
            fused: [(Op::Add, FALSE, FALSE, FALSE); 128],
            table_entries: 0,
            spare: Vec::new(),
            bytes: Vec::new(),
            facts: Vec::new(),
            equalities: FxHashMap::default(),
            equality_depth: 0,
            work: 0,
            features,
            budget: budget.fork(),
            limit: None,
            has_fused: false,
        };
        builder.add_node(Node::Const(0), Range::new(0, 0));
        builder.constant(1);
        builder
    }

    /// Once there is one, the values made are meaningless.
    pub fn limit(&self) -> Option<Limit> {
        let is_too_large = self.nodes.len() > MAX_NODES || self.work > MAX_WORK;
        self.limit.clone().or_else(|| is_too_large.then(|| Ceiling::Program.into()))
    }

    pub fn table_count(&self) -> usize {
        self.tables.len()
    }

    pub fn listing(&self) -> Listing {
        Listing {
            nodes: self.nodes.iter().map(|info| (info.node, info.range)).collect(),
            tables: self.tables.clone(),
            bytes: self.bytes.iter().map(|bytes| bytes.to_vec()).collect(),
        }
    }

    /// How many operations have been asked for, and table entries worked out.
    pub fn work(&self) -> usize {
        self.work
    }

    /// About how much memory the values take, with a program made of them.
    pub fn bytes(&self) -> u64 {
        (256 * self.nodes.len() + 8 * self.table_entries) as u64
    }

    /// How many values have been made.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub fn node(&self, value: ValueId) -> Node {
        self.nodes[value.0 as usize].node
    }

    #[inline]
    pub fn range(&self, value: ValueId) -> Range {
        self.nodes[value.0 as usize].range
    }

    #[inline]
    pub fn as_constant(&self, value: ValueId) -> Option<i64> {
        if let Node::Const(constant) = self.node(value) { Some(constant) } else { None }
    }

    pub(super) fn add_node(&mut self, node: Node, range: Range) -> ValueId {
        if range.lo == range.hi && !matches!(node, Node::Const(_)) {
            return self.constant(range.lo);
        }
        if self.nodes.len() > MAX_NODES {
            return FALSE;
        }
        let (nodes, hash) = (&mut self.nodes, FxBuildHasher.hash_one(node));
        if let Some(&value) = self.index.find(hash, |value| nodes[value.0 as usize].node == node) {
            return value;
        }
        let depth = node.operands().map(|operand| nodes[operand.0 as usize].depth).max().unwrap_or(0);
        let value = ValueId(nodes.len() as u32);
        nodes.push(Info { node, range, depth, known: None, opposite: FALSE });
        self.index.insert_unique(hash, value, |value| FxBuildHasher.hash_one(nodes[value.0 as usize].node));
        value
    }

    #[inline]
    pub fn constant(&mut self, value: i64) -> ValueId {
        let at = usize::try_from(value).unwrap_or(usize::MAX);
        match self.small.get(at) {
            Some(&known) if known != FALSE || value == 0 => known,
            _ => {
                let made = self.add_node(Node::Const(value), Range::new(value, value));
                self.small.get_mut(at).into_iter().for_each(|known| *known = made);
                made
            }
        }
    }

    pub fn input(&mut self, word: usize) -> ValueId {
        self.add_node(Node::Input(word), Range::NATURAL)
    }

    /// A value for an effect within so many loops to set.
    pub fn opaque(&mut self, range: Range, depth: u32) -> ValueId {
        self.nodes.push(Info {
            node: Node::Opaque(self.nodes.len()),
            range,
            depth,
            known: None,
            opposite: FALSE,
        });
        ValueId(self.nodes.len() as u32 - 1)
    }

    pub fn with(&mut self, op: Op, a: ValueId, constant: i64) -> ValueId {
        let b = self.constant(constant);
        self.binary(op, a, b)
    }

    pub fn add(&mut self, a: ValueId, b: ValueId) -> ValueId {
        self.binary(Op::Add, a, b)
    }

    pub fn sub(&mut self, a: ValueId, b: ValueId) -> ValueId {
        self.binary(Op::Sub, a, b)
    }

    pub fn eq(&mut self, a: ValueId, b: ValueId) -> ValueId {
        self.binary(Op::Eq, a, b)
    }

    pub fn lt(&mut self, a: ValueId, b: ValueId) -> ValueId {
        self.binary(Op::Lt, a, b)
    }

    pub fn is(&mut self, a: ValueId, constant: i64) -> ValueId {
        self.with(Op::Eq, a, constant)
    }

    pub fn is_not(&mut self, a: ValueId, constant: i64) -> ValueId {
        let same = self.is(a, constant);
        self.not(same)
    }

    pub fn is_within(&mut self, value: ValueId, range: Range) -> ValueId {
        let (lo, hi) = (self.constant(range.lo), self.constant(range.hi));
        let (below, above) = (self.lt(value, lo), self.lt(hi, value));
        let outside = self.or(below, above);
        self.not(outside)
    }

    pub fn binary(&mut self, op: Op, a: ValueId, b: ValueId) -> ValueId {
        self.work += 1;
        let (x, y) = (self.as_constant(a), self.as_constant(b));
        if let (Some(x), Some(y)) = (x, y) {
            return self.constant(op.apply(x, y));
        }
        if op.commutes() && (x.is_some() || (y.is_none() && a > b)) {
            return self.binary(op, b, a);
        }
        if let Some(simpler) = self.simplify(op, a, b).or_else(|| self.fuse_binary(op, a, b)) {
            return simpler;
        }
        let range = op.range(self.range(a), self.range(b));
        let range = match op {
            Op::AddOverflows | Op::SubOverflows | Op::MulOverflows => Range::new(0, range.is_none().into()),
            _ => range.unwrap_or(Range::ALL),
        };
        self.add_node(Node::Binary(op, a, b), range)
    }

    fn simplify(&mut self, op: Op, a: ValueId, b: ValueId) -> Option<ValueId> {
        let (left, right, constant) = (self.range(a), self.range(b), self.as_constant(b));
        let is_power_of_two = |number: i64| number > 0 && number.count_ones() == 1 && left.lo >= 0;
        Some(match (op, self.node(a), constant) {
            (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Shr, _, Some(0)) => a,
            (Op::Mul | Op::Div, _, Some(1)) => a,
            (Op::Mul | Op::And, _, Some(0)) => FALSE,
            (Op::Bit | Op::Shl | Op::Shr, Node::Const(0), _) => FALSE,
            (Op::Sub | Op::Xor | Op::Lt, ..) if a == b => FALSE,
            (Op::And | Op::Or | Op::Min | Op::Max, ..) if a == b => a,
            (Op::Eq, ..) if a == b => TRUE,
            (Op::Eq, ..) if left.misses(right) => FALSE,
            (Op::Lt, ..) if left.hi < right.lo => TRUE,
            (Op::Lt, ..) if left.lo >= right.hi => FALSE,
            (Op::Min | Op::Max, ..) if left.hi <= right.lo || right.hi <= left.lo => {
                if (left.hi <= right.lo) == (op == Op::Min) { a } else { b }
            }
            (Op::Sub, _, Some(by)) if by != i64::MIN => self.with(Op::Add, a, -by),
            (Op::Add, Node::Binary(Op::Add, inner, first), Some(second)) => {
                let sum = self.as_constant(first)?.checked_add(second)?;
                self.with(Op::Add, inner, sum)
            }
            (Op::Mul, _, Some(by)) if is_power_of_two(by) => self.with(Op::Shl, a, by.ilog2().into()),
            (Op::Div, _, Some(by)) if is_power_of_two(by) => self.with(Op::Shr, a, by.ilog2().into()),
            (Op::Mod, _, Some(by)) if is_power_of_two(by) => self.blend(a, by - 1, 0),
            (Op::Bit, _, Some(bit)) => self.matches(a, 1 << (bit & 63), 1 << (bit & 63)),
            (Op::Eq, _, Some(truth)) if left == Range::BOOL => {
                if truth == 1 {
                    a
                } else {
                    self.not(a)
                }
            }
            (Op::Eq, ..) if [a, b].iter().any(|&side| matches!(self.node(side), Node::Select(..))) => {
                return self.equality_of_select(a, b);
            }
            (Op::Eq, ..) => return self.simplify_equality(a, b).or_else(|| self.simplify_equality(b, a)),
            _ => return None,
        })
    }

    fn equality_of_select(&mut self, a: ValueId, b: ValueId) -> Option<ValueId> {
        if let Some(&known) = self.equalities.get(&(a, b)) {
            return known;
        } else if self.equality_depth == DEEPEST_EQUALITY {
            return None;
        }
        self.equality_depth += 1;
        let simpler = match self.node(a) {
            Node::Select(condition, x, y) if self.as_constant(b).is_some() => {
                let (x, y) = (self.eq(x, b), self.eq(y, b));
                self.as_constant(x).or(self.as_constant(y)).map(|_| self.select(condition, x, y))
            }
            _ => self.simplify_equality(a, b).or_else(|| self.simplify_equality(b, a)),
        };
        self.equality_depth -= 1;
        self.equalities.insert((a, b), simpler);
        simpler
    }

    /// Compares a value with one made from it.
    fn simplify_equality(&mut self, old: ValueId, new: ValueId) -> Option<ValueId> {
        match self.node(new) {
            Node::Blend { word, keep, flip } if word == old && flip & keep == 0 => {
                Some(self.matches(word, !keep, flip))
            }
            Node::Blend { word, .. } if word == old => Some(FALSE),
            Node::Binary(Op::Add, a, b) if a == old || b == old => {
                let by = if a == old { b } else { a };
                Some(self.is(by, 0))
            }
            Node::Select(condition, x, y) if x == old || y == old => {
                let (x, y) = (self.eq(old, x), self.eq(old, y));
                Some(self.select(condition, x, y))
            }
            _ => None,
        }
    }

    pub fn select(&mut self, condition: ValueId, then: ValueId, otherwise: ValueId) -> ValueId {
        if let Some(truth) = self.as_constant(condition) {
            return if truth != 0 { then } else { otherwise };
        }
        if let Some(opposite) = self.negated(condition) {
            return self.select(opposite, otherwise, then);
        }
        let arm = |value, taken| match self.node(value) {
            Node::Select(inner, x, y) if inner == condition => {
                if taken {
                    x
                } else {
                    y
                }
            }
            _ if value == condition => {
                if taken {
                    TRUE
                } else {
                    FALSE
                }
            }
            _ => value,
        };
        let (then, otherwise) = (arm(then, true), arm(otherwise, false));
        let range = self.range(then).hull(self.range(otherwise));
        match (then, otherwise) {
            _ if then == otherwise => then,
            (TRUE, _) if range == Range::BOOL => self.or(condition, otherwise),
            (_, FALSE) if range == Range::BOOL => self.and(condition, then),
            (FALSE, _) if range == Range::BOOL => self.and_not(otherwise, condition),
            (_, TRUE) if range == Range::BOOL => self.implies(condition, then),
            _ => (self.fuse([condition, then, otherwise], &|[c, x, y]| if c != 0 { x } else { y }))
                .unwrap_or_else(|| self.add_node(Node::Select(condition, then, otherwise), range)),
        }
    }

    /// So many bits of a word that is not negative.
    pub fn field(&mut self, word: ValueId, shift: u32, bits: u32) -> ValueId {
        let mask = ((1_u64 << bits) - 1) as i64;
        match self.node(word) {
            Node::Const(constant) => self.constant(constant >> shift & mask),
            _ if shift == 0 && self.range(word).hi <= mask => word,
            _ if bits == 1 => self.matches(word, 1 << shift, 1 << shift),
            Node::Blend { word, keep, flip } if (!keep | flip) >> shift & mask == 0 => {
                self.field(word, shift, bits)
            }
            _ => self.add_node(Node::Field { word, shift, mask }, Range::new(0, mask)),
        }
    }

    /// `word & mask == pattern`
    pub fn matches(&mut self, word: ValueId, mask: i64, pattern: i64) -> ValueId {
        let range = self.range(word);
        let mask = if range.lo >= 0 { mask & Range::covering(range.hi).hi } else { mask };
        match self.node(word) {
            _ if pattern & !mask != 0 => FALSE,
            _ if mask == 0 => TRUE,
            Node::Const(constant) => self.constant((constant & mask == pattern).into()),
            Node::Blend { word, keep, flip } => self.matches(word, mask & keep, pattern ^ (flip & mask)),
            _ if range == Range::BOOL => self.is(word, pattern),
            _ => self.add_node(Node::Match { word, mask, pattern }, Range::BOOL),
        }
    }

    /// `word & keep ^ flip`, of a word and a `flip` that are not negative.
    pub fn blend(&mut self, word: ValueId, keep: i64, flip: i64) -> ValueId {
        let used = Range::covering(self.range(word).hi).hi;
        match self.node(word) {
            Node::Const(constant) => self.constant(constant & keep ^ flip),
            _ if keep & used == 0 => self.constant(flip),
            _ if keep & used == used && flip == 0 => word,
            Node::Blend { word, keep: kept, flip: flipped } => {
                self.blend(word, kept & keep, flipped & keep ^ flip)
            }
            _ => self.add_node(Node::Blend { word, keep, flip }, Range::covering(used & keep | flip)),
        }
    }

    /// A value that the caller has shown to be in a range, on every path where it is used.
    pub fn narrow(&mut self, value: ValueId, to: Range) -> ValueId {
        let range = self.range(value);
        match self.node(value) {
            _ if range.is_within(to) => value,
            _ if range.misses(to) => self.constant(to.lo),
            Node::Select(_, then, otherwise) if self.range(then).misses(to) => self.narrow(otherwise, to),
            Node::Select(_, then, otherwise) if self.range(otherwise).misses(to) => self.narrow(then, to),
            _ => self.fuse([value], &|[each]| each.clamp(to.lo, to.hi)).unwrap_or_else(|| {
                let range = Range::new(range.lo.max(to.lo), range.hi.min(to.hi));
                self.add_node(Node::Narrow(value, range), range)
            }),
        }
    }

    /// The option at an index.
    pub fn pick(&mut self, index: ValueId, options: &[ValueId]) -> ValueId {
        let constants: Option<Vec<_>> = options.iter().map(|&option| self.as_constant(option)).collect();
        if let Some(constants) = constants {
            return self.map(index, &|at| constants.get(at as usize).copied().unwrap_or(constants[0]));
        }
        (1..options.len()).fold(options[0], |others, at| {
            let chosen = self.is(index, at as i64);
            self.select(chosen, options[at], others)
        })
    }
}
