//! What a fit will need, worked out before it starts.

use super::{Method, ModelSettings, Optimizer, Tunable};
use crate::data::Shape;
use crate::features::Activation;
use crate::ridge::Size;

/// The seconds of work between two joins of the threads under which they do not pay.
const WORTH_THREADS: f64 = 2e-4;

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

pub fn estimate(settings: &ModelSettings, shape: Shape) -> Estimate {
    let settings = &settings.with_defaults(shape);
    let size = Size {
        rows: shape.rows,
        inputs: shape.dim as f64,
        outputs: shape.outputs,
        width: settings.width.unwrap_or(1),
        activation: settings.features.unwrap_or(Activation::CosSin),
    };
    let (rows, dim, outputs) = (shape.rows as f64, shape.dim as f64, shape.outputs as f64);
    let of_solves = |solves: usize, size: Size| {
        let each = match settings.lambda.and_then(Tunable::value) {
            Some(lambda) => size.core_seconds(lambda, solves),
            None => 2.0 * size.factor_seconds(),
        };
        let bytes = size.bytes(settings.solver.unwrap_or_default());
        Estimate {
            bytes,
            limiting_key: "width",
            core_seconds: solves as f64 * each,
            parallel: each > 15.0 * WORTH_THREADS,
        }
    };
    match settings.method {
        Method::Fixed if settings.descends() => {
            let pass = size.pass_seconds();
            let core_seconds = pass * settings.iterations.unwrap_or(1) as f64;
            Estimate { core_seconds, parallel: pass > WORTH_THREADS, ..of_solves(1, size) }
        }
        Method::Fixed => of_solves(1, size),
        Method::Metropolis | Method::Resample => {
            let size = Size { rows: shape.rows.min(settings.batch.unwrap_or(usize::MAX)), ..size };
            of_solves(super::sampler::planned_solves(settings, shape.dim), size)
        }
        Method::Kernel => Estimate {
            bytes: 8.0 * rows * (rows + 3.0 * dim),
            limiting_key: "data.train",
            core_seconds: rows * rows * (rows / 100.0 + dim / 4.0 + 8.0) * 1e-9,
            parallel: shape.rows > 500,
        },
        Method::Network => {
            let (width, batch) = (size.width as f64, rows.min(settings.batch.unwrap_or(1) as f64));
            let update = if settings.optimizer == Some(Optimizer::Sgd) { 0.1 } else { 0.5 };
            let per_batch = width
                * (batch * (0.05 * dim + 0.1 * outputs + 0.2) + update * (dim + outputs))
                * 1e-9;
            let start = settings.starter().map(|starter| estimate(&starter, shape));
            Estimate {
                bytes: 16.0 * rows * (dim + outputs + 2.0)
                    + width * (40.0 * (dim + outputs) + 8.0 * batch)
                    + start.map_or(0.0, |start| start.bytes),
                limiting_key: "width",
                core_seconds: per_batch * rows / batch * settings.epochs.unwrap_or(1) as f64
                    + start.map_or(0.0, |start| start.core_seconds),
                parallel: per_batch > WORTH_THREADS,
            }
        }
        Method::Auto => Estimate {
            bytes: size.bytes(Default::default()) + 24.0 * rows * (dim + outputs),
            limiting_key: "width",
            core_seconds: super::auto::core_seconds(size),
            parallel: true,
        },
    }
}
