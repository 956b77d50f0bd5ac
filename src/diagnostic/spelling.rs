//! Guessing what a misspelt name was meant to be.

/// No name that people type is longer, and the distance takes quadratic time.
const LONGEST: usize = 100;

/// The candidate that `name` is most likely a slip for. Longer names may be further off.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let length = name.chars().count();
    if length > LONGEST {
        return None;
    }
    let lower = name.to_lowercase();
    // One letter is no evidence: every other letter is as near.
    let allowed = if length == 1 { 0 } else { ((length + 1) / 3).max(1) };
    (candidates.into_iter())
        .filter(|&candidate| candidate != name && candidate.len() <= 4 * LONGEST)
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}
