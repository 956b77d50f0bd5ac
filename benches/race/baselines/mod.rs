//! Special-purpose programs, each written for one puzzle, and what they share: input, two kinds of
//! visited set, and breadth-first search. They use no heuristic, pruning or symmetry of the board.

mod crucible;
mod marbles;
mod mirrors;
mod pegs;
mod ricochet;
mod rush_hour;
mod sokoban;

/// Prints a line for each level of a text: the optimal cost or -1, or with `true` the number of states.
pub type Program = fn(&[u8], bool);

pub fn program_for(puzzle: &str) -> Option<Program> {
    Some(match puzzle {
        "crucible" => crucible::run,
        "marbles-unlimited" => marbles::run,
        "mirrors" => mirrors::run,
        "pegs" => pegs::run,
        "ricochet" => ricochet::run,
        "rush-hour" => rush_hour::run,
        "sokoban" => sokoban::run,
        _ => return None,
    })
}

/// The lines of `text`, without trailing white space.
fn lines(text: &[u8]) -> Vec<&[u8]> {
    let text = std::str::from_utf8(text).expect("UTF-8 text");
    text.lines().map(|line| line.trim_end().as_bytes()).collect()
}

/// Levels separated by blank lines.
fn paragraphs<'a>(lines: &'a [&'a [u8]]) -> impl Iterator<Item = &'a [&'a [u8]]> {
    lines.split(|line| line.is_empty()).filter(|rows| !rows.is_empty())
}

/// Levels in a judge's format: a header that starts with the number of rows, then the rows.
fn judge_levels<'a>(mut lines: &'a [&'a [u8]]) -> Vec<&'a [&'a [u8]]> {
    let mut levels = Vec::new();
    while let [header, rest @ ..] = lines {
        lines = rest;
        if let Some(word) = String::from_utf8_lossy(header).split_whitespace().next() {
            let rows;
            (rows, lines) = rest.split_at(word.parse().expect("the number of rows"));
            levels.push(rows);
        }
    }
    levels
}

/// The rows as one array of `code(character)` framed by `wall`, and the length of its rows.
fn framed(rows: &[&[u8]], wall: u8, code: impl Fn(u8) -> u8) -> (Vec<u8>, usize) {
    let width = rows.iter().map(|row| row.len()).max().unwrap_or(0) + 2;
    let mut grid = vec![wall; width * (rows.len() + 2)];
    for (r, row) in rows.iter().enumerate() {
        for (cell, &character) in grid[(r + 1) * width + 1..].iter_mut().zip(*row) {
            *cell = code(character);
        }
    }
    (grid, width)
}

/// Successors wait here and are looked up together, so that their cache misses overlap.
struct Batch {
    states: [u64; Batch::SIZE],
    len: usize,
}

impl Batch {
    /// Emptied when half full, so a state may have up to `SIZE / 2` successors.
    const SIZE: usize = 512;

    #[inline(always)]
    fn push_if(&mut self, state: u64, legal: bool) {
        self.states[self.len % Self::SIZE] = state;
        self.len += legal as usize;
    }

    #[inline(always)]
    fn push_first(&mut self, n: usize, states: [u64; 4]) {
        self.states[self.len..][..4].copy_from_slice(&states);
        self.len += n;
    }
}

/// Moves the states that pass `test` to the front and says how many they are. No test waits for
/// the result of another, neither through a branch nor through the address of a store.
#[inline(always)]
fn sift(states: &mut [u64], mut test: impl FnMut(u64) -> bool) -> usize {
    let mut passed = [false; Batch::SIZE];
    for (passed, &state) in passed.iter_mut().zip(&*states) {
        *passed = test(state);
    }
    let mut kept = 0;
    for (i, &passed) in passed[..states.len()].iter().enumerate() {
        states[kept] = states[i];
        kept += passed as usize;
    }
    kept
}

/// Both sets sift twice: a read-only pass fetches the memory and drops most old states, then a pass inserts.
trait Seen {
    /// Whether neighbouring states lie together in memory, so that it pays to sort each layer.
    const ORDERED: bool;

    /// Adds `states`, moves the new ones to the front and says how many they are.
    fn keep_new(&mut self, states: &mut [u64]) -> usize;
}

/// One bit for every possible state, at `rank(state)`. Untouched pages cost no memory.
struct Bitmap<F> {
    words: Vec<u64>,
    rank: F,
}

/// The most bits a `Bitmap` is given (1 GiB); larger spaces go in a `Table`.
const BITMAP_LIMIT: u64 = 1 << 33;

impl<F: Fn(u64) -> usize> Bitmap<F> {
    fn new(bits: u64, rank: F) -> Self {
        Bitmap { words: vec![0; bits as usize / 64 + 1], rank }
    }
}

impl<F: Fn(u64) -> usize> Seen for Bitmap<F> {
    const ORDERED: bool = true;

    fn keep_new(&mut self, states: &mut [u64]) -> usize {
        let bit = |state| ((self.rank)(state) / 64, 1 << ((self.rank)(state) % 64));
        let unsure = sift(states, |state| self.words[bit(state).0] & bit(state).1 == 0);
        sift(&mut states[..unsure], |state| {
            let (word, bit) = (&mut self.words[bit(state).0], bit(state).1);
            std::mem::replace(word, *word | bit) & bit == 0
        })
    }
}

/// Linear probing, at most half full. A slot holds `!state`, so that zero means empty.
struct Table {
    slots: Vec<u64>,
    len: usize,
}

impl Table {
    fn new() -> Self {
        Table { slots: vec![0; 4 * Batch::SIZE], len: 0 }
    }

    fn home(&self, key: u64) -> usize {
        let hash = (key ^ key >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (hash >> (64 - self.slots.len().trailing_zeros())) as usize
    }

    #[inline(always)]
    fn insert(&mut self, key: u64) -> bool {
        let mut at = self.home(key);
        while self.slots[at] != key && self.slots[at] != 0 {
            at = (at + 1) & (self.slots.len() - 1);
        }
        std::mem::replace(&mut self.slots[at], key) == 0
    }
}

impl Seen for Table {
    const ORDERED: bool = false;

    fn keep_new(&mut self, states: &mut [u64]) -> usize {
        if 2 * (self.len + states.len()) > self.slots.len() {
            let larger = vec![0; 2 * self.slots.len()];
            for key in std::mem::replace(&mut self.slots, larger) {
                if key != 0 {
                    self.insert(key);
                }
            }
        }
        let unsure = sift(states, |state| self.slots[self.home(!state)] != !state);
        let kept = sift(&mut states[..unsure], |state| self.insert(!state));
        self.len += kept;
        kept
    }
}

/// The fewest moves to a state that has `won`, or -1; with `count`, the number of reachable states.
fn bfs<S: Seen>(
    start: u64,
    mut seen: S,
    count: bool,
    won: impl Fn(u64) -> bool,
    expand: impl Fn(u64, &mut Batch),
) -> i64 {
    if !count && won(start) {
        return 0;
    }
    let (mut layer, mut next) = (vec![start], Vec::new());
    let mut batch = Batch { states: [0; Batch::SIZE], len: 0 };
    let (mut depth, mut total) = (0, 0);
    seen.keep_new(&mut layer);
    while !layer.is_empty() {
        depth += 1;
        total += layer.len() as i64;
        for (i, &state) in layer.iter().enumerate() {
            expand(state, &mut batch);
            if batch.len >= Batch::SIZE / 2 || i + 1 == layer.len() {
                let kept = seen.keep_new(&mut batch.states[..batch.len]);
                let new = &batch.states[..kept];
                if !count && new.iter().any(|&state| won(state)) {
                    return depth;
                }
                next.extend_from_slice(new);
                batch.len = 0;
            }
        }
        std::mem::swap(&mut layer, &mut next);
        next.clear();
        if S::ORDERED {
            layer.sort_unstable();
        }
    }
    if count { total } else { -1 }
}
