//! The first warp: it evens out each input, so that long tails and clumps do not set the length scale.

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView2, s};
use rayon::prelude::*;
use spec_math::cephes64::ndtr;

use crate::data::Rows;
use crate::model::Warp;

const QUANTILE_STEPS: usize = 48;
const EVEN_STEPS: usize = 16;
const KNOTS: usize = QUANTILE_STEPS + EVEN_STEPS + 2;
/// Rows that the quantiles are taken from.
const SAMPLE: usize = 20_000;
/// The widest range of a warped input. At unit variance a rare value would lie far from all others.
const RANGE: f64 = 4.0;

/// For each input, the mean of its rank and its softly clipped standard score. It is level outside
/// the rows' range, where a close fit of sinusoids would swing wildly.
pub fn fit(x: ArrayView2<f64>) -> Warp {
    let sample = x.slice(s![..;x.nrows().div_ceil(SAMPLE), ..]);
    let padded_knots = |j: usize| {
        let mut sorted = sample.column(j).to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let mut knots = knots(&sorted);
        while knots.len() < KNOTS {
            let (from, to) = knots[knots.len() - 1];
            knots.push((from + 1.0 + 0.01 * from.abs(), to));
        }
        knots
    };
    let knots: Vec<_> = (0..x.ncols()).into_par_iter().map(padded_knots).collect();
    let shape = (x.ncols(), KNOTS);
    Warp {
        from: Array2::from_shape_fn(shape, |(j, i)| knots[j][i].0),
        to: Array2::from_shape_fn(shape, |(j, i)| knots[j][i].1),
    }
}

/// The rows with their inputs warped.
pub fn rows(warp: &Warp, rows: &Rows) -> Rows {
    Rows { x: warp.apply(rows.x.view()), y: rows.y.clone(), weights: rows.weights.clone() }
}

/// One set of rows under the warp that was last asked for.
#[derive(Default)]
pub struct Cache(Option<(Warp, Arc<Rows>)>);

impl Cache {
    pub fn rows(&mut self, warp: &Warp, raw: &Rows) -> &Arc<Rows> {
        self.0.take_if(|(held, _)| held != warp);
        &self.0.get_or_insert_with(|| (warp.clone(), Arc::new(rows(warp, raw)))).1
    }
}

fn knots(sorted: &[f64]) -> Vec<(f64, f64)> {
    let (count, low, high) = (sorted.len() as f64, sorted[0], sorted[sorted.len() - 1]);
    let values = Array1::from(sorted.to_vec());
    let (mean, deviation) = (values.sum() / count, values.std(0.0));
    if high == low || !deviation.is_normal() {
        return vec![(low, 0.0)];
    }
    let score = |x: f64| (x - mean) / deviation;
    let rank = |x: f64| {
        (sorted.partition_point(|&v| v < x) + sorted.partition_point(|&v| v <= x)) as f64
            / (2.0 * count)
    };
    // Quantiles follow the clumps, and even steps follow the tails.
    let quantiles = (0..=QUANTILE_STEPS).map(|i| sorted[i * (sorted.len() - 1) / QUANTILE_STEPS]);
    let even = (1..EVEN_STEPS).map(|i| low + (high - low) * i as f64 / EVEN_STEPS as f64);
    let mut places: Vec<f64> = quantiles.chain(even).collect();
    places.sort_unstable_by(f64::total_cmp);
    places.dedup();

    // Ranks are noisy, and would only roughen a target whose input is already normal or uniform.
    let follows = |cdf: &dyn Fn(f64) -> f64| {
        places.iter().all(|&x| (rank(x) - cdf(x)).abs() < 2.0 / count.sqrt())
    };
    let is_plain = follows(&|x| ndtr(score(x))) || follows(&|x| (x - low) / (high - low));
    if is_plain
        && count > 100.0
        && sorted.chunk_by(f64::eq).all(|ties| (ties.len() as f64) < 0.1 * count)
    {
        return places.into_iter().map(|x| (x, score(x))).collect();
    }
    // Each run of ties shares one rank.
    let tied: f64 = sorted.chunk_by(f64::eq).map(|ties| (ties.len() as f64 / count).powi(3)).sum();
    let rank_deviation = ((1.0 - tied) / 12.0).sqrt();
    let mix = |x: f64| {
        ((rank(x) - 0.5) / rank_deviation + score(x) / (1.0 + score(x).powi(2) / 9.0).sqrt()) / 2.0
    };
    let shrink = (RANGE / (mix(high) - mix(low))).min(1.0);
    // A shift changes nothing for cosines with sines, and zeros that stay zero cost nothing.
    let origin = if low == 0.0 { mix(low) } else { 0.0 };
    places.into_iter().map(|x| (x, shrink * (mix(x) - origin))).collect()
}
