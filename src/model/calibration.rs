//! Intervals and probabilities, from the errors on held-out rows.

use ndarray::ArrayView2;

use super::Link;
use crate::data::{Rows, Task};

/// What a model's errors on held-out rows say about its errors on new ones.
#[derive(Clone, Debug, PartialEq)]
pub enum Calibration {}

impl Calibration {
    /// From the encoded `predictions` of `rows`, by a predictor with `link` that has not seen them.
    /// `None` without rows.
    pub fn fit(
        _task: Task,
        _link: Link,
        _predictions: ArrayView2<f64>,
        _rows: &Rows,
    ) -> Option<Self> {
        todo!()
    }
}
