//! Has the late calls of a trace examined, for when its own totals will not do.
//!
//! The examiner sees every call, whatever is hidden or picked. Only the late calls that are kept
//! are counted.

use std::mem;

use foldhash::{HashMap, HashSet};
use sigprof_core::internal::convert_ticks;
use sigprof_core::internal::examine::{
    Directory, Examiner, LateCall, Outcome, Span, SpanKind, Stretches, Window,
};
use sigprof_core::model::{Label, Overrun, SystemUse};

use super::accumulator::Accumulator;
use super::frame::Frame;
use super::{
    Call, CallKind, CallStream, DeclaredId, Ending, NANOSECONDS_PER_SECOND, Names, RowId, ThreadId,
    VisitKind,
};

/// A file that is in the order of time is examined each time that so many calls have come. As many
/// again are then kept for the calls that follow.
const BATCH: usize = 1 << 16;

/// What a file says of a call besides its [`Entry`](super::Entry).
#[derive(Debug, Default)]
pub struct Annotation {
    pub detail: String,
    pub system: Option<SystemUse>,
    /// If it has been judged already.
    pub incident: Option<Overrun>,
}

#[derive(Debug, Default)]
pub(super) struct Lateness {
    examines: bool,
    is_in_time_order: bool,
    ticks_per_second: u64,
    /// Of the calls that have not ended, by their thread, start and row.
    annotations: HashMap<(ThreadId, u64, Option<DeclaredId>), Annotation>,
    examiner: Examiner,
    spans: Vec<Span>,
    /// How many of those were there at the last examination.
    examined: usize,
    system: Vec<((u32, u64, u64), SystemUse)>,
    late: Vec<LateCall>,
    learnt_until: Option<u64>,
    /// The threads and rows whose last call was late.
    running_late: HashSet<(u32, u32)>,
    booked_to: HashMap<u32, RowId>,
}

/// How a reader hands over the calls of a run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// The threads take turns, and none is far behind.
    OfTime,
    ThreadByThread,
    /// Its late calls come with their verdicts.
    Judged,
}

impl CallStream<'_> {
    /// Says that this run has budgets. Its times then count from the start of recording, as those of
    /// its incidents do.
    pub fn note_budgets(&mut self, order: Order) {
        self.listener.set_origin(0);
        self.expect_budgets(order);
    }

    /// Says that it may have, as a flow's budget comes only after its stages.
    pub fn expect_budgets(&mut self, order: Order) {
        if self.lateness.is_none() && self.accumulator.is_some() && self.needs.rows.are_by_name() {
            self.lateness = Some(Box::new(Lateness {
                examines: order != Order::Judged,
                is_in_time_order: order == Order::OfTime,
                ticks_per_second: self.ticks_per_second,
                ..Lateness::default()
            }));
        }
    }

    /// That of a call that has not ended, if anything would use it.
    pub fn annotation(
        &mut self,
        thread: ThreadId,
        start: u64,
        row: Option<DeclaredId>,
    ) -> Option<&mut Annotation> {
        let annotations = &mut self.lateness.as_mut()?.annotations;
        Some(annotations.entry((thread, start, row)).or_default())
    }

    /// Takes note of the innermost call or visit of `thread`, which is ending.
    #[inline(never)]
    pub(super) fn note_for_lateness(&mut self, thread: ThreadId) -> Option<()> {
        let (lateness, frame) = (self.lateness.as_mut()?, self.stacks[thread.index()].last()?);
        let key = (thread, frame.call.start, frame.declared_row);
        let mut annotation = lateness.annotations.remove(&key).unwrap_or_default();
        if let (Some(incident), Some(home)) = (annotation.incident.take(), frame.home) {
            let totals = self.accumulator.as_mut()?.totals_mut(home.row);
            totals.count_cause(&incident.cause, 1);
            totals.keep_overrun(incident);
        }
        lateness.examines.then(|| lateness.add(frame, annotation))?;
        if lateness.is_in_time_order && lateness.spans.len() >= lateness.examined + BATCH {
            let others = self.stacks.iter().flat_map(|stack| stack.iter().rev());
            lateness.examine_so_far(others.filter(|it| !std::ptr::eq(*it, frame)), &self.names);
        }
        Some(())
    }
}

impl Lateness {
    fn nanoseconds(&self, ticks: u64) -> u64 {
        convert_ticks(ticks, self.ticks_per_second, NANOSECONDS_PER_SECOND)
    }

