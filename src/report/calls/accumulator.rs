//! Turns the calls of one run into the rows of a profile.

use std::ops::Range;

use foldhash::HashMap;
use sigprof_core::Profile;
use sigprof_core::internal::{Counts, Node, Totals};
use sigprof_core::model::{Header, Metric, ThreadTime};

use super::durations::PendingDurations;
use super::sharing::SharedWork;
use super::tally::ThreadTally;
use super::{
    ActiveCalls, Call, CallKind, Ending, LabelId, Names, ProfileBuilder, RowId, ThreadId, VisitKind,
};

/// What makes a row of a view in which each name stands once, wherever it was called.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum By {
    /// A row for each name.
    #[default]
    Name,
    /// A row for each name and shape, such as each size of FFT.
    Shape,
    /// A row for each name and detail, such as each header or template.
    Detail,
}

/// Which calls share a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    /// Those with the same parent row, name and shape.
    Path,
    /// All rows are at the top level, and a recursion counts once in their totals.
    Flat(By),
}

/// The row that a call is booked to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Booking {
    pub row: RowId,
    /// Whether it runs inside another call that the row's totals already cover.
    is_inner: bool,
    /// Counts bookings, so that those made inside it are known by their greater numbers.
    number: u64,
}

/// A call from when it entered until it left, which is usually all of it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stretch {
    pub ticks: u64,
    /// The part of that in waits, its own and those inside it.
    pub waiting: u64,
    /// The parts in which nothing that has a row was inside it.
    pub self_working: u64,
    pub self_waiting: u64,
}

impl Stretch {
    #[inline]
    pub fn add(&mut self, other: Self) {
        self.ticks = self.ticks.saturating_add(other.ticks);
        self.waiting = self.waiting.saturating_add(other.waiting);
        self.self_working = self.self_working.saturating_add(other.self_working);
        self.self_waiting = self.self_waiting.saturating_add(other.self_waiting);
    }
}

#[derive(Debug)]
pub(super) struct Accumulator {
    grouping: Grouping,
    /// `None` unless percentiles are wanted.
    durations: Option<PendingDurations>,
    header: Header,
    rows: ProfileBuilder<LabelId>,
    /// Whether the file names its rows, which then take the place of `grouping`.
    pub has_declared_rows: bool,
    active: ActiveCalls,
    bookings: u64,
    /// For [`By::Detail`]: what inner calls have added, each with the number of its booking.
    added_inside: HashMap<(ThreadId, RowId, Metric), Vec<(u64, u64)>>,
    /// For each path's row, the thread and the end of its latest call.
    latest: Vec<(ThreadId, u64)>,
    /// Only where rows are declared.
    shared: SharedWork,
    has_handovers: bool,
    /// When the last call ended.
    pub latest_end: u64,
    tally: Option<ThreadTally>,
}

impl By {
    /// The label of the row for a call. A detail takes the place of the shape.
    #[inline]
    pub(crate) fn label(self, call: &Call) -> LabelId {
        match self {
            Self::Name => call.label.name.into(),
            Self::Shape => call.label,
            Self::Detail => LabelId {
                name: call.label.name,
                shape: call.detail,
            },
        }
    }
}

impl Accumulator {
    pub fn new(grouping: Grouping, keeps_durations: bool, header: Header) -> Self {
        Self {
            grouping,
            durations: keeps_durations.then(PendingDurations::default),
            header,
            rows: ProfileBuilder::default(),
            has_declared_rows: false,
            active: ActiveCalls::default(),
            bookings: 0,
            added_inside: HashMap::default(),
            latest: Vec::new(),
            shared: SharedWork::default(),
            has_handovers: false,
            latest_end: 0,
            tally: None,
        }
    }

    pub fn declare_row(&mut self, parent: Option<RowId>, label: LabelId) -> RowId {
        (self.grouping, self.has_declared_rows) = (Grouping::Path, true);
        self.rows.child(parent, label)
    }

    pub fn totals_mut(&mut self, row: RowId) -> &mut Totals {
        &mut self.rows[row]
    }

    pub fn is_nested(&self) -> bool {
        self.header.nested
    }

    pub fn tally_threads(&mut self) {
        self.tally = Some(ThreadTally::default());
    }

