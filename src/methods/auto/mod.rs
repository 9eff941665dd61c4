//! `auto`: a blend of feature models that learn their own metric, frequencies and λ.
//!
//! Each round holds out a fold of the rows, and fits a constant, a line and one member of each
//! kind to the rest. The held-out errors set the blend's weights. Small sets get several rounds.

mod adam;
mod blend;
mod gradient;
mod member;
mod warp;

use std::sync::Arc;

use member::{Kind, Member, Phase};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::{Job, ModelSettings, Progress, Stepper, decode, encode, filled, predictor};
use crate::Result;
use crate::data::{Rows, Shape};
use crate::event::{Cancel, StopReason};
use crate::features::{Activation, Features};
use crate::model::{Basis, Blend, Part, Predictor, Warp};
use crate::ridge::{Linear, Options, Ridge, Size};

pub fn knob(name: &str, default: f64) -> f64 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}

const KINDS: [Kind; 2] = [Kind::Dense, Kind::Sparse];
/// The constant and the line come before the kinds among the candidates.
const BASELINES: usize = 2;
const FOLDS: usize = 7;
const MOST_VALIDATION_ROWS: usize = 6000;

/// The width of each member.
pub fn default_width(shape: Shape) -> usize {
    (match shape.rows {
        ..150 => 64.0,
        150..3000 => knob("wsmall", 256.0),
        3000..30_000 => knob("wmid", 512.0),
        _ => knob("wlarge", 1024.0),
    }) as usize
}

fn rounds(rows: usize) -> usize {
    (knob("roundrows", 6000.0) as usize / rows).clamp(knob("minrounds", 1.0) as usize, FOLDS.min(rows))
}

/// Roughly the seconds that one core takes.
pub fn core_seconds(size: Size) -> f64 {
    let batch = Size { rows: size.rows.min(16 * size.width), ..size };
    (rounds(size.rows.max(1)) * KINDS.len()) as f64 * (45.0 * batch.factor_seconds() + size.factor_seconds())
}

pub struct Auto {
    job: Job,
    prepared: Option<Prepared>,
    state: State,
}

/// What follows from the job alone, and so is not saved.
struct Prepared {
    warp: Warp,
    warped: Arc<Rows>,
    /// The rows, shuffled. Folds are stretches of this.
    order: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
struct State {
    rng: ChaCha8Rng,
    steps: usize,
    /// The line through all the rows.
    linear: Option<Linear>,
    member: Option<Member>,
    /// Finished members, fitted to all the warped rows, each with its λN.
    members: Vec<(Predictor, f64)>,
    /// Each candidate's errors on this round's fold.
    errors: Vec<Array2<f64>>,
    /// The products of the candidates' errors, summed over finished rounds.
    products: Array2<f64>,
    /// The best model so far, and its error on the first fold.
    best: Option<(f64, Predictor)>,
}

impl Prepared {
    fn new(job: &Job) -> Self {
        let warp = warp::fit(job.train.x.view());
        let warped = Arc::new(warped(&warp, &job.train));
        let mut order: Vec<usize> = (0..warped.len()).collect();
        order.shuffle(&mut job.rng(1));
        Self { warp, warped, order }
    }

