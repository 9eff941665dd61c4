//! The marginal likelihood of a ridge fit, and the λ that it prefers.

use ndarray::{Array1, Array2};

use super::Solution;

/// Random vectors for estimating the trace of an inverse.
pub const PROBES: usize = 32;
/// The most factorisations spent on choosing λ.
pub const ROUNDS: usize = 12;

/// A solution, with samples of its uncertainty.
pub struct Posterior {
    pub solution: Solution,
    /// Columns × probes, each of covariance (SᴴWS + λN·I)⁻¹.
    pub draws: Array2<f64>,
    /// What gives each draw's function a mean of zero.
    pub draw_intercepts: Array1<f64>,
    pub evidence: Evidence,
}

#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    pub lambda: f64,
    /// Σw.
    pub mass: f64,
    pub rows: f64,
    /// The trace of the hat matrix.
    pub freedom: f64,
    pub residual_squares: f64,
    pub amplitude_squares: f64,
}

impl Evidence {
    /// MacKay's update: λN is the noise variance over the amplitudes' variance.
    pub fn next_lambda(&self, most_factor: f64) -> f64 {
        let noise = self.residual_squares.max(0.0) / (self.rows - self.freedom).max(1.0);
        let ratio =
            noise * self.freedom.max(1e-9) / self.amplitude_squares / (self.lambda * self.mass);
        let ratio =
            if ratio.is_nan() { 1.0 } else { ratio.clamp(most_factor.recip(), most_factor) };
        (self.lambda * ratio).clamp(1e-13, 1e6)
    }

    /// The next λ to try, until it has settled.
    pub(super) fn better_lambda(&self) -> Option<f64> {
        Some(self.next_lambda(100.0)).filter(|next| (next / self.lambda).ln().abs() > 0.1)
    }
}