    /// Takes note of every call and visit as it ends, kept or not.
    #[inline]
    pub fn see(&mut self, call: &Call) {
        if let Some(tally) = &mut self.tally {
            tally.see(call);
        }
        self.latest_end = self.latest_end.max(call.end);
        self.has_handovers |= matches!(
            call.kind,
            CallKind::Flow(_) | CallKind::Visit(VisitKind::Task)
        );
    }

    #[inline]
    pub fn row_of(&mut self, call: &Call, parent: Option<RowId>) -> RowId {
        match self.grouping {
            Grouping::Path => self.rows.child(parent, call.label),
            // The detail may come only with the exit, so recursion is followed by name until then.
            Grouping::Flat(By::Detail) => call.label.name.index(),
            Grouping::Flat(by) => self.rows.child(None, by.label(call)),
        }
    }

    fn counts_recursion_once(&self) -> bool {
        self.grouping != Grouping::Path || (self.has_declared_rows && !self.header.nested)
    }

    #[inline]
    pub fn enter(&mut self, thread: ThreadId, row: RowId) -> Booking {
        let is_inner = self.counts_recursion_once() && self.active.enter(thread, row);
        self.bookings += 1;
        Booking {
            row,
            is_inner,
            number: self.bookings,
        }
    }

    #[inline]
    pub fn leave(&mut self, call: &Call, booking: Booking, stretch: Stretch, at: u64) {
        if self.counts_recursion_once() {
            self.active.leave(call.thread, booking.row);
        }
        let times = at.saturating_sub(stretch.ticks)..at;
        let parent = self
            .has_declared_rows
            .then(|| self.rows.parent(booking.row));
        // Without nesting, the recorder does not time visits.
        if let Some(tally) =
            (self.tally.as_mut()).filter(|_| self.header.nested || !call.kind.is_visit())
        {
            tally.add_stretch(
                call,
                stretch,
                parent.map_or(call.depth == 0, |it| it.is_none()),
            );
        }
        if self.grouping == Grouping::Path && !call.kind.is_visit() && !booking.is_inner {
            self.note_overlap(call, booking.row, &times);
        }
        if let Some(parent) = parent {
            self.shared.add(call, (booking.row, parent), stretch, times);
        }
        self.add_time(call, booking, stretch);
    }

    /// Threads come one after another, so calls are known to take turns only if they come in order.
    #[inline]
    fn note_overlap(&mut self, call: &Call, row: RowId, times: &Range<u64>) {
        (self.latest).resize(self.latest.len().max(row + 1), (call.thread, 0));
        let (thread, end) = std::mem::replace(&mut self.latest[row], (call.thread, times.end));
        // Where the nesting makes the rows, a thread cannot be in one twice.
        let may_overlap = thread != call.thread || self.has_declared_rows;
        self.rows[row].is_side_by_side |=
            (may_overlap && times.start < end) || matches!(call.kind, CallKind::Flow(_));
    }

    #[inline]
    pub fn add_time(&mut self, call: &Call, booking: Booking, stretch: Stretch) {
        let row = self.final_row(call, booking);
        // A flow keeps no thread busy. Its stages do.
        if !matches!(call.kind, CallKind::Flow(_)) {
            self.rows[row].add_self_time(stretch.self_working, stretch.self_waiting);
        }
        if call.kind.is_visit() {
            return;
        }
        let mut add = |metric, ticks| {
            let ticks = self.uncovered((call.thread, row, metric), booking, ticks);
            self.rows[row].merge(metric, ticks);
        };
        add(Metric::Time, stretch.ticks);
        if call.ending == Ending::Abandoned {
            add(Metric::AbandonedTime, stretch.ticks);
        }
        if stretch.waiting > 0 {
            add(Metric::Waiting, stretch.waiting);
        }
    }

