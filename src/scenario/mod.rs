//! Turn TOML into checked settings, and settings into trials.
