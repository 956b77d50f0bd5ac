//! What people write out of habit from other languages, from English, or through a word processor.

use super::Rule;
use super::forms::{Where, form};
use super::mistakes::Stuck;
use crate::diagnostic::{Diagnostic, Span};

const CURLY: [char; 8] = ['‘', '’', '“', '”', '„', '`', '´', '′'];

fn correction(
    code: &'static str,
    message: impl Into<String>,
    span: &Span,
    label: &str,
    with: &str,
) -> Diagnostic {
    Diagnostic::error(code, message)
        .with_label(span, label)
        .with_help(format!("Write `{with}`."))
        .with_fix(span, with)
}

pub(super) fn invisible(stuck: &Stuck) -> Option<Diagnostic> {
    let mark = stuck
        .text(0)
        .chars()
        .next()
        .filter(|mark| mark.escape_debug().len() > 1 && !"'\"\\".contains(*mark))?;
    let message = format!("The character U+{:04X} can't be seen, and does not belong here.", u32::from(mark));
    let error = Diagnostic::error("wrong-symbol", message)
        .with_label(&stuck.here(), "here")
        .with_fix(&stuck.here(), "");
    Some(error.with_help("Remove it. Text copied from a terminal or a web page often carries such marks."))
}

pub(super) fn quotes(stuck: &Stuck) -> Option<Diagnostic> {
    let (found, rest) = (stuck.text(0), stuck.rest_of_line());
    let start = stuck.tokens.get(stuck.at).map_or(0, |token| token.start);
    let wants_text = stuck.expects(Rule::text) || stuck.keyword() == "say";
    let is_unclosed =
        |token: &str| token.starts_with("\"\"\"") && (token.len() < 6 || !token.ends_with("\"\"\""));
    if let Some(token) =
        stuck.tokens.iter().take(stuck.at + 1).find(|token| token.text == "\"" || is_unclosed(token.text))
    {
        let marks = &token.text[..token.text.len().min(3)];
        let end = if marks == "\"" { "before the end of the line" } else { "after the board" };
        let error = Diagnostic::error("unclosed", format!("This `{marks}` is never closed."));
        let error = error.with_label(&stuck.bytes(token.start..token.start + marks.len()), "opened here");
        return Some(error.with_help(format!("Add `{marks}` {end}.")));
    }
    let opener = rest.chars().next().filter(|&mark| mark == '\'' || mark == '"' || CURLY.contains(&mark));
    let Some(opener) = opener.filter(|_| !rest.starts_with("\"\"\"") && !rest.starts_with("```")) else {
        let is_bare = found.chars().count() == 1 && stuck.at > 1 && !"{}(),;:=".contains(found);
        let may_be_comment = found == "#" && stuck.expects(Rule::end_of_line) && rest.trim_end() != found;
        let is_mark = !found.starts_with(char::is_alphanumeric);
        let is_glyph = (stuck.expects_glyph() && !may_be_comment)
            || (stuck.expects_value() && stuck.text(-1) == "at" && is_mark);
        let message = "A glyph goes in single quotes.";
        return (is_bare && is_glyph).then(|| {
            correction("glyph-quotes", message, &stuck.here(), "has no quotes", &format!("'{found}'"))
        });
    };
    let body = &rest[opener.len_utf8()..];
    let closes = |mark: char| {
        mark == opener || (CURLY.contains(&opener) && (CURLY.contains(&mark) || "'\"".contains(mark)))
    };
    let Some((length, closer)) = body.char_indices().find(|&(_, mark)| closes(mark) || CURLY.contains(&mark))
    else {
        let error = Diagnostic::error("unclosed", "This quote is never closed.")
            .with_label(&stuck.here(), "opened here");
        return Some(
            error.with_help("A glyph is one character between straight single quotes, as in `'#'`."),
        );
    };
    let inside = &body[..length];
    let span = stuck.bytes(start..start + opener.len_utf8() + length + closer.len_utf8());
    let (is_one, glyph, text) =
        (inside.chars().count() == 1 && !wants_text, format!("'{inside}'"), format!("\"{inside}\""));
    Some(match opener {
        _ if CURLY.contains(&opener) || CURLY.contains(&closer) => correction(
            "glyph-quotes",
            "Quotes must be straight.",
            &span,
            "these are not",
            if is_one { &glyph } else { &text },
        ),
        '"' if is_one && stuck.expects_glyph() => {
            correction("glyph-quotes", "A glyph goes in single quotes.", &span, "these are double", &glyph)
        }
        '\'' if wants_text => {
            correction("glyph-quotes", "Text goes in double quotes.", &span, "these are single", &text)
        }
        _ if !is_one && (opener == '\'' || stuck.expects_glyph()) => {
            let each: Vec<_> = inside.chars().take(8).map(|letter| format!("'{letter}'")).collect();
            let help = match inside.chars().next() {
                None => "Put the character between the quotes. A space is `' '`.".into(),
                Some(_) if inside.is_ascii() => format!("For several glyphs, write `{}`.", each.join(" ")),
                Some(_) => {
                    "Some symbols are several characters joined together. Choose a plainer one.".into()
                }
            };
            let label = format!("{} characters", inside.chars().count());
            Diagnostic::error("bad-glyph", "A glyph is exactly one character.")
                .with_label(&span, label)
                .with_help(help)
        }
        _ => return None,
    })
}

