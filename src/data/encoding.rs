//! The map between a table's own columns and the numbers that methods see.

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::Task;

/// encoded = (raw − centre) / scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scaling {
    pub centre: f64,
    pub scale: f64,
}

impl Scaling {
    pub const NONE: Self = Self { centre: 0.0, scale: 1.0 };

    pub fn encode(self, raw: f64) -> f64 {
        (raw - self.centre) / self.scale
    }

    pub fn decode(self, encoded: f64) -> f64 {
        encoded * self.scale + self.centre
    }
}

/// How one column becomes encoded inputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Coding {
    /// One input; `fill` stands in for a missing value.
    Number { fill: f64, scaling: Scaling },
    /// The same, on days since 1970.
    Date { fill: f64, scaling: Scaling },
    /// One input for each level, 1 at the row's own. An unseen level gets each level's share.
    Category { levels: Vec<String>, shares: Vec<f64> },
}

/// A column that the model reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    /// In the training table, from 0.
    pub position: usize,
    pub coding: Coding,
}

/// What the model predicts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    Numbers { names: Vec<String>, scalings: Vec<Scaling> },
    Classes { name: String, labels: Vec<String> },
}

/// One encoded input, for labelling plots in the data's units.
#[derive(Clone, Debug, PartialEq)]
pub struct EncodedAxis {
    /// "age", or "island=Dream".
    pub name: String,
    pub scaling: Scaling,
    /// Its index in [`Encoding::inputs`].
    pub input: usize,
    pub one_hot: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encoding {
    pub inputs: Vec<Input>,
    pub target: Target,
}

impl Encoding {
    /// The number of encoded inputs.
    pub fn dim(&self) -> usize {
        todo!()
    }

    /// The number of encoded outputs: targets, or classes.
    pub fn outputs(&self) -> usize {
        todo!()
    }

    pub fn task(&self) -> Task {
        todo!()
    }

    /// One for each encoded input.
    pub fn axes(&self) -> Vec<EncodedAxis> {
        todo!()
    }

    /// The encoded inputs of each of [`Self::inputs`]: shuffle these together to weigh an input.
    pub fn groups(&self) -> Vec<std::ops::Range<usize>> {
        todo!()
    }

    pub fn target_names(&self) -> Vec<&str> {
        todo!()
    }

    /// Empty for regression.
    pub fn class_labels(&self) -> &[String] {
        todo!()
    }

    /// Encoded outputs in the targets' units. Class scores stay as they are.
    pub fn decode_targets(&self, _encoded: ArrayView2<f64>) -> Array2<f64> {
        todo!()
    }
}
