//! Which steps are scored, and which leave a snapshot. Neither choice reads a clock.

use serde::{Deserialize, Serialize};

/// What all of a run's snapshots may take.
const SNAPSHOT_BYTES: usize = 100_000_000;
/// The least that a snapshot is charged, which bounds the number of files too.
const LEAST_CHARGE: usize = 32_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Thinning {
    last_scored: usize,
    /// This trial's part of [`SNAPSHOT_BYTES`].
    share: usize,
    spent: usize,
    last_charge: usize,
}

impl Thinning {
    /// For one of `trials` trials.
    pub fn new(trials: usize) -> Self {
        let share = SNAPSHOT_BYTES / trials.max(1);
        Self { last_scored: 0, share, spent: 0, last_charge: LEAST_CHARGE }
    }

    /// Whether to score a fresh model: every one at first, and at least every hundredth step later.
    pub fn admit_score(&mut self, step: usize, steps: usize) -> bool {
        let stride = (self.last_scored / 16).min(steps / 200).min(100);
        let due = step >= self.last_scored + stride;
        if due {
            self.last_scored = step;
        }
        due
    }

    /// Whether there is room for a snapshot of the last one's size. The share is released as the
    /// square root of the progress, since a fit changes fastest at its start.
    pub fn wants_snapshot(&self, step: usize, steps: usize) -> bool {
        let progress = (step as f64 / steps as f64).min(1.0);
        let released = if self.spent == 0 { 1.0 } else { 0.1 + 0.9 * progress.sqrt() };
        (self.spent + self.last_charge) as f64 <= released * self.share as f64
    }

    /// Charges for a snapshot, if it fits.
    pub fn admit_snapshot(&mut self, bytes: usize) -> bool {
        self.last_charge = bytes.max(LEAST_CHARGE);
        let fits = self.spent + self.last_charge <= self.share;
        if fits {
            self.spent += self.last_charge;
        }
        fits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_trials_are_scored_at_every_step_and_long_ones_thinly() {
        let scored = |steps| {
            let mut thinning = Thinning::new(1);
            (1..=steps).filter(|&step| thinning.admit_score(step, steps)).count()
        };
        assert_eq!(scored(300), 300);
        assert!((10_000..10_100).contains(&scored(1_000_000)));
    }

    #[test]
    fn snapshots_start_at_once_reach_the_end_and_stay_within_the_budget() {
        for (trials, bytes, steps) in [(1, 100, 100_000), (6, 20_000, 3000), (4, 2_000_000, 100)] {
            let mut thinning = Thinning::new(trials);
            let saved: Vec<_> = (1..=steps)
                .filter(|&step| {
                    thinning.wants_snapshot(step, steps) && thinning.admit_snapshot(bytes)
                })
                .collect();
            assert_eq!(saved[0], 1);
            assert!(saved[saved.len() - 1] > steps * 3 / 4);
            assert!(saved.len() * bytes * trials <= SNAPSHOT_BYTES);
        }
    }
}
