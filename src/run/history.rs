//! Listing and finding past runs.

use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::folder::{EVENTS, STATUS, unreadable};
use super::{RunFolder, Summary};
use crate::event::Status;
use crate::{Error, Result};

/// A line of the history. It has a small file of its own, since a sweep's summary is large.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Listing {
    #[serde(skip)]
    pub folder: RunFolder,
    pub format_version: u32,
    pub scenario: String,
    pub title: String,
    /// RFC 3339.
    pub started: String,
    /// Never `Running` once the writer has died.
    pub status: Status,
    pub seconds: f64,
    pub planned_trials: usize,
    pub finished_trials: usize,
    pub best_relative_mse: Option<f64>,
    pub best_accuracy: Option<f64>,
}

impl Listing {
    pub(super) fn of(summary: &Summary) -> Self {
        let best = summary.best();
        Self {
            folder: RunFolder { path: summary.run_dir.clone() },
            format_version: summary.format_version,
            scenario: summary.scenario.clone(),
            title: summary.title.clone(),
            started: summary.started.clone(),
            status: summary.status,
            seconds: summary.seconds,
            planned_trials: summary.planned_trials,
            finished_trials: summary.with_status(Status::Finished).count(),
            best_relative_mse: best.and_then(|trial| trial.test_relative_mse),
            best_accuracy: best.and_then(|trial| trial.test_accuracy),
        }
    }
}

impl RunFolder {
    /// The run in this very folder.
    pub fn open(path: &Path) -> Result<Self> {
        if !path.join(EVENTS).is_file() {
            return Err(Error::input(format!(
                "{} is not a run folder: it has no {EVENTS}",
                path.display()
            )));
        }
        Ok(Self { path: path.to_owned() })
    }

    /// `run` is a folder, a unique prefix of a name in `logs`, or `last`.
    pub fn find(logs: &Path, run: &str) -> Result<Self> {
        if run == "last" {
            let newest = Self::list(logs)?.into_iter().next().map(|listing| listing.folder);
            let logs = logs.display();
            return newest.ok_or_else(|| {
                Error::input(format!("{logs} holds no runs; give their folder with --logs"))
            });
        }
        if let Ok(folder) = Self::open(Path::new(run)).or_else(|_| Self::open(&logs.join(run))) {
            return Ok(folder);
        }
        let mut matches = Self::all_in(logs)?;
        matches
            .retain(|folder| folder.name().starts_with(run) && folder.path.join(EVENTS).is_file());
        matches.sort_by(|a, b| b.path.cmp(&a.path));
        match &matches[..] {
            [only] => Ok(only.clone()),
            [] if Path::new(run).exists() => Self::open(Path::new(run)),
            [] => Err(Error::input(format!(
                "no run in {} starts with `{run}`; `rflab runs` lists them",
                logs.display()
            ))),
            several => {
                let names: Vec<_> = several.iter().take(5).map(Self::name).collect();
                let (count, names) = (several.len(), names.join(", "));
                Err(Error::input(format!(
                    "`{run}` is ambiguous: {count} runs start with it, such as {names}"
                )))
            }
        }
    }

    /// The runs in `logs`, newest first; none if it does not exist.
    pub fn list(logs: &Path) -> Result<Vec<Listing>> {
        let mut listings: Vec<_> =
            Self::all_in(logs)?.into_iter().filter_map(Self::listing).collect();
        listings.sort_by(|a, b| (&b.started, &b.folder.path).cmp(&(&a.started, &a.folder.path)));
        Ok(listings)
    }

    /// A run that cannot be read is listed as failed, and opening it says why.
    fn listing(self) -> Option<Listing> {
        let listing = self
            .read_json(STATUS, |listing: &mut Listing| &mut listing.status)
            .ok()
            .or_else(|| {
                let unreadable = Listing {
                    title: "unreadable".to_owned(),
                    status: Status::Failed,
                    ..Listing::default()
                };
                self.path.join(EVENTS).is_file().then_some(unreadable)
            })?;
        Some(Listing { folder: self, ..listing })
    }

    fn all_in(logs: &Path) -> Result<Vec<Self>> {
        let entries = match std::fs::read_dir(logs) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(|error| unreadable(logs, error))?,
        };
        let folders = entries.flatten().map(|entry| Self { path: entry.path() });
        Ok(folders.filter(|folder| !folder.name().starts_with('.')).collect())
    }
}
