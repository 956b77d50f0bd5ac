//! Pattern selection: which movers are followed together, in each pattern collection.

use itertools::Itertools;

use super::pdb::LARGEST_TABLE;
use super::product::LARGEST_PRODUCT;
use super::{Class, PdbBuilder};

/// The most look-ups for one class of interchangeable movers.
const MAX_LOOK_UPS: usize = 128;
/// The most movers in one projection, apart from its context.
const LARGEST_GROUP: usize = 8;
/// The most movers from which a group is grown on trial.
const MAX_SEEDS: usize = 16;
/// A pattern collection that takes less effort is used in place of those below it.
const SLIGHT_EFFORT: u64 = 1 << 14;

/// About how many states a search expands before a matching is tried.
const MATCHING_EFFORT: u64 = 1 << 16;

/// Movers that are followed together, as units of the factored task.
pub type Pattern = Vec<usize>;

#[derive(Clone)]
pub struct PatternCollection {
    /// For each class of interchangeable movers, all its groups of one size. They share a table.
    pub alike: Vec<Vec<Pattern>>,
    /// Some ways to split the other movers into groups.
    pub partitions: Vec<Vec<Pattern>>,
    /// Whether to try matching interchangeable movers to goals as well.
    pub matches: bool,
    /// About how many states a search expands in the time that it takes to build.
    pub effort: u64,
}

impl PatternCollection {
    pub fn largest_group(&self) -> usize {
        self.alike.iter().chain(&self.partitions).flatten().map(Vec::len).max().unwrap_or(0)
    }
}

impl PdbBuilder<'_, '_> {
    /// From the weakest to the strongest, for one of so many levels.
    pub fn collections(&self, levels: usize) -> Vec<PatternCollection> {
        let mut collections = Vec::<PatternCollection>::new();
        for collection in (1..=LARGEST_GROUP).filter_map(|group| self.collection(group, levels)) {
            if collections.last().is_none_or(|last| last.largest_group() < collection.largest_group()) {
                collections.pop_if(|last| last.largest_group() > 1 && collection.effort < SLIGHT_EFFORT);
                collections.push(collection);
            }
        }
        if let Some(last) =
            collections.last().filter(|last| last.effort < MATCHING_EFFORT && self.can_match(last))
        {
            collections.push(PatternCollection { effort: MATCHING_EFFORT, ..last.clone() });
        }
        for collection in collections.iter_mut().skip(1) {
            collection.matches = collection.effort >= MATCHING_EFFORT && self.can_match(collection);
        }
        collections
    }

    /// A table of a whole class has nothing to gain from a matching.
    pub(super) fn can_match(&self, collection: &PatternCollection) -> bool {
        self.is_additive && collection.alike.iter().any(|groups| groups.len() > 1)
    }

    pub(super) fn collection(&self, group: usize, levels: usize) -> Option<PatternCollection> {
        let (lone, alike): (Vec<_>, Vec<_>) = self.classes.iter().partition(|class| class.units.len() == 1);
        let groups_of = |class: &&Class| {
            let groups = class.units.iter().copied().combinations(group.min(class.units.len()));
            Some(groups.take(MAX_LOOK_UPS + 1).collect_vec()).filter(|groups| groups.len() <= MAX_LOOK_UPS)
        };
        let alike: Vec<_> = alike.iter().map(groups_of).collect::<Option<_>>()?;
        let by_rows_and_by_columns = [false, true].into_iter().filter(|_| !lone.is_empty());
        let partitions = by_rows_and_by_columns
            .map(|turned| self.neighbourhoods(&lone, group, turned))
            .unique()
            .collect_vec();
        let cost = |group: &Pattern| {
            let (largest, ease) =
                if self.sliders_of(group).is_some() { (LARGEST_PRODUCT, 4) } else { (LARGEST_TABLE, 1) };
            Some(self.projection(group).size(self.task))
                .filter(|&size| size <= largest)
                .map(|size| size / ease)
        };
        let own: u64 = alike.iter().map(|groups| cost(&groups[0])).sum::<Option<_>>()?;
        // The levels of a collection tend to share these tables.
        let tabled = partitions.iter().flatten().map(|group| self.served_by(group).0).unique();
        let shared: u64 = tabled.map(|group| cost(&group)).sum::<Option<_>>()?;
        let effort = own + shared / 16 / levels.clamp(1, 128) as u64;
        Some(PatternCollection { alike, partitions, matches: false, effort })
    }

    /// Groups movers whose best places lie close together, since those get in each other's way.
    fn neighbourhoods(&self, lone: &[&Class], group: usize, turned: bool) -> Vec<Pattern> {
        let best_place = |Class { units, table }: &&Class| {
            let places = &self.task.units[units[0]].places;
            let (row, col) =
                places[table.iter().position_min().unwrap_or(0) / (table.len() / places.len())].0;
            (if turned { (col, row) } else { (row, col) }, units[0])
        };
        let places = lone.iter().map(best_place).sorted().collect_vec();
        let ways = [1, places.len().min(MAX_SEEDS)].map(|seeds| clusters(places.clone(), group, seeds));
        let best = ways.into_iter().min_by_key(|groups| groups.iter().map(|each| spread(each)).sum::<i64>());
        let units = |members: Vec<Placed>| members.into_iter().map(|(_, unit)| unit).sorted().collect();
        best.into_iter().flatten().map(units).sorted().collect()
    }
}

/// A row and column, and a unit.
type Placed = ((i64, i64), usize);

fn apart(&((row, col), _): &Placed, others: &[Placed]) -> i64 {
    others.iter().map(|((r, c), _)| (row - r).pow(2) + (col - c).pow(2)).sum()
}

fn spread(members: &[Placed]) -> i64 {
    members.iter().map(|member| apart(member, members)).sum()
}

/// Takes out one group after another: the tightest of those that grow from so many of the last places.
fn clusters(mut left: Vec<Placed>, size: usize, seeds: usize) -> Vec<Vec<Placed>> {
    let grown = |mut left: Vec<Placed>, seed: usize| {
        let mut members = vec![left.remove(seed)];
        while members.len() < size
            && let Some(nearest) = left.iter().rev().position_min_by_key(|each| apart(each, &members))
        {
            members.push(left.remove(left.len() - 1 - nearest));
        }
        (members, left)
    };
    let take = || {
        let tries = (0..left.len()).rev().take(seeds).map(|seed| grown(left.clone(), seed));
        let (members, rest) = tries.min_by_key(|(members, _)| spread(members))?;
        left = rest;
        Some(members)
    };
    std::iter::from_fn(take).collect()
}
