//! What a headless run prints, and looking back at it from the shell.

use crate::support::{Lab, SMALL_DATA, texts};

fn lab(settings: &str) -> Lab {
    Lab::with(&format!(
        "{SMALL_DATA}[[model]]\nname = 'walk'\nmethod = 'metropolis'\nwidth = 16\n{settings}"
    ))
}

#[test]
fn a_headless_run_prints_plain_results_that_show_repeats() {
    let lab = lab("iterations = 30");
    let (printed, progress) = lab.expect(0, "--scenario s.toml --set data.dim=1");
    for words in ["relative MSE", "test error", "acceptance", "Fit along x1", "target", "residual"]
    {
        assert!(printed.contains(words), "no {words:?} in: {printed}");
    }
    assert!(printed.is_ascii() && !format!("{printed}{progress}").contains(['\x1b', '\r']));
    assert_eq!(lab.expect(0, "show last").0, printed);
    let name = lab.runs("logs")[0].file_name().unwrap().to_str().unwrap().to_owned();
    let listed = lab.expect(0, "runs").0;
    assert!(
        listed.lines().any(|line| line.starts_with(&name) && line.contains("finished")),
        "{listed}"
    );
}

#[test]
fn a_stuck_sampler_gets_advice() {
    let printed = lab("iterations = 40\ndelta = 1e-9\nlambda = 1.0\ngamma = 0.001")
        .expect(0, "--scenario s.toml")
        .0;
    assert!(printed.contains("stuck near 1: raise delta"), "{printed}");
}

#[test]
fn titles_reach_neither_the_terminal_nor_a_figure_as_markup() {
    let lab = lab("iterations = 5\n[[figure]]\ntitle = \"<b>\\u001b[2J\"");
    let (printed, progress) =
        lab.expect(0, r#"--scenario s.toml --set 'title="\u001b]0;x\u0007"'"#);
    assert!(!format!("{printed}{progress}").contains(['\x1b', '\x07']));
    let svg = lab.read(lab.runs("logs")[0].join("figures/test-error-vs-step.svg"));
    assert!(svg.contains("&lt;b&gt;") && !svg.contains(['\x1b']));
}

#[test]
fn the_log_is_filtered_by_level() {
    let lab = lab("iterations = 5");
    lab.expect(0, "--scenario s.toml");
    assert_eq!(lab.expect(0, "logs last").0, lab.read(lab.runs("logs")[0].join("run.log")));
    let graver = lab.expect(0, "logs last --level info").0;
    assert!(graver.contains("run finished") && !graver.contains("DEBUG"), "{graver}");
}

#[test]
fn following_a_log_prints_all_of_it_and_ends_with_the_run() {
    let lab = lab("iterations = 100000000\ntime_budget = 0.5");
    let running = lab.spawn("--scenario s.toml --json");
    let run = lab.await_step("logs");
    let followed = lab.expect(0, "logs last --follow").0;
    texts(0, running.wait_with_output().unwrap());
    assert_eq!(followed, lab.read(run.join("run.log")));
}
