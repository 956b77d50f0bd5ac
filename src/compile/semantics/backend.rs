//! What the semantics needs of an executor: values, control flow, a board, a state, sets, and two worklists.

use std::ops::Range as Indexes;

use crate::compile::Purpose;
use crate::diagnostic::Span;
use crate::ir::{Op, Range};
use crate::rules::{
    Course, Expr, FaceId, KindId, KindSet, LocalId, MeasureId, PictureId, Rules, Sort, Stmt, TileId, TileSet,
    Unary, VariableId,
};
use crate::world::{Cause, World};

pub trait Backend<'r>:
    Turn<'r> + Control + Loops + Geometry + Terrain + Variables + Movers + Sets + Drives + Groups + Passages
{
}

/// Indexes a backend's temporaries.
pub type Var = usize;

/// A value that is in a set, or was found, `when` a condition holds.
#[derive(Clone, Debug)]
pub struct Guarded<ValueId, S> {
    pub when: ValueId,
    pub one: S,
}

/// Every operation is total. A truth is 0 or 1.
pub trait Values: Sized {
    type Value: Copy + Default + PartialEq;
    /// A value that may be a mover.
    type Single: Clone + Default + From<Self::Value>;
    type Set: Default;
    const FALSE: Self::Value;
    const TRUE: Self::Value;

    fn number(single: &Self::Single) -> Self::Value;
    fn literal(&mut self, number: i64) -> Self::Value;
    fn apply(&mut self, op: Op, a: Self::Value, b: Self::Value) -> Self::Value;
    fn and(&mut self, a: Self::Value, b: Self::Value) -> Self::Value;
    fn not(&mut self, truth: Self::Value) -> Self::Value;
    fn select(&mut self, condition: Self::Value, then: Self::Value, otherwise: Self::Value) -> Self::Value;
    /// A value that the caller has shown to be in a range.
    fn narrow(&mut self, value: Self::Value, to: Range) -> Self::Value;
    /// The same value, made simpler by what is known on this path.
    fn resolve(&mut self, value: Self::Value) -> Self::Value;

    #[inline]
    fn or(&mut self, a: Self::Value, b: Self::Value) -> Self::Value {
        let (not_a, not_b) = (self.not(a), self.not(b));
        let neither = self.and(not_a, not_b);
        self.not(neither)
    }

    #[inline]
    fn and_not(&mut self, a: Self::Value, b: Self::Value) -> Self::Value {
        let not_b = self.not(b);
        self.and(a, not_b)
    }

    #[inline]
    fn with(&mut self, op: Op, a: Self::Value, number: i64) -> Self::Value {
        let b = self.literal(number);
        self.apply(op, a, b)
    }

    #[inline]
    fn is_within(&mut self, value: Self::Value, range: Range) -> Self::Value {
        let (lo, hi) = (self.literal(range.lo), self.literal(range.hi));
        let (below, above) = (self.apply(Op::Lt, value, lo), self.apply(Op::Lt, hi, value));
        let outside = self.or(below, above);
        self.not(outside)
    }
}

/// One turn of play, from a state to its successors.
pub trait Turn<'r>: Values {
    fn world(&self) -> &'r World;
    /// The world's rules, normalised.
    fn rules(&self) -> &'r Rules;
    fn purpose(&self) -> Purpose;
    /// A table's number at a position. It is meaningless if there is none.
    fn entry(&mut self, table: &[i64], at: Self::Value) -> Self::Value;
    /// The move's cost so far, and whether it has run `wait`.
    fn paid(&self) -> Var;
    fn waited(&self) -> Var;
    /// The totals that the state keeps.
    fn counters(&self) -> &'r [(MeasureId, Var)];
    /// Whether the state is still the one being expanded.
    fn is_unchanged(&mut self) -> Self::Value;
    /// The statements of `after move` for which [`tick_clock`](Self::tick_clock) stands.
    fn clocked(&self) -> Option<Indexes<usize>>;
    fn tick_clock(&mut self);
    /// Runs all that follows a move's body, or else recalls what came of that.
    fn worlds_turn(&mut self, turn: impl FnOnce(&mut Self)) {
        turn(self);
    }
    /// Gives the present state as a successor. `cost` is its share of the first minimized measure.
    fn give(&mut self, weight: Self::Value, cost: Self::Value, won: Self::Value);
}

