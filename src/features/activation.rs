//! The activations and their vector kernels.

use std::f64::consts::{LN_2, PI, SQRT_2, TAU};
use std::hint::black_box;

use pulp::Simd;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::simd::{Real, Tile};

/// The function that turns a phase ω·x + b into features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Activation {
    Fourier,
    CosSin,
    Cosine,
    Relu,
    Sigmoid,
    Step,
}

impl Activation {
    /// Real columns for each frequency: a cosine and a sine, or one value with a bias.
    pub fn parts(self) -> usize {
        if matches!(self, Self::Fourier | Self::CosSin) { 2 } else { 1 }
    }

    pub fn is_periodic(self) -> bool {
        matches!(self, Self::Fourier | Self::CosSin | Self::Cosine)
    }

    /// What [`Self::apply`] wants phases multiplied by: periodic kernels work in turns.
    pub(crate) fn phase_unit(self) -> f64 {
        if self.is_periodic() { 1.0 / TAU } else { 1.0 }
    }

    /// Writes the features of `phases`. Only an activation of two parts writes `sines`.
    #[inline(always)]
    pub(crate) fn apply<T: Real, S: Simd>(
        self,
        s: S,
        phases: &Tile<T>,
        values: &mut Tile<T>,
        sines: &mut Tile<T>,
    ) {
        // Eight vectors in step hide each operation's latency, where a tile has as many.
        if size_of::<Tile<T>>() >= 8 * size_of::<T::V<S>>() {
            self.apply_in_groups::<T, S, 8>(s, phases, values, sines);
        } else {
            self.apply_in_groups::<T, S, 4>(s, phases, values, sines);
        }
    }

    #[inline(always)]
    fn apply_in_groups<T: Real, S: Simd, const G: usize>(
        self,
        s: S,
        phases: &Tile<T>,
        values: &mut Tile<T>,
        sines: &mut Tile<T>,
    ) {
        let (values, sines) = (values.groups_mut::<S, G>(), sines.groups_mut::<S, G>());
        for (g, &phase) in phases.groups::<S, G>().iter().enumerate() {
            match self {
                Self::Fourier | Self::CosSin => {
                    cos_sin::<T, S, G>(s, phase, &mut values[g], Some(&mut sines[g]))
                }
                Self::Cosine => cos_sin::<T, S, G>(s, phase, &mut values[g], None),
                Self::Sigmoid => values[g] = sigmoid::<T, S, G>(s, phase),
                Self::Relu => {
                    for i in 0..G {
                        values[g][i] = T::larger(s, phase[i], T::constant(s, 0.0));
                    }
                }
                Self::Step => {
                    for i in 0..G {
                        values[g][i] = T::heaviside(s, phase[i]);
                    }
                }
            }
        }
    }
}

/// The Taylor coefficients scale·signᶦ·xⁿ/n! for n = first + stride·i.
const fn taylor<const N: usize>(
    scale: f64,
    x: f64,
    first: usize,
    stride: usize,
    sign: f64,
) -> [f64; N] {
    let (mut terms, mut term, mut n, mut i) = ([0.0; N], scale, 0, 0);
    while i < N {
        while n < first + stride * i {
            n += 1;
            term *= x / n as f64;
        }
        terms[i] = term;
        term *= sign;
        i += 1;
    }
    terms
}

// √2·sin(πr)/r and √2·cos(πr) in powers of r², for |r| ≤ ½. The short ones are minimax fits.
const SINE_SINGLE: [f32; 5] = [4.442_883, -7.308_241_4, 3.606_289, -0.845_763_56, 0.109_205_745];
const COSINE_SINGLE: [f32; 5] =
    [SQRT_2 as f32, -6.978_851, 5.739_461_4, -1.883_563_3, 0.310_698_72];
const SINE_DOUBLE: [f64; 11] = taylor(SQRT_2, PI, 1, 2, -1.0);
const COSINE_DOUBLE: [f64; 11] = taylor(SQRT_2, PI, 0, 2, -1.0);
// 2ʳ for |r| ≤ ½.
const EXP2_DOUBLE: [f64; 14] = taylor(1.0, LN_2, 0, 1, 1.0);
const EXP2_SINGLE: [f32; 8] = single(&EXP2_DOUBLE);

/// The same coefficients in single precision.
const fn single<const N: usize>(wide: &[f64]) -> [f32; N] {
    let (mut narrow, mut i) = ([0.0; N], 0);
    while i < N {
        narrow[i] = wide[i] as f32;
        i += 1;
    }
    narrow
}

/// The table of precision `T`.
#[inline(always)]
fn table<T: Real>(single: &'static [f32], double: &'static [f64]) -> &'static [T] {
    if T::DOUBLE { bytemuck::cast_slice(double) } else { bytemuck::cast_slice(single) }
}

