//! The four tabs: each has a state, a `render` that lays out its panels, and an `act` for its keys.

pub mod compare;
pub mod history;
pub mod log;
pub mod run;
pub mod run_actions;
mod sheets;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    Run,
    Compare,
    History,
    Log,
}

impl Tab {
    pub const ALL: [Self; 4] = [Self::Run, Self::Compare, Self::History, Self::Log];
}
