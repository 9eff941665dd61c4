//! Writing to standard output, which may be closed or full.

use std::fmt::Display;

use crate::Result;

/// Prints a line. A closed pipe is no error.
pub fn print(_text: impl Display) -> Result<()> {
    todo!()
}
