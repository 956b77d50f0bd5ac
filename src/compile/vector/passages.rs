//! Where the members of a step go, and what is in their way.

use super::movers::Cells;
use super::{GuardedValue, PartialEvaluator, Pool, Single};
use crate::compile::semantics::*;
use crate::ir::{FALSE, TRUE, ValueId};
use crate::rules::{Event, KindSet, Offset, Sort, TileSet};
use crate::world::EDGE;

/// Some distinct cells.
pub struct Region {
    cells: Vec<GuardedValue>,
    is_in_order: bool,
}

/// Where a member is going.
struct Route {
    /// The cells that it would newly cover, the edge among them.
    fresh: Region,
    leaves_board: ValueId,
    /// Its new cells, if it stays on the board.
    to: Vec<GuardedValue>,
}

impl PartialEvaluator<'_, '_> {
    fn route(&mut self, who: &Single, from: &[ValueId], stride: &Stride<Self>) -> Route {
        let mut own = self.cell_items(from);
        own[0].when = TRUE;
        let to: Vec<_> = match stride {
            Stride::To(cells) => cells.clone(),
            Stride::By { direction, .. } => own
                .iter()
                .map(|cell| GuardedValue::plain(cell.when, self.shift(cell.one.v, *direction)))
                .collect(),
        };
        let edge = self.b.constant(EDGE);
        let leaves_board = self.is_among(&to, &edge.into());
        let mut cells = match (self.leading_cells(who, stride), stride) {
            (Some(leading), _) => leading.into_iter().map(|at| to[at].clone()).collect(),
            (_, Stride::By { .. }) if own.len() == 1 && !self.cx.world.board.is_wrapped() => to.clone(),
            _ => self.without(&to, &own),
        };
        if cells.len() > 1 {
            for cell in &mut cells {
                let is_edge = self.b.is(cell.one.v, EDGE);
                cell.when = self.b.and_not(cell.when, is_edge);
            }
            cells.insert(0, GuardedValue::plain(leaves_board, edge));
        }
        cells.retain(|cell| cell.when != FALSE);
        let is_in_order = matches!(stride, Stride::By { .. }) && !self.cx.world.board.is_wrapped();
        Route { fresh: Region { cells, is_in_order }, leaves_board, to }
    }

    /// For a known rigid mover going a known way, which of its cells land on none of its own.
    fn leading_cells(&mut self, who: &Single, stride: &Stride<Self>) -> Option<Vec<usize>> {
        let (Stride::By { direction, .. }, &[(TRUE, slot)]) = (stride, &self.cases(who)[..]) else {
            return None;
        };
        let (by, shape) =
            (Offset::from_code(self.b.as_constant(*direction)?), self.cx.layout.slots[slot].shape.as_ref()?);
        let leads =
            |&at: &usize| !shape.contains(&Offset::new(shape[at].rows + by.rows, shape[at].cols + by.cols));
        (!self.cx.world.board.is_wrapped()).then(|| (0..shape.len()).filter(leads).collect())
    }

    fn without(&mut self, cells: &[GuardedValue], others: &[GuardedValue]) -> Vec<GuardedValue> {
        let mut apart = |cell: &GuardedValue| {
            let shared = self.is_among(others, &cell.one);
            GuardedValue::plain(self.b.and_not(cell.when, shared), cell.one.v)
        };
        cells.iter().map(&mut apart).collect()
    }

    fn was_passed(&mut self, who: &Single) -> ValueId {
        self.of_slot(who, |s, slot| {
            s.group().passed.iter().find(|&&(each, _)| each == slot).map_or(FALSE, |&(_, var)| s.get(var))
        })
    }

