//! Taking the terminal over, and always giving it back.

use std::io::{self, BufWriter, Stdout, stdout};
use std::mem::ManuallyDrop;
use std::process::{Command, ExitStatus};
use std::{env, panic, thread};

use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use crossterm::event::{DisableMouseCapture, EnableMouseCapture};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;

/// The terminal in raw mode, on its alternate screen, until this is dropped.
pub struct Screen {
    /// Never dropped: its `Drop` prints to stderr, which panics once the terminal has gone.
    pub terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
}

impl Screen {
    pub fn open() -> io::Result<Self> {
        restore_on_panic();
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, stdout()));
        let screen = Self { terminal: ManuallyDrop::new(Terminal::new(backend)?) };
        enter()?;
        Ok(screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        leave();
    }
}

fn enter() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    execute!(stdout(), EnterAlternateScreen, EnableMouseCapture, EnableBracketedPaste)
}

/// Errors are dropped: they mean that no terminal is left to restore.
fn leave() {
    let _ = execute!(stdout(), DisableBracketedPaste, DisableMouseCapture);
    let _ = execute!(stdout(), LeaveAlternateScreen, cursor::Show);
    let _ = terminal::disable_raw_mode();
}

/// A panic on another thread is caught there and shown in a panel, so it leaves the screen alone.
fn restore_on_panic() {
    let screen_thread = thread::current().id();
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if thread::current().id() == screen_thread {
            leave();
        }
        if !terminal::is_raw_mode_enabled().unwrap_or(false) {
            report(info);
        }
    }));
}

/// Lends the terminal to `$VISUAL`, `$EDITOR` or `vi` until it exits.
pub fn edit(file: &std::path::Path) -> io::Result<ExitStatus> {
    let command = ["VISUAL", "EDITOR"].iter().flat_map(env::var).find(|name| !name.is_empty());
    let command = command.unwrap_or_else(|| "vi".to_owned());
    let words = shlex::split(&command).unwrap_or_default();
    let Some((program, arguments)) = words.split_first() else {
        return Err(io::Error::other(format!("`{command}` is not a command")));
    };
    leave();
    let status = Command::new(program).args(arguments).arg(std::path::absolute(file)?).status();
    enter()?;
    status.map_err(|error| io::Error::other(format!("cannot start `{program}`: {error}")))
}
