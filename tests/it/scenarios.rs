//! Reading, sweeping and overriding scenarios.

use std::path::Path;

use rflab::scenario::Scenario;
use serde_json::json;

use crate::support::{Lab, SMALL_DATA};

const TWO_MODELS: &str = "
[[model]]
name = 'walk'
method = 'metropolis'
width = [8, 16]
delta = 0.5

[[model]]
method = 'network'
";

fn parse(text: &str) -> rflab::Result<Scenario> {
    Scenario::parse("test", text, Path::new("."))
}

fn two_models() -> Scenario {
    parse(&format!("{SMALL_DATA}{TWO_MODELS}")).unwrap()
}

fn assert_says<T: std::fmt::Debug>(result: rflab::Result<T>, words: &[&str]) {
    let message = result.unwrap_err().to_string();
    for word in words {
        assert!(message.contains(word), "no {word:?} in: {message}");
    }
}

#[test]
fn a_mistake_is_shown_at_its_line_with_a_fix() {
    for (line, words) in [
        ("widht = 8", &["unknown key", "did you mean `width`"][..]),
        ("width = '8'", &["whole number", "leave out the quotes"]),
        ("width = 1e3", &["try width = 1000"]),
        ("width = [8, -1]", &["negative"]),
        ("width = []", &["empty list"]),
        ("width = 0", &["`width`", "help:"]),
        ("lambda = nan", &["a number"]),
        ("features = 'furier'", &["did you mean `fourier`"]),
        ("features = relu", &["invalid TOML", "quotes"]),
        ("epochs = 3", &["`epochs`"]),
        ("repeats = 3", &["top of the file"]),
    ] {
        let result = parse(&format!("{SMALL_DATA}[[model]]\nmethod = 'metropolis'\n{line}\n"));
        assert_says(result.clone(), words);
        assert_says(result, &["test:9:", line]);
    }
}

#[test]
fn a_scenario_of_the_wrong_shape_is_refused() {
    let fixed = "[[model]]\nmethod = 'fixed'\n";
    assert_says(parse(fixed), &["`data` is missing"]);
    assert_says(parse(SMALL_DATA), &["`model` is missing"]);
    assert_says(parse(&format!("{SMALL_DATA}[model]\nmethod = 'fixed'")), &["[[model]]"]);
    assert_says(parse(&format!("{SMALL_DATA}[[model]]\nwidth = 3")), &["`method` is missing"]);
    assert_says(parse(&format!("{SMALL_DATA}[[models]]")), &["did you mean `model`"]);
    assert_says(parse(&format!("{SMALL_DATA}{TWO_MODELS}name = 'walk'")), &["two models"]);
    assert_says(parse("format_version = 2\nnew_key = 1"), &["newer rflab"]);
}

#[test]
fn lists_sweep_as_a_product_and_repeats_count_up_from_the_seed() {
    let scenario = two_models().with_overrides(&["seed=7", "repeats=2", "data.a=[0.1,1]"]).unwrap();
    let found: Vec<_> = scenario
        .trials()
        .into_iter()
        .map(|trial| json!([trial.model, trial.seed, trial.swept]))
        .collect();
    let mut expected = Vec::new();
    for a in [json!(0.1), json!(1)] {
        for seed in [7, 8] {
            expected.push(json!(["walk", seed, {"data.a": a, "width": 8}]));
            expected.push(json!(["walk", seed, {"data.a": a, "width": 16}]));
            expected.push(json!(["network", seed, {"data.a": a}]));
        }
    }
    assert_eq!(found, expected);
    assert_eq!(scenario.trial_count(), 12);
}

#[test]
fn lists_of_columns_do_not_sweep_and_swept_methods_take_only_their_own_keys() {
    let text = "[data]\npath = 't.csv'\nignore = ['a', 2]\n\
                [[model]]\nmethod = ['fixed', 'metropolis']\ndelta = [0.1, 0.2, 0.3]";
    assert_eq!(parse(text).unwrap().trial_count(), 1 + 3);
}

#[test]
fn a_sweep_past_the_limit_is_refused_without_being_built() {
    let list = format!("{:?}", (1..=1000).collect::<Vec<_>>());
    let huge = ["width", "gamma", "iterations"].map(|key| format!("model.walk.{key}={list}"));
    assert_says(two_models().with_overrides(&huge), &["limit of 100000 trials"]);
    assert_says(two_models().with_overrides(&["repeats=9000000000000"]), &["limit"]);
    assert_says(two_models().with_overrides(&["repeats=50000"]), &["limit"]);
}

#[test]
fn an_override_reaches_the_models_that_take_its_key() {
    let value = |overrides: &[&str], key: &str| {
        let settings = two_models().with_overrides(overrides).unwrap().settings();
        settings.into_iter().find(|setting| setting.key == key).map(|setting| setting.value)
    };
    assert_eq!(value(&["model.width=4"], "model.network.width").unwrap(), "4");
    assert_eq!(value(&["model.network.width=4"], "model.walk.width").unwrap(), "[8, 16]");
    assert_eq!(value(&["model.gamma=3"], "model.walk.gamma").unwrap(), "3");
    assert_eq!(value(&["model.gamma=3"], "model.network.gamma"), None);
    assert_eq!(
        value(&["model.walk.features=[relu,step]"], "model.walk.features").unwrap(),
        r#"["relu", "step"]"#
    );
    assert_eq!(value(&["model.walk.method=fixed"], "model.walk.delta"), None);
    assert_eq!(value(&["data.path=t.csv"], "data.dim"), None);
    assert_eq!(value(&["data.train="], "data.train").unwrap(), "10000");
}

#[test]
fn a_bad_override_is_quoted_with_a_fix() {
    for (change, fix) in [
        ("model.widht=4", "did you mean `width`"),
        ("model.wlak.width=4", "did you mean `walk`"),
        ("width=4", "write model.width"),
        ("data.dim=two", "whole number"),
        ("model.width=4,8", "brackets"),
        ("model.width", "KEY=VALUE"),
        ("data=3", "data.KEY"),
    ] {
        assert_says(two_models().with_overrides(&[change]), &[&format!("--set {change}"), fix]);
    }
}

#[test]
fn quick_takes_the_quick_table_or_else_shrinks() {
    let widths = |scenario: Scenario| {
        let trials = scenario.quick().unwrap().trials();
        trials.iter().map(|trial| trial.settings.width.unwrap()).collect::<Vec<_>>()
    };
    let large = two_models().with_overrides(&["repeats=5", "model.walk.width=[256,512,1024]"]);
    assert_eq!(widths(large.unwrap()), [32, 64, 64]);
    let table = "[quick]\nmodel.width = 5\n'model.walk.width' = [2, 3]";
    assert_eq!(widths(parse(&format!("{SMALL_DATA}{TWO_MODELS}{table}")).unwrap()), [2, 3, 5]);
}

#[test]
fn the_written_scenario_reads_back_from_another_folder() {
    let lab = Lab::with(&format!("\u{feff}[data]\r\npath = 'rows.csv'\r\n{TWO_MODELS}"));
    let scenario = Scenario::load(lab.path("s.toml")).unwrap().with_overrides(&["seed=4"]).unwrap();
    let again = parse(&scenario.to_toml()).unwrap();
    assert_eq!(again.trials(), scenario.trials());
    assert_eq!(again.data()[0].path, Some(lab.path("rows.csv")));
}