    /// Whether a cell that a mover would newly cover has a solid mover that neither goes along nor was passed.
    fn stays_on(&mut self, who: &Single, cell: ValueId, has_company: bool) -> ValueId {
        let (solid, layout) = (self.solid_kinds(), self.cx.layout);
        let own = if let &[(TRUE, slot)] = &self.cases(who)[..] { Some(slot) } else { None };
        let (mut sure, mut ways) = (self.slots_of(solid), Vec::new());
        if has_company || !self.group().passed.is_empty() {
            sure.retain(|&slot| {
                if Some(slot) == own {
                    return true;
                }
                let one = self.slot(slot);
                let excuses =
                    [if has_company { self.goes_along(&one) } else { FALSE }, self.was_passed(&one)];
                let excused = self.b.any(excuses);
                if excused != FALSE {
                    let covers = self.covers(slot, cell);
                    ways.push(self.b.and_not(covers, excused));
                }
                excused == FALSE
            });
        }
        ways.push(self.any_covers(&sure, own, cell));
        let (by_slot, is_cell) = (self.b.any(ways), self.b.is_not(cell, EDGE));
        let mut stays = self.b.and(by_slot, is_cell);
        for (id, layer) in layout.layers.iter().enumerate() {
            let there = self.plane_read(&layer.plane, cell);
            let excused = if has_company {
                self.goes_along(&Single { v: cell, pool: Pool::Bitboard(id) })
            } else {
                FALSE
            };
            let blocks = self.b.and_not(there, excused);
            stays = self.b.or(stays, blocks);
        }
        stays
    }

    fn may_leave_board(&self, who: &Single) -> bool {
        !(self.kinds_of(who) & self.cx.summary.leave_board).is_empty()
    }
}

impl Passages for PartialEvaluator<'_, '_> {
    type Region = Region;
    type Origins = Vec<Cells>;

    fn region_of(&mut self, who: &Single) -> Region {
        let cells = self.cells(who);
        Region { cells: self.cell_items(&cells), is_in_order: true }
    }

    fn passage(&mut self, seat: Seat<ValueId>, stride: &Stride<Self>) -> Passage<Self> {
        let who = self.seated(seat);
        let from = self.cells(&who);
        let Route { fresh, leaves_board, .. } = self.route(&who, &from, stride);
        Passage { fresh, leaves_board }
    }

    fn faces_fence(&mut self, who: &Single, direction: ValueId) -> ValueId {
        let each: Vec<_> = self.cells(who).iter().map(|&cell| self.is_fenced(cell, direction)).collect();
        self.b.any(each)
    }

    fn may_follow_closely(&self) -> bool {
        self.frame.motion.as_ref().is_some_and(|motion| {
            !motion.is_solo && motion.cast.out_of_turn && !(motion.cast.kinds & self.solid_kinds()).is_empty()
        })
    }

    fn push_leaders(&mut self, who: &Single, fresh: &Region) {
        let (Some(toward), Some(kinds)) =
            (self.group().open_toward, self.frame.motion.as_ref().map(|motion| motion.cast.kinds))
        else {
            return;
        };
        let is_solid = self.is_of(who, self.solid_kinds());
        let (mut ahead, _) = self.movers_on(kinds & self.solid_kinds(), &fresh.cells);
        for other in &mut ahead {
            let heading = self.drive_value(&other.one, |drive| drive.heading);
            let conditions = [
                other.when,
                is_solid,
                self.drive_flag(&other.one, |drive| drive.due),
                self.b.eq(heading, toward),
            ];
            let (leads, passed) = (self.b.all(conditions), self.was_passed(&other.one));
            other.when = self.b.and_not(leads, passed);
        }
        self.each_in_set(ahead, Sort::Mover(kinds), &mut |s, other| s.push(&other));
    }

    fn is_obstructed(&mut self, stride: &Stride<Self>) -> ValueId {
        let (solid, members) = (self.solid_kinds(), self.group().members.clone());
        let mut obstructed = FALSE;
        for member in members.iter().filter(|_| !self.state.probing).collect::<Vec<_>>() {
            let who = self.fetch(&member.who);
            let conditions = [self.is_going(member), self.is_of(&who, solid)];
            let applies = self.b.all(conditions);
            let meets_one = self.under(applies, |s| {
                let from = s.cells(&who);
                s.route(&who, &from, stride).fresh.cells.iter().fold(FALSE, |any, cell| {
                    let taken = s.stays_on(&who, cell.one.v, members.len() > 1);
                    let taken = s.b.and(cell.when, taken);
                    s.b.or(any, taken)
                })
            });
            let blocks = self.b.and(applies, meets_one);
            obstructed = self.b.or(obstructed, blocks);
        }
        obstructed
    }

