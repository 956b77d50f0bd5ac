//! A heuristic in plain words.

use itertools::Itertools;

use super::lookup::Term;
use super::pdb::UNREACHABLE;
use super::{PatternCollection, PdbBuilder, PdbHeuristic};
use crate::rules::KindId;

impl PdbBuilder<'_, '_> {
    pub(super) fn describe(&self, collection: &PatternCollection, estimate: &PdbHeuristic) -> String {
        let counted = self
            .countings
            .iter()
            .map(|counting| format!("how many {} must still go", self.name(counting.kind)));
        (estimate.terms().next())
            .map(|_| self.describe_tables(collection, estimate))
            .into_iter()
            .chain(counted)
            .join("; and ")
    }

    fn name(&self, kind: KindId) -> String {
        format!("`{}`", self.machine.world.rules.kinds[kind].name)
    }

    fn describe_tables(&self, collection: &PatternCollection, estimate: &PdbHeuristic) -> String {
        let name = |&unit: &usize| match self.task.gap {
            Some(gap) if gap == unit => "the gap".into(),
            _ => self.name(self.task.units[unit].kind),
        };
        let kinds = self.classes.iter().map(|class| name(&class.units[0])).unique().join(" and ");
        let who = match collection.largest_group() {
            1 => format!("each {kinds} alone"),
            most => format!("groups of up to {most} {kinds}"),
        };
        let company: String = self.context.iter().map(|unit| format!(" with {}", name(unit))).collect();
        let (mut tables, mut entries, mut matched) = (Vec::new(), 0, "");
        for term in estimate.terms() {
            match term {
                Term::Total { look_ups, .. } | Term::Greatest(look_ups) => {
                    tables.extend(look_ups.iter().map(|(table, _)| table))
                }
                Term::Matched(matching, _) => {
                    (entries, matched) = (entries + matching.entries(), ", or matched to goals")
                }
            }
        }
        entries += tables.iter().unique_by(|table| table.as_ptr()).map(|table| table.len()).sum::<usize>();
        let how = match collection.partitions.len() {
            _ if estimate.shares.is_empty() => "the greatest of them".into(),
            _ if !estimate.wholes.is_empty() => {
                "added up without the walking, or the greatest with it".into()
            }
            0 | 1 => "added up".into(),
            ways => format!("added up, in the best of {ways} groupings"),
        };
        let may_be_dead = self.classes.iter().any(|class| {
            let of_context = self.projection(&[]).size(self.task) as usize;
            class
                .table
                .chunks(of_context)
                .any(|distances| distances.iter().all(|&distance| distance == UNREACHABLE))
        });
        let dead = if may_be_dead { "; where there is none, the state is dead" } else { "" };
        format!(
            "the distances to a win of {who}{company}, {how}{matched}, from {entries} table entries{dead}"
        )
    }
}
