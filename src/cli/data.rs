//! `rflab data`: fetch public data sets, and write generated ones.

use indicatif::{ProgressBar, ProgressStyle};
use ndarray::{Axis, concatenate};

use super::output::print;
use crate::data::fetch::{self, Remote};
use crate::data::{self, DataSettings};
use crate::event::Cancel;
use crate::{Error, Result};

/// Fetch or write data sets
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Download a public set into $RFLAB_DATA, or else the user's cache folder
    Fetch {
        /// mnist
        name: String,
        /// The address of a mirror's folder
        #[arg(long)]
        url: Option<String>,
    },
    /// Print a generator's training rows as CSV
    Generate {
        /// Such as sine-integral, friedman1 or bump-even
        generator: String,
        /// [default: the generator's own]
        #[arg(long)]
        rows: Option<usize>,
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
}

pub fn run(args: &Args, cancel: &Cancel) -> Result<()> {
    match &args.action {
        Action::Fetch { name, url } => {
            let remote = fetch::find(name)?;
            download(&Remote { url: url.as_deref().unwrap_or(remote.url), ..remote }, cancel)
        }
        Action::Generate { generator, rows, seed } => generate(generator, *rows, *seed, cancel),
    }
}

fn download(remote: &Remote, cancel: &Cancel) -> Result<()> {
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} left");
    let bar = ProgressBar::new(remote.bytes()).with_style(style.map_err(Error::failed)?);
    let folder = remote.folder()?;
    let outcome = remote.download(&folder, cancel, |bytes| bar.inc(bytes));
    bar.finish_and_clear();
    outcome?;
    print(format!("{} is in {}", remote.name, folder.display()))
}

fn generate(generator: &str, train: Option<usize>, seed: u64, cancel: &Cancel) -> Result<()> {
    let generator = serde_json::from_value(generator.into()).map_err(Error::input)?;
    let settings =
        DataSettings { generator, train, standardize: Some(false), ..Default::default() };
    let data = data::load(&settings, seed, cancel)?;
    let inputs = data.encoding.inputs.iter().map(|input| input.name.as_str());
    print(inputs.chain(data.encoding.target_names()).collect::<Vec<_>>().join(","))?;
    for row in concatenate![Axis(1), data.train.x.view(), data.train.y.view()].outer_iter() {
        cancel.check()?;
        print(row.iter().map(|value| format!("{value:?}")).collect::<Vec<_>>().join(","))?;
    }
    Ok(())
}
