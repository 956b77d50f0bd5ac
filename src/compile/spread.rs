//! A world in which tiles spread: each tick paints cells by what is near them, and no cell changes twice.
//!
//! Its whole history is then one time for each cell, at any size. That is found by semi-naive evaluation (Bancilhon,
//! 1986): a tick looks only near the cells that the last one changed.

use std::sync::Arc;

use itertools::Itertools;

use crate::budget::{Budget, Limit};
use crate::rules::{Binary, Expr, ExprKind, FaceId, OFF_BOARD, Offset, SetOp, Stmt, StmtKind, Unary};
use crate::world::{Board, Cell, EDGE, Position, World};

/// The bytes for each place: three of the time at which it changes, lowest first, and then its new face.
pub const BYTES: usize = 4;
const NEVER: u32 = (1 << 24) - 1;
/// The most cells at which a set may look.
const MAX_OFFSETS: usize = 128;

pub struct Spread {
    pub changes: Arc<Vec<u8>>,
    /// The faces that cells change to.
    pub faces: Vec<FaceId>,
    /// Each old face, with each new one that it takes somewhere.
    pub recolourings: Vec<(FaceId, FaceId)>,
    /// For each time, how many cells have changed by then.
    counts: Vec<usize>,
}

/// A set whose members depend only on the faces near them.
enum Local<'w> {
    Showing(Vec<bool>),
    Fixed(&'w [Cell]),
    Combine(SetOp, Box<[Self; 2]>),
    /// The members of a set, each moved by each offset. The flag says that fences stop them.
    Shifted(Box<Self>, Vec<Offset>, bool),
    /// The same for the cells that show some faces, where each offset is a distance between places.
    Beside(Vec<bool>, Vec<(Offset, i64)>),
}

struct Paint<'w> {
    cells: Local<'w>,
    face: FaceId,
    /// For each face, whether a cell that shows it may be painted.
    may_take: Vec<bool>,
    /// From a cell to those whose membership depends on it.
    offsets: Vec<Offset>,
    distances: Option<Vec<i64>>,
    /// The cells to look at next, and for each place whether it is one.
    waiting: Vec<Cell>,
    is_waiting: Vec<bool>,
}

impl<'w> Local<'w> {
    fn of(world: &'w World, set: &Expr) -> Option<Self> {
        let is = |expr: &Expr, local| matches!(expr.kind, ExprKind::Local(id) if id == local);
        Some(match &set.kind {
            ExprKind::Tiles(_) | ExprKind::Faces(_) => Self::Showing(
                (0..world.rules.faces.len()).map(|face| world.shows(set, face as FaceId)).collect(),
            ),
            ExprKind::Constant(id) => Self::Fixed(world.constants[*id].members()),
            ExprKind::Combine(op, a, b) => {
                Self::Combine(*op, [Self::of(world, a)?, Self::of(world, b)?].into())
            }
            ExprKind::Gather(member, members, body) => {
                let (offsets, heeds_fences): (Vec<_>, _) = match &body.kind {
                    ExprKind::Unary(Unary::Neighbours, of) if is(of, *member) => {
                        (world.rules.ways.directions().into(), true)
                    }
                    ExprKind::List(shifts) => {
                        let offset = |shift: &Expr| match &shift.kind {
                            ExprKind::Binary(Binary::Shift, of, by)
                                if is(of, *member)
                                    && let ExprKind::Literal(by) = by.kind =>
                            {
                                Some(Offset::from_code(by))
                            }
                            _ => None,
                        };
                        (shifts.iter().map(offset).collect::<Option<_>>()?, false)
                    }
                    _ => return None,
                };
                match (Self::of(world, members)?, world.board.distances(&offsets)) {
                    (Self::Showing(shows), Some(distances)) => {
                        Self::Beside(shows, offsets.into_iter().zip(distances).collect())
                    }
                    (members, _) => Self::Shifted(members.into(), offsets, heeds_fences),
                }
            }
            _ => return None,
        })
    }

