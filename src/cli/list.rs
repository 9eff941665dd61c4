//! `rflab list`: the catalogue of scenarios.

use unicode_width::UnicodeWidthStr;

use super::output::{TEXT, print};
use crate::Result;
use crate::plot::count;
use crate::scenario::{Entry, catalogue};

pub fn run() -> Result<()> {
    let entries = catalogue();
    let width = entries.iter().map(|entry| entry.name.width()).max().unwrap_or_default();
    entries.iter().try_for_each(|entry| {
        let padding = " ".repeat(width - entry.name.width());
        print(TEXT.text(&format!("{}{padding}  {}", entry.name, describe(entry))))
    })
}

fn describe(entry: &Entry) -> String {
    match &entry.scenario {
        Ok(scenario) => {
            let length = scenario
                .long_minutes()
                .map(|minutes| format!(", about {}", count(minutes.round() as usize, "minute")));
            format!(
                "{} ({}{})",
                scenario.title(),
                count(scenario.trial_count(), "trial"),
                length.unwrap_or_default()
            )
        }
        Err(error) => format!("error: {}", error.to_string().lines().next().unwrap_or_default()),
    }
}
