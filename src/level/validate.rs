//! Holding a level against the counts, sizes and requirements of its rules.

use std::sync::Arc;

use super::alphabet::listed;
use super::{Draft, Locate, counted};
use crate::budget::{Budget, Halt};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Binary, Caution, Count, Expr, ExprKind, Requirement, Rules, Setup, Sort, Tile, Unary};
use crate::world::{Board, Cell, Eval, Locals, Mover, Position, Terrain, Trouble, World};

/// The most cells that one diagnostic underlines.
const MAX_LABELS: usize = 6;

/// What a `count` is about.
struct Census<'a> {
    name: &'a str,
    glyphs: String,
    found: usize,
    /// The first few.
    cells: Vec<Cell>,
}

impl Draft {
    pub(super) fn validated(&self, budget: &Budget) -> Result<(World, Position), Halt> {
        let (bare, movers) = self.draw(budget)?;
        self.check_sizes(&bare.board, &movers)?;
        // Setting up may rely on a count, as `first(door)` does, so counts that can go first do.
        let nothing = Position::default();
        self.check_counts(&bare.board, &movers, true, &|expr| bare.number(&nothing, expr, budget))?;
        let (world, drawn) = match bare.load(movers, budget) {
            Ok(loaded) => loaded,
            Err(trouble) => {
                return Err(self.explain_setup(&trouble, budget).unwrap_or_else(|| self.troubled(trouble)));
            }
        };
        let budget = &budget.beside(world.bytes() + drawn.bytes())?.for_one_move(world.board.places());
        self.check_counts(&world.board, &drawn.movers, false, &|expr| world.number(&drawn, expr, budget))?;
        self.rules.requirements.iter().try_for_each(|each| self.require(each, &world, &drawn, budget))?;
        Ok((world, drawn))
    }

    /// The level's first line.
    fn head(&self) -> Span {
        let text = self.span.text();
        let length = text.find(['\r', '\n']).unwrap_or(text.len());
        self.span.at(self.span.range.start..self.span.range.start + length)
    }

    pub(super) fn point_at(
        &self,
        error: Diagnostic,
        board: &Board,
        cells: &[Cell],
        label: &str,
    ) -> Diagnostic {
        let places = self.locate(board, &cells[..cells.len().min(MAX_LABELS)]);
        if places.is_empty() {
            return error.with_label(&self.head(), "in the level that starts here");
        }
        places
            .iter()
            .enumerate()
            .fold(error, |error, (at, place)| error.with_label(place, if at == 0 { label } else { "" }))
    }

    fn troubled(&self, trouble: Trouble) -> Halt {
        match trouble {
            Trouble::Limit(limit) => Halt::Limit(limit),
            Trouble::Fault(fault) => {
                Diagnostic::error("level-setup", "The rules can't be set up on this level.")
                    .with_label(&self.head(), "the level starts here")
                    .with_label(&fault.span, fault.cause.words().0)
                    .with_help(format!("Mend the level, or in the rules, {}.", fault.cause.words().1))
                    .into()
            }
        }
    }

    fn check_sizes(&self, board: &Board, movers: &[Mover]) -> Result<(), Diagnostic> {
        let Some(mover) =
            movers.iter().find(|mover| !self.rules.kinds[mover.kind].size.contains(&mover.cells.len()))
        else {
            return Ok(());
        };
        let kind = &self.rules.kinds[mover.kind];
        let allowed = between(*kind.size.start() as i64, *kind.size.end() as i64);
        let message = format!(
            "This `{}` covers {}, but should cover {allowed}.",
            kind.name,
            counted(mover.cells.len(), "cell")
        );
        Err(self
            .point_at(Diagnostic::error("mover-size", message), board, &mover.cells, "this one")
            .with_help("Cells of one glyph that touch make one mover."))
    }

