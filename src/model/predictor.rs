//! The fitted function, from encoded inputs to encoded outputs.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut1, ArrayViewMut2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::event::Cancel;
use crate::features::simd::Real;
use crate::features::{Activation, Design, Features, Kernel, Packed, amplitude_norms};

/// Rows that one thread takes at a time.
const SHARE: usize = 256;
/// The rounding error allowed in a prediction, relative to the amplitudes' usual size.
const TOLERANCE: f64 = 2e-5;

/// link(basis(warp(x))·amplitudes + x·linear + intercept).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Predictor {
    pub warp: Option<Warp>,
    pub basis: Basis,
    /// Basis columns × outputs.
    pub amplitudes: Array2<f64>,
    /// d × outputs.
    pub linear: Option<Array2<f64>>,
    /// Outputs.
    pub intercept: Array1<f64>,
    pub link: Link,
    /// How `auto` put this model together; predictions do not need it, but a refit does.
    pub blend: Option<Blend>,
}

/// A weighted sum of a line and of feature models. The rest of the weight is a constant's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blend {
    pub linear: f64,
    /// In the order of their frequencies.
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub width: usize,
    pub weight: f64,
    /// λN.
    pub shift: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Basis {
    Features(Features),
    /// A column k(x − c) for each row c of `centres`.
    Kernel {
        kernel: Kernel,
        bandwidth: f64,
        centres: Array2<f64>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Link {
    Identity,
    Softmax,
}

/// A piecewise linear map of each input, level past its ends, like `numpy.interp`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Warp {
    /// d × knots, each row rising strictly.
    pub from: Array2<f64>,
    /// d × knots.
    pub to: Array2<f64>,
}

impl Basis {
    /// The frequencies or the centres: width × d.
    pub fn points(&self) -> ArrayView2<'_, f64> {
        match self {
            Self::Features(features) => features.frequencies.view(),
            Self::Kernel { centres, .. } => centres.view(),
        }
    }
}

impl Warp {
    /// The knots on either side of `x`, and how far it is from the first to the second.
    #[inline]
    pub(crate) fn locate(from: &[f64], x: f64) -> (usize, usize, f64) {
        if x <= from[0] {
            return (0, 0, 0.0);
        }
        match from.partition_point(|&knot| knot < x).max(1) {
            i if i == from.len() => (i - 1, i - 1, 0.0),
            i => (i - 1, i, (x - from[i - 1]) / (from[i] - from[i - 1])),
        }
    }

    pub fn apply(&self, x: ArrayView2<f64>) -> Array2<f64> {
        let mut warped = Array2::zeros(x.dim());
        let (from, to) = (self.from.as_standard_layout(), self.to.as_standard_layout());
        let knots = from.ncols();
        let from = from.as_slice().unwrap_or_default().chunks_exact(knots);
        let maps = from.zip(to.as_slice().unwrap_or_default().chunks_exact(knots));
        let shares: Vec<_> =
            warped.axis_chunks_iter_mut(Axis(0), 64).zip(x.axis_chunks_iter(Axis(0), 64)).collect();
        shares.into_par_iter().for_each(|(mut share, x)| {
            share.assign(&x);
            for (column, (from, to)) in share.columns_mut().into_iter().zip(maps.clone()) {
                for x in column {
                    let (below, above, share) = Self::locate(from, *x);
                    *x = to[below] + share * (to[above] - to[below]);
                }
            }
        });
        warped
    }
}

impl Predictor {
    /// basis(x)·amplitudes + intercept.
    pub fn new(basis: Basis, amplitudes: Array2<f64>, intercept: Array1<f64>) -> Self {
        Self {
            warp: None,
            basis,
            amplitudes,
            linear: None,
            intercept,
            link: Link::Identity,
            blend: None,
        }
    }

    /// N × d to N × outputs, on all cores. A row's result does not depend on the other rows.
    pub fn predict(&self, x: ArrayView2<f64>, cancel: &Cancel) -> Result<Array2<f64>> {
        let basis = ReadyBasis::new(&self.basis, &self.amplitudes);
        let mut out = Array2::zeros((x.nrows(), self.intercept.len()));
        let shares: Vec<_> = x
            .axis_chunks_iter(Axis(0), SHARE)
            .zip(out.axis_chunks_iter_mut(Axis(0), SHARE))
            .collect();
        shares.into_par_iter().try_for_each(|(x, mut out)| -> Result<()> {
            cancel.check()?;
            match &self.warp {
                Some(warp) => basis.predict(warp.apply(x).view(), out.view_mut()),
                None => basis.predict(x, out.view_mut()),
            }
            for (x, mut out) in x.rows().into_iter().zip(out.rows_mut()) {
                out += &self.intercept;
                if let Some(linear) = &self.linear {
                    x.iter().zip(linear.rows()).for_each(|(&x, slopes)| out.scaled_add(x, &slopes));
                }
                if self.link == Link::Softmax {
                    softmax(out);
                }
            }
            Ok(())
        })?;
        Ok(out)
    }

