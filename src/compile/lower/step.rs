//! One step of a mover and of all that it pushes.

use super::flow::Var;
use super::group::Seat;
use super::movers::Cells;
use super::{Bound, Item, Lower, One, Pool};
use crate::ir::{FALSE, TRUE, V};
use crate::rules::{Event, KindSet, Offset, Rule, Sort, Target, TileSet};
use crate::world::EDGE;

pub enum Stride {
    By {
        direction: V,
        leaping: V,
    },
    /// Distinct cells.
    To(Vec<Item>),
}

/// Some distinct cells.
struct Region {
    cells: Vec<Item>,
    is_in_order: bool,
}

/// Where a member is going.
struct Passage {
    /// The cells that it would newly cover, the edge among them.
    fresh: Region,
    leaves_board: V,
    /// Its new cells, if it stays on the board.
    to: Vec<Item>,
}

impl Lower<'_, '_> {
    /// Says whether the mover was blocked.
    pub fn step(&mut self, who: &One, stride: &Stride) -> V {
        self.scope(|s| {
            let blocked = s.gather(who, stride);
            s.advance_unless(blocked, stride);
            s.group = None;
            blocked
        })
    }

    pub fn rest(&mut self, who: &One) {
        self.scope(|s| {
            s.open_group(who, None, None);
            let cells = s.cells(who);
            let region = Region { cells: s.cell_items(&cells), is_in_order: true };
            s.fire_rules(Event::RestsOn, Seat(FALSE), &region, None);
            s.group = None;
        });
    }

    /// Whether a mover can be blocked by one that has yet to go the same way, and so pushes it.
    fn may_follow_closely(&self) -> bool {
        self.motion.as_ref().is_some_and(|motion| {
            !motion.is_solo && motion.cast.out_of_turn && !(motion.cast.kinds & self.solid_kinds()).is_empty()
        })
    }

    /// Opens a group and lets each member meet what is ahead. Says whether they are blocked.
    pub fn gather(&mut self, who: &One, stride: &Stride) -> V {
        let toward = if let Stride::By { direction, .. } = stride { Some(*direction) } else { None };
        let cast = self.motion.as_ref().map(|motion| motion.cast).filter(|_| toward.is_some());
        let joiners =
            cast.filter(|cast| self.may_follow_closely() || (self.cx.plan.roster && !cast.pushed.is_empty()));
        self.open_group(who, toward, joiners.map(|cast| cast.kinds));
        let blocked = self.flag();
        self.each_seat(&mut |s, seat| s.branch(s.get(blocked), |_| {}, |s| s.meet(seat, stride, blocked)));
        let goes = self.is_active(self.group().first);
        let undecided = self.b.and_not(goes, self.get(blocked));
        let obstructed = self.under(undecided, |s| s.is_obstructed(stride));
        let obstructed = self.b.and(goes, obstructed);
        self.b.or(self.get(blocked), obstructed)
    }

    fn passage(&mut self, who: &One, from: &[V], stride: &Stride) -> Passage {
        let mut own = self.cell_items(from);
        own[0].when = TRUE;
        let to: Vec<_> = match stride {
            Stride::To(cells) => cells.clone(),
            Stride::By { direction, .. } => {
                own.iter().map(|cell| Item::plain(cell.when, self.shift(cell.one.v, *direction))).collect()
            }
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
            cells.insert(0, Item::plain(leaves_board, edge));
        }
        cells.retain(|cell| cell.when != FALSE);
        let is_in_order = matches!(stride, Stride::By { .. }) && !self.cx.world.board.is_wrapped();
        Passage { fresh: Region { cells, is_in_order }, leaves_board, to }
    }

    /// For a known rigid mover going a known way, which of its cells land on none of its own.
    fn leading_cells(&mut self, who: &One, stride: &Stride) -> Option<Vec<usize>> {
        let (Stride::By { direction, .. }, &[(TRUE, slot)]) = (stride, &self.cases(who)[..]) else {
            return None;
        };
        let (by, shape) =
            (Offset::from_code(self.b.as_constant(*direction)?), self.cx.layout.slots[slot].shape.as_ref()?);
        let leads =
            |&at: &usize| !shape.contains(&Offset::new(shape[at].rows + by.rows, shape[at].cols + by.cols));
        (!self.cx.world.board.is_wrapped()).then(|| (0..shape.len()).filter(leads).collect())
    }

    fn without(&mut self, cells: &[Item], others: &[Item]) -> Vec<Item> {
        let mut apart = |cell: &Item| {
            let shared = self.is_among(others, &cell.one);
            Item::plain(self.b.and_not(cell.when, shared), cell.one.v)
        };
        cells.iter().map(&mut apart).collect()
    }

