//! Learning the warp: it stretches an input where the target changes fast, and squeezes it elsewhere.

use ndarray::{Array2, s};
use serde::{Deserialize, Serialize};

use super::adam::Learnt;
use crate::model::Warp;

/// Hat functions along each input's knots.
const HATS: usize = 12;

/// A warp whose slopes are their first values times exp(Σ height·hat), so that it always rises.
#[derive(Clone, Serialize, Deserialize)]
pub struct Bends {
    first: Warp,
    /// d × hats, each with a standard normal prior.
    pub heights: Learnt,
}

impl Bends {
    pub fn new(first: Warp) -> Self {
        Self { heights: Learnt::new(Array2::zeros((first.from.nrows(), HATS))), first }
    }

    /// For each knot of input `j`: the rise since the last one, and the two hats over that stretch.
    fn stretches(&self, j: usize) -> impl Iterator<Item = (usize, f64, [(usize, f64); 2])> {
        let to = self.first.to.row(j);
        let used = (1..to.len()).rfind(|&i| to[i] > to[i - 1]).unwrap_or(0);
        (1..=used).map(move |i| {
            let place = (i as f64 - 0.5) / used as f64 * (HATS - 1) as f64;
            let hats = [(place as usize, 1.0 - place.fract()), (place as usize + 1, place.fract())];
            let exponent: f64 =
                hats.iter().map(|&(hat, share)| share * self.heights.value[(j, hat)]).sum();
            (i, (to[i] - to[i - 1]) * exponent.exp(), hats)
        })
    }

    pub fn warp(&self) -> Warp {
        let mut warp = self.first.clone();
        for (j, mut to) in warp.to.rows_mut().into_iter().enumerate() {
            for (i, rise, _) in self.stretches(j) {
                let height = to[i - 1] + rise;
                to.slice_mut(s![i..]).fill(height);
            }
        }
        warp
    }

    /// The gradient by the heights, from that by the warp's values at its knots.
    pub fn by_heights(&self, by_knot: &Array2<f64>) -> Array2<f64> {
        let mut gradient = Array2::zeros(self.heights.value.dim());
        for (j, by_knot) in by_knot.rows().into_iter().enumerate() {
            for (i, rise, hats) in self.stretches(j) {
                let above = by_knot.slice(s![i..]).sum();
                hats.iter().for_each(|&(hat, share)| gradient[(j, hat)] += share * rise * above);
            }
        }
        gradient
    }

    pub fn descend(&mut self, by_knot: &Array2<f64>, rate: f64) {
        let with_prior = self.by_heights(by_knot) + &self.heights.value;
        self.heights.descend(&with_prior, rate);
    }
}
