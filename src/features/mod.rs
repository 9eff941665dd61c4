//! Activations, frequency distributions and their vector kernels.

use ndarray::{Array1, Array2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The function that turns a phase ω·x + b into features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Activation {
    Fourier,
    CosSin,
    Cosine,
    Relu,
    Sigmoid,
    Step,
}

/// A shift-invariant kernel of bandwidth σ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kernel {
    Gaussian,
    Laplacian,
    Cauchy,
}

/// K features. `fourier` and `cos-sin` have 2K columns: every cosine, then every sine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Features {
    pub activation: Activation,
    /// K × d.
    pub frequencies: Array2<f64>,
    /// K; zero for `fourier` and `cos-sin`.
    pub biases: Array1<f64>,
}