    fn span(
        &self,
        Frame {
            call, declared_row, ..
        }: &Frame,
    ) -> Option<Span> {
        Some(Span {
            thread: call.thread.index() as u32,
            row: declared_row.as_ref()?.index() as u32,
            start: self.nanoseconds(call.start),
            end: self.nanoseconds(call.end.max(call.start)),
            kind: span_kind(call),
            outcome: match call.ending {
                Ending::Open => Outcome::Open,
                Ending::Abandoned => Outcome::Abandoned,
                Ending::Instant => return None,
                Ending::Returned if call.budget.is_some() && !call.is_late() => Outcome::OnTime,
                Ending::Returned => Outcome::Ended,
            },
        })
    }

    fn add(&mut self, frame: &Frame, Annotation { detail, system, .. }: Annotation) -> Option<()> {
        let span = self.span(frame)?;
        self.spans.push(span);
        (self.system).extend(system.map(|it| ((span.thread, span.start, span.end), it)));
        let budget = frame
            .call
            .budget
            .filter(|_| span.outcome != Outcome::Abandoned)?;
        let key = (span.thread, span.row);
        if !frame.call.is_late() {
            return self.running_late.remove(&key).then_some(());
        }
        self.booked_to
            .extend(frame.home.map(|home| (span.row, home.row)));
        self.late.push(LateCall {
            span,
            counts_from: span.start,
            budget: self.nanoseconds(budget.ticks()),
            detail,
            follows_late: !self.running_late.insert(key),
            is_left_out: frame.home.is_none(),
        });
        Some(())
    }

    /// Examines what ended before the thread that is furthest behind, and forgets the oldest calls.
    fn examine_so_far<'a>(&mut self, open: impl Iterator<Item = &'a Frame>, names: &Names) {
        let mut latest = HashMap::default();
        latest.extend((self.spans[self.examined..].iter()).map(|span| (span.thread, span.end)));
        let now = latest.values().copied().max().unwrap_or(0);
        let open = open.filter_map(|frame| {
            Some(Span {
                end: now,
                ..self.span(frame)?
            })
        });
        let spans = Vec::from_iter(self.spans.iter().copied().chain(open));
        let until = latest.into_values().min().unwrap_or(0);
        self.examine(spans, until, names);

        let needed = self
            .late
            .iter()
            .map(LateCall::needs_from)
            .min()
            .unwrap_or(until);
        let mut lengths = Vec::from_iter(self.spans.iter().map(Span::duration));
        let first_recent = self.spans.len() - BATCH;
        // Long calls are kept longer, as in the recorder.
        let long = *lengths.select_nth_unstable(self.spans.len() - BATCH / 4).1;
        let mut at = 0..;
        self.spans.retain(|span| {
            at.next() >= Some(first_recent) || span.end >= needed || span.duration() > long
        });
        let kept = HashSet::from_iter(self.spans.iter().map(|it| (it.thread, it.start, it.end)));
        self.system.retain(|(span, _)| kept.contains(span));
        self.examined = self.spans.len();
    }

    fn examine(&mut self, spans: Vec<Span>, until: u64, names: &Names) {
        let window = Window::new(spans, self.system.iter().copied(), Vec::new());
        let late = self
            .late
            .extract_if(.., |call| call.span.end <= until)
            .collect();
        let since = self
            .learnt_until
            .replace(until.max(self.learnt_until.unwrap_or(0)));
        self.examiner.learn(&window, since, until, names);
        self.examiner.examine(&window, late, names);
    }

    /// Gives the rows their incidents, and returns the calls around those.
    pub fn conclude(mut self, rows: &mut Accumulator, names: &Names) -> Stretches {
        if self.booked_to.is_empty() {
            return Stretches::default();
        }
        let spans = mem::take(&mut self.spans);
        self.examine(spans, u64::MAX, names);
        let found = self.examiner.conclude(names);
        for (row, totals) in &found.rows {
            rows.totals_mut(self.booked_to[row]).add(totals);
        }
        found.stretches
    }
}

fn span_kind(call: &Call) -> SpanKind {
    match call.kind {
        CallKind::Work => SpanKind::Call,
        CallKind::Wait => SpanKind::Wait,
        CallKind::Flow(flow) => SpanKind::Flow(flow),
        CallKind::Visit(VisitKind::Task) => SpanKind::Task(None),
        CallKind::Visit(VisitKind::PoolWait) => SpanKind::PoolWait,
        CallKind::Visit(VisitKind::Stage(flow)) => SpanKind::Stage(flow),
    }
}

impl Directory for Names {
    fn parent(&self, row: u32) -> Option<u32> {
        Some(self[DeclaredId::at(row)].parent?.index() as u32)
    }

    fn label(&self, row: u32) -> Label {
        Self::label(self, self[DeclaredId::at(row)].label)
    }

    fn thread(&self, thread: u32) -> String {
        self[self[ThreadId::at(thread)].name].to_string()
    }
}
