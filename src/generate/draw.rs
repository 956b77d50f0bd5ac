//! Drawing an editable level at random.

use super::Distribution;
use super::editable::{EditableLevel, Spot, Token};
use super::random::Random;
use super::stock::{Amount, Stock};
use crate::rules::{InputItem, Piece, Ways};
use crate::world::Picture;

/// How many places are tried for a thing of several cells.
const TRIES: usize = 24;
/// So many glyphs are more than an alphabet has.
const LARGE_PACK: usize = 64;

/// An editable level being drawn.
struct Canvas<'a> {
    distribution: &'a Distribution,
    random: &'a mut Random,
    editable: EditableLevel,
    /// The cells on which nothing is drawn yet, shuffled.
    free: Vec<Spot>,
}

/// How a random level departs from the usual.
#[derive(Clone, Copy)]
pub struct Manner {
    /// The part of each size's range that is used: two ends, from 0 to 100.
    pub sizes: (i64, i64),
    /// Whether one of the strewn tiles takes most of the cells, whatever its share.
    pub is_crowded: bool,
}

impl Manner {
    pub const USUAL: Self = Self { sizes: (0, 100), is_crowded: false };
    /// Long solutions need room.
    pub const ROOMY: Self = Self { sizes: (50, 100), ..Self::USUAL };
}

impl Distribution {
    pub(super) fn draw(&self, random: &mut Random, manner: Manner) -> Option<EditableLevel> {
        let numbers = self.numbers.iter().enumerate().map(|(id, range)| {
            let (least, most) = range.clone().into_inner();
            let (from, to) = if self.sizing.contains(&id) { manner.sizes } else { Manner::USUAL.sizes };
            let part =
                |percent: i64| (u128::from(most.abs_diff(least)) * percent as u128).div_ceil(100) as u64;
            random.within(least.saturating_add_unsigned(part(from))..=least.saturating_add_unsigned(part(to)))
        });
        let numbers = numbers.collect();
        self.draw_with(random, numbers, manner.is_crowded)
    }

    pub(super) fn draw_with(
        &self,
        random: &mut Random,
        numbers: Vec<i64>,
        is_crowded: bool,
    ) -> Option<EditableLevel> {
        let mut editable = self.blank(numbers)?;
        self.enclose(&mut editable);
        let mut free = self.interior(&editable);
        for &spot in &free {
            editable.paint(spot, *random.pick(&self.ground)?);
        }
        random.shuffle(&mut free);
        let (inside, cells) = (free.clone(), free.len() as i64);
        let mut canvas = Canvas { distribution: self, random, editable, free };
        // What must be there goes first, and of that, what is hard to fit. A whole makes up what its parts leave.
        let mut stocks: Vec<_> = self.stocks.iter().collect();
        stocks.sort_by_key(|stock| match stock.amount {
            _ if !stock.parts.is_empty() => (3, false),
            Amount::Stated(_) => (0, !stock.is_of_movers()),
            Amount::Count(_) => (1, stock.is_of_movers()),
            _ => (2, !stock.is_of_movers()),
        });
        for stock in stocks {
            let drawn = if stock.parts.is_empty() { 0 } else { stock.count(&canvas.editable, &inside) };
            let count = (canvas.amount(stock, cells) - drawn).clamp(0, cells);
            canvas.scatter(stock, count as usize);
        }
        if is_crowded {
            canvas.crowd();
        }
        canvas.put_fences();
        canvas.take_pictures();
        self.draw_lists(&mut canvas.editable, canvas.random);
        Some(canvas.editable)
    }

    /// The cells of a random mover, or of a group of tiles, around a cell. Most are rectangles.
    pub(super) fn shape(&self, random: &mut Random, size: usize, at: Spot) -> Vec<Spot> {
        if self.rules.ways != Ways::Six && !random.one_in(4) {
            let heights: Vec<_> = (1..=size as i64).filter(|height| size as i64 % height == 0).collect();
            let height = *random.pick(&heights).unwrap_or(&1);
            let (top, left) =
                (at.0 - random.within(0..=height - 1), at.1 - random.within(0..=size as i64 / height - 1));
            return (0..size as i64).map(|index| (top + index % height, left + index / height)).collect();
        }
        let (mut spots, ways) = (vec![at], self.rules.ways.directions());
        while spots.len() < size {
            let (from, way) = (spots[random.below(spots.len())], ways[random.below(ways.len())]);
            let next = (from.0 + way.rows, from.1 + way.cols);
            spots.extend((!spots.contains(&next)).then_some(next));
        }
        spots
    }

    /// A size for a new mover. Small ones are likelier.
    pub(super) fn mover_size(&self, random: &mut Random, kind: usize) -> usize {
        let (least, most) = self.rules.kinds[kind].size.clone().into_inner();
        let more = (most - least).min(4) + 1;
        least.max(1) + random.below(more).min(random.below(more + 1))
    }
}

