//! Fixed features whose amplitudes come from full-batch gradient descent on |Φθ − y|²/2N.

use ndarray::{Array1, Array2, Axis};
use serde::{Deserialize, Serialize};

use super::{Job, ModelSettings, Progress, Stepper, decode, encode, filled, fixed};
use crate::Result;
use crate::event::{Cancel, StopReason};
use crate::features::Features;
use crate::model::{Basis, Predictor};
use crate::ridge::Operator;

pub struct Descent {
    job: Job,
    features: Features,
    target_means: Array1<f64>,
    operator: Option<Operator<f64>>,
    state: State,
}

#[derive(Serialize, Deserialize)]
struct State {
    step: usize,
    /// Of the unscaled features.
    amplitudes: Array2<f64>,
    intercept: Array1<f64>,
    /// The squared gradient at the start. On a quadratic, a sound rate never lets it grow.
    first_slope: f64,
}

impl Descent {
    pub fn new(job: Job) -> Self {
        let job = fixed::with_scale(job);
        let (features, rows) = (fixed::draw(&job), &job.train);
        let target_means = rows.target_means();
        let amplitudes = Array2::zeros((features.columns(), target_means.len()));
        let state = State {
            step: 0,
            amplitudes,
            intercept: Array1::zeros(target_means.len()),
            first_slope: 0.0,
        };
        Self { job, features, target_means, operator: None, state }
    }
}

impl Stepper for Descent {
    fn step(&mut self, cancel: &Cancel) -> Result<Progress> {
        let (settings, state) = (&self.job.settings, &mut self.state);
        let operator = match &self.operator {
            Some(operator) => operator,
            None => {
                self.operator.insert(Operator::uncentred(&self.job.train, &self.features, cancel)?)
            }
        };
        let (rate, steps) = (filled(settings.learning_rate), filled(settings.iterations));
        let scale = fixed::feature_scale(settings, &self.features);
        let lambda = filled(filled(settings.lambda).value()) / scale;

        let means = &operator.feature_means;
        let gradient = (operator.apply(&state.amplitudes, cancel)? - &operator.rhs)
            / self.job.train.len() as f64
            + &means.view().insert_axis(Axis(1)) * &state.intercept
            + lambda * &state.amplitudes;
        let by_intercept = (means.dot(&state.amplitudes) + &state.intercept - &self.target_means)
            * f64::from(filled(settings.intercept));
        let slope = scale * gradient.pow2().sum() + by_intercept.pow2().sum();
        if state.step == 0 {
            state.first_slope = slope;
        }
        state.step += 1;
        if !slope.is_finite() || slope > 4.0 * state.first_slope {
            let note = Some(format!(
                "gradient descent diverged at step {}; lower `learning_rate`",
                state.step
            ));
            return Ok(Progress {
                steps,
                note,
                stop: Some(StopReason::Diverged),
                ..Progress::default()
            });
        }
        state.amplitudes.scaled_add(-rate * scale, &gradient);
        state.intercept.scaled_add(-rate, &by_intercept);
        let last = state.step == steps;
        Ok(Progress {
            steps,
            fresh_model: last || state.step % 10 == 1,
            kernel_error: last.then(|| fixed::kernel_error(&self.job, &self.features)).flatten(),
            stop: last.then_some(StopReason::Completed),
            ..Progress::default()
        })
    }

    fn predictor(&self) -> Option<Predictor> {
        let State { amplitudes, intercept, .. } = &self.state;
        Some(Predictor::new(
            Basis::Features(self.features.clone()),
            amplitudes.clone(),
            intercept.clone(),
        ))
    }

    fn settings(&self) -> ModelSettings {
        self.job.settings.clone()
    }

    fn save(&self) -> Result<Vec<u8>> {
        encode(&self.state)
    }

    fn restore(&mut self, saved: &[u8]) -> Result<()> {
        decode(saved).map(|state| self.state = state)
    }
}
