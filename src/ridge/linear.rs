//! Ridge regression on the inputs themselves, with λ from the marginal likelihood.

use faer::{Accum, Mat, Side};
use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::Evidence;
use super::factor::par_for;
use super::gram::outer_square;
use crate::data::Rows;
use crate::event::Cancel;
use crate::features::spans;
use crate::{Error, Result};

/// x·slopes + intercept.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Linear {
    /// d × outputs.
    pub slopes: Array2<f64>,
    pub intercept: Array1<f64>,
}

impl Linear {
    pub fn fit(rows: &Rows, cancel: &Cancel) -> Result<Self> {
        let (count, dim, outputs) = (rows.len(), rows.x.ncols(), rows.y.ncols());
        let (x_mean, y_mean) = (rows.input_means(), rows.target_means());
        // The lower triangle of [X Y]ᵀW[X Y], centred.
        let mut moments = Mat::<f64>::zeros(dim + outputs, dim + outputs);
        for range in spans(0..count, 1024) {
            cancel.check()?;
            let roots: Vec<f64> = range.clone().map(|n| rows.weight(n).sqrt()).collect();
            let block = Mat::from_fn(dim + outputs, range.len(), |j, i| {
                let n = range.start + i;
                roots[i]
                    * if j < dim {
                        rows.x[(n, j)] - x_mean[j]
                    } else {
                        rows.y[(n, j - dim)] - y_mean[j - dim]
                    }
            });
            outer_square(moments.as_mut(), Accum::Add, block.as_ref(), 1.0, par_for(dim));
        }
        let eigen = moments.get(..dim, ..dim).self_adjoint_eigen(Side::Lower);
        let eigen = eigen.map_err(|_| {
            Error::failed("the inputs are too large for a linear fit; standardize the data")
        })?;
        let vectors = Array2::from_shape_fn((dim, dim), |at| eigen.U()[at]);
        let values = Array2::from_shape_fn((dim, 1), |(j, _)| eigen.S()[j].max(0.0));
        let along =
            vectors.t().dot(&Array2::from_shape_fn((dim, outputs), |(j, o)| moments[(dim + o, j)]));
        let target_squares: f64 = (dim..dim + outputs).map(|o| moments[(o, o)]).sum();

        // λ is counted in the inputs' mean variance, so that their unit does not matter.
        let unit = values.mean().unwrap_or(1.0).max(f64::MIN_POSITIVE.sqrt());
        let mut lambda = 1e-2;
        for _ in 0..100 {
            let shrunk = &along / (&values + lambda * unit);
            let amplitude_squares = shrunk.pow2().sum();
            let evidence = Evidence {
                lambda,
                mass: unit,
                rows: count as f64 - 1.0,
                freedom: (&values / (&values + lambda * unit)).sum(),
                residual_squares: target_squares
                    - (&shrunk * &along).sum()
                    - lambda * unit * amplitude_squares,
                amplitude_squares,
            };
            lambda = evidence.next_lambda(10.0);
        }
        let slopes = vectors.dot(&(along / (values + lambda * unit)));
        Ok(Self { intercept: y_mean - x_mean.dot(&slopes), slopes })
    }

    pub fn predict(&self, x: ArrayView2<f64>) -> Array2<f64> {
        x.dot(&self.slopes) + self.intercept.view().insert_axis(Axis(0))
    }
}
