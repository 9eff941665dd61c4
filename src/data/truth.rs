//! The noiseless function behind generated data.

use serde::{Deserialize, Serialize};

/// A generator's function. Evaluate it through [`super::Dataset::truth_at`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Truth {}
