//! Where a packed state keeps what a search for any solution looks at.

use itertools::Itertools;

use super::layout::{Domain, WORD_BITS};
use super::{Machine, Reason, TIE_CAP, check};
use crate::rules::{KindId, KindSet};
use crate::search::Field;
use crate::world::Cell;

/// A wider part of a plane is cut up, since nearly each of its values would be novel.
const PLANE_BITS: u32 = 4;

/// One mover pushes one-cell movers of one kind, the loads. A *spot* is a cell's position among the pusher's.
pub struct Pushing {
    pub pusher: Field,
    pub cells: Vec<Cell>,
    pub kind: KindId,
    /// The parts of the loads' bitboard, with the spot of each bit, or their slots, with the spot of each code.
    parts: Vec<(Field, Vec<Option<usize>>)>,
    is_bitboard: bool,
}

impl Pushing {
    /// The loads' spots, in rising order.
    pub fn loads(&self, key: &[u64]) -> Vec<usize> {
        let mut out = Vec::with_capacity(32);
        for (field, spots) in &self.parts {
            let mut value = field.get(key);
            out.extend((!self.is_bitboard).then(|| spots[value as usize]).flatten());
            while self.is_bitboard && value != 0 {
                out.extend(spots[value.trailing_zeros() as usize]);
                value &= value - 1;
            }
        }
        out.sort_unstable();
        out
    }
}

impl Machine<'_> {
    /// The place of the one mover that pushes others on a small board.
    pub fn pusher(&self) -> Result<(Field, &[Cell]), Reason> {
        let (layout, prepared) = self.layout().zip(self.prepared.as_ref()).ok_or("the simulator ran")?;
        let pushers = layout.slots.iter().filter(|slot| prepared.summary.pushers.has(slot.model.kind));
        let part = pushers.exactly_one().map_err(|_| "not just one mover pushes")?.cells[0];
        let Domain::List(cells) = &layout.parts[part].domain else {
            return Err("the pusher's places are not listed");
        };
        // A whole walk's second measure must not carry into the first.
        let (stride, place) = (self.weights().0, layout.field(part));
        let measures =
            [stride >> self.first_measure_shift(), stride & ((1 << self.first_measure_shift()) - 1)];
        check(measures.iter().all(|&each| each < TIE_CAP as u64 >> place.bits), "a walk may cost too much")?;
        Ok((place, cells))
    }

    pub fn pushing(&self) -> Result<Pushing, Reason> {
        let (pusher, cells) = self.pusher()?;
        let (layout, prepared) = self.layout().zip(self.prepared.as_ref()).ok_or("the simulator ran")?;
        let (summary, kinds) = (&prepared.summary, &self.world.rules.kinds);
        let kind =
            summary.pushed.ids(kinds.len()).exactly_one().map_err(|_| "not just one kind is pushed")?;
        let is_plain = kinds.iter().all(|each| *each.size.end() == 1)
            && (summary.unbound() | summary.removed | summary.slid | summary.driven & KindSet::only(kind))
                .is_empty();
        check(is_plain, "a load is large, or moves in other ways than by a push")?;
        let spots = |own: &[Cell]| own.iter().map(|cell| cells.binary_search(cell).ok()).collect_vec();
        let of_slot = |part: usize| match &layout.parts[part].domain {
            Domain::List(own) => Ok((layout.field(part), spots(own))),
            Domain::Range(_) => Err("the loads' places are not listed"),
        };
        let plane = layout.layer_of(kind).map(|layer| &layout.layers[layer].plane);
        let parts = match plane {
            Some(plane) => (plane.parts.clone().map(|part| layout.field(part)))
                .zip(plane.cells.chunks(plane.cells_a_part).map(spots))
                .collect(),
            None => (layout.slots.iter().filter(|slot| slot.model.kind == kind))
                .map(|slot| of_slot(slot.cells[0]))
                .try_collect()?,
        };
        Ok(Pushing { pusher, cells: cells.into(), kind, parts, is_bitboard: plane.is_some() })
    }

    /// The parts of a state but for its counts of time, with planes in small pieces.
    pub fn small_fields(&self) -> Vec<Field> {
        let Some(layout) = self.layout() else { return Vec::new() };
        let planes = layout.planes().collect_vec();
        let is_time = |part: &usize| {
            layout.counters.iter().any(|counter| counter.1 == *part)
                || layout.clock.iter().any(|clock| clock.1 == *part)
        };
        let pieces = |part: usize| {
            let (whole, plane) =
                (layout.field(part), planes.iter().find(|plane| plane.parts.contains(&part)));
            let bits = plane.map_or(WORD_BITS, |plane| PLANE_BITS.next_multiple_of(plane.bits()));
            let piece =
                move |at: u32| Field { shift: whole.shift + at, bits: bits.min(whole.bits - at), ..whole };
            (0..whole.bits).step_by(bits as usize).map(piece)
        };
        (0..layout.parts.len()).filter(|part| !is_time(part)).flat_map(pieces).collect()
    }
}
