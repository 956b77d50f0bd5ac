//! Makes one list of declarations from a file, its imports, and its `override`s and `drop`s.

use std::sync::Arc;

use super::looks::{is_shipped_import, retire_shipped_looks};
use super::{Importer, error, listed};
use crate::diagnostic::{Diagnostic, Source, Span, nearest};
use crate::files::REWORDED;
use crate::syntax::ast::{Declaration, DeclarationKind as Kind, File, Quoted, Setting};
use crate::syntax::{parse, tokens};

const MAX_FILES: usize = 64;
/// These two count over all the files. Matching one declaration against the others takes quadratic time.
const MAX_DECLARATIONS: usize = 2000;
const MAX_EDITS: usize = 200;
/// Starts an identity that goes by keyword. No name or token is spelled so.
const KEYWORD: &str = "";

pub(super) fn load(source: &Arc<Source>, importer: &mut Importer, errors: &mut Vec<Diagnostic>) -> File {
    let mut loader = Loader {
        importer,
        errors,
        junk: Vec::new(),
        open: Vec::new(),
        imported: Vec::new(),
        declarations: 0,
        edits: 0,
    };
    let declarations = loader.load(source);
    File { declarations, junk: loader.junk }
}

struct Loader<'l, 'i> {
    importer: &'l mut Importer<'i>,
    errors: &'l mut Vec<Diagnostic>,
    junk: Vec<Span>,
    /// The files that are being read, each imported by the one before.
    open: Vec<Arc<Source>>,
    imported: Vec<(Arc<Source>, Span)>,
    /// Leaves out levels and tests.
    declarations: usize,
    edits: usize,
}

impl Loader<'_, '_> {
    fn load(&mut self, source: &Arc<Source>) -> Vec<Declaration> {
        let file = parse(source, self.errors);
        self.junk.extend(file.junk);
        self.open.push(Arc::clone(source));
        let mut all = Vec::with_capacity(file.declarations.len());
        for declaration in file.declarations {
            if !self.has_room_for(&declaration) {
                self.junk.push(Span::new(source, declaration.span.range.start..source.text.len()));
                break;
            }
            match declaration.kind {
                Kind::Import(path, settings) => all.extend(self.import(&path, settings)),
                Kind::Drop(quotation) => self.drop(&mut all, &quotation),
                _ if declaration.overrides => self.replace(&mut all, declaration),
                _ => all.push(declaration),
            }
        }
        self.open.pop();
        all
    }

    fn has_room_for(&mut self, declaration: &Declaration) -> bool {
        self.declarations += usize::from(!is_example(declaration));
        self.edits += usize::from(declaration.overrides || matches!(declaration.kind, Kind::Drop(_)));
        let message = match (self.declarations > MAX_DECLARATIONS, self.edits > MAX_EDITS) {
            (true, _) => {
                format!("A puzzle has at most {MAX_DECLARATIONS} declarations, besides levels and tests.")
            }
            (_, true) => format!("A puzzle has at most {MAX_EDITS} `override`s and `drop`s."),
            _ => return true,
        };
        let help = "Join those that are alike, with a set or a field.";
        self.errors.push(error("too-large", message, &declaration.head, "one too many", help));
        false
    }

    fn import(&mut self, path: &Quoted, settings: Vec<Setting>) -> Vec<Declaration> {
        let source = match self.find(path) {
            Ok(source) => source,
            Err(error) => {
                self.errors.push(error);
                // The missing file may have declared anything that this one mentions.
                self.junk.push(Span::new(&path.span.source, 0..path.span.source.text.len()));
                return Vec::new();
            }
        };
        self.imported.push((Arc::clone(&source), path.span.clone()));
        let mut declarations = self.load(&source);
        declarations.retain(|each| !matches!(each.kind, Kind::Puzzle(_)) && !is_example(each));
        for setting in settings {
            self.set(&mut declarations, setting, path);
        }
        declarations
    }

    fn find(&mut self, path: &Quoted) -> Result<Arc<Source>, Diagnostic> {
        let Quoted { text, span } = path;
        let source = (self.importer)(text, &span.source).map_err(|reason| {
            error("import-failed", format!("`{text}` can't be imported."), span, "imported here", reason)
        })?;
        // One file may go by several paths.
        let is_same = |other: &Arc<Source>| other.text == source.text;
        if self.open.iter().any(is_same) {
            let chain: Vec<_> = self.open.iter().chain([&source]).map(|file| file.name.as_str()).collect();
            let help =
                format!("The circle is {}. Move what they share to a file of its own.", chain.join(" → "));
            return Err(error(
                "cycle",
                format!("`{text}` imports itself."),
                span,
                "this closes the circle",
                help,
            ));
        }
        if let Some((_, first)) = self.imported.iter().find(|(other, _)| is_same(other)) {
            let help = "Its declarations would all be repeated. Remove one import.";
            return Err(error(
                "duplicate",
                format!("`{text}` is imported twice."),
                span,
                "imported again",
                help,
            )
            .with_label(first, "first imported here"));
        }
        if self.imported.len() >= MAX_FILES {
            let message = format!("A puzzle can import at most {MAX_FILES} files.");
            return Err(error("too-large", message, span, "one too many", "Join some of the files."));
        }
        Ok(source)
    }

