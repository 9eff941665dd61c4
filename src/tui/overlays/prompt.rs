//! Asking for one line: a filter, a setting's value or a name.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Position, Rect};

use super::field::Field;
use super::{Overlay, WIDTH, centred, open_box, text_width};
use crate::scenario::Setting;
use crate::tui::app::App;
use crate::tui::canvas::{Canvas, wrapped_height};
use crate::tui::theme;
use crate::{Error, Result};

pub enum Purpose {
    FilterScenarios,
    FilterRuns,
    SearchLog,
    /// A setting, and where it is on the screen.
    Value(Setting, Position),
    Assignment,
    SaveAs,
}

pub struct Prompt {
    purpose: Purpose,
    field: Field,
    /// Why the last answer was refused.
    error: Option<Error>,
}

impl Prompt {
    pub fn open(purpose: Purpose, text: &str) -> Overlay {
        Overlay::Prompt(Self { purpose, field: Field::selected(text), error: None })
    }

    pub fn press(mut self, key: KeyEvent, app: &mut App) {
        match key.code {
            KeyCode::Esc => return self.filter("", app),
            KeyCode::Enter => match self.accept(app) {
                Ok(()) => return,
                Err(error) => self.error = Some(error),
            },
            _ => {
                self.field.press(key);
                self.filter(self.field.text(), app);
            }
        }
        app.overlay = Some(Overlay::Prompt(self));
    }

    /// A filter works as it is typed.
    fn filter(&self, text: &str, app: &mut App) {
        match self.purpose {
            Purpose::FilterScenarios => app.shelf.set_filter(text),
            Purpose::FilterRuns => {
                (app.history_tab.filter, app.history_tab.cursor.row) = (text.to_owned(), 0)
            }
            _ => {}
        }
    }

    fn accept(&self, app: &mut App) -> Result<()> {
        let text = self.field.text().trim();
        match &self.purpose {
            Purpose::FilterScenarios | Purpose::FilterRuns => {}
            Purpose::SearchLog => app.log_tab.search_for(text),
            Purpose::Value(setting, _) if setting.value == text => {}
            Purpose::Value(setting, _) => set(&format!("{}={text}", setting.key), app)?,
            Purpose::Assignment => set(text, app)?,
            Purpose::SaveAs => {
                let path = app.shelf.save_as(text)?;
                app.say(format!("Saved {}", path.display()), theme::GOOD);
            }
        }
        Ok(())
    }

    pub fn render(&self, screen: Rect, canvas: &mut Canvas) {
        let (title, help) = match &self.purpose {
            Purpose::FilterScenarios | Purpose::FilterRuns | Purpose::SearchLog => {
                let Some(last_line) = screen.rows().next_back() else { return };
                canvas.clear(last_line);
                return self.field.render(" /", last_line, canvas);
            }
            Purpose::Value(setting, _) => (
                &*setting.key,
                format!("{}\nA list, such as [1, 2], sweeps. Empty is the default.", setting.help),
            ),
            Purpose::Assignment => {
                ("Set", "As for --set: seed=2, data.dim=1 or model.width=[64,128].".to_owned())
            }
            Purpose::SaveAs => {
                ("Save as", "The scenario and its changes go to scenarios/NAME.toml.".to_owned())
            }
        };
        let (words, style) = match &self.error {
            Some(error) => (error.to_string(), theme::BAD),
            None => (help, theme::FAINT),
        };
        let mut area = centred(screen, WIDTH, wrapped_height(&words, text_width(screen)) + 3);
        if let Purpose::Value(_, at) = self.purpose {
            area = Rect { x: 0, y: at.y.saturating_sub(1), ..area }
                .clamp(Rect { height: screen.height.saturating_sub(1), ..screen });
        }
        let inside = open_box(area, title, theme::ACCENT, canvas);
        let [line, below] = Layout::vertical([Length(1), Fill(1)]).areas(inside);
        self.field.render("▸", line, canvas);
        canvas.words(below, &words, style);
    }
}

fn set(assignment: &str, app: &mut App) -> Result<()> {
    app.shelf.selected_mut().map_or(Ok(()), |item| item.set(assignment))?;
    app.say(format!("Set {assignment}. Press r to run it."), theme::GOOD);
    Ok(())
}
