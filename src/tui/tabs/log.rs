//! The Log tab: the shown run's log on the whole screen.

use std::fs::File;
use std::io::{BufWriter, Write};

use ratatui::layout::Rect;
use tracing::Level;

use crate::Error;
use crate::tui::app::App;
use crate::tui::canvas::Canvas;
use crate::tui::cursor::next_of;
use crate::tui::keys::{Action, Motion};
use crate::tui::overlays::{Prompt, Purpose};
use crate::tui::panels::{about, log};

const LEVELS: [Level; 4] = [Level::DEBUG, Level::INFO, Level::WARN, Level::ERROR];

pub fn render(app: &mut App, area: Rect, canvas: &mut Canvas) {
    let Some(run) = app.runs.shown() else {
        return about::render_no_run("Log", area, canvas);
    };
    log::render(&mut app.log_tab, |app| &mut app.log_tab, run, &app.outbox, area, canvas);
    canvas.footnote(area, &app.log_tab.summary());
}

pub fn act(app: &mut App, action: Action) {
    let state = &mut app.log_tab;
    match action {
        Action::Move(motion) => state.go(motion),
        Action::Follow if state.is_following => state.is_following = false,
        Action::Follow => state.go(Motion::Last),
        Action::CycleLevel => state.level = next_of(&LEVELS, &state.level, 1),
        Action::Pan(by) => state.indent = state.indent.saturating_add_signed(16 * by),
        Action::Find(by) if !state.search.is_empty() => state.find(by > 0),
        Action::Filter | Action::Find(_) => {
            app.overlay = Some(Prompt::open(Purpose::SearchLog, ""))
        }
        Action::Back => state.search.clear(),
        Action::Export => export(app),
        _ => {}
    }
}

/// Writes every line that passes the level and holds the search.
fn export(app: &mut App) {
    let Some(folder) = app.require_run().map(|run| run.folder.clone()) else { return };
    let (source, words) = (app.log_tab.source(&folder, 0), app.log_tab.search.clone());
    app.export(move || {
        let path = folder.path().join("excerpt.log");
        let write = || {
            let mut excerpt = BufWriter::new(File::create(&path)?);
            source.each_line(&words, |line| writeln!(excerpt, "{line}"))?;
            excerpt.flush()
        };
        write()
            .map_err(|error| Error::failed(format!("cannot write {}: {error}", path.display())))?;
        Ok(vec![path])
    });
}
