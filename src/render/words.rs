//! Answers, numbers and limits as they are printed.

use std::fmt;

use itertools::Itertools;
use serde::Serialize;

use crate::budget::Limit;
use crate::diagnostic::printable;
use crate::rules::Rules;

/// What `carom solve --format answer` prints for a level.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Answer {
    /// The rules' `answer`, or the number that they give for an unsolvable level.
    Number(i64),
    /// The rules' word for an unsolvable level, or `?` if the answer is not known.
    Text(String),
}

impl Answer {
    /// `None` stands for an unsolvable level.
    pub(crate) fn of(rules: &Rules, answer: Option<i64>) -> Self {
        let word = &rules.unsolvable;
        let number = answer.or_else(|| word.parse().ok().filter(|number: &i64| number.to_string() == *word));
        number.map_or_else(|| Self::Text(word.clone()), Self::Number)
    }

    #[doc(hidden)]
    pub fn unknown() -> Self {
        Self::Text("?".into())
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::Text(text) => text.fmt(out),
        }
    }
}

/// 1234567 as "1,234,567".
pub fn grouped(number: u64) -> String {
    number.to_string().as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

/// "1 state", "1,234 states".
pub fn many(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A total of a measure: "3 moves", "1 push", "a cost of 5".
pub fn amount(total: i64, measure: &str) -> String {
    let singular = ["sh", "ch", "ss", "x"]
        .iter()
        .find_map(|end| measure.strip_suffix("es").filter(|stem| stem.ends_with(end)));
    match (total, measure.strip_suffix('s')) {
        (_, None) => format!("a {measure} of {total}"),
        (1, Some(stem)) => format!("1 {}", singular.unwrap_or(stem)),
        _ => format!("{total} {measure}"),
    }
}

/// What to say after a limit, such as the flag that moves it.
pub type Remedy = fn(&Limit) -> &'static str;

/// How far a search came before a limit ended it.
#[derive(Clone, Debug, Serialize)]
pub struct Unfinished {
    pub limit: Limit,
    pub states: u64,
    /// The first minimized measure, and the least that a solution can have of it.
    pub lower_bound: Option<(String, i64)>,
}

impl Unfinished {
    pub fn describe(&self, remedy: Remedy) -> String {
        let Self { limit, states, lower_bound } = self;
        let proven =
            lower_bound.as_ref().map(|(name, least)| format!("; `{}` is at least {least}", printable(name)));
        format!("{limit}{} after {}{}", remedy(limit), many(*states, "state"), proven.unwrap_or_default())
    }
}

/// Why a level's graph was not stored.
pub fn unexplored(limit: Limit, states: u64, remedy: Remedy) -> String {
    Unfinished { limit, states, lower_bound: None }.describe(remedy) + ", and the whole graph is needed"
}
