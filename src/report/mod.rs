//! Fold a run's events into its state, and turn that into tables and figures.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::event::{Event, RunInfo, Settings, Status, Step, TrialInfo, TrialPlan, TrialResult};
use crate::plot::{Figure, Look, Scale};

/// All that is known of a run, live or replayed. Its size does not grow with the steps.
#[derive(Clone, Debug, Default)]
pub struct RunState {
    pub info: RunInfo,
    pub status: Status,
    pub error: Option<String>,
    /// The wall time, once the run has ended.
    pub seconds: Option<f64>,
    /// In the order of `info.trials`.
    pub trials: Vec<TrialState>,
}

#[derive(Clone, Debug, Default)]
pub struct TrialState {
    pub plan: TrialPlan,
    /// Present once the trial has started.
    pub info: Option<TrialInfo>,
    pub last_step: Option<Step>,
    /// Present once the trial has ended.
    pub result: Option<TrialResult>,
    /// Each step that saved a model, rising, and the model's file.
    pub snapshots: Vec<(usize, String)>,
}

/// Something measured of a trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    /// Relative MSE, or the share misclassified.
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

impl Metric {
    pub fn label(self) -> &'static str {
        todo!()
    }

    /// The scale that suits it.
    pub fn scale(self) -> Scale {
        todo!()
    }

    /// `0.0312`, `27%` or `4 s`.
    pub fn format(self, _value: f64) -> String {
        todo!()
    }
}

impl RunState {
    pub fn apply(&mut self, _event: &Event) {
        todo!()
    }

    /// The share of the work done, from 0 to 1; never NaN.
    pub fn progress(&self) -> f64 {
        todo!()
    }

    pub fn seconds_left(&self) -> Option<f64> {
        todo!()
    }

    /// The position in `trials` of the one to watch: the first still running, or else the last begun.
    pub fn current(&self) -> Option<usize> {
        todo!()
    }

    /// The finished trial with the lowest test error.
    pub fn best(&self) -> Option<&TrialState> {
        todo!()
    }

    /// The swept keys, such as `width` and `data.a`.
    pub fn swept_keys(&self) -> Vec<String> {
        todo!()
    }

    /// The metrics that some trial has.
    pub fn metrics(&self) -> Vec<Metric> {
        todo!()
    }
}

impl TrialState {
    /// The model's name and its swept values: `adaptive width=512`.
    pub fn label(&self) -> String {
        todo!()
    }

    /// Absent while the trial waits.
    pub fn status(&self) -> Option<Status> {
        todo!()
    }

    /// Every resolved setting, once the trial has started.
    pub fn settings(&self) -> Option<&Settings> {
        todo!()
    }

    /// The final value, or the latest while the trial runs.
    pub fn value(&self, _metric: Metric) -> Option<f64> {
        todo!()
    }

    /// The value at or before `step`.
    pub fn value_at(&self, _metric: Metric, _step: usize) -> Option<f64> {
        todo!()
    }

    /// The metric's history up to `until` (a step; absent, the latest), on the scale that suits it.
    pub fn sparkline(
        &self,
        _metric: Metric,
        _until: Option<usize>,
        _width: usize,
        _look: Look,
    ) -> String {
        todo!()
    }

    /// The file of the last model saved at or before `step`; with no step, of the latest.
    pub fn model_file(&self, _step: Option<usize>) -> Option<&str> {
        todo!()
    }

    /// Advice when the acceptance rate is stuck near 0 or 1.
    pub fn hint(&self) -> Option<String> {
        todo!()
    }
}

/// A way to look at one fitted model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// One model of a trial with a sample of its data. Loading and making figures take from a few to
/// some hundred milliseconds: do both off the thread that draws, and keep the figures.
pub struct Scene {}

impl Scene {
    /// The trial's model as of `step` (absent, the latest); `None` before its first snapshot.
    pub fn load(
        _run_dir: &Path,
        _trial: &TrialState,
        _step: Option<usize>,
    ) -> Result<Option<Self>> {
        todo!()
    }

    /// The views that suit the data, best first. `Frequencies` and `Amplitudes` come last.
    pub fn views(&self) -> Vec<View> {
        todo!()
    }

    /// The names of the inputs that `Fit` and `Frequencies` can run along.
    pub fn inputs(&self) -> Vec<String> {
        todo!()
    }

    /// `input` is a position in [`Scene::inputs`].
    pub fn figure(&self, _view: View, _input: usize) -> Figure {
        todo!()
    }
}

/// What a comparison runs along.
#[derive(Clone, Debug, PartialEq)]
pub enum Along {
    Step,
    Seconds,
    /// `width`, or any swept key.
    Setting(String),
}

/// A metric against steps, time or a setting, with mean and spread over repeats.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub x: Along,
    pub y: Metric,
    pub x_scale: Scale,
    pub y_scale: Scale,
}

impl Comparison {
    /// The comparison that suits the run's sweep.
    pub fn suited_to(_run: &RunState) -> Self {
        todo!()
    }

    /// Overlays the runs, each under its name. Cheap enough for every frame.
    pub fn figure(&self, _runs: &[(&str, &RunState)]) -> Figure {
        todo!()
    }
}

/// One trial's training and test error against step, over `earlier`'s test error in grey.
pub fn learning_curves(_trial: &TrialState, _earlier: Option<&TrialState>) -> Figure {
    todo!()
}

/// A metric over two swept keys, as a heat map for each model.
pub fn sweep_map(_run: &RunState, _x: &str, _y: &str, _metric: Metric) -> Figure {
    todo!()
}

/// Rows under named columns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cell {
    /// As shown; pass it through [`Look::text`] for a terminal.
    pub text: String,
    /// The exact value, for sorting and CSV. Numbers are aligned right.
    pub number: Option<f64>,
}

impl Table {
    pub fn sort(&mut self, _column: usize, _descending: bool) {
        todo!()
    }

    /// Aligned lines, the header first.
    pub fn to_text(&self, _look: Look) -> String {
        todo!()
    }

    pub fn to_csv(&self) -> String {
        todo!()
    }
}

/// A row for each model and swept setting, with mean and spread over repeats.
pub fn results_table(_runs: &[(&str, &RunState)]) -> Table {
    todo!()
}

/// The settings in which two runs differ: a row each, with a column for each run.
pub fn differences(_first: (&str, &RunState), _second: (&str, &RunState)) -> Table {
    todo!()
}

/// Writes `STEM.svg` and `STEM.csv` into the run's `figures` folder, and gives the first's path.
pub fn export_figure(_run_dir: &Path, _stem: &str, _figure: &Figure) -> Result<PathBuf> {
    todo!()
}

/// Writes `STEM.csv` into the run's `figures` folder, and gives its path.
pub fn export_table(_run_dir: &Path, _stem: &str, _table: &Table) -> Result<PathBuf> {
    todo!()
}

/// Writes `results.csv`, the figures and any fitted picture into the run's folder. Call it when a
/// run ends, however it ends. Gives the figures, the main one first.
pub fn write_report(_run_dir: &Path, _run: &RunState) -> Result<Vec<Figure>> {
    todo!()
}
