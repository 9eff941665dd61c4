//! Writing to standard output and error, which may be closed or full.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use crate::plot::Look;
use crate::{Error, Result};

/// Leaves text as it is, but for the characters that would steer a terminal.
pub const TEXT: Look = Look { color: false, ascii: false };

/// Prints a line. A closed pipe is no error.
pub fn print(text: impl Display) -> Result<()> {
    match writeln!(io::stdout().lock(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::failed(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Tells the user why the command ended. Messages quote files, so they are made safe first.
pub fn report(error: &Error) {
    let lines: Vec<_> = error.to_string().lines().map(|line| TEXT.text(line)).collect();
    let mark = if *error == Error::Cancelled { "" } else { "error: " };
    // With standard error gone there is nobody to tell.
    let _ = writeln!(io::stderr(), "{mark}{}", lines.join("\n"));
}
