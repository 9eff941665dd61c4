//! `rflab predict`: a model and a table in, CSV out.

use std::path::PathBuf;

use crate::Result;
use crate::event::Cancel;

/// Predict each row of a table, as CSV on standard output
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A model file
    model: PathBuf,
    /// A table with the model's input columns; "-" is standard input
    file: PathBuf,
}

pub fn run(_args: &Args, _cancel: &Cancel) -> Result<()> {
    todo!()
}
