//! Fold a run's events into its state, and turn that into tables and figures.