    /// `cell` is not the edge.
    fn has(&self, board: &Board, faces: &[u8], cell: Cell) -> bool {
        match self {
            Self::Showing(shows) => shows[usize::from(faces[cell as usize])],
            Self::Fixed(cells) => cells.binary_search(&cell).is_ok(),
            Self::Beside(shows, ways) => ways.iter().any(|&(_, distance)| {
                faces.get((cell - distance) as usize).is_some_and(|&face| shows[usize::from(face)])
            }),
            Self::Combine(op, sides) => {
                let has = |side: usize| sides[side].has(board, faces, cell);
                match op {
                    SetOp::Union => has(1) || has(0),
                    SetOp::Intersection => has(1) && has(0),
                    SetOp::Difference => !has(1) && has(0),
                }
            }
            Self::Shifted(members, offsets, heeds_fences) => offsets.iter().any(|&by| {
                let from = board.shift(cell, Offset::new(-by.rows, -by.cols));
                from != EDGE
                    && members.has(board, faces, from)
                    && !(*heeds_fences && board.is_fenced(from, by))
            }),
        }
    }

    /// Whether a cell that shows a face can be a member.
    fn may_show(&self, face: usize) -> bool {
        match self {
            Self::Showing(shows) => shows[face],
            Self::Combine(SetOp::Union, sides) => sides.iter().any(|side| side.may_show(face)),
            Self::Combine(SetOp::Intersection, sides) => sides.iter().all(|side| side.may_show(face)),
            Self::Combine(SetOp::Difference, sides) => {
                sides[0].may_show(face) && !matches!(&sides[1], Self::Showing(shows) if shows[face])
            }
            Self::Fixed(_) | Self::Shifted(..) | Self::Beside(..) => true,
        }
    }

    /// Without the tests of a cell's own face that [`may_show`](Self::may_show) makes in full.
    fn bare(self) -> Self {
        let Self::Combine(op, sides) = self else { return self };
        match (op, *sides) {
            (SetOp::Intersection | SetOp::Difference, [rest, Self::Showing(_)])
            | (SetOp::Intersection, [Self::Showing(_), rest]) => rest.bare(),
            (op, sides) => Self::Combine(op, sides.into()),
        }
    }

    /// Some faces, if every member lies beside a cell that shows one.
    fn causes(&self) -> Option<&[bool]> {
        match self {
            Self::Beside(shows, _) => Some(shows),
            Self::Combine(SetOp::Intersection, sides) => sides[0].causes().or(sides[1].causes()),
            Self::Combine(SetOp::Difference, sides) => sides[0].causes(),
            Self::Combine(SetOp::Union, _) | Self::Showing(_) | Self::Fixed(_) | Self::Shifted(..) => None,
        }
    }

    fn offsets(&self) -> Option<Vec<Offset>> {
        let all = match self {
            Self::Beside(_, ways) => ways.iter().map(|&(by, _)| by).collect(),
            Self::Showing(_) | Self::Fixed(_) => vec![Offset::default()],
            Self::Combine(_, sides) => [sides[0].offsets()?, sides[1].offsets()?].concat(),
            Self::Shifted(members, offsets, _) => (members.offsets()?.into_iter().cartesian_product(offsets))
                .map(|(a, b)| Offset::new(a.rows + b.rows, a.cols + b.cols))
                .collect(),
        };
        Some(all.into_iter().unique().collect_vec()).filter(|all| all.len() <= MAX_OFFSETS)
    }
}

