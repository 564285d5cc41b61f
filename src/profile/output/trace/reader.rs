//! Reads one recorder's journal behind the thread that is writing it.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use super::flows::FlowsInFlight;
use super::format::{CallEnd, TraceFormat, TraceRowId, TracedCall, VisitReason};
use super::stack::CallStack;
use crate::model::{Counts, SystemUse};
use crate::record::journal::{Chunk, Handover, Note, Record, ThreadName};
use crate::record::recording::RecorderId;
use crate::record::row::RowId;

pub struct JournalReader {
    recorder: RecorderId,
    /// The clock's reading when recording began.
    origin: u64,
    pub chunks: VecDeque<(Arc<ThreadName>, Arc<Chunk>)>,
    /// How far the first chunk has been read.
    pub read: usize,
    /// Of each of the recorder's rows but the root.
    pub rows: Vec<TraceRowId>,
    pub stack: CallStack,
    thread: u32,
    /// The detail of the next record.
    text: Vec<u8>,
    notes: Option<Box<Notes>>,
    /// The time of the last record.
    pub latest: u64,
    /// All that happened on the thread before this has been read.
    pub known_until: u64,
}

/// What else has been said of the next record.
#[derive(Default)]
pub struct Notes {
    pub budget: Option<u64>,
    pub since: Option<u64>,
    pub is_abandoned: bool,
    system: [Option<u64>; 8],
}

impl JournalReader {
    pub fn new(recorder: RecorderId, origin: u64, granularity: u64) -> Self {
        Self {
            recorder,
            origin,
            chunks: VecDeque::new(),
            read: 0,
            rows: Vec::new(),
            stack: CallStack::new(granularity),
            thread: 0,
            text: Vec::new(),
            notes: None,
            latest: 0,
            known_until: 0,
        }
    }

    /// `None` for the root.
    pub fn row(&self, id: RowId) -> Option<TraceRowId> {
        self.rows.get((id as usize).checked_sub(1)?).copied()
    }

    /// A recorder passes to a new thread when its last one has ended.
    pub fn switch_to(&mut self, thread: &ThreadName, format: &mut dyn TraceFormat) {
        if thread.id != self.thread {
            self.stack.leave_open(self.latest, format);
            self.thread = thread.id;
            format.thread(self.recorder, thread);
        }
    }

    pub fn apply(
        &mut self,
        record: Record,
        flows: &mut FlowsInFlight,
        format: &mut dyn TraceFormat,
    ) -> Option<()> {
        match record {
            Record::Text { bytes, len } => self.text.extend_from_slice(&bytes[..len]),
            Record::Note { note, value } => {
                let notes = self.notes.get_or_insert_default();
                match note {
                    Note::Budget => notes.budget = Some(value),
                    Note::Since => notes.since = Some(value.saturating_sub(self.origin)),
                    Note::Abandoned => notes.is_abandoned = true,
                    Note::System(at) => notes.system[usize::from(at)] = Some(value),
                }
            }
            Record::Enter { ticks, row, counts } => {
                let mut call = self.call(ticks, row, counts)?;
                call.budget = self.notes.take().and_then(|notes| notes.budget);
                self.stack.enter(call, format);
            }
            Record::Instant { ticks, row, counts } => {
                let call = self.call(ticks, row, counts)?;
                self.stack.instant(call, format);
            }
            Record::Exit { ticks, row } => {
                let (end, detail) = (self.end(ticks), self.take_text());
                self.stack.exit((self.row(row)?, None), end, detail, format);
            }
            Record::MoreCounts { start, row, counts } => {
                let call = (self.stack).find(self.row(row)?, start.saturating_sub(self.origin))?;
                call.late_counts = call.late_counts.plus(counts);
            }
            Record::Gauge { ticks, row, value } => {
                format.gauge(self.row(row)?, self.thread, self.advance_to(ticks), value);
            }
            Record::Handover {
                ticks,
                row,
                flow,
                step,
            } => {
                let mut call = self.call(ticks, row, Counts::default())?;
                call.visit = Some(match (step, flow) {
                    (Handover::WaitBegins | Handover::WaitEnds, _) => VisitReason::PoolWait,
                    (_, 0) => VisitReason::Task,
                    (_, flow) => VisitReason::Stage { flow },
                });
                match step {
                    Handover::FlowBegins => flows.begin(flow, call.row, call.thread, call.start),
                    Handover::FlowChanges => flows.change(flow, &*self.notes.take()?),
                    Handover::FlowEnds => {
                        self.notes.take().inspect(|notes| flows.change(flow, notes));
                        flows.end(flow, call.start, call.detail);
                    }
                    Handover::VisitBegins | Handover::WaitBegins => self.stack.enter(call, format),
                    Handover::VisitEnds | Handover::WaitEnds => {
                        let visit = (call.row, call.visit);
                        let end = self.end(ticks);
                        let start = self.stack.exit(visit, end, call.detail, format)?;
                        if flow > 0 {
                            flows.add_stage(flow, self.thread, start);
                        }
                    }
                }
            }
        }
        Some(())
    }

    /// Never goes back, even if the thread moved to a core whose counter is a little behind.
    fn advance_to(&mut self, ticks: u64) -> u64 {
        self.latest = self.latest.max(ticks.saturating_sub(self.origin));
        self.latest
    }

    fn end(&mut self, ticks: u64) -> CallEnd {
        let system = (self.notes.take()).and_then(|notes| SystemUse::from_numbers(notes.system));
        CallEnd {
            at: self.advance_to(ticks),
            is_open: false,
            system: system.map(Box::new),
        }
    }

    fn call(&mut self, ticks: u64, row: RowId, counts: Counts) -> Option<TracedCall> {
        Some(TracedCall {
            detail: self.take_text(),
            start: self.advance_to(ticks),
            row: self.row(row)?,
            recorder: self.recorder,
            thread: self.thread,
            counts,
            ..TracedCall::default()
        })
    }

    fn take_text(&mut self) -> String {
        if self.text.is_empty() {
            String::new()
        } else {
            String::from_utf8_lossy(&mem::take(&mut self.text)).into_owned()
        }
    }
}
