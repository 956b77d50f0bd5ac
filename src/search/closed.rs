//! The closed set: a hash table of the states reached, which grows into a bitmap.

use std::sync::atomic::AtomicU64;

use super::Shape;
use super::compact::{LaneMask, RUN};
use super::memory::zeroed;
use super::ranks::Ranks;
use super::repr::{Bitmap, Indexed, Narrow, Ranked, SetRepr, Wide};
use crate::budget::Limit;
use crate::edges::Edges;
use crate::host::each_at_once;
use crate::simd::{Kernel, Simd};

/// A store with more words than this is not in the nearer caches.
const CACHED_WORDS: usize = 1 << 17;
/// A bitmap is taken once it is at most so many times the table. Only the pages that are touched take memory.
const BITMAP_FACTOR: usize = 16;
const MAX_BITMAP_BITS: u32 = 40;
/// A larger bitmap may be mostly untouched, which huge pages would spoil.
const MAX_HUGE_WORDS: usize = 1 << 24;
/// With longer keys, a slot of one word has room for few states. It is taken only if they hardly share the larger ones.
const MAX_NARROW_BITS: u32 = 44;
const LEAST_NARROWED: usize = if cfg!(test) { 16 } else { 1 << 10 };
/// With more words, a key in every slot would waste more than a second look-up costs.
const MAX_INLINE_WORDS: usize = 4;

pub struct ClosedSet {
    shape: Shape,
    /// Only for a bitmap that they index.
    ranks: Option<Ranks>,
    words: Vec<AtomicU64>,
    /// A power of two, or 0 for a bitmap.
    slots: usize,
    slots_used: usize,
    /// Whether a slot of the table is one word.
    is_narrow: bool,
    /// The bits of a key that are not compared.
    time: u64,
    /// Those that may move a large table to a larger.
    threads: usize,
    pub states: u64,
}

/// What was added to a store.
#[derive(Clone, Copy, Default)]
pub struct Added {
    pub states: usize,
    slots: usize,
}

impl std::ops::AddAssign for Added {
    fn add_assign(&mut self, more: Self) {
        (self.states, self.slots) = (self.states + more.states, self.slots + more.slots);
    }
}

