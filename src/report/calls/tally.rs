//! Works out each thread's time from events, where a trace's totals will not do.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use foldhash::HashMap;
use sigprof_core::internal::convert_ticks;
use sigprof_core::model::{Header, ThreadTime};

use super::accumulator::Stretch;
use super::{Call, CallKind, NANOSECONDS_PER_SECOND, Names, ThreadId};

#[derive(Debug, Default)]
pub(super) struct ThreadTally {
    threads: BTreeMap<ThreadId, ThreadTicks>,
}

#[derive(Debug, Default)]
struct ThreadTicks {
    /// From the start of its first event to the end of its last.
    seen: Option<Range<u64>>,
    busy: u64,
    waiting: u64,
    has_visits: bool,
    has_calls_at_top_level: bool,
}

impl ThreadTally {
    pub fn see(&mut self, call: &Call) {
        if let Some(thread) = self.thread_of(call) {
            let seen = thread.seen.get_or_insert(call.start..call.end);
            *seen = seen.start.min(call.start)..seen.end.max(call.end);
            thread.has_visits |= call.kind.is_visit();
        }
    }

    pub fn add_stretch(&mut self, call: &Call, stretch: Stretch, is_at_top_level: bool) {
        if let Some(thread) = self.thread_of(call) {
            thread.busy = thread.busy.saturating_add(stretch.self_working);
            thread.waiting = thread.waiting.saturating_add(stretch.self_waiting);
            thread.has_calls_at_top_level |= is_at_top_level && !call.kind.is_visit();
        }
    }

    pub fn turn_into_waiting(&mut self, thread: ThreadId, ticks: u64) {
        if let Some(thread) = self.threads.get_mut(&thread) {
            thread.busy = thread.busy.saturating_sub(ticks);
            thread.waiting = thread.waiting.saturating_add(ticks);
        }
    }

    /// A flow is on no real thread.
    fn thread_of(&mut self, call: &Call) -> Option<&mut ThreadTicks> {
        let is_real = !matches!(call.kind, CallKind::Flow(_));
        is_real.then(|| self.threads.entry(call.thread).or_default())
    }

    /// The threads' times in `window`, of events that have `rate` ticks a second.
    ///
    /// Events do not say when a thread ended. The file's own totals tell how long it was present.
    /// Without them, the first thread lasts the whole run, and each other until its last event.
    pub fn threads(
        &self,
        rate: u64,
        window: &Range<u64>,
        (header, stored): (&Header, &[ThreadTime]),
        names: &Names,
    ) -> Vec<ThreadTime> {
        let time = |ticks| Duration::from_nanos(convert_ticks(ticks, rate, NANOSECONDS_PER_SECOND));
        let of_events = |ticks| convert_ticks(ticks, header.ticks_per_second, rate);
        let run_start = of_events(header.reset_ticks.unwrap_or(0));
        let run = header
            .run_ticks
            .map(|ticks| run_start..run_start.saturating_add(of_events(ticks)));
        let stored = HashMap::from_iter(stored.iter().map(|thread| (&*thread.name, thread)));
        let mut by_name = BTreeMap::<&str, ThreadTime>::new();
        for (position, (&id, ticks)) in self.threads.iter().enumerate() {
            let (name, seen) = (
                &*names[names[id].name],
                ticks.seen.clone().unwrap_or_default(),
            );
            let own = stored.get(name).filter(|it| it.threads == 1);
            let life = match (own.map(|it| of_events(header.ticks_in(it.present))), &run) {
                (Some(present), Some(run)) => {
                    let end = run
                        .end
                        .min(seen.start.max(run.start).saturating_add(present));
                    end.saturating_sub(present)..end
                }
                (None, Some(run)) if position == 0 && stored.is_empty() => run.clone(),
                _ => seen,
            };
            let present = (life.end.min(window.end)).saturating_sub(life.start.max(window.start));
            let in_scopes = ticks.busy.saturating_add(ticks.waiting);
            let mut thread = ThreadTime::default();
            (thread.name, thread.threads) = (name.to_owned(), 1);
            let serves = ticks.has_visits && !ticks.has_calls_at_top_level;
            thread.is_helper = stored.get(name).map_or(serves, |it| it.is_helper);
            thread.scheduling = stored.get(name).and_then(|it| it.scheduling);
            (thread.busy, thread.waiting) = (time(ticks.busy), time(ticks.waiting));
            thread.present = time(present.max(in_scopes));
            if !thread.present.is_zero() {
                (by_name.entry(name).and_modify(|sum| sum.add(&thread))).or_insert(thread);
            }
        }
        by_name.into_values().collect()
    }
}
