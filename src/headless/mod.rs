//! Show a run without the dashboard: its progress on standard error, then its results as text.

mod progress;
mod results;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use progress::Progress;
pub use progress::say;
pub use results::{figure_text, look};

use crate::Result;
use crate::event::Cancel;
use crate::plot::Figure;
use crate::report::{self, RunState};
use crate::run::{self, RunFolder, Summary, Update, Work};

const REFRESH: Duration = Duration::from_millis(100);

/// A run's results. [`Outcome::text`] is what to print of them.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub summary: Summary,
    pub state: RunState,
    pub figures: Vec<Figure>,
}

impl Outcome {
    /// Reads a run's results from its folder, and writes nothing.
    pub fn read(folder: &RunFolder) -> Result<Self> {
        let state = RunState::replay(folder)?;
        let figures = report::main_figures(folder.path(), &state);
        Ok(Self { summary: folder.summary()?, state, figures })
    }
}

/// Does `work` while showing its progress, then writes its tables and figures into its folder.
/// Failed trials and an interrupt still give an outcome.
pub fn run(work: Work, interrupt: &Cancel) -> Result<Outcome> {
    let (sender, updates) = mpsc::channel();
    let handle = run::start(work, interrupt, move |update| drop(sender.send(update)));
    let mut state = RunState::default();
    let mut progress = Progress::new();
    loop {
        match updates.recv_timeout(REFRESH) {
            Ok(Update::Event(event)) => {
                state.apply(&event);
                progress.announce(&event, &state);
            }
            Ok(Update::Opened(_)) | Err(RecvTimeoutError::Timeout) => {}
            Ok(Update::Closed(_)) | Err(RecvTimeoutError::Disconnected) => break,
        }
        progress.refresh(&state);
    }
    drop(progress);
    let summary = handle.join()?;
    let figures = report::finish_report(summary.run_dir.clone(), state.clone(), interrupt)?;
    Ok(Outcome { summary, state, figures })
}
