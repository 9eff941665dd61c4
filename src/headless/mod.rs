//! Show a run without the dashboard.
