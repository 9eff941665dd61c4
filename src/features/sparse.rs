//! Inputs with their zeros left out. Pixels and one-hot columns are mostly zero.

use ndarray::ArrayView2;
use pulp::Simd;

use super::simd::{Real, Tile};

/// A matrix as lines of (position, value).
#[derive(Clone, Debug, Default)]
pub struct Sparse<T> {
    starts: Vec<usize>,
    entries: Vec<(u32, T)>,
}

impl<T: Real> Sparse<T> {
    /// Holds the rows of `x`, each followed by a 1 that picks up the bias.
    pub fn load(&mut self, x: ArrayView2<f64>) {
        self.starts.clear();
        self.starts.push(0);
        let mut end = 0;
        for row in x.rows() {
            self.entries.resize(self.entries.len().max(end + row.len() + 1), (0, T::default()));
            for (j, &value) in row.iter().chain([&1.0]).enumerate() {
                self.entries[end] = (j as u32, T::of(value));
                end += usize::from(value != 0.0);
            }
            self.starts.push(end);
        }
    }

    /// Holds the columns of the given lines of `source`, which has `columns` of them.
    pub fn load_transposed(
        &mut self,
        source: &Self,
        lines: impl Iterator<Item = usize> + Clone,
        columns: usize,
    ) {
        self.starts.clear();
        self.starts.resize(columns + 2, 0);
        for &(j, _) in lines.clone().flat_map(|line| source.line(line)) {
            self.starts[j as usize + 2] += 1;
        }
        for j in 2..columns + 2 {
            self.starts[j] += self.starts[j - 1];
        }
        self.entries.resize(self.starts[columns + 1], (0, T::default()));
        for (position, line) in lines.enumerate() {
            for &(j, value) in source.line(line) {
                let next = &mut self.starts[j as usize + 1];
                self.entries[*next] = (position as u32, value);
                *next += 1;
            }
        }
    }

    #[inline(always)]
    pub fn line(&self, line: usize) -> &[(u32, T)] {
        &self.entries[self.starts[line]..self.starts[line + 1]]
    }

    /// Σ value·tiles[position] over a line.
    #[inline(always)]
    pub fn times<S: Simd>(&self, s: S, line: usize, tiles: &[Tile<T>]) -> Tile<T> {
        let mut sum: Tile<T> = bytemuck::Zeroable::zeroed();
        for &(position, value) in self.line(line) {
            sum.add_scaled(s, value, &tiles[position as usize]);
        }
        sum
    }
}
