//! The value of each setting that is left out.

use super::{Amplitudes, Loss, Method, ModelSettings, Optimizer, Tunable};
use crate::data::{Shape, Task};
use crate::features::{Activation, Distribution, Kernel, Sampling};
use crate::ridge::{Options, Solver};

impl ModelSettings {
    /// Fills in the defaults that depend on no more than the data's shape.
    pub fn with_defaults(&self, shape: Shape) -> Self {
        let mut filled = self.clone();
        match self.method {
            Method::Fixed => filled.fill_fixed(),
            Method::Metropolis | Method::Resample => filled.fill_sampler(shape.dim),
            Method::Network => filled.fill_network(shape),
            Method::Kernel => {
                filled.kernel.get_or_insert(Kernel::Gaussian);
                filled.lambda.get_or_insert(Tunable::Value(1e-6));
            }
            Method::Auto => {
                filled.width.get_or_insert(super::auto::default_width(shape));
                return filled;
            }
        }
        filled.intercept.get_or_insert(true);
        filled
    }

    fn fill_features(&mut self, lambda: f64) {
        self.features.get_or_insert(Activation::Fourier);
        self.width.get_or_insert(512);
        self.lambda.get_or_insert(Tunable::Value(lambda));
        self.solver.get_or_insert(Solver::Auto);
    }

    fn fill_fixed(&mut self) {
        let descends = self.descends();
        self.fill_features(if descends { 0.0 } else { 1e-4 });
        if self.scale.is_some() {
            self.distribution.get_or_insert(Distribution::Normal);
        } else if self.distribution.is_none() {
            self.kernel.get_or_insert(Kernel::Gaussian);
        }
        self.sampling.get_or_insert(Sampling::Random);
        self.amplitudes.get_or_insert(Amplitudes::Ridge);
        self.normalize.get_or_insert(descends);
        if descends {
            self.learning_rate.get_or_insert(0.1);
            self.iterations.get_or_insert(500);
        }
    }

    /// The δ to start from.
    pub(super) fn first_delta(&self, dim: usize) -> f64 {
        let scaled = (2.4 * 2.4 / (2.0 * dim as f64)).max(0.02);
        self.delta.and_then(Tunable::value).unwrap_or(match self.adaptive_covariance {
            Some(true) => 0.5,
            _ if self.tests_proposals() => scaled,
            _ => scaled.min(0.5),
        })
    }

    fn fill_sampler(&mut self, dim: usize) {
        let resamples = self.method == Method::Resample;
        self.fill_features(0.1);
        let delta = self.first_delta(dim);
        self.delta.get_or_insert(Tunable::Value(delta));
        self.gamma.get_or_insert((3.0 * dim as f64 - 2.0).max(7.0));
        self.resolve_every.get_or_insert(if resamples { 1 } else { 10 });
        if self.sampling_time.is_none() {
            self.iterations.get_or_insert(if resamples { 300 } else { 100 });
        }
        if *self.adaptive_covariance.get_or_insert(false) {
            self.burn_in = self.burn_in.or(Some(self.sampler_steps(dim) / 10));
        }
        if resamples {
            self.resample_threshold.get_or_insert(1.0);
            self.metropolis_test.get_or_insert(false);
        }
    }

    /// M, for settings with their defaults.
    pub(super) fn sampler_steps(&self, dim: usize) -> usize {
        // The nudge keeps ⌊1/0.1²⌋ at 100.
        let from_time = |time: f64| (time / self.first_delta(dim).powi(2) * (1.0 + 1e-12)) as usize;
        self.sampling_time.map(from_time).or(self.iterations).unwrap_or(1).max(1)
    }

    fn fill_network(&mut self, shape: Shape) {
        self.features.get_or_insert(Activation::Relu);
        self.width.get_or_insert(512);
        self.learning_rate.get_or_insert(match self.optimizer.get_or_insert(Optimizer::Adam) {
            Optimizer::Adam => 1e-3,
            Optimizer::Adagrad => 0.05,
            Optimizer::Sgd | Optimizer::Momentum => 0.01,
        });
        self.decay_rate.get_or_insert(1.0);
        self.decay_steps.get_or_insert(1000);
        self.batch.get_or_insert(32);
        self.epochs.get_or_insert(300);
        self.loss.get_or_insert(match shape.task {
            Task::Regress => Loss::Squared,
            Task::Classify if shape.outputs == 2 => Loss::Binary,
            Task::Classify => Loss::Softmax,
        });
    }

    /// How to solve, `solves` times over, for these settings.
    pub(super) fn ridge_options(&self, solves: usize) -> Options {
        let usual = Options::default().tolerance;
        // The test raises amplitudes to the power γ, and their errors with them.
        let gamma = self.gamma.filter(|_| self.tests_proposals()).unwrap_or(0.0);
        Options {
            intercept: self.intercept != Some(false),
            solver: self.solver.unwrap_or_default(),
            tolerance: usual.min(0.1 / gamma).max(1e-7),
            solves,
        }
    }
}
