//! Training and test rows, with all that is known about them.

use std::sync::Arc;

use ndarray::{Array1, ArrayView2};
use serde::{Deserialize, Serialize};

use super::{Description, Encoding, Rows, Shape, Task, Truth};
use crate::Result;
use crate::event::Score;

/// What the inputs mean, for choosing a plot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Layout {
    Table,
    /// Each row is a grey picture, by rows from the top; encoded inputs run from 0 to 1.
    Pixels {
        width: usize,
        height: usize,
    },
    /// The whole set is one picture. The raw inputs are a pixel's column and its row from the top,
    /// from 0; the raw targets are grey, or red, green and blue, from 0 to 1.
    Picture {
        width: usize,
        height: usize,
    },
}

/// Serialises with postcard as well as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dataset {
    pub train: Arc<Rows>,
    pub test: Arc<Rows>,
    pub encoding: Encoding,
    pub task: Task,
    pub truth: Option<Truth>,
    pub layout: Layout,
    /// Of the encoded rows, in hexadecimal.
    pub hash: String,
    pub description: Description,
}

impl Dataset {
    /// Plain numbers: N × d inputs, where NaN is missing, and N × outputs targets, or a column of
    /// class numbers. Holds out a seeded fifth, as for a table.
    pub fn from_arrays(
        _x: ArrayView2<f64>,
        _y: ArrayView2<f64>,
        _task: Task,
        _seed: u64,
    ) -> Result<Self> {
        todo!()
    }

    /// Of the training rows.
    pub fn shape(&self) -> Shape {
        self.train.shape(self.task)
    }

    /// The same set with at most `max_rows` training and test rows each, spread over them all.
    /// A picture keeps a fixed scatter of its pixels.
    pub fn sample(&self, _max_rows: usize) -> Self {
        todo!()
    }

    /// The rows for the final refit: the training rows, and the test rows if they were held out
    /// of the same file. Rows from a test file never join.
    pub fn all_rows(&self) -> Arc<Rows> {
        todo!()
    }

    /// Whether the test rows were held out of the training file.
    pub fn is_held_out(&self) -> bool {
        todo!()
    }

    /// Scores encoded `predictions` of `rows`, in the targets' own units.
    pub fn score(&self, _predictions: ArrayView2<f64>, _rows: &Rows) -> Score {
        todo!()
    }

    /// Rows by actual class, then by predicted class; `None` for regression.
    pub fn confusion(
        &self,
        _predictions: ArrayView2<f64>,
        _rows: &Rows,
    ) -> Option<Vec<Vec<usize>>> {
        todo!()
    }

    /// The noiseless target at encoded inputs, in the target's units, where it is known.
    pub fn truth_at(&self, _encoded: ArrayView2<f64>) -> Option<Array1<f64>> {
        todo!()
    }

    /// The optimal density |f̂|/‖f̂‖₁ along an input, at `frequencies` in encoded units, where it
    /// is known.
    pub fn optimal_density(&self, _input: usize, _frequencies: &[f64]) -> Option<Vec<f64>> {
        todo!()
    }
}
