//! Plays the calls that an accumulate file keeps around its incidents, as if they were a trace.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashMap;
use sigprof_core::Profile;
use sigprof_core::internal::convert_ticks;
use sigprof_core::internal::examine::{Outcome, SpanKind, StoredCall};
use sigprof_core::internal::table::text;
use sigprof_core::model::{Diagnosis, Overrun};

use super::lateness::Order;
use super::{
    Budget, CallKind, CallStream, DeclaredId, Ending, Entry, FLOWS_THREAD, LabelId,
    NANOSECONDS_PER_SECOND, Refusal, ThreadId, VisitKind,
};

impl CallStream<'_> {
    /// Ends a run whose file has only totals, unless those will not do.
    pub fn end_run_of_totals(&mut self, mut profile: Profile) -> Result<(), Refusal> {
        if self.needs.takes_stretches && !profile.stretches.calls.is_empty() {
            self.play(&profile)?;
            self.has_played_stretches = true;
            profile.header.notes.push(note(profile.stretches.left_out));
        } else {
            self.check_totals_will_do()?;
        }
        self.end_run_with(profile);
        Ok(())
    }

    fn play(&mut self, profile: &Profile) -> Result<(), Refusal> {
        self.note_budgets(Order::Judged);
        let (stretches, rate) = (&profile.stretches, profile.header.ticks_per_second);
        let ticks = |nanoseconds| convert_ticks(nanoseconds, NANOSECONDS_PER_SECOND, rate);
        let mut rows: Vec<(DeclaredId, LabelId)> = Vec::new();
        for (parent, label) in &stretches.rows {
            let [name, shape] = [&label.name, &label.shape].map(|text| self.names.intern(text));
            let (parent, label) = (
                parent.map(|at| rows[at as usize].0),
                LabelId { name, shape },
            );
            rows.push((self.declare_row(parent, label), label));
        }
        let mut incidents = incidents(profile);
        let mut calls = Vec::from_iter(&stretches.calls);
        let lane = |it: &StoredCall| match it.span.kind {
            SpanKind::Flow(_) => u32::MAX,
            _ => it.span.thread,
        };
        calls.sort_by_key(|it| (lane(it), it.span.start, Reverse(it.span.end)));
        for calls in calls.chunk_by(|a, b| lane(a) == lane(b)) {
            let name = stretches.threads.get(lane(calls[0]) as usize);
            let thread = self.add_thread("", name.map_or(FLOWS_THREAD, String::as_str));
            let mut open = Vec::new();
            for StoredCall {
                span,
                budget,
                detail,
            } in calls
            {
                let (row, label) = rows[span.row as usize];
                let entry = Entry {
                    detail: self.detail(label.name, detail.as_bytes()),
                    kind: call_kind(span.kind),
                    row: Some(row),
                    budget: budget.map(|budget| Budget::of(ticks(budget))),
                    ..label.into()
                };
                let (start, end) = (ticks(span.start), ticks(span.end.max(span.start)));
                let name = self.names[label.name].clone();
                let incident =
                    budget.and_then(|it| incidents.remove(&(name, span.end.into(), it.into())));
                if let Some(annotation) = self.annotation(thread, start, entry.row) {
                    annotation.incident = incident;
                }
                // Flows overlap, and enclose nothing.
                self.end_until(
                    thread,
                    &mut open,
                    if matches!(span.kind, SpanKind::Flow(_)) {
                        u64::MAX
                    } else {
                        start
                    },
                );
                self.enter(thread, entry, start)?;
                let around = open.last().map_or(u64::MAX, |&(end, _)| end);
                open.push((end.min(around), ending(span.outcome)));
            }
            self.end_until(thread, &mut open, u64::MAX);
        }
        Ok(())
    }

    fn end_until(&mut self, thread: ThreadId, open: &mut Vec<(u64, Ending)>, at: u64) {
        while let Some((end, ending)) = open.pop_if(|(end, _)| *end <= at) {
            self.exit(thread, end, ending);
        }
    }
}

type IncidentKey = (Arc<str>, u128, u128);

/// The first call of each, as an incident of its own, by its name, its end and its budget.
fn incidents(profile: &Profile) -> HashMap<IncidentKey, Overrun> {
    let alone = |diagnosis: Diagnosis<'_>| {
        let mut first = diagnosis.overrun.clone();
        (first.late_calls, first.worst_excess) = (1, first.excess());
        let end = first.start.saturating_add(first.duration).as_nanos();
        (
            (
                diagnosis.row.label().name.clone(),
                end,
                first.budget.as_nanos(),
            ),
            first,
        )
    };
    profile.diagnoses().into_iter().map(alone).collect()
}

fn note(left_out: u64) -> String {
    let note = "Single calls are known only around the incidents of a file of totals";
    match left_out {
        0 => format!("{note}."),
        count => format!(
            "{note}, and {} short ones there were left out.",
            text::count(count)
        ),
    }
}

fn call_kind(kind: SpanKind) -> CallKind {
    match kind {
        SpanKind::Call => CallKind::Work,
        SpanKind::Wait => CallKind::Wait,
        SpanKind::Flow(flow) => CallKind::Flow(flow),
        SpanKind::Task(_) => CallKind::Visit(VisitKind::Task),
        SpanKind::PoolWait => CallKind::Visit(VisitKind::PoolWait),
        SpanKind::Stage(flow) => CallKind::Visit(VisitKind::Stage(flow)),
    }
}

fn ending(outcome: Outcome) -> Ending {
    match outcome {
        Outcome::Ended | Outcome::OnTime => Ending::Returned,
        Outcome::Abandoned => Ending::Abandoned,
        Outcome::Open => Ending::Open,
    }
}
