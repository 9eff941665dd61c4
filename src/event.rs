//! What a run says about itself, and the flag that stops it.
//!
//! Events are the lines of `events.jsonl`, so their shape is a stored format.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The version of the run folder's format.
pub const FORMAT_VERSION: u32 = 1;

/// Setting names and their values.
pub type Settings = serde_json::Map<String, serde_json::Value>;

/// A flag that long work checks between blocks. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    flag: Arc<AtomicBool>,
    deadline: Option<Instant>,
}

impl Cancel {
    pub fn cancel(&self) {
        self.flag.store(true, Ordering::Relaxed);
    }

    /// The same flag, which also counts as raised from `deadline` on.
    pub fn until(&self, deadline: Option<Instant>) -> Self {
        Self { flag: self.flag.clone(), deadline }
    }

    pub fn is_cancelled(&self) -> bool {
        self.flag.load(Ordering::Relaxed) || self.deadline.is_some_and(|end| Instant::now() >= end)
    }

    /// [`Error::Cancelled`] once the flag is raised.
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    #[default]
    Running,
    Finished,
    Interrupted,
    Failed,
}

/// Why a trial stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StopReason {
    /// Every planned step ran.
    Completed,
    /// The validation error stopped falling.
    EarlyStopping,
    TimeBudget,
    Diverged,
    Interrupted,
    Error,
}

/// One thing that happened. `trial` is always a [`TrialPlan::index`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Event {
    RunStarted(RunInfo),
    /// Also sent on resuming, when it voids the trial's steps after `from_step`.
    TrialStarted(TrialInfo),
    Step(Step),
    TrialEnded(TrialResult),
    RunEnded {
        status: Status,
        seconds: f64,
        error: Option<String>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunInfo {
    pub format_version: u32,
    pub rflab_version: String,
    /// The scenario's name.
    pub scenario: String,
    pub title: String,
    /// RFC 3339.
    pub started: String,
    pub seed: u64,
    pub threads: usize,
    pub cpu: String,
    /// Of `scenario.toml`, in hexadecimal.
    pub scenario_hash: String,
    /// Of the first repeat's rows, in hexadecimal.
    pub data_hash: String,
    /// (I, N) of `--shard I/N`.
    pub shard: Option<(usize, usize)>,
    pub trials: Vec<TrialPlan>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TrialPlan {
    /// The position in the whole scenario, from 0; a shard keeps it.
    pub index: usize,
    pub model: String,
    pub repeat: usize,
    pub seed: u64,
    /// This trial's value of each swept key: `width`, or `data.a` for a key of the data.
    pub swept: Settings,
    /// A rough time, for weighing progress.
    pub estimated_seconds: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TrialInfo {
    pub trial: usize,
    /// Every resolved setting; those of the data start with `data.`.
    pub settings: Settings,
    pub train_rows: usize,
    pub test_rows: usize,
    pub data_hash: String,
    /// A file in the run folder with a sample of the data, for plots.
    pub preview: String,
    pub from_step: usize,
}

/// How well a model fits some rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// In the target's units; for classes, against one-hot targets.
    pub mse: f64,
    /// `mse` over the variance of the rows' targets; absent where that is zero.
    pub relative_mse: Option<f64>,
    pub accuracy: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub trial: usize,
    /// From 1.
    pub step: usize,
    /// The most that the trial will take.
    pub steps: usize,
    /// Fitting time so far.
    pub seconds: f64,
    pub acceptance: Option<f64>,
    /// 1/Σp², between 1 and the width.
    pub effective_samples: Option<f64>,
    /// Present where the step gave a fresh model; measured on a fixed sample of the rows.
    pub train: Option<Score>,
    pub test: Option<Score>,
    /// A model file in the run folder.
    pub snapshot: Option<String>,
}

/// One entry of `trials` in `summary.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TrialResult {
    pub trial: usize,
    pub model: String,
    pub width: Option<usize>,
    pub seed: u64,
    pub status: Status,
    pub stop_reason: Option<StopReason>,
    pub error: Option<String>,
    pub train_rows: usize,
    pub test_rows: usize,
    pub seconds: f64,
    pub test_mse: Option<f64>,
    pub test_relative_mse: Option<f64>,
    pub test_accuracy: Option<f64>,
    pub train_mse: Option<f64>,
    pub train_accuracy: Option<f64>,
    pub acceptance: Option<f64>,
    /// Root mean square gap between the features' inner product and their kernel.
    pub kernel_error: Option<f64>,
    /// Test rows by [actual class][predicted class].
    pub confusion: Option<Vec<Vec<usize>>>,
    pub steps: usize,
    pub solves: usize,
    /// Every solver that the trial used.
    pub solvers: Vec<String>,
    /// The fitted model's file in the run folder.
    pub model_file: Option<String>,
    pub settings: Settings,
}
