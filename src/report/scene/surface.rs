//! A regression on two inputs, as heat maps.

use ndarray::{Array1, Array2};

use super::{Input, Scene, quantiles};
use crate::plot::{Axis, Content, Figure, HeatMap, Panel};

const SIDE: usize = 96;

impl Scene {
    pub(super) fn surface(&self) -> Option<Figure> {
        let ends = |input: &Input| {
            quantiles(self.data.train.x.column(input.column).iter().copied(), [0.002, 0.998])
        };
        let ends = [ends(self.inputs.first()?)?, ends(self.inputs.get(1)?)?];
        let grid = Array2::from_shape_fn((SIDE * SIDE, 2), |(point, input)| {
            let ([low, high], cell) = (ends[input], [point % SIDE, point / SIDE][input]);
            low + (high - low) * (cell as f64 + 0.5) / SIDE as f64
        });
        let model = self.predict(grid.view())?.column(0).to_owned();
        let (name, target) = match self.data.truth_at(grid.view()) {
            Some(truth) => ("target", truth),
            None => ("nearest data", self.nearest_targets(&grid)),
        };
        let [least, greatest] = quantiles(target.iter().copied(), [0.0, 1.0])?;
        let axis = |index: usize| {
            let Input { name, scaling, .. } = &self.inputs[index];
            Axis::linear(name).within(ends[index].map(|end| scaling.decode(end)).into())
        };
        let panel = |(title, values): (&str, Array1<f64>)| {
            let value = Axis::linear(self.target_name()).within((least, greatest));
            let values =
                Array2::from_shape_fn((SIDE, SIDE), |(row, column)| values[row * SIDE + column]);
            Panel::new(title, Content::HeatMap(HeatMap { x: axis(0), y: axis(1), value, values }))
        };
        Some(Figure::grid(
            "Model and target",
            [("model", model), (name, target)].map(panel).to_vec(),
        ))
    }

    /// The target of the training row nearest to each point.
    fn nearest_targets(&self, grid: &Array2<f64>) -> Array1<f64> {
        let train = &self.data.train;
        let targets = self.data.encoding.decode_targets(train.y.view());
        let rows: Vec<_> =
            train.x.outer_iter().zip(targets.column(0)).map(|(x, &y)| (x[0], x[1], y)).collect();
        grid.map_axis(ndarray::Axis(1), |point| {
            let (across, up) = (point[0], point[1]);
            let distances = rows
                .iter()
                .map(|(x, y, target)| ((x - across).powi(2) + (y - up).powi(2), *target));
            distances
                .fold(
                    (f64::INFINITY, f64::NAN),
                    |best, row| if row.0 < best.0 { row } else { best },
                )
                .1
        })
    }
}
