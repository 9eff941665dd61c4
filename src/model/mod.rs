//! A fitted model: predict, save, load.

mod predictor;

pub use predictor::{Basis, Link, Predictor, Warp};
