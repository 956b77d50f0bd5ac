//! Whether the rules are the same in a mirror or after a turn of the board, and whether they can tell colours apart.
//!
//! Whatever is not listed here rules a symmetry out. Above all that is reading order, however it shows.

use rustc_hash::FxHashMap;

use super::effects::EffectSummary;
use crate::rules::{
    Binary, Domain, Event, Expr, ExprKind, KindSet, LocalId, Offset, Place, Reads, Rules, Sort, Stmt,
    StmtKind, Unary, VariableId,
};
use crate::world::{Cell, EDGE, World};

/// A mirroring in the main diagonal, and then of the rows and of the columns, each if it is wanted.
#[derive(Clone, Copy)]
pub struct Isometry([bool; 3]);

impl Isometry {
    /// All but the identity.
    pub fn all() -> impl Iterator<Item = Self> {
        (1..8).map(|bits| Self([4, 2, 1].map(|bit| bits & bit != 0)))
    }

    fn of_offset(self, Offset { rows, cols }: Offset) -> Offset {
        let Self([transposes, flips_rows, flips_cols]) = self;
        let (rows, cols) = if transposes { (cols, rows) } else { (rows, cols) };
        Offset::new(if flips_rows { -rows } else { rows }, if flips_cols { -cols } else { cols })
    }

    pub fn of_cell(self, world: &World, cell: Cell) -> Cell {
        let (board, (row, col)) = (&world.board, world.board.row_col(cell));
        let Offset { rows, cols } = self.of_offset(Offset::new(row, col));
        let origin = |flips: bool, count: usize| if flips { count as i64 - 1 } else { 0 };
        match cell {
            EDGE => EDGE,
            _ => board.cell_at(origin(self.0[1], board.rows) + rows, origin(self.0[2], board.cols) + cols),
        }
    }

    /// Whether it maps the board as drawn onto itself.
    pub fn keeps_board(self, world: &World) -> bool {
        let (board, ways) = (&world.board, world.rules.ways.directions());
        let is_kept = |cell: Cell| {
            let image = self.of_cell(world, cell);
            board.face(image) == board.face(cell)
                && ways
                    .iter()
                    .all(|&way| board.is_fenced(cell, way) == board.is_fenced(image, self.of_offset(way)))
        };
        (board.rows == board.cols || !self.0[0])
            && !board.is_wrapped()
            && world.rules.input.floors.is_none()
            && ways.iter().all(|&way| ways.contains(&self.of_offset(way)))
            && board.cells().all(is_kept)
    }
}

/// No two movers of a kind ever share a cell. The rules have no `at start`.
pub struct Equivariance<'a> {
    pub world: &'a World,
    pub rules: &'a Rules,
    pub summary: &'a EffectSummary,
    /// The kinds of which there is never more than one.
    pub lone: KindSet,
    pub map: Isometry,
}

impl Equivariance<'_> {
    pub fn holds(&self) -> bool {
        let rules = self.rules;
        let is_number =
            |domain: &Domain| matches!(domain, Domain::Bool | Domain::Range(..) | Domain::Enum(_));
        let enlists = |kind: &StmtKind| matches!(kind, StmtKind::Motion(_));
        let rest_together = |event| event == Event::RestsOn && !self.summary.pushed.is_empty();
        let mut holds = rules.variables.iter().all(|variable| is_number(&variable.domain))
            && rules.kinds.iter().all(|kind| *kind.size.end() == 1)
            && rules.rules.iter().all(|rule| !rule.does(enlists) && !rest_together(rule.event));
        rules.walk_stmts(&mut |stmt| holds &= self.allows(stmt));
        rules.for_play().each_expr_mut(|expr| holds &= self.commutes(expr));
        holds
    }

    /// Apart from its expressions and the statements within it.
    #[deny(clippy::wildcard_enum_match_arm)]
    fn allows(&self, stmt: &Stmt) -> bool {
        use StmtKind::*;
        match &stmt.kind {
            For(local, set, body) => is_plain(set) || body.iter().all(|stmt| concerns_only(*local, stmt)),
            ForBy { set, .. } => is_plain(set),
            Motion(motion) => matches!(&motion.movers[..], [only] if self.is_one(only)),
            Push(movers) => self.is_one(movers),
            AtOnce(..) | Turn(..) => false,
            Assign(_, value) => is_plain(value),
            Let(..) | If(..) | Repeat(..) | RepeatAny(_) | Settle(_) | Choose(..) | May(_) => true,
            Put(..) | Remove(_) | Spawn { .. } | Paint { .. } => true,
            Stop | Pass | Fail | Win | Lose | Wait | Pay(_) | Say(_) => true,
        }
    }

    fn is_one(&self, movers: &Expr) -> bool {
        let kinds = Vec::from_iter(movers.ty.kinds().ids(self.rules.kinds.len()));
        !movers.ty.is_set()
            || movers.only_member().is_some()
            || matches!(kinds[..], [only] if self.lone.has(only))
    }

    /// Whether some values are their own images, taken together.
    fn keeps(&self, sort: Sort, values: &[i64]) -> bool {
        let mut images = match sort {
            Sort::Int | Sort::Bool | Sort::Enum(_) => return true,
            Sort::Mover(_) => return values.is_empty(),
            Sort::Cell(_) => Vec::from_iter(values.iter().map(|&cell| self.map.of_cell(self.world, cell))),
            Sort::Direction => {
                values.iter().map(|&way| self.map.of_offset(Offset::from_code(way)).code()).collect()
            }
        };
        images.sort_unstable();
        values.iter().all(|value| images.binary_search(value).is_ok())
    }

    /// Whether its value in the image of a position is the image of its value.
    #[deny(clippy::wildcard_enum_match_arm)]
    fn commutes(&self, expr: &Expr) -> bool {
        use ExprKind::*;
        let literal = |member: &Expr| if let Literal(value) = member.kind { Some(value) } else { None };
        let mut commutes = match &expr.kind {
            List(members) if let Some(values) = members.iter().map(literal).collect::<Option<Vec<_>>>() => {
                return self.keeps(expr.ty.sort(), &values);
            }
            &Literal(value) => self.keeps(expr.ty.sort(), &[value]),
            &Constant(id) => self.keeps(expr.ty.sort(), self.world.constants[id].members()),
            // What the level or a state holds is the same in the image, and so must need no image of its own.
            Number(_) | Entry(..) | Variable(..) | FaceValue(..) => is_plain(expr),
            Unary(op, operand) => self.unary(*op, operand),
            Binary(op, a, _) => binary(*op, a),
            Measure(_) | Shows(..) => false,
            Local(_) | Heading | And(..) | Or(..) | If(..) | Let(..) => true,
            Tiles(_) | Faces(_) | Kinds(_) | List(_) | Range(..) | Combine(..) => true,
            Filter(..) | Gather(..) | Sum(..) | Flood(..) => true,
        };
        expr.each_operand(|operand| commutes = commutes && self.commutes(operand));
        commutes
    }

    fn unary(&self, op: Unary, operand: &Expr) -> bool {
        use Unary::*;
        let Isometry([transposes, flips_rows, flips_cols]) = self.map;
        match op {
            Row => !transposes && !flips_rows,
            Col => !transposes && !flips_cols,
            Index => false,
            First | Last | Abs | Sign | Not | PowerOfTwo | Ones => is_plain(operand),
            Negate | Anchor | Size | Width | Height | Moved | Cover | Neighbours | Sides | Count | Any
            | Only => true,
        }
    }
}

