//! Turn TOML into checked settings, and settings into trials.

mod catalogue;
mod checked;
mod fault;
mod figure;
mod listing;
mod overrides;
mod quick;
mod schema;
mod section;
mod trials;

use std::path::{Path, PathBuf};

pub use catalogue::{Entry, catalogue};
pub use figure::{FigureSettings, Metric, View};
pub use listing::Setting;
pub use schema::json_schema;
use toml::{Table, Value};
pub use trials::{Trial, is_generated};

use self::checked::Checked;
use self::fault::Origin;
use crate::{Error, Result};

/// The version of the scenario format.
const FORMAT_VERSION: u32 = 1;

/// A checked scenario. Errors are `Error::Input` with several lines of plain text: the cause, the
/// line of the file, and the fix.
#[derive(Clone, Debug, PartialEq)]
pub struct Scenario {
    name: String,
    origin: Origin,
    /// What relative paths start from.
    folder: PathBuf,
    /// The file's tables after any overrides, with absolute paths.
    document: Table,
    checked: Checked,
}

impl Scenario {
    /// Checks TOML whose paths are relative to `folder`.
    pub fn parse(name: &str, text: &str, folder: &Path) -> Result<Self> {
        Self::from_origin(name, Origin::new(name, text), folder)
    }

    fn from_origin(name: &str, origin: Origin, folder: &Path) -> Result<Self> {
        let mut document = origin.parse()?;
        if let Some(Value::Table(data)) = document.get_mut("data") {
            data.iter_mut().for_each(|(key, value)| overrides::resolve_path(key, value, folder));
        }
        let checked = Checked::new(&document).map_err(|fault| origin.explain(&fault))?;
        Ok(Self { name: name.to_owned(), origin, folder: folder.to_owned(), document, checked })
    }

    /// One `auto` model, named `auto`, on this `[data]` table, such as a `DataSettings`. Its paths
    /// are relative to the current folder.
    pub fn for_data(name: &str, data: &impl serde::Serialize) -> Result<Self> {
        let data = toml::to_string(data).map_err(Error::input)?;
        let text = format!("[data]\n{data}\n[[model]]\nmethod = \"auto\"\n");
        Self::parse(name, &text, Path::new("."))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name, where the file gives no title.
    pub fn title(&self) -> &str {
        self.checked.header.title.as_deref().unwrap_or(&self.name)
    }

    pub fn description(&self) -> &str {
        self.checked.header.description.as_deref().unwrap_or_default().trim()
    }

    /// The seed of the first repeat.
    pub fn seed(&self) -> u64 {
        self.checked.seeds[0]
    }

    pub fn figures(&self) -> &[FigureSettings] {
        &self.checked.figures
    }

    /// The text that the scenario was read from, comments and all, before any override.
    pub fn source(&self) -> &str {
        &self.origin.text
    }

    /// The scenario with its overrides and absolute paths, so that it runs from anywhere.
    pub fn to_toml(&self) -> String {
        let mut document = Table::new();
        document.insert("format_version".into(), FORMAT_VERSION.into());
        document.insert("title".into(), self.title().into());
        document.insert("seed".into(), (self.seed() as i64).into());
        document.extend(self.document.clone());
        document.to_string()
    }
}
