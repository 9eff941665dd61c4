//! The dashboard.
//!
//! One thread owns the state and draws. Keys, signals, a run's events and the results of slow work
//! all reach it as messages on one channel, so it never waits for anything else.

mod actions;
mod app;
mod canvas;
mod cursor;
mod event_loop;
mod inbox;
mod input;
mod keys;
mod launching;
mod log_page;
mod overlays;
mod pace;
mod painter;
mod panels;
mod runner;
mod runs;
mod shelf;
mod tabs;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;

use std::io::{IsTerminal, stdout};
use std::path::PathBuf;

use crate::plot::Look;
use crate::run::{RunOptions, Summary};
use crate::scenario::{self, Scenario};
use crate::{Error, Result};

/// How the dashboard starts.
pub struct Options {
    /// The folder that holds the run folders.
    pub logs: PathBuf,
    /// Threads for training; all that are allotted when absent.
    pub threads: Option<usize>,
    /// Draw in plain ASCII.
    pub ascii: bool,
    /// A scenario to run at once, with `--set` and `--quick` already applied.
    pub start: Option<Scenario>,
    /// (I, N) of `--shard I/N`, for `start`.
    pub shard: Option<(usize, usize)>,
}

/// How the dashboard ended.
#[derive(Debug, Default)]
pub struct Outcome {
    /// How the last run that the dashboard started ended, or why it could not start.
    pub last_run: Option<Result<Summary>>,
    /// Whether Ctrl-C, a signal or a closed terminal ended it.
    pub interrupted: bool,
}

/// Shows the dashboard until the user quits. It handles signals itself, and restores the terminal.
pub fn run(options: Options) -> Result<Outcome> {
    let color = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let look = Look { color, ascii: options.ascii };
    let run_options =
        RunOptions { logs: options.logs, threads: options.threads, ..RunOptions::default() };
    let (outbox, inbox) = inbox::channel();
    let mut app = app::App::new(look, run_options, scenario::catalogue(), outbox.clone());

    let no_terminal = |error| Error::failed(format!("cannot use the terminal: {error}"));
    #[cfg(unix)]
    outbox.forward_signals().map_err(no_terminal)?;
    let mut screen = terminal::Screen::open().map_err(no_terminal)?;
    outbox.forward_input();
    if let Some(scenario) = options.start {
        app.adopt_and_run(scenario, options.shard);
    }
    event_loop::run(&mut app, &mut screen.terminal, &inbox, || stdout().is_terminal());
    Ok(app.outcome)
}
