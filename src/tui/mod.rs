//! The dashboard.

use std::path::PathBuf;

use crate::Result;
use crate::scenario::Scenario;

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
    /// The folder and status of the last run that the dashboard started.
    pub last_run: Option<(PathBuf, crate::event::Status)>,
    /// Whether Ctrl-C, a signal or a closed terminal ended it.
    pub interrupted: bool,
}

/// Shows the dashboard until the user quits. It handles signals itself, and restores the terminal.
pub fn run(_options: Options) -> Result<Outcome> {
    todo!()
}
