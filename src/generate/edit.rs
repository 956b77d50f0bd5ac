//! Small random changes to an editable level.

use super::Distribution;
use super::editable::{EditableLevel, Spot, Token};
use super::random::Random;
use super::stock::Amount;
use crate::rules::{FaceId, InputItem, KindId, Piece};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Draws something on a cell, or clears it.
    Toggle,
    /// Draws one glyph twice, or clears every cell that has it.
    Twins,
    /// Exchanges what two cells hold.
    Exchange,
    /// Moves a mover, or a tile of which there are few.
    Shift,
    /// Gives a mover another shape, or another glyph.
    Recast,
    Fence,
    /// Changes a number that is no size, a word or a list.
    Number,
    Resize,
    /// Several toggles and shifts, close together.
    Several,
}

pub struct Editor<'a> {
    pub distribution: &'a Distribution,
    pub random: &'a mut Random,
    pub editable: EditableLevel,
    /// The cell to change. Without it, any.
    pub focus: Option<Spot>,
}

impl Edit {
    pub const ALL: [Self; 9] = [
        Self::Toggle,
        Self::Twins,
        Self::Exchange,
        Self::Shift,
        Self::Recast,
        Self::Fence,
        Self::Number,
        Self::Resize,
        Self::Several,
    ];
}

