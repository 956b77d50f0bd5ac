//! Where a level's time and state bits go, by line of the rule file.
//!
//! Time is the scalar executor's count of its work on a sample of states, whichever executor searches. A program of the
//! vector executor shares its instructions among lines, so it has no such account.

use std::collections::BTreeMap;

use super::choice::sample;
use super::{Executor, Machine, Settings, Tier};
use crate::budget::{Budget, Limit};
use crate::diagnostic::Span;
use crate::rules::{Place, Rules, StmtKind};
use crate::world::Position;

const SAMPLE: usize = 512;

/// What one line of a rule file costs.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct LineCost {
    /// The name of the rule file, which may be an import.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// The line as written.
    pub text: String,
    /// Its share of the work of making moves, from 0 to 1.
    pub time: f64,
    /// The bits of a state that it accounts for.
    pub bits: u32,
}

impl Machine<'_> {
    /// The dearest line comes first.
    pub fn profile(
        &self,
        drawn: &Position,
        settings: Settings,
        budget: &Budget,
    ) -> Result<Vec<LineCost>, Limit> {
        let settings = Settings { preferred: Some(Tier::Scalar), ..settings };
        let machine = Machine::compile(self.world, drawn, self.purpose, settings, budget)?;
        let work = match &machine.executor {
            Executor::Scalar(scalar) => {
                scalar.profile(&sample(&machine, settings.starts, SAMPLE, budget)?.0, budget)?
            }
            Executor::Vector(_) | Executor::Simulator(_) => Vec::new(),
        };
        let (total, mut lines) =
            (work.iter().map(|each| each.1).sum::<u64>(), BTreeMap::<_, (u64, LineCost)>::new());
        let layout = self.describe_layout();
        let bits = layout.iter().map(|(name, bits)| (owner_of(&self.world.rules, name), 0, *bits));
        for (span, work, bits) in work.iter().map(|(span, work)| (span, *work, 0)).chain(bits) {
            let (file, line) = (span.source.name.clone(), span.line_and_column().0);
            let (sum, cost) = lines.entry((file.clone(), line)).or_insert_with(|| {
                let text = span.source.text.lines().nth(line - 1).unwrap_or_default().trim().into();
                (0, LineCost { file, line, text, ..LineCost::default() })
            });
            (*sum, cost.bits) = (*sum + work, cost.bits + bits);
            cost.time = *sum as f64 / total.max(1) as f64;
        }
        let mut lines: Vec<_> =
            lines.into_values().filter(|(work, cost)| *work > 0 || cost.bits > 0).collect();
        lines.sort_by_key(|(work, cost)| std::cmp::Reverse((*work, cost.bits)));
        Ok(lines.into_iter().map(|(_, cost)| cost).collect())
    }
}

/// The declaration or statement that puts a part of the layout in the state.
fn owner_of<'r>(rules: &'r Rules, part: &str) -> &'r Span {
    let kinds = rules.kinds.iter().map(|kind| (&*kind.name, &kind.span));
    let variables = rules.variables.iter().map(|variable| (&*variable.name, &variable.span));
    let limits =
        rules.measures.iter().filter_map(|measure| Some((&*measure.name, &measure.limit.as_ref()?.span)));
    let mut named: Vec<_> = kinds.chain(variables).chain(limits).collect();
    named.extend(rules.after_move.first().map(|stmt| ("clock", &stmt.span)));
    rules.walk_stmts(&mut |stmt| {
        let paints = matches!(stmt.kind, StmtKind::Paint { .. } | StmtKind::Assign(Place::FaceValue(..), _));
        named.extend(paints.then_some(("tiles", &stmt.span)));
    });
    named.into_iter().find(|each| each.0 == part).map_or(rules.any_place(), |each| each.1)
}
