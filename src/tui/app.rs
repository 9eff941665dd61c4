//! The dashboard's state, and one frame of it.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style};

use super::canvas::{Canvas, Target};
use super::inbox::{Message, Outbox};
use super::keys::Scope;
use super::overlays::Overlay;
use super::runner::Runner;
use super::runs::Runs;
use super::shelf::Shelf;
use super::tabs::{self, Tab};
use super::{Outcome, panels, theme};
use crate::Result;
use crate::plot::Look;
use crate::run::RunOptions;
use crate::scenario::Entry;

const NOTICE_TIME: Duration = Duration::from_secs(5);

/// A line that takes the place of the hints until the next key, or for a few seconds.
pub struct Notice {
    pub text: String,
    pub style: Style,
    since: Instant,
}

pub struct App {
    pub options: RunOptions,
    pub outbox: Outbox,
    pub shelf: Shelf,
    pub runner: Runner,
    pub runs: Runs,
    pub tab: Tab,
    pub run_tab: tabs::run::State,
    pub compare_tab: tabs::compare::State,
    pub history_tab: tabs::history::State,
    pub log_tab: panels::log::State,
    pub overlay: Option<Overlay>,
    pub notice: Option<Notice>,
    /// Set for the event loop, which owns the terminal.
    pub file_to_edit: Option<PathBuf>,
    /// What the mouse could point at in the last frame.
    pub targets: Vec<(Rect, Target)>,
    pub outcome: Outcome,
    pub is_quitting: bool,
    look: Look,
}

impl App {
    pub fn new(look: Look, options: RunOptions, catalogue: Vec<Entry>, outbox: Outbox) -> Self {
        Self {
            options,
            outbox,
            shelf: Shelf::new(catalogue),
            runner: Runner::default(),
            runs: Runs::default(),
            tab: Tab::Run,
            run_tab: Default::default(),
            compare_tab: Default::default(),
            history_tab: Default::default(),
            log_tab: Default::default(),
            overlay: None,
            notice: None,
            file_to_edit: None,
            targets: Vec::new(),
            outcome: Outcome::default(),
            is_quitting: false,
            look,
        }
    }

    /// Says whether the screen may have changed.
    pub fn handle(&mut self, message: Message) -> bool {
        match message {
            Message::Input(event) => return self.input(&event),
            Message::Interrupt { insistent } => self.interrupt(insistent),
            Message::Apply(change) => change(self),
        }
        true
    }

    /// Looks for changes that send no message, and says whether the screen may have changed.
    pub fn tick(&mut self) -> bool {
        let expired = self.notice.take_if(|notice| notice.since.elapsed() > NOTICE_TIME).is_some();
        if self.tab == Tab::History {
            self.history_tab.refresh_if_stale(&self.options.logs, &self.outbox);
        }
        self.shelf.refresh() || expired || self.runs.any_changing()
    }

    pub fn interrupt(&mut self, insistent: bool) {
        if insistent && self.is_quitting {
            // Dropping the handle would wait for the worker.
            std::mem::forget(self.runner.active.take());
        }
        self.outcome.interrupted = true;
        self.runner.interrupt.cancel();
        self.quit();
    }

    /// The dashboard ends once the run has closed its record.
    pub fn quit(&mut self) {
        self.is_quitting = true;
        self.runner.stop_all();
    }

    pub fn has_ended(&self) -> bool {
        self.is_quitting && self.runner.active.is_none()
    }

    pub fn scope(&self) -> Scope {
        match self.tab {
            Tab::Run if self.run_tab.is_tweaking => Scope::Settings,
            Tab::Run => Scope::Run,
            Tab::Compare => Scope::Compare,
            Tab::History => Scope::History,
            Tab::Log => Scope::Log,
        }
    }

    pub fn say(&mut self, text: impl Into<String>, style: Style) {
        self.notice = Some(Notice { text: text.into(), style, since: Instant::now() });
    }

    /// Shows a success in the last line, and a failure in a box.
    pub fn report(&mut self, outcome: Result<String>) {
        match outcome {
            Ok(text) => self.say(text, theme::GOOD),
            Err(error) => self.overlay = Some(Overlay::Problem(error)),
        }
    }

    pub fn draw(&mut self, frame: &mut Frame) {
        let screen = frame.area();
        let rows = [Constraint::Length(1), Constraint::Fill(1), Constraint::Length(1)];
        let [header, body, footer] = Layout::vertical(rows).areas(screen);
        let mut canvas = Canvas::new(frame.buffer_mut(), self.look);
        panels::header::render(self, header, &mut canvas);
        match self.tab {
            Tab::Run => tabs::run::render(self, body, &mut canvas),
            Tab::Compare => tabs::compare::render(self, body, &mut canvas),
            Tab::History => tabs::history::render(self, body, &mut canvas),
            Tab::Log => tabs::log::render(self, body, &mut canvas),
        }
        panels::footer::render(self, footer, &mut canvas);
        if let Some(overlay) = &mut self.overlay {
            overlay.render(screen, &mut canvas);
        }
        let caret = canvas.caret;
        self.targets = canvas.targets;
        if let Some(caret) = caret {
            frame.set_cursor_position(caret);
        }
        if !self.look.color {
            for cell in &mut frame.buffer_mut().content {
                cell.set_fg(Color::Reset).set_bg(Color::Reset);
            }
        }
    }
}
