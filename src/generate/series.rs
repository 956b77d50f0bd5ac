//! A series of distinct levels: those that meet a wish, or a mixture that is pointed at likely mistakes.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashSet;

use super::aim::{Aim, Clause, MET};
use super::climb::Climber;
use super::draw::Manner;
use super::random::Random;
use super::workshop::{Specimen, Workshop};
use super::{Crew, Ending, Recipe, Wish};
use crate::diagnostic::{Diagnostic, Span};
use crate::level::Level;
use crate::solve::Options;

/// A level, and what the rules answer.
#[derive(Clone)]
pub struct Case {
    pub(super) specimen: Specimen,
    /// `None` if it is unsolvable.
    pub answer: Option<i64>,
    pub(super) cost: i64,
    /// What it was made to be.
    pub purpose: &'static str,
}

impl Case {
    pub fn text(&self) -> &str {
        &self.specimen.text
    }

    pub fn level(&self) -> &Level {
        &self.specimen.level
    }

    /// As `solve --format answer` prints it.
    pub fn spelled_answer(&self) -> String {
        self.answer.map_or_else(|| self.level().world.rules.unsolvable.clone(), |answer| answer.to_string())
    }
}

pub enum Selection {
    Wished(Wish),
    /// Each job gives at most so many levels, of one purpose.
    Mixed(usize),
}

/// The level that came nearest to a wish.
pub struct Nearest {
    pub answer: Option<i64>,
    /// The moves and rules that it does without, if all were to be needed and its answer is in range.
    pub unneeded: Vec<Span>,
}

pub struct Order<'a> {
    pub recipe: &'a Recipe,
    /// They must limit the states, since nothing else bounds a search.
    pub options: Options,
    pub seed: u64,
    selection: Selection,
    nearest: Mutex<Option<Climber>>,
}

impl Workshop<'_> {
    /// Nothing if the answer can't be found, or there is none and the hints promise one.
    pub(super) fn case(&mut self, specimen: Specimen, purpose: &'static str) -> Option<Case> {
        let solution = self.solve(&specimen.level.world, &specimen.level.drawn, false)?.solution;
        let (answer, cost) = solution.map_or((None, 0), |solution| (Some(solution.answer), solution.cost));
        (answer.is_some() || !self.recipe.is_solvable).then_some(Case { specimen, answer, cost, purpose })
    }
}

impl<'a> Order<'a> {
    /// Fails if no valid level can be drawn at all, with the reason for one that was tried.
    pub fn new(
        recipe: &'a Recipe,
        options: Options,
        seed: u64,
        selection: Selection,
        stop: &Arc<AtomicBool>,
    ) -> Result<Self, Option<Diagnostic>> {
        let mut workshop = Workshop::new(recipe, &options, Random::new(0, 0), stop);
        let mut tries =
            (0..50).map_while(|_| (workshop.effort < 2_000_000).then(|| workshop.fresh(Manner::USUAL)));
        if tries.all(|level| level.is_none()) && !workshop.is_stopped() {
            return Err(workshop.refusal());
        }
        Ok(Self { recipe, options, seed, selection, nearest: Mutex::new(None) })
    }

