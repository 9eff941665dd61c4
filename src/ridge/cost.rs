//! What each solver costs, in nanoseconds of one AVX2 core. Only the ratios steer the choice.

use super::gram::WORKER_BYTES;
use super::{Precision, Solver, integer};
use crate::features::Activation;

/// Past this, a solver that holds a matrix is used only when it is asked for.
pub const MATRIX_BYTES: f64 = 3e9;

/// The size of a solve.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    pub rows: usize,
    /// Inputs that are not zero, per row.
    pub inputs: f64,
    pub outputs: usize,
    pub width: usize,
    pub activation: Activation,
}

fn precision(double: bool) -> f64 {
    if double { 2.0 } else { 1.0 }
}

impl Size {
    fn is_complex(&self) -> bool {
        self.activation == Activation::Fourier
    }

    fn columns(&self) -> f64 {
        (self.width * self.activation.parts()) as f64
    }

    /// The order of the normal matrix.
    pub(super) fn order(&self) -> f64 {
        if self.is_complex() { self.width as f64 } else { self.columns() }
    }

    /// The real numbers in the normal matrix.
    fn entries(&self) -> f64 {
        self.order() * self.columns()
    }

    /// One row's features, and `products` products with them.
    fn row(&self, products: usize) -> f64 {
        let activation = match self.activation {
            Activation::Fourier | Activation::CosSin => 0.40,
            Activation::Cosine | Activation::Sigmoid => 0.28,
            Activation::Relu | Activation::Step => 0.08,
        };
        let parts = self.activation.parts() as f64;
        let padded = self.width.next_multiple_of(64) as f64;
        25.0 + padded * (activation + 0.028 * (self.inputs + 1.0) + 0.04 * parts * products as f64)
    }

    pub(super) fn gram(&self, rows: usize, numbers: Precision) -> f64 {
        let flops = self.order().powi(2) * if self.is_complex() { 3.0 } else { 1.0 };
        let row = self.row(self.outputs + 2);
        let per_row = match numbers {
            Precision::Integer => row + 0.8 * self.columns() + flops / 130.0,
            _ => precision(numbers == Precision::Double) * (row + flops / 70.0),
        };
        rows as f64 * per_row + 2.0 * self.entries()
    }

    /// The numbers that a well-conditioned Gram matrix is made in.
    fn cheapest_numbers(&self) -> Precision {
        let rounds = integer::is_fast(self.activation, self.width);
        if rounds { Precision::Integer } else { Precision::Single }
    }

    pub(super) fn cholesky(&self, double: bool) -> f64 {
        let flops = self.order().powi(3) / 3.0 * if self.is_complex() { 4.0 } else { 1.0 };
        precision(double) * (flops / 65.0 + 5.0 * self.entries())
    }

    pub(super) fn direct(&self, numbers: Precision) -> f64 {
        self.gram(self.rows, numbers) + self.cholesky(numbers == Precision::Double)
    }

    /// One product with the normal matrix.
    pub(super) fn pass(&self, double: bool) -> f64 {
        let products = 2 * self.outputs * (1 + usize::from(self.is_complex()));
        precision(double).powf(1.4) * self.rows as f64 * self.row(products) + 4e4
    }

    /// One iteration of conjugate gradients, and what comes before the first.
    pub(super) fn conjugate(&self, sample: usize, double: bool) -> (f64, f64) {
        let pass = self.pass(double);
        match sample {
            0 => (pass, pass),
            _ => (
                pass + 0.8 * self.entries(),
                pass + self.gram(sample, self.cheapest_numbers()) + self.cholesky(false),
            ),
        }
    }

    /// A first guess at the iterations, which the planner corrects by experience.
    pub(super) fn iterations(&self, sample: usize, lambda: f64, tolerance: f64) -> f64 {
        let digits = tolerance.recip().ln();
        if sample == 0 {
            let spread = if self.activation == Activation::Relu { 8.0 } else { 1.0 };
            let guess = 1.8 * spread * digits * (self.order() / 1024.0).powf(0.4) / lambda.sqrt();
            return guess.clamp(3.0, 3.0 * self.order().min(self.rows as f64));
        }
        // The sample's Gram matrix is off by about √(order/sample).
        let rate = (0.5 * self.order() / sample as f64).sqrt().min(0.8);
        digits / rate.recip().ln() * (0.1 / lambda).cbrt().max(1.0)
    }

    fn real_rows(&self) -> f64 {
        self.rows as f64 * if self.is_complex() { 2.0 } else { 1.0 }
    }

    pub(super) fn svd(&self) -> f64 {
        let (short, long) =
            (self.real_rows().min(self.columns()), self.real_rows().max(self.columns()));
        short * short * (0.3 * long + 1.5 * short) + 40.0 * short * long + 1e5
    }

    pub(super) fn direct_bytes(&self, double: bool) -> f64 {
        let working = 4.0 * precision(double) * self.entries();
        8.0 * self.entries()
            + (working * rayon::current_num_threads() as f64).min(working.max(WORKER_BYTES as f64))
    }

    pub(super) fn svd_bytes(&self) -> f64 {
        64.0 * self.columns() * self.real_rows().min(2.0 * self.columns().max(512.0))
    }

    /// The memory that solves of this size may take.
    pub fn bytes(&self, solver: Solver) -> f64 {
        let blocks = 8.0 * self.columns() * (self.inputs + 40.0 * self.outputs as f64 + 128.0);
        let direct = self.direct_bytes(true);
        let table = if self.inputs <= 3.0
            && (solver == Solver::Table || self.direct(Precision::Single) > 5e6)
        {
            super::spectral::byte_cap(self.rows)
        } else {
            0.0
        };
        blocks
            + match solver {
                Solver::Svd => self.svd_bytes(),
                Solver::Direct | Solver::Double => direct,
                _ if self.direct_bytes(false) > MATRIX_BYTES => 0.0,
                _ => direct.min(MATRIX_BYTES) + table,
            }
    }

    /// Roughly the seconds that one core takes for one of `solves` solves.
    pub fn core_seconds(&self, lambda: f64, solves: usize) -> f64 {
        let conjugate = |sample: usize| {
            let (iteration, start) = self.conjugate(sample.min(self.rows), false);
            start + iteration * self.iterations(sample, lambda.max(1e-12), 5e-4)
        };
        let is_hard = lambda < 1e-3 && self.inputs < 64.0;
        let numbers = if is_hard { Precision::Double } else { self.cheapest_numbers() };
        let mut least = self.direct(numbers).min(conjugate(0)).min(conjugate(4 * self.width));
        if self.inputs <= 3.0 && self.activation.is_periodic() {
            let (build, read) = super::spectral::rough_costs(self);
            least = least.min(build / solves as f64 + read + self.cholesky(false));
        }
        least.min(self.svd()) * 1e-9
    }

    /// Roughly the seconds that one core takes for a product with the normal matrix.
    pub fn pass_seconds(&self) -> f64 {
        self.pass(true) * 1e-9
    }

    /// Roughly the seconds that one core takes to factor this system.
    pub fn factor_seconds(&self) -> f64 {
        self.direct(self.cheapest_numbers()) * 1e-9
    }
}