impl ClosedSet {
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            ranks: None,
            words: Vec::new(),
            slots: 1,
            slots_used: 0,
            is_narrow: shape.width == 1 && shape.last_bits <= MAX_NARROW_BITS,
            time: 0,
            threads: 1,
            states: 0,
        }
    }

    pub fn growing_on(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// A set of one-word keys that ignores their bits from `time` up. Keys that are added together agree in those.
    pub fn timeless(shape: Shape, time: u32) -> Self {
        assert!(shape.width == 1 && shape.least_weight == shape.greatest_weight);
        Self { time: u64::MAX << time, ..Self::new(Shape { last_bits: time, sparse: None, ..shape }) }
    }

    pub fn bytes(&self) -> u64 {
        size_of_val(&self.words[..]) as u64
    }

    pub fn is_bitmap(&self) -> bool {
        self.slots == 0
    }

    pub fn form_name(&self) -> &'static str {
        match (self.is_bitmap(), &self.ranks) {
            (false, _) => "hash table",
            (true, None) => "bitmap",
            (true, Some(_)) => "ranked bitmap",
        }
    }

    /// How many more states are sure to fit.
    pub fn room(&self) -> usize {
        if self.is_bitmap() { usize::MAX } else { (self.slots / 8 * 6).saturating_sub(self.slots_used) }
    }

    /// Makes room for so many more states. `allow` is asked about the bytes of a new form, which
    /// for a moment exists beside the old.
    pub fn reserve(&mut self, more: usize, allow: impl Fn(u64) -> Result<(), Limit>) -> Result<(), Limit> {
        let is_crowded =
            !self.is_bitmap() && self.slots_used >= self.slots / 2 && self.shape.width <= MAX_INLINE_WORDS;
        if more <= self.room() && !is_crowded {
            return Ok(());
        }
        // A small table grows faster, since rebuilding costs more than its size does.
        let growth = if self.slots.max(self.words.len() / 4) < CACHED_WORDS { 4 } else { 2 };
        let is_sparse = self.slots_used >= LEAST_NARROWED && self.states < self.slots_used as u64 / 2 * 3;
        let narrows = self.shape.width == 1 && !self.is_narrow && is_sparse;
        let needed = more + if narrows { self.states as usize } else { self.slots_used };
        let slots = (self.slots * growth).max(needed / 2 * 3 + 8).next_power_of_two().max(64);
        let table = match self.shape.width {
            _ if self.is_narrow || narrows => slots,
            width @ ..=MAX_INLINE_WORDS => slots * (width + 1),
            _ if slots > u32::MAX as usize => return Err(Limit::Memory),
            width => Indexed::words_for(slots, width),
        };
        let bitmap = self.bitmap_for(table).filter(|&(words, _)| allow(8 * words as u64).is_ok());
        let (words, slots, ranks) = bitmap.map_or((table, slots, None), |(words, ranks)| (words, 0, ranks));
        match allow(8 * words as u64).and_then(|()| zeroed(words, slots > 0 || words <= MAX_HUGE_WORDS)) {
            Ok(words) => self.move_to(words, slots, ranks, narrows),
            // A crowded table is slower, but it still serves.
            Err(_) if more <= self.room() && !self.words.is_empty() => {}
            Err(limit) => return Err(limit),
        }
        Ok(())
    }

    /// The words of a bitmap that is better than a table of so many, and its ranks if it has any.
    fn bitmap_for(&self, table: usize) -> Option<(usize, Option<Ranks>)> {
        let Shape { width: 1, last_bits, sparse, .. } = self.shape else { return None };
        let within = |most: usize, bits: u32| {
            (bits <= MAX_BITMAP_BITS)
                .then(|| (1_u64 << bits).div_ceil(64))
                .and_then(|words| usize::try_from(words).ok())
                .filter(|&words| words <= most)
        };
        within(BITMAP_FACTOR * table, last_bits).map(|words| (words, None)).or_else(|| {
            // A table in the cache is quicker than ranking.
            let ranks = Ranks::new(sparse.filter(|_| table > CACHED_WORDS)?, last_bits);
            Some((within(2 * table, ranks.bits)?, Some(ranks)))
        })
    }

    fn move_to(&mut self, words: Vec<AtomicU64>, slots: usize, ranks: Option<Ranks>, narrows: bool) {
        let (old, Shape { width, last_bits, .. }) = (std::mem::replace(&mut self.words, words), self.shape);
        let old_slots = std::mem::replace(&mut self.slots, slots);
        self.ranks = ranks;
        let (groups, words) = (Narrow::new(&old, last_bits).groups(), &self.words[..]);
        let add_to_bitmap = |(first, bits)| match &self.ranks {
            Some(ranks) => Ranked(Bitmap(words), ranks).add_group(first, bits),
            None => Bitmap(words).add_group(first, bits),
        };
        match (slots, self.is_narrow) {
            (0, true) => groups.for_each(add_to_bitmap),
            (0, false) => Wide::groups(&old).for_each(add_to_bitmap),
            (_, true) => {
                let table = Narrow::new(words, last_bits);
                groups.for_each(|(first, bits)| table.add_group(first, bits));
            }
            _ if narrows => {
                let (table, mut used) = (Narrow::new(words, last_bits), 0);
                for (first, bits) in Wide::groups(&old) {
                    for bit in (0..64).filter(|bit| bits >> bit & 1 == 1) {
                        table.insert::<false>(&[first + bit], &mut used);
                    }
                }
                (self.is_narrow, self.slots_used) = (true, used);
            }
            _ if width > MAX_INLINE_WORDS => Indexed { words, slots, width }.copy_from(&old, old_slots),
            _ if self.threads > 1 && old.len() > CACHED_WORDS => {
                let shares = old.chunks(old_slots.div_ceil(self.threads) * (width + 1)).collect();
                each_at_once(shares, |share| Wide { words, slots, width }.copy_from::<true>(share));
            }
            _ => Wide { words, slots, width }.copy_from::<false>(&old),
        }
    }

    pub fn note(&mut self, added: Added) {
        self.states += added.states as u64;
        self.slots_used += added.slots;
    }

    /// Adds states for which room is reserved, and moves the new ones to the front. Gives how many
    /// words those take, and what to [`note`](Self::note). `shared` says that other threads are adding too.
    pub fn keep_new(&self, states: &mut [u64], shared: bool) -> (usize, Added) {
        let time = states.first().map_or(0, |key| key & self.time);
        if self.time != 0 {
            assert!(states.iter().all(|key| key & self.time == time), "a layer has one time");
            states.iter_mut().for_each(|key| *key ^= time);
        }
        let added = OnForm(self, Sifting { store: self, states, costly: None, shared }).run();
        if time != 0 {
            states[..added.states].iter_mut().for_each(|key| *key |= time);
        }
        (added.states * self.shape.width, added)
    }

    /// As [`keep_new`](Self::keep_new) for the targets of free edges. The other edges go to `costly`, but
    /// for most of those whose target is already here. Their weights are left out if all must be 1.
    pub fn keep_new_and_free(&self, edges: &mut Edges, costly: &mut Edges, shared: bool) -> (usize, Added) {
        let Edges { targets: states, weights, .. } = edges;
        let added =
            OnForm(self, Sifting { store: self, states, costly: Some((weights, costly)), shared }).run();
        (added.states * self.shape.width, added)
    }

    /// Drops most of the edges whose target is here. All their lists must be filled.
    pub fn drop_known(&self, edges: &mut Edges) {
        OnForm(self, Dropping(edges)).run();
    }
}

