//! Turn TOML into checked settings, and settings into trials.

mod figure;

use std::path::{Path, PathBuf};

pub use figure::FigureSettings;

use crate::Result;

/// A checked scenario. Errors are `Error::Input` with several lines of plain text: the cause, the
/// line of the file, and the fix.
#[derive(Clone, Debug, PartialEq)]
pub struct Scenario {}

/// A setting as the dashboard lists it.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// As `--set` takes it: `seed`, `data.dim` or `model.NAME.width`.
    pub key: String,
    /// As TOML; empty where the default depends on the data.
    pub value: String,
    /// Whether the scenario leaves it to its default.
    pub is_default: bool,
    /// One sentence on what it does.
    pub help: String,
}

/// A line of the catalogue.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub name: String,
    /// Absent for a built-in scenario.
    pub path: Option<PathBuf>,
    pub scenario: Result<Scenario>,
}

/// The built-in scenarios, `adaptive-fourier` first, then the other files in `./scenarios`. A file
/// there takes the place of the built-in scenario with its name. Reads no data.
pub fn catalogue() -> Vec<Entry> {
    todo!()
}

impl Scenario {
    /// Opens a file, or finds a name in the catalogue.
    pub fn load(_name_or_file: impl AsRef<Path>) -> Result<Self> {
        todo!()
    }

    /// Checks TOML whose paths are relative to `folder`.
    pub fn parse(_name: &str, _text: &str, _folder: &Path) -> Result<Self> {
        todo!()
    }

    /// One `auto` model, named `auto`, on this `[data]` table, such as a `DataSettings`. Its paths
    /// are relative to the current folder.
    pub fn for_data(_name: &str, _data: &impl serde::Serialize) -> Result<Self> {
        todo!()
    }

    pub fn name(&self) -> &str {
        todo!()
    }

    /// The name, where the file gives no title.
    pub fn title(&self) -> &str {
        todo!()
    }

    pub fn description(&self) -> &str {
        todo!()
    }

    pub fn figures(&self) -> &[FigureSettings] {
        todo!()
    }

    pub fn trial_count(&self) -> usize {
        todo!()
    }

    /// The rough length of a run that takes over a minute.
    pub fn long_minutes(&self) -> Option<f64> {
        todo!()
    }

    /// A copy with each `KEY=VALUE` applied, as by `--set`. An empty value restores the default.
    pub fn with_overrides(&self, _overrides: &[impl AsRef<str>]) -> Result<Self> {
        todo!()
    }

    /// A small version that runs in seconds.
    pub fn quick(&self) -> Result<Self> {
        todo!()
    }

    /// Every setting that applies, with its value.
    pub fn settings(&self) -> Vec<Setting> {
        todo!()
    }

    /// The text that the scenario was read from, comments and all, before any override.
    pub fn source(&self) -> &str {
        todo!()
    }

    /// The scenario with its overrides and absolute paths, so that it runs from anywhere.
    pub fn to_toml(&self) -> String {
        todo!()
    }
}
