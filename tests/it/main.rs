//! Tests that use rflab from outside, in one binary so that they link once.

mod clusters;
mod commands;
mod resume;
mod runs;
mod scenarios;
mod support;

mod dashboard;
mod terminal;
