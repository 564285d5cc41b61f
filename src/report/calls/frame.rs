//! A call from its entry until its exit.

use sigprof_core::internal::Counts;

use super::accumulator::{Booking, Stretch};
use super::selection::Visibility;
use super::{Budget, Call, CallKind, DeclaredId, Ending, LabelId, Mark, RowId, TextId, ThreadId};

/// What a reader knows of a call as it begins.
#[derive(Clone, Copy, Debug, Default)]
pub struct Entry {
    pub label: LabelId,
    pub detail: TextId,
    pub counts: Counts,
    pub kind: CallKind,
    pub budget: Option<Budget>,
    /// The row that the file books it to, whatever encloses it on its thread.
    pub row: Option<DeclaredId>,
}

/// A call that has been taken off its stack but has not ended.
#[derive(Debug)]
pub struct Suspended(pub(super) Frame);

#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub call: Call,
    pub declared_row: Option<DeclaredId>,
    pub visibility: Visibility,
    /// When it last entered or left.
    pub since: u64,
    /// The sum of what has been directly inside it since then. The self times are of hidden calls.
    pub inside: Stretch,
    /// Where its time since then is booked.
    pub booking: Option<Booking>,
    /// Where it was first booked, and is counted.
    pub home: Option<Booking>,
    /// Its own row, or else that of the nearest call around it that has one.
    pub nearest_row: Option<RowId>,
    pub mark: Mark,
}

impl Frame {
    #[inline]
    pub fn new(thread: ThreadId, entry: Entry, at: u64) -> Self {
        Self {
            call: Call {
                thread,
                depth: 0,
                label: entry.label,
                detail: entry.detail,
                counts: entry.counts,
                kind: entry.kind,
                budget: entry.budget,
                start: at,
                end: at,
                ending: Ending::Open,
                serial: 0,
                passes_filter: true,
                row: None,
                is_under_shown_row: false,
            },
            declared_row: entry.row,
            visibility: Visibility::default(),
            since: at,
            inside: Stretch::default(),
            booking: None,
            home: None,
            nearest_row: None,
            mark: 0,
        }
    }

    /// Its time up to `at`. Whatever of that was inside no other frame is its own.
    #[inline]
    pub fn stretch(&self, at: u64) -> Stretch {
        let ticks = at.abs_diff(self.since);
        let own = ticks.saturating_sub(self.inside.ticks);
        let waiting = if self.call.kind.waits() { own } else { 0 };
        Stretch {
            ticks,
            waiting: self.inside.waiting.saturating_add(waiting),
            self_working: self.inside.self_working.saturating_add(own - waiting),
            self_waiting: self.inside.self_waiting.saturating_add(waiting),
        }
    }

    /// Whether listeners see it as a call.
    #[inline]
    pub fn is_shown_call(&self) -> bool {
        self.visibility.is_shown && !self.call.kind.is_visit()
    }
}

impl Suspended {
    /// The call, for what a file says of it only at its exit.
    pub fn call_mut(&mut self) -> &mut Call {
        &mut self.0.call
    }
}

impl From<LabelId> for Entry {
    fn from(label: LabelId) -> Self {
        Self {
            label,
            ..Self::default()
        }
    }
}
