//! The fitted function, from encoded inputs to encoded outputs.

use ndarray::{Array1, Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::event::Cancel;
use crate::features::{Features, Kernel};

/// link(basis(warp(x))·amplitudes + x·linear + intercept).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Predictor {
    pub warp: Option<Warp>,
    pub basis: Basis,
    /// Basis columns × outputs.
    pub amplitudes: Array2<f64>,
    /// d × outputs.
    pub linear: Option<Array2<f64>>,
    /// Outputs.
    pub intercept: Array1<f64>,
    pub link: Link,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Basis {
    Features(Features),
    /// A column k(x − c) for each row c of `centres`.
    Kernel {
        kernel: Kernel,
        bandwidth: f64,
        centres: Array2<f64>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Link {
    Identity,
    Softmax,
}

/// A piecewise linear map of each input, level past its ends, like `numpy.interp`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Warp {
    /// d × knots, each row rising strictly.
    pub from: Array2<f64>,
    /// d × knots.
    pub to: Array2<f64>,
}

impl Predictor {
    /// N × d to N × outputs, on all cores. A row's result does not depend on the other rows.
    pub fn predict(&self, _x: ArrayView2<f64>, _cancel: &Cancel) -> Result<Array2<f64>> {
        todo!()
    }

    /// |βₖ| of each frequency or centre.
    pub fn amplitude_norms(&self) -> Vec<f64> {
        todo!()
    }

    /// The number of frequencies or centres.
    pub fn width(&self) -> usize {
        todo!()
    }
}
