//! Gram products of periodic features as 16-bit integers, which AVX2 multiplies nearly twice as
//! fast as single precision. The solve is then exact for features with a little noise in them.

use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::data::Rows;
use crate::features::simd::{Real, vectorized};
use crate::features::{Activation, Block, Features, spans};

/// Features that are multiplied together.
const PANEL: usize = 16;
/// The largest integer whose square, summed over 64 rows, stays under 2³¹, less room to round.
const LARGEST: f32 = 5789.0;
/// Adding this rounds to a whole number, and leaves it in the low bits.
const ROUNDER: f32 = 12_582_912.0;
/// Under this width, rounding costs more than it saves.
const LEAST_WIDTH: usize = 96;

/// Two rows of a panel: each feature's two values side by side.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Pair([u32; PANEL]);

/// Whether these features on these rows can be rounded, and gain by it.
pub fn suits(rows: &Rows, features: &Features) -> bool {
    // A sampler starts with constant features, in which the noise would be all that varies.
    let varies = features.frequencies.iter().any(|&frequency| frequency != 0.0);
    is_fast(features.activation, features.width()) && rows.weights.is_none() && varies
}

pub fn is_fast(activation: Activation, width: usize) -> bool {
    activation.is_periodic() && width >= LEAST_WIDTH && kernel::is_fastest()
}

/// Integers per unit. `fourier` also multiplies cosine + sine, which reaches √2.
fn scale(activation: Activation) -> f32 {
    let range = if activation == Activation::Fourier { std::f32::consts::SQRT_2 } else { 1.0 };
    (LARGEST / range).floor()
}

/// The standard deviation of the noise that rounding adds to a feature.
pub fn noise(activation: Activation) -> f64 {
    (6f64.sqrt() * f64::from(scale(activation))).recip()
}

fn key(index: usize) -> i32 {
    xxh3_64(&(index as u64).to_le_bytes()) as i32
}

pub struct Integers {
    scale: f32,
    column_keys: Vec<i32>,
    /// The two factors of a product, each as panels of all its pairs of rows.
    factors: [Vec<Pair>; 2],
}

impl Integers {
    pub fn new(activation: Activation) -> Self {
        Self { scale: scale(activation), column_keys: Vec::new(), factors: Default::default() }
    }

    /// Rounds up or down at random, so that the errors of equal rows cancel too.
    pub fn round<T: Real>(&mut self, block: &mut Block<T>, first_row: usize) {
        let (scale, unit) = (self.scale, self.scale.recip());
        for (row, n) in block.rows_mut().zip(first_row..) {
            let (row, row_key): (&mut [f32], _) = (bytemuck::cast_slice_mut(row), key(n));
            self.column_keys.extend((self.column_keys.len()..row.len()).map(|k| key(!k) | 1));
            vectorized!(|_s| {
                for (value, column_key) in row.iter_mut().zip(&self.column_keys) {
                    let dither = row_key.wrapping_mul(*column_key) as f32 / 2f32.powi(32);
                    *value = (*value * scale + dither + ROUNDER - ROUNDER) * unit;
                }
            })
        }
    }

    /// to = a·bᵀ, or without `b` the lower triangle of a·aᵀ, for rounded features × rows.
    pub fn multiply<T: Real>(
        &mut self,
        to: MatMut<T>,
        accum: Accum,
        a: MatRef<T>,
        b: Option<MatRef<T>>,
        par: Par,
    ) {
        for (panels, matrix) in self.factors.iter_mut().zip([a].into_iter().chain(b)) {
            vectorized!(|_s| pack(matrix, self.scale, panels));
        }
        let (left, right) = (&self.factors[0], &self.factors[usize::from(b.is_some())]);
        let (pairs, unit) = (a.ncols().div_ceil(2), self.scale.powi(-2));
        let fill = |(column, mut to): (usize, MatMut<T>)| {
            let right = &right[column * pairs..][..pairs];
            let first = if b.is_some() { 0 } else { column };
            for (row, left) in left.chunks_exact(pairs).enumerate().skip(first) {
                for (sums, to) in
                    kernel::multiply(left, right).iter().zip(to.as_mut().col_iter_mut())
                {
                    let to = to.try_as_col_major_mut().expect("a Mat's columns are contiguous");
                    let to: &mut [f32] = bytemuck::cast_slice_mut(to.as_slice_mut());
                    for (to, sum) in to[row * PANEL..].iter_mut().zip(sums) {
                        *to = sum * unit + if accum == Accum::Add { *to } else { 0.0 };
                    }
                }
            }
        };
        let least_share = if par == Par::Seq { usize::MAX } else { 1 };
        to.par_col_chunks_mut(PANEL).enumerate().with_min_len(least_share).for_each(fill);
    }
}

