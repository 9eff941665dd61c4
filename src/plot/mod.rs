//! Draw a figure, described once, as terminal cells, plain ASCII or SVG.
