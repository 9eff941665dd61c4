//! One stepper per training method. No I/O, no threads of its own, no clock.

mod settings;

use std::sync::Arc;

pub use settings::{Method, ModelSettings};

use crate::Result;
use crate::data::{Rows, Shape, Task};
use crate::event::{Cancel, StopReason};
use crate::model::Predictor;

/// A training method, run one step at a time on the current rayon pool.
pub trait Stepper: Send {
    /// Takes a step. After an error the stepper gives only its `predictor`; its state is not
    /// fit to save, so checkpoints are taken between steps.
    fn step(&mut self, cancel: &Cancel) -> Result<Progress>;

    /// The latest fitted model, or the best one where the method validates.
    fn predictor(&self) -> Option<Predictor>;

    /// The settings in force, with what was worked out from the data.
    fn settings(&self) -> ModelSettings;

    /// Everything that a new stepper on the same job needs to go on with the same numbers.
    fn save(&self) -> Result<Vec<u8>>;

    fn restore(&mut self, saved: &[u8]) -> Result<()>;
}

/// What a step did.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// The most steps that the whole fit will take.
    pub steps: usize,
    /// Whether [`Stepper::predictor`] changed.
    pub fresh_model: bool,
    pub acceptance: Option<f64>,
    pub effective_samples: Option<f64>,
    pub kernel_error: Option<f64>,
    /// The solver of each amplitude solve in this step.
    pub solves: Vec<&'static str>,
    /// Words for the log, such as a chosen λ.
    pub note: Option<String>,
    /// Set by the last step. `Diverged` fails the trial, and `note` says what to change.
    pub stop: Option<StopReason>,
}

/// What a stepper works on.
#[derive(Clone, Debug)]
pub struct Job {
    pub settings: ModelSettings,
    pub train: Arc<Rows>,
    pub task: Task,
    pub seed: u64,
}

/// The stepper for a job. Heavy work waits for the first step.
pub fn stepper(_job: Job) -> Result<Box<dyn Stepper>> {
    todo!()
}

/// Solves `fitted`'s amplitudes again on `job.train`, keeping its frequencies.
/// `job.settings` are the [`Stepper::settings`] that it ended with.
pub fn refit(_job: &Job, _fitted: &Predictor, _cancel: &Cancel) -> Result<Predictor> {
    todo!()
}

/// What a fit will need, beyond its data.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub bytes: f64,
    /// The setting to lower when `bytes` is too much.
    pub limiting_key: &'static str,
    /// Roughly, on one core.
    pub core_seconds: f64,
    /// Whether a step is large enough to gain from more than one thread.
    pub parallel: bool,
}

pub fn estimate(_settings: &ModelSettings, _shape: Shape) -> Estimate {
    todo!()
}
