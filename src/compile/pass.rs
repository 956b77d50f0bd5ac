//! The optimisations. Each has a name, an off switch, and a precondition that gives its evidence or its reason.

use std::str::FromStr;
use std::sync::{Mutex, MutexGuard};

use crate::ir::Features;

macro_rules! passes {
    ($($(#[$doc:meta])* $pass:ident $name:literal $unasked:literal,)*) => {
        /// An optimisation. Each applies wherever the rules have the property that it needs.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Pass { $($(#[$doc])* $pass,)* }

        impl Pass {
            pub const ALL: &[Self] = &[$(Self::$pass),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$pass => $name,)* }
            }

            /// Why it does not apply, if its precondition never came up.
            fn unasked(self) -> Reason {
                match self { $(Self::$pass => $unasked,)* }
            }
        }
    };
}

passes! {
    /// Gives conditions one form, however they are spelled.
    Normalise "normalise" "the simulator ran",
    /// A picture is looked for only where one of its movers is.
    AnchoredPictures "anchored pictures" "the simulator ran",
    /// What only `at start` writes is a table, and no part of a state.
    Constants "constants" "the simulator ran",
    /// What has its first value again after every move is no part of a state.
    ScratchVariables "scratch variables" "the simulator ran",
    /// A kind that is spawned has slots for a few more movers, however many it may come to have.
    Room "room" "nothing is spawned, or every slot is wanted",
    /// A mover's place is coded among those that it can reach.
    Reach "reach" "the simulator ran",
    /// Interchangeable movers are kept sorted. A packed state can't do without it.
    SortedMovers "sorted movers" "the simulator ran",
    /// Plain movers of a kind are a bit for each cell.
    Bitboard "bitboard" "there is no mover",
    /// What evolves regardless of the player is played through once.
    Clock "clock" "the vector executor did not run",
    /// A value that depends on one other with few possibilities is looked up.
    Tables "tables" "the vector executor did not run",
    /// A slide takes no loop.
    TabledSlides "tabled slides" "the vector executor made no slide",
    /// Solid movers block as one mask.
    Occupancy "occupancy mask" "the vector executor looked for no mover",
    /// An instruction runs on many states at once.
    Columns "columns" "the vector executor did not run",
    /// Runs are regrouped at each choice, and so go in columns too.
    Waves "waves" "the vector executor did not run",
    /// An instruction takes twice as many states.
    NarrowLanes "narrow lanes" "the vector executor did not run",
    /// One look-up serves several tables.
    BundledTables "bundled tables" "the vector executor did not run",
    /// The rounds of a `repeat` are compiled once for several arguments.
    SharedRepeats "shared repeats" "no `repeat` begins alike for several arguments",
    /// Movers that fill all of their cells but one step only into that.
    Gap "gap" "the simulator ran",
    /// Several forced moves make one edge.
    ForcedRuns "forced runs" "the vector executor did not run",
    /// A step fires no rule that only stops or pushes, and a motion leaves out the movers that are held.
    PlainSteps "plain steps" "the scalar executor did not run",
    /// Movers that keep to their lines go one after another, with no ticks.
    Gliding "gliding" "the scalar executor did not run",
    /// What is the same for every member of a set, or every last argument of a move, is worked out once.
    Hoisting "hoisting" "the scalar executor did not run",
    /// A condition that can't fault is tested only on the members that matter.
    LazyFilters "lazy filters" "the scalar executor did not run",
    /// A condition that goes by a cell's tile alone is tested once for each.
    FaceTests "tile tests" "the scalar executor did not run",
    /// A condition that goes by the tiles round a cell is tested on a word of cells at once.
    Stencils "stencils" "the scalar executor did not run",
    /// A loop that spreads a tile as far as it goes is a flood fill, and one that steps as far as it goes a slide.
    Closures "closures" "the scalar executor did not run",
    /// What follows a move is recalled, if an earlier move led to the same position.
    RecalledTurns "recalled turns" "the scalar executor did not run",
    /// A move that can't lead to a win within the limit on moves is not tried.
    LastMoves "last moves" "the scalar executor did not run",
    /// A set that no move can change is worked out once for each of its arguments.
    Memo "memoised sets" "the scalar executor did not run",
    /// A heuristic from the distances of a few movers alone.
    PatternDatabases "pattern databases" "no heuristic was wanted",
    /// The tables of movers that slide into a gap are made from each one's own moves, for all places of the gap at once.
    Products "products" "no heuristic was wanted",
    /// A heuristic from a few variables and cells at a time, which share out the moves' costs.
    CostPartitioning "cost partitioning" "the search is short, or has another heuristic",
    /// A heuristic from how many movers must still go.
    Counting "counting" "no heuristic was wanted",
    /// A free walk and the move that ends it are one edge.
    MacroMoves "macro moves" "no heuristic was used",
    /// All the places that a pusher can walk to for nothing make one state.
    Regions "regions" "no heuristic was used",
    /// Moves that commute are made in one order.
    PartialOrder "partial order" "no reduction was wanted",
    /// Only the first arrival at a position counts, whatever the time.
    Dominance "dominance" "no reduction was wanted",
    /// A state is dropped if one that differs only by a better number has been reached at no greater cost.
    RankedValues "ranked values" "no reduction was wanted",
    /// Going to and fro until a way opens is one edge.
    Waiting "waiting" "no reduction was wanted",
    /// A walk between two places where something happens is one edge, which is worked out once.
    Shortcuts "shortcuts" "no reduction was wanted",
    /// Interchangeable columns or rows are kept sorted.
    Symmetry "symmetry" "no reduction was wanted",
    /// A position and its mirror images are one state.
    Reflections "board symmetry" "no reduction was wanted",
    /// Positions that differ only in which colour is which are one state.
    Colours "colour symmetry" "no reduction was wanted",
    /// What a move does to two interchangeable lines is remembered.
    RecalledPairs "recalled pairs" "no lines were sorted",
    /// A search for any solution goes by the order in which pushed movers can fill their goals.
    Packing "packing" "no search for just any solution was made",
}

