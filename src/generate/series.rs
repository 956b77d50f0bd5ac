//! A series of distinct levels: those that meet a spec, or a mixture that is pointed at likely mistakes.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::climb::Scored;
use super::draw::Manner;
use super::generator::{Candidate, Generator};
use super::jobs::Jobs;
use super::objective::{Clause, MET, Objective};
use super::random::Random;
use super::{Distribution, Ending, Spec};
use crate::budget::Budget;
use crate::diagnostic::Diagnostic;
use crate::host::{Instant, MAX_THREADS};
use crate::level::Level;
use crate::render::{Answer, cite};
use crate::solve::{Options, Solution, between, printout, prints_moves};

/// A level, and what the rules answer.
#[derive(Clone)]
pub struct Case {
    pub(super) candidate: Candidate,
    /// `None` if it is unsolvable.
    pub answer: Option<i64>,
    pub(super) cost: i64,
    solution: Option<Solution>,
    /// What it was made to be.
    pub purpose: &'static str,
}

impl Case {
    pub fn text(&self) -> &str {
        &self.candidate.text
    }

    pub(crate) fn loaded(&self) -> &Level {
        &self.candidate.level
    }

    /// What `solve --format answer` prints for a file of these levels.
    pub fn output(cases: &[&Self]) -> String {
        let printed = cases.iter().zip(1..).map(|(case, number)| {
            let Level { world, drawn, .. } = case.loaded();
            let gap = if number > 1 { between(&world.rules) } else { String::new() };
            let lines = printout(world, drawn, case.solution.as_ref(), number, &Budget::unlimited());
            gap + &lines.unwrap_or_else(|_| format!("{}\n", Answer::unknown()))
        });
        printed.collect()
    }

    pub fn spelled_answer(&self) -> Answer {
        Answer::of(&self.loaded().world.rules, self.answer)
    }
}

pub enum Selection {
    Specified(Spec),
    /// Each job gives at most so many levels, of one purpose.
    Mixed(usize),
}

/// The level that came nearest to a spec.
#[derive(serde::Serialize)]
pub struct Nearest {
    pub answer: Option<i64>,
    /// The moves and rules that it does without, if all were to be needed and its answer is in range.
    pub unneeded: Vec<String>,
}

pub struct Series<'a> {
    pub(super) distribution: &'a Distribution,
    /// They must limit the states, since nothing else bounds a search.
    pub(crate) options: Options,
    pub(super) seed: u64,
    threads: usize,
    pub(super) interrupt: Arc<AtomicBool>,
    selection: Selection,
    nearest: Mutex<Option<Scored>>,
}

impl Generator<'_> {
    /// Nothing if the answer can't be found, or there is none and the hints promise one.
    pub(super) fn case(&mut self, candidate: Candidate, purpose: &'static str) -> Option<Case> {
        let moves = prints_moves(&self.distribution.rules);
        let solution = self.solve(&candidate.level.world, &candidate.level.drawn, moves)?.solution;
        let (answer, cost) =
            solution.as_ref().map_or((None, 0), |solution| (Some(solution.answer), solution.cost));
        (answer.is_some() || !self.distribution.is_solvable).then_some(Case {
            candidate,
            answer,
            cost,
            solution,
            purpose,
        })
    }
}

impl<'a> Series<'a> {
    /// Fails if no valid level can be drawn at all, with the reason for one that was tried.
    /// Each thread gets a share of the options' memory.
    pub(crate) fn new(
        distribution: &'a Distribution,
        options: &Options,
        seed: u64,
        selection: Selection,
    ) -> Result<Self, Option<Diagnostic>> {
        let (threads, interrupt) =
            (options.threads.min(MAX_THREADS), options.interrupt.clone().unwrap_or_default());
        let max_memory = options.max_memory.map(|bytes| bytes / threads as u64);
        let options = Options { max_memory, threads: 1, interrupt: None, ..options.clone() };
        let mut generator = Generator::new(distribution, &options, Random::new(0, 0), &interrupt);
        let mut tries =
            (0..50).map_while(|_| (generator.effort < 2_000_000).then(|| generator.fresh(Manner::USUAL)));
        if tries.all(|level| level.is_none()) && !generator.is_stopped() {
            return Err(generator.refusal());
        }
        Ok(Self { distribution, options, seed, threads, interrupt, selection, nearest: Mutex::new(None) })
    }