impl Canvas<'_> {
    fn amount(&mut self, stock: &Stock, cells: i64) -> i64 {
        let random = &mut *self.random;
        let mut part =
            |share: i64| (cells * random.within(share * 5..=share * 15) + random.within(0..=999)) / 1000;
        match &stock.amount {
            Amount::Count(range) => random.within(range.clone()),
            Amount::Share(share) => part(*share),
            Amount::Stated(ends) => match ends
                .each_ref()
                .map(|end| self.distribution.evaluate(end, &self.editable.numbers))
            {
                [Some(least), Some(most)] => random.within(least..=most.min(least.saturating_add(4))).max(0),
                _ => random.within(0..=4),
            },
            Amount::Open => {
                let many = part(40 / (self.distribution.stocks.len() as i64).max(2));
                if stock.is_of_movers() || random.one_in(2) { random.within(1..=3) } else { many }
            }
        }
    }

    /// Rules often want each glyph once, or twice, so both are tried as well as any mixture.
    fn deal(&mut self, stock: &Stock, count: usize) -> Vec<Piece> {
        // Of very many numerals, they often want the first few, each once.
        let is_lowest = stock.usual.len() > LARGE_PACK && count > 0 && self.random.one_in(2);
        let mut pack =
            stock.usual[..if is_lowest { count.min(stock.usual.len()) } else { stock.usual.len() }].to_vec();
        self.random.shuffle(&mut pack);
        let (repeats, length) = (self.random.below(3), pack.len());
        let mut position = |index: usize| {
            index.checked_div(repeats).map_or_else(|| self.random.below(length), |at| at % length)
        };
        (0..count).map(|index| pack[position(index)]).collect()
    }

    /// Takes some connected free cells.
    fn take(&mut self, size: usize) -> Option<Vec<Spot>> {
        if size == 1 {
            return self.free.pop().map(|spot| vec![spot]);
        }
        let spots = (0..TRIES).find_map(|_| {
            let at = *self.random.pick(&self.free).filter(|_| size <= self.free.len())?;
            Some(self.distribution.shape(self.random, size, at))
                .filter(|spots| spots.iter().all(|spot| self.free.contains(spot)))
        })?;
        self.free.retain(|spot| !spots.contains(spot));
        Some(spots)
    }

    fn scatter(&mut self, stock: &Stock, count: usize) {
        // A few cells of one tile may have to lie together.
        let is_grouped = !stock.is_of_movers()
            && matches!(stock.amount, Amount::Stated(_))
            && count > 2
            && self.random.one_in(2);
        let mut group = is_grouped.then(|| self.take(count)).flatten().unwrap_or_default();
        for piece in self.deal(stock, count) {
            match piece {
                Piece::Face(face) => group
                    .pop()
                    .or_else(|| self.free.pop())
                    .into_iter()
                    .for_each(|spot| self.editable.paint(spot, face)),
                Piece::Mover(kind, glyph) => {
                    let size = self.distribution.mover_size(self.random, kind);
                    let least = (*self.distribution.rules.kinds[kind].size.start()).max(1);
                    let spots = self.take(size).or_else(|| self.take(least));
                    self.editable.tokens.extend(spots.map(|spots| Token { kind, glyph, spots }));
                }
            }
        }
    }

    fn crowd(&mut self) {
        let is_strewn = |stock: &&Stock| {
            !stock.is_of_movers() && matches!(stock.amount, Amount::Share(1..) | Amount::Open)
        };
        let strewn: Vec<_> = self.distribution.stocks.iter().filter(is_strewn).collect();
        if let Some(stock) = self.random.pick(&strewn) {
            let count = self.free.len() - self.random.below(self.free.len() / 2);
            self.scatter(stock, count);
        }
    }

    fn put_fences(&mut self) {
        let Some(share) = self.distribution.fences else { return };
        let places: Vec<_> = self.editable.fence_places().map(|(place, _)| place).collect();
        self.editable.fences.extend(places.into_iter().filter(|_| self.random.within(0..=99) < share));
    }

    /// A picture is a sample's, or else the board itself, which later edits then take apart.
    fn take_pictures(&mut self) {
        let (distribution, editable) = (self.distribution, &mut self.editable);
        for item in distribution.rules.input.layout().items() {
            let InputItem::Picture(id, drawing) = item else { continue };
            let size = distribution
                .stated_size(drawing, &editable.numbers)
                .unwrap_or((editable.rows, editable.cols));
            let sample = self.random.pick(&distribution.samples).map(|sample| &sample.pictures[*id]);
            let fits =
                |picture: &&Picture| picture.iter().all(|(by, _)| by.rows < size.0 && by.cols < size.1);
            let sample = sample.filter(fits).filter(|_| self.random.one_in(3));
            editable.pictures[*id] =
                sample.cloned().unwrap_or_else(|| editable.snapshot(&distribution.rules, size));
        }
    }
}
