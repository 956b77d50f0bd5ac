//! The edges out of a batch of states: what an executor gives, and a search takes.

use std::any::Any;

/// Edges out of a batch of states, in parallel lists.
#[derive(Clone, Debug, Default)]
pub struct Edges {
    /// The words of each target, one target after another.
    pub targets: Vec<u64>,
    /// Filled only if [`Expansion::wants_weights`].
    pub weights: Vec<u64>,
    /// Positions in the batch. Filled only if [`Expansion::wants_sources`].
    pub sources: Vec<u32>,
}

impl Edges {
    pub fn clear(&mut self) {
        self.targets.clear();
        self.weights.clear();
        self.sources.clear();
    }

    pub fn lengths(&self) -> [usize; 3] {
        [self.targets.len(), self.weights.len(), self.sources.len()]
    }

    pub fn truncate(&mut self, [targets, weights, sources]: [usize; 3]) {
        self.targets.truncate(targets);
        self.weights.truncate(weights);
        self.sources.truncate(sources);
    }

    /// Each edge's target and weight, and its source. All three lists must be filled.
    #[inline(always)]
    pub fn each(&self, width: usize) -> impl Iterator<Item = ((&[u64], u64), u32)> {
        self.targets.chunks_exact(width).zip(self.weights.iter().copied()).zip(self.sources.iter().copied())
    }

    #[inline(always)]
    pub fn push(&mut self, target: &[u64], weight: u64, source: u32) {
        self.targets.extend(target.iter().copied());
        self.weights.push(weight);
        self.sources.push(source);
    }

    /// Keeps the edges whose positions pass a test. All three lists must be filled.
    pub fn retain(&mut self, width: usize, mut test: impl FnMut(usize) -> bool) {
        let (mut kept, count) = (0, self.sources.len());
        // As slices, so that their places and lengths stay in registers.
        let (targets, weights, sources) =
            (&mut self.targets[..], &mut self.weights[..count], &mut self.sources[..]);
        for at in 0..count {
            (weights[kept], sources[kept]) = (weights[at], sources[at]);
            match width {
                1 => targets[kept] = targets[at],
                _ => targets.copy_within(at * width..(at + 1) * width, kept * width),
            }
            kept += usize::from(test(at));
        }
        self.truncate([kept * width, kept, kept]);
    }
}

/// What comes of expanding a batch of states.
#[derive(Clone, Debug, Default)]
pub struct Expansion {
    pub wants_weights: bool,
    pub wants_sources: bool,
    /// To states still in play.
    pub onward: Edges,
    /// To states that are won.
    pub winning: Edges,
    /// The sites at which a fault discarded a move, each once. `clear` keeps them.
    pub faults: Vec<usize>,
    /// What the executor has done, in its own units. `clear` keeps it.
    pub work: u64,
}

impl Expansion {
    pub fn clear(&mut self) {
        self.onward.clear();
        self.winning.clear();
    }

    /// Of all the targets.
    pub fn words(&self) -> usize {
        self.onward.targets.len() + self.winning.targets.len()
    }

    pub fn push(&mut self, won: bool, target: impl IntoIterator<Item = u64>, weight: u64, source: usize) {
        let edges = if won { &mut self.winning } else { &mut self.onward };
        edges.targets.extend(target);
        edges.weights.extend(self.wants_weights.then_some(weight));
        edges.sources.extend(self.wants_sources.then_some(source as u32));
    }

    /// As [`push`](Self::push), but gives the target back to be changed.
    #[inline]
    pub fn push_words(&mut self, won: bool, target: &[u64], weight: u64, source: usize) -> &mut [u64] {
        self.push(won, target.iter().copied(), weight, source);
        let targets = if won { &mut self.winning.targets } else { &mut self.onward.targets };
        let start = targets.len() - target.len();
        &mut targets[start..]
    }

    pub fn note_fault(&mut self, site: usize) {
        if !self.faults.contains(&site) {
            self.faults.push(site);
        }
    }
}

/// An executor's working memory, kept from one batch to the next. Whoever keeps it need not know what it is.
#[derive(Default)]
pub struct Scratch(Option<Box<dyn Any + Send>>);

impl Scratch {
    pub fn get<T: Any + Send + Default>(&mut self) -> &mut T {
        self.0.get_or_insert_with(|| Box::new(T::default())).downcast_mut().expect("it serves one executor")
    }
}
