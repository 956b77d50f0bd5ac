//! Choosing a level's layout: which movers are interchangeable, and how each kind is kept.

use std::sync::Arc;

use super::clock::Clock;
use super::effects::EffectSummary;
use super::layout::{AS_DRAWN, Bitboard, Crowd, Domain, Layout, Slot, Source, WORD_BITS, palette};
use super::reach::Reach;
use super::{Bailout, CompileOptions, Pass, Passes, Purpose, Reason, check, counters};
use crate::budget::{Ceiling, Limit};
use crate::ir::{MAX_FUSED, Range};
use crate::rules::{FaceId, KindId, KindSet, Offset, Owner, Place, StmtKind, VariableId};
use crate::world::{Cell, EDGE, Mover, Position, Values, World};

/// The most movers, changing cells and words that a state may hold.
pub const MAX_SLOTS: usize = 1 << 12;
const MAX_PLANE_CELLS: usize = 1 << 18;
const MAX_WORDS: usize = 1 << 14;

pub struct Arranger<'a> {
    pub world: &'a World,
    pub drawn: &'a Position,
    pub scratch: &'a [VariableId],
    /// For each kind, the most slots that it is given.
    pub room: &'a [i64],
    pub summary: &'a EffectSummary,
    pub reach: &'a Reach<'a>,
    pub plan: &'a CompileOptions,
    pub passes: &'a Passes,
    pub clock: Option<&'a Arc<Clock>>,
}

/// Movers that no rule can tell apart once they have changed places.
struct Alike {
    models: Vec<Mover>,
    shape: Option<Vec<Offset>>,
    /// `None` for any cell of a large board.
    anchors: Option<Vec<Cell>>,
}

impl Alike {
    /// Its first cells, if they are few enough for a place to be coded among them.
    fn listed(&self) -> Option<&[Cell]> {
        self.anchors.as_deref().filter(|anchors| anchors.len() < MAX_FUSED)
    }
}

