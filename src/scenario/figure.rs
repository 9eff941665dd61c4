//! The figures that a scenario asks for.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Something measured of a trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    /// Relative MSE, or the share misclassified.
    #[serde(alias = "test_relative_mse")]
    TestError,
    TrainError,
    TestMse,
    TrainMse,
    TestAccuracy,
    Acceptance,
    EffectiveSamples,
    Seconds,
    KernelError,
}

/// A way to look at one fitted model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum View {
    /// Data, model and true function along one input: a slice when there are more.
    Fit,
    /// Heat maps of model and target over two inputs.
    Surface,
    PredictedVsActual,
    Confusion,
    Misread,
    Picture,
    Frequencies,
    Amplitudes,
}

/// One `[[figure]]` table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FigureSettings {
    /// The heading of the figure. Default: what it shows.
    pub title: Option<String>,
    /// The horizontal axis: "step", "seconds" or a swept key, such as "width" or "data.a".
    /// Default: a swept key, or else "step".
    pub x: Option<String>,
    /// What is measured. Default: "test_error", the relative MSE or the share misclassified.
    pub y: Option<Metric>,
    /// A second swept key, which makes the figure a heat map of `y` over both.
    pub against: Option<String>,
    /// A panel for each value of these swept keys; "model" gives one for each model.
    pub panels: Vec<String>,
    /// Show each trial's fitted model, a panel each, in place of a curve.
    pub view: Option<View>,
    /// The number of panels in a row. Default: 3.
    pub columns: Option<usize>,
    /// Whether the horizontal axis is logarithmic. Default: true for a sweep over a factor of 4 or more.
    pub log_x: Option<bool>,
    /// Whether the vertical axis is logarithmic. Default: true for errors and times.
    pub log_y: Option<bool>,
    /// On log-log axes, give each line's fitted slope, beside a line of this slope: -1 draws 1/x.
    pub slope: Option<f64>,
}
