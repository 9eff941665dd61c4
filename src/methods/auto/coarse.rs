//! The rows without their last digits. The search magnifies any difference, and a change of units
//! leaves some there.

use std::sync::Arc;

use ndarray::{Array2, ArrayView1};

use crate::data::Rows;

/// Binary digits kept, below a column's usual distance from its median.
const DIGITS: f64 = 16.0;
/// More cells are not worth a copy: their score varies little, and some cell would round otherwise.
const MOST_CELLS: usize = 2_000_000;

pub fn rows(rows: &Arc<Rows>) -> Arc<Rows> {
    if rows.x.len() + rows.y.len() > MOST_CELLS {
        return rows.clone();
    }
    let weights = rows.weights.as_ref().map(|weights| weights.mapv(|w| f64::from(w as f32)));
    Arc::new(Rows { x: rounded(&rows.x), y: rounded(&rows.y), weights })
}

fn rounded(matrix: &Array2<f64>) -> Array2<f64> {
    let mut rounded = matrix.clone();
    for mut column in rounded.columns_mut() {
        if let Some(step) = step(column.view()) {
            column.mapv_inplace(|value| (value / step).round() * step);
        }
    }
    rounded
}

/// A power of two, unless the column is constant.
fn step(column: ArrayView1<f64>) -> Option<f64> {
    let median = |mut values: Vec<f64>| {
        let middle = values.len().checked_sub(1)? / 2;
        Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
    };
    let centre = median(column.to_vec())?;
    let distances = column.iter().map(|value| (value - centre).abs()).filter(|&gap| gap > 0.0);
    Some((median(distances.collect())?.log2().round() - DIGITS).exp2()).filter(|s| s.is_normal())
}
