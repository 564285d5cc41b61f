//! Finds out what made calls late, from the calls around them.
//!
//! The recorder's rings and a trace's events both come here as a [`Window`] of spans.
//!
//! ```text
//!                      ┌─ on time ─▶ usual: the kinds of call that a row has
//! window ─▶ path ─▶ ───┤                 ▼
//!                      └─ late ────▶ verdict, reason ─▶ incidents ─▶ conclusion
//! ```
//!
//! A call's [`path`] is the chain of work that decided its time, on whichever threads. Times are
//! nanoseconds since recording began.

mod conclusion;
mod incidents;
mod path;
mod places;
mod reason;
mod stretch;
mod sums;
mod usual;
mod verdict;
mod window;

use std::collections::BTreeMap;
use std::ops::Range;

pub use self::conclusion::Conclusion;
use self::incidents::Incidents;
use self::path::Evidence;
use self::places::Places;
pub use self::sums::judge_by_sums;
use self::usual::Usual;
pub use self::window::{Loss, Window};
use crate::model::Label;
use crate::model::samples::Sighting;
use crate::model::span::{Outcome, Span};

/// The late calls of any further rows with a budget are not examined.
const MOST_ROWS: usize = 1024;

/// What the numbers in a [`Span`] stand for.
pub trait Directory {
    /// `None` at the top level.
    fn parent(&self, row: u32) -> Option<u32>;

    /// A row's name and shape.
    fn label(&self, row: u32) -> Label;

    /// A thread's name.
    fn thread(&self, thread: u32) -> String;

    /// The samples of all threads in a stretch of time.
    fn sightings(&self, _during: Range<u64>) -> Vec<Sighting> {
        Vec::new()
    }
}

/// A call or a flow that passed its budget.
#[derive(Clone, Debug, Default)]
pub struct LateCall {
    /// It is also among the spans of the window.
    pub span: Span,
    /// Its start, unless a reset discarded some of it.
    pub counts_from: u64,
    /// How long it was allowed.
    pub budget: u64,
    /// Its detail.
    pub detail: String,
    /// Whether the row's previous call on its thread was late too.
    pub follows_late: bool,
    /// Whether it is only looked at for what it says of the calls after it.
    pub is_left_out: bool,
}

/// Learns what is usual, and keeps the incidents. Its memory does not grow with the run.
#[derive(Clone, Debug, Default)]
pub struct Examiner {
    places: Places,
    rows: BTreeMap<u32, (Usual, Incidents)>,
}

impl Examiner {
    /// Learns from the calls in `window` that were on time and ended after `since` and by `until`.
    pub fn learn(
        &mut self,
        window: &Window,
        since: Option<u64>,
        until: u64,
        names: &dyn Directory,
    ) {
        let is_new =
            |it: &Span| it.outcome == Outcome::OnTime && Some(it.end) > since && it.end <= until;
        for (at, span) in window.spans().filter(|(_, span)| is_new(span)) {
            if let Some(evidence) = Evidence::of(window, at, span.start, &mut self.places, names)
                && let Some((usual, _)) = self.row(span.row)
            {
                usual.learn(&evidence.path, false);
            }
        }
    }

    /// Judges calls that ended in `window`, or are still open at its end.
    pub fn examine(&mut self, window: &Window, mut late: Vec<LateCall>, names: &dyn Directory) {
        late.sort_by_key(|call| (call.span.end, call.span.start));
        for call in late {
            let evidence = (window.position(&call.span))
                .and_then(|at| Evidence::of(window, at, call.counts_from, &mut self.places, names));
            if self.row(call.span.row).is_some()
                && let Some((usual, incidents)) = self.rows.get_mut(&call.span.row)
            {
                (evidence.iter()).for_each(|evidence| usual.learn(&evidence.path, true));
                incidents.add(call, evidence, usual, &self.places, names);
            }
        }
        stretch::keep_around(self.rows.values_mut().map(|(_, it)| it), window);
    }

    /// Forgets the incidents, and still knows what is usual.
    pub fn reset(&mut self) {
        (self.rows.values_mut()).for_each(|(_, incidents)| *incidents = Incidents::default());
    }

    fn row(&mut self, row: u32) -> Option<&mut (Usual, Incidents)> {
        let has_room = self.rows.len() < MOST_ROWS || self.rows.contains_key(&row);
        has_room.then(|| self.rows.entry(row).or_default())
    }
}

impl LateCall {
    fn duration(&self) -> u64 {
        self.span.end.saturating_sub(self.counts_from)
    }

    fn excess(&self) -> u64 {
        self.duration().saturating_sub(self.budget)
    }

    /// The earliest moment that its examination may need: a budget before it began.
    #[must_use]
    pub fn needs_from(&self) -> u64 {
        self.counts_from.saturating_sub(self.budget)
    }
}
