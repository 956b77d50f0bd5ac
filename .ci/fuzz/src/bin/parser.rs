//! Any bytes are parsed or refused, and laying a file out changes nothing but its spacing.

#![no_main]

use carom_fuzz::diagnostic::Source;
use carom_fuzz::syntax::format;
use carom_fuzz::{RULE_FILES, print, sow};

/// Semicolons come and go with line breaks.
fn content(text: &str) -> Vec<char> {
    text.chars().filter(|&letter| !letter.is_whitespace() && !";\u{200b}\u{feff}".contains(letter)).collect()
}

libfuzzer_sys::fuzz_target!(init: sow("parser", RULE_FILES.iter().map(|file| file.text.clone().into())), |bytes: &[u8]| {
    let source = Source::decode("rules", bytes.into());
    match format(&source) {
        Ok(text) => {
            assert_eq!(content(&text), content(&source.text));
            assert_eq!(format(&Source::new("laid out", &text)).expect("it still parses"), text);
        }
        Err(errors) => errors.iter().take(5).for_each(print),
    }
});
