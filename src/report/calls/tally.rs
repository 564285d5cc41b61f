//! Works out each thread's time and each gauge from events, where a trace's totals will not do.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use sigprof_core::model::{Gauge, Header, ThreadTime, convert_ticks};

use super::accumulator::Stretch;
use super::{Call, CallKind, NANOSECONDS_PER_SECOND, Names, Reading, TextId, ThreadId, Visit};

#[derive(Debug)]
pub(super) struct ThreadTally {
    /// The ticks that are kept.
    window: Range<u64>,
    threads: BTreeMap<ThreadId, ThreadTicks>,
    /// Each with the time of its last reading.
    gauges: BTreeMap<TextId, (u64, Gauge)>,
}

#[derive(Debug, Default)]
struct ThreadTicks {
    /// When its first event began and its last ended.
    seen: Option<(u64, u64)>,
    busy: u64,
    waiting: u64,
    /// In visits outside any call, and in the outermost calls of those visits.
    visiting: u64,
    calling_as_guest: u64,
    has_own_work: bool,
}

impl ThreadTally {
    pub fn new(window: Range<u64>) -> Self {
        Self {
            window,
            threads: BTreeMap::new(),
            gauges: BTreeMap::new(),
        }
    }

    /// `has_parent_row` tells a call that is outermost on its thread only because it is a guest.
    pub fn add_stretch(&mut self, call: &Call, stretch: Stretch, has_parent_row: bool) {
        let thread = self.threads.entry(call.thread).or_default();
        thread.see(call.start, call.end);
        match call.kind {
            CallKind::Wait => add(&mut thread.waiting, stretch.self_ticks),
            _ => add(&mut thread.busy, stretch.self_ticks),
        }
        match (call.depth, has_parent_row) {
            (0, true) => add(&mut thread.calling_as_guest, stretch.ticks),
            (0, false) => thread.has_own_work = true,
            _ => {}
        }
    }

    /// Takes a visit that is inside no call.
    pub fn add_visit(&mut self, visit: &Visit) {
        let thread = self.threads.entry(visit.thread).or_default();
        thread.see(visit.start, visit.end);
        add(&mut thread.visiting, visit.end.saturating_sub(visit.start));
        thread.has_own_work |= visit.flow.is_some();
    }

    pub fn add_reading(
        &mut self,
        &Reading {
            name, at, value, ..
        }: &Reading,
    ) {
        let mut one = Gauge::default();
        (one.readings, one.sum, one.least, one.most, one.last) = (1, value, value, value, value);
        let (latest, gauge) = self.gauges.entry(name).or_default();
        // Threads come one after another, so the last in the file need not be the last in time.
        if at < *latest {
            one.last = gauge.last;
        }
        *latest = at.max(*latest);
        gauge.add(&one);
    }

    /// A trace does not say when a thread began or ended. The first is taken to last the whole
    /// run, and each other from its first event to its last. The events have `rate` ticks a second.
    pub fn threads(&self, rate: u64, header: &Header, names: &Names) -> Vec<ThreadTime> {
        let time = |ticks| Duration::from_nanos(convert_ticks(ticks, rate, NANOSECONDS_PER_SECOND));
        let mut run_ticks = header.run_ticks.filter(|_| self.window == (0..u64::MAX));
        Vec::from_iter(self.threads.iter().map(|(&id, ticks)| {
            let (first, last) = ticks.seen.unwrap_or_default();
            let (first, last) = (first.max(self.window.start), last.min(self.window.end));
            let present = run_ticks.take().unwrap_or(last.saturating_sub(first));
            // Without nesting, the calls of a visit cannot be told from the thread's own.
            let visiting = if header.nested { ticks.visiting } else { 0 };
            let busy = (ticks.busy).saturating_add(visiting.saturating_sub(ticks.calling_as_guest));
            let mut thread = ThreadTime::default();
            thread.name = names[names[id].name].to_string();
            (thread.threads, thread.is_helper) = (1, !ticks.has_own_work);
            (thread.busy, thread.waiting) = (time(busy), time(ticks.waiting));
            thread.present = time(present.max(busy.saturating_add(ticks.waiting)));
            thread
        }))
    }

    pub fn gauges(&self, names: &Names) -> Vec<Gauge> {
        Vec::from_iter(self.gauges.iter().map(|(&name, (_, gauge))| {
            let mut gauge = gauge.clone();
            gauge.name = names[name].to_string();
            gauge
        }))
    }
}

impl ThreadTicks {
    fn see(&mut self, start: u64, end: u64) {
        let (first, last) = self.seen.unwrap_or((start, end));
        self.seen = Some((first.min(start), last.max(end)));
    }
}

fn add(sum: &mut u64, ticks: u64) {
    *sum = sum.saturating_add(ticks);
}
