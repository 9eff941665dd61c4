//! Intervals and probabilities, from the errors on held-out rows.

use ndarray::{Array2, ArrayView1, ArrayView2};

use super::{Link, softmax};

use crate::data::{Rows, Task};
use crate::{Error, Result};

/// Intervals are kept for the levels 1/1000 to 999/1000.
pub(super) const LEVELS: usize = 999;
/// The most class scores that a temperature is fitted to.
const MOST_SCORES: usize = 200_000;

/// What a model's errors on held-out rows say about its errors on new ones.
#[derive(Clone, Debug, PartialEq)]
pub enum Calibration {
    /// Split-conformal bounds on the encoded absolute error: a row for each level, a column for
    /// each target. A level that needs more held-out rows has infinity.
    Errors(Array2<f64>),
    /// Probabilities are the softmax of the class scores over this.
    Temperature(f64),
}

impl Calibration {
    /// From the encoded `predictions` of `rows`, by a predictor with `link` that has not seen them.
    /// `None` without rows.
    pub fn fit(task: Task, link: Link, predictions: ArrayView2<f64>, rows: &Rows) -> Option<Self> {
        (!rows.is_empty()).then(|| match task {
            Task::Regress => Self::Errors(conformal_bounds((&predictions - &rows.y).abs())),
            Task::Classify => Self::Temperature(temperature(predictions, link, rows.y.view())),
        })
    }
}

/// Of n errors, the ⌈(n + 1)·level⌉-th smallest bounds a new one with probability `level`.
fn conformal_bounds(errors: Array2<f64>) -> Array2<f64> {
    let mut bounds = Array2::zeros((LEVELS, errors.ncols()));
    for (mut bounds, errors) in bounds.columns_mut().into_iter().zip(errors.columns()) {
        let mut sorted = errors.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        for (bound, thousandths) in bounds.iter_mut().zip(1..) {
            let rank = ((sorted.len() + 1) * thousandths).div_ceil(LEVELS + 1);
            *bound = sorted.get(rank - 1).copied().unwrap_or(f64::INFINITY);
        }
    }
    bounds
}

pub(super) fn errors_at(bounds: &Array2<f64>, level: f64) -> Result<ArrayView1<'_, f64>> {
    if !(0.001..=0.999).contains(&level) {
        return Err(Error::input(format!(
            "an interval's level is from 0.001 to 0.999, not {level}; try 0.9"
        )));
    }
    let bounds = bounds.row((level * 1000.0 - 1e-9).ceil() as usize - 1);
    if bounds.iter().any(|bound| !bound.is_finite()) {
        return Err(Error::input(format!(
            "an interval at level {level} needs {:.0} held-out rows, and the model had fewer; ask \
             for a lower level",
            level / (1.0 - level)
        )));
    }
    Ok(bounds)
}

fn logits(outputs: ArrayView2<f64>, link: Link) -> Array2<f64> {
    match link {
        Link::Identity => outputs.to_owned(),
        Link::Softmax => outputs.mapv(|probability| probability.max(f64::MIN_POSITIVE).ln()),
    }
}

/// Class probabilities from a predictor's outputs.
pub(crate) fn probabilities(outputs: ArrayView2<f64>, link: Link, temperature: f64) -> Array2<f64> {
    let mut scores = logits(outputs, link) / temperature;
    scores.outer_iter_mut().for_each(softmax);
    scores
}

/// Minimises the cross-entropy, which is convex in 1/T, by bisection on its slope. As in Platt
/// scaling, the labels are softened by one row's worth, so that a perfect score gives no certainty.
fn temperature(outputs: ArrayView2<f64>, link: Link, labels: ArrayView2<f64>) -> f64 {
    let every = ndarray::s![..;outputs.len().div_ceil(MOST_SCORES), ..];
    let (scores, labels) = (logits(outputs.slice(every), link), labels.slice(every));
    let doubt = 1.0 / (labels.nrows() + 2) as f64;
    let soft = labels.mapv(|label| label * (1.0 - doubt) + doubt / labels.ncols() as f64);
    let target = (&soft * &scores).sum();
    let (mut low, mut high) = (-10.0, 10.0);
    for _ in 0..24 {
        let middle: f64 = (low + high) / 2.0;
        let expected = (probabilities(scores.view(), Link::Identity, middle.exp()) * &scores).sum();
        if expected > target { low = middle } else { high = middle }
    }
    f64::exp((low + high) / 2.0)
}
