//! Times the real dashboard through a pseudo-terminal, and prints one JSON object.
//!
//! `cargo bench --bench dashboard`; add `-- --quick` for small sizes.

#[path = "../tests/it/terminal.rs"]
mod terminal;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use sysinfo::{Pid, Process, ProcessesToUpdate, System};
use tempfile::TempDir;
use terminal::{Terminal, rflab};

const SCREEN: (u16, u16) = (200, 60);
const QUIET: Duration = Duration::from_millis(500);
const STANDARD_CASE: &str = r#"
[data]
generator = "sine-integral"
dim = 3
a = 0.01
train = 10000
test = 10000

[[model]]
method = "metropolis"
features = "fourier"
width = 512
lambda = 0.1
delta = 0.96
resolve_every = 10
"#;

fn main() {
    let is_quick = std::env::args().any(|argument| argument == "--quick");
    let size = |full: usize, quick: usize| if is_quick { quick } else { full };
    let results = json!({
        "screen": format!("{} x {}", SCREEN.0, SCREEN.1),
        "key_while_training": key_while_training(size(200, 10)),
        "idle": idle(size(20, 2)),
        "long_run": long_run(size(1_000_000, 20_000)),
        "history": history(1000),
        "time_per_solve": time_per_solve(size(5, 1), size(300, 20)),
    });
    println!("{results:#}");
}

/// A folder to work in, and the arguments that run the standard case there with overrides.
fn project<'a>(overrides: &[&'a str]) -> (TempDir, Vec<&'a str>) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("standard.toml"), STANDARD_CASE).unwrap();
    let sets = overrides.iter().flat_map(|&assignment| ["--set", assignment]);
    (folder, ["--scenario", "standard.toml"].into_iter().chain(sets).collect())
}

fn headless(folder: &Path, arguments: &[&str]) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rflab"));
    serde_json::from_slice(
        &command.current_dir(folder).args(arguments).arg("--json").output().unwrap().stdout,
    )
    .unwrap()
}

fn measure<T>(terminal: &Terminal, read: impl Fn(&Process) -> T) -> T {
    let (pid, mut system) = (Pid::from_u32(terminal.pid()), System::new().unwrap());
    system.refresh_processes(ProcessesToUpdate::Some(&[pid]), true);
    read(system.process(pid).unwrap())
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1e3
}

/// From a key to its effect on the emulated screen. Each one draws a whole frame of the Run tab.
fn key_times(terminal: &mut Terminal, presses: usize) -> Value {
    let press = |count: usize| {
        std::thread::sleep(Duration::from_millis(37));
        let opens = count.is_multiple_of(2);
        milliseconds(|| {
            terminal.send("?").until("the help", |text| text.contains("Everywhere") == opens);
        })
    };
    let times: Vec<_> = (0..presses).map(press).collect();
    json!({"presses": presses, "worst_ms": times.iter().copied().fold(0.0, f64::max), "median_ms": median(times)})
}

fn key_while_training(presses: usize) -> Value {
    let (folder, arguments) = project(&["model.iterations=1000000"]);
    let mut terminal = Terminal::open(rflab(folder.path(), &arguments), SCREEN);
    key_times(terminal.expect("Frequencies"), presses)
}

/// With a finished run on the screen.
fn idle(seconds: usize) -> Value {
    let (folder, arguments) = project(&["model.iterations=20"]);
    let mut terminal = Terminal::open(rflab(folder.path(), &arguments), SCREEN);
    terminal.expect("finished after").settle(QUIET);
    let before = measure(&terminal, Process::accumulated_cpu_time);
    std::thread::sleep(Duration::from_secs(seconds as u64));
    let used_ms = measure(&terminal, Process::accumulated_cpu_time) - before;
    json!({"seconds": seconds, "percent_of_a_core": used_ms as f64 / seconds as f64 / 10.0})
}

/// A run of many steps beside one of 1,000, each trained in the dashboard.
fn long_run(steps: usize) -> Value {
    let after = |steps: usize| {
        let iterations = format!("model.iterations={steps}");
        let (folder, arguments) =
            project(&["data.train=32", "data.test=32", "model.width=4", &iterations]);
        let mut terminal = Terminal::open(rflab(folder.path(), &arguments), SCREEN);
        terminal.expect("finished, ").settle(QUIET);
        let frame = key_times(&mut terminal, 40);
        json!({"steps": steps, "frame": frame, "resident_mb": measure(&terminal, Process::memory) as f64 / 1e6})
    };
    json!([after(1000), after(steps)])
}

/// From the key that opens History to the whole list, over copies of one run's files.
fn history(runs: usize) -> Value {
    let (folder, arguments) = project(&["data.train=100", "model.width=8", "model.iterations=5"]);
    let first =
        folder.path().join(headless(folder.path(), &arguments)["run_dir"].as_str().unwrap());
    for copy in (1..runs).map(|number| folder.path().join(format!("logs/copy-{number}"))) {
        fs::create_dir(&copy).unwrap();
        for file in fs::read_dir(&first).unwrap().flatten().filter(|file| file.path().is_file()) {
            fs::copy(file.path(), copy.join(file.file_name())).unwrap();
        }
    }
    let mut terminal = Terminal::open(rflab(folder.path(), &[]), SCREEN);
    terminal.expect("Scenarios").settle(QUIET);
    let list_ms = milliseconds(|| {
        terminal.send("3").expect(&format!("1/{runs}"));
    });
    json!({"runs": runs, "list_ms": list_ms})
}

/// Medians over rounds that take turns, so that a drift in the machine's speed falls on both.
fn time_per_solve(rounds: usize, steps: usize) -> Value {
    let per_solve = |summary: &Value| {
        let trial = &summary["trials"][0];
        1e3 * trial["seconds"].as_f64().unwrap() / trial["solves"].as_f64().unwrap()
    };
    let iterations = format!("model.iterations={steps}");
    let round = |_| {
        let (folder, arguments) = project(&[&iterations]);
        Terminal::open(rflab(folder.path(), &arguments), SCREEN)
            .expect("finished after")
            .send("q")
            .exit_code();
        (
            per_solve(&headless(folder.path(), &["show", "last"])),
            per_solve(&headless(folder.path(), &arguments)),
        )
    };
    let (shown, plain): (Vec<_>, Vec<_>) = (0..rounds).map(round).unzip();
    let (shown, plain) = (median(shown), median(plain));
    json!({"dashboard_ms": shown, "headless_ms": plain, "added_percent": 100.0 * (shown / plain - 1.0)})
}
