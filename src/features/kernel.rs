//! The exact kernels that random features approach.

use ndarray::{ArrayView1, ArrayView2, Zip};
use rand::{Rng, RngExt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Distribution;

/// A shift-invariant kernel of bandwidth σ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kernel {
    Gaussian,
    Laplacian,
    Cauchy,
}

impl Kernel {
    /// The kernel's Fourier transform, of scale 1/σ in each component.
    pub fn spectrum(self) -> Distribution {
        match self {
            Self::Gaussian => Distribution::Normal,
            Self::Laplacian => Distribution::Cauchy,
            Self::Cauchy => Distribution::Laplace,
        }
    }

    /// `out[c]` = k(x − centre c), for `centres` of d × C, fastest in row-major order.
    pub fn evaluate(
        self,
        bandwidth: f64,
        x: ArrayView1<f64>,
        centres: ArrayView2<f64>,
        out: &mut [f64],
    ) {
        let inverse = bandwidth.recip();
        out.fill(if self == Self::Cauchy { 1.0 } else { 0.0 });
        for (&x, centres) in x.iter().zip(centres.rows()) {
            let pairs = Zip::from(&mut *out).and(centres);
            match self {
                Self::Gaussian => {
                    pairs.for_each(|sum, c| *sum -= 0.5 * ((x - c) * inverse).powi(2))
                }
                Self::Laplacian => pairs.for_each(|sum, c| *sum -= ((x - c) * inverse).abs()),
                Self::Cauchy => {
                    pairs.for_each(|product, c| *product *= 1.0 + ((x - c) * inverse).powi(2))
                }
            }
        }
        for value in out {
            *value = if self == Self::Cauchy { value.recip() } else { value.exp() };
        }
    }

    /// The bandwidth at which the median pair of distinct rows has a kernel value near 1/e.
    pub fn median_bandwidth(self, x: ArrayView2<f64>, rng: &mut impl Rng) -> f64 {
        let mut distance = || {
            let [a, b] = [(); 2].map(|()| x.row(rng.random_range(0..x.nrows())));
            let gaps = a.iter().zip(b).map(|(a, b)| a - b);
            match self {
                Self::Gaussian => (gaps.map(|gap| gap * gap).sum::<f64>() / 2.0).sqrt(),
                Self::Laplacian => gaps.map(f64::abs).sum(),
                Self::Cauchy => gaps.map(|gap| gap * gap).sum::<f64>().sqrt(),
            }
        };
        let mut distances: Vec<f64> = (0..2000).map(|_| distance()).filter(|&d| d > 0.0).collect();
        distances.sort_by(f64::total_cmp);
        distances.get(distances.len() / 2).copied().unwrap_or(1.0)
    }
}
