//! Colours that readers with any colour vision can tell apart.

use super::Ink;

pub type Rgb = [u8; 3];

/// Okabe and Ito's colours, with an indigo and a wine for their yellow and black. Beside each is a
/// terminal colour of middle brightness, which reads on light and dark backgrounds.
const SERIES: [(Rgb, u8); 8] = [
    ([0x00, 0x72, 0xb2], 32),
    ([0xd5, 0x5e, 0x00], 166),
    ([0x00, 0x9e, 0x73], 35),
    ([0xcc, 0x79, 0xa7], 169),
    ([0xe6, 0x9f, 0x00], 136),
    ([0x56, 0xb4, 0xe9], 37),
    ([0x33, 0x22, 0x88], 99),
    ([0x88, 0x22, 0x55], 131),
];

pub const BLACK: Rgb = [0x22; 3];
pub const WHITE: Rgb = [0xff; 3];

pub fn paper(ink: Ink) -> Rgb {
    match ink {
        Ink::Palette(index) => SERIES[index % SERIES.len()].0,
        Ink::Faint => [0x99; 3],
        Ink::Plain => BLACK,
    }
}

/// One of a terminal's 256 colours; `None` is the colour of its text.
pub fn terminal(ink: Ink) -> Option<u8> {
    match ink {
        Ink::Palette(index) => Some(SERIES[index % SERIES.len()].1),
        Ink::Faint => Some(244),
        Ink::Plain => None,
    }
}

/// The colour of a heat map at `position`, from 0 to 1.
pub fn heat(position: f64) -> Rgb {
    colorous::VIRIDIS.eval_continuous(position).into_array()
}

/// The colour of a confusion matrix's cell that holds `share` of its row.
pub fn confusion(share: f64, correct: bool) -> Rgb {
    // The root makes the few mistakes visible beside the many correct answers.
    let gradient = if correct { colorous::BLUES } else { colorous::ORANGES };
    gradient.eval_continuous(0.9 * share.sqrt()).into_array()
}

/// From 0 for black to 1 for white.
pub fn brightness([r, g, b]: Rgb) -> f64 {
    (0.299 * f64::from(r) + 0.587 * f64::from(g) + 0.114 * f64::from(b)) / 255.0
}

/// The colour for text on `background`.
pub fn contrast(background: Rgb) -> Rgb {
    if brightness(background) > 0.55 { BLACK } else { WHITE }
}
