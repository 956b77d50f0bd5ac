//! The grammar's rules in plain words.

use super::Rule;

pub(super) const VALUE: &str = "a value";
const END: &str = "the end of the line";

/// What could have come next, leaving out what would only make the last value longer.
pub(super) fn wanted(expected: &[Rule]) -> String {
    use Rule::*;
    let expects = |each| expected.contains(&each);
    let follows_value = expects(OPERATOR) || expects(dot);
    let lengthens = |each: &Rule| match each {
        OPEN | IN => follows_value,
        _ => matches!(each, OPERATOR | COMPARATOR | CONNECTIVE | IS | HAS | dot | OPEN_BRACKET | DOTS),
    };
    let mut options: Vec<_> = (expected.iter())
        .filter(|&&each| !lengthens(&each))
        .filter(|&&each| !(each == COLON && expects(OPERATOR) && expects(COMMA)))
        .map(|&each| in_words(each))
        .collect();
    options.sort_by_key(|option| (option == END, option == "`,`"));
    options.dedup();
    match options.split_last() {
        None => "something else".into(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
    }
}

pub(super) fn in_words(rule: Rule) -> String {
    use Rule::*;
    let phrase = match rule {
        expression | term | operand | comparison | membership | negation | quantified | conditional
        | party | printed => VALUE,
        name | word | choice | binder | setting | objective | header | datum => "a name",
        glyph | glyph_run | glyph_group | reading => "a glyph such as '#'",
        piece | hint => "a name or a glyph",
        number | signed => "a number",
        text | template | sentence => "text in double quotes",
        drawn => "a board between `\"\"\"` and `\"\"\"`",
        quotation | declaration => "a declaration",
        statement => "a statement",
        end_of_line => END,
        letters | COLON => "`:`",
        ASSIGN | EQUALS => "`=`",
        OPEN => "`(`",
        CLOSE => "`)`",
        OPEN_BRACE | items => "`{`",
        CLOSE_BRACE => "`}`",
        CLOSE_BRACKET => "`]`",
        CLOSE_QUOTE | wording => "`\"`",
        COMMA => "`,`",
        PERCENT => "`%`",
        _ => return words_of(rule).first().map_or("something else".into(), |keyword| format!("`{keyword}`")),
    };
    phrase.into()
}

/// The words that a token of the grammar stands for. A keyword's rule is its name in capitals.
pub(super) fn words_of(rule: Rule) -> Vec<String> {
    use Rule::*;
    let words: &[&str] = match rule {
        COMPARATOR => &["touches", "at", "in"],
        CONNECTIVE => &["and", "or"],
        OPERATOR => &["without", "mod"],
        ASSIGN | CLOSE | CLOSE_BRACE | CLOSE_BRACKET | CLOSE_QUOTE | COLON | COMMA | DOTS | EQUALS
        | MINUS | OPEN | OPEN_BRACE | OPEN_BRACKET | PERCENT => &[],
        _ => {
            let spelled = format!("{rule:?}");
            let keyword = spelled.trim_start_matches("KW_").trim_end_matches('_').to_lowercase();
            return if spelled.starts_with(char::is_uppercase) { vec![keyword] } else { Vec::new() };
        }
    };
    words.iter().map(|&each| each.into()).collect()
}
