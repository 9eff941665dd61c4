use super::*;
pub struct Auto;
impl Auto { pub fn new(mut job: Job) -> fixed::OneSolve { job.settings.method = Method::Fixed; job.settings.features=Some(crate::features::Activation::CosSin); job.settings.lambda=Some(Tunable::AUTO); fixed::OneSolve::new(job.with_defaults()) } }
pub fn default_width(_: Shape) -> usize { 256 }
pub fn core_seconds(size: crate::ridge::Size) -> f64 { size.factor_seconds() }
pub fn refit(_: &Job, fitted: &Predictor, _: &Cancel) -> Result<Predictor> { Ok(fitted.clone()) }
