//! Finds the part of a trace that the options ask for.
//!
//! Whether a call is kept can depend on what comes later in the file: its detail may come with its
//! exit, and a longer call may follow. So each choice reads the whole input once more, and holds
//! only the numbers of the calls that it keeps.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use foldhash::HashSet;
use regex::Regex;
use sigprof_core::internal::table::text;

use super::following::Follower;
use crate::calls::{
    Call, CallKind, CallStream, Demand, Details, Excerpt, Listener, Mark, Needs, Reading, Run,
    Selection, TextId, Visit,
};
use crate::error::Result;

/// Puts the same runs into a stream each time that it is called.
pub type Supply<'a> = &'a mut dyn FnMut(&mut CallStream<'_>) -> Result<()>;

/// Each of these applies to what those before it have left.
#[derive(Clone, Copy, Debug)]
pub struct Picking<'a> {
    pub from: Option<Duration>,
    pub to: Option<Duration>,
    pub details: &'a [Regex],
    pub slowest: Option<usize>,
}

impl Picking<'_> {
    pub fn is_given(&self) -> bool {
        self.has_window() || self.picks_calls()
    }

    pub fn picks_calls(&self) -> bool {
        !self.details.is_empty() || self.slowest.is_some()
    }

    pub fn has_window(&self) -> bool {
        self.from.is_some() || self.to.is_some()
    }

    /// What a reader of the report must know, since its figures are not those of the whole run.
    pub fn note(&self) -> Option<String> {
        let time = |time: Duration| text::duration(time.as_secs_f64());
        let patterns = Vec::from_iter(self.details.iter().map(Regex::as_str)).join("` or `");
        let parts = [
            self.from.map(|from| format!("after {}", time(from))),
            self.to.map(|to| format!("before {}", time(to))),
            (!self.details.is_empty()).then(|| format!("with a detail that matches `{patterns}`")),
            self.slowest
                .map(|count| format!("the {count} longest at the top level")),
        ];
        let parts = Vec::from_iter(parts.into_iter().flatten()).join(", ");
        (self.is_given()).then(|| format!("Only some calls are kept: {parts}."))
    }

    /// Whether there are calls to pick, and every run has calls with budgets.
    pub fn finds_budgets(&self, supply: Supply<'_>) -> Result<bool> {
        if !self.is_given() {
            return Ok(false);
        }
        let needs = Needs {
            calls: Demand::IfAny,
            ..Needs::default()
        };
        let (mut search, mut discard, whole) = (BudgetSearch::default(), drop, Excerpt::default());
        supply(&mut CallStream::new(
            needs,
            Selection::default(),
            &whole,
            &mut search,
            &mut discard,
        ))?;
        Ok(!search.has_missed)
    }

    pub fn excerpt(
        &self,
        selection: Selection<'_>,
        takes_stretches: bool,
        supply: Supply<'_>,
    ) -> Result<Excerpt> {
        let whole = Excerpt {
            takes_stretches,
            ..Excerpt::default()
        };
        let excerpt = self.narrow(whole.clone(), selection, supply)?;
        // A reset is known only at the end of a file, and the choices must then be made again.
        match excerpt.resets.iter().any(Option::is_some) && !self.has_window() {
            true => self.narrow(
                Excerpt {
                    resets: excerpt.resets,
                    ..whole
                },
                selection,
                supply,
            ),
            false => Ok(excerpt),
        }
    }

    fn narrow(
        &self,
        mut excerpt: Excerpt,
        selection: Selection<'_>,
        supply: Supply<'_>,
    ) -> Result<Excerpt> {
        let mut survey =
            |selection, excerpt: &mut Excerpt, details, pick: &mut dyn FnMut(&Call, f64)| {
                let mut survey = Survey::new(pick);
                let runs = self.read(selection, excerpt, details, &mut survey, supply)?;
                excerpt.has_visits |= survey.has_visits;
                if excerpt.origins.is_empty() {
                    excerpt.origins = survey.origins;
                }
                if excerpt.is_whole() {
                    let reset = |Run { header, .. }| Some(header.duration(header.reset_ticks?));
                    excerpt.resets = runs.into_iter().map(reset).collect();
                }
                Ok(())
            };
        if self.has_window() {
            // A stretch of time stays where it is, whatever is hidden.
            survey(
                Selection::default(),
                &mut excerpt,
                Details::None,
                &mut |_, _| (),
            )?;
            (excerpt.from, excerpt.to) = (self.from, self.to);
        }
        if !self.details.is_empty() {
            let mut picks = HashSet::default();
            survey(
                selection,
                &mut excerpt,
                Details::WhetherMatching,
                &mut |call, _| {
                    picks.extend((call.detail != TextId::default()).then_some(call.serial));
                },
            )?;
            excerpt.picks = Some(picks);
        }
        if let Some(count) = self.slowest {
            // Waits and the shortest are on top, and of equals the latest. Positive floats sort as
            // their bits.
            let mut longest = BinaryHeap::new();
            survey(
                selection,
                &mut excerpt,
                Details::None,
                &mut |call, seconds| {
                    // A stage or a task comes with the call that it is for, unless its detail picked it.
                    let is_part = call.is_under_shown_row && self.details.is_empty();
                    let rank = (call.kind == CallKind::Wait, Reverse(seconds.to_bits()));
                    longest.extend((call.depth == 0 && !is_part).then_some((rank, call.serial)));
                    if longest.len() > count {
                        longest.pop();
                    }
                },
            )?;
            excerpt.picks = Some(longest.into_iter().map(|(_, serial)| serial).collect());
        }
        if excerpt.has_visits && excerpt.picks.is_some() {
            // A hidden call may hand out work that is shown.
            let selection = Selection {
                hide: &[],
                ..selection
            };
            // The first round finds a flow's stages, and the second the tasks that they hand out.
            for _ in 0..2 {
                let mut follower = Follower::default();
                self.read(selection, &excerpt, Details::None, &mut follower, supply)?;
                if !follower.add_to(&mut excerpt) {
                    break;
                }
            }
        }
        Ok(excerpt)
    }

    fn read(
        &self,
        selection: Selection<'_>,
        excerpt: &Excerpt,
        details: Details,
        listener: &mut dyn Listener,
        supply: Supply<'_>,
    ) -> Result<Vec<Run>> {
        let needs = Needs {
            calls: Demand::Required,
            details,
            takes_stretches: excerpt.takes_stretches,
            ..Needs::default()
        };
        let mut discard = drop;
        let mut stream = CallStream::new(needs, selection, excerpt, listener, &mut discard);
        stream.detail_patterns = self.details;
        supply(&mut stream)?;
        Ok(stream.runs)
    }
}