#[inline(always)]
fn pack<T: Real>(matrix: MatRef<T>, scale: f32, panels: &mut Vec<Pair>) {
    let (width, rows) = matrix.shape();
    let (pairs, zeros) = (rows.div_ceil(2), vec![0.0; width]);
    let row = |n: usize| match (n < rows).then(|| matrix.col(n).try_as_col_major()).flatten() {
        Some(row) => bytemuck::cast_slice::<T, f32>(row.as_slice()),
        None => &zeros,
    };
    let whole = |value: f32| (value * scale + ROUNDER).to_bits();
    panels.resize(width.div_ceil(PANEL) * pairs, Pair([0; PANEL]));
    // Eight pairs at a time, so that each panel is written in stretches.
    for group in spans(0..pairs, 8) {
        let rows: Vec<_> = group.clone().map(|pair| (row(2 * pair), row(2 * pair + 1))).collect();
        for (p, panel) in panels.chunks_exact_mut(pairs).enumerate() {
            for (pair, (even, odd)) in panel[group.clone()].iter_mut().zip(&rows) {
                let (even, odd) = (padded(&even[p * PANEL..]), padded(&odd[p * PANEL..]));
                for k in 0..PANEL {
                    pair.0[k] = whole(even[k]) & 0xffff | whole(odd[k]) << 16;
                }
            }
        }
    }
}

#[inline(always)]
fn padded(values: &[f32]) -> [f32; PANEL] {
    match values.first_chunk() {
        Some(whole) => *whole,
        None => std::array::from_fn(|k| values.get(k).copied().unwrap_or(0.0)),
    }
}

#[cfg(target_arch = "x86_64")]
mod kernel {
    use bytemuck::cast;
    use pulp::x86::V3;
    use pulp::{Arch, f32x8, i16x16};

    use super::{PANEL, Pair};
    use crate::features::simd::{ARCH, with_instructions};

    /// Pairs of rows whose products are summed in 32 bits.
    const RUN: usize = 32;

    /// AVX-512 multiplies single precision as fast.
    pub fn is_fastest() -> bool {
        matches!(*ARCH, Arch::V3(_))
    }

    /// For each feature of `right`, its products with those of `left`.
    pub fn multiply(left: &[Pair], right: &[Pair]) -> [[f32; PANEL]; PANEL] {
        let s = V3::try_new().expect("integers are used only with AVX2");
        with_instructions(
            s,
            #[inline(always)]
            || {
                let mut totals = [[s.splat_f32x8(0.0); 2]; PANEL];
                for (left, right) in left.chunks(RUN).zip(right.chunks(RUN)) {
                    for (quarter, totals) in totals.as_chunks_mut().0.iter_mut().enumerate() {
                        add_run(s, left, right, 4 * quarter, totals);
                    }
                }
                cast(totals)
            },
        )
    }

    #[inline(always)]
    fn add_run(s: V3, left: &[Pair], right: &[Pair], first: usize, totals: &mut [[f32x8; 2]; 4]) {
        let mut sums = [[s.splat_i32x8(0); 2]; 4];
        for (left, right) in left.iter().zip(right) {
            let halves: [i16x16; 2] = cast(left.0);
            for (k, sums) in sums.iter_mut().enumerate() {
                let factor = cast(s.splat_u32x8(right.0[first + k]));
                for (sum, half) in sums.iter_mut().zip(halves) {
                    let products = s.multiply_wrapping_add_adjacent_i16x16(half, factor);
                    *sum = s.wrapping_add_i32x8(*sum, products);
                }
            }
        }
        for (total, sum) in totals.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
            *total = s.add_f32x8(*total, s.convert_i32x8_to_f32x8(*sum));
        }
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod kernel {
    use super::{PANEL, Pair};

    pub fn is_fastest() -> bool {
        false
    }

    pub fn multiply(_: &[Pair], _: &[Pair]) -> [[f32; PANEL]; PANEL] {
        unreachable!("integers are used only with AVX2")
    }
}
