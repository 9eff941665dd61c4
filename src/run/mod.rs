//! The training loop, the clock and the run's record on disk.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::event::{Cancel, Event, Status, TrialResult};
use crate::methods::{Job, ModelSettings};
use crate::model::Predictor;
use crate::scenario::Scenario;

/// Where and how to run a scenario. The default is `./logs`, every allotted CPU and all trials.
#[derive(Clone, Debug, PartialEq)]
pub struct RunOptions {
    /// The folder of run folders.
    pub logs: PathBuf,
    pub threads: Option<usize>,
    /// (I, N) of `--shard I/N`.
    pub shard: Option<(usize, usize)>,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self { logs: "logs".into(), threads: None, shard: None }
    }
}

/// What to run.
#[derive(Clone, Debug)]
pub enum Work {
    New { scenario: Scenario, options: RunOptions },
    Resume(RunFolder),
}

/// What a worker tells its watcher, in this order.
#[derive(Clone, Debug)]
pub enum Update {
    /// The data is sound and the folder exists. Bad input goes straight to `Closed`.
    Opened(RunFolder),
    /// A resumed run first replays its earlier events, without their `RunEnded`.
    Event(Event),
    /// Always the last update. Failed trials and a stop still give a summary.
    Closed(Result<Summary>),
}

/// Starts `work` on a worker thread and returns at once. Raising `interrupt` stops it, as
/// [`RunHandle::stop`] does. Training waits for `sink`, which should only send on a channel.
pub fn start(
    _work: Work,
    _interrupt: &Cancel,
    _sink: impl FnMut(Update) + Send + 'static,
) -> RunHandle {
    todo!()
}

/// Steers a run. Dropping it stops the run and waits for the record to be written.
pub struct RunHandle {}

impl RunHandle {
    pub fn stop(&self) {
        todo!()
    }

    /// Holds every trial at the end of its present step.
    pub fn pause(&self) {
        todo!()
    }

    pub fn resume(&self) {
        todo!()
    }

    pub fn is_paused(&self) -> bool {
        todo!()
    }

    /// Waits for the end, and gives what [`Update::Closed`] held.
    pub fn join(self) -> Result<Summary> {
        todo!()
    }
}

/// A fitted function, and the settings that `methods::refit` needs.
#[derive(Clone, Debug)]
pub struct Trained {
    pub predictor: Predictor,
    pub settings: ModelSettings,
}

/// Runs the training loop in memory, on the current rayon pool, and writes nothing.
pub fn train(_job: Job, _cancel: &Cancel) -> Result<Trained> {
    todo!()
}

/// `summary.json`, and the output of `--json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    pub format_version: u32,
    pub status: Status,
    pub run_dir: PathBuf,
    pub scenario: String,
    pub title: String,
    /// RFC 3339.
    pub started: String,
    pub seconds: f64,
    pub error: Option<String>,
    pub rflab_version: String,
    pub seed: u64,
    pub threads: usize,
    pub cpu: String,
    pub shard: Option<(usize, usize)>,
    pub planned_trials: usize,
    /// The trials that have ended, in the scenario's order.
    pub trials: Vec<TrialResult>,
}

impl Summary {
    /// The finished trial with the highest test accuracy, or else the lowest test error.
    pub fn best(&self) -> Option<&TrialResult> {
        todo!()
    }

    /// The error that sets the exit status of a failed or interrupted run.
    pub fn outcome(&self) -> Result<()> {
        todo!()
    }
}

/// A run's folder, for reading. It may still be written by this or another process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunFolder {
    path: PathBuf,
}

/// A line of the history.
#[derive(Clone, Debug, PartialEq)]
pub struct Listing {
    pub folder: RunFolder,
    pub scenario: String,
    pub title: String,
    /// RFC 3339.
    pub started: String,
    /// Never `Running` once the writer has died.
    pub status: Status,
    pub seconds: f64,
    pub planned_trials: usize,
    pub finished_trials: usize,
    pub best_relative_mse: Option<f64>,
    pub best_accuracy: Option<f64>,
}

impl RunFolder {
    /// `run` is a folder, a unique prefix of a name in `logs`, or `last`.
    pub fn find(_logs: &Path, _run: &str) -> Result<Self> {
        todo!()
    }

    /// The runs in `logs`, newest first; none if it does not exist.
    pub fn list(_logs: &Path) -> Result<Vec<Listing>> {
        todo!()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn name(&self) -> String {
        todo!()
    }

    /// `run.log`. Its lines read `2027-01-02T18:32:54.123456Z  INFO message key=value`.
    pub fn log_path(&self) -> PathBuf {
        todo!()
    }

    /// Whether a process is writing the run now. A run that is not live and has no `RunEnded`
    /// was killed, and counts as interrupted.
    pub fn is_live(&self) -> bool {
        todo!()
    }

    /// With the true status, and this folder as `run_dir`.
    pub fn summary(&self) -> Result<Summary> {
        todo!()
    }

    pub fn scenario(&self) -> Result<Scenario> {
        todo!()
    }

    /// Reads the events from the start.
    pub fn events(&self) -> Result<Events> {
        todo!()
    }

    // Also, once their types exist:
    // `preview(&self, file: &str) -> Result<data::Dataset>` for `TrialInfo::preview`, and
    // `model(&self, file: &str) -> Result<model::Model>` for `Step::snapshot` and `model_file`.
}

/// The events written so far, read one at a time. After `None`, ask again to follow a live run.
#[derive(Debug)]
pub struct Events {}

impl Iterator for Events {
    type Item = Result<Event>;

    fn next(&mut self) -> Option<Self::Item> {
        todo!()
    }
}