    fn meet(&mut self, seat: Seat, stride: &Stride, blocked: Var) {
        let who = self.seated(seat);
        let from = self.cells(&who);
        let passage = self.passage(&who, &from, stride);
        if let Stride::By { direction, leaping } = *stride {
            let each: Vec<_> = from.iter().map(|&cell| self.is_fenced(cell, direction)).collect();
            let fenced = self.b.any(each);
            let fenced = self.b.and_not(fenced, leaping);
            self.when(fenced, |s| {
                let passed = s.flag();
                for rule in s.rules_for(s.kinds_of(&who)).filter(|rule| matches!(rule.target, Target::Fence))
                {
                    s.fire(rule, seat, &FALSE.into(), |s, passes| s.raise(passed, passes));
                }
                s.block_unless(passed, TRUE, seat, blocked);
            });
        }
        self.branch(
            self.get(blocked),
            |_| {},
            |s| {
                let passed = s.flag();
                s.fire_rules(Event::Meets, seat, &passage.fresh, Some(passed));
                s.block_unless(passed, passage.leaves_board, seat, blocked);
            },
        );
        if self.may_follow_closely() {
            let active = self.is_active(seat);
            let follows = self.b.and_not(active, self.get(blocked));
            self.when(follows, |s| s.push_leaders(&who, &passage));
        }
    }

    /// A `stop` blocks the group, and so does a barrier that an active member was not let through.
    fn block_unless(&mut self, passed: Var, barrier: V, seat: Seat, blocked: Var) {
        let (barred, active) = (self.b.and_not(barrier, self.get(passed)), self.is_active(seat));
        let barred = self.b.and(barred, active);
        let stops = self.b.or(self.get(self.group().stop), barred);
        self.raise(blocked, stops);
    }

    fn was_passed(&mut self, who: &One) -> V {
        self.of_slot(who, |s, slot| {
            s.group().passed.iter().find(|&&(each, _)| each == slot).map_or(FALSE, |&(_, var)| s.get(var))
        })
    }

