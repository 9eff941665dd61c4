//! One stepper per training method. No I/O, no threads of its own, no clock.

mod auto;
mod check;
mod defaults;
mod descent;
mod estimate;
mod fixed;
mod network;
mod proposal;
mod sampler;
mod settings;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use estimate::{Estimate, estimate};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use settings::{Amplitudes, AutoWord, Loss, Method, ModelSettings, Optimizer, Tunable};

use crate::data::{Rows, Shape, Task};
use crate::event::{Cancel, StopReason};
use crate::features::Features;
use crate::model::{Basis, Predictor};
use crate::ridge::{Ridge, Solution};
use crate::{Error, Result};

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

impl Job {
    fn shape(&self) -> Shape {
        self.train.shape(self.task)
    }

    /// Random numbers for one purpose, apart from those of the data and of other purposes.
    fn rng(&self, purpose: u64) -> ChaCha8Rng {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        rng.set_stream(u64::MAX - purpose);
        rng
    }

    fn with_defaults(&self) -> Self {
        Self { settings: self.settings.with_defaults(self.shape()), ..self.clone() }
    }
}

/// The stepper for a job. Heavy work waits for the first step.
pub fn stepper(job: Job) -> Result<Box<dyn Stepper>> {
    job.settings.check()?;
    if job.train.is_empty() || job.train.x.ncols() == 0 || job.train.y.ncols() == 0 {
        return Err(Error::input(
            "there is nothing to fit: the data needs a row, an input and a target",
        ));
    }
    job.settings.check_for(job.shape())?;
    Ok(unchecked_stepper(&job))
}

fn unchecked_stepper(job: &Job) -> Box<dyn Stepper> {
    let job = job.with_defaults();
    match job.settings.method {
        Method::Fixed if job.settings.descends() => Box::new(descent::Descent::new(job)),
        Method::Fixed | Method::Kernel => Box::new(fixed::OneSolve::new(job)),
        Method::Metropolis | Method::Resample => Box::new(sampler::Sampler::new(job)),
        Method::Network => Box::new(network::Network::new(job)),
        Method::Auto => Box::new(auto::Auto::new(job)),
    }
}

/// Solves `fitted`'s amplitudes again on `job.train`, keeping its frequencies.
/// `job.settings` are the [`Stepper::settings`] that it ended with.
///
/// A network, and amplitudes found by gradient descent, come back as they are: another solve would
/// give a different model from the one that was scored.
pub fn refit(job: &Job, fitted: &Predictor, cancel: &Cancel) -> Result<Predictor> {
    let job = &job.with_defaults();
    match (job.settings.method, &fitted.basis) {
        (Method::Network, _) => Ok(fitted.clone()),
        _ if job.settings.descends() => Ok(fitted.clone()),
        (Method::Auto, _) => auto::refit(job, fitted, cancel),
        (_, Basis::Kernel { .. }) => {
            Ok(fixed::fit_kernel(&fixed::with_scale(job.clone()), cancel)?.1)
        }
        (_, Basis::Features(features)) => {
            let (_, solution) = fixed::solve(job, features, cancel)?;
            Ok(predictor(features, solution))
        }
    }
}

fn predictor(features: &Features, solution: Solution) -> Predictor {
    Predictor::new(Basis::Features(features.clone()), solution.amplitudes, solution.intercept)
}

/// Solves at `lambda`; or, where it is "auto", at the λ found by searching from `start`.
fn solve_or_tune(
    ridge: &mut Ridge,
    features: &Features,
    lambda: Option<f64>,
    start: f64,
    rng: &mut ChaCha8Rng,
    cancel: &Cancel,
) -> Result<(f64, Solution)> {
    match lambda {
        Some(lambda) => Ok((lambda, ridge.solve(features, lambda, cancel)?)),
        None => ridge.tune(features, start, rng, cancel),
    }
}

fn encode(state: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_stdvec(state)
        .map_err(|error| Error::failed(format!("cannot write a checkpoint: {error}")))
}

fn decode<T: DeserializeOwned>(saved: &[u8]) -> Result<T> {
    postcard::from_bytes(saved)
        .map_err(|error| Error::failed(format!("cannot read the checkpoint: {error}")))
}

/// A setting that has a default, and so a value once the defaults are filled in.
fn filled<T>(setting: Option<T>) -> T {
    setting.expect("steppers get their settings with the defaults filled in")
}
