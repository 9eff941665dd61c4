//! A run's log, read a page at a time on another thread.

use std::collections::VecDeque;

use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};
use tracing::Level;

use crate::run::RunFolder;
use crate::tui::app::App;
use crate::tui::canvas::Canvas;
use crate::tui::inbox::Outbox;
use crate::tui::keys::Motion;
use crate::tui::log_page::{LogLine, Page, Source, Turn};
use crate::tui::runs::OpenRun;
use crate::tui::theme;

pub struct State {
    pub is_following: bool,
    /// The least grave level to show.
    pub level: Level,
    pub search: String,
    /// Characters of each message that have been scrolled off to the left.
    pub indent: usize,
    pub is_busy: bool,
    turns: VecDeque<Turn>,
    page: Page,
    error: Option<String>,
    /// What the page was last read for, with the run's revision.
    read_for: Option<(Source, usize)>,
}

impl Default for State {
    fn default() -> Self {
        Self {
            is_following: true,
            level: Level::DEBUG,
            search: String::new(),
            indent: 0,
            is_busy: false,
            turns: VecDeque::new(),
            page: Page::default(),
            error: None,
            read_for: None,
        }
    }
}

impl State {
    pub fn go(&mut self, motion: Motion) {
        self.is_following = motion == Motion::Last;
        self.turns.push_back(Turn::Move(motion));
    }

    /// Looks back from the end of the log, and forwards from anywhere else.
    pub fn search_for(&mut self, words: &str) {
        (self.search, self.page.found) = (words.to_owned(), None);
        if !words.is_empty() {
            self.page.found = self.is_following.then_some(self.page.size);
            self.find(!self.is_following);
        }
    }

    pub fn find(&mut self, forwards: bool) {
        self.is_following = false;
        self.turns.push_back(Turn::Find { words: self.search.clone(), forwards });
    }

    pub fn source(&self, folder: &RunFolder, height: u16) -> Source {
        Source { path: folder.log_path(), level: self.level, height: height.into() }
    }

    /// The search, the level and the place in the file.
    pub fn summary(&self) -> String {
        let is_missing = self.page.found.is_none() && self.turns.is_empty() && !self.is_busy;
        let search = match self.search.as_str() {
            "" => String::new(),
            words if is_missing => format!("no line holds \"{words}\" · "),
            words => format!("/{words} · "),
        };
        let end = self.page.lines.last().map_or(0, |line| line.offset + line.text.len() as u64 + 1);
        let place = match self.is_following {
            true => "following".to_owned(),
            false => format!("{}%", 100 * end / self.page.size.max(1)),
        };
        format!("{search}{} and above · {place}", self.level)
    }

    /// Starts on the turns that wait, or on catching up with the file.
    fn read(&mut self, home: fn(&mut App) -> &mut State, wanted: (Source, usize), outbox: &Outbox) {
        if self.is_busy || self.turns.is_empty() && self.read_for.as_ref() == Some(&wanted) {
            return;
        }
        let source = wanted.0.clone();
        if self.read_for.replace(wanted).is_some_and(|(old, _)| old.path != source.path) {
            (self.page, self.is_following) = (Page::default(), true);
        }
        let mut turns = std::mem::take(&mut self.turns);
        if turns.is_empty() {
            turns.push_back(Turn::Move(if self.is_following {
                Motion::Last
            } else {
                Motion::Rows(0)
            }));
        }
        self.is_busy = true;
        let page = self.page.clone();
        let work = move || turns.iter().try_fold(page, |page, turn| page.turn(&source, turn));
        outbox.spawn(work, move |app, page| {
            let state = home(app);
            state.error =
                page.as_ref().err().map(|error| format!("The log cannot be read: {error}"));
            (state.page, state.is_busy) = (page.unwrap_or_default(), false);
        });
    }
}

/// `home` finds `state` again when a page arrives.
pub fn render(
    state: &mut State,
    home: fn(&mut App) -> &mut State,
    run: &OpenRun,
    outbox: &Outbox,
    area: Rect,
    canvas: &mut Canvas,
) {
    let inside = canvas.frame(area, &format!("Log of {}", run.folder.name()), theme::RULE);
    if inside.is_empty() {
        return;
    }
    state.read(home, (state.source(&run.folder, inside.height), run.revision), outbox);
    match &state.error {
        Some(error) => canvas.words(inside.inner(Margin::new(1, 0)), error, theme::BAD),
        None => canvas.lines(
            inside,
            state.page.lines.iter().map(|line| styled(line, state, inside.width >= 70)),
        ),
    }
}

fn styled<'a>(line: &'a LogLine, state: &State, shows_time: bool) -> Line<'a> {
    let is_found = !state.search.is_empty() && state.page.found == Some(line.offset);
    let mut spans = vec![theme::pointer(is_found).0];
    let mut message = line.text.as_str();
    if let Some((time, level, rest)) = line.parts() {
        let style = match level {
            Level::ERROR => theme::BAD.bold(),
            Level::WARN => theme::WARNING.bold(),
            Level::INFO => theme::GOOD,
            _ => theme::FAINT,
        };
        let clock = time.get(11..23).filter(|_| shows_time);
        spans.extend(clock.map(|clock| Span::styled(format!("{clock} "), theme::FAINT)));
        spans.push(Span::styled(format!("{:<6}", level.as_str()), style));
        message = rest;
    }
    message = message.char_indices().nth(state.indent).map_or("", |(start, _)| &message[start..]);
    let (text, words) = (message.to_ascii_lowercase(), state.search.to_ascii_lowercase());
    let mut shown = 0;
    for (start, found) in text.match_indices(&words).take_while(|_| !words.is_empty()) {
        spans.push(message[shown..start].into());
        shown = start + found.len();
        spans.push(Span::styled(&message[start..shown], theme::WARNING.reversed()));
    }
    spans.push(message[shown..].into());
    spans.into()
}