    /// |βₖ| of each frequency or centre.
    pub fn amplitude_norms(&self) -> Vec<f64> {
        amplitude_norms(&self.amplitudes, self.width())
    }

    /// The number of frequencies or centres.
    pub fn width(&self) -> usize {
        self.basis.points().nrows()
    }
}

pub(crate) fn softmax(mut scores: ArrayViewMut1<f64>) {
    let most = scores.fold(f64::NEG_INFINITY, |most, &score| most.max(score));
    scores.mapv_inplace(|score| (score - most).exp());
    let total = scores.sum();
    scores /= total;
}

/// A basis and its amplitudes, laid out for prediction.
enum ReadyBasis<'a> {
    Features { single: Layer<f32>, double: Layer<f64>, reach: SingleReach },
    Kernel { kernel: Kernel, bandwidth: f64, centres: Array2<f64>, amplitudes: &'a Array2<f64> },
}

impl<'a> ReadyBasis<'a> {
    fn new(basis: &Basis, amplitudes: &'a Array2<f64>) -> Self {
        match *basis {
            Basis::Features(ref features) => Self::Features {
                single: Layer::new(features, amplitudes),
                double: Layer::new(features, amplitudes),
                reach: SingleReach::new(features, amplitudes),
            },
            Basis::Kernel { kernel, bandwidth, ref centres } => Self::Kernel {
                kernel,
                bandwidth,
                centres: centres.t().as_standard_layout().into_owned(),
                amplitudes,
            },
        }
    }

    fn predict(&self, x: ArrayView2<f64>, mut out: ArrayViewMut2<f64>) {
        match self {
            Self::Features { single, double, reach } => {
                let far: Vec<usize> = (0..x.nrows()).filter(|&n| !reach.covers(x.row(n))).collect();
                if far.len() < x.nrows() {
                    single.predict(x, 0.., &mut out);
                }
                if !far.is_empty() {
                    double.predict(x.select(Axis(0), &far).view(), far.into_iter(), &mut out);
                }
            }
            Self::Kernel { kernel, bandwidth, centres, amplitudes } => {
                let mut values = vec![0.0; centres.ncols()];
                for (x, mut out) in x.rows().into_iter().zip(out.rows_mut()) {
                    kernel.evaluate(*bandwidth, x, centres.view(), &mut values);
                    out.assign(&ArrayView1::from(&values).dot(*amplitudes));
                }
            }
        }
    }
}

struct Layer<T> {
    design: Design<T>,
    amplitudes: Packed<T>,
}

impl<T: Real> Layer<T> {
    fn new(features: &Features, amplitudes: &Array2<f64>) -> Self {
        let design = Design::new(features);
        Self { amplitudes: design.pack(amplitudes.view()), design }
    }

    /// Writes the predictions for `x` to the rows `places` of `out`.
    fn predict(
        &self,
        x: ArrayView2<f64>,
        mut places: impl Iterator<Item = usize>,
        out: &mut ArrayViewMut2<f64>,
    ) {
        let (mut block, mut fitted) = (self.design.block(), Vec::new());
        for x in x.axis_chunks_iter(Axis(0), self.design.cached_rows()) {
            block.fill(x);
            block.forward(&self.amplitudes, &mut fitted);
            for (values, place) in fitted.chunks_exact(out.ncols()).zip(&mut places) {
                out.row_mut(place).iter_mut().zip(values).for_each(|(to, from)| *to = from.wide());
            }
        }
    }
}

/// The rows for which single precision is enough: its error is about ε·√Σₖ|βₖ|²(1 + phaseₖ²).
struct SingleReach {
    /// Σₖ|βₖ|²ωₖⱼ² for each input j.
    by_input: Array1<f64>,
    /// What is left of the allowed square for the inputs to use.
    allowance: f64,
    /// Past this |xⱼ|, some phase or input leaves the range of the single-precision kernels.
    largest_input: f64,
}

impl SingleReach {
    fn new(features: &Features, amplitudes: &Array2<f64>) -> Self {
        let squares = Array1::from(amplitude_norms(amplitudes, features.width())).pow2();
        let total = squares.sum();
        // Small amplitudes mean a target in small units, which deserves as many digits.
        let allowed = (TOLERANCE / 1e-7).powi(2) * total.min(1.0);
        let usable = features.activation != Activation::Step && total > 1e-40;
        let steepest = features
            .frequencies
            .abs()
            .sum_axis(Axis(1))
            .fold(1e-6, |most: f64, &sum| most.max(sum));
        let in_range = steepest < 1e12 && features.biases.iter().all(|bias| bias.abs() < 1e6);
        Self {
            by_input: squares.dot(&features.frequencies.pow2()),
            allowance: if usable && in_range {
                allowed - total - squares.dot(&features.biases.pow2())
            } else {
                -1.0
            },
            largest_input: 1e6 / steepest,
        }
    }

    fn covers(&self, x: ArrayView1<f64>) -> bool {
        let used: f64 = x.iter().zip(&self.by_input).map(|(x, weight)| x * x * weight).sum();
        used <= self.allowance && x.iter().all(|x| x.abs() < self.largest_input)
    }
}