pub trait Control: Values {
    fn temporary(&mut self, range: Range, default: Self::Value) -> Var;
    /// A temporary that may differ between two rounds of a loop that are otherwise alike.
    fn counter(&mut self, range: Range, default: Self::Value) -> Var;
    /// Runs `body`, then frees the temporaries that it made.
    fn scope<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T;
    fn get(&self, var: Var) -> Self::Value;
    fn set(&mut self, var: Var, value: Self::Value);
    fn set_when(&mut self, var: Var, condition: Self::Value, value: Self::Value);
    fn is_dead(&mut self) -> bool;
    /// Ends the move where a condition holds.
    fn end_if(&mut self, condition: Self::Value);
    fn fault_if(&mut self, condition: Self::Value, span: &Span, cause: Cause);
    /// Says that the work since the last call, and any limit that it passed, is due to a place.
    fn blame(&mut self, span: &Span);
    /// Works out an expression that matters only where a condition holds.
    fn under<T: Default>(&mut self, condition: Self::Value, body: impl FnOnce(&mut Self) -> T) -> T;
    fn branch(
        &mut self,
        condition: Self::Value,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    );

    #[inline]
    fn flag(&mut self) -> Var {
        self.temporary(Range::BOOL, Self::FALSE)
    }

    /// Sets a flag where a condition holds.
    #[inline]
    fn raise(&mut self, var: Var, condition: Self::Value) {
        self.set_when(var, condition, Self::TRUE);
    }

    #[inline]
    fn when(&mut self, condition: Self::Value, body: impl FnOnce(&mut Self)) {
        self.branch(condition, body, |_| {});
    }

    #[inline]
    fn unless(&mut self, condition: Self::Value, body: impl FnOnce(&mut Self)) {
        self.branch(condition, |_| {}, body);
    }

    #[inline]
    fn require(&mut self, condition: Self::Value) {
        let broken = self.not(condition);
        self.end_if(broken);
    }

    #[inline]
    fn fault_unless(&mut self, condition: Self::Value, span: &Span, cause: Cause) {
        let broken = self.not(condition);
        self.fault_if(broken, span, cause);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// Something runs out.
    Certain,
    /// Coming back to an earlier situation fails the move.
    Doubtful,
}

/// Loops, and the player's choices.
pub trait Loops: Values {
    /// Where `enter` holds, runs `body` until it gives false.
    fn repeat(&mut self, enter: Self::Value, ending: Ending, body: &mut dyn FnMut(&mut Self) -> Self::Value);
    fn repeat_block(&mut self, count: Self::Value, body: &[Stmt]);
    /// Runs `body`, and says whether the state is then as it was.
    fn changes_nothing(&mut self, body: impl FnOnce(&mut Self)) -> Self::Value;
    /// A number below `count` that the player picks.
    fn choose_number(&mut self, count: i64) -> Self::Value;
    /// A member that the player picks. With none, the move ends.
    fn choose(&mut self, set: &Expr) -> Self::Single;
    /// Ends the move where another way of choosing already covers it.
    fn keep_to_choices(&mut self);
}

pub trait Geometry: Values {
    /// A cell's row and column. They are meaningless for the edge.
    fn row_col(&mut self, cell: Self::Value) -> (Self::Value, Self::Value);
    fn rows_cols(&mut self, direction: Self::Value) -> (Self::Value, Self::Value);
    /// Of parts that are within reach.
    fn direction(&mut self, rows: Self::Value, cols: Self::Value) -> Self::Value;
    fn cell_at(&mut self, row: Self::Value, col: Self::Value) -> Self::Value;
    fn shift(&mut self, cell: Self::Value, direction: Self::Value) -> Self::Value;
    fn is_fenced(&mut self, cell: Self::Value, direction: Self::Value) -> Self::Value;
}

pub trait Terrain: Values {
    /// A function of a cell's face. It is given only faces that exist.
    fn of_face(&mut self, cell: Self::Value, function: impl Fn(FaceId) -> i64) -> Self::Value;
    /// The face of a cell's own tile that has a value, or -1.
    fn face_with_value(&mut self, cell: Self::Value, tiles: TileSet, value: Self::Value) -> Self::Value;
    /// Gives a cell another face of its own tile.
    fn set_face(&mut self, cell: Self::Value, face: Self::Value);
    fn paint(&mut self, cells: Self::Set, face: FaceId, unless: Option<TileId>);
    fn shows(&mut self, picture: PictureId, corner: Self::Value) -> Self::Value;
}

/// How long a local is in scope.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    /// No mover moves meanwhile.
    Expression,
    Block,
}

