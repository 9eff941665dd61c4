//! `rflab fit`, from a table to a model.

use std::fs::File;

use crate::support::{Lab, numbers, texts};

/// `y` is a square of `signal`, which no line fits; `noise` has no bearing on it.
fn lab() -> Lab {
    let row = |row: usize| {
        let (signal, noise) = ((row * 37 % 200) as f64 / 50.0 - 2.0, row * 91 % 17);
        format!(
            "{noise},{signal},{},{}\n",
            if signal.abs() < 1.0 { "in" } else { "out" },
            signal * signal
        )
    };
    let lab = Lab::with("");
    lab.write(
        "t.csv",
        &("noise,signal,side,y\n".to_owned() + &(0..200).map(row).collect::<String>()),
    );
    lab
}

/// The first number on the line that starts with `name`, after `heading`.
fn figure_after(printed: &str, heading: &str, name: &str) -> f64 {
    let mut lines = printed.lines().skip_while(|line| !line.starts_with(heading));
    let rest = lines
        .find_map(|line| line.strip_prefix(name))
        .unwrap_or_else(|| panic!("no {name} in {printed}"));
    rest.split_whitespace().next().unwrap().trim_end_matches('%').parse().unwrap()
}

#[test]
fn a_regression_beats_its_baselines_and_finds_the_input_that_matters() {
    let lab = lab();
    let printed = lab.expect(0, "fit t.csv --ignore side --output m.safetensors").0;
    let score = |name| figure_after(&printed, "Score on 40 held-out rows", name);
    assert!(
        score("auto") < 0.01 && score("linear baseline") > 0.9 && score("constant baseline") >= 1.0
    );
    let importance = |name| figure_after(&printed, "Importance", name);
    assert!(importance("signal") > 1.0 && importance("noise").abs() < 0.05, "{printed}");
    assert!(
        printed.contains("Predicted against actual")
            && printed.contains("refitted on all 200 rows")
    );

    let model = rflab::Model::load(lab.path("m.safetensors")).unwrap();
    let predicted = model.predict(ndarray::array![[3.0, 1.5]].view()).unwrap();
    assert!((predicted[(0, 0)] - 2.25).abs() < 0.1);
}

#[test]
fn a_text_target_is_classified() {
    let printed = lab().expect(0, "fit t.csv --target side --ignore 4").0;
    assert!(
        figure_after(&printed, "Score on", "auto") > 90.0 && printed.contains("Confusion matrix"),
        "{printed}"
    );
}

#[test]
fn standard_input_is_kept_so_that_the_run_repeats() {
    let lab = lab();
    let mut fit = lab.command("fit - --json --set model.method=fixed");
    let (json, told) =
        texts(0, fit.stdin(File::open(lab.path("t.csv")).unwrap()).output().unwrap());
    assert!(told.contains("linear baseline"));
    let summary: serde_json::Value = serde_json::from_str(&json).unwrap();
    let again =
        lab.json(&format!("--scenario {}/scenario.toml", summary["run_dir"].as_str().unwrap()));
    assert_eq!(numbers(&again), numbers(&summary));
}

#[test]
fn no_file_is_damaged_by_a_bad_fit() {
    let lab = lab();
    lab.write("m", "earlier");
    lab.refuses("fit t.csv --target missing --output m", &["missing"]);
    let diverges =
        "--set model.method=network --set model.optimizer=sgd --set model.learning_rate=1e6";
    lab.expect(1, &format!("fit t.csv --output m {diverges}"));
    assert_eq!(lab.read("m"), "earlier");
    lab.refuses("fit t.csv --output ./t.csv", &["data file"]);
    lab.refuses("fit t.csv --output nowhere/m", &["nowhere/m"]);
}
