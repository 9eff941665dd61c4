//! A model's settings as users write them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::features::{Activation, Kernel};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    Fixed,
    Metropolis,
    Resample,
    Kernel,
    Network,
    #[default]
    Auto,
}

/// One `[[model]]` table, without its `name`. An absent key takes its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelSettings {
    /// How the model is trained.
    pub method: Method,
    /// The activation.
    pub features: Option<Activation>,
    /// The number of frequencies or hidden units.
    pub width: Option<usize>,
    /// The kernel.
    pub kernel: Option<Kernel>,
    /// Stop after this many seconds of fitting, and keep the best model so far.
    pub time_budget: Option<f64>,
}

impl ModelSettings {
    /// The keys that apply to `method`, in the order to show them.
    pub fn keys(_method: Method) -> Vec<&'static str> {
        todo!()
    }

    /// Refuses impossible values, and keys that do not apply.
    pub fn check(&self) -> Result<(), crate::SettingError> {
        todo!()
    }

    /// Fills in the defaults that depend on no more than the data's shape.
    pub fn with_defaults(&self, _shape: crate::data::Shape) -> Self {
        todo!()
    }
}
