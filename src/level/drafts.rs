//! The levels of a whole text, found only as they are asked for.

use std::sync::Arc;

use super::{Draft, Reader};
use crate::diagnostic::{Source, Span};
use crate::rules::Rules;

self_cell::self_cell!(
    struct Reading {
        owner: (Arc<Rules>, Span),
        #[covariant]
        dependent: Reader,
    }
);

/// Gives at least one draft: if the text has no level, one that says so. After the last it lets go of the text.
pub struct Drafts(Option<Reading>);

impl Drafts {
    pub fn new(rules: &Arc<Rules>, text: &Arc<Source>) -> Self {
        Self(Some(Reading::new((Arc::clone(rules), Span::whole(text)), |(rules, text)| {
            Reader::new(rules, text)
        })))
    }
}

impl Iterator for Drafts {
    type Item = Draft;

    fn next(&mut self) -> Option<Draft> {
        let draft = self.0.as_mut()?.with_dependent_mut(|_, reader| reader.next());
        self.0.take_if(|_| draft.is_none());
        draft
    }
}
