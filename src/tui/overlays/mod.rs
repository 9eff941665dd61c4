//! What opens over the tabs and takes the keys. At most one is open.

mod browser;
mod field;
mod help;
mod prompt;
mod target;

pub use browser::Browser;
use crossterm::event::KeyEvent;
pub use help::Help;
pub use prompt::{Prompt, Purpose};
use ratatui::layout::{Constraint, Margin, Rect};
use ratatui::style::Style;
pub use target::TargetPicker;

use super::app::App;
use super::canvas::{Canvas, wrapped_height};
use super::cursor::Cursor;
use super::theme;
use crate::Error;

const WIDTH: u16 = 76;

pub enum Overlay {
    Help(Help),
    Prompt(Prompt),
    Files(Browser),
    Target(TargetPicker),
    Problem(Error),
}

impl Overlay {
    /// Handles a key. An overlay that stays open puts itself back in `app`.
    pub fn press(self, key: KeyEvent, app: &mut App) {
        match self {
            Self::Help(help) => help.press(key, app),
            Self::Prompt(prompt) => prompt.press(key, app),
            Self::Files(browser) => browser.press(key, app),
            Self::Target(picker) => picker.press(key, app),
            Self::Problem(_) => {}
        }
    }

    pub fn render(&mut self, screen: Rect, canvas: &mut Canvas) {
        match self {
            Self::Help(help) => help.render(screen, canvas),
            Self::Prompt(prompt) => prompt.render(screen, canvas),
            Self::Files(browser) => browser.render(screen, canvas),
            Self::Target(picker) => picker.render(screen, canvas),
            Self::Problem(error) => {
                let words = error.to_string();
                let height = wrapped_height(&words, text_width(screen)) + 2;
                let inside = open_box(
                    centred(screen, WIDTH, height),
                    "That did not work",
                    theme::BAD,
                    canvas,
                );
                canvas.words(inside, &words, theme::PLAIN);
            }
        }
    }

    /// Keys and what they do, for the last line.
    pub fn hints(&self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Help(_) => &[("↑↓", "scroll"), ("esc", "close")],
            Self::Prompt(_) => &[("enter", "accept"), ("esc", "cancel")],
            Self::Files(_) => {
                &[("↑↓", "choose"), ("tab", "complete"), ("enter", "open"), ("esc", "cancel")]
            }
            Self::Target(_) => {
                &[("↑↓", "choose"), ("enter", "fit"), ("i", "ignore a column"), ("esc", "cancel")]
            }
            Self::Problem(_) => &[("esc", "close")],
        }
    }

    pub fn takes_text(&self) -> bool {
        matches!(self, Self::Prompt(_) | Self::Files(_))
    }

    pub fn cursor(&mut self) -> Option<&mut Cursor> {
        match self {
            Self::Files(browser) => Some(&mut browser.cursor),
            Self::Target(picker) => Some(&mut picker.cursor),
            _ => None,
        }
    }
}

/// A box in the middle of the screen, clear of its first and last lines.
fn centred(screen: Rect, width: u16, height: u16) -> Rect {
    screen.inner(Margin::new(0, 1)).centered(Constraint::Length(width), Constraint::Length(height))
}

/// The room for text in a box of the usual width.
fn text_width(screen: Rect) -> u16 {
    WIDTH.min(screen.width).saturating_sub(4)
}

/// Clears and frames `area`, and gives the room for text.
fn open_box(area: Rect, title: &str, style: Style, canvas: &mut Canvas) -> Rect {
    canvas.clear(area);
    canvas.frame(area, title, style).inner(Margin::new(1, 0))
}
