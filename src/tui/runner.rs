//! The run in progress, and those that wait for it.

use std::collections::VecDeque;

use super::inbox::{Message, Outbox};
use crate::event::Cancel;
use crate::report::{self, RunState};
use crate::run::{self, RunHandle, Update, Work};

pub struct Job {
    /// The scenario's name.
    pub name: String,
    /// The settings that were changed for it.
    pub tweaks: String,
    pub work: Work,
}

pub struct Active {
    pub name: String,
    pub tweaks: String,
    /// Whether it takes the screen even from a past run.
    pub takes_screen: bool,
    /// Whether its data is loaded and its folder exists.
    pub has_folder: bool,
    pub is_stopping: bool,
    pub handle: RunHandle,
}

#[derive(Default)]
pub struct Runner {
    pub active: Option<Active>,
    pub queue: VecDeque<Job>,
    /// Raised by Ctrl-C or a signal.
    pub interrupt: Cancel,
}

impl Runner {
    /// Starts the first job in the queue, unless one is running.
    pub fn advance(&mut self, takes_screen: bool, outbox: &Outbox) {
        if self.active.is_none()
            && let Some(Job { name, tweaks, work }) = self.queue.pop_front()
        {
            let handle =
                run::start(work, &self.interrupt, watcher(outbox.clone(), self.interrupt.clone()));
            let (has_folder, is_stopping) = (false, false);
            self.active =
                Some(Active { name, tweaks, takes_screen, has_folder, is_stopping, handle });
        }
    }

    pub fn stop(&mut self) {
        if let Some(active) = &mut self.active {
            active.is_stopping = true;
            active.handle.stop();
        }
    }

    pub fn stop_all(&mut self) {
        self.queue.clear();
        self.stop();
    }

    pub fn toggle_pause(&self) {
        match &self.active {
            Some(active) if active.handle.is_paused() => active.handle.resume(),
            Some(active) => active.handle.pause(),
            None => {}
        }
    }

    /// Where a scenario stands in the queue, from 0.
    pub fn place(&self, name: &str) -> Option<usize> {
        self.queue.iter().position(|job| job.name == name)
    }
}

/// Runs on the worker, so that the figures are written even when the screen has gone.
fn watcher(outbox: Outbox, interrupt: Cancel) -> impl FnMut(Update) + Send + 'static {
    let mut state = RunState::default();
    move |update| match update {
        Update::Opened(folder) => outbox.send(Message::apply(|app| app.run_opened(folder))),
        Update::Event(event) => state.apply(&event),
        Update::Closed(summary) => {
            let report = summary.as_ref().map(|summary| {
                report::finish_report(
                    summary.run_dir.clone(),
                    std::mem::take(&mut state),
                    &interrupt,
                )
            });
            let report_error = report.ok().and_then(Result::err);
            outbox.send(Message::apply(|app| app.run_closed(summary, report_error)));
        }
    }
}
