//! `rflab init`: a starter scenario.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use super::output::{TEXT, print};
use crate::{Error, Result};

/// Write a commented starter scenario
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The file to write, which must not exist
    #[arg(default_value = "scenarios/starter.toml")]
    file: PathBuf,
}

pub fn run(Args { file }: &Args) -> Result<()> {
    let name = file.to_string_lossy();
    let folder = file.parent().map_or(Ok(()), fs::create_dir_all);
    folder
        .and_then(|()| File::create_new(file)?.write_all(include_bytes!("starter.toml")))
        .map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => {
                Error::input(format!("{name} already exists; name another file: rflab init FILE"))
            }
            _ => Error::input(format!("cannot write {name}: {error}")),
        })?;
    let quoted = shlex::try_quote(&name).map_err(Error::input)?;
    print(TEXT.text(&format!("Wrote {name}. Run it with: rflab --scenario {quoted}")))
}
