//! Turns the calls of one run into the rows of a profile.

use std::ops::Range;

use foldhash::HashMap;
use sigprof_core::Profile;
use sigprof_core::model::{Counts, Header, Metric, Node};

use super::durations::PendingDurations;
use super::tally::ThreadTally;
use super::{
    ActiveCalls, Call, CallKind, Ending, LabelId, Names, ProfileBuilder, Reading, RowId, ThreadId,
    Visit,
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
    pub self_ticks: u64,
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
    /// For the declared row of each flow, the time of its stages.
    stage_ticks: HashMap<RowId, u64>,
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
            stage_ticks: HashMap::default(),
            tally: None,
        }
    }

    pub fn declare_row(&mut self, parent: Option<RowId>, label: LabelId) -> RowId {
        (self.grouping, self.has_declared_rows) = (Grouping::Path, true);
        self.rows.child(parent, label)
    }

    pub fn is_nested(&self) -> bool {
        self.header.nested
    }

    /// For the ticks of `window`.
    pub fn tally_threads(&mut self, window: Range<u64>) {
        self.tally = Some(ThreadTally::new(window));
    }

    pub fn add_visit(&mut self, visit: &Visit, row: Option<RowId>, is_outermost: bool) {
        if let (Some(row), Some(_)) = (row, visit.flow) {
            let ticks = self.stage_ticks.entry(row).or_default();
            *ticks = ticks.saturating_add(visit.end.saturating_sub(visit.start));
        }
        if let (Some(tally), true) = (&mut self.tally, is_outermost) {
            tally.add_visit(visit);
        }
    }

    pub fn add_reading(&mut self, reading: &Reading) {
        (self.tally.iter_mut()).for_each(|tally| tally.add_reading(reading));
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
    pub fn leave(&mut self, call: &Call, booking: Booking, stretch: Stretch) {
        if self.counts_recursion_once() {
            self.active.leave(call.thread, booking.row);
        }
        if let CallKind::Flow(_) = call.kind {
            // A flow keeps no thread busy. Its stages do.
            let self_ticks = 0;
            return self.add_time(
                call,
                booking,
                Stretch {
                    self_ticks,
                    ..stretch
                },
            );
        }
        if let Some(tally) = &mut self.tally {
            let has_parent_row = self.has_declared_rows && self.rows.parent(booking.row).is_some();
            tally.add_stretch(call, stretch, has_parent_row);
        }
        self.add_time(call, booking, stretch);
    }

    #[inline]
    pub fn add_time(&mut self, call: &Call, booking: Booking, stretch: Stretch) {
        let row = self.final_row(call, booking);
        let ticks = self.uncovered((call.thread, row, Metric::Time), booking, stretch.ticks);
        let totals = &mut self.rows[row];
        totals.ticks = totals.ticks.saturating_add(ticks);
        totals.self_ticks = totals.self_ticks.saturating_add(stretch.self_ticks);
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
        match call.kind {
            CallKind::Wait => self.rows[row].set(Metric::IsWait, 1),
            CallKind::Flow(_) if self.has_declared_rows => {
                self.stage_ticks.entry(row).or_default();
            }
            CallKind::Work | CallKind::Flow(_) => {}
        }
        let totals = &mut self.rows[row];
        totals.calls += 1;
        match call.ending {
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

    /// Splits each flow's time into what was queued, and what its stages' scopes leave unexplained.
    fn settle_flows(&mut self) {
        for (&row, &stage_ticks) in &self.stage_ticks {
            let totals = &mut self.rows[row];
            totals.set(Metric::Queued, totals.ticks.saturating_sub(stage_ticks));
            totals.self_ticks = totals.self_ticks.saturating_add(stage_ticks);
        }
        for child in 0..self.rows.len() {
            let parent = self.rows.parent(child);
            if let Some(flow) = parent.filter(|row| self.stage_ticks.contains_key(row)) {
                let explained = self.rows[child].ticks;
                self.rows[flow].self_ticks = self.rows[flow].self_ticks.saturating_sub(explained);
            }
        }
    }

    pub fn into_profile(mut self, header: Header, names: &Names) -> Profile {
        let tallied = (self.tally.take()).map(|tally| {
            let threads = tally.threads(self.header.ticks_per_second, &header, names);
            (threads, tally.gauges(names))
        });
        let nodes = self.into_nodes(&header, names);
        let mut profile = Profile::new(header, nodes);
        (profile.threads, profile.gauges) = tallied.unwrap_or_default();
        profile
    }

    /// In the ticks of `header`. The totals of a Chrome trace have another clock than its events.
    fn into_nodes(mut self, header: &Header, names: &Names) -> Vec<Node> {
        if let Some(mut durations) = self.durations.take() {
            durations.flush(&mut self.rows);
        }
        if self.has_declared_rows {
            self.settle_flows();
            // With a granularity, a call that was open at the end may have no line yet.
            self.rows.derive_totals(|_, totals| totals.calls == 0);
            if !header.nested {
                // Without nesting, the recorder takes no row's time out of another's.
                self.rows.derive_self_times(|_, _| false);
            }
        }
        let mut nodes = self.rows.into_nodes(|&label| names.label(label));
        for node in &mut nodes {
            (node.totals).convert(self.header.ticks_per_second, header.ticks_per_second);
        }
        nodes
    }
}
