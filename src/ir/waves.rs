//! Dynamic warp formation (Fung and others, 2007).
//!
//! Running a program that forks. Each run is a lane of a column. Where runs fork, end or part ways they are
//! regrouped: those that have come to one instruction wait there as a wave, and go on together.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Program;
use super::program::{Instruction, MAX_LOOP_WORK, Operand, Register};
use super::reconvergence::ReconvergencePoints;
use super::vectorized::{Column, longest_column};
use crate::budget::{Budget, Ceiling, Limit};
use crate::edges::Expansion;
use crate::simd::{BLOCK, Block};

/// The most words that the runs of one state may hold, and the most that they may give.
const MAX_WORDS: usize = 1 << 24;
/// States whose runs come to more than this together are taken one at a time.
const MAX_SHARED_WORDS: usize = 1 << 20;

#[derive(Default)]
struct Wave {
    /// The registers that are still wanted.
    registers: Vec<Register>,
    /// For each of them, its value in each run. Any further lists are empty.
    values: Vec<Vec<i64>>,
    /// The position in the batch of each run's state.
    sources: Vec<u32>,
}

#[derive(Default)]
struct Waiting {
    /// By their next instruction. Taking the earliest first keeps runs in step, and so finds short ways first.
    waves: BTreeMap<usize, Wave>,
    spare: Vec<Wave>,
}

impl Waiting {
    fn at(&mut self, at: usize, stops: &ReconvergencePoints) -> &mut Wave {
        self.waves.entry(at).or_insert_with(|| {
            let mut wave = self.spare.pop().unwrap_or_default();
            wave.registers.extend(stops.wanted_at(at));
            wave.values.resize(wave.values.len().max(wave.registers.len()), Vec::new());
            wave
        })
    }
}

/// Working memory.
#[derive(Default)]
pub struct Waves {
    waiting: Waiting,
    /// The least cost at which each key was visited.
    visited: FxHashMap<SmallVec<[i64; 4]>, i64>,
    /// The column under way: its registers, and its lanes' states and sources.
    memory: Vec<Block<i64>>,
    states: Vec<u64>,
    sources: Vec<u32>,
}

pub fn run(
    program: &Program,
    stops: &ReconvergencePoints,
    states: &[u64],
    width: usize,
    waves: &mut Waves,
    out: &mut Expansion,
    budget: &Budget,
) -> Result<(), Limit> {
    let mut attempt = |sources: Range<u32>, out: &mut Expansion| {
        let most_words = if sources.len() > 1 { MAX_SHARED_WORDS } else { MAX_WORDS };
        let (given_before, tally) = (out.words(), Tally::default());
        Job { program, stops, states, width, waves, out, budget, most_words, given_before, tally }
            .run(sources)
    };
    let (count, earlier) = ((states.len() / width) as u32, [out.onward.lengths(), out.winning.lengths()]);
    match attempt(0..count, out) {
        // So that no limit depends on which states share a batch.
        Err(Limit::Size(..) | Limit::Memory) if count > 1 => {
            out.onward.truncate(earlier[0]);
            out.winning.truncate(earlier[1]);
            (0..count).try_for_each(|source| attempt(source..source + 1, out))
        }
        result => result,
    }
}

struct Job<'a> {
    program: &'a Program<'a>,
    stops: &'a ReconvergencePoints,
    states: &'a [u64],
    width: usize,
    waves: &'a mut Waves,
    out: &'a mut Expansion,
    budget: &'a Budget,
    most_words: usize,
    given_before: usize,
    tally: Tally,
}

#[derive(Default)]
struct Tally {
    runs_waiting: usize,
    words_visited: usize,
    /// In instructions on a block.
    work: usize,
    scopes: i64,
}

