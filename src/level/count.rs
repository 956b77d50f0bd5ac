//! Holding a file to the number of levels that it starts with.

use super::{Draft, counted};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{COLS, Domain, Drawing, Expr, ExprKind, InputItem, NumberId, ROWS, Rules, Setup};

pub struct LevelCount {
    /// The numbers that may be the count. None, once a level could not be told from the next.
    candidates: Vec<NumberId>,
    stated: Vec<(i64, Span)>,
    found: i64,
}

impl LevelCount {
    pub fn new(rules: &Rules) -> Self {
        let unchecked = if rules.input.layout().count.is_some() { Vec::new() } else { unread_numbers(rules) };
        Self { candidates: unchecked, stated: Vec::new(), found: 0 }
    }

    pub fn note(&mut self, draft: &Draft) {
        self.stated = self.candidates.iter().filter_map(|&id| draft.written_number(id)).collect();
        self.candidates.truncate(self.stated.len());
        self.found += 1;
    }

    /// For when all the file's levels have been noted.
    pub fn warning(&self) -> Option<Diagnostic> {
        let (stated, place) = self.stated.first()?;
        self.stated.iter().all(|&(stated, _)| stated != self.found).then(|| {
            let message =
                format!("The file promises {}, but holds {}.", counted(*stated, "level"), self.found);
            Diagnostic::warning("level-count", message)
                .with_label(place, "no rule reads this, so it is taken for the number of levels")
                .with_help(
                    "See whether the file is whole, and mend the number. Every level is read either way.",
                )
        })
    }
}

/// The numbers that may be how many levels follow: the one that is said to be, or else those that no rule reads.
pub fn unread_numbers(rules: &Rules) -> Vec<NumberId> {
    if let Some(count) = rules.input.layout().count {
        return vec![count];
    }
    let mut unread = rules.input.layout().once.clone();
    unread.retain(|id| ![ROWS, COLS].contains(id));
    walk_meaning(rules, &mut |expr| {
        unread.retain(|&id| !matches!(expr.kind, ExprKind::Number(read) if read == id))
    });
    unread
}

/// Calls `visit` on every expression that gives a level its meaning.
pub fn walk_meaning<'a>(rules: &'a Rules, visit: &mut impl FnMut(&'a Expr)) {
    rules.walk_exprs(visit);
    let mut more = vec![&rules.answer];
    more.extend(rules.constants.iter().map(|constant| &constant.value));
    more.extend(rules.requirements.iter().map(|requirement| &requirement.condition));
    more.extend(rules.measures.iter().filter_map(|measure| measure.limit.as_ref()));
    let counts = rules.tiles.iter().map(|tile| &tile.count).chain(rules.kinds.iter().map(|kind| &kind.count));
    more.extend(counts.flatten().flat_map(|count| [&count.least, &count.most]));
    for variable in &rules.variables {
        more.push(&variable.initial);
        if let Domain::Range(least, most) = &variable.domain {
            more.extend([least, most]);
        }
    }
    for step in &rules.setup {
        if let Setup::Place { cells: set, .. } | Setup::Mark { movers: set, .. } = step {
            more.push(set);
        } else if let Setup::Table(table) = step {
            more.push(&table.value);
        }
    }
    for item in rules.input.layout().items() {
        more.extend(item.drawing().into_iter().flat_map(Drawing::sizes));
        match item {
            InputItem::Places(list) => more.push(&list.count),
            InputItem::List(list) => more.extend(&list.count),
            _ => {}
        }
    }
    more.into_iter().for_each(|expr| expr.walk(visit));
}
