//! `rflab resume`: finish a run that stopped.

use super::launch::{LogsArg, ViewArgs};
use crate::Result;
use crate::run::{RunFolder, Work};

/// Go on with a run that was interrupted, killed or failed, from its last checkpoints
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A run folder, a unique prefix of its name, or `last`
    run: String,
    #[command(flatten)]
    view: ViewArgs,
    #[command(flatten)]
    logs: LogsArg,
}

pub fn run(args: &Args) -> Result<()> {
    let folder = RunFolder::find(&args.logs.logs, &args.run)?;
    args.view.headless(Work::Resume(folder))?.outcome()
}
