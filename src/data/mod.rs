//! Generators, file readers, splits, encoding and scaling.

mod dataset;
mod description;
mod encoding;
mod rows;
mod settings;
mod source;
mod truth;

pub use dataset::{Dataset, Layout};
pub use description::{ColumnSummary, Description};
pub use encoding::{Coding, EncodedAxis, Encoding, Input, Scaling, Target};
pub use rows::{Rows, Shape, Task};
pub use settings::{ColumnRef, Columns, DataSettings, DateOrder, Decimal, Generator};
pub use source::{Source, load, preview, shape};
pub use truth::Truth;
