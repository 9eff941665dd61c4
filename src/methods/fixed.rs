//! Random features with fixed frequencies: one draw and one solve. The exact kernel is their limit.

use ndarray::{Axis, s};

use super::{
    Job, Method, ModelSettings, Progress, Stepper, Tunable, decode, encode, filled, predictor,
    solve_or_tune,
};
use crate::Result;
use crate::event::{Cancel, StopReason};
use crate::features::{Distribution, Features, Kernel};
use crate::model::{Basis, Predictor};
use crate::ridge::{KernelSystem, Ridge, Solution};

/// Rows whose pairs measure how near the features come to their kernel.
const KERNEL_ROWS: usize = 64;

/// A fit that is one solve: fixed features, or the exact kernel that they approach.
pub struct OneSolve {
    job: Job,
    /// λ and the model.
    fitted: Option<(f64, Predictor)>,
}

impl OneSolve {
    pub fn new(job: Job) -> Self {
        Self { job: with_scale(job), fitted: None }
    }
}

/// Exact kernel ridge regression: λ, the model and the solver's name.
pub fn fit_kernel(job: &Job, cancel: &Cancel) -> Result<(f64, Predictor, &'static str)> {
    let (kernel, bandwidth) = (filled(job.settings.kernel), filled(job.settings.bandwidth));
    let system = KernelSystem {
        rows: &job.train,
        kernel,
        bandwidth,
        intercept: filled(job.settings.intercept),
    };
    let (lambda, Solution { amplitudes, intercept, solver }) =
        match filled(job.settings.lambda).value() {
            Some(lambda) => (lambda, system.solve(lambda, cancel)?),
            None => system.tune(1e-4, &mut job.rng(2), cancel)?,
        };
    let basis = Basis::Kernel { kernel, bandwidth, centres: job.train.x.clone() };
    Ok((lambda, Predictor::new(basis, amplitudes, intercept), solver))
}

/// Takes the bandwidth or scale from the data, where the settings give none.
pub fn with_scale(mut job: Job) -> Job {
    let median = |kernel: Kernel| kernel.median_bandwidth(job.train.x.view(), &mut job.rng(1));
    match job.settings.distribution {
        None => {
            job.settings.bandwidth =
                job.settings.bandwidth.or_else(|| job.settings.kernel.map(median))
        }
        Some(distribution) => {
            job.settings.scale = job.settings.scale.or_else(|| {
                Some(match distribution {
                    Distribution::Normal => median(Kernel::Gaussian).recip(),
                    Distribution::Uniform => 3f64.sqrt() / median(Kernel::Gaussian),
                    Distribution::Cauchy => median(Kernel::Laplacian).recip(),
                    Distribution::Laplace => median(Kernel::Cauchy).recip(),
                })
            });
        }
    }
    job
}

pub fn draw(job: &Job) -> Features {
    let (settings, rng) = (&job.settings, &mut job.rng(0));
    let (distribution, scale) = match settings.kernel {
        Some(kernel) => (kernel.spectrum(), filled(settings.bandwidth).recip()),
        None => (filled(settings.distribution), filled(settings.scale)),
    };
    let frequencies = distribution.draw(
        filled(settings.sampling),
        (filled(settings.width), job.shape().dim),
        rng,
    );
    Features::with_random_biases(
        filled(settings.features),
        frequencies * scale,
        job.train.x.view(),
        rng,
    )
}

/// The square of the factor that makes the features' inner product approach the kernel.
fn kernel_scale(features: &Features) -> f64 {
    2.0 / features.columns() as f64
}

/// The square of the factor that the settings put on the features.
pub fn feature_scale(settings: &ModelSettings, features: &Features) -> f64 {
    if settings.normalize == Some(true) { kernel_scale(features) } else { 1.0 }
}

/// λ, as the settings count it, and the amplitudes of the unscaled features.
pub fn solve(job: &Job, features: &Features, cancel: &Cancel) -> Result<(f64, Solution)> {
    let scale = feature_scale(&job.settings, features);
    let lambda = filled(job.settings.lambda).value().map(|lambda| lambda / scale);
    let mut ridge = Ridge::new(job.train.clone(), job.settings.ridge_options(1));
    let (lambda, solution) =
        solve_or_tune(&mut ridge, features, lambda, 1e-2, &mut job.rng(2), cancel)?;
    Ok((lambda * scale, solution))
}

/// The root mean square gap between the features' inner product and the kernel, over pairs of rows.
pub fn kernel_error(job: &Job, features: &Features) -> Option<f64> {
    let kernel = job.settings.kernel.filter(|_| features.activation.is_periodic())?;
    let x = job.train.x.slice(s![..;job.train.len().div_ceil(KERNEL_ROWS), ..]);
    let values = features.evaluate(x);
    let mut exact = vec![0.0; x.nrows()];
    let mut squares = 0.0;
    for (n, products) in values.dot(&values.t()).axis_iter(Axis(0)).enumerate() {
        kernel.evaluate(job.settings.bandwidth?, x.row(n), x.t(), &mut exact);
        squares +=
            (0..n).map(|m| (products[m] * kernel_scale(features) - exact[m]).powi(2)).sum::<f64>();
    }
    let pairs = x.nrows() * (x.nrows() - 1) / 2;
    (pairs > 0).then(|| (squares / pairs as f64).sqrt())
}

impl Stepper for OneSolve {
    fn step(&mut self, cancel: &Cancel) -> Result<Progress> {
        let job = &self.job;
        let features = (job.settings.method == Method::Fixed).then(|| draw(job));
        let (lambda, fitted, solver) = match &features {
            Some(features) => {
                let (lambda, solution) = solve(job, features, cancel)?;
                let solver = solution.solver;
                (lambda, predictor(features, solution), solver)
            }
            None => fit_kernel(job, cancel)?,
        };
        self.fitted = Some((lambda, fitted));
        Ok(Progress {
            steps: 1,
            fresh_model: true,
            kernel_error: features.and_then(|features| kernel_error(job, &features)),
            solves: vec![solver],
            note: (job.settings.lambda == Some(Tunable::AUTO))
                .then(|| format!("lambda = {lambda:.3e}")),
            stop: Some(StopReason::Completed),
            ..Progress::default()
        })
    }

    fn predictor(&self) -> Option<Predictor> {
        self.fitted.clone().map(|(_, predictor)| predictor)
    }

    fn settings(&self) -> ModelSettings {
        with_lambda(&self.job.settings, self.fitted.as_ref().map(|(lambda, _)| *lambda))
    }

    fn save(&self) -> Result<Vec<u8>> {
        encode(&self.fitted)
    }

    fn restore(&mut self, saved: &[u8]) -> Result<()> {
        decode(saved).map(|fitted| self.fitted = fitted)
    }
}

/// `settings`, with a chosen λ in place of "auto".
pub fn with_lambda(settings: &ModelSettings, chosen: Option<f64>) -> ModelSettings {
    let chosen = chosen.filter(|_| settings.lambda == Some(Tunable::AUTO));
    ModelSettings { lambda: chosen.map(Tunable::Value).or(settings.lambda), ..settings.clone() }
}
