//! One step of a mover and of all that it pushes. Nothing moves until everything can.

use super::run::{Halt, Run};
use super::{Event, Obstacle};
use crate::diagnostic::Span;
use crate::rules::{self, Collide, Offset, Rule, Target};
use crate::world::{Cell, Cells, EDGE, MoverId, Value};

pub enum Stride {
    Walk(Offset),
    /// Over fences.
    Leap(Offset),
    To(Cells),
}

#[derive(PartialEq, Eq)]
pub enum Stepped {
    Moved,
    Blocked,
    /// A rule removed the mover, or put it elsewhere, before it could move.
    Abandoned,
}

/// The movers of the step under way, and what its rules have asked for.
#[derive(Clone, Debug, Default)]
pub struct Group {
    members: Vec<Member>,
    /// The way they all go, while others may still join.
    open_toward: Option<i64>,
    /// The member whose rule is running.
    subject: usize,
    passed: Vec<MoverId>,
    pub stop: Option<Span>,
    pub pass: bool,
}

#[derive(Clone, Copy, Debug)]
struct Member {
    id: MoverId,
    heading: i64,
    displaced: bool,
}

impl Group {
    fn of(id: MoverId, heading: i64) -> Self {
        Self { members: vec![Member { id, heading, displaced: false }], ..Self::default() }
    }

    fn find(&self, id: MoverId) -> Option<usize> {
        self.members.iter().position(|member| member.id == id)
    }

    pub fn displace(&mut self, id: MoverId) {
        if let Some(at) = self.find(id) {
            self.members[at].displaced = true;
        }
    }

    /// Says whether the mover is the subject of the running rule.
    pub fn steer(&mut self, id: MoverId, heading: i64) -> bool {
        let at = self.find(id);
        at.inspect(|&at| self.members[at].heading = heading) == Some(self.subject)
    }

    pub fn words(&self) -> Vec<i64> {
        let members =
            self.members.iter().flat_map(|each| [each.id as i64, each.heading, each.displaced.into()]);
        members.chain([self.stop.is_some().into(), self.pass.into()]).collect()
    }
}

/// Where a member is going.
struct Passage {
    from: Cells,
    to: Cells,
    /// The part of `to` that is not in `from`.
    fresh: Cells,
}

fn without(cells: &[Cell], others: &[Cell]) -> Cells {
    cells.iter().copied().filter(|cell| others.binary_search(cell).is_err()).collect()
}