/// The compiler must not see the degree: it would unroll the loop, and then run the vectors'
/// chains one after another.
#[inline(always)]
fn polynomial<T: Real, S: Simd, const G: usize>(
    s: S,
    coefficients: &[T],
    x: &[T::V<S>; G],
) -> [T::V<S>; G] {
    let last = coefficients.len() - 1;
    let mut sums = [T::splat(s, coefficients[last]); G];
    for &coefficient in coefficients[..black_box(last)].iter().rev() {
        let coefficient = T::splat(s, coefficient);
        for i in 0..G {
            sums[i] = T::fma(s, sums[i], x[i], coefficient);
        }
    }
    sums
}

#[inline(always)]
fn clamp<T: Real, S: Simd>(s: S, x: T::V<S>, bound: f64) -> T::V<S> {
    T::smaller(s, T::larger(s, x, T::constant(s, -bound)), T::constant(s, bound))
}

/// The cosine and sine of a phase in turns, from the half angle, which needs no quadrant logic.
/// Single precision holds up to 2²² turns; callers use double long before that.
#[inline(always)]
fn cos_sin<T: Real, S: Simd, const G: usize>(
    s: S,
    turns: [T::V<S>; G],
    cosines: &mut [T::V<S>; G],
    sines: Option<&mut [T::V<S>; G]>,
) {
    let rounder = T::constant(s, T::ROUNDER);
    let (mut rest, mut square) = (turns, turns);
    for i in 0..G {
        rest[i] = T::minus(s, turns[i], T::minus(s, T::plus(s, turns[i], rounder), rounder));
        if T::DOUBLE {
            rest[i] = clamp::<T, S>(s, rest[i], 0.5);
        }
        square[i] = T::times(s, rest[i], rest[i]);
    }
    let mut half_sines = polynomial::<T, S, G>(s, table(&SINE_SINGLE, &SINE_DOUBLE), &square);
    for i in 0..G {
        half_sines[i] = T::times(s, half_sines[i], rest[i]);
        cosines[i] = T::fnma(s, half_sines[i], half_sines[i], T::constant(s, 1.0));
    }
    if let Some(sines) = sines {
        let half_cosines = polynomial::<T, S, G>(s, table(&COSINE_SINGLE, &COSINE_DOUBLE), &square);
        for i in 0..G {
            sines[i] = T::times(s, half_sines[i], half_cosines[i]);
        }
    }
}

#[inline(always)]
fn sigmoid<T: Real, S: Simd, const G: usize>(s: S, z: [T::V<S>; G]) -> [T::V<S>; G] {
    let (rounder, one) = (T::constant(s, T::ROUNDER), T::constant(s, 1.0));
    let (mut rest, mut rounded) = (z, z);
    for i in 0..G {
        // The bound keeps products of two features clear of slow subnormal numbers.
        let exponent = clamp::<T, S>(s, T::times(s, z[i], T::constant(s, -1.0 / LN_2)), 60.0);
        rounded[i] = T::plus(s, exponent, rounder);
        rest[i] = T::minus(s, exponent, T::minus(s, rounded[i], rounder));
    }
    let mut value = polynomial::<T, S, G>(s, table(&EXP2_SINGLE, &EXP2_DOUBLE), &rest);
    for i in 0..G {
        value[i] = T::over(s, one, T::fma(s, value[i], T::power_of_two(s, rounded[i]), one));
    }
    value
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::features::simd::vectorized;
    use crate::oracle::{ACTIVATIONS, activate, seeded};

    fn worst_error<T: Real, S: Simd>(s: S, activation: Activation, centre: f64) -> f64 {
        let phases = Tile(std::array::from_fn(|i| T::of(centre + i as f64 / 61.0)));
        let (mut values, mut sines) = (phases, phases);
        activation.apply(s, &phases, &mut values, &mut sines);
        let error = |i: usize| {
            let phase = phases.0[i].wide();
            let z = if activation.is_periodic() { (phase - phase.round()) * TAU } else { phase };
            let sine = if activation.parts() == 2 { sines.0[i].wide() - z.sin() } else { 0.0 };
            (values.0[i].wide() - activate(activation, z)).abs() + sine.abs()
        };
        (0..64).map(error).max_by(f64::total_cmp).unwrap()
    }

    proptest! {
        #![proptest_config(seeded(200))]
        #[test]
        fn kernels_match_the_scalar_formulas(centre in prop_oneof![-3.0..3.0, -60.0..60.0, -1e5..1e5]) {
            for a in ACTIVATIONS {
                prop_assert!(vectorized!(|s| worst_error::<f32, _>(s, a, centre)) < 1e-6, "{a:?}");
                prop_assert!(vectorized!(|s| worst_error::<f64, _>(s, a, centre)) < 3e-15, "{a:?}");
                prop_assert!(worst_error::<f32, _>(pulp::Scalar, a, centre) < 1e-6, "{a:?}");
                prop_assert!(worst_error::<f64, _>(pulp::Scalar, a, centre) < 3e-15, "{a:?}");
                // As many lanes as AVX-512, on any processor.
                prop_assert!(worst_error::<f32, _>(pulp::Scalar512b, a, centre) < 1e-6, "{a:?}");
            }
        }
    }
}
