//! Syntax trees to [`Rules`]: names and types are resolved, and short forms written out.
//!
//! It knows nothing of levels or files. The caller supplies the text of imports.

mod bits;
mod bodies;
mod build;
pub mod built_in;
mod convert;
mod effects;
mod expressions;
mod fields;
mod floors;
mod functions;
mod geometry;
mod glyphs;
mod goals;
mod imports;
mod input;
mod letterings;
mod lists;
mod locals;
mod looks;
mod measures;
mod misreadings;
mod motion;
mod names;
mod notes;
mod operators;
pub mod outline;
mod output;
mod pictures;
mod pieces;
mod reaching;
mod routines;
mod sequences;
mod setup;
mod stacks;
mod statements;
mod tables;
mod text;
mod together;
mod traps;
mod variables;
mod warnings;
mod when;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Diagnostic, Source, Span};
use crate::rules::{Event, Glyph, LocalId, Piece, Rules, TileSet, VariableId};
use crate::syntax::ast::{self, DeclarationKind};
use crate::syntax::tokens;
use fields::Field;
use names::{Binding, Symbol};
use outline::Outline;
use setup::Deferred;

/// What checking a rule file found.
pub struct Checked {
    /// Present unless there is an error.
    pub rules: Option<Rules>,
    pub diagnostics: Vec<Diagnostic>,
    pub outline: Outline,
}

/// Given a name as an `import` writes it and the file that says so, finds the text or says why it can't.
pub type Importer<'i> = dyn FnMut(&str, &Source) -> Result<Arc<Source>, String> + 'i;

/// Checks a rule file. `settings` are new values for its `param`s, by name.
pub fn check(source: &Arc<Source>, settings: &[(String, String)], imports: &mut Importer) -> Checked {
    let mut diagnostics = Vec::new();
    let file = imports::load(source, imports, &mut diagnostics);
    let mut checker = Checker::new(source, &file, diagnostics);
    checker.run(settings);
    let outline = checker.finish_outline();
    let is_valid = checker.diagnostics.is_empty();
    let mut diagnostics = if is_valid { checker.warnings() } else { checker.diagnostics };
    // In reading order, the file's own faults after those of what it builds on.
    diagnostics.sort_by_cached_key(|each| {
        each.place()
            .map(|span| (Arc::ptr_eq(&span.source, source), span.source.name.clone(), span.range.start))
    });
    Checked { rules: is_valid.then_some(checker.rules), diagnostics, outline }
}

/// Proof that a diagnostic explains the failure, so that nothing further need be said about it.
#[derive(Clone, Copy)]
struct Reported;

type Checking<T> = Result<T, Reported>;

/// When an expression or a statement runs, which decides what it may mention.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Moment {
    /// Before there is a level.
    Fixed,
    /// While a level's text is read.
    Input,
    /// On the level as drawn.
    Load,
    Start,
    Play,
    Rule(Event),
    Answer,
    /// In a `define` or an `action` that nothing uses, where anything goes.
    Never,
}

const MAX_DIAGNOSTICS: usize = 100;

