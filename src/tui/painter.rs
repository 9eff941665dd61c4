//! Makes the figures that need a model's predictions, away from the screen and from training.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::inbox::Outbox;
use super::pace::Pace;
use crate::plot::Figure;
use crate::report::{Scene, TrialState, View};
use crate::{Error, Result};

/// One thread, so that predictions neither queue behind training nor crowd it.
static POOL: LazyLock<Result<ThreadPool>> =
    LazyLock::new(|| ThreadPoolBuilder::new().num_threads(1).build().map_err(Error::failed));

/// A figure of the Run tab.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    Model(View),
    Curves,
}

/// Which figures the screen has room for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Arrangement {
    /// How far the ring of panes has been turned.
    pub turn: isize,
    pub slots: usize,
    /// Whether a wide figure needs the whole width.
    pub is_narrow: bool,
    /// The position of the input to plot along, round their ring.
    pub input: isize,
    /// Whether there is an earlier curve to compare with.
    pub has_earlier: bool,
}

impl Arrangement {
    /// The main view first, then the frequencies and the error curves.
    pub fn panes(self, views: &[View]) -> Vec<Pane> {
        let mut panes: Vec<_> =
            views.iter().copied().map(Pane::Model).chain([Pane::Curves]).collect();
        let main = panes[0];
        panes.sort_by_key(|&pane| match pane {
            _ if pane == main => 0,
            Pane::Model(View::Misread) => 1,
            Pane::Curves if self.has_earlier => 1,
            Pane::Model(View::Frequencies) => 2,
            Pane::Curves => 3,
            Pane::Model(_) => 4,
        });
        let turn = self.turn.rem_euclid(panes.len() as isize) as usize;
        panes.rotate_left(turn);
        let is_wide = matches!(panes[0], Pane::Model(View::Confusion | View::Surface));
        panes.truncate(if is_wide && self.is_narrow { 1 } else { self.slots });
        panes
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub run_dir: PathBuf,
    pub model_file: String,
    pub arrangement: Arrangement,
}

pub struct Painting {
    pub request: Request,
    /// Every view that suits the data.
    pub views: Vec<View>,
    pub figures: Vec<(View, Figure)>,
    scene: Arc<Scene>,
}

#[derive(Default)]
pub struct Painter {
    /// It stays on screen until the next one is ready.
    pub painting: Option<Painting>,
    /// Why the last request gave nothing.
    pub error: Option<Error>,
    pub is_busy: bool,
    asked: Option<Request>,
    pace: Pace,
}

impl Painter {
    /// Serves the next request without a rest: the user is waiting for it.
    pub fn hurry(&mut self) {
        self.pace = Pace::default();
    }

    /// Starts on `request` unless it is done already. A live run is served at a pace.
    pub fn ask(
        &mut self,
        request: Request,
        trial: &TrialState,
        step: Option<usize>,
        is_live: bool,
        outbox: &Outbox,
    ) {
        if self.is_busy || self.asked.as_ref() == Some(&request) || is_live && !self.pace.is_ready()
        {
            return;
        }
        let loaded = self.painting.as_ref().filter(|painting| {
            let old = &painting.request;
            (&old.run_dir, &old.model_file) == (&request.run_dir, &request.model_file)
        });
        let scene = loaded.map(|painting| painting.scene.clone());
        (self.is_busy, self.asked) = (true, Some(request.clone()));
        let trial = trial.clone();
        let work = move || {
            let started = Instant::now();
            let paint = || {
                POOL.as_ref().map_err(Error::clone)?.install(|| paint(request, scene, &trial, step))
            };
            let painting = catch_unwind(AssertUnwindSafe(paint))
                .unwrap_or_else(|_| Err(Error::failed("this model cannot be drawn")));
            (painting, Pace::after(started, 120, 8000))
        };
        outbox.spawn(work, |app, (painting, pace)| {
            let painter = &mut app.run_tab.painter;
            (painter.is_busy, painter.pace) = (false, pace);
            painter.error = painting.map(|painting| painter.painting = Some(painting)).err();
        });
    }
}

fn paint(
    request: Request,
    scene: Option<Arc<Scene>>,
    trial: &TrialState,
    step: Option<usize>,
) -> Result<Painting> {
    let scene = match scene {
        Some(scene) => scene,
        None => Scene::load(&request.run_dir, trial, step)?
            .ok_or_else(|| Error::failed("no model was saved by this step"))?
            .into(),
    };
    let views = scene.views();
    let input = request.arrangement.input.rem_euclid(scene.inputs().len().max(1) as isize) as usize;
    let figures = request.arrangement.panes(&views).into_iter().filter_map(|pane| match pane {
        Pane::Model(view) => Some((view, scene.figure(view, input))),
        Pane::Curves => None,
    });
    Ok(Painting { figures: figures.collect(), request, views, scene })
}
