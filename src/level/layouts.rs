//! Choosing among an input's layouts and letterings: the first that gives a valid level.

use super::{Draft, Reader};
use crate::budget::{Budget, Halt};
use crate::diagnostic::Diagnostic;

/// After so many levels running, a layout is kept while the text has its shape. Loading each twice would be slow.
const TRUSTED_STREAK: usize = 16;

/// How near a reading came to a valid level. The nearest has the most telling error.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    NoLevel,
    WrongShape,
    WrongGlyphs,
    WrongPieces,
    /// It breaks the requirement that starts at this offset.
    Unmet(usize),
    /// It is valid, but what follows it is not.
    Doubtful,
    Valid,
}

impl Fit {
    pub(super) fn of(error: &Diagnostic) -> Self {
        match error.code {
            "invalid-level" => Self::Unmet(error.labels.last().map_or(0, |(span, _)| span.range.start)),
            "piece-count" | "mover-size" | "level-setup" | "ambiguous-glyph" => Self::WrongPieces,
            _ => Self::WrongGlyphs,
        }
    }
}

impl Draft {
    fn fit(&self) -> Fit {
        match self.load(&Budget::default()) {
            // Text that is plainly JSON has no other reading.
            Err(Halt::Invalid(error))
                if self.parts.is_err()
                    && ["bad-json", "unknown-glyph", "row-length"].contains(&error.code) =>
            {
                Fit::Unmet(usize::MAX)
            }
            _ if self.parts.is_err() => Fit::WrongShape,
            Err(Halt::Invalid(error)) => Fit::of(&error),
            Ok(_) | Err(Halt::Limit(_)) => Fit::Valid,
        }
    }
}

impl Reader<'_> {
    pub(super) fn level_in_any_layout(&mut self) -> Option<Draft> {
        let (usual, is_first) = (self.layout, self.found == 0);
        let layouts = &self.rules.input.layouts;
        if layouts.len() == 1 || (!is_first && !usual.once.is_empty()) {
            return self.level();
        }
        let others = layouts
            .iter()
            .filter(|&other| !std::ptr::eq(other, usual) && (is_first || other.once.is_empty()));
        let mut best: Option<(Fit, Self, Option<Draft>)> = None;
        for layout in std::iter::once(usual).chain(others) {
            let (mut reader, is_usual) = (self.clone(), best.is_none());
            (reader.layout, reader.streak) = (layout, if is_usual { self.streak + 1 } else { 1 });
            let draft = reader.level();
            let fit = match &draft {
                None => Fit::NoLevel,
                Some(draft) if reader.streak > TRUSTED_STREAK && draft.parts.is_ok() => Fit::Valid,
                Some(draft) => draft.fit(),
            };
            let rival = best.as_ref().map(|&(fit, ..)| fit);
            let fit = match (fit, rival) {
                (Fit::Valid, _) if is_first && !reader.keeps_count() => Fit::Doubtful,
                // One row of a faulty board may be a whole small board.
                (Fit::Valid, Some(rival)) if !reader.goes_on_well() => {
                    if rival <= Fit::WrongGlyphs {
                        Fit::Doubtful
                    } else {
                        continue;
                    }
                }
                (fit, Some(Fit::NoLevel)) if fit != Fit::Valid => continue,
                // A bad level among good ones most likely has their layout.
                (fit, Some(rival)) if fit != Fit::Valid && !is_first && rival >= Fit::WrongPieces => continue,
                _ => fit,
            };
            if rival.is_none_or(|rival| fit > rival) {
                best = Some((fit, reader, draft));
            }
            if fit == Fit::Valid {
                break;
            }
        }
        let (_, reader, draft) = best.expect("the usual layout was tried");
        *self = reader;
        draft
    }

    /// Whether the text holds as many levels as it says, if it says. Otherwise the number may be something else.
    fn keeps_count(&self) -> bool {
        let mut ahead = self.clone();
        self.layout.count.is_none() || std::iter::from_fn(|| ahead.level()).all(|draft| draft.parts.is_ok())
    }

    /// Whether a paragraph ends here, or else goes on in the same layout.
    fn goes_on_well(&self) -> bool {
        let mut ahead = self.clone();
        self.line().is_none_or(|line| line.is_blank() || self.is_note(line, self.first_item(), None))
            || (0..2).map_while(|_| ahead.level()).any(|draft| draft.fit() == Fit::Valid)
    }
}
