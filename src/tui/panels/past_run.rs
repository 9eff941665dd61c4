//! A glance at the run selected in History: its results and, with room, its main figure.

use ratatui::layout::Constraint::Fill;
use ratatui::layout::{Layout, Rect};

use super::{about, table};
use crate::Result;
use crate::plot::Figure;
use crate::report::{self, Comparison, RunState, Table};
use crate::run::{Listing, RunFolder};
use crate::tui::canvas::Canvas;
use crate::tui::cursor::Scroll;
use crate::tui::inbox::Outbox;
use crate::tui::theme;

#[derive(Default)]
pub struct State {
    asked: Option<Listing>,
    is_busy: bool,
    glance: Option<(RunFolder, Result<(Table, Figure)>)>,
}

pub fn render(state: &mut State, run: &Listing, outbox: &Outbox, area: Rect, canvas: &mut Canvas) {
    let stage = |run: &Listing| (run.folder.clone(), run.status, run.finished_trials);
    if !state.is_busy && state.asked.as_ref().map(stage) != Some(stage(run)) {
        (state.asked, state.is_busy) = (Some(run.clone()), true);
        let folder = run.folder.clone();
        let work = move || (folder.clone(), RunState::replay(&folder).map(glance));
        outbox.spawn(work, |app, glance| {
            let state = &mut app.history_tab.details;
            (state.glance, state.is_busy) = (Some(glance), false);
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

fn glance(run: RunState) -> (Table, Figure) {
    let runs = [("", &run)];
    (report::results_table(&runs), Comparison::suited_to(&run).figure(&runs))
}