    /// Counts a call that has ended, with the `counts` that are kept of it. Its time comes in
    /// stretches.
    #[inline]
    pub fn count(&mut self, call: &Call, counts: &Counts, booking: Booking) {
        let row = self.final_row(call, booking);
        for (metric, count) in counts.iter() {
            let count = self.uncovered((call.thread, row, metric), booking, count);
            self.rows[row].merge(metric, count);
        }
        let totals = &mut self.rows[row];
        totals.add_calls(1, call.kind == CallKind::Wait);
        if let Some(budget) = call.budget {
            totals.merge(Metric::Budget, budget.ticks());
            totals.merge(Metric::Overruns, call.is_late().into());
        }
        if matches!(call.kind, CallKind::Flow(_)) && call.ending != Ending::Open {
            totals.merge(Metric::Abandoned, (call.ending == Ending::Abandoned).into());
        }
        match call.ending {
            Ending::Abandoned => {}
            Ending::Open => totals.open_calls += 1,
            Ending::Instant => {}
            Ending::Returned => {
                let ticks = call.ticks();
                totals.shortest = Some(totals.shortest.map_or(ticks, |it| it.min(ticks)));
                totals.longest = totals.longest.max(Some(ticks));
                if let Some(durations) = &mut self.durations {
                    durations.add(row, self.header.seconds(ticks), &mut self.rows);
                }
            }
        }
    }

    #[inline]
    fn final_row(&mut self, call: &Call, booking: Booking) -> RowId {
        match self.grouping {
            Grouping::Flat(By::Detail) => self.rows.child(None, By::Detail.label(call)),
            _ => booking.row,
        }
    }

    /// How much of a call's `value` no other call of its recursion accounts for.
    #[inline]
    fn uncovered(&mut self, key: (ThreadId, RowId, Metric), booking: Booking, value: u64) -> u64 {
        if self.grouping != Grouping::Flat(By::Detail) {
            return if booking.is_inner { 0 } else { value };
        }
        // An inner call cannot know the detail of the one around it. So it adds all that it has,
        // and an outer call with the same detail adds only the rest.
        let mut added = self.added_inside.remove(&key).unwrap_or_default();
        let inside = std::iter::from_fn(|| added.pop_if(|(number, _)| *number > booking.number));
        let covered = inside.fold(0_u64, |sum, (_, value)| sum.saturating_add(value));
        if booking.is_inner {
            added.push((booking.number, value.max(covered)));
            self.added_inside.insert(key, added);
        }
        value.saturating_sub(covered)
    }

    /// `window` is the ticks that are kept, and `stored` the file's own figures for its threads. The
    /// result is in the ticks of `header`: the totals of a Chrome trace have another clock.
    pub fn into_profile(
        mut self,
        header: Header,
        window: &Range<u64>,
        stored: &[ThreadTime],
        names: &Names,
    ) -> Profile {
        if let Some(mut durations) = self.durations.take() {
            durations.flush(&mut self.rows);
        }
        std::mem::take(&mut self.shared).settle(&mut self.rows, |thread, ticks| {
            (self.tally.iter_mut()).for_each(|tally| tally.turn_into_waiting(thread, ticks));
        });
        if self.has_declared_rows && *window == (0..u64::MAX) {
            // With a granularity, a call that was open at the end may have no line yet.
            self.rows.derive_totals(|_, totals| totals.calls == 0);
        }
        let rate = self.header.ticks_per_second;
        let mut nodes = self.rows.into_nodes(|&label| names.label(label));
        for Node { totals, .. } in &mut nodes {
            if self.has_declared_rows && !header.nested {
                // Without nesting, the recorder takes no row's time out of another's.
                totals.self_ticks = (totals.ticks).saturating_sub(totals.queued_ticks());
                if totals.is_wait {
                    totals.set(Metric::SelfWaiting, totals.ticks);
                }
                totals.self_ticks = totals
                    .self_ticks
                    .saturating_sub(totals.self_waiting_ticks());
            }
            // A call's own thread does not show what others did for it.
            totals.busy_ticks =
                (!self.has_handovers).then(|| totals.ticks.saturating_sub(totals.waiting_ticks));
            totals.convert(rate, header.ticks_per_second);
        }
        let mut profile = match self.grouping {
            Grouping::Path => Profile::new(header, nodes),
            Grouping::Flat(_) => Profile::of_sums(header, nodes),
        };
        if let Some(tally) = self.tally {
            profile.threads = tally.threads(rate, window, (&profile.header, stored), names);
        }
        profile
    }
}
