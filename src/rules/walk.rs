//! Visiting the parts of expressions and statements.

#![deny(clippy::wildcard_enum_match_arm)]

use super::{
    Block, Course, Expr, ExprKind, FaceId, Glyph, KindId, LocalId, MeasureId, OFF_BOARD, Piece, Place, Rule,
    Rules, Setup, Stmt, StmtKind, Target, VariableId,
};

/// What one part of an expression looks at. Analyses go by this, so that a new kind of expression has to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reads {
    /// Only its operands, movers among them, and the level's constants.
    Operands,
    Local(LocalId),
    Heading,
    Measure(MeasureId),
    Variable(VariableId),
    Faces,
    /// Which movers there are.
    Movers,
    /// Any cell or mover.
    Everything,
}

impl Expr {
    pub fn reads(&self) -> Reads {
        use ExprKind::*;
        match self.kind {
            Literal(_) | Number(_) | Constant(_) | Unary(..) | Binary(..) | And(..) | Or(..) | If(..) => {
                Reads::Operands
            }
            Flood(..) => Reads::Operands,
            Entry(..) | Let(..) | List(_) | Range(..) | Combine(..) | Filter(..) | Gather(..) | Sum(..) => {
                Reads::Operands
            }
            Local(local) => Reads::Local(local),
            Heading => Reads::Heading,
            Measure(id) => Reads::Measure(id),
            Variable(id, _) => Reads::Variable(id),
            FaceValue(..) | Tiles(_) | Faces(_) => Reads::Faces,
            Kinds(_) => Reads::Movers,
            Shows(..) => Reads::Everything,
        }
    }

    /// The local that it binds for its last operand.
    pub fn binds(&self) -> Option<LocalId> {
        use ExprKind::*;
        let (Let(local, ..) | Filter(local, ..) | Gather(local, ..) | Sum(local, ..)) = self.kind else {
            return None;
        };
        Some(local)
    }

    pub fn is_local(&self, local: LocalId) -> bool {
        matches!(self.kind, ExprKind::Local(id) if id == local)
    }

    /// The member of a list that names just one.
    pub fn only_member(&self) -> Option<&Self> {
        let ExprKind::List(members) = &self.kind else { return None };
        members.first().filter(|_| members.len() == 1)
    }

    /// Whether cells with a face are in a set that is `Tiles` or `Faces`.
    pub fn shows(&self, rules: &Rules, face: FaceId) -> bool {
        matches!(self.kind, ExprKind::Tiles(tiles) if face != OFF_BOARD && tiles.has(rules.faces[face as usize].tile))
            || matches!(&self.kind, ExprKind::Faces(faces) if faces.contains(&face))
    }

    /// Calls `visit` on each direct operand.
    pub fn each_operand<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        use ExprKind::*;
        match &self.kind {
            Literal(_) | Number(_) | Constant(_) | Local(_) | Heading | Measure(_) => {}
            Variable(_, None) | Tiles(_) | Faces(_) | Kinds(_) => {}
            Variable(_, Some(a)) | FaceValue(_, a) | Unary(_, a) | Shows(_, a) | Entry(_, a) => visit(a),
            Binary(_, a, b) | And(a, b) | Or(a, b) | Let(_, a, b) | Range(a, b) | Combine(_, a, b) => {
                [a, b].into_iter().for_each(|operand| visit(operand));
            }
            Filter(_, set, body) | Gather(_, set, body) | Sum(_, set, body) => {
                [set, body].into_iter().for_each(|operand| visit(operand));
            }
            If(a, b, c) => [a, b, c].into_iter().for_each(|operand| visit(operand)),
            List(members) => members.iter().for_each(visit),
            Flood(_, sets) => sets.iter().for_each(visit),
        }
    }

    /// Calls `visit` on this expression and on all within it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.each_operand(|operand| operand.walk(visit));
    }

    /// Whether it, or any expression within it, passes `test`.
    pub fn mentions(&self, test: &dyn Fn(&Expr) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |part| found |= test(part));
        found
    }
}

impl Stmt {
    /// Calls `visit` on the statement's own expressions, leaving out those of `say`.
    pub fn each_expr<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        use StmtKind::*;
        match &self.kind {
            Let(_, a) | If(a, ..) | For(_, a, _) | Repeat(a, _) | Choose(_, a) | AtOnce(a, _) => visit(a),
            ForBy { set, key, .. } => [set, key].into_iter().for_each(visit),
            Remove(a) | Push(a) | Pay(a) | Paint { cells: a, .. } => visit(a),
            Assign(Place::Variable(_, None), a) => visit(a),
            Assign(Place::Variable(_, Some(a)) | Place::FaceValue(_, a), b) | Put(a, b) | Turn(a, b) => {
                [a, b].into_iter().for_each(visit);
            }
            Motion(motion) => motion.movers.iter().chain(motion.course.operand()).for_each(visit),
            Spawn { cells, with, .. } => {
                std::iter::once(cells).chain(with.iter().map(|(_, value)| value)).for_each(visit);
            }
            RepeatAny(_) | Settle(_) | May(_) | Stop | Pass | Fail | Win | Lose | Wait | Say(_) => {}
        }
    }

    /// The local that it binds, and the value or the set that gives it its value.
    pub fn binds(&self) -> Option<(LocalId, &Expr)> {
        use StmtKind::*;
        let (Let(local, from) | For(local, from, _) | ForBy { local, set: from, .. } | Choose(local, from)) =
            &self.kind
        else {
            return None;
        };
        Some((*local, from))
    }

    /// Whether it, or any statement within it, passes `test`.
    pub fn does(&self, test: impl Fn(&StmtKind) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |inner| found |= test(&inner.kind));
        found
    }

    /// Whether any expression within it passes `test`, leaving out those of `say`.
    pub fn mentions(&self, test: &dyn Fn(&Expr) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |inner| inner.each_expr(|expr| found |= expr.mentions(test)));
        found
    }

    /// The blocks directly within it.
    pub fn blocks(&self) -> [&[Stmt]; 2] {
        use StmtKind::*;
        match &self.kind {
            If(_, then, otherwise) => [then, otherwise],
            For(_, _, body) | Repeat(_, body) | RepeatAny(body) | Settle(body) | May(body) => [body, &[]],
            ForBy { body, .. } | AtOnce(_, body) => [body, &[]],
            Motion(motion) => [&motion.otherwise, &[]],
            Let(..) | Assign(..) | Choose(..) | Put(..) | Remove(_) | Spawn { .. } => [&[], &[]],
            Paint { .. } | Turn(..) | Stop | Pass | Push(_) | Fail | Win | Lose | Wait => [&[], &[]],
            Pay(_) | Say(_) => [&[], &[]],
        }
    }

    /// Calls `visit` on this statement and on all within it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        visit(self);
        self.blocks().into_iter().flatten().for_each(|inner| inner.walk(visit));
    }
}

