//! Filling in a distribution from sample levels.

use std::ops::RangeInclusive;

use super::Distribution;
use super::editable::EditableLevel;
use super::stock::{Amount, Stock};
use crate::rules::{COLS, FaceId, Hint, Piece, ROWS};

/// A tile of which no sample has more is counted. Any other has a share of the cells.
const FEW: i64 = 4;
/// The longest side that is taken over from a rule file's own levels, unless all are longer.
const HANDY_SIDE: i64 = 10;

pub(super) fn span(values: impl Iterator<Item = i64> + Clone) -> RangeInclusive<i64> {
    values.clone().min().unwrap_or(0)..=values.max().unwrap_or(0)
}

impl Distribution {
    /// With `closely`, the samples override the hints. Without, they are loose examples of what the hints leave open.
    pub(super) fn learn(&mut self, closely: bool) {
        if self.samples.is_empty() {
            return;
        }
        let is_hinted = |test: fn(&Hint) -> bool| self.rules.notes.hints.iter().any(test);
        let (has_border, has_fences) = (
            is_hinted(|hint| matches!(hint, Hint::Border(_))),
            is_hinted(|hint| matches!(hint, Hint::Fences(_))),
        );
        let has_sides = [ROWS, COLS].into_iter().any(|id| self.is_hinted(id));
        for id in 0..self.numbers.len() {
            let (least, most) = span(self.samples.iter().map(|sample| sample.numbers[id])).into_inner();
            let is_open = !self.is_hinted(id);
            if closely || (is_open && !self.is_size(id)) {
                self.numbers[id] = least..=most;
            } else if is_open && self.sizing.contains(&id) && !has_sides {
                self.numbers[id] = least..=most.min(HANDY_SIDE).max(*self.numbers[id].end()).max(least);
            }
        }
        if !has_border {
            self.border = self.common_border().or(self.border);
        }
        self.learn_fences(closely || !has_fences);
        self.stocks = self.stocks.iter().map(|stock| self.learned(stock, closely)).collect();
        let seen: Vec<_> =
            self.ground.iter().copied().filter(|&face| self.is_seen(Piece::Face(face))).collect();
        if closely && !seen.is_empty() {
            self.ground = seen;
        }
    }

    fn is_seen(&self, piece: Piece) -> bool {
        self.samples.iter().any(|sample| match piece {
            Piece::Face(face) => sample.spots().any(|spot| sample.face(spot) == face),
            Piece::Mover(kind, glyph) => {
                sample.tokens.iter().any(|token| (token.kind, token.glyph) == (kind, glyph))
            }
        })
    }

    fn common_border(&self) -> Option<FaceId> {
        let outermost = |sample: &EditableLevel| {
            let spots = sample.spots().filter(|&spot| sample.is_outermost(self.rules.ways, spot));
            spots.map(|spot| sample.face(spot)).collect::<Vec<_>>()
        };
        let faces: Vec<_> = self.samples.iter().flat_map(outermost).collect();
        faces
            .first()
            .copied()
            .filter(|&first| !self.is_ground(first) && faces.iter().all(|&face| face == first))
    }

    fn learn_fences(&mut self, with_share: bool) {
        let Some(share) = self.fences else { return };
        let places = || {
            self.samples.iter().flat_map(|sample| {
                sample.fence_places().map(|(place, is_frame)| (is_frame, sample.fences.contains(&place)))
            })
        };
        let inner: Vec<_> =
            places().filter(|(is_frame, _)| !is_frame).map(|(_, is_fenced)| i64::from(is_fenced)).collect();
        self.is_framed = places().all(|(is_frame, is_fenced)| is_fenced || !is_frame);
        self.fences = Some(if with_share { percent(inner.iter().sum(), inner.len()) } else { share });
    }

    fn learned(&self, stock: &Stock, closely: bool) -> Stock {
        let mut stock = stock.clone();
        let found: Vec<_> = (self.samples.iter().map(|sample| (sample, self.interior(sample))))
            .map(|(sample, interior)| (stock.count(sample, &interior), interior.len()))
            .collect();
        let (least, most) = span(found.iter().map(|&(count, _)| count)).into_inner();
        let share =
            percent(found.iter().map(|&(count, _)| count).sum(), found.iter().map(|&(_, cells)| cells).sum());
        let is_counted = stock.is_of_movers() || most <= FEW || (least == most && found.len() > 1);
        stock.amount = match stock.amount {
            Amount::Stated(ends) if !closely || !is_counted => Amount::Stated(ends),
            _ if closely && is_counted => Amount::Count(least..=most),
            _ if closely => Amount::Share(share),
            Amount::Open if stock.is_of_movers() && most > 0 => Amount::Count(least.min(2)..=most.max(3)),
            Amount::Open if !is_counted => Amount::Share(share),
            amount => amount,
        };
        let has_meaning = |piece: &Piece| !matches!(*piece, Piece::Mover(kind, _) if self.rules.kinds[kind].glyph_field.is_none());
        let seen: Vec<_> = stock
            .pieces
            .iter()
            .copied()
            .filter(|piece| !has_meaning(piece) || self.is_seen(*piece))
            .collect();
        if closely && !seen.is_empty() {
            stock.usual = seen;
        }
        stock
    }
}

/// Rounds up, so that only nothing is 0%.
fn percent(part: i64, whole: usize) -> i64 {
    (100 * part as usize).div_ceil(whole.max(1)) as i64
}