impl Job<'_> {
    fn run(&mut self, sources: Range<u32>) -> Result<(), Limit> {
        self.waves.waiting.waves.clear();
        self.waves.visited.clear();
        let most_lanes = longest_column::<i64>(self.program);
        self.tally.runs_waiting = sources.len();
        self.waves.waiting.at(0, self.stops).sources.extend(sources);
        while let Some((at, mut wave)) = self.waves.waiting.waves.pop_first() {
            for first in (0..wave.sources.len()).step_by(most_lanes) {
                self.load(&wave, first..wave.sources.len().min(first + most_lanes));
                self.advance(at)?;
            }
            if wave.sources.len() * self.program.registers <= MAX_SHARED_WORDS / 16 {
                wave.sources.clear();
                wave.registers.clear();
                wave.values.iter_mut().for_each(Vec::clear);
                self.waves.waiting.spare.push(wave);
            }
        }
        Ok(())
    }

    /// Makes a column of some runs of a wave.
    fn load(&mut self, wave: &Wave, runs: Range<usize>) {
        let Waves { memory, states, sources, .. } = self.waves;
        let (blocks, width) = (runs.len().div_ceil(BLOCK), self.width);
        self.tally.runs_waiting -= runs.len();
        memory.resize(memory.len().max((self.program.registers + 1) * blocks), Block::default());
        for (register, values) in wave.registers.iter().zip(&wave.values) {
            bytemuck::cast_slice_mut(&mut memory[register * blocks..])[..runs.len()]
                .copy_from_slice(&values[runs.clone()]);
        }
        sources.clear();
        sources.extend_from_slice(&wave.sources[runs]);
        states.clear();
        match width {
            1 => states.extend(sources.iter().map(|&source| self.states[source as usize])),
            _ => states.extend(sources.iter().flat_map(|&at| &self.states[at as usize * width..][..width])),
        }
    }

    /// Takes the column on from an instruction, until all its runs have ended or wait in waves.
    fn advance(&mut self, mut at: usize) -> Result<(), Limit> {
        let (code, lanes) = (&self.program.code, self.waves.sources.len());
        // A lane that has quit or left its loop does no harm, so it stays in the column while such are few.
        let mut going = Vec::from_iter(0..lanes as u32);
        loop {
            let stop = self.stops.next(at).unwrap_or(code.len());
            self.run_straight(&code[at..stop])?;
            at = stop + 1;
            match code.get(stop) {
                Some(&Instruction::Quit { when }) => {
                    self.take_where(when, true, &mut going);
                }
                Some(&Instruction::While { running, length }) => {
                    let leaving = self.take_where(Operand::Register(running), false, &mut going);
                    self.send(&leaving, at + length)?;
                }
                Some(&Instruction::Again { length }) => at = stop - length,
                Some(&Instruction::Open { scope }) => {
                    self.waves
                        .register(scope)
                        .iter_mut()
                        .zip(self.tally.scopes..)
                        .for_each(|(to, n)| *to = n);
                    self.tally.scopes += lanes as i64;
                }
                Some(Instruction::Visit { when, key, cost }) => {
                    if self.drop_visited((*when, key, *cost), &mut going)? {
                        return self.send(&going, at);
                    }
                }
                Some(&Instruction::Choose { when, count, choice }) => {
                    let forking = self.take_where(when, true, &mut going);
                    self.waves.register(choice).fill(0);
                    self.send(&going, at)?;
                    return self.fork(&forking, count, choice, at);
                }
                _ => return Ok(()),
            }
            if 2 * going.len() <= lanes {
                return self.send(&going, at);
            }
        }
    }

    /// Runs code with no stop in it.
    fn run_straight(&mut self, code: &[Instruction]) -> Result<(), Limit> {
        let Waves { memory, states, sources, .. } = self.waves;
        let earlier = [self.out.onward.sources.len(), self.out.winning.sources.len()];
        let column = Column::new(self.program, code, states, self.width, 0);
        let looped = if code.is_empty() { 0 } else { column.run(memory, self.out, self.budget)? };
        for (edges, first) in [&mut self.out.onward, &mut self.out.winning].into_iter().zip(earlier) {
            edges.sources[first..].iter_mut().for_each(|lane| *lane = sources[*lane as usize]);
        }
        // Regrouping copies each register, which is about as much as a few instructions.
        let work = (code.len() + looped + 4 * self.program.registers) * sources.len().div_ceil(BLOCK);
        self.tally.work += work;
        self.out.work += (4 * self.program.registers * sources.len()) as u64;
        if self.tally.work > MAX_LOOP_WORK {
            return Err(Ceiling::Steps.into());
        }
        self.allow(self.out.words() - self.given_before)?;
        self.allow(self.out.words().min(self.most_words))?;
        self.budget.spend(work)
    }

    /// Takes out the lanes in which a truth is as wanted.
    fn take_where(&self, truth: Operand, wanted: bool, lanes: &mut Vec<u32>) -> Vec<u32> {
        let (mut taken, mut count, read) = (vec![0; lanes.len()], 0, self.waves.reader());
        for at in 0..lanes.len() {
            // Both lists get the lane and one keeps it, since a branch could not be predicted.
            let lane = lanes[at];
            (taken[count], lanes[at - count]) = (lane, lane);
            count += usize::from((read(truth, lane) & 1 == 1) == wanted);
        }
        lanes.truncate(lanes.len() - count);
        taken.truncate(count);
        taken
    }

    /// Ends the runs that another has come before at no greater cost. Says whether there were any.
    fn drop_visited(
        &mut self,
        (when, key, cost): (Operand, &[Operand], Operand),
        lanes: &mut Vec<u32>,
    ) -> Result<bool, Limit> {
        self.tally.words_visited += lanes.len() * (key.len() + 4);
        let (count, mut visited) = (lanes.len(), std::mem::take(&mut self.waves.visited));
        let read = self.waves.reader();
        lanes.retain(|&lane| {
            if read(when, lane) & 1 == 0 {
                return true;
            }
            let least = visited.entry(key.iter().map(|&part| read(part, lane)).collect()).or_insert(-1);
            let is_first = !(0..=read(cost, lane)).contains(least);
            if is_first {
                *least = read(cost, lane);
            }
            is_first
        });
        drop(read);
        self.waves.visited = visited;
        self.tally.words_visited -= (count - lanes.len()) * (key.len() + 4);
        self.allow(self.tally.words_visited).map(|()| lanes.len() < count)
    }

    /// Has each lane wait at an instruction once for each number below `count`.
    fn fork(&mut self, lanes: &[u32], count: i64, choice: Register, at: usize) -> Result<(), Limit> {
        if lanes.is_empty() {
            return Ok(());
        }
        let runs = lanes.len().saturating_mul(count as usize);
        self.allow_runs(runs)?;
        self.send(&lanes.repeat(count as usize), at)?;
        let wave = self.waves.waiting.at(at, self.stops);
        if let Ok(kept) = wave.registers.binary_search(&choice) {
            let choices = &mut wave.values[kept][wave.sources.len() - runs..];
            choices.chunks_mut(lanes.len()).zip(0..).for_each(|(runs, option)| runs.fill(option));
        }
        Ok(())
    }

    /// Has some lanes wait at an instruction.
    fn send(&mut self, lanes: &[u32], at: usize) -> Result<(), Limit> {
        if lanes.is_empty() {
            return Ok(());
        }
        self.allow_runs(lanes.len())?;
        self.tally.runs_waiting += lanes.len();
        let Waves { waiting, memory, sources, .. } = self.waves;
        let (wave, blocks) = (waiting.at(at, self.stops), sources.len().div_ceil(BLOCK));
        for (register, values) in wave.registers.iter().zip(&mut wave.values) {
            let column: &[i64] = bytemuck::cast_slice(&memory[register * blocks..]);
            values.extend(lanes.iter().map(|&lane| column[lane as usize]));
        }
        wave.sources.extend(lanes.iter().map(|&lane| sources[lane as usize]));
        Ok(())
    }

    fn allow_runs(&self, more: usize) -> Result<(), Limit> {
        self.allow(self.tally.runs_waiting.saturating_add(more).saturating_mul(self.program.registers + 1))
    }

    /// Whether one of the lists may hold so many words.
    fn allow(&self, words: usize) -> Result<(), Limit> {
        const SLIGHT: usize = 1 << 12;
        if words > self.most_words {
            return Err(Ceiling::Successors.into());
        }
        // A list may have as much room again, and there are several.
        if words > SLIGHT { self.budget.allow_memory(32 * words as u64) } else { Ok(()) }
    }
}

impl Waves {
    /// A register's values in the column.
    fn register(&mut self, register: Register) -> &mut [i64] {
        let blocks = self.sources.len().div_ceil(BLOCK);
        bytemuck::cast_slice_mut(&mut self.memory[register * blocks..][..blocks])
    }

    /// Gives an operand's value in a lane of the column.
    fn reader(&self) -> impl Fn(Operand, u32) -> i64 {
        let (values, stride) =
            (bytemuck::cast_slice(&self.memory), self.sources.len().next_multiple_of(BLOCK));
        move |operand, lane| match operand {
            Operand::Register(register) => values[register * stride + lane as usize],
            Operand::Constant(constant) => constant,
        }
    }
}
