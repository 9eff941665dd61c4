//! The map between a table's own columns and the numbers that methods see.

use std::cmp::Reverse;
use std::ops::Range;

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::rows::zeros;
use super::values::{NO_LEVEL, Values};
use super::{DateOrder, Scaling, Task, levels, limits};
use crate::event::Cancel;
use crate::{Error, Result};

/// Few enough rows that their encoded cells stay in cache while each column is written.
const BLOCK_ROWS: usize = 64;
/// A median is taken from about this many rows.
const MEDIAN_ROWS: usize = 20_000;

/// How one column becomes encoded inputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Coding {
    /// One input; `fill` stands in for a missing value.
    Number { fill: f64, scaling: Scaling },
    /// The same, on days since 1970. `order` is how the training data wrote day and month.
    Date { fill: f64, scaling: Scaling, order: Option<DateOrder> },
    /// One input for each level, 1 at the row's own. A missing or unseen level gets each level's
    /// share of the training rows.
    Category { levels: Vec<String>, shares: Vec<f64> },
}

/// A column that the model reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    /// In the training table, from 0.
    pub position: usize,
    pub coding: Coding,
}

/// What the model predicts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    Numbers { names: Vec<String>, scalings: Vec<Scaling> },
    Classes { name: String, labels: Vec<String> },
}

/// The training table's columns, for finding the inputs in a table without names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub has_names: bool,
    pub width: usize,
    /// The positions that were offered as inputs, constant ones too.
    pub inputs: Vec<usize>,
    pub targets: Vec<usize>,
}

/// One encoded input, for labelling plots in the data's units.
#[derive(Clone, Debug, PartialEq)]
pub struct EncodedAxis {
    /// "age", or "island=Dream".
    pub name: String,
    pub scaling: Scaling,
    /// Its index in [`Encoding::inputs`].
    pub input: usize,
    pub one_hot: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encoding {
    pub inputs: Vec<Input>,
    pub target: Target,
    pub origin: Origin,
}

impl Origin {
    pub(super) fn inputs_first(inputs: usize, targets: usize) -> Self {
        let width = inputs + targets;
        Self {
            has_names: false,
            width,
            inputs: (0..inputs).collect(),
            targets: (inputs..width).collect(),
        }
    }

    /// Where `positions` lie in a table of `width` columns: the whole training table, the same
    /// without its targets, or its inputs alone.
    pub(super) fn places(&self, positions: &[usize], width: usize) -> Option<Vec<usize>> {
        let columns: Vec<usize> = match width {
            _ if width == self.width => (0..width).collect(),
            _ if width + self.targets.len() == self.width => {
                (0..self.width).filter(|position| !self.targets.contains(position)).collect()
            }
            _ if width == self.inputs.len() => self.inputs.clone(),
            _ => return None,
        };
        positions
            .iter()
            .map(|p| columns.binary_search(p).ok().filter(|&place| place < width))
            .collect()
    }
}

impl Coding {
    /// From the training `rows`; `None` if they all hold the same.
    pub(super) fn fit(values: &Values, rows: &[usize], standardize: bool) -> Option<Self> {
        if let Values::Categories { labels, .. } = values {
            let counts = values.counts(rows);
            // Among very many levels, the rare ones would add inputs and no knowledge.
            let least = if labels.len() > limits::LEVELS { (rows.len() / 1000).max(2) } else { 1 };
            let mut kept: Vec<usize> =
                (0..labels.len()).filter(|&level| counts[level] >= least).collect();
            kept.sort_by_key(|&level| Reverse(counts[level]));
            kept.truncate(limits::LEVELS);
            kept.sort_unstable();
            let total = counts.iter().sum::<usize>() as f64;
            return (kept.len() > 1).then(|| Self::Category {
                levels: kept.iter().map(|&level| labels[level].clone()).collect(),
                shares: kept.iter().map(|&level| counts[level] as f64 / total).collect(),
            });
        }
        let numbers = rows.iter().map(|&row| values.number(row));
        let (fitted, varies) = Scaling::fit(numbers.clone());
        let spaced = numbers.step_by(rows.len() / MEDIAN_ROWS + 1);
        let mut sample: Vec<f64> = spaced.filter(|number| !number.is_nan()).collect();
        let fill = match sample.len() {
            0 => fitted.centre,
            count => *sample.select_nth_unstable_by(count / 2, f64::total_cmp).1,
        };
        let scaling = if standardize { fitted } else { Scaling::NONE };
        varies.then_some(match *values {
            Values::Dates(_, order) => Self::Date { fill, scaling, order },
            _ => Self::Number { fill, scaling },
        })
    }

    /// Empty for other kinds than categories.
    pub fn levels(&self) -> &[String] {
        if let Self::Category { levels, .. } = self { levels } else { &[] }
    }

    fn width(&self) -> usize {
        self.levels().len().max(1)
    }
}

impl Encoding {
    /// The number of encoded inputs.
    pub fn dim(&self) -> usize {
        self.inputs.iter().map(|input| input.coding.width()).sum()
    }

    /// The number of encoded outputs: targets, or classes.
    pub fn outputs(&self) -> usize {
        match &self.target {
            Target::Numbers { names, .. } => names.len(),
            Target::Classes { labels, .. } => labels.len(),
        }
    }