impl Arranger<'_> {
    /// What changes most often comes first, so that a move's target lies near its source in a store.
    pub fn arrange(&self, purpose: Purpose) -> Result<Layout, Bailout> {
        let rules = &*self.world.rules;
        let mut layout = Layout {
            width: 1,
            exclusive: self.is_exclusive(),
            frozen: self.drawn.cell_values.clone(),
            ..Layout::default()
        };
        for (id, variable) in rules.variables.iter().enumerate() {
            let source = match variable.owner {
                _ if self.clock.is_some_and(|clock| clock.globals[id]) => Source::Clock,
                Owner::Global if self.scratch.contains(&id) => {
                    layout.scratch.push((id, self.domain(id)));
                    Source::Fixed(self.drawn.globals[id])
                }
                Owner::Global if self.summary.written[id] => {
                    Source::StateVariable(layout.add_part(&variable.name, self.domain(id)))
                }
                _ => Source::Fixed(self.drawn.globals[id]),
            };
            layout.globals.push(source);
        }
        let mut layered = Vec::new();
        for kind in
            (0..rules.kinds.len()).filter(|&kind| !self.clock.is_some_and(|clock| clock.kinds.has(kind)))
        {
            let classes = self.classes(kind).map_err(Bailout::Limit)?;
            let name = &rules.kinds[kind].name;
            if self.summary.spawned.has(kind)
                && self.world.most_movers[kind].is_none_or(|most| most > self.room[kind])
            {
                layout.cramped |= KindSet::only(kind);
            }
            let cells = || {
                Ok((self.layer_cells(kind, &classes, layout.exclusive)?, || {
                    format!("each `{name}` is plain")
                }))
            };
            match self.passes.decide(Pass::Bitboard, cells) {
                Some(cells) => layered.push((classes[0].models[0].clone(), cells)),
                None => classes.into_iter().for_each(|class| self.add_slots(&mut layout, class)),
            }
        }
        for (model, cells) in layered {
            let plane =
                layout.add_plane(&rules.kinds[model.kind].name, cells, Domain::Range(Range::BOOL), false);
            let movers = self.drawn.present().filter(|(_, mover)| mover.kind == model.kind).count() as u32;
            layout.layers.push(Bitboard { model, movers, plane });
        }
        let alike = layout.classes.iter().find(|class| class.records.len() > 1);
        let sorted = self.passes.decide(Pass::SortedMovers, || {
            let class = alike.ok_or("no two movers in slots are interchangeable")?;
            Ok(((), || format!("{} `{}` are interchangeable", class.records.len(), class.name)))
        });
        if alike.is_some() && sorted.is_none() {
            return Err(Bailout::Unfit("a packed state must sort interchangeable movers"));
        }
        self.add_planes(&mut layout).map_err(Bailout::Limit)?;
        for (id, limit) in counters(self.world, purpose) {
            let part = layout.add_part(&rules.measures[id].name, Domain::Range(Range::new(0, limit.max(0))));
            layout.counters.push((id, part));
        }
        let times = |clock: &Clock| Domain::Range(Range::new(0, clock.times() as i64 - 1));
        layout.clock = self.clock.map(|clock| (Arc::clone(clock), layout.add_part("clock", times(clock))));
        layout.crowd = self.passes.decide(Pass::Gap, || {
            let crowd =
                self.crowd(&layout).ok_or("the solid movers don't fill all of their cells but one")?;
            let movers = crowd.parts.len();
            Ok((crowd, move || format!("{movers} movers have one cell to spare")))
        });
        if layout.width > MAX_WORDS { Err(Bailout::Limit(Ceiling::StateWidth.into())) } else { Ok(layout) }
    }

    fn crowd(&self, layout: &Layout) -> Option<Crowd> {
        let solid = || layout.slots.iter().filter(|slot| !self.world.rules.kinds[slot.model.kind].ghost);
        let domain = &layout.parts[solid().next()?.cells[0]].domain;
        let Domain::List(cells) = domain else { return None };
        let is_alike = |slot: &Slot| {
            slot.shape.as_ref().is_some_and(|shape| shape.len() == 1)
                && layout.parts[slot.cells[0]].domain == *domain
        };
        let are_all = layout.exclusive && layout.layers.is_empty() && layout.clock.is_none();
        (are_all
            && cells.len() > 3
            && cells.len() == solid().count() + 1
            && cells[0] != EDGE
            && solid().all(is_alike))
        .then(|| Crowd { parts: solid().map(|slot| slot.cells[0]).collect(), cells: cells.clone() })
    }

    fn is_exclusive(&self) -> bool {
        let kinds = &self.world.rules.kinds;
        let solid = || self.drawn.movers.iter().filter(|mover| !kinds[mover.kind].ghost);
        let mut cells: Vec<_> = solid().flat_map(|mover| mover.cells.iter().copied()).collect();
        cells.sort_unstable();
        // A mover that is leaving the board keeps its cell while its pusher moves in.
        let unasked = self.summary.may_go_out_of_turn(&self.world.rules, KindSet::ALL);
        let pushed = if unasked { self.summary.pushed | self.summary.driven } else { self.summary.pushed };
        let lingering = self.summary.leave_board & pushed;
        let careless = self.summary.put | self.summary.spawned | self.summary.passed | lingering;
        let alone = solid().count() == 1 && self.summary.spawned.is_empty();
        let pushes_off = !(self.summary.leave_board & self.summary.pushers).is_empty();
        alone
            || (!pushes_off
                && cells.windows(2).all(|pair| pair[0] != pair[1])
                && careless.ids(kinds.len()).all(|kind| kinds[kind].ghost))
    }

    fn domain(&self, id: VariableId) -> Domain {
        match &self.world.variables[id].values {
            values if self.world.rules.variables[id].is_set => {
                Domain::Range(Range::new(0, (1 << values.count()) - 1))
            }
            Values::Range(least, most) => Domain::Range(Range::new(*least, *most)),
            Values::List(values) => {
                let mut values = values.clone();
                values.sort_unstable();
                Domain::List(values)
            }
        }
    }

    /// Whether movers of a kind may come to differ from what was drawn in a field that is state.
    fn varies(&self, kind: KindId, id: VariableId) -> bool {
        self.world.has_field(kind, id)
            && self.world.variables[id].is_state
            && (self.summary.written[id] || self.summary.spawned.has(kind))
    }

    fn classes(&self, kind: KindId) -> Result<Vec<Alike>, Limit> {
        let (world, board) = (self.world, &self.world.board);
        let single = *world.rules.kinds[kind].size.end() == 1;
        let drawn = self.drawn.present().filter(|(_, mover)| mover.kind == kind);
        let room = (if self.summary.spawned.has(kind) { self.room[kind] } else { 0 })
            .max(drawn.clone().count() as i64);
        if room > MAX_SLOTS as i64 {
            return Err(Limit::from(Ceiling::Movers).at(&world.rules.kinds[kind].span));
        }
        if self.summary.spawned.has(kind) {
            let models = vec![world.outfit(Mover::new(kind, None, [][..].into())); room as usize];
            return Ok(vec![Alike {
                models,
                shape: single.then(|| vec![Offset::default()]),
                anchors: self.reach.everywhere(),
            }]);
        }
        let mut classes = Vec::<Alike>::new();
        for (id, mover) in drawn {
            let (row, col) = board.row_col(mover.cells[0]);
            let offsets = mover
                .cells
                .iter()
                .map(|&cell| board.row_col(cell))
                .map(|(r, c)| Offset::new(r - row, c - col));
            let shape = (single || !(board.is_wrapped() || self.summary.unbound().has(kind)))
                .then(|| offsets.collect::<Vec<_>>());
            let anchors =
                shape.as_ref().map_or_else(|| self.reach.everywhere(), |shape| self.reach.anchors(id, shape));
            let mut class = Alike { models: vec![mover.clone()], shape, anchors };
            while let Some(at) = classes.iter().position(|other| self.can_swap(&class, other)) {
                let other = classes.remove(at);
                class.models.splice(0..0, other.models);
                if let (Some(anchors), Some(more)) = (&mut class.anchors, other.anchors)
                    && *anchors != more
                {
                    anchors.extend(more);
                    anchors.sort_unstable();
                    anchors.dedup();
                }
            }
            classes.push(class);
        }
        // So that levels that differ only in where the movers start compile alike.
        classes.sort_by_cached_key(|class| self.fixed_fields(class));
        Ok(classes)
    }

    fn fixed_fields(&self, class: &Alike) -> Vec<(VariableId, i64)> {
        let model = &class.models[0];
        self.world.state_fields(model).filter(|&(id, _)| !self.varies(model.kind, id)).collect()
    }

    fn can_swap(&self, a: &Alike, b: &Alike) -> bool {
        // Packing tells classes apart by their listed places, and one with no list has every cell.
        let meet = (a.listed().zip(b.listed()))
            .is_none_or(|(a, b)| a.iter().any(|cell| b.binary_search(cell).is_ok()));
        a.shape == b.shape && meet && self.fixed_fields(a) == self.fixed_fields(b)
    }

    /// The cells of a bitboard for a kind, if its movers are plain and that form is no worse.
    fn layer_cells(&self, kind: KindId, classes: &[Alike], exclusive: bool) -> Result<Vec<Cell>, Reason> {
        let (world, summary) = (self.world, self.summary);
        let declared = &world.rules.kinds[kind];
        let has_state =
            (0..world.variables.len()).any(|id| world.has_field(kind, id) && world.variables[id].is_state);
        let plain = *declared.size.end() == 1 && !declared.ghost && !has_state;
        let stays_apart = exclusive || !(summary.passed | summary.leave_board).has(kind);
        check(plain, "a kind has fields or flags, several cells or no body")?;
        check(stays_apart && !(summary.put | summary.spawned).has(kind), "two of a kind may share a cell")?;
        check(!summary.repeats_any && summary.slid.is_empty(), "the rules slide, or use `repeat any`")?;
        check(!self.plan.unlayered.has(kind), "the rules take a kind's movers in order")?;
        let mut starts: Vec<_> =
            classes.iter().flat_map(|class| &class.models).map(|mover| mover.cells[0]).collect();
        let count = starts.len();
        starts.sort_unstable();
        starts.dedup();
        let mut cells = classes
            .iter()
            .map(|class| class.anchors.clone())
            .collect::<Option<Vec<_>>>()
            .ok_or("the cells in reach are not listed")?
            .concat();
        cells.sort_unstable();
        cells.dedup();
        // Slots cost time with every mover; a bitboard costs room with every cell.
        let affordable = cells.len() <= (WORD_BITS as usize - 7).max(24 * count);
        check(starts.len() == count, "two of a kind share a cell")?;
        check(count >= 3 && affordable, "a kind has too few movers for its cells").map(|()| cells)
    }

    fn add_slots(&self, layout: &mut Layout, class: Alike) {
        let Some(kind) = class.models.first().map(|model| model.kind) else { return };
        let declared = &self.world.rules.kinds[kind];
        let may_lack = class.shape.is_none() || (self.summary.removed | self.summary.spawned).has(kind);
        let board = &self.world.board;
        let place = match class.listed() {
            Some(anchors) => {
                Domain::List(may_lack.then_some(&EDGE).into_iter().chain(anchors).copied().collect())
            }
            None => Domain::Range(Range::new(
                if may_lack { EDGE } else { board.place(0, 0) },
                board.place(board.rows - 1, board.cols - 1),
            )),
        };
        let varying: Vec<_> = (0..self.world.variables.len()).filter(|&id| self.varies(kind, id)).collect();
        let cells =
            if class.shape.is_some() { 1 } else { (*declared.size.end()).min(board.rows * board.cols) };
        let codecs: Vec<_> = varying.iter().map(|&id| self.domain(id)).chain(vec![place; cells]).collect();
        let firsts = layout.add_class(&declared.name, &codecs, class.models.len());
        for (model, first) in class.models.into_iter().zip(firsts) {
            let source = |(id, &value)| {
                varying
                    .iter()
                    .position(|&each| each == id)
                    .map_or(Source::Fixed(value), |at| Source::StateVariable(first + at))
            };
            let fields = model.fields.iter().enumerate().map(source).collect();
            let cells = (first + varying.len()..first + codecs.len()).collect();
            layout.slots.push(Slot { model, cells, shape: class.shape.clone(), fields });
        }
    }

    fn add_planes(&self, layout: &mut Layout) -> Result<(), Limit> {
        let (world, board) = (self.world, &self.world.board);
        let cells_of = |tiles| {
            let cells: Vec<_> = board
                .cells()
                .filter(|&cell| world.is_of(board.face(cell), tiles))
                .take(MAX_PLANE_CELLS + 1)
                .collect();
            if cells.len() > MAX_PLANE_CELLS { Err(Ceiling::ChangingCells.into()) } else { Ok(cells) }
        };
        if !self.summary.repainted.is_empty() {
            let mut painters = Vec::new();
            world.rules.walk_stmts(&mut |stmt| {
                let paints =
                    matches!(stmt.kind, StmtKind::Paint { .. } | StmtKind::Assign(Place::FaceValue(..), _));
                painters.extend(paints.then_some(&stmt.span));
            });
            let cells = cells_of(self.summary.repainted).map_err(|limit: Limit| limit.at(painters[0]))?;
            let domain = palette(
                cells.iter().map(|&cell| board.face(cell)).chain(self.summary.new_faces.iter().copied()),
            );
            let changes = palette(self.summary.new_faces.iter().copied().chain([AS_DRAWN as FaceId]));
            let domain =
                if self.plan.has_arrays && changes.bits() < domain.bits() { changes } else { domain };
            layout.terrain = (!cells.is_empty())
                .then(|| layout.add_plane("tiles", cells, domain, self.plan.splits_planes));
        }
        for (id, variable) in world.rules.variables.iter().enumerate() {
            let cells = match variable.owner {
                Owner::Cells(_) if self.plan.has_arrays && self.scratch.contains(&id) => {
                    layout.scratch_of_cells.push(id);
                    Vec::new()
                }
                Owner::Cells(tiles) if self.summary.written[id] => {
                    cells_of(tiles | self.summary.repainted).map_err(|limit| limit.at(&variable.span))?
                }
                _ => Vec::new(),
            };
            let plane = (!cells.is_empty())
                .then(|| layout.add_plane(&variable.name, cells, self.domain(id), self.plan.splits_planes));
            layout.cell_variables.push(plane);
        }
        Ok(())
    }
}
