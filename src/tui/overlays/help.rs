//! Every key, from the key table, with those of the open tab first.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Constraint::Fill;
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};

use super::{Overlay, centred, open_box};
use crate::tui::app::App;
use crate::tui::canvas::{Canvas, pad};
use crate::tui::cursor::Scroll;
use crate::tui::keys::{self, Action, Scope};
use crate::tui::theme;

const COLUMN_WIDTH: u16 = 38;

pub struct Help {
    scope: Scope,
    scroll: Scroll,
}

impl Help {
    pub fn new(scope: Scope) -> Self {
        Self { scope, scroll: Scroll::default() }
    }

    /// Any key that does not scroll closes the help, and those that stop a run still do.
    pub fn press(mut self, key: KeyEvent, app: &mut App) {
        match keys::action(Scope::Everywhere, key) {
            Some(Action::Move(motion)) => {
                self.scroll.go(motion);
                app.overlay = Some(Overlay::Help(self));
            }
            Some(Action::Help) | None => {}
            Some(action) if key.code != KeyCode::Esc => app.act(action),
            Some(_) => {}
        }
    }

    pub fn render(&mut self, screen: Rect, canvas: &mut Canvas) {
        let count = (screen.width.saturating_sub(4) / COLUMN_WIDTH).clamp(1, 3);
        let mut scopes = self.scope.chain();
        scopes.extend(Scope::ALL.iter().filter(|scope| !self.scope.chain().contains(scope)));
        let mut columns = vec![Vec::new(); count.into()];
        for scope in scopes {
            if let Some(shortest) = columns.iter_mut().min_by_key(|lines| lines.len()) {
                shortest.extend(section(scope));
            }
        }
        let len = columns.iter().map(Vec::len).max().unwrap_or(1) - 1;
        let area = centred(screen, count * (COLUMN_WIDTH + 2) + 4, len as u16 + 2);
        let inside = open_box(area, "Keys", theme::ACCENT, canvas);
        let window = self.scroll.window(len, inside.height);
        if window.end < len {
            canvas.footnote(area, "↓ more");
        }
        for (lines, &area) in
            columns.into_iter().zip(&*Layout::horizontal(vec![Fill(1); count.into()]).split(inside))
        {
            canvas.lines(area, lines.into_iter().skip(window.start));
        }
    }
}

fn section(scope: Scope) -> impl Iterator<Item = Line<'static>> {
    let rows = keys::bindings(scope).map(|binding| {
        Line::from(vec![Span::styled(pad(binding.label, 8), theme::SELECTED), binding.help.into()])
    });
    [Line::styled(format!("{scope:?}"), theme::STRONG)]
        .into_iter()
        .chain(rows)
        .chain([Line::default()])
}