/// Locals, and the rules' variables in the form in which they are kept. An owner has its variable.
pub trait Variables: Values {
    /// Works out an expression that is no set, with the [operations](super::Expressions) of the semantics.
    fn one(&mut self, expr: &Expr) -> Self::Single;
    fn bind(&mut self, local: LocalId, value: Self::Single, lifetime: Lifetime);
    fn bind_set(&mut self, local: LocalId, set: Self::Set, lifetime: Lifetime);
    fn load(&mut self, id: VariableId, owner: &Self::Single) -> Self::Value;
    fn store(&mut self, id: VariableId, owner: &Self::Single, value: Self::Value);
    /// Runs the whole of a `for`, if there is a quicker way than member by member. Says whether it did.
    #[inline]
    fn assign_at_once(&mut self, _local: LocalId, _members: &Self::Set, _body: &[Stmt]) -> bool {
        false
    }
    fn can_hold(&mut self, id: VariableId, value: Self::Value) -> Self::Value;
    /// A set as a variable keeps it, and whether the variable can hold it.
    fn mask_of(&mut self, id: VariableId, set: Self::Set) -> (Self::Value, Self::Value);
}

/// A variable, its first value for a new mover, and whether it can hold that.
pub type FirstValue<ValueId> = (VariableId, (ValueId, ValueId));

pub trait Movers: Values {
    /// The kinds that a mover may be of.
    fn kinds_of(&self, who: &Self::Single) -> KindSet;
    fn is_of(&mut self, who: &Self::Single, kinds: KindSet) -> Self::Value;
    fn is_present(&mut self, who: &Self::Single) -> Self::Value;
    fn is_same(&mut self, a: &Self::Single, b: &Self::Single) -> Self::Value;
    fn either(&mut self, condition: Self::Value, a: &Self::Single, b: &Self::Single) -> Self::Single;
    /// Runs `body`, and gives the mover as it is known afterwards.
    fn following(&mut self, who: &Self::Single, body: impl FnOnce(&mut Self)) -> Self::Single;
    fn has_moved(&mut self, who: &Self::Single) -> Self::Value;
    /// The first cell, size, width or height of a mover that is there.
    fn measure(&mut self, op: Unary, who: &Self::Single) -> Self::Value;
    fn facing(&mut self, who: &Self::Single) -> Self::Value;
    /// Whether a mover covers just these distinct cells.
    fn has_shape(&mut self, who: &Self::Single, cells: &Self::Set) -> Self::Value;
    /// Sets a mover that is there down on distinct cells of the board, which are as many as it may cover.
    fn put(&mut self, who: Self::Single, cells: &Self::Set);
    /// Removes a mover that is there.
    fn remove(&mut self, who: &Self::Single);
    /// Adds a mover on each of some distinct cells, or one on them all. It faults if that makes too many.
    fn spawn(&mut self, kind: KindId, cells: Self::Set, values: &[FirstValue<Self::Value>], span: &Span);
}

/// A visitor of the members of a set.
pub type Visit<'v, B> = &'v mut dyn FnMut(&mut B, <B as Values>::Single);

/// A number for what may be a member of a set.
pub type SortKey<'k, B> =
    &'k mut dyn FnMut(&mut B, &Guarded<<B as Values>::Value, <B as Values>::Single>) -> <B as Values>::Value;

