//! Parse arguments and pick a command.
//!
//! A command is a clap `Args` and a `run(Args) -> Result<()>`, whose error sets the exit status.

pub mod launch;
pub mod output;
pub mod signals;
