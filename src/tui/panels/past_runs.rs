//! The list of past runs.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{about, table};
use crate::plot::duration;
use crate::report::{Cell, Metric, Table};
use crate::run::Listing;
use crate::tui::app::App;
use crate::tui::canvas::{Canvas, List, Target};
use crate::tui::theme;

const COLUMNS: [&str; 8] =
    ["started", "scenario", "status", "best", "trials", "time", "title", "folder"];
const STATUS: usize = 2;

pub fn render(app: &mut App, area: Rect, canvas: &mut Canvas) {
    let (state, logs) = (&app.history_tab, app.options.logs.display());
    let title = match state.filter.as_str() {
        "" => format!("Runs in {logs}"),
        filter => format!("Runs /{filter}"),
    };
    let runs = state.visible();
    if runs.is_empty() {
        let words = match &state.listings {
            None => "Reading…".to_owned(),
            Some(Err(error)) => error.to_string(),
            Some(Ok(all)) if all.is_empty() => {
                "There are no runs yet. Start one in the Run tab (1).".to_owned()
            }
            Some(Ok(_)) => "No run matches the filter.".to_owned(),
        };
        return about::render_note(&title, &words, theme::RULE, area, canvas);
    }
    let inside = canvas.frame(area, &title, theme::ACCENT);
    let mut cursor = state.cursor.clone();
    let window = cursor.window(runs.len(), inside.height.saturating_sub(1));
    let table = table(&runs[window.clone()]);
    let columns = table::columns(&table, None, usize::from(inside.width).saturating_sub(2));
    let names = columns.iter().map(|column| format!(" {} ", column.fit(COLUMNS[column.index])));
    let mut rows = inside.rows();
    if let Some(heading) = rows.next() {
        canvas
            .line(heading, Line::styled(format!("  {}", names.collect::<String>()), theme::STRONG));
    }
    for ((rect, index), cells) in rows.zip(window).zip(&table.rows) {
        let (pointer, style) = theme::pointer(index == cursor.row);
        let mut line = table::line(cells, &columns, style);
        if let Some(status) = line.spans.get_mut(STATUS) {
            status.style = theme::status(Some(runs[index].status)).1.style;
        }
        let mark = if app.runs.is_marked(&runs[index].folder) { "◆" } else { " " };
        line.spans.splice(..0, [pointer, Span::styled(mark, theme::WARNING)]);
        canvas.line(rect, line);
        canvas.targets.push((rect, Target::Row(List::History, index)));
    }
    canvas.footnote(area, &format!("{}/{}", cursor.row + 1, runs.len()));
    app.history_tab.cursor = cursor;
}

/// `best` is the highest test accuracy, or else the lowest relative MSE.
pub fn table(runs: &[&Listing]) -> Table {
    let text = |text: String| Cell { text, number: None };
    let number = |text: String, number: f64| Cell { text, number: Some(number) };
    let row = |run: &&Listing| {
        let accuracy = run.best_accuracy.map(|value| (Metric::TestAccuracy, value));
        let best = accuracy.or(run.best_relative_mse.map(|value| (Metric::TestError, value)));
        vec![
            text(local_time(&run.started).unwrap_or_default()),
            text(run.scenario.clone()),
            text(theme::status(Some(run.status)).1.to_string()),
            best.map_or_else(Cell::default, |(metric, value)| number(metric.format(value), value)),
            number(
                format!("{}/{}", run.finished_trials, run.planned_trials),
                run.finished_trials as f64,
            ),
            number(duration(run.seconds), run.seconds),
            text(run.title.clone()),
            text(run.folder.name()),
        ]
    };
    Table { columns: COLUMNS.map(String::from).to_vec(), rows: runs.iter().map(row).collect() }
}

fn local_time(stamp: &str) -> Option<String> {
    let time = stamp.parse::<Timestamp>().ok()?.to_zoned_datetime(TimeZone::system());
    Some(time.strftime("%Y-%m-%d %H:%M").to_string())
}