impl Spread {
    /// `None` unless the statements only paint local sets, and each cell at most once. There are at most 256 faces.
    pub fn find(world: &World, block: &[Stmt], budget: &Budget) -> Result<Option<Self>, Limit> {
        let (board, places) = (&world.board, world.board.places());
        let paint = |stmt: &Stmt| {
            let StmtKind::Paint { cells, face, unless } = &stmt.kind else { return None };
            let cells = Local::of(world, cells)?;
            let offsets = cells.offsets()?.into_iter().chain([Offset::default()]).unique().collect_vec();
            let may_take = |old: usize| {
                ![OFF_BOARD, *face].contains(&(old as FaceId))
                    && *unless != Some(world.rules.faces[old].tile)
                    && cells.may_show(old)
            };
            Some(Paint {
                may_take: (0..world.rules.faces.len()).map(may_take).collect(),
                cells: cells.bare(),
                face: *face,
                distances: board.distances(&offsets),
                offsets,
                waiting: Vec::new(),
                is_waiting: Vec::new(),
            })
        };
        let Some(mut paints) = block.iter().map(paint).collect::<Option<Vec<_>>>() else { return Ok(None) };
        budget.allow_memory((places * (BYTES + 1 + 9 * paints.len())) as u64)?;
        let mut faces: Vec<_> = (0..places).map(|place| board.face(place as Cell) as u8).collect();
        for paint in &mut paints {
            budget.spend(4 * places)?;
            paint.is_waiting = vec![false; places];
            let causes = paint.cells.causes().map_or(vec![true; world.rules.faces.len()], Vec::from);
            for cell in faces.iter().positions(|&face| face != OFF_BOARD as u8 && causes[usize::from(face)]) {
                paint.wake_near(board, &faces, cell as Cell);
            }
        }
        let (mut changes, mut counts) = (vec![NEVER.to_le_bytes(); places], vec![0]);
        let mut recolourings = Vec::new();
        for time in 1..NEVER {
            let mut count = counts[counts.len() - 1];
            for at in 0..paints.len() {
                let paint = &mut paints[at];
                let (mut painted, face) = (std::mem::take(&mut paint.waiting), paint.face as u8);
                budget.spend(16 * painted.len())?;
                painted.retain(|&cell| {
                    paint.is_waiting[cell as usize] = false;
                    paint.takes(board, &faces, cell)
                });
                count += painted.len();
                for cell in painted {
                    let change = (time | u32::from(face) << 24).to_le_bytes();
                    if std::mem::replace(&mut changes[cell as usize], change) != NEVER.to_le_bytes() {
                        return Ok(None);
                    }
                    let recolouring =
                        (std::mem::replace(&mut faces[cell as usize], face).into(), face.into());
                    if !recolourings.contains(&recolouring) {
                        recolourings.push(recolouring);
                    }
                    paints.iter_mut().for_each(|paint| paint.wake_near(board, &faces, cell));
                }
            }
            if count == counts[counts.len() - 1] {
                let faces = paints.iter().map(|paint| paint.face).unique().collect();
                return Ok(Some(Self {
                    changes: changes.into_flattened().into(),
                    faces,
                    recolourings,
                    counts,
                }));
            }
            counts.push(count);
        }
        Ok(None)
    }

    /// How many different positions there are. The last lasts for ever.
    pub fn times(&self) -> usize {
        self.counts.len()
    }

    fn change(&self, cell: Cell) -> (usize, FaceId) {
        let change = u32::from_le_bytes(self.changes.as_chunks().0[cell as usize]);
        ((change & NEVER) as usize, change >> 24)
    }

    pub fn time_of(&self, position: &Position) -> Option<usize> {
        let time = self.counts.binary_search(&position.painted.len()).ok()?;
        let is_due =
            |(&cell, &face): (&Cell, &FaceId)| self.change(cell).0 <= time && self.change(cell).1 == face;
        position.painted.iter().all(is_due).then_some(time)
    }

    pub fn restore(&self, time: usize, position: &mut Position) {
        let changes = (0..(self.changes.len() / BYTES) as Cell).map(|cell| (cell, self.change(cell)));
        position.painted =
            changes.filter(|(_, change)| change.0 <= time).map(|(cell, change)| (cell, change.1)).collect();
    }
}

impl Paint<'_> {
    #[inline]
    fn takes(&self, board: &Board, faces: &[u8], cell: Cell) -> bool {
        self.may_take[usize::from(faces[cell as usize])] && self.cells.has(board, faces, cell)
    }

    #[inline]
    fn wake_near(&mut self, board: &Board, faces: &[u8], changed: Cell) {
        let wake = |near: Cell| {
            if faces.get(near as usize).is_some_and(|&face| self.may_take[usize::from(face)])
                && !std::mem::replace(&mut self.is_waiting[near as usize], true)
            {
                self.waiting.push(near);
            }
        };
        match &self.distances {
            Some(distances) => distances.iter().map(|distance| changed + distance).for_each(wake),
            None => self.offsets.iter().map(|&by| board.shift(changed, by)).for_each(wake),
        }
    }
}
