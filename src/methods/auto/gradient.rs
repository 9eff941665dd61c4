//! The gradient of the marginal likelihood by the frequencies.
//!
//! Per output, minus its logarithm is (N/2)·ln Q + ½·ln det A and a constant, where
//! Q = |Fβ − Y|² + λN|β|² and A = FᵀF + λN·I. With v of covariance A⁻¹, the determinant's part changes
//! by the mean of (Fv)·(dF·v), so a few draws of v stand in for the inverse.

use ndarray::{Array2, Axis, concatenate, s};

use crate::Result;
use crate::data::Rows;
use crate::event::Cancel;
use crate::features::simd::Real;
use crate::features::{Design, Features, spans};
use crate::ridge::{Posterior, fold_rows};

/// K × d. `caution` weighs the determinant, which penalises fitting noise.
pub fn by_frequency(rows: &Rows, features: &Features, posterior: &Posterior, caution: f64, cancel: &Cancel) -> Result<Array2<f64>> {
    let Posterior { solution, draws, draw_intercepts, evidence } = posterior;
    let (outputs, probes) = (rows.y.ncols(), draws.ncols());
    let misfit = evidence.residual_squares.max(0.0) + evidence.lambda * evidence.mass * evidence.amplitude_squares;
    let by_residual = evidence.rows / misfit.max(1e-30);
    let design = Design::<f32>::new(features);
    let amplitudes = design.pack(concatenate![Axis(1), solution.amplitudes, *draws].view());
    let intercepts = concatenate![Axis(0), solution.intercept, *draw_intercepts];
    fold_rows(rows.len(), |share| {
        let mut gradient = Array2::zeros(features.frequencies.dim());
        let (mut block, mut u) = (design.block(), Vec::new());
        for range in spans(share, if rows.x.ncols() > 64 { 256 } else { 48 }) {
            cancel.check()?;
            block.fill(rows.x.slice(s![range.clone(), ..]));
            block.forward(&amplitudes, &mut u);
            for (values, n) in u.chunks_exact_mut(outputs + probes).zip(range) {
                for (c, value) in values.iter_mut().enumerate() {
                    let fitted = value.wide() + intercepts[c];
                    let slope = if c < outputs { by_residual * (fitted - rows.y[(n, c)]) } else { caution * fitted / probes as f64 };
                    *value = (rows.weight(n) * slope) as f32;
                }
            }
            block.add_frequency_gradient(&u, &amplitudes, &mut gradient);
        }
        Ok(gradient)
    })
}

#[cfg(test)]
mod tests {
    use nalgebra::DMatrix;

    use super::*;
    use crate::features::{Activation, normals};
    use crate::oracle::{self, relative_gap, rng, smooth_rows};
    use crate::ridge::{Options, Ridge};

    #[test]
    fn the_gradient_matches_finite_differences_of_the_marginal_likelihood() {
        let (rows, lambda, cancel) = (smooth_rows(60, 2, 2, 1), 1e-2, Cancel::default());
        let features = Features::unbiased(Activation::CosSin, normals((5, 2), &mut rng(2)));
        let centred = |a: &Array2<f64>| {
            let means = a.mean_axis(Axis(0)).unwrap();
            DMatrix::from_fn(a.nrows(), a.ncols(), |n, c| a[(n, c)] - means[c])
        };
        let loss = |at: (usize, usize), nudge: f64| {
            let mut features = features.clone();
            features.frequencies[at] += nudge;
            let (f, y) = (centred(&oracle::design(&features, rows.x.view())), centred(&rows.y));
            let a = f.tr_mul(&f) + DMatrix::identity(10, 10) * lambda * 60.0;
            let beta = a.clone().lu().solve(&f.tr_mul(&y)).unwrap();
            30.0 * ((&f * &beta - y).norm_squared() + lambda * 60.0 * beta.norm_squared()).ln() + 0.5 * a.determinant().ln()
        };
        let expected = Array2::from_shape_fn((5, 2), |at| (loss(at, 1e-6) - loss(at, -1e-6)) / 2e-6);
        let posterior = Ridge::new(rows.clone(), Options::default()).posterior(&features, lambda, 8000, &mut rng(3), &cancel).unwrap();
        let gap = |caution| relative_gap(&by_frequency(&rows, &features, &posterior, caution, &cancel).unwrap(), &expected);
        assert!(gap(1.0) < 0.01 && gap(0.0) > 0.03, "{} {}", gap(1.0), gap(0.0));
    }
}