impl Run<'_> {
    pub fn push(&mut self, id: MoverId) {
        let group = &mut self.now.group;
        if let Some(heading) =
            group.open_toward.filter(|_| group.find(id).is_none() && !self.now.drives[id].stepped)
        {
            group.members.push(Member { id, heading, displaced: false });
        }
    }

    pub fn step(&mut self, id: MoverId, stride: Stride) -> Result<Stepped, Halt> {
        let by = match stride {
            Stride::Walk(by) | Stride::Leap(by) => Some(by),
            Stride::To(_) => None,
        };
        self.now.group =
            Group { open_toward: by.map(Offset::code), ..Group::of(id, by.map_or(0, Offset::code)) };
        let stepped = match self.gather(&stride)? {
            Err(obstacle) => {
                self.record(|_| Event::Blocked { mover: id, by: obstacle });
                Stepped::Blocked
            }
            Ok(_) if self.now.group.members[0].displaced => Stepped::Abandoned,
            Ok(passages) => self.advance(passages, by.unwrap_or_default()).map(|()| Stepped::Moved)?,
        };
        self.now.group = Group::default();
        Ok(stepped)
    }

    pub fn rest(&mut self, id: MoverId) -> Result<(), Halt> {
        self.keep_within_budget(self.now.position.movers.len())?;
        self.now.group = Group::of(id, 0);
        let cells = self.now.position.movers[id].cells.clone();
        self.fire_rules(rules::Event::RestsOn, 0, &cells)?;
        self.now.group = Group::default();
        Ok(())
    }

    /// Lets each member meet what is ahead. Gives a passage for each, or what blocks them all.
    fn gather(&mut self, stride: &Stride) -> Result<Result<Vec<Passage>, Obstacle>, Halt> {
        let mut passages = Vec::new();
        while let Some(&Member { id, .. }) = self.now.group.members.get(passages.len()) {
            let from = self.now.position.movers[id].cells.clone();
            // Each step looks at every mover, and each cell that it covers at every rule.
            let rules = self.sim.world.rules.rules.len();
            self.keep_within_budget(self.now.position.movers.len() + from.len() * rules)?;
            let mut to: Cells = match stride {
                Stride::Walk(by) | Stride::Leap(by) => {
                    from.iter().map(|&cell| self.sim.world.board.shift(cell, *by)).collect()
                }
                Stride::To(cells) => cells.clone(),
            };
            to.sort_unstable();
            to.dedup();
            let passage = Passage { fresh: without(&to, &from), from, to };
            if let Some(obstacle) = self.meet(passages.len(), stride, &passage)? {
                return Ok(Err(obstacle));
            }
            passages.push(passage);
        }
        let group = &self.now.group;
        let goes_along = |id| group.find(id).is_some_and(|at| !group.members[at].displaced);
        let mut going = group.members.iter().zip(&passages).filter(|(member, _)| !member.displaced);
        let blocker = going.find_map(|(member, passage)| {
            self.obstacles(member.id, passage).into_iter().find(|&id| !goes_along(id))
        });
        Ok(blocker
            .filter(|_| !group.members[0].displaced)
            .map_or(Ok(passages), |id| Err(Obstacle::Mover(id))))
    }

    fn meet(&mut self, member: usize, stride: &Stride, passage: &Passage) -> Result<Option<Obstacle>, Halt> {
        let world = self.sim.world;
        let is_active = |run: &Self| !run.now.group.members[member].displaced;
        if matches!(stride, Stride::Walk(by) if passage.from.iter().any(|&cell| world.board.is_fenced(cell, *by)))
        {
            let mut passed = false;
            for (index, rule) in world.rules.rules.iter().enumerate() {
                passed |= matches!(rule.target, Target::Fence) && self.fire(index, member, 0)?;
            }
            if let Some(span) = self.now.group.stop.take() {
                return Ok(Some(Obstacle::Stop(span)));
            } else if !passed && is_active(self) {
                return Ok(Some(Obstacle::Fence));
            }
        }
        let passed_edge = self.fire_rules(rules::Event::Meets, member, &passage.fresh)?;
        if let Some(span) = self.now.group.stop.take() {
            return Ok(Some(Obstacle::Stop(span)));
        } else if passage.to.contains(&EDGE) && !passed_edge && is_active(self) {
            return Ok(Some(Obstacle::Edge));
        }
        if world.rules.collide == Collide::LeaderFirst && is_active(self) {
            for id in self.obstacles(self.now.group.members[member].id, passage) {
                let drive = self.now.drives[id];
                if drive.due && Some(drive.heading) == self.now.group.open_toward {
                    self.push(id);
                }
            }
        }
        Ok(None)
    }

    /// The movers on some cells, in reading order.
    fn movers_on(&self, cells: &[Cell]) -> Vec<MoverId> {
        let mut found: Vec<_> =
            self.now.position.present().filter(|(_, mover)| mover.touches(cells)).map(|(id, _)| id).collect();
        self.sort_by_reading(&mut found);
        found
    }

    /// The movers that block a passage unless they go along.
    fn obstacles(&self, id: MoverId, passage: &Passage) -> Vec<MoverId> {
        let is_solid = |id: MoverId| !self.sim.world.rules.kinds[self.now.position.movers[id].kind].ghost;
        let mut found = self.movers_on(&passage.fresh);
        found.retain(|&other| is_solid(id) && is_solid(other) && !self.now.group.passed.contains(&other));
        found
    }

    fn advance(&mut self, passages: Vec<Passage>, by: Offset) -> Result<(), Halt> {
        self.now.group.open_toward = None;
        let going: Vec<_> = passages
            .into_iter()
            .enumerate()
            .filter(|&(at, _)| !self.now.group.members[at].displaced)
            .collect();
        for (member, passage) in &going {
            let id = self.now.group.members[*member].id;
            let (mover, drive) = (&mut self.now.position.movers[id], &mut self.now.drives[id]);
            (mover.moved, drive.stepped, drive.shifted, drive.due) = (true, true, true, false);
            let leaves_board = passage.to.contains(&EDGE);
            let to: Cells = if leaves_board { [EDGE][..].into() } else { passage.to.clone() };
            if !leaves_board {
                mover.cells.clone_from(&to);
            }
            self.record(|_| Event::Moved { mover: id, from: passage.from.clone(), to, by });
        }
        for (member, Passage { from, to, fresh }) in going {
            let leaves_board = to.contains(&EDGE);
            self.fire_rules(
                rules::Event::Leaves,
                member,
                &if leaves_board { from } else { without(&from, &to) },
            )?;
            self.fire_rules(rules::Event::Enters, member, if leaves_board { &[EDGE] } else { &fresh })?;
            let Member { id, displaced, .. } = self.now.group.members[member];
            if self.now.group.stop.take().is_some() {
                self.now.drives[id].stop();
            }
            if leaves_board && !displaced {
                self.remove(id);
            }
        }
        Ok(())
    }

    /// Fires an event's rules for a member on some cells. Says whether one let it pass the edge.
    fn fire_rules(&mut self, event: rules::Event, member: usize, cells: &[Cell]) -> Result<bool, Halt> {
        let mut passed_edge = false;
        let subject = self.now.group.members[member].id;
        for (index, rule) in
            self.sim.world.rules.rules.iter().enumerate().filter(|(_, rule)| rule.event == event)
        {
            match rule.target {
                Target::Fence => {}
                Target::Cells(..) => {
                    for &cell in cells {
                        passed_edge |= self.fire(index, member, cell)? && cell == EDGE;
                    }
                }
                Target::Movers(..) => {
                    let mut met = self.movers_on(cells);
                    met.retain(|&id| {
                        id != subject && (event != rules::Event::Meets || self.now.group.find(id).is_none())
                    });
                    for id in met {
                        if self.is_present(id) && self.fire(index, member, id as i64)? {
                            self.now.group.passed.push(id);
                        }
                    }
                }
            }
        }
        Ok(passed_edge)
    }

    /// Runs a rule if it matches a member and a thing. Says whether it ran `pass`.
    fn fire(&mut self, index: usize, member: usize, thing: i64) -> Result<bool, Halt> {
        let rule = &self.sim.world.rules.rules[index];
        let Member { id, heading, displaced } = self.now.group.members[member];
        if displaced || (rule.event == rules::Event::Meets && self.now.group.stop.is_some()) {
            return Ok(false);
        }
        (self.now.group.subject, self.now.locals.heading) = (member, heading);
        if self.matches(rule, id, thing)? {
            self.record(|_| Event::Fired { rule: index, mover: id });
            self.block(&rule.body)?;
        }
        Ok(std::mem::take(&mut self.now.group.pass))
    }

    fn matches(&mut self, rule: &Rule, id: MoverId, thing: i64) -> Result<bool, Halt> {
        let is_of =
            |run: &Self, set: &rules::Expr, id: MoverId| set.ty.kinds().has(run.now.position.movers[id].kind);
        if !is_of(self, &rule.subjects, id)
            || matches!(&rule.target, Target::Movers(_, set) if !is_of(self, set, thing as MoverId))
        {
            return Ok(false);
        }
        if !self.eval().test_each(&rule.subjects, &[id as i64])?[0] {
            return Ok(false);
        }
        self.now.locals.values[rule.subject] = Value::One(id as i64);
        if let Target::Cells(local, set) | Target::Movers(local, set) = &rule.target {
            if !self.eval().test_each(set, &[thing])?[0] {
                return Ok(false);
            }
            self.now.locals.values[*local] = Value::One(thing);
        }
        rule.guard.as_ref().map_or(Ok(true), |guard| Ok(self.eval().holds(guard)?))
    }
}
