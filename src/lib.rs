//! A laboratory for random-feature learning.

pub mod cli;
pub mod data;
mod error;
pub mod event;
pub mod features;
pub mod headless;
pub mod methods;
pub mod model;
pub mod plot;
pub mod report;
pub mod ridge;
pub mod run;
pub mod scenario;
pub mod tui;

pub use error::{Error, Result, SettingError};
