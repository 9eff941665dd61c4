//! Runs and their folders.

use std::path::Path;
use std::process::Stdio;
use std::sync::mpsc;

use rflab::event::{Cancel, Event, Status};
use rflab::run::{self, RunFolder, RunOptions, Update, Work};
use rflab::scenario::Scenario;
use serde_json::Value;

use crate::support::{Lab, SMALL_DATA, numbers, texts};

fn walk(iterations: usize) -> String {
    format!("{SMALL_DATA}[[model]]\nmethod = 'metropolis'\nwidth = 16\niterations = {iterations}\n")
}

#[test]
fn a_run_leaves_its_whole_record_and_reruns_from_it() {
    let lab = Lab::with(&walk(1000));
    let summary = lab.json("--scenario s.toml --set seed=5");
    let folder = Path::new(summary["run_dir"].as_str().unwrap());
    assert_eq!(
        summary,
        serde_json::from_str::<Value>(&lab.read(folder.join("summary.json"))).unwrap()
    );
    let trial = &summary["trials"][0];
    assert_eq!((&trial["seed"], &trial["test_rows"]), (&5.into(), &100.into()));
    assert!(trial["test_relative_mse"].as_f64().unwrap() < 0.5);
    assert!(trial["settings"]["gamma"].is_number());

    let log = lab.read(folder.join("run.log"));
    assert_eq!(log.matches("DEBUG step ").count() as u64, trial["steps"].as_u64().unwrap());
    assert!(log.contains(trial["solvers"][0].as_str().unwrap()));
    assert!(log.contains("stop_reason=\"completed\"") && log.contains("run finished"));

    let rerun = lab.json(&format!("--scenario {}", folder.join("scenario.toml").display()));
    assert_eq!(numbers(&rerun), numbers(&summary));
}

#[test]
fn a_trial_s_numbers_do_not_depend_on_its_companions() {
    let lab = Lab::with(&walk(30));
    let sweep = lab.json("--scenario s.toml --set model.width=[8,16,24] --set repeats=2");
    let alone = lab.json("--scenario s.toml --set seed=2");
    assert_eq!(sweep["trials"][4]["test_mse"], alone["trials"][0]["test_mse"]);
    assert_ne!(sweep["trials"][1]["test_mse"], alone["trials"][0]["test_mse"]);
}

#[test]
fn a_failed_trial_lets_the_rest_go_on() {
    let network =
        "[[model]]\nmethod = 'network'\noptimizer = 'sgd'\nlearning_rate = 1e9\nwidth = 8\n";
    let lab = Lab::with(&format!("{SMALL_DATA}{network}[[model]]\nmethod = 'fixed'\nwidth = 8"));
    let (json, message) = lab.expect(1, "--scenario s.toml --json");
    let summary: Value = serde_json::from_str(&json).unwrap();
    assert_eq!(summary["status"], "failed");
    assert_eq!(summary["trials"][0]["stop_reason"], "diverged");
    assert_eq!(summary["trials"][1]["status"], "finished");
    assert!(message.contains("diverged"));
}

#[test]
fn a_time_budget_ends_a_trial_with_a_model() {
    let summary =
        Lab::with(&walk(100_000_000)).json("--scenario s.toml --set model.time_budget=0.05");
    assert_eq!(summary["status"], "finished");
    assert_eq!(summary["trials"][0]["stop_reason"], "time-budget");
    assert!(summary["trials"][0]["test_mse"].is_number());
}

#[test]
fn bad_input_is_refused_before_a_folder_is_made() {
    let lab = Lab::with(&walk(5));
    lab.write("good.csv", &(0..30).map(|row| format!("{row},{}\n", row * row)).collect::<String>());
    lab.refuses("--scenario s.toml --set data.path=[good.csv,absent.csv]", &["absent.csv"]);
    lab.refuses(
        "--scenario s.toml --set model.method=kernel --set data.train=5000000",
        &["memory", "data.train"],
    );
    lab.refuses("--scenario s.toml --device cuda", &["CUDA"]);
    lab.refuses("--scenario s.toml --shard 3/2", &["I/N"]);
    lab.refuses("--scenario s.toml --logs good.csv/logs", &["good.csv", "--logs"]);
    assert!(!lab.path("logs").exists());
}

#[test]
fn runs_started_together_get_different_folders() {
    let lab = Lab::with(&walk(2));
    let children: Vec<_> = (0..6).map(|_| lab.spawn("--scenario s.toml --json")).collect();
    children.into_iter().for_each(|child| drop(texts(0, child.wait_with_output().unwrap())));
    let listed = RunFolder::list(&lab.path("logs")).unwrap();
    assert_eq!(listed.iter().filter(|run| run.status == Status::Finished).count(), 6);
    assert_eq!(RunFolder::find(&lab.path("logs"), "last").unwrap(), listed[0].folder);
    lab.refuses("resume 2", &["ambiguous"]);
}

#[test]
fn a_closed_pipe_costs_no_results() {
    let lab = Lab::with(&walk(20));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = lab.command("--scenario s.toml");
    command.stdout(writer.try_clone().unwrap()).stderr(writer).stdin(Stdio::null());
    assert_eq!(command.status().unwrap().code(), Some(0));
    assert_eq!(RunFolder::list(&lab.path("logs")).unwrap()[0].finished_trials, 1);
}

#[test]
fn a_watcher_sees_what_the_folder_holds_and_can_stop_a_paused_run() {
    let lab = Lab::with(&walk(100_000_000));
    let scenario = Scenario::load(lab.path("s.toml")).unwrap();
    let options = RunOptions { logs: lab.path("logs"), ..RunOptions::default() };
    let (sender, updates) = mpsc::channel();
    let sink = move |update| sender.send(update).unwrap();
    let handle = run::start(Work::New { scenario, options }, &Cancel::default(), sink);
    let Ok(Update::Opened(folder)) = updates.recv() else { panic!("the run did not open") };
    let mut seen = Vec::new();
    while let Ok(Update::Event(event)) = updates.recv() {
        if matches!(&event, Event::Step(step) if step.step == 20) {
            assert!(folder.is_live());
            handle.pause();
            handle.stop();
        }
        seen.push(event);
    }
    assert_eq!(handle.join().unwrap().status, Status::Interrupted);
    assert!(!folder.is_live());
    assert_eq!(folder.events().unwrap().collect::<Result<Vec<_>, _>>().unwrap(), seen);
}
