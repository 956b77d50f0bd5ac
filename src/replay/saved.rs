//! Solutions as programs and players save them: with run lengths and groups, or all in lowercase.

use super::{End, Replay, play};
use crate::budget::Limit;
use crate::diagnostic::{Source, Span};
use crate::level::{Unexpanded, expand};
use crate::sim::Sim;
use crate::world::Position;

/// The most characters that runs are written out as.
const MAX_EXPANDED: usize = 1 << 23;

/// Plays a text as it is spelled, and if that fails, as it may have been saved. The reading that gets further is given.
pub fn replay_saved(sim: Sim, drawn: &Position, moves: &Span) -> Result<Replay, Limit> {
    let (exact, text) = (play(sim, drawn, moves, false)?, moves.text());
    let has_runs = sim.world.rules.separator.is_empty()
        && text.contains(|letter: char| letter.is_ascii_digit() || letter == '(');
    let is_lowercase = !text.contains(char::is_uppercase);
    if matches!(exact.end, End::Complete) || !(has_runs || is_lowercase) {
        return Ok(exact);
    }
    // A long solution is cut into lines anywhere, even between a count and its move.
    let joined: String = text.chars().filter(|letter| !letter.is_whitespace()).collect();
    let saved = match has_runs.then(|| expand(&joined, 0, MAX_EXPANDED)) {
        Some(Err(Unexpanded::TooLong)) => return Err(Limit::Memory),
        Some(Ok(expanded)) => {
            let plain: String = expanded.iter().map(|(letter, _)| letter).collect();
            let mut replay = play(sim, drawn, &Span::whole(&Source::new("", plain.as_str())), is_lowercase)?;
            // The place is that of the move's first character in the text as it was given.
            let at = expanded
                .get(plain[..replay.place.range.start].chars().count())
                .map_or(joined.len(), |(_, at)| at.start);
            let mut letters = text.char_indices().filter(|(_, letter)| !letter.is_whitespace());
            let (start, length) = letters
                .nth(joined[..at].chars().count())
                .map_or((text.len(), 0), |(at, letter)| (at, letter.len_utf8()));
            replay.place =
                Span::new(&moves.source, moves.range.start + start..moves.range.start + start + length);
            replay
        }
        _ if is_lowercase => play(sim, drawn, moves, true)?,
        _ => return Ok(exact),
    };
    let is_better = matches!(saved.end, End::Complete | End::Tie) || saved.steps.len() > exact.steps.len();
    Ok(if is_better { saved } else { exact })
}
