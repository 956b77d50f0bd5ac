//! What is legal and probably wrong. Only a file with no errors is looked at.

use std::sync::Arc;

use super::Checker;
use super::build::literal;
use super::effects::Effects;
use super::fields::Holder;
use super::names::Meaning;
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::*;
use crate::syntax::ast::DeclarationKind;

pub(super) fn warning(
    code: &'static str,
    message: impl Into<String>,
    span: &Span,
    label: &str,
    help: impl Into<String>,
) -> Diagnostic {
    Diagnostic::warning(code, message).with_label(span, label).with_help(help)
}

fn covers(all: IdSet, some: IdSet) -> bool {
    all & some == some
}

impl Checker<'_> {
    /// An imported file is judged when it is checked itself.
    pub(super) fn warnings(&self) -> Vec<Diagnostic> {
        let effects = Effects::of(&self.rules);
        let mut found = self.idle_movers(&effects);
        // A mover that never moves is reason enough for these.
        if found.is_empty() {
            found.extend((0..self.rules.rules.len()).filter_map(|rule| self.dead_rule(rule, &effects)));
            found.extend(self.rules.wins.iter().filter_map(|win| self.hopeless(win, &effects)));
        }
        found.extend(self.idle_tiles(&effects));
        found.extend(self.unused_names().into_iter().chain(self.traps()));
        found.extend(self.overlapping_hints());
        found.extend(self.idle_cost(&effects));
        found.extend(self.empty_moves().chain(self.crossed_arrows()).chain(self.self_differences()));
        found.extend(
            self.rules
                .wins
                .iter()
                .chain(&self.rules.losses)
                .filter_map(|ending| self.apart(ending, &effects)),
        );
        found.retain(|each| each.place().is_some_and(|span| Arc::ptr_eq(&span.source, self.source)));
        found.dedup_by(|a, b| a.place() == b.place());
        found
    }

    fn unused_names(&self) -> Vec<Diagnostic> {
        let unused = |name: &Span, noun: &str, verb: &str| {
            let message = format!("`{}` is {noun} that nothing {verb}.", name.text());
            let help = match verb {
                "reads" => {
                    "Write the rule that needs it, or remove it. To hold it to its range, say so with `require` or `lose when`."
                }
                _ => "Remove it, or write the rule that needs it.",
            };
            warning("unused", message, name, "declared here", help)
        };
        let symbols = self.symbols.values().chain(self.actions.values()).filter(|symbol| !symbol.used);
        let names = symbols.filter_map(|symbol| match symbol.meaning {
            Meaning::Variable(_) => Some(unused(symbol.span, "a variable", "reads")),
            Meaning::Param(_)
            | Meaning::Let(_)
            | Meaning::Table(_)
            | Meaning::Define(_)
            | Meaning::Action(_)
            | Meaning::Picture(_) => Some(unused(symbol.span, symbol.meaning.noun(), "uses")),
            _ => None,
        });
        let fields =
            self.fields.iter().filter(|field| !field.is_read && matches!(field.holder, Holder::Deferred(_)));
        names.chain(fields.map(|field| unused(field.name, "a variable", "reads"))).collect()
    }

    fn idle_movers(&self, effects: &Effects) -> Vec<Diagnostic> {
        let is_idle = |&(id, _): &(usize, &Kind)| {
            !effects.changing.has(id) && self.kind_declaration(id).place.is_none()
        };
        let idle = |(_, kind): (usize, &Kind)| {
            let name = &kind.name;
            let help = format!(
                "Move it, as in `step {name} toward d` or `player pushes {name}`. What stays put can be a `tile`."
            );
            warning(
                "never-moves",
                format!("Nothing moves `{name}`."),
                &kind.span,
                "stays where it is drawn",
                help,
            )
        };
        self.rules.kinds.iter().enumerate().filter(is_idle).map(idle).collect()
    }

    /// The tiles that play can't tell from the first.
    fn idle_tiles(&self, effects: &Effects) -> Vec<Diagnostic> {
        let rules = &self.rules;
        let mut distinct = IdSet::only(0);
        let mut note = |expr: &Expr| match expr.kind {
            ExprKind::Tiles(tiles) => distinct |= if tiles.has(0) { IdSet(!tiles.0) } else { tiles },
            // What tells the first tile's glyphs apart tells some of them from every other tile.
            ExprKind::FaceValue(tiles, _) => distinct |= if tiles.has(0) { IdSet::ALL } else { tiles },
            ExprKind::Faces(ref faces) => match rules.faces[*faces.start() as usize].tile {
                0 => distinct = IdSet::ALL,
                tile => distinct |= IdSet::only(tile),
            },
            ExprKind::Shows(..) => distinct = IdSet::ALL,
            _ => {}
        };
        rules.walk_exprs(&mut note);
        let placed = rules.setup.iter().map(|step| match step {
            Setup::Constant(id) => &rules.constants[*id].value,
            Setup::Table(table) => &table.value,
            Setup::Variable(id) => &rules.variables[*id].initial,
            Setup::Place { cells: set, .. } | Setup::Mark { movers: set, .. } => set,
        });
        placed.chain([&rules.answer]).for_each(|expr| expr.walk(&mut note));
        let ground = &rules.tiles[0].name;
        let idle =
            rules.tiles.iter().enumerate().filter(|&(id, _)| !distinct.has(id)).filter_map(|(id, tile)| {
                let name = &tile.name;
                let looks_solid = name.contains("wall")
                    || rules.faces[*tile.faces.start() as usize].glyph == Glyph::Char('#');
                if looks_solid && !effects.stepping.is_empty() && !self.may_bar_the_ground() {
                    let message = format!("Nothing stops at `{name}`, so movers cross it like `{ground}`.");
                    return Some(warning(
                        "nothing-stops",
                        message,
                        &tile.span,
                        "does not block",
                        format!("Add `stop at {name}`."),
                    ));
                }
                let help = format!(
                    "Write a rule for it, such as `stop at {name}`, or add its glyphs to `{ground}`."
                );
                let message = format!("No rule tells `{name}` from `{ground}`.");
                (!effects.painted.has(id))
                    .then(|| warning("unused", message, &tile.span, "has no effect", help))
            });
        idle.collect()
    }

    /// Whether the rules may keep movers off every tile that they don't name, as `where player + d at path` does.
    fn may_bar_the_ground(&self) -> bool {
        let rules = &self.rules;
        let is_tile = |expr: &Expr| matches!(expr.kind, ExprKind::Tiles(_) | ExprKind::Faces(_));
        let stops_on_ground = |rule: &Rule| {
            matches!(&rule.target, Target::Cells(_, Expr { kind: ExprKind::Tiles(tiles), .. }) if tiles.has(0))
                && rule.does(|kind| matches!(kind, StmtKind::Stop))
        };
        let choices =
            rules.moves.iter().flat_map(|each| each.parameters.iter().map(|parameter| &parameter.choices));
        let mut tests: Vec<_> = rules.moves.iter().flat_map(|each| &each.guard).chain(choices).collect();
        for rule in &rules.rules {
            if let Target::Cells(_, cells) = &rule.target
                && !is_tile(cells)
            {
                tests.extend(rule.guard.iter().chain([cells]));
            }
        }
        rules.walk_stmts(&mut |stmt| {
            if let StmtKind::If(condition, ..) = &stmt.kind {
                tests.push(condition);
            }
        });
        tests.iter().any(|test| test.mentions(&is_tile)) || rules.rules.iter().any(stops_on_ground)
    }

    fn overlapping_hints(&self) -> Option<Diagnostic> {
        let rules = &self.rules;
        let tiles = rules.tiles.iter().enumerate().map(|(id, tile)| (Subject::Tile(id), &tile.name));
        let kinds = rules.kinds.iter().enumerate().map(|(id, kind)| (Subject::Kind(id), &kind.name));
        let (_, name) = tiles.chain(kinds).find(|&(whole, _)| rules.is_overdrawn(whole))?;
        let hints =
            self.file.declarations.iter().rfind(|each| matches!(each.kind, DeclarationKind::Generate(_)))?;
        Some(warning(
            "overlapping-hints",
            format!("The hints ask for more of `{name}` by its glyphs than they allow in all."),
            &hints.head,
            "these can't all hold",
            format!(
                "The amount of `{name}` takes in all its glyphs. Raise it, or give a glyph that is not wanted the amount 0."
            ),
        ))
    }

    /// The first of some rules that always stops these kinds short of these tiles.
    fn barrier(rules: &[Rule], kinds: KindSet, tiles: TileSet) -> Option<&Rule> {
        rules.iter().find(|rule| {
            let bars = matches!(rule.target, Target::Cells(_, Expr { kind: ExprKind::Tiles(all), .. }) if covers(all, tiles));
            bars && rule.event == Event::Meets
                && rule.guard.is_none()
                && matches!(rule.subjects.kind, ExprKind::Kinds(all) if covers(all, kinds))
                && rule.body.iter().any(|stmt| matches!(stmt.kind, StmtKind::Stop))
        })
    }

    fn dead_rule(&self, index: usize, effects: &Effects) -> Option<Diagnostic> {
        let (all, rule) = (&self.rules.rules, &self.rules.rules[index]);
        let dead = |label, help: &str| {
            Some(warning("never-fires", "This rule can never fire.", &rule.span, label, help))
        };
        let kinds = rule.subjects.ty.kinds() & effects.stepping;
        if kinds.is_empty() {
            let help =
                "Rules fire during `step`, `slide` and `jump`, for the mover that moves; `put` fires none.";
            return dead("its subject never takes a step", help);
        }
        let has_ghost =
            |kinds: KindSet| kinds.ids(self.rules.kinds.len()).any(|kind| self.rules.kinds[kind].ghost);
        let is_lattice = |(item, _): &(InputItem, Span)| matches!(item, InputItem::Board(board) if board.style == DrawingStyle::Lattice);
        match (&rule.target, rule.event) {
            (Target::Fence, _) if !self.rules.input.layouts.iter().flat_map(|layout| &layout.items).any(is_lattice) => {
                dead("no level has a fence", "Fences are drawn between the cells of `input { lattice }`.")
            }
            (Target::Movers(_, others), Event::Enters)
                // A mover that is leaving the board keeps its cell while the next moves in.
if !effects.passes_movers && !effects.passes_edge && !has_ghost(kinds | others.ty.kinds()) =>
            {
                dead(
                    "movers block each other, so neither enters the other",
                    "Write `meets`, or declare one of them a `ghost`.",
                )
            }
            (Target::Cells(_, set), Event::Enters)
                if !effects.passes_edge && set.ty.sort() == Sort::Cell(IdSet::NONE) =>
            {
                dead(
                    "the edge blocks, so nothing enters it",
                    "Write `meets`, or open the edge with `sink at edge`.",
                )
            }
            (Target::Cells(_, set), Event::Meets | Event::Enters) => {
                let (ExprKind::Tiles(_) | ExprKind::Faces(_), Sort::Cell(tiles)) = (&set.kind, set.ty.sort())
                else {
                    return None;
                };
                let (rivals, help) = match rule.event {
                    Event::Meets => {
                        (&all[..index], "No `meets` rule fires after a `stop`, so put this rule first.")
                    }
                    _ => (
                        &all[..],
                        "A mover that is stopped never enters. Write `meets`, or limit the `stop` with `where`.",
                    ),
                };
                let barrier =
                    Self::barrier(rivals, kinds, tiles).filter(|_| (effects.painted & tiles).is_empty())?;
                let warning = warning(
                    "shadowed",
                    "Another rule always stops the mover first.",
                    &rule.span,
                    "never fires",
                    help,
                );
                Some(warning.with_label(&barrier.span, "this stops it"))
            }
            _ => None,
        }
    }

    fn hopeless(&self, win: &Expr, effects: &Effects) -> Option<Diagnostic> {
        let hopeless =
            |label, help| warning("never-wins", "No move can bring this about.", &win.span, label, help);
        match &win.kind {
            // A param may switch an ending off.
            ExprKind::Literal(_) => None,
            ExprKind::Unary(Unary::Not, any) if matches!(any.kind, ExprKind::Unary(Unary::Any, ref set) if matches!(set.kind, ExprKind::Kinds(_))) =>
            {
                let help = "Add a rule that takes it off the board, such as `sink at hole`, or a `remove`.";
                (!effects.can_change(win)).then(|| hopeless("nothing removes it", help))
            }
            _ if !effects.can_change(win) => Some(hopeless(
                "nothing that it reads ever changes",
                "A top-level `let` is fixed when the level is read. A `define` is not.",
            )),
            ExprKind::Binary(Binary::Within | Binary::Overlaps, cells, place)
                if effects.painted.is_empty() =>
            {
                let (ExprKind::Unary(Unary::Cover, movers), ExprKind::Tiles(tiles)) =
                    (&cells.kind, &place.kind)
                else {
                    return None;
                };
                let barrier = Self::barrier(&self.rules.rules, movers.ty.kinds(), *tiles)?;
                let help = "To end a slide on a cell and not before it, write `rest on`.";
                (!effects.places).then(|| {
                    hopeless("it can't get there", help).with_label(&barrier.span, "this stops it short")
                })
            }
            _ => None,
        }
    }

    fn idle_cost(&self, effects: &Effects) -> Option<Diagnostic> {
        let rules = &self.rules;
        let minimize =
            self.file.declarations.iter().find(|each| matches!(each.kind, DeclarationKind::Minimize(_)));
        let all_cost =
            |price| !effects.pays && rules.moves.iter().all(|each| literal(&each.cost) == Some(price));
        let states_cost = self
            .file
            .declarations
            .iter()
            .any(|each| matches!(&each.kind, DeclarationKind::Move(declared) if declared.cost.is_some()));
        let help =
            "Give a move or a rule a `cost`, or `pay` in a block. To count moves, write `minimize moves`.";
        if rules.minimize.contains(&COST) {
            let label = if all_cost(0) { "every move is free" } else { "each move costs 1, the default" };
            let is_idle = all_cost(0) || (all_cost(1) && !states_cost);
            return is_idle.then_some(warning(
                "nothing-costs",
                "Nothing here has a cost to minimize.",
                &minimize?.span,
                label,
                help,
            ));
        }
        let mut is_read = rules.measures[COST].limit.is_some() || rules.measures[COST].total.is_some();
        rules.answer.walk(&mut |part| is_read |= matches!(part.kind, ExprKind::Measure(COST)));
        let mut price = rules
            .moves
            .iter()
            .filter(|each| each.span.text().starts_with("move"))
            .map(|each| &each.cost)
            .find(|cost| literal(cost) != Some(1))
            .map(|cost| &cost.span);
        rules.walk_stmts(&mut |stmt| {
            if let StmtKind::Pay(amount) = &stmt.kind {
                price.get_or_insert(&amount.span);
            }
        });
        let message = format!(
            "Costs have no effect, since the puzzle minimizes `{}`.",
            rules.measures[rules.minimize[0]].name
        );
        price
            .filter(|_| !is_read)
            .map(|price| warning("unused", message, price, "nothing counts this", "Write `minimize cost`."))
    }
}
