//! Heat maps, confusion matrices and pictures.

use base64::prelude::{BASE64_STANDARD, Engine};
use ndarray::Array3;
use svg::node::element::Image;

use super::sheet::{Anchor, Area, FOOTER, Sheet, fit, gutter, hex, label, path, text_width};
use crate::plot::palette::{self, Rgb};
use crate::plot::ruler::Ruler;
use crate::plot::{Axis, Confusion, HeatMap, Picture, number};

/// A grid with more cells is embedded as a picture.
const MOST_VECTOR_CELLS: usize = 900;
const COLOR_BAR_ROOM: f64 = 92.0;
const CAPTION_HEIGHT: f64 = 24.0;

pub fn draw_map(sheet: &mut Sheet, area: Area, map: &HeatMap) {
    let [x, y, colors] = Ruler::of_map(map);
    let y_ticks = y.ticks(7);
    let gutter = gutter(&y_ticks);
    let plot = area.inset(gutter, 6.0, COLOR_BAR_ROOM, FOOTER);
    let rows = map.values.nrows();
    draw_grid(sheet, plot, map.values.dim(), |(row, column)| {
        let value = map.values[(rows - 1 - row, column)];
        colors
            .position(value)
            .map_or((palette::WHITE, String::new()), |at| (palette::heat(at), number(value)))
    });
    sheet.vertical_axis(plot, &y, &y_ticks, gutter);
    sheet.horizontal_axis(plot, &x, &x.ticks(6));

    let bar = Area { left: plot.right() + 10.0, width: 12.0, ..plot };
    draw_grid(sheet, bar, (64, 1), |(row, _)| {
        (palette::heat(1.0 - row as f64 / 63.0), String::new())
    });
    for tick in colors.ticks(6) {
        let (x, y) = bar.at((1.0, tick.position));
        sheet.add(path([[(x, y), (x + 3.0, y)]], palette::BLACK));
        sheet.text((x + 6.0, y), &tick.label, Anchor::Start);
    }
    let name = fit(&map.value.label, plot.height);
    sheet.upright((area.right() - 24.0, plot.at((0.0, 0.5)).1), &name, Anchor::Middle);
}

pub fn draw_confusion(sheet: &mut Sheet, area: Area, matrix: &Confusion) {
    let predicted = Axis::named("predicted", matrix.classes.clone());
    let actual = Axis::named("actual", matrix.classes.iter().rev().cloned().collect());
    let [x, y] = [&predicted, &actual].map(|axis| Ruler::new(axis, std::iter::empty(), 0.0));
    let y_ticks = y.ticks(0);
    let gutter = gutter(&y_ticks);
    let room = area.inset(gutter, 6.0, 20.0, FOOTER);
    let spare = (room.width - 1.15 * room.height).max(0.0) / 2.0;
    let plot = room.inset(spare, 0.0, spare, 0.0);
    let shares = matrix.shares();
    draw_grid(sheet, plot, shares.dim(), |cell| match matrix.counts[cell] {
        0 => (palette::WHITE, String::new()),
        count => (palette::confusion(shares[cell], cell.0 == cell.1), count.to_string()),
    });
    sheet.vertical_axis(plot, &y, &y_ticks, gutter);
    sheet.horizontal_axis(plot, &x, &x.ticks(0));
}

/// Fills `plot` from `cell((row from the top, column))`: a colour, and text to show if it fits.
fn draw_grid(
    sheet: &mut Sheet,
    plot: Area,
    shape: (usize, usize),
    cell: impl Fn((usize, usize)) -> (Rgb, String),
) {
    let cells = ndarray::Array2::from_shape_fn(shape, cell);
    if cells.len() > MOST_VECTOR_CELLS {
        let pixels = Array3::from_shape_fn((shape.0, shape.1, 3), |(row, column, c)| {
            cells[(row, column)].0[c]
        });
        draw_image(sheet, plot, &Picture { pixels, ..Picture::default() });
        return sheet.outline(plot);
    }
    let widest = cells.iter().map(|(_, text)| text_width(text)).fold(1.0, f64::max);
    for (index, (color, text)) in cells.indexed_iter() {
        let area = plot.cell(index, shape);
        sheet.add(area.filled(*color).set("shape-rendering", "crispEdges"));
        let size = (11.0 * area.width / widest).min(0.7 * area.height).min(12.0).floor();
        if size >= 6.0 && !text.is_empty() {
            let text = label(area.at((0.5, 0.5)), text, Anchor::Middle).set("font-size", size);
            sheet.add(text.set("fill", hex(palette::contrast(*color))));
        }
    }
    sheet.outline(plot);
}

pub fn draw_pictures(sheet: &mut Sheet, area: Area, pictures: &[Picture]) {
    let Some((width, height)) = Picture::common_size(pictures) else { return };
    let area = area.inset(8.0, 4.0, 8.0, 0.0);
    let slot = |index: usize, columns: usize| {
        let cell = area
            .cell((index / columns, index % columns), (pictures.len().div_ceil(columns), columns));
        cell.inset(4.0, 0.0, 4.0, CAPTION_HEIGHT)
    };
    let zoom = |columns| {
        (slot(0, columns).width / width as f64).min(slot(0, columns).height / height as f64)
    };
    let columns = (1..=pictures.len()).max_by(|&a, &b| zoom(a).total_cmp(&zoom(b))).unwrap_or(1);
    let (width, height) = (zoom(columns) * width as f64, zoom(columns) * height as f64);
    for (index, picture) in pictures.iter().enumerate() {
        let slot = slot(index, columns);
        let (x, y) = slot.at((0.5, 0.5));
        let frame = Area { left: x - width / 2.0, top: y - height / 2.0, width, height };
        draw_image(sheet, frame, &enlarged(picture));
        sheet.text(
            (x, frame.bottom() + 11.0),
            &fit(&picture.caption, slot.width + 8.0),
            Anchor::Middle,
        );
    }
}

/// Repeats a small picture's pixels, since some viewers blur what they enlarge.
fn enlarged(picture: &Picture) -> Picture {
    let (height, width, channels) = picture.pixels.dim();
    let zoom = (128 / width.max(height).max(1)).max(1);
    let pixel = |(row, column, channel)| picture.pixels[(row / zoom, column / zoom, channel)];
    Picture {
        pixels: Array3::from_shape_fn((zoom * height, zoom * width, channels), pixel),
        ..Picture::default()
    }
}

fn draw_image(sheet: &mut Sheet, area: Area, picture: &Picture) {
    let Some(png) = picture.to_png() else { return };
    let image = Image::new()
        .set("preserveAspectRatio", "none")
        .set("image-rendering", "optimizeSpeed")
        .set("style", "image-rendering:pixelated")
        .set("href", format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png)));
    sheet.add(area.place(image));
}
