//! Pattern selection: which movers are followed together, in each pattern collection.

use itertools::Itertools;

use super::pdb::LARGEST_TABLE;
use super::{Class, PdbBuilder};

/// The most look-ups for one class of interchangeable movers.
const MAX_LOOK_UPS: usize = 128;
/// The most movers in one projection, apart from its context.
const LARGEST_GROUP: usize = 8;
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

    fn collection(&self, group: usize, levels: usize) -> Option<PatternCollection> {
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
        let size = |group: &Pattern| {
            Some(self.projection(group).size(self.task)).filter(|&size| size <= LARGEST_TABLE)
        };
        let own: u64 = alike.iter().map(|groups| size(&groups[0])).sum::<Option<_>>()?;
        // The levels of a collection tend to share these tables.
        let shared: u64 = partitions.iter().flatten().unique().map(size).sum::<Option<_>>()?;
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
        let (mut left, mut groups): (Vec<_>, Vec<Pattern>) =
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
        groups.sort_unstable();
        groups
    }
}