    /// Checks the counts that need no setting up if `early`, and otherwise the rest.
    fn check_counts(
        &self,
        board: &Board,
        movers: &[Mover],
        early: bool,
        number: &dyn Fn(&Expr) -> Result<i64, Trouble>,
    ) -> Result<(), Halt> {
        let rules = &self.rules;
        let is_simple = |count: &Count| count.least.is_arithmetic() && count.most.is_arithmetic();
        let bounds = |count: &Count| {
            number(&count.least)
                .and_then(|least| Ok((least, number(&count.most)?)))
                .map_err(|trouble| self.troubled(trouble))
        };
        for tile in &rules.tiles {
            let Some(count) = tile.count.as_ref().filter(|count| is_simple(count) == early) else { continue };
            let ((least, most), found) = (bounds(count)?, count_tile(board, tile));
            if !(least..=most).contains(&(found as i64)) {
                let cells = board
                    .cells()
                    .filter(|&cell| tile.faces.contains(&board.face(cell)))
                    .take(MAX_LABELS)
                    .collect();
                let glyphs = listed(tile.faces.clone().map(|face| rules.faces[face as usize].glyph));
                return Err(self
                    .miscounted(Census { name: &tile.name, glyphs, found, cells }, least, most, board)
                    .into());
            }
        }
        for (id, kind) in rules.kinds.iter().enumerate() {
            let is_placed = rules.is_placed(id);
            let Some(count) = kind.count.as_ref().filter(|count| (is_simple(count) && !is_placed) == early)
            else {
                continue;
            };
            let cells: Vec<_> =
                movers.iter().filter(|mover| mover.kind == id).map(|mover| mover.cells[0]).collect();
            let ((least, most), found) = (bounds(count)?, cells.len());
            if !(least..=most).contains(&(found as i64)) {
                let glyphs = listed(kind.glyphs.iter().map(|each| each.glyph));
                return Err(self
                    .miscounted(Census { name: &kind.name, glyphs, found, cells }, least, most, board)
                    .into());
            }
        }
        Ok(())
    }

    fn miscounted(
        &self,
        Census { name, glyphs, found, cells }: Census,
        least: i64,
        most: i64,
        board: &Board,
    ) -> Diagnostic {
        let has = if found == 0 { format!("no `{name}`") } else { format!("{found} of `{name}`") };
        let error = Diagnostic::error(
            "piece-count",
            format!("The level has {has}, but should have {}.", between(least, most)),
        );
        let error =
            self.point_at(error, board, &cells, if found == 1 { "the only one" } else { "the first" });
        if glyphs.is_empty() { error } else { error.with_help(format!("`{name}` is drawn as {glyphs}.")) }
    }

    fn require(
        &self,
        requirement: &Requirement,
        world: &World,
        drawn: &Position,
        budget: &Budget,
    ) -> Result<(), Halt> {
        let mut locals = Locals::new(&world.rules);
        let mut eval = Eval::new(world, drawn, &mut locals, budget);
        if eval.holds(&requirement.condition).map_err(|trouble| self.troubled(trouble))? {
            return Ok(());
        }
        let message = requirement.message.as_ref().map_or_else(
            || Ok("The level lacks something that its rules require.".into()),
            |text| eval.text(text),
        )?;
        let cells = culprits(&mut eval, drawn, &requirement.condition).unwrap_or_default();
        let error = self.point_at(Diagnostic::error("invalid-level", message), &world.board, &cells, "here");
        Err(error.with_label(&requirement.condition.span, "the rules require this").into())
    }

    /// A requirement that fails says more than the fault that it was meant to rule out, so this sets up
    /// as much as can be, and tries the requirements that need no more.
    fn explain_setup(&self, trouble: &Trouble, budget: &Budget) -> Option<Halt> {
        if matches!(trouble, Trouble::Limit(_)) || self.rules.requirements.is_empty() {
            return None;
        }
        let mut rules = Rules::clone(&self.rules);
        rules.kinds.iter_mut().for_each(|kind| kind.count = None);
        rules.measures.iter_mut().for_each(|measure| measure.limit = None);
        let mut undone = Vec::new();
        let (world, drawn) = loop {
            let (bare, movers) = self.draw(budget).ok()?;
            match (World { rules: Arc::new(rules.clone()), ..bare }).load(movers, budget) {
                Ok(loaded) => break loaded,
                Err(_) => undone.push(rules.setup.pop()?),
            }
        };
        let needs_undone = |expr: &Expr| {
            undone.iter().any(|step| match (step, &expr.kind) {
                (Setup::Constant(undone), ExprKind::Constant(id)) => undone == id,
                (
                    Setup::Variable(undone) | Setup::Mark { variable: undone, .. },
                    ExprKind::Variable(id, _),
                ) => undone == id,
                (Setup::Table(undone), ExprKind::Entry(crate::rules::Table::Own(id), _)) => {
                    undone.table == *id
                }
                (Setup::Place { kind, .. }, ExprKind::Kinds(kinds)) => kinds.has(*kind),
                _ => false,
            })
        };
        let is_ready = |each: &&Requirement| {
            !each.condition.mentions(&needs_undone)
                && each.message.as_ref().is_none_or(|text| !text.mentions(&needs_undone))
        };
        rules
            .requirements
            .iter()
            .filter(is_ready)
            .find_map(|each| self.require(each, &world, &drawn, budget).err())
    }
}

