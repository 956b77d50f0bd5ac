//! Statements, run in order on one situation.

use super::branch::{Tape, Then};
use super::log::Log;
use super::motion::Drive;
use super::step::Group;
use super::{Detail, Event, Refusal, Sim, Status};
use crate::budget::Limit;
use crate::diagnostic::Span;
use crate::rules::{Expr, KindId, LocalId, Offset, Place, Stmt, StmtKind, VariableId};
use crate::world::{Cause, Cell, Eval, Locals, MoverId, Position, StateKey, Trouble, Value, World};

/// Why a move goes no further.
#[derive(Clone, Debug)]
pub enum Halt {
    Refused(Refusal),
    Ended(Status),
    Limit(Limit),
}

impl Halt {
    pub fn into_status(self) -> Result<Status, Self> {
        if let Self::Ended(status) = self { Ok(status) } else { Err(self) }
    }

    pub fn fault(span: &Span, cause: Cause) -> Self {
        Trouble::at(span, cause).into()
    }
}

impl From<Trouble> for Halt {
    fn from(trouble: Trouble) -> Self {
        match trouble {
            Trouble::Fault(fault) => Self::Refused(Refusal::Fault(fault)),
            Trouble::Limit(limit) => Self::Limit(limit),
        }
    }
}

impl From<Limit> for Halt {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// A position part of the way through a move.
#[derive(Clone, Debug)]
pub struct Situation {
    pub position: Position,
    pub locals: Locals,
    /// Each mover's part in the motion under way. Empty between motions.
    pub drives: Vec<Drive>,
    pub group: Group,
    pub paid: i64,
    pub waited: bool,
    pub arguments: Vec<i64>,
    pub log: Log,
}

impl Situation {
    pub fn new(world: &World, position: &Position) -> Self {
        Self {
            position: position.clone(),
            locals: Locals::new(&world.rules),
            drives: Vec::new(),
            group: Group::default(),
            paid: 0,
            waited: false,
            arguments: Vec::new(),
            log: Log::default(),
        }
    }

    /// Roughly the memory that it takes, with its key.
    pub fn bytes(&self) -> u64 {
        let lists = size_of_val(&self.locals.values[..]) + size_of_val(&self.drives[..]);
        (size_of::<Self>() + lists) as u64 + 2 * self.position.bytes() + self.log.bytes
    }

    /// Equal for two rounds of a loop that must go on alike. Locals may hold the `older` movers,
    /// which keep their identity; those that the loop has spawned are interchangeable.
    pub fn key(&self, world: &World, older: usize) -> StateKey {
        let describe = |(id, mover): (MoverId, &crate::world::Mover)| {
            let mut words = world.describe(mover);
            words.push((mover.moved && mover.is_present()).into());
            words.extend(
                self.drives.get(id).copied().filter(|_| mover.is_present()).unwrap_or_default().words(),
            );
            words
        };
        let movers = self.position.movers.iter().enumerate();
        let mut newer: Vec<_> =
            movers.clone().skip(older).filter(|(_, mover)| mover.is_present()).map(describe).collect();
        newer.sort_unstable();
        let rest = [vec![self.waited.into()], self.group.words()];
        world.key_with(&self.position, movers.take(older).map(describe).chain(newer).chain(rest).collect())
    }
}

pub struct Run<'a> {
    pub sim: Sim<'a>,
    pub now: Situation,
    pub tape: Tape,
}