    fn advance(&mut self, stride: &Stride<Self>) -> Option<Vec<Cells>> {
        self.group_mut().open_toward = None;
        let (mut moves, mut origins) = (Vec::new(), Vec::new());
        for member in self.group().members.clone() {
            let (who, going) = (self.fetch(&member.who), self.is_going(&member));
            let (going, from) = (self.b.resolve(going), self.cells(&who));
            let passage = self.route(&who, &from, stride);
            let mut to = match passage.fresh.is_in_order {
                true => passage.to.iter().map(|cell| cell.one.v).collect(),
                false => self.as_body(&passage.to, self.most_cells(self.kinds_of(&who))),
            };
            if matches!(stride, Stride::By { .. }) && self.group().members.len() == 1 {
                to = self.only_landing(&who).map_or(to, |gap| smallvec::smallvec![gap]);
            }
            if self.may_leave_board(&who) {
                to.resize(to.len().max(from.len()), FALSE);
                to.iter_mut().enumerate().for_each(|(at, to)| {
                    *to = self.b.select(passage.leaves_board, from.get(at).copied().unwrap_or(FALSE), *to)
                });
            }
            self.when(going, |s| {
                s.set_drive(&who, |drive| drive.stepped, TRUE);
                s.set_drive(&who, |drive| drive.shifted, TRUE);
                s.set_drive(&who, |drive| drive.due, FALSE);
            });
            moves.push((going, who, to));
            origins.push(from);
        }
        self.relocate(&moves);
        let kinds = moves.iter().fold(KindSet::NONE, |kinds, (_, who, _)| kinds | self.kinds_of(who));
        let has_rules =
            self.cx.rules.about(kinds).any(|rule| matches!(rule.event, Event::Leaves | Event::Enters));
        (has_rules || !(kinds & self.cx.summary.leave_board).is_empty()).then_some(origins)
    }

    fn arrival(
        &mut self,
        seat: Seat<ValueId>,
        origins: &Vec<Cells>,
        stride: &Stride<Self>,
    ) -> (Passage<Self>, Option<Region>) {
        let (who, most) = (
            self.seated(seat),
            self.b.as_constant(seat.0).map_or(&origins[..], |at| &origins[at as usize..][..1]),
        );
        let most = most.iter().map(Cells::len).max().unwrap_or(1);
        let from: Cells = (0..most)
            .map(|at| {
                self.of_seat(seat, |_, member, _| origins[member].get(at).copied().unwrap_or(FALSE).into()).v
            })
            .collect();
        let Route { mut fresh, leaves_board, to } = self.route(&who, &from, stride);
        let leaves_board = if self.may_leave_board(&who) { leaves_board } else { FALSE };
        let left =
            self.cx.rules.about(self.kinds_of(&who)).any(|rule| rule.event == Event::Leaves).then(|| {
                let kept: Vec<_> = to
                    .iter()
                    .map(|cell| GuardedValue::plain(self.b.and_not(cell.when, leaves_board), cell.one.v))
                    .collect();
                let own = self.cell_items(&from);
                Region { cells: self.without(&own, &kept), is_in_order: true }
            });
        let edge = self.b.constant(EDGE);
        let is_single = fresh.cells.len() == 1;
        for cell in fresh.cells.iter_mut().filter(|cell| !is_single && cell.one.v != edge) {
            cell.when = self.b.and_not(cell.when, leaves_board);
        }
        (Passage { fresh, leaves_board }, left)
    }

    fn each_cell(&mut self, region: &Region, mut body: impl FnMut(&mut Self, Single)) {
        if region.is_in_order {
            self.each_listed(region.cells.clone(), &mut body)
        } else {
            self.each_in_set(region.cells.clone(), Sort::Cell(TileSet::ALL), &mut body)
        }
    }

    fn each_mover_on(
        &mut self,
        kinds: KindSet,
        region: &Region,
        skips: impl Fn(&mut Self, &Single) -> ValueId,
        mut body: impl FnMut(&mut Self, Single),
    ) {
        let (mut met, is_single) = self.movers_on(kinds, &region.cells);
        for other in &mut met {
            let is_skipped = skips(self, &other.one);
            other.when = self.b.and_not(other.when, is_skipped);
        }
        if is_single {
            self.each_listed(met, &mut body)
        } else {
            self.each_in_set(met, Sort::Mover(kinds), &mut body)
        }
    }
}
