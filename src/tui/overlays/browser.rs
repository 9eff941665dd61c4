//! Choosing a data file: a path to type, over what its folder holds.

use std::path::{Path, PathBuf, is_separator};

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};

use super::field::Field;
use super::{Overlay, TargetPicker, WIDTH, centred, open_box};
use crate::data::{self, Description};
use crate::tui::app::App;
use crate::tui::canvas::{Canvas, List, wrapped_height};
use crate::tui::cursor::Cursor;
use crate::tui::keys::{self, Action, Scope};
use crate::tui::theme;
use crate::{Error, Result};

#[derive(Default)]
pub struct Browser {
    pub cursor: Cursor,
    field: Field,
    /// The folder as typed, and the names in it. A folder's name ends in a slash.
    listed: (String, Vec<String>),
    /// The file whose columns are being read.
    reading: Option<PathBuf>,
    error: Option<Error>,
}

impl Browser {
    pub fn new() -> Self {
        Self { listed: (String::new(), names_in("")), ..Self::default() }
    }

    pub fn press(mut self, key: KeyEvent, app: &mut App) {
        (self.error, self.reading) = (None, None);
        let is_letter = matches!(key.code, KeyCode::Char(_) | KeyCode::Home | KeyCode::End);
        match (key.code, keys::action(Scope::Everywhere, key)) {
            (KeyCode::Esc, _) => return,
            (_, Some(Action::Move(motion))) if !is_letter => {
                self.cursor.go(motion, self.matches().len())
            }
            (KeyCode::Tab, _) => self.complete(),
            (KeyCode::Enter, _) => {
                self.complete();
                let path = expanded(self.field.text());
                if !path.is_dir() {
                    self.reading = Some(path.clone());
                    app.outbox.spawn(move || (data::preview(&path), path), previewed);
                }
            }
            _ => {
                self.field.press(key);
                self.relist();
            }
        }
        app.overlay = Some(Overlay::Files(self));
    }

    /// The typed folder, and the part of a name after it.
    fn typed(&self) -> (&str, &str) {
        let text = self.field.text();
        text.split_at(text.rfind(is_separator).map_or(0, |slash| slash + 1))
    }

    /// The names that hold what is typed: the very name first, then those that start with it.
    fn matches(&self) -> Vec<&str> {
        let (_, typed) = self.typed();
        let part = typed.to_lowercase();
        let passes = |name: &&str| {
            name.to_lowercase().contains(&part) && (!name.starts_with('.') || part.starts_with('.'))
        };
        let mut names: Vec<_> = self.listed.1.iter().map(String::as_str).filter(passes).collect();
        names.sort_by_key(|name| (name.trim_end_matches('/') != typed, !name.starts_with(typed)));
        names
    }

    fn complete(&mut self) {
        if let Some(name) = self.matches().get(self.cursor.row) {
            self.field = Field::new(&format!("{}{name}", self.typed().0));
            self.relist();
        }
    }

    fn relist(&mut self) {
        let (folder, _) = self.typed();
        if folder != self.listed.0 {
            self.listed = (folder.to_owned(), names_in(folder));
        }
        self.cursor.row = 0;
    }

    pub fn render(&mut self, screen: Rect, canvas: &mut Canvas) {
        let inside =
            open_box(centred(screen, WIDTH, 20), "Open a data file", theme::ACCENT, canvas);
        let (words, style) = match (&self.error, &self.reading) {
            (Some(error), _) => (error.to_string(), theme::BAD),
            (None, Some(_)) => ("Reading…".to_owned(), theme::FAINT),
            (None, None) => {
                ("Type a path, or choose a table or a picture.".to_owned(), theme::FAINT)
            }
        };
        let rows = [Length(1), Length(wrapped_height(&words, inside.width)), Fill(1)];
        let [line, note, list] = Layout::vertical(rows).areas(inside);
        self.field.render("Path:", line, canvas);
        canvas.words(note, &words, style);
        let (names, mut cursor) = (self.matches(), self.cursor.clone());
        canvas.list(list, (List::Overlay, names.len()), &mut cursor, |row, is_selected| {
            let (pointer, style) = theme::pointer(is_selected);
            Line::from(vec![pointer, Span::styled(names[row], style)])
        });
        self.cursor = cursor;
    }
}

/// Goes on to the choice of a target, unless the user has moved on.
fn previewed(app: &mut App, (description, path): (Result<Description>, PathBuf)) {
    if let Some(Overlay::Files(browser)) = &mut app.overlay
        && browser.reading.take_if(|reading| *reading == path).is_some()
    {
        match description {
            Ok(description) => TargetPicker::open(path, description, app),
            Err(error) => browser.error = Some(error),
        }
    }
}

/// The path with `~` as the home folder, and nothing as the current one.
fn expanded(typed: &str) -> PathBuf {
    match (Path::new(typed).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ if typed.is_empty() => ".".into(),
        // Here a dash names a file, not standard input, which is the keyboard.
        _ if typed == "-" => "./-".into(),
        _ => typed.into(),
    }
}

fn names_in(folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(expanded(folder)).into_iter().flatten().flatten();
    let name = |entry: std::fs::DirEntry| {
        format!("{}{}", entry.file_name().display(), if entry.path().is_dir() { "/" } else { "" })
    };
    let mut names: Vec<_> = entries.map(name).chain(["../".to_owned()]).collect();
    names.sort_by_cached_key(|name| name.to_lowercase());
    names
}
