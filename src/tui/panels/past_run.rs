//! A glance at the run selected in History: its results and, with room, its main figure.

use ratatui::layout::Constraint::Fill;
use ratatui::layout::{Layout, Rect};

use super::{about, table};
use crate::Result;
use crate::event::Cancel;
use crate::plot::Figure;
use crate::report::{self, Comparison, RunState, Table};
use crate::run::{Listing, RunFolder};
use crate::tui::canvas::Canvas;
use crate::tui::cursor::Scroll;
use crate::tui::inbox::Outbox;
use crate::tui::theme;

#[derive(Default)]
pub struct State {
    /// The run last asked for, and the flag that gives up reading it.
    asked: Option<(Listing, Cancel)>,
    glance: Option<(RunFolder, Result<(Table, Figure)>)>,
}

pub fn render(state: &mut State, run: &Listing, outbox: &Outbox, area: Rect, canvas: &mut Canvas) {
    let is_same = |(old, _): &(Listing, Cancel)| {
        (&old.folder, old.status, old.finished_trials)
            == (&run.folder, run.status, run.finished_trials)
    };
    if !state.asked.as_ref().is_some_and(is_same) {
        let (folder, stop) = (run.folder.clone(), Cancel::default());
        if let Some((_, outdated)) = state.asked.replace((run.clone(), stop.clone())) {
            outdated.cancel();
        }
        let work = move || (glance(&folder, &stop), folder, stop);
        outbox.spawn(work, |app, (glance, folder, stop)| {
            if !stop.is_cancelled() {
                app.history_tab.details.glance = Some((folder, glance));
            }
        });
    }
    match state.glance.as_ref().filter(|(folder, _)| *folder == run.folder) {
        None => about::render_note(&run.title, "Reading…", theme::RULE, area, canvas),
        Some((_, Err(error))) => {
            about::render_note(&run.title, &error.to_string(), theme::BAD, area, canvas)
        }
        Some((_, Ok((results, figure)))) => {
            let has_room = area.width >= 130;
            let [left, right] = Layout::horizontal([Fill(1), Fill(has_room.into())]).areas(area);
            let inside = canvas.frame(if has_room { left } else { area }, &run.title, theme::RULE);
            table::render(&mut Scroll::default(), results, None, inside, canvas);
            if has_room {
                canvas.figure(right, figure, theme::RULE);
            }
        }
    }
}

fn glance(folder: &RunFolder, stop: &Cancel) -> Result<(Table, Figure)> {
    let mut state = RunState::default();
    for event in folder.events()? {
        stop.check()?;
        state.apply(&event?);
    }
    let runs = [("", &state)];
    Ok((report::results_table(&runs), Comparison::suited_to(&state).figure(&runs)))
}
