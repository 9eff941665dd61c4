//! One line of text being typed.

use crossterm::event::{Event, KeyCode, KeyEvent};
use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};
use tui_input::backend::crossterm::to_input_request;
use tui_input::{Input, InputRequest};
use unicode_width::UnicodeWidthChar;

use crate::tui::canvas::Canvas;
use crate::tui::theme;

#[derive(Default)]
pub struct Field {
    input: Input,
    /// Whether typing replaces the text, as it does a selection.
    is_selected: bool,
}

impl Field {
    pub fn new(text: &str) -> Self {
        Self { input: text.into(), is_selected: false }
    }

    pub fn selected(text: &str) -> Self {
        Self { is_selected: true, ..Self::new(text) }
    }

    pub fn text(&self) -> &str {
        self.input.value()
    }

    pub fn press(&mut self, key: KeyEvent) {
        let Some(request) = to_input_request(&Event::Key(key)) else { return };
        let replaces =
            matches!(request, InputRequest::InsertChar(_)) || key.code == KeyCode::Backspace;
        if std::mem::take(&mut self.is_selected) && replaces {
            self.input.reset();
        }
        self.input.handle(request);
    }

    pub fn render(&self, lead: &str, area: Rect, canvas: &mut Canvas) {
        let lead = Span::styled(format!("{lead} "), theme::SELECTED);
        let Some(room) =
            usize::from(area.width).checked_sub(lead.width() + 1).filter(|_| area.height > 0)
        else {
            return;
        };
        let (scroll, mut passed) = (self.input.visual_scroll(room), 0);
        let letters = self.text().chars().skip_while(|letter| {
            passed += letter.width().unwrap_or(0);
            passed <= scroll
        });
        let style = if self.is_selected { theme::PLAIN.reversed() } else { theme::PLAIN };
        let column = lead.width() + self.input.visual_cursor().saturating_sub(scroll).min(room);
        canvas.line(area, Line::from(vec![lead, Span::styled(letters.collect::<String>(), style)]));
        canvas.caret = Some(Position::new(area.x + column as u16, area.y));
    }
}