struct Checker<'a> {
    source: &'a Arc<Source>,
    file: &'a ast::File,
    rules: Rules,
    diagnostics: Vec<Diagnostic>,
    outline: Outline,

    symbols: FxHashMap<&'a str, Symbol<'a>>,
    actions: FxHashMap<&'a str, Symbol<'a>>,
    glyphs: FxHashMap<Glyph, (Piece, &'a Span)>,
    fields: Vec<Field<'a>>,
    /// The kinds come first, so a kind's id indexes this too.
    deferred: Vec<Deferred<'a>>,
    /// The tiles that some statement paints.
    painted: TileSet,
    /// The tokens of the lines that did not parse, which may have declared any of them.
    in_junk: FxHashSet<&'a str>,
    /// Each is reported once.
    unknown: FxHashSet<&'a str>,
    /// The numbers of the input that have been read so far.
    numbers_read: Vec<usize>,
    /// Those that some layout of the input does not read.
    optional_numbers: Vec<usize>,
    /// Locals that hold the set of a kind with exactly one mover.
    lone_locals: FxHashSet<LocalId>,
    /// The flag behind `has merged`.
    merged: Option<VariableId>,
    chains: Vec<bodies::Chain>,
    joint_slides: Vec<together::JointSlide>,
    /// The variables that stand for a `let` or a `var` of movers or cells.
    flags: Vec<VariableId>,
    /// How each list variable is kept.
    codings: FxHashMap<VariableId, stacks::Coding>,
    /// By their places in `deferred`.
    tables: FxHashMap<usize, tables::Lookup>,
    /// The variables whose owners have first values of their own, once the game starts.
    set_at_start: Vec<VariableId>,
    aims: measures::Aims,
    /// Warnings that need the syntax tree.
    traps: Vec<Diagnostic>,

    moment: Moment,
    is_at_once: bool,
    is_after_move: bool,
    scope: Vec<(&'a str, Binding)>,
    /// The subjects of the short quantifiers being checked, and the member that stands for each.
    subjects: Vec<(&'a ast::Expr, Binding)>,
    /// The `define`s and `action`s being written out: the name declared, and the use.
    expansions: Vec<(&'a Span, &'a Span)>,
    depth: usize,
    work: usize,
}

impl<'a> Checker<'a> {
    fn new(source: &'a Arc<Source>, file: &'a ast::File, diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            source,
            file,
            rules: goals::defaults(source),
            diagnostics,
            outline: Outline::default(),
            symbols: FxHashMap::default(),
            actions: FxHashMap::default(),
            glyphs: FxHashMap::default(),
            fields: Vec::new(),
            deferred: Vec::new(),
            painted: TileSet::NONE,
            in_junk: file.junk.iter().flat_map(|junk| tokens(junk.text())).collect(),
            unknown: FxHashSet::default(),
            numbers_read: Vec::new(),
            optional_numbers: Vec::new(),
            lone_locals: FxHashSet::default(),
            merged: None,
            chains: Vec::new(),
            joint_slides: Vec::new(),
            flags: Vec::new(),
            codings: FxHashMap::default(),
            tables: FxHashMap::default(),
            set_at_start: Vec::new(),
            aims: measures::Aims::default(),
            traps: Vec::new(),
            moment: Moment::Fixed,
            is_at_once: false,
            is_after_move: false,
            scope: Vec::new(),
            subjects: Vec::new(),
            expansions: Vec::new(),
            depth: 0,
            work: 0,
        }
    }

    fn run(&mut self, settings: &[(String, String)]) {
        self.refuse_repeats();
        self.declare_names();
        self.declare_board();
        self.apply_settings(settings);
        self.declare_floors();
        self.declare_pieces();
        self.declare_input();
        self.declare_setup();
        for declaration in &self.file.declarations {
            // A failure has been reported, and the other declarations may hold more.
            let _ = match &declaration.kind {
                DeclarationKind::Move(declared) => self.declare_move(declared, &declaration.head),
                DeclarationKind::Rule(rule) => self.declare_rule(rule, &declaration.head),
                _ => self.declare_goal(declaration).and(self.declare_note(declaration)),
            };
        }
        self.halt_joint_slides();
        self.finish_measures();
        self.forget_merges();
        self.declare_keys();
        self.check_unused_routines();
        self.space_floors();
        self.refuse_gaps();
    }

    /// Adds a diagnostic, unless it has been given already: a body may be checked several times.
    fn report(&mut self, mut error: Diagnostic) -> Reported {
        let is_repeat = |earlier: &Diagnostic| earlier.code == error.code && earlier.place() == error.place();
        let repeats = error.place().is_some() && self.diagnostics.iter().any(is_repeat);
        if self.diagnostics.len() < MAX_DIAGNOSTICS && !repeats {
            let depends_on_use =
                matches!(error.code, "wrong-type" | "misplaced" | "unknown-field" | "not-single");
            if let Some((name, used)) = self.expansions.last().filter(|_| depends_on_use) {
                error = error.with_label(used, format!("`{}` is used here", name.text()));
            }
            self.diagnostics.push(error);
        }
        Reported
    }

    fn fail<T>(&mut self, error: Diagnostic) -> Checking<T> {
        Err(self.report(error))
    }

    /// Checks something that sees only the file's top-level names.
    fn at_top_level<T>(&mut self, moment: Moment, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.moment, moment), std::mem::take(&mut self.scope));
        let result = check(self);
        (self.moment, self.scope) = outer;
        result
    }

    /// Checks something whose local names end with it.
    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        let result = check(self);
        self.scope.truncate(outer);
        result
    }

    /// Checks every item, even after one fails.
    fn each<I, T>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut check: impl FnMut(&mut Self, I) -> Checking<T>,
    ) -> Checking<Vec<T>> {
        let results: Vec<_> = items.into_iter().map(|item| check(self, item)).collect();
        results.into_iter().collect()
    }
}

/// An error with one label and help, which is most of them.
fn error(
    code: &'static str,
    message: impl Into<String>,
    span: &Span,
    label: impl Into<String>,
    help: impl Into<String>,
) -> Diagnostic {
    Diagnostic::error(code, message).with_label(span, label).with_help(help)
}

/// `a`, `b` and `c`, in backquotes. A long list is cut short.
fn listed<T: std::fmt::Display>(items: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    const MOST: usize = 16;
    let mut quoted: Vec<_> = items.into_iter().take(MOST + 1).map(|item| format!("`{item}`")).collect();
    if let Some(extra) = quoted.get_mut(MOST) {
        *extra = "others".into();
    }
    match quoted.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => quoted.concat(),
    }
}