pub trait Sets: Values {
    /// A member may be in it twice, until it has been made [`distinct`](Self::distinct).
    fn items(&mut self, set: &Expr) -> Self::Set;
    fn distinct(&mut self, set: Self::Set) -> Self::Set;
    fn singleton(&mut self, mover: Self::Single) -> Self::Set;
    /// Whether a set has a member. It faults exactly where listing the set would.
    fn has(&mut self, set: &Expr, candidate: &Self::Single) -> Self::Value;
    fn has_edge(&mut self, cells: &Self::Set) -> Self::Value;
    /// Of a distinct set, as are the rest.
    fn count(&mut self, set: &Self::Set) -> Self::Value;
    fn only(&mut self, set: &Self::Set) -> Self::Single;
    fn end_of(&mut self, set: Self::Set, sort: Sort, last: bool) -> Guarded<Self::Value, Self::Single>;
    fn nth(&mut self, set: Self::Set, sort: Sort, at: Self::Value) -> Guarded<Self::Value, Self::Single>;
    /// Visits what may be a member, for an expression. The visitor does the guarding.
    fn each_candidate(
        &mut self,
        set: Self::Set,
        body: impl FnMut(&mut Self, Guarded<Self::Value, Self::Single>),
    );
    /// Visits the members of any set in the order that rules see now.
    fn each_in_set(&mut self, set: Self::Set, sort: Sort, body: Visit<Self>);
    /// Visits those of a distinct set in rising order of a key, and otherwise as rules see them now.
    fn each_by(&mut self, set: Self::Set, sort: Sort, key: SortKey<Self>, body: Visit<Self>);
    /// Visits them in any order, and as often as they are listed.
    fn each_listed(&mut self, set: Self::Set, body: Visit<Self>);
}

/// One mover's part in a motion. The fields are those of the simulator's.
#[derive(Clone, Copy)]
pub struct Drive {
    pub running: Var,
    pub due: Var,
    pub enlisted: Var,
    pub sliding: Var,
    pub leaping: Var,
    pub stepped: Var,
    pub shifted: Var,
    pub heading: Var,
    pub priority: Var,
}

/// The movers of the motion under way.
pub trait Drives: Values {
    /// Those that have a turn in a tick, in order.
    type Turns;
    type Drives: IntoIterator<Item = (Self::Value, Drive)>;

    fn is_in_motion(&self) -> bool;
    /// Runs a motion that names just one mover, if it needs no drive and nothing follows it. Says whether that moved.
    #[inline]
    fn move_alone(&mut self, _motion: &crate::rules::Motion) -> Option<Self::Value> {
        None
    }
    /// Runs the whole of a motion, if it needs no drives, and gives what [`end_motion`](Self::end_motion) would.
    /// Otherwise it may still strike out movers that are sure to stay, and to no effect.
    #[inline]
    fn move_undriven(
        &mut self,
        _course: &Course,
        _listed: &mut [Self::Set],
        _toward: Option<Self::Value>,
    ) -> Option<(Self::Value, Option<Self::Set>)> {
        None
    }
    fn begin_motion(&mut self, listed: &[Self::Set], toward: Option<Self::Value>);
    /// Runs the whole of a slide that has been enlisted, if there is a quicker way than ticks. Says whether it did.
    #[inline]
    fn slide_at_once(&mut self, _asks_who_moved: bool) -> bool {
        false
    }
    fn ending_of_motion(&self) -> Ending;
    /// Each drive that can be a mover's, and when it is.
    fn drives_of(&mut self, who: &Self::Single) -> Self::Drives;
    /// A field of the drive of a mover that has one.
    fn drive_value(&mut self, who: &Self::Single, field: impl Fn(&Drive) -> Var) -> Self::Value;
    /// It may leave out those that have been idle since the last tick.
    fn each_drive(&mut self, body: impl FnMut(&mut Self, Drive));
    fn is_running(&mut self) -> Self::Value;
    fn turns(&mut self) -> Self::Turns;
    fn each_turn(&mut self, turns: Self::Turns, body: impl FnMut(&mut Self, Self::Single));
    /// Says whether anybody moved. Gives those that did, if a `rests on` rule may concern them.
    fn end_motion(&mut self) -> (Self::Value, Option<Self::Set>);
}

