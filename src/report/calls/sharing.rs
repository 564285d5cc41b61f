//! What threads did for one another in a trace of ours, which is settled once all are known.

use std::ops::Range;

use foldhash::HashMap;
use sigprof_core::internal::{PoolWait, ThreadPart};
use sigprof_core::model::Metric;

use super::accumulator::Stretch;
use super::{Call, CallKind, FlowId, LabelId, ProfileBuilder, RowId, ThreadId, VisitKind};

#[derive(Debug, Default)]
pub(super) struct SharedWork {
    parts: HashMap<(RowId, ThreadId), ThreadPart>,
    /// For each thread that runs tasks, the time from its first to the end of its last.
    lives: HashMap<ThreadId, Range<u64>>,
    /// Of the flows that have not been seen to end.
    stages: HashMap<(RowId, FlowId), Vec<Range<u64>>>,
    /// For each flow's row, the time in which one of its flows had a stage running.
    in_stages: HashMap<RowId, u64>,
}

impl SharedWork {
    /// Takes a stretch of `call` that lasted for `times`.
    pub fn add(
        &mut self,
        call: &Call,
        (row, parent): (RowId, Option<RowId>),
        stretch: Stretch,
        times: Range<u64>,
    ) {
        match call.kind {
            CallKind::Flow(id) => self.end_flow(row, id),
            CallKind::Wait => {
                if let Some(part) = parent.map(|parent| self.part(parent, call)) {
                    part.in_waits = part.in_waits.saturating_add(stretch.ticks);
                }
            }
            CallKind::Work => {
                let part = self.part(row, call);
                part.is_caller |= stretch.ticks > 0;
                part.working = part.working.saturating_add(stretch.self_working);
            }
            CallKind::Visit(VisitKind::PoolWait) => self.part(row, call).has_marked_waits = true,
            CallKind::Visit(VisitKind::Task) => {
                let part = self.part(row, call);
                part.visiting = part.visiting.saturating_add(stretch.ticks);
                part.working = part.working.saturating_add(stretch.self_working);
                let life = self.lives.entry(call.thread).or_insert(times.clone());
                *life = life.start.min(times.start)..times.end;
            }
            CallKind::Visit(VisitKind::Stage(id)) => {
                self.stages.entry((row, id)).or_default().push(times);
                if id == 0 {
                    self.end_flow(row, id);
                }
            }
        }
    }

    fn part(&mut self, row: RowId, call: &Call) -> &mut ThreadPart {
        self.parts.entry((row, call.thread)).or_default()
    }

    fn end_flow(&mut self, row: RowId, id: FlowId) {
        let mut stages = self.stages.remove(&(row, id)).unwrap_or_default();
        unite(&mut stages);
        let lengths = stages.iter().map(|stage| stage.end - stage.start);
        let sum = self.in_stages.entry(row).or_default();
        *sum = lengths.fold(*sum, u64::saturating_add);
    }

    /// Books the flows' queues and the waits for pools. `note_wait` gets each thread's waits.
    pub fn settle(
        mut self,
        rows: &mut ProfileBuilder<LabelId>,
        mut note_wait: impl FnMut(ThreadId, u64),
    ) {
        for (row, id) in Vec::from_iter(self.stages.keys().copied()) {
            self.end_flow(row, id);
        }
        for (row, ticks) in self.in_stages {
            let queued = rows[row].ticks.saturating_sub(ticks);
            rows[row].set(Metric::Queued, queued);
        }
        let mut parts = Vec::from_iter(self.parts);
        let life = |thread| self.lives.get(&thread);
        parts.sort_unstable_by_key(|&((row, thread), _)| {
            (row, life(thread).map(|it| it.start), thread)
        });
        for of_row in parts.chunk_by(|(a, _), (b, _)| a.0 == b.0) {
            let mut wait = PoolWait::default();
            // Threads that follow one another count as one, as they do in the recorder.
            let mut relays: Vec<(ThreadPart, u64)> = Vec::new();
            for ((_, thread), part) in of_row {
                let Some(extent) = life(*thread).filter(|_| !part.is_caller) else {
                    wait.add(*thread, part);
                    continue;
                };
                match relays.iter_mut().find(|(_, end)| *end <= extent.start) {
                    Some((relay, end)) => {
                        relay.add(part);
                        *end = extent.end;
                    }
                    None => relays.push((*part, extent.end)),
                }
            }
            (relays.iter()).for_each(|(relay, _)| wait.add(ThreadId::default(), relay));
            wait.book(&mut rows[of_row[0].0.0], &mut note_wait);
        }
    }
}

/// Sorts `ranges`, and joins those that overlap.
pub fn unite(ranges: &mut Vec<Range<u64>>) {
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| {
        let overlaps = later.start <= earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
}
