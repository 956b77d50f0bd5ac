//! Lower bounds and dead states, derived from the rules by projection.
//!
//! The bounds form a ladder. Its first rung follows each mover alone; higher ones follow several at
//! once, and so see them get in each other's way. Every rung is consistent: no move lowers it by more
//! than the move costs.

mod census;
mod describe;
mod estimate;
mod matching;
mod outward;
mod projection;
mod rungs;
mod shelf;
mod space;
mod symmetry;
mod table;
#[cfg(test)]
mod tests;

pub use estimate::Estimate;
pub use rungs::Rung;
pub use shelf::SharedTables;

use std::sync::Arc;

use itertools::Itertools;

use crate::budget::{Budget, Limit};
use crate::compile::{Machine, Pass, Sketch, check};
use census::Census;
use estimate::{Index, Term};
use matching::Matching;
use projection::Projection;
use rungs::Group;
use shelf::Shelf;
use table::{LARGEST_TABLE, Table};

pub struct Ladder<'s, 'w> {
    sketch: &'s Sketch<'w>,
    machine: &'s Machine<'w>,
    shelf: Arc<Shelf>,
    /// What every projection keeps, because movers go only where it lets them: a lone pusher, and a gap.
    context: Vec<usize>,
    classes: Vec<Class>,
    /// Whether a move takes at most one of the classes' movers elsewhere.
    adds_up: bool,
    censuses: Vec<Census>,
}

/// Interchangeable movers that have something to say about the win, and the table of one alone.
struct Class {
    units: Vec<usize>,
    table: Table,
}

impl<'s, 'w> Ladder<'s, 'w> {
    /// `None` if neither a mover alone nor a head count says anything about the win.
    pub fn new(
        sketch: &'s Sketch<'w>,
        machine: &'s Machine<'w>,
        shared: &SharedTables,
        budget: &Budget,
    ) -> Result<Option<Self>, Limit> {
        let units = 0..sketch.units.len();
        let pusher = units.clone().find(|&unit| sketch.units[unit].is_lone_pusher);
        let context: Vec<_> = sketch.gap.into_iter().chain(pusher).collect();
        let others = units.filter(|unit| !context.contains(unit)).chunk_by(|&unit| sketch.units[unit].class);
        let classes: Vec<Vec<_>> = others.into_iter().map(|(_, class)| class.collect()).collect();
        let kinds: Vec<_> = classes.iter().map(|class| sketch.units[class[0]].kind).unique().collect();
        let adds_up = sketch
            .transitions
            .iter()
            .all(|each| kinds.iter().map(|&kind| each.relocations[kind]).sum::<i64>() <= 1);
        let (shelf, passes) = (Shelf::of(sketch, shared), &machine.passes);
        let censuses = passes.decide(Pass::Counting, || {
            let all = Census::all(sketch, machine);
            check(!all.is_empty(), "no win needs fewer of a kind of which a move removes at most one")?;
            Ok((all, || "a win needs fewer movers, and a move removes at most one".into()))
        });
        let censuses = censuses.unwrap_or_default();
        let mut ladder = Self { sketch, machine, shelf, context, classes: Vec::new(), adds_up, censuses };
        for units in classes.into_iter().filter(|_| passes.allows(Pass::PatternDatabases)) {
            let is_small = ladder.projection(&units[..1]).size(sketch) <= LARGEST_TABLE / 16;
            let table = match is_small.then(|| ladder.table(&units[..1], budget)) {
                None | Some(Err(Limit::Size(..))) => continue,
                Some(table) => table?,
            };
            // A class whose every place is as good as another only says what its context does.
            let of_context = ladder.projection(&[]).size(sketch) as usize;
            if !table.chunks(of_context).map(|distances| distances.iter().min()).all_equal() {
                ladder.classes.push(Class { units, table });
            }
        }
        passes.decide(Pass::PatternDatabases, || {
            let count = ladder.classes.len();
            check(count > 0, "no mover's place alone says anything of the win")?;
            Ok(((), move || format!("the places of {count} classes of mover bear on the win")))
        });
        Ok((!ladder.classes.is_empty() || !ladder.censuses.is_empty()).then_some(ladder))
    }

    /// The memory that the tables built so far take.
    pub fn bytes(&self) -> u64 {
        self.shelf.bytes()
    }

    fn projection(&self, own: &[usize]) -> Projection {
        Projection {
            units: [&self.context, own].concat(),
            context: self.context.len(),
            is_partitioned: self.adds_up,
        }
    }

    fn table(&self, own: &[usize], budget: &Budget) -> Result<Table, Limit> {
        self.shelf.table(self.sketch, &self.projection(own), budget)
    }

    fn index(&self, own: &[usize]) -> Index {
        let stride = |next: &mut u32, part: usize| {
            Some((part, std::mem::replace(next, *next * self.sketch.radices[part] as u32)))
        };
        self.projection(own).parts(self.sketch).into_iter().scan(1, stride).collect()
    }

    /// Given the keys of the starts and the cost proven of them, it leaves out what adds nothing to that.
    pub fn build(
        &self,
        rung: &Rung,
        so_far: Option<(&[u64], u64)>,
        budget: &Budget,
    ) -> Result<Estimate<'s, 'w>, Limit> {
        let mut shares = Vec::new();
        for groups in &rung.alike {
            let (table, members) =
                (self.table(&groups[0], budget)?, groups.concat().into_iter().unique().collect_vec());
            let look_ups = groups.iter().map(|group| (Arc::clone(&table), self.index(group))).collect();
            let mut terms = self.terms(look_ups, (groups.len() * groups[0].len() / members.len()) as u32);
            if rung.matches && groups.len() > 1 {
                let matching =
                    Matching::new(self.sketch, &self.projection(&members[..1]), members.len(), budget)?;
                let movers = members.iter().map(|&unit| self.index(&[unit])).collect();
                terms.extend(matching.map(|matching| Term::Matched(matching.into(), movers)));
            }
            shares.push(terms);
        }
        let mut of_the_rest = Vec::new();
        for groups in &rung.partitions {
            let look_up = |group: &Group| Ok::<_, Limit>((self.table(group, budget)?, self.index(group)));
            of_the_rest.extend(self.terms(groups.iter().map(look_up).collect::<Result<_, _>>()?, 1));
        }
        shares.extend(Some(of_the_rest).filter(|terms| !terms.is_empty()));
        if !self.adds_up && !shares.is_empty() {
            shares = vec![shares.into_iter().flatten().collect()];
        }
        let mut estimate = Estimate {
            sketch: self.sketch,
            description: String::new(),
            shares,
            censuses: self.censuses.clone(),
            width: self.machine.width(),
            shift: self.machine.first_measure_shift(),
        };
        so_far.into_iter().for_each(|(starts, proven)| estimate.drop_idle_matchings(starts, proven));
        Ok(Estimate { description: self.describe(rung, &estimate.shares), ..estimate })
    }

    /// One term if the look-ups add up, and otherwise one for each.
    fn terms(&self, look_ups: Vec<(Table, Index)>, divisor: u32) -> Vec<Term> {
        match self.adds_up {
            true => vec![Term::Total { look_ups, divisor }],
            false => {
                look_ups.into_iter().map(|each| Term::Total { look_ups: vec![each], divisor: 1 }).collect()
            }
        }
    }
}
