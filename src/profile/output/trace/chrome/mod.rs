//! The Chrome trace format: an event for each call as it ends, then totals for each name.

mod totals;

use std::cell::OnceCell;
use std::{io, iter};

use self::totals::NameTotals;
use super::format::{CallEnd, TraceFormat, TraceRowId, TracedCall, TracedFlow, VisitReason};
use crate::Profile;
use crate::format::chrome::{self, Activity, Event, Pending, ThreadTracks, Track};
use crate::format::escape;
use crate::model::{Header, Label};
use crate::record::journal::ThreadName;
use crate::record::recording::RecorderId;
use crate::record::row::{RowKind, ThreadRow};

pub struct ChromeFormat {
    pending: Pending,
    events: EventMaker,
    /// For each recorder's present thread.
    threads: Vec<ThreadTracks>,
    last_thread: u32,
    totals: NameTotals,
}

/// What it takes to turn a call into an event.
struct EventMaker {
    header: Header,
    rows: Vec<KnownRow>,
}

struct KnownRow {
    label: Label,
    kind: RowKind,
    parent: Option<TraceRowId>,
    /// It is spelled only for a row that has a child on another thread.
    path: OnceCell<String>,
}

impl EventMaker {
    fn track(&self, thread: u32) -> Track {
        Track {
            pid: self.header.pid.unwrap_or(0).into(),
            tid: thread.into(),
        }
    }

    /// Rounds both ends rather than the duration, so that a child stays inside its parent.
    fn of_row(&self, row: TraceRowId, thread: u32, start: u64, end: Option<&CallEnd>) -> Event<'_> {
        let KnownRow { label, kind, .. } = &self.rows[row];
        let start_ns = self.header.nanoseconds(start);
        let duration_ns = end.map(|end| self.header.nanoseconds(end.at).saturating_sub(start_ns));
        Event {
            shape: &label.shape,
            activity: if *kind == RowKind::Wait {
                Activity::Wait
            } else {
                Activity::Call
            },
            open: end.is_some_and(|end| end.is_open),
            ..Event::new(self.track(thread), &label.name, start_ns, duration_ns)
        }
    }

    fn of_call<'a>(&'a self, call: &'a TracedCall, end: Option<&'a CallEnd>) -> Event<'a> {
        let event = self.of_row(call.row, call.thread, call.start, end);
        let parent = self.rows[call.row].parent;
        let is_away = call.visit.is_some() || parent != call.row_around;
        Event {
            detail: &call.detail,
            flow: match call.visit {
                Some(VisitReason::Stage { flow }) => Some(flow),
                _ => None,
            },
            budget_ns: call.budget.map(|ticks| self.header.nanoseconds(ticks)),
            system: end.and_then(|end| end.system.as_deref()),
            counts: call.counts.plus(call.late_counts),
            activity: match call.visit {
                None => event.activity,
                Some(VisitReason::PoolWait) => Activity::PoolWait,
                Some(_) => Activity::Visit,
            },
            within: is_away.then(|| parent.map_or("", |parent| self.path(parent))),
            ..event
        }
    }

    fn path(&self, row: TraceRowId) -> &str {
        self.rows[row].path.get_or_init(|| {
            let ancestry = iter::successors(Some(row), |&row| self.rows[row].parent);
            let mut path = String::new();
            for row in Vec::from_iter(ancestry).into_iter().rev() {
                let Label { name, shape } = &self.rows[row].label;
                escape::push_level(&mut path, name, shape);
            }
            path
        })
    }
}

impl ChromeFormat {
    pub fn new(header: Header) -> Self {
        let mut pending = Pending::default();
        let rank = (header.rank).map_or(String::new(), |rank| format!(" (rank {rank})"));
        let process = format!("{}{rank}", header.program);
        chrome::open(&mut pending.bytes, header.pid.unwrap_or(0).into(), &process);
        Self {
            pending,
            events: EventMaker {
                header,
                rows: Vec::new(),
            },
            threads: Vec::new(),
            last_thread: 0,
            totals: NameTotals::default(),
        }
    }
}