    pub(super) fn jobs(&self, time: Option<Duration>) -> Jobs {
        let deadline = time.and_then(|time| Instant::now().checked_add(time));
        let budget = Budget { deadline, interrupt: Some(Arc::clone(&self.interrupt)), ..Budget::default() };
        Jobs { threads: self.threads, budget }
    }

    /// Passes each new level to `take`, with what `try_out` made of it on a worker's thread, until
    /// `take` breaks or the time is up. While there is none, it passes `None` now and then.
    pub fn fill<T: Send>(
        &self,
        time: Option<Duration>,
        try_out: &(dyn Fn(&Case, &AtomicBool) -> Option<T> + Sync),
        take: &mut dyn FnMut(Option<(Case, Option<T>)>) -> ControlFlow<Ending>,
    ) -> Ending {
        let work = |job, stop: &Arc<AtomicBool>| {
            let mut generator =
                Generator::new(self.distribution, &self.options, Random::new(self.seed, job), stop);
            let cases = match &self.selection {
                Selection::Specified(spec) => self.specified(&mut generator, spec, job).into_iter().collect(),
                Selection::Mixed(most) => generator.pointed(job, *most),
            };
            // Once something is found, the rest of the job is not needed.
            let mut is_found = false;
            let tried = cases.into_iter().map_while(|case| {
                let found = (!is_found).then(|| try_out(&case, stop))?;
                is_found = found.is_some();
                Some((case, found))
            });
            tried.collect::<Vec<_>>()
        };
        let mut seen = FxHashSet::default();
        if let Selection::Specified(_) = self.selection {
            seen.extend(
                self.distribution
                    .samples
                    .iter()
                    .map(|sample| self.distribution.format.level(sample, &self.distribution.stocks)),
            );
        }
        self.jobs(time).run(0..u64::MAX, &work, &mut |cases| {
            let mut new = cases.into_iter().flatten().filter(|(case, _)| seen.insert(case.text().to_owned()));
            new.try_for_each(|tried| take(Some(tried)))?;
            take(None)
        })
    }

    fn specified(&self, generator: &mut Generator, spec: &Spec, job: u64) -> Option<Case> {
        let objective = Objective::Spec(spec.clone());
        if job % if spec.bounds_answer() { 4 } else { 16 } != 3 {
            generator.be_thrifty();
        }
        let start = if spec.bounds_answer() {
            let is_roomy = spec.min_answer.is_some() && job % 4 != 1;
            generator.start(&objective, if is_roomy { Manner::ROOMY } else { Manner::USUAL })?
        } else {
            // Most random levels are dull.
            let start = generator.start(&Objective::Long, Manner::USUAL)?;
            let longer = generator.climb(start, &Objective::Long, 8);
            generator.scored(longer.candidate, &objective)?
        };
        // Whether many short climbs or a few long ones do better is not known, so some are long.
        let best = generator.climb(start, &objective, 150 << ((job + 1).trailing_zeros() / 2).min(8));
        if best.penalty == MET {
            return generator.case(best.candidate, "as asked");
        }
        let mut nearest = self.nearest.lock().expect("no holder panics");
        *nearest = nearest.take().into_iter().chain([best]).min_by_key(|scored| scored.penalty);
        None
    }

    /// Of the climbs that failed, the best.
    pub fn nearest(&self) -> Option<Nearest> {
        let level = self.nearest.lock().expect("no holder panics").take()?.candidate.level;
        let mut generator =
            Generator::new(self.distribution, &self.options, Random::new(0, 0), &Arc::default());
        let verdict = generator.solve(&level.world, &level.drawn, false)?;
        let answer = verdict.solution.as_ref().map(|solution| solution.answer);
        let matters = matches!((&self.selection, answer), (Selection::Specified(spec), Some(answer)) if spec.every_rule && spec.distance(answer) == 0);
        let unneeded = if matters { generator.unneeded(&level, &verdict) } else { Vec::new() };
        Some(Nearest {
            answer,
            unneeded: unneeded.iter().map(|clause| cite(&clause.span(&self.distribution.rules))).collect(),
        })
    }
}

