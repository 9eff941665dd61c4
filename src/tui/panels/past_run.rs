//! A glance at the run selected in History: its results and, with room, its main figure.

use ratatui::layout::Constraint::{Fill, Length};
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
            let table_height = results.rows.len().min(1000) as u16 + 3;
            let [text, drawing] = match area {
                _ if area.width >= 130 => Layout::horizontal([Fill(1), Fill(1)]).areas(area),
                _ if area.height >= table_height + 9 => {
                    Layout::vertical([Length(table_height), Fill(1)]).areas(area)
                }
                _ => [area, Rect::ZERO],
            };
            let inside = canvas.frame(text, &run.title, theme::RULE);
            table::render(&mut Scroll::default(), results, None, inside, canvas);
            canvas.figure(drawing, figure, theme::RULE);
        }
    }
}

fn glance(run: RunState) -> (Table, Figure) {
    let runs = [("", &run)];
    (report::results_table(&runs), Comparison::suited_to(&run).figure(&runs))
}
