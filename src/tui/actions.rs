//! What the keys that work everywhere do. The rest go to the open tab.

use std::path::PathBuf;

use super::app::App;
use super::cursor::next_of;
use super::keys::Action;
use super::overlays::{Browser, Help, Overlay};
use super::runs::OpenRun;
use super::tabs::{self, Tab};
use super::theme;
use crate::Result;

impl App {
    pub fn act(&mut self, action: Action) {
        match action {
            Action::Quit => self.quit(),
            Action::Help => self.overlay = Some(Overlay::Help(Help::new(self.scope()))),
            Action::OpenData => self.overlay = Some(Overlay::Files(Browser::new())),
            Action::Show(tab) => self.show_tab(tab),
            Action::CycleTab(by) => self.show_tab(next_of(&Tab::ALL, &self.tab, by)),
            Action::Stop | Action::StopAll | Action::Pause if self.runner.active.is_none() => {
                self.say("This dashboard is running nothing.", theme::WARNING);
            }
            Action::Stop => self.runner.stop(),
            Action::StopAll => self.runner.stop_all(),
            Action::Pause => self.runner.toggle_pause(),
            _ => match self.tab {
                Tab::Run => tabs::run_actions::act(self, action),
                Tab::Compare => tabs::compare::act(self, action),
                Tab::History => tabs::history::act(self, action),
                Tab::Log => tabs::log::act(self, action),
            },
        }
    }

    pub fn show_tab(&mut self, tab: Tab) {
        self.tab = tab;
        if tab == Tab::History {
            self.history_tab.refresh(&self.options.logs, &self.outbox);
        }
    }

    /// The shown run, or a notice that there is none.
    pub fn require_run(&mut self) -> Option<&OpenRun> {
        if self.runs.shown().is_none() {
            self.say("No run is open: start one, or pick one in History.", theme::WARNING);
        }
        self.runs.shown()
    }

    /// Writes files on another thread, and then says where they are.
    pub fn export(&mut self, write: impl FnOnce() -> Result<Vec<PathBuf>> + Send + 'static) {
        self.outbox.spawn(write, |app, written| {
            app.report(written.map(|files| {
                let Some(file) = files.first() else {
                    return "There is nothing to export yet.".to_owned();
                };
                let more = if files.len() > 1 {
                    format!(" and {} more", files.len() - 1)
                } else {
                    String::new()
                };
                let (name, folder) =
                    (file.file_name().unwrap_or_default(), file.parent().unwrap_or(file));
                format!("Wrote {}{more} in {}", name.display(), folder.display())
            }));
        });
    }
}

/// A file name's stem, from any words: `Fit along x1` gives `fit-along-x1`.
pub fn stem(words: &str) -> String {
    let words = words.split(|letter: char| !letter.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).take(12).collect();
    words.join("-").to_lowercase().chars().take(100).collect()
}
