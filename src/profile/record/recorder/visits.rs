//! Work under a row that is no call of that row: what another thread handed out, for the most part.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::{Stamp, ThreadRecorder};
use crate::model::span::{Span, SpanKind};
use crate::model::{Counts, Label};
use crate::record::journal::{Handover, Record};
use crate::record::nesting::{Detour, Visitor};
use crate::record::recent::Measure;
use crate::record::recording::{RecorderId, Recording};
use crate::record::row::{RowId, RowKind, RowRef};

/// A row in a form that any thread can find its own copy of.
pub struct Origin {
    pub recording: Arc<Recording>,
    recorder: RecorderId,
    row: RowId,
    path: Vec<(Label, RowKind)>,
}

/// Remembered so that handing out work, and taking it, allocate only the first time.
#[derive(Default)]
pub struct Origins {
    of_own_rows: BTreeMap<RowId, Arc<Origin>>,
    hosts: BTreeMap<(RecorderId, RowId), RowRef>,
}

/// What a visit is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Only to give a parent to the scope that follows. A trace does not show it.
    Parent,
    /// A task under a context.
    Task,
    /// A stage of the flow with this number.
    Stage(u64),
    /// To wait for a pool, whose unrelated tasks are booked at the top level meanwhile.
    Wait,
}

#[derive(Debug)]
pub struct OpenVisit {
    pub stamp: Stamp,
    /// The row that it works or waits for. Valid only with the recorder that gave `stamp`.
    pub(super) host: RowRef,
    pub(super) purpose: Purpose,
    pub(super) start: u64,
    detour: Option<Detour>,
    /// What it is among the recent calls.
    kind: Option<SpanKind>,
    /// If the work is for a call with a budget.
    measure: Option<Measure>,
}

impl ThreadRecorder {
    /// The row that a call would now be booked under.
    pub fn current_origin(&mut self) -> Arc<Origin> {
        self.origin_of(self.nesting.current_row())
    }

    #[cfg(feature = "tracing")]
    pub fn top_level_origin(&mut self) -> Arc<Origin> {
        self.origin_of(self.rows.root())
    }

    /// The row that a call of this name would now have, unless it is past a cap.
    #[cfg(feature = "tracing")]
    pub fn origin_of_child(&mut self, name: &str) -> Option<Arc<Origin>> {
        let row = (self.rows).of_text(self.nesting.current_row(), name, "", RowKind::Work);
        Some(self.origin_of(row.ok()?))
    }

    /// `row` must be one of this recorder's.
    fn origin_of(&mut self, row: RowRef) -> Arc<Origin> {
        let make = || {
            if row.kind != RowKind::Wait {
                self.origins.hosts.insert((self.id, row.id), row);
            }
            // Work that is handed out from inside a wait is still work.
            let kind = |row: RowRef| match row.kind {
                RowKind::Wait => RowKind::Work,
                kind => kind,
            };
            let mut path = Vec::from_iter(row.ancestry().map(|row| (row.label.clone(), kind(row))));
            path.reverse();
            Arc::new(Origin {
                recording: self.recording.clone(),
                recorder: self.id,
                row: row.id,
                path,
            })
        };
        (self.origins.of_own_rows.entry(row.id).or_insert_with(make)).clone()
    }

    /// This thread's copy of a row of its recording. At the row cap, it is the nearest ancestor's.
    fn host_of(&mut self, origin: &Origin) -> RowRef {
        if let Some(&host) = self.origins.hosts.get(&(origin.recorder, origin.row)) {
            return host;
        }
        let root = self.rows.root();
        let descend = |parent, (label, kind): &(Label, RowKind)| {
            (self.rows.of_text(parent, &label.name, &label.shape, *kind)).or(Err(parent))
        };
        let (Ok(host) | Err(host)) = origin.path.iter().try_fold(root, descend);
        self.origins
            .hosts
            .insert((origin.recorder, origin.row), host);
        host
    }

    /// Adds to a row's counts, and not to its calls. The trace does not get them.
    pub fn add_counts_at(&mut self, origin: &Origin, counts: Counts) {
        self.host_of(origin).counters.add_counts(counts);
    }

