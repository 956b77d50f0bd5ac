//! Which expressions can't fault, by abstract interpretation (Cousot and Cousot, 1977). What can't may be skipped.

#![deny(clippy::wildcard_enum_match_arm)]

use super::effects::EffectSummary;
use crate::rules::{
    Binary, Expr, ExprKind, Flood, IdSet, KindSet, LocalId, Offset, Owner, Rules, SetOp, Sort, Target,
    TileSet, Unary,
};
use crate::world::{EDGE, Position, Values, World};

/// What is known of a value, or of each member of a set.
#[derive(Clone, Copy)]
struct Fact {
    /// A bound on the size of a number, or of both parts of a direction.
    size: u128,
    /// The tiles that a cell is now one of. `None` if it may be the edge.
    tiles: Option<TileSet>,
    /// Whether a mover is sure to be there.
    is_there: bool,
}

const UNKNOWN: Fact = Fact { size: 1 << 63, tiles: None, is_there: false };
const CELL: Fact = Fact { tiles: Some(TileSet::ALL), ..UNKNOWN };
const NOTHING: Fact = Fact { size: 0, tiles: Some(TileSet::NONE), is_there: true };
const MOST_MEMBERS: u128 = 1 << 32;

impl Fact {
    fn sized(size: u128) -> Self {
        Self { size, ..UNKNOWN }
    }

    fn or(self, other: Self) -> Self {
        let tiles = self.tiles.zip(other.tiles).map(|(a, b)| a | b);
        Self { size: self.size.max(other.size), tiles, is_there: self.is_there && other.is_there }
    }

    fn and(self, other: Self) -> Self {
        let tiles = self.tiles.zip(other.tiles).map(|(a, b)| a & b).or(self.tiles).or(other.tiles);
        Self { size: self.size.min(other.size), tiles, is_there: self.is_there || other.is_there }
    }
}

/// What an expression needs so as not to fault: that some locals' movers are there. `None` if it may all the same.
type Needs = Option<Vec<LocalId>>;

pub struct Totality<'a> {
    world: &'a World,
    summary: &'a EffectSummary,
    /// The kinds that always have just one mover.
    lone: KindSet,
    /// For each tile, a bound on its field.
    sizes: Vec<u128>,
    /// By local. No two binders may share one.
    locals: Vec<Fact>,
    filters: Vec<Needs>,
    needs: Needs,
}

impl<'a> Totality<'a> {
    pub fn of(world: &'a World, rules: &Rules, drawn: &Position, summary: &'a EffectSummary) -> Self {
        let is_lone = |&kind: &usize| {
            !(summary.removed | summary.spawned).has(kind)
                && drawn.present().filter(|(_, mover)| mover.kind == kind).count() == 1
        };
        let lone =
            (0..rules.kinds.len()).filter(is_lone).fold(KindSet::NONE, |all, kind| all | KindSet::only(kind));
        let mut sizes = vec![0; rules.tiles.len()];
        rules
            .faces
            .iter()
            .for_each(|face| sizes[face.tile] = sizes[face.tile].max(face.value.unsigned_abs().into()));
        let (locals, filters) = (vec![UNKNOWN; rules.locals], vec![None; rules.locals]);
        let mut this = Self { world, summary, lone, sizes, locals, filters, needs: None };
        for parameter in rules.moves.iter().flat_map(|each| &each.parameters) {
            this.bind_for_a_block(parameter.local, &parameter.choices);
        }
        for rule in &rules.rules {
            this.bind_for_a_block(rule.subject, &rule.subjects);
            if let Target::Cells(local, set) | Target::Movers(local, set) = &rule.target {
                this.bind_for_a_block(*local, set);
            }
        }
        rules.walk_stmts(&mut |stmt| {
            stmt.binds().into_iter().for_each(|(local, from)| this.bind_for_a_block(local, from))
        });
        let mut inner = rustc_hash::FxHashSet::default();
        rules.walk_exprs(&mut |expr| {
            expr.each_operand(|operand| _ = inner.insert(std::ptr::from_ref(operand)));
            if !inner.contains(&std::ptr::from_ref(expr)) {
                this.fact(expr);
            }
        });
        this
    }

    /// For the condition of the filter that binds a local.
    pub fn of_filter(&self, local: LocalId) -> Needs {
        self.filters[local].clone()
    }

    /// Of an expression in its place in the rules.
    pub fn is_total(&mut self, expr: &Expr) -> bool {
        self.needs = Some(Vec::new());
        self.fact(expr);
        self.needs.as_ref().is_some_and(Vec::is_empty)
    }

    /// Statements may paint the cell or remove the mover meanwhile.
    fn bind_for_a_block(&mut self, local: LocalId, from: &Expr) {
        let fact = self.fact(from);
        let is_there = fact.is_there && (from.ty.kinds() & self.summary.removed).is_empty();
        self.locals[local] = Fact { tiles: fact.tiles.map(|tiles| self.lasting(tiles)), is_there, ..fact };
    }

