//! Show a run without the dashboard: its progress on standard error, then its results as text.

mod progress;
mod results;

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use progress::Progress;
pub use progress::say;
pub use results::{figure_text, look};

use crate::event::Cancel;
use crate::plot::Figure;
use crate::report::{self, RunState};
use crate::run::{self, RunFolder, Summary, Update, Work};
use crate::{Error, Result};

const REFRESH: Duration = Duration::from_millis(100);
const PATIENCE: Duration = Duration::from_millis(300);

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
        let figures = report::main_figures(folder.path(), &state)?;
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
    let figures = draw(summary.run_dir.clone(), state.clone(), interrupt)?;
    Ok(Outcome { summary, state, figures })
}

/// Writes the report. After an interrupt it is not waited for long; resuming writes it again.
fn draw(run_dir: PathBuf, state: RunState, interrupt: &Cancel) -> Result<Vec<Figure>> {
    let (sender, drawn) = mpsc::channel();
    std::thread::spawn(move || sender.send(report::write_report(&run_dir, &state)));
    loop {
        match drawn.recv_timeout(PATIENCE) {
            Ok(figures) => return figures,
            Err(RecvTimeoutError::Timeout) if interrupt.is_cancelled() => return Ok(Vec::new()),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Err(Error::failed("cannot draw the figures")),
        }
    }
}
