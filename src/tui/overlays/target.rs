//! Choosing the column to predict in an opened table.

use std::path::PathBuf;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Overlay, WIDTH, centred, open_box};
use crate::data::{ColumnRef, ColumnSummary, Columns, DataSettings, Description};
use crate::scenario::Scenario;
use crate::tui::actions::stem;
use crate::tui::app::App;
use crate::tui::canvas::{Canvas, List, pad};
use crate::tui::cursor::Cursor;
use crate::tui::keys::{self, Action, Scope};
use crate::tui::theme;

pub struct TargetPicker {
    pub cursor: Cursor,
    path: PathBuf,
    columns: Vec<ColumnSummary>,
    is_ignored: Vec<bool>,
}

impl TargetPicker {
    /// Data with no columns to choose from, such as a picture, is fitted at once.
    pub fn open(path: PathBuf, Description { columns, .. }: Description, app: &mut App) {
        let mut cursor = Cursor::default();
        cursor.row =
            columns.iter().rposition(|column| column.role == "target").unwrap_or(usize::MAX);
        let picker = Self { cursor, path, is_ignored: vec![false; columns.len()], columns };
        app.overlay = None;
        if picker.columns.is_empty() {
            picker.fit(app);
        } else {
            app.overlay = Some(Overlay::Target(picker));
        }
    }

    pub fn press(mut self, key: KeyEvent, app: &mut App) {
        self.cursor.row = self.cursor.row.min(self.columns.len() - 1);
        match (key.code, keys::action(Scope::Everywhere, key)) {
            (KeyCode::Esc, _) => return,
            (KeyCode::Enter, _) => return self.fit(app),
            (KeyCode::Char('i'), _) => self.is_ignored[self.cursor.row] ^= true,
            (_, Some(Action::Move(motion))) => self.cursor.go(motion, self.columns.len()),
            (_, Some(Action::Quit)) => return app.quit(),
            _ => {}
        }
        app.overlay = Some(Overlay::Target(self));
    }

    fn fit(self, app: &mut App) {
        let target = self.cursor.row;
        let column = |at: usize| {
            let name = &self.columns[at].name;
            let namesakes =
                self.columns.iter().filter(|other| other.name.eq_ignore_ascii_case(name));
            if namesakes.count() == 1 {
                ColumnRef::Name(name.clone())
            } else {
                ColumnRef::Position(at + 1)
            }
        };
        let ignored = (0..self.columns.len()).filter(|&at| self.is_ignored[at] && at != target);
        let ignored: Vec<_> = ignored.map(column).collect();
        let data = DataSettings {
            target: (target < self.columns.len()).then(|| Columns::One(column(target))),
            ignore: (!ignored.is_empty()).then_some(Columns::Many(ignored)),
            path: Some(self.path.clone()),
            ..DataSettings::default()
        };
        let name = stem(&format!("fit {}", self.path.file_stem().unwrap_or_default().display()));
        match Scenario::for_data(&name, &data) {
            Ok(scenario) => app.adopt_and_run(scenario, None),
            Err(error) => app.report(Err(error)),
        }
    }

    pub fn render(&mut self, screen: Rect, canvas: &mut Canvas) {
        let area = centred(screen, WIDTH, self.columns.len().min(1000) as u16 + 2);
        let file = self.path.file_name().unwrap_or_default().display();
        let inside = open_box(
            area,
            &format!("Which column of {file} is the target?"),
            theme::ACCENT,
            canvas,
        );
        canvas.list(
            inside,
            (List::Overlay, self.columns.len()),
            &mut self.cursor,
            |row, is_selected| {
                let (column, (pointer, style)) = (&self.columns[row], theme::pointer(is_selected));
                let remark = match column.missing {
                    _ if self.is_ignored[row] => "ignored".to_owned(),
                    0 => String::new(),
                    count => format!("{count} missing"),
                };
                let name = Span::styled(pad(&column.name, usize::from(inside.width) / 2), style);
                let kind = Span::styled(format!(" {}", pad(&column.kind, 18)), theme::FAINT);
                Line::from(vec![pointer, name, kind, Span::styled(remark, theme::WARNING)])
            },
        );
    }
}
