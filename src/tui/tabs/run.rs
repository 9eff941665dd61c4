//! The Run tab: scenarios and their settings beside the shown run.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use crate::report::TrialState;
use crate::tui::app::App;
use crate::tui::canvas::Canvas;
use crate::tui::cursor::Cursor;
use crate::tui::painter::{Arrangement, Painter};
use crate::tui::panels::{about, alert, figures, log, metrics, scenarios, settings, trials};
use crate::tui::runs::{OpenRun, Runs};

#[derive(Default)]
pub struct State {
    /// Whether the keys go to the settings, not to the scenarios.
    pub is_tweaking: bool,
    /// Whether the selection has moved since a run was shown.
    pub is_browsing: bool,
    pub is_zoomed: bool,
    /// The position of the trial to show; absent, the one in progress.
    pub trial: Option<usize>,
    /// The step to show; absent, the latest.
    pub step: Option<usize>,
    pub arrangement: Arrangement,
    pub painter: Painter,
    pub settings: settings::State,
    pub log_tail: log::State,
    trials: Cursor,
}

/// The trial that the panels show.
#[derive(Clone, Copy)]
pub struct Watched<'a> {
    pub run: &'a OpenRun,
    pub position: usize,
    pub trial: &'a TrialState,
    /// The same trial in the run before.
    pub earlier: Option<&'a TrialState>,
    pub step: Option<usize>,
}

impl State {
    pub fn watched<'a>(&self, runs: &'a Runs) -> Option<Watched<'a>> {
        let run = runs.shown()?;
        let position = self.trial.or_else(|| run.state.current()).unwrap_or(0);
        let (trial, earlier) = (run.state.trials.get(position)?, runs.earlier_trial(position));
        Some(Watched { run, position, trial, earlier, step: self.step })
    }

    pub fn watch(&mut self, trial: usize) {
        (self.trial, self.step) = (Some(trial), None);
    }

    pub fn follow(&mut self) {
        (self.trial, self.step, self.is_browsing) = (None, None, false);
        self.painter.hurry();
    }

    pub fn forget_figures(&mut self) {
        (self.arrangement, self.painter.painting) = (Arrangement::default(), None);
    }
}

pub fn render(app: &mut App, area: Rect, canvas: &mut Canvas) {
    let has_sidebar = !app.run_tab.is_zoomed || app.runs.shown().is_none();
    let width = if has_sidebar { (area.width / 5).clamp(24, 38).min(area.width / 2) } else { 0 };
    let [sidebar, stage] = Layout::horizontal([Length(width), Fill(1)]).areas(area);
    if has_sidebar {
        render_sidebar(app, sidebar, canvas);
    }
    let selected = app.shelf.selected();
    let shows_run = app.runs.shown().is_some_and(|run| {
        let is_other = selected.is_some_and(|item| item.entry.name != run.state.info.scenario);
        run.is_live || !(app.run_tab.is_browsing && is_other)
    });
    match selected.and_then(|item| item.problem()) {
        Some(problem) => about::render_problem(problem, stage, canvas),
        None if shows_run => render_run(app, stage, canvas),
        None => about::render(selected, stage, canvas),
    }
}

fn render_sidebar(app: &mut App, area: Rect, canvas: &mut Canvas) {
    let is_tweaking = app.run_tab.is_tweaking;
    let share = if is_tweaking && area.height < 40 { area.height / 4 } else { area.height / 2 };
    let height = (app.shelf.visible().len().clamp(1, 1000) as u16 + 2).min(share);
    let [top, bottom] = Layout::vertical([Length(height), Fill(1)]).areas(area);
    scenarios::render(&mut app.shelf, &app.runner, !is_tweaking, top, canvas);
    settings::render(&mut app.run_tab.settings, app.shelf.selected(), is_tweaking, bottom, canvas);
}

fn render_run(app: &mut App, area: Rect, canvas: &mut Canvas) {
    let App { run_tab: state, runs, outbox, .. } = app;
    let Some(watched) = state.watched(runs) else {
        return about::render_unstarted(runs.shown(), area, canvas);
    };
    if state.is_zoomed {
        return figures::render(state, watched, outbox, area, canvas);
    }
    let alert = alert::Alert::of(watched);
    let alert_height = alert.as_ref().map_or(0, |alert| alert.height(area.width));
    let is_roomy = area.height >= 30 && area.width >= 90;
    let has_tail = is_roomy || alert.is_none() && !figures::wants_height(state);
    let tail_height = if has_tail { (area.height / 5).clamp(3, 12) } else { 0 };
    let rows =
        [Fill(1), Length(metrics::height(watched)), Length(alert_height), Length(tail_height)];
    let [top, middle, warning, mut tail] = Layout::vertical(rows).areas(area);
    figures::render(state, watched, outbox, top, canvas);
    metrics::render(watched, middle, canvas);
    if let Some(alert) = alert {
        alert.render(warning, canvas);
    }
    if is_roomy && watched.run.state.trials.len() > 1 {
        let [left, right] = Layout::horizontal([Fill(2), Fill(3)]).areas(tail);
        trials::render(&mut state.trials, watched, left, canvas);
        tail = right;
    }
    log::render(
        &mut state.log_tail,
        |app| &mut app.run_tab.log_tail,
        watched.run,
        outbox,
        tail,
        canvas,
    );
}
