//! The options of a run, and showing one headless or in the dashboard.

use std::path::PathBuf;

use crate::Result;
use crate::run::{RunOptions, Summary};
use crate::scenario::Scenario;

/// Where run folders are kept.
#[derive(Clone, Debug, clap::Args)]
pub struct LogsArg {
    /// The folder that holds the runs
    #[arg(long, value_name = "DIR", default_value = "logs")]
    pub logs: PathBuf,
}

/// The options of a run.
#[derive(Clone, Debug, clap::Args)]
pub struct RunArgs {
    /// Print the summary as JSON
    #[arg(long)]
    pub json: bool,
    /// Run without the dashboard
    #[arg(long)]
    pub no_tui: bool,
    /// Draw in plain ASCII
    #[arg(long)]
    pub ascii: bool,
    #[command(flatten)]
    pub logs: LogsArg,
    /// The number of threads [default: every CPU allotted]
    #[arg(long, value_name = "N")]
    pub threads: Option<usize>,
}

impl RunArgs {
    /// Applies `--quick`, then `--set`.
    pub fn apply(&self, _scenario: Scenario) -> Result<Scenario> {
        todo!()
    }

    /// Refuses a device that this build lacks.
    pub fn options(&self) -> Result<RunOptions> {
        todo!()
    }

    /// Whether the run is shown in the dashboard.
    pub fn wants_dashboard(&self) -> bool {
        todo!()
    }
}

/// Runs a scenario as it is, headless or in the dashboard, and prints its results.
/// Failed trials and an interrupt still give a summary: end with [`Summary::outcome`].
pub fn launch(_scenario: Scenario, _args: &RunArgs) -> Result<Summary> {
    todo!()
}