impl FromStr for Pass {
    type Err = String;

    /// A hyphen or an underscore may stand for a space.
    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.iter().find(|pass| pass.name() == name.replace(['-', '_'], " "));
        found.copied().ok_or_else(|| {
            format!("the passes are: {}", Vec::from_iter(Self::ALL.iter().map(|pass| pass.name())).join(", "))
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PassSet(u64);

impl PassSet {
    pub fn has(self, pass: Pass) -> bool {
        self.0 >> pass as u32 & 1 == 1
    }
}

impl FromIterator<Pass> for PassSet {
    fn from_iter<I: IntoIterator<Item = Pass>>(passes: I) -> Self {
        Self(passes.into_iter().fold(0, |set, pass| set | 1 << pass as u32))
    }
}

/// Why a pass does not apply.
pub type Reason = &'static str;

/// One clause of a precondition.
pub fn check(holds: bool, otherwise: Reason) -> Result<(), Reason> {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// A pass's evidence, or else its reason.
pub type Verdict = Result<String, Reason>;

type Verdicts = [Option<Verdict>; Pass::ALL.len()];

/// Which passes are on, and what has been decided of each. One that applies anywhere counts as applied.
pub struct Passes {
    disabled: PassSet,
    verdicts: Mutex<Verdicts>,
}

impl Clone for Passes {
    fn clone(&self) -> Self {
        Self { disabled: self.disabled, verdicts: self.lock().clone().into() }
    }
}

impl Passes {
    pub fn new(disabled: PassSet) -> Self {
        Self { disabled, verdicts: Mutex::new([const { None }; Pass::ALL.len()]) }
    }

    fn lock(&self) -> MutexGuard<'_, Verdicts> {
        crate::host::lock(&self.verdicts)
    }

    pub fn allows(&self, pass: Pass) -> bool {
        !self.disabled.has(pass)
    }

    /// Asks a pass's precondition, unless it is off. That gives what applying it takes, and the evidence in words.
    pub fn decide<T, E: FnOnce() -> String>(
        &self,
        pass: Pass,
        precondition: impl FnOnce() -> Result<(T, E), Reason>,
    ) -> Option<T> {
        match self.allows(pass).then(precondition)? {
            Ok((found, evidence)) => {
                self.apply(pass, evidence);
                Some(found)
            }
            Err(reason) => {
                self.refuse(pass, reason);
                None
            }
        }
    }

    /// Records why a pass does not apply, unless it is off or has a verdict.
    pub fn refuse(&self, pass: Pass, reason: Reason) {
        if self.allows(pass) {
            self.lock()[pass as usize].get_or_insert(Err(reason));
        }
    }

    pub fn apply(&self, pass: Pass, evidence: impl FnOnce() -> String) {
        let verdict = &mut self.lock()[pass as usize];
        if !matches!(verdict, Some(Ok(_))) {
            *verdict = Some(Ok(evidence()));
        }
    }

    pub fn has_applied(&self, pass: Pass) -> bool {
        matches!(self.lock()[pass as usize], Some(Ok(_)))
    }

    pub fn verdicts(&self) -> Vec<(Pass, Verdict)> {
        let otherwise = |pass: Pass| Err(if self.allows(pass) { pass.unasked() } else { "it is turned off" });
        let each = Pass::ALL.iter().zip(self.lock().clone());
        each.map(|(&pass, verdict)| (pass, verdict.unwrap_or_else(|| otherwise(pass)))).collect()
    }

    pub fn of_ir(&self) -> Features {
        let [tables, bundles, columns, narrow_lanes] =
            [Pass::Tables, Pass::BundledTables, Pass::Columns, Pass::NarrowLanes]
                .map(|pass| self.allows(pass));
        Features { tables, bundles, columns, narrow_lanes }
    }
}
