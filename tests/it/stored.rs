//! Files that earlier versions wrote. Every later version must open them, so never rewrite them:
//! a new format gets a new folder in `tests/fixtures`.

use std::path::{Path, PathBuf};

use rflab::event::{Cancel, Event, Status};
use rflab::run::RunFolder;
use rflab::scenario::Scenario;

use crate::support::Lab;

fn formats() -> Vec<PathBuf> {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    (1..=rflab::event::FORMAT_VERSION)
        .map(|version| fixtures.join(format!("format-{version}")))
        .collect()
}

#[test]
fn stored_scenarios_are_read() {
    for format in formats() {
        let scenario = Scenario::load(format.join("scenario.toml")).unwrap();
        assert_eq!((scenario.seed(), scenario.trial_count()), (3, 2));
        assert_eq!(scenario.quick().unwrap().trials()[0].settings.iterations, Some(1));
    }
}

#[test]
fn stored_runs_open_and_their_models_score_as_recorded() {
    for format in formats() {
        let [listing] = &RunFolder::list(&format).unwrap()[..] else { panic!("there is one run") };
        assert_eq!((listing.status, listing.finished_trials), (Status::Finished, 2));
        let run = &listing.folder;
        let mut events = run.events().unwrap().map(Result::unwrap);
        let preview = events.find_map(|event| match event {
            Event::TrialStarted(info) => Some(run.preview(&info.preview).unwrap()),
            _ => None,
        });
        let data = preview.unwrap();
        for trial in run.summary().unwrap().trials {
            let model = run.model(&trial.model_file.unwrap()).unwrap();
            let predictions =
                model.predictor.predict(data.test.x.view(), &Cancel::default()).unwrap();
            let error = data.score(predictions.view(), &data.test).mse;
            assert!((error / trial.test_mse.unwrap() - 1.0).abs() < 1e-4);
        }
        let shown = Lab::with("").command("show").arg(run.path()).output().unwrap();
        assert!(crate::support::texts(0, shown).0.contains("adaptive"));
    }
}

#[test]
fn stored_models_predict_as_they_did() {
    // The model was fitted to data/penguins.csv, and the rows are three of its own.
    for format in formats() {
        let mut predict = Lab::with("").command("predict");
        predict.args(["model.safetensors", "penguins.csv"]).current_dir(&format);
        let (predictions, _) = crate::support::texts(0, predict.output().unwrap());
        assert_eq!(predictions, "prediction\nAdelie\nGentoo\nChinstrap\n");
    }
}

#[test]
fn a_run_in_a_later_format_is_refused_by_name() {
    let lab = Lab::with("");
    lab.write("later/events.jsonl", "{\"event\":\"begun\",\"format_version\":99}\n");
    lab.refuses("show later", &["version 99", "newer rflab"]);
}
