//! What was understood of the data, for the user to check.

use std::fmt;

use serde::{Deserialize, Serialize};

/// `Display` gives the lines that `rflab fit` prints first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Description {
    /// The file and its format, or the generator.
    pub source: String,
    /// The rows read, before any was left out.
    pub rows: usize,
    pub rows_without_target: usize,
    pub columns: Vec<ColumnSummary>,
    /// The task and the target.
    pub task: String,
    /// Where the test rows come from.
    pub split: String,
    /// Choices that the user may want to overrule, each with the way to do so.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ColumnSummary {
    pub name: String,
    /// "number", "date", "category (3)".
    pub kind: String,
    /// "input", "target", "weight", or why it is left out.
    pub role: String,
    pub missing: usize,
}

impl fmt::Display for Description {
    fn fmt(&self, _f: &mut fmt::Formatter) -> fmt::Result {
        todo!()
    }
}