impl<'a> Run<'a> {
    pub fn eval(&mut self) -> Eval<'_> {
        Eval::new(self.sim.world, &self.now.position, &mut self.now.locals, self.sim.budget)
    }

    pub fn record(&mut self, event: impl FnOnce(&Position) -> Event) {
        if self.sim.detail >= Detail::Events {
            self.now.log.record(event(&self.now.position));
        }
    }

    /// For each round of a loop, any of which may be the one that takes too much.
    pub fn keep_within_budget(&self, items: usize) -> Result<(), Limit> {
        self.sim.budget.spend(items)?;
        self.sim.budget.allow_memory(self.now.bytes() + self.tape.bytes)
    }

    pub fn movers(&mut self, set: &Expr) -> Result<Vec<MoverId>, Halt> {
        Ok(self.eval().ordered(set)?.into_iter().map(|id| id as MoverId).collect())
    }

    pub fn is_present(&self, id: MoverId) -> bool {
        self.now.position.movers[id].is_present()
    }

    pub fn block(&mut self, block: &[Stmt]) -> Result<(), Halt> {
        block.iter().try_for_each(|stmt| {
            self.stmt(stmt).map_err(|halt| {
                if let Halt::Limit(limit) = halt { limit.at(&stmt.span).into() } else { halt }
            })
        })
    }

    fn stmt(&mut self, stmt: &Stmt) -> Result<(), Halt> {
        let (world, span) = (self.sim.world, &stmt.span);
        match &stmt.kind {
            StmtKind::Let(local, value) => self.now.locals.values[*local] = self.eval().value(value)?,
            StmtKind::Assign(place, value) => self.assign(place, value, span)?,
            StmtKind::If(condition, then, otherwise) => {
                let chosen = if self.eval().holds(condition)? { then } else { otherwise };
                self.block(chosen)?;
            }
            StmtKind::For(local, set, body) => {
                let members = self.eval().ordered(set)?;
                self.visit(*local, set, members, body)?;
            }
            StmtKind::ForBy { local, set, key, body } => {
                let mut keyed = Vec::new();
                for member in self.eval().ordered(set)? {
                    self.now.locals.values[*local] = Value::One(member);
                    keyed.push((self.eval().one(key)?, member));
                }
                keyed.sort_by_key(|&(key, _)| key);
                self.visit(*local, set, keyed.into_iter().map(|(_, member)| member), body)?;
            }
            StmtKind::Repeat(count, body) => {
                for _ in 0..self.eval().one(count)? {
                    self.keep_within_budget(0)?;
                    self.block(body)?;
                }
            }
            StmtKind::RepeatAny(body) => self.repeat_any(body, span)?,
            StmtKind::Settle(body) => self.repeat(span, &|run| {
                let before = world.key(&run.now.position);
                run.block(body)?;
                Ok(if world.key(&run.now.position) == before { Then::Done } else { Then::Again })
            })?,
            StmtKind::Choose(local, set) => {
                let member = self.choose(set)?;
                self.now.log.choose(world.spell(&self.now.position, set.ty.sort(), member));
                self.now.locals.values[*local] = Value::One(member);
            }
            StmtKind::May(body) => {
                let taken = self.pick(|_| Ok([0, 1][..].into()))? == 1;
                self.now.log.choose(if taken { "yes" } else { "no" }.into());
                self.block(if taken { body } else { &[] })?;
            }
            StmtKind::Motion(motion) => self.motion(motion, span)?,
            StmtKind::AtOnce(_, body) => self.at_once(body, span)?,
            StmtKind::Put(mover, cells) => {
                let (id, cells) = (self.eval().one(mover)? as MoverId, self.eval().set(cells)?);
                self.put(id, &cells).map_err(|cause| Halt::fault(span, cause))?;
            }
            StmtKind::Remove(movers) => self.movers(movers)?.into_iter().for_each(|id| self.remove(id)),
            StmtKind::Spawn { kind, cells, with } => self.spawn(*kind, cells, with, span)?,
            StmtKind::Paint { cells, face, unless } => {
                for cell in self.eval().set(cells)? {
                    self.keep_within_budget(0)?;
                    if world.paint(&mut self.now.position, cell, *face, *unless) {
                        self.record(|_| Event::Painted { cell, face: *face });
                    }
                }
            }
            StmtKind::Turn(movers, direction) => {
                let (movers, direction) = (self.movers(movers)?, self.eval().one(direction)?);
                movers
                    .into_iter()
                    .try_for_each(|id| self.turn(id, direction))
                    .map_err(|cause| Halt::fault(span, cause))?;
            }
            StmtKind::Stop => self.now.group.stop = Some(span.clone()),
            StmtKind::Pass => self.now.group.pass = true,
            StmtKind::Push(movers) => self.movers(movers)?.into_iter().for_each(|id| self.push(id)),
            StmtKind::Fail => return Err(Halt::Refused(Refusal::Failed(span.clone()))),
            StmtKind::Win => return Err(Halt::Ended(Status::Won(span.clone()))),
            StmtKind::Lose => return Err(Halt::Ended(Status::Lost(span.clone()))),
            StmtKind::Wait => self.now.waited = true,
            StmtKind::Pay(amount) => self.pay(amount)?,
            StmtKind::Say(_) if self.sim.detail == Detail::Outcome => {}
            StmtKind::Say(text) => {
                let text = self.eval().text(text)?;
                self.now.log.say(&text);
            }
        }
        Ok(())
    }

    fn visit(
        &mut self,
        local: LocalId,
        set: &Expr,
        members: impl IntoIterator<Item = i64>,
        body: &[Stmt],
    ) -> Result<(), Halt> {
        for member in members {
            if set.ty.kinds().is_empty() || self.is_present(member as MoverId) {
                self.now.locals.values[local] = Value::One(member);
                self.keep_within_budget(0)?;
                self.block(body)?;
            }
        }
        Ok(())
    }

    /// The number of rounds is a choice too. It is spelled where the rounds' own choices don't show it.
    fn repeat_any(&mut self, body: &[Stmt], span: &Span) -> Result<(), Halt> {
        self.repeat(span, &|run| {
            let earlier = run.now.log.choices.len();
            run.block(body)?;
            if run.now.log.choices.len() == earlier {
                run.now.log.choose("go".into());
            }
            Ok(Then::Either)
        })
    }

    pub fn choose(&mut self, set: &Expr) -> Result<i64, Halt> {
        self.pick(|run| match run.eval().ordered(set)? {
            members if members.is_empty() => Err(Halt::Refused(Refusal::Failed(set.span.clone()))),
            members => Ok(members),
        })
    }

    pub fn pay(&mut self, amount: &Expr) -> Result<(), Halt> {
        let fault = |cause| Halt::fault(&amount.span, cause);
        self.now.paid = match self.eval().one(amount)? {
            ..0 => return Err(fault(Cause::NegativePay)),
            value => self.now.paid.checked_add(value).ok_or_else(|| fault(Cause::Overflow))?,
        };
        Ok(())
    }

    fn assign(&mut self, place: &Place, value: &Expr, span: &Span) -> Result<(), Halt> {
        let (world, fault) = (self.sim.world, |cause| Halt::fault(span, cause));
        match place {
            Place::Variable(id, owner) => {
                let owner = owner.as_ref().map_or(Ok(0), |owner| self.eval().one(owner))?;
                let value = self.eval().value(value)?;
                world.write(&mut self.now.position, *id, owner, &value).map_err(fault)
            }
            Place::FaceValue(tiles, cell) => {
                let (cell, value) = (self.eval().one(cell)?, self.eval().one(value)?);
                let old = world.face_of(&self.now.position, cell, *tiles).map_err(fault)?;
                let face = world.face_with_value(old, value).ok_or_else(|| fault(Cause::OutOfRange))?;
                if world.paint(&mut self.now.position, cell, face, None) {
                    self.record(|_| Event::Painted { cell, face });
                }
                Ok(())
            }
        }
    }

    fn put(&mut self, id: MoverId, cells: &[Cell]) -> Result<(), Cause> {
        let mover = &mut self.now.position.movers[id];
        if !mover.is_present() {
            return Err(Cause::Gone);
        }
        self.sim.world.check_shape(mover.kind, cells)?;
        let from = std::mem::replace(&mut mover.cells, cells.into());
        mover.moved = true;
        self.now.group.displace(id);
        self.record(|_| Event::Put { mover: id, from, to: cells.into() });
        Ok(())
    }

    pub fn remove(&mut self, id: MoverId) {
        let from = std::mem::take(&mut self.now.position.movers[id].cells);
        self.now.group.displace(id);
        self.record(|_| Event::Removed { mover: id, from });
    }

    fn spawn(
        &mut self,
        kind: KindId,
        cells: &Expr,
        with: &[(VariableId, Expr)],
        span: &Span,
    ) -> Result<(), Halt> {
        let (world, fault) = (self.sim.world, |cause| Halt::fault(span, cause));
        let cells = self.eval().set(cells)?;
        let values = with.iter().map(|(_, value)| self.eval().value(value)).collect::<Result<Vec<_>, _>>()?;
        let first = self.now.position.movers.len();
        world.allow_movers(&self.now.position, &cells, self.sim.budget)?;
        world.spawn(&mut self.now.position, kind, &cells).map_err(fault)?;
        for id in first..self.now.position.movers.len() {
            for ((variable, _), value) in with.iter().zip(&values) {
                world.write(&mut self.now.position, *variable, id as i64, value).map_err(fault)?;
            }
            self.record(|_| Event::Spawned { mover: id });
        }
        if !self.now.drives.is_empty() {
            self.now.drives.resize(self.now.position.movers.len(), Drive::default());
        }
        Ok(())
    }

    fn turn(&mut self, id: MoverId, direction: i64) -> Result<(), Cause> {
        let world = self.sim.world;
        if let Some(facing) = world.rules.kinds[self.now.position.movers[id].kind].facing {
            world.write(&mut self.now.position, facing, id as i64, &Value::One(direction))?;
        }
        if let Some(drive) = self.now.drives.get_mut(id) {
            drive.steer(direction);
        }
        if self.now.group.steer(id, direction) {
            self.now.locals.heading = direction;
        }
        self.record(|now| Event::Turned {
            mover: id,
            at: now.movers[id].cells[0],
            toward: Offset::from_code(direction),
        });
        Ok(())
    }
}
