//! Lower bounds and dead states, derived from the rules by projection.
//!
//! The bounds form a ladder. Its first rung follows each mover alone; higher ones follow several at
//! once, and so see them get in each other's way. Every rung is consistent: no move lowers it by more
//! than the move costs.

mod census;
mod estimate;
mod projection;
mod table;
#[cfg(test)]
mod tests;

pub use estimate::Estimate;

use itertools::Itertools;

use crate::budget::{Budget, Limit};
use crate::compile::{Machine, Sketch};
use census::Census;
use estimate::{LookUp, Term};
use projection::Projection;
use table::{LARGEST_TABLE, Table, UNREACHABLE};

/// The most look-ups for one class of interchangeable movers.
const MOST_LOOK_UPS: usize = 128;
/// The most movers in one projection, apart from its context.
const LARGEST_GROUP: usize = 8;

pub struct Ladder<'s, 'w> {
    sketch: &'s Sketch<'w>,
    machine: &'s Machine<'w>,
    /// The movers that every projection keeps, because others move only when they push.
    context: Vec<usize>,
    /// The classes of movers that have something to say about the win, with one member's table.
    classes: Vec<(Vec<usize>, Table)>,
    /// Whether a move takes at most one of those movers elsewhere.
    adds_up: bool,
    censuses: Vec<Census>,
}

/// For each term: the movers of a table, and the sets of movers that are looked up in it.
pub struct Rung {
    terms: Vec<(Projection, Vec<Vec<usize>>, u32)>,
    group: usize,
    /// About how many states a search expands in the time that it takes to build.
    pub effort: u64,
}

impl<'s, 'w> Ladder<'s, 'w> {
    /// `None` if neither a mover alone nor a head count says anything about the win.
    pub fn new(
        sketch: &'s Sketch<'w>,
        machine: &'s Machine<'w>,
        budget: &Budget,
    ) -> Result<Option<Self>, Limit> {
        let units = 0..sketch.units.len();
        let context: Vec<_> =
            units.clone().filter(|&unit| sketch.units[unit].is_lone_pusher).take(1).collect();
        let others = units.filter(|unit| !context.contains(unit)).chunk_by(|&unit| sketch.units[unit].class);
        let classes: Vec<Vec<_>> = others.into_iter().map(|(_, class)| class.collect()).collect();
        let kinds: Vec<_> = classes.iter().map(|class| sketch.units[class[0]].kind).unique().collect();
        let adds_up = sketch
            .transitions
            .iter()
            .all(|each| kinds.iter().map(|&kind| each.relocations[kind]).sum::<i64>() <= 1);
        let mut ladder = Self {
            sketch,
            machine,
            context,
            classes: Vec::new(),
            adds_up,
            censuses: Census::all(sketch, machine),
        };
        for class in classes {
            let projection = ladder.projection(&class[..1]);
            let table = match (projection.size(sketch) <= LARGEST_TABLE / 16)
                .then(|| table::distances(sketch, &projection, budget))
            {
                None | Some(Err(Limit::Size)) => continue,
                Some(table) => table?,
            };
            // A class whose every place is as good as another only says what its context does.
            let of_context = ladder.projection(&[]).size(sketch) as usize;
            if table.chunks(of_context).map(|distances| distances.iter().min()).all_equal() {
                continue;
            }
            ladder.classes.push((class, table));
        }
        Ok((!ladder.classes.is_empty() || !ladder.censuses.is_empty()).then_some(ladder))
    }

    fn projection(&self, own: &[usize]) -> Projection {
        Projection {
            units: [&self.context, own].concat(),
            context: self.context.len(),
            is_partitioned: self.adds_up,
        }
    }

    /// From the weakest to the strongest.
    pub fn rungs(&self) -> Vec<Rung> {
        let mut rungs = Vec::<Rung>::new();
        for rung in (1..=LARGEST_GROUP).filter_map(|group| self.rung(group)) {
            let is_new =
                |last: &Rung| last.terms.iter().map(|term| &term.1).ne(rung.terms.iter().map(|term| &term.1));
            if rungs.last().is_none_or(is_new) {
                // A rung that is cheap to build is used in place of those below it.
                rungs.pop_if(|last| last.group > 1 && rung.effort < 1 << 14);
                rungs.push(rung);
            }
        }
        rungs
    }