impl Editor<'_> {
    /// Gives nothing if the edit does not apply.
    pub fn edited(mut self, edit: Edit) -> Option<EditableLevel> {
        match edit {
            Edit::Toggle => self.toggle(),
            Edit::Twins => self.twins(),
            Edit::Exchange => self.exchange(),
            Edit::Shift => self.shift(),
            Edit::Recast => self.recast(),
            Edit::Fence => self.fence(),
            Edit::Number => self.number(),
            Edit::Resize => self.resize(),
            Edit::Several => self.several(),
        }?;
        Some(self.editable)
    }

    fn any_spot(&mut self) -> Option<Spot> {
        self.random.pick(&self.distribution.interior(&self.editable)).copied()
    }

    fn spot(&mut self) -> Option<Spot> {
        self.focus.or_else(|| self.any_spot())
    }

    /// A cell with a mover or a counted tile, if there is one.
    fn busy_spot(&mut self) -> Option<Spot> {
        let mut spots = self.distribution.interior(&self.editable);
        spots.retain(|&spot| self.distribution.is_notable(&self.editable, spot));
        self.focus.or_else(|| self.random.pick(&spots).copied()).or_else(|| self.any_spot())
    }

    fn beside(&mut self, (row, col): Spot) -> Spot {
        let ways = self.distribution.rules.ways.directions();
        let way = ways[self.random.below(ways.len())];
        (row + way.rows, col + way.cols)
    }

    fn near_or_far(&mut self, from: Spot) -> Option<Spot> {
        if self.random.one_in(2) { Some(self.beside(from)) } else { self.any_spot() }
    }

    /// Something of which a level may have one more.
    fn spare_piece(&mut self) -> Option<Piece> {
        let weight = |amount: &Amount| match amount {
            Amount::Share(share) => (*share as u64).div_ceil(8),
            Amount::Count(range) => u64::from(range.start() < range.end()),
            Amount::Stated(ends) => {
                let [least, most] =
                    ends.each_ref().map(|end| self.distribution.evaluate(end, &self.editable.numbers));
                u64::from(least.is_none() || least != most)
            }
            Amount::Open => 2,
        };
        let mut weights: Vec<_> =
            self.distribution.stocks.iter().map(|stock| weight(&stock.amount)).collect();
        weights.push(if self.distribution.ground.len() > 1 { 4 } else { 0 });
        match self.distribution.stocks.get(self.random.weighted(&weights)) {
            _ if weights.iter().all(|&weight| weight == 0) => None,
            Some(stock) => self.random.pick(&stock.usual).copied(),
            None => self.random.pick(&self.distribution.ground).map(|&face| Piece::Face(face)),
        }
    }

    fn bears(&self, kind: KindId, face: FaceId) -> bool {
        let rules = &self.distribution.rules;
        let tile = |face: FaceId| rules.faces[face as usize].tile;
        let is_layered = |item: &InputItem| matches!(item, InputItem::Layer(_, kinds) if kinds.has(kind));
        let is_counted = rules.tiles[tile(face)].count.is_some();
        // A layer could put a mover on anything, but a tile that is strewn about may be a wall.
        tile(face) == 0
            || (is_counted && rules.input.layout().items().any(is_layered))
            || rules.kinds[kind].glyphs.iter().any(|each| tile(each.on) == tile(face))
    }

    fn put(&mut self, token: Token) -> Option<()> {
        let fits = |&spot: &Spot| {
            self.distribution.is_inside(&self.editable, spot)
                && self.editable.token_at(spot).is_none()
                && self.bears(token.kind, self.editable.face(spot))
        };
        token.spots.iter().all(fits).then(|| self.editable.tokens.push(token))
    }

    fn draw(&mut self, piece: Piece, spot: Spot) -> Option<()> {
        match piece {
            Piece::Face(face) => {
                self.distribution.is_inside(&self.editable, spot).then(|| self.editable.paint(spot, face))
            }
            Piece::Mover(kind, glyph) => {
                let size = self.distribution.mover_size(self.random, kind);
                let spots = self.distribution.shape(self.random, size, spot);
                self.put(Token { kind, glyph, spots })
            }
        }
    }

    fn toggle(&mut self) -> Option<()> {
        let spot = self.spot()?;
        if let Some(at) = self.editable.token_at(spot) {
            self.editable.tokens.remove(at);
            return Some(());
        }
        let piece = if self.distribution.is_ground(self.editable.face(spot)) || self.random.one_in(4) {
            self.spare_piece()?
        } else {
            Piece::Face(*self.random.pick(&self.distribution.ground)?)
        };
        self.draw(piece, spot)
    }

    fn twins(&mut self) -> Option<()> {
        if self.random.one_in(3) {
            let face = self.busy_spot().map(|spot| self.editable.face(spot))?;
            self.editable = self.distribution.without_face(&self.editable, face);
            return Some(());
        }
        let piece = self.spare_piece()?;
        let other = if self.random.one_in(2) { piece } else { self.spare_piece()? };
        [piece, other]
            .into_iter()
            .try_for_each(|piece| self.any_spot().and_then(|spot| self.draw(piece, spot)))
    }

    fn exchange(&mut self) -> Option<()> {
        let from = self.spot()?;
        let to = self.near_or_far(from).filter(|&to| self.distribution.is_inside(&self.editable, to))?;
        self.editable.exchange(from, to);
        Some(())
    }

    fn shift(&mut self) -> Option<()> {
        let from = self.busy_spot()?;
        let to = self.near_or_far(from)?;
        let moved = |spot: Spot| (spot.0 + to.0 - from.0, spot.1 + to.1 - from.1);
        if let Some(at) = self.editable.token_at(from) {
            let token = self.editable.tokens.remove(at);
            return self.put(Token { spots: token.spots.iter().copied().map(moved).collect(), ..token });
        }
        let (face, is_whole) = (self.editable.face(from), self.random.one_in(3));
        let mut group = self.distribution.interior(&self.editable);
        group.retain(|&spot| spot == from || (is_whole && self.editable.face(spot) == face));
        // The cell farthest along goes first, so that none lands on another of the group.
        if to > from {
            group.reverse();
        }
        let is_inside = group.iter().all(|&spot| self.distribution.is_inside(&self.editable, moved(spot)));
        is_inside.then(|| group.into_iter().for_each(|spot| self.editable.exchange_faces(spot, moved(spot))))
    }

    fn recast(&mut self) -> Option<()> {
        let spot = self.busy_spot()?;
        let token = self.editable.tokens.remove(self.editable.token_at(spot)?);
        let stock = self.distribution.stocks.iter().find(|stock| stock.has_token(&token))?;
        let piece = *self.random.pick(&stock.usual)?;
        let spot = if self.random.one_in(2) { spot } else { self.any_spot()? };
        self.draw(piece, spot)
    }

    fn fence(&mut self) -> Option<()> {
        self.distribution.fences.filter(|&share| share > 0)?;
        let places: Vec<_> = self
            .editable
            .fence_places()
            .filter(|&(_, is_frame)| !(is_frame && self.distribution.is_framed))
            .collect();
        let (place, _) = *self.random.pick(&places)?;
        // Most places are open, so without this the fences would drift toward a half.
        let standing: Vec<_> =
            places.iter().filter(|(place, _)| self.editable.fences.contains(place)).collect();
        match self.random.pick(&standing).filter(|_| self.random.one_in(2)) {
            Some((place, _)) => self.editable.fences.remove(place),
            None => self.editable.fences.insert(place),
        }
        .then_some(())
    }

    fn number(&mut self) -> Option<()> {
        if (!self.editable.lists.is_empty() || !self.editable.words.is_empty()) && !self.random.one_in(3) {
            return self.distribution.edit_lists(&mut self.editable, self.random);
        }
        let id = self.random.below(self.editable.numbers.len());
        (!self.distribution.is_size(id) && !self.distribution.is_word(id))
            .then(|| self.editable.numbers[id] = self.random.within(self.distribution.numbers[id].clone()))
    }

    fn resize(&mut self) -> Option<()> {
        let resizings =
            self.distribution.resizings(&self.editable, if self.random.one_in(3) { -1 } else { 1 });
        let (numbers, gain) = self.random.pick(&resizings)?;
        let rows = *self.random.pick(&self.distribution.row_splices(&self.editable, gain.0))?;
        let cols = *self.random.pick(&self.distribution.splices(self.editable.cols, gain.1))?;
        self.editable = self.distribution.resized(&self.editable, numbers, rows, cols);
        Some(())
    }

    fn several(&mut self) -> Option<()> {
        let mut spot = self.busy_spot()?;
        for _ in 0..self.random.within(2..=3) {
            self.focus = Some(spot);
            if self.random.one_in(3) { self.shift() } else { self.toggle() }?;
            spot = self.beside(spot);
        }
        Some(())
    }
}

impl Distribution {
    /// Whether a cell holds a mover, or a tile that is counted rather than strewn.
    pub(super) fn is_notable(&self, editable: &EditableLevel, spot: Spot) -> bool {
        let is_counted = |amount: &Amount| !matches!(amount, Amount::Share(_));
        editable.token_at(spot).is_some()
            || self
                .stocks
                .iter()
                .any(|stock| is_counted(&stock.amount) && stock.has_face(editable.face(spot)))
    }

    pub(super) fn without_face(&self, editable: &EditableLevel, face: FaceId) -> EditableLevel {
        let mut cleared = editable.clone();
        let spots = self.interior(editable).into_iter().filter(|&spot| editable.face(spot) == face);
        spots.for_each(|spot| cleared.paint(spot, self.ground[0]));
        cleared
    }
}
