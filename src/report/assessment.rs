//! What a fitted model is worth: its score beside simple baselines, and what each input adds.

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::{Cell, Metric, Table};
use crate::Result;
use crate::data::{Dataset, Layout, Rows, Task};
use crate::event::{Cancel, Score};
use crate::model::Predictor;
use crate::plot::number;

/// Keeps equal or constant columns from breaking the linear baseline, and moves no other fit.
const LINEAR_RIDGE: f64 = 1e-8;
const BLOCK_ROWS: usize = 4096;
/// The multiplications that weighing all the inputs may take, and the rows used within that.
const IMPORTANCE_WORK: usize = 20_000_000_000;
const IMPORTANCE_ROWS: (usize, usize) = (200, 4000);

/// The model's score on the test rows, over those of a linear fit and of the training mean.
pub fn scores_table(
    data: &Dataset,
    (name, score): (&str, Score),
    cancel: &Cancel,
) -> Result<Table> {
    let (train, test) = (&data.train, &data.test);
    let constant = Array2::zeros(test.y.dim()) + mean(train.y.view(), train);
    let linear = linear_predictions(train, test.x.view(), cancel)?;
    let baselines = [("linear baseline", linear), ("constant baseline", Some(constant))];
    let scored =
        baselines.into_iter().filter_map(|(name, fit)| Some((name, data.score(fit?.view(), test))));
    let scores: Vec<_> = [(name, score)].into_iter().chain(scored).collect();
    let column = |name: &str, value: fn(&Score) -> Option<f64>, format: fn(f64) -> String| {
        (
            name.to_owned(),
            scores.iter().map(|(_, score)| Cell::number(value(score), format)).collect(),
        )
    };
    let mut columns =
        vec![("model".to_owned(), scores.iter().map(|(name, _)| Cell::text(*name)).collect())];
    match data.task {
        Task::Classify => {
            columns.push(column("accuracy", |s| s.accuracy, |v| Metric::TestAccuracy.format(v)))
        }
        Task::Regress => columns.extend([
            column("relative MSE", |score| score.relative_mse, number),
            column("R²", |score| Some(1.0 - score.relative_mse?), |value| format!("{value:.4}")),
            column("RMSE", |score| Some(score.mse.sqrt()), number),
        ]),
    }
    Ok(Table::of_columns(columns))
}

/// Each column's mean, by the rows' weights.
fn mean(values: ArrayView2<f64>, rows: &Rows) -> Array1<f64> {
    let sums = rows
        .weights
        .as_ref()
        .map_or_else(|| values.sum_axis(Axis(0)), |weights| weights.dot(&values));
    sums / rows.len() as f64
}

/// Least squares with an intercept; `None` if the inputs are too large to square.
fn linear_predictions(
    train: &Rows,
    at: ArrayView2<f64>,
    cancel: &Cancel,
) -> Result<Option<Array2<f64>>> {
    let (x_mean, y_mean) = (mean(train.x.view(), train), mean(train.y.view(), train));
    let (dim, outputs) = (x_mean.len(), y_mean.len());
    let (mut gram, mut right) = (Mat::<f64>::zeros(dim, dim), Mat::<f64>::zeros(dim, outputs));
    for first in (0..train.len()).step_by(BLOCK_ROWS) {
        cancel.check()?;
        let centred = |values: &Array2<f64>, mean: &Array1<f64>| {
            Mat::from_fn(BLOCK_ROWS.min(train.len() - first), mean.len(), |row, column| {
                let root =
                    train.weights.as_ref().map_or(1.0, |weights| weights[first + row].sqrt());
                root * (values[(first + row, column)] - mean[column])
            })
        };
        let x = centred(&train.x, &x_mean);
        gram += x.transpose() * &x;
        right += x.transpose() * centred(&train.y, &y_mean);
    }
    for input in 0..dim {
        let size = gram[(input, input)];
        gram[(input, input)] = if size > 0.0 { size * (1.0 + LINEAR_RIDGE) } else { 1.0 };
    }
    Ok(gram.llt(Side::Lower).ok().map(|factor| {
        let slopes = factor.solve(&right);
        (&at - &x_mean).dot(&Array2::from_shape_fn((dim, outputs), |cell| slopes[cell])) + &y_mean
    }))
}

/// How far the test error rises when each input is shuffled, the largest first.
/// Empty for pictures, whose pixels mean nothing one at a time.
pub fn importance_table(data: &Dataset, predictor: &Predictor, cancel: &Cancel) -> Result<Table> {
    let groups = data.encoding.groups();
    if data.layout != Layout::Table || data.test.is_empty() {
        return Ok(Table::default());
    }
    let work_per_row = groups.len() * (data.test.x.ncols() + 8) * predictor.width();
    let wanted =
        (IMPORTANCE_WORK / work_per_row.max(1)).clamp(IMPORTANCE_ROWS.0, IMPORTANCE_ROWS.1);
    // A small set is taken several times over, so that each row meets several partners.
    let test = data.sample(wanted).test;
    let mut order: Vec<usize> =
        (0..wanted / test.len() * test.len()).map(|row| row % test.len()).collect();
    let rows = test.select(&order);
    order.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
    let partners = test.select(&order).x;
    let error = |x: &Array2<f64>| -> Result<f64> {
        Ok(super::metric::error_of(data.score(predictor.predict(x.view(), cancel)?.view(), &rows)))
    };
    let unshuffled = error(&rows.x)?;
    let mut rises = Vec::new();
    for (input, columns) in data.encoding.inputs.iter().zip(groups) {
        let mut x = rows.x.clone();
        x.slice_mut(s![.., columns.clone()]).assign(&partners.slice(s![.., columns]));
        rises.push((&input.name, error(&x)? - unshuffled));
    }
    rises.sort_by(|a, b| b.1.total_cmp(&a.1));
    let row = |(name, rise)| {
        vec![Cell::text(name), Cell::number(Some(rise), |rise| format!("{rise:.4}"))]
    };
    Ok(Table {
        columns: ["input", "importance"].map(String::from).to_vec(),
        rows: rises.into_iter().map(row).collect(),
    })
}

#[cfg(test)]
mod tests {
    use nalgebra::DMatrix;
    use rand::RngExt;

    use super::*;

    #[test]
    fn the_linear_baseline_is_least_squares_even_with_equal_and_constant_columns() {
        let mut random = ChaCha8Rng::seed_from_u64(3);
        let mut x = Array2::from_shape_simple_fn((50, 4), || random.random::<f64>());
        let y = Array2::from_shape_simple_fn((50, 1), || random.random::<f64>());
        let first = x.column(0).to_owned();
        x.column_mut(2).assign(&first);
        x.column_mut(3).fill(1.0);
        let design = DMatrix::from_fn(50, 4, |row, column| x[(row, column)]);
        let slopes = design
            .clone()
            .svd(true, true)
            .solve(&DMatrix::from_fn(50, 1, |row, _| y[(row, 0)]), 1e-10);
        let expected = design * slopes.unwrap();
        let rows = Rows { x, y, weights: None };
        let fitted = linear_predictions(&rows, rows.x.view(), &Cancel::default()).unwrap().unwrap();
        assert!(fitted.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-6));
    }
}
