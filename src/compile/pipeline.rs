//! The compiler's pipeline: normalise, analyse, lay out, and build an executor.

use std::sync::Arc;

use super::arrange::{Arranger, MAX_SLOTS};
use super::clock::Clock;
use super::effects::EffectSummary;
use super::layout::Layout;
use super::pass::{Pass, Passes, Reason};
use super::reach::Reach;
use super::scalar::Scalar;
use super::{Executor, Machine, Purpose, Settings, Vector, constants, normalise, pictures, scratch, vector};
use crate::budget::{Budget, Limit};
use crate::rules::{KindId, KindSet, Rules, VariableId};
use crate::world::{Position, World};

/// With more slots or words in a state, no program is short enough to be made within a limit on work.
pub fn is_fit_for_trial(layout: &Layout) -> bool {
    layout.slots.len().max(layout.width) <= 128
}

/// A level, with its rules as the passes see them.
pub struct Prepared {
    pub rules: Arc<Rules>,
    pub drawn: Position,
    pub summary: EffectSummary,
    pub purpose: Purpose,
    pub wants_only_wins: bool,
    scratch: Vec<VariableId>,
    /// For each kind that is spawned, its slots.
    room: Vec<i64>,
    /// What has been decided before any executor is chosen.
    passes: Passes,
}

/// The fast forms that lowering is to use, and those that it has found it can't.
pub struct CompileOptions {
    pub skips_runs: bool,
    pub unlayered: KindSet,
    pub no_clock: bool,
    /// Whether the executor has arrays by cell, so that a state need say only how they have changed.
    pub has_arrays: bool,
    /// Whether each cell that can change is a part, so that a projection can keep it.
    pub splits_planes: bool,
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
            has_arrays: false,
            splits_planes: false,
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
    pub fn new(world: &World, drawn: &Position, purpose: Purpose, settings: Settings) -> Arc<Self> {
        let Settings { starts, disabled, wants_only_wins, .. } = settings;
        let (mut rules, mut drawn, passes) = (world.rules.for_play(), drawn.clone(), Passes::new(disabled));
        passes.decide(Pass::Normalise, || {
            let rewrites = normalise::normalise(world, &mut rules);
            super::pass::check(rewrites > 0, "the rules are in normal form")
                .map(|()| ((), move || format!("{rewrites} rewrites")))
        });
        passes.decide(Pass::AnchoredPictures, || {
            let mut count = 0;
            rules.each_expr_mut(|expr| count += pictures::anchor(world, &drawn, expr));
            super::check(count > 0, "no picture with a mover in it is looked for")?;
            Ok(((), move || format!("{count} pictures are looked for only at their movers")))
        });
        let frozen = passes.decide(Pass::Constants, || {
            let frozen = constants::frozen(&rules, starts)?;
            let names = Vec::from_iter(frozen.iter().map(|&id| &*rules.variables[id].name)).join("`, `");
            Ok((frozen, move || format!("only the start sets `{names}`")))
        });
        frozen.inspect(|frozen| constants::freeze(frozen, starts[0], &mut rules, &mut drawn));
        let summary = EffectSummary::of(&rules, &[]);
        let scratch = passes.decide(Pass::ScratchVariables, || {
            let found = scratch::variables(world, &rules, &summary, starts, purpose)?;
            let names = Vec::from_iter(found.iter().map(|&id| &*rules.variables[id].name)).join("`, `");
            Ok((found, move || format!("no move leaves anything in `{names}`")))
        });
        let room = (0..rules.kinds.len())
            .map(|kind| room(world, &drawn, kind, &summary, settings, &passes))
            .collect();
        let (scratch, rules) = (scratch.unwrap_or_default(), rules.into());
        Arc::new(Self { rules, drawn, summary, purpose, wants_only_wins, scratch, room, passes })
    }

    pub fn vector<'w>(
        self: &Arc<Self>,
        world: &'w World,
        plan: CompileOptions,
        budget: &Budget,
    ) -> Result<Machine<'w>, Bailout> {
        let (layout, passes, lowered) = self.lay_out_and(vector::lower, world, plan, budget)?;
        let vector::Lowered { programs, sites, toggles } = lowered;
        let executor = Executor::Vector(Box::new(Vector { layout, programs, sites }));
        Ok(Machine {
            world,
            purpose: self.purpose,
            executor,
            passes,
            toggles,
            prepared: Some(Arc::clone(self)),
            choice: "",
            probation: None,
        })
    }

    pub fn scalar<'w>(self: &Arc<Self>, world: &'w World, budget: &Budget) -> Result<Machine<'w>, Bailout> {
        let plan = CompileOptions { no_clock: true, has_arrays: true, ..CompileOptions::default() };
        let (layout, passes, ()) = self.lay_out_and(|_| Ok(()), world, plan, budget)?;
        let executor =
            Executor::Scalar(Scalar::new(world, self, &passes, layout).map_err(Bailout::Limit)?.into());
        Ok(Machine {
            world,
            purpose: self.purpose,
            executor,
            passes,
            toggles: None,
            prepared: Some(Arc::clone(self)),
            choice: "",
            probation: None,
        })
    }

    /// Chooses a layout and lowers the rules for it, giving up fast forms until that succeeds.
    pub fn lay_out_and<'w, T>(
        &self,
        lower: fn(vector::Context<'_, 'w>) -> Result<T, Bailout>,
        world: &'w World,
        mut plan: CompileOptions,
        budget: &Budget,
    ) -> Result<(Layout, Passes, T), Bailout> {
        let (Self { rules, drawn, summary, scratch, room, .. }, purpose) = (self, self.purpose);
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
                scratch,
                room,
                summary: untimed,
                reach: &reach,
                plan: &plan,
                clock: clock.as_ref(),
                passes: &passes,
            };
            let layout = arranger.arrange(purpose)?;
            if plan.most_work < usize::MAX && !is_fit_for_trial(&layout) {
                return Err(Bailout::Unfit(super::TRIAL_ENDED));
            }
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

/// The slots of a kind, if it is spawned. With no `count`, and no guess to go by, it has one for each cell.
fn room(
    world: &World,
    drawn: &Position,
    kind: KindId,
    summary: &EffectSummary,
    settings: Settings,
    passes: &Passes,
) -> i64 {
    let count =
        |position: &&Position| position.present().filter(|(_, mover)| mover.kind == kind).count() as i64;
    let at_first = settings.starts.iter().chain([&drawn]).map(count).max().unwrap_or(0);
    let cells = (world.board.rows * world.board.cols).min(MAX_SLOTS) as i64;
    let most = world.most_movers[kind].unwrap_or(at_first + cells.max(settings.spare_slots.unwrap_or(0)));
    let guess = settings.spare_slots.filter(|_| summary.spawned.has(kind)).and_then(|spare| {
        passes.decide(Pass::Room, || {
            super::check(most > at_first + 2 * spare, "few more movers can be spawned")?;
            Ok((at_first + spare, move || {
                format!("there are slots for {spare} more `{}`", world.rules.kinds[kind].name)
            }))
        })
    });
    guess.unwrap_or(most)
}
