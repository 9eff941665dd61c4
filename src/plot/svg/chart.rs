//! Lines, dots, bars and bands.

use std::f64::consts::TAU;

use svg::Node;
use svg::node::element::{Element, Group, Path};

use super::sheet::{Area, FOOTER, Point, Sheet, gutter, hex, path};
use crate::plot::ruler::{Plane, Ruler};
use crate::plot::{Chart, Ink, Mark, Series, palette};

const STRIP_GAP: f64 = 10.0;

pub fn draw(sheet: &mut Sheet, area: Area, chart: &Chart) {
    let body = area.inset(0.0, 6.0, 20.0, FOOTER);
    let strip_height = if chart.strip.is_some() { 0.24 * body.height } else { 0.0 };
    let mut parts = vec![(&chart.series, &chart.y, body.inset(0.0, 0.0, 0.0, strip_height))];
    let strip_area = body.inset(0.0, body.height - strip_height + STRIP_GAP, 0.0, 0.0);
    parts.extend(chart.strip.iter().map(|strip| (&strip.series, &strip.y, strip_area)));
    let rulers: Vec<_> =
        parts.iter().map(|(series, axis, _)| Ruler::vertical(axis, series)).collect();
    let wanted = |area: Area| (area.height / 42.0) as usize + 2;
    let ticks: Vec<_> =
        rulers.iter().zip(&parts).map(|(y, part)| y.ticks(wanted(part.2))).collect();
    let gutter = gutter(ticks.iter().flatten());
    let x = Ruler::horizontal(chart);
    let x_ticks = x.ticks((body.width / 65.0) as usize + 1);
    for (((series, _, area), y), y_ticks) in parts.into_iter().zip(rulers).zip(&ticks) {
        let (plot, plane) = (area.inset(gutter, 0.0, 0.0, 0.0), Plane { x: x.clone(), y });
        sheet.grid(plot, &x_ticks, y_ticks);
        // A nested picture clips what it holds.
        let mut clipped = plot.place(Element::new("svg"));
        let inside = Area { left: 0.0, top: 0.0, ..plot };
        series
            .iter()
            .filter(|s| !s.band.is_empty())
            .for_each(|s| clipped.append(band(inside, &plane, s)));
        series.iter().for_each(|series| clipped.append(marks(inside, &plane, series)));
        sheet.add(clipped);
        sheet.outline(plot);
        sheet.vertical_axis(plot, &plane.y, y_ticks, gutter);
    }
    sheet.horizontal_axis(body.inset(gutter, 0.0, 0.0, 0.0), &x, &x_ticks);
}

/// A series' sample in the legend.
pub fn draw_sample(sheet: &mut Sheet, area: Area, series: &Series) {
    let middle = area.at((0.5, 0.5));
    match series.mark {
        Mark::Bars => sheet.add(area.filled(palette::paper(series.ink)).set("fill-opacity", 0.6)),
        Mark::Dots => sheet.add(dots(vec![middle], series.ink)),
        _ => sheet.add(line(vec![vec![area.at((0.0, 0.5)), area.at((1.0, 0.5))]], series)),
    }
    if series.mark == Mark::Markers {
        sheet.add(marker(middle, series.ink));
    }
}

fn band(plot: Area, plane: &Plane, series: &Series) -> Path {
    let (band, color) = (plane.band(series), palette::paper(series.ink));
    if band.len() == 1 || !plane.x.axis.names.is_empty() {
        return path(
            band.iter().map(|&(x, low, high)| [plot.at((x, low)), plot.at((x, high))]),
            color,
        );
    }
    let lows = band.iter().map(|&(x, low, _)| plot.at((x, low)));
    let highs = band.iter().rev().map(|&(x, _, high)| plot.at((x, high)));
    path([lows.chain(highs)], color)
        .set("stroke", "none")
        .set("fill", hex(color))
        .set("fill-opacity", 0.18)
}

fn marks(plot: Area, plane: &Plane, series: &Series) -> Group {
    let points =
        |places: Vec<_>| places.into_iter().map(|place| plot.at(place)).collect::<Vec<_>>();
    let color = palette::paper(series.ink);
    let group = Group::new();
    match series.mark {
        Mark::Dots => group.add(dots(points(plane.dots(series)), series.ink)),
        Mark::Bars => {
            let corners = |(left, right, top)| {
                points(vec![(left, 0.0), (left, top), (right, top), (right, 0.0)])
            };
            let bars = path(plane.bars(series).into_iter().map(corners), palette::WHITE)
                .set("stroke-width", 0.4);
            group.add(bars.set("fill", hex(color)).set("fill-opacity", 0.6))
        }
        mark => {
            let group =
                group.add(line(plane.strokes(series).into_iter().map(points).collect(), series));
            let marked = mark == Mark::Markers || (mark == Mark::Line && series.points.len() == 1);
            let places = if marked { plane.dots(series) } else { Vec::new() };
            points(places).into_iter().fold(group, |group, at| group.add(marker(at, series.ink)))
        }
    }
}

fn line(strokes: Vec<Vec<Point>>, series: &Series) -> Path {
    let line = path(strokes, palette::paper(series.ink)).set("stroke-linejoin", "round");
    match (series.mark, series.ink) {
        (Mark::Dashed | Mark::Level, _) => {
            line.set("stroke-width", 1.2).set("stroke-dasharray", "5 3")
        }
        // Past the palette's end, colours repeat.
        (_, Ink::Palette(8..)) => line.set("stroke-width", 1.8).set("stroke-dasharray", "2 2"),
        _ => line.set("stroke-width", 1.8),
    }
}

/// Dots that are smaller and paler the more there are.
fn dots(points: Vec<Point>, ink: Ink) -> Path {
    let (size, opacity) = if points.len() > 300 { (2.6, 0.45) } else { (4.6, 0.85) };
    let dots = path(points.into_iter().map(|(x, y)| [(x, y), (x + 0.01, y)]), palette::paper(ink));
    dots.set("stroke-width", size).set("stroke-linecap", "round").set("stroke-opacity", opacity)
}

/// A regular polygon, so that series differ in print without colour too.
fn marker((x, y): Point, ink: Ink) -> Path {
    // Corners, the first one's angle in turns, and the radius.
    const SHAPES: [(u8, f64, f64); 7] = [
        (16, 0.0, 3.6),
        (4, 0.125, 4.5),
        (3, 0.75, 5.0),
        (4, 0.0, 4.7),
        (3, 0.25, 5.0),
        (5, 0.75, 4.2),
        (3, 0.0, 5.0),
    ];
    let (corners, first, radius) =
        SHAPES[if let Ink::Palette(index) = ink { index % SHAPES.len() } else { 0 }];
    let corner = |index: u8| {
        let (sin, cos) = (TAU * (first + f64::from(index) / f64::from(corners))).sin_cos();
        (x + radius * cos, y + radius * sin)
    };
    path([(0..=corners).map(corner)], palette::WHITE)
        .set("stroke-width", 0.6)
        .set("fill", hex(palette::paper(ink)))
}