/// The rules' own warnings about a level as drawn.
pub fn cautions(world: &World, drawn: &Position, budget: &Budget) -> Vec<Diagnostic> {
    let warning = |caution: &Caution| {
        let mut locals = Locals::new(&world.rules);
        let mut eval = Eval::new(world, drawn, &mut locals, budget);
        let message = eval.holds(&caution.condition).ok()?.then(|| eval.text(&caution.message))?.ok()?;
        Some(Diagnostic::warning("level-warning", message).with_label(&caution.condition.span, "this holds"))
    };
    world.rules.notes.cautions.iter().filter_map(warning).collect()
}

/// Nothing if a condition holds in a position. Otherwise the cells to blame, if its form shows any.
pub fn unmet(world: &World, position: &Position, condition: &Expr, budget: &Budget) -> Option<Vec<Cell>> {
    let mut locals = Locals::new(&world.rules);
    let mut eval = Eval::new(world, position, &mut locals, budget);
    let holds = eval.holds(condition).unwrap_or(false);
    (!holds).then(|| culprits(&mut eval, position, condition).unwrap_or_default())
}

/// The cells that make a condition false, where its form shows which they are.
fn culprits(eval: &mut Eval, drawn: &Position, condition: &Expr) -> Option<Vec<Cell>> {
    let (set, members) = match &condition.kind {
        ExprKind::And(a, b) => {
            let failed = if eval.holds(a).ok()? { b } else { a };
            return culprits(eval, drawn, failed);
        }
        ExprKind::Unary(Unary::Not, any) => match &any.kind {
            ExprKind::Unary(Unary::Any, set) => (set, eval.set(set).ok()?.to_vec()),
            ExprKind::Binary(Binary::Overlaps, a, b) => (a, members_by(eval, a, b, true)?),
            _ => return None,
        },
        ExprKind::Binary(Binary::Within, a, b) => (a, members_by(eval, a, b, false)?),
        _ => return None,
    };
    match set.ty.sort() {
        Sort::Cell(_) => Some(members),
        Sort::Mover(_) => {
            Some(members.iter().flat_map(|&id| drawn.movers[id as usize].cells.clone()).collect())
        }
        _ => None,
    }
}

/// The members of one set that are inside another, or outside it.
fn members_by(eval: &mut Eval, set: &Expr, other: &Expr, inside: bool) -> Option<Vec<i64>> {
    let members = eval.set(set).ok()?;
    let within = eval.test_each(other, &members).ok()?;
    Some(
        members
            .into_iter()
            .zip(within)
            .filter(|&(_, within)| within == inside)
            .map(|(member, _)| member)
            .collect(),
    )
}

fn count_tile(board: &Board, tile: &Tile) -> usize {
    match board.terrain() {
        Terrain::Narrow(faces) => {
            let (first, more) = (*tile.faces.start() as u8, (tile.faces.end() - tile.faces.start()) as u8);
            // Sums of one byte vectorise best.
            let count = |chunk: &[u8]| {
                chunk.iter().map(|face| u8::from(face.wrapping_sub(first) <= more)).fold(0, u8::wrapping_add)
            };
            faces.chunks(192).map(|chunk| usize::from(count(chunk))).sum()
        }
        Terrain::Wide(faces) => faces.iter().filter(|face| tile.faces.contains(face)).count(),
    }
}

fn between(least: i64, most: i64) -> String {
    match (least, most) {
        _ if least == most => least.to_string(),
        (..=0, _) => format!("at most {most}"),
        (_, most) if most >= i32::MAX.into() => format!("at least {least}"),
        _ => format!("{least} to {most}"),
    }
}