pub(super) fn comment(stuck: &Stuck) -> Option<Diagnostic> {
    // `/` and `-` pass for operators, so the parser stops a token or two later.
    let marks =
        (stuck.at.saturating_sub(2)..=stuck.at).filter(|&at| at < stuck.tokens.len()).find_map(|at| {
            let pair = stuck.between(at, (at + 1).min(stuck.tokens.len() - 1));
            let is_prose = at == 0 || !stuck.text(0).is_empty() && stuck.text(-1) != "-";
            let is_prose = is_prose && !(stuck.expects(Rule::ASSIGN) && at > 0 && clings(stuck, at));
            (pair.text() == "/*" || pair.text() == "--" && is_prose).then_some(pair)
        });
    let rest = stuck.rest_of_line();
    let is_row = stuck.at == 0 && rest.len() > 1 && !rest.contains(' ') && !rest.contains(char::is_lowercase);
    let may_end = stuck.at == 0 || stuck.expects(Rule::end_of_line);
    let marks = marks.or_else(|| (stuck.text(0) == "#" && may_end && !is_row).then(|| stuck.here()))?;
    let error = Diagnostic::error("wrong-symbol", format!("`{}` does not start a comment.", marks.text()));
    let error = error
        .with_label(&marks, "expected `//`")
        .with_help("A comment runs from `//` to the end of the line.");
    Some(error.with_fix(&marks, "//"))
}

/// Whether a token touches the one before it, as the `--` of `n--` does.
fn clings(stuck: &Stuck, at: usize) -> bool {
    stuck.tokens[at - 1].end() == stuck.tokens[at].start
}

pub(super) fn symbol(stuck: &Stuck) -> Option<Diagnostic> {
    let compares = stuck.expects(Rule::COMPARATOR);
    let assigns = stuck.expects(Rule::ASSIGN) || stuck.expects(Rule::EQUALS);
    // Each is spelled from the token before the fault, or from the one at fault.
    let habits = [
        ("===", compares || stuck.expects_value(), "==", "compare"),
        ("=>", compares, ">=", "compare"),
        ("=<", compares, "<=", "compare"),
        ("<>", true, "!=", "compare"),
        ("≠", true, "!=", "compare"),
        ("≤", true, "<=", "compare"),
        ("≥", true, ">=", "compare"),
        ("..=", true, "..", "make a range, which includes both ends"),
        ("...", stuck.at > 1, "..", "make a range"),
        ("…", stuck.at > 1, "..", "make a range"),
        (":=", true, "=", "assign"),
        ("++", assigns, " += 1", "add one"),
        ("--", assigns, " -= 1", "subtract one"),
        ("&&", true, "and", "join conditions"),
        ("||", true, "or", "join conditions"),
        ("==", assigns, "=", "assign"),
        ("=", compares && !assigns, "==", "compare"),
        ("!", stuck.expects_value() && stuck.text(0) == "!", "not ", "negate a condition"),
        ("%", stuck.expects(Rule::OPERATOR), "mod", "take a remainder"),
        ("×", true, "*", "multiply"),
        ("–", true, "-", "subtract"),
        ("−", true, "-", "subtract"),
        ("-", stuck.expects(Rule::DOTS) && stuck.text(0) == "-", "..", "make a range"),
    ];
    let last = stuck.tokens.len().checked_sub(1)?;
    for (habit, _, right, purpose) in habits.into_iter().filter(|habit| habit.1 && stuck.at <= last) {
        for first in [stuck.at, stuck.at.saturating_sub(1)] {
            let spans = (stuck.at..=(stuck.at + 1).min(last)).map(|end| stuck.between(first, end));
            if let Some(span) = spans.into_iter().find(|span| span.text() == habit) {
                let error =
                    Diagnostic::error("wrong-symbol", format!("`{habit}` is not the way to {purpose}."));
                let error =
                    error.with_label(&span, format!("expected `{}`", right.trim())).with_fix(&span, right);
                return Some(error.with_help(format!("Write `{}`.", right.trim())));
            }
        }
    }
    None
}