/// One kind of job in a mixture.
struct Probe {
    objective: Objective,
    purpose: &'static str,
    patience: u64,
    levels: usize,
    /// Whether each level is drawn anew, rather than being a variant of the first.
    is_random: bool,
}

impl Generator<'_> {
    /// The jobs of one round.
    fn probes(&self, round: u64) -> Vec<Probe> {
        let rules = &self.distribution.rules;
        let probe = |objective, purpose, patience| Probe {
            objective,
            purpose,
            patience,
            levels: 3,
            is_random: false,
        };
        let mut probes = vec![
            Probe { is_random: true, levels: 8, ..probe(Objective::Any, "random", 0) },
            Probe { is_random: true, levels: 32, ..probe(Objective::Spec(Spec::default()), "solvable", 8) },
            probe(Objective::Unsolvable(1 << (round % 7)), "unsolvable", 30),
            probe(Objective::Long, "long", 20 << (round % 3)),
        ];
        for measure in (0..rules.measures.len()).filter(|&id| rules.measures[id].limit.is_some()) {
            probes.push(probe(Objective::PastLimit(measure, 0), "at a limit", 200));
            probes.push(probe(Objective::PastLimit(measure, 1), "just past a limit", 200));
        }
        if !rules.rules.is_empty() {
            probes.push(probe(Objective::Firing, "with every rule firing", 60));
        }
        let mut clauses = Clause::moves_and_rules(rules);
        clauses.extend((0..rules.losses.len()).map(Clause::Loss));
        let turn = (3 * round % clauses.len().max(1) as u64) as usize;
        clauses.rotate_left(turn);
        probes.extend(
            clauses
                .into_iter()
                .take(3)
                .map(|clause| probe(Objective::Needs(clause), "hanging on one rule", 40)),
        );
        if self.distribution.is_solvable {
            probes.retain(|probe| {
                !matches!(probe.objective, Objective::Unsolvable(_) | Objective::PastLimit(_, 1..))
            });
        }
        probes
    }

    fn pointed(&mut self, job: u64, most: usize) -> Vec<Case> {
        let length = self.probes(0).len() as u64;
        let round = job / length;
        let Probe { objective, purpose, patience, levels, is_random } =
            self.probes(round).swap_remove((job % length) as usize);
        // Small levels come first, since a small counterexample leaves little to shrink.
        let sizes = (0, [20, 40, 20, 100, 20, 100][(round % 6) as usize]);
        let manner = if matches!(objective, Objective::PastLimit(..)) {
            Manner::ROOMY
        } else {
            Manner { sizes, ..Manner::USUAL }
        };
        // Some puzzles have no unsolvable level that a small search can prove so.
        if !(matches!(objective, Objective::Unsolvable(_)) && round % 4 == 1) {
            self.be_thrifty();
        }
        // In so many of three, a level starts crowded.
        let crowding = if is_random { 2 } else { usize::from(matches!(objective, Objective::Unsolvable(_))) };
        let (mut cases, mut last) = (Vec::new(), None);
        for _ in 0..most.min(levels) {
            last = match last.filter(|_| !is_random) {
                Some(last) => self.variant(&last, &objective),
                None => {
                    let is_crowded = self.random.below(3) < crowding;
                    self.start(&objective, Manner { is_crowded, ..manner })
                        .map(|start| self.climb(start, &objective, patience))
                }
            };
            let Some(Scored { candidate, penalty }) = last.clone() else { break };
            let is_met = penalty == MET || (matches!(objective, Objective::Long) && penalty[0] == 0);
            cases.extend(self.case(candidate, if is_met { purpose } else { "random" }));
            if !is_met && !is_random {
                break;
            }
        }
        cases
    }
}
