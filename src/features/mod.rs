//! Activations, frequency distributions and their vector kernels.

// Vector kernels index several arrays in step; iterator adaptors there may not be inlined.
#![allow(clippy::needless_range_loop)]

mod activation;
mod design;
mod draw;
mod kernel;
pub(crate) mod simd;
mod sparse;

pub use activation::Activation;
pub(crate) use design::{Block, Design, Packed, spans};
pub use draw::{Distribution, Sampling};
pub(crate) use draw::{MAX_SOBOL_WIDTH, normals};
pub use kernel::Kernel;
use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};
pub(crate) use sparse::Sparse;

/// K features. `fourier` and `cos-sin` have 2K columns: every cosine, then every sine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Features {
    pub activation: Activation,
    /// K × d.
    pub frequencies: Array2<f64>,
    /// K; zero for `fourier` and `cos-sin`.
    pub biases: Array1<f64>,
}

impl Features {
    /// Features whose biases are zero.
    pub fn unbiased(activation: Activation, frequencies: Array2<f64>) -> Self {
        Self { activation, biases: Array1::zeros(frequencies.nrows()), frequencies }
    }

    pub fn width(&self) -> usize {
        self.frequencies.nrows()
    }

    /// The given features, in that order.
    pub fn select(&self, order: &[usize]) -> Self {
        let (frequencies, biases) =
            (self.frequencies.select(Axis(0), order), self.biases.select(Axis(0), order));
        Self { activation: self.activation, frequencies, biases }
    }

    pub fn columns(&self) -> usize {
        self.width() * self.activation.parts()
    }

    /// The N × columns design matrix, for a few rows: fits never hold it whole.
    pub fn evaluate(&self, x: ArrayView2<f64>) -> Array2<f64> {
        let design = Design::<f64>::new(self);
        let mut block = design.block();
        block.fill(x);
        let width = self.width();
        Array2::from_shape_fn((x.nrows(), self.columns()), |(n, c)| {
            block.part(c / width)[(c % width, n)]
        })
    }
}

/// |βₖ| for each of `width` frequencies: the norm over outputs, and over its cosine and sine.
pub fn amplitude_norms(amplitudes: &Array2<f64>, width: usize) -> Vec<f64> {
    let mut squares = vec![0.0; width];
    for (column, row) in amplitudes.rows().into_iter().enumerate() {
        squares[column % width] += row.dot(&row);
    }
    squares.into_iter().map(f64::sqrt).collect()
}
