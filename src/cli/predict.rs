//! `rflab predict`: a model and a table in, CSV out.

use std::fmt::Write as _;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use ndarray::{Array1, ArrayView2, Axis};
use rayon::prelude::*;

use super::output::TEXT;
use crate::data::{self, DataSettings, class_of};
use crate::event::Cancel;
use crate::model::{Model, probabilities};
use crate::plot::csv_text;
use crate::{Error, Result};

const READING_KEYS: [&str; 5] = ["header", "decimal", "date_order", "encoding", "sheet"];

/// Predict each row of a table, as CSV on standard output
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A model file
    model: PathBuf,
    /// A table with the model's input columns; "-" is standard input
    file: PathBuf,
    /// Add the ends of an interval that holds this share of new targets
    #[arg(long, value_name = "LEVEL", num_args = 0..=1, default_missing_value = "0.9")]
    interval: Option<f64>,
    /// Add each class's calibrated probability
    #[arg(long)]
    probabilities: bool,
    /// Say how to read the table: data.header, data.decimal, data.date_order, data.encoding or
    /// data.sheet
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// The number of threads [default: the CPUs allotted]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

pub fn run(args: &Args, cancel: &Cancel) -> Result<()> {
    let (settings, model) = (args.settings()?, Model::load(&args.model)?);
    let format = Format::new(&model, args)?;
    // The header waits for the first rows, so that a refused table prints nothing.
    let mut header = Some(format.header());
    let predict = |x: ArrayView2<f64>| {
        let outputs = model.predictor.predict(x, cancel)?;
        let parts: Vec<_> = outputs.axis_chunks_iter(Axis(0), 1024).collect();
        let texts: Vec<String> = parts.into_par_iter().map(|part| format.lines(part)).collect();
        write(&header.take().into_iter().chain(texts).collect::<String>())
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(args.threads.unwrap_or(0).into());
    let pool = pool.build().map_err(Error::failed)?;
    let notes = pool
        .install(|| data::stream_inputs(&args.file, &settings, &model.encoding, cancel, predict))?;
    write(&header.unwrap_or_default())?;
    for note in notes {
        // With standard error gone there is nobody to tell.
        let _ = writeln!(io::stderr(), "note: {}", TEXT.text(&note));
    }
    Ok(())
}

/// Whether anyone is still reading.
fn write(text: &str) -> Result<bool> {
    match io::stdout().write_all(text.as_bytes()) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(Error::failed(format!("cannot write to standard output: {error}"))),
    }
}

impl Args {
    fn settings(&self) -> Result<DataSettings> {
        let mut table = toml::Table::from_iter([("path".to_owned(), "-".into())]);
        for text in &self.set {
            let pair = text.strip_prefix("data.").and_then(|pair| pair.split_once('='));
            let (key, value) =
                pair.filter(|(key, _)| READING_KEYS.contains(key)).ok_or_else(|| {
                    let keys = READING_KEYS.join(", ");
                    Error::input(format!(
                        "--set {text}: write data.KEY=VALUE, with a KEY among {keys}"
                    ))
                })?;
            let parsed =
                value.parse().ok().filter(|value: &toml::Value| value.is_bool() || value.is_str());
            table.insert(key.to_owned(), parsed.unwrap_or_else(|| value.into()));
        }
        let settings: DataSettings =
            table.try_into().map_err(|e| Error::input(format!("--set: {e}")))?;
        settings.check()?;
        Ok(settings)
    }
}

/// The columns to write.
struct Format<'a> {
    model: &'a Model,
    /// Each class as a CSV field.
    labels: Vec<String>,
    half_widths: Option<Array1<f64>>,
    temperature: Option<f64>,
}

fn csv_line(fields: impl IntoIterator<Item = String>) -> String {
    csv_text([fields.into_iter().map(|field| TEXT.text(&field)).collect()])
}

impl<'a> Format<'a> {
    fn new(model: &'a Model, args: &Args) -> Result<Self> {
        let field = |label: &String| csv_line([label.clone()]).trim_end().to_owned();
        Ok(Self {
            model,
            labels: model.encoding.class_labels().iter().map(field).collect(),
            half_widths: args.interval.map(|level| model.half_widths(level)).transpose()?,
            temperature: args.probabilities.then(|| model.temperature()).transpose()?,
        })
    }

    fn header(&self) -> String {
        let (targets, classes) =
            (self.model.encoding.target_names(), self.model.encoding.class_labels());
        let columns: &[&str] = if self.half_widths.is_some() {
            &["prediction", "lower", "upper"]
        } else {
            &["prediction"]
        };
        let mut names = Vec::new();
        for target in &targets {
            let suffix = if targets.len() > 1 { format!("_{target}") } else { String::new() };
            names.extend(columns.iter().map(|column| format!("{column}{suffix}")));
        }
        if self.temperature.is_some() {
            names.extend(classes.iter().map(|class| format!("probability_{class}")));
        }
        csv_line(names)
    }

    fn lines(&self, outputs: ArrayView2<f64>) -> String {
        let values = match self.temperature {
            Some(temperature) => probabilities(outputs, self.model.predictor.link, temperature),
            None => self.model.encoding.decode_targets(outputs),
        };
        let shows_values = self.labels.is_empty() || self.temperature.is_some();
        let mut text = String::new();
        for (scores, values) in outputs.outer_iter().zip(values.outer_iter()) {
            if !self.labels.is_empty() {
                text.extend([&self.labels[class_of(scores)], ","]);
            }
            for (target, value) in values.iter().enumerate().filter(|_| shows_values) {
                // Writing to a string cannot fail.
                let _ = match self.half_widths.as_ref().map(|all| all[target]) {
                    Some(reach) => {
                        write!(text, "{value:?},{:?},{:?},", value - reach, value + reach)
                    }
                    None => write!(text, "{value:?},"),
                };
            }
            text.pop();
            text.push('\n');
        }
        text
    }
}
