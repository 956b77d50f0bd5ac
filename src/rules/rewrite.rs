//! Visiting the parts of expressions and statements, in order to change them.

#![deny(clippy::wildcard_enum_match_arm)]

use super::{Block, Course, Expr, ExprKind, Notes, Place, Rules, Stmt, StmtKind, Target};

impl Expr {
    pub fn each_operand_mut(&mut self, mut visit: impl FnMut(&mut Expr)) {
        use ExprKind::*;
        match &mut self.kind {
            Literal(_) | Number(_) | Constant(_) | Local(_) | Heading | Measure(_) => {}
            Variable(_, None) | Tiles(_) | Faces(_) | Kinds(_) => {}
            Variable(_, Some(a)) | FaceValue(_, a) | Unary(_, a) | Shows(_, a) | Entry(_, a) => visit(a),
            Binary(_, a, b)
            | And(a, b)
            | Or(a, b)
            | Let(_, a, b)
            | Range(a, b)
            | Combine(_, a, b)
            | Filter(_, a, b)
            | Gather(_, a, b)
            | Sum(_, a, b) => [a, b].into_iter().for_each(|operand| visit(operand)),
            If(a, b, c) => [a, b, c].into_iter().for_each(|operand| visit(operand)),
            List(members) => members.iter_mut().for_each(visit),
            Flood(_, sets) => sets.iter_mut().for_each(visit),
        }
    }
}

impl Stmt {
    /// As [`each_expr`](Self::each_expr).
    pub fn each_expr_mut(&mut self, mut visit: impl FnMut(&mut Expr)) {
        use StmtKind::*;
        match &mut self.kind {
            Let(_, a) | If(a, ..) | For(_, a, _) | Repeat(a, _) | Choose(_, a) | AtOnce(a, _) => visit(a),
            ForBy { set, key, .. } => [set, key].into_iter().for_each(visit),
            Remove(a) | Push(a) | Pay(a) | Paint { cells: a, .. } | Assign(Place::Variable(_, None), a) => {
                visit(a)
            }
            Assign(Place::Variable(_, Some(a)) | Place::FaceValue(_, a), b) | Put(a, b) | Turn(a, b) => {
                [a, b].into_iter().for_each(visit);
            }
            Motion(motion) => {
                let operand = match &mut motion.course {
                    Course::Step(direction) | Course::Slide(direction) => direction.as_mut(),
                    Course::JumpBy(operand) | Course::JumpTo(operand) => Some(operand),
                };
                motion.movers.iter_mut().chain(operand).for_each(visit);
            }
            Spawn { cells, with, .. } => {
                with.iter_mut().map(|(_, value)| value).chain([cells]).for_each(visit)
            }
            RepeatAny(_) | Settle(_) | May(_) | Stop | Pass | Fail | Win | Lose | Wait | Say(_) => {}
        }
    }

    /// The blocks directly within it.
    pub fn blocks_mut(&mut self) -> Vec<&mut Block> {
        use StmtKind::*;
        match &mut self.kind {
            If(_, then, otherwise) => vec![then, otherwise],
            For(_, _, body) | Repeat(_, body) | RepeatAny(body) | Settle(body) | May(body) => vec![body],
            ForBy { body, .. } | AtOnce(_, body) => vec![body],
            Motion(motion) => vec![&mut motion.otherwise],
            Let(..)
            | Assign(..)
            | Choose(..)
            | Put(..)
            | Remove(_)
            | Spawn { .. }
            | Paint { .. }
            | Turn(..)
            | Stop
            | Pass
            | Push(_)
            | Fail
            | Win
            | Lose
            | Wait
            | Pay(_)
            | Say(_) => Vec::new(),
        }
    }
}

impl Target {
    pub fn set_mut(&mut self) -> Option<&mut Expr> {
        if let Self::Cells(_, set) | Self::Movers(_, set) = self { Some(set) } else { None }
    }
}

impl Stmt {
    /// Calls `visit` on this statement and then on all within it.
    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Stmt)) {
        visit(self);
        self.blocks_mut().into_iter().flatten().for_each(|inner| inner.walk_mut(visit));
    }
}

impl Rules {
    /// As [`blocks`](Self::blocks).
    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        (self.moves.iter_mut().map(|each| &mut each.body))
            .chain(self.rules.iter_mut().map(|rule| &mut rule.body))
            .chain([&mut self.at_start, &mut self.after_move])
    }

    /// Calls `visit` on each outermost expression that play can evaluate, leaving out those of `say`.
    pub fn each_expr_mut(&mut self, mut visit: impl FnMut(&mut Expr)) {
        self.blocks_mut()
            .flatten()
            .for_each(|outer| outer.walk_mut(&mut |stmt| stmt.each_expr_mut(&mut visit)));
        for each in &mut self.moves {
            let choices = each.parameters.iter_mut().map(|parameter| &mut parameter.choices);
            choices.chain(&mut each.guard).chain([&mut each.cost]).for_each(&mut visit);
        }
        for rule in &mut self.rules {
            rule.target
                .set_mut()
                .into_iter()
                .chain([&mut rule.subjects])
                .chain(&mut rule.guard)
                .for_each(&mut visit);
        }
        let tallies = self.measures.iter_mut().filter_map(|measure| measure.counts_when.as_mut());
        self.wins.iter_mut().chain(&mut self.losses).chain(tallies).for_each(visit);
    }

    /// A copy without what play has no use for, which may be far larger than the rest.
    pub fn for_play(&self) -> Self {
        Self {
            title: String::new(),
            input: self.input.clone(),
            tiles: self.tiles.clone(),
            faces: self.faces.clone(),
            kinds: self.kinds.clone(),
            enums: Vec::new(),
            variables: self.variables.clone(),
            constants: self.constants.clone(),
            setup: Vec::new(),
            requirements: Vec::new(),
            moves: self.moves.clone(),
            rules: self.rules.clone(),
            at_start: self.at_start.clone(),
            after_move: self.after_move.clone(),
            wins: self.wins.clone(),
            losses: self.losses.clone(),
            measures: self.measures.clone(),
            minimize: self.minimize.clone(),
            idle_costs: Vec::new(),
            maximized: None,
            answer: self.answer.clone(),
            unsolvable: String::new(),
            separator: String::new(),
            notes: Notes::default(),
            ..*self
        }
    }
}
