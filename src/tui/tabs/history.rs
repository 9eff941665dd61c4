//! The History tab: the runs in the log folder.

use std::path::Path;
use std::time::{Instant, SystemTime};

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::Tab;
use crate::Result;
use crate::event::Status;
use crate::report::export_table;
use crate::run::{Listing, RunFolder, Work};
use crate::tui::app::App;
use crate::tui::canvas::Canvas;
use crate::tui::cursor::Cursor;
use crate::tui::inbox::Outbox;
use crate::tui::keys::Action;
use crate::tui::overlays::{Prompt, Purpose};
use crate::tui::pace::Pace;
use crate::tui::panels::{past_run, past_runs};
use crate::tui::runner::Job;
use crate::tui::shelf::Origin;
use crate::tui::theme;

#[derive(Default)]
pub struct State {
    /// Absent until the folder has been read.
    pub listings: Option<Result<Vec<Listing>>>,
    pub filter: String,
    /// Among the listings that pass the filter.
    pub cursor: Cursor,
    pub details: past_run::State,
    is_busy: bool,
    folder_changed: Option<SystemTime>,
    pace: Pace,
}

impl State {
    /// The runs whose name, title or status holds the filter.
    pub fn visible(&self) -> Vec<&Listing> {
        let filter = self.filter.to_lowercase();
        let passes = |run: &&Listing| {
            let words = || format!("{} {} {:?}", run.folder.name(), run.title, run.status);
            filter.is_empty() || words().to_lowercase().contains(&filter)
        };
        self.listings.iter().flatten().flatten().filter(passes).collect()
    }

    pub fn selected(&self) -> Option<&Listing> {
        self.visible().get(self.cursor.row).copied()
    }

    /// Lists the runs again if one has come or gone, or one is running.
    pub fn refresh_if_stale(&mut self, logs: &Path, outbox: &Outbox) {
        let is_running = self.visible().iter().any(|run| run.status == Status::Running);
        if self.pace.is_ready() && (is_running || changed(logs) != self.folder_changed) {
            self.refresh(logs, outbox);
        }
    }

    pub fn refresh(&mut self, logs: &Path, outbox: &Outbox) {
        if std::mem::replace(&mut self.is_busy, true) {
            return;
        }
        self.folder_changed = changed(logs);
        let (logs, started) = (logs.to_owned(), Instant::now());
        let list = move || RunFolder::list(&logs);
        outbox.spawn(list, move |app, listings| {
            let state = &mut app.history_tab;
            let selected = state.selected().map(|run| run.folder.clone());
            (state.listings, state.is_busy) = (Some(listings), false);
            state.pace = Pace::after(started, 0, 5000);
            // The top row stays on the newest run; any other stays on its own.
            let row = state.visible().iter().position(|run| Some(&run.folder) == selected.as_ref());
            state.cursor.row = row.filter(|_| state.cursor.row > 0).unwrap_or(0);
        });
    }
}

fn changed(folder: &Path) -> Option<SystemTime> {
    folder.metadata().and_then(|folder| folder.modified()).ok()
}

pub fn render(app: &mut App, area: Rect, canvas: &mut Canvas) {
    let Some(selected) = app.history_tab.selected().cloned() else {
        return past_runs::render(app, area, canvas);
    };
    let wanted = app.history_tab.visible().len().min(1000) as u16 + 3;
    let height = wanted.max(area.height / 3).min(area.height - area.height / 5 * 2);
    let [list, details] = Layout::vertical([Length(height), Fill(1)]).areas(area);
    past_runs::render(app, list, canvas);
    past_run::render(&mut app.history_tab.details, &selected, &app.outbox, details, canvas);
}

pub fn act(app: &mut App, action: Action) {
    let state = &mut app.history_tab;
    match (action, state.selected().cloned()) {
        (Action::Move(motion), _) => {
            let len = state.visible().len();
            state.cursor.go(motion, len);
        }
        (Action::Filter, _) => app.overlay = Some(Prompt::open(Purpose::FilterRuns, &state.filter)),
        (Action::Back, _) => state.filter.clear(),
        (Action::ClearMarks, _) => app.runs.clear_marks(),
        (Action::Mark, Some(run)) => app.runs.toggle_mark(run.folder, &app.outbox),
        (Action::Reopen, Some(run)) => {
            select_scenario(app, &run);
            app.show_run(run.folder, &run.scenario);
        }
        (Action::Resume, Some(run)) if run.status == Status::Finished => {
            app.say("That run has finished: there is nothing to resume.", theme::WARNING);
        }
        (Action::Resume, Some(run)) => {
            if run.status != Status::Running {
                select_scenario(app, &run);
            }
            app.submit(Job {
                name: run.scenario,
                tweaks: String::new(),
                work: Work::Resume(run.folder),
            });
        }
        (Action::Export, Some(run)) => {
            let table = past_runs::table(&state.visible());
            app.export(move || Ok(vec![export_table(run.folder.path(), "history", &table)?]));
        }
        _ => {}
    }
}

/// Goes to the Run tab, with the run's own settings ready to change and rerun.
fn select_scenario(app: &mut App, run: &Listing) {
    if let Ok(scenario) = run.folder.scenario() {
        app.shelf.adopt(scenario, Origin::PastRun);
    }
    app.tab = Tab::Run;
}
