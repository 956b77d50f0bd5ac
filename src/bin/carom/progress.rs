//! The line on a terminal that shows a long search at work.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use carom::Options;
use carom::unstable::Progress;
use carom::unstable::text::grouped;

/// A search shorter than this shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone, Default)]
pub struct ProgressLine(Arc<Mutex<Option<ProgressBar>>>);

impl ProgressLine {
    /// Options for a search that starts now, and reports here under a name.
    pub fn follow(&self, name: String, options: &Options) -> Options {
        let (line, began) = (self.clone(), Instant::now());
        let report = move |Progress { states, lower_bound }| {
            line.show(began, || {
                let bound = if lower_bound > 0 {
                    format!(", no solution below {lower_bound}")
                } else {
                    String::new()
                };
                format!("{name}: {} states{bound}", grouped(states))
            });
        };
        options.clone().progress(report)
    }

    /// Shows how far some work has come, and how long it has taken.
    pub fn show(&self, began: Instant, message: impl FnOnce() -> String) {
        if began.elapsed() < PATIENCE || !io::stderr().is_terminal() {
            return;
        }
        let mut bar = self.0.lock().expect("no holder panics");
        let bar = bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner} {wide_msg}").expect("the template is valid");
            ProgressBar::new_spinner().with_style(style)
        });
        bar.set_message(format!("{}, {} s", message(), began.elapsed().as_secs()));
        bar.tick();
    }

    /// Clears the line, and keeps it away while something else is printed.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        let mut bar = self.0.lock().expect("no holder panics");
        bar.take().inspect(ProgressBar::finish_and_clear);
        print()
    }
}
