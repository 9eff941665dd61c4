//! The spectral table: in up to three dimensions, a solve whose cost does not depend on the rows.
//!
//! Every Gram entry of periodic features is the data's spectrum g(ξ) = Σ w·exp(iξ·x), read at
//! ξ = ωⱼ ± ωₖ, and the right-hand side is the same with w·y for w. So the rows are transformed once
//! onto a grid of ξ, and each entry is a small interpolation. Rows far from the rest would need a
//! much finer grid; they are summed directly instead.

// The loops over taps run over several small arrays in step.
#![allow(clippy::needless_range_loop)]

mod grid;
mod layout;
mod window;

use faer::c64;
use grid::Spectrum;
pub use layout::{Layout, Windows, byte_cap, rough_costs};
use ndarray::ArrayView1;
use rayon::prelude::*;

use super::gram::{self, Sums};
use super::problem::Problem;
use crate::Result;
use crate::data::Rows;
use crate::event::Cancel;
use crate::features::{Activation, Features};

/// A point or frequency. With fewer than three inputs, the first components are unused.
type Point = [f64; 3];

fn point(values: ArrayView1<f64>) -> Point {
    let mut point = [0.0; 3];
    point[3 - values.len()..].iter_mut().zip(values).for_each(|(to, from)| *to = *from);
    point
}

pub struct Table {
    pub layout: Layout,
    /// The spectrum of each centred target, and last that of the weights.
    spectra: Vec<Spectrum>,
    outliers: Rows,
}

impl Table {
    pub fn build(problem: &Problem, layout: Layout, cancel: &Cancel) -> Result<Self> {
        let (rows, means) = (&*problem.rows, &problem.target_means);
        let outside: Vec<usize> =
            (0..rows.len()).filter(|&n| !layout.window.holds(point(rows.x.row(n)))).collect();
        let weights =
            rows.weights.as_ref().map(|_| outside.iter().map(|&n| rows.weight(n)).collect());
        let outliers = Rows { weights, ..rows.select(&outside) };
        let spectrum = |output: usize| match means.get(output) {
            Some(mean) => Spectrum::of(
                rows,
                &|n| rows.weight(n) * (rows.y[(n, output)] - mean),
                &layout,
                1.0,
                cancel,
            ),
            None => Spectrum::of(rows, &|n| rows.weight(n), &layout, 2.0, cancel),
        };
        let spectra = (0..=means.len()).into_par_iter().map(spectrum).collect::<Result<_>>()?;
        Ok(Self { layout, spectra, outliers })
    }

    pub fn sums(&self, problem: &Problem, features: &Features, cancel: &Cancel) -> Result<Sums> {
        let double = self.layout.fine || !problem.suits_single(features);
        let mut sums = gram::sums(&self.outliers, &problem.target_means, features, double, cancel)?;
        let width = features.width();
        let frequencies: Vec<Point> = features.frequencies.rows().into_iter().map(point).collect();
        // The spectra are taken about the window's centre, so each feature is turned by its phase there.
        let at_centre = |frequency: &Point| {
            (0..3).map(|a| frequency[a] * self.layout.window.centre[a]).sum::<f64>()
        };
        let turns: Vec<c64> = frequencies
            .iter()
            .zip(&features.biases)
            .map(|(w, b)| c64::cis(at_centre(w) + b))
            .collect();

        for (spectrum, mut column) in self.spectra.iter().zip(sums.projections.columns_mut()) {
            for (k, value) in spectrum.read([0.0; 3], &frequencies).into_iter().enumerate() {
                let value = value * turns[k];
                column[k] += value.re;
                if features.activation.parts() == 2 {
                    column[width + k] += value.im;
                }
            }
        }

        let spectrum = self.spectra.last().expect("the weights have a spectrum");
        // Σw·exp(i(θⱼ + sign·θₖ)) for every j from k on.
        let read = |k: usize, sign: f64| {
            let turn = c64::new(turns[k].re, sign * turns[k].im);
            let mut values = spectrum.read(frequencies[k].map(|w| sign * w), &frequencies[k..]);
            values.iter_mut().zip(&turns[k..]).for_each(|(value, other)| *value *= other * turn);
            values
        };
        if let Some(imaginary) = &mut sums.imaginary {
            let columns = sums.real.par_col_iter_mut().zip(imaginary.par_col_iter_mut());
            columns.enumerate().try_for_each(|(k, (mut real, mut imaginary))| {
                for (value, j) in read(k, -1.0).into_iter().zip(k..) {
                    real[j] += value.re;
                    imaginary[j] += value.im;
                }
                cancel.check()
            })?;
            return Ok(sums);
        }
        for start in (0..width).step_by(128) {
            cancel.check()?;
            let columns: Vec<_> = (start..width.min(start + 128))
                .into_par_iter()
                .map(|k| (k, read(k, -1.0), read(k, 1.0)))
                .collect();
            for (k, differences, totals) in columns {
                // Products of cosines and sines, from the angles' difference and total.
                for ((difference, total), j) in differences.into_iter().zip(totals).zip(k..) {
                    sums.real[(j, k)] += (difference.re + total.re) / 2.0;
                    if features.activation == Activation::CosSin {
                        sums.real[(width + j, width + k)] += (difference.re - total.re) / 2.0;
                        sums.real[(width + j, k)] += (total.im + difference.im) / 2.0;
                        if j > k {
                            sums.real[(width + k, j)] += (total.im - difference.im) / 2.0;
                        }
                    }
                }
            }
        }
        Ok(sums)
    }
}
