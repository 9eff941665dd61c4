//! The training loop, the clock and the run's record on disk.
