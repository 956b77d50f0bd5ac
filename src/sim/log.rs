//! What a move has told of itself so far. It never affects how the move goes on.

use super::Event;

#[derive(Clone, Debug, Default)]
pub struct Log {
    pub choices: Vec<String>,
    pub said: Option<String>,
    pub events: Vec<Event>,
    /// Roughly the memory that it takes.
    pub bytes: u64,
}

impl Log {
    pub fn choose(&mut self, choice: String) {
        self.bytes += (2 * size_of::<String>() + choice.len().max(32)) as u64;
        self.choices.push(choice);
    }

    pub fn say(&mut self, text: &str) {
        self.bytes += 2 * text.len() as u64;
        self.said.get_or_insert_default().push_str(text);
    }

    pub fn record(&mut self, event: Event) {
        self.bytes += event.bytes();
        self.events.push(event);
    }

    pub fn append(&mut self, later: &Self) {
        self.choices.extend_from_slice(&later.choices);
        self.events.extend_from_slice(&later.events);
        later.said.iter().for_each(|text| self.said.get_or_insert_default().push_str(text));
        self.bytes += later.bytes;
    }
}