fn binary(op: Binary, first: &Expr) -> bool {
    use Binary::*;
    match op {
        Offset | CellAt => false,
        Nth | Divide | Modulo | Min | Max | BitAnd | BitOr | BitXor | Less | LessOrEqual => is_plain(first),
        Add | Subtract | Multiply | Equal | Shift | Fenced | Member | Within | Overlaps | Touching => true,
    }
}

/// Whether it is of a sort that no isometry changes.
fn is_plain(expr: &Expr) -> bool {
    matches!(expr.ty.sort(), Sort::Int | Sort::Bool | Sort::Enum(_))
}

/// Whether a statement sets a member's variable, and reads nothing that the same for another member would change.
fn concerns_only(member: LocalId, stmt: &Stmt) -> bool {
    let StmtKind::Assign(Place::Variable(_, Some(owner)) | Place::FaceValue(_, owner), value) = &stmt.kind
    else {
        return false;
    };
    let is_of_another = |part: &Expr| match &part.kind {
        ExprKind::Variable(_, owner) => owner.as_ref().is_some_and(|owner| !owner.is_local(member)),
        ExprKind::FaceValue(_, cell) => !cell.is_local(member),
        _ => !matches!(part.reads(), Reads::Operands | Reads::Local(_)),
    };
    owner.is_local(member) && !value.mentions(&is_of_another)
}

/// Whether a field is only ever compared with itself, directly or through locals that hold nothing else.
pub fn is_only_compared(rules: &Rules, field: VariableId) -> bool {
    let is_read = |expr: &Expr| matches!(expr.kind, ExprKind::Variable(id, _) if id == field);
    // For each local, how many `let`s give it the field, unless it is bound in another way too.
    let mut locals = FxHashMap::<LocalId, Option<usize>>::default();
    let mut note = |local, is_given: bool| {
        let lets = locals.entry(local).or_insert(Some(0));
        *lets = lets.filter(|_| is_given).map(|lets| lets + 1);
    };
    rules.walk_stmts(&mut |stmt| {
        let is_given = matches!(&stmt.kind, StmtKind::Let(_, value) if is_read(value));
        stmt.binds().into_iter().for_each(|(local, _)| note(local, is_given));
    });
    rules.walk_exprs(&mut |expr| {
        let is_given = matches!(&expr.kind, ExprKind::Let(_, value, _) if is_read(value));
        expr.binds().into_iter().for_each(|local| note(local, is_given));
    });
    rules.moves.iter().flat_map(|each| &each.parameters).for_each(|parameter| note(parameter.local, false));
    let is_colour = |expr: &Expr| match expr.kind {
        ExprKind::Local(local) => locals.get(&local).is_some_and(Option::is_some),
        _ => is_read(expr),
    };
    let (mut uses, mut allowed, mut has_picture) = (0, locals.values().flatten().sum::<usize>(), false);
    rules.walk_exprs(&mut |expr| {
        uses += usize::from(is_colour(expr));
        allowed += 2 * usize::from(
            matches!(&expr.kind, ExprKind::Binary(Binary::Equal, a, b) if is_colour(a) && is_colour(b)),
        );
        has_picture |= matches!(expr.kind, ExprKind::Shows(..));
    });
    uses == allowed && !has_picture
}
