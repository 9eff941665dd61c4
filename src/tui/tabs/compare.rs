//! The Compare tab: trials and runs side by side.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::sheets::{Choices, Sheets, alongs};
use crate::plot::{Figure, Scale};
use crate::report;
use crate::tui::actions::stem;
use crate::tui::app::App;
use crate::tui::canvas::{Canvas, Target};
use crate::tui::cursor::{Scroll, cycle, next_of};
use crate::tui::keys::Action;
use crate::tui::panels::table::Sort;
use crate::tui::panels::{about, compared_runs, table};
use crate::tui::theme;

/// The scales of x and y: linear, log and log-log.
const SCALES: [(Scale, Scale); 3] =
    [(Scale::Linear, Scale::Linear), (Scale::Linear, Scale::Log), (Scale::Log, Scale::Log)];
const NO_SWEEP: &str = "A heat map needs two swept settings. In the Run tab, press e and give two \
                        settings a list each, such as [0.01, 0.1, 1].";
const ONE_RUN: &str = "This needs two runs. Change a setting and rerun, or mark runs in History.";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sheet {
    #[default]
    Curves,
    Sweep,
    Table,
    Differences,
}

impl Sheet {
    pub const ALL: [Self; 4] = [Self::Curves, Self::Sweep, Self::Table, Self::Differences];
}

#[derive(Default)]
pub struct State {
    sheet: Sheet,
    choices: Choices,
    sheets: Option<Sheets>,
    results: Scroll,
    differences: Scroll,
}

pub fn render(app: &mut App, area: Rect, canvas: &mut Canvas) {
    let (state, runs) = (&mut app.compare_tab, app.runs.compared());
    state.sheets = Sheets::updated(state.sheets.take(), &runs, &state.choices);
    let Some(sheets) = &state.sheets else {
        return about::render_no_run("Compare", area, canvas);
    };
    let height = (runs.len().min(1000) as u16 + 1).min(area.height / 4);
    let [top, body] = Layout::vertical([Length(height), Fill(1)]).areas(area);
    compared_runs::render(&runs, state.sheet, top, canvas);
    let is_roomy = area.width >= 130 && area.height >= 34;
    let places = if is_roomy { grid(sheets, state.sheet, body) } else { vec![(state.sheet, body)] };
    for (sheet, area) in places {
        let style = if is_roomy && sheet == state.sheet { theme::ACCENT } else { theme::RULE };
        canvas.targets.push((area, Target::Button(Action::ShowSheet(sheet))));
        let mut note =
            |words| about::render_note(&format!("{sheet:?}"), words, style, area, canvas);
        match (sheet, &sheets.sweep, &sheets.differences) {
            (Sheet::Curves, ..) => canvas.figure(area, &sheets.curves, style),
            (Sheet::Sweep, Some(sweep), _) => canvas.figure(area, sweep, style),
            (Sheet::Sweep, None, _) => note(NO_SWEEP),
            (Sheet::Table, ..) => {
                let inside = canvas.frame(area, "Results", style);
                table::render(
                    &mut state.results,
                    &sheets.results,
                    state.choices.sort,
                    inside,
                    canvas,
                );
            }
            (Sheet::Differences, _, Some(differences)) if !differences.rows.is_empty() => {
                let inside = canvas.frame(area, "Settings that differ", style);
                table::render(&mut state.differences, differences, None, inside, canvas);
            }
            (Sheet::Differences, _, Some(_)) => note("The two runs have the same settings."),
            (Sheet::Differences, _, None) => note(ONE_RUN),
        }
    }
}

/// The figures above the tables. A sheet with nothing to show has a place only when it is chosen.
fn grid(sheets: &Sheets, chosen: Sheet, area: Rect) -> Vec<(Sheet, Rect)> {
    let differences = sheets.differences.as_ref().map_or(0, |table| table.rows.len());
    let rows = sheets.results.rows.len().max(differences).clamp(3, 1000) as u16;
    let [top, bottom] =
        Layout::vertical([Fill(1), Length((rows + 3).min(area.height / 5 * 2))]).areas(area);
    let row = |area: Rect, main, side, has_content: bool| {
        let [left, right] = Layout::horizontal([Fill(3), Fill(2)]).areas(area);
        if has_content || chosen == side {
            vec![(main, left), (side, right)]
        } else {
            vec![(main, area)]
        }
    };
    let figures = row(top, Sheet::Curves, Sheet::Sweep, sheets.sweep.is_some());
    [figures, row(bottom, Sheet::Table, Sheet::Differences, sheets.differences.is_some())].concat()
}

pub fn act(app: &mut App, action: Action) {
    let (state, runs) = (&mut app.compare_tab, app.runs.compared());
    state.sheets = Sheets::updated(state.sheets.take(), &runs, &state.choices);
    let (Some(sheets), Some(latest)) = (&state.sheets, runs.last()) else { return };
    let (choices, mut comparison) = (&mut state.choices, sheets.comparison.clone());
    match action {
        Action::CycleView(by) => state.sheet = next_of(&Sheet::ALL, &state.sheet, by),
        Action::ShowSheet(sheet) => state.sheet = sheet,
        Action::CycleAxis if state.sheet == Sheet::Sweep => choices.pair += 1,
        Action::CycleAxis => comparison.x = next_of(&alongs(&runs), &comparison.x, 1),
        Action::CycleScale => {
            (comparison.x_scale, comparison.y_scale) =
                next_of(&SCALES, &(comparison.x_scale, comparison.y_scale), 1);
        }
        Action::CycleMetric => {
            comparison.y = next_of(&latest.state.metrics(), &comparison.y, 1);
            comparison.y_scale = comparison.y.scale();
        }
        Action::CycleSort(by) => {
            let (from, by) = choices.sort.map_or((0, by.min(0)), |sort| (sort.column, by));
            let column = cycle(from, by, sheets.results.columns.len());
            (state.sheet, choices.sort) = (Sheet::Table, Some(Sort { column, descending: false }));
        }
        Action::SortBy(column) => {
            let descending = choices.sort == Some(Sort { column, descending: false });
            (state.sheet, choices.sort) = (Sheet::Table, Some(Sort { column, descending }));
        }
        Action::ReverseSort => {
            let column = choices.sort.map_or(0, |sort| sort.column);
            return act(app, Action::SortBy(column));
        }
        Action::Move(motion) if state.sheet == Sheet::Differences => state.differences.go(motion),
        Action::Move(motion) => state.results.go(motion),
        Action::ClearMarks => return app.runs.clear_marks(),
        Action::Export => return export(app),
        _ => {}
    }
    if comparison != sheets.comparison {
        choices.comparison = Some(comparison);
    }
}

/// Writes the chosen sheet into the latest run's folder.
fn export(app: &mut App) {
    let Some(sheets) = &app.compare_tab.sheets else { return };
    let Some(folder) = sheets.folders.last().cloned() else { return };
    let (figure, table) = match app.compare_tab.sheet {
        Sheet::Curves => (Some(sheets.curves.clone()), None),
        Sheet::Sweep => (sheets.sweep.clone(), None),
        Sheet::Table => (None, Some(("compare-results", sheets.results.clone()))),
        Sheet::Differences => {
            (None, sheets.differences.clone().map(|it| ("compare-differences", it)))
        }
    };
    app.export(move || {
        let name = |figure: &Figure| format!("compare-{}", stem(&figure.title));
        let figure = figure.map(|figure| report::export_figure(&folder, &name(&figure), &figure));
        let table = table.map(|(name, table)| report::export_table(&folder, name, &table));
        figure.into_iter().chain(table).collect()
    });
}