    fn push_leaders(&mut self, who: &One, passage: &Passage) {
        let (Some(toward), Some(kinds)) =
            (self.group().open_toward, self.motion.as_ref().map(|motion| motion.cast.kinds))
        else {
            return;
        };
        let is_solid = self.is_of(who, self.solid_kinds());
        let (mut ahead, _) = self.movers_on(kinds & self.solid_kinds(), &passage.fresh.cells);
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

    /// Whether a solid mover that stays is in the way of a solid member.
    fn is_obstructed(&mut self, stride: &Stride) -> V {
        let (solid, members) = (self.solid_kinds(), self.group().members.clone());
        let mut obstructed = FALSE;
        for member in members.iter().filter(|_| !self.probing).collect::<Vec<_>>() {
            let who = self.fetch(&member.who);
            let conditions = [self.is_going(member), self.is_of(&who, solid)];
            let applies = self.b.all(conditions);
            let meets_one = self.under(applies, |s| {
                let from = s.cells(&who);
                s.passage(&who, &from, stride).fresh.cells.iter().fold(FALSE, |any, cell| {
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

    /// Whether a cell that a mover would newly cover has a solid mover that neither goes along nor was passed.
    fn stays_on(&mut self, who: &One, cell: V, has_company: bool) -> V {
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
            let excused =
                if has_company { self.goes_along(&One { v: cell, pool: Pool::Layer(id) }) } else { FALSE };
            let blocks = self.b.and_not(there, excused);
            stays = self.b.or(stays, blocks);
        }
        stays
    }

    pub fn advance_unless(&mut self, blocked: V, stride: &Stride) {
        let goes = self.is_active(self.group().first);
        let goes = self.b.and_not(goes, blocked);
        self.when(goes, |s| s.advance(stride));
    }

    fn advance(&mut self, stride: &Stride) {
        self.group_mut().open_toward = None;
        let (mut moves, mut origins) = (Vec::new(), Vec::new());
        for member in self.group().members.clone() {
            let (who, going) = (self.fetch(&member.who), self.is_going(&member));
            let (going, from) = (self.b.resolve(going), self.cells(&who));
            let passage = self.passage(&who, &from, stride);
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
        if self.rules_for(kinds).any(|rule| matches!(rule.event, Event::Leaves | Event::Enters))
            || !(kinds & self.cx.usage.leave_board).is_empty()
        {
            self.each_seat(&mut |s, seat| {
                let active = s.is_active(seat);
                s.when(active, |s| s.arrive(seat, &origins, stride));
            });
        }
    }

    fn may_leave_board(&self, who: &One) -> bool {
        !(self.kinds_of(who) & self.cx.usage.leave_board).is_empty()
    }

    fn arrive(&mut self, seat: Seat, origins: &[Cells], stride: &Stride) {
        let (who, most) = (
            self.seated(seat),
            self.b.as_constant(seat.0).map_or(origins, |at| &origins[at as usize..][..1]),
        );
        let most = most.iter().map(Cells::len).max().unwrap_or(1);
        let from: Cells = (0..most)
            .map(|at| {
                self.of_seat(seat, |_, member, _| origins[member].get(at).copied().unwrap_or(FALSE).into()).v
            })
            .collect();
        let Passage { mut fresh, leaves_board, to } = self.passage(&who, &from, stride);
        let leaves_board = if self.may_leave_board(&who) { leaves_board } else { FALSE };
        if self.rules_for(self.kinds_of(&who)).any(|rule| rule.event == Event::Leaves) {
            let kept: Vec<_> = to
                .iter()
                .map(|cell| Item::plain(self.b.and_not(cell.when, leaves_board), cell.one.v))
                .collect();
            let own = self.cell_items(&from);
            let left = Region { cells: self.without(&own, &kept), is_in_order: true };
            self.fire_rules(Event::Leaves, seat, &left, None);
        }
        let edge = self.b.constant(EDGE);
        let is_single = fresh.cells.len() == 1;
        for cell in fresh.cells.iter_mut().filter(|cell| !is_single && cell.one.v != edge) {
            cell.when = self.b.and_not(cell.when, leaves_board);
        }
        self.fire_rules(Event::Enters, seat, &fresh, None);
        let (who, stop) = (self.seated(seat), self.group().stop);
        self.when(self.get(stop), |s| s.stop_drive(&who));
        self.set(stop, FALSE);
        let active = self.is_active(seat);
        let falls = self.b.and(leaves_board, active);
        self.when(falls, |s| s.remove(&who));
    }

    /// Fires an event's rules for a member on some cells. Notes in `passed_edge` whether one let it off the board.
    fn fire_rules(&mut self, event: Event, seat: Seat, region: &Region, passed_edge: Option<Var>) {
        let who = self.seated(seat);
        for rule in self.rules_for(self.kinds_of(&who)).filter(|rule| rule.event == event) {
            match &rule.target {
                Target::Fence => {}
                Target::Cells(..) => {
                    let mut fire = |s: &mut Self, cell: One| {
                        let is_edge = s.b.is(cell.v, EDGE);
                        s.fire(rule, seat, &cell, |s, passes| {
                            let passes = s.b.and(passes, is_edge);
                            passed_edge.into_iter().for_each(|var| s.raise(var, passes));
                        });
                    };
                    let cells = region.cells.clone();
                    if region.is_in_order {
                        self.each_listed(cells, &mut fire)
                    } else {
                        self.each_in_set(cells, Sort::Cell(TileSet::ALL), &mut fire)
                    }
                }
                Target::Movers(_, set) => self.fire_on_movers(rule, seat, set.ty.kinds(), region),
            }
        }
    }

    fn fire_on_movers(&mut self, rule: &Rule, seat: Seat, kinds: KindSet, region: &Region) {
        let (who, (mut met, is_single)) = (self.seated(seat), self.movers_on(kinds, &region.cells));
        for other in &mut met {
            let is_own = if rule.event == Event::Meets {
                self.has_joined(&other.one)
            } else {
                self.is_same(&who, &other.one)
            };
            other.when = self.b.and_not(other.when, is_own);
        }
        let mut fire = |s: &mut Self, other: One| {
            let (present, held) = (s.is_present(&other), s.hold(other.clone()));
            s.when(present, |s| {
                s.fire(rule, seat, &other, |s, passes| {
                    for (is_it, slot) in s.cases(&s.fetch(&held)) {
                        let (passes, var) = (
                            s.b.and(passes, is_it),
                            s.group().passed.iter().find(|&&(each, _)| each == slot).copied(),
                        );
                        var.into_iter().for_each(|(_, var)| s.raise(var, passes));
                    }
                });
            });
        };
        if is_single {
            self.each_listed(met, &mut fire)
        } else {
            self.each_in_set(met, Sort::Mover(kinds), &mut fire)
        }
    }

    /// Runs a rule where it matches a member and a thing, and tells `then` whether it ran `pass`.
    fn fire(&mut self, rule: &Rule, seat: Seat, thing: &One, then: impl FnOnce(&mut Self, V)) {
        let (who, active) = (self.seated(seat), self.is_active(seat));
        let stopped = if rule.event == Event::Meets { self.get(self.group().stop) } else { FALSE };
        let of_kind = self.is_of(&who, rule.subjects.ty.kinds());
        let conditions = [self.b.and_not(active, stopped), of_kind];
        let mut matches = self.b.all(conditions);
        self.group_mut().subject = seat;
        self.locals[rule.subject] = Bound::One(self.hold(who.clone()));
        let mut and = |s: &mut Self, test: &dyn Fn(&mut Self) -> V| {
            let so_far = s.b.resolve(matches);
            let holds = s.under(so_far, test);
            matches = s.b.and(so_far, holds);
        };
        and(self, &|s| s.contains(&rule.subjects, std::slice::from_ref(&who))[0]);
        if let Target::Cells(local, set) | Target::Movers(local, set) = &rule.target {
            and(self, &|s| s.contains(set, std::slice::from_ref(thing))[0]);
            self.locals[*local] = Bound::One(self.hold(thing.clone()));
        }
        rule.guard.iter().for_each(|guard| and(self, &|s| s.scalar(guard)));
        self.when(matches, |s| s.block(&rule.body));
        let pass = self.group().pass;
        then(self, self.get(pass));
        self.set(pass, FALSE);
    }
}
