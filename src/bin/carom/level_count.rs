//! Holding a file to the number of levels that it starts with.

use super::output;
use carom::diagnostic::{Diagnostic, Span};
use carom::generate::unread_numbers;
use carom::level::{Draft, counted};
use carom::rules::{NumberId, Rules};

pub struct LevelCount {
    /// The numbers that may be the count. None, once a level could not be told from the next.
    candidates: Vec<NumberId>,
    stated: Vec<(i64, Span)>,
    found: i64,
}

impl LevelCount {
    pub fn new(rules: &Rules) -> Self {
        Self { candidates: unread_numbers(rules), stated: Vec::new(), found: 0 }
    }

    pub fn note(&mut self, draft: &Draft) {
        self.stated = self.candidates.iter().filter_map(|&id| draft.written_number(id)).collect();
        self.candidates.truncate(self.stated.len());
        self.found += 1;
    }

    /// For when all the file's levels have been noted.
    pub fn warning(self) -> Option<Diagnostic> {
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

    /// A file's levels, with any warning reported after the last.
    pub fn over(self, mut drafts: impl Iterator<Item = Draft>) -> impl Iterator<Item = Draft> {
        let mut count = Some(self);
        std::iter::from_fn(move || {
            let draft = drafts.next();
            match &draft {
                Some(draft) => count.as_mut()?.note(draft),
                None => output::report(&count.take()?.warning()?),
            }
            draft
        })
    }
}
