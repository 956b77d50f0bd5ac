//! The terminal in raw mode, which is put back however the program ends.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use crossterm::event::{self, Event};
use crossterm::style::Print;
use crossterm::terminal::{
    self, Clear, ClearType, DisableLineWrap, EnableLineWrap, EnterAlternateScreen, LeaveAlternateScreen,
};
use crossterm::{cursor, execute, queue};

use crate::{Stop, output};
use carom::Diagnostic;
use carom::unstable::text::Paper;

pub struct Terminal {
    /// What is on the screen, so that it is drawn only when it changes.
    shown: String,
    ending: Arc<AtomicBool>,
}

/// Whether the terminal has to be put back.
static IS_OPEN: AtomicBool = AtomicBool::new(false);

/// It allocates nothing.
pub fn restore() {
    if !IS_OPEN.swap(false, Relaxed) {
        return;
    }
    // If this fails, the terminal is gone.
    _ = execute!(io::stdout(), EnableLineWrap, cursor::Show, LeaveAlternateScreen);
    _ = terminal::disable_raw_mode();
}

impl Terminal {
    pub fn open() -> Result<Self, Stop> {
        if !io::stdout().is_terminal() || terminal::enable_raw_mode().is_err() {
            let error = Diagnostic::error("bad-call", "`carom play` needs a terminal.");
            return Err(error.with_help("To make moves from a script, use `carom replay`.").into());
        }
        IS_OPEN.store(true, Relaxed);
        let terminal = Self { shown: String::new(), ending: Arc::default() };
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report_panic(panic);
        }));
        for &signal in signal_hook::consts::TERM_SIGNALS {
            signal_hook::flag::register(signal, Arc::clone(&terminal.ending))?;
        }
        execute!(io::stdout(), EnterAlternateScreen, cursor::Hide, DisableLineWrap)?;
        Ok(terminal)
    }

    /// Whether a signal has come, or the terminal is gone.
    pub fn has_ended(&self) -> bool {
        self.ending.load(Relaxed) || !io::stdout().is_terminal()
    }

    pub fn paper(&self) -> Paper {
        output::paper()
    }

    pub fn height(&self) -> usize {
        terminal::size().ok().filter(|&(_, rows)| rows > 0).map_or(24, |(_, rows)| rows.into())
    }

    /// Makes the next page be drawn even if it is the same, since something else may have been printed.
    pub fn forget(&mut self) {
        self.shown.clear();
    }

    pub fn show(&mut self, page: &str) -> io::Result<()> {
        if page == self.shown {
            return Ok(());
        }
        let mut bytes = Vec::new();
        let mut lines = page.lines();
        for row in 0..self.height() as u16 {
            queue!(
                bytes,
                cursor::MoveTo(0, row),
                Clear(ClearType::CurrentLine),
                Print(lines.next().unwrap_or_default())
            )?;
        }
        page.clone_into(&mut self.shown);
        io::stdout().write_all(&bytes).and_then(|()| io::stdout().flush())
    }

    pub fn event(&mut self, patience: Duration) -> io::Result<Option<Event>> {
        let event = event::poll(patience)?.then(event::read).transpose()?;
        if matches!(event, Some(Event::Resize(..))) {
            self.forget();
        }
        Ok(event)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}
