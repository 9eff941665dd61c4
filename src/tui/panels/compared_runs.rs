//! The top of the Compare tab: its sheets, and the runs that it holds.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::tui::canvas::Canvas;
use crate::tui::keys::Action;
use crate::tui::runs::OpenRun;
use crate::tui::tabs::compare::Sheet;
use crate::tui::theme;

/// Each run's name in legends and tables, where its folder's would not fit: A, B, C.
pub fn names(runs: &[&OpenRun]) -> Vec<String> {
    let letters = ('A'..='Z').map(String::from).chain((27..).map(|number| format!("#{number}")));
    letters.take(runs.len()).collect()
}

pub fn render(runs: &[&OpenRun], chosen: Sheet, area: Rect, canvas: &mut Canvas) {
    let Some(last) = area.rows().next_back() else { return };
    let lines = runs.iter().zip(names(runs)).map(|(run, name)| {
        let (glyph, _) = theme::status(Some(run.status()));
        let folder = format!(" {}  ", run.folder.name());
        let tweaks = Span::styled(run.tweaks.clone(), theme::WARNING);
        Line::from(vec![
            Span::styled(format!(" {name} "), theme::STRONG),
            glyph,
            folder.into(),
            tweaks,
        ])
    });
    canvas.lines(Rect { height: area.height - 1, ..area }, lines);
    let buttons = Sheet::ALL.map(|sheet| {
        let (pointer, style) = theme::pointer(sheet == chosen);
        let label =
            Line::from(vec![" ".into(), pointer, Span::styled(format!("{sheet:?} "), style)]);
        (label, Action::ShowSheet(sheet))
    });
    canvas.buttons(last, buttons);
}
