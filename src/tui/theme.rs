//! Colours and glyphs. Every colour is of middle brightness, to read on light and dark alike, and
//! no meaning rests on colour alone.

use ratatui::style::{Color, Style};
use ratatui::symbols::border;
use ratatui::text::Span;

use crate::event::Status;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().fg(Color::Indexed(244));
pub const RULE: Style = Style::new().fg(Color::Indexed(242));
pub const ACCENT: Style = Style::new().fg(Color::Indexed(32));
pub const SELECTED: Style = ACCENT.bold();
pub const GOOD: Style = Style::new().fg(Color::Indexed(35));
pub const WARNING: Style = Style::new().fg(Color::Indexed(172));
pub const BAD: Style = Style::new().fg(Color::Indexed(167));

pub const ASCII_BORDER: border::Set = border::Set {
    top_left: "+",
    top_right: "+",
    bottom_left: "+",
    bottom_right: "+",
    vertical_left: "|",
    vertical_right: "|",
    horizontal_top: "-",
    horizontal_bottom: "-",
};

/// The stand-in for one of the dashboard's own glyphs, in the same width.
pub fn ascii_glyph(glyph: char) -> char {
    match glyph {
        '▸' | '→' => '>',
        '←' | '↺' => '<',
        '↑' | '▲' => '^',
        '↓' | '▼' => 'v',
        '●' | '◆' => '*',
        '✓' => '+',
        '✗' => 'x',
        '■' | '━' => '=',
        '─' | '·' => '-',
        '…' => '~',
        other => other,
    }
}

/// A status's glyph and word; absent, the work is waiting.
pub fn status(status: Option<Status>) -> (Span<'static>, Span<'static>) {
    let (glyph, word, style) = match status {
        None => ("·", "waiting", FAINT),
        Some(Status::Running) => ("●", "running", ACCENT),
        Some(Status::Finished) => ("✓", "finished", GOOD),
        Some(Status::Interrupted) => ("■", "interrupted", WARNING),
        Some(Status::Failed) => ("✗", "failed", BAD),
    };
    (Span::styled(glyph, style), Span::styled(word, style))
}

/// The start of a list's row, and the style of the rest.
pub fn pointer(selected: bool) -> (Span<'static>, Style) {
    if selected { (Span::styled("▸", SELECTED), SELECTED) } else { (Span::raw(" "), PLAIN) }
}
