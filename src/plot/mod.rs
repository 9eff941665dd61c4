//! Draw a figure, described once, as terminal cells, plain ASCII or SVG.

mod figure;

pub use figure::*;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

/// What a terminal drawing may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Look {
    pub color: bool,
    /// Nothing but ASCII, in place of braille and blocks.
    pub ascii: bool,
}

impl Look {
    /// ASCII without colour.
    pub const PLAIN: Self = Self { color: false, ascii: true };

    /// `text` made safe for a terminal: no control characters, and only ASCII if the look asks.
    pub fn text(self, _text: &str) -> String {
        todo!()
    }

    /// The style of a series with this ink.
    pub fn style(self, _ink: Ink) -> ratatui::style::Style {
        todo!()
    }
}

impl Figure {
    /// Draws the panels into `area`, with no border. The title is left for the caller's frame.
    pub fn render(&self, _area: Rect, _buffer: &mut Buffer, _look: Look) {
        todo!()
    }

    /// The title and the panels in plain ASCII.
    pub fn to_ascii(&self, _width: u16, _height: u16) -> String {
        todo!()
    }

    pub fn to_svg(&self) -> String {
        todo!()
    }

    /// The numbers behind the figure.
    pub fn to_csv(&self) -> String {
        todo!()
    }
}

/// A one-line history of `values`, at most `width` cells wide, that keeps spikes.
pub fn sparkline(_values: &[f64], _width: usize, _scale: Scale, _look: Look) -> String {
    todo!()
}

/// A number to three significant digits: `0.0312`, `1.20e-5`, `2048`.
pub fn number(_value: f64) -> String {
    todo!()
}

/// A time for people: `0.25 s`, `4 s`, `3 min 20 s`, `2 h 5 min`.
pub fn duration(_seconds: f64) -> String {
    todo!()
}
