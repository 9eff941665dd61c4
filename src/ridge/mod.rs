//! Given frequencies, solve for amplitudes.
