//! Evening out each input, so that long tails and clumps do not set the length scale.

use ndarray::{Array1, Array2, ArrayView2, s};
use spec_math::cephes64::ndtr;

use crate::model::Warp;

const KNOTS: usize = 66;
/// Rows that the quantiles are taken from.
const SAMPLE: usize = 20_000;
/// The widest range of a warped input. At unit variance a rare value would lie far from all others.
const RANGE: f64 = 4.0;

/// For each input, the mean of its rank and its softly clipped standard score.
pub fn fit(x: ArrayView2<f64>) -> Warp {
    let sample = x.slice(s![..;x.nrows().div_ceil(SAMPLE), ..]);
    let mut warp = Warp { from: Array2::zeros((x.ncols(), KNOTS)), to: Array2::zeros((x.ncols(), KNOTS)) };
    for (j, column) in sample.columns().into_iter().enumerate() {
        let mut sorted = column.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let mut knots = knots(&sorted);
        while knots.len() < KNOTS {
            let (from, to) = knots[knots.len() - 1];
            knots.push((from + 1.0 + 0.01 * from.abs(), to));
        }
        for (i, (from, to)) in knots.into_iter().enumerate() {
            (warp.from[(j, i)], warp.to[(j, i)]) = (from, to);
        }
    }
    warp
}

fn knots(sorted: &[f64]) -> Vec<(f64, f64)> {
    let (count, low, high) = (sorted.len(), sorted[0], sorted[sorted.len() - 1]);
    let values = Array1::from(sorted.to_vec());
    let (mean, deviation) = (values.mean().unwrap_or(0.0), values.std(0.0));
    if high == low || deviation == 0.0 {
        return vec![(low, 0.0)];
    }
    let score = |x: f64| (x - mean) / deviation;
    let rank = |x: f64| (sorted.partition_point(|&v| v < x) + sorted.partition_point(|&v| v <= x)) as f64 / (2 * count) as f64;
    // Quantiles follow the clumps, and even steps follow the tails.
    let quantiles = (0..=48).map(|i| sorted[i * (count - 1) / 48]);
    let mut places: Vec<f64> = quantiles.chain((1..16).map(|i| low + (high - low) * f64::from(i) / 16.0)).collect();
    places.sort_unstable_by(f64::total_cmp);
    places.dedup();

    // Ranks are noisy, and would only roughen a target whose input is already normal or uniform.
    let follows = |cdf: &dyn Fn(f64) -> f64| places.iter().all(|&x| (rank(x) - cdf(x)).abs() < 2.0 / (count as f64).sqrt());
    if super::knob("nowarp", 0.0) > 0.0 || count > 100 && (follows(&|x| ndtr(score(x))) || follows(&|x| (x - low) / (high - low))) {
        return [low - deviation, high + deviation].map(|x| (x, score(x))).to_vec();
    }
    let rank_deviation = (values.mapv(|x| (rank(x) - 0.5).powi(2)).sum() / count as f64).sqrt();
    let share = super::knob("rankshare", 0.5);
    let mix = |x: f64| share * (rank(x) - 0.5) / rank_deviation + (1.0 - share) * score(x) / (1.0 + score(x).powi(2) / 9.0).sqrt();
    let shrink = (super::knob("range", RANGE) / (mix(high) - mix(low))).min(1.0);
    // A shift changes nothing for cosines with sines, and zeros that stay zero cost nothing.
    let origin = if low == 0.0 { mix(low) } else { 0.0 };
    places.into_iter().map(|x| (x, shrink * (mix(x) - origin))).collect()
}
