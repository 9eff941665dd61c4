//! `rflab data`: fetch public data sets, and write generated ones.

use crate::Result;
use crate::event::Cancel;

/// Fetch or write data sets
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: &Args, _cancel: &Cancel) -> Result<()> {
    todo!()
}
