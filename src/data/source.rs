//! From settings to data sets.

use super::{DataSettings, Dataset, Description, Shape};
use crate::Result;
use crate::event::Cancel;

/// Data read once, to be split or drawn for any number of seeds.
pub struct Source {}

impl Source {
    /// Reads and checks the files, if there are any.
    pub fn open(_settings: &DataSettings, _cancel: &Cancel) -> Result<Self> {
        todo!()
    }

    /// The data for one seed. Where the seed plays no part, as for MNIST, the rows are shared.
    pub fn dataset(&self, _seed: u64, _cancel: &Cancel) -> Result<Dataset> {
        todo!()
    }
}

/// The data for one seed.
pub fn load(settings: &DataSettings, seed: u64, cancel: &Cancel) -> Result<Dataset> {
    Source::open(settings, cancel)?.dataset(seed, cancel)
}

/// The size of the training set and the number of test rows, without loading either.
/// A long table's are estimated from its start. Fails for a missing file or column.
pub fn shape(_settings: &DataSettings) -> Result<(Shape, usize)> {
    todo!()
}

/// The names and kinds of a table's columns, from its start: for picking a target.
pub fn preview(_path: &std::path::Path) -> Result<Description> {
    todo!()
}
