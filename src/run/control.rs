//! Stopping and pausing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::event::Cancel;
use crate::{Error, Result};

/// How often a waiting thread looks at the flags.
pub const TICK: Duration = Duration::from_millis(25);

/// The flags that steer one run. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct Control {
    /// The caller's flag, which may outlive the run.
    interrupt: Cancel,
    /// Read between steps, where a trial can be checkpointed.
    stop: Cancel,
    /// Read inside steps; raised when one has outlasted a stop.
    pub abort: Cancel,
    paused: Arc<AtomicBool>,
}

impl Control {
    pub fn new(interrupt: &Cancel) -> Self {
        Self { interrupt: interrupt.clone(), ..Self::default() }
    }

    pub fn stop(&self) {
        self.stop.cancel();
    }

    pub fn is_stopping(&self) -> bool {
        self.stop.is_cancelled() || self.interrupt.is_cancelled()
    }

    pub fn set_paused(&self, paused: bool) {
        self.paused.store(paused, Ordering::Relaxed);
    }

    pub fn is_paused(&self) -> bool {
        self.paused.load(Ordering::Relaxed)
    }

    /// Waits out a pause; [`Error::Cancelled`] once the run is stopping.
    pub fn proceed(&self) -> Result<()> {
        while !self.is_stopping() {
            if !self.is_paused() {
                return Ok(());
            }
            std::thread::sleep(TICK);
        }
        Err(Error::Cancelled)
    }
}