    fn rung(&self, group: usize) -> Option<Rung> {
        let (lone, alike): (Vec<_>, Vec<_>) = self.classes.iter().partition(|(class, _)| class.len() == 1);
        let (mut terms, mut effort) = (Vec::new(), 0_u64);
        for (class, _) in alike {
            let size = group.min(class.len());
            let sets: Vec<_> = class.iter().copied().combinations(size).take(MOST_LOOK_UPS + 1).collect();
            let (projection, divisor) = (self.projection(&sets[0]), (sets.len() * size / class.len()) as u32);
            effort = effort.saturating_add(projection.size(self.sketch));
            terms.push((sets.len() <= MOST_LOOK_UPS).then_some((projection, sets, divisor))?);
        }
        for members in self.neighbourhoods(&lone, group) {
            let projection = self.projection(&members);
            // Such tables are built sooner, since the levels of a collection tend to share them.
            effort = effort.saturating_add(projection.size(self.sketch) / 128);
            terms.push((projection, vec![members], 1));
        }
        terms.iter().all(|(projection, ..)| projection.size(self.sketch) <= LARGEST_TABLE).then_some(Rung {
            terms,
            group,
            effort,
        })
    }

    /// Groups movers whose best places lie close together, since those get in each other's way.
    fn neighbourhoods(&self, lone: &[&(Vec<usize>, Table)], group: usize) -> Vec<Vec<usize>> {
        let best_place = |(class, table): &&(Vec<usize>, Table)| {
            let places = &self.sketch.units[class[0]].places;
            (places[table.iter().position_min().unwrap_or(0) / (table.len() / places.len())].0, class[0])
        };
        let (mut left, mut groups): (Vec<_>, _) =
            (lone.iter().map(best_place).sorted().collect(), Vec::new());
        while let Some(seed) = left.pop() {
            let mut members = vec![seed];
            while members.len() < group {
                let apart = |&((row, col), _): &((i64, i64), usize)| {
                    members.iter().map(|((r, c), _)| (row - r).pow(2) + (col - c).pow(2)).sum::<i64>()
                };
                let Some(nearest) = left.iter().rev().position_min_by_key(apart) else { break };
                members.push(left.remove(left.len() - 1 - nearest));
            }
            groups.push(members.into_iter().map(|(_, unit)| unit).sorted().collect());
        }
        groups
    }

    pub fn build(&self, rung: &Rung, budget: &Budget) -> Result<Estimate<'s, 'w>, Limit> {
        let mut terms = Vec::new();
        for (projection, sets, divisor) in &rung.terms {
            let known =
                self.classes.iter().find(|(class, _)| sets[0] == class[..1]).map(|(_, table)| table.clone());
            let table = known.map_or_else(|| table::distances(self.sketch, projection, budget), Ok)?;
            let look_ups = sets.iter().map(|set| LookUp { table: table.clone(), index: self.index(set) });
            match self.adds_up {
                true => terms.push(Term { look_ups: look_ups.collect(), divisor: *divisor }),
                false => terms.extend(look_ups.map(|each| Term { look_ups: vec![each], divisor: 1 })),
            }
        }
        let counted = self.censuses.iter().map(|census| {
            format!("how many `{}` must still go", self.machine.world.rules.kinds[census.kind].name)
        });
        let description = (!terms.is_empty())
            .then(|| self.describe(rung, &terms))
            .into_iter()
            .chain(counted)
            .join("; and ");
        Ok(Estimate {
            sketch: self.sketch,
            terms,
            adds_up: self.adds_up,
            censuses: self.censuses.clone(),
            width: self.machine.width(),
            description,
        })
    }

    fn index(&self, own: &[usize]) -> Vec<(usize, u32)> {
        let stride = |next: &mut u32, part: usize| {
            Some((part, std::mem::replace(next, *next * self.sketch.radices[part] as u32)))
        };
        self.projection(own).parts(self.sketch).into_iter().scan(1, stride).collect()
    }

    fn describe(&self, rung: &Rung, terms: &[Term]) -> String {
        let name = |&unit: &usize| {
            format!("`{}`", self.machine.world.rules.kinds[self.sketch.units[unit].kind].name)
        };
        let kinds = self.classes.iter().map(|(class, _)| name(&class[0])).unique().join(" and ");
        let who = match rung.terms.iter().map(|(_, sets, _)| sets[0].len()).max() {
            Some(1) => format!("each {kinds} alone"),
            most => format!("groups of up to {} {kinds}", most.unwrap_or(0)),
        };
        let company: String = self.context.iter().map(|unit| format!(" with {}", name(unit))).collect();
        let tables = terms
            .iter()
            .flat_map(|term| &term.look_ups)
            .map(|each| &each.table)
            .unique_by(|table| table.as_ptr());
        let (entries, dead) = tables.fold((0, false), |(entries, dead), table| {
            (entries + table.len(), dead || table.contains(&UNREACHABLE))
        });
        let how = if self.adds_up { "added up" } else { "the greatest of them" };
        let dead = if dead { "; where there is none, the state is dead" } else { "" };
        format!("the distances to a win of {who}{company}, {how}, from {entries} table entries{dead}")
    }
}
