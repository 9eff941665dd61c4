//! What a fitted model is worth: its score beside simple baselines, and what each input adds.

use ndarray::{Array2, Axis, s};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::{Cell, Metric, Table};
use crate::Result;
use crate::data::{Dataset, Layout, Task};
use crate::event::{Cancel, Score};
use crate::model::Predictor;
use crate::plot::number;
use crate::ridge::Linear;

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
    let sums = train
        .weights
        .as_ref()
        .map_or_else(|| train.y.sum_axis(Axis(0)), |weights| weights.dot(&train.y));
    let constant = Array2::zeros(test.y.dim()) + sums / train.len() as f64;
    let linear = Linear::fit(train, cancel)?.predict(test.x.view());
    let scores = [
        (name, score),
        ("linear baseline", data.score(linear.view(), test)),
        ("constant baseline", data.score(constant.view(), test)),
    ];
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