/// Phrases that are nearly right.
pub(super) fn phrase(stuck: &Stuck) -> Option<Diagnostic> {
    let is_item =
        |at: &usize| stuck.place == Where::Input && form(stuck.tokens[*at].text, Where::Input).is_some();
    if let Some(at) = (1..stuck.tokens.len().min(stuck.at + 1)).find(is_item) {
        let (span, message) =
            (stuck.between(at, at), "Each part of the input needs a line of its own, or a `;`.");
        return Some(correction(
            "syntax",
            message,
            &span,
            "a new part starts here",
            &format!("; {}", span.text()),
        ));
    }
    let (previous, found, keyword) = (stuck.text(-1), stuck.text(0), stuck.keyword());
    let wants_block = stuck.expects(Rule::OPEN_BRACE);
    let (message, label, help) = match (previous, found) {
        ("is", "at" | "on" | "in") => {
            ("`is` only goes with `gone`.", "expected `gone`", "Write `player at goal`, without `is`.")
        }
        ("is" | "not", _)
            if stuck.expects(Rule::GONE) && crate::diagnostic::nearest(found, ["gone"]).is_none() =>
        {
            (
                "`is` only goes with `gone`.",
                "expected `gone`",
                "Compare values with `==`, and places with `at`.",
            )
        }
        (_, "<" | "<=" | ">" | ">=" | "==" | "!=")
            if stuck.expects(Rule::CONNECTIVE) && !stuck.expects(Rule::COMPARATOR) =>
        {
            (
                "Comparisons can't be chained.",
                "a second comparison",
                "Write `a < b and b < c`, or `b in 1..5`.",
            )
        }
        (_, "*" | "/" | "&") if stuck.text(1) == "=" => (
            "The only short assignments are `+=`, `-=` and `|=`.",
            "not one of those",
            "Write it out, as in `n = n * 2`.",
        ),
        (_, ".")
            if previous.ends_with(|digit: char| digit.is_ascii_digit())
                && stuck.text(1).parse::<u64>().is_ok() =>
        {
            ("Numbers are whole.", "a fraction", "Scale them all up: 1.5 and 1 become 3 and 2.")
        }
        (_, "}") if stuck.place == Where::TopLevel && stuck.expects(Rule::end_of_line) => (
            "This `}` closes nothing.",
            "no block is open",
            "Remove it, or add the `{` that it should close.",
        ),
        (_, "elif" | "elsif" | "elseif") => {
            ("This is written as two words.", "expected `else if`", "Write `else if`.")
        }
        (_, "if" | "some" | "all" | "no" | "not")
            if stuck.expects_value() && stuck.at > 1 && !stuck.expects(Rule::expression) =>
        {
            (
                "This needs brackets here.",
                "expected a value",
                "Put the whole phrase in brackets, as in `1 + (if c then 2 else 3)`.",
            )
        }
        (_, "" | "then" | ":" | "do") if wants_block && (found.is_empty() || !stuck.expects(Rule::COLON)) => {
            ("A block is needed here.", "expected `{`", "Put the statements between `{` and `}`.")
        }
        (_, "=" | "") if keyword == "var" && stuck.expects(Rule::COLON) => (
            "A variable needs a type.",
            "expected `:` and a type",
            "Write `var n: 0..9 = 0`, or `var open: bool = false`.",
        ),
        (_, "") if keyword == "var" && stuck.expects(Rule::EQUALS) => (
            "A variable needs a first value.",
            "expected `=`",
            "Write `var n: 0..9 = 0`. An empty set is `[]`.",
        ),
        (_, ")" | ",") if keyword == "move" && stuck.expects(Rule::COLON) && !stuck.expects(Rule::CLOSE) => (
            "A move's parameter needs a set to choose from.",
            "expected `:` and a set",
            "Write `move walk(d: direction)`.",
        ),
        (_, "meets" | "enters" | "leaves" | "rests") if stuck.expects(Rule::COMPARATOR) => (
            "An event is no condition: only a rule can wait for one.",
            "expected a comparison",
            "Write a rule, as in `when player meets guard { lose }`. A condition says where things are: `player at lava`.",
        ),
        (_, "cost") if keyword == "tile" => (
            "A tile has no cost of its own.",
            "not part of a tile",
            "Charge for it in a rule, as in `when player enters mud { pay 3 }`, and write `minimize cost`.",
        ),
        (_, "where") if stuck.place == Where::Block && stuck.expects(Rule::OPERATOR) => (
            "`where` needs a name for the members that it tests.",
            "nothing is named",
            "Write `x in SET where ...`, as in `q in pad where q.id == 1`.",
        ),
        (_, "," | "else") if stuck.place == Where::TopLevel && ["win", "lose"].contains(&keyword) => {
            ("An ending has one condition.", "expected `and` or `or`", "Join conditions with `and` or `or`.")
        }
        (_, "up" | "down" | "left" | "right") if stuck.expects(Rule::TOWARD) => {
            ("A direction needs `toward` before it.", "expected `toward`", "Write `step player toward up`.")
        }
        _ => return None,
    };
    Some(Diagnostic::error("syntax", message).with_label(&stuck.here(), label).with_help(help))
}

