//! `rflab check`: what a scenario would run, and what that would take.

use std::path::PathBuf;

use super::launch::{ChangeArgs, ThreadsArg};
use super::output::{TEXT, print};
use crate::Result;
use crate::event::Cancel;
use crate::plot::{count, duration};
use crate::report::{Cell, Table};
use crate::run::{Plan, PlannedTrial, describe_bytes};
use crate::scenario::Scenario;

const LISTED_TRIALS: usize = 200;

/// Check a scenario and its data, and print its trials with their memory and rough time
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A name from `rflab list`, or a TOML file
    scenario: PathBuf,
    #[command(flatten)]
    changes: ChangeArgs,
    #[command(flatten)]
    threads: ThreadsArg,
}

pub fn run(args: &Args) -> Result<()> {
    let scenario = args.changes.apply(Scenario::load(&args.scenario)?)?;
    let plan = Plan::new(&scenario, args.threads.settle(), &Cancel::default())?;
    let columns =
        ["trial", "model", "seed", "rows", "inputs", "memory", "time"].map(str::to_owned).into();
    let rows =
        plan.trials.iter().take(LISTED_TRIALS).map(|planned| row(planned, plan.threads)).collect();
    print(TEXT.text(scenario.title()))?;
    print(Table { columns, rows }.to_text(TEXT).trim_end())?;
    if plan.trials.len() > LISTED_TRIALS {
        print(format!("and {} more", plan.trials.len() - LISTED_TRIALS))?;
    }
    let largest = plan.trials.iter().map(|planned| planned.bytes).fold(0.0, f64::max);
    print(format!(
        "{}; memory: about {} of {} available; time: roughly {} on {}",
        count(plan.trials.len(), "trial"),
        describe_bytes(largest),
        describe_bytes(plan.available_bytes),
        duration(plan.seconds()),
        count(plan.threads, "thread"),
    ))
}

fn row(planned: &PlannedTrial, threads: usize) -> Vec<Cell> {
    let PlannedTrial { trial, shape, bytes, .. } = planned;
    let swept = trial
        .swept
        .iter()
        .map(|(key, value)| format!(" {key}={}", value.to_string().trim_matches('"')));
    let whole = |number: u64| Cell { text: number.to_string(), number: Some(number as f64) };
    let seconds = planned.seconds(threads);
    vec![
        whole(trial.index as u64),
        Cell { text: trial.model.clone() + &swept.collect::<String>(), number: None },
        whole(trial.seed),
        whole(shape.rows as u64),
        whole(shape.dim as u64),
        Cell { text: describe_bytes(*bytes), number: Some(*bytes) },
        Cell { text: duration(seconds), number: Some(seconds) },
    ]
}
