//! Ctrl-C, SIGTERM and SIGHUP.

use crate::event::Cancel;

/// The flag that a signal raises. Until the first call, a signal simply ends the process.
pub fn interrupt() -> Cancel {
    todo!()
}