/// The keyword that a line's first word is another name for.
pub(super) fn synonym(word: &str, place: Where) -> Option<&'static str> {
    Some(match (place, word) {
        (Where::TopLevel, "title" | "name" | "game") => "puzzle",
        (Where::TopLevel, "piece" | "object" | "entity" | "actor") => "mover",
        (Where::TopLevel, "const" | "constant" | "parameter") => "param",
        (Where::TopLevel, "variable" | "state") => "var",
        (Where::TopLevel, "def" | "fn" | "function") => "define",
        (Where::TopLevel, "include" | "use") => "import",
        (Where::TopLevel, "on") => "when",
        (Where::Block, "append") => "add",
        (Where::Block, "pop") => "take",
        (Where::Block, "delete" | "destroy" | "kill") => "remove",
        (Where::Block, "teleport" | "place") => "put",
        (Where::Block, "create") => "spawn",
        (Where::Block, "print") => "say",
        (Where::Block, "cost") => "pay",
        (Where::Block, "assert") => "require",
        (Where::Block, "cancel") => "fail",
        (Where::Block, "call" | "run") => "do",
        _ => return None,
    })
}

/// The expected keyword that another word would stand for in English.
pub(super) fn stand_in(word: &str, expected: &[String]) -> Option<&'static str> {
    let meant: &[&str] = match word {
        "to" | "in" | "by" => &["toward", "at", "as"],
        "on" | "onto" | "into" | "reaches" => &["enters", "at"],
        "at" => &["on"],
        "with" => &["as"],
        "if" | "when" => &["when", "where"],
        "hits" | "touches" | "bumps" => &["meets"],
        "exits" => &["leaves"],
        "x" => &["by"],
        "are" => &["is"],
        "have" => &["has"],
        "except" | "minus" => &["without"],
        _ => &[],
    };
    meant.iter().copied().find(|keyword| expected.iter().any(|each| each == keyword))
}

/// Help for a word that other languages have.
pub(super) fn foreign_word(word: &str) -> Option<&'static str> {
    Some(match word {
        "loop" | "until" => "Write `while C { }`, `settle { }`, `repeat N { }` or `for x in A { }`.",
        "return" | "break" | "continue" => {
            "There is no leaving a block early: put the rest in an `if`, or end the move with `fail`."
        }
        "else" => "`else` follows the `}` of an `if`, or a `step`, `slide` or `jump`.",
        _ => return None,
    })
}