/// A member of a group.
#[derive(Clone, Copy)]
pub struct Seat<ValueId>(pub ValueId);

/// The movers of the step under way: a worklist, to which `push` adds.
pub trait Groups: Values {
    /// Others can join only if it goes `toward` a direction.
    fn open_group(&mut self, who: &Self::Single, toward: Option<Self::Value>);
    fn close_group(&mut self);
    /// Whether a group is open whose members are temporaries, which must outlive the rule that pushed them.
    fn keeps_temporaries(&self) -> bool;
    /// Whether the running rule has asked to stop, and to pass.
    fn stop(&self) -> Var;
    fn pass(&self) -> Var;
    fn first_seat(&self) -> Seat<Self::Value>;
    fn set_subject(&mut self, seat: Seat<Self::Value>);
    /// The subject's.
    fn heading(&mut self) -> Self::Value;
    fn seated(&mut self, seat: Seat<Self::Value>) -> Self::Single;
    /// Whether a member has not dropped out.
    fn is_active(&mut self, seat: Seat<Self::Value>) -> Self::Value;
    fn has_joined(&mut self, who: &Self::Single) -> Self::Value;
    /// Visits the members in the order of joining, those that join meanwhile included.
    fn each_seat(&mut self, body: impl FnMut(&mut Self, Seat<Self::Value>));
    fn push(&mut self, who: &Self::Single);
    fn displace(&mut self, who: &Self::Single);
    fn steer_member(&mut self, who: &Self::Single, direction: Self::Value);
    /// Lets the group through a mover.
    fn pass_through(&mut self, who: &Self::Single, when: Self::Value);
}

pub enum Stride<B: Values> {
    By {
        direction: B::Value,
        leaping: B::Value,
    },
    /// Distinct cells.
    To(B::Set),
}

/// What a member's step takes it over.
pub struct Passage<B: Passages> {
    /// The cells that it newly covers, the edge among them.
    pub fresh: B::Region,
    pub leaves_board: B::Value,
}

/// Where the members of a group go.
pub trait Passages: Values {
    /// Some distinct cells.
    type Region;
    /// Where the members were.
    type Origins;

    /// Makes a step, if it needs no rule to say whether it is blocked, and says whether it was.
    #[inline]
    fn step_unruled(&mut self, _who: &Self::Single, _stride: &Stride<Self>) -> Option<Self::Value> {
        None
    }
    fn region_of(&mut self, who: &Self::Single) -> Self::Region;
    fn passage(&mut self, seat: Seat<Self::Value>, stride: &Stride<Self>) -> Passage<Self>;
    fn faces_fence(&mut self, who: &Self::Single, direction: Self::Value) -> Self::Value;
    /// Whether a mover may be blocked by one that has yet to go the same way, and so push it.
    fn may_follow_closely(&self) -> bool;
    fn push_leaders(&mut self, who: &Self::Single, ahead: &Self::Region);
    /// Whether a solid mover that stays is in the way of a solid member.
    fn is_obstructed(&mut self, stride: &Stride<Self>) -> Self::Value;
    /// Moves the active members at once, and admits no more. `None` if nothing can come of their arrival.
    fn advance(&mut self, stride: &Stride<Self>) -> Option<Self::Origins>;
    /// What a member has entered, and what it has left if a rule may ask.
    fn arrival(
        &mut self,
        seat: Seat<Self::Value>,
        origins: &Self::Origins,
        stride: &Stride<Self>,
    ) -> (Passage<Self>, Option<Self::Region>);
    /// In reading order, as is the next.
    fn each_cell(&mut self, region: &Self::Region, body: impl FnMut(&mut Self, Self::Single));
    fn each_mover_on(
        &mut self,
        kinds: KindSet,
        region: &Self::Region,
        skips: impl Fn(&mut Self, &Self::Single) -> Self::Value,
        body: impl FnMut(&mut Self, Self::Single),
    );
}
