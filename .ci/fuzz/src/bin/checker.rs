//! Any rule file is accepted or refused, and one that is accepted can be played.

#![no_main]

use std::ops::Range;

use carom_fuzz::diagnostic::Source;
use carom_fuzz::level::Draft;
use carom_fuzz::{RULE_FILES, checked, play, sow};
use fastrand::Rng;

const EXTREMES: [&str; 8] =
    ["0", "-1", "63", "4294967296", "9223372036854775807", "(-9223372036854775807 - 1)", "[]", "edge"];

/// A few words, or a few lines.
fn phrase(text: &str, is_lines: bool, random: &mut Rng) -> Range<usize> {
    let is_edge = |letter: char| if is_lines { letter == '\n' } else { !letter.is_alphanumeric() };
    let edges: Vec<_> = text.match_indices(is_edge).map(|(at, edge)| at..at + edge.len()).collect();
    let first = random.usize(..edges.len().max(1));
    let last = first + if random.bool() { 1 } else { random.usize(1..6) };
    edges.get(first).map_or(0, |edge| edge.end)..edges.get(last).map_or(text.len(), |edge| edge.start)
}

// Random bytes seldom get past the parser, so most changes swap one phrase for another.
libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut random = Rng::with_seed(seed.into());
    let Some(text) = str::from_utf8(&bytes[..size]).ok().filter(|_| random.u8(..8) > 0) else {
        return libfuzzer_sys::fuzzer_mutate(bytes, size, most);
    };
    let donor = if random.bool() { text } else { &random.choice(&*RULE_FILES).unwrap().text };
    let is_lines = random.u8(..4) == 0;
    let (old, new) = (phrase(text, is_lines, &mut random), &donor[phrase(donor, is_lines, &mut random)]);
    let new = match random.u8(..8) {
        0 if !is_lines => random.choice(EXTREMES).unwrap().into(),
        _ if is_lines && random.bool() => format!("{}\n{new}", &text[old.clone()]),
        _ => new.into(),
    };
    let changed = [&text[..old.start], &new, &text[old.end..]].concat();
    let size = changed.len().min(most);
    bytes[..size].copy_from_slice(&changed.as_bytes()[..size]);
    size
});

libfuzzer_sys::fuzz_target!(init: sow("checker", RULE_FILES.iter().map(|file| file.text.clone().into())), |bytes: &[u8]| {
    if let Some(rules) = checked(&Source::decode("rules", bytes.into())) {
        Draft::own_and_tested(&rules).take(2).for_each(play);
    }
});
