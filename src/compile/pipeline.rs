//! The compiler's pipeline: normalise, analyse, lay out, and build an executor.

use std::sync::Arc;

use super::arrange::Arranger;
use super::clock::Clock;
use super::effects::EffectSummary;
use super::layout::Layout;
use super::pass::{Pass, PassSet, Passes, Reason};
use super::reach::Reach;
use super::scalar::Scalar;
use super::{Executor, Machine, Purpose, Vector, constants, normalise, vector};
use crate::budget::{Budget, Limit};
use crate::rules::{KindId, KindSet, Rules};
use crate::world::{Position, World};

/// A level, with its rules as the passes see them.
pub struct Prepared {
    pub rules: Arc<Rules>,
    pub drawn: Position,
    pub summary: EffectSummary,
    /// What has been decided before any executor is chosen.
    passes: Passes,
}

/// The fast forms that lowering is to use, and those that it has found it can't.
pub struct CompileOptions {
    pub skips_runs: bool,
    pub unlayered: KindSet,
    pub no_clock: bool,
    /// Pushes can't be followed one by one, so a step keeps a worklist of every mover that might join.
    pub worklist: bool,
    /// The most statements and values that lowering may take.
    pub most_work: usize,
}

impl Default for CompileOptions {
    fn default() -> Self {
        Self {
            skips_runs: false,
            unlayered: KindSet::NONE,
            no_clock: false,
            worklist: false,
            most_work: usize::MAX,
        }
    }
}

/// Why lowering must start again, or give up.
#[derive(Clone, Debug)]
pub enum Bailout {
    Unlayer(KindId),
    NoClock,
    Worklist,
    /// The rules are for another executor.
    Unfit(Reason),
    Limit(Limit),
}

impl Prepared {
    pub fn new(world: &World, drawn: &Position, starts: &[&Position], disabled: PassSet) -> Arc<Self> {
        let (mut rules, mut drawn, passes) = (world.rules.for_play(), drawn.clone(), Passes::new(disabled));
        passes.decide(Pass::Normalise, || {
            let rewrites = normalise::normalise(world, &mut rules);
            super::pass::check(rewrites > 0, "the rules are in normal form")
                .map(|()| ((), move || format!("{rewrites} rewrites")))
        });
        let frozen = passes.decide(Pass::Constants, || {
            let frozen = constants::frozen(&rules, starts)?;
            let names = Vec::from_iter(frozen.iter().map(|&id| &*rules.variables[id].name)).join("`, `");
            Ok((frozen, move || format!("only the start sets `{names}`")))
        });
        frozen.inspect(|frozen| constants::freeze(frozen, starts[0], &mut rules, &mut drawn));
        Arc::new(Self { summary: EffectSummary::of(&rules, &[]), rules: rules.into(), drawn, passes })
    }

    pub fn vector<'w>(
        self: &Arc<Self>,
        world: &'w World,
        purpose: Purpose,
        plan: CompileOptions,
        budget: &Budget,
    ) -> Result<Machine<'w>, Bailout> {
        let (layout, passes, lowered) = self.lay_out_and(vector::lower, world, purpose, plan, budget)?;
        let vector::Lowered { programs, sites, toggles } = lowered;
        let executor = Executor::Vector(Box::new(Vector { layout, programs, sites }));
        Ok(Machine {
            world,
            purpose,
            executor,
            passes,
            toggles,
            prepared: Some(Arc::clone(self)),
            choice: "",
        })
    }

    pub fn scalar<'w>(
        self: &Arc<Self>,
        world: &'w World,
        purpose: Purpose,
        budget: &Budget,
    ) -> Result<Machine<'w>, Bailout> {
        let plan = CompileOptions { no_clock: true, ..CompileOptions::default() };
        let (layout, passes, ()) = self.lay_out_and(|_| Ok(()), world, purpose, plan, budget)?;
        let executor = Executor::Scalar(
            Scalar::new(world, &self.rules, &self.summary, &passes, purpose, layout)
                .map_err(Bailout::Limit)?
                .into(),
        );
        Ok(Machine {
            world,
            purpose,
            executor,
            passes,
            toggles: None,
            prepared: Some(Arc::clone(self)),
            choice: "",
        })
    }

    /// Chooses a layout and lowers the rules for it, giving up fast forms until that succeeds.
    pub fn lay_out_and<'w, T>(
        &self,
        lower: fn(vector::Context<'_, 'w>) -> Result<T, Bailout>,
        world: &'w World,
        purpose: Purpose,
        mut plan: CompileOptions,
        budget: &Budget,
    ) -> Result<(Layout, Passes, T), Bailout> {
        let Self { rules, drawn, summary, .. } = self;
        let wants_clock = !plan.no_clock && self.passes.allows(Pass::Clock);
        let found =
            wants_clock.then(|| Clock::find(world, drawn, budget)).transpose().map_err(Bailout::Limit)?;
        let mut found = found.map(|found| found.map(Arc::new));
        let passes = self.passes.clone();
        let reach = Reach::survey(world, drawn, summary, &passes, budget);
        loop {
            let passes = passes.clone();
            let clock = found.clone().and_then(|found| {
                let times = found.as_ref().map_or(0, |clock| clock.times());
                passes.decide(Pass::Clock, || {
                    Ok((found?, move || format!("the world repeats within {times} moves")))
                })
            });
            let ticking: Vec<_> =
                clock.iter().flat_map(|clock| &rules.after_move[clock.stmts.clone()]).collect();
            let untimed = if ticking.is_empty() { summary } else { &EffectSummary::of(rules, &ticking) };
            let arranger = Arranger {
                world,
                drawn,
                summary: untimed,
                reach: &reach,
                plan: &plan,
                clock: clock.as_ref(),
                passes: &passes,
            };
            let layout = arranger.arrange(purpose)?;
            let cx = vector::Context {
                world,
                rules,
                passes: &passes,
                drawn,
                layout: &layout,
                summary,
                plan: &plan,
                purpose,
                budget,
            };
            match lower(cx) {
                Ok(lowered) => return Ok((layout, passes, lowered)),
                Err(Bailout::Unlayer(kind)) => plan.unlayered |= KindSet::only(kind),
                Err(Bailout::NoClock) => {
                    found = Some(Err("the rules name the movers that the clock would keep"))
                }
                Err(Bailout::Worklist) => plan.worklist = true,
                Err(last @ (Bailout::Unfit(_) | Bailout::Limit(_))) => return Err(last),
            }
        }
    }
}