struct Sifting<'a> {
    store: &'a ClosedSet,
    states: &'a mut [u64],
    /// The weights of the edges to the states, and where those that are not free go.
    costly: Option<(&'a [u64], &'a mut Edges)>,
    shared: bool,
}

/// Work that is compiled once for each form of store.
trait Task {
    type Output;

    fn with(self, vectors: impl Simd, form: impl SetRepr) -> Self::Output;
}

struct OnForm<'a, T>(&'a ClosedSet, T);

impl<T: Task> Kernel for OnForm<'_, T> {
    type Output = T::Output;

    #[inline(always)]
    fn run_with(self, vectors: impl Simd) -> T::Output {
        let Self(store, task) = self;
        let ClosedSet { shape: Shape { width, last_bits, .. }, ref words, slots, .. } = *store;
        match (slots, width) {
            (0, _) if let Some(ranks) = &store.ranks => task.with(vectors, Ranked(Bitmap(words), ranks)),
            (0, _) => task.with(vectors, Bitmap(words)),
            _ if store.is_narrow => task.with(vectors, Narrow::new(words, last_bits)),
            (_, 1) => task.with(vectors, Wide { words, slots, width: 1 }),
            (_, 2) => task.with(vectors, Wide { words, slots, width: 2 }),
            (_, ..=MAX_INLINE_WORDS) => task.with(vectors, Wide { words, slots, width }),
            _ => task.with(vectors, Indexed { words, slots, width }),
        }
    }
}

struct Dropping<'a>(&'a mut Edges);

impl Task for Dropping<'_> {
    type Output = ();

    #[inline(always)]
    fn with(self, vectors: impl Simd, form: impl SetRepr) {
        let (edges, width) = (self.0, form.width());
        let mut unsure = Vec::new();
        for run in edges.targets.chunks(RUN * width) {
            for key in run.chunks_exact(width) {
                form.prefetch(key);
            }
            unsure.push(LaneMask::unsure(vectors, form, run));
        }
        edges.retain(width, |at| unsure[at / RUN].has(at % RUN));
    }
}

impl Task for Sifting<'_> {
    type Output = Added;

    /// Most states are old, and a pass that only reads drops those.
    #[inline(always)]
    fn with(mut self, vectors: impl Simd, form: impl SetRepr) -> Added {
        let (width, mut added, states) = (form.width(), Added::default(), self.states);
        let (mut short, mut long) = ([0; RUN], Vec::new());
        long.resize(if width == 1 { 0 } else { states.len().min(RUN * width) }, 0);
        let spare = if width == 1 { &mut short[..] } else { &mut long };
        // A look at a bitmap is so short that the processor starts many ahead by itself.
        let is_far = self.store.words.len() > CACHED_WORDS / 4 && !self.store.is_bitmap();
        for first in (0..states.len() / width).step_by(RUN) {
            let run = &states[first * width..states.len().min((first + RUN) * width)];
            if is_far {
                for key in run.chunks_exact(width) {
                    form.prefetch(key);
                }
            }
            let mut unsure = LaneMask::unsure(vectors, form, run);
            if let Some((weights, costly)) = &mut self.costly {
                let (weights, dear) = (&weights[first..][..run.len() / width], &mut **costly);
                let waiting;
                (unsure, waiting) = unsure.split(LaneMask::zeros(vectors, weights));
                dear.targets.extend_from_slice(waiting.pick(vectors, run, width, spare));
                if self.store.shape.greatest_weight > 1 {
                    dear.weights.extend_from_slice(waiting.pick(vectors, weights, 1, spare));
                }
            }
            let unsure = unsure.pick(vectors, run, width, spare);
            let new = match self.shared {
                true => LaneMask::of(
                    unsure,
                    width,
                    #[inline(always)]
                    |key| form.insert::<true>(key, &mut added.slots),
                ),
                false => LaneMask::of(
                    unsure,
                    width,
                    #[inline(always)]
                    |key| form.insert::<false>(key, &mut added.slots),
                ),
            };
            // No more are unsure than were in the run, so this stays clear of the next.
            added.states +=
                new.pick(vectors, unsure, width, &mut states[added.states * width..]).len() / width;
        }
        added
    }
}
