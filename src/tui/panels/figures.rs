//! The watched trial's figures, as many as fit.

use std::borrow::Cow;

use ratatui::layout::Constraint::Fill;
use ratatui::layout::{Layout, Rect};

use crate::plot::Figure;
use crate::report::{View, learning_curves};
use crate::tui::canvas::{Canvas, Target};
use crate::tui::inbox::Outbox;
use crate::tui::keys::Action;
use crate::tui::painter::{Painting, Pane, Request};
use crate::tui::tabs::run::{State, Watched};
use crate::tui::theme;

pub fn render(
    state: &mut State,
    watched: Watched,
    outbox: &Outbox,
    area: Rect,
    canvas: &mut Canvas,
) {
    state.arrangement.has_earlier = watched.earlier.is_some();
    state.arrangement.is_narrow = area.width < 80;
    state.arrangement.slots = match (area.width, area.height) {
        _ if state.is_zoomed => 1,
        (..50, _) => 1,
        (..140, ..22) => 2,
        (_, ..22) => 3,
        (..140, _) => 4,
        _ => 5,
    };
    if let Some(file) = watched.trial.model_file(watched.step) {
        let (run_dir, model_file) = (watched.run.folder.path().to_owned(), file.to_owned());
        let request = Request { run_dir, model_file, arrangement: state.arrangement };
        state.painter.ask(request, watched.trial, watched.step, watched.run.is_live, outbox);
    }
    let figures: Vec<_> = shown(state, watched).collect();
    for (place, (figure, area)) in figures.iter().zip(grid(figures.len(), area)).enumerate() {
        canvas.figure(area, figure.as_deref().unwrap_or(&Figure::note("Drawing", "")), theme::RULE);
        canvas.targets.push((area, Target::Button(Action::ZoomOn(place))));
    }
    // A live run thins its snapshots, so one may vanish before it is drawn.
    if let Some(error) = state.painter.error.as_ref().filter(|_| !watched.run.is_live) {
        canvas.footnote(area, &error.to_string());
    }
}

/// Whether the data's main figure is drawn in cells, and so needs every row that it can get.
pub fn wants_height(state: &State) -> bool {
    let main = state.painter.painting.as_ref().and_then(|painting| painting.views.first());
    matches!(main, Some(View::Confusion | View::Picture | View::Surface))
}

/// The figure for each place on the screen; absent while it is being made.
pub fn shown<'a>(
    state: &'a State,
    watched: Watched<'a>,
) -> impl Iterator<Item = Option<Cow<'a, Figure>>> {
    // Between two trials of a live run, the last figures stay up.
    let is_followed = watched.run.is_changing() && state.trial.is_none();
    let has_model =
        watched.trial.model_file(watched.step).is_some() && state.painter.error.is_none();
    let painting = state.painter.painting.as_ref().filter(|_| has_model || is_followed);
    let views = painting.map_or(&[][..], |painting| &painting.views);
    state.arrangement.panes(views).into_iter().map(move |pane| match pane {
        Pane::Curves => Some(Cow::Owned(learning_curves(watched.trial, watched.earlier))),
        Pane::Model(view) => {
            let Painting { figures, .. } = painting?;
            figures
                .iter()
                .find(|(painted, _)| *painted == view)
                .map(|(_, figure)| Cow::Borrowed(figure))
        }
    })
}

/// The first figure gets the most room. From the third on, they go below if the area is tall.
fn grid(count: usize, area: Rect) -> Vec<Rect> {
    let row = |area: Rect, count: usize, first: u16| {
        Layout::horizontal((0..count).map(|place| Fill(if place == 0 { first } else { 2 })))
            .split(area)
            .to_vec()
    };
    if count < 3 || area.height < 22 {
        return row(area, count, 3);
    }
    let [top, bottom] = Layout::vertical([Fill(3), Fill(2)]).areas(area);
    [row(top, 2, 3), row(bottom, count - 2, 2)].concat()
}
