//! Pairs one lane's entries with their exits, and holds calls back until they outlast the granularity.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use super::Format;
use crate::model::{Label, Metric};
use crate::record::journal::{Record, ThreadName};
use crate::record::row::{RowId, ThreadRow};

/// How many calls that outlived their parent are remembered. Older ones were surely forgotten.
const MOST_ORPHANS: usize = 1024;

/// How many of a thread's open calls go into each provisional end of a file.
const MOST_PROVISIONAL: usize = 256;

pub struct TraceRow {
    /// Counted from 1 over all lanes.
    pub id: usize,
    pub row: Arc<ThreadRow>,
}

pub struct Call {
    row: RowId,
    pub thread: u32,
    pub start: u64,
    pub ops: u64,
    pub detail: String,
    /// Whether the detail came only with the exit.
    pub is_described_late: bool,
    /// How many calls enclose it on its thread.
    pub depth: usize,
    /// The number that the format gave it; 0 while it is held back.
    pub index: u64,
    /// The number of the enclosing call, or 0.
    pub parent: u64,
}

#[derive(Default)]
pub struct Replay {
    origin: u64,
    granularity: u64,
    /// The lane's rows but the root.
    rows: Vec<TraceRow>,
    thread: u32,
    /// Outermost first. The first `written` have been given to the format.
    open: Vec<Call>,
    written: usize,
    /// Calls that outlived their parent, each with the time at which it did.
    orphans: VecDeque<(Call, u64)>,
    /// What the records so far say about the next one.
    text: Vec<u8>,
    latest: u64,
    pub too_short: u64,
}

impl TraceRow {
    pub fn label(&self) -> &Label {
        &self.row.label
    }
}

impl Replay {
    pub fn new(origin: u64, granularity: u64) -> Self {
        Self {
            origin,
            granularity,
            ..Self::default()
        }
    }

    pub fn add_row(&mut self, row: TraceRow) {
        self.rows.push(row);
    }

    /// `None` for the root.
    pub fn row(&self, id: RowId) -> Option<&TraceRow> {
        self.rows.get((id as usize).checked_sub(1)?)
    }

    fn row_of(&self, call: &Call) -> &TraceRow {
        &self.rows[call.row as usize - 1]
    }

    /// A lane passes to a new thread when its last one has ended.
    pub(super) fn switch_to(&mut self, thread: &ThreadName, format: &mut dyn Format) {
        if thread.id != self.thread {
            self.leave_open(None, format);
            self.thread = thread.id;
            format.thread(thread);
        }
    }

    pub(super) fn apply(&mut self, record: Record, format: &mut dyn Format) {
        match record {
            Record::Text { bytes, len } => self.text.extend_from_slice(&bytes[..len]),
            Record::MoreCounts { .. } | Record::Gauge { .. } => {}
            Record::Handover { .. } => self.text.clear(),
            Record::Enter { ticks, row, counts } => {
                let call = self.call(ticks, row, counts.get(Metric::Ops));
                format.tally(&call, self.row_of(&call), None);
                self.open.push(call);
                if self.granularity == 0 {
                    self.write_open(self.open.len(), format);
                }
            }
            Record::Instant { ticks, row, counts } => {
                self.write_open(self.open.len(), format);
                let parent = self.open.last().map_or(0, |parent| parent.index);
                let call = Call {
                    parent,
                    ..self.call(ticks, row, counts.get(Metric::Ops))
                };
                format.instant(&call, self.row_of(&call));
            }
            Record::Exit { ticks, row } => self.exit(ticks, row, format),
        }
    }

    /// Never goes back, even if the thread moved to a core whose counter is a little behind.
    fn advance_to(&mut self, ticks: u64) -> u64 {
        self.latest = self.latest.max(ticks.saturating_sub(self.origin));
        self.latest
    }

    fn call(&mut self, ticks: u64, row: RowId, ops: u64) -> Call {
        Call {
            row,
            thread: self.thread,
            start: self.advance_to(ticks),
            ops,
            detail: self.take_text(),
            is_described_late: false,
            depth: self.open.len(),
            index: 0,
            parent: 0,
        }
    }

    fn take_text(&mut self) -> String {
        if self.text.is_empty() {
            String::new()
        } else {
            String::from_utf8_lossy(&mem::take(&mut self.text)).into_owned()
        }
    }

    fn exit(&mut self, ticks: u64, row: RowId, format: &mut dyn Format) {
        let end = self.advance_to(ticks);
        let detail = self.take_text();
        let call = if let Some(at) = self.open.iter().rposition(|call| call.row == row) {
            if at + 1 < self.open.len() {
                self.orphan_above(at, end, format);
            } else if end - self.open[at].start >= self.granularity {
                self.write_open(at + 1, format);
            }
            self.written = self.written.min(at);
            self.open.pop()
        } else {
            let at = self.orphans.iter().rposition(|(call, _)| call.row == row);
            at.and_then(|at| self.orphans.remove(at))
                .map(|(call, _)| call)
        };
        let Some(mut call) = call else { return };
        format.tally(&call, self.row_of(&call), Some(end));
        if !detail.is_empty() {
            (call.detail, call.is_described_late) = (detail, true);
        }
        if call.index == 0 {
            self.too_short += 1;
        } else {
            format.exit(&call, self.row_of(&call), end);
        }
    }

    fn orphan_above(&mut self, at: usize, now: u64, format: &mut dyn Format) {
        self.write_open(self.open.len(), format);
        self.orphans
            .extend(self.open.drain(at + 1..).map(|call| (call, now)));
        while self.orphans.len() > MOST_ORPHANS
            && let Some((call, since)) = self.orphans.pop_front()
        {
            self.give_up_on(&call, since, format);
        }
    }

    /// Gives the outermost `count` open calls to the format, if it has not had them.
    fn write_open(&mut self, count: usize, format: &mut dyn Format) {
        for at in self.written..count {
            self.open[at].parent = at.checked_sub(1).map_or(0, |outer| self.open[outer].index);
            self.open[at].index = format.enter(&self.open[at], self.row_of(&self.open[at]));
        }
        self.written = self.written.max(count);
    }

    /// Writes the open calls that have already outlasted the granularity, in case they never end.
    pub(super) fn write_lasting(&mut self, now: u64, format: &mut dyn Format) {
        let lasting = self
            .open
            .partition_point(|call| now.saturating_sub(call.start) >= self.granularity);
        self.write_open(lasting, format);
    }

    /// The outermost calls that are open and have been written, innermost first.
    pub fn outermost_open(&self) -> impl Iterator<Item = (&Call, &TraceRow)> {
        self.open[..self.written.min(MOST_PROVISIONAL)]
            .iter()
            .rev()
            .map(|call| (call, self.row_of(call)))
    }

    /// Gives up on the open calls, which ran until `end` or else the lane's last record.
    pub(super) fn leave_open(&mut self, end: Option<u64>, format: &mut dyn Format) {
        self.write_open(self.open.len(), format);
        self.written = 0;
        let end = end.unwrap_or(0).max(self.latest);
        let open = mem::take(&mut self.open)
            .into_iter()
            .map(|call| (call, end));
        for (call, end) in open.chain(mem::take(&mut self.orphans)).rev() {
            self.give_up_on(&call, end, format);
        }
    }

    fn give_up_on(&self, call: &Call, end: u64, format: &mut dyn Format) {
        format.tally(call, self.row_of(call), Some(end));
        format.left_open(call, self.row_of(call), end);
    }
}