impl TraceFormat for ChromeFormat {
    fn pending(&mut self) -> &mut Vec<u8> {
        &mut self.pending.bytes
    }

    fn row(&mut self, row: &ThreadRow, parent: Option<TraceRowId>) {
        self.events.rows.push(KnownRow {
            label: row.label.clone(),
            kind: row.kind,
            parent,
            path: OnceCell::new(),
        });
        self.totals.add_row(&row.label.name);
    }

    fn thread(&mut self, recorder: RecorderId, thread: &ThreadName) {
        let (recorder, out) = (recorder as usize, &mut self.pending);
        (self.threads).resize_with(self.threads.len().max(recorder + 1), ThreadTracks::default);
        self.threads[recorder].advance(out, u64::MAX);
        self.threads[recorder] = ThreadTracks::new(out, self.events.track(thread.id), &thread.name);
        self.last_thread = self.last_thread.max(thread.id);
    }

    fn enter(&mut self, call: &TracedCall) -> u64 {
        let start_ns = self.events.header.nanoseconds(call.start);
        self.threads[call.recorder as usize].begin(&mut self.pending, start_ns)
    }

    fn exit(&mut self, call: TracedCall, end: CallEnd) {
        let event = self.events.of_call(&call, Some(&end));
        self.threads[call.recorder as usize].end(&mut self.pending, call.index, &event);
    }

    fn instant(&mut self, call: &TracedCall) {
        chrome::event(&mut self.pending.bytes, &self.events.of_call(call, None));
    }

    fn flow(&mut self, id: u64, flow: &TracedFlow) {
        let events = &self.events;
        let mut whole = events.of_row(flow.row, flow.thread, flow.start, Some(&flow.end));
        (whole.detail, whole.is_abandoned) = (&flow.detail, flow.is_abandoned);
        whole.budget_ns = flow.budget.map(|ticks| events.header.nanoseconds(ticks));
        let place = |&(start, thread)| (events.track(thread), events.header.nanoseconds(start));
        let stages = Vec::from_iter(flow.stages.iter().map(place));
        chrome::flow(&mut self.pending.bytes, id, &whole, &stages);
    }

    fn gauge(&mut self, row: TraceRowId, thread: u32, at: u64, value: f64) {
        let point = self.events.of_row(row, thread, at, None);
        chrome::gauge(
            &mut self.pending.bytes,
            point.track,
            point.name,
            point.start_ns,
            value,
        );
    }

    fn tally(&mut self, call: &TracedCall, end: Option<u64>) {
        self.totals.tally(call, end);
    }

    fn caught_up(&mut self, now: u64) {
        let now_ns = self.events.header.nanoseconds(now);
        (self.threads.iter_mut()).for_each(|thread| thread.advance(&mut self.pending, now_ns));
    }

    fn provisional_end(&self, open: &mut dyn Iterator<Item = (&TracedCall, u64)>) -> Vec<u8> {
        let mut ending = Vec::new();
        for (call, at) in open {
            let end = CallEnd::open_at(at);
            chrome::event(&mut ending, &self.events.of_call(call, Some(&end)));
        }
        // Writing to a vector cannot fail.
        let _ = chrome::close(&mut ending, None);
        ending
    }

    fn end(&mut self, totals: &Profile, out: &mut dyn io::Write) -> io::Result<()> {
        self.caught_up(u64::MAX);
        for ((name, total), thread) in self
            .totals
            .longest()
            .into_iter()
            .zip(self.last_thread + 1..)
        {
            let (track, header) = (self.events.track(thread), &self.events.header);
            chrome::total(
                &mut self.pending.bytes,
                track,
                name,
                total.calls,
                header.nanoseconds(total.ticks),
            );
        }
        out.write_all(&self.pending.bytes)?;
        chrome::close(out, Some(totals))
    }
}