/// Notes when each run begins, and shows `pick` each call with its length in seconds.
struct Survey<'a> {
    pick: &'a mut dyn FnMut(&Call, f64),
    origins: Vec<u64>,
    first_start: Option<u64>,
    has_visits: bool,
    ticks_per_second: f64,
}

impl<'a> Survey<'a> {
    fn new(pick: &'a mut dyn FnMut(&Call, f64)) -> Self {
        Self {
            pick,
            origins: Vec::new(),
            first_start: None,
            has_visits: false,
            ticks_per_second: 1.0,
        }
    }

    fn see(&mut self, at: u64) {
        self.first_start = Some(self.first_start.map_or(at, |first| first.min(at)));
    }
}

impl Listener for Survey<'_> {
    fn begin_run(&mut self, ticks_per_second: u64) {
        self.ticks_per_second = ticks_per_second.max(1) as f64;
    }

    fn set_origin(&mut self, at: u64) {
        self.see(at);
    }

    fn call(&mut self, call: &Call, _mark: Mark) {
        self.see(call.start);
        (self.pick)(call, call.ticks() as f64 / self.ticks_per_second);
    }

    fn visit(&mut self, visit: &Visit) {
        self.see(visit.start);
        self.has_visits = true;
    }

    fn reading(&mut self, reading: &Reading) {
        self.see(reading.at);
    }

    fn end_run(&mut self) {
        self.origins.push(self.first_start.take().unwrap_or(0));
    }
}

#[derive(Default)]
struct BudgetSearch {
    has_found: bool,
    has_missed: bool,
}

impl Listener for BudgetSearch {
    fn call(&mut self, call: &Call, _mark: Mark) {
        self.has_found |= call.budget.is_some();
    }

    fn end_run(&mut self) {
        self.has_missed |= !std::mem::take(&mut self.has_found);
    }
}
