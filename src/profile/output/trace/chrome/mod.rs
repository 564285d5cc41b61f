//! The Chrome trace format: an event for each call as it ends, then totals for each name.

mod totals;
mod tracks;

use std::io;

use self::totals::NameTotals;
use self::tracks::ThreadTracks;
use super::format::{CallEnd, TraceFormat, TraceRowId, TracedCall, TracedFlow};
use super::reader::sum;
use crate::Profile;
use crate::format::chrome::{self, Activity, Event, Track};
use crate::model::{Header, Label};
use crate::record::journal::ThreadName;
use crate::record::recording::RecorderId;
use crate::record::row::{RowKind, ThreadRow};

/// The ids of threads stay below this.
const FIRST_SIDE_TRACK: u64 = 1 << 30;

pub struct ChromeFormat {
    pending: Vec<u8>,
    events: EventMaker,
    /// For each recorder's present thread.
    threads: Vec<ThreadTracks>,
    last_thread: u32,
    side_tracks: u64,
    entries: u64,
    totals: NameTotals,
}

/// What it takes to turn a call into an event.
struct EventMaker {
    header: Header,
    rows: Vec<(Label, RowKind)>,
}

impl EventMaker {
    fn track(&self, thread: u32) -> Track {
        Track {
            pid: self.header.pid.unwrap_or(0).into(),
            tid: thread.into(),
        }
    }

    /// Rounds both ends rather than the duration, so that a child stays inside its parent.
    fn of_row(&self, row: TraceRowId, thread: u32, start: u64, end: Option<CallEnd>) -> Event<'_> {
        let (label, kind) = &self.rows[row];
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

    fn of_call<'a>(
        &'a self,
        call: &'a TracedCall,
        end: Option<CallEnd>,
        exact_end: bool,
    ) -> Event<'a> {
        let event = self.of_row(call.row, call.thread, call.start, end);
        Event {
            detail: &call.detail,
            counts: sum(call.counts, call.late_counts),
            activity: call.visit.map_or(event.activity, |_| Activity::Visit),
            exact_end,
            ..event
        }
    }
}

impl ChromeFormat {
    pub fn new(header: Header) -> Self {
        let mut pending = Vec::new();
        let rank = (header.rank).map_or(String::new(), |rank| format!(" (rank {rank})"));
        let process = format!("{}{rank}", header.program);
        chrome::open(&mut pending, header.pid.unwrap_or(0).into(), &process);
        Self {
            pending,
            events: EventMaker {
                header,
                rows: Vec::new(),
            },
            threads: Vec::new(),
            last_thread: 0,
            side_tracks: 0,
            entries: 0,
            totals: NameTotals::default(),
        }
    }

    /// Writes the thread's calls that ended before `now`.
    fn advance(&mut self, recorder: usize, now: u64) -> &mut ThreadTracks {
        let thread = &mut self.threads[recorder];
        thread.release_before(now, |call, end, exact_end| {
            chrome::event(
                &mut self.pending,
                &self.events.of_call(call, Some(end), exact_end),
            );
        });
        thread
    }

    fn write_on_side_track(&mut self, call: &TracedCall, end: CallEnd) {
        let mut event = self.events.of_call(call, Some(end), true);
        let home = event.track;
        let add_track = |name: &str| {
            let tid = FIRST_SIDE_TRACK + self.side_tracks;
            self.side_tracks += 1;
            chrome::side_track(&mut self.pending, Track { tid, ..home }, home.tid, name);
            tid
        };
        let thread = &mut self.threads[call.recorder as usize];
        event.track.tid = thread.side_track(call.start, end.at, add_track);
        chrome::event(&mut self.pending, &event);
    }
}

impl TraceFormat for ChromeFormat {
    fn pending(&mut self) -> &mut Vec<u8> {
        &mut self.pending
    }

    fn row(&mut self, row: &ThreadRow, _parent: Option<TraceRowId>) {
        self.events.rows.push((row.label.clone(), row.kind));
        self.totals.add_row(&row.label.name);
    }

    fn thread(&mut self, recorder: RecorderId, thread: &ThreadName) {
        let recorder = recorder as usize;
        (self.threads).resize_with(self.threads.len().max(recorder + 1), ThreadTracks::default);
        *self.advance(recorder, u64::MAX) = ThreadTracks::default();
        self.threads[recorder].name.clone_from(&thread.name);
        self.last_thread = self.last_thread.max(thread.id);
        chrome::thread_name(
            &mut self.pending,
            self.events.track(thread.id),
            &thread.name,
        );
    }

    fn enter(&mut self, call: &TracedCall) -> u64 {
        self.advance(call.recorder as usize, call.start)
            .note_entry();
        self.entries += 1;
        self.entries
    }

    fn exit(&mut self, call: TracedCall, end: CallEnd) {
        if call.has_outlived_parent {
            self.write_on_side_track(&call, end);
        } else {
            self.advance(call.recorder as usize, end.at).hold(call, end);
        }
    }

    fn instant(&mut self, call: &TracedCall) {
        chrome::event(&mut self.pending, &self.events.of_call(call, None, false));
    }

    fn flow(&mut self, id: u64, flow: &TracedFlow) {
        let events = &self.events;
        let mut whole = events.of_row(flow.row, flow.thread, flow.start, Some(flow.end));
        whole.detail = &flow.detail;
        let place = |&(start, thread)| (events.track(thread), events.header.nanoseconds(start));
        let stages = Vec::from_iter(flow.stages.iter().map(place));
        chrome::flow(&mut self.pending, id, &whole, &stages);
    }

    fn gauge(&mut self, row: TraceRowId, thread: u32, at: u64, value: f64) {
        let point = self.events.of_row(row, thread, at, None);
        chrome::gauge(
            &mut self.pending,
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
        for recorder in 0..self.threads.len() {
            self.advance(recorder, now);
        }
    }

    fn provisional_end(&self, open: &mut dyn Iterator<Item = (&TracedCall, u64)>) -> Vec<u8> {
        let mut ending = Vec::new();
        for (call, at) in open {
            let end = CallEnd { at, is_open: true };
            chrome::event(&mut ending, &self.events.of_call(call, Some(end), true));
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
                &mut self.pending,
                track,
                name,
                total.calls,
                header.nanoseconds(total.ticks),
            );
        }
        out.write_all(&self.pending)?;
        chrome::close(out, Some(totals))
    }
}
