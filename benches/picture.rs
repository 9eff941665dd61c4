//! Draws `docs/dashboard.svg` from the real dashboard: `cargo bench --bench picture`.
//!
//! Braille, blocks and borders become shapes, so the picture needs no particular font.

#[path = "../tests/it/terminal.rs"]
mod terminal;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::Duration;

use terminal::{ENTER, Terminal, rflab};
use unicode_width::UnicodeWidthStr;
use vt100::{Color, Screen};

const SCREEN: (u16, u16) = (140, 44);
/// A cell, and the margin round the screen, in pixels.
const WIDTH: f32 = 8.0;
const HEIGHT: f32 = 16.0;
const MARGIN: f32 = 14.0;
const PAPER: &str = "#10141c";
const INK: &str = "#dde3ec";

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::open(rflab(folder.path(), &[]), SCREEN);
    terminal.expect("adaptive-fourier").send(ENTER).expect("finished after");
    // Any key takes the notice away and brings the hints back.
    terminal.send("f").expect("quit").settle(Duration::from_secs(2));
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/dashboard.svg");
    std::fs::write(path, svg(terminal.screen()).unwrap()).unwrap();
    println!("wrote {path}");
}

/// Path data by the attributes that it is drawn with, from back to front.
type Paths = BTreeMap<(u8, String), String>;

fn svg(screen: &Screen) -> Result<String, std::fmt::Error> {
    let (mut paths, mut text) = (Paths::new(), String::new());
    for row in 0..SCREEN.1 {
        let y = f32::from(row) * HEIGHT;
        // Each word's first column, colour, weight and letters.
        let mut words = Vec::<(u16, String, bool, String)>::new();
        for (column, cell) in
            (0..SCREEN.0).filter_map(|column| Some((column, screen.cell(row, column)?)))
        {
            let x = f32::from(column) * WIDTH;
            let (mut ink, mut paper) = (hex(cell.fgcolor(), INK), hex(cell.bgcolor(), PAPER));
            if cell.inverse() {
                (ink, paper) = (paper, ink);
            }
            if paper != PAPER {
                let attributes = format!(r#"fill="{paper}" shape-rendering="crispEdges""#);
                paths.entry((0, attributes)).or_default().push_str(&rectangle(x, y, WIDTH, HEIGHT));
            }
            let Some(glyph) = cell.contents().chars().next().filter(|&glyph| glyph != ' ') else {
                continue;
            };
            if let Some((attributes, data)) = shape(glyph, x, y, &ink) {
                paths.entry((1, attributes)).or_default().push_str(&data);
            } else {
                let goes_on = words.last().is_some_and(|(start, colour, is_bold, word)| {
                    (start + word.width() as u16, colour, *is_bold) == (column, &ink, cell.bold())
                });
                match words.last_mut().filter(|_| goes_on) {
                    Some((.., word)) => word.push_str(cell.contents()),
                    None => words.push((column, ink, cell.bold(), cell.contents().into())),
                }
            }
        }
        for (column, ink, is_bold, word) in words {
            let (x, y, length) = (f32::from(column) * WIDTH, y + 12.5, word.width() as f32 * WIDTH);
            let word = word.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            let weight = if is_bold { r#" font-weight="bold""# } else { "" };
            let place = format!(r#"x="{x}" y="{y}" textLength="{length}""#);
            writeln!(text, r#"<text {place} fill="{ink}"{weight}>{word}</text>"#)?;
        }
    }
    let [width, height] =
        [f32::from(SCREEN.0) * WIDTH, f32::from(SCREEN.1) * HEIGHT].map(|side| side + 2.0 * MARGIN);
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" height="{height}">
<title>The rflab dashboard</title>
<rect width="100%" height="100%" rx="10" fill="{PAPER}"/>
<g transform="translate({MARGIN} {MARGIN})" font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="13.29">
"#
    );
    for ((_, attributes), data) in paths {
        writeln!(svg, r#"<path {attributes} d="{data}"/>"#)?;
    }
    Ok(svg + &text + "</g>\n</svg>\n")
}

fn rectangle(x: f32, y: f32, width: f32, height: f32) -> String {
    format!("M{x} {y}h{width}v{height}h-{width}z")
}

/// The attributes and path data of a glyph that is drawn, not set in type.
fn shape(glyph: char, x: f32, y: f32, ink: &str) -> Option<(String, String)> {
    let stroke = |width: f32, cap: &str| {
        format!(r#"fill="none" stroke="{ink}" stroke-width="{width}" stroke-linecap="{cap}""#)
    };
    let fill = format!(r#"fill="{ink}" shape-rendering="crispEdges""#);
    let (right, bottom, across, down) = (x + WIDTH, y + HEIGHT, x + WIDTH / 2.0, y + HEIGHT / 2.0);
    let (rule, post) = (format!("M{x} {down}H{right}"), format!("M{across} {y}V{bottom}"));
    let corner = |from: f32, to: f32| format!("M{across} {from}Q{across} {down} {to} {down}");
    let line = match glyph {
        '\u{2800}'..='\u{28ff}' => {
            let places = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)];
            let dots =
                places.into_iter().enumerate().filter(|(bit, _)| glyph as u32 >> bit & 1 == 1);
            let dot = |(_, (column, row)): (usize, (u8, u8))| {
                format!(
                    "M{} {}h0",
                    x + 2.0 + 4.0 * f32::from(column),
                    y + 2.0 + 4.0 * f32::from(row)
                )
            };
            return Some((stroke(3.4, "round"), dots.map(dot).collect()));
        }
        '▁'..='█' => {
            let height = (glyph as u32 - '▀' as u32) as f32 * HEIGHT / 8.0;
            return Some((fill, rectangle(x, bottom - height, WIDTH, height)));
        }
        '▀' => return Some((fill, rectangle(x, y, WIDTH, HEIGHT / 2.0))),
        '━' => return Some((stroke(4.0, "butt"), rule)),
        '─' => rule,
        '│' => post,
        '┼' => rule + &post,
        '┤' => format!("{post}M{x} {down}H{across}"),
        '┬' => format!("{rule}M{across} {down}V{bottom}"),
        '└' => format!("M{across} {y}V{down}H{right}"),
        '╭' => corner(bottom, right),
        '╮' => corner(bottom, x),
        '╰' => corner(y, right),
        '╯' => corner(y, x),
        _ => return None,
    };
    Some((stroke(1.0, "butt"), line))
}

/// A colour of xterm's palette, whose first sixteen the dashboard does not use.
fn hex(color: Color, default: &str) -> String {
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    let [red, green, blue] = match color {
        Color::Rgb(red, green, blue) => [red, green, blue],
        Color::Idx(grey @ 232..) => [8 + 10 * (grey - 232); 3],
        Color::Idx(index @ 16..) => [36, 6, 1].map(|place| level((index - 16) / place % 6)),
        Color::Idx(_) | Color::Default => return default.to_owned(),
    };
    format!("#{red:02x}{green:02x}{blue:02x}")
}
