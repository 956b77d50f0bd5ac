//! Rule text to a syntax tree. It knows nothing of meaning, and pest's types end here.

pub mod ast;
mod declarations;
mod expected;
mod expressions;
mod formats;
pub mod forms;
mod layout;
pub mod looks;
mod mistakes;
mod node;
mod slips;
mod statements;
pub mod tokens;

use std::sync::Arc;

use pest::Parser;

use crate::diagnostic::{Diagnostic, Source, Span};
use grammar::{Grammar, Rule};
pub use layout::format;
use node::{Builder, Node};
pub use tokens::tokens;

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "grammar/carom.pest"]
    #[grammar = "grammar/looks.pest"]
    pub struct Grammar;
}

pub const MAX_FILE_BYTES: usize = 16 << 20;
/// Leaves out levels, which cost far less memory to parse.
const MAX_RULE_BYTES: usize = 1 << 20;

/// Parses as much of a rule file as it can, and adds what is wrong with the rest to `errors`.
pub fn parse(source: &Arc<Source>, errors: &mut Vec<Diagnostic>) -> ast::File {
    if let Err(error) = refuse_size(source) {
        errors.push(error);
        // Junk is searched for names, which would take as long as the limit is there to prevent.
        return ast::File { declarations: Vec::new(), junk: vec![Span::new(source, 0..0)] };
    }
    // `file` matches any text, so it fails only when pest runs out of stack.
    let tree = Grammar::parse(Rule::file, &source.text).map_err(|error| {
        let at = mistakes::position(&error);
        node::too_deep(&Span::new(source, at..at))
    });
    let mut builder = Builder::new(errors);
    match tree {
        Ok(pairs) => {
            let parts = pairs.flat_map(|file| file.into_inner()).map(|pair| Node::new(pair, source));
            let declarations = parts.filter_map(|part| builder.declaration(&part)).collect();
            ast::File { declarations, junk: builder.junk }
        }
        Err(error) => {
            errors.push(error);
            ast::File { declarations: Vec::new(), junk: vec![Span::whole(source)] }
        }
    }
}

fn refuse_size(source: &Arc<Source>) -> Result<(), Diagnostic> {
    let text = &source.text;
    let rule_bytes = || text.split("\"\"\"").step_by(2).map(str::len).sum::<usize>();
    if text.len() <= MAX_RULE_BYTES || (text.len() <= MAX_FILE_BYTES && rule_bytes() <= MAX_RULE_BYTES) {
        return Ok(());
    }
    Err(Diagnostic::error("too-large", "This is too long for a rule file.")
        .with_label(&Span::new(source, 0..0), "it starts here")
        .with_help("A rule file holds up to 1 MiB of rules, and 16 MiB with its levels. Levels can go in a file of their own."))
}
