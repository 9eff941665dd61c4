//! The figures that a scenario asks for.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One `[[figure]]` table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FigureSettings {
    /// The heading of the figure.
    pub title: Option<String>,
    /// The horizontal axis: `step`, `seconds` or a swept key.
    pub x: Option<String>,
    /// The vertical axis: a result, such as `test_relative_mse`.
    pub y: Option<String>,
    /// Whether the horizontal axis is logarithmic.
    pub log_x: Option<bool>,
    /// Whether the vertical axis is logarithmic.
    pub log_y: Option<bool>,
    /// The slope of a reference line on log-log axes: -1 draws 1/x.
    pub slope: Option<f64>,
}
