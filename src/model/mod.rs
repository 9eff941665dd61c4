//! A fitted model: predict, save, load.

mod calibration;
mod file;
mod predictor;

use ndarray::{Array2, ArrayView2};

pub use calibration::Calibration;
pub(crate) use predictor::softmax;
pub use predictor::{Basis, Link, Predictor, Warp};

use crate::Result;
use crate::data::Encoding;

/// All that it takes to get from a table's columns to predictions in the target's units.
///
/// The methods that take `x` want the training table's input columns in their own units and order.
/// NaN is missing, a category is the index of its level, and a date is days since 1970.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub encoding: Encoding,
    pub predictor: Predictor,
    pub calibration: Option<Calibration>,
}

impl Model {
    /// N × targets, or one column of classes: the label where all are numbers, else its index.
    pub fn predict(&self, _x: ArrayView2<f64>) -> Result<Array2<f64>> {
        todo!()
    }

    /// The lower and upper ends, N × targets each, that hold a share `level` of new targets.
    pub fn intervals(&self, _x: ArrayView2<f64>, _level: f64) -> Result<[Array2<f64>; 2]> {
        todo!()
    }

    /// N × classes, each row summing to 1.
    pub fn probabilities(&self, _x: ArrayView2<f64>) -> Result<Array2<f64>> {
        todo!()
    }
}