    /// Passes each new level to `take`, with what `try_out` made of it on a thread of the crew, until
    /// `take` breaks. While there is none, it passes `None` now and then.
    pub fn fill<T: Send>(
        &self,
        crew: &Crew,
        try_out: &(dyn Fn(&Case, &AtomicBool) -> Option<T> + Sync),
        take: &mut dyn FnMut(Option<(Case, Option<T>)>) -> ControlFlow<Ending>,
    ) -> Ending {
        let work = |job, stop: &Arc<AtomicBool>| {
            let mut workshop = Workshop::new(self.recipe, &self.options, Random::new(self.seed, job), stop);
            let cases = match &self.selection {
                Selection::Wished(wish) => self.wished(&mut workshop, wish, job).into_iter().collect(),
                Selection::Mixed(most) => workshop.pointed(job, *most),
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
        if let Selection::Wished(_) = self.selection {
            seen.extend(
                self.recipe
                    .samples
                    .iter()
                    .map(|sample| self.recipe.format.level(sample, &self.recipe.stocks)),
            );
        }
        crew.run(0..u64::MAX, &work, &mut |cases| {
            let mut new = cases.into_iter().flatten().filter(|(case, _)| seen.insert(case.text().to_owned()));
            new.try_for_each(|tried| take(Some(tried)))?;
            take(None)
        })
    }

    fn wished(&self, workshop: &mut Workshop, wish: &Wish, job: u64) -> Option<Case> {
        let aim = Aim::Wish(wish.clone());
        if job % if wish.bounds_answer() { 4 } else { 16 } != 3 {
            workshop.be_thrifty();
        }
        let start = if wish.bounds_answer() {
            let is_roomy = wish.min_answer.is_some() && job % 4 != 1;
            workshop.start(&aim, if is_roomy { Manner::ROOMY } else { Manner::USUAL })?
        } else {
            // Most random levels are dull.
            let start = workshop.start(&Aim::Long, Manner::USUAL)?;
            let longer = workshop.climb(start, &Aim::Long, 8);
            workshop.climber(longer.specimen, &aim)?
        };
        // Whether many short climbs or a few long ones do better is not known, so some are long.
        let best = workshop.climb(start, &aim, 150 << ((job + 1).trailing_zeros() / 2).min(8));
        if best.shortfall == MET {
            return workshop.case(best.specimen, "as asked");
        }
        let mut nearest = self.nearest.lock().expect("no holder panics");
        *nearest = nearest.take().into_iter().chain([best]).min_by_key(|climber| climber.shortfall);
        None
    }

    /// Of the climbs that failed, the best.
    pub fn nearest(&self) -> Option<Nearest> {
        let level = self.nearest.lock().expect("no holder panics").take()?.specimen.level;
        let mut workshop = Workshop::new(self.recipe, &self.options, Random::new(0, 0), &Arc::default());
        let verdict = workshop.solve(&level.world, &level.drawn, false)?;
        let answer = verdict.solution.as_ref().map(|solution| solution.answer);
        let matters = matches!((&self.selection, answer), (Selection::Wished(wish), Some(answer)) if wish.every_rule && wish.distance(answer) == 0);
        let unneeded = if matters { workshop.unneeded(&level, &verdict) } else { Vec::new() };
        Some(Nearest {
            answer,
            unneeded: unneeded.iter().map(|clause| clause.span(&self.recipe.rules)).collect(),
        })
    }
}

/// One kind of job in a mixture.
struct Probe {
    aim: Aim,
    purpose: &'static str,
    patience: u64,
    levels: usize,
    /// Whether each level is drawn anew, rather than being a variant of the first.
    is_random: bool,
}

impl Workshop<'_> {
    /// The jobs of one round.
    fn probes(&self, round: u64) -> Vec<Probe> {
        let rules = &self.recipe.rules;
        let probe = |aim, purpose, patience| Probe { aim, purpose, patience, levels: 3, is_random: false };
        let mut probes = vec![
            Probe { is_random: true, levels: 8, ..probe(Aim::Any, "random", 0) },
            Probe { is_random: true, levels: 32, ..probe(Aim::Wish(Wish::default()), "solvable", 8) },
            probe(Aim::Unsolvable(1 << (round % 7)), "unsolvable", 30),
            probe(Aim::Long, "long", 20 << (round % 3)),
        ];
        for measure in (0..rules.measures.len()).filter(|&id| rules.measures[id].limit.is_some()) {
            probes.push(probe(Aim::PastLimit(measure, 0), "at a limit", 200));
            probes.push(probe(Aim::PastLimit(measure, 1), "just past a limit", 200));
        }
        if !rules.rules.is_empty() {
            probes.push(probe(Aim::Firing, "with every rule firing", 60));
        }
        let mut clauses = Clause::moves_and_rules(rules);
        clauses.extend((0..rules.losses.len()).map(Clause::Loss));
        let turn = (3 * round % clauses.len().max(1) as u64) as usize;
        clauses.rotate_left(turn);
        probes.extend(
            clauses.into_iter().take(3).map(|clause| probe(Aim::Needs(clause), "hanging on one rule", 40)),
        );
        if self.recipe.is_solvable {
            probes.retain(|probe| !matches!(probe.aim, Aim::Unsolvable(_) | Aim::PastLimit(_, 1..)));
        }
        probes
    }

    fn pointed(&mut self, job: u64, most: usize) -> Vec<Case> {
        let length = self.probes(0).len() as u64;
        let round = job / length;
        let Probe { aim, purpose, patience, levels, is_random } =
            self.probes(round).swap_remove((job % length) as usize);
        // Small levels come first, since a small counterexample leaves little to shrink.
        let sizes = (0, [20, 40, 20, 100, 20, 100][(round % 6) as usize]);
        let manner =
            if matches!(aim, Aim::PastLimit(..)) { Manner::ROOMY } else { Manner { sizes, ..Manner::USUAL } };
        // Some puzzles have no unsolvable level that a small search can prove so.
        if !(matches!(aim, Aim::Unsolvable(_)) && round % 4 == 1) {
            self.be_thrifty();
        }
        // In so many of three, a level starts crowded.
        let crowding = if is_random { 2 } else { usize::from(matches!(aim, Aim::Unsolvable(_))) };
        let (mut cases, mut last) = (Vec::new(), None);
        for _ in 0..most.min(levels) {
            last = match last.filter(|_| !is_random) {
                Some(last) => self.variant(&last, &aim),
                None => {
                    let is_crowded = self.random.below(3) < crowding;
                    self.start(&aim, Manner { is_crowded, ..manner })
                        .map(|start| self.climb(start, &aim, patience))
                }
            };
            let Some(Climber { specimen, shortfall }) = last.clone() else { break };
            let is_met = shortfall == MET || (matches!(aim, Aim::Long) && shortfall[0] == 0);
            cases.extend(self.case(specimen, if is_met { purpose } else { "random" }));
            if !is_met && !is_random {
                break;
            }
        }
        cases
    }
}
