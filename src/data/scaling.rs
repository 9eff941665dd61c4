//! Standardising one column.

use serde::{Deserialize, Serialize};

/// encoded = (raw − centre) / scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scaling {
    pub centre: f64,
    pub scale: f64,
}

impl Scaling {
    pub const NONE: Self = Self { centre: 0.0, scale: 1.0 };

    /// The mean and deviation of the values that are not NaN, and whether they vary by more than
    /// their own rounding error. Values that do not are only centred.
    pub(super) fn fit(values: impl Iterator<Item = f64> + Clone) -> (Self, bool) {
        let values = values.filter(|value| !value.is_nan());
        let (count, low, high) =
            values.clone().fold((0, f64::MAX, f64::MIN), |(n, low, high), v| {
                (n + 1usize, if v < low { v } else { low }, if v > high { v } else { high })
            });
        let (middle, reach) = (low / 2.0 + high / 2.0, high / 2.0 - low / 2.0);
        if reach <= (2.0 * f64::EPSILON * middle.abs()).max(f64::MIN_POSITIVE) {
            return (Self { centre: middle, scale: 1.0 }, false);
        }
        // Mapped to [−1, 1], the squares neither overflow nor cancel, whatever the units.
        let units = values.map(|value| (value - middle) / reach);
        let (sum, squares) = units.fold((0.0, 0.0), |(sum, squares), u| (sum + u, squares + u * u));
        let mean = sum / count as f64;
        let variance = (squares / count as f64 - mean * mean).max(f64::EPSILON);
        (Self { centre: middle + mean * reach, scale: variance.sqrt() * reach }, true)
    }

    pub fn encode(self, raw: f64) -> f64 {
        (raw - self.centre) / self.scale
    }

    pub fn decode(self, encoded: f64) -> f64 {
        encoded * self.scale + self.centre
    }
}