    fn lasting(&self, tiles: TileSet) -> TileSet {
        // What was picked as one tile may be painted again as another.
        let is_new =
            self.summary.new_faces.iter().any(|&face| tiles.has(self.world.rules.faces[face as usize].tile));
        if (tiles & self.summary.repainted).is_empty() && !is_new { tiles } else { TileSet::ALL }
    }

    fn bind(&mut self, local: LocalId, fact: Fact) -> Fact {
        self.locals.resize(self.locals.len().max(local + 1), UNKNOWN);
        std::mem::replace(&mut self.locals[local], fact)
    }

    fn require(&mut self, holds: bool) {
        self.needs.take_if(|_| !holds);
    }

    fn require_there(&mut self, mover: &Expr) {
        match (self.fact(mover).is_there, &mover.kind, &mut self.needs) {
            (true, ..) => {}
            (_, &ExprKind::Local(local), Some(needs)) => needs.push(local),
            _ => self.needs = None,
        }
    }

    fn require_tile(&mut self, cell: &Expr, wanted: TileSet) {
        let tiles = self.fact(cell).tiles;
        self.require(tiles.is_some_and(|tiles| tiles.ids(self.sizes.len()).all(|tile| wanted.has(tile))));
    }

    fn fitting(&mut self, size: u128, sort: Sort) -> Fact {
        let most = if sort == Sort::Direction { Offset::REACH } else { i64::MAX } as u128;
        self.require(size <= most);
        Fact::sized(size.min(most + 1))
    }

    fn constant(&self, value: i64, sort: Sort) -> Fact {
        let (way, board) = (Offset::from_code(value), &self.world.board);
        if sort == Sort::Direction {
            Fact::sized(way.rows.unsigned_abs().max(way.cols.unsigned_abs()).into())
        } else if matches!(sort, Sort::Cell(_)) && value != EDGE {
            let tile = self.world.rules.faces[board.face(value) as usize].tile;
            Fact { tiles: Some(self.lasting(TileSet::only(tile))), ..UNKNOWN }
        } else {
            Fact::sized(value.unsigned_abs().into())
        }
    }

    fn fact(&mut self, expr: &Expr) -> Fact {
        let fact = self.fact_of_kind(expr);
        Fact { is_there: fact.is_there || expr.ty.is_set(), ..fact }
    }

    fn fact_of_kind(&mut self, expr: &Expr) -> Fact {
        let (world, sort) = (self.world, expr.ty.sort());
        match &expr.kind {
            ExprKind::Literal(value) => self.constant(*value, sort),
            ExprKind::Number(id) => self.constant(world.numbers[*id], sort),
            ExprKind::Constant(id) => world.constants[*id]
                .members()
                .iter()
                .fold(NOTHING, |all, &member| all.or(self.constant(member, sort))),
            ExprKind::Entry(_, at) => {
                self.fact(at);
                self.require(false);
                UNKNOWN
            }
            ExprKind::Local(local) => self.locals.get(*local).copied().unwrap_or(UNKNOWN),
            ExprKind::Variable(id, owner) => {
                match (world.rules.variables[*id].owner, owner) {
                    (Owner::Movers(kinds), Some(owner)) => {
                        self.require(
                            owner.ty.kinds().ids(world.rules.kinds.len()).all(|kind| kinds.has(kind)),
                        );
                        self.require_there(owner);
                    }
                    (Owner::Cells(tiles), Some(owner)) => self.require_tile(owner, tiles),
                    _ => {}
                }
                Fact::sized(match world.variables[*id].values {
                    Values::Range(least, most) => least.unsigned_abs().max(most.unsigned_abs()).into(),
                    Values::List(_) => 2,
                })
            }
            ExprKind::FaceValue(tiles, cell) => {
                self.require_tile(cell, *tiles);
                let size = tiles.ids(self.sizes.len()).map(|tile| self.sizes[tile]).max();
                Fact::sized(size.unwrap_or(0))
            }
            ExprKind::Heading => Fact::sized(Offset::REACH as u128),
            ExprKind::Measure(_) | ExprKind::Kinds(_) => UNKNOWN,
            ExprKind::Unary(op, operand) => self.unary(*op, operand),
            ExprKind::Binary(op, a, b) => self.binary(*op, sort, a, b),
            ExprKind::And(a, b) | ExprKind::Or(a, b) => {
                self.fact(a);
                self.given(a, matches!(expr.kind, ExprKind::And(..)), b)
            }
            ExprKind::If(condition, then, otherwise) => {
                self.fact(condition);
                self.given(condition, true, then).or(self.given(condition, false, otherwise))
            }
            ExprKind::Let(local, value, body) => {
                let value = self.fact(value);
                self.bind(*local, value);
                let fact = self.fact(body);
                self.needs.take_if(|needs| needs.contains(local));
                fact
            }
            ExprKind::Tiles(tiles) => Fact { tiles: Some(*tiles), ..UNKNOWN },
            ExprKind::Faces(faces) => {
                let [first, last] =
                    [faces.start(), faces.end()].map(|&face| world.rules.faces[face as usize].tile);
                Fact {
                    tiles: Some((first..=last).fold(TileSet::NONE, |all, tile| all | TileSet::only(tile))),
                    ..UNKNOWN
                }
            }
            ExprKind::List(members) => members.iter().fold(NOTHING, |all, member| all.or(self.fact(member))),
            ExprKind::Range(a, b) | ExprKind::Combine(SetOp::Union, a, b) => self.fact(a).or(self.fact(b)),
            ExprKind::Combine(SetOp::Intersection, a, b) => self.fact(a).and(self.fact(b)),
            ExprKind::Combine(SetOp::Difference, a, b) => (self.fact(a), self.fact(b)).0,
            ExprKind::Filter(local, set, condition) => {
                let member = self.fact(set);
                self.bind(*local, member);
                let outer = self.needs.replace(Vec::new());
                self.fact(condition);
                self.filters.resize(self.locals.len(), None);
                self.filters[*local].clone_from(&self.needs);
                self.needs = outer.zip(self.needs.take()).map(|(outer, inner)| [outer, inner].concat());
                member
            }
            ExprKind::Gather(local, set, body) | ExprKind::Sum(local, set, body) => {
                let member = self.fact(set);
                self.bind(*local, member);
                let each = self.fact(body);
                if expr.ty.is_set() { each } else { self.fitting(each.size * MOST_MEMBERS, sort) }
            }
            ExprKind::Shows(_, corner) => self.fact(corner),
            ExprKind::Flood(wanted, sets) => {
                sets.iter().for_each(|set| _ = self.fact(set));
                self.require(*wanted != Flood::Distance);
                Fact { size: MOST_MEMBERS, ..CELL }
            }
        }
    }