    /// A round's training and validation rows. A single row is both.
    fn fold(&self, round: usize) -> (Vec<usize>, &[usize]) {
        let (count, folds) = (self.order.len(), FOLDS.min(self.order.len()));
        let start = round * count / folds;
        let end = ((round + 1) * count / folds).min(start + MOST_VALIDATION_ROWS);
        let training = if count > 1 { [&self.order[..start], &self.order[end..]].concat() } else { self.order.clone() };
        (training, &self.order[start..end])
    }
}

fn warped(warp: &Warp, rows: &Rows) -> Rows {
    Rows { x: warp.apply(rows.x.view()), y: rows.y.clone(), weights: rows.weights.clone() }
}

fn solve(rows: Arc<Rows>, features: &Features, shift: f64, cancel: &Cancel) -> Result<(Predictor, &'static str)> {
    let lambda = knob("finalshift", 1.0) * shift / rows.len() as f64;
    let solution = Ridge::new(rows, Options { tolerance: member::TOLERANCE, ..Options::default() }).solve(features, lambda, cancel)?;
    let solver = solution.solver;
    Ok((predictor(features, solution), solver))
}

fn target_means(rows: &Rows) -> Array1<f64> {
    Array1::from_shape_fn(rows.len(), |n| rows.weight(n) / rows.len() as f64).dot(&rows.y)
}

/// One feature model that is the weighted sum of the constant, the line and the members.
fn assemble(rows: &Rows, warp: &Warp, linear: &Linear, members: &[&Predictor], blend: Blend) -> Predictor {
    let constant_weight = 1.0 - blend.linear - blend.parts.iter().map(|part| part.weight).sum::<f64>();
    let mut intercept = constant_weight * target_means(rows) + blend.linear * &linear.intercept;
    let width = blend.parts.iter().map(|part| part.width).sum::<usize>();
    // A model needs a frequency, even where the baselines are all that is left.
    let mut frequencies = Array2::zeros((width.max(1), rows.x.ncols()));
    let mut amplitudes = Array2::zeros((2 * width.max(1), rows.y.ncols()));
    let mut start = 0;
    for (member, part) in members.iter().zip(&blend.parts) {
        let (cosines, sines) = member.amplitudes.view().split_at(Axis(0), part.width);
        let end = start + part.width;
        frequencies.slice_mut(s![start..end, ..]).assign(&member.basis.points());
        amplitudes.slice_mut(s![start..end, ..]).assign(&(part.weight * &cosines));
        amplitudes.slice_mut(s![width + start..width + end, ..]).assign(&(part.weight * &sines));
        intercept.scaled_add(part.weight, &member.intercept);
        start = end;
    }
    let basis = Basis::Features(Features::unbiased(Activation::CosSin, frequencies));
    let linear = (blend.linear > 0.0).then(|| blend.linear * &linear.slopes);
    Predictor { warp: Some(warp.clone()), linear, blend: Some(blend), ..Predictor::new(basis, amplitudes, intercept) }
}

/// Solves each part of a blend again on the job's rows.
pub fn refit(job: &Job, fitted: &Predictor, cancel: &Cancel) -> Result<Predictor> {
    let (Some(warp), Some(blend)) = (&fitted.warp, &fitted.blend) else { return Ok(fitted.clone()) };
    let rows = Arc::new(warped(warp, &job.train));
    let (mut members, mut rest): (_, ArrayView2<f64>) = (Vec::new(), fitted.basis.points());
    for part in &blend.parts {
        let frequencies;
        (frequencies, rest) = rest.split_at(Axis(0), part.width.min(rest.nrows()));
        members.push(solve(rows.clone(), &Features::unbiased(Activation::CosSin, frequencies.to_owned()), part.shift, cancel)?.0);
    }
    Ok(assemble(&job.train, warp, &Linear::fit(&job.train, cancel)?, &members.iter().collect::<Vec<_>>(), blend.clone()))
}

impl Auto {
    pub fn new(job: Job) -> Self {
        let candidates = BASELINES + KINDS.len();
        let state = State {
            rng: job.rng(0),
            steps: 0,
            linear: None,
            member: None,
            members: Vec::new(),
            errors: Vec::new(),
            products: Array2::zeros((candidates, candidates)),
            best: None,
        };
        Self { job, prepared: None, state }
    }
}

impl State {
    /// Weighs the candidates that have errors so far, and keeps their blend as the best model.
    fn blend(&mut self, rows: &Rows, warp: &Warp, validation: &Rows) -> Array1<f64> {
        let count = self.errors.len();
        let product = |(a, b): (usize, usize)| blend::mean_product(&self.errors[a], &self.errors[b], validation) * validation.len() as f64;
        let products = Array2::from_shape_fn((count, count), product) + self.products.slice(s![..count, ..count]);
        let weights = blend::weights(&products);
        let rounds = self.members.len().div_ceil(KINDS.len()) as f64;
        let weighed = self.members.iter().enumerate().map(|(m, (model, shift))| {
            (model, Part { width: model.width(), weight: weights[BASELINES + m % KINDS.len()] / rounds, shift: *shift })
        });
        let (members, parts): (Vec<_>, _) = weighed.filter(|(_, part)| part.weight > 0.0).unzip();
        let linear = self.linear.as_ref().expect("the first step fits the line");
        let error = weights.dot(&products.dot(&weights)) / validation.len() as f64;
        self.best = Some((error, assemble(rows, warp, linear, &members, Blend { linear: weights[1], parts })));
        if count == self.products.nrows() {
            self.products = products;
            self.errors.clear();
        }
        weights
    }
}

impl Stepper for Auto {
    fn step(&mut self, cancel: &Cancel) -> Result<Progress> {
        let (job, state) = (&self.job, &mut self.state);
        let prepared = self.prepared.get_or_insert_with(|| Prepared::new(job));
        let (round, planned) = (state.members.len() / KINDS.len(), rounds(job.train.len()) * KINDS.len());
        let (training, held) = prepared.fold(round);
        let validation = prepared.warped.select(held);
        let mut progress = Progress::default();
        match &mut state.member {
            None if state.errors.is_empty() => {
                let (seen, unseen) = (job.train.select(&training), job.train.select(held));
                let line = Linear::fit(&seen, cancel)?.predict(unseen.x.view());
                state.errors = vec![target_means(&seen) - &unseen.y, line - &unseen.y];
                if round == 0 {
                    state.linear = Some(Linear::fit(&job.train, cancel)?);
                    state.blend(&job.train, &prepared.warp, &validation);
                    progress.fresh_model = true;
                }
                progress.note = Some(format!("round {}: constant and linear baselines", round + 1));
            }
            Some(member) if member.phase == Phase::Done => {
                let (features, shift) = member.outcome();
                let (unseen, first) = solve(Arc::new(prepared.warped.select(&training)), &features, shift, cancel)?;
                let (whole, second) = solve(prepared.warped.clone(), &features, shift, cancel)?;
                state.errors.push(unseen.predict(validation.x.view(), cancel)? - &validation.y);
                state.members.push((whole, shift));
                state.member = None;
                progress.solves = vec![first, second];
                let error = blend::mean_square(&state.errors[state.errors.len() - 1], &validation);
                progress.note = Some(format!("member done: validation error = {error:.4e}"));
                if round == 0 || state.members.len() % KINDS.len() == 0 {
                    let weights = state.blend(&job.train, &prepared.warp, &validation);
                    progress.note = Some(format!("validation error = {error:.4e}; weights of constant, linear, dense, sparse = {weights:.2}"));
                    progress.fresh_model = true;
                }
                progress.stop = (state.members.len() == planned).then_some(StopReason::Completed);
            }
            member => {
                let kind = KINDS[state.members.len() % KINDS.len()];
                let (width, dim) = (filled(job.settings.width), job.train.x.ncols());
                let member = member.get_or_insert_with(|| Member::new(kind, width, dim, training.len(), &mut state.rng));
                let phase = member.phase;
                let trial = member.step(&prepared.warped, &training, &validation, &mut state.rng, cancel)?;
                progress.solves = vec![trial.solver];
                progress.note = Some(format!("{kind:?} member, {phase:?} phase: validation error = {:.4e} {:.1e}", trial.validation_error, member.outcome().1));
                if round == 0 && state.best.as_ref().is_none_or(|(least, _)| trial.validation_error < *least) {
                    state.best = Some((trial.validation_error, Predictor { warp: Some(prepared.warp.clone()), ..trial.model }));
                    progress.fresh_model = true;
                }
            }
        }
        state.steps += 1;
        progress.steps = state.steps + (planned - state.members.len()) * 60;
        Ok(progress)
    }

    fn predictor(&self) -> Option<Predictor> {
        self.state.best.as_ref().map(|(_, best)| best.clone())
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
