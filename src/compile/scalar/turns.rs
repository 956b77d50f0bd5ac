//! A transposition table for the world's turn. Many moves lead to one position, and what follows there is the same.
//!
//! It is direct-mapped, and rests while it saves less work than it takes.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{PAID, Run, TOTALS};
use crate::compile::effects::EffectSummary;
use crate::compile::{Reason, check};
use crate::rules::{Rules, StmtKind};

const MAX_WORDS: usize = 1 << 21;
/// The look-ups, or their work, after which it is judged, and the most such spells that it then rests.
const SPELL: u64 = 1 << 11;
const SPELL_WORK: u64 = 1 << 16;
const MAX_REST: u64 = 1 << 8;
/// The work of a look-up, besides that for each mover and word.
const LOOKUP: u64 = 16;
/// And the work that it takes besides, in a table of so many words, which is not in the cache.
const FAR: u64 = 32;
const FAR_WORDS: usize = 1 << 16;

/// How a turn ended. An empty entry has 0.
const NO_MOVE: u64 = 1;
const ONWARD: u64 = 2;
const WON: u64 = 3;

/// A packed position doesn't say who has moved, and an entry has room for one successor.
pub fn are_of_positions(rules: &Rules, summary: &EffectSummary) -> Result<(), Reason> {
    let chooses =
        |kind: &StmtKind| matches!(kind, StmtKind::Choose(..) | StmtKind::May(_) | StmtKind::RepeatAny(_));
    check(
        !(rules.after_move.is_empty() && rules.wins.is_empty() && rules.losses.is_empty()),
        "nothing follows a move",
    )?;
    check(summary.watched.is_empty(), "the rules ask who has moved")?;
    let mut turn = rules.rules.iter().flat_map(|rule| &rule.body).chain(&rules.after_move);
    check(!turn.any(|stmt| stmt.does(chooses)), "the player may choose after a move")
}

#[derive(Default)]
pub struct Turns {
    /// Each is a position and the cost so far, then an ending, a weight and a successor.
    entries: Vec<u64>,
    slots: usize,
    stores: usize,
    probe: Vec<u64>,
    /// Of the present spell.
    lookups: u64,
    misses: u64,
    work_of_misses: u64,
    /// The turns for which it still rests, and the spells that it last did.
    resting: u64,
    rested: u64,
}

impl Turns {
    fn judge(&mut self, lookup: u64) {
        let saved = (self.lookups - self.misses) * self.work_of_misses / self.misses.max(1);
        self.rested = if self.misses == 0 || saved > self.lookups * lookup {
            0
        } else {
            MAX_REST.min(2 * self.rested + 2)
        };
        (self.resting, self.lookups, self.misses, self.work_of_misses) =
            (self.rested * self.lookups, 0, 0, 0);
    }
}

impl Run<'_> {
    /// Whether a packed state would say all that there is to the position.
    fn has_clean_scratch(&mut self) -> bool {
        let (layout, state) = (&self.program.layout, &mut self.m.state);
        layout.scratch.iter().all(|&(id, _)| state.globals[id] == self.world.variables[id].initial)
            && layout.scratch_of_cells.iter().all(|&id| {
                state.is_flag(id)
                    && self.world.variables[id].initial == 0
                    && state.flags[id].window().is_empty()
            })
    }

    /// Where the entry for the present position is, which is then the table's probe.
    fn probe(&mut self) -> Option<usize> {
        let super::Memory { turns, state, vars, buffers, .. } = &mut self.m;
        turns.probe.clone_from(&state.key);
        state.pack(self.program, &vars[TOTALS..], &mut turns.probe, buffers).ok()?;
        turns.probe.push(vars[PAID] as u64);
        let (stride, slots) = (2 * turns.probe.len() + 1, (4 * turns.slots).max(64));
        if turns.stores >= turns.slots / 2 && slots * stride <= MAX_WORDS {
            turns.stores = 0;
            if self.budget.allow_more(32 * (slots * stride) as u64).is_ok() {
                (turns.entries, turns.slots) = (vec![0; slots * stride], slots);
            }
        }
        Some(FxBuildHasher.hash_one(&turns.probe).checked_rem(turns.slots as u64)? as usize * stride)
    }

    #[inline]
    pub fn recall_or(&mut self, turn: impl FnOnce(&mut Self)) {
        self.m.turns.resting = self.m.turns.resting.saturating_sub(1);
        let is_tried = self.program.recalls_turns && self.m.turns.resting == 0 && self.m.profile.is_none();
        let Some(at) =
            (is_tried && !self.is_dead && self.has_clean_scratch()).then(|| self.probe()).flatten()
        else {
            return turn(self);
        };
        let (width, turns) = (self.program.layout.width, &mut self.m.turns);
        let far = if turns.entries.len() > FAR_WORDS { FAR } else { 0 };
        let lookup = LOOKUP + far + (width + self.m.state.movers.len()) as u64;
        turns.lookups += 1;
        self.meter.work += lookup;
        match turns.entries[at..][..2 * width + 3].split_at(width + 1) {
            (known, &[ending @ NO_MOVE..=WON, weight, ref successor @ ..]) if known == turns.probe => {
                if ending != NO_MOVE {
                    self.out.push_words(ending == WON, successor, weight, self.source);
                }
                self.is_dead = true;
            }
            _ => self.record(at, turn),
        }
        if self.m.turns.lookups >= SPELL.min(64 + SPELL_WORK / lookup) {
            self.m.turns.judge(lookup);
        }
    }

    /// A turn is not kept if it faults, or if movers that are alike had to be told apart by their past.
    fn record(&mut self, at: usize, turn: impl FnOnce(&mut Self)) {
        let work = self.meter.work;
        (self.given, self.has_faulted) = (None, false);
        self.m.state.has_broken_tie.set(false);
        turn(self);
        let (width, turns) = (self.program.layout.width, &mut self.m.turns);
        (turns.misses, turns.work_of_misses) =
            (turns.misses + 1, turns.work_of_misses + self.meter.work - work);
        if self.has_faulted || self.limit.is_some() || self.m.state.has_broken_tie.get() {
            return;
        }
        let entry = &mut turns.entries[at..][..2 * width + 3];
        entry[..=width].copy_from_slice(&turns.probe);
        entry[width + 1] = NO_MOVE;
        if let Some((is_won, weight)) = self.given {
            let targets = if is_won { &self.out.winning.targets } else { &self.out.onward.targets };
            (entry[width + 1], entry[width + 2]) = (if is_won { WON } else { ONWARD }, weight);
            entry[width + 3..].copy_from_slice(&targets[targets.len() - width..]);
        }
        turns.stores += 1;
    }
}
