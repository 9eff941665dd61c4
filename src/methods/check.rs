//! Refusing impossible settings before any work starts.

use super::{Loss, Method, ModelSettings, Tunable};
use crate::SettingError;
use crate::data::{Shape, Task};
use crate::features::{Activation, Distribution, Kernel, MAX_SOBOL_WIDTH, Sampling};

const MAX_WIDTH: usize = 1_000_000;
const MAX_STEPS: usize = 1_000_000_000;

type Checked = Result<(), SettingError>;

fn require(holds: bool, key: &str, problem: &str, fix: &str) -> Checked {
    if holds { Ok(()) } else { Err(SettingError::new(key, problem, fix)) }
}

impl ModelSettings {
    /// Refuses impossible values, and keys that do not apply.
    pub fn check(&self) -> Checked {
        self.check_keys()?;
        self.check_ranges()?;
        self.check_pairs()?;
        if self.method == Method::Network {
            let smooth = matches!(
                self.features,
                None | Some(Activation::Relu | Activation::Sigmoid | Activation::Cosine)
            );
            require(
                smooth,
                "features",
                "cannot be trained in a network",
                "use \"relu\", \"sigmoid\" or \"cosine\"",
            )?;
            let has_features = matches!(
                self.start_from,
                None | Some(Method::Fixed | Method::Metropolis | Method::Resample)
            );
            require(
                has_features,
                "start_from",
                "must name a method with one layer of features",
                "use \"fixed\", \"metropolis\" or \"resample\"",
            )?;
        }
        self.starter().map_or(Ok(()), |starter| starter.check_pairs())
    }

    /// Refuses settings that do not suit the data.
    pub fn check_for(&self, shape: Shape) -> Checked {
        let classes = shape.task == Task::Classify;
        let needs_classes = matches!(self.loss, Some(Loss::Binary | Loss::Softmax));
        require(
            classes || !needs_classes,
            "loss",
            "needs classes, but the target is a number",
            "use loss = \"squared\"",
        )?;
        let two = self.loss != Some(Loss::Binary) || shape.outputs == 2;
        require(
            two,
            "loss",
            &format!("needs two classes, but there are {}", shape.outputs),
            "use loss = \"softmax\"",
        )?;
        require(
            self.patience.is_none() || shape.rows >= 2,
            "patience",
            "needs a row to validate on",
            "remove it",
        )?;
        let steps = self.sampler_steps(shape.dim);
        require(
            steps <= MAX_STEPS,
            "sampling_time",
            "gives over a billion steps",
            "lower it, or raise delta",
        )
    }

    fn check_keys(&self) -> Checked {
        let (given, keys) = (serde_json::json!(self), self.applicable_keys());
        let mut given =
            given.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        match given.find(|(key, _)| !keys.contains(&key.as_str())) {
            Some((key, _)) => {
                let problem =
                    format!("does not apply to method = {}", serde_json::json!(self.method));
                Err(SettingError::new(
                    key,
                    problem,
                    format!("remove it; the keys are {}", keys[1..].join(", ")),
                ))
            }
            None => Ok(()),
        }
    }

    fn check_ranges(&self) -> Checked {
        let counts = [
            ("width", self.width, 1, MAX_WIDTH, 512),
            ("iterations", self.iterations, 1, MAX_STEPS, 100),
            ("resolve_every", self.resolve_every, 1, MAX_STEPS, 10),
            ("burn_in", self.burn_in, 0, MAX_STEPS, 10),
            ("decay_steps", self.decay_steps, 1, MAX_STEPS, 1000),
            ("batch", self.batch, 1, MAX_STEPS, 100),
            ("epochs", self.epochs, 1, MAX_STEPS, 300),
            ("patience", self.patience, 1, MAX_STEPS, 20),
        ];
        for (key, value, least, most, example) in counts {
            let holds = value.is_none_or(|value| (least..=most).contains(&value));
            require(
                holds,
                key,
                &format!("must be from {least} to {most}"),
                &format!("try {key} = {example}"),
            )?;
        }
        const ABOVE_ZERO: (&str, fn(f64) -> bool) =
            ("a finite number above 0", |x| x > 0.0 && x < 1e100);
        const FROM_ZERO: (&str, fn(f64) -> bool) =
            ("a finite number, 0 or more", |x| (0.0..1e100).contains(&x));
        const SHARE: (&str, fn(f64) -> bool) = ("from 0 to 1", |x| (0.0..=1.0).contains(&x));
        const FACTOR: (&str, fn(f64) -> bool) = ("above 0 and at most 1", |x| x > 0.0 && x <= 1.0);
        let numbers = [
            ("lambda", self.lambda.and_then(Tunable::value), FROM_ZERO, 0.1),
            ("delta", self.delta.and_then(Tunable::value), ABOVE_ZERO, 0.5),
            ("gamma", self.gamma, FROM_ZERO, 7.0),
            ("sampling_time", self.sampling_time, ABOVE_ZERO, 100.0),
            ("max_radius", self.max_radius, ABOVE_ZERO, 100.0),
            ("resample_threshold", self.resample_threshold, SHARE, 0.75),
            ("scale", self.scale, ABOVE_ZERO, 1.0),
            ("bandwidth", self.bandwidth, ABOVE_ZERO, 1.0),
            ("learning_rate", self.learning_rate, ABOVE_ZERO, 0.01),
            ("decay_rate", self.decay_rate, FACTOR, 0.985),
            ("time_budget", self.time_budget, ABOVE_ZERO, 60.0),
        ];
        for (key, value, (range, holds), example) in numbers {
            require(
                value.is_none_or(holds),
                key,
                &format!("must be {range}"),
                &format!("try {key} = {example}"),
            )?;
        }
        Ok(())
    }

    fn check_pairs(&self) -> Checked {
        let by_distribution = self.distribution.is_some() || self.scale.is_some();
        let key = if self.kernel.is_some() { "kernel" } else { "bandwidth" };
        let both = by_distribution && (self.kernel.is_some() || self.bandwidth.is_some());
        require(
            !both,
            key,
            "cannot go with `distribution` or `scale`",
            "give distribution and scale, or kernel and bandwidth",
        )?;
        let normal = self.distribution.is_none_or(|d| d == Distribution::Normal)
            && self.kernel.is_none_or(|k| k == Kernel::Gaussian);
        let orthogonal = self.sampling == Some(Sampling::Orthogonal);
        require(
            normal || !orthogonal,
            "sampling",
            "can be orthogonal only for normal frequencies",
            "use sampling = \"sobol\"",
        )?;
        let too_long = self.sampling == Some(Sampling::Sobol) && self.width > Some(MAX_SOBOL_WIDTH);
        require(
            !too_long,
            "width",
            &format!("must be at most {MAX_SOBOL_WIDTH} for Sobol points"),
            "lower it, or use sampling = \"random\"",
        )?;
        let tuned_descent = self.descends() && self.lambda == Some(Tunable::AUTO);
        require(
            !tuned_descent,
            "lambda",
            "cannot be \"auto\" with gradient descent",
            "give a number",
        )?;
        let twice = self.sampling_time.is_some() && self.iterations.is_some();
        require(
            !twice,
            "sampling_time",
            "and `iterations` both give the number of steps",
            "remove one",
        )?;
        let blind = self.method == Method::Resample
            && self.delta == Some(Tunable::AUTO)
            && !self.tests_proposals();
        require(
            !blind,
            "delta",
            "can be \"auto\" only where proposals are tested",
            "give a number, or set metropolis_test = true",
        )
    }
}
