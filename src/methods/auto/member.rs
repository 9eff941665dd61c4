//! One member of the blend: learn a metric, then move each frequency, then solve on every row.

use std::sync::Arc;

use ndarray::{Array2, Axis, concatenate};
use rand::seq::{IndexedRandom, index};
use rand::{Rng, RngExt};
use rand_distr::ChiSquared;
use serde::{Deserialize, Serialize};

use super::adam::Learnt;
use super::{gradient, knob};
use crate::Result;
use crate::data::Rows;
use crate::event::Cancel;
use crate::features::{Activation, Features, normals};
use crate::methods::predictor;
use crate::model::Predictor;
use crate::ridge::{Options, Planner, Ridge};

/// The most inputs for which a rotation, with its d² numbers, is learnt.
const MOST_ROTATED: usize = 64;
/// Amplitudes need no more than this for a gradient or a prediction.
pub const TOLERANCE: f64 = 0.1;

/// What a member's first frequencies look like.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    /// Every frequency touches every input.
    Dense,
    /// Most frequencies touch one to three inputs, which suits sums of simple effects.
    Sparse,
}

impl Kind {
    /// Heavy-tailed (Student t) base frequencies.
    fn draw(self, (width, dim): (usize, usize), rng: &mut impl Rng) -> Array2<f64> {
        let freedom = if self == Self::Dense { knob("nud", 3.0) } else { knob("nus", 2.0) };
        let spread = ChiSquared::new(freedom).expect("the degrees of freedom are positive");
        let mut base = normals((width, dim), rng);
        for (k, mut frequency) in base.rows_mut().into_iter().enumerate() {
            frequency *= (freedom / rng.sample(spread)).sqrt().min(knob("tail", 30.0));
            if self == Self::Sparse && k % 4 > 0 && k % 4 < dim {
                let mut mask = ndarray::Array1::zeros(dim);
                for j in index::sample(rng, dim, k % 4) {
                    mask[j] = (dim as f64 / (k % 4) as f64).sqrt();
                }
                frequency *= &mask;
            }
        }
        base
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Phase {
    Metric,
    Move,
    Done,
}

/// Frequencies W = base·rotation·diag(exp(log_scales)).
#[derive(Serialize, Deserialize)]
pub struct Member {
    pub kind: Kind,
    pub phase: Phase,
    width: usize,
    base: Learnt,
    rotation: Option<Learnt>,
    log_scales: Learnt,
    /// λN, which stays put when the rows change.
    shift: f64,
    planner: Planner,
    step: usize,
    /// Steps since the validation error last fell by much, and the error then.
    stalled: (usize, f64),
    /// The least validation error of this phase, with its frequencies and λN.
    best: Option<(f64, Features, f64)>,
}

/// The model of one step.
pub struct Trial {
    pub model: Predictor,
    pub validation_error: f64,
    pub solver: &'static str,
}

impl Member {
    pub fn new(kind: Kind, width: usize, dim: usize, rows: usize, rng: &mut impl Rng) -> Self {
        let rotates = kind == Kind::Dense && (2..=MOST_ROTATED).contains(&dim) && rows >= 10 * dim * dim / 4;
        let first = (width / knob("narrow", 2.0) as usize).max(knob("minfirst", 128.0) as usize).min(width);
        Self {
            kind,
            phase: Phase::Metric,
            width,
            base: Learnt::new(kind.draw((first, dim), rng)),
            rotation: rotates.then(|| Learnt::new(Array2::eye(dim))),
            log_scales: Learnt::new(Array2::from_elem((1, dim), (0.7 / (dim as f64).sqrt()).ln())),
            shift: 0.1 * first as f64,
            planner: Planner::default(),
            step: 0,
            stalled: (0, f64::INFINITY),
            best: None,
        }
    }

    fn features(&self) -> Features {
        let rotated = self.rotation.as_ref().map_or_else(|| self.base.value.clone(), |rotation| self.base.value.dot(&rotation.value));
        Features::unbiased(Activation::CosSin, rotated * self.log_scales.value.exp())
    }

    /// Solves on a batch of the `training` rows, scores that model, and takes a gradient step.
    pub fn step(&mut self, rows: &Rows, training: &[usize], validation: &Rows, rng: &mut impl Rng, cancel: &Cancel) -> Result<Trial> {
        let features = self.features();
        let per_column = if self.phase == Phase::Metric { knob("rows1", 8.0) } else { knob("rows2", 8.0) };
        let picks: Vec<usize> = training.sample(rng, (per_column * features.columns() as f64).max(2000.0) as usize).copied().collect();
        let batch = Arc::new(rows.select(&picks));
        let mut ridge = Ridge::new(batch.clone(), Options { tolerance: TOLERANCE, ..Options::default() });
        ridge.planner = self.planner.clone();
        ridge.planner.forget_rows();
        let posterior = ridge.posterior(&features, self.shift / batch.len() as f64, knob("probes", 8.0) as usize, rng, cancel)?;
        let caution = if self.phase == Phase::Metric { 1.0 } else { knob("caution", 1.0) };
        let gradient = gradient::by_frequency(&batch, &features, &posterior, caution, cancel)?;
        let solver = posterior.solution.solver;
        let model = predictor(&features, posterior.solution);
        let validation_error = super::blend::mean_square(&(model.predict(validation.x.view(), cancel)? - &validation.y), validation);

        self.planner = ridge.planner;
        self.step += 1;
        if self.best.as_ref().is_none_or(|(least, ..)| validation_error < *least) && self.phase == Phase::Move {
            self.best = Some((validation_error, features.clone(), posterior.evidence.lambda * batch.len() as f64));
        }
        self.stalled = if validation_error < (1.0 - knob("gain", 0.005)) * self.stalled.1 { (0, validation_error) } else { (self.stalled.0 + 1, self.stalled.1) };
        self.shift = posterior.evidence.next_lambda(2.0).max(knob("floor", 1e-9)) * batch.len() as f64;
        self.descend(&gradient, &features.frequencies);
        self.advance(rng);
        Ok(Trial { model, validation_error, solver })
    }

    fn descend(&mut self, gradient: &Array2<f64>, frequencies: &Array2<f64>) {
        let dim = frequencies.ncols() as f64;
        let by_rotated = gradient * &self.log_scales.value.exp();
        let by_base = self.rotation.as_ref().map_or_else(|| by_rotated.clone(), |rotation| by_rotated.dot(&rotation.value.t()));
        let pace = if self.phase == Phase::Metric { 1.0 } else { knob("pace2", 0.0) };
        if let Some(rotation) = &mut self.rotation {
            rotation.descend(&self.base.value.t().dot(&by_rotated), pace * knob("rrot", 0.1) / dim.sqrt(), false);
        }
        let by_scales = (gradient * frequencies).sum_axis(Axis(0)).insert_axis(Axis(0));
        // With many inputs each scale is known too poorly to move alone.
        self.log_scales.descend(&by_scales, pace * knob("rscale", 0.15), false);
        self.log_scales.value.mapv_inplace(|scale| scale.clamp(-20.0, 8.0));
        if self.phase == Phase::Move {
            let by_base = if knob("mask", 0.0) > 0.0 { by_base * self.base.value.mapv(|z| f64::from(z != 0.0)) } else { by_base };
            self.base.descend(&by_base, knob("rmove", 0.06), knob("byrow", 0.0) > 0.0);
        }
    }

    fn advance(&mut self, rng: &mut impl Rng) {
        let (step, stalled) = (self.step as f64, self.stalled.0 as f64);
        if self.phase == Phase::Metric && (step >= knob("max1", 80.0) || (step >= knob("min1", 20.0) && stalled >= knob("pat1", 4.0))) {
            let (held, dim) = self.base.value.dim();
            self.base = Learnt::new(concatenate![Axis(0), self.base.value, self.kind.draw((self.width - held, dim), rng)]);
            self.shift *= self.width as f64 / held as f64;
            (self.phase, self.step, self.stalled) = (Phase::Move, 0, (0, f64::INFINITY));
        } else if self.phase == Phase::Move && (step >= knob("max2", 40.0) || stalled >= knob("pat2", 6.0)) {
            self.phase = Phase::Done;
        }
    }

    /// The frequencies and λN that did best on the validation rows.
    pub fn outcome(&self) -> (Features, f64) {
        self.best.clone().map_or_else(|| (self.features(), self.shift), |(_, features, shift)| (features, shift))
    }
}