    pub fn task(&self) -> Task {
        match self.target {
            Target::Numbers { .. } => Task::Regress,
            Target::Classes { .. } => Task::Classify,
        }
    }

    /// One for each encoded input.
    pub fn axes(&self) -> Vec<EncodedAxis> {
        let axes_of = |(input, Input { name, coding, .. }): (usize, &Input)| match *coding {
            Coding::Number { scaling, .. } | Coding::Date { scaling, .. } => {
                vec![EncodedAxis { name: name.clone(), scaling, input, one_hot: false }]
            }
            Coding::Category { ref levels, .. } => {
                let names = levels.iter().map(|level| format!("{name}={level}"));
                names
                    .map(|name| EncodedAxis { name, scaling: Scaling::NONE, input, one_hot: true })
                    .collect()
            }
        };
        self.inputs.iter().enumerate().flat_map(axes_of).collect()
    }

    /// The encoded inputs of each of [`Self::inputs`]: shuffle these together to weigh an input.
    pub fn groups(&self) -> Vec<Range<usize>> {
        let next = |end: &mut usize, input: &Input| {
            *end += input.coding.width();
            Some(*end - input.coding.width()..*end)
        };
        self.inputs.iter().scan(0, next).collect()
    }

    pub fn target_names(&self) -> Vec<&str> {
        match &self.target {
            Target::Numbers { names, .. } => names.iter().map(String::as_str).collect(),
            Target::Classes { name, .. } => vec![name],
        }
    }

    /// Empty for regression.
    pub fn class_labels(&self) -> &[String] {
        if let Target::Classes { labels, .. } = &self.target { labels } else { &[] }
    }

    /// One for each output; class scores have no units.
    pub fn target_scalings(&self) -> Vec<Scaling> {
        match &self.target {
            Target::Numbers { scalings, .. } => scalings.clone(),
            Target::Classes { labels, .. } => vec![Scaling::NONE; labels.len()],
        }
    }

    /// Encoded outputs in the targets' units. Class scores stay as they are.
    pub fn decode_targets(&self, encoded: ArrayView2<f64>) -> Array2<f64> {
        let scalings = self.target_scalings();
        Array2::from_shape_fn(encoded.dim(), |(row, output)| {
            scalings[output].decode(encoded[(row, output)])
        })
    }

    /// Encodes the training table's input columns, given as numbers in their own units and order.
    /// NaN is missing, a category is the index of its level, and a date is days since 1970.
    pub fn encode_array(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        let positions: Vec<usize> = self.inputs.iter().map(|input| input.position).collect();
        let expected = self.origin.inputs.len();
        let places = self.origin.places(&positions, expected).filter(|_| x.ncols() == expected);
        let places = places.ok_or_else(|| {
            Error::input(format!("the model takes {expected} input columns, not {}", x.ncols()))
        })?;
        super::frame::check_finite("x", x)?;
        let values_of = |(input, place): (&Input, usize)| match input.coding.levels() {
            [] => Values::Numbers(x.column(place).to_vec()),
            levels => {
                let is_level = |index: f64| (0.0..levels.len() as f64).contains(&index);
                let code = |&index: &f64| if is_level(index) { index as u32 } else { NO_LEVEL };
                Values::Categories {
                    codes: x.column(place).iter().map(code).collect(),
                    labels: levels.to_vec(),
                }
            }
        };
        let columns: Vec<Values> = self.inputs.iter().zip(places).map(values_of).collect();
        let rows: Vec<usize> = (0..x.nrows()).collect();
        self.encode(&columns.iter().collect::<Vec<_>>(), &rows, &Cancel::default())
    }

    /// `columns` are those of [`Self::inputs`].
    pub(super) fn encode(
        &self,
        columns: &[&Values],
        rows: &[usize],
        cancel: &Cancel,
    ) -> Result<Array2<f64>> {
        let (dim, groups) = (self.dim(), self.groups());
        let inputs = || self.inputs.iter().map(|input| &input.coding).zip(columns);
        let level_of: Vec<Vec<Option<usize>>> = inputs()
            .map(|(coding, values)| levels::find(values.labels(), coding.levels()))
            .collect();
        let mut cells = zeros(rows.len(), dim)?;
        let blocks = cells.par_chunks_mut(BLOCK_ROWS * dim).zip(rows.par_chunks(BLOCK_ROWS));
        blocks.try_for_each(|(block, rows)| {
            for (((coding, values), group), level_of) in inputs().zip(&groups).zip(&level_of) {
                let raw = rows.iter().map(|&row| values.number(row));
                let pairs = block.chunks_exact_mut(dim).zip(raw);
                match coding {
                    Coding::Number { fill, scaling } | Coding::Date { fill, scaling, .. } => {
                        for (row, raw) in pairs {
                            row[group.start] =
                                scaling.encode(if raw.is_nan() { *fill } else { raw });
                        }
                    }
                    Coding::Category { shares, .. } => {
                        for (row, code) in pairs {
                            match if code.is_nan() { None } else { level_of[code as usize] } {
                                Some(level) => row[group.start + level] = 1.0,
                                None => row[group.clone()].copy_from_slice(shares),
                            }
                        }
                    }
                }
            }
            cancel.check()
        })?;
        Array2::from_shape_vec((rows.len(), dim), cells).map_err(Error::failed)
    }
}