    fn set(&mut self, declarations: &mut [Declaration], setting: Setting, path: &Quoted) {
        let mut params: Vec<_> = (declarations.iter_mut())
            .filter_map(|each| if let Kind::Param(param) = &mut each.kind { Some(param) } else { None })
            .collect();
        let name = setting.name.text();
        if let Some(param) = params.iter_mut().find(|param| param.name.text() == name) {
            param.value = setting.value;
        } else {
            let help = param_help(name, params.iter().map(|param| param.name.text()).collect());
            let message = format!("`{}` has no param called `{name}`.", path.text);
            self.errors.push(error("unknown-param", message, &setting.name, "not a param", help));
        }
    }

    fn drop(&mut self, all: &mut Vec<Declaration>, quotation: &Span) {
        let quoted = tokens(quotation.text());
        let before = all.len();
        all.retain(|each| {
            if !quoted.first().is_some_and(|first| each.head.text().starts_with(first)) {
                return true;
            }
            let head = tokens(each.head.text());
            let names_it = name_of(each).is_some_and(|name| {
                let through_name = &each.head.text()[..name.range.end - each.head.range.start];
                tokens(through_name) == quoted
            });
            !(names_it || head == quoted || tokens(each.span.text()) == quoted)
        });
        if all.len() == before
            && let Some((_, now)) = REWORDED.iter().find(|(former, _)| tokens(former) == quoted)
        {
            all.retain(|each| {
                !(is_shipped_import(&each.span, &quotation.source) && each.span.text().starts_with(now))
            });
        }
        if all.len() == before && !retire_shipped_looks(all, quotation) {
            self.unmatched("drop", quotation, all);
        }
    }

    fn replace(&mut self, all: &mut Vec<Declaration>, new: Declaration) {
        let key = identity(&new);
        let Some(first) = all.iter().position(|old| identity(old) == key) else {
            if retire_shipped_looks(all, &new.span) {
                return all.push(new);
            }
            self.unmatched("override", &new.head, all);
            return self.junk.push(new.span);
        };
        all.retain(|old| identity(old) != key);
        all.insert(first, new);
    }

    fn unmatched(&mut self, verb: &str, span: &Span, all: &[Declaration]) {
        if !self.junk.is_empty() {
            return;
        }
        let mut error =
            Diagnostic::error("nothing-matches", format!("There is nothing like this to {verb}."))
                .with_label(span, "matches no declaration above it");
        let like = nearest(span.text(), all.iter().map(|each| each.head.text()));
        if let Some(near) = all.iter().find(|each| Some(each.head.text()) == like) {
            error = error.with_label(&near.head, "this one is close");
        }
        self.errors.push(error.with_help(match verb {
            "drop" => {
                "Quote the declaration as it is written, below the `import`. For a block, quote its head."
            }
            _ => "Put it below the `import`. To add a new declaration, leave out `override`.",
        }));
    }
}

pub(super) fn is_example(declaration: &Declaration) -> bool {
    matches!(declaration.kind, Kind::Level { .. } | Kind::Test { .. })
}

pub(super) fn param_help(name: &str, params: Vec<&str>) -> String {
    match nearest(name, params.iter().copied()) {
        Some(near) => format!("Did you mean `{near}`?"),
        None if params.is_empty() => "It has no params. One is declared as `param name = 10`.".into(),
        None => format!("It has {}.", listed(params, "and")),
    }
}

/// The name that a declaration gives to something.
pub(super) fn name_of(declaration: &Declaration) -> Option<&Span> {
    Some(match &declaration.kind {
        Kind::Param(named) | Kind::Let(named) | Kind::Tally(named) | Kind::Limit(named) => &named.name,
        Kind::Tile(pieces) | Kind::Mover(pieces) => &pieces.name,
        Kind::Enum(name, _) => name,
        Kind::Variable(variable) => &variable.name,
        Kind::Table(table) => &table.name,
        Kind::Define(routine) => &routine.name,
        Kind::Action(routine) => &routine.name,
        Kind::Move(declared) => &declared.name,
        _ => return None,
    })
}

/// Equal for two declarations if one overrides the other.
fn identity(declaration: &Declaration) -> Vec<String> {
    let head = declaration.head.text();
    let keyword = head.split(|letter: char| !letter.is_alphabetic()).next().unwrap_or_default();
    let words = match (&declaration.kind, name_of(declaration)) {
        (Kind::Variable(variable), Some(name)) => {
            variable.owner.iter().chain([name]).map(Span::text).collect()
        }
        (Kind::Move(_) | Kind::Action(_) | Kind::Limit(_), Some(name)) => {
            vec![KEYWORD, keyword, name.text()]
        }
        (_, Some(name)) => vec![name.text()],
        (Kind::Rule(rule), _) => {
            let through_target = &head[..rule.target.span.range.end - declaration.head.range.start];
            tokens(through_target).split_off(usize::from(rule.may))
        }
        (Kind::Phase { at_start, after_move, .. }, _) => {
            vec![
                KEYWORD,
                "phase",
                if *at_start { "start" } else { "" },
                if *after_move { "move" } else { "" },
            ]
        }
        (Kind::Maximize { .. }, _) => vec![KEYWORD, "minimize", ""],
        (Kind::Look(look), _) => vec![KEYWORD, "look", look.piece.span.text()],
        (Kind::Key(key), _) => vec![KEYWORD, "key", &key.key.text],
        (Kind::Level { title, .. } | Kind::Test { title, .. }, _) => vec![KEYWORD, keyword, title],
        _ => vec![KEYWORD, keyword, ""],
    };
    words.into_iter().map(String::from).collect()
}
