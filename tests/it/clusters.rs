//! Shards, merging and the Slurm script.

use std::path::Path;

use crate::support::{Lab, SMALL_DATA, numbers};

fn sweep() -> Lab {
    let models = "[[model]]\nmethod = 'metropolis'\nwidth = [8, 16, 32]\niterations = 10\n\
                  [[model]]\nmethod = 'network'\nwidth = [4, 8]\nepochs = 3\n";
    Lab::with(&format!("repeats = 2\n{SMALL_DATA}{models}"))
}

fn shard(lab: &Lab, options: &str) -> String {
    let summary = lab.json(&format!("--scenario s.toml --logs shards --shard {options}"));
    summary["run_dir"].as_str().unwrap().to_owned()
}

#[test]
fn four_shards_merged_equal_the_whole_run() {
    let lab = sweep();
    let shards = ["3/4", "1/4", "4/4", "2/4"].map(|share| shard(&lab, share));
    let merged = lab.json(&format!("merge {}", shards.join(" ")));
    let whole = lab.json("--scenario s.toml");
    assert_eq!(numbers(&merged), numbers(&whole));
    assert_eq!(numbers(&merged).len(), 10);

    std::fs::remove_dir_all(lab.path("shards")).unwrap();
    let [merged, whole] = [merged, whole].map(|summary| {
        let model = Path::new(summary["run_dir"].as_str().unwrap()).join("models/7.safetensors");
        rflab::model::Model::load(lab.path(model)).unwrap()
    });
    assert_eq!(merged, whole);
}

#[test]
fn merge_names_missing_doubled_and_foreign_shards() {
    let lab = sweep();
    let [first, third, foreign] =
        ["1/4", "3/4", "2/4 --set seed=9"].map(|options| shard(&lab, options));
    lab.refuses(&format!("merge {first} {third}"), &["missing", "2/4, 4/4"]);
    lab.refuses(&format!("merge {first} {first}"), &["1/4", "twice"]);
    lab.refuses(&format!("merge {first} {foreign}"), &["differ"]);
    assert!(lab.runs("logs").is_empty());
}

#[cfg(unix)]
#[test]
fn the_slurm_script_keeps_odd_text_whole_and_resumes_when_run_again() {
    let lab = sweep();
    let title = "it's $(touch oops) `x` \"y\"";
    let mut slurm = lab.command("slurm s.toml --shards 2 --logs 'my logs' --set");
    let (script, _) =
        crate::support::texts(0, slurm.arg(format!("title={title}")).output().unwrap());
    assert!(script.contains("#SBATCH --array=1-2"));
    lab.write("job.sh", &script);
    for _ in 0..2 {
        let mut task = std::process::Command::new("sh");
        task.arg(lab.path("job.sh"))
            .env("SLURM_ARRAY_JOB_ID", "77")
            .env("SLURM_ARRAY_TASK_ID", "2");
        crate::support::texts(0, task.env("SLURM_CPUS_PER_TASK", "1").output().unwrap());
    }
    let [run] = &lab.runs("my logs/slurm-77/2")[..] else { panic!("the task started twice") };
    let summary = rflab::run::RunFolder::open(run).unwrap().summary().unwrap();
    assert_eq!((summary.title.as_str(), summary.shard, summary.threads), (title, Some((2, 2)), 1));
    assert!(lab.read(run.join("run.log")).contains("run resumed"));
    assert!(!lab.path("oops").exists());
}
