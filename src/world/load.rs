//! Setting a level up: constants, variables and placed movers.

#![deny(clippy::wildcard_enum_match_arm)]

use std::sync::Arc;

use super::{Board, Cause, Eval, Lists, Locals, Mover, Position, Storage, Trouble, Value, Values, World};
use crate::budget::Budget;
use crate::rules::{Domain, Expr, Owner, Place, Reads, Rules, Setup, StmtKind, Tabulation, VariableId};

impl World {
    /// A world with no board, for working out sizes while a level is still being read.
    pub fn bare(rules: &Arc<Rules>, numbers: Vec<i64>) -> Self {
        let unset = |is_state| Storage { values: Values::Range(0, 0), initial: 0, is_state };
        Self {
            board: Board::new(rules, 0, 0),
            numbers,
            lists: Lists::default(),
            pictures: Vec::new(),
            constants: vec![Value::One(0); rules.constants.len()],
            variables: state_variables(rules).into_iter().map(unset).collect(),
            most_movers: Vec::new(),
            limits: Vec::new(),
            rules: Arc::clone(rules),
        }
    }

    /// Sets up a world that holds only what a level's text says. Gives its position as drawn, before `at start`.
    pub fn load(self, drawn: Vec<Mover>, budget: &Budget) -> Result<(Self, Position), Trouble> {
        let (rules, mut world) = (Arc::clone(&self.rules), self);
        let mut position = Position { globals: vec![0; rules.variables.len()], ..Position::default() };
        let budget = &budget.for_one_move(world.board.places());
        budget.allow_memory((drawn.len() * (size_of::<Mover>() + 8 * rules.variables.len())) as u64)?;
        position.movers = drawn.into_iter().map(|mover| world.outfit(mover)).collect();
        for step in &rules.setup {
            let left = budget.beside(world.bytes() + position.bytes())?;
            world.set_up(step, &mut position, &left)?;
            budget.check()?;
        }
        let number = |expr: Option<&Expr>| expr.map(|expr| world.number(&position, expr, budget)).transpose();
        let most = rules.kinds.iter().map(|kind| number(kind.count.as_ref().map(|count| &count.most)));
        let most_movers = most.collect::<Result<_, _>>()?;
        let limits =
            rules.measures.iter().map(|each| number(each.limit.as_ref())).collect::<Result<_, _>>()?;
        Ok((Self { most_movers, limits, ..world }, position))
    }

    /// The value of an expression that has no free locals.
    pub fn value(&self, position: &Position, expr: &Expr, budget: &Budget) -> Result<Value, Trouble> {
        Eval::new(self, position, &mut Locals::new(&self.rules), budget)
            .value(expr)
            .map_err(|trouble| trouble.within(&expr.span))
    }

    /// As [`value`](Self::value), for an expression that is no set.
    pub fn number(&self, position: &Position, expr: &Expr, budget: &Budget) -> Result<i64, Trouble> {
        Eval::new(self, position, &mut Locals::new(&self.rules), budget)
            .one(expr)
            .map_err(|trouble| trouble.within(&expr.span))
    }

    fn set_up(&mut self, step: &Setup, position: &mut Position, budget: &Budget) -> Result<(), Trouble> {
        match step {
            Setup::Constant(id) => {
                self.constants[*id] = self.value(position, &self.rules.constants[*id].value, budget)?;
            }
            Setup::Table(table) => self.tabulate(table, position, budget)?,
            Setup::Variable(id) => self.set_up_variable(*id, position, budget)?,
            Setup::Place { kind, cells } => {
                let Value::Set(region) = self.value(position, cells, budget)? else { return Ok(()) };
                self.allow_movers(position, &region, budget)?;
                self.spawn(position, *kind, &region).map_err(|cause| Trouble::at(&cells.span, cause))?;
            }
            Setup::Mark { variable, movers } => {
                for &id in self.value(position, movers, budget)?.members() {
                    position.movers[id as usize].fields[*variable] = 1;
                }
            }
        }
        Ok(())
    }

    fn tabulate(&mut self, table: &Tabulation, position: &Position, budget: &Budget) -> Result<(), Trouble> {
        let (keys, mut locals) = (self.value(position, &table.keys, budget)?, Locals::new(&self.rules));
        self.lists.own.resize(self.lists.own.len().max(table.table + 1), Vec::new());
        for &key in keys.members() {
            locals.values[table.local] = Value::One(key);
            let mut eval = Eval::new(self, position, &mut locals, budget);
            let mut one = |expr: &Expr| eval.one(expr).map_err(|trouble| trouble.within(&expr.span));
            let (at, value) = (one(&table.position)? as usize, one(&table.value)?);
            budget.spend(1).and(budget.allow_memory((at as u64).saturating_mul(16)))?;
            // Keys between hold what is surely of the table's type, and are never read.
            self.lists.own[table.table].resize(at + 1, value);
        }
        Ok(())
    }

    fn set_up_variable(
        &mut self,
        id: VariableId,
        position: &mut Position,
        budget: &Budget,
    ) -> Result<(), Trouble> {
        let rules = Arc::clone(&self.rules);
        let variable = &rules.variables[id];
        let values = match &variable.domain {
            Domain::Bool => Values::Range(0, 1),
            Domain::Range(least, most) => {
                Values::Range(self.number(position, least, budget)?, self.number(position, most, budget)?)
            }
            Domain::Enum(which) => Values::Range(0, rules.enums[*which].members.len() as i64 - 1),
            Domain::Direction => Values::List(self.directions().iter().map(|way| way.code()).collect()),
            Domain::Cell => Values::Range(0, self.board.places() as i64 - 1),
        };
        if variable.is_set && values.count() > 62 {
            return Err(Trouble::at(&variable.span, Cause::LargeSet));
        }
        if values.count() > 1 << 62 {
            return Err(Trouble::at(&variable.span, Cause::Overflow));
        }
        self.variables[id].values = values;
        let initial = self.value(position, &variable.initial, budget)?;
        let initial =
            self.stored(id, &initial).map_err(|cause| Trouble::at(&variable.initial.span, cause))?;
        self.variables[id].initial = initial;
        match variable.owner {
            Owner::Global => position.globals[id] = initial,
            Owner::Cells(_) => {}
            Owner::Movers(kinds) => {
                for mover in position.movers.iter_mut().filter(|mover| kinds.has(mover.kind)) {
                    mover.fields[id] = self.first_value(mover, id);
                }
            }
        }
        Ok(())
    }
}

/// For each variable, whether two positions that differ only in it are different states.
fn state_variables(rules: &Rules) -> Vec<bool> {
    let mut is_state: Vec<_> =
        rules.variables.iter().map(|each| !matches!(each.owner, Owner::Movers(_))).collect();
    let mut shows = false;
    let mut note_read = |expr: &Expr| match expr.reads() {
        Reads::Variable(id) => is_state[id] = true,
        Reads::Everything => shows = true,
        Reads::Operands
        | Reads::Local(_)
        | Reads::Heading
        | Reads::Measure(_)
        | Reads::Faces
        | Reads::Movers => {}
    };
    rules.walk_exprs(&mut note_read);
    rules.answer.walk(&mut note_read);
    rules.walk_stmts(&mut |stmt| {
        if let StmtKind::Assign(Place::Variable(id, _), _) = stmt.kind {
            is_state[id] = true;
        }
    });
    for kind in &rules.kinds {
        kind.facing.into_iter().chain(kind.glyph_field.filter(|_| shows)).for_each(|id| is_state[id] = true);
    }
    is_state
}