impl Course {
    pub fn operand(&self) -> Option<&Expr> {
        match self {
            Self::Step(direction) | Self::Slide(direction) => direction.as_ref(),
            Self::JumpBy(operand) | Self::JumpTo(operand) => Some(operand),
        }
    }
}

impl Rule {
    /// The expressions that decide whether the rule fires.
    pub fn head(&self) -> impl Iterator<Item = &Expr> {
        let target = match &self.target {
            Target::Cells(_, set) | Target::Movers(_, set) => Some(set),
            Target::Fence => None,
        };
        std::iter::once(&self.subjects).chain(target).chain(&self.guard)
    }

    /// Whether any statement of the body passes `test`.
    pub fn does(&self, test: impl Fn(&StmtKind) -> bool) -> bool {
        self.body.iter().any(|stmt| stmt.does(&test))
    }
}

impl Rules {
    /// Whether the rules put the movers of a kind on the board themselves.
    pub fn is_placed(&self, id: KindId) -> bool {
        self.setup.iter().any(|step| matches!(step, Setup::Place { kind, .. } if *kind == id))
    }

    /// What a mover that is drawn with a glyph stands on.
    pub fn under(&self, kind: KindId, glyph: Option<Glyph>) -> FaceId {
        let drawn = self.kinds[kind].glyphs.iter().find(|each| Some(each.glyph) == glyph);
        drawn.map_or(*self.tiles[0].faces.start(), |each| each.on)
    }

    /// What a picture asks of a cell on which it has a piece. The first tile matches anything.
    pub fn marks(&self, piece: Piece) -> impl Iterator<Item = Piece> {
        let under = if let Piece::Mover(kind, glyph) = piece { Some(self.under(kind, glyph)) } else { None };
        let matters =
            |piece: &Piece| !matches!(*piece, Piece::Face(face) if self.faces[face as usize].tile == 0);
        [piece].into_iter().chain(under.map(Piece::Face)).filter(matters)
    }

    /// What is drawn over what: solid movers cover ghosts, and kinds declared earlier cover later ones.
    pub fn layer(&self, id: KindId) -> impl Ord + use<> {
        std::cmp::Reverse((self.kinds[id].ghost, id))
    }

    /// The rules whose subject can be of some kinds.
    #[inline]
    pub fn about(&self, kinds: super::KindSet) -> impl Iterator<Item = &Rule> {
        self.rules.iter().filter(move |rule| !(rule.subjects.ty.kinds() & kinds).is_empty())
    }

    /// The variables that hold the totals of measures. Every move sets them.
    pub fn totals(&self) -> impl Iterator<Item = VariableId> {
        self.measures.iter().filter_map(|measure| Some(measure.total?.variable))
    }

    /// The measure by which players are told how a game goes.
    pub fn shown_measure(&self) -> MeasureId {
        if self.maximized.is_some() { super::MOVES } else { self.minimize[0] }
    }

    /// A place to point at, for what concerns the rules as a whole.
    pub fn any_place(&self) -> &crate::diagnostic::Span {
        self.moves.first().map_or(&self.tiles[0].span, |first| &first.span)
    }

    /// Every block that runs after a level is loaded.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        (self.moves.iter().map(|each| &each.body))
            .chain(self.rules.iter().map(|rule| &rule.body))
            .chain([&self.at_start, &self.after_move])
    }

    pub fn walk_stmts<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        self.blocks().flatten().for_each(|stmt| stmt.walk(visit));
    }

    /// Calls `visit` on every expression that play can evaluate, leaving out those of `say`.
    pub fn walk_exprs<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.walk_stmts(&mut |stmt| stmt.each_expr(|expr| expr.walk(visit)));
        let of_moves = self.moves.iter().flat_map(|each| {
            (each.parameters.iter().map(|parameter| &parameter.choices))
                .chain(&each.guard)
                .chain([&each.cost])
        });
        of_moves
            .chain(self.rules.iter().flat_map(Rule::head))
            .chain(self.wins.iter().chain(&self.losses))
            .chain(self.measures.iter().filter_map(|measure| measure.counts_when.as_ref()))
            .for_each(|expr| expr.walk(visit));
    }
}

impl super::Motion {
    /// The kinds that it may list.
    pub fn kinds(&self) -> super::KindSet {
        self.movers.iter().fold(super::KindSet::NONE, |kinds, movers| kinds | movers.ty.kinds())
    }
}
