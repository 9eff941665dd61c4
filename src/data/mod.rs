//! Generators, file readers, splits, encoding and scaling.

mod rows;

pub use rows::{Rows, Shape, Task};
