//! Has the late calls examined, with the recent calls of all threads around them.

use std::ops::Range;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use hashbrown::HashSet;

use super::thread_view::ThreadView;
use super::{Collector, merged};
use crate::examine::{Conclusion, Directory, LateCall, Loss, Window};
use crate::model::Label;
use crate::model::samples::Sighting;
use crate::model::span::{Outcome, Span};
use crate::mutex::lock;
use crate::output::background::giving_way;
use crate::record::recent::Pause;
use crate::record::recording::RecorderId;
use crate::usage::system::cpu_ns;

/// How often the calls that were on time are learnt from.
const LEARNING_PAUSE: Duration = Duration::from_millis(50);

/// Pausing for so many times what a round cost keeps the work to a tenth of a core while calls are
/// late, and to a fiftieth while none is.
const PAUSE_PER_COST: [u32; 2] = [9, 40];

const SHORTEST_PAUSE: Duration = Duration::from_millis(1);

impl Collector {
    /// Gives the recording's lookout its work.
    pub fn shared(self) -> Arc<Mutex<Self>> {
        let recording = self.recording.clone();
        let shared = Arc::new(Mutex::new(self));
        let collector = Arc::downgrade(&shared);
        recording
            .lookout
            .set_round(move || lock(&*collector.upgrade()?).round());
        shared
    }

    fn round(&mut self) -> Option<Pause> {
        let (began, before) = (Instant::now(), cpu_ns());
        (!self.recording.has_ended()).then(|| {
            self.receive();
            self.examine(self.recording.clock.now());
            let used = cpu_ns().zip(before).map(|(after, before)| after - before);
            let cost = used.map_or(began.elapsed(), Duration::from_nanos);
            Pause {
                least: SHORTEST_PAUSE.max(cost * PAUSE_PER_COST[0]),
                more: LEARNING_PAUSE.max(cost * PAUSE_PER_COST[1]),
            }
        })
    }

    /// Learns from the calls that have ended since the last time, and judges those that were late.
    pub(super) fn examine(&mut self, now: u64) {
        let mut late = std::mem::take(&mut self.late);
        self.recording.lookout.note_examined(late.len());
        self.take_samples();
        late.retain(|(_, call)| call.span.end >= self.since);
        let since = self.learnt_until.unwrap_or(0);
        let recent = self
            .threads
            .values()
            .filter_map(|it| it.summary.recent.get());
        let on_time = (recent.flat_map(|recent| recent.spans(since, |_, _| ())))
            .filter(|span| span.outcome == Outcome::OnTime);
        let needed = late.iter().map(|(_, call)| call.needs_from());
        let Some(from) = needed.chain(on_time.map(|span| span.start)).min() else {
            return;
        };
        let now = late
            .iter()
            .fold(now, |now, (_, call)| now.max(call.span.end));
        let window = self.window(from, now, !late.is_empty());
        let late = self.convert_calls(late);
        let since = self
            .learnt_until
            .replace(now)
            .map(|it| self.nanoseconds(it));
        let mut examiner = std::mem::take(&mut self.examiner);
        examiner.learn(&window, since, self.nanoseconds(now), self);
        examiner.examine(&window, late, self);
        self.examiner = examiner;
    }

    /// What is known so far, with the `open` calls that are late already.
    pub(super) fn conclude(&mut self, open: Vec<(RecorderId, LateCall)>, now: u64) -> Conclusion {
        let Some(from) = open.iter().map(|(_, call)| call.needs_from()).min() else {
            return self.examiner.conclude(self);
        };
        let (window, mut examiner) = (self.window(from, now, true), self.examiner.clone());
        examiner.examine(&window, self.convert_calls(open), self);
        examiner.conclude(self)
    }

    fn window(&mut self, from: u64, now: u64, has_open: bool) -> Window {
        // A call joins the recent ones before it closes, so in this order none is missed.
        let open = if has_open {
            self.open_spans(now)
        } else {
            Vec::new()
        };
        let (mut spans, mut system, mut losses) = (Vec::new(), Vec::new(), Vec::new());
        for (&id, ThreadView { summary, .. }) in &self.threads {
            let Some(recent) = summary.recent.get() else {
                continue;
            };
            let note_loss = |until: Option<u64>, length| {
                losses.push(Loss {
                    thread: (!summary.has_served.load(Ordering::Relaxed)).then_some(id),
                    until: self.nanoseconds(until.unwrap_or(now)),
                    shorter_than: self.header.nanoseconds(length),
                });
            };
            spans.extend(
                (recent.spans(from, note_loss).into_iter()).map(|it| Span { thread: id, ..it }),
            );
            system.extend(recent.measures(from).map(|([start, end], counts)| {
                ((id, self.nanoseconds(start), self.nanoseconds(end)), counts)
            }));
        }
        let identity = |span: &Span| (span.thread, span.row, span.start);
        let mut still_open = HashSet::<_>::from_iter(open.iter().map(identity));
        for span in spans
            .iter()
            .filter(|span| has_open && span.kind.is_call() && span.end >= now)
        {
            still_open.remove(&identity(span));
        }
        spans.extend(
            open.into_iter()
                .filter(|span| still_open.contains(&identity(span))),
        );
        // The rows of all those were announced before they were called.
        self.receive();
        let spans = spans.into_iter().inspect(giving_way);
        let spans = spans.filter_map(|span| self.convert(span));
        Window::new(spans.collect(), system, losses)
    }

    fn convert_calls(&self, calls: Vec<(RecorderId, LateCall)>) -> Vec<LateCall> {
        let convert = |(thread, call): (RecorderId, LateCall)| {
            Some(LateCall {
                span: self.convert(Span {
                    thread,
                    ..call.span
                })?,
                counts_from: self.nanoseconds(call.counts_from),
                budget: self.header.nanoseconds(call.budget),
                ..call
            })
        };
        calls.into_iter().filter_map(convert).collect()
    }

    /// From a thread's row numbers and ticks to the merged rows and nanoseconds.
    fn convert(&self, span: Span) -> Option<Span> {
        Some(Span {
            row: match *self
                .threads
                .get(&span.thread)?
                .merged_ids
                .get(span.row as usize)?
            {
                merged::ROOT => Window::NO_ROW,
                row => row,
            },
            start: self.nanoseconds(span.start),
            end: self.nanoseconds(span.end),
            ..span
        })
    }

    pub(super) fn nanoseconds(&self, tick: u64) -> u64 {
        self.header.nanoseconds(tick.saturating_sub(self.began))
    }
}

impl Directory for Collector {
    fn parent(&self, row: u32) -> Option<u32> {
        Some(self.merged.parent(row)).filter(|&parent| parent != merged::ROOT)
    }

    fn label(&self, row: u32) -> Label {
        self.merged.label(row).clone()
    }

    fn thread(&self, thread: u32) -> String {
        self.threads[&thread].name(thread)
    }

    fn sightings(&self, during: Range<u64>) -> Vec<Sighting> {
        (self.samples.as_ref()).map_or_else(Vec::new, |samples| samples.during(during))
    }
}
