//! The built-in scenarios, each in its quick version.

use std::path::Path;

use rflab::scenario::{Scenario, catalogue};

use crate::support::Lab;

fn built_in() -> impl Iterator<Item = Scenario> {
    catalogue().into_iter().map(|entry| entry.scenario.unwrap())
}

fn needs_mnist(scenario: &Scenario) -> bool {
    scenario.data()[0].name.as_deref() == Some("mnist")
}

/// Every trial finishes, the best beats a constant, and each figure has numbers behind it.
fn run_quickly(scenario: &Scenario) {
    let (lab, name) = (Lab::with(""), scenario.name());
    let summary = lab.json(&format!("--scenario {name} --quick"));
    let trials = summary["trials"].as_array().unwrap();
    assert_eq!(trials.len(), scenario.quick().unwrap().trial_count(), "{name}");
    let learnt = |trial: &serde_json::Value| match trial["test_accuracy"].as_f64() {
        Some(accuracy) => accuracy > 0.7,
        None => trial["test_relative_mse"].as_f64().unwrap() < 0.9,
    };
    assert!(trials.iter().any(learnt), "{name}: {summary:#}");

    let run = Path::new(summary["run_dir"].as_str().unwrap());
    assert_eq!(lab.read(run.join("results.csv")).lines().count(), trials.len() + 1, "{name}");
    let files =
        std::fs::read_dir(lab.path(run.join("figures"))).unwrap().map(|file| file.unwrap().path());
    let figures: Vec<_> = files.filter(|file| file.extension().unwrap() == "svg").collect();
    for title in scenario.figures().iter().filter_map(|figure| figure.title.as_ref()) {
        let figure = figures.iter().find(|file| lab.read(file).contains(title));
        let numbers = lab.read(figure.expect(title).with_extension("csv"));
        assert!(numbers.lines().count() > 2, "{name}: {title}");
    }
    assert!(figures.len() > scenario.figures().len(), "{name}");
}

#[test]
fn every_scenario_whose_data_ships_runs() {
    built_in()
        .filter(|scenario| !needs_mnist(scenario))
        .for_each(|scenario| run_quickly(&scenario));
}

#[test]
fn the_mnist_scenarios_run_where_the_data_is_at_hand() {
    let at_hand =
        std::env::var_os("RFLAB_DATA").is_some_and(|data| Path::new(&data).join("mnist").is_dir());
    let scenarios: Vec<_> = built_in().filter(needs_mnist).collect();
    assert_eq!(scenarios.iter().filter(|scenario| scenario.quick().is_ok()).count(), 2);
    scenarios.iter().filter(|_| at_hand).for_each(run_quickly);
}

#[test]
fn the_picture_is_saved_at_its_own_size_and_shown_with_its_psnr() {
    let lab = Lab::with("[data]\npath = 'ramp.png'\n[[model]]\nmethod = 'fixed'\nwidth = 64\n");
    let ramp = image::RgbImage::from_fn(40, 24, |x, y| image::Rgb([6 * x as u8, 10 * y as u8, 90]));
    ramp.save(lab.path("ramp.png")).unwrap();
    assert!(lab.expect(0, "--scenario s.toml").0.contains("PSNR"));
    let fitted = image::open(lab.runs("logs")[0].join("fitted.png")).unwrap().to_rgb8();
    assert_eq!(fitted.dimensions(), ramp.dimensions());
    assert!(fitted.iter().zip(ramp.iter()).all(|(a, b)| a.abs_diff(*b) < 8));
}
