//! What a terminal can show: colours and glyphs.

use std::sync::LazyLock;

use ratatui::style::{Color, Modifier, Style};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::palette::{self, Rgb};
use super::{Ink, text};

/// What a terminal drawing may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Look {
    pub color: bool,
    /// Nothing but ASCII, in place of braille and blocks.
    pub ascii: bool,
}

const SPELLINGS: &[(char, &str)] = &[
    ('ω', "w"),
    ('λ', "lambda"),
    ('δ', "delta"),
    ('γ', "gamma"),
    ('β', "beta"),
    ('σ', "sigma"),
    ('π', "pi"),
    ('√', "sqrt "),
    ('±', "+-"),
    ('×', "x"),
    ('−', "-"),
    ('–', "-"),
    ('—', "-"),
    ('·', "*"),
    ('→', "->"),
    ('≤', "<="),
    ('≥', ">="),
    ('’', "'"),
    ('\u{302}', "^"),
];

static TRUE_COLOR: LazyLock<bool> = LazyLock::new(|| {
    std::env::var("COLORTERM").is_ok_and(|depth| depth == "truecolor" || depth == "24bit")
});

impl Look {
    /// ASCII without colour.
    pub const PLAIN: Self = Self { color: false, ascii: true };

    /// `text` made safe for a terminal: no control characters, and only ASCII if the look asks.
    pub fn text(self, text: &str) -> String {
        let text = text::printable(text);
        if !self.ascii || text.is_ascii() {
            return text;
        }
        let mut plain = String::new();
        for c in text.nfkc() {
            match SPELLINGS.iter().find(|(symbol, _)| *symbol == c) {
                Some((_, spelling)) => plain.push_str(spelling),
                None => plain.extend(
                    c.nfd()
                        .filter(|&c| !is_combining_mark(c))
                        .map(|c| if c.is_ascii() { c } else { '?' }),
                ),
            }
        }
        plain
    }

    /// The style of a series with this ink.
    pub fn style(self, ink: Ink) -> Style {
        match palette::terminal(ink) {
            Some(index) if self.color => Style::new().fg(Color::Indexed(index)),
            _ if ink == Ink::Faint => Style::new().add_modifier(Modifier::DIM),
            _ => Style::new(),
        }
    }

    pub(super) fn glyph(self, unicode: char, ascii: char) -> char {
        if self.ascii { ascii } else { unicode }
    }

    /// The glyph that tells a series from the others without colour.
    pub(super) fn marker(self, ink: Ink) -> char {
        const MARKERS: [(char, char); 7] =
            [('●', '*'), ('■', 'o'), ('▲', 'x'), ('◆', '+'), ('▼', '@'), ('○', '%'), ('□', '=')];
        let (unicode, ascii) = match ink {
            Ink::Palette(index) => MARKERS[index % MARKERS.len()],
            Ink::Faint => ('·', '.'),
            Ink::Plain => ('•', '-'),
        };
        self.glyph(unicode, ascii)
    }

    /// A glyph that covers about `share` of its cell.
    pub(super) fn shade(self, share: f64) -> char {
        let ramp: &[char] = if self.ascii {
            &[' ', '.', ':', '-', '=', '+', '*', '#', '%', '@']
        } else {
            &[' ', '░', '▒', '▓', '█']
        };
        ramp[((share * ramp.len() as f64) as usize).min(ramp.len() - 1)]
    }
}

/// The colour itself, or the nearest of the 256 that every terminal has.
pub(super) fn terminal_color(rgb: Rgb) -> Color {
    let [r, g, b] = rgb;
    if *TRUE_COLOR {
        Color::Rgb(r, g, b)
    } else {
        Color::Indexed(anstyle_lossy::rgb_to_xterm((r, g, b).into()).index())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_steer_a_terminal() {
        let look = Look { color: true, ascii: false };
        assert_eq!(look.text("a\x1b[2J\tb\u{9b}\u{202e}é"), "a?[2J b??é");
    }

    #[test]
    fn ascii_text_spells_out_symbols() {
        assert_eq!(Look::PLAIN.text("λ ± |f̂| x₁ é 宽"), "lambda +- |f^| x1 e ?");
    }
}