    /// Books what follows under `origin`, which must be of this recorder's recording.
    pub fn visit(
        &mut self,
        origin: &Origin,
        purpose: Purpose,
        budget: Option<Duration>,
    ) -> OpenVisit {
        let host = self.host_of(origin);
        let mut visit = self.begin_visit(host, purpose, budget);
        let is_for_a_call = match cfg!(feature = "nested-event-names") {
            true => visit.detour.is_some() && host != self.rows.root(),
            // Every context is then of the top level, so only its budget tells.
            false => budget.is_some() && origin.recorder != self.id,
        };
        if purpose == Purpose::Task && is_for_a_call {
            visit.kind = Some(SpanKind::Task(Some(origin.recorder)));
        }
        visit
    }

    pub fn wait_for_pool(&mut self) -> OpenVisit {
        self.begin_visit(self.nesting.current_row(), Purpose::Wait, None)
    }

    #[inline]
    pub(super) fn begin_visit(
        &mut self,
        host: RowRef,
        purpose: Purpose,
        budget: Option<Duration>,
    ) -> OpenVisit {
        let measure = budget.map(|budget| self.begin_measure(budget));
        let start = self.now();
        let detour = if purpose == Purpose::Wait {
            let detour = (self.nesting).begin_visit(self.rows.root(), Visitor::Waiter, start);
            self.note_whether_waiting();
            detour
        } else {
            self.nesting.begin_visit(host, Visitor::Worker, start)
        };
        let is_shown = match purpose {
            Purpose::Parent => false,
            Purpose::Task | Purpose::Wait => detour.is_some() && host != self.rows.root(),
            Purpose::Stage(_) => true,
        };
        let is_traced = is_shown && self.has_journal() && self.journal_with_room().is_some();
        let visit = OpenVisit {
            stamp: self.stamp.with(Stamp::TRACED, is_traced),
            host,
            purpose,
            start,
            kind: match purpose {
                Purpose::Stage(flow) => Some(SpanKind::Stage(flow as u32)),
                Purpose::Wait if is_shown => Some(SpanKind::PoolWait),
                _ => None,
            },
            detour,
            measure,
        };
        self.trace_visit(&visit, [Handover::VisitBegins, Handover::WaitBegins], start);
        visit
    }

    /// The visit must be one that this recorder [began](Self::gave). Returns the time.
    pub fn end_visit(&mut self, visit: &OpenVisit) -> u64 {
        let now = self.now();
        if self.recording.lookout.is_on() {
            self.remember_visit(visit, now);
        }
        if let Some(detour) = &visit.detour {
            self.nesting.end_visit(detour, now);
        }
        if self.stamp.has(Stamp::WHILE_WAITING) {
            self.note_whether_waiting();
        }
        self.trace_visit(visit, [Handover::VisitEnds, Handover::WaitEnds], now);
        now
    }

    #[inline(never)]
    fn remember_visit(&mut self, visit: &OpenVisit, end: u64) {
        let Some(kind) = visit.kind else {
            return self.system.give_up(visit.measure);
        };
        if kind != SpanKind::PoolWait {
            self.summary.has_served.store(true, Ordering::Relaxed);
        }
        let (row, start) = (visit.host.id, visit.start);
        let span = Span {
            row,
            start,
            end,
            kind,
            ..Span::default()
        };
        let system = self.remember(span, visit.measure);
        if let Some(journal) = self
            .journal
            .as_mut()
            .filter(|_| visit.stamp.has(Stamp::TRACED))
        {
            journal.push_system(system);
        }
    }

    fn note_whether_waiting(&mut self) {
        self.stamp = (self.stamp).with(Stamp::WHILE_WAITING, self.nesting.is_waiting());
    }

    #[inline]
    fn trace_visit(&mut self, visit: &OpenVisit, [of_work, of_wait]: [Handover; 2], ticks: u64) {
        if let Some(journal) = &mut self.journal
            && visit.stamp.has(Stamp::TRACED)
        {
            let (flow, step) = match visit.purpose {
                Purpose::Stage(flow) => (flow, of_work),
                Purpose::Parent | Purpose::Task => (0, of_work),
                Purpose::Wait => (0, of_wait),
            };
            journal.push(Record::Handover {
                ticks,
                row: visit.host.id,
                flow,
                step,
            });
        }
    }
}
