//! A diagnostic as people read it.

use std::fmt::{self, Display};

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, SourceCode};

use super::excerpt::Excerpts;
use super::{Diagnostic, Severity, printable};

impl Diagnostic {
    /// The message, the lines at fault and the help, ending in a line feed.
    pub fn render(&self, colour: bool) -> String {
        let theme = if colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
        let handler = GraphicalReportHandler::new_themed(theme).with_width(100).with_break_words(false);
        let mut text = String::new();
        handler.with_links(false).render_report(&mut text, self).expect("a string takes any text");
        text.replacen("\n\n", "\n", 1)
    }

    fn excerpts(&self) -> &Excerpts {
        self.excerpts.get_or_init(|| Box::new(Excerpts::new(&self.labels)))
    }
}

impl Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&printable(&self.message))
    }
}

impl std::error::Error for Diagnostic {}

impl miette::Diagnostic for Diagnostic {
    fn code<'a>(&'a self) -> Option<Box<dyn Display + 'a>> {
        Some(Box::new(format!("{}[{}]", self.severity, self.code)))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.severity {
            Severity::Error => miette::Severity::Error,
            Severity::Warning => miette::Severity::Warning,
        })
    }

    fn help<'a>(&'a self) -> Option<Box<dyn Display + 'a>> {
        Some(Box::new(printable(self.help.as_ref()?)))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self.excerpts())
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.excerpts().labels()))
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Source, Span};
    use super::*;

    fn pointing_at(text: &str, part: &str) -> Diagnostic {
        let at = text.rfind(part).unwrap();
        let span = Span::new(&Source::new("a.carom", text), at..at + part.len());
        Diagnostic::error("test", "wrong").with_label(&span, "here")
    }

    #[test]
    fn labels_in_two_files_are_shown_under_each_name() {
        let level = Span::new(&Source::new("b.txt", "3\n#.#\n"), 3..4);
        let text = pointing_at("tile 벽 x\n", "x").with_label(&level, "there").render(false);
        assert!(text.contains("[a.carom:1:8]") && text.contains("[b.txt:2:2]"), "{text}");
    }

    #[test]
    fn a_long_line_is_clipped_around_the_label() {
        let text = pointing_at(&format!("{0}x{0}", ".".repeat(70_000)), "x").render(false);
        assert!(text.contains("[a.carom:1:70001]") && text.contains(".x.") && text.len() < 600, "{text}");
    }

    #[test]
    fn a_long_name_is_abridged_in_a_message() {
        let error = Diagnostic::error("test", format!("Nothing is called `a{}z`.", "벽".repeat(70_000)));
        let message = error.message();
        assert!(
            message.starts_with("Nothing is called `a벽")
                && message.ends_with("벽z`.")
                && message.len() < 300
        );
    }

    #[test]
    fn control_characters_are_shown_as_pictures() {
        let text = pointing_at("a\u{1b}[2Jb\r\n", "b").with_help("\u{7}").render(false);
        assert!(text.contains("a␛[2Jb\n") && text.contains('␇'), "{text}");
    }

    #[test]
    fn the_end_of_a_text_can_be_labelled() {
        for text in ["", "a", "a\n", "a\r\n"] {
            let shown = pointing_at(text, "").render(false);
            assert!(shown.contains("here"), "{shown}");
        }
    }
}
