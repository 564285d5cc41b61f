//! Turns calls and visits into events that have no track yet.

use std::cmp::Reverse;

use sigprof_core::internal::format::chrome::{Activity, Event, Track};

use crate::analyze::{Findings, TimedCall};
use crate::calls::{Budget, DeclaredId, Ending, FlowId, LabelId, ThreadId, Visit, VisitKind};

/// A thread's events with their rows, each before those inside it.
pub fn merged<'a>(
    calls: &'a [TimedCall],
    visits: &'a [&Visit],
    findings: &'a Findings,
) -> impl Iterator<Item = (Event<'a>, Option<DeclaredId>)> {
    let (mut calls, mut visits) = (calls.iter().peekable(), visits.iter().peekable());
    std::iter::from_fn(move || {
        let next_call = calls.peek().map(|call| (call.start, Reverse(call.end())));
        let is_next =
            |it: &&&Visit| next_call.is_none_or(|call| (it.start, Reverse(it.end)) <= call);
        let Some(visit) = visits.next_if(is_next) else {
            let call = calls.next()?;
            return Some((
                call_event(call, findings),
                findings.timeline.particulars(call).row,
            ));
        };
        let event = Event {
            flow: match visit.kind {
                VisitKind::Stage(flow @ 1..) => Some(flow_id(flow, visit.thread, findings)),
                _ => None,
            },
            activity: match visit.kind {
                VisitKind::PoolWait => Activity::PoolWait,
                VisitKind::Task | VisitKind::Stage(_) => Activity::Visit,
            },
            ..labelled(
                visit.label,
                visit.start,
                Some(visit.end - visit.start),
                findings,
            )
        };
        Some((event, visit.row))
    })
}

pub fn call_event<'a>(call: &TimedCall, findings: &'a Findings) -> Event<'a> {
    let duration = (call.ending != Ending::Instant).then_some(call.duration);
    Event {
        detail: &findings.names[call.detail],
        counts: findings.timeline.particulars(call).counts,
        open: call.ending == Ending::Open,
        is_abandoned: call.ending == Ending::Abandoned,
        budget_ns: findings
            .timeline
            .particulars(call)
            .budget
            .map(Budget::ticks),
        activity: if call.is_wait {
            Activity::Wait
        } else {
            Activity::Call
        },
        ..labelled(call.label, call.start, duration, findings)
    }
}

/// Each run counts its flows afresh.
pub fn flow_id(flow: FlowId, thread: ThreadId, findings: &Findings) -> u64 {
    (findings.names[thread].run as u64) << FlowId::BITS | u64::from(flow)
}

fn labelled(label: LabelId, start: u64, duration: Option<u64>, findings: &Findings) -> Event<'_> {
    Event {
        shape: &findings.names[label.shape],
        ..Event::new(
            Track::default(),
            &findings.names[label.name],
            start,
            duration,
        )
    }
}