    /// Of an expression that is worked out only where a condition holds, or only where it doesn't.
    fn given(&mut self, condition: &Expr, holds: bool, expr: &Expr) -> Fact {
        if let ExprKind::Unary(Unary::Not, opposite) = &condition.kind {
            return self.given(opposite, !holds, expr);
        }
        let ExprKind::Binary(Binary::Member, cell, set) = &condition.kind else { return self.fact(expr) };
        let (&ExprKind::Local(local), &ExprKind::Tiles(tiles)) = (&cell.kind, &set.kind) else {
            return self.fact(expr);
        };
        let known = self.fact(cell);
        let left = known.tiles.map(|known| IdSet(known.0 & !tiles.0));
        self.bind(local, Fact { tiles: if holds { Some(tiles) } else { left }, ..known });
        let fact = self.fact(expr);
        self.bind(local, known);
        fact
    }

    fn unary(&mut self, op: Unary, operand: &Expr) -> Fact {
        use Unary::*;
        let (sort, board) = (operand.ty.sort(), &self.world.board);
        if matches!(op, Anchor | Size | Width | Height) {
            self.require_there(operand);
            return Fact { size: board.places() as u128, ..CELL };
        }
        let of = self.fact(operand);
        match op {
            Negate | Abs => self.fitting(of.size, sort),
            Row | Col if sort == Sort::Direction => of,
            Row | Col | Index => {
                self.require(of.tiles.is_some());
                Fact::sized(if op == Index { board.places() } else { board.rows + board.cols } as u128)
            }
            Sign | Not | Moved | Any => Fact::sized(1),
            Anchor | Size | Width | Height | Cover | Neighbours => CELL,
            Sides => Fact::sized(of.size.max(2)),
            Count => Fact::sized(MOST_MEMBERS),
            First | Last | Only => {
                self.require(matches!(operand.kind, ExprKind::Kinds(kinds) if kinds.0.is_power_of_two() && kinds & self.lone == kinds));
                of
            }
            PowerOfTwo | Ones => {
                self.require(false);
                UNKNOWN
            }
        }
    }

    fn binary(&mut self, op: Binary, sort: Sort, left: &Expr, right: &Expr) -> Fact {
        use Binary::*;
        let (a, b) = (self.fact(left), self.fact(right));
        match op {
            Add | Subtract => self.fitting(a.size + b.size, sort),
            Multiply => self.fitting(a.size * b.size, sort),
            Divide | Modulo => {
                self.require(matches!(right.kind, ExprKind::Literal(1..)));
                Fact::sized(if op == Divide { a.size } else { b.size })
            }
            Min | Max => a.or(b),
            Offset => self.fitting(a.size.max(b.size), sort),
            Equal | Less | LessOrEqual | Fenced | Member | Within | Overlaps => Fact::sized(1),
            CellAt | Shift | Touching => UNKNOWN,
            Nth | BitAnd | BitOr | BitXor => {
                self.require(false);
                if op == Nth { a } else { UNKNOWN }
            }
        }
    }
}
