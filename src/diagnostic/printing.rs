//! Text from a user's file, made fit to print.

/// Text that a terminal will show and not obey. Tabs and line feeds stay.
pub fn printable(text: &str) -> String {
    text.chars().map(visible).collect()
}

pub(super) fn visible(letter: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    match letter {
        '\t' | '\n' => letter,
        '\0'..' ' => char::from_u32(CONTROL_PICTURES + letter as u32).unwrap_or(char::REPLACEMENT_CHARACTER),
        // The rest of the controls, and the marks that reverse or break a line.
        '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            char::REPLACEMENT_CHARACTER
        }
        _ => letter,
    }
}

/// JSON escapes only the ASCII controls by itself. This escapes all that [`printable`] would hide.
pub fn printable_json(value: &impl serde::Serialize) -> String {
    let mut text = String::new();
    for letter in serde_json::to_string(value).expect("every key is a string").chars() {
        if visible(letter) == letter {
            text.push(letter);
        } else {
            text += &format!("\\u{:04x}", u32::from(letter));
        }
    }
    text
}

/// A sentence with the middle left out of any word, and then of the whole, that is too long to read.
pub fn abridged(text: String) -> String {
    const LONGEST_WORD: usize = 240;
    const LONGEST_SENTENCE: usize = 2000;
    let shortened = |text: &str, most: usize| match text.len().checked_sub(most) {
        None | Some(0) => text.into(),
        Some(excess) => {
            let (head, tail) =
                (text.floor_char_boundary(most / 2), text.ceil_char_boundary(most / 2 + excess));
            format!("{}…{}", &text[..head], &text[tail..])
        }
    };
    if text.len() <= LONGEST_WORD {
        return text;
    }
    let words: String = text.split_inclusive(' ').map(|word| shortened(word, LONGEST_WORD)).collect();
    shortened(&words, LONGEST_SENTENCE)
}
